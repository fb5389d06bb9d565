package sprinklers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/irrigation"
	"hearthgate/pkg/tool"
)

type entryRow struct {
	ZoneID  string              `json:"zone_id"`
	Name    string              `json:"name"`
	Start   string              `json:"start_time"`
	Seconds int                 `json:"runtime_seconds"`
	Hot     int                 `json:"hot_seconds,omitempty"`
	Cool    int                 `json:"cool_seconds,omitempty"`
	Periods []irrigation.Period `json:"periods"`
}

type weatherRow struct {
	EntityID string `json:"entity_id,omitempty"`
	irrigation.Thresholds
}

type startRow struct {
	At    string   `json:"at"`
	Zones []string `json:"zones"`
}

type planOutput struct {
	Status    string      `json:"status,omitempty"`
	Enabled   bool        `json:"enabled"`
	TimeZone  string      `json:"time_zone"`
	Expected  string      `json:"expected_sha256"`
	Candidate string      `json:"candidate_sha256,omitempty"`
	Zones     []entryRow  `json:"zones"`
	Weather   *weatherRow `json:"weather"`
	Calendar  []startRow  `json:"calendar"`
	Note      string      `json:"note,omitempty"`
}

// calendar lists the starts of some days, before the weather has its say.
func (f family) calendar(call *tool.Call, plan irrigation.Plan, days int) []startRow {
	rows := []startRow{}
	for _, start := range plan.StartsWithin(call.Now(), call.Now().AddDate(0, 0, days)) {
		row := startRow{At: call.Home.Time(start.At)}
		for _, leg := range legRows(call, f.engine.Legs(start, 100)) {
			row.Zones = append(row.Zones, leg.ZoneID)
		}
		if len(row.Zones) > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

func weatherOf(call *tool.Call, plan irrigation.Plan) *weatherRow {
	if plan.Weather == nil {
		return nil
	}
	row := &weatherRow{Thresholds: plan.Weather.Thresholds}
	if e := call.Home.ByKey(plan.Weather.Key); e != nil {
		row.EntityID = e.ID
	}
	return row
}

const maxStarts = 60

func (f family) show(call *tool.Call, plan irrigation.Plan, stored *haconfig.Node) planOutput {
	out := planOutput{Enabled: !plan.Disabled, TimeZone: call.Home.Location().String(), Expected: stored.Digest(), Zones: []entryRow{}, Weather: weatherOf(call, plan), Calendar: f.calendar(call, plan, 14)}
	for _, entry := range plan.Entries {
		for _, leg := range legRows(call, f.engine.Legs(irrigation.Start{Entries: []irrigation.Entry{entry}}, 100)) {
			row := entryRow{ZoneID: leg.ZoneID, Name: leg.Name, Start: entry.Start, Seconds: entry.Seconds, Periods: entry.Periods}
			if w := plan.Weather; w != nil {
				row.Hot, row.Cool = irrigation.Scale(entry.Seconds, w.HotPct), irrigation.Scale(entry.Seconds, w.CoolPct)
			}
			out.Zones = append(out.Zones, row)
		}
	}
	if len(out.Calendar) > maxStarts {
		out.Calendar, out.Note = out.Calendar[:maxStarts], fmt.Sprintf("The calendar has the first %d of %d starts.", maxStarts, len(out.Calendar))
	} else if len(out.Zones) == 0 {
		out.Note = "No zone is scheduled. update_sprinkler_schedule adds one."
	}
	return out
}

func (f family) getSchedule(ctx context.Context, call *tool.Call, _ tool.None) (out planOutput, err error) {
	if _, err := f.zones(call); err != nil {
		return out, err
	}
	plan, stored, err := f.engine.ReadPlan(ctx)
	return f.show(call, plan, stored), err
}

type change struct {
	Zone    string              `json:"zone_id" max:"255"`
	Start   string              `json:"start_time,omitempty" max:"8" jsonschema:"HH:MM."`
	Seconds int                 `json:"runtime_seconds,omitempty" min:"1" max:"10800"`
	Periods []irrigation.Period `json:"periods,omitempty" max:"8" jsonschema:"Replaces them. Default: daily."`
	Remove  bool                `json:"remove,omitempty"`
}

type weatherChange struct {
	EntityID string   `json:"entity_id,omitempty" max:"255" jsonschema:"Or none."`
	RainMM   *float64 `json:"skip_rain_mm,omitempty" min:"0.1" max:"1000"`
	FrostC   *float64 `json:"skip_below_c,omitempty" min:"-50" max:"20"`
	HotC     *float64 `json:"hot_above_c,omitempty" min:"0" max:"55"`
	HotPct   *int     `json:"hot_pct,omitempty" min:"10" max:"300"`
	CoolC    *float64 `json:"cool_below_c,omitempty" min:"-20" max:"35"`
	CoolPct  *int     `json:"cool_pct,omitempty" min:"10" max:"300"`
}

type updateInput struct {
	Changes  []change       `json:"changes,omitempty" max:"48"`
	Expected string         `json:"expected_sha256" max:"64" jsonschema:"From get_sprinkler_schedule."`
	Enabled  *bool          `json:"enabled,omitempty"`
	Weather  *weatherChange `json:"weather,omitempty"`
}

func (f family) patch(call *tool.Call, plan *irrigation.Plan, changes []change) error {
	var seen []irrigation.Zone
	for _, c := range changes {
		z, err := f.find(call, c.Zone)
		i := slices.IndexFunc(plan.Entries, func(e irrigation.Entry) bool { return e.Key == z.Key })
		switch says := c.Start != "" || c.Seconds > 0 || len(c.Periods) > 0; {
		case err != nil:
			return err
		case slices.Contains(seen, z):
			return fault.Invalid("%s is changed twice.", z.ID())
		case says == c.Remove:
			return fault.Invalid("For %s, give start_time, runtime_seconds or periods, or else remove.", z.ID())
		case c.Remove:
			plan.Entries = slices.DeleteFunc(plan.Entries, func(e irrigation.Entry) bool { return e.Key == z.Key })
		default:
			if i < 0 {
				daily := []irrigation.Period{{Start: call.Now().Format(time.DateOnly), Recurrence: "daily"}}
				i, plan.Entries = len(plan.Entries), append(plan.Entries, irrigation.Entry{Key: z.Key, Periods: daily})
			}
			entry := &plan.Entries[i]
			if entry.Zone, entry.Start, entry.Seconds = z.ID(), cmp.Or(c.Start, entry.Start), cmp.Or(c.Seconds, entry.Seconds); len(c.Periods) > 0 {
				entry.Periods = c.Periods
			}
		}
		seen = append(seen, z)
	}
	return nil
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func (in weatherChange) over(call *tool.Call, was *irrigation.Weather) (*irrigation.Weather, error) {
	w := irrigation.Weather{Thresholds: irrigation.UsualThresholds}
	set(&w, was)
	switch {
	case in.EntityID == "none":
		return nil, nil
	case in.EntityID != "" || w.Key == "":
		e, err := tool.OptionalTarget{EntityID: in.EntityID}.Choose(call.Home, "weather", "weather.forecast_home")
		if err != nil {
			return nil, err
		}
		if w.Key = e.Key(); !irrigation.HasForecast(e) {
			return nil, fault.Invalid("%s has no forecast.", e.ID)
		}
	}
	for field, value := range map[*float64]*float64{&w.RainMM: in.RainMM, &w.FrostC: in.FrostC, &w.HotC: in.HotC, &w.CoolC: in.CoolC} {
		set(field, value)
	}
	set(&w.HotPct, in.HotPct)
	set(&w.CoolPct, in.CoolPct)
	return &w, nil
}

// revise gives the plan as it would be, and the step that stores it.
func (f family) revise(ctx context.Context, call *tool.Call, in updateInput) (plan irrigation.Plan, step edit.Step, err error) {
	step = edit.Step{Ref: irrigation.PlanRef, Name: "the watering schedule"}
	plan, step.Before, err = f.engine.ReadPlan(ctx)
	switch {
	case err != nil:
		return plan, step, err
	case len(in.Changes) == 0 && in.Enabled == nil && in.Weather == nil:
		return plan, step, fault.Invalid("Give changes, enabled or weather.")
	case in.Expected != step.Before.Digest():
		return plan, step, fault.New(fault.Conflict, "The schedule is not the one that expected_sha256 is of.").WithHint("Read it again with get_sprinkler_schedule.")
	}
	// What is wrong with a plan would tell of the hidden zones in it.
	if plan.Hides(call.Home) {
		return plan, step, guard.ErrBeyondSight
	}
	// A zone that the owner has taken away must not hold on to its time.
	plan.Entries = slices.DeleteFunc(plan.Entries, func(entry irrigation.Entry) bool {
		return !slices.ContainsFunc(f.engine.Zones(), func(z irrigation.Zone) bool { return z.Key == entry.Key })
	})
	if in.Enabled != nil {
		plan.Disabled = !*in.Enabled
	}
	if in.Weather != nil {
		plan.Weather, err = in.Weather.over(call, plan.Weather)
	} else if step.Before == nil {
		plan.Weather, _ = weatherChange{}.over(call, nil) // a home need not have just one forecast
	}
	if err == nil {
		err = f.patch(call, &plan, in.Changes)
	}
	if err == nil {
		err = plan.Check()
	}
	if err == nil {
		step.After, err = haconfig.From(plan)
	}
	return plan, step, err
}

func (f family) previewSchedule(ctx context.Context, call *tool.Call, in updateInput) (out planOutput, err error) {
	plan, step, err := f.revise(ctx, call, in)
	if err != nil {
		return out, err
	}
	out = f.show(call, plan, step.Before)
	out.Status, out.Candidate = "validated_no_write", step.After.Digest()
	return out, nil
}

type updateOutput struct {
	edit.Result
	Expected string `json:"expected_sha256"`
	Next     string `json:"next_start,omitempty"`
}

func (f family) updateSchedule(ctx context.Context, call *tool.Call, in updateInput) (out updateOutput, err error) {
	plan, step, err := f.revise(ctx, call, in)
	if err != nil {
		return out, err
	}
	changed := edit.Plan{Summary: "change the watering schedule", Steps: []edit.Step{step}}
	if plan.Weather == nil && len(plan.Entries) > 0 {
		changed.Warnings = append(changed.Warnings, "It has no weather entity, so it waters in rain and frost too.")
	}
	if out.Result, err = f.engine.Editor.Commit(ctx, call, changed); err != nil {
		return out, err
	}
	f.engine.Replan()
	plan, stored, err := f.engine.ReadPlan(ctx)
	if out.Expected = stored.Digest(); len(f.calendar(call, plan, 14)) > 0 {
		out.Next = f.calendar(call, plan, 14)[0].At
	}
	return out, err
}
