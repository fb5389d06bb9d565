package tools_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/server"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
	"hearthgate/pkg/tools/diagnose"
)

var diagnosticTools = strings.Fields(`get_host_runtime_health get_restart_outage_diagnostics list_diagnostic_events get_fixed_route_health
	list_integration_errors get_lan_gateway_status list_lan_nodes`)

func writeExport(t *testing.T, path string, readings ...simhome.Object) {
	t.Helper()
	content, err := json.Marshal(simhome.Object{"schema_version": 1, "readings": readings})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, content, 0o600))
}

func TestNothingPlantedInAnySourceComesOutOfDiagnostics(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 12)) //nolint:gosec // seeded
		word := func() string { return fmt.Sprintf("zq%x", random.Uint64()) }
		planted := []string{
			fmt.Sprintf("192.168.%d.%d", random.IntN(255), random.IntN(255)), fmt.Sprintf("fd00::%x:%x", 4096+random.IntN(9999), random.IntN(9999)),
			fmt.Sprintf("a4:cf:12:%02x:%02x:%02x", random.IntN(255), random.IntN(255), random.IntN(255)), word() + ".duckdns.org", "/home/" + word(), word(), "Bearer " + word(), word() + "Error",
		}
		one := func() string { return planted[random.IntN(len(planted))] }
		all := strings.Join(planted, " ")

		sim, now := simhome.New(0), float64(time.Now().Unix())
		var log []simhome.Object
		for range 40 {
			log = append(log, simhome.Object{
				"name": []string{"", "custom_components.", "homeassistant.components.", "homeassistant.components.hue.", "aiohue."}[random.IntN(5)] + one(), "level": one(), "message": planted,
				"source": []any{"components/" + one() + "/x.py", 1}, "count": 1, "timestamp": now, "first_occurred": now,
				"exception": []string{"", "Traceback (most recent call last):\n  File \"" + one() + "\"\n", "Traceback (most recent call last):\n  File \"x\"\nOSError: "}[random.IntN(3)] + one() + "\n  " + all + "\n" + one(),
			})
		}
		sim.Answer("system_log/list", log)
		sim.Answer("manifest/list", []simhome.Object{{"domain": "hue", "name": all, "loggers": []string{"aiohue"}}})
		sim.Answer("config_entries/get", []simhome.Object{{"domain": "hue", "title": all}})
		sim.Answer("logbook/get_events", []simhome.Object{{"domain": "homeassistant", "icon": all, "name": all, "message": "started", "when": now + 1}, {"message": all, "when": now}})

		export := filepath.Join(t.TempDir(), planted[5])
		writeExport(t, export,
			simhome.Object{"at": time.Now().Add(-time.Minute), "boot": 1, "hostname": one()},
			simhome.Object{"at": time.Now(), "boot": 2, "disk_pct": 99, "internet": false, "problems": planted, one(): all})
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", one())
			http.Error(w, all, []int{302, 502, 200}[seed%3])
		}))
		t.Cleanup(proxy.Close)
		rig := servertest.Start(t, sim, servertest.Setup{Options: func(o *server.Options) {
			o.HostExport, o.PublicURL, o.LANURLs = export, "https://"+planted[3], []string{"http://" + planted[0] + ":9584"}
			o.Probes.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
				if strings.HasSuffix(address, ":9584") || address == planted[0]+":80" {
					return new(net.Dialer).DialContext(ctx, network, proxy.Listener.Addr().String())
				}
				return nil, &net.DNSError{Err: all, Name: address}
			}
		}})
		require.NoError(t, rig.Server.Diagnostics.LAN.SetSubnet(t.Context(), planted[0]))

		told := rig.OK("get_fixed_route_health", `{}`).Raw
		for _, tool := range diagnosticTools {
			told += rig.OK(tool, `{}`).Raw
		}
		for _, evidence := range []string{`"hue"`, "OSError", "host_reboot", "disk_pressure", "public_mcp_down", "dns_failed", `"failed_step":"answer"`} {
			assert.Contains(t, told, evidence)
		}
		for _, secret := range append(planted, "zq", "192.168", "redacted") {
			assert.NotContains(t, told, secret, "seed %d", seed)
		}
	}
}

func TestDiagnosticsNeedTheirScopeOrThatToWrite(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	reader := rig.As(grant.Full, grant.Read)
	for _, tool := range append(diagnosticTools, "probe_lan_node") {
		reader.Fails(tool, `{}`, fault.Forbidden, "mcp:diagnostics")
		reader.Fails("call_read_tool", `{"name":"`+tool+`"}`, fault.Forbidden, "mcp:diagnostics")
	}
	reader.OK("get_capability_sync_status", `{}`)
	rig.As(grant.Full, grant.Read, grant.Diagnostics).OK("list_diagnostic_events", `{}`)
}

func TestAStaleSourceIsNamedAndPressureHasItsWindow(t *testing.T) {
	export, ago := filepath.Join(t.TempDir(), "export.json"), func(minutes int) time.Time { return time.Now().Add(-time.Duration(minutes) * time.Minute) }
	var readings []simhome.Object
	for i, pct := range []int{50, 95, 91, 93, 60, 96, 97} {
		readings = append(readings, simhome.Object{"at": ago(20 - i), "memory_pct": pct, "oom_kills": i / 4})
	}
	writeExport(t, export, readings...)
	rig := servertest.Start(t, simhome.New(0), servertest.Setup{Options: func(o *server.Options) { o.HostExport = export }})
	mcptest.Until(t, "it is read", func() bool { return rig.OK("get_host_runtime_health", `{}`).Get("sources.collector").Str == "stale" })
	outages := rig.OK("get_restart_outage_diagnostics", `{}`)
	assert.Equal(t, `[["memory_pressure",60],["oom_kill",60],["memory_pressure",180]]`, outages.Get(`events.#(event_type!="disk_pressure")#.[event_type,seconds]`).Raw)
	assert.Equal(t, `[97,96,60,93,91,95,50]`, outages.Get("samples.#.2").Raw)
	assert.Contains(t, outages.Get("note").Str, "is stale")
}

func TestAChangedServiceNamesToolsThatExist(t *testing.T) {
	var names []string
	for _, tool := range servertest.Start(t, simhome.New(0)).Server.Runner.Registry().Tools() {
		names = append(names, tool.Name)
	}
	for name := range diagnose.Callers {
		assert.Contains(t, names, name)
	}
	assert.Equal(t, []string{"control_entities", "control_light", "turn_on", "call_service"}, diagnose.Affected("light.turn_on"))
	assert.Empty(t, diagnose.Affected("acme.turn_on"))
}
