//go:build e2e

package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/e2e/realhome"
	"hearthgate/pkg/auth/oauth/oauthtest"
)

func rootOf(h *hearthgate) string { return strings.TrimSuffix(h.url, "/mcp") }

// signInAtCore makes the calls that Core's sign-in page makes, and gives where that page then sends the browser.
func signInAtCore(t *testing.T, browser *oauthtest.Agent, page oauthtest.Answer, user string) string {
	t.Helper()
	link, err := url.Parse(page.Find(`id="sign-in" href="([^"]+)"`))
	require.NoError(t, err)
	require.Equal(t, core.URL+"/auth/authorize", link.Scheme+"://"+link.Host+link.Path, page.Body)
	return followSignIn(t, browser, link, user)
}

func followSignIn(t *testing.T, browser *oauthtest.Agent, link *url.URL, user string) string {
	t.Helper()
	post := func(path string, body object) oauthtest.Answer {
		text, _ := json.Marshal(body)
		return browser.Do(http.MethodPost, core.URL+"/auth/login_flow"+path, "application/json", string(text))
	}
	query, start := link.Query(), object{"handler": []any{"homeassistant", nil}}
	for _, key := range []string{"client_id", "redirect_uri", "code_challenge", "code_challenge_method"} {
		if query.Has(key) {
			start[key] = query.Get(key)
		}
	}
	done := post("/"+post("", start).JSON("flow_id").Str, object{"client_id": query.Get("client_id"), "username": user, "password": realhome.Password})
	require.NotEmpty(t, done.JSON("result").Str, done.Body)
	return query.Get("redirect_uri") + "?" + url.Values{"code": {done.JSON("result").Str}, "state": {query.Get("state")}}.Encode()
}

// consentTo plays the owner, from the address that a client opened to the one that it is called back at.
func consentTo(t *testing.T, browser *oauthtest.Agent, request string) *url.URL {
	t.Helper()
	return browser.Allow(browser.Follow(browser.Get(signInAtCore(t, browser, browser.Get(request), realhome.Username))))
}

func registered(t *testing.T, h *hearthgate) *oauthtest.Client {
	t.Helper()
	c := oauthtest.NewClient(t, rootOf(h))
	require.Equal(t, http.StatusCreated, c.Register("").Status)
	return c
}

func TestOnlyAnAdministratorOfHomeAssistantConsents(t *testing.T) {
	sessions := func() int { return len(coreCommand(t, object{"type": "auth/refresh_tokens"}).Array()) }
	c, before := registered(t, gate), sessions()
	_, err := core.TokenOfNewUser(t.Context(), "lodger")
	require.NoError(t, err)
	refusal := c.Get(signInAtCore(t, c.Agent, c.Get(c.Request()), "lodger"))
	assert.Equal(t, http.StatusForbidden, refusal.Status)
	assert.Contains(t, refusal.Body, "Only an administrator")
	assert.Contains(t, gate.owner.Get(t.Context(), "connect").Text(), "Only an administrator")

	// The owner's code is good only in the browser, and for the request, that it was got for.
	callback := signInAtCore(t, c.Agent, refusal, realhome.Username)
	assert.Equal(t, http.StatusForbidden, oauthtest.NewAgent(t).Get(callback).Status)
	c.Get(callback)
	page := c.Follow(c.Get(callback)) // as after a reload
	assert.Contains(t, page.Body, "Bedroom East")
	assert.Equal(t, before, sessions(), "the owner's session at Core was not ended")

	tokens := c.Exchange(c.Allow(page, "area", "hall"))
	coreCall(t, "light.turn_off", "light.hall_lamp")
	c.Call(tokens.JSON("access_token").Str, "turn_on", `{"entity_id":"light.hall_lamp"}`)
	assert.Equal(t, "on", stateOf(t, "light.hall_lamp"))
	assert.Equal(t, "not_found", c.Call(tokens.JSON("access_token").Str, "get_state", `{"entity_id":"light.corner"}`).JSON(oauthtest.Result+".error.code").Str)
	for _, secret := range []string{"access_token", "refresh_token"} {
		assert.NotContains(t, gate.log(), tokens.JSON(secret).Str)
	}
}

func TestMadeUpCodesSoonStopReachingHomeAssistant(t *testing.T) {
	c := registered(t, startOwn(t, t.TempDir()))
	link, err := url.Parse(c.Get(c.Request()).Find(`id="sign-in" href="([^"]+)"`))
	require.NoError(t, err)
	var statuses []int
	for range 4 {
		statuses = append(statuses, c.Get(c.Root+"/oauth/callback?code=made-up&state="+link.Query().Get("state")).Status)
	}
	assert.Equal(t, []int{http.StatusForbidden, http.StatusForbidden, http.StatusTooManyRequests, http.StatusTooManyRequests}, statuses)
}

func TestTheStandalonePagesTakeAnAdministratorsSignIn(t *testing.T) {
	root := startOwn(t, t.TempDir()).owner.Root
	leave := func(browser *oauthtest.Agent, origin string) oauthtest.Answer {
		return browser.Get(root + "sign_in?next=rules&origin=" + url.QueryEscape(origin))
	}
	isIn := func(browser *oauthtest.Agent) bool {
		return strings.Contains(browser.Get(root+"rules").Body, "Hidden entities")
	}
	browser, stranger := oauthtest.NewAgent(t), oauthtest.NewAgent(t)
	assert.Nil(t, leave(browser, "https://elsewhere.example.com").Location)

	_, err := core.TokenOfNewUser(t.Context(), "gardener")
	require.NoError(t, err)
	assert.Contains(t, browser.Get(followSignIn(t, browser, leave(browser, root).Location, "gardener")).Body, "Only an administrator")
	assert.False(t, isIn(browser))

	callback := followSignIn(t, browser, leave(browser, root).Location, realhome.Username)
	leave(stranger, root)
	assert.Contains(t, stranger.Get(callback).Body, "another browser")
	assert.Equal(t, "rules", browser.Get(callback).Find(`id="onward" href="(\w+)"`))
	assert.True(t, isIn(browser))

	for _, want := range []string{"did not confirm", "did not confirm", "Use the code"} {
		assert.Contains(t, stranger.Get(root+"signed_in?code=made-up&state="+leave(stranger, root).Location.Query().Get("state")).Body, want)
	}
	assert.False(t, isIn(stranger))
}

func TestARestartSignsNoClientOut(t *testing.T) {
	dir := t.TempDir()
	h := startOwn(t, dir)
	c := registered(t, h)
	h.stop()
	restart := func() { h = startOwn(t, dir, "--listen", strings.TrimPrefix(c.Root, "http://")) }
	restart()
	tokens := c.Exchange(consentTo(t, c.Agent, c.Request()))
	h.stop()
	restart()
	for _, tokens := range []oauthtest.Answer{tokens, c.Refresh(tokens)} {
		assert.Equal(t, "Test Home", c.Call(tokens.JSON("access_token").Str, "get_home_overview", `{}`).JSON(oauthtest.Result+".name").Str)
	}
}
