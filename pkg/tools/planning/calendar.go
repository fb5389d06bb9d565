package planning

import (
	"context"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// event is an event as Core has it, and as results show it once it is masked.
type event struct {
	Calendar string `json:"entity_id,omitempty"`
	Summary  string `json:"summary"`
	// These are days for an all-day event. End is then the day after its last.
	Start        string `json:"start"`
	End          string `json:"end"`
	Location     string `json:"location,omitempty"`
	Description  string `json:"description,omitempty"`
	UID          string `json:"uid,omitempty"`
	RecurrenceID string `json:"recurrence_id,omitempty"`
	Rule         string `json:"rrule,omitempty"`

	start, end tool.Moment
}

func (e event) key() string { return e.Calendar + e.UID + e.Start + e.Summary }

func (e event) shown(call *tool.Call, description int) event {
	e.Summary, e.Location = call.Lens.Message(fault.Shorten(e.Summary, 300)), fault.Shorten(call.Lens.Prose(e.Location), 300)
	e.Description = fault.Shorten(call.Lens.Prose(e.Description), description)
	return e
}

func eventsOf(ctx context.Context, call *tool.Call, calendar *home.Entity, span tool.Span) (events []event, err error) {
	if err := tool.Available(calendar); err != nil {
		return nil, err
	}
	listed, err := call.CalendarEvents(ctx, calendar, span)
	for _, item := range listed.List() {
		text := func(key string) string { return item.Get(key).String() }
		e := event{Summary: text("summary"), Location: text("location"), Description: text("description"), UID: text("uid"), RecurrenceID: text("recurrence_id"), Rule: text("rrule")}
		e.Start, e.End = inHomeTime(call, item.Get("start").Get("dateTime", "date").String()), inHomeTime(call, item.Get("end").Get("dateTime", "date").String())
		e.start, _ = tool.ParseMoment("", e.Start, call.Now()) // Core has checked both
		e.end, _ = tool.ParseMoment("", e.End, call.Now())
		// Some calendars also give what only touches the span.
		if e.start.Before(span.End) && (e.end.After(span.Start) || !e.start.Before(span.Start)) {
			events = append(events, e)
		}
	}
	return events, err
}

type eventsInput struct {
	EntityID string `json:"entity_id,omitempty" max:"255" jsonschema:"Default: all calendars."`
	tool.Window
	Limit int `json:"limit,omitempty" min:"1" max:"200" default:"50"`
	tool.Cursor
}

type eventList struct {
	tool.Covered
	Events tool.Rows `json:"events"`
	tool.Page
}

func getEvents(ctx context.Context, call *tool.Call, in eventsInput) (out eventList, err error) {
	calendars := slices.Collect(call.Home.Entities("calendar"))
	if in.EntityID != "" {
		calendar, err := call.Home.Resolve(in.EntityID, "calendar")
		if err != nil {
			return out, err
		}
		calendars = []*home.Entity{calendar}
	}
	span, err := in.Span(call.Now(), tool.Reach{Usual: 7, Most: 366})
	if err != nil {
		return out, err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	var all []event
	var failed []string
	for _, calendar := range calendars {
		events, err := eventsOf(ctx, call, calendar, span)
		if err != nil {
			if failed = append(failed, calendar.ID); len(failed) == len(calendars) {
				return out, err
			}
		}
		for _, e := range events {
			if in.EntityID == "" {
				e.Calendar = calendar.ID
			}
			all = append(all, e)
		}
	}
	slices.SortStableFunc(all, func(a, b event) int { return a.start.Compare(b.start.Time) })
	out.Covered = span.Covered()
	out.Events, out.Page, err = tool.Paginate(all, in.Cursor, in.Limit, event.key, func(e event) any { return e.shown(call, map[bool]int{true: 2000, false: 300}[len(all) <= 3]) })
	if len(failed) > 0 {
		out.Note = "These could not be read, and are left out: " + strings.Join(failed, ", ") + "."
	}
	return out, err
}
