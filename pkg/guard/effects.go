package guard

import (
	"cmp"
	"context"
	"slices"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
)

// Verdict is what a permitted action still needs.
type Verdict struct {
	// NeedsConfirmation is set when the action closes an entrance, where something may be in the way.
	NeedsConfirmation bool
}

// direction is the way that a command can move an entity. A relay shown as a
// lock or a cover opens when it is switched on, so on and open are one direction.
type direction uint8

const (
	opens direction = 1 << iota
	closes

	still  direction = 0
	either           = opens | closes
)

func (d direction) inverted(invert bool) direction {
	if invert && d != either && d != still {
		return d ^ either
	}
	return d
}

// Judge refuses an action that could unlock a lock, open an entrance or lower an alarm.
func Judge(ctx context.Context, v *home.View, core Reader, a action.Action) (Verdict, error) {
	var verdict Verdict
	for _, e := range a.Entities {
		t := newTrace(v, e)
		var err error
		switch e.Domain {
		case "scene":
			err = t.scene(ctx, core, e)
		case "button":
			err = t.button(e)
		default:
			err = t.follow(e, directionOf(a))
			verdict.NeedsConfirmation = verdict.NeedsConfirmation || t.closesEntrance
		}
		if err != nil {
			return Verdict{}, err
		}
	}
	return verdict, nil
}

func directionOf(a action.Action) direction {
	switch a.Service {
	case "stop_cover", "stop_cover_tilt":
		return still
	case "lock", "turn_off", "close_cover", "close_cover_tilt":
		return closes
	case "set_cover_position", "set_cover_tilt_position":
		if a.Data["position"] == 0.0 || a.Data["tilt_position"] == 0.0 {
			return closes
		}
	case "turn_on":
		if len(a.Data) == 0 { // a brightness or speed of 0 turns off
			return opens
		}
	}
	return either
}

// IsEntrance reports whether a cover is a garage door, a gate or a door. The
// class that its integration gave counts even if the owner shows it as another.
func IsEntrance(e *home.Entity) bool {
	isWayIn := func(class string) bool { return slices.Contains([]string{"garage", "gate", "door"}, class) }
	return e.Domain == "cover" && (isWayIn(e.Class) || isWayIn(string(e.Entry.OriginalDeviceClass)))
}

// trace follows one command from its target to everything that it reaches.
type trace struct {
	view           *home.View
	target         *home.Entity
	seen           map[*home.Entity]direction
	closesEntrance bool
}

func newTrace(v *home.View, target *home.Entity) *trace {
	return &trace{view: v, target: target, seen: map[*home.Entity]direction{}}
}

func (t *trace) follow(e *home.Entity, d direction) error {
	if d&^t.seen[e] == still {
		return nil
	}
	t.seen[e] |= d
	if err := t.arrive(e, d); err != nil {
		return err
	}
	for _, member := range t.view.Members(e) {
		if err := t.follow(member, d); err != nil {
			return err
		}
	}
	if e.Source != nil {
		if err := t.follow(e.Source, d.inverted(e.Entry.Options.SwitchAsX.Invert)); err != nil {
			return err
		}
	}
	for _, wrapper := range e.Wrappers {
		if err := t.follow(wrapper, d.inverted(wrapper.Entry.Options.SwitchAsX.Invert)); err != nil {
			return err
		}
	}
	return nil
}

func (t *trace) arrive(e *home.Entity, d direction) error {
	switch {
	case e.Entry.Platform == "hassio":
		return fault.New(fault.Forbidden, "%s starts or stops part of Home Assistant's host, which is never offered.", e.ID)
	case e.Domain == "switch" && t.view.Need(home.PartEntries) != nil && t.homeHasWayIn():
		return fault.New(fault.Unavailable, "Without the entity registry there is no telling whether %s works a lock or an entrance.", e.ID).
			WithHint("The owner should check the rights of Hearthgate's user.")
	case d&opens == 0:
		t.closesEntrance = t.closesEntrance || IsEntrance(e)
	case e.Domain == "lock":
		return t.refuse("unlock", e)
	case IsEntrance(e):
		return t.refuse("open", e)
	case e.Domain == "alarm_control_panel":
		return t.refuse("disarm or lower", e)
	}
	return nil
}

func (t *trace) homeHasWayIn() bool {
	return t.view.Has("lock") || slices.ContainsFunc(slices.Collect(t.view.Entities("cover")), IsEntrance)
}

// button takes a lock's or an entrance's own button, such as "unlatch", as opening it.
func (t *trace) button(e *home.Entity) error {
	if e.Device != nil && e.Entry.Category == "" {
		whole := cmp.Or(t.view.ParentOf(e.Device), e.Device)
		for _, sibling := range t.view.Select(home.Filter{Domains: []string{"lock", "cover"}, Device: whole}) {
			if err := t.arrive(sibling, opens); err != nil {
				return err
			}
		}
	}
	return t.follow(e, either)
}

func (t *trace) refuse(verb string, e *home.Entity) error {
	refusal := fault.New(fault.Forbidden, "Hearthgate will not %s %s.", verb, e.ID)
	if e != t.target {
		refusal = fault.New(fault.Forbidden, "This would act on %s, which could %s %s, and Hearthgate will not do that.", t.target.ID, verb, e.ID)
	}
	return refusal.WithHint("Nothing was changed. The owner can do it in Home Assistant. Locking and closing are allowed.")
}
