package thermostats

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// setting is what a block wants.
type setting struct {
	Preset      string   `json:"preset,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
	Low         *float64 `json:"target_temp_low,omitempty"`
	High        *float64 `json:"target_temp_high,omitempty"`
}

func settingOf(data *haconfig.Node, unit string) setting {
	return setting{
		fault.Shorten(data.Get("period").String(), 60),
		temperatureIn(data, "temperature", unit), temperatureIn(data, "target_temp_low", unit), temperatureIn(data, "target_temp_high", unit),
	}
}

// wantedNow is the setting of the block that the schedule is in. Core shows that block's data as attributes.
func (p pair) wantedNow(v *home.View) setting {
	var data *haconfig.Node
	for key, value := range p.schedule.State().Attributes() {
		parsed, _ := haconfig.Parse([]byte(value)) // it is Core's JSON
		data = data.With(key, parsed)
	}
	return settingOf(data, v.TemperatureUnit(p.climate))
}

// holds reports whether the thermostat is at a setting, as nearly as its steps allow.
func (p pair) holds(wanted setting) bool {
	state := p.climate.State()
	low, hasRange := state.Number("target_temp_low")
	high, _ := state.Number("target_temp_high")
	actual, single := state.Number("temperature")
	switch {
	case wanted.Temperature == nil || !single && !hasRange:
		return false
	case single:
	case wanted.Low == nil:
		actual = (low + high) / 2
	default:
		actual, wanted.Temperature = low, wanted.Low
	}
	return actual-*wanted.Temperature <= 0.5 && *wanted.Temperature-actual <= 0.5
}

type scheduleRow struct {
	Thermostat string `json:"thermostat,omitempty"`
	Schedule   string `json:"schedule,omitempty"`
	Automation string `json:"automation,omitempty"`
	Paused     bool   `json:"paused,omitempty"`
}

func (p pair) row() scheduleRow {
	if p.schedule == nil {
		return scheduleRow{Thermostat: p.climate.ID}
	}
	return scheduleRow{p.climate.ID, p.schedule.ID, p.automation.ID, p.automation.State().Value != "on"}
}

type summaryRow struct {
	tool.Entity
	Schedule   string   `json:"schedule,omitempty"`
	Paused     bool     `json:"schedule_paused,omitempty"`
	Wanted     *setting `json:"scheduled_now,omitempty"`
	Overridden bool     `json:"off_schedule,omitempty"`
	Next       string   `json:"next_change,omitempty"`
}

func (p pair) summary(call *tool.Call) summaryRow {
	row := summaryRow{Entity: tool.Summarise(call.Lens, p.climate, "hvac_action", "preset_mode", "current_humidity")}
	if p.schedule == nil {
		return row
	}
	row.Schedule, row.Paused = p.schedule.ID, p.row().Paused
	if wanted := p.wantedNow(call.Home); wanted.Temperature != nil {
		row.Wanted, row.Overridden = &wanted, !p.holds(wanted)
	}
	if next, err := time.Parse(time.RFC3339, p.schedule.State().Text("next_event")); err == nil {
		row.Next = call.Home.Time(next)
	}
	return row
}

type targetInput struct {
	Target string `json:"target,omitempty" max:"255" default:"all" jsonschema:"A thermostat or an area."`
}

type summaryInput struct {
	targetInput
	tool.Cursor
}

type summaryOutput struct {
	Thermostats tool.Rows `json:"thermostats"`
	AnyoneHome  *bool     `json:"anyone_home,omitempty"`
	tool.Page
}

func climateID(p pair) string { return p.climate.ID }

func (f family) summary(ctx context.Context, call *tool.Call, in summaryInput) (out summaryOutput, err error) {
	chosen, err := f.choose(ctx, call, in.Target)
	if err != nil {
		return out, err
	}
	for person := range call.Home.Entities("person") {
		if state := person.State().Value; state != home.Unknown && state != home.Unavailable {
			out.AnyoneHome = new(state == "home" || out.AnyoneHome != nil && *out.AnyoneHome)
		}
	}
	out.Thermostats, out.Page, err = tool.Paginate(chosen, in.Cursor, len(chosen), climateID, func(p pair) any { return p.summary(call) })
	return out, err
}

type listOutput struct {
	Schedules tool.Rows `json:"schedules"`
	tool.Page
}

const setOneUp = "update_thermostat_schedule sets one up."

func (f family) list(ctx context.Context, call *tool.Call, in struct{ tool.Cursor }) (out listOutput, err error) {
	all, err := f.pairs(ctx, call)
	if err != nil {
		return out, err
	}
	var without, foreign []string
	all = slices.DeleteFunc(all, func(p pair) bool {
		if p.schedule == nil && p.foreign != "" {
			foreign = append(foreign, p.foreign)
		} else if p.schedule == nil {
			without = append(without, p.climate.ID)
		}
		return p.schedule == nil
	})
	out.Schedules, out.Page, err = tool.Paginate(all, in.Cursor, len(all), climateID, func(p pair) any { return p.row() })
	if len(without) > 0 {
		out.Note = "These have none in Home Assistant: " + fault.List(without) + ". " + setOneUp
	}
	out.Note = tool.Sentences(append(foreign[:min(len(foreign), 10)], out.Note)...)
	return out, err
}

type thermostatInput struct {
	Thermostat string `json:"thermostat" max:"255" jsonschema:"It, its schedule or its area."`
}

type entryRow struct {
	Days  []string `json:"days"`
	Start string   `json:"start_time"`
	End   string   `json:"end_time"`
	setting
}

type weekOutput struct {
	scheduleRow
	Unit string `json:"unit"`
	// Entries is in the form that update_thermostat_schedule takes.
	Entries []entryRow `json:"entries"`
	Note    string     `json:"note,omitempty"`
}

func (f family) get(ctx context.Context, call *tool.Call, in thermostatInput) (out weekOutput, err error) {
	p, err := f.chooseOne(ctx, call, in.Thermostat)
	if err != nil {
		return out, err
	}
	if out = (weekOutput{p.row(), call.Home.TemperatureUnit(p.climate), []entryRow{}, ""}); p.schedule == nil {
		out.Note = cmp.Or(p.foreign, "It has no schedule in Home Assistant, though it may have one of its own. "+setOneUp)
		return out, nil
	}
	week, err := call.Week(ctx, p.schedule)
	entries := func(day string) (rows []entryRow) {
		for _, b := range blocksOf(call.Lens.Tree(week), day) {
			rows = append(rows, entryRow{nil, spellShort(b.from), spellShort(b.to), settingOf(b.data, out.Unit)})
		}
		return rows
	}
	for _, days := range tool.AlikeDays(func(day string) string {
		text, _ := json.Marshal(entries(day)) // it holds nothing that could fail
		return string(text)
	}) {
		for _, row := range entries(days[0]) {
			row.Days = days
			for _, set := range []string{"weekdays", "weekend", "all"} {
				if slices.Equal(days, daySets[set]) {
					row.Days = []string{set}
				}
			}
			out.Entries = append(out.Entries, row)
		}
	}
	return out, err
}

func spellShort(seconds int) string {
	if seconds%60 == 0 {
		return strings.TrimSuffix(spellClock(seconds), ":00")
	}
	return spellClock(seconds)
}
