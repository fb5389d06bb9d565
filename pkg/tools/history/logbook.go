package history

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// happening is one entry of Core's logbook.
type happening struct {
	When     float64
	EntityID string `json:"entity_id"`
	State    *home.Text
	Name     home.Text
	Message  home.Text
	Domain   string

	// What it was part of.
	User    string    `json:"context_user_id"`
	Event   string    `json:"context_event_type"`
	Through string    `json:"context_domain"`
	Service string    `json:"context_service"`
	Agent   string    `json:"context_entity_id"`
	Source  home.Text `json:"context_source"`
}

func (h happening) at() time.Time { return tool.FromSeconds(h.When) }

// happenings gives the entries within a span, the oldest first. To Core, no filter means everything.
func happenings(ctx context.Context, call *tool.Call, span tool.Span, filter tool.Arguments) (all []happening, err error) {
	filter["start_time"], filter["end_time"] = tool.Wire(span.Start.Add(-time.Microsecond)), tool.Wire(span.End)
	err = call.AskInto(ctx, "logbook/get_events", filter, &all)
	return all, err
}

type logbookInput struct {
	EntityIDs []string `json:"entity_ids,omitempty" max:"20"`
	tool.Places
	tool.Window
	Limit int `json:"limit,omitempty" min:"1" max:"300" default:"50"`
	tool.Cursor
}

type logbookOutput struct {
	tool.Covered
	Columns []string  `json:"columns"`
	Entries tool.Rows `json:"entries"`
	tool.Page
}

// wholeHomeDays bounds a logbook with no filter, which is large in any home.
const wholeHomeDays = 2

func (in logbookInput) ids(call *tool.Call) (ids []string, filtered bool, err error) {
	entities, err := resolveAll(call.Home, in.EntityIDs)
	if filtered = len(entities) > 0 || in.Places != (tool.Places{}); err == nil && (in.Places != (tool.Places{}) || !filtered && call.Grant.Limits.Confined()) {
		var filter home.Filter
		filter, err = call.Home.FilterFor(home.Places(in.Places))
		entities, filtered = append(entities, call.Home.Select(filter)...), true
	}
	for _, e := range entities {
		ids = append(ids, e.ID)
	}
	return ids, filtered, err
}

func getLogbook(ctx context.Context, call *tool.Call, in logbookInput) (out logbookOutput, err error) {
	ids, filtered, err := in.ids(call)
	if err != nil {
		return out, err
	}
	span, err := in.Span(call.Now(), tool.Reach{Usual: 1, Most: map[bool]int{true: 31, false: wholeHomeDays}[filtered], Past: true})
	if err != nil {
		if !filtered && fault.From(err).Hint != "" {
			err = fault.From(err).WithHint("With entity_ids or an area it may be 31 days.")
		}
		return out, err
	}
	var all []happening
	switch {
	case len(ids) > 0:
		all, err = happenings(ctx, call, span, tool.Arguments{"entity_ids": ids})
	case !filtered:
		all, err = happenings(ctx, call, span, tool.Arguments{})
	}
	if err != nil {
		return out, err
	}
	// What belongs to no entity that the client sees may be about one that it does not.
	all = slices.DeleteFunc(all, func(h happening) bool { return call.Home.Narrowed() && call.Home.Entity(h.EntityID) == nil })
	slices.Reverse(all)

	who := &people{call: call}
	out.Covered, out.Columns = span.Covered(), []string{"time", "entity_id", "what", "by"}
	key := func(h happening) string { return strconv.FormatFloat(h.When, 'f', 6, 64) + h.EntityID }
	out.Entries, out.Page, err = tool.Paginate(all, in.Cursor, in.Limit, key, func(h happening) any {
		row := []string{call.Home.Time(h.at()), cmp.Or(h.EntityID, said(call, h.Name), h.Domain), h.what(call), h.by(ctx, who)}
		return row[:map[bool]int{true: 3, false: 4}[row[3] == ""]]
	})
	if out.Total == 0 {
		out.Note = "Nothing is logged. Sensors that measure are never in the logbook: get_history has them."
	}
	if slices.ContainsFunc(ids, func(id string) bool {
		e := call.Home.Entity(id)
		return e != nil && isFresh(e, span) && isLogged(e) && !slices.ContainsFunc(all, func(h happening) bool {
			return h.EntityID == id && e.State().LastChanged().Sub(h.at()) < time.Millisecond
		})
	}) {
		out.Note = tool.Sentences(out.Note, "A change of the last minute is not recorded yet.")
	}
	return out, err
}

// said is a text of Core's as the client may see it.
func said(call *tool.Call, text home.Text) string {
	return fault.Shorten(call.Lens.Rendered(call.Lens.Message(string(text))), 200)
}

func (h happening) what(call *tool.Call) string {
	if h.State == nil {
		if call.Home.Narrowed() && h.Domain != "automation" && h.Domain != "script" {
			return "a note, which is not shown to this client" // a template may have written it
		}
		return said(call, h.Message)
	}
	e := call.Home.Entity(h.EntityID)
	if e == nil { // it is gone
		e = &home.Entity{ID: h.EntityID, Domain: domainOf(h.EntityID)}
	}
	return fault.Shorten(call.Lens.Past(e, e.State(), string(*h.State)), 200)
}

func (h happening) by(ctx context.Context, who *people) string {
	switch {
	case h.Agent != "" && h.Agent != h.EntityID && who.call.Home.Entity(h.Agent) != nil:
		return h.Agent
	case h.User != "":
		return who.name(ctx, h.User)
	}
	return ""
}
