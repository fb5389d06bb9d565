//go:build e2e

package e2e

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/e2e/realhome"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
)

var paris, _ = time.LoadLocation("Europe/Paris")

func inParis(t *testing.T, text string) time.Time {
	t.Helper()
	moment, err := time.ParseInLocation("2006-01-02 15:04", text, paris)
	require.NoError(t, err)
	return moment
}

// backdate records values that follow each other at even steps. The entity lasts until the test ends.
func backdate(t *testing.T, entity string, attributes object, start time.Time, step time.Duration, values ...any) {
	t.Helper()
	var states [][]any
	for i, value := range values {
		states = append(states, []any{start.Add(time.Duration(i) * step).Unix(), fmt.Sprint(value), attributes})
	}
	coreCall(t, "testhome.backdate", entity, object{"states": states})
	t.Cleanup(func() { _ = core.Delete(lasting(t), "/api/states/"+entity) })
}

// useUnits puts the home in Celsius or in Fahrenheit until the test ends.
func useUnits(t *testing.T, unit string) {
	t.Helper()
	use := func(system string) {
		coreCommand(t, object{"type": "config/core/update", "unit_system": system})
		coreCall(t, "homeassistant.update_entity", strings.Join(append(entitiesOf(t, "climate"), "sensor.food_temperature", "weather.demo_weather_south"), ","))
	}
	if unit == "°F" {
		use("us_customary")
		t.Cleanup(func() { use("metric") })
	}
}

func inBothUnits(t *testing.T, test func(t *testing.T, unit string, of func(celsius float64) float64)) {
	t.Helper()
	for _, unit := range []string{"°C", "°F"} {
		t.Run(unit[len("°"):], func(t *testing.T) {
			useUnits(t, unit)
			test(t, unit, func(celsius float64) float64 {
				return map[string]float64{"°C": celsius, "°F": math.Round(celsius*18+320) / 10}[unit]
			})
		})
	}
}

func TestEverydayQuestionsTakeOneCallAndFewTokens(t *testing.T) {
	client := editor(t)
	ask := func(question, tool, arguments string, phrases ...string) {
		answer := client.OK(tool, arguments).Raw
		tokens := countTokens(t, answer)
		t.Logf("%d tokens for %q: %s", tokens, question, answer)
		assert.Less(t, tokens, 200, question)
		for _, phrase := range phrases {
			assert.Contains(t, answer, phrase)
		}
	}
	coreCall(t, "light.turn_on", "light.kitchen_spots,light.kitchen_strip")
	ask("What is on in the kitchen?", "list_entities", `{"area":"kitchen","state":"on"}`, "light.kitchen_spots", "light.kitchen_strip")
	coreCall(t, "climate.set_hvac_mode", "climate.salon_spare", object{"hvac_mode": "heat"})
	assert.Contains(t, client.OK("list_entities", `{"area":"attic","state":"on"}`).Get("note").Str, "climate.salon_spare (heat)")

	coreSave(t, "automation", "motion", rule("Motion light"))
	brightnessAfterMotion(t)
	ask("Why did this light turn on?", "explain_change", `{"entity_id":"Hall Lamp"}`, `"cause":"automation"`, "automation.motion_light", "input_boolean.motion became on", "by Owner")

	midnight := time.Now().In(paris).AddDate(0, 0, -1).Format(time.DateOnly) + " 00:00"
	readings := []any{5.0} // the evening before
	for i := range 300 {
		readings = append(readings, math.Round(100-80*math.Cos(float64(i)/288*2*math.Pi))/10)
	}
	backdate(t, "sensor.garden", object{"unit_of_measurement": "°C", "state_class": "measurement"}, inParis(t, midnight).Add(-5*time.Minute), 5*time.Minute, readings...)
	ask("Yesterday's lowest and highest temperature", "get_history", `{"entity_ids":["sensor.garden"],"start_time":"yesterday","summary":true}`, `"min":{"value":2,`, `"max":{"value":18,`, "°C")
}

