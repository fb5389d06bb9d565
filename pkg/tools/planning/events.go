package planning

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// A calendar's feature bits.
const (
	creates = 1 << iota
	deletes
	updates
)

type eventFields struct {
	StartTime   string `json:"start_time,omitempty" max:"40"`
	EndTime     string `json:"end_time,omitempty" max:"40"`
	StartDate   string `json:"start_date,omitempty" max:"40" jsonschema:"For whole days."`
	EndDate     string `json:"end_date,omitempty" max:"40" jsonschema:"The day after the last."`
	Description string `json:"description,omitempty" max:"2000"`
	Location    string `json:"location,omitempty" max:"300"`
}

// over is an event with the fields that were given. An end that was not given keeps the length, or for a new event is an hour or a day later.
func (in eventFields) over(e event, now time.Time) (event, error) {
	if in.StartTime+in.EndTime != "" && in.StartDate+in.EndDate != "" {
		return e, fault.Invalid("Give start_time and end_time, or start_date and end_date, and not both kinds.")
	}
	e.Description, e.Location = cmp.Or(in.Description, e.Description), cmp.Or(in.Location, e.Location)
	was, kind := e, map[bool]string{true: "date", false: "time"}[in.StartDate+in.EndDate != ""]
	var err error
	if start := in.StartTime + in.StartDate; start != "" {
		if e.start, err = tool.ParseMoment("start_"+kind, start, now); err != nil {
			return e, err
		}
		if kind == "time" && e.start.IsDay && !was.start.IsDay && !was.start.IsZero() && in.EndTime == "" { // another day, at the same hour
			e.start, _ = tool.ParseMoment("", spell(e.start)+was.start.Format("T15:04:05"), now) // both parts are our own
		}
		switch length := was.end.Sub(was.start.Time); {
		case e.start.IsDay && was.start.IsDay:
			e.end = tool.Moment{Time: tool.DayAfter(e.start.Time, int(length.Round(24*time.Hour).Hours()/24)), IsDay: true}
		case e.start.IsDay:
			e.end = tool.Moment{Time: tool.DayAfter(e.start.Time, 1), IsDay: true}
		case was.start.IsDay || length == 0:
			e.end = tool.Moment{Time: e.start.Add(time.Hour)}
		default:
			e.end = tool.Moment{Time: e.start.Add(length)}
		}
	}
	if end := in.EndTime + in.EndDate; end != "" {
		if e.end, err = tool.ParseMoment("end_"+kind, end, now); err != nil {
			return e, err
		}
		if e.end.IsDay && e.end.Equal(e.start.Time) {
			e.end.Time = tool.DayAfter(e.end.Time, 1)
		}
	}
	switch {
	case e.start.IsZero():
		return e, fault.Invalid("An event needs start_time or start_date.")
	case e.start.IsDay != e.end.IsDay || kind == "date" && !e.start.IsDay:
		return e, fault.Invalid("The start and the end must both be days, or both be times.")
	case !e.end.After(e.start.Time):
		return e, fault.Invalid("The event would end (%s) before it starts (%s).", spell(e.end), spell(e.start))
	case e.end.After(e.start.AddDate(0, 0, 31).Add(time.Hour)) && e.end.Sub(e.start.Time) > was.end.Sub(was.start.Time):
		return e, fault.Invalid("An event may last 31 days.")
	}
	e.Start, e.End = spell(e.start), spell(e.end)
	return e, nil
}

func spell(moment tool.Moment) string {
	return moment.Format(map[bool]string{true: time.DateOnly, false: time.RFC3339}[moment.IsDay])
}

// wire has times in UTC, as Core refuses two ends with different offsets.
func (e event) wire() map[string]any {
	fields := map[string]any{"summary": e.Summary, "dtstart": e.Start, "dtend": e.End}
	if !e.start.IsDay {
		fields["dtstart"], fields["dtend"] = tool.Wire(e.start.Truncate(time.Second)), tool.Wire(e.end.Truncate(time.Second))
	}
	for key, value := range map[string]string{"description": e.Description, "location": e.Location, "rrule": e.Rule} {
		if value != "" {
			fields[key] = value
		}
	}
	return fields
}

func (e event) span() tool.Span { return tool.Span{Start: e.start.Time, End: e.end.Add(time.Second)} }

func (e event) isLike(other event) bool {
	return e.Summary == other.Summary && e.Start == other.Start && e.End == other.End && e.Description == other.Description && e.Location == other.Location
}

