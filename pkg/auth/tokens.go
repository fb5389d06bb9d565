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
	"unicode"
	"unicode/utf8"

	"hearthgate/pkg/grant"
)

// tokenPrefix lets a person, or a secret scanner, tell our tokens from Home Assistant's.
const tokenPrefix = "hg_"

// Refusal says why a token does not admit its holder. It is safe to tell them.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// The refusals.
const (
	ErrUnknown Refusal = "This token is not one that this Hearthgate issued. A Home Assistant token does not work here."
	ErrRevoked Refusal = "This token was revoked."
	ErrExpired Refusal = "This token has expired."
	ErrNewer   Refusal = "This token has limits that only a newer Hearthgate can enforce."
)

// What is wrong with a request to create or revoke.
var (
	ErrBadName     = errors.New("a token's name must be one line of 1 to 80 characters")
	ErrNoSuchToken = errors.New("no token in force has that id or name: see 'hearthgate token list'")
)

// Tokens is the static tokens and their grants.
type Tokens struct {
	db     *sql.DB
	lookup *sql.Stmt
	log    *slog.Logger
}

const grantColumns = `id, name, scopes, listing, limits, created_at, expires_at, last_used_at, revoked_at`

// NewTokens uses a migrated database. Closing that is all the cleaning up it needs.
func NewTokens(ctx context.Context, db *sql.DB, log *slog.Logger) (*Tokens, error) {
	lookup, err := db.PrepareContext(ctx, `SELECT `+grantColumns+` FROM static_tokens JOIN grants ON id = grant_id WHERE sha256 = ?`)
	if err != nil {
		return nil, fmt.Errorf("prepare the token check: %w", err)
	}
	return &Tokens{db, lookup, log}, nil
}

// Create stores a grant's name, scopes, listing and expiry, and returns its token, which cannot be read again.
func (t *Tokens) Create(ctx context.Context, g grant.Grant) (string, error) {
	name := strings.TrimSpace(g.Name)
	if name == "" || utf8.RuneCountInString(name) > 80 || strings.ContainsFunc(name, unicode.IsControl) {
		return "", ErrBadName
	}
	id, token := strings.ToLower(rand.Text()[:10]), tokenPrefix+strings.ToLower(rand.Text())
	expiry := sql.NullInt64{Int64: g.ExpiresAt.Unix(), Valid: !g.ExpiresAt.IsZero()}

	tx, err := t.db.BeginTx(ctx, nil)
	if err != nil {
		return "", fmt.Errorf("store the token: %w", err)
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after Commit
	_, err = tx.ExecContext(ctx, `INSERT INTO grants (id, name, scopes, listing, created_at, expires_at) VALUES (?, ?, ?, ?, ?, ?)`,
		id, name, grant.FormatScopes(g.Scopes), string(g.Listing), time.Now().Unix(), expiry)
	if err == nil {
		_, err = tx.ExecContext(ctx, `INSERT INTO static_tokens (sha256, grant_id) VALUES (?, ?)`, digest(token), id)
	}
	if err == nil {
		err = tx.Commit()
	}
	if err != nil {
		return "", fmt.Errorf("store the token: %w", err)
	}
	return token, nil
}

func digest(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// Verify returns the grant of a token. The error is a Refusal, unless the database failed.
func (t *Tokens) Verify(ctx context.Context, token string) (*grant.Grant, error) {
	// Without a cancellable context the driver needs no goroutine for the query.
	g, limits, err := scanGrant(t.lookup.QueryRowContext(context.WithoutCancel(ctx), digest(token)))
	now := time.Now()
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil, ErrUnknown
	case err != nil:
		return nil, fmt.Errorf("look up the token: %w", err)
	case !g.RevokedAt.IsZero():
		return nil, ErrRevoked
	case g.Expired(now):
		return nil, ErrExpired
	case limits != "{}":
		return nil, ErrNewer
	}
	// To the minute, so that a busy client does not wear out an SD card.
	if now.Sub(g.LastUsed) > time.Minute {
		if _, err := t.db.ExecContext(ctx, `UPDATE grants SET last_used_at = ? WHERE id = ?`, now.Unix(), g.ID); err != nil {
			t.log.Warn("Could not record a token's use.", "cause", err)
		}
	}
	return g, nil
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
		g, _, err := scanGrant(rows)
		if err != nil {
			return nil, fmt.Errorf("list the tokens: %w", err)
		}
		grants = append(grants, g)
	}
	return grants, rows.Err()
}

// Revoke ends the grant that has ref as its id or, failing that, as its name.
func (t *Tokens) Revoke(ctx context.Context, ref string) (*grant.Grant, error) {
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
	if _, err := t.db.ExecContext(ctx, `UPDATE grants SET revoked_at = ? WHERE id = ?`, time.Now().Unix(), matches[0].ID); err != nil {
		return nil, fmt.Errorf("revoke the token: %w", err)
	}
	return matches[0], nil
}

// RevokeAll ends every grant, and the trust in every browser. It returns how many grants were in force.
func (t *Tokens) RevokeAll(ctx context.Context) (int64, error) {
	result, err := t.db.ExecContext(ctx, `UPDATE grants SET revoked_at = ? WHERE revoked_at IS NULL`, time.Now().Unix())
	if err == nil {
		_, err = t.db.ExecContext(ctx, `DELETE FROM browser_proofs`)
	}
	if err != nil {
		return 0, fmt.Errorf("revoke the tokens: %w", err)
	}
	return result.RowsAffected()
}

func scanGrant(row interface{ Scan(...any) error }) (g *grant.Grant, limits string, err error) {
	g = &grant.Grant{}
	var scopes string
	var created, expires, used, revoked sql.NullInt64
	if err := row.Scan(&g.ID, &g.Name, &scopes, &g.Listing, &limits, &created, &expires, &used, &revoked); err != nil {
		return nil, "", err
	}
	// Not ParseScopes: a scope from a newer build grants nothing here, and is no error.
	for scope := range strings.SplitSeq(scopes, ",") {
		g.Scopes = append(g.Scopes, grant.Scope(scope))
	}
	g.CreatedAt, g.ExpiresAt, g.LastUsed, g.RevokedAt = moment(created), moment(expires), moment(used), moment(revoked)
	return g, limits, nil
}

func moment(seconds sql.NullInt64) time.Time {
	if !seconds.Valid {
		return time.Time{}
	}
	return time.Unix(seconds.Int64, 0)
}
