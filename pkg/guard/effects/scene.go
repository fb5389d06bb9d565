package effects

import (
	"slices"
	"strings"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

func (s *search) scene(scene *home.Entity, route Route) {
	native := scene.State().JSON("entity_id") != "" && (!scene.Registered() || scene.Entry.Platform == "homeassistant")
	if !native {
		s.vendorScene(scene, route)
		return
	}
	var stored *haconfig.Node
	if slices.ContainsFunc(s.Home.AllMembers(scene), s.stateMatters) {
		config, err := s.Configs.Scene(s.ctx, scene.State().Text("id"))
		if s.readable(err) {
			stored = config.Get("entities")
		}
		route.Unsure = route.Unsure || stored == nil
	}
	for _, member := range s.Home.Members(scene) {
		s.restore(member, haconfig.Value{Node: stored.Get(member.ID)}, route)
	}
}

// stateMatters is false of an entity that does the same harm in any state. A scene of those costs no request.
func (s *search) stateMatters(e *home.Entity) bool {
	index := s.watching()
	return e.Domain != "light" || e.Source != nil || len(index.byEntity[e]) > 0 ||
		slices.ContainsFunc(index.broad, func(w watcher) bool { return w.covers(s.Home, e) })
}

// vendorScene judges a scene whose contents are hidden by all that its integration controls.
func (s *search) vendorScene(scene *home.Entity, route Route) {
	for e := range s.Home.Entities(movable...) {
		if !scene.Registered() && e.Domain != "light" || scene.Registered() && e.Entry.Platform == scene.Entry.Platform {
			s.follow(e, command{way: either}, route.byVendor())
		}
	}
}

// movable lists the domains of the devices that a vendor's scene or service might work.
var movable = strings.Fields("alarm_control_panel climate cover fan light lock media_player siren switch valve water_heater")

// states follows a map of entities to the states that they are to be given.
func (s *search) states(entities haconfig.Value, route Route) {
	maps, known := entities.Maps()
	if !known {
		s.anyStates(route)
	}
	for _, m := range maps {
		for id, state := range m.Node.Fields() {
			if e := s.Home.Entity(strings.ToLower(id)); e != nil {
				s.restore(e, haconfig.Value{Node: state, Scope: m.Scope}, route)
			}
		}
	}
}

func (s *search) anyStates(route Route) {
	if !route.speculates() {
		return
	}
	for e := range s.Home.Entities(append([]string{"automation", "input_boolean", "input_select", "input_text"}, movable...)...) {
		s.follow(e, command{way: either}, route.perhaps())
	}
}

// restore gives an entity a scene's entry: a state, a YAML boolean, or a map with a state and attributes.
func (s *search) restore(e *home.Entity, entry haconfig.Value, route Route) {
	// Core has no way to restore these, and skips them.
	if slices.Contains([]string{"script", "scene", "button", "input_button", "sensor", "binary_sensor"}, e.Domain) {
		return
	}
	c, given := command{way: either}, entry
	if entry.Node.Is(haconfig.Map) {
		given = entry.Get("state")
	}
	_, whole := entry.Maps()
	state, known := given.Literal()
	// Core goes by a cover's position, whatever the state beside it says.
	ajar := slices.ContainsFunc(slices.Concat(entry.Get("current_position").Texts(), entry.Get("current_tilt_position").Texts()), mayBeAboveZero)
	dark := slices.ContainsFunc(slices.Concat(entry.Get("brightness").Texts(), entry.Get("percentage").Texts()), mayBeZero)
	switch {
	case !known || !whole || ajar:
	case slices.Contains([]string{"locked", "locking", "closed", "closing", "off", "false"}, state):
		c.way = closes
	case (state == "on" || state == "true") && !dark:
		c.way = opens
	}
	if known && whole {
		c.state = state
	}
	s.follow(e, c, route)
}

// snapshot is for the entities of a scene made on the spot, which will be given back the states that they have then.
func (s *search) snapshot(c call, route Route) {
	for _, data := range c.data {
		sel := s.selection(route, haconfig.Value{Node: haconfig.MapOf("entity_id", data.Node.Get("snapshot_entities")), Scope: data.Scope})
		if sel.wild {
			s.unknown(data.Node, "scene.create", route)
		}
		for _, e := range sel.entities {
			s.restore(e, haconfig.Value{}, route)
		}
		for _, e := range s.drawn(sel) {
			s.restore(e, haconfig.Value{}, route.perhaps())
		}
	}
}