func calendarThat(call *tool.Call, target tool.Target, feature int, verb string) (*home.Entity, error) {
	calendar, err := call.Home.Resolve(target.EntityID, "calendar")
	if err == nil && tool.Available(calendar) == nil && !calendar.State().Supports(feature) {
		err = fault.Invalid("%s cannot %s events.", calendar.ID, verb)
	}
	return calendar, err
}

// command is one of Core's commands for calendars, judged as a call on that calendar.
func command(calendar *home.Entity, verb string, about event, arguments map[string]any) action.Action {
	a := action.On(calendar, verb+"_event", action.Data{"summary": about.Summary, "start": about.Start})
	arguments["type"], arguments["entity_id"] = "calendar/event/"+verb, calendar.ID
	a.Raw, a.Traceless = arguments, true
	return a
}

type eventOutcome struct {
	Status string `json:"status"`
	Event  event  `json:"event"`
	// Was is the event before it was changed.
	Was  *event `json:"was,omitempty"`
	Note string `json:"note,omitempty"`
}

const notSeenYet = "Home Assistant accepted this, but does not show it yet. Read before repeating it."

// readBack looks for the event as it was sent.
func readBack(ctx context.Context, call *tool.Call, calendar *home.Entity, sent event) eventOutcome {
	events, _ := eventsOf(ctx, call, calendar, sent.span()) // the write stands either way
	if i := slices.IndexFunc(events, sent.isLike); i >= 0 {
		return eventOutcome{Status: "completed", Event: events[i].shown(call, 300)}
	}
	return eventOutcome{Status: "accepted", Event: sent.shown(call, 300), Note: notSeenYet}
}

type createInput struct {
	tool.Target
	Summary string `json:"summary" max:"200"`
	eventFields
	Rule string `json:"rrule,omitempty" max:"200" jsonschema:"Such as FREQ=WEEKLY."`
}

func createEvent(ctx context.Context, call *tool.Call, in createInput) (out eventOutcome, err error) {
	calendar, err := calendarThat(call, in.Target, creates, "create")
	if err != nil {
		return out, err
	}
	e, err := in.over(event{Summary: in.Summary, Rule: strings.TrimPrefix(in.Rule, "RRULE:")}, call.Now())
	if err != nil {
		return out, err
	}
	if out = readBack(ctx, call, calendar, e); out.Status == "completed" && (e.Rule == "") == (out.Event.Rule == "") {
		out.Status, out.Note = "unchanged", "This event is there already."
		return out, nil
	}
	a := command(calendar, "create", e, map[string]any{"event": e.wire()})
	a.Data["description"], a.Data["location"] = in.Description, in.Location
	if _, err := call.Act(ctx, a); err != nil {
		return out, err
	}
	return readBack(ctx, call, calendar, e), nil
}

// which names one event.
type which struct {
	tool.Target
	UID          string `json:"uid" max:"500" jsonschema:"From get_calendar_events."`
	RecurrenceID string `json:"recurrence_id,omitempty" max:"500" jsonschema:"Which one of a series."`
	Following    bool   `json:"and_following,omitempty"`
}

// find searches ever further from today, as Core cannot be asked for an event by its id.
func (in which) find(ctx context.Context, call *tool.Call, calendar *home.Entity) (event, error) {
	now := call.Now()
	spans := []tool.Span{{Start: now.AddDate(0, 0, -7), End: now.AddDate(0, 2, 0)}, {Start: now.AddDate(-1, 0, 0), End: now.AddDate(1, 1, 0)}, {Start: now.AddDate(-5, 0, 0), End: now.AddDate(5, 0, 0)}}
	for _, span := range spans {
		events, err := eventsOf(ctx, call, calendar, span)
		if err != nil {
			return event{}, err
		}
		for _, e := range events {
			switch {
			case e.UID != in.UID:
			case e.RecurrenceID == in.RecurrenceID, e.RecurrenceID == "" && e.Rule == "":
				return e, nil
			case in.RecurrenceID == "":
				return e, fault.Invalid("%s is a series.", fault.Quote(e.Summary)).
					WithHint("Pass the recurrence_id of one of its events. For the whole series, pass the first one's, with and_following.")
			}
		}
	}
	return event{}, fault.New(fault.NotFound, "%s has no such event within five years of today.", calendar.ID).WithHint("get_calendar_events gives each one's uid and recurrence_id.")
}

