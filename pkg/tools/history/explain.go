package history

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type explainInput struct {
	tool.Target
	State  string `json:"state,omitempty" max:"255" jsonschema:"The last change to this, such as on."`
	Before string `json:"before,omitempty" max:"40" jsonschema:"The last change up to this time."`
}

type explanation struct {
	EntityID string `json:"entity_id"`
	State    string `json:"state,omitempty"`
	At       string `json:"at,omitempty"`
	// Cause is automation, script, client, person, entity, service, device or unknown.
	Cause string `json:"cause"`
	// Because goes from the nearest cause to the farthest.
	Because []string `json:"because,omitempty"`
	Note    string   `json:"note,omitempty"`
}

const (
	// recorderLag is how long Core may take to record a change. It announces that by no event.
	recorderLag = 7 * time.Second
	// mostLag is when a change that is still not recorded is taken never to be.
	mostLag  = time.Minute
	keptDays = 10
	maxChain = 3
)

func explainChange(ctx context.Context, call *tool.Call, in explainInput) (out explanation, err error) {
	e, err := edit.FindEntity(call.Home, in.EntityID)
	if err != nil {
		return out, err
	}
	until := call.Now()
	if in.Before != "" {
		moment, err := tool.ParseMoment("before", in.Before, until)
		if err != nil {
			return out, err
		}
		// A day or a minute that is named counts whole.
		if until = moment.Add(time.Second); moment.IsDay {
			until = tool.DayAfter(moment.Time, 1)
		} else if moment.Second() == 0 {
			until = moment.Add(time.Minute)
		}
	}
	if in.State != "" && call.Lens.Past(e, e.State(), in.State) != in.State {
		return out, fault.New(fault.Forbidden, "The state of %s is not shown.", e.ID)
	}
	ctx, cancel := context.WithTimeout(ctx, wholeAnswer)
	defer cancel()
	behind, err := awaitRecorder(ctx, call, e, until)
	if err != nil {
		return out, err
	}
	change, found, err := lastChange(ctx, call, e.ID, strings.TrimSpace(in.State), until)
	if out = (explanation{EntityID: e.ID, Cause: "unknown"}); err != nil || !found {
		out.Note = fmt.Sprintf("No such change is in the logbook for the %d days before. Home Assistant may not record this entity, and a change of an attribute alone is not logged.", keptDays)
		if !isLogged(e) && e.Domain == "sensor" {
			out.Cause, out.Note = "device", "It measures something, and its integration reports the values. get_history has them."
		}
		return out, err
	}
	out.State, out.At = change.what(call), call.Home.Time(change.at())
	switch now := e.State(); {
	case behind:
		out.Note = fmt.Sprintf("This is not its last change. Home Assistant has not yet recorded the one at %s: ask again shortly.", call.Home.Time(now.LastChanged()))
	case now != nil && in.Before == "" && in.State == "" && now.LastUpdated().Sub(now.LastChanged()) > time.Second:
		out.Note = fmt.Sprintf("Its attributes changed later, last at %s. Home Assistant does not log why.", call.Home.Time(now.LastUpdated()))
	}
	x := explainer{&people{call: call}, &out}
	out.Cause, err = x.trace(ctx, change, maxChain)
	return out, err
}

// isFresh is true of an entity whose last change, within a span, may not be recorded yet.
func isFresh(e *home.Entity, span tool.Span) bool {
	now := e.State()
	return now != nil && time.Since(now.LastChanged()) < mostLag && !now.LastChanged().Before(span.Start) && now.LastChanged().Before(span.End)
}

// isLogged is false of what measures.
func isLogged(e *home.Entity) bool {
	return e.Domain != "sensor" && e.Domain != "counter" || e.Domain == "sensor" && e.State().Text(unitKey)+e.State().Text("state_class") == ""
}

// awaitRecorder waits for Core to record the change that the mirror already shows, and reports whether it still has not.
func awaitRecorder(ctx context.Context, call *tool.Call, e *home.Entity, until time.Time) (behind bool, err error) {
	if !isFresh(e, tool.Span{End: until}) || !isLogged(e) {
		return false, nil
	}
	for changed := e.State().LastChanged(); ; {
		recorded, err := happenings(ctx, call, tool.Span{Start: changed.Add(-time.Millisecond), End: until}, tool.Arguments{"entity_ids": []string{e.ID}})
		if err != nil || len(recorded) > 0 || time.Since(changed) > recorderLag {
			return len(recorded) == 0, err
		}
		if !tool.Pause(ctx, 250*time.Millisecond) {
			return true, ctx.Err()
		}
	}
}

func lastChange(ctx context.Context, call *tool.Call, id, state string, until time.Time) (change happening, found bool, err error) {
	for _, days := range []int{1, keptDays} {
		all, err := happenings(ctx, call, tool.Span{Start: until.AddDate(0, 0, -days), End: until}, tool.Arguments{"entity_ids": []string{id}})
		if err != nil {
			return change, false, err
		}
		for _, h := range slices.Backward(all) {
			if h.EntityID == id && h.State != nil && (state == "" || strings.EqualFold(string(*h.State), state)) {
				return h, true, nil
			}
		}
	}
	return change, false, nil
}

