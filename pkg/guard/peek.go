package guard

import (
	"slices"
	"strings"

	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// Peeks reports whether a template could read what the client is not shown: a hidden entity, a password helper or a masked attribute.
func (a *Access) Peeks(template string) bool {
	return slices.ContainsFunc(haconfig.Reads(template), func(read haconfig.Read) bool { return a.reveals(read, a.subjects(read)) })
}

// peepholes lists the parts of a config that could bring such a thing into view, or test a guess at it.
func (a *Access) peepholes(config *haconfig.Node) (parts []string) {
	if config == nil {
		return nil
	}
	watched := a.watched(config)
	for _, template := range haconfig.Templates(config) {
		if read, used := haconfig.ReadOfTrigger(template); a.Peeks(template) || used && a.reveals(read, watched) {
			parts = append(parts, template)
		}
	}
	for n := range haconfig.Terms(config).All() {
		if n.Get("trigger", "platform", "condition").Is(haconfig.Text) || n.Get("group_type") != nil {
			read := haconfig.Read{State: true, Attributes: n.Get("attribute").Strings()}
			if a.reveals(read, a.watched(n.Without("conditions", "triggers", "sequence", "actions"))) {
				parts = append(parts, string(n.JSON()))
			}
		}
	}
	return parts
}

// watched lists the entities that a config's triggers and conditions are about.
func (a *Access) watched(config *haconfig.Node) (entities []*home.Entity) {
	terms := haconfig.Terms(config)
	for n := range terms.All() {
		if slices.Contains(n.Get("event_type").Strings(), "state_changed") && n.Get("event_data").Get("entity_id") == nil {
			return slices.Collect(a.whole.Entities())
		}
	}
	for _, r := range haconfig.References(terms) {
		if e := a.whole.ByKey(r.Name); e != nil && r.Sure {
			entities = append(entities, e)
		}
		if r.Kind == "entity" || r.Kind == "service" || !strings.Contains(r.Path, "target/") {
			continue
		}
		for e := range a.whole.Entities() {
			if e.Area != nil && (e.Area.ID == r.Name || e.Area.FloorID == r.Name) || e.Device != nil && e.Device.ID == r.Name || a.whole.Labelled(e, r.Name) {
				entities = append(entities, e)
			}
		}
	}
	return entities
}

func (a *Access) reveals(read haconfig.Read, subjects []*home.Entity) bool {
	lens := a.Lens()
	for _, e := range subjects {
		switch state := e.State(); {
		case a.Home.Entity(e.ID) == nil:
			return true
		case state == nil:
		case (read.State || read.Whole) && lens.State(e, state) != state.Value:
			return true
		case read.Whole || len(read.Attributes) > 0:
			for key, value := range state.Attributes() {
				if (read.Whole || slices.Contains(read.Attributes, key)) && isMasked(lens.Attribute(key, value)) {
					return true
				}
			}
		}
	}
	return false
}

func (a *Access) subjects(read haconfig.Read) []*home.Entity {
	if !strings.Contains(read.Of, ".") {
		return slices.Collect(a.whole.Entities(strings.Fields(read.Of)...))
	}
	e := a.whole.Entity(read.Of)
	switch {
	case e == nil:
		return nil
	case read.Members:
		return append(a.whole.AllMembers(e), e)
	}
	return []*home.Entity{e}
}

func isMasked(shown string) bool { return strings.Contains(redact.Text(shown), redact.Mask) }
