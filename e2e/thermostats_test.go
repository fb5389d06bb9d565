//go:build e2e

package e2e

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/fault"
)

func TestAScheduleIsSetUpFollowedAndChangedThroughItsPresets(t *testing.T) {
	inBothUnits(t, func(t *testing.T, unit string, of func(float64) float64) {
		client := editor(t)
		const spare = "climate.salon_spare"
		setpoint := func() float64 { return attributeOf(t, spare, "temperature").Num }
		coreCall(t, "climate.set_hvac_mode", spare, object{"hvac_mode": "heat"})
		coreCall(t, "climate.set_temperature", spare, object{"temperature": of(10)})
		assert.Contains(t, client.OK("get_thermostat_schedule", `{"thermostat":"Attic"}`).Get("note").Str, "no schedule")
		assert.Equal(t, "unchanged", client.OK("resume_thermostat_schedule", `{}`).Get("status").Str)

		client.Done("update_temperature_preset", `{"preset":"Comfort","temperature":20,"unit":"°C"}`)
		client.Done("update_temperature_preset", fmt.Sprintf(`{"preset":"Eco","temperature":%v}`, of(15)))
		update := func(entries string) string { return `{"thermostat":"Spare Thermostat","entries":[` + entries + `]}` }
		client.Fails("update_thermostat_schedule", update(fmt.Sprintf(`{"days":["all"],"start_time":"00:00","end_time":"24:00","temperature":%v}`, 90-of(20))), fault.InvalidArgument, unit)
		client.Fails("update_thermostat_schedule", update(`{"days":["all"],"start_time":"00:00","end_time":"24:00","preset":"Comfy"}`), fault.NotFound, "Comfort")
		client.Fails("update_thermostat_schedule", update(`{"days":["sun"],"start_time":"22:00","end_time":"06:00","preset":"Eco"},{"days":["mon"],"start_time":"05:00","end_time":"07:00","preset":"Eco"}`),
			fault.InvalidArgument, "overlaps", "monday")
		assert.False(t, hasState(t, "schedule.salon_spare_schedule"))

		setUp := client.Done("update_thermostat_schedule", update(`{"days":["all"],"start_time":"00:00","end_time":"24:00","preset":"comfort"}`))
		client.Done("resume_thermostat_schedule", `{"target":"`+spare+`"}`)
		assert.Equal(t, of(20), setpoint())
		assert.Equal(t, `["`+spare+`"]`, client.OK("list_thermostat_schedules", `{}`).Get("schedules.#.thermostat").Raw)

		client.Done("apply_temperature_preset", `{"target":"attic","preset":"eco"}`)
		assert.Equal(t, of(15), setpoint())
		summary := client.OK("get_thermostat_summary", `{"target":"schedule.salon_spare_schedule"}`).Get("thermostats.0")
		assert.Equal(t, []any{"Comfort", of(20), true}, summary.Get("[scheduled_now.preset,scheduled_now.temperature,off_schedule]").Value())

		warmer := client.Done("update_temperature_preset", fmt.Sprintf(`{"preset":"Comfort","temperature":%v}`, of(25)))
		eventually(t, "the thermostat follows the preset", func() bool { return setpoint() == of(25) })
		assert.Equal(t, []any{[]any{"Comfort", of(25), 7.0}, []any{"Eco", of(15), 0.0}}, client.OK("get_temperature_presets", `{}`).Get("presets.#.[preset,temperature,blocks]").Value())
		client.Done("undo_change", undoing(warmer))
		eventually(t, "and the undo", func() bool { return setpoint() == of(20) })

		// Core's own clock moves it on to a block that starts shortly.
		soon := time.Now().In(paris).Add(2 * time.Second)
		changed := client.Done("update_thermostat_schedule", update(fmt.Sprintf(`{"days":["%s"],"start_time":"%s","end_time":"%s","preset":"Eco"}`,
			soon.Weekday(), soon.Format(time.TimeOnly), soon.Add(time.Hour).Format("15:04"))))
		eventually(t, "the next block has begun", func() bool { return setpoint() == of(15) })
		client.Done("undo_change", undoing(changed))

		changed = client.Done("update_thermostat_schedule", update(fmt.Sprintf(`{"days":["weekdays"],"start_time":"22:00","end_time":"24:00","preset":"Eco","temperature":%v}`, of(10))))
		week := client.OK("get_thermostat_schedule", `{"thermostat":"`+spare+`"}`)
		assert.Equal(t, `[[["weekdays"],"00:00","22:00","Comfort"],[["weekdays"],"22:00","24:00","Eco"],[["weekend"],"00:00","24:00","Comfort"]]`,
			week.Get("entries.#.[days,start_time,end_time,preset]").Raw)
		assert.Equal(t, []any{of(20), of(10)}, helperIn(t, "schedule", "salon_spare_schedule").Get("friday.#.data.temperature").Value())
		assert.Equal(t, "unchanged", client.OK("update_thermostat_schedule", `{"thermostat":"`+spare+`","entries":`+week.Get("entries").Raw+`}`).Get("status").Str)
		assert.Contains(t, client.OK("get_temperature_presets", `{}`).Get("presets.1.drifted").Str, "monday 22:00")
		client.Done("undo_change", undoing(changed))

		client.Fails("update_temperature_preset", fmt.Sprintf(`{"preset":"Comfort","temperature":%v}`, 90-of(20)), fault.InvalidArgument, unit)
		client.Fails("apply_temperature_preset", `{"target":"all","preset":"Party"}`, fault.NotFound, "Comfort")
		for tool, arguments := range map[string]string{"get_thermostat_summary": "target", "get_thermostat_schedule": "thermostat", "resume_thermostat_schedule": "target"} {
			client.Fails(tool, `{"`+arguments+`":"Cellar"}`, fault.NotFound)
		}
		client.Fails("list_thermostat_schedules", `{"cursor":"x"}`, fault.InvalidArgument)
		client.Fails("get_temperature_presets", `{"cursor":"x"}`, fault.InvalidArgument)

		client.Done("undo_change", undoing(setUp))
		assert.Empty(t, entitiesOf(t, "automation"))
		assert.False(t, hasState(t, "schedule.salon_spare_schedule"))
	})
}

