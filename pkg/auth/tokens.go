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

// Create stores a grant, and returns its token, which cannot be read again.
func (t *Tokens) Create(ctx context.Context, g grant.Grant) (string, error) {
	name, err := checkName(g.Name)
	if err != nil {
		return "", err
	}
	id, token := strings.ToLower(rand.Text()[:10]), tokenPrefix+strings.ToLower(rand.Text())
	expiry := sql.NullInt64{Int64: g.ExpiresAt.Unix(), Valid: !g.ExpiresAt.IsZero()}

	tx, err := t.db.BeginTx(ctx, nil)
	if err != nil {
		return "", fmt.Errorf("store the token: %w", err)
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after Commit
	_, err = tx.ExecContext(ctx, `INSERT INTO grants (id, name, scopes, listing, limits, created_at, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		id, name, grant.FormatScopes(g.Scopes), string(g.Listing), g.Limits.Encode(), time.Now().Unix(), expiry)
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
	g, err := inForce(t.lookup.QueryRowContext(context.WithoutCancel(ctx), digest(token)))
	if err != nil {
		return nil, err
	}
	now := time.Now()
	// To the minute, so that a busy client does not wear out an SD card.
	if now.Sub(g.LastUsed) > time.Minute {
		if _, err := t.db.ExecContext(ctx, `UPDATE grants SET last_used_at = ? WHERE id = ?`, now.Unix(), g.ID); err != nil {
			t.log.Warn("Could not record a token's use.", "cause", err)
		}
	}
	return g, nil
}