func TestABareTimeIsTheHomes(t *testing.T) {
	client := connect(t)
	backdate(t, "sensor.august", object{}, inParis(t, "2026-08-07 03:00"), time.Hour, 3, 4, 5, 6)
	got := client.OK("get_history", `{"entity_ids":["sensor.august"],"start_time":"2026-08-07T04:00:00","end_time":"2026-08-07 06:00"}`)
	assert.JSONEq(t, `[["2026-08-07T04:00:00+02:00",4],["2026-08-07T05:00:00+02:00",5]]`, got.Get("entities.0.rows").Raw)
	assert.Equal(t, got.Raw, client.OK("get_history", `{"entity_ids":"sensor.august","start_time":"2026-08-07T02:00:00Z","end_time":"2026-08-07T00:00:00-04:00"}`).Raw)
	assert.Equal(t, "2026-08-07T04:00:00+02:00", client.OK("get_history", `{"entity_ids":["sensor.august"],"start_time":"2026-08-07T04:00:00"}`).Get("entities.0.rows.0.0").Str)

	assert.Contains(t, client.OK("get_history", `{"entity_ids":["sensor.august"],"start_time":"2026-08-07T04:00:00"}`).Get("cut").Str, "short of now")
	client.Fails("get_history", `{"entity_ids":["sensor.august"],"start_time":"-60d"}`, fault.InvalidArgument, "31 days")
	client.Fails("get_logbook", `{"start_time":"-7d"}`, fault.InvalidArgument, "2 days", "31 days")
	client.Fails("get_history", `{"entity_ids":["sensor.august","sensor.agust"]}`, fault.NotFound, "sensor.august")
	client.Fails("get_history", `{"entity_ids":["sensor.august"],"start_time":"07/08/2026"}`, fault.InvalidArgument, "start_time")
	client.Fails("get_history", `{"entity_ids":["sensor.august"],"start_time":"tomorrow"}`, fault.InvalidArgument, "future")
	client.Fails("get_history", `{"entity_ids":["sensor.august"],"start_time":"2026-08-07","end_time":"2026-10-07"}`, fault.InvalidArgument, "31 days")
	assert.Contains(t, client.OK("get_history", `{"entity_ids":["sensor.august"],"start_time":"2026-08-01"}`).Get("entities.0.note").Str, "Nothing is recorded")
}

func TestALongHistoryIsReducedAcrossItsWindowAndKeepsItsSpike(t *testing.T) {
	inBothUnits(t, func(t *testing.T, unit string, of func(float64) float64) {
		client, entity := connect(t), "sensor.spiky_"+strings.ToLower(unit[len("°"):])
		var readings, states []any
		for i := range 576 {
			readings, states = append(readings, 20+float64(i%2)/2), append(states, []string{"on", "off"}[i%2])
		}
		readings[301], states[301] = 90, "jammed"
		// The first day was recorded while the home was still in Celsius.
		start := inParis(t, "2026-09-01 00:00")
		backdate(t, entity, object{"unit_of_measurement": "°C"}, start, 5*time.Minute, readings[:288]...)
		for i, reading := range readings {
			readings[i] = of(map[bool]float64{true: 90, false: 20 + float64(i%2)/2}[reading == 90])
		}
		backdate(t, entity, object{"unit_of_measurement": unit}, start.Add(24*time.Hour), 5*time.Minute, readings[288:]...)
		backdate(t, entity+"_mode", object{}, start, 5*time.Minute, states...)

		got := client.OK("get_history", `{"entity_ids":["`+entity+`","`+entity+`_mode"],"start_time":"2026-09-01","end_time":"2026-09-03"}`).Get("entities").Array()
		for _, series := range got {
			times := mcptest.Texts(series.Get("rows.#.0"))
			assert.LessOrEqual(t, len(times), 48)
			assert.Equal(t, []string{"2026-09-01T00:00:00+02:00", "2026-09-02T23:55:00+02:00"}, []string{times[0], times[len(times)-1]})
			assert.Contains(t, times, "2026-09-02T01:05:00+02:00")
			assert.Contains(t, series.Get("note").Str, "Reduced from 576 rows")
		}
		assert.Equal(t, []any{unit, of(20), of(90)}, got[0].Get("[unit,min.value,max.value]").Value())
		assert.InDelta(t, of(20.25+69.5/576), got[0].Get("mean").Num, 0.06)
		assert.JSONEq(t, `{"on":"24h","off":"23h55m","jammed":"5m"}`, got[1].Get("time_in_state").Raw)
	})
}

