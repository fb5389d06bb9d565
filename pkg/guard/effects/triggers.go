package effects

import (
	"regexp"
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
		w.target = new(s.selection(Route{}, haconfig.Value{Node: target}))
		index.broad = append(index.broad, w)
	case w.Kind == "template" && w.ID == "" && !namesEntity && !sweeps.MatchString(w.Source) && strings.Contains(w.Source, "state"):
		w.Kind = "any" // the run's caller named the entity
		index.broad = append(index.broad, w)
	case w.Kind == "template" && sweeps.MatchString(w.Source),
		w.Kind == "event" && !namesEntity && w.hears("state_changed"):
		index.broad = append(index.broad, w)
	}
	if w.Kind != "state" && (w.Kind != "event" || !namesEntity || !w.hears("call_service")) {
		index.byKind[w.Kind] = append(index.byKind[w.Kind], w)
	}
}

// steerings says, by domain, how much of an entity's state is the caller's to make up.
var steerings = map[string]steering{"calendar": worded, "input_text": worded, "text": worded, "todo": worded, "input_select": chosen, "select": chosen}

// changed follows the automations that a command to an entity can set off.
func (s *search) changed(e *home.Entity, c command, secures bool, route Route) {
	index := s.watching()
	if len(index.byEntity[e])+len(index.broad) == 0 {
		return
	}
	for _, w := range slices.Concat(index.byEntity[e], slices.DeleteFunc(slices.Clone(index.broad), func(w watcher) bool { return !w.covers(s.Home, e) })) {
		outcomes := c.outcomes(e)
		if w.group != nil && w.group.Domain != e.Domain && !slices.Contains(outcomes, "on") && !slices.Contains(outcomes, "off") {
			outcomes = nil
		}
		fires, surely := w.firesOn(e, c, outcomes)
		if !fires {
			continue
		}
		steers := steerings[e.Domain]
		if steers == chosen && w.Get("to").String() != "" {
			steers = unsteered
		}
		for _, facts := range w.factsOf(e, outcomes, secures) {
			// Locking must not ask because of an automation that is about unlocking.
			if facts.Wary = secures && !surely; w.Kind == "template" {
				if truth := facts.Template(w.Get("value_template").String()); truth == haconfig.False || truth == haconfig.Maybe && secures {
					continue
				}
			}
			s.fire(w, facts, steers, route.through(e))
		}
	}
}

// factsOf lists what a run may start with: each state that the entity is sure to be in then.
func (w watcher) factsOf(e *home.Entity, outcomes []string, secures bool) (all []haconfig.Facts) {
	// A trigger with a duration fires later, and the others for changes that are not the entity's own.
	if outcomes == nil || w.group != nil || w.Get("for", "attribute") != nil || w.Kind == "event" || w.Kind == "time" || w.Kind == "any" {
		return []haconfig.Facts{{EntityID: e.ID}}
	}
	to := w.Get("to").Strings()
	for i, state := range outcomes {
		// A rule for "anything but locked" is not meant for the moment of locking.
		if slices.Contains(to, state) || len(to) == 0 && (i == 0 || !secures) {
			all = append(all, haconfig.Facts{EntityID: e.ID, State: state})
		}
	}
	return all
}

// sweeps finds where a template goes through many entities. Its groups are a domain, or a kind of place.
var sweeps = regexp.MustCompile(`\bstates\.(\w+)\b(?:[^.]|$)|\bstates\s*\||\b(area|floor|label|device|integration)_(?:entities|areas|devices)\b`)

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
	case w.Kind == "template":
		source := strings.ToLower(w.Source)
		return slices.ContainsFunc(sweeps.FindAllStringSubmatch(w.Source, -1), func(sweep []string) bool {
			if sweep[2] != "" {
				return isIn(v, e, sweep[2], func(name string) bool { return name != "" && strings.Contains(source, strings.ToLower(name)) })
			}
			return sweep[1] == e.Domain || sweep[1] == ""
		})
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

func (s *search) fire(w watcher, facts haconfig.Facts, steers steering, route Route) {
	if !route.speculates() {
		steers = unsteered
	}
	route.Triggered, route.steering, facts.Trigger = true, steers, w.ID
	if w.ID == "" {
		s.run(w.owner, anyVariables, haconfig.Facts{}, route) // a run that was waiting, with whatever it was given
	} else {
		s.run(w.owner, nil, facts, route)
	}
}
