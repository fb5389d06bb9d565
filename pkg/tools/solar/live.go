package solar

import (
	"context"
	"slices"
	"time"

	"hearthgate/pkg/energy"
	"hearthgate/pkg/tool"
)

// now prefers the dashboard's sensors to the bridge's last quarter hour from SolarEdge, which is hours old.
func (f family) now(call *tool.Call, sources energy.Sources) (sample energy.Sample, provider string) {
	sample = sources.Sample(time.Now(), energy.Live(call.Home))
	isBridged := f.bridge.Settings().Provider == energy.FromSolarEdge && energy.IsFresh(f.bridge.Latest(), energy.FromSolarEdge) && !f.hidesBridge(call)
	if isBridged && !slices.ContainsFunc(sources.Sensors(), func(id string) bool { return !energy.IsBridged(id) }) {
		return f.bridge.Latest(), energy.FromSolarEdge
	}
	return sample, energy.FromDashboard
}

func (f family) hidesBridge(call *tool.Call) bool {
	for e := range call.Access().Whole().Entities("sensor") {
		if energy.IsBridged(e.ID) && call.Home.Hides(e.ID) {
			return true
		}
	}
	return false
}

type flowOutput struct {
	Production  *float64 `json:"production_w"`
	Consumption *float64 `json:"consumption_w"`
	Import      *float64 `json:"grid_import_w"`
	Export      *float64 `json:"grid_export_w"`
	Charge      *float64 `json:"battery_charge_w,omitempty"`
	Discharge   *float64 `json:"battery_discharge_w,omitempty"`
	Level       *float64 `json:"battery_pct,omitempty"`
	Observed    string   `json:"observed_at"`
	Note        string   `json:"note,omitempty"`
}

func (f family) powerFlow(ctx context.Context, call *tool.Call, _ tool.None) (flowOutput, error) {
	sources, err := sourcesOf(ctx, call)
	s, provider := f.now(call, sources)
	out := flowOutput{
		rounded(s.Production, 0), rounded(s.Consumption, 0), rounded(s.Import, 0), rounded(s.Export, 0),
		rounded(s.Charge, 0), rounded(s.Discharge, 0), rounded(s.Level, 1), call.Home.Time(s.At), "",
	}
	switch {
	case provider == energy.FromSolarEdge:
		out.Note = "These are SolarEdge's means of the quarter hour from then. Its free plan has no live flow."
	case s.Consumption == nil:
		out.Note = "What is null has no power sensor in Home Assistant's Energy dashboard, or that is unavailable."
	}
	return out, err
}

type eventsInput struct {
	Status string `json:"status,omitempty" enum:"open,completed"`
	tool.Window
	Limit int `json:"limit,omitempty" min:"1" max:"500" default:"100"`
	tool.Cursor
}

type eventList struct {
	Exported float64 `json:"exported_kwh"`
	tool.Covered
	Columns []string  `json:"columns"`
	Events  tool.Rows `json:"events"`
	tool.Page
}

func (f family) listEvents(ctx context.Context, call *tool.Call, in eventsInput) (out eventList, err error) {
	span, err := in.Span(call.Now(), tool.Reach{Usual: 31, Most: 3660, Past: true})
	if err != nil {
		return out, err
	}
	sources, err := sourcesOf(ctx, call)
	if err != nil {
		return out, err
	}
	var events []energy.Event
	isShown := !slices.ContainsFunc(sources.Sensors(), call.Home.Hides) && !f.hidesBridge(call)
	if isShown {
		if events, err = f.bridge.Between(ctx, span.Start, span.End); err != nil {
			return out, err
		}
	}
	events = slices.DeleteFunc(events, func(e energy.Event) bool { return in.Status != "" && e.End.IsZero() != (in.Status == "open") })
	for _, e := range events {
		out.Exported += e.KWh
	}
	out.Exported, out.Covered = round(out.Exported, 3), span.Covered()
	out.Columns = []string{"start", "end", "classification", "exported_kwh", "energy_is_partial", "peak_w", "start_battery_pct", "end_battery_pct", "source"}
	out.Events, out.Page, err = tool.Paginate(events, in.Cursor, in.Limit, func(e energy.Event) string { return e.ID }, func(e energy.Event) any {
		row := []any{call.Home.Time(e.Start), nil, e.Class, round(e.KWh, 3), e.Partial, round(e.PeakW, 0), round(e.StartPct, 1), round(e.EndPct, 1), e.Source}
		if !e.End.IsZero() {
			row[1] = call.Home.Time(e.End)
		}
		return row
	})
	if !isShown || !sources.WatchesExports() && f.bridge.Settings().Provider != energy.FromSolarEdge {
		out.Note = "Exports are watched for only where the Energy dashboard has the grid's power, and the battery's power and level, or SolarEdge is bridged."
	}
	return out, err
}
