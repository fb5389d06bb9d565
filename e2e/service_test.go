//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
)

func serviceCall(service, entity, data string) string {
	domain, name, _ := strings.Cut(service, ".")
	return fmt.Sprintf(`{"domain":%q,"service":%q,"target":{"entity_id":%q},"data":%s,"confirmed":true}`, domain, name, entity, cmp.Or(data, "null"))
}

// Each step is checked at a path in Core's state object. The steps of one entity follow on from each other.
func TestEveryAllowedServiceWorks(t *testing.T) {
	client := connect(t)
	const (
		player = "media_player.lounge_room"
		vacuum = "vacuum.demo_vacuum_0_ground_floor"
		heater = "water_heater.demo_water_heater_celsius"
		mower  = "lawn_mower.my_lawn_mower"
		fan    = "fan.living_room_fan"
		blind  = "cover.salon_blind"
		tilt   = "attributes.current_tilt_position"
	)
	tried := map[string]bool{}
	for _, step := range []struct{ service, entity, data, path, want string }{
		{"light.turn_on", "light.corner", `{"brightness":9}`, "attributes.brightness", "9"},
		{"light.turn_on", "light.corner", `{"brightness_step":10}`, "attributes.brightness", "19"},
		{"light.toggle", "light.corner", "", "state", "off"},
		{"light.turn_off", "light.corner", `{"transition":1}`, "state", "off"},
		{"switch.turn_on", "switch.p1", "", "state", "on"},
		{"switch.toggle", "switch.p1", "", "state", "off"},
		{"switch.turn_off", "switch.p1", "", "state", "off"},
		{"input_boolean.turn_on", "input_boolean.guests", "", "state", "on"},
		{"input_boolean.toggle", "input_boolean.guests", "", "state", "off"},
		{"input_boolean.turn_off", "input_boolean.guests", "", "state", "off"},
		{"fan.turn_on", fan, "", "state", "on"},
		{"fan.set_percentage", fan, `{"percentage":"33"}`, "attributes.percentage", "33"},
		{"fan.set_preset_mode", fan, `{"preset_mode":"Sleep"}`, "attributes.preset_mode", "sleep"},
		{"fan.toggle", fan, "", "state", "off"},
		{"fan.turn_off", fan, "", "state", "off"},
		{"climate.turn_off", "climate.heatpump", "", "state", "off"},
		{"climate.turn_on", "climate.heatpump", "", "state", "heat"},
		{"climate.set_hvac_mode", "climate.hvac", `{"hvac_mode":"heat"}`, "state", "heat"},
		{"climate.set_temperature", "climate.hvac", `{"temperature":23}`, "attributes.temperature", "23"},
		{"climate.set_fan_mode", "climate.hvac", `{"fan_mode":"auto_high"}`, "attributes.fan_mode", "auto_high"},
		{"climate.set_preset_mode", "climate.ecobee", `{"preset_mode":"away"}`, "attributes.preset_mode", "away"},
		{"media_player.turn_off", player, "", "state", "off"},
		{"media_player.turn_on", player, "", "state", "playing"},
		{"media_player.media_pause", player, "", "state", "paused"},
		{"media_player.media_play", player, "", "state", "playing"},
		{"media_player.select_source", player, `{"source":"youtube"}`, "attributes.source", "youtube"},
		{"media_player.volume_set", "media_player.kitchen", `{"volume_level":0.5}`, "attributes.volume_level", "0.5"},
		{"media_player.volume_up", "media_player.kitchen", "", "attributes.volume_level", "0.6"},
		{"media_player.volume_down", "media_player.kitchen", "", "attributes.volume_level", "0.5"},
		{"media_player.volume_mute", "media_player.kitchen", `{"is_volume_muted":"true"}`, "attributes.is_volume_muted", "true"},
		{"media_player.media_stop", "media_player.kitchen", "", "state", "off"},
		{"scene.turn_on", "scene.fixed_lights", "", "attributes.friendly_name", "Fixed Lights"},
		{"input_text.set_value", "input_text.note", `{"value":"{\"a\":1}"}`, "state", `{"a":1}`},
		{"input_text.set_value", "input_text.note", `{"value":""}`, "state", ""},
		{"input_number.set_value", "input_number.target_humidity", `{"value":40}`, "state", "40.0"},
		{"input_number.increment", "input_number.target_humidity", "", "state", "41.0"},
		{"input_number.decrement", "input_number.target_humidity", "", "state", "40.0"},
		{"input_select.select_option", "input_select.house_mode", `{"option":"home"}`, "state", "Home"},
		{"input_select.select_next", "input_select.house_mode", "", "state", "Away"},
		{"input_select.select_previous", "input_select.house_mode", `{"cycle":false}`, "state", "Home"},
		{"humidifier.turn_off", "humidifier.hygrostat", "", "state", "off"},
		{"humidifier.turn_on", "humidifier.hygrostat", "", "state", "on"},
		{"humidifier.set_humidity", "humidifier.hygrostat", `{"humidity":42}`, "attributes.humidity", "42"},
		{"humidifier.set_mode", "humidifier.hygrostat", `{"mode":"eco"}`, "attributes.mode", "eco"},
		{"water_heater.turn_off", heater, "", "state", "off"},
		{"water_heater.turn_on", heater, "", "state", "eco"},
		{"water_heater.set_temperature", heater, `{"temperature":50}`, "attributes.temperature", "50"},
		{"water_heater.set_operation_mode", heater, `{"operation_mode":"gas"}`, "state", "gas"},
		{"vacuum.start", vacuum, "", "state", "cleaning"},
		{"vacuum.pause", vacuum, "", "state", "paused"},
		{"vacuum.clean_spot", vacuum, "", "state", "cleaning"},
		{"vacuum.stop", vacuum, "", "state", "idle"},
		{"vacuum.locate", vacuum, "", "state", "idle"},
		{"vacuum.return_to_base", vacuum, "", "state", "returning"},
		{"weather.get_forecasts", "weather.demo_weather_south", `{"type":"daily"}`, "state", "sunny"},
		{"timer.start", "timer.tea", `{"duration":"00:10:00"}`, "state", "active"},
		{"timer.change", "timer.tea", `{"duration":-60}`, "state", "active"},
		{"timer.pause", "timer.tea", "", "state", "paused"},
		{"timer.finish", "timer.tea", "", "state", "idle"},
		{"timer.start", "timer.tea", "", "state", "active"},
		{"timer.cancel", "timer.tea", "", "state", "idle"},
		{"counter.set_value", "counter.coffees", `{"value":3}`, "state", "3"},
		{"counter.increment", "counter.coffees", "", "state", "4"},
		{"counter.decrement", "counter.coffees", "", "state", "3"},
		{"counter.reset", "counter.coffees", "", "state", "0"},
		{"input_datetime.set_datetime", "input_datetime.wake_up", `{"time":"08:15"}`, "state", "08:15:00"},
		{"date.set_value", "date.date", `{"date":"2027-03-04"}`, "state", "2027-03-04"},
		{"time.set_value", "time.time", `{"time":"13:14:15"}`, "state", "13:14:15"},
		{"datetime.set_value", "datetime.date_and_time", `{"datetime":"2027-01-02T10:00:00"}`, "state", "2027-01-02T09:00:00+00:00"},
		{"lawn_mower.start_mowing", mower, "", "state", "mowing"},
		{"lawn_mower.pause", mower, "", "state", "paused"},
		{"lawn_mower.stop", mower, "", "state", "idle"},
		{"lawn_mower.dock", mower, "", "state", "returning"},
		{"cover.set_cover_tilt_position", blind, `{"tilt_position":30}`, tilt, "30"},
		{"cover.stop_cover_tilt", blind, "", tilt, "30"},
		{"cover.open_cover_tilt", blind, "", tilt, "100"},
		{"cover.close_cover_tilt", blind, "", tilt, "0"},
		{"cover.toggle_cover_tilt", blind, "", tilt, "100"},
	} {
		if tried[step.service] = true; step.service == "lawn_mower.stop" && isOldestCore(t) {
			client.Fails("call_service", serviceCall(step.service, step.entity, step.data), fault.NotFound, step.service)
			continue
		}
		status := "completed"
		if step.service == "vacuum.locate" {
			status = "accepted" // it only makes a sound
		}
		result := client.OK("call_service", serviceCall(step.service, step.entity, step.data))
		assert.Equal(t, status, result.Get("status").Str, "%s: %s", step.service, result.Raw)
		assert.Equal(t, step.want, coreGet(t, "/api/states/"+step.entity).Get(step.path).String(), step.service)
	}
	for domain, services := range guard.Allowlist() {
		for _, service := range services {
			assert.True(t, tried[domain+"."+service], "%s.%s is allowed but not tried", domain, service)
		}
	}
}

