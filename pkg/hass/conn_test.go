package hass_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/simhome"
)

func listen(t *testing.T) *simhome.Server {
	t.Helper()
	core, err := simhome.New(0).Listen(t.Context())
	require.NoError(t, err)
	t.Cleanup(core.Close)
	return core
}

func newClient(t *testing.T, address, token string, timing hass.Timing) *hass.Client {
	t.Helper()
	endpoint, err := hass.ParseEndpoint(address)
	require.NoError(t, err)
	return hass.NewClient(hass.Options{Endpoint: endpoint, Token: token, Timing: timing})
}

func dial(t *testing.T, address, token string, timing hass.Timing) *hass.Conn {
	t.Helper()
	conn, err := newClient(t, address, token, timing).Dial(t.Context())
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// scripted is a Core that answers the first command after the handshake with the frame given.
func scripted(t *testing.T, frame string) *hass.Conn {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		socket, err := websocket.Accept(w, request, nil)
		if err != nil {
			return
		}
		defer socket.CloseNow() //nolint:errcheck // the test has its answer
		var ignored any
		for _, line := range []string{`{"type":"auth_required"}`, `{"type":"auth_ok"}`, `{"id":1,"type":"result","success":true}`, frame} {
			if socket.Write(request.Context(), websocket.MessageText, []byte(line)) != nil || wsjson.Read(request.Context(), socket, &ignored) != nil {
				return
			}
		}
	}))
	t.Cleanup(server.Close)
	return dial(t, server.URL, "token", hass.Timing{Ping: time.Hour, Stall: time.Hour, GiveUp: time.Hour})
}

var turnOn = hass.Command{"type": "call_service", "domain": "light", "service": "turn_on", "target": map[string]any{"entity_id": []string{"light.hall"}}}

func TestEachWayOfNotConnectingReadsDifferently(t *testing.T) {
	gone := listen(t)
	gone.Close()
	secure := httptest.NewUnstartedServer(http.NotFoundHandler())
	secure.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	secure.StartTLS()
	defer secure.Close()
	core := listen(t)

	messages := map[string]bool{}
	for _, c := range []struct {
		address, token string
		faults         simhome.Faults
		want           error
	}{
		{gone.URL, core.Token, simhome.Faults{}, hass.ErrUnreachable},
		{secure.URL, core.Token, simhome.Faults{}, hass.ErrCertificate},
		{core.URL + "/wrong", core.Token, simhome.Faults{}, hass.ErrBadPath},
		{core.URL, "wrong", simhome.Faults{}, hass.ErrBadToken},
		{core.URL + "/core", core.Token, simhome.Faults{DropAfterAuth: true}, hass.ErrDropped},
		{core.URL + "/core", core.Token, simhome.Faults{Status: http.StatusBadGateway}, hass.ErrGateway},
		{core.URL, core.Token, simhome.Faults{Status: http.StatusForbidden}, hass.ErrBanned},
	} {
		core.SetFaults(c.faults)
		_, err := newClient(t, c.address, c.token, hass.Timing{}).Dial(t.Context())
		require.ErrorIs(t, err, c.want)
		assert.False(t, messages[fault.From(err).Message])
		messages[fault.From(err).Message] = true
	}
}

func TestConcurrentCallsEachGetTheirOwnAnswer(t *testing.T) {
	core := listen(t)
	conn := dial(t, core.URL+"/core", core.Token, hass.Timing{})
	var calls sync.WaitGroup
	for i := range 300 {
		calls.Go(func() {
			id := fmt.Sprintf("light.n%d", i)
			var entries map[string]any
			assert.NoError(t, conn.Query(t.Context(), hass.Command{"type": "config/entity_registry/get_entries", "entity_ids": []string{id}}, &entries))
			assert.Equal(t, map[string]any{id: nil}, entries)
		})
	}
	calls.Wait()
}

func TestACoalescedFrameIsDeliveredInOrder(t *testing.T) {
	conn := scripted(t, `[{"id":2,"type":"event","event":"a"},{"id":99,"type":"event","event":"stray"},{"id":2,"type":"event","event":"b"},`+
		`{"id":2,"type":"result","success":true}]`)
	var events []string
	require.NoError(t, conn.Subscribe(t.Context(), hass.Command{"type": "x"}, func(event json.RawMessage) { events = append(events, string(event)) }))
	assert.Equal(t, []string{`"a"`, `"b"`}, events)
}

