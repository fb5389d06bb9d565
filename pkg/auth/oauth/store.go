package oauth

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ory/fosite"

	"hearthgate/pkg/edge"
)

// challenge is the kind of row that holds a code's PKCE challenge. The others are fosite's token types.
const challenge fosite.TokenType = "challenge"

// maxRows bounds each kind of row of one grant: more than a month of hourly refreshes.
const maxRows = 1000

// store is fosite's storage. A request's id is its grant's, so revoking by one ends the whole grant.
type store struct{ db *sql.DB }

type txKey struct{}

type queries interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func txIn(ctx context.Context) *sql.Tx {
	tx, _ := ctx.Value(txKey{}).(*sql.Tx)
	return tx
}

func (s *store) in(ctx context.Context) queries {
	if tx := txIn(ctx); tx != nil {
		return tx
	}
	return s.db
}

func (s *store) exec(ctx context.Context, query string, args ...any) error {
	_, err := s.in(ctx).ExecContext(ctx, query, args...)
	return err
}

func (s *store) BeginTX(ctx context.Context) (context.Context, error) {
	tx, err := s.db.BeginTx(ctx, nil)
	return context.WithValue(ctx, txKey{}, tx), err
}

func (s *store) Commit(ctx context.Context) error { return txIn(ctx).Commit() }

func (s *store) Rollback(ctx context.Context) error {
	if err := txIn(ctx).Rollback(); !errors.Is(err, sql.ErrTxDone) {
		return err
	}
	return nil
}

func (s *store) put(ctx context.Context, kind fosite.TokenType, signature string, r fosite.Requester) error {
	expiry, form := r.GetSession().GetExpiresAt(kind), url.Values{}
	if kind == challenge {
		expiry = r.GetSession().GetExpiresAt(fosite.AuthorizeCode)
	}
	for _, key := range []string{"redirect_uri", "code_challenge", "code_challenge_method"} {
		if value := r.GetRequestForm().Get(key); value != "" {
			form.Set(key, value)
		}
	}
	return s.exec(ctx, `INSERT INTO oauth_tokens (kind, sha256, grant_id, client_id, resource, form, expires_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7);
		DELETE FROM oauth_tokens WHERE grant_id = ?3 AND kind = ?1 AND (expires_at <= unixepoch() OR
			rowid <= (SELECT rowid FROM oauth_tokens WHERE grant_id = ?3 AND kind = ?1 ORDER BY rowid DESC LIMIT 1 OFFSET ?8))`,
		string(kind), []byte(signature), r.GetID(), r.GetClient().GetID(), r.GetGrantedAudience()[0], form.Encode(), expiry.Unix(), maxRows)
}

// get finds nothing of a grant that has ended, or of another address. Its scopes are the grant's as they are now.
func (s *store) get(ctx context.Context, kind fosite.TokenType, signature string) (r *fosite.Request, usedAt time.Time, err error) {
	client := fosite.DefaultClient{GrantTypes: grantTypes}
	var resource, form, granted string
	var used sql.NullInt64
	r = fosite.NewRequest()
	err = s.in(ctx).QueryRowContext(ctx, `SELECT grant_id, client_id, resource, form, used_at, scopes FROM oauth_tokens t JOIN grants g ON id = grant_id
		WHERE kind = ? AND sha256 = ? AND resource = ? AND t.expires_at > unixepoch() AND revoked_at IS NULL AND coalesce(g.expires_at > unixepoch(), 1)`,
		string(kind), []byte(signature), edge.From(ctx).Resource()).Scan(&r.ID, &client.ID, &resource, &form, &used, &granted)
	if errors.Is(err, sql.ErrNoRows) {
		err = fosite.ErrNotFound
	}
	if err != nil {
		return nil, usedAt, err
	}
	r.Client, r.Session, r.GrantedAudience = &client, &fosite.DefaultSession{}, []string{resource}
	r.GrantedScope = slices.DeleteFunc(strings.Split(granted, ","), func(scope string) bool { return !slices.Contains(scopes, scope) })
	if used.Valid {
		usedAt = time.Unix(used.Int64, 0)
	}
	r.Form, err = url.ParseQuery(form)
	return r, usedAt, err
}

// spend records the first use, and no later one.
func (s *store) spend(ctx context.Context, kind fosite.TokenType, signature string) error {
	return s.exec(ctx, `UPDATE oauth_tokens SET used_at = unixepoch() WHERE kind = ? AND sha256 = ? AND used_at IS NULL`, string(kind), []byte(signature))
}

