// Package sprinklers holds the tools for irrigation. Package irrigation does the watering.
package sprinklers

import (
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/irrigation"
	"hearthgate/pkg/search"
	"hearthgate/pkg/tool"
)

type family struct{ engine *irrigation.Engine }

// Family declares the tools.
func Family(engine *irrigation.Engine) tool.Family {
	f := family{engine}
	spec := func(risk tool.Risk) func(name, title, doc string) tool.Spec {
		return func(name, title, doc string) tool.Spec {
			return tool.Spec{Name: name, Title: title, Doc: doc, Risk: risk}
		}
	}
	read, destructive := spec(tool.Read), spec(tool.Destructive)
	return tool.Family{Name: "irrigation", Title: "Irrigation", IsOn: func() bool { return len(engine.Zones()) > 0 }, Tools: []*tool.Tool{
		tool.New(read("get_sprinkler_summary", "Summarise the irrigation", "Tells whether the garden is being watered, which zone, and when it is next."), f.summary),
		tool.New(read("list_sprinkler_zones", "List irrigation zones", "Lists the watering zones, with their ids, state and last watering."), f.listZones),
		tool.New(read("get_sprinkler_configuration", "Read the irrigation settings", "Gives the limits, the cut-off, and the controllers' settings for each zone."), f.configuration),
		tool.New(read("get_sprinkler_capabilities", "List what the controllers can do", "Tells what each irrigation controller can and cannot do or report."), f.capabilities),
		tool.New(read("get_sprinkler_command_status", "Check the watering run", "Gives the last command, and the run with its time left and its queue."), f.commandStatus),
		tool.New(read("get_sprinkler_controller_diagnostics", "Check the controllers", "Gives each irrigation controller's link, firmware, signal, rain sensor and flow."), f.diagnostics),
		tool.New(read("get_sprinkler_history", "Get past watering", "Lists when each zone was watered, for how long and by what, newest first."), f.history),
		tool.New(read("get_sprinkler_weather_and_decisions", "Explain skipped watering", "Tells why scheduled watering was skipped, shortened or lengthened, and the forecast's thresholds."), f.decisions),
		tool.New(read("list_sprinkler_schedules", "List the controllers' schedules", "Lists the watering schedules kept in the controllers, which are read-only."), f.nativeSchedules),
		tool.New(read("get_sprinkler_upcoming_runs", "List coming watering", "Lists the next week's watering, by our schedule and by the controllers' own."), f.upcoming),
		tool.New(tool.Spec{Name: "refresh_sprinkler", Title: "Poll the controllers", Risk: tool.Write, Idempotent: true, Doc: "Has the irrigation controllers polled now."}, f.refresh),

		tool.New(destructive("run_sprinkler_zone", "Water a zone", "Waters one zone of the lawn or garden for some minutes."), f.runZone),
		tool.New(destructive("run_sprinkler_zone_exact", "Water a zone, to the second", "Waters one zone for some seconds."), f.runZoneExact),
		tool.New(destructive("run_sprinkler_sequence", "Water several zones", "Waters zones in turn, for 3 hours at most in all."), f.runSequence),
		tool.New(destructive("run_sprinkler_sequence_exact", "Water several zones, to the second", "Waters zones in turn, each for some seconds."), f.runSequenceExact),
		tool.New(destructive("pause_sprinklers", "Pause watering", "Pauses the run, and keeps its time left and its queue for 12 hours."), f.pause),
		tool.New(destructive("resume_sprinklers", "Resume watering", "Goes on with a paused run."), f.resume),
		tool.New(destructive("skip_sprinkler_zone", "Skip a zone", "Ends the current zone, and goes on to the next."), f.skip),
		tool.New(tool.Spec{Name: "stop_sprinklers", Title: "Stop all watering", Risk: tool.Write, Idempotent: true, IsBrake: true, Doc: "Stops all watering, whatever began it, and drops the queue."}, f.stop),

		tool.New(read("get_sprinkler_schedule", "Read the watering schedule", "Gives Hearthgate's own watering schedule, its next 14 days and its hash."), f.getSchedule),
		tool.New(read("preview_sprinkler_schedule_update", "Preview a watering schedule", "Checks a change of the watering schedule, and saves nothing."), f.previewSchedule),
		tool.New(tool.Spec{
			Name: "update_sprinkler_schedule", Title: "Change the watering schedule", Risk: tool.Destructive, Edits: true,
			Doc: "Adds, changes or removes zones' watering times. Zones with one start_time run in turn.",
		}, f.updateSchedule),
	}}
}

// sees is false of a zone whose entity is hidden from the client. One that has left the home is for those who see all.
func sees(call *tool.Call, z irrigation.Zone) bool {
	return call.Home.ByKey(z.Key) != nil || !call.Home.Narrowed()
}

func (f family) zones(call *tool.Call) ([]irrigation.Zone, error) {
	zones := slices.DeleteFunc(slices.Clone(f.engine.Zones()), func(z irrigation.Zone) bool { return !sees(call, z) })
	if len(zones) == 0 {
		return nil, fault.New(fault.NotFound, "There are no irrigation zones.").WithHint("The owner confirms them on Hearthgate's Irrigation page.")
	}
	return zones, nil
}

func nameOf(call *tool.Call, z irrigation.Zone) string {
	if e := call.Home.ByKey(z.Key); e != nil {
		return fault.Shorten(e.Name, 80)
	}
	return fault.Shorten(z.Name, 80)
}

// find takes a zone's id, its number, or its entity's id or name.
func (f family) find(call *tool.Call, ref string) (irrigation.Zone, error) {
	zones, err := f.zones(call)
	if err != nil {
		return irrigation.Zone{}, err
	}
	number := strings.TrimLeft(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(ref)), "zone"), "-_ ")
	var named []irrigation.Zone
	var choices []string
	for _, z := range zones {
		if z.ID() == "zone-"+number {
			return z, nil
		}
		if e := call.Home.ByKey(z.Key); e != nil && (e.ID == ref || call.Home.Called(e, ref) || search.Key(e.Name) == search.Key(ref)) {
			named = append(named, z)
		}
		choices = append(choices, z.ID()+" ("+nameOf(call, z)+")")
	}
	if len(named) != 1 {
		return irrigation.Zone{}, home.NoSuch("zone", ref, nil).WithHint("There are: %s.", fault.List(choices))
	}
	return named[0], nil
}

// fact is a value with what it rests on, or null with the reason.
type fact struct {
	Value    any                 `json:"value"`
	Evidence irrigation.Evidence `json:"evidence,omitempty"`
	Note     string              `json:"note,omitempty"`
	Reason   string              `json:"reason,omitempty"`
}

func unknown(reason string) fact { return fact{Reason: reason} }

// controllers gives one zone of each controller.
func controllers(zones []irrigation.Zone) (first []irrigation.Zone) {
	for _, z := range zones {
		if !slices.ContainsFunc(first, func(other irrigation.Zone) bool { return other.Controller == z.Controller }) {
			first = append(first, z)
		}
	}
	return first
}

// controller names one in a result.
type controller struct {
	Kind  string   `json:"controller"`
	Zones []string `json:"zones"`
}

func controllerOf(z irrigation.Zone, zones []irrigation.Zone) controller {
	c := controller{Kind: z.Kind.Traits().Title}
	for _, other := range zones {
		if other.Controller == z.Controller {
			c.Zones = append(c.Zones, other.ID())
		}
	}
	return c
}
