//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/relay"
)

const deskLamp = `{"entity_id":"light.office_desk"}`

func waitUntilFresh(t *testing.T, client *mcptest.Client) {
	t.Helper()
	eventually(t, "the mirror is current", func() bool {
		overview := client.Try("get_home_overview", `{}`)
		return !overview.Get("stale").Exists() && !overview.Get("error").Exists()
	})
}

func TestRestartingCoreGivesStaleAnswersAndThenRecovers(t *testing.T) {
	client := connect(t)
	client.Done("turn_on", deskLamp)
	entities := client.OK("get_home_overview", `{}`).Get("entities").Int()
	// Whatever stage Core is at, the lamp is still there as it was last seen.
	staleReason := func() string {
		lamp := client.OK("get_state", deskLamp)
		require.Equal(t, "on", lamp.Get("state").Str, lamp.Raw)
		require.GreaterOrEqual(t, client.OK("get_home_overview", `{}`).Get("entities").Int(), entities)
		return lamp.Get("stale.reason").Str
	}

	release, err := core.HoldStart()
	require.NoError(t, err)
	t.Cleanup(func() { _ = release() })
	stopped := time.Now()
	core.Stop()
	require.NotEmpty(t, staleReason())
	since := client.OK("get_state", deskLamp).Get("stale.since")
	assert.WithinRange(t, since.Time(), stopped.Add(-5*time.Second), time.Now())
	client.Fails("turn_off", deskLamp, fault.Unavailable, "Nothing was sent")

	require.NoError(t, core.Start(t.Context()))
	// The Supervisor hides a Core that is starting behind a 502.
	reason := map[bool]string{false: "starting", true: "gateway"}[*throughAddOn]
	eventually(t, "Core is half started", func() bool {
		return strings.Contains(staleReason(), reason) && core.Get(t.Context(), "/api/states/sun.sun", nil) == nil
	})
	require.Error(t, core.Get(t.Context(), "/api/states/light.office_desk", nil), "Core has not loaded the lamp")
	assert.Equal(t, since.Str, client.OK("get_state", deskLamp).Get("stale.since").Str)
	client.Fails("turn_off", deskLamp, fault.Unavailable, reason)

	// A server that starts now has no last state to give, and still does not deny the lamp.
	newcomer := anotherHearthgate(t, core.URL, core.Token)
	newcomer.Fails("get_state", deskLamp, fault.Unavailable)
	newcomer.Fails("get_state", `{"entity_id":"switch.relay_grop"}`, fault.Unavailable, "starting")
	assert.True(t, newcomer.OK("list_entities", `{"domain":"light"}`).Get("stale").Exists())

	require.NoError(t, release())
	require.NoError(t, core.WaitRunning(t.Context()))
	for _, c := range []*mcptest.Client{client, newcomer} {
		waitUntilFresh(t, c)
		assert.Equal(t, "off", c.OK("get_state", deskLamp).Get("state").Str)
	}
	client.Done("turn_on", deskLamp)
	assert.Equal(t, "on", stateOf(t, "light.office_desk"))
}

func TestAStalledCoreIsNoticedAndAWriteLandsAtMostOnce(t *testing.T) {
	client := connect(t)
	coreCall(t, "light.turn_off", "light.office_desk")
	commands := misbehave(t, "light.office_desk", nil)
	client.Done("turn_off", deskLamp)

	require.NoError(t, core.Signal(syscall.SIGSTOP))
	resume := time.AfterFunc(10*time.Second, func() { _ = core.Signal(syscall.SIGCONT) })
	t.Cleanup(func() { resume.Reset(0) })
	toggled := make(chan string, 1)
	go func() {
		defer close(toggled)
		toggled <- mcptest.Connect(t, gate.url, gate.token).Try("control_light", `{"entity_id":"light.office_desk","action":"toggle"}`).Raw
	}()

	assert.Equal(t, "off", client.OK("get_state", deskLamp).Get("state").Str)
	time.Sleep(5 * time.Second) // the promise is "within 5 s"
	assert.Contains(t, client.OK("get_state", deskLamp).Get("stale.reason").Str, "stopped answering")
	client.Fails("turn_on", deskLamp, fault.Unavailable, "Nothing was sent")

	assert.Contains(t, <-toggled, `"completed"`)
	waitUntilFresh(t, client)
	assert.Equal(t, "on", stateOf(t, "light.office_desk"))
	assert.EqualValues(t, 2, commands(), "the turn_off before the stall, and the toggle")
}

// The proxy has the Supervisor's paths, and its 502 while Core is away.
func TestCoreBehindTheSupervisorsPrefix(t *testing.T) {
	target, err := url.Parse(core.URL)
	require.NoError(t, err)
	forward := relay.Whole(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }})
	var up atomic.Bool
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch path := request.URL.Path; {
		case !up.Load():
			w.WriteHeader(http.StatusBadGateway)
		case path == "/core/websocket":
			request.URL.Path = "/api/websocket"
			forward.ServeHTTP(w, request)
		case strings.HasPrefix(path, "/core/api/") && path != "/core/api/websocket":
			request.URL.Path = strings.TrimPrefix(path, "/core")
			forward.ServeHTTP(w, request)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(proxy.Close)

	client := anotherHearthgate(t, proxy.URL+"/core", core.Token)
	client.Fails("get_home_overview", `{}`, fault.Unavailable, "gateway")
	up.Store(true)
	waitUntilFresh(t, client)
	coreCall(t, "lock.unlock", "lock.side_door")
	client.Done("activate_scene", `{"entity_id":"scene.good_night"}`) // read by REST, then sent by WebSocket
	assert.Equal(t, "locked", stateOf(t, "lock.side_door"))
}

func TestABadPathAndABadTokenReadDifferently(t *testing.T) {
	anotherHearthgate(t, core.URL+"/elsewhere", core.Token).Fails("get_home_overview", `{}`, fault.Unavailable, "check the address")
	anotherHearthgate(t, core.URL, "not-a-token").Fails("get_home_overview", `{}`, fault.Unavailable, "rejected", "token")
	assert.Equal(t, "Test Home", anotherHearthgate(t, strings.ToUpper(core.URL)+"/api/", core.Token).OK("get_home_overview", `{}`).Get("name").Str)
}

func TestAUserWhoIsNoAdministratorCanReadAndControl(t *testing.T) {
	token, err := core.TokenOfNewUser(t.Context(), "guest")
	require.NoError(t, err)
	client := anotherHearthgate(t, core.URL, token)
	client.Done("control_entities", `{"area":"Hall","action":"turn_on"}`)
	assert.Equal(t, "on", stateOf(t, "light.hall_lamp"))
	// Core will not show this user what the scene does to the lock.
	client.Fails("activate_scene", `{"entity_id":"scene.good_night"}`, fault.ApprovalRequired, "possibly unlock", "lock.side_door")
	client.Done("activate_scene", `{"entity_id":"scene.reading"}`)
	log, err := os.ReadFile(filepath.Join(core.Dir, "console.log"))
	require.NoError(t, err)
	assert.NotContains(t, string(log), "/api/config/scene", "a refused request counts towards an IP ban")
}
