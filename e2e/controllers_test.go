//go:build e2e

package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
)

func TestWithNoZonesTheSprinklerToolsPointToThePage(t *testing.T) {
	client := newClient(t)
	assert.NotContains(t, client.Listed().Raw, "sprinkler")
	assert.Contains(t, gate.owner.Get(t.Context(), "overview").Text(), "An irrigation controller was found")
	assert.Regexp(t, `(?s)valve.hydra.*switch.rachio_b.*switch.rachio_a.*switch.bird_1.*switch.machine_1<.*button.wyze_1.*valve.lawn`, gate.owner.Get(t.Context(), "irrigation").HTML)
	for tool := range strings.FieldsSeq(`get_sprinkler_summary list_sprinkler_zones get_sprinkler_configuration get_sprinkler_capabilities get_sprinkler_command_status
		get_sprinkler_controller_diagnostics get_sprinkler_history get_sprinkler_weather_and_decisions list_sprinkler_schedules get_sprinkler_upcoming_runs
		refresh_sprinkler stop_sprinklers get_sprinkler_schedule`) {
		client.Fails(tool, `{}`, fault.NotFound, "Irrigation page")
	}
	assert.Contains(t, gate.owner.Post(t.Context(), "zones", "name", "switch.gate_relay").Text(), "cannot be a zone")
}

func TestEachControllerGetsAFiniteDurationThatItsDefinitionAccepts(t *testing.T) {
	client := gardener(t, "switch.rachio_b", "switch.bird_1", "valve.hydra", "switch.machine_1", "button.wyze_1")
	assert.False(t, hasState(t, "timer.hearthgate_watering"))
	assert.Equal(t, `["b","1","77","1","w-one"]`, client.OK("list_sprinkler_zones", `{}`).Get("zones.#.native_zone_id").Raw)
	log := water(t)
	var legs []string
	for i, seconds := range []int{61, 1, 120, 90, 61} {
		legs = append(legs, fmt.Sprintf(`{"zone_id":"zone-%d","duration_seconds":%d}`, i+1, seconds))
	}
	assert.Equal(t, "commanded", client.OK("run_sprinkler_sequence_exact", `{"zones":[`+strings.Join(legs, ",")+`],"confirmed":true}`).Get("evidence").Str)
	for _, zone := range []string{"zone-1", "zone-3", "zone-4", "zone-5"} {
		eventually(t, zone+" is on", func() bool {
			return client.OK("get_sprinkler_command_status", `{}`).Get("run.[state,current_zone.zone_id]").Raw == `["running","`+zone+`"]`
		})
		client.OK("skip_sprinkler_zone", `{"confirmed":true}`)
	}
	runsOut(t, client)
	assert.Equal(t, []string{
		`rachio.start_watering switch.rachio_b {"duration": 2}`, `rainbird.start_irrigation switch.bird_1 {"duration": 1}`, `hydrawise.start_watering binary_sensor.hydra {"duration": 2}`,
		`rainmachine.start_zone switch.machine_1 {"zone_run_time": 90}`, `rainmachine.stop_zone switch.machine_1 {}`, "set number.wyze_1 2", "press button.wyze_1", "press button.wyze_stop",
	}, mcptest.Texts(log().Get("#.call")))
	assert.Equal(t, `[true,false,true,false,true,false,true,false]`, log().Get("#.open").Raw)
	assert.InDelta(t, 1, log().Get(`#(entity=="switch.bird_1")#|1.at`).Num-log().Get(`#(entity=="switch.bird_1")#|0.at`).Num, 0.5)
	assert.Equal(t, `["inferred","controller-reported","inferred","inferred","inferred"]`, client.OK("get_sprinkler_history", `{"limit":5}`).Get("waterings.#.7").Raw)
	assert.JSONEq(t, `{"value":null,"reason":"Its integration does not report this."}`, client.OK("list_sprinkler_zones", `{}`).Get("zones.4.watering").Raw)

	coreCall(t, "testhome.patch_wyze", "", object{"on": true})
	t.Cleanup(func() { coreCall(t, "testhome.patch_wyze", "", object{"on": false}) })
	log = water(t)
	client.OK("run_sprinkler_zone_exact", `{"zone_id":"zone-5","duration_seconds":1,"confirmed":true}`)
	runsOut(t, client)
	assert.Regexp(t, `^wyzeapi.run_sprinkler_zone .*"duration_seconds": 60.*"zone": 1.*\|wyzeapi.stop_sprinkler .*\|press button.wyze_stop$`, strings.Join(mcptest.Texts(log().Get("#.call")), "|"))
	assert.Equal(t, `["20 minutes",null,"Dawn"]`, client.OK("list_sprinkler_schedules", `{}`).Get("controllers.[0.schedules.value.0.duration,1.schedules.value,4.schedules.value.schedules.0.name]").Raw)
	client.Done("refresh_sprinkler", `{}`)
	assert.Contains(t, log().Raw, "refresh_sprinkler")
}

