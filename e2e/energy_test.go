//go:build e2e

package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
)

func useDashboard(t *testing.T, sources []object, devices ...object) {
	t.Helper()
	for i, source := range sources {
		if source["type"] == "grid" {
			source["cost_adjustment_day"] = 0
		}
		if fromGrid := source["stat_energy_from_grid"]; fromGrid != nil && isOldestCore(t) { // it has one shape of battery
			sources[i] = object{"type": "battery", "stat_energy_to": source["stat_energy_from_solar"], "stat_energy_from": source["stat_energy_to_home"]}
			sources = append(sources, object{"type": "battery", "stat_energy_to": fromGrid, "stat_energy_from": "home:idle"})
		}
	}
	save := func(sources, devices []object) {
		coreCommand(t, object{"type": "energy/save_prefs", "energy_sources": append([]object{}, sources...), "device_consumption": append([]object{}, devices...)})
	}
	save(sources, devices)
	t.Cleanup(func() { save(nil, nil) })
}

func midnight(daysAgo int) time.Time {
	year, month, day := time.Now().In(paris).Date()
	return time.Date(year, month, day-daysAgo, 0, 0, 0, 0, paris)
}

// importMeter fills the days around October's clock change, and the last three. The meter is set back to nothing each noon.
func importMeter(t *testing.T, id, name, unit string, perHour func(hourOfDay int) float64) {
	t.Helper()
	metadata := object{"statistic_id": "home:" + id, "source": "home", "name": name, "unit_of_measurement": unit, "unit_class": nil, "has_sum": true, "mean_type": 0}
	if strings.HasSuffix(unit, "Wh") {
		metadata["unit_class"] = "energy"
	}
	t.Cleanup(func() {
		coreCommand(t, object{"type": "recorder/clear_statistics", "statistic_ids": []string{"home:" + id}})
	})
	state, sum := 5000.0, 0.0
	for _, days := range [][2]time.Time{{inParis(t, "2026-10-24 00:00"), inParis(t, "2026-10-27 00:00")}, {midnight(3), midnight(0)}} {
		importHours(t, metadata, days[0], int(days[1].Sub(days[0]).Hours()), func(hour int) object {
			ofDay := days[0].Add(time.Duration(hour) * time.Hour).Hour()
			if ofDay == 12 {
				state = 0
			}
			state, sum = state+perHour(ofDay), sum+perHour(ofDay)
			return object{"state": state, "sum": sum}
		})
	}
}

func during(first, last int, inside, outside float64) func(int) float64 {
	return func(hour int) float64 {
		return map[bool]float64{true: inside, false: outside}[hour >= first && hour <= last]
	}
}

