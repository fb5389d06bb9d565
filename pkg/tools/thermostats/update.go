package thermostats

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hearthgate/pkg/action"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type entry struct {
	Days        []string `json:"days" min:"1" max:"7" jsonschema:"monday…, weekdays, weekend, all."`
	Start       string   `json:"start_time" max:"8" jsonschema:"HH:MM."`
	End         string   `json:"end_time" max:"8"`
	Preset      string   `json:"preset,omitempty" max:"60"`
	Temperature *float64 `json:"temperature,omitempty" jsonschema:"Default: the preset's."`
	Low         *float64 `json:"target_temp_low,omitempty"`
	High        *float64 `json:"target_temp_high,omitempty"`
}

type unitInput struct {
	Unit string `json:"unit,omitempty" max:"20" jsonschema:"°C or °F. Default: the home's."`
}

type updateInput struct {
	thermostatInput
	Entries []entry `json:"entries" min:"1" max:"100"`
	unitInput
	edit.Trial
}

// requireWithin refuses a temperature that the thermostat would refuse at six in the morning, with nobody to tell.
func requireWithin(v *home.View, climate *home.Entity, temperature float64) error {
	low, hasLow := climate.State().Number("min_temp")
	high, hasHigh := climate.State().Number("max_temp")
	if hasLow && hasHigh && (temperature < low || temperature > high) {
		return fault.Invalid("%s takes a temperature from %v to %v %s, not %v.", climate.ID, low, high, v.TemperatureUnit(climate), temperature)
	}
	return nil
}

func (e entry) data(call *tool.Call, climate *home.Entity, known presets, givenUnit string) (data *haconfig.Node, err error) {
	unit := call.Home.TemperatureUnit(climate)
	convert, err := action.Converter(climate.State(), givenUnit, unit)
	if err != nil {
		return nil, err
	}
	values := map[string]*float64{"temperature": e.Temperature, "target_temp_low": e.Low, "target_temp_high": e.High}
	for key, value := range values {
		if value != nil {
			values[key] = new(convert(*value))
		}
	}
	switch preset, missing := known.find(e.Preset); {
	case e.Preset == "" && e.Temperature == nil && e.Low != nil && e.High != nil:
		values["temperature"] = values["target_temp_high"]
	case e.Preset == "" && e.Temperature == nil:
		return nil, fault.Invalid("An entry needs a temperature or a preset.")
	case missing == nil:
		if data = data.With("period", haconfig.NewText(preset.name)); e.Temperature == nil {
			values["temperature"] = temperatureIn(preset.data, "temperature", unit)
		}
	case e.Temperature == nil:
		return nil, missing
	case e.Preset != "":
		data = data.With("period", haconfig.NewText(strings.TrimSpace(e.Preset)))
	}
	for _, key := range []string{"temperature", "target_temp_low", "target_temp_high"} {
		if value := values[key]; value != nil {
			if err := requireWithin(call.Home, climate, *value); err != nil {
				return nil, err
			}
			data = data.With(key, numberNode(*value))
		}
	}
	if low := values["target_temp_low"]; low != nil && *low > valueOr(values["target_temp_high"], *values["temperature"]) {
		return nil, fault.Invalid("target_temp_low (%v) is above the top of its range.", *low)
	}
	return data.With("unit", haconfig.NewText(unit)), nil
}

func valueOr(value *float64, otherwise float64) float64 {
	if value == nil {
		return otherwise
	}
	return *value
}

// blocks gives an entry's blocks by day. One that ends before it starts runs into the next day.
func (e entry) blocks(data *haconfig.Node) (map[string][]block, error) {
	days, err := parseDays(e.Days)
	if err != nil {
		return nil, err
	}
	from, err := parseClock(e.Start)
	if err != nil {
		return nil, err
	}
	to, err := parseClock(e.End)
	if err != nil {
		return nil, err
	}
	if to == 0 || to == wholeDay-60 { // 23:59 is how people spell the day's end
		to = wholeDay
	}
	if from == to || from == wholeDay {
		return nil, fault.Invalid("From %s to %s is no time. A whole day is 00:00 to 24:00.", e.Start, e.End)
	}
	byDay := map[string][]block{}
	for _, i := range days {
		if day, next := tool.Days[i], tool.Days[(i+1)%7]; from < to {
			byDay[day] = append(byDay[day], block{from, to, data})
		} else {
			byDay[day], byDay[next] = append(byDay[day], block{from, wholeDay, data}), append(byDay[next], block{0, to, data})
		}
	}
	return byDay, nil
}

func (in updateInput) over(call *tool.Call, week *haconfig.Node, climate *home.Entity, known presets) (*haconfig.Node, error) {
	given := map[string][]block{}
	for i, e := range in.Entries {
		data, err := e.data(call, climate, known, in.Unit)
		var byDay map[string][]block
		if err == nil {
			byDay, err = e.blocks(data)
		}
		if err != nil {
			numbered := *fault.From(err)
			numbered.Message = fmt.Sprintf("entries[%d]: %s", i, numbered.Message)
			return nil, &numbered
		}
		for _, day := range tool.Days {
			for _, b := range byDay[day] {
				if slices.ContainsFunc(given[day], func(other block) bool { return other.from < b.to && b.from < other.to }) {
					return nil, fault.Invalid("entries[%d] overlaps an earlier one on %s, between %s and %s.", i, day, spellShort(b.from), spellShort(b.to))
				}
				given[day], week = append(given[day], b), week.With(day, dayOf(b.keepingOwnersKeys(blocksOf(week, day)).laidOver(blocksOf(week, day))))
			}
		}
	}
	return week, nil
}

