//go:build e2e

package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/diagnostics/capability"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
)

const baselineFile = "../pkg/diagnostics/capability/baseline.json"

// standIns are the domains whose services the test home makes up.
var standIns = []string{"testhome", "demo", "nest", "cast", "dreame_vacuum", "xiaomi_miio", "sharkiq", "rachio", "rainbird", "hydrawise", "rainmachine", "wyzeapi"}

func TestTheShippedBaselineIsThatOfThisCore(t *testing.T) {
	found := capability.Baseline{Core: coreGet(t, "/api/config").Get("version").Str, Services: capability.Services{}}
	var flatten func(fields gjson.Result) []string
	flatten = func(fields gjson.Result) (names []string) {
		for name, field := range fields.Map() {
			if field.Get("fields").Exists() {
				names = append(names, flatten(field.Get("fields"))...)
			} else {
				names = append(names, name+map[bool]string{true: "*"}[field.Get("required").Bool()])
			}
		}
		slices.SortFunc(names, func(a, b string) int { return strings.Compare(strings.TrimSuffix(a, "*"), strings.TrimSuffix(b, "*")) })
		return names
	}
	for domain, services := range coreCommand(t, object{"type": "get_services"}).Map() {
		for service, about := range services.Map() {
			if name := domain + "." + service; !capability.IsOwners(name) && !slices.Contains(standIns, domain) {
				found.Services[name] = strings.Join(flatten(about.Get("fields")), " ")
			}
		}
	}
	if os.Getenv("HEARTHGATE_E2E_UPDATE") != "" {
		encoded, err := json.MarshalIndent(found, "", " ")
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(baselineFile, append(encoded, '\n'), 0o600))
		return
	}
	shipped, err := capability.Shipped()
	require.NoError(t, err)
	if drift := connect(t).OK("get_capability_sync_status", `{}`); isOldestCore(t) {
		assert.Contains(t, drift.Get("drift.#.[0,1,3]").Raw, `["lawn_mower.stop","removed",["call_service"]]`)
		return
	}
	// Other tests may have loaded more integrations.
	assert.Subset(t, found.Services, shipped.Services, "review the difference, and run this test alone with HEARTHGATE_E2E_UPDATE=1")
	for _, added := range connect(t).OK("get_capability_sync_status", `{}`).Get("drift").Array() {
		assert.NotContains(t, shipped.Services, added.Get("0").Str)
	}
}

func acknowledge(t *testing.T, h *hearthgate) {
	t.Helper()
	shown := h.owner.Get(t.Context(), "diagnostics").Find(`name="shown" value="(\w+)"`)
	require.Equal(t, http.StatusOK, h.owner.Post(t.Context(), "acknowledge", "shown", shown).Status)
}

func TestAChangedServiceIsDriftThatOutlastsARestartAndMakesNoTool(t *testing.T) {
	dir := t.TempDir()
	h := startOwn(t, dir)
	client := h.connectAs(t, h.token)
	offer := func(fields any) {
		coreCommand(t, object{"type": "call_service", "domain": "testhome", "service": "offer", "service_data": object{"name": "sweep", "fields": fields}})
	}
	t.Cleanup(func() { offer(nil) })
	drift := func() gjson.Result { return client.OK("get_capability_sync_status", `{}`).Get("drift") }
	becomes := func(want string) {
		t.Helper()
		eventually(t, want, func() bool { return drift().Get("#.[0,1,2]").Raw == want })
	}
	acknowledge(t, h)
	editor(t) // which takes the script away again
	coreSave(t, "script", "mine", `{"sequence":[{"delay":1}]}`)
	assert.Equal(t, "in_sync", client.OK("get_capability_sync_status", `{}`).Get("status").Str, "the owner's script is no drift")
	tools := client.Listed().Raw

	offer([]string{"room"})
	becomes(`[["testhome.sweep","added",""]]`)
	before := drift().Raw
	time.Sleep(time.Second) // or a time that was lost would look the same
	h.kill()
	h = startOwn(t, dir)
	client = h.connectAs(t, h.token)
	assert.Equal(t, before, drift().Raw)
	assert.Equal(t, tools, client.Listed().Raw)
	client.Fails("call_service", `{"domain":"testhome","service":"sweep"}`, fault.Forbidden)
	assert.Equal(t, http.StatusUnprocessableEntity, h.owner.Post(t.Context(), "acknowledge", "shown", "something else").Status)

	acknowledge(t, h)
	becomes(`[]`)
	offer([]string{"floor"})
	becomes(`[["testhome.sweep","changed","+floor -room"]]`)
	offer(nil)
	becomes(`[["testhome.sweep","removed",""]]`)
	assert.Equal(t, tools, client.Listed().Raw)
	assert.EqualValues(t, 2, client.OK("list_diagnostic_events", `{"components":["mcp"],"severities":["info"]}`).Get(`events.#(event_type=="baseline_moved")#|#`).Int())
	client.Fails("get_capability_sync_status", `{"cursor":"?"}`, fault.InvalidArgument)
}