func TestEnergyTotalsEqualThoseWorkedOutByHand(t *testing.T) {
	client := newClient(t)
	assert.Contains(t, client.OK("get_energy_summary", `{}`).Get("note").Str, "Energy dashboard")

	// 25 October has 25 hours, with 02:00 twice. Six of them have sun.
	importMeter(t, "solar", "Roof", "Wh", during(10, 15, 3000, 0))  // 18
	importMeter(t, "bought", "Grid", "kWh", during(10, 15, 0, 0.5)) // 19 × 0.5 = 9.5
	importMeter(t, "barn", "Barn", "Wh", during(0, 23, 100, 0))     // 25 × 0.1 = 2.5
	importMeter(t, "idle", "Idle", "kWh", during(0, 23, 0, 0))
	importMeter(t, "sold", "Sold", "kWh", during(10, 15, 1, 0))             // 6
	importMeter(t, "in", "Charge", "kWh", during(10, 15, 0.5, 0))           // 3
	importMeter(t, "out", "Discharge", "Wh", during(18, 21, 250, 0))        // 1
	importMeter(t, "sun_in", "From the sun", "kWh", during(10, 15, .25, 0)) // 1.5
	importMeter(t, "grid_in", "From the grid", "kWh", during(2, 2, 0.2, 0)) // 0.4
	importMeter(t, "home_out", "To the home", "kWh", during(18, 21, .3, 0)) // 1.2
	importMeter(t, "cost", "Cost", "EUR", during(10, 15, 0, 0.15))          // 2.85
	importMeter(t, "pump", "Heat pump", "Wh", during(0, 23, 400, 0))        // 10
	importMeter(t, "fan", "Its fan", "kWh", during(0, 23, 0.2, 0))          // 5
	useDashboard(t, []object{
		{"type": "solar", "stat_energy_from": "home:solar"},
		{"type": "grid", "stat_energy_from": "home:bought", "stat_energy_to": "home:sold", "stat_cost": "home:cost"},
		{"type": "grid", "stat_energy_from": "home:barn"},
		{"type": "battery", "stat_energy_to": "home:in", "stat_energy_from": "home:out"},
		{"type": "battery", "stat_energy_from_solar": "home:sun_in", "stat_energy_from_grid": "home:grid_in", "stat_energy_to_home": "home:home_out"},
	}, object{"stat_consumption": "home:pump"}, object{"stat_consumption": "home:fan", "included_in_stat": "home:pump"})

	day := client.OK("get_energy_summary", `{"start_time":"2026-10-25"}`)
	assert.Equal(t, `[21.3,18,12,6,4.9,2.2,43.7,2.85,11.3]`,
		day.Get("[used_kwh,solar_kwh,grid_import_kwh,grid_export_kwh,battery_charge_kwh,battery_discharge_kwh,self_sufficiency_pct,grid_cost,untracked_kwh]").Raw)
	assert.Equal(t, `[["Heat pump",10],["Its fan",5,"part of Heat pump"]]`, day.Get("top_devices_kwh").Raw)
	assert.Contains(t, day.Get("note").Str, "a grid that has no price")
	assert.True(t, strings.HasPrefix(day.Raw, `{"used_kwh"`), "totals come first")
	assert.Equal(t, `[["2026-10-24",20.9,18,11.4,6],["2026-10-25",21.3,18,12,6],["2026-10-26",20.9,18,11.4,6]]`,
		client.OK("get_energy_summary", `{"start_time":"2026-10-24","end_time":"2026-10-27","by_day":true}`).Get("days").Raw)
	assert.Equal(t, `[6,2]`, client.OK("get_energy_summary", `{"start_time":"2026-10-25T11:00","end_time":"2026-10-25T13:00"}`).Get("[solar_kwh,grid_export_kwh]").Raw, "across the reset")

	assert.Equal(t, `[54,18,1]`, client.OK("get_solar_summary", `{"days":4}`).Get("[total_kwh,daily_mean_kwh,days_missing]").Raw)
	assert.JSONEq(t, `{"total":36,"to_home":15,"to_battery":9,"to_grid":12}`, client.OK("get_solar_energy_breakdown", `{"days":2}`).Get("solar_kwh").Raw)
	assert.Equal(t, `[9,4.4,null]`, client.OK("get_solar_storage_summary", `{"days":3}`).Get("[charged_kwh.from_solar,discharged_kwh.to_home,level_pct]").Raw)
	assert.Contains(t, gate.owner.Get(t.Context(), "energy").Text(), "54.0 kWh")

	useDashboard(t, []object{{"type": "solar", "stat_energy_from": "home:late"}, {"type": "grid", "stat_energy_from": "home:bought", "stat_energy_to": "home:sold"}})
	day = client.OK("get_energy_summary", `{"start_time":"2026-10-25","by_day":true}`)
	assert.Equal(t, `[[["2026-10-25",null,null,9.5,6]]]`, day.Get("[used_kwh,days]").Raw)
	assert.Contains(t, day.Get("note").Str, "late or missing: home:late")

	client.Fails("get_energy_summary", `{"start_time":"2020-01-01","end_time":"2026-01-01"}`, fault.InvalidArgument)
	for _, tool := range []string{"get_solar_summary", "get_solar_energy_breakdown", "get_solar_storage_summary", "get_solar_power_flow", "list_export_events"} {
		client.Fails(tool, `{"days":0}`, fault.InvalidArgument)
	}
}

func TestAWeakModuleStandsOutFromItsString(t *testing.T) {
	client := connect(t)
	for module, wh := range map[string]float64{"1.1.1": 100, "1.1.2": 100, "1.1.3": 70, "1.2.1": 50, "1.2.2": 50} {
		importMeter(t, "m"+strings.ReplaceAll(module, ".", ""), "Panel "+module, "Wh", during(10, 14, wh, 0))
	}
	found := client.OK("compare_solar_modules", `{"days":2}`)
	assert.Equal(t, `[1,{"1.1":1,"1.2":0.5},["Panel 1.1.3","1.1",0.7,-30,"underperforming"]]`, found.Get("[underperforming,string_median_kwh,modules.0]").Raw)
	assert.EqualValues(t, 1, client.OK("compare_solar_modules", `{"statistic_ids":["home:m111","home:m112","home:m121"]}`).Get("underperforming").Int())
	client.Fails("compare_solar_modules", `{"statistic_ids":["home:none"]}`, fault.NotFound)
}

