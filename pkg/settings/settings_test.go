package settings_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/server"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/settings/pagetest"
	"hearthgate/pkg/simhome"
)

// These are the standalone pages. e2e has them behind ingress.

const address = "http://home.local:9584/mcp"

func start(t *testing.T) (rig *servertest.Rig, link string) {
	t.Helper()
	rig = servertest.Start(t, simhome.New(0), servertest.Setup{Options: func(o *server.Options) { o.LANURLs = []string{"http://home.local:9584"} }})
	path, err := rig.Server.PagePath()
	require.NoError(t, err)
	return rig, strings.TrimPrefix(path, "/")
}

func signedIn(t *testing.T) (*servertest.Rig, *pagetest.Browser) {
	t.Helper()
	rig, link := start(t)
	browser := pagetest.New(rig.PagesURL + "/")
	require.Contains(t, browser.Get(t.Context(), link).Text(), "Hearthgate is working")
	require.Contains(t, browser.Get(t.Context(), "connect").Text(), "Which one?")
	return rig, browser
}

func TestTheLinkSignsOneBrowserInOnce(t *testing.T) {
	rig, link := start(t)
	stranger := pagetest.New(rig.PagesURL + "/")
	assert.NotContains(t, stranger.Get(t.Context(), "connect?client=other").Text(), "Create token")
	_, _, err := stranger.CreateToken(t.Context(), "address", address)
	require.ErrorContains(t, err, "403")

	assert.Contains(t, pagetest.New(rig.PagesURL+"/").Get(t.Context(), "verify?code=+"+strings.ToLower(link[len("verify?code="):])).Text(), "Hearthgate is working")
	assert.Contains(t, stranger.Get(t.Context(), link).Text(), "That is not the code")
}

func TestGuessingEndsACode(t *testing.T) {
	rig, link := start(t)
	browser := pagetest.New(rig.PagesURL + "/")
	browser.Get(t.Context(), "")
	for range 5 {
		assert.Equal(t, "AAAAA", browser.Post(t.Context(), "verify", "code", "AAAAA").Find(`name="code" value="(\w*)"`))
	}
	assert.Contains(t, browser.Get(t.Context(), link).Text(), "Too many wrong codes")
}

func TestATokenIsShownOnceAndHasTheRightsChosen(t *testing.T) {
	rig, browser := signedIn(t)
	made := browser.Post(t.Context(), "connect", "client", "Cursor", "rights", "read", "address", address, "name", `<script>"x"</script>`)
	token := made.Find(`id="token">([^<]+)`)
	assert.JSONEq(t, `{"mcpServers":{"hearthgate":{"url":"`+address+`","headers":{"Authorization":"Bearer `+token+`"}}}}`, made.Find(`id="snippet">([^<]+)`))
	assert.Contains(t, made.Header.Get("Content-Security-Policy"), "default-src 'none'")
	assert.Equal(t, "no-store", made.Header.Get("Cache-Control"))
	mcptest.Connect(t, rig.URL, token).Fails("turn_on", `{"entity_id":"light.hall"}`, fault.Forbidden)

	list := browser.Get(t.Context(), "clients")
	assert.NotContains(t, list.HTML, token)
	assert.NotContains(t, made.HTML+list.HTML, "<script>")
	id := list.Find(`value="(\w+)" aria-label="Revoke: &lt;script`)
	for range 2 {
		assert.Equal(t, http.StatusOK, browser.Post(t.Context(), "revoke", "id", id).Status)
	}
	_, err := mcpclient.Connect(t.Context(), rig.URL, token)
	require.ErrorContains(t, err, "revoked")
	rig.OK("get_home_overview", `{}`)
}

func TestAFaultyFormKeepsWhatWasTypedAndMakesNothing(t *testing.T) {
	rig, browser := signedIn(t)
	long := strings.Repeat("n", 81)
	page := browser.Post(t.Context(), "connect", "client", "Codex", "rights", "read", "address", address, "name", long)
	assert.Equal(t, http.StatusUnprocessableEntity, page.Status)
	assert.Regexp(t, `(?s)aria-current="true">Codex.*value="read" checked.*value="`+long+`"[^>]*aria-invalid.*at most 80`, page.HTML)

	for _, fields := range [][]string{{"rights", "root"}, {"address", "http://elsewhere.example/mcp"}, {"form_token", ""}, {"form_token", "forged"}} {
		_, _, err := browser.CreateToken(t.Context(), fields...)
		require.Error(t, err, fields)
	}
	grants, err := rig.Server.Tokens.List(t.Context())
	require.NoError(t, err)
	assert.Len(t, grants, 1)
}

func TestThePagesFollowTheBrowsersLanguage(t *testing.T) {
	_, browser := signedIn(t)
	browser.Language = "de-AT,de;q=0.9"
	assert.Regexp(t, `(?s)<html lang="de">.*Einen Client verbinden`, browser.Get(t.Context(), "").HTML)
}
