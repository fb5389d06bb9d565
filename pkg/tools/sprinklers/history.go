package sprinklers

import (
	"context"
	"math"
	"slices"
	"time"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/irrigation"
	"hearthgate/pkg/tool"
)

type historyInput struct {
	Zone  string `json:"zone_id,omitempty" max:"255" jsonschema:"Default: all."`
	Hours int    `json:"hours,omitempty" min:"1" max:"744" default:"48"`
	Limit int    `json:"limit,omitempty" min:"1" max:"100" default:"100"`
	tool.Cursor
}

type historyOutput struct {
	// Totals has each zone's seconds within the window.
	Totals  map[string]int `json:"total_seconds"`
	Columns []string       `json:"columns"`
	Rows    tool.Rows      `json:"waterings"`
	Vendor  []*fact        `json:"vendor_records,omitempty"`
	tool.Page
}

func (f family) history(ctx context.Context, call *tool.Call, in historyInput) (out historyOutput, err error) {
	zones, err := f.zones(call)
	if err == nil && in.Zone != "" {
		zones = make([]irrigation.Zone, 1)
		zones[0], err = f.find(call, in.Zone)
	}
	if err != nil {
		return out, err
	}
	now := time.Now()
	from := now.Add(-time.Duration(in.Hours) * time.Hour)
	ours, err := f.engine.Waterings.Between(ctx, from.Add(-irrigation.MaxSeconds*time.Second), now)
	if err != nil {
		return out, err
	}
	var all []irrigation.Watering
	var notes []string
	out.Totals = map[string]int{}
	for _, z := range zones {
		recorded, err := recordedOf(ctx, call, z, tool.Span{Start: from, End: now})
		if err != nil || z.Kind.Traits().Silent {
			notes = append(notes, z.ID())
		}
		for _, w := range f.merge(z, ours, recorded, now) {
			if w.End.After(from) && w.HasLength() {
				out.Totals[z.ID()] += seconds(slices.MaxFunc([]time.Time{from, w.Start}, time.Time.Compare), w.End)
			}
			if w.End.After(from) {
				all = append(all, w)
			}
		}
	}
	for _, z := range controllers(zones) {
		if records := fromOverlay(ctx, call, z, "get_sprinkler_schedule_runs", action.Data{"limit": min(in.Limit, 10)}); records != nil {
			out.Vendor = append(out.Vendor, records)
		}
	}
	slices.SortFunc(all, func(a, b irrigation.Watering) int { return b.Start.Compare(a.Start) })
	out.Columns = []string{"zone_id", "started_at", "duration_seconds", "commanded_seconds", "source", "outcome", "start_evidence", "end_evidence"}
	key := func(w irrigation.Watering) string { return w.Zone.ID() + tool.Wire(w.Start) }
	out.Rows, out.Page, err = tool.Paginate(all, in.Cursor, in.Limit, key, func(w irrigation.Watering) any {
		row := []any{w.Zone.ID(), call.Home.Time(w.Start), seconds(w.Start, w.End), w.Commanded, sourceOf(call, w.Source), w.Outcome, w.Opened, w.Closed}
		if w.RunID == "" {
			row[3], row[4] = nil, "outside Hearthgate"
		}
		if !w.HasLength() {
			row[2] = nil
		}
		return row
	})
	if len(notes) > 0 {
		out.Note = "Only Hearthgate's own runs are known of: " + fault.List(notes) + "."
	}
	return out, err
}

func seconds(from, to time.Time) int { return int(math.Round(to.Sub(from).Seconds())) }

// merge adds to our own waterings of a zone those that only the recorder has.
func (f family) merge(z irrigation.Zone, ours, recorded []irrigation.Watering, now time.Time) (all []irrigation.Watering) {
	for _, w := range ours {
		if w.Zone.Key == z.Key {
			w.Zone = z
			all = append(all, w)
		}
	}
	if run := f.engine.Status(); run.HasZone() && run.Current.Zone.Key == z.Key {
		all = append(all, irrigation.Watering{
			Zone: z, RunID: run.ID, Source: run.Source, Start: run.Began, End: now, Commanded: run.Current.Seconds, Outcome: stillOn, Opened: irrigation.Commanded, Closed: irrigation.Calculated,
		})
	}
	for _, r := range recorded {
		// A polled controller shows our run late.
		i := slices.IndexFunc(all, func(w irrigation.Watering) bool {
			return w.RunID != "" && w.Outcome != irrigation.NotReady && r.Start.Before(w.End) && r.End.After(w.Start)
		})
		switch {
		case i < 0:
			all = append(all, r)
		case z.Kind == irrigation.Bare && r.Closed == irrigation.Reported && all[i].Closed == irrigation.Inferred:
			all[i].End, all[i].Opened, all[i].Closed = r.End, r.Opened, r.Closed
		}
	}
	return all
}

const stillOn irrigation.Outcome = "running"

func recordedOf(ctx context.Context, call *tool.Call, z irrigation.Zone, span tool.Span) (found []irrigation.Watering, err error) {
	e := z.Entity(call.Home)
	if e == nil || z.Kind.Traits().Silent {
		return nil, nil
	}
	var answer map[string][]struct {
		State string  `json:"s"`
		At    float64 `json:"lu"`
	}
	err = call.AskInto(ctx, "history/history_during_period", tool.Arguments{
		"start_time": tool.Wire(span.Start), "end_time": tool.Wire(span.End), "entity_ids": []string{e.ID}, "minimal_response": true, "no_attributes": true,
	}, &answer)
	for _, row := range answer[e.ID] {
		flow, at, last := irrigation.FlowOf(row.State), tool.FromSeconds(row.At), len(found)-1
		switch isOn := last >= 0 && found[last].Outcome == stillOn; {
		case flow == irrigation.Open && !isOn:
			found = append(found, irrigation.Watering{Zone: z, Start: at, End: span.End, Outcome: stillOn, Opened: irrigation.Reported, Closed: irrigation.Calculated})
		case flow != irrigation.Open && isOn:
			found[last].End, found[last].Outcome = at, "ended"
			found[last].Closed = map[bool]irrigation.Evidence{true: irrigation.Reported, false: irrigation.Inferred}[flow == irrigation.Shut]
		}
	}
	return found, err
}
