package solar

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/solaredge"
	"hearthgate/pkg/tool"
)

type cloud struct{ client *solaredge.Client }

// CloudFamily declares the tools that ask SolarEdge.
func CloudFamily(client *solaredge.Client) tool.Family {
	c := cloud{client}
	return tool.Family{Name: "solaredge", Title: "SolarEdge", IsOn: func() bool { return client.Status().State != solaredge.NotSetUp }, Tools: []*tool.Tool{
		tool.New(read("get_solaredge_connection_status", "Check the SolarEdge link", "Tells whether SolarEdge is connected, and how much of its call budget is used."), c.status),
		tool.New(tool.Spec{
			Name: "begin_solaredge_authorization", Title: "Connect SolarEdge", Risk: tool.Write, WholeHome: true, Doc: "Gives a link, good for 10 minutes, at which the owner connects SolarEdge.",
		}, c.begin),
		tool.New(read("get_solaredge_site_overview", "Get SolarEdge's totals", "Gives SolarEdge's production and consumption, with their shares."), c.overview),
		tool.New(read("get_solaredge_energy_history", "Get SolarEdge's energy", "Gives SolarEdge's production over time. Fine resolutions take many calls."), c.energy),
		tool.New(read("get_solaredge_power_history", "Get SolarEdge's power", "Gives SolarEdge's production power over time."), c.power),
		tool.New(read("get_solaredge_device_telemetry", "Get SolarEdge's devices", "Gives the last values of SolarEdge's inverters, meters and batteries."), c.telemetry),
		tool.New(read("get_solaredge_site_alerts", "List SolarEdge's alerts", "Lists the site's open alerts at SolarEdge."), c.alerts),
	}}
}

type statusOutput struct {
	State   solaredge.State `json:"state"`
	Renewed string          `json:"renewed_at,omitempty"`
	Calls   int             `json:"calls_in_31_days"`
	Budget  int             `json:"budget"`
	Blocked string          `json:"blocked_until,omitempty"`
	Note    string          `json:"note,omitempty"`
}

func (c cloud) status(_ context.Context, call *tool.Call, _ tool.None) (statusOutput, error) {
	s := c.client.Status()
	out := statusOutput{State: s.State, Calls: s.Calls, Budget: solaredge.MonthlyCalls, Note: map[solaredge.State]string{
		solaredge.NotSetUp:     "The owner enters their SolarEdge app on Hearthgate's Energy page.",
		solaredge.NotConnected: "begin_solaredge_authorization gives the owner a link.", solaredge.Lapsed: "begin_solaredge_authorization gives the owner a link.",
	}[s.State]}
	if !s.Renewed.IsZero() {
		out.Renewed = call.Home.Time(s.Renewed)
	}
	if time.Now().Before(s.BlockedUntil) {
		out.Blocked = call.Home.Time(s.BlockedUntil)
	}
	return out, nil
}

type linkOutput struct {
	URL     string `json:"authorization_url"`
	Expires string `json:"expires_at"`
	Note    string `json:"note"`
}

func (c cloud) begin(ctx context.Context, call *tool.Call, _ tool.None) (out linkOutput, err error) {
	// Whoever opens the link could put their own site in its place.
	if c.client.Status().State == solaredge.Connected {
		return out, fault.New(fault.Conflict, "SolarEdge is connected already.").WithHint("The owner can connect it anew on Hearthgate's Energy page.")
	}
	if err := call.ClearForEngine(ctx, "make a link to connect SolarEdge"); err != nil {
		return out, err
	}
	out = linkOutput{Expires: call.Home.Time(time.Now().Add(solaredge.LinkLife)), Note: "If the browser ends on a page that does not load, the owner pastes its address on Hearthgate's Energy page."}
	out.URL, err = c.client.Begin()
	return out, err
}

// upToNow has at least a quarter hour, also just after midnight.
func upToNow(call *tool.Call, days int) tool.Span {
	end := solaredge.LastQuarter(call.Now())
	return tool.Span{Start: tool.DayAfter(end.Add(-time.Second), 1-days), End: end}
}

type overviewOutput struct {
	Solar shares `json:"solar_kwh"`
	Used  shares `json:"used_kwh"`
	tool.Covered
}

func (c cloud) overview(ctx context.Context, call *tool.Call, in struct {
	Days int `json:"days,omitempty" min:"1" max:"31" default:"1" jsonschema:"Today included."`
},
) (overviewOutput, error) {
	span := upToNow(call, in.Days)
	o, err := c.client.Overview(ctx, span.Start, span.End)
	p, u := o.Production, o.Consumption
	return overviewOutput{
		shares{"total": rounded(p.Total, 3), "to_home": rounded(p.ToSelfConsumption, 3), "to_battery": rounded(p.ToStorage, 3), "to_grid": rounded(p.ToGrid, 3)},
		shares{"total": rounded(u.Total, 3), "from_solar": rounded(u.FromPv, 3), "from_battery": rounded(u.FromStorage, 3), "from_grid": rounded(u.FromGrid, 3)},
		span.Covered(),
	}, err
}

type seriesOutput struct {
	Total *float64 `json:"total,omitempty"`
	Peak  *float64 `json:"peak,omitempty"`
	Unit  string   `json:"unit"`
	tool.Covered
	Rows [][]any `json:"rows"`
	Note string  `json:"note,omitempty"`
}

const maxRows = 200

