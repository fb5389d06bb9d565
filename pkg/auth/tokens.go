// Package auth issues and checks bearer tokens.
//
// A token is 130 random bits, so a plain SHA-256 is all the hashing it needs.
// Each check reads the database, which is what makes a revocation by another
// process hold from the next request.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"hearthgate/pkg/grant"
)

// A prefix lets a person, or a secret scanner, tell our secrets from Home Assistant's and from each other.
const (
	tokenPrefix = "hg_"
	urlPrefix   = "hgu_"
	// These are OAuth's.
	AccessPrefix  = "hga_"
	RefreshPrefix = "hgr_"
	CodePrefix    = "hgk_"
	ClientPrefix  = "hgs_"
)

// NewSecret makes a secret.
func NewSecret(prefix string) string { return prefix + strings.ToLower(rand.Text()) }

// Refusal says why a token does not admit its holder. It is safe to tell them.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// The refusals.
const (
	ErrUnknown   Refusal = "This token is not one that this Hearthgate issued. A Home Assistant token does not work here."
	ErrRevoked   Refusal = "This token was revoked."
	ErrExpired   Refusal = "This token has expired."
	ErrRefresh   Refusal = "This is a refresh token. Send the access token."
	ErrElsewhere Refusal = "This token was issued for another of this Hearthgate's addresses."
	ErrNewer     Refusal = "This token has limits that only a newer Hearthgate can enforce."
)

// What is wrong with a request to create or revoke.
var (
	ErrBadName     = errors.New("a token's name must be one line of 1 to 80 characters")
	ErrNoSuchToken = errors.New("no token in force has that id or name: see 'hearthgate token list'")
)

// Tokens is the grants, and the secrets that stand for them.
type Tokens struct {
	db             *sql.DB
	static, access *sql.Stmt
	log            *slog.Logger
}

const grantColumns = `id, name, scopes, listing, limits, created_at, expires_at, last_used_at, revoked_at`

// NewTokens uses a migrated database. Closing that is all the cleaning up it needs.
func NewTokens(ctx context.Context, db *sql.DB, log *slog.Logger) (*Tokens, error) {
	static, err := db.PrepareContext(ctx, `SELECT `+grantColumns+` FROM static_tokens JOIN grants ON id = grant_id WHERE sha256 = ?`)
	if err != nil {
		return nil, fmt.Errorf("prepare the token check: %w", err)
	}
	access, err := db.PrepareContext(ctx, `SELECT `+grantColumns+`, resource, until FROM grants JOIN
		(SELECT grant_id, resource, expires_at AS until FROM oauth_tokens WHERE kind = 'access_token' AND sha256 = ?) ON id = grant_id`)
	if err != nil {
		return nil, fmt.Errorf("prepare the token check: %w", err)
	}
	return &Tokens{db, static, access, log}, nil
}

// Create stores a grant, and returns its token, which cannot be read again.
func (t *Tokens) Create(ctx context.Context, g grant.Grant) (string, error) {
	return t.create(ctx, g, NewSecret(tokenPrefix), `INSERT INTO static_tokens (sha256, grant_id) VALUES (?, ?)`)
}

func (t *Tokens) create(ctx context.Context, g grant.Grant, token, insert string) (string, error) {
	tx, err := t.db.BeginTx(ctx, nil)
	if err != nil {
		return "", fmt.Errorf("store the token: %w", err)
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after Commit
	id, err := InsertGrant(ctx, tx, g)
	if err != nil {
		return "", err
	}
	if _, err = tx.ExecContext(ctx, insert, Digest(token), id); err == nil {
		err = tx.Commit()
	}
	if err != nil {
		return "", fmt.Errorf("store the token: %w", err)
	}
	return token, nil
}

// Digest is how a secret is stored.
func Digest(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Verify returns the grant of a static token. The error is a Refusal, unless the database failed.
func (t *Tokens) Verify(ctx context.Context, token string) (*grant.Grant, error) {
	// Without a cancellable context the driver needs no goroutine for the query.
	g, err := inForce(t.static.QueryRowContext(context.WithoutCancel(ctx), Digest(token)))
	return t.used(ctx, g, err)
}

// VerifyBearer is Verify for OAuth's access tokens too, which are good for one resource alone.
func (t *Tokens) VerifyBearer(ctx context.Context, token, resource string) (*grant.Grant, error) {
	switch {
	case strings.HasPrefix(token, RefreshPrefix):
		return nil, ErrRefresh
	case !strings.HasPrefix(token, AccessPrefix):
		return t.Verify(ctx, token)
	}
	var boundTo string
	var until int64
	g, err := inForce(t.access.QueryRowContext(context.WithoutCancel(ctx), Digest(token)), &boundTo, &until)
	switch {
	case errors.Is(err, ErrUnknown), err == nil && time.Now().Unix() >= until: // an expired one is soon deleted
		return nil, ErrExpired
	case err == nil && boundTo != resource:
		return nil, ErrElsewhere
	}
	return t.used(ctx, g, err)
}

func (t *Tokens) used(ctx context.Context, g *grant.Grant, err error) (*grant.Grant, error) {
	// To the minute, so that a busy client does not wear out an SD card.
	if now := time.Now(); err == nil && now.Sub(g.LastUsed) > time.Minute {
		if _, err := t.db.ExecContext(ctx, `UPDATE grants SET last_used_at = ? WHERE id = ?`, now.Unix(), g.ID); err != nil {
			t.log.Warn("Could not record a token's use.", "cause", err)
		}
	}
	return g, err
}
