package irrigation

import (
	"context"
	"errors"
	"slices"
	"time"

	"hearthgate/pkg/action"
	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
)

// answerWait is how long a controller's cloud may take over one command.
const answerWait = 12 * time.Second

// hardware is the machine's world: the home, by way of Core.
type hardware struct{ *Engine }

func (e *Engine) send(ctx context.Context, a action.Action) error {
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	return e.Core.Write(ctx, a.Command(), nil)
}

func (h hardware) Ready(ctx context.Context, zones []Zone) error {
	v, err := h.Mirror.Current(ctx)
	if err != nil {
		return err
	}
	return h.CheckReady(ctx, v, zones)
}

// CheckReady says why some zones cannot be watered now. It names no other zone, which a client may not see.
func (e *Engine) CheckReady(ctx context.Context, v *home.View, zones []Zone) error {
	confirmed := e.Zones()
	for _, z := range zones {
		ofController := slices.DeleteFunc(slices.Clone(confirmed), func(other Zone) bool { return other.Controller != z.Controller })
		missing := slices.DeleteFunc(slices.Clone(ofController), func(other Zone) bool { return other.Entity(v) != nil })
		switch {
		case !slices.ContainsFunc(ofController, func(other Zone) bool { return other.Key == z.Key }):
			return fault.New(fault.Conflict, "%s is no longer a zone.", z.ID())
		case len(missing) > 0:
			return fault.New(fault.Conflict, "The controller of %s lists only %d of its %d confirmed zones, so its numbering cannot be trusted.", z.ID(), len(ofController)-len(missing), len(ofController)).
				WithHint("If that lasts, the owner can confirm the zones anew on Hearthgate's Irrigation page.")
		case slices.ContainsFunc(ofController, func(other Zone) bool { return other.Flow(v) == Unknown }):
			return fault.New(fault.Unavailable, "The controller of %s is unavailable, or does not know whether it is watering.", z.ID())
		case !z.IsEnabled(v):
			return fault.New(fault.Conflict, "%s is disabled in its controller.", z.ID())
		case len(Leg{z, 1}.StartActions(v)) == 0 || len(z.StopActions(v)) == 0:
			return fault.New(fault.Unavailable, "An entity that is needed to start or stop %s is disabled or unavailable.", z.ID())
		}
	}
	if slices.ContainsFunc(e.Stoppable(v), func(z Zone) bool { return z.Flow(v) == Open }) {
		return fault.New(fault.Conflict, "A zone is watering already.").WithHint("get_sprinkler_summary shows which, and stop_sprinklers stops it.")
	}
	if len(bareOf(zones)) > 0 && !e.CutOffHolds(ctx, v) {
		return errNoCutOff
	}
	return nil
}

// Stoppable lists the confirmed zones, and then the others of their controllers.
func (e *Engine) Stoppable(v *home.View) []Zone {
	confirmed := e.Zones()
	return append(slices.Clone(confirmed), slices.DeleteFunc(Inventory(v), func(z Zone) bool {
		return slices.ContainsFunc(confirmed, func(c Zone) bool { return c.Key == z.Key }) || !slices.ContainsFunc(confirmed, func(c Zone) bool { return c.Controller == z.Controller })
	})...)
}

func (h hardware) Arm(ctx context.Context, leg Leg) error {
	if leg.Zone.Kind != Bare {
		return nil
	}
	v, err := h.Mirror.Current(ctx)
	if err != nil {
		return err
	}
	timer := cutOffPart(v, "timer")
	if timer == nil {
		return errNoCutOff
	}
	// Core otherwise saves a timer only every 15 minutes, and would forget it if killed.
	if err = h.send(ctx, startTimer(timer, leg)); err == nil {
		err = h.send(ctx, action.Action{Domain: "homeassistant", Service: "save_persistent_states"})
	}
	if err != nil {
		return fault.New(fault.Unavailable, "The cut-off could not be armed, so no valve was opened. %s", fault.From(err).Message)
	}
	return nil
}

func (h hardware) Disarm(ctx context.Context, zone Zone) {
	if v := h.view(); v != nil && zone.Kind == Bare && cutOffPart(v, "timer") != nil {
		_ = h.send(ctx, action.On(cutOffPart(v, "timer"), "cancel", nil)) // if it runs out, it closes what is closed
	}
}

func (h hardware) Open(ctx context.Context, leg Leg) error {
	v, err := h.Mirror.Current(ctx)
	if err != nil {
		return err
	}
	starts, timer := leg.StartActions(v), cutOffPart(v, "timer")
	switch {
	case len(starts) == 0 || leg.Zone.Kind == Bare && timer == nil:
		return fault.New(fault.Unavailable, "%s has just become unavailable.", leg.Zone.ID())
	case leg.Zone.Kind == Bare:
		// As one command, or a Core that stalls could open the valve after the timer has run out.
		var sequence []any
		for _, a := range []action.Action{startTimer(timer, leg), starts[0]} {
			step := map[string]any{"action": a.Name(), "target": map[string]any{"entity_id": a.IDs()}}
			if a.Data != nil {
				step["data"] = a.Data
			}
			sequence = append(sequence, step)
		}
		starts = []action.Action{{Raw: hass.Command{"type": "execute_script", "sequence": sequence}}}
	}
	for _, a := range starts {
		if err := h.send(ctx, a); err != nil {
			return err
		}
	}
	return nil
}

func (h hardware) Close(ctx context.Context, zone Zone) error {
	v, err := h.Mirror.Current(ctx)
	if err != nil {
		return err
	}
	stops := zone.StopActions(v)
	// Core skips an unavailable entity, and calls that a success.
	if len(stops) == 0 || zone.Entity(v).State().Value == home.Unavailable {
		return fault.New(fault.Unavailable, "%s is unavailable.", zone.ID())
	}
	var failures []error
	for _, a := range stops {
		if err := h.send(ctx, a); err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) < len(stops) {
		return nil
	}
	return errors.Join(failures...)
}

// view is nil while the mirror is not current.
func (e *Engine) view() *home.View {
	if e.Mirror.Stale() != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), look)
	defer cancel()
	v, _ := e.Mirror.View(ctx) // it then has none
	return v
}

func (h hardware) Flow(zone Zone) Flow {
	if v := h.view(); v != nil {
		return zone.Flow(v)
	}
	return Unknown
}

func (h hardware) LastHalt(zone Zone) string {
	if v := h.view(); v != nil && zone.Kind == Wyze {
		if button := zone.stopButton(v); button != nil && button.State() != nil && button.State().Value != home.Unavailable {
			return button.State().Value // the time of its last press
		}
	}
	return ""
}

func (h hardware) Save(ctx context.Context, run Run) error {
	err := h.storedRun.Save(ctx, run)
	h.logFailure(err)
	return err
}

func (h hardware) Record(ctx context.Context, w Watering) {
	h.logFailure(h.Waterings.Put(ctx, w.Start, w))
}

func (h hardware) Alarm(ctx context.Context, zone Zone) bool {
	v := h.view()
	if v == nil {
		return false
	}
	h.Log.Error("A zone is not known to have closed.", "zone", zone.ID())
	language := catalogue.Match(v.Config().Language)
	return h.send(ctx, action.Action{Domain: "persistent_notification", Service: "create", Data: action.Data{
		"notification_id": "hearthgate_irrigation", "title": language.Text("irrigation.stuck.title"), "message": language.Text("irrigation.stuck", zone.ID()),
	}}) == nil
}
