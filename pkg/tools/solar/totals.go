package solar

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"hearthgate/pkg/energy"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/tool"
)

var batteryRoles = []energy.Role{energy.Charge, energy.Discharge, energy.GridToBattery, energy.SolarToBattery, energy.BatteryToHome, energy.BatteryToGrid}

// account is a window's balance, with what it rests on.
type account struct {
	energy.Balance
	sources energy.Sources
	span    tool.Span
}

func readAccount(ctx context.Context, call *tool.Call, span tool.Span) (a account, err error) {
	ctx, cancel := context.WithTimeout(ctx, wholeAnswer)
	defer cancel()
	if a.sources, err = sourcesOf(ctx, call); err == nil {
		a.span = span
		a.Balance, err = a.sources.ReadBalance(ctx, call, span)
	}
	return a, err
}

// knows is true if some statistic of those roles has data.
func (a account) knows(roles ...energy.Role) bool {
	return slices.ContainsFunc(roles, func(role energy.Role) bool {
		return slices.ContainsFunc(a.sources.IDs[role], func(id string) bool { return !slices.Contains(a.Silent, id) })
	})
}

// knowsUse needs the grid, and every other source: use is what is left of them.
func (a account) knowsUse() bool {
	return a.knows(energy.Import) && !a.sources.Withheld && len(a.Late) == 0
}

func (a account) note(call *tool.Call) string {
	var notes []string
	if len(a.Silent) > 0 {
		notes = append(notes, "These have no data in the window, and count as nothing: "+fault.List(a.Silent)+".")
	}
	if len(a.Late) > 0 {
		notes = append(notes, "Use and shares are not known, as this solar data is late or missing: "+fault.List(a.Late)+".")
	}
	if !a.Through.IsZero() && a.span.End.Sub(a.Through) > time.Minute {
		notes = append(notes, "Statistics go by whole hours, and end at "+call.Home.Time(a.Through)+".")
	}
	if a.sources.Withheld {
		notes = append(notes, "Some sources are not shown to this client.")
	}
	return tool.Sentences(notes...)
}

type summaryInput struct {
	tool.Window
	ByDay bool `json:"by_day,omitempty"`
}

type amount struct {
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
}

type summaryOutput struct {
	Used       *float64 `json:"used_kwh,omitempty"`
	Metered    *float64 `json:"metered_use_kwh,omitempty"`
	Solar      *float64 `json:"solar_kwh,omitempty"`
	Imported   *float64 `json:"grid_import_kwh,omitempty"`
	Exported   *float64 `json:"grid_export_kwh,omitempty"`
	Charged    *float64 `json:"battery_charge_kwh,omitempty"`
	Discharged *float64 `json:"battery_discharge_kwh,omitempty"`
	Sufficient *float64 `json:"self_sufficiency_pct,omitempty"`

	Cost         *float64 `json:"grid_cost,omitempty"`
	Compensation *float64 `json:"grid_compensation,omitempty"`
	OtherCost    *float64 `json:"gas_and_water_cost,omitempty"`
	Currency     string   `json:"currency,omitempty"`
	Gas          []amount `json:"gas,omitempty"`
	Water        []amount `json:"water,omitempty"`

	Devices   [][]any  `json:"top_devices_kwh,omitempty"`
	Untracked *float64 `json:"untracked_kwh,omitempty"`
	tool.Covered
	Columns []string `json:"columns,omitempty"`
	Days    [][]any  `json:"days,omitempty"`
	Note    string   `json:"note,omitempty"`
}

const topDevices = 10

func energySummary(ctx context.Context, call *tool.Call, in summaryInput) (out summaryOutput, err error) {
	if in.Window == (tool.Window{}) {
		in.Start = "today"
	}
	span, err := in.Span(call.Now(), tool.Reach{Usual: 1, Most: 366, Past: true})
	if err != nil {
		return out, err
	}
	a, err := readAccount(ctx, call, span)
	if out.Covered = span.Covered(); err != nil || a.sources.IsEmpty() {
		out.Note = notSetUp
		return out, err
	}
	hasBattery := a.knows(batteryRoles...)
	out.Used, out.Solar = kWh(a.Use(), a.knowsUse()), kWh(a.Solar, a.knows(energy.Solar))
	out.Imported, out.Exported = kWh(a.Import, a.knows(energy.Import)), kWh(a.Export, a.knows(energy.Export))
	out.Charged, out.Discharged = kWh(a.Charge, hasBattery), kWh(a.Discharge, hasBattery)
	out.Sufficient = percent(a.Use()-a.Import, a.Use(), a.knowsUse() && a.knows(energy.Solar))
	if out.Note = a.note(call); in.ByDay {
		out.Columns = []string{"date", "used_kwh", "solar_kwh", "grid_import_kwh", "grid_export_kwh"}
		for _, d := range a.Days {
			knowsUse := out.Imported != nil && !a.sources.Withheld && !d.LacksSolar && d.Use() >= 0
			out.Days = append(out.Days, []any{d.Date, kWh(d.Use(), knowsUse), kWh(d.Solar, d.HasSolar), kWh(d.Import, out.Imported != nil), kWh(d.Export, out.Exported != nil)})
		}
	}
	return out, out.addMeters(ctx, call, a)
}

