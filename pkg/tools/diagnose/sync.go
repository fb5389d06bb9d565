package diagnose

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"hearthgate/pkg/diagnostics/capability"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/tool"
)

type syncOutput struct {
	Status       string         `json:"status"`
	Counts       map[string]int `json:"counts,omitempty"`
	Baseline     string         `json:"baseline_core_version"`
	Moved        string         `json:"baseline_moved_at,omitempty"`
	Acknowledged string         `json:"acknowledged_at,omitempty"`
	Checked      string         `json:"last_checked,omitempty"`
	Columns      []string       `json:"columns,omitempty"`
	Drift        tool.Rows      `json:"drift"`
	tool.Page
}

func (f family) sync(ctx context.Context, call *tool.Call, in struct{ tool.Cursor }) (out syncOutput, err error) {
	s, failure := f.engine.Capabilities.Check(ctx)
	out = syncOutput{Status: "in_sync", Baseline: s.Core, Moved: timeOf(call, s.Moved), Acknowledged: timeOf(call, s.Acknowledged), Checked: timeOf(call, s.Checked), Counts: map[string]int{}}
	for _, d := range s.Drift {
		out.Counts[d.Change]++
	}
	out.Drift, out.Page, err = tool.Paginate(s.Drift, in.Cursor, 50, func(d capability.Drift) string { return d.Service }, func(d capability.Drift) any {
		return []any{fault.Shorten(d.Service, 100), d.Change, map[bool]string{true: fault.Shorten(d.Fields(), 300)}[d.Change == "changed"], Affected(d.Service), timeOf(call, d.Since)}
	})
	if len(s.Drift) > 0 {
		out.Status, out.Columns = "drift_detected", []string{"service", "change", "fields", "affected_tools", "since"}
		out.Note = tool.Sentences(out.Note, "A * marks a required field. No new service becomes a tool. The owner can acknowledge these on Hearthgate's Diagnostics page.")
	}
	if failure != nil {
		out.Status = map[bool]string{true: "starting", false: "error"}[s.Checked.IsZero() && call.Home == nil]
		out.Note = tool.Sentences(fault.From(failure).Message, "This is as of the last check.")
	}
	return out, err
}

// Callers gives the services that each tool calls. Any domain means one that call_service may call.
var Callers = map[string]string{
	"turn_on":          "*.turn_on",
	"turn_off":         "*.turn_off",
	"control_entities": "*.turn_on *.turn_off *.toggle cover.open_cover cover.close_cover",
	"control_light":    "light.turn_on light.turn_off light.toggle", "control_cover": "cover.*", "control_lock": "lock.*", "control_siren": "siren.*", "control_valve": "valve.*",
	"control_remote": "remote.turn_on remote.turn_off remote.send_command", "activate_scene": "scene.turn_on", "run_script": "script.turn_on", "arm_alarm": "alarm_control_panel.alarm_arm_*",
	"set_number_value": "number.set_value input_number.set_value", "select_entity_option": "select.select_option input_select.select_option",
	"set_time_value": "time.set_value input_datetime.set_datetime", "press_button": "button.press input_button.press",
	"set_climate_temperature": "climate.set_temperature", "set_climate_mode": "climate.set_hvac_mode", "set_climate_fan_mode": "climate.set_fan_mode",
	"set_climate_preset_mode": "climate.set_preset_mode", "set_nest_fan_timer": "nest.set_fan_timer",
	"apply_temperature_preset": "climate.set_temperature", "get_schedule": "schedule.get_schedule",
	"reload_integration": "homeassistant.reload_config_entry",
	"refresh_sprinkler":  "homeassistant.update_entity", "resume_thermostat_schedule": "automation.turn_on automation.trigger",
	"add_todo_item": "todo.add_item", "update_todo_item": "todo.update_item", "remove_todo_item": "todo.remove_item",
	"control_media_player": "media_player.*", "play_media": "media_player.play_media", "speak_text": "tts.speak", "show_dashboard_on_cast": "cast.show_lovelace_view",
	"control_vacuum": "vacuum.start vacuum.pause vacuum.stop vacuum.return_to_base vacuum.locate", "set_vacuum_fan_speed": "vacuum.set_fan_speed",
	"clean_vacuum_rooms": "vacuum.clean_area dreame_vacuum.vacuum_clean_segment xiaomi_miio.vacuum_clean_segment sharkiq.clean_room",
	"enable_automation":  "automation.turn_on", "disable_automation": "automation.turn_off", "trigger_automation": "automation.trigger",
	"run_sprinkler_zone": "rachio.start_watering rainbird.start_irrigation hydrawise.start_watering rainmachine.start_zone wyzeapi.run_sprinkler_zone valve.open_valve timer.start homeassistant.save_persistent_states",
	"stop_sprinklers":    "rainmachine.stop_zone wyzeapi.stop_sprinkler valve.close_valve",
}

// Affected lists the tools that call a service.
func Affected(name string) []string {
	domain, service, _ := strings.Cut(name, ".")
	affected := slices.DeleteFunc(slices.Sorted(maps.Keys(Callers)), func(tool string) bool {
		return !slices.ContainsFunc(strings.Fields(Callers[tool]), func(pattern string) bool {
			matches, _ := path.Match(pattern, name) // the patterns are ours
			return matches && (pattern[0] != '*' || guard.IsListed(domain, service))
		})
	})
	if guard.IsListed(domain, service) {
		affected = append(affected, "call_service")
	}
	return affected
}
