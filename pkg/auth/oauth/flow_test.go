package oauth_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/auth/oauth/oauthtest"
)

func TestTheOwnersChoiceIsTheGrant(t *testing.T) {
	w := start(t)
	c := w.client()
	first := c.Get(c.Request())
	for _, phrase := range []string{"Test Client", "It chose this name itself", "127.0.0.1:7777", "look, control"} {
		assert.Contains(t, first.Body, phrase)
	}
	assert.NotContains(t, first.Body, "Kitchen", "a stranger learns nothing of the home")
	assert.Contains(t, first.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")

	tokens := signIn(t, c, "rights", "read", "area", "kitchen", "name", "Kitchen tablet")
	assert.Equal(t, `["Bearer","mcp:read"]`, tokens.JSON("[token_type,scope]").Raw)
	assert.InDelta(t, 3600, tokens.JSON("expires_in").Int(), 2)
	assert.Equal(t, "no-store", tokens.Header.Get("Cache-Control"))
	assert.JSONEq(t, `["Kitchen tablet",["Kitchen"]]`, access(c, tokens).JSON(oauthtest.Result+".[client,limited_to.areas]").Raw)
	beyond := c.Call(tokens.JSON("access_token").Str, "turn_on", `{"entity_id":"light.kitchen"}`)
	assert.Equal(t, http.StatusOK, beyond.Status, "a 403 would start a new consent")
	assert.Equal(t, "forbidden", beyond.JSON(oauthtest.Result+".error.code").Str)
	assert.Contains(t, beyond.JSON(oauthtest.Result+".error.hint").Str, "Clients page")

	for preset, edits := range map[string]bool{"write": false, "edit": true} {
		assert.Equal(t, edits, access(c, signIn(t, c, "rights", preset)).JSON(oauthtest.Result+".may_edit").Bool())
	}
	denied := c.Submit(consentPage(c), "answer", "deny").Location.Query()
	assert.Equal(t, []string{"access_denied", "s", w.URL, ""}, []string{denied.Get("error"), denied.Get("state"), denied.Get("iss"), denied.Get("code")})
}

func TestRequestsAsRealClientsMakeThem(t *testing.T) {
	w := start(t)
	for _, parameters := range [][]string{
		{"state", ""}, {"state", "a b&c=ü"}, {"scope", ""}, {"scope", "openid offline_access claudeai mcp:read"}, {"response_mode", "query"}, {"prompt", "consent"},
		{"resource", w.URL + "/mcp"}, {"resource", w.URL + "/"}, {"resource", strings.ToUpper(w.URL) + "/mcp/"}, {"redirect_uri", ""}, {"request_uri", "https://client.example/x"},
	} {
		c := w.client()
		callback := c.Allow(consentPage(c, parameters...))
		asked, _ := url.Parse(c.Request(parameters...))
		assert.Equal(t, asked.Query()["state"], callback.Query()["state"])
		assert.Equal(t, w.URL, callback.Query().Get("iss"))
		tokens := c.Exchange(callback, "resource", asked.Query().Get("resource"))
		assert.Equal(t, http.StatusOK, access(c, c.Refresh(tokens, "scope", "mcp:read offline_access")).Status, parameters)
	}

	for registered, presented := range map[string]string{
		"http://localhost/callback": "http://localhost:49152/callback", "http://127.0.0.1:33418": "http://127.0.0.1:1/", "http://[::1]/cb": "http://[::1]:9/cb",
		"cursor://anysphere.cursor-mcp/oauth/callback": "", "https://client.example/cb?tenant=1": "",
	} {
		c := oauthtest.NewClient(t, w.URL)
		c.Redirect = registered
		if c.Register(""); presented != "" {
			c.Redirect = presented
		}
		page := consentPage(c)
		callback := c.Allow(page)
		assert.Contains(t, page.Find(`<dd><strong>([^<]+)`), callback.Host)
		assert.True(t, strings.HasPrefix(callback.String(), c.Redirect), callback)
		assert.Equal(t, http.StatusOK, c.Exchange(callback).Status, registered)
	}
}

func TestAClientWithASecretMustGiveIt(t *testing.T) {
	w := start(t)
	c := oauthtest.NewClient(t, w.URL)
	registered := c.Register(`{"redirect_uris":["` + c.Redirect + `"],"token_endpoint_auth_method":"client_secret_post","grant_types":["authorization_code","implicit"],"scope":"mcp:read"}`)
	assert.Equal(t, `["client_secret_post",0,"mcp:read"]`, registered.JSON("[token_endpoint_auth_method,client_secret_expires_at,scope]").Raw)
	tokens := signIn(t, c)
	refused(t, c.Refresh(tokens, "client_secret", ""), "invalid_client")
	refused(t, c.Refresh(tokens, "client_secret", "wrong"), "invalid_client")
	refused(t, w.client().Refresh(tokens), "invalid_grant")
	c.Header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(c.ID+":"+c.Secret)))
	assert.Equal(t, http.StatusOK, c.Refresh(tokens, "client_id", "", "client_secret", "").Status)
}