func TestAMetersTotalSurvivesItsResetAndAnAttributeHasAHistory(t *testing.T) {
	client := connect(t)
	backdate(t, "sensor.daily_use", object{"unit_of_measurement": "kWh", "state_class": "total_increasing"}, inParis(t, "2026-09-05 00:00"), time.Hour, 10, 12.5, "unavailable", 13, 0.5, 2)
	meter := client.OK("get_history", `{"entity_ids":["sensor.daily_use"],"start_time":"2026-09-05"}`).Get("entities.0")
	assert.Equal(t, []any{5.0, "1h"}, meter.Get("[total,time_in_state.unavailable]").Value())

	for _, target := range []int{11, 23} {
		coreCall(t, "climate.set_temperature", "climate.nest", object{"temperature": target})
	}
	eventually(t, "both are recorded", func() bool {
		return client.OK("get_history", `{"entity_ids":["Nest"],"attribute":"temperature"}`).Get("entities.0.[unit,min.value,rows.@reverse.0.1]").Raw == `["°C",11,23]`
	})
	assert.EqualValues(t, 23, client.OK("get_history", `{"entity_ids":["Nest"],"minimal_response":false}`).Get("entities.0.rows.@reverse.0.2.temperature").Int())
	client.Fails("get_history", `{"entity_ids":["Nest"],"attribute":"temprature"}`, fault.InvalidArgument, "temperature")
}

func importHours(t *testing.T, metadata object, start time.Time, hours int, row func(hour int) object) {
	t.Helper()
	var rows []object
	for hour := range hours {
		rows = append(rows, row(hour))
		rows[hour]["start"] = start.Add(time.Duration(hour) * time.Hour).Format(time.RFC3339)
	}
	coreCommand(t, object{"type": "recorder/import_statistics", "metadata": metadata, "stats": rows})
	eventually(t, "they are imported", func() bool {
		asked := object{"type": "recorder/statistics_during_period", "statistic_ids": []any{metadata["statistic_id"]}, "period": "hour", "start_time": start.Format(time.RFC3339)}
		return len(coreCommand(t, asked).Get("@values.0").Array()) >= hours
	})
}

func TestStatisticsFollowTheClockChangeAndKeepToTheirWindow(t *testing.T) {
	client := connect(t)
	meter := object{"statistic_id": "test:meter", "source": "test", "name": "Grid Meter", "unit_of_measurement": "kWh", "unit_class": "energy", "has_sum": true, "mean_type": 0}
	importHours(t, meter, inParis(t, "2026-10-01 00:00"), 40*24, func(hour int) object { return object{"state": hour + 1, "sum": hour + 1} })
	assert.Equal(t, `[["test:meter","Grid Meter","kWh","meter"]]`, client.OK("list_statistics", `{"query":"grid","source":"test"}`).Get("statistics").Raw)
	client.Fails("list_statistics", `{"limit":0}`, fault.InvalidArgument)

	get := func(arguments string) string {
		return client.OK("get_long_term_statistics", `{"statistic_ids":["Grid Meter"],"types":["change"],`+arguments+`}`).Get("statistics.0.[total,rows]").Raw
	}
	const day = `[25,[["2026-10-25T00:00:00+02:00",25]]]`
	assert.Equal(t, day, get(`"start_time":"2026-10-25"`))
	assert.Equal(t, day, get(`"start_time":"2026-10-25T00:00:00+02:00","end_time":"2026-10-26T00:00:00+01:00"`))
	assert.Equal(t, day, get(`"start_time":"2026-10-25","period":"month"`))
	assert.Equal(t, `[25000,[["2026-10-25T00:00:00+02:00",25000]]]`, get(`"start_time":"2026-10-25","energy_unit":"wh"`))
	assert.Equal(t, `[36,[["2026-10-24T19:00:00+02:00",5],["2026-10-25T00:00:00+02:00",25],["2026-10-26T00:00:00+01:00",6]]]`,
		get(`"start_time":"2026-10-24T18:30","end_time":"2026-10-26T06:59"`))
	assert.Equal(t, `[217,[["2026-10-18T00:00:00+02:00",24],["2026-10-19T00:00:00+02:00",169],["2026-10-26T00:00:00+01:00",24]]]`,
		get(`"start_time":"2026-10-18","end_time":"2026-10-27","period":"week"`))

	hours := client.OK("get_long_term_statistics", `{"statistic_ids":["test:meter"],"start_time":"2026-10-25","period":"hour"}`).Get("statistics.0")
	assert.Equal(t, `["start","change","sum"]`, hours.Get("columns").Raw)
	assert.Len(t, hours.Get("rows").Array(), 25)
	assert.Subset(t, mcptest.Texts(hours.Get("rows.#.0")), []string{"2026-10-25T02:00:00+02:00", "2026-10-25T02:00:00+01:00"})
	month := client.OK("get_long_term_statistics", `{"statistic_ids":["test:meter"],"start_time":"2026-10-01","end_time":"2026-11-01","period":"hour"}`).Get("statistics.0")
	var sum float64
	for _, change := range month.Get("rows.#.1").Array() {
		sum += change.Num
	}
	assert.Equal(t, []float64{745, 745}, []float64{month.Get("total").Num, sum})
	assert.Contains(t, month.Get("note").Str, "Reduced")

	client.Fails("get_long_term_statistics", `{"statistic_ids":["test:metre"]}`, fault.NotFound, "test:meter")
	client.Fails("get_long_term_statistics", `{"statistic_ids":["light.hall_lamp"]}`, fault.NotFound, "get_history")
	client.Fails("get_long_term_statistics", `{"statistic_ids":["test:meter"],"types":["average"]}`, fault.InvalidArgument, "mean")
}

