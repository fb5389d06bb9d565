package effects

import (
	"slices"
	"strings"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// watcher is a trigger of an automation that is on, or a wait of a run that is under way.
type watcher struct {
	haconfig.Trigger
	owner *home.Entity
	// target is set for a trigger that takes areas, labels and the like.
	target *selection
	// group is set when the trigger names not the entity, but a group that it is in.
	group *home.Entity
}

type watchers struct {
	byEntity map[*home.Entity][]watcher
	// broad ones can fire for entities that they do not name.
	broad  []watcher
	byKind map[string][]watcher
}

func (s *search) watching() *watchers {
	if s.watchers != nil {
		return s.watchers
	}
	s.watchers = &watchers{byEntity: map[*home.Entity][]watcher{}, byKind: map[string][]watcher{}}
	var editions []haconfig.Edition
	for e := range s.Home.Entities("automation", "script") {
		if state := e.State(); state.Value == "on" {
			editions = append(editions, haconfig.Edition{EntityID: e.ID, Since: state.LastChanged()})
		}
	}
	all, err := s.Configs.All(s.ctx, editions)
	if s.fail(err); err != nil {
		return s.watchers
	}
	for _, loaded := range all {
		owner, triggers := s.Home.Entity(loaded.EntityID), loaded.Triggers
		if runs, _ := owner.State().Number("current"); runs > 0 {
			triggers = slices.Concat(triggers, loaded.Waits)
		}
		if len(triggers) > 0 {
			s.configs[owner] = loaded.Config
		}
		for _, trigger := range triggers {
			s.watch(watcher{Trigger: trigger, owner: owner})
		}
	}
	return s.watchers
}

func (s *search) watch(w watcher) {
	index, namesEntity := s.watchers, false
	for _, name := range w.Names {
		e := s.Home.ByKey(name)
		if e == nil {
			continue
		}
		namesEntity, index.byEntity[e] = true, append(index.byEntity[e], w)
		if e.Domain != "scene" { // which does not change with its members
			for _, member := range s.Home.AllMembers(e) {
				index.byEntity[member] = append(index.byEntity[member], watcher{Trigger: w.Trigger, owner: w.owner, group: e})
			}
		}
	}
	switch target := w.Get("target"); {
	case target != nil:
		w.target = new(s.selection(haconfig.Value{Node: target}))
		index.broad = append(index.broad, w)
	case w.Kind == "template" && slices.ContainsFunc(w.Names, func(name string) bool { return strings.HasPrefix(name, "states.") }),
		w.Kind == "event" && !namesEntity && w.hears("state_changed"):
		index.broad = append(index.broad, w)
	}
	if w.Kind != "state" && (w.Kind != "event" || !namesEntity || !w.hears("call_service")) {
		index.byKind[w.Kind] = append(index.byKind[w.Kind], w)
	}
}

// worded lists the domains whose state is a text or a choice that the caller makes.
var worded = strings.Fields("calendar input_select input_text select text todo")

// changed follows the automations that a command to an entity can set off.
func (s *search) changed(e *home.Entity, c command, secures bool, route Route) {
	index := s.watching()
	if len(index.byEntity[e])+len(index.broad) == 0 {
		return
	}
	outcomes := c.outcomes(e)
	for _, w := range slices.Concat(index.byEntity[e], slices.DeleteFunc(slices.Clone(index.broad), func(w watcher) bool { return !w.covers(s.Home, e) })) {
		seen := outcomes
		if w.group != nil && w.group.Domain != e.Domain && !slices.Contains(outcomes, "on") && !slices.Contains(outcomes, "off") {
			seen = nil
		}
		// A trigger on any change of a lock nearly always branches on the state, and locking must not ask.
		if fires, surely := w.firesOn(e, c, seen); fires && (surely || !secures) {
			s.fire(w, slices.Contains(worded, e.Domain) && (e.Domain != "input_select" && e.Domain != "select" || w.Get("to") == nil), route.through(e))
		}
	}
}

// triggerDomains gives the triggers that an entity of a domain can fire, besides its domain's own.
var triggerDomains = map[string][]string{
	"cover": {"door", "garage_door", "gate", "window"}, "input_boolean": {"switch"},
	"input_button": {"button"}, "input_select": {"select"}, "input_text": {"text"},
}

func (w watcher) covers(v *home.View, e *home.Entity) bool {
	switch {
	case w.target != nil:
		domain, _, _ := strings.Cut(w.Kind, ".")
		return (domain == e.Domain || slices.Contains(triggerDomains[e.Domain], domain)) && w.target.holds(v, e)
	case w.Kind == "template": // it goes through a whole domain, unless that is only the start of an id
		return slices.Contains(w.Names, "states."+e.Domain) && !slices.ContainsFunc(w.Names, func(name string) bool { return strings.HasPrefix(name, e.Domain+".") })
	}
	return true
}

// triggerWays gives the direction that each type of device trigger or named trigger waits for.
var triggerWays = map[string]direction{
	"turned_on": opens, "unlocked": opens, "unlocking": opens, "opened": opens, "opening": opens, "open": opens, "disarmed": opens,
	"turned_off": closes, "locked": closes, "locking": closes, "closed": closes, "closing": closes,
}

// firesOn is false only if the trigger cannot fire. surely says that it waits for just this change.
func (w watcher) firesOn(e *home.Entity, c command, outcomes []string) (fires, surely bool) {
	if _, event, named := strings.Cut(w.Kind, "."); named || w.Kind == "device" {
		if w.Kind == "device" {
			event = w.Get("type").String()
		}
		if e.Domain == "alarm_control_panel" && outcomes != nil {
			fires = strings.HasPrefix(c.state, event) || event == "arming"
			return fires, fires
		}
		way, known := triggerWays[event]
		if !known {
			way, known = triggerWays[event[strings.LastIndex(event, "_")+1:]]
		}
		return !known || way&c.way != 0, known
	}
	if w.Kind != "state" || w.Get("attribute") != nil {
		return true, false
	}
	to, from := w.Get("to").Strings(), w.Get("from").Strings()
	among := func(states []string) func(string) bool {
		return func(state string) bool { return slices.Contains(states, state) }
	}
	beside := func(states []string) func(string) bool {
		return func(state string) bool { return !slices.Contains(states, state) }
	}
	switch offline := []string{home.Unavailable, home.Unknown}; {
	case len(to) > 0 && !slices.ContainsFunc(to, beside(offline)):
		return false, false
	case outcomes == nil:
		return true, false
	case len(to) > 0:
		fires = slices.ContainsFunc(to, among(outcomes))
	case len(from) > 0:
		fires = slices.ContainsFunc(from, beside(slices.Concat(outcomes[:1], offline))) || c.way == either
	default:
		return slices.ContainsFunc(outcomes, beside(w.Get("not_to").Strings())), false
	}
	return fires, fires
}

func (s *search) fire(w watcher, carriesWords bool, route Route) {
	route.steered = carriesWords && route.speculates()
	route.Triggered = true
	if w.ID == "" {
		s.run(w.owner, anyVariables, "", route) // a run that was waiting, with whatever it was given
	} else {
		s.run(w.owner, nil, w.ID, route)
	}
}