func TestRedirectsAreScreenedAndMatched(t *testing.T) {
	w := start(t)
	c := oauthtest.NewClient(t, w.URL)
	for _, c.Redirect = range []string{
		"javascript:alert(1)", "JavaScript://x/%0aalert(1)", "data:text/html,x", "file:///etc/passwd", "http://client.example/cb", "http://134744072/cb", "http://0x8080808/cb",
		"https://client.example/cb#x", "https://claude.ai@client.example/", "https:///cb", "/cb", "https://clаude.ai/cb", "http://localhost.client.example/",
		"microsoft-edge:client.example/cb", "x-safari-https://client.example/cb", "googlechromes://client.example/cb", "some-app://open?url=https%3A%2F%2Fclient.example",
	} {
		refused(t, c.Register(""), "invalid_redirect_uri")
		// An id is not signed, so the same must hold of one that was made up.
		c.ID = "hgc_" + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"r":[%q]}`, c.Redirect))
		assert.Equal(t, http.StatusBadRequest, c.Get(c.Request()).Status, c.Redirect)
	}
	refused(t, c.Register(`[]`), "invalid_client_metadata")
	refused(t, c.Register(`{"redirect_uris":["https://client.example/"],"token_endpoint_auth_method":"private_key_jwt"}`), "invalid_client_metadata")

	c.Register(`{"redirect_uris":["https://client.example/cb","http://localhost/cb","http://192.168.1.9:3000/cb"]}`)
	for _, foreign := range []string{"https://evil.example/cb", "https://client.example/cb/x", "https://client.example:8443/cb", "http://localhost:1/other", "http://192.168.1.9:3001/cb", ""} {
		answer := c.Get(c.Request("redirect_uri", foreign))
		assert.Equal(t, http.StatusBadRequest, answer.Status, foreign)
		assert.Nil(t, answer.Location)
		assert.NotContains(t, answer.Body, `id="back"`)
	}
	assert.Contains(t, c.Get(c.Request("client_id", "unknown")).Body, "not registered here")

	c.Redirect = "http://192.168.1.9:3000/cb"
	page := consentPage(c)
	assert.Equal(t, http.StatusUnprocessableEntity, c.Submit(page, "answer", "allow", "rights", "read", "name", "x").Status)
	callback := c.Allow(page, "plain", "on")
	refused(t, c.Exchange(callback, "redirect_uri", "https://client.example/cb"), "invalid_grant")
}

func TestABadRequestLinksBackToItsClientAndRedirectsNobody(t *testing.T) {
	w := start(t)
	c := w.client()
	for want, variants := range map[string][][]string{
		"invalid_request":           {{"code_challenge", ""}, {"code_challenge_method", "plain"}, {"code_challenge_method", ""}, {"code_challenge", "short"}},
		"invalid_target":            {{"resource", "https://evil.example/mcp"}, {"resource", w.URL + "/other"}, {"resource", w.URL + "0/mcp"}},
		"unsupported_response_type": {{"response_type", "token"}, {"response_type", "code token"}},
	} {
		for _, parameters := range variants {
			answer := c.Get(c.Request(parameters...))
			require.Nil(t, answer.Location, parameters)
			back, err := url.Parse(answer.Find(`id="back" href="([^"]+)"`))
			require.NoError(t, err)
			query := back.Query()
			assert.Equal(t, []string{want, w.URL, "s"}, []string{query.Get("error"), query.Get("iss"), query.Get("state")}, parameters)
		}
	}
	assert.Contains(t, w.failures(), "PKCE is required")
}

func TestACodeIsGoodOnceForItsVerifierItsClientAndItsResource(t *testing.T) {
	w := start(t)
	c := w.client()
	code := func() *url.URL { return c.Allow(consentPage(c)) }

	callback := code()
	tokens := c.Exchange(callback)
	require.Equal(t, http.StatusOK, access(c, tokens).Status)
	refused(t, c.Exchange(callback), "invalid_grant")
	assert.Equal(t, http.StatusUnauthorized, access(c, tokens).Status, "a replay ends what the code gave")

	callback = code()
	refused(t, c.Exchange(callback, "code_verifier", strings.Repeat("x", 43)), "invalid_grant")
	refused(t, c.Exchange(callback), "invalid_grant")
	refused(t, c.Exchange(callback, "code_verifier", ""), "invalid_request")

	callback = code()
	refused(t, c.Exchange(callback, "client_id", w.client().ID), "invalid_grant")
	refused(t, c.Exchange(callback, "resource", "https://evil.example/mcp"), "invalid_target")
	refused(t, c.Exchange(callback, "grant_type", "password"), "unsupported_grant_type")
	w.sql(`UPDATE oauth_tokens SET expires_at = expires_at - 181 RETURNING 1`)
	refused(t, c.Exchange(callback), "invalid_grant")

	callback = code()
	var racing sync.WaitGroup
	statuses := make(chan int, 10)
	for range cap(statuses) {
		racing.Go(func() { statuses <- c.Exchange(callback).Status })
	}
	racing.Wait()
	close(statuses)
	won := 0
	for status := range statuses {
		won += map[int]int{http.StatusOK: 1}[status]
	}
	assert.Equal(t, 1, won)
}

