//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/fault"
)

func TestTurnOnAndOff(t *testing.T) {
	client := connect(t)
	for entity, states := range map[string][2]string{
		"light.hall_lamp":                   {"on", "off"},
		"switch.p1":                         {"on", "off"},
		"fan.living_room_fan":               {"on", "off"},
		"humidifier.humidifier":             {"on", "off"},
		"input_boolean.guests":              {"on", "off"},
		"media_player.walkman":              {"playing", "off"},
		"climate.heatpump":                  {"heat", "off"},
		"water_heater.demo_water_heater":    {"eco", "off"},
		"vacuum.demo_vacuum_0_ground_floor": {"cleaning", "returning"},
	} {
		target := fmt.Sprintf(`{"entity_id":%q}`, entity)
		for i, tool := range []string{"turn_on", "turn_off"} {
			assert.Equal(t, states[i], client.Done(tool, target).Get("entities.0.state").Str)
			assert.Equal(t, states[i], client.OK("get_state", target).Get("state").Str, "a read sees the write")
			assert.Equal(t, states[i], stateOf(t, entity))
		}
	}
	client.Fails("turn_on", `{"entity_id":"sensor.t_04"}`, fault.InvalidArgument, "sensor")
	client.Fails("turn_off", `{"entity_id":"lock.side_door"}`, fault.InvalidArgument, "lock")
	client.Fails("turn_on", `{"entity_id":"vacuum.demo_vacuum_4_fourth_floor"}`, fault.InvalidArgument, "does not support")
}

func TestAWrongIDSuggestsTheRealOneAndSwitchesNothing(t *testing.T) {
	client := connect(t)
	commands := misbehave(t, "light.oben_flur", nil)
	client.Fails("turn_on", `{"entity_id":"light.ober_flur"}`, fault.NotFound, "light.oben_flur")
	client.Fails("turn_on", `{"entity_id":"all"}`, fault.NotFound)
	client.Fails("turn_on", `{"entity_id":"Oben"}`, fault.NotFound, "light.oben_flur")
	assert.Zero(t, commands())
}

func TestAWriteToAnUnavailableEntityIsAnError(t *testing.T) {
	client := connect(t)
	commands := misbehave(t, "switch.moody", object{"available": false})
	coreCall(t, "switch.turn_on", "switch.moody") // Core calls this a success
	client.Fails("turn_on", `{"entity_id":"switch.moody"}`, fault.Unavailable, "switch.moody")
	client.Fails("call_service", `{"domain":"switch","service":"turn_on","target":{"entity_id":["switch.p1","switch.moody"]}}`, fault.Unavailable)
	assert.Equal(t, "off", stateOf(t, "switch.p1"))
	assert.Zero(t, commands())
}

func TestAWriteReportsOnlyWhatItSaw(t *testing.T) {
	client := connect(t)
	coreCall(t, "switch.turn_off", "switch.moody")

	misbehave(t, "switch.moody", object{"obeys": false})
	ignored := client.OK("turn_on", `{"entity_id":"switch.moody"}`)
	assert.Equal(t, "accepted", ignored.Get("status").Str)
	assert.Equal(t, "off", ignored.Get("entities.0.state").Str)

	misbehave(t, "switch.moody", object{"fails": true})
	client.Fails("turn_on", `{"entity_id":"switch.moody"}`, fault.Failed, "jammed")
}

func TestASlowActionIsSentOnceAndItsOutcomeIsUnknown(t *testing.T) {
	client := connect(t)
	coreCall(t, "switch.turn_off", "switch.moody")
	commands := misbehave(t, "switch.moody", object{"delay": 14})
	client.Fails("turn_on", `{"entity_id":"switch.moody"}`, fault.OutcomeUnknown, "get_state", "switch.moody")
	eventually(t, "the plug is on after all", func() bool { return client.OK("get_state", `{"entity_id":"switch.moody"}`).Get("state").Str == "on" })
	assert.EqualValues(t, 1, commands())
}

