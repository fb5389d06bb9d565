package thermostats

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hearthgate/pkg/action"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/search"
	"hearthgate/pkg/tool"
)

// preset is a named temperature: one that was stored, or else the one that most blocks of that name have.
type preset struct {
	name string
	// data has temperature and unit.
	data *haconfig.Node
	uses []use
}

type use struct {
	pair
	day string
	block
}

type presets []*preset

func (all presets) find(name string) (*preset, error) {
	var names []string
	for _, p := range all {
		if names = append(names, p.name); search.Key(p.name) == search.Key(name) {
			return p, nil
		}
	}
	missing := home.NoSuch("preset", name, names)
	return nil, missing.WithHint("%s update_temperature_preset makes one.", missing.Hint)
}

var storedPresets = edit.Ref{Kind: edit.Presets, Key: "temperatures"}

// presets also gives the document of those that are stored.
func (f family) presets(ctx context.Context, call *tool.Call) (all presets, stored *edit.Document, err error) {
	stored = &edit.Document{Ref: storedPresets, Name: "the temperature presets"}
	if stored.Config, err = f.editor.Read(ctx, storedPresets); err != nil {
		return nil, nil, err
	}
	for name, data := range stored.Config.Fields() {
		all = append(all, &preset{name: name, data: data})
	}
	pairs, err := f.pairs(ctx, call)
	for _, p := range pairs {
		if p.schedule == nil || tool.Available(p.schedule) != nil {
			continue
		}
		week, err := call.Week(ctx, p.schedule)
		if err != nil {
			return nil, nil, err
		}
		for _, day := range tool.Days {
			for _, b := range blocksOf(week, day) {
				if name := b.data.Get("period").String(); name != "" && temperatureIn(b.data, "temperature", "") != nil {
					named, missing := all.find(name)
					if missing != nil {
						named = &preset{name: name}
						all = append(all, named)
					}
					named.uses = append(named.uses, use{p, day, b})
				}
			}
		}
	}
	for _, p := range all {
		if p.data == nil {
			p.data = commonest(p.uses)
		}
	}
	return all, stored, err
}

func commonest(uses []use) (data *haconfig.Node) {
	counts, most := map[string]int{}, 0
	for _, u := range uses {
		own := u.data.Only("temperature", "unit")
		if counts[own.Digest()]++; counts[own.Digest()] > most {
			data, most = own, counts[own.Digest()]
		}
	}
	return data
}

type presetRow struct {
	Name        string   `json:"preset"`
	Temperature *float64 `json:"temperature"`
	Blocks      int      `json:"blocks"`
	// Drifted has the blocks of its name with another temperature.
	Drifted string `json:"drifted,omitempty"`
}

type presetList struct {
	Unit    string    `json:"unit"`
	Presets tool.Rows `json:"presets"`
	tool.Page
}

func homeUnit(v *home.View) string { return v.Config().Units["temperature"] }

func (f family) listPresets(ctx context.Context, call *tool.Call, in struct{ tool.Cursor }) (out presetList, err error) {
	all, _, err := f.presets(ctx, call)
	if err != nil {
		return out, err
	}
	out.Unit = homeUnit(call.Home)
	out.Presets, out.Page, err = tool.Paginate(all, in.Cursor, len(all), func(p *preset) string { return p.name }, func(p *preset) any {
		row := presetRow{Name: fault.Shorten(p.name, 60), Temperature: temperatureIn(p.data, "temperature", out.Unit), Blocks: len(p.uses)}
		var drifted []string
		for _, u := range p.uses {
			if actual := *temperatureIn(u.data, "temperature", out.Unit); actual != *row.Temperature {
				drifted = append(drifted, fmt.Sprintf("%s %s %s is %v", u.schedule.ID, u.day, spellShort(u.from), actual))
			}
		}
		row.Drifted = fault.List(slices.Compact(drifted))
		return row
	})
	if len(all) == 0 {
		out.Note = "There are none. update_temperature_preset makes one. A thermostat's own presets are for set_climate_preset_mode."
	}
	return out, err
}

type presetInput struct {
	Preset      string  `json:"preset" max:"60"`
	Temperature float64 `json:"temperature"`
	unitInput
	edit.Trial
}

const maxPresets = 50

func (f family) updatePreset(ctx context.Context, call *tool.Call, in presetInput) (edit.Result, error) {
	all, stored, err := f.presets(ctx, call)
	if err != nil {
		return edit.Result{}, err
	}
	unit := homeUnit(call.Home)
	convert, err := action.Converter(nil, in.Unit, unit)
	if err != nil {
		return edit.Result{}, err
	}
	temperature := convert(in.Temperature)
	named, missing := all.find(in.Preset)
	if missing != nil {
		if named = (&preset{name: guard.OneLine(strings.TrimSpace(in.Preset), 60)}); len(all) >= maxPresets {
			return edit.Result{}, fault.Invalid("There may be %d presets.", maxPresets)
		}
	}
	// Some thermostat must be able to take it, and each whose schedule has it.
	for climate := range call.Home.Entities("climate") {
		if err = requireWithin(call.Home, climate, temperature); err == nil && climate.State().JSON("max_temp") != "" {
			break
		}
	}
	for _, u := range named.uses {
		if low := temperatureIn(u.data, "target_temp_low", unit); err == nil && low != nil && *low > temperature {
			err = fault.Invalid("%s has it on %s with a target_temp_low of %v, which is higher.", u.schedule.ID, u.day, *low)
		} else if err == nil {
			err = requireWithin(call.Home, u.climate, temperature)
		}
	}
	if err != nil {
		return edit.Result{}, err
	}

	data := haconfig.MapOf("temperature", numberNode(temperature)).With("unit", haconfig.NewText(unit))
	plan := edit.Plan{Summary: fmt.Sprintf("set the preset %s to %v %s", named.name, temperature, unit), Preview: in.Preview}
	plan.Steps = []edit.Step{stored.Becoming(stored.Config.With(named.name, data))}
	for _, u := range named.uses {
		if slices.ContainsFunc(plan.Steps, func(s edit.Step) bool { return s.Name == u.schedule.ID }) {
			continue
		}
		steps, err := f.opened(ctx, call, u.schedule)
		if fault.Is(err, fault.Forbidden) {
			if warning := fault.From(err).Message; !slices.Contains(plan.Warnings, warning) {
				plan.Warnings = append(plan.Warnings, warning)
			}
			continue
		} else if err != nil {
			return edit.Result{}, err
		}
		steps[0].After = withPreset(steps[0].After, named.name, data)
		plan.Steps = append(plan.Steps, steps[0])
	}
	result, err := f.editor.Commit(ctx, call, plan)
	if result.EntityID, result.Hash = "", ""; result.Status == edit.Completed {
		result.Diff, result.Note = nil, fmt.Sprintf("%d blocks have it. A thermostat that is in one of them follows at once.", len(named.uses))
	}
	return result, err
}

func withPreset(week *haconfig.Node, name string, data *haconfig.Node) *haconfig.Node {
	unit := data.Get("unit").String()
	for _, day := range tool.Days {
		blocks, changed := blocksOf(week, day), false
		for i, b := range blocks {
			if search.Key(b.data.Get("period").String()) != search.Key(name) {
				continue
			}
			for _, end := range []string{"target_temp_low", "target_temp_high"} {
				if value := temperatureIn(b.data, end, unit); value != nil {
					blocks[i].data = blocks[i].data.With(end, numberNode(*value))
				}
			}
			blocks[i].data, changed = data.Over(blocks[i].data), true
		}
		if changed {
			week = week.With(day, dayOf(blocks))
		}
	}
	return week
}
