package guard

import (
	"cmp"
	"slices"
	"strings"

	"hearthgate/pkg/guard/effects"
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
	"weather":      {"get_forecasts"},
	"water_heater": {"turn_on", "turn_off", "set_temperature", "set_operation_mode"},
}

// exclusions gives the reason for the services that are left out on purpose, and that the owner may add.
var exclusions = effects.ByService(map[string]string{
	"lock":                      "Use control_lock.",
	"cover":                     "Use control_cover.",
	"siren":                     "Use control_siren.",
	"button input_button.press": "Use press_button.",
	"number.set_value":          "Use set_number_value.",
	"select":                    "Use select_entity_option.",
	"notify":                    "Use send_mobile_notification.",
	"script":                    "Use run_script.",
	"alarm_control_panel":       "Use arm_alarm.",

	"homeassistant.turn_on homeassistant.turn_off homeassistant.toggle": "It reaches any kind of entity. Use turn_on, turn_off or control_entities.",

	"automation scene.apply scene.create": "It can run any action, unlocking included.",
	"valve":                               "It opens or shuts water or gas. Use control_valve.",
	"media_player vacuum calendar todo tts remote.turn_on remote.turn_off": "A tool of its own does that, if any does: find_tools finds it.",
})

// unaddable gives the reason for the services that a script of the owner's may use, but that no client may fill in.
var unaddable = effects.ByService(map[string]string{
	"camera image image_processing ai_task": "Camera images are never offered.",
	"conversation intent":                   "It can run any action, unlocking included.",
	"backup recorder logbook logger system_log update frontend group homeassistant":                                      "It administers Home Assistant or its host.",
	"mqtt zha zwave_js matter deconz knx modbus homematic rfxtrx rflink hubitat remote.send_command vacuum.send_command": "It sends raw commands to devices.",
})

// NeverOffered says why not even the owner can let call_service call a service, or is "".
func NeverOffered(domain, service string) string {
	switch {
	case domain == "homeassistant" && exclusions(domain, service) != "":
		return ""
	case domain == "notify" && (strings.HasPrefix(service, "mobile_app") || service == "notify" || service == "persistent_notification"),
		domain == "persistent_notification":
		return "It could command a phone, or pose as a request for approval. Use send_mobile_notification."
	case strings.HasPrefix(service, "reload") && (domain != "script" || service == "reload"):
		return unaddable("homeassistant", service)
	case service == "send_text_command":
		return unaddable("conversation", service)
	}
	return cmp.Or(effects.WhyBarred(domain, service), unaddable(domain, service))
}

// Exclusion says why call_service may not call a service, or is "" if it may.
func (r *Rules) Exclusion(domain, service string) string {
	if IsListed(domain, service) {
		return ""
	}
	if reason := NeverOffered(domain, service); reason != "" || r.Services[domain+"."+service] != "" {
		return reason
	}
	return cmp.Or(exclusions(domain, service), "It is not on the list of services reviewed as safe. The owner can add it.")
}

// typed marks what tools other than call_service send. A saved config may use these as it may the allowlist.
var typed = effects.ByService(map[string]string{
	"lock cover siren select script button.press input_button.press number.set_value alarm_control_panel":                                      "yes",
	"homeassistant.turn_on homeassistant.turn_off homeassistant.toggle":                                                                        "yes",
	"automation.turn_on automation.turn_off automation.toggle automation.trigger":                                                              "yes",
	"valve remote.turn_on remote.turn_off vacuum.set_fan_speed vacuum.clean_area calendar.create_event todo.remove_item schedule.get_schedule": "yes",
	"media_player.media_next_track media_player.media_previous_track media_player.media_seek media_player.repeat_set media_player.shuffle_set": "yes",
	"media_player.join media_player.unjoin cast.show_lovelace_view nest.set_fan_timer":                                                         "yes",
	"dreame_vacuum.vacuum_clean_segment xiaomi_miio.vacuum_clean_segment sharkiq.clean_room":                                                   "yes",
	"todo.add_item todo.update_item todo.get_items calendar.get_events weather.get_forecasts tts.speak":                                        "yes",
})

// savesFreely reports whether a step's service needs no approval as such. Its effects are judged all the same.
func (r *Rules) savesFreely(e effects.Effect) bool {
	domain, service, _ := strings.Cut(e.Service, ".")
	toPhone := strings.HasPrefix(service, "mobile_app_") || service == "send_message"
	return IsListed(domain, service) || r.Services[e.Service] == Ordinary || e.OnlyTells && toPhone || typed(domain, service) != "" && service != "reload"
}

// IsListed reports whether a service is on the allowlist that every home has.
func IsListed(domain, service string) bool { return slices.Contains(allowlist[domain], service) }

// Allowlist returns a copy of what call_service may call, by domain.
func Allowlist() map[string][]string {
	copied := make(map[string][]string, len(allowlist))
	for domain, services := range allowlist {
		copied[domain] = slices.Clone(services)
	}
	return copied
}