func TestControlLight(t *testing.T) {
	client := connect(t)
	const bed = "light.bed_light"
	dimmed := client.Done("control_light", `{"entity_id":"light.bed_light","action":"turn_on","brightness_pct":30,"color_temp_kelvin":3000,"effect":"Rainbow"}`)
	assert.EqualValues(t, 30, dimmed.Get("entities.0.attributes.brightness_pct").Int())
	assert.EqualValues(t, 76, attributeOf(t, bed, "brightness").Int())
	assert.EqualValues(t, 3000, attributeOf(t, bed, "color_temp_kelvin").Int())
	assert.Equal(t, "rainbow", attributeOf(t, bed, "effect").Str)

	client.Done("control_light", `{"entity_id":"Bed Light","rgb_color":"[0, 0, 255]","transition":"1.5","effect":"","brightness_pct":null}`)
	assert.JSONEq(t, `[0,0,255]`, attributeOf(t, bed, "rgb_color").Raw)
	client.Done("control_light", `{"entity_id":"light.bed_light","action":"toggle"}`)
	assert.Equal(t, "off", stateOf(t, bed))
	client.Done("control_light", `{"entity_id":"light.bed_light","action":"toggle"}`)
	client.Done("control_light", `{"entity_id":"light.bed_light","brightness_pct":0}`)
	assert.Equal(t, "off", stateOf(t, bed))

	client.Fails("control_light", `{"entity_id":"light.bed_light","color_temp_kelvin":9000}`, fault.InvalidArgument, "2000 to 6535 K")
	client.Fails("control_light", `{"entity_id":"light.bed_light","effect":"disco"}`, fault.InvalidArgument, "rainbow")
	client.Fails("control_light", `{"entity_id":"light.bed_light","brightness_pct":101}`, fault.InvalidArgument, "0 to 100")
	client.Fails("control_light", `{"entity_id":"light.bed_light","action":"turn_off","brightness_pct":10}`, fault.InvalidArgument)
	client.Fails("control_light", `{"entity_id":"light.bed_light","brightnes":40}`, fault.InvalidArgument, "brightness_pct", "rgb_color")
	client.Fails("control_light", `{"entity_id":"light.hall_lamp","rgb_color":[1,2,3]}`, fault.InvalidArgument, "cannot change its colour")
	client.Fails("control_light", `{"entity_id":"switch.p1"}`, fault.InvalidArgument, "light")
	assert.Equal(t, "off", stateOf(t, bed))
}

func TestControlCover(t *testing.T) {
	client := connect(t)
	for _, step := range []struct {
		arguments string
		position  int64
	}{{`"action":"open"`, 100}, {`"action":"set_position","position":"35"`, 35}, {`"action":"stop"`, 35}, {`"action":"Close"`, 0}} {
		client.Done("control_cover", `{"entity_id":"cover.salon_blind",`+step.arguments+`}`)
		assert.Equal(t, step.position, attributeOf(t, "cover.salon_blind", "current_position").Int())
	}

	slow := client.OK("control_cover", `{"entity_id":"cover.hall_window","action":"open"}`)
	assert.Equal(t, "in_progress", slow.Get("status").Str)
	assert.Equal(t, "opening", stateOf(t, "cover.hall_window"))
	coreCall(t, "cover.stop_cover", "cover.hall_window")

	client.Fails("control_cover", `{"entity_id":"cover.salon_blind","action":"set_position"}`, fault.InvalidArgument, "position")
	client.Fails("control_cover", `{"entity_id":"cover.salon_blind","action":"open","position":20}`, fault.InvalidArgument, "set_position")
	client.Fails("control_cover", `{"entity_id":"cover.kitchen_window","action":"set_position","position":5}`, fault.InvalidArgument, "does not support")
}

func TestActivateScene(t *testing.T) {
	client := connect(t)
	coreCall(t, "light.turn_off", "light.office_desk,light.hall_lamp")
	client.Done("activate_scene", `{"entity_id":"Reading"}`)
	assert.EqualValues(t, 77, attributeOf(t, "light.office_desk", "brightness").Int())
	assert.EqualValues(t, 77, client.OK("get_state", `{"entity_id":"light.office_desk"}`).Get("attributes.brightness").Int())
	client.Done("activate_scene", `{"entity_id":"scene.fixed_lights"}`)
	assert.Equal(t, "on", stateOf(t, "light.hall_lamp"))
	client.Fails("activate_scene", `{"entity_id":"scene.raeding"}`, fault.NotFound, "scene.reading")
}