func TestCallServiceTakesJSONSentAsText(t *testing.T) {
	client := connect(t)
	client.Done("call_service", `{"domain":" Light","service":"TURN_ON","target":"{\"entity_id\":\"[\\\"light.hall_lamp\\\"]\"}","data":"{\"brightness\":9}"}`)
	assert.EqualValues(t, 9, attributeOf(t, "light.hall_lamp", "brightness").Int())
	client.Done("call_service", `{"domain":"light","service":"light.turn_off","target":{"entity_id":"light.hall_lamp, Light.Corner"},"data":""}`)
	assert.Equal(t, "off", stateOf(t, "light.hall_lamp"))

	client.Done("call_service", serviceCall("light.turn_on", "light.bed_light", `{"rgb_color":"255, 0, 0","effect":" ","hs_color":[]}`))
	assert.JSONEq(t, "[255,0,0]", attributeOf(t, "light.bed_light", "rgb_color").Raw)
	client.Fails("call_service", serviceCall("input_text.set_value", "input_text.note", `{"value":{"a":1}}`), fault.InvalidArgument, "text")

	// Once decoded it is checked and judged like any other.
	client.Fails("call_service", serviceCall("light.turn_on", "light.hall_lamp", `"{\"brightness\":999}"`), fault.InvalidArgument, "0 to 255")
	client.Fails("call_service", serviceCall("light.turn_on", "light.hall_lamp", `"{\"area_id\":\"office\"}"`), fault.InvalidArgument, "area_id")
}