func TestStatisticsOfATemperatureAreInTheHomesUnit(t *testing.T) {
	inBothUnits(t, func(t *testing.T, unit string, of func(float64) float64) {
		thermometer := object{"statistic_id": "sensor.cellar", "source": "recorder", "name": nil, "unit_of_measurement": "°C", "unit_class": "temperature", "has_sum": false, "mean_type": 1}
		backdate(t, "sensor.cellar", object{"unit_of_measurement": unit, "device_class": "temperature"}, time.Now(), 0, 1)
		importHours(t, thermometer, inParis(t, "2026-10-24 00:00"), 73, func(hour int) object { return object{"mean": 10, "min": 10 - hour, "max": 10 + hour} })
		got := connect(t).OK("get_long_term_statistics", `{"statistic_ids":["sensor.cellar"],"start_time":"2026-10-25"}`).Get("statistics.0")
		assert.Equal(t, []any{unit, of(10), of(-38), of(58), []any{"start", "mean", "min", "max"}}, got.Get("[unit,mean,min.value,max.value,columns]").Value())
		assert.Equal(t, "2026-10-25", got.Get("max.at").Str)
	})
}

func TestAChangeIsTracedToItsClientPersonScriptOrDevice(t *testing.T) {
	client, other := editor(t), connect(t)
	why := func(arguments string) string {
		return client.OK("explain_change", `{"entity_id":"light.east_bedside"`+arguments+`}`).Get("[cause,state,because]").Raw
	}
	coreCall(t, "light.turn_off", "light.east_bedside")
	other.Done("control_entities", `{"area":"Bedroom East","action":"turn_on"}`)
	assert.Equal(t, `["client","on",["light.turn_on was called by the client e2e, with control_entities."]]`, why(""))

	// The owner and Hearthgate are one user here, and this follows our own write within the second.
	coreCall(t, "light.turn_off", "light.east_bedside")
	assert.Equal(t, `["person","off",["light.turn_off was called by Owner."]]`, why(""))
	assert.Contains(t, why(`,"state":"on"`), "the client e2e")

	token, err := core.TokenOfNewUser(t.Context(), "nanny")
	require.NoError(t, err)
	require.NoError(t, (&realhome.Home{URL: core.URL, Token: token}).Post(t.Context(), "/api/services/light/turn_on", object{"entity_id": "light.east_bedside"}, nil))
	letHearthgateCatchUp(t)
	assert.Contains(t, why(""), "called by nanny")

	coreSave(t, "script", "dawdle", `{"sequence":[{"delay":3.5},{"action":"light.turn_off","entity_id":"light.east_bedside"}]}`)
	assert.Equal(t, "in_progress", client.OK("run_script", `{"entity_id":"script.dawdle"}`).Get("status").Str)
	eventually(t, "it has run", func() bool { return stateOf(t, "light.east_bedside") == "off" })
	letHearthgateCatchUp(t)
	assert.Contains(t, why(""), "this client, with run_script")
	assert.Contains(t, why(""), "script.dawdle")

	coreSave(t, "automation", "bedside", `{"alias":"Bedside",`+onMotion+`,"actions":{"action":"light.turn_on","entity_id":"light.east_bedside"}}`)
	coreCall(t, "input_boolean.turn_off", "input_boolean.motion")
	client.Done("turn_on", `{"entity_id":"input_boolean.motion"}`)
	eventually(t, "it has run", func() bool { return stateOf(t, "light.east_bedside") == "on" })
	coreCall(t, "input_boolean.turn_off", "input_boolean.motion")
	assert.Regexp(t, `^\["automation","on",\["automation.bedside ran, set off by state of input_boolean.motion.","input_boolean.motion became on at \S+",`+
		`"input_boolean.turn_on was called by this client, with turn_on."\]\]$`, why(""))

	entries := client.OK("get_logbook", `{"area":"Bedroom East","limit":2}`)
	assert.Equal(t, `[["light.east_bedside","on","automation.bedside"],["light.east_bedside","off"]]`, strings.NewReplacer(`,"script.dawdle"`, "", `,"Owner or Hearthgate"`, "").Replace(entries.Get("entries.#.[1,2,3]").Raw))
	assert.NotEmpty(t, client.OK("get_logbook", `{"area":"Bedroom East","cursor":`+entries.Get("next").Raw+`}`).Get("entries").Array())
	assert.Empty(t, client.OK("get_logbook", `{"area":"Living Room","label":"night"}`).Get("entries").Array(), "no match is not everything")
	assert.Contains(t, client.OK("get_logbook", `{"limit":300}`).Raw, "automation.bedside")
	client.Fails("get_logbook", `{"entity_ids":["light.east_bedsid"]}`, fault.NotFound)

	addRule(t, "hide", "automation.bedside")
	assert.NotContains(t, why("")+client.OK("get_logbook", `{"limit":300}`).Raw, "automation.bedside")

	require.NoError(t, core.Post(t.Context(), "/api/services/testhome/backdate", object{"entity_id": "binary_sensor.contact", "states": [][]any{
		{time.Now().Unix() - 120, "off", object{}}, {time.Now().Unix() - 60, "on", object{}},
	}}, nil))
	t.Cleanup(func() { require.NoError(t, core.Delete(lasting(t), "/api/states/binary_sensor.contact")) })
	letHearthgateCatchUp(t)
	assert.Equal(t, "device", client.OK("explain_change", `{"entity_id":"binary_sensor.contact"}`).Get("cause").Str)
	assert.Equal(t, "unknown", client.OK("explain_change", `{"entity_id":"binary_sensor.contact","before":"-1h"}`).Get("cause").Str)
	client.Fails("explain_change", `{"entity_id":"input_text.safe_code","state":"a guess"}`, fault.Forbidden)
}