// solarHome has a battery that fed the grid 3 kW for 20 minutes, two hours ago. It gives a way to set a sensor.
func solarHome(t *testing.T) (set func(sensor, value string)) {
	t.Helper()
	attributes := map[string]object{
		"sensor.pv": {"unit_of_measurement": "kW"}, "sensor.mains": {"unit_of_measurement": "W"}, "sensor.cell": {"unit_of_measurement": "W"}, "sensor.cell_level": {"unit_of_measurement": "%"},
	}
	start := time.Now().Add(-140 * time.Minute).Truncate(time.Minute)
	for sensor, values := range map[string][]any{"sensor.pv": {2.5}, "sensor.mains": {0, -3000, 200}, "sensor.cell": {0, 1000, -700}, "sensor.cell_level": {60}} {
		backdate(t, sensor, attributes[sensor], start, 20*time.Minute, values...)
	}
	useDashboard(t, []object{
		{"type": "solar", "stat_energy_from": "home:solar", "stat_rate": "sensor.pv"},
		{"type": "grid", "stat_energy_from": "home:bought", "stat_rate": "sensor.mains"},
		{"type": "battery", "stat_energy_to": "home:in", "stat_energy_from": "home:out", "stat_rate": "sensor.cell", "stat_soc": "sensor.cell_level"},
	})
	return func(sensor, value string) {
		require.NoError(t, core.Post(t.Context(), "/api/states/"+sensor, object{"state": value, "attributes": attributes[sensor]}, nil))
		letHearthgateCatchUp(t)
	}
}

func TestTheLiveFlowIsNullRatherThanZeroAndHidesWhatIsHidden(t *testing.T) {
	client, set := newClient(t), solarHome(t)
	flow := func() string {
		return client.OK("get_solar_power_flow", `{}`).Get("[production_w,consumption_w,grid_import_w,grid_export_w,battery_charge_w,battery_pct]").Raw
	}
	letHearthgateCatchUp(t)
	assert.Equal(t, `[2500,2000,200,0,700,60]`, flow())
	set("sensor.pv", "unavailable")
	assert.Equal(t, `[null,null,200,0,700,60]`, flow())
	set("sensor.pv", "1")
	addRule(t, "hide", "sensor.mains")
	assert.Equal(t, `[1000,null,null,null,700,60]`, flow())
}

func TestExportsAreRebuiltAfterDowntimeAndAnnouncedOnce(t *testing.T) {
	editor(t) // which takes the automation away again
	set, dir := solarHome(t), t.TempDir()
	coreSave(t, "automation", "exports", `{"mode":"queued","triggers":{"trigger":"event","event_type":["hearthgate_export_event_qualified","hearthgate_export_event_completed"]},`+
		`"actions":{"action":"persistent_notification.create","data":{"title":"Export","message":"{{ trigger.event.event_type[24:] }} {{ trigger.event.data.source }}"}}}`)
	t.Cleanup(func() {
		coreCommand(t, object{"type": "call_service", "domain": "persistent_notification", "service": "dismiss_all"})
	})
	announced := func() string {
		return coreCommand(t, object{"type": "persistent_notification/get"}).Get(`#(title=="Export")#.message`).Raw
	}
	h := startOwn(t, dir)
	events := func() string {
		return h.connectAs(t, h.token).OK("list_export_events", `{}`).Get("events.#.[2,3,8]").Raw
	}
	const earlier = `["both",1,"reconstructed"]`
	eventually(t, "the last day is read", func() bool { return events() == "["+earlier+"]" })

	const bridged = "sensor.hearthgate_solar_production_power_w"
	assert.False(t, hasState(t, bridged), "nothing is published unasked")
	assert.Equal(t, http.StatusUnprocessableEntity, h.owner.Post(t.Context(), "bridge", "provider", "dashboard", "export_w", "much").Status)
	require.Equal(t, http.StatusOK, h.owner.Post(t.Context(), "bridge", "provider", "dashboard", "headroom_seconds", "0", "end_seconds", "0").Status)
	eventually(t, "it is published", func() bool { return hasState(t, bridged) })
	assert.Equal(t, []any{"2500", "1"}, []any{stateOf(t, bridged), attributeOf(t, bridged, "schema_version").Raw})

	set("sensor.mains", "-3600")
	eventually(t, "it is announced", func() bool { return announced() == `["qualified live"]` })
	time.Sleep(time.Second) // killed between announcing and noting that, it announces again
	h.kill()
	set("sensor.mains", "0")
	time.Sleep(30 * time.Second)
	time.Sleep(time.Until(time.Now().Truncate(10 * time.Second).Add(10 * time.Second))) // over three samples are missed
	for range 2 {
		h = startOwn(t, dir)
		eventually(t, "its end is rebuilt", func() bool { return announced() == `["qualified live","completed reconstructed"]` })
		assert.Equal(t, `[["export-with-headroom",0.01,"reconstructed"],`+earlier+`]`, events())
		eventually(t, "it is published", func() bool { return stateOf(t, bridged) == "2500" })
		h.stop()
		assert.Equal(t, "unavailable", stateOf(t, bridged))
	}
	h = startOwn(t, dir)
	waitUntilFresh(t, h.connectAs(t, h.token))
	require.Equal(t, http.StatusOK, h.owner.Post(t.Context(), "bridge", "provider", "off").Status)
	assert.False(t, hasState(t, bridged))
	assert.Equal(t, `["qualified live","completed reconstructed"]`, announced())
}