func TestRangesSeveralThermostatsAndAChangeOfUnit(t *testing.T) {
	client := editor(t)
	addRule(t, "hide", "light.oben_flur") // a client that does not see everything can set one up too
	coreCall(t, "climate.set_hvac_mode", "climate.ecobee", object{"hvac_mode": "heat_cool"})
	coreCall(t, "climate.set_hvac_mode", "climate.nest", object{"hvac_mode": "heat"})
	allDay := func(thermostat, setting string) {
		client.Done("update_thermostat_schedule", `{"thermostat":"`+thermostat+`","entries":[{"days":["all"],"start_time":"0:00","end_time":"23:59",`+setting+`}]}`)
	}
	allDay("climate.ecobee", `"temperature":25,"target_temp_low":17`)
	allDay("climate.nest", `"temperature":20`)
	client.Done("disable_automation", `{"identifier":"follow_nest_schedule"}`)
	assert.True(t, client.OK("list_thermostat_schedules", `{}`).Get(`schedules.#(thermostat=="climate.nest").paused`).Bool())
	client.Done("resume_thermostat_schedule", `{"target":"both"}`)
	assert.JSONEq(t, "[17,25]", coreGet(t, "/api/states/climate.ecobee").Get("attributes.[target_temp_low,target_temp_high]").Raw)
	assert.Equal(t, 20.0, attributeOf(t, "climate.nest", "temperature").Num)
	assert.Equal(t, "on", stateOf(t, "automation.nest_follows_its_schedule"))

	useUnits(t, "°F")
	assert.Equal(t, `["°F",68]`, client.OK("get_thermostat_schedule", `{"thermostat":"Nest"}`).Get("[unit,entries.0.temperature]").Raw)
	coreCall(t, "climate.set_temperature", "climate.nest", object{"temperature": 50})
	client.Done("resume_thermostat_schedule", `{"target":"Nest"}`)
	assert.Equal(t, 68.0, math.Round(attributeOf(t, "climate.nest", "temperature").Num))
}