func TestWhatControllersTellAndWhatIsRefusedByTheirInventory(t *testing.T) {
	client := gardener(t, "switch.rachio_b", "switch.rachio_a", "valve.hydra", "switch.machine_1")
	soon := time.Now().In(paris).Add(5 * time.Hour).Truncate(time.Second)
	require.NoError(t, core.Post(t.Context(), "/api/states/sensor.hydra_next", object{"state": soon.UTC().Format(time.RFC3339), "attributes": object{"zone_id": "77", "soil_moisture": 0.4}}, nil))
	letHearthgateCatchUp(t)
	upcoming := client.OK("get_sprinkler_upcoming_runs", `{}`)
	assert.Equal(t, `[["`+soon.Format(time.RFC3339)+`","Hydrawise","controller-reported"]]`, upcoming.Get("runs.#.[at,source,evidence]").Raw)
	assert.Contains(t, upcoming.Get("note").Str, "Rachio")
	assert.Contains(t, client.OK("list_sprinkler_zones", `{}`).Get("zones.2.soil_moisture.note").Str, "model")
	assert.Equal(t, "Lots", client.OK("get_sprinkler_configuration", `{}`).Get("zone_settings.zone-1.value.shade").Str)
	assert.Equal(t, `["RainMachine"]`, client.OK("get_sprinkler_capabilities", `{}`).Get(`controllers.#(supported.#(=="confirmed_stop"))#.controller`).Raw)
	assert.Equal(t, `[true,false,"physically-measured",null]`, client.OK("get_sprinkler_controller_diagnostics", `{}`).Get("controllers.0.[connected.value,rain_sensor_wet.value,rain_sensor_wet.evidence,signal.value]").Raw)

	run := func(zone int) string { return fmt.Sprintf(`{"zone":%d,"duration_minutes":1,"confirmed":true}`, zone) }
	coreCall(t, "switch.turn_off", "switch.machine_1_enabled")
	client.Fails("run_sprinkler_zone", run(4), fault.Conflict, "disabled")
	coreCall(t, "switch.turn_on", "switch.machine_1_enabled")
	misbehave(t, "valve.hydra", object{"available": false})
	client.Fails("run_sprinkler_zone", run(3), fault.Unavailable)
	assert.Equal(t, "partial", client.OK("stop_sprinklers", `{}`).Get("status").Str)

	addRule(t, "hide", "switch.rachio_a")
	for _, tool := range []string{"get_sprinkler_summary", "list_sprinkler_zones", "get_sprinkler_capabilities", "get_sprinkler_history", "get_sprinkler_configuration"} {
		assert.NotRegexp(t, `zone-2|(?i)rachio.a`, client.OK(tool, `{}`).Raw, tool)
	}
	client.Fails("run_sprinkler_zone", run(2), fault.NotFound)

	require.NoError(t, core.Post(t.Context(), "/api/states/switch.rachio_a", object{"state": "unavailable", "attributes": object{"restored": true}}, nil))
	t.Cleanup(func() { misbehave(t, "switch.rachio_a", nil) })
	letHearthgateCatchUp(t)
	client.Fails("run_sprinkler_zone", run(1), fault.Conflict, "only 1 of its 2")
	page := gate.owner.PostForm(t.Context(), "zones", url.Values{"zone": {keyOf(t, "switch.machine_1"), keyOf(t, "switch.rachio_a")}})
	assert.Regexp(t, `(?s)zone-2 · Rachio.*no longer lists it.*zone-4 · RainMachine`, page.Text())
}

