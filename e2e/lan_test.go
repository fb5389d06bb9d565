//go:build e2e

package e2e

import (
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
)

func TestTheLANToolsFindListenersAndSendThemNothing(t *testing.T) {
	var visits, received atomic.Int64
	var listening sync.WaitGroup
	var listeners []net.Listener
	for _, address := range []string{"127.9.8.1:1883", "127.9.8.77:8008", "127.9.8.77:9100", "127.9.9.77:8008"} {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
		require.NoError(t, err)
		listeners = append(listeners, listener)
		listening.Go(func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				bytes, _ := io.Copy(io.Discard, conn)
				received.Add(bytes)
				visits.Add(1)
				_ = conn.Close()
			}
		})
	}
	t.Cleanup(func() {
		for _, listener := range listeners {
			_ = listener.Close()
		}
		listening.Wait()
	})

	var ids []string
	for range 2 {
		h := startOwn(t, t.TempDir())
		client := h.connectAs(t, h.token)
		client.Fails("get_lan_gateway_status", `{}`, fault.Unavailable, "off")
		client.Fails("list_lan_nodes", `{}`, fault.Unavailable, "off")
		assert.NotContains(t, client.Listed().Raw, "list_lan_nodes")
		assert.Equal(t, http.StatusUnprocessableEntity, h.owner.Post(t.Context(), "lan", "subnet", "127.9.0.0/16").Status)
		require.Equal(t, http.StatusOK, h.owner.Post(t.Context(), "lan", "subnet", " 127.9.8.5/24 ").Status)

		found := client.OK("list_lan_nodes", `{}`)
		assert.ElementsMatch(t, []any{[]any{"mqtt"}, []any{"cast_http", "jetdirect"}}, found.Get("nodes.@values").Value())
		for id, services := range found.Get("nodes").Map() {
			if len(services.Array()) == 2 {
				assert.NotContains(t, ids, id, "another home has other ids")
				ids = append(ids, id)
			}
		}
		probed := client.OK("probe_lan_node", `{"node_id":"`+ids[len(ids)-1]+`","services":["jetdirect","http"]}`)
		assert.Equal(t, `[true,["jetdirect"]]`, probed.Get("[reachable,open_services_ms.@keys]").Raw)
		assert.JSONEq(t, `{"reachable":true,"open_services_ms":{}}`, client.OK("get_lan_gateway_status", `{}`).Raw)
		assert.NotContains(t, found.Raw+probed.Raw, "127.9")

		client.Fails("list_lan_nodes", `{}`, fault.RateLimited)
		client.Fails("probe_lan_node", `{"node_id":"127.9.9.77"}`, fault.NotFound)
		client.Fails("probe_lan_node", `{"node_id":"`+ids[0]+`","services":["23"]}`, fault.InvalidArgument)
	}
	eventually(t, "each connection has ended", func() bool { return visits.Load() == 8 })
	assert.Zero(t, received.Load())
}
