package thermostats

import (
	"cmp"
	"context"
	"slices"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// isResting is true of a thermostat that no temperature applies to just now. Setting one would switch some on.
func isResting(p pair) bool {
	return slices.Contains([]string{"off", "fan_only", "dry", home.Unavailable}, p.climate.State().Value)
}

// working splits off the thermostats that are resting, and says so.
func working(chosen []pair) (active []pair, note string) {
	var resting []string
	for _, p := range chosen {
		if isResting(p) {
			resting = append(resting, p.climate.ID+" ("+p.climate.State().Value+")")
		} else {
			active = append(active, p)
		}
	}
	if len(resting) > 0 {
		note = "Left as they are, as they neither heat nor cool: " + fault.List(resting) + "."
	}
	return active, note
}

type applyInput struct {
	Target string `json:"target" max:"255" jsonschema:"A thermostat, an area or all."`
	Preset string `json:"preset" max:"60"`
}

func (f family) apply(ctx context.Context, call *tool.Call, in applyInput) (tool.Outcome, error) {
	chosen, err := f.choose(ctx, call, in.Target)
	if err != nil {
		return tool.Outcome{}, err
	}
	all, _, err := f.presets(ctx, call)
	if err != nil {
		return tool.Outcome{}, err
	}
	named, err := all.find(in.Preset)
	if err != nil {
		return tool.Outcome{}, err
	}
	active, note := working(chosen)
	if len(active) == 0 {
		return tool.Outcome{}, fault.New(fault.Conflict, "Nothing was set. %s", note).WithHint("set_climate_mode turns one on.")
	}
	var actions []action.Action
	for _, p := range active {
		state, wanted := p.climate.State(), *temperatureIn(named.data, "temperature", call.Home.TemperatureUnit(p.climate))
		data := action.Data{"temperature": wanted}
		if low, hasRange := state.Number("target_temp_low"); hasRange && state.JSON("temperature") == "" {
			high, _ := state.Number("target_temp_high")
			data = action.Data{"target_temp_low": wanted - (high-low)/2, "target_temp_high": wanted + (high-low)/2}
		}
		actions = append(actions, action.On(p.climate, "set_temperature", data))
	}
	out, err := call.Act(ctx, actions...)
	out.Note = tool.Sentences(out.Note, note)
	return out, err
}

type resumed struct {
	Status      string       `json:"status"`
	Thermostats []summaryRow `json:"thermostats,omitempty"`
	Note        string       `json:"note,omitempty"`
}

func (f family) resume(ctx context.Context, call *tool.Call, in targetInput) (out resumed, err error) {
	chosen, err := f.choose(ctx, call, in.Target)
	if err != nil {
		return out, err
	}
	whyNone := "There is no schedule to go back to. " + setOneUp
	for _, p := range chosen {
		whyNone = cmp.Or(p.foreign, whyNone)
	}
	if chosen = slices.DeleteFunc(chosen, func(p pair) bool { return p.schedule == nil }); len(chosen) == 0 {
		return resumed{Status: "unchanged", Note: whyNone}, nil
	}
	var actions []action.Action
	for i, p := range chosen {
		if slices.ContainsFunc(chosen[:i], func(other pair) bool { return other.automation == p.automation }) {
			continue
		}
		if p.row().Paused {
			actions = append(actions, action.On(p.automation, "turn_on", nil))
		}
		run := action.On(p.automation, "trigger", action.Data{"skip_condition": false})
		run.Traceless = true
		actions = append(actions, run)
	}
	if _, err := call.Act(ctx, actions...); err != nil {
		return out, err
	}

	active, note := working(chosen)
	lags := func(p pair) bool {
		wanted := p.wantedNow(call.Home)
		return wanted.Temperature != nil && !p.holds(wanted)
	}
	if out = (resumed{Status: "completed", Note: note}); !call.Await(ctx, func() bool { return !slices.ContainsFunc(active, lags) }) {
		out.Status, out.Note = "accepted", tool.Sentences("Not every thermostat shows its scheduled temperature yet. get_trace on its automation tells why.", note)
	}
	for _, p := range chosen[:min(len(chosen), tool.MaxOutcomeRows)] {
		out.Thermostats = append(out.Thermostats, p.summary(call))
	}
	return out, nil
}
