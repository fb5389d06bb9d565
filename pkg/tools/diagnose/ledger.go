package diagnose

import (
	"cmp"
	"context"
	"slices"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/diagnostics"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/tool"
)

// Period is the arguments that choose events.
type Period struct {
	Hours float64 `json:"since_hours,omitempty" min:"0" max:"192"`
	tool.Window
	Limit int `json:"limit,omitempty" min:"1" max:"200" default:"50"`
	tool.Cursor
}

func (p Period) span(call *tool.Call) (tool.Span, error) {
	now := local(call, time.Now())
	switch {
	case p.Hours == 0:
		return p.Span(now, tool.Reach{Usual: 1, Most: 8, Past: true})
	case p.Window != tool.Window{}:
		return tool.Span{}, fault.Invalid("Give since_hours, or start_time and end_time.")
	}
	return tool.Span{Start: now.Add(-time.Duration(p.Hours * float64(time.Hour))), End: now}, nil
}

type eventRow struct {
	Component string            `json:"component"`
	Type      diagnostics.Kind  `json:"event_type"`
	Severity  string            `json:"severity"`
	Start     string            `json:"start"`
	End       string            `json:"end,omitempty"`
	Seconds   int               `json:"seconds"`
	Cause     diagnostics.Cause `json:"cause,omitempty"`
	Inferred  bool              `json:"inferred,omitempty"`
	Evidence  []string          `json:"evidence"`
	Summary   string            `json:"summary"`
}

type eventList struct {
	tool.Covered
	Events tool.Rows `json:"events"`
	tool.Page
}

func (f family) list(ctx context.Context, call *tool.Call, in Period, keeps func(diagnostics.Event) bool) (out eventList, span tool.Span, err error) {
	if span, err = in.span(call); err != nil {
		return out, span, err
	}
	events, err := f.engine.Events(ctx, span.Start, span.End)
	if err != nil {
		return out, span, err
	}
	events = slices.DeleteFunc(events, func(e diagnostics.Event) bool { return !keeps(e) })
	key := func(e diagnostics.Event) string { return string(e.Kind) + tool.Wire(e.Start) }
	out.Events, out.Page, err = tool.Paginate(events, in.Cursor, in.Limit, key, func(e diagnostics.Event) any {
		row := eventRow{
			e.Kind.Component(), e.Kind, e.Severity(), timeOf(call, e.Start), timeOf(call, e.End), int(cmp.Or(e.End, time.Now()).Sub(e.Start).Round(time.Second).Seconds()),
			e.Cause, e.Inferred, e.Evidence, "",
		}
		for _, key := range e.Keys() {
			row.Summary = tool.Sentences(row.Summary, catalogue.English.Text(key))
		}
		return row
	})
	health := f.engine.Health()
	if out.Covered, out.Note = span.Covered(), tool.Sentences(out.Note, f.gaps(call, health)); span.Start.Before(health.Since) {
		out.Note = tool.Sentences(out.Note, "Nothing is known of the time before "+timeOf(call, health.Since)+".")
	}
	return out, span, err
}

// gaps names the sources that are stale or missing.
func (f family) gaps(call *tool.Call, h diagnostics.Health) string {
	note := map[string]string{
		"missing": "The source \"" + f.engine.HostSource + "\" is missing, so the host's reboots and memory are not known.",
		"partial": "The source \"" + f.engine.HostSource + "\" does not answer, so the host's disk and problems are not known.",
		"stale":   "The source \"" + f.engine.HostSource + "\" is stale: it last gave the host's figures at " + timeOf(call, h.At) + ".",
	}[h.Source]
	return tool.Sentences(note, map[bool]string{true: "The ledger cannot be written, as with a full disk."}[h.Unwritable])
}

type eventsInput struct {
	Period
	Components []string `json:"components,omitempty" max:"10" enum:"home_assistant,mcp,host,endpoint_probe"`
	Severities []string `json:"severities,omitempty" max:"4" enum:"info,warning,error,critical"`
}

func (f family) events(ctx context.Context, call *tool.Call, in eventsInput) (eventList, error) {
	among := func(wanted []string, value string) bool { return len(wanted) == 0 || slices.Contains(wanted, value) }
	out, _, err := f.list(ctx, call, in.Period, func(e diagnostics.Event) bool {
		return among(in.Components, e.Kind.Component()) && among(in.Severities, e.Severity())
	})
	return out, err
}

type outagesOutput struct {
	Outages int `json:"core_outages"`
	Down    int `json:"core_down_seconds"`
	eventList
	Columns []string `json:"sample_columns,omitempty"`
	Samples [][]any  `json:"samples,omitempty"`
}

const shownSamples = 12

func (f family) outages(ctx context.Context, call *tool.Call, in Period) (out outagesOutput, err error) {
	var ofCore []diagnostics.Event
	var span tool.Span
	out.eventList, span, err = f.list(ctx, call, in, func(e diagnostics.Event) bool {
		if e.Kind == diagnostics.CoreDown {
			ofCore = append(ofCore, e)
		}
		return e.Kind != diagnostics.BaselineMoved
	})
	if err != nil {
		return out, err
	}
	var down time.Duration
	for _, e := range ofCore {
		if !e.IsVague() {
			down += min(cmp.Or(e.End, span.End).Sub(span.Start), span.End.Sub(span.Start)) - max(0, e.Start.Sub(span.Start))
		}
	}
	out.Outages, out.Down = len(ofCore), int(down.Round(time.Second).Seconds())
	peaks, err := f.engine.Peaks(ctx, span.Start, span.End, shownSamples)
	for _, s := range peaks {
		out.Columns, out.Samples = []string{"from", "peak_disk_pct", "peak_memory_pct", "peak_load"}, append(out.Samples, []any{timeOf(call, s.At), s.DiskPct, s.MemoryPct, s.Load})
	}
	return out, err
}
