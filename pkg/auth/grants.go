package auth

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"hearthgate/pkg/grant"
)

func checkName(name string) (string, error) {
	name = strings.TrimSpace(name)
	if name == "" || utf8.RuneCountInString(name) > 80 || strings.ContainsFunc(name, unicode.IsControl) {
		return "", ErrBadName
	}
	return name, nil
}

// InsertGrant stores a grant, for a caller that stores its first secret in the same transaction.
func InsertGrant(ctx context.Context, tx *sql.Tx, g grant.Grant) (id string, err error) {
	name, err := checkName(g.Name)
	if err != nil {
		return "", err
	}
	id = strings.ToLower(rand.Text()[:10])
	expiry := sql.NullInt64{Int64: g.ExpiresAt.Unix(), Valid: !g.ExpiresAt.IsZero()}
	_, err = tx.ExecContext(ctx, `INSERT INTO grants (id, name, scopes, listing, limits, created_at, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		id, name, grant.FormatScopes(g.Scopes), string(g.Listing), g.Limits.Encode(), time.Now().Unix(), expiry)
	if err != nil {
		return "", fmt.Errorf("store the grant: %w", err)
	}
	return id, nil
}

// Grant returns a grant by its id, as Verify would by its token.
func (t *Tokens) Grant(ctx context.Context, id string) (*grant.Grant, error) {
	return inForce(t.db.QueryRowContext(ctx, `SELECT `+grantColumns+` FROM grants WHERE id = ?`, id))
}

func inForce(row *sql.Row, more ...any) (*grant.Grant, error) {
	switch g, err := scanGrant(row, more...); {
	case errors.Is(err, sql.ErrNoRows):
		return nil, ErrUnknown
	case err != nil:
		return nil, fmt.Errorf("look up the token: %w", err)
	case !g.RevokedAt.IsZero():
		return nil, ErrRevoked
	case g.Expired(time.Now()):
		return nil, ErrExpired
	case g.Limits.Unknown:
		return nil, ErrNewer
	default:
		return g, nil
	}
}

// Change stores what change makes of a grant's name, scopes, listing and limits. It is all or nothing.
func (t *Tokens) Change(ctx context.Context, id string, change func(*grant.Grant) error) error {
	tx, err := t.db.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("change the grant: %w", err)
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after Commit
	g, err := inForce(tx.QueryRowContext(ctx, `SELECT `+grantColumns+` FROM grants WHERE id = ?`, id))
	if err != nil {
		return err
	}
	if err := change(g); err != nil {
		return err
	}
	name, err := checkName(g.Name)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE grants SET name = ?, scopes = ?, listing = ?, limits = ? WHERE id = ?`,
		name, grant.FormatScopes(g.Scopes), string(g.Listing), g.Limits.Encode(), id)
	if err != nil {
		return fmt.Errorf("change the grant: %w", err)
	}
	return tx.Commit()
}

// List returns every grant that is not revoked, oldest first.
func (t *Tokens) List(ctx context.Context) ([]*grant.Grant, error) {
	rows, err := t.db.QueryContext(ctx, `SELECT `+grantColumns+` FROM grants WHERE revoked_at IS NULL ORDER BY rowid`)
	if err != nil {
		return nil, fmt.Errorf("list the tokens: %w", err)
	}
	defer rows.Close()
	var grants []*grant.Grant
	for rows.Next() {
		g, err := scanGrant(rows)
		if err != nil {
			return nil, fmt.Errorf("list the tokens: %w", err)
		}
		grants = append(grants, g)
	}
	return grants, rows.Err()
}

// Find gives the grant that has ref as its id or, failing that, as its name.
func (t *Tokens) Find(ctx context.Context, ref string) (*grant.Grant, error) {
	grants, err := t.List(ctx)
	if err != nil {
		return nil, err
	}
	var matches []*grant.Grant
	for _, g := range grants {
		if strings.EqualFold(g.ID, strings.TrimSpace(ref)) {
			matches = []*grant.Grant{g}
			break
		}
		if strings.EqualFold(g.Name, strings.TrimSpace(ref)) {
			matches = append(matches, g)
		}
	}
	switch {
	case len(matches) == 0: // ref is not repeated, in case it is a token
		return nil, ErrNoSuchToken
	case len(matches) > 1:
		return nil, fmt.Errorf("%d tokens are named %q: give an id from 'hearthgate token list'", len(matches), ref)
	}
	return matches[0], nil
}

// Revoke ends the grant that Find gives.
func (t *Tokens) Revoke(ctx context.Context, ref string) (*grant.Grant, error) {
	g, err := t.Find(ctx, ref)
	if err != nil {
		return nil, err
	}
	if _, err := t.db.ExecContext(ctx, `UPDATE grants SET revoked_at = ? WHERE id = ?`, time.Now().Unix(), g.ID); err != nil {
		return nil, fmt.Errorf("revoke the token: %w", err)
	}
	return g, nil
}

// RevokeGrants ends every grant, and returns how many were in force.
func (t *Tokens) RevokeGrants(ctx context.Context) (int64, error) {
	result, err := t.db.ExecContext(ctx, raiseEpoch+`UPDATE grants SET revoked_at = unixepoch() WHERE revoked_at IS NULL`)
	if err != nil {
		return 0, fmt.Errorf("revoke the tokens: %w", err)
	}
	return result.RowsAffected()
}

// RevokeAll is RevokeGrants, and ends the trust in every browser and the passphrase too.
func (t *Tokens) RevokeAll(ctx context.Context) (int64, error) {
	if _, err := t.db.ExecContext(ctx, `DELETE FROM browser_proofs; DELETE FROM owner_passphrase`); err != nil {
		return 0, fmt.Errorf("forget the browsers: %w", err)
	}
	return t.RevokeGrants(ctx)
}

func scanGrant(row interface{ Scan(...any) error }, more ...any) (g *grant.Grant, err error) {
	g = &grant.Grant{}
	var scopes, limits string
	var created, expires, used, revoked sql.NullInt64
	if err := row.Scan(append([]any{&g.ID, &g.Name, &scopes, &g.Listing, &limits, &created, &expires, &used, &revoked}, more...)...); err != nil {
		return nil, err
	}
	// Not ParseScopes: a scope from a newer build grants nothing here, and is no error.
	for scope := range strings.SplitSeq(scopes, ",") {
		g.Scopes = append(g.Scopes, grant.Scope(scope))
	}
	g.CreatedAt, g.ExpiresAt, g.LastUsed, g.RevokedAt = moment(created), moment(expires), moment(used), moment(revoked)
	g.Limits = grant.DecodeLimits(limits)
	return g, nil
}

func moment(seconds sql.NullInt64) time.Time {
	if !seconds.Valid {
		return time.Time{}
	}
	return time.Unix(seconds.Int64, 0)
}