func TestTheOwnersOwnScheduleIsFoundAndKept(t *testing.T) {
	client := editor(t)
	day := []object{{"from": "00:00:00", "to": "24:00:00", "data": object{"period": "Sleep", "temperature": 17, "fan": "low"}}}
	coreCommand(t, object{"type": "schedule/create", "name": "Upstairs", "monday": day, "tuesday": day})
	t.Cleanup(func() { coreCommand(t, object{"type": "schedule/delete", "schedule_id": "upstairs"}) })
	coreSave(t, "automation", "own", `{"triggers":{"trigger":"state","entity_id":"schedule.upstairs"},
		"actions":{"action":"climate.set_temperature","target":{"entity_id":"climate.nest"},"data":{"temperature":"{{ state_attr('schedule.upstairs', 'temperature') }}"}}}`)
	assert.Equal(t, `[["Sleep",17,2]]`, client.OK("get_temperature_presets", `{}`).Get("presets.#.[preset,temperature,blocks]").Raw)
	client.Done("update_thermostat_schedule", `{"thermostat":"Nest","entries":[{"days":["Monday"],"start_time":"06:00","end_time":"24:00","temperature":21}]}`)
	client.Done("update_temperature_preset", `{"preset":"sleep","temperature":16}`)
	week := helperIn(t, "schedule", "upstairs")
	assert.Equal(t, `[["06:00:00",16,"low"],["24:00:00",21,"low"]]`, week.Get("monday.#.[to,data.temperature,data.fan]").Raw)
	assert.Equal(t, `[[16,"low"]]`, week.Get("tuesday.#.data.[temperature,fan]").Raw)
	assert.Len(t, entitiesOf(t, "automation"), 1)
}

func TestAScheduleThatWorksInAnotherWayIsNeitherRewrittenNorRivalled(t *testing.T) {
	client := editor(t)
	day := []object{{"from": "00:00:00", "to": "24:00:00", "data": object{"target_temp": 17}}}
	coreCommand(t, object{"type": "schedule/create", "name": "Comfy", "monday": day})
	t.Cleanup(func() { coreCommand(t, object{"type": "schedule/delete", "schedule_id": "comfy"}) })
	const update = `{"thermostat":"Nest","entries":[{"days":["all"],"start_time":"06:00","end_time":"22:00","temperature":21}]}`
	follow := func(trigger, thermostats, temperature string) {
		coreSave(t, "automation", "own_way", `{"alias":"Own way","triggers":{"trigger":"state","entity_id":"`+trigger+`"},
			"actions":{"action":"climate.set_temperature","target":{"entity_id":[`+thermostats+`]},"data":{"temperature":"`+temperature+`"}}}`)
	}
	for _, temperature := range []string{"{{ state_attr('schedule.comfy', 'target_temp') | float(12) }}", "{{ 21 if is_state('schedule.comfy', 'on') else 16 }}", "19"} {
		follow("schedule.comfy", `"climate.nest"`, temperature)
		client.Fails("update_thermostat_schedule", update, fault.Conflict, "automation.own_way")
		assert.Contains(t, client.OK("get_thermostat_schedule", `{"thermostat":"Nest"}`).Get("note").Str, "schedule.comfy")
	}
	follow("input_boolean.guests", `"climate.nest"`, "19")
	assert.Contains(t, client.OK("update_thermostat_schedule", update[:len(update)-1]+`,"preview":true}`).Get("warnings").Raw, "automation.own_way")
	follow("schedule.comfy", `"climate.nest","climate.heatpump"`, "{{ trigger.to_state.attributes.temperature }}")
	assert.Contains(t, client.OK("update_thermostat_schedule", update[:len(update)-1]+`,"preview":true}`).Get("warnings").Raw, "climate.heatpump")

	addRule(t, "hide", "automation.own_way")
	client.Fails("update_thermostat_schedule", update, fault.Conflict, "not shown")
	assert.Len(t, entitiesOf(t, "automation"), 1)
	assert.JSONEq(t, `{"target_temp":17}`, helperIn(t, "schedule", "comfy").Get("monday.0.data").Raw)
}

func TestANestsFanTimer(t *testing.T) {
	client := connect(t)
	client.Done("set_nest_fan_timer", `{"entity_id":"Nest","duration_minutes":15}`)
	assert.JSONEq(t, `["on",{"duration":900}]`, coreGet(t, "/api/states/climate.nest").Get("attributes.[fan_mode,last_call]").Raw)
	client.Fails("set_nest_fan_timer", `{"entity_id":"climate.hvac","duration_minutes":15}`, fault.InvalidArgument, "no Nest")
}