// show adds up energy, and averages power, where rows must be put together.
func show(call *tool.Call, span tool.Span, s solaredge.Series) seriesOutput {
	out, isEnergy := seriesOutput{Unit: s.Unit, Covered: span.Covered(), Rows: [][]any{}}, s.Unit == "kWh"
	together, total, peak, count := max(1, (len(s.Points)+maxRows-1)/maxRows), 0.0, 0.0, 0
	for group := range slices.Chunk(s.Points, together) {
		sum, known := 0.0, 0
		for _, p := range group {
			if p.Value != nil {
				sum, known, peak = sum+*p.Value, known+1, max(peak, *p.Value)
			}
		}
		if total, count = total+sum, count+known; !isEnergy {
			sum /= float64(max(1, known))
		}
		out.Rows = append(out.Rows, []any{call.Home.Time(group[0].At), kWh(sum, known > 0)})
	}
	out.Total, out.Peak = kWh(total, isEnergy && count > 0), kWh(peak, !isEnergy && count > 0)
	if together > 1 {
		out.Note = fmt.Sprintf("Reduced: each row is %d periods.", together)
	}
	return out
}

func (c cloud) energy(ctx context.Context, call *tool.Call, in struct {
	Days       int    `json:"days,omitempty" min:"1" max:"31" default:"7" jsonschema:"Today included."`
	Resolution string `json:"resolution,omitempty" enum:"QUARTER_HOUR,HOUR,DAY,WEEK,MONTH,TOTAL" default:"DAY"`
},
) (seriesOutput, error) {
	span := upToNow(call, in.Days)
	s, err := c.client.History(ctx, "energy", in.Resolution, span.Start, span.End)
	return show(call, span, s), err
}

func (c cloud) power(ctx context.Context, call *tool.Call, in struct {
	Hours      int    `json:"hours,omitempty" min:"1" max:"168" default:"24"`
	Resolution string `json:"resolution,omitempty" enum:"QUARTER_HOUR,HOUR,DAY" default:"QUARTER_HOUR"`
},
) (seriesOutput, error) {
	if in.Resolution != "DAY" {
		end := solaredge.LastQuarter(call.Now())
		span := tool.Span{Start: end.Add(-time.Duration(in.Hours) * time.Hour), End: end}
		if in.Resolution == "HOUR" {
			span.Start = span.Start.Add(-time.Duration(span.Start.Minute()) * time.Minute)
		}
		s, err := c.client.History(ctx, "power", in.Resolution, span.Start, span.End)
		return show(call, span, s), err
	}
	// SolarEdge has days only of energy.
	span := upToNow(call, (in.Hours+23)/24)
	s, err := c.client.History(ctx, "energy", "DAY", span.Start, span.End)
	for _, p := range s.Points {
		if end := slices.MinFunc([]time.Time{tool.DayAfter(p.At.In(call.Home.Location()), 1), span.End}, time.Time.Compare); p.Value != nil {
			*p.Value *= 1000 / end.Sub(p.At).Hours()
		}
	}
	s.Unit = "W"
	return show(call, span, s), err
}

type telemetryOutput struct {
	Devices []solaredge.Device `json:"devices"`
	Columns []string           `json:"columns"`
	Rows    [][]any            `json:"latest"`
	Note    string             `json:"note,omitempty"`
}

func (c cloud) telemetry(ctx context.Context, call *tool.Call, _ tool.None) (out telemetryOutput, err error) {
	if out.Devices, err = c.client.Devices(ctx); err != nil {
		return out, err
	}
	out.Devices, out.Columns, out.Rows = out.Devices[:min(len(out.Devices), 50)], []string{"device", "metric", "value", "unit", "at"}, [][]any{}
	end := solaredge.LastQuarter(call.Now())
	for _, kind := range [][2]string{{"inverters", "inverter"}, {"meters", "meter"}, {"storage", "battery"}} {
		devices, err := c.client.Telemetry(ctx, solaredge.ForClient, kind[0], end.Add(-3*time.Hour), end)
		if fault.Is(err, fault.Forbidden) || fault.Is(err, fault.NotFound) {
			out.Note = tool.Sentences(out.Note, "SolarEdge gives no "+kind[0]+" for this site.")
		} else if err != nil {
			return out, err
		}
		for i, metrics := range devices {
			for _, name := range slices.Sorted(maps.Keys(metrics)) {
				points := slices.DeleteFunc(metrics[name].Points, func(p solaredge.Point) bool { return p.Value == nil || !p.At.Before(end) })
				if last := len(points) - 1; last >= 0 {
					out.Rows = append(out.Rows, []any{fmt.Sprintf("%s %d", kind[1], i+1), name, round(*points[last].Value, 3), metrics[name].Unit, call.Home.Time(points[last].At)})
				}
			}
		}
	}
	if len(out.Rows) > maxRows {
		out.Rows, out.Note = out.Rows[:maxRows], tool.Sentences(out.Note, fmt.Sprintf("These are the first %d of %d values.", maxRows, len(out.Rows)))
	}
	return out, nil
}

type alertList struct {
	Columns []string  `json:"columns"`
	Alerts  tool.Rows `json:"alerts"`
	tool.Page
}

func (c cloud) alerts(ctx context.Context, _ *tool.Call, in struct{ tool.Cursor }) (out alertList, err error) {
	alerts, err := c.client.Alerts(ctx)
	if err != nil {
		return out, err
	}
	out.Columns = []string{"type", "category", "impact", "component", "first", "last"}
	out.Alerts, out.Page, err = tool.Paginate(alerts, in.Cursor, 50, func(a solaredge.Alert) string { return string(a.Type + a.FirstTrigger) }, func(a solaredge.Alert) any {
		return []any{a.Type, a.Category, a.Impact, a.Component.Type, a.FirstTrigger, a.LastTrigger}
	})
	return out, err
}
