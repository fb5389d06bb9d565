// Package guard decides what a client may cause and what it may see.
//
// A list of allowed services is no boundary by itself, as a scene or a relay can
// unlock a door. So Judge follows each action to the entities that it reaches,
// whichever tool it came from. docs/security.md says what it cannot see.
package guard

import (
	"slices"
	"strings"
)

// allowlist is what call_service may call.
var allowlist = map[string][]string{
	"climate":        {"turn_on", "turn_off", "set_temperature", "set_hvac_mode", "set_fan_mode", "set_preset_mode"},
	"counter":        {"increment", "decrement", "reset", "set_value"},
	"cover":          {"open_cover_tilt", "close_cover_tilt", "stop_cover_tilt", "toggle_cover_tilt", "set_cover_tilt_position"},
	"date":           {"set_value"},
	"datetime":       {"set_value"},
	"fan":            {"turn_on", "turn_off", "toggle", "set_percentage", "set_preset_mode"},
	"humidifier":     {"turn_on", "turn_off", "set_humidity", "set_mode"},
	"input_boolean":  {"turn_on", "turn_off", "toggle"},
	"input_datetime": {"set_datetime"},
	"input_number":   {"set_value", "increment", "decrement"},
	"input_select":   {"select_option", "select_next", "select_previous"},
	"input_text":     {"set_value"},
	"lawn_mower":     {"start_mowing", "pause", "stop", "dock"},
	"light":          {"turn_on", "turn_off", "toggle"},
	"media_player": {
		"turn_on", "turn_off", "media_play", "media_pause", "media_stop",
		"volume_set", "volume_up", "volume_down", "volume_mute", "select_source",
	},
	"scene":        {"turn_on"},
	"switch":       {"turn_on", "turn_off", "toggle"},
	"time":         {"set_value"},
	"timer":        {"start", "pause", "cancel", "finish", "change"},
	"vacuum":       {"start", "pause", "stop", "return_to_base", "locate", "clean_spot"},
	"water_heater": {"turn_on", "turn_off", "set_temperature", "set_operation_mode"},
}

// exclusions gives the reason for the services that are left out on purpose.
// Each key lists services or whole domains; a service's own entry comes first.
var exclusions = index(map[string]string{
	"lock":                      "Use control_lock.",
	"cover":                     "Use control_cover.",
	"siren":                     "Use control_siren.",
	"button input_button.press": "Use press_button.",
	"number.set_value":          "Use set_number_value.",
	"select":                    "Use select_entity_option.",
	"notify":                    "Use send_mobile_notification.",

	"homeassistant.turn_on homeassistant.turn_off homeassistant.toggle": "It reaches any kind of entity. Use turn_on, turn_off or control_entities.",

	"alarm_control_panel hubitat.set_hsm":                                    "It controls an alarm.",
	"camera image image_processing ai_task":                                  "Camera images are never offered.",
	"script automation scene.apply scene.create conversation intent":         "It can run any action, unlocking included.",
	"shell_command rest_command python_script pyscript command_line":         "It runs arbitrary commands.",
	"mqtt zha zwave_js remote.send_command vacuum.send_command hubitat":      "It sends raw commands to devices.",
	"homeassistant hassio backup recorder logger system_log update frontend": "It administers Home Assistant or its host.",
	"valve": "It opens or shuts water or gas.",
})

func index(grouped map[string]string) map[string]string {
	reasons := map[string]string{}
	for names, reason := range grouped {
		for name := range strings.FieldsSeq(names) {
			reasons[name] = reason
		}
	}
	return reasons
}

// Exclusion says why call_service may not call a service, or is "" if it may.
func Exclusion(domain, service string) string {
	if slices.Contains(allowlist[domain], service) {
		return ""
	}
	for _, name := range []string{domain + "." + service, domain} {
		if reason, listed := exclusions[name]; listed {
			return reason
		}
	}
	if service == "reload" {
		return exclusions["homeassistant"]
	}
	return "It is not on the list of services reviewed as safe."
}

// Allowlist returns a copy of what call_service may call, by domain.
func Allowlist() map[string][]string {
	copied := make(map[string][]string, len(allowlist))
	for domain, services := range allowlist {
		copied[domain] = slices.Clone(services)
	}
	return copied
}