func TestParallelRefreshesAllSucceedAndALateOneEndsTheGrant(t *testing.T) {
	w := start(t)
	c := w.client()
	first := signIn(t, c)
	siblings := make([]oauthtest.Answer, 20)
	var racing sync.WaitGroup
	for i := range siblings {
		racing.Go(func() { siblings[i] = c.Refresh(first) })
	}
	racing.Wait()
	for _, tokens := range append(siblings, first) {
		require.Equal(t, http.StatusOK, access(c, tokens).Status, tokens.Body)
	}
	assert.NotEqual(t, first.JSON("refresh_token").Str, siblings[0].JSON("refresh_token").Str)

	w.sql(`UPDATE oauth_tokens SET used_at = used_at - 121 WHERE used_at IS NOT NULL RETURNING 1`)
	latest := c.Refresh(siblings[7])
	require.Equal(t, http.StatusOK, latest.Status, "a sibling that was never used is still good")
	refused(t, c.Refresh(first), "invalid_grant")
	for _, tokens := range []oauthtest.Answer{siblings[0], latest} {
		assert.Equal(t, http.StatusUnauthorized, access(c, tokens).Status)
		refused(t, c.Refresh(tokens), "invalid_grant")
	}
	assert.Contains(t, w.failures(), "someone may hold a copy")
}

func TestOnlyALiveAccessTokenOfThisAddressIsABearer(t *testing.T) {
	w := start(t)
	c := w.client()
	callback := c.Allow(consentPage(c))
	assert.Equal(t, http.StatusUnauthorized, c.Call(callback.Query().Get("code"), "get_access", `{}`).Status)
	tokens := c.Exchange(callback)
	refresh := tokens.JSON("refresh_token").Str
	for _, token := range []string{refresh, "hga_" + refresh[len("hgr_"):]} {
		assert.Equal(t, http.StatusUnauthorized, c.Call(token, "get_access", `{}`).Status)
	}
	refused(t, c.Refresh(tokens, "refresh_token", tokens.JSON("access_token").Str), "invalid_grant")

	c.Header.Set("Host", "homeassistant.local:9584")
	assert.Contains(t, access(c, tokens).Body, "another of this Hearthgate's addresses")
	refused(t, c.Refresh(tokens), "invalid_grant")
	c.Header.Del("Host")

	w.sql(`UPDATE oauth_tokens SET expires_at = expires_at - 3602 RETURNING 1`)
	expired := access(c, tokens)
	assert.Contains(t, expired.Header.Get("WWW-Authenticate"), `error="invalid_token"`)
	tokens = c.Refresh(tokens)
	assert.Equal(t, http.StatusOK, access(c, tokens).Status)
	w.sql(`UPDATE oauth_tokens SET expires_at = expires_at - 91*86400 RETURNING 1`)
	refused(t, c.Refresh(tokens), "invalid_grant")
	assert.NotContains(t, w.failures(), refresh)
}

func TestARevokedGrantIsDeadByEitherHand(t *testing.T) {
	w := start(t)
	c := w.client()
	revoke := func(by *oauthtest.Client, token string) {
		assert.Equal(t, http.StatusOK, by.Post(w.URL+"/oauth/revoke", url.Values{"client_id": {by.ID}, "token": {token}}).Status)
	}
	for _, end := range []func(oauthtest.Answer){
		func(tokens oauthtest.Answer) { revoke(c, tokens.JSON("access_token").Str) },
		func(tokens oauthtest.Answer) { revoke(c, tokens.JSON("refresh_token").Str) },
		func(oauthtest.Answer) {
			_, err := w.Server.Tokens.Revoke(t.Context(), "Test Client")
			require.NoError(t, err)
		},
	} {
		tokens := signIn(t, c)
		revoke(c, "unknown")
		revoke(w.client(), tokens.JSON("refresh_token").Str)
		require.Equal(t, http.StatusOK, access(c, tokens).Status)
		end(tokens)
		assert.Equal(t, http.StatusUnauthorized, access(c, tokens).Status)
		refused(t, c.Refresh(tokens), "invalid_grant")
	}
}

func TestAGrantsRowsAreBounded(t *testing.T) {
	w := start(t)
	c := w.client()
	tokens := signIn(t, c)
	w.sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1200) INSERT INTO oauth_tokens
		SELECT kind, randomblob(32), grant_id, client_id, resource, form, expires_at, 1 FROM oauth_tokens, n WHERE kind = 'access_token' RETURNING 1`)
	assert.Equal(t, http.StatusOK, access(c, c.Refresh(tokens)).Status)
	assert.Equal(t, 1000, w.sql(`SELECT count(*) FROM oauth_tokens WHERE kind = 'access_token'`))
}
