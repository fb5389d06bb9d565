package sprinklers

import (
	"context"
	"time"

	"hearthgate/pkg/action"
	"hearthgate/pkg/irrigation"
	"hearthgate/pkg/tool"
)

type decisionRow struct {
	At       string              `json:"at"`
	Zones    []string            `json:"zones"`
	Percent  int                 `json:"runtime_pct"`
	Reason   string              `json:"reason"`
	Evidence irrigation.Evidence `json:"evidence,omitempty"`
}

type decisionsOutput struct {
	Weather *weatherRow `json:"weather"`
	// Next is what would become of the next start, by the forecast as it is now.
	Next   *decisionRow  `json:"next,omitempty"`
	Past   []decisionRow `json:"decisions"`
	Vendor []*fact       `json:"vendor_records,omitempty"`
	Note   string        `json:"note"`
}

func (f family) decisions(ctx context.Context, call *tool.Call, _ tool.None) (out decisionsOutput, err error) {
	zones, err := f.zones(call)
	if err != nil {
		return out, err
	}
	plan, _, err := f.engine.ReadPlan(ctx)
	if err != nil {
		return out, err
	}
	out = decisionsOutput{Weather: weatherOf(call, plan), Past: []decisionRow{}, Note: "The last 30 of 30 days, of Hearthgate's own schedule. A runtime_pct of 0 is a skip."}
	if next := f.calendar(call, plan, 14); len(next) > 0 && out.Weather != nil && out.Weather.EntityID != "" {
		days, _ := f.engine.Forecasts(ctx, call.Home, plan.Weather) // with none, Judge says so
		verdict := plan.Weather.Judge(days[next[0].At[:len(time.DateOnly)]])
		out.Next = &decisionRow{next[0].At, next[0].Zones, verdict.Percent, verdict.Reason.Text, irrigation.Inferred}
	}
	past, err := f.engine.Decisions.Between(ctx, time.Now().AddDate(0, 0, -30), time.Now())
	for _, d := range past {
		row := decisionRow{At: call.Home.Time(d.Due), Percent: d.Percent, Reason: call.Lens.Message(d.Reason.Text), Evidence: irrigation.Calculated}
		for _, z := range d.Zones {
			if sees(call, z) {
				row.Zones = append(row.Zones, z.ID())
			}
		}
		if len(row.Zones) > 0 && len(out.Past) < 30 {
			out.Past = append(out.Past, row)
		}
	}
	for _, z := range controllers(zones) {
		if records := fromOverlay(ctx, call, z, "get_sprinkler_schedule_runs", action.Data{"limit": 10}); records != nil {
			out.Vendor = append(out.Vendor, records)
		}
	}
	return out, err
}
