package auth

import (
	"context"
	"fmt"

	"hearthgate/pkg/grant"
)

const putSecretURL = `INSERT OR REPLACE INTO secret_urls (sha256, grant_id) VALUES (?, ?)` //nolint:gosec // a statement

// CreateWithSecretURL is Create for a client that can send no header. It returns what goes after /mcp/.
func (t *Tokens) CreateWithSecretURL(ctx context.Context, g grant.Grant) (string, error) {
	return t.create(ctx, g, NewSecret(urlPrefix), putSecretURL)
}

// NewSecretURL gives a grant a secret for its address, in place of any that it had. It cannot be read again.
func (t *Tokens) NewSecretURL(ctx context.Context, grantID string) (string, error) {
	if _, err := t.Grant(ctx, grantID); err != nil {
		return "", err
	}
	secret := NewSecret(urlPrefix)
	_, err := t.db.ExecContext(ctx, putSecretURL, Digest(secret), grantID)
	if err != nil {
		return "", fmt.Errorf("store the secret URL: %w", err)
	}
	return secret, nil
}

// DropSecretURL ends a grant's secret URL, and leaves its other ways in.
func (t *Tokens) DropSecretURL(ctx context.Context, grantID string) error {
	if _, err := t.db.ExecContext(ctx, `DELETE FROM secret_urls WHERE grant_id = ?`, grantID); err != nil {
		return fmt.Errorf("drop the secret URL: %w", err)
	}
	return nil
}

// VerifySecretURL is Verify for the secret of an address.
func (t *Tokens) VerifySecretURL(ctx context.Context, secret string) (*grant.Grant, error) {
	g, err := inForce(t.db.QueryRowContext(ctx, `SELECT `+grantColumns+` FROM secret_urls JOIN grants ON id = grant_id WHERE sha256 = ?`, Digest(secret)))
	return t.used(ctx, g, err)
}

// Ways says how a grant's client gets in, besides any static token.
type Ways struct {
	SecretURL bool
	// RedirectURI is where the consent led, if the grant came from one.
	RedirectURI string
}

// Ways describes one grant.
func (t *Tokens) Ways(ctx context.Context, grantID string) (ways Ways, err error) {
	err = t.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM secret_urls WHERE grant_id = ?1),
		coalesce((SELECT redirect_uri FROM oauth_consents WHERE grant_id = ?1), '')`, grantID).Scan(&ways.SecretURL, &ways.RedirectURI)
	return ways, err
}
