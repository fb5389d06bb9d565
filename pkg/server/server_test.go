package server_test

import (
	"cmp"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/control"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/server"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
)

const turnOn = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"turn_on","arguments":{"entity_id":"light.hall"}}}`

type headers = map[string]string

type answer struct {
	status int
	header http.Header
	body   string
}

// send adds the rig's token unless extra has its own Authorization.
func send(t testing.TB, rig *servertest.Rig, method, path string, body io.Reader, extra headers) answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, rig.URL+path, body)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+rig.Token)
	request.Header.Set("Content-Type", "application/json")
	for name, value := range extra {
		request.Header.Set(name, value)
	}
	request.Host = cmp.Or(extra["Host"], request.Host)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return answer{response.StatusCode, response.Header, string(text)}
}

func post(t testing.TB, rig *servertest.Rig, body string, extra headers) answer {
	t.Helper()
	return send(t, rig, http.MethodPost, "/mcp", strings.NewReader(body), extra)
}

func TestEveryMethodNeedsAToken(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
		for _, authorization := range []string{"", "Bearer", "Bearer hg_wrong", "Basic " + rig.Token, "Bearer " + rig.Home.Token} {
			got := send(t, rig, method, "/mcp?access_token="+rig.Token, strings.NewReader(turnOn), headers{"Authorization": authorization})
			assert.Equal(t, http.StatusUnauthorized, got.status, "%s %s", method, authorization)
			assert.True(t, strings.HasPrefix(got.header.Get("WWW-Authenticate"), "Bearer "))
		}
	}
	assert.Empty(t, rig.Home.Calls())
	assert.Equal(t, http.StatusMethodNotAllowed, send(t, rig, http.MethodGet, "/mcp", nil, nil).status)
}

func TestRequestsAsClientsMakeThem(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	for _, got := range []answer{
		post(t, rig, turnOn, nil),
		post(t, rig, turnOn, headers{"Accept": "application/json", "Authorization": "bearer  " + rig.Token}),
		post(t, rig, turnOn, headers{"Content-Type": "application/json; charset=utf-8"}),
		send(t, rig, http.MethodPost, "/mcp/", strings.NewReader(turnOn), nil),
		send(t, rig, http.MethodPost, "/MCP/", strings.NewReader(turnOn), nil),
		post(t, rig, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"turn_on","arguments":"{\"entity_id\":\"light.hall\"}"}}`, nil),
	} {
		assert.Equal(t, "completed", gjson.Get(got.body, "result.content.0.text.@fromstr.status").Str, got.body)
		assert.Empty(t, got.header.Get("Mcp-Session-Id"))
	}
	for _, typed := range []string{"/", "/API", "/api/mcp/"} {
		mcptest.Connect(t, strings.ToUpper(rig.URL)+typed, rig.Token).OK("get_access", `{}`)
		assert.Contains(t, send(t, rig, http.MethodPost, typed, strings.NewReader(turnOn), nil).body, "completed", typed)
		assert.Equal(t, http.StatusUnauthorized, send(t, rig, http.MethodPost, typed, strings.NewReader(turnOn), headers{"Authorization": ""}).status, typed)
	}
	unknown := post(t, rig, strings.Replace(turnOn, "turn_on", "turnon", 1), nil)
	assert.EqualValues(t, -32602, gjson.Get(unknown.body, "error.code").Int())
	assert.Contains(t, unknown.body, "Did you mean: turn_on")
}

func TestHostsAndOrigins(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0), servertest.Setup{Options: func(o *server.Options) {
		o.PublicURL, o.AllowedHosts = "HTTPS://Home.Example.com/MCP/", []string{"nas", "https://chat.example.org:3000/"}
	}})
	for _, host := range []string{"192.168.1.5:9584", "203.0.113.7", "[fe80::1]:9584", "LOCALHOST:9584", "homeassistant.local.", "home.example.com", "nas:9584"} {
		assert.Equal(t, http.StatusOK, post(t, rig, turnOn, headers{"Host": host}).status, host)
	}
	for _, origin := range []string{"http://localhost:6274", "http://192.168.1.9:3000", "http://[::1]", "http://pi.local", "https://chat.example.org"} {
		got := post(t, rig, turnOn, headers{"Origin": origin})
		assert.Equal(t, http.StatusOK, got.status, origin)
		assert.Equal(t, origin, got.header.Get("Access-Control-Allow-Origin"))
	}
	preflight := send(t, rig, http.MethodOptions, "/mcp", nil, headers{"Authorization": "", "Origin": "http://localhost:6274", "Access-Control-Request-Headers": "authorization"})
	assert.Equal(t, []any{http.StatusNoContent, "authorization"}, []any{preflight.status, preflight.header.Get("Access-Control-Allow-Headers")})

	calls := len(rig.Home.Calls())
	for _, name := range []string{"evil.example", "localhost.evil.example", "127.0.0.1.evil.example", "evil-local", "x.home.example.com"} {
		for _, extra := range []headers{{"Host": name + ":9584"}, {"Origin": "http://" + name}, {"Host": name, "X-Forwarded-Host": "localhost"}} {
			got := post(t, rig, turnOn, extra)
			assert.Equal(t, http.StatusForbidden, got.status, extra)
			assert.Contains(t, got.body, "--allow-host "+name)
		}
	}
	for _, origin := range []string{"null", "http://203.0.113.7", "http://localhost@evil.example", "://"} {
		assert.Equal(t, http.StatusForbidden, post(t, rig, turnOn, headers{"Origin": origin}).status, origin)
	}
	assert.Len(t, rig.Home.Calls(), calls)
}