func TestAMessageOf64MiBIsReadAndALargerOneIsNot(t *testing.T) {
	// The padding is space, which is quick to parse even under the race detector.
	const reply = `{"id":2,"type":"result","success":true,"result":"end"}`
	var result string
	require.NoError(t, scripted(t, strings.Repeat(" ", hass.MaxMessage-len(reply))+reply).Query(t.Context(), hass.Command{"type": "x"}, &result))
	assert.Equal(t, "end", result)
	assert.ErrorIs(t, scripted(t, strings.Repeat(" ", hass.MaxMessage)+reply).Query(t.Context(), hass.Command{"type": "x"}, nil), hass.ErrLost)
}

func TestACommandThatCoreWouldCloseOnIsNotSent(t *testing.T) {
	core := listen(t)
	conn := dial(t, core.URL, core.Token, hass.Timing{})
	assert.True(t, fault.Is(conn.Write(t.Context(), hass.Command{"type": "x", "data": strings.Repeat("x", 4<<20)}, nil), fault.TooLarge))
	assert.NoError(t, conn.Query(t.Context(), hass.Command{"type": "ping"}, nil))
}

func TestACloseFailsPendingCalls(t *testing.T) {
	core := listen(t)
	conn := dial(t, core.URL, core.Token, hass.Timing{})
	core.SetFaults(simhome.Faults{Unanswered: []string{"get_config"}, CloseOn: []string{"call_service"}})
	pending := make(chan error)
	go func() { pending <- conn.Query(t.Context(), hass.Command{"type": "get_config"}, nil) }() // with no deadline

	assert.True(t, fault.Is(conn.Write(t.Context(), turnOn, nil), fault.OutcomeUnknown))
	require.ErrorIs(t, <-pending, hass.ErrLost)
	conn.Close()
	assert.True(t, fault.Is(conn.Write(t.Context(), turnOn, nil), fault.Unavailable), "this one was never sent")
	assert.Len(t, core.Calls(), 1)
}

func TestOneCallersDeadlineLeavesTheSocketOpen(t *testing.T) {
	core := listen(t)
	conn := dial(t, core.URL, core.Token, hass.Timing{})
	core.SetFaults(simhome.Faults{Unanswered: []string{"call_service"}})
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	assert.True(t, fault.Is(conn.Write(ctx, turnOn, nil), fault.OutcomeUnknown))
	assert.NoError(t, conn.Query(t.Context(), hass.Command{"type": "get_config"}, nil))
}

func TestARefusalIsCodedAndLeavesTheSocketOpen(t *testing.T) {
	core := listen(t)
	conn := dial(t, core.URL, core.Token, hass.Timing{})
	core.SetFaults(simhome.Faults{Refuse: []string{"get_services"}})
	for _, command := range []string{"get_services", "no/such_command"} {
		err := conn.Query(t.Context(), hass.Command{"type": command}, nil)
		assert.True(t, hass.IsRefusal(err))
		assert.True(t, fault.Is(err, fault.Unavailable))
		assert.NotContains(t, err.Error()+fault.From(err).Hint, "token")
	}
	assert.NoError(t, conn.Err())
}

func TestASilentCoreStallsAndIsThenGivenUp(t *testing.T) {
	core := listen(t)
	conn := dial(t, core.URL, core.Token, hass.Timing{Ping: 20 * time.Millisecond, Stall: 200 * time.Millisecond, GiveUp: 2 * time.Second})
	resume := core.Stall()
	require.Eventually(t, conn.Stalled, time.Minute, 5*time.Millisecond)
	require.ErrorIs(t, conn.Write(t.Context(), turnOn, nil), hass.ErrStalled)
	resume()
	require.Eventually(t, func() bool { return !conn.Stalled() }, time.Minute, 5*time.Millisecond)
	assert.Empty(t, core.Calls())

	defer core.Stall()()
	<-conn.Done()
	assert.ErrorIs(t, conn.Err(), hass.ErrStalled)
}