func (in which) arguments(e event) map[string]any {
	arguments := map[string]any{"uid": e.UID}
	if e.RecurrenceID != "" {
		if arguments["recurrence_id"] = e.RecurrenceID; in.Following {
			arguments["recurrence_range"] = "THISANDFUTURE"
		}
	}
	return arguments
}

type updateInput struct {
	which
	Summary string `json:"summary,omitempty" max:"200"`
	eventFields
	Clear     []string `json:"clear,omitempty" max:"2" jsonschema:"description, location."`
	Rule      string   `json:"rrule,omitempty" max:"200" jsonschema:"With and_following. COUNT is of the whole series."`
	Confirmed bool     `json:"confirmed,omitempty" jsonschema:"For and_following, once the user has agreed."`
}

// clearSeries stops what Core would do to a series without a word.
func (in updateInput) clearSeries(was, next event) error {
	switch {
	case was.RecurrenceID == "":
	case !in.Following && in.Rule != "":
		return fault.Invalid("One event of a series has no rrule of its own.").WithHint("Add and_following.")
	case !in.Following:
	case in.Rule == "" && strings.Contains(was.Rule, "BY") && was.start.Format(time.DateOnly) != next.start.Format(time.DateOnly):
		return fault.Invalid("The series' rule, %s, would keep it on its old days.", fault.Quote(was.Rule)).WithHint("Pass an rrule for the new ones.")
	case !in.Confirmed:
		return fault.New(fault.ConfirmationRequired, "This rewrites the series from %s on. Events of it that were changed or deleted one by one may be reset or come back. Nothing was done yet.", was.Start).
			WithHint("If the user agrees, repeat the call with confirmed: true.")
	}
	return nil
}

func updateEvent(ctx context.Context, call *tool.Call, in updateInput) (out eventOutcome, err error) {
	calendar, err := calendarThat(call, in.Target, updates, "change")
	if err != nil {
		return out, err
	}
	if in.Summary+in.Rule == "" && in.eventFields == (eventFields{}) && len(in.Clear) == 0 {
		return out, fault.Invalid("Say what to change.")
	}
	was, err := in.find(ctx, call, calendar)
	if err != nil {
		return out, err
	}
	// Core replaces the whole event.
	e, err := in.over(was, call.Now())
	if err != nil {
		return out, err
	}
	for _, name := range in.Clear {
		field := map[string]*string{"description": &e.Description, "location": &e.Location}[name]
		if field == nil {
			return out, fault.Invalid("clear takes description and location, and not %s.", fault.Quote(name))
		}
		*field = ""
	}
	e.Summary, e.Rule = cmp.Or(in.Summary, was.Summary), cmp.Or(strings.TrimPrefix(in.Rule, "RRULE:"), was.Rule)
	if e.isLike(was) && e.Rule == was.Rule {
		return eventOutcome{Status: "unchanged", Event: was.shown(call, 300)}, nil
	}
	if err := in.clearSeries(was, e); err != nil {
		return out, err
	}
	fields := e.wire()
	for _, name := range in.Clear {
		fields[name] = ""
	}
	arguments := in.arguments(was)
	arguments["event"] = fields
	a := command(calendar, "update", e, arguments)
	a.Data["description"], a.Data["location"] = in.Description, in.Location
	if _, err := call.Act(ctx, a); err != nil {
		return out, err
	}
	out = readBack(ctx, call, calendar, e)
	was.UID, was.RecurrenceID = "", ""
	for old, now := range map[*string]string{&was.Description: e.Description, &was.Rule: e.Rule} {
		if *old == now {
			*old = ""
		}
	}
	out.Was = new(was.shown(call, 2000))
	return out, nil
}

func deleteEvent(ctx context.Context, call *tool.Call, in which) (out eventOutcome, err error) {
	calendar, err := calendarThat(call, in.Target, deletes, "delete")
	if err != nil {
		return out, err
	}
	e, err := in.find(ctx, call, calendar)
	if err != nil {
		return out, err
	}
	a := command(calendar, "delete", e.shown(call, 0), in.arguments(e))
	if in.Following && e.RecurrenceID != "" {
		a.Data["and_following"] = true
	}
	if _, err := call.Act(ctx, a); err != nil {
		return out, err
	}
	out = eventOutcome{Status: "completed", Event: e.shown(call, 2000)}
	if left, err := eventsOf(ctx, call, calendar, e.span()); err != nil || slices.ContainsFunc(left, func(other event) bool { return other.key() == e.key() }) {
		out.Status, out.Note = "accepted", notSeenYet
	}
	return out, nil
}
