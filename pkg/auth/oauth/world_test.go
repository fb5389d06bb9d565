package oauth_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/auth/oauth/oauthtest"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/server"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
	"hearthgate/pkg/store"
)

// The simulated home has no sign-in, so the owner gives the passphrase here. e2e signs in with real Core.

const passphrase = "correct horse battery"

type world struct {
	*servertest.Rig
	t *testing.T
}

func start(t *testing.T, options ...func(*server.Options)) world {
	t.Helper()
	setups := make([]servertest.Setup, len(options))
	for i, option := range options {
		setups[i].Options = option
	}
	rig := servertest.Start(t, simhome.New(0), setups...)
	require.NoError(t, rig.Server.Passphrase.Set(t.Context(), passphrase))
	return world{rig, t}
}

func (w world) client() *oauthtest.Client {
	w.t.Helper()
	c := oauthtest.NewClient(w.t, w.URL)
	require.Equal(w.t, http.StatusCreated, c.Register("").Status)
	return c
}

// sql stands in for the passing of time, and counts rows.
func (w world) sql(statement string) (count int) {
	w.t.Helper()
	db, err := store.Open(w.t.Context(), w.DataDir)
	require.NoError(w.t, err)
	defer db.Close()
	require.NoError(w.t, db.QueryRowContext(w.t.Context(), statement).Scan(&count))
	return count
}

func (w world) failures() (reasons string) {
	w.t.Helper()
	entries, err := w.Server.Journal.List(w.t.Context(), journal.Query{Kind: journal.SignIn, Limit: 100})
	require.NoError(w.t, err)
	return fmt.Sprint(entries)
}

// consentPage proves the owner, in the client's own agent.
func consentPage(c *oauthtest.Client, parameters ...string) oauthtest.Answer {
	return c.Follow(c.Submit(c.Get(c.Request(parameters...)), "passphrase", passphrase))
}

func signIn(t *testing.T, c *oauthtest.Client, choices ...string) oauthtest.Answer {
	t.Helper()
	tokens := c.Exchange(c.Allow(consentPage(c), choices...))
	require.Equal(t, http.StatusOK, tokens.Status, tokens.Body)
	return tokens
}

func access(c *oauthtest.Client, tokens oauthtest.Answer) oauthtest.Answer {
	return c.Call(tokens.JSON("access_token").Str, "get_access", `{}`)
}

func refused(t *testing.T, answer oauthtest.Answer, code string) {
	t.Helper()
	assert.Equal(t, code, answer.JSON("error").Str, answer.Body)
	assert.Contains(t, []int{http.StatusBadRequest, http.StatusUnauthorized}, answer.Status)
}