func TestBodiesAreLimitedToOneMiB(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	full := turnOn + strings.Repeat(" ", 1<<20-len(turnOn))
	assert.Equal(t, http.StatusRequestEntityTooLarge, post(t, rig, full+" ", nil).status)
	undeclared := io.MultiReader(strings.NewReader(full), strings.NewReader(" "))
	assert.Equal(t, http.StatusRequestEntityTooLarge, send(t, rig, http.MethodPost, "/mcp", undeclared, nil).status)
	assert.Empty(t, rig.Home.Calls())
	assert.Equal(t, http.StatusOK, post(t, rig, full, nil).status)
}

func TestNestingBatchesAndListsAreLimited(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	nested := func(depth int) string {
		return strings.Replace(turnOn, `"light.hall"`, strings.Repeat("[", depth)+`"\\\"["`+strings.Repeat("]", depth), 1)
	}
	batch := func(size int) string {
		var pings []string
		for id := range size {
			pings = append(pings, `{"jsonrpc":"2.0","method":"ping","id":`+strconv.Itoa(id)+`}`)
		}
		return "[" + strings.Join(pings, ",") + "]"
	}
	assert.Contains(t, post(t, rig, nested(509), nil).body, "invalid_argument")
	assert.Len(t, gjson.Parse(post(t, rig, batch(50), nil).body).Array(), 50)
	for body, why := range map[string]string{nested(510): "nested up to 512", nested(400_000): "nested up to 512", batch(51): "up to 50 messages"} {
		got := post(t, rig, body, nil)
		assert.Equal(t, http.StatusBadRequest, got.status)
		assert.Contains(t, got.body, why)
	}
	rig.Fails("get_history", `{"entity_ids":[`+strings.Repeat(`"light.hall",`, 50_000)+`"light.hall"]}`, fault.InvalidArgument, "items")
	assert.Empty(t, rig.Home.Calls())
}

func TestABrowserIsToldHowToConnect(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	for _, path := range []string{"/mcp", "/"} {
		got := send(t, rig, http.MethodGet, path, nil, headers{"Authorization": "", "Accept": "text/html,application/xhtml+xml,*/*;q=0.8"})
		assert.Equal(t, http.StatusOK, got.status)
		assert.Contains(t, got.body, "claude mcp add --transport http hearthgate "+rig.URL+"/mcp")
		assert.NotContains(t, got.body, rig.Token)
	}
	assert.Contains(t, send(t, rig, http.MethodGet, "/sse", nil, nil).body, "MCP is at /mcp")
}

func TestHealthFollowsCore(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	healthIs := func(status int) func() bool {
		return func() bool {
			return send(t, rig, http.MethodGet, "/healthz", nil, headers{"Authorization": "", "Host": "hearthgate"}).status == status
		}
	}
	mcptest.Until(t, "it is healthy", healthIs(http.StatusOK))
	rig.Home.Close()
	mcptest.Until(t, "it is not", healthIs(http.StatusServiceUnavailable))
}

func TestUnusableOptionsAreRefusedAtStart(t *testing.T) {
	endpoint, err := hass.ParseEndpoint("127.0.0.1:1")
	require.NoError(t, err)
	core := hass.Options{Endpoint: endpoint, Token: "token"}
	for phrase, options := range map[string]server.Options{
		"must both be set": {Core: hass.Options{Endpoint: endpoint}},
		"a path":           {Core: core, Settings: control.Settings{PublicURL: "https://example.com/home"}},
		"must look like":   {Core: core, Settings: control.Settings{PublicURL: "ftp://example.com"}},
		"one whole name":   {Core: core, Settings: control.Settings{AllowedHosts: []string{"*.example.com"}}},
	} {
		options.DataDir, options.Log = t.TempDir(), slog.New(slog.DiscardHandler)
		_, err := server.New(t.Context(), options)
		assert.ErrorContains(t, err, phrase)
	}
}

// BenchmarkRequests times whole requests over loopback at 10,000 entities, token check included.
func BenchmarkRequests(b *testing.B) {
	rig := servertest.Start(b, simhome.New(10_000))
	call := func(name, arguments string) string {
		return `"tools/call","params":{"name":"` + name + `","arguments":` + arguments + `}`
	}
	for _, c := range [][2]string{
		{"state", call("get_state", `{"entity_id":"light.hall"}`)},
		{"search", call("search_entities", `{"query":"pantry 2 temperature"}`)},
		{"overview", call("get_home_overview", `{}`)},
		{"list_tools", `"tools/list"`},
	} {
		b.Run(c[0], func(b *testing.B) {
			body := `{"jsonrpc":"2.0","id":1,"method":` + c[1] + `}`
			require.NotContains(b, post(b, rig, body, nil).body, `rror":`)
			for b.Loop() {
				post(b, rig, body, nil)
			}
		})
	}
}