func TestACleanRestartAndAKillAreToldApart(t *testing.T) {
	dir := t.TempDir()
	h := startOwn(t, dir)
	client := h.connectAs(t, h.token)
	waitUntilFresh(t, client)
	outages := func(client *mcptest.Client) gjson.Result {
		return client.OK("get_restart_outage_diagnostics", `{"since_hours":1}`).Get(`events.#(event_type=="core_down")#`)
	}
	start := func() time.Time {
		require.NoError(t, core.Start(t.Context()))
		require.NoError(t, core.WaitRunning(t.Context()))
		return time.Now()
	}
	expect := func(count int, cause string, from, to time.Time, within time.Duration) {
		t.Helper()
		eventually(t, cause, func() bool {
			return outages(client).Get("#").Int() == int64(count) && outages(client).Get("0.cause").Str == cause
		})
		last := outages(client).Get("0")
		t.Logf("%s, from %s to %s: %s", cause, from.Format(time.StampMilli), to.Format(time.StampMilli), last.Raw)
		assert.WithinDuration(t, from, last.Get("start").Time(), 2*time.Second)
		assert.WithinDuration(t, to, last.Get("end").Time(), within)
		assert.Equal(t, cause == "process_crash", last.Get("inferred").Bool())
	}
	time.Sleep(time.Second) // for it to have seen Core up

	from := time.Now()
	core.Stop()
	eventually(t, "it shows while it lasts", func() bool { return outages(client).Get("0.[cause,end]").Raw == `["unknown"]` })
	back := start()
	waitUntilFresh(t, client)
	expect(1, "clean_restart", from, back, 3*time.Second)

	time.Sleep(3 * time.Second)
	from = time.Now()
	require.NoError(t, core.Signal(syscall.SIGKILL))
	core.Stop()
	back = start()
	waitUntilFresh(t, client)
	expect(2, "process_crash", from, back, 3*time.Second)

	// With Hearthgate killed too, and back first.
	h.kill()
	time.Sleep(3 * time.Second)
	from = time.Now()
	core.Stop()
	h = startOwn(t, dir)
	client = h.connectAs(t, h.token)
	assert.Equal(t, `["process_crash",true]`, client.OK("list_diagnostic_events", `{"components":["mcp"]}`).Get("events.0.[cause,inferred]").Raw)
	assert.Equal(t, "missing", client.OK("get_host_runtime_health", `{}`).Get("sources.home_assistant").Str)
	back = start()
	waitUntilFresh(t, client)
	expect(3, "clean_restart", from, back, 3*time.Second)
	assert.Contains(t, h.owner.Get(t.Context(), "diagnostics").Text(), "Home Assistant was away. It crashed")

	client.Fails("get_restart_outage_diagnostics", `{"since_hours":1,"start_time":"-2h"}`, fault.InvalidArgument)
	client.Fails("list_diagnostic_events", `{"components":["docker"]}`, fault.InvalidArgument)
	waitUntilFresh(t, connect(t))
}

func TestTheHostTheRoutesAndTheErrorsAreReportedWithNoText(t *testing.T) {
	client := connect(t)
	health := client.OK("get_host_runtime_health", `{}`)
	assert.Equal(t, coreGet(t, "/api/config").Get("version").Str, health.Get("core_version").Str)
	if gate.kill == nil {
		assert.Equal(t, `["ok",75,["no_current_backup","other"]]`, health.Get("[sources.supervisor,disk_pct,supervisor_problems]").Raw)
	} else {
		assert.Contains(t, health.Get("note").Str, `"collector" is missing`)
	}
	routes := client.OK("get_fixed_route_health", `{}`)
	assert.Equal(t, `["ok","ok"]`, routes.Get("routes.[0.status,1.status]").Raw, routes.Raw)

	coreCommand(t, object{"type": "call_service", "domain": "system_log", "service": "clear"})
	for range 2 {
		coreCommand(t, object{"type": "call_service", "domain": "testhome", "service": "complain", "service_data": object{"text": "planted at 192.168.7.9\nPlantedError: too"}})
	}
	coreCommand(t, object{"type": "call_service", "domain": "system_log", "service": "write", "service_data": object{"message": "planted", "level": "warning", "logger": "custom_components.planted"}})
	troubles := client.OK("list_integration_errors", `{}`)
	assert.Equal(t, `["testhome",2,0,["ConnectionError"]]`, troubles.Get("integrations.0.[0,1,2,3]").Raw)
	assert.NotRegexp(t, `(?i)planted|127\.0|192\.168`, health.Raw+routes.Raw+troubles.Raw)
	for _, tool := range []string{"get_host_runtime_health", "get_fixed_route_health", "list_integration_errors"} {
		client.Fails(tool, `{"url":"http://127.0.0.1"}`, fault.InvalidArgument)
	}
}

func TestTheCollectorsExportReachesTheServer(t *testing.T) {
	dir := t.TempDir()
	collector := exec.CommandContext(t.Context(), binary, "collect")
	collector.Env = []string{"STATE_DIRECTORY=" + dir}
	require.NoError(t, collector.Start())
	t.Cleanup(func() { _ = collector.Wait() })
	export := filepath.Join(dir, "export.json")
	eventually(t, "it has written", func() bool { _, err := os.Stat(export); return err == nil })
	h := startOwn(t, t.TempDir(), "--host-export", export)
	health := h.connectAs(t, h.token).OK("get_host_runtime_health", `{}`)
	assert.Equal(t, "ok", health.Get("sources.collector").Str)
	assert.Positive(t, health.Get("memory_pct").Num)
	assert.InDelta(t, health.Get("hearthgate_disk_pct").Num, health.Get("disk_pct").Num, 1)
}