func TestOurScheduleIsPreviewedSavedAdjustedSkippedAndUndone(t *testing.T) {
	inBothUnits(t, func(t *testing.T, unit string, _ func(float64) float64) {
		client, log := gardener(t, "valve.lawn", "valve.hedge"), water(t)
		with := func(changes string) string {
			return `{` + changes + `,"expected_sha256":` + client.OK("get_sprinkler_schedule", `{}`).Get("expected_sha256").Raw
		}
		shortly := func(weather string) string {
			now := time.Now().In(paris)
			daily := `"start_time":"` + now.Add(3*time.Second).Format(time.TimeOnly) + `","periods":[{"start_date":"2026-01-01","recurrence":"daily"}]`
			return with(`"changes":[{"zone_id":"zone-1",` + daily + `,"runtime_seconds":1},{"zone_id":"zone-2",` + daily + `,"runtime_seconds":2}],` +
				`"weather":{"entity_id":"weather.demo_weather_south",` + weather + `}`)
		}
		decided := func(reason string) {
			eventually(t, reason, func() bool {
				return strings.Contains(client.OK("get_sprinkler_weather_and_decisions", `{}`).Get("decisions.0.reason").Str, reason)
			})
		}
		// The demo's forecast for today is 22 °C, a low of 15 °C, and rain of 1 in the home's unit.
		rainy := shortly(`"skip_rain_mm":0.5`)
		preview := client.OK("preview_sprinkler_schedule_update", rainy+`}`)
		assert.Len(t, preview.Get("calendar").Array(), 14)
		assert.Empty(t, client.OK("get_sprinkler_schedule", `{}`).Get("zones").Array())
		client.Fails("update_sprinkler_schedule", rainy+`}`, fault.ConfirmationRequired)
		first := client.Done("update_sprinkler_schedule", rainy+`,"confirmed":true}`)
		assert.Equal(t, preview.Get("candidate_sha256").Str, first.Get("expected_sha256").Str)
		client.Fails("update_sprinkler_schedule", rainy+`,"confirmed":true}`, fault.Conflict)
		decided(map[string]string{"°C": "1.0 mm of rain", "°F": "25.4 mm of rain"}[unit])
		assert.Empty(t, log().Array())

		second := client.Done("update_sprinkler_schedule", shortly(`"skip_rain_mm":30,"hot_above_c":20,"hot_pct":150`)+`,"confirmed":true}`)
		decided("hot day, with a high of 22.")
		runsOut(t, client)
		moves := log().Get("#.at").Array()
		require.Len(t, moves, 4)
		assert.InDeltaSlice(t, []float64{2, 3}, []float64{moves[1].Num - moves[0].Num, moves[3].Num - moves[2].Num}, 0.5)
		assert.Contains(t, gate.owner.Get(t.Context(), "irrigation").Text(), "mm of rain")

		client.Fails("preview_sprinkler_schedule_update", with(`"changes":[{"zone_id":"zone-1","start_time":"23:55","runtime_seconds":600},{"zone_id":"zone-2","start_time":"00:05"}]`)+`}`,
			fault.InvalidArgument, "would run into")
		client.Done("undo_change", undoing(second))
		client.Done("undo_change", undoing(first))
		assert.Empty(t, client.OK("get_sprinkler_schedule", `{}`).Get("calendar").Array())
	})
}