func TestASlowMoveIsTracedToItsStartAndAnAttributeToNobody(t *testing.T) {
	client := editor(t)
	const window = "cover.hall_window" // it moves by 10 each second
	coreCall(t, "climate.set_hvac_mode", "climate.nest", object{"hvac_mode": "off"})
	coreCall(t, "climate.set_hvac_mode", "climate.nest", object{"hvac_mode": "heat"})
	move, end := "cover.open_cover", "open"
	if attributeOf(t, window, "current_position").Int() > 50 {
		move, end = "cover.close_cover", "closed"
	}
	coreCall(t, move, window)
	eventually(t, "it has got there", func() bool { return stateOf(t, window) == end })
	letHearthgateCatchUp(t)
	assert.Regexp(t, `^\["person",\["It had been \w+ing since \S+","`+move+` was called by Owner`, client.OK("explain_change", `{"entity_id":"`+window+`"}`).Get("[cause,because]").Raw)
	coreCall(t, "cover.set_cover_position", window, object{"position": 50})

	coreSave(t, "automation", "warmer", `{"triggers":{"trigger":"state","entity_id":"climate.nest","attribute":"temperature"},"actions":{"action":"light.toggle","entity_id":"light.corner"}}`)
	before := stateOf(t, "light.corner")
	client.Done("call_service", serviceCall("climate.set_temperature", "climate.nest", `{"temperature":13.5}`))
	eventually(t, "it has run", func() bool { return stateOf(t, "light.corner") != before })
	letHearthgateCatchUp(t)
	assert.Regexp(t, `^\["automation.\w+ ran[^"]+","climate.nest had been heat[^"]+attribute[^"]+"\]$`, client.OK("explain_change", `{"entity_id":"light.corner"}`).Get("because").Raw)
	assert.Contains(t, client.OK("explain_change", `{"entity_id":"climate.nest"}`).Get("note").Str, "attributes changed later")
}