func TestSetValues(t *testing.T) {
	client := connect(t)
	for _, step := range []struct{ tool, entity, arguments, state string }{
		{"set_number_value", "number.pwm_1", `"value":0.25`, "0.25"},
		{"set_number_value", "number.volume", `"value":0`, "0.0"},
		{"set_number_value", "input_number.target_humidity", `"value":"55"`, "55.0"},
		{"select_entity_option", "select.speed", `"option":"Light Speed"`, "light_speed"},
		{"select_entity_option", "input_select.house_mode", `"option":1`, "1"},
		{"set_time_value", "time.time", `"value":"7:05"`, "07:05:00"},
		{"set_time_value", "input_datetime.wake_up", `"value":"06:30:15"`, "06:30:15"},
	} {
		client.Done(step.tool, fmt.Sprintf(`{"entity_id":%q,%s}`, step.entity, step.arguments))
		assert.Equal(t, step.state, stateOf(t, step.entity))
	}
	client.Fails("set_number_value", `{"entity_id":"input_number.target_humidity","value":61}`, fault.InvalidArgument, "30 to 60 %")
	client.Fails("set_number_value", `{"entity_id":"input_number.target_humidity","value":""}`, fault.InvalidArgument, "required")
	client.Fails("select_entity_option", `{"entity_id":"select.speed","option":"warp"}`, fault.InvalidArgument, "ludicrous_speed")
	client.Fails("set_time_value", `{"entity_id":"time.time","value":"25:00"}`, fault.InvalidArgument, "07:30")
	assert.Equal(t, "55.0", stateOf(t, "input_number.target_humidity"))
}

func TestPressButtonNeedsConfirming(t *testing.T) {
	client := connect(t)
	for _, button := range []string{"button.push", "input_button.doorbell"} {
		before := stateOf(t, button)
		client.Fails("press_button", fmt.Sprintf(`{"entity_id":%q,"confirmed":"false"}`, button), fault.ConfirmationRequired, button, "press")
		assert.Equal(t, before, stateOf(t, button))
		client.Done("press_button", fmt.Sprintf(`{"entity_id":%q,"confirmed":"true"}`, button))
		assert.NotEqual(t, before, stateOf(t, button))
	}
}

func TestControlSiren(t *testing.T) {
	client := connect(t)
	const siren = "siren.siren_with_all_features"
	client.Done("control_siren", `{"entity_id":"`+siren+`","action":"turn_off","confirmed":true}`)
	client.Fails("control_siren", `{"entity_id":"`+siren+`","action":"turn_on"}`, fault.ConfirmationRequired)
	client.Fails("control_siren", `{"entity_id":"`+siren+`","action":"turn_on","tone":"bell","confirmed":true}`, fault.InvalidArgument, "fire")
	client.Fails("control_siren", `{"entity_id":"siren.siren","action":"turn_on","duration":5,"confirmed":true}`, fault.InvalidArgument, "duration")
	assert.Equal(t, "off", stateOf(t, siren))
	client.Done("control_siren", `{"entity_id":"`+siren+`","action":"turn_on","tone":"fire","duration":5,"volume_level":0.5,"confirmed":true}`)
	assert.Equal(t, "on", stateOf(t, siren))
}

func TestRepeatingAWriteIsCompleteAtOnce(t *testing.T) {
	client := connect(t)
	for range 2 {
		client.Done("control_light", `{"entity_id":"light.bed_light","rgb_color":[200,100,50]}`)
		client.Done("call_service", serviceCall("light.turn_on", "light.kitchen_lights", `{"rgb_color":["255","0","0"]}`))
		client.Done("call_service", serviceCall("input_datetime.set_datetime", "input_datetime.wake_up", `{"time":"07:30"}`))
		client.Done("call_service", serviceCall("counter.reset", "counter.coffees", ""))
		client.Done("control_light", `{"entity_id":"light.hall_lamp","brightness_pct":0.1}`)
	}
	assert.EqualValues(t, 1, attributeOf(t, "light.hall_lamp", "brightness").Int())
	assert.EqualValues(t, 1, client.OK("get_state", `{"entity_id":"light.hall_lamp","attributes":["brightness_pct"]}`).Get("attributes.brightness_pct").Int())
}

func TestAGroupOrSceneIsNotCompleteWithoutItsMembers(t *testing.T) {
	client := connect(t)
	coreCall(t, "light.turn_off", "light.kitchen_group")
	misbehave(t, "light.kitchen_strip", object{"obeys": false})
	assert.Equal(t, "accepted", client.OK("turn_on", `{"entity_id":"light.kitchen_group"}`).Get("status").Str)

	misbehave(t, "light.kitchen_strip", object{"available": false})
	misbehave(t, "lock.side_door", object{"available": false})
	for missed, result := range map[string]gjson.Result{
		"light.kitchen_strip": client.OK("turn_off", `{"entity_id":"light.kitchen_group"}`),
		"lock.side_door":      client.OK("activate_scene", `{"entity_id":"scene.good_night"}`),
	} {
		assert.Equal(t, "partial", result.Get("status").Str)
		assert.Contains(t, result.Get("note").Str, missed)
	}
}
