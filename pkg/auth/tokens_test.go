package auth_test

import (
	"database/sql"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/store"
)

func open(t *testing.T, dir string) (*auth.Tokens, *sql.DB) {
	t.Helper()
	db, err := store.Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	tokens, err := auth.NewTokens(t.Context(), db, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	return tokens, db
}

func create(t *testing.T, tokens *auth.Tokens, name string, expiry time.Time) string {
	t.Helper()
	token, err := tokens.Create(t.Context(), grant.Grant{Name: name, Scopes: []grant.Scope{grant.Read}, Listing: grant.Full, ExpiresAt: expiry})
	require.NoError(t, err)
	return token
}

func TestATokenGivesItsGrantAndIsNotStored(t *testing.T) {
	dir := t.TempDir()
	tokens, _ := open(t, dir)
	token := create(t, tokens, " Laptop ", time.Time{})

	g, err := tokens.Verify(t.Context(), token)
	require.NoError(t, err)
	assert.Equal(t, []any{"Laptop", []grant.Scope{grant.Read}, grant.Full}, []any{g.Name, g.Scopes, g.Listing})
	listed, err := tokens.List(t.Context())
	require.NoError(t, err)
	assert.False(t, listed[0].LastUsed.IsZero())

	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(dir, file.Name()))
		require.NoError(t, err)
		assert.NotContains(t, string(content), token[len("hg_"):], file.Name())
	}
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	tokens, db := open(t, dir)
	revoked, limited := create(t, tokens, "revoked", time.Time{}), create(t, tokens, "limited", time.Time{})
	_, err := tokens.Verify(t.Context(), revoked)
	require.NoError(t, err)

	other, _ := open(t, dir) // as the token command does while the server runs
	_, err = other.Revoke(t.Context(), "Revoked")
	require.NoError(t, err)
	_, err = db.ExecContext(t.Context(), `UPDATE grants SET limits = '{"hours":["hall"]}' WHERE name = 'limited'`)
	require.NoError(t, err)

	for token, want := range map[string]error{
		"":      auth.ErrUnknown,
		"hg_x":  auth.ErrUnknown,
		revoked: auth.ErrRevoked,
		limited: auth.ErrNewer,
		create(t, tokens, "expired", time.Now().Add(-time.Second)): auth.ErrExpired,
	} {
		_, err := tokens.Verify(t.Context(), token)
		assert.ErrorIs(t, err, want)
	}
}

func TestRevokingASharedNameNeedsAnID(t *testing.T) {
	tokens, _ := open(t, t.TempDir())
	first, second := create(t, tokens, "twin", time.Time{}), create(t, tokens, "twin", time.Time{})
	_, err := tokens.Revoke(t.Context(), "twin")
	require.ErrorContains(t, err, "2 tokens")

	g, err := tokens.Verify(t.Context(), second)
	require.NoError(t, err)
	_, err = tokens.Revoke(t.Context(), g.ID)
	require.NoError(t, err)
	_, err = tokens.Verify(t.Context(), second)
	require.ErrorIs(t, err, auth.ErrRevoked)
	_, err = tokens.Verify(t.Context(), first)
	assert.NoError(t, err)
}