func (s *store) drop(ctx context.Context, kind fosite.TokenType, signature string) error {
	return s.exec(ctx, `DELETE FROM oauth_tokens WHERE kind = ? AND sha256 = ?`, string(kind), []byte(signature))
}

func (s *store) CreateAuthorizeCodeSession(ctx context.Context, signature string, r fosite.Requester) error {
	return s.put(ctx, fosite.AuthorizeCode, signature, r)
}

func (s *store) GetAuthorizeCodeSession(ctx context.Context, signature string, _ fosite.Session) (fosite.Requester, error) {
	r, usedAt, err := s.get(ctx, fosite.AuthorizeCode, signature)
	if err == nil && !usedAt.IsZero() {
		err = fosite.ErrInvalidatedAuthorizeCode
	}
	return r, err
}

func (s *store) InvalidateAuthorizeCodeSession(ctx context.Context, signature string) error {
	return s.spend(ctx, fosite.AuthorizeCode, signature)
}

func (s *store) CreatePKCERequestSession(ctx context.Context, signature string, r fosite.Requester) error {
	return s.put(ctx, challenge, signature, r)
}

func (s *store) GetPKCERequestSession(ctx context.Context, signature string, _ fosite.Session) (fosite.Requester, error) {
	r, _, err := s.get(ctx, challenge, signature)
	return r, err
}

func (s *store) DeletePKCERequestSession(ctx context.Context, signature string) error {
	return s.drop(ctx, challenge, signature)
}

func (s *store) CreateAccessTokenSession(ctx context.Context, signature string, r fosite.Requester) error {
	return s.put(ctx, fosite.AccessToken, signature, r)
}

func (s *store) GetAccessTokenSession(ctx context.Context, signature string, _ fosite.Session) (fosite.Requester, error) {
	r, _, err := s.get(ctx, fosite.AccessToken, signature)
	return r, err
}

func (s *store) DeleteAccessTokenSession(ctx context.Context, signature string) error {
	return s.drop(ctx, fosite.AccessToken, signature)
}

func (s *store) CreateRefreshTokenSession(ctx context.Context, signature, _ string, r fosite.Requester) error {
	return s.put(ctx, fosite.RefreshToken, signature, r)
}

// GetRefreshTokenSession takes a used token as good within the grace window. After it,
// someone holds a copy, and the error has fosite revoke the grant. A client that is
// signing out may name any token that it ever had.
func (s *store) GetRefreshTokenSession(ctx context.Context, signature string, session fosite.Session) (fosite.Requester, error) {
	r, usedAt, err := s.get(ctx, fosite.RefreshToken, signature)
	if isRevocation := session == nil; err == nil && !isRevocation && !usedAt.IsZero() && time.Since(usedAt) > grace {
		err = fosite.ErrInactiveToken
	}
	return r, err
}

// RotateRefreshToken revokes nothing, so that parallel processes keep their access tokens.
func (s *store) RotateRefreshToken(ctx context.Context, _, signature string) error {
	return s.spend(ctx, fosite.RefreshToken, signature)
}

func (s *store) DeleteRefreshTokenSession(ctx context.Context, signature string) error {
	return s.drop(ctx, fosite.RefreshToken, signature)
}

func (s *store) RevokeRefreshToken(ctx context.Context, grantID string) error {
	return s.exec(ctx, `UPDATE grants SET revoked_at = unixepoch() WHERE id = ? AND revoked_at IS NULL`, grantID)
}

func (s *store) RevokeAccessToken(ctx context.Context, grantID string) error {
	return s.RevokeRefreshToken(ctx, grantID)
}

// sweep deletes what has expired, and ends each consent's grant that has no way in left.
func (s *store) sweep(ctx context.Context) error {
	return s.exec(ctx, `DELETE FROM oauth_tokens WHERE expires_at <= unixepoch();
		UPDATE grants SET revoked_at = unixepoch() WHERE revoked_at IS NULL AND id IN (SELECT grant_id FROM oauth_consents)
			AND id NOT IN (SELECT grant_id FROM oauth_tokens) AND id NOT IN (SELECT grant_id FROM secret_urls)`)
}

// Client assertions are not taken, so none is ever valid.

func (s *store) ClientAssertionJWTValid(context.Context, string) error {
	return fosite.ErrInvalidClient
}

func (s *store) SetClientAssertionJWT(context.Context, string, time.Time) error {
	return fosite.ErrInvalidClient
}