// addMeters adds all that needs no hours.
func (out *summaryOutput) addMeters(ctx context.Context, call *tool.Call, a account) error {
	s := a.sources
	ids := slices.Concat(s.IDs[energy.Metered:]...)
	for _, d := range s.Devices {
		ids = append(ids, d.ID)
	}
	totals, err := energy.Totals(ctx, call, ids, a.span)
	if err != nil {
		return err
	}
	about, err := describe(ctx, call, ids)
	sum := func(role energy.Role, decimals int) (total *float64) {
		for _, id := range s.IDs[role] {
			if value, has := totals[id]; has {
				total = new(value + *cmp.Or(total, new(0.0)))
			}
		}
		return rounded(total, decimals)
	}
	out.Metered, out.Cost, out.Compensation, out.OtherCost = sum(energy.Metered, 3), sum(energy.Cost, 2), sum(energy.Compensation, 2), sum(energy.OtherCost, 2)
	if cmp.Or(out.Cost, out.Compensation, out.OtherCost) != nil {
		out.Currency = call.Home.Config().Currency
	}
	if s.Unpriced && out.Cost != nil {
		out.Note = tool.Sentences(out.Note, "The cost leaves out a grid that has no price.")
	}
	for role, amounts := range map[energy.Role]*[]amount{energy.Gas: &out.Gas, energy.Water: &out.Water} {
		for _, id := range s.IDs[role] {
			if value, has := totals[id]; has {
				*amounts = append(*amounts, amount{round(value, 3), about[id].unit()})
			}
		}
	}

	devices := slices.DeleteFunc(slices.Clone(s.Devices), func(d energy.Device) bool { return totals[d.ID] == 0 })
	slices.SortStableFunc(devices, func(a, b energy.Device) int { return cmp.Compare(totals[b.ID], totals[a.ID]) })
	name := func(d energy.Device) string { return fault.Shorten(cmp.Or(d.Name, about[d.ID].name(call), d.ID), 80) }
	tracked := 0.0
	for i, d := range devices {
		row := []any{name(d), round(totals[d.ID], 3)}
		if parent := slices.IndexFunc(devices, func(p energy.Device) bool { return p.ID == d.Within }); parent >= 0 {
			row = append(row, "part of "+name(devices[parent]))
		} else {
			tracked += totals[d.ID]
		}
		if i < topDevices {
			out.Devices = append(out.Devices, row)
		}
	}
	if out.Untracked = kWh(a.Use()-tracked, out.Used != nil && len(devices) > 0); len(devices) > topDevices {
		out.Note = tool.Sentences(out.Note, fmt.Sprintf("These are the top %d of %d devices.", topDevices, len(devices)))
	}
	return err
}

type dayValue struct {
	Date string  `json:"date"`
	KWh  float64 `json:"kwh"`
}

type solarOutput struct {
	Total   *float64  `json:"total_kwh"`
	Mean    *float64  `json:"daily_mean_kwh,omitempty"`
	Best    *dayValue `json:"best,omitempty"`
	Worst   *dayValue `json:"worst,omitempty"`
	Missing int       `json:"days_missing,omitempty"`
	tool.Covered
	Days [][]any `json:"daily_kwh,omitempty"`
	Note string  `json:"note,omitempty"`
}

func solarSummary(ctx context.Context, call *tool.Call, in struct {
	Days int `json:"days,omitempty" min:"1" max:"366" default:"30" jsonschema:"Whole days, up to last midnight."`
},
) (out solarOutput, err error) {
	a, err := readAccount(ctx, call, lastDays(call, in.Days, false))
	if out.Covered = a.span.Covered(); err != nil || !a.sources.Has(energy.Solar) {
		out.Note = notSetUp
		return out, err
	}
	for _, d := range a.Days {
		if day := (dayValue{d.Date, round(d.Solar, 3)}); d.HasSolar {
			if out.Days = append(out.Days, []any{day.Date, day.KWh}); out.Best == nil || day.KWh > out.Best.KWh {
				out.Best = &day
			}
			if out.Worst == nil || day.KWh < out.Worst.KWh {
				out.Worst = &day
			}
		}
	}
	out.Total, out.Mean = kWh(a.Solar, len(out.Days) > 0), kWh(a.Solar/float64(max(1, len(out.Days))), len(out.Days) > 0)
	a.Silent = slices.DeleteFunc(a.Silent, func(id string) bool { return !slices.Contains(a.sources.IDs[energy.Solar], id) })
	out.Missing, out.Note = in.Days-len(out.Days), a.note(call)
	return out, nil
}

