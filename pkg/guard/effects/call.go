package effects

import (
	"slices"
	"strings"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// call is one service call, of a client or of a step.
type call struct {
	domain, service string
	step            *haconfig.Node // nil for a client's

	named []*home.Entity
	// targets and data are maps, any of which may hold target keys.
	targets, data []haconfig.Value
	exclude       haconfig.Value
	// These are set when a template gives the whole target, or the whole data.
	openTarget, openData bool
}

// texts lists what some keys of the data can be.
func (c call) texts(keys ...string) (texts []string) {
	for _, data := range c.data {
		for _, key := range keys {
			texts = append(texts, data.Get(key).Texts()...)
		}
	}
	if c.openData {
		texts = append(texts, haconfig.Wild)
	}
	return texts
}

// allTexts lists every text of the call, as written and as it can be rendered.
func (c call) allTexts() []string {
	texts := []string{c.step.Get("action", "service", "service_template").String()}
	for _, data := range c.data {
		for n := range data.Node.All() {
			if n.Is(haconfig.Text) {
				texts = append(append(texts, n.Value), haconfig.Value{Node: n, Scope: data.Scope}.Texts()...)
			}
		}
	}
	return texts
}

func (c call) variablesIn(key string) *variables {
	given := &variables{known: !c.openData}
	for _, data := range c.data {
		if key != "" {
			data = data.Get(key)
		}
		maps, known := data.Maps()
		given.maps, given.known = append(given.maps, maps...), given.known && known
	}
	switch {
	case !given.known:
		return anyVariables
	case len(given.maps) == 0:
		return nil
	}
	return given
}

func (s *search) call(c call, route Route) {
	name := c.domain + "." + c.service
	s.add(Effect{Service: name, Route: route, OnlyTells: c.domain == "notify" && c.onlyTells()})
	s.announce(c, route)
	if c.domain == "tts" || name == "media_player.join" {
		s.players(c, route)
	}
	isSwitching := slices.Contains([]string{"turn_on", "turn_off", "toggle"}, c.service)

	switch {
	case WhyBarred(c.domain, c.service) != "":
		s.barredCall(c, route)
	case takesWords(c.domain, c.service):
		s.add(Effect{Kind: Anything, Service: name, Route: route, unknown: c.step.Digest()})
	case name == "scene.apply" || name == "scene.create":
		if c.openData {
			s.anyStates(route)
		}
		for _, data := range c.data {
			s.states(data.Get("entities"), route)
		}
		s.snapshot(c, route)
	case c.domain == "script" && !isSwitching:
		for e := range s.Home.Entities("script") {
			if e.ScriptService() == c.service {
				s.follow(e, command{service: name, way: opens, variables: c.variablesIn("")}, route)
			}
		}
	case c.domain == "homeassistant" && isSwitching:
		s.switchAny(c, route)
	case c.service == "reload" || name == "scene.delete" || slices.Contains(passiveDomains, c.domain):
	case slices.Contains(entityDomains, c.domain):
		s.callOn(c, route, c.domain)
	default:
		s.vendorCall(c, route)
	}
}

// players follows a call to the media players that it names in its data.
func (s *search) players(c call, route Route) {
	for _, data := range c.data {
		named := haconfig.MapOf("entity_id", data.Node.Get("media_player_entity_id", "group_members"))
		for _, e := range s.selection(route, haconfig.Value{Node: named, Scope: data.Scope}).entities {
			s.follow(e, command{service: c.domain + "." + c.service, way: either}, route)
		}
	}
}

func (s *search) barredCall(c call, route Route) {
	effect := Effect{Kind: Barred, Service: c.domain + "." + c.service, Route: route}
	switch {
	case speaksOfDisarming(c.service):
		effect.Kind = Disarm
		if alarms := s.targets(c, route, true, "alarm_control_panel").entities; len(alarms) > 0 {
			effect.Entity = alarms[0]
		}
	case !route.Triggered || c.domain == "homeassistant":
	// The owner's own automation may well run a command, or take a picture, when a lamp comes on.
	case route.steering != unsteered && slices.ContainsFunc(c.allTexts(), func(text string) bool { return strings.Contains(text, haconfig.Wild) }):
		effect.Kind, effect.unknown = Anything, c.step.Digest()
	default:
		return
	}
	s.add(effect)
}

// switchAny passes the call on to each domain that has a service of the same name.
func (s *search) switchAny(c call, route Route) {
	domains := strings.Fields("alert automation camera climate fan humidifier input_boolean light media_player remote script siren switch water_heater")
	switch c.service {
	case "turn_on":
		domains = append(domains, "scene")
	case "toggle":
		domains = append(domains, "cover", "valve")
	}
	s.callOn(c, route, domains...)
}

// callOn follows a service that acts on its targets of some domains.
func (s *search) callOn(c call, route Route, domains ...string) {
	cmd := c.command()
	cmd.variables = c.variablesIn("variables")
	targets := s.targets(c, route, true, domains...)
	for _, e := range slices.Concat(targets.entities, targets.placed) {
		s.follow(e, cmd, route)
	}
	// Unlocking is sensitive whichever lock it turns out to be.
	if !route.speculates() && c.domain != "lock" && c.domain != "alarm_control_panel" {
		targets.patterns, targets.wild = nil, false
	}
	for _, e := range s.drawn(targets, domains...) {
		s.follow(e, cmd, route.perhaps())
	}
}

// waterless is the irrigation controllers' services that cannot start a zone. A pause can: it ends by itself.
var waterless = []string{
	"rachio.stop_watering", "rachio.set_zone_moisture_percent", "hydrawise.suspend", "rainmachine.stop_all", "rainmachine.stop_program",
	"rainmachine.stop_zone", "rainmachine.restrict_watering", "rainmachine.push_flow_meter_data", "rainmachine.push_weather_data", "wyzeapi.stop_sprinkler",
}

// vendorCall is for a service of which only its integration knows what it does.
func (s *search) vendorCall(c call, route Route) {
	cmd := command{service: c.domain + "." + c.service, way: either}
	if slices.Contains(waterless, cmd.service) {
		cmd.way = closes
	}
	if hasWord(c.service, "arm") {
		cmd.state = "armed"
	}
	targets := s.targets(c, route, false)
	hasTarget := len(targets.entities) > 0 || targets.all || targets.hasPlaces()
	// Of all that is in a place, an integration can work only its own.
	targets.entities = append(targets.entities, slices.DeleteFunc(targets.placed, func(e *home.Entity) bool { return e.Entry.Platform != c.domain })...)
	// Elsewhere in its data, another integration's entity is only talked of or shown.
	for _, data := range c.data {
		for n := range data.Node.All() {
			for key, value := range n.Fields() {
				for _, e := range s.selection(route, haconfig.Value{Node: haconfig.MapOf("entity_id", value), Scope: data.Scope}).entities {
					if key == "entity_id" || e.Entry.Platform == c.domain || c.domain == "group" {
						targets.entities = append(targets.entities, e)
					}
				}
			}
		}
	}
	targets.wild = targets.wild || len(targets.sets)+len(targets.patterns) > 0
	for _, e := range targets.entities {
		s.follow(e, cmd, route)
		if e.Entry.Platform == c.domain {
			s.siblings(e, cmd, route)
		}
	}
	if hasTarget && !targets.wild || !route.speculates() {
		return
	}
	for e := range s.Home.Entities("lock", "cover", "alarm_control_panel", "switch") {
		switch {
		case e.Entry.Platform != c.domain && (c.domain != "group" || !slices.Contains(c.texts("entities", "add_entities"), haconfig.Wild)):
		case e.Domain == "alarm_control_panel" && !speaksOfDisarming(c.allTexts()...):
			s.add(Effect{Kind: Anything, Entity: e, Service: cmd.service, Route: route.byVendor(), unknown: c.step.Digest()})
		default:
			s.follow(e, cmd, route.byVendor())
		}
	}
}
