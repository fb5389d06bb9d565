// Package thermostats holds the tools for heating and cooling schedules, and their presets.
//
// A thermostat's schedule is a schedule helper whose blocks carry temperatures, and an automation that passes them on.
// Both live in Home Assistant, so the heating keeps its times whether or not Hearthgate runs.
package thermostats

import (
	"hearthgate/pkg/edit"
	"hearthgate/pkg/tool"
)

type family struct{ editor *edit.Editor }

// Family declares the tools.
func Family(editor *edit.Editor) tool.Family {
	f, climate := family{editor}, []string{"climate"}
	return tool.Family{Name: "thermostats", Title: "Thermostat schedules", Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "get_thermostat_summary", Title: "Summarise the thermostats", Risk: tool.Read, Needs: climate,
			Doc: "Gives each thermostat's state, what its schedule wants now, and whether anyone is home.",
		}, f.summary),
		tool.New(tool.Spec{
			Name: "list_thermostat_schedules", Title: "List heating schedules", Risk: tool.Read, Needs: climate,
			Doc: "Lists which thermostats follow a schedule.",
		}, f.list),
		tool.New(tool.Spec{
			Name: "get_thermostat_schedule", Title: "Read a heating schedule", Risk: tool.Read, Needs: climate,
			Doc: "Gives a thermostat's weekly schedule.",
		}, f.get),
		tool.New(tool.Spec{
			Name: "update_thermostat_schedule", Title: "Set a heating schedule", Risk: tool.Write, Edits: true, Idempotent: true, Needs: climate,
			Doc: "Sets the times given in a thermostat's weekly heating or cooling schedule, and leaves the rest. Sets one up if there is none.",
		}, f.update),
		tool.New(tool.Spec{
			Name: "get_temperature_presets", Title: "List temperature presets", Risk: tool.Read, Needs: climate,
			Doc: "Lists the named temperatures, such as Sleep or Comfort, with their use in schedules.",
		}, f.listPresets),
		tool.New(tool.Spec{
			Name: "update_temperature_preset", Title: "Set a temperature preset", Risk: tool.Write, Edits: true, Idempotent: true, Needs: climate,
			Doc: "Makes or changes a named temperature, also in every schedule that uses it.",
		}, f.updatePreset),
		tool.New(tool.Spec{
			Name: "apply_temperature_preset", Title: "Apply a temperature preset", Risk: tool.Write, Idempotent: true, Needs: climate,
			Doc: "Sets thermostats to a named temperature until their schedule's next block.",
		}, f.apply),
		tool.New(tool.Spec{
			Name: "resume_thermostat_schedule", Title: "Go back to the schedule", Risk: tool.Write, Idempotent: true, Needs: climate,
			Doc: "Sets thermostats to what their schedule wants now, and has them follow it again.",
		}, f.resume),
	}}
}