func (f family) update(ctx context.Context, call *tool.Call, in updateInput) (edit.Result, error) {
	p, err := f.chooseOne(ctx, call, in.Thermostat)
	if err == nil {
		err = tool.Available(p.climate) // its limits are not known otherwise
	}
	if err != nil {
		return edit.Result{}, err
	}
	known, _, err := f.presets(ctx, call)
	if err != nil {
		return edit.Result{}, err
	}
	plan := edit.Plan{Summary: "update the schedule of " + p.climate.ID, Preview: in.Preview}
	if plan.Warnings, err = f.sideEffects(ctx, call, p); err != nil {
		return edit.Result{}, err
	}
	if p.schedule == nil {
		plan.Summary = "set up a schedule for " + p.climate.ID
		plan.Steps, err = f.setUp(ctx, call, p.climate)
	} else {
		plan.Steps, err = f.opened(ctx, call, p.schedule)
	}
	if err != nil {
		return edit.Result{}, err
	}
	if plan.Steps[0].After, err = in.over(call, plan.Steps[0].After, p.climate, known); err != nil {
		return edit.Result{}, err
	}
	if keys := ownersKeys(plan.Steps[0].After); len(keys) > 0 {
		plan.Warnings = append(plan.Warnings, "Its blocks also hold "+fault.List(keys)+". A new block keeps those of the one that it starts in. save_helper changes them.")
	}
	if hasGaps(plan.Steps[0].After) {
		plan.Warnings = append(plan.Warnings, "Some times of the week have no block. The thermostat then stays as it was last set.")
	}
	result, err := f.editor.Commit(ctx, call, plan)
	if result.Hash = ""; result.Status == edit.Completed {
		result.Diff = nil // get_thermostat_schedule says it better
		if p.schedule == nil {
			result.Note = "It takes effect with the next block. resume_thermostat_schedule applies it now."
		} else if p.row().Paused {
			result.Note = "The schedule is paused. resume_thermostat_schedule has the thermostat follow it."
		}
	}
	return result, err
}

// sideEffects tells what else a change of this schedule touches, and refuses to make a second one.
func (f family) sideEffects(ctx context.Context, call *tool.Call, p pair) (warnings []string, err error) {
	if p.schedule == nil && p.foreign != "" {
		return nil, fault.New(fault.Conflict, "Nothing was changed, as a second schedule would fight the first.").WithHint("%s", p.foreign)
	}
	if p.schedule == nil && len(p.rivals) > 0 {
		warnings = append(warnings, "These also set it: "+fault.List(p.rivals)+".")
	}
	if p.schedule == nil && call.Rules.FollowAssist {
		warnings = append(warnings, "This client will not see the schedule until the owner exposes it and its automation to Assist.")
	}
	all, err := f.pairs(ctx, call)
	for _, other := range all {
		if p.schedule != nil && other.schedule == p.schedule && other.climate != p.climate {
			warnings = append(warnings, other.climate.ID+" follows the same schedule.")
		}
	}
	return warnings, err
}

func hasGaps(week *haconfig.Node) bool {
	return slices.ContainsFunc(tool.Days, func(day string) bool {
		covered := 0
		for _, b := range blocksOf(week, day) {
			covered += b.to - b.from
		}
		return covered < wholeDay
	})
}

// opened is the step that leaves a schedule as it is, for the caller to change.
func (f family) opened(ctx context.Context, call *tool.Call, schedule *home.Entity) ([]edit.Step, error) {
	d, err := f.editor.OpenHelper(ctx, call, schedule.ID)
	if err == nil {
		err = f.editor.Editable(d, edit.Version{})
	}
	if err != nil {
		return nil, err
	}
	return []edit.Step{d.Becoming(d.Config)}, nil
}

// setUp is the steps that make an empty schedule, and the automation that follows it.
func (f family) setUp(ctx context.Context, call *tool.Call, climate *home.Entity) ([]edit.Step, error) {
	if !climate.State().Supports(1) && !climate.State().Supports(2) {
		return nil, fault.Invalid("%s takes no target temperature.", climate.ID)
	}
	base := strings.TrimPrefix(climate.ID, "climate.") + "_schedule"
	for n, key := 2, base; ; n, key = n+1, base+"_"+strconv.Itoa(n) {
		taken, err := f.editor.Read(ctx, edit.Ref{Kind: "schedule", Key: key})
		if err != nil {
			return nil, err
		}
		if taken != nil || call.Access().Whole().Entity("schedule."+key) != nil {
			continue
		}
		config, err := follower("follow_"+key, climate, "schedule."+key)
		if err != nil {
			return nil, fmt.Errorf("write the automation: %w", err)
		}
		automation, err := f.editor.NewItem(ctx, call, edit.Automation, "", config)
		if fault.Is(err, fault.Conflict) {
			continue
		} else if err != nil {
			return nil, err
		}
		week := haconfig.MapOf("name", haconfig.NewText(climate.Name+" schedule"))
		schedule := edit.Step{Ref: edit.Ref{Kind: "schedule", Key: key}, Name: "schedule." + key, After: week, Settings: haconfig.MapOf("entity_id", haconfig.NewText("schedule."+key))}
		return []edit.Step{schedule, automation.Becoming(config)}, nil
	}
}