var underWay = []string{"opening", "closing", "locking", "unlocking", "arming", "disarming", "returning"}

type explainer struct {
	*people
	out *explanation
}

func (x explainer) say(format string, args ...any) {
	x.out.Because = append(x.out.Because, fmt.Sprintf(format, args...))
}

// trace tells of a change's cause, and of the causes of that. It returns the kind of the nearest.
func (x explainer) trace(ctx context.Context, h happening, depth int) (cause string, err error) {
	v := x.call.Home
	switch isRun := h.Event == "automation_triggered" || h.Event == "script_started"; {
	case h.Agent != "" && v.Narrowed() && v.Entity(h.Agent) == nil:
		x.say("Something that is not shown to this client did it.")
		return "unknown", nil
	case isRun && h.Through == "automation":
		if h.Source == "" {
			x.say("%s was run by hand or by a call.", h.Agent)
			return "automation", x.user(ctx, h)
		}
		x.say("%s ran, set off by %s.", h.Agent, said(x.call, h.Source))
		for id := range haconfig.Mentions(string(h.Source)) {
			if v.Entity(id) != nil && strings.Contains(string(h.Source), "state of") {
				return "automation", x.traceRun(ctx, h, id, depth)
			}
		}
		return "automation", nil
	case isRun:
		x.say("%s ran.", h.Agent)
		return "script", x.user(ctx, h)
	case h.Agent != "" && h.Agent != h.EntityID:
		x.say("It followed %s.", h.Agent)
		return "entity", x.traceEarlier(ctx, h.Agent, h.at(), depth)
	case h.User != "":
		client, err := x.client(ctx, h)
		x.sayWho(ctx, h, client)
		return map[bool]string{true: "person", false: "client"}[client == ""], err
	case h.Service != "":
		x.say("%s was called with no user: by an integration, a button or a webhook.", x.service(h))
		return "service", nil
	case h.Event != "":
		x.say("It came of the event %s.", said(x.call, home.Text(h.Event)))
		return "service", nil
	}
	// A slow move ends after Core has forgotten who asked for it.
	if !slices.Contains(underWay, string(*h.State)) {
		before, found, err := lastChange(ctx, x.call, h.EntityID, "", h.at().Add(-time.Microsecond)) // at may be rounded up, past the change itself
		if err != nil {
			return "", err
		}
		if found && slices.Contains(underWay, string(*before.State)) && before.When < h.When {
			x.say("It had been %s since %s.", *before.State, v.Time(before.at()))
			return x.trace(ctx, before, depth)
		}
	}
	if depth == maxChain {
		x.say("Nothing in Home Assistant asked for it: the device or its integration reported it, as after a wall switch or another app.")
	}
	return "device", nil
}

func (x explainer) service(h happening) string {
	if name := h.Through + "." + h.Service; x.call.Home.HasService(name) {
		return name
	}
	return "a service"
}

func (x explainer) sayWho(ctx context.Context, h happening, client string) {
	switch {
	case client != "" && h.Service != "":
		x.say("%s was called by %s.", x.service(h), client)
	case client != "":
		x.say("It was started by %s.", client)
	case h.Service != "":
		x.say("%s was called by %s.", x.service(h), x.plainName(ctx, h.User))
	default:
		x.say("It was started by %s.", x.plainName(ctx, h.User))
	}
}

func (x explainer) user(ctx context.Context, h happening) (err error) {
	if h.User != "" {
		var client string
		client, err = x.client(ctx, h)
		x.sayWho(ctx, h, client)
	}
	return err
}

// traceRun goes on from when the automation started, as its trigger may have changed again while it waited.
func (x explainer) traceRun(ctx context.Context, h happening, trigger string, depth int) error {
	runs, err := happenings(ctx, x.call, tool.Span{Start: h.at().AddDate(0, 0, -1), End: h.at()}, tool.Arguments{"entity_ids": []string{h.Agent}})
	started := h.at()
	for _, run := range runs {
		if run.State == nil && strings.HasSuffix(string(run.Message), string(h.Source)) {
			started = run.at()
		}
	}
	if err != nil {
		return err
	}
	return x.traceEarlier(ctx, trigger, started, depth)
}

func (x explainer) traceEarlier(ctx context.Context, id string, until time.Time, depth int) error {
	if depth == 1 {
		return nil
	}
	change, found, err := lastChange(ctx, x.call, id, "", until.Add(time.Millisecond))
	if !found {
		return err
	}
	if until.Sub(change.at()) > time.Second {
		x.say("%s had been %s since %s, so an attribute changed, or the trigger waited.", id, change.what(x.call), x.call.Home.Time(change.at()))
		return nil
	}
	x.say("%s became %s at %s.", id, change.what(x.call), x.call.Home.Time(change.at()))
	_, err = x.trace(ctx, change, depth-1)
	return err
}
