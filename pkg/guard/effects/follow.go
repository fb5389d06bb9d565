package effects

import (
	"cmp"
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

type arrival struct {
	entity *home.Entity
	command
	terms
	twin bool
}

// follow takes one command from an entity to everything that it reaches.
func (s *search) follow(e *home.Entity, c command, route Route) { s.arrive(e, c, route, false) }

func (s *search) arrive(e *home.Entity, c command, route Route, twin bool) {
	if !s.first(arrival{e, c, route.terms, twin}) {
		return
	}
	s.requireRegistry(e)
	kind := c.kindOn(e)
	if kind == Barred && route.Possible && route.steering != worded {
		kind = Anything // a template of the owner's is hardly meant for the Supervisor's switches
	}
	effect := Effect{Kind: kind, Entity: e, Service: c.service, Route: route, Twin: twin, Stops: c.way&opens == 0}
	if s.anyTime && e.Domain == "alarm_control_panel" && (kind == Secure || kind == Lower) {
		if effect.Kind = Secure; vigilance[c.state] < vigilance["armed_away"] {
			effect.Kind, effect.Possible = Lower, true
		}
	}
	s.add(effect)
	s.changed(e, c, kind == Secure, route)

	onward := route.through(e)
	switch e.Domain {
	case "scene":
		if c.way&opens != 0 {
			s.scene(e, onward)
		}
		return
	case "script":
		if c.way&opens != 0 {
			s.run(e, c.variables, haconfig.Facts{}, route)
		}
	case "automation":
		s.automation(e, c, route)
	case "timer":
		s.timerEvents(e, c, onward)
	case "button":
		if e.Entry.Category == "" {
			s.siblings(e, c, onward)
		}
	}
	for _, member := range s.Home.Members(e) {
		s.arrive(member, c, onward, twin)
	}
	if e.Source != nil {
		s.arrive(e.Source, c.inverted(e.Entry.Options.SwitchAsX.Invert), onward, true)
	}
	for _, wrapper := range e.Wrappers {
		s.arrive(wrapper, c.inverted(wrapper.Entry.Options.SwitchAsX.Invert), onward, true)
	}
}

func (s *search) requireRegistry(e *home.Entity) {
	switch {
	case e.Unsettled:
		s.fail(fault.New(fault.Unavailable, "The entity registry is changing, so there is no telling what this would do.").WithHint("Try again shortly."))
	case e.Domain == "switch" && s.Home.Need(home.PartEntries) != nil && slices.ContainsFunc(slices.Collect(s.Home.Entities("lock", "cover")), Protects):
		s.fail(fault.New(fault.Unavailable, "Without the entity registry there is no telling whether a switch works a lock or an entrance.").
			WithHint("The owner should check the rights of Hearthgate's user."))
	}
}

// siblings takes a command that only its device understands, such as a lock's "unlatch" button, as opening that device.
func (s *search) siblings(e *home.Entity, c command, route Route) {
	if e.Device == nil {
		return
	}
	whole := cmp.Or(s.Home.ParentOf(e.Device), e.Device)
	for _, sibling := range s.Home.Select(home.Filter{Domains: []string{"lock", "cover", "alarm_control_panel"}, Device: whole}) {
		// An alarm's hub has many buttons, and few of them disarm.
		if sibling != e && Protects(sibling) && (sibling.Domain != "alarm_control_panel" || speaksOfDisarming(e.ID, string(e.Entry.UniqueID), e.Name)) {
			s.arrive(sibling, command{service: c.service, way: opens}, route, true)
		}
	}
}

func speaksOfDisarming(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), "disarm") })
}
