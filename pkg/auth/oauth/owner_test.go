package oauth_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/auth/oauth/oauthtest"
	"hearthgate/pkg/server"
)

func TestAConsentCannotBeForged(t *testing.T) {
	w := start(t)
	owner, stranger := w.client(), w.client()
	strangersPage := stranger.Get(stranger.Request())
	page := consentPage(owner)
	action, hidden := oauthtest.FormOf(page)
	form := oauthtest.With(hidden, "answer", "allow", "rights", "edit", "name", "x")
	_, sealed := oauthtest.FormOf(strangersPage)
	for name, forged := range map[string]oauthtest.Answer{
		"another browser":      stranger.Post(action, form),
		"no browser":           oauthtest.NewAgent(t).Post(action, form),
		"no proof":             stranger.Post(action, oauthtest.With(form, "ticket", sealed.Get("state"))),
		"no token":             owner.Post(action, oauthtest.With(form, "form_token", "")),
		"another site":         owner.Post(action, form, "Origin", "http://127.0.0.1:8123"),
		"fetched across sites": owner.Post(action, form, "Sec-Fetch-Site", "same-site"),
		"a stranger's request": owner.Submit(strangersPage, "passphrase", passphrase),
		"a stranger's state":   owner.Get(w.URL + "/oauth/callback?code=x&state=" + sealed.Get("state")),
		"an altered request":   stranger.Submit(strangersPage, "passphrase", passphrase, "state", sealed.Get("state")+"AAAA"),
	} {
		assert.Equal(t, http.StatusForbidden, forged.Status, name)
	}
	assert.Equal(t, http.StatusOK, owner.Get(action+"?"+form.Encode()).Status, "a GET only shows the page")
	assert.Zero(t, w.sql(`SELECT count(*) FROM oauth_consents`))

	assert.Equal(t, http.StatusUnprocessableEntity, owner.Post(action, oauthtest.With(form, "name", " ")).Status)
	assert.Equal(t, http.StatusSeeOther, owner.Post(action, form, "Origin", w.URL).Status)
	assert.Equal(t, http.StatusConflict, owner.Post(action, form).Status)
	assert.Equal(t, 1, w.sql(`SELECT count(*) FROM oauth_consents`))
}

func TestTakingTrustBackEndsTheProofsAlreadyGiven(t *testing.T) {
	w := start(t)
	for _, takeBack := range []func() error{
		func() error { return w.Server.Passphrase.Set(t.Context(), passphrase) },
		func() error { _, err := w.Server.Tokens.RevokeGrants(t.Context()); return err },
		func() error { return w.Server.Passphrase.Clear(t.Context()) },
	} {
		c := w.client()
		first, page := c.Get(c.Request()), consentPage(c)
		code, err := w.Server.OneTime.New(t.Context())
		require.NoError(t, err)
		require.NoError(t, takeBack())
		assert.Equal(t, http.StatusForbidden, c.Submit(page, "answer", "allow", "rights", "edit", "name", "x").Status)
		assert.Equal(t, http.StatusForbidden, c.Submit(first, "passphrase", code).Status)
	}
	assert.Zero(t, w.sql(`SELECT count(*) FROM oauth_consents`))
}

func behindAProxy(o *server.Options) { o.TrustedProxies = []string{"127.0.0.1"} }

func from(address string, c *oauthtest.Client) *oauthtest.Client {
	c.Header.Set("X-Forwarded-For", address)
	return c
}

func TestGuessingThePassphraseIsStoppedAndLeavesTheLANOpen(t *testing.T) {
	w := start(t, behindAProxy)
	assert.Equal(t, 1, w.sql(`SELECT count(*) FROM owner_passphrase WHERE hash LIKE '$argon2id$%' AND hash NOT LIKE '%horse%'`))
	guess := func(address, phrase string) int {
		c := from(address, w.client())
		return c.Submit(c.Get(c.Request()), "passphrase", phrase).Status
	}
	for i := range 20 {
		require.Equal(t, http.StatusForbidden, guess(fmt.Sprint("203.0.113.", i/5), "wrong"))
		if i == 4 {
			assert.Equal(t, http.StatusTooManyRequests, guess("203.0.113.0", passphrase))
		}
	}
	assert.Equal(t, http.StatusTooManyRequests, guess("203.0.113.99", passphrase))
	assert.Equal(t, http.StatusSeeOther, guess("192.168.1.9", " "+passphrase))

	code, err := w.Server.OneTime.New(t.Context())
	require.NoError(t, err)
	assert.Equal(t, http.StatusTooManyRequests, guess("203.0.113.0", code[1:]))
	assert.Equal(t, http.StatusSeeOther, guess("203.0.113.0", strings.ToLower(code)))
	assert.Equal(t, http.StatusTooManyRequests, guess("203.0.113.0", code), "it is spent")

	require.NoError(t, w.Server.Passphrase.Clear(t.Context()))
	c := w.client()
	assert.Contains(t, c.Get(c.Request()).Body, "no way to prove the owner")
}

func TestAFloodStoresNothingAndLocksNobodyOut(t *testing.T) {
	w := start(t, behindAProxy)
	owner := from("198.51.100.1", w.client())
	page := owner.Get(owner.Request())
	flood, limited := oauthtest.NewClient(t, w.URL), 0
	for i := range 600 {
		from(fmt.Sprint("203.0.113.", max(i-400, 0)), flood)
		if flood.Register("").Status == http.StatusTooManyRequests {
			limited++
		} else {
			flood.Get(flood.Request())
		}
	}
	assert.Positive(t, limited)
	assert.Equal(t, 1, w.sql(`SELECT (SELECT count(*) FROM grants) + (SELECT count(*) FROM oauth_consents) + (SELECT count(*) FROM oauth_tokens)`), "the rig's own")
	assert.Equal(t, http.StatusRequestEntityTooLarge, owner.Do(http.MethodPost, w.URL+"/oauth/register", "application/json", strings.Repeat(" ", 17<<10)).Status)

	assert.Equal(t, http.StatusOK, owner.Exchange(owner.Allow(owner.Follow(owner.Submit(page, "passphrase", passphrase)))).Status)
	signIn(t, from("198.51.100.2", w.client()))
}