type shares map[string]*float64

type breakdownOutput struct {
	Solar       shares   `json:"solar_kwh,omitempty"`
	Used        shares   `json:"used_kwh,omitempty"`
	SelfUsed    *float64 `json:"self_consumption_pct,omitempty"`
	Sufficiency *float64 `json:"self_sufficiency_pct,omitempty"`
	tool.Covered
	Note string `json:"note,omitempty"`
}

func (a account) splitNote() string {
	if a.sources.Has(energy.Charge, energy.Discharge) {
		return "The battery's shares are worked out hour by hour, and not measured."
	}
	return ""
}

func (s shares) known() shares {
	for key, value := range s {
		if value == nil {
			delete(s, key)
		}
	}
	return s
}

func breakdown(ctx context.Context, call *tool.Call, in struct {
	Days  int  `json:"days,omitempty" min:"1" max:"366" default:"7"`
	Today bool `json:"include_today,omitempty"`
},
) (out breakdownOutput, err error) {
	a, err := readAccount(ctx, call, lastDays(call, in.Days, in.Today))
	if out.Covered = a.span.Covered(); err != nil || !a.sources.Has(energy.Solar) {
		out.Note = notSetUp
		return out, err
	}
	// With no export meter, there is no telling how much of the sun stayed at home.
	splits, hasBattery := a.knowsUse() && a.knows(energy.Solar) && a.sources.Has(energy.Export), a.knows(batteryRoles...)
	out.Solar = shares{
		"total": kWh(a.Solar, a.knows(energy.Solar)), "to_home": kWh(a.SolarToHome, splits), "to_battery": kWh(a.SolarToBattery, splits && hasBattery), "to_grid": kWh(a.SolarToGrid, splits),
	}.known()
	out.Used = shares{
		"total": kWh(a.Use(), a.knowsUse()), "from_solar": kWh(a.SolarToHome, splits), "from_battery": kWh(a.BatteryToHome, splits && hasBattery), "from_grid": kWh(a.GridToHome, splits),
	}.known()
	out.SelfUsed, out.Sufficiency = percent(a.Solar-a.SolarToGrid, a.Solar, splits), percent(a.Use()-a.Import, a.Use(), splits)
	out.Note = tool.Sentences(a.note(call), a.splitNote(), map[bool]string{false: "The shares need a meter for both import and export."}[splits || len(a.Late) > 0])
	return out, nil
}

type storageOutput struct {
	Charged    shares   `json:"charged_kwh,omitempty"`
	Discharged shares   `json:"discharged_kwh,omitempty"`
	Level      *float64 `json:"level_pct"`
	Charging   *float64 `json:"charge_w,omitempty"`
	Giving     *float64 `json:"discharge_w,omitempty"`
	tool.Covered
	Note string `json:"note,omitempty"`
}

func (f family) storage(ctx context.Context, call *tool.Call, in struct {
	Days int `json:"days,omitempty" min:"1" max:"366" default:"7" jsonschema:"Today included."`
},
) (out storageOutput, err error) {
	a, err := readAccount(ctx, call, lastDays(call, in.Days, true))
	if out.Covered = a.span.Covered(); err != nil || !a.sources.Has(batteryRoles...) {
		out.Note = notSetUp
		return out, err
	}
	known := a.knows(batteryRoles...)
	splits := known && (a.knowsUse() || a.splitNote() == "" && !a.sources.Withheld)
	out.Charged = shares{"total": kWh(a.Charge, known), "from_solar": kWh(a.SolarToBattery, splits), "from_grid": kWh(a.GridToBattery, splits)}.known()
	out.Discharged = shares{"total": kWh(a.Discharge, known), "to_home": kWh(a.BatteryToHome, splits), "to_grid": kWh(a.BatteryToGrid, splits)}.known()
	now, provider := f.now(call, a.sources)
	out.Level, out.Charging, out.Giving = rounded(now.Level, 1), rounded(now.Charge, 0), rounded(now.Discharge, 0)
	out.Note = tool.Sentences(a.note(call), a.splitNote(), map[bool]string{true: "Its level is not known: the Energy dashboard names no such sensor, or it is unavailable."}[out.Level == nil])
	if provider == energy.FromSolarEdge {
		out.Note = tool.Sentences(out.Note, "The level and the power are SolarEdge's, as of "+call.Home.Time(now.At)+".")
	}
	return out, nil
}