func TestCallServiceRefusals(t *testing.T) {
	client := connect(t)
	commands := misbehave(t, "light.hall_lamp", nil)
	for service, reason := range map[string]string{
		"lock.unlock":                      "control_lock",
		"cover.open_cover":                 "control_cover",
		"homeassistant.restart":            "administers",
		"homeassistant.turn_on":            "any kind of entity",
		"scene.apply":                      "any action",
		"script.turn_on":                   "run_script",
		"alarm_control_panel.alarm_disarm": "alarm",
		"camera.snapshot":                  "Camera",
		"testhome.misbehave":               "not on the list",
		"light.trun_on":                    "turn_on",
	} {
		client.Fails("call_service", serviceCall(service, "light.hall_lamp", ""), fault.Forbidden, reason)
	}
	for data, phrase := range map[string]string{
		`{"brightnes":40}`:                     "Did you mean brightness?",
		`{"entity_id":"all"}`:                  "entity_id",
		`{"profile":[{"label_id":"night"}]}`:   "label_id",
		`{"brightness":10,"brightness_pct":5}`: "Home Assistant refused",
		`[1]`:                                  "JSON object",
	} {
		client.Fails("call_service", serviceCall("light.turn_on", "light.hall_lamp", data), fault.InvalidArgument, phrase)
	}
	client.Fails("call_service", serviceCall("switch.turn_on", "light.hall_lamp", ""), fault.InvalidArgument, "switch")
	client.Fails("call_service", serviceCall("light.turn_on", "light.hall_lamp,light.nowhere", ""), fault.NotFound)
	client.Fails("call_service", serviceCall("light.turn_on", "all", ""), fault.NotFound)
	client.Fails("call_service", serviceCall("fan.set_percentage", "fan.ceiling_fan", ""), fault.InvalidArgument, "needs percentage")
	client.Fails("call_service", serviceCall("input_text.set_value", "input_text.note", `{"value":"far longer than twenty characters"}`), fault.InvalidArgument, "20")
	client.Fails("call_service", `{"domain":"light","service":"turn_on","target":{"area_id":"hall"}}`, fault.InvalidArgument, "entity_id")
	client.Fails("call_service", `{"domain":"light","service":"turn_on","target":{"entity_id":[]}}`, fault.InvalidArgument, "required")
	assert.Zero(t, commands())
}
