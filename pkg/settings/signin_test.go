package settings_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/auth/oauth/oauthtest"
	"hearthgate/pkg/control"
	"hearthgate/pkg/mcpclient/mcptest"
)

func TestConnectAsksForAPassphraseFirstWhereHomeAssistantIsOutOfReach(t *testing.T) {
	rig, browser := signedIn(t)
	require.NoError(t, rig.Server.Apply(control.Settings{PublicURL: "home.example.com"}))
	page := browser.Get(t.Context(), "connect")
	assert.Contains(t, page.Text(), "Set a passphrase first")

	assert.Contains(t, browser.Post(t.Context(), "passphrase", "passphrase", "short", "again", "short").Text(), "at least 12")
	assert.Contains(t, browser.Post(t.Context(), "passphrase", "passphrase", "Grüne Ecke oben", "again", "Grüne Ecke").Text(), "The two differ")
	page = browser.Post(t.Context(), "passphrase", "passphrase", "Grüne Ecke oben", "again", "Grüne Ecke oben")
	assert.NotContains(t, page.Text(), "Set a passphrase first")
	assert.Equal(t, "https://home.example.com/mcp", page.Find(`id="oauth">([^<]+)`))
	matches, err := rig.Server.Passphrase.Matches(t.Context(), "Gru\u0308ne Ecke oben")
	require.NoError(t, err)
	assert.True(t, matches)
	assert.Contains(t, browser.Post(t.Context(), "passphrase", "op", "remove").Text(), "Set a passphrase first")
}

func TestAOneTimeCodeFromConnectProvesTheOwner(t *testing.T) {
	rig, browser := signedIn(t)
	c := oauthtest.NewClient(t, rig.URL)
	c.Register("")
	code := browser.Post(t.Context(), "code").Find(`id="code">([^<]+)`)
	tokens := c.Exchange(c.Allow(c.Follow(c.Submit(c.Get(c.Request()), "passphrase", code))))
	assert.Equal(t, http.StatusOK, tokens.Status)
	assert.Contains(t, c.Get(c.Request()).Body, "no way to prove the owner")
	assert.NotContains(t, browser.Get(t.Context(), "activity").HTML, code)
}

func TestConnectChecksOnlyOurAddressesAndShowsWhyClientsFailed(t *testing.T) {
	rig, browser := signedIn(t)
	require.NoError(t, rig.Server.Apply(control.Settings{LANURLs: []string{rig.URL}}))
	rig.OK("get_home_overview", `{}`)
	oauthtest.NewAgent(t).Do(http.MethodPost, rig.URL+"/mcp", "", "", "Host", "<b>.example.com")
	oauthtest.NewAgent(t).Do(http.MethodPost, rig.URL+"/mcp", "", "", "Host", "nas.example.com")

	checked := browser.Post(t.Context(), "check", "address", rig.URL+"/mcp")
	assert.Contains(t, checked.Text(), "A client can register")
	assert.NotContains(t, checked.HTML, `role="alert">`)
	for _, page := range []string{checked.Text(), browser.Get(t.Context(), "connect").Text()} {
		assert.Contains(t, page, `name="allow" value="nas.example.com"`)
	}
	assert.Equal(t, http.StatusBadRequest, browser.Post(t.Context(), "check", "address", rig.PagesURL+"/mcp").Status)
}

func TestASecretAddressIsOptInRevocableAndForTheLANOnly(t *testing.T) {
	rig, browser := signedIn(t)
	require.NoError(t, rig.Server.Apply(control.Settings{LANURLs: []string{rig.URL}, PublicURL: "home.example.com", TrustedProxies: []string{"127.0.0.1"}}))
	create := func(address string) string {
		return browser.Post(t.Context(), "connect", "client", "other", "name", "Assist", "rights", "read", "address", address, "secret_url", "on").Find(`id="address">([^<]+)`)
	}
	status := func(address string, headers ...string) int {
		return oauthtest.NewAgent(t).Do(http.MethodPost, address, "application/json", `{"jsonrpc":"2.0","id":1,"method":"ping"}`, headers...).Status
	}
	assert.Empty(t, create("https://home.example.com/mcp"))
	secret := create(rig.URL + "/mcp")
	assert.Equal(t, "Assist", mcptest.Connect(t, secret, "").OK("get_access", `{}`).Get("client").Str)
	assert.Equal(t, http.StatusOK, status(secret, "X-Forwarded-For", "192.168.1.9"))
	for _, headers := range [][]string{{"X-Forwarded-For", "203.0.113.9"}, {"Host", "home.example.com"}, {"Cf-Connecting-Ip", "203.0.113.9"}} {
		assert.Equal(t, http.StatusForbidden, status(secret, headers...), headers)
	}
	_, bare, _ := strings.Cut(secret, "/mcp/")
	assert.Equal(t, http.StatusUnauthorized, status(rig.URL+"/mcp", "Authorization", "Bearer "+bare))
	assert.Equal(t, http.StatusNotFound, status(rig.URL+"/mcp/"+rig.Token))

	g, err := rig.Server.Tokens.Find(t.Context(), "Assist")
	require.NoError(t, err)
	renewed := browser.Post(t.Context(), "secret_url", "id", g.ID).Find(`id="address">([^<]+)`)
	assert.Equal(t, []int{http.StatusNotFound, http.StatusOK}, []int{status(secret), status(renewed)})
	browser.Post(t.Context(), "secret_url", "id", g.ID, "op", "drop")
	assert.Equal(t, http.StatusNotFound, status(renewed))
	assert.NotContains(t, browser.Get(t.Context(), "activity").HTML, bare)
}
