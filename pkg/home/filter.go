package home

import (
	"slices"
	"strings"

	"hearthgate/pkg/search"
)

// Filter selects entities. Every field that is set must match, exactly.
type Filter struct {
	Domains []string
	Area    *Area
	Floor   *Floor
	Label   *Label
	Device  *Device // with its child devices
	Class   string
	State   string
	// Stateless also selects entities that are disabled or not loaded.
	Stateless bool
}

// Places names an area, a floor and a label. Any may be blank.
type Places struct{ Area, Floor, Label string }

// FilterFor resolves places into a Filter.
func (v *View) FilterFor(places Places) (filter Filter, err error) {
	if places.Area != "" {
		if filter.Area, err = v.ResolveArea(places.Area); err != nil {
			return Filter{}, err
		}
	}
	if places.Floor != "" {
		if filter.Floor, err = v.ResolveFloor(places.Floor); err != nil {
			return Filter{}, err
		}
	}
	if places.Label != "" {
		if filter.Label, err = v.ResolveLabel(places.Label); err != nil {
			return Filter{}, err
		}
	}
	return filter, nil
}

// Select lists the entities that pass the filter, in order of id.
func (v *View) Select(filter Filter) []*Entity {
	var selected []*Entity
	for _, group := range v.groups(filter.Domains) {
		for _, e := range group {
			if v.passes(e, &filter) {
				selected = append(selected, e)
			}
		}
	}
	return selected
}

// Search ranks the entities that pass the filter against query. partial is true
// when none has every word of it.
func (v *View) Search(query string, filter Filter) (found []*Entity, partial bool) {
	entities := v.catalog.entities
	result := v.catalog.index().Search(query, func(doc int) bool { return v.passes(entities[doc], &filter) })
	found = make([]*Entity, len(result.Docs))
	for i, doc := range result.Docs {
		found[i] = entities[doc]
	}
	return found, result.Partial
}

// Unassigned lists the entities that the filter left out for having no area,
// although their names hold the name of its area.
func (v *View) Unassigned(filter Filter) []*Entity {
	area := filter.Area
	if area == nil {
		return nil
	}
	filter.Area, filter.Floor = nil, nil
	entities := v.catalog.entities
	var strays []*Entity
	for _, name := range append([]string{area.Name}, area.Aliases...) {
		keep := func(doc int) bool {
			e := entities[doc]
			return e.Area == nil && v.passes(e, &filter) && (search.Mentions(e.Name, name) || search.Mentions(e.ID, name))
		}
		for _, doc := range v.catalog.index().Search(name, keep).Docs {
			if !slices.Contains(strays, entities[doc]) {
				strays = append(strays, entities[doc])
			}
		}
	}
	return strays
}

// Called reports whether ref is the entity's id, name or alias.
func (v *View) Called(e *Entity, ref string) bool { return slices.Contains(v.named(ref), e) }

func (v *View) passes(e *Entity, f *Filter) bool {
	switch {
	case e.cell == nil && !f.Stateless,
		len(f.Domains) > 0 && !slices.Contains(f.Domains, e.Domain),
		f.Area != nil && (e.Area == nil || e.Area.ID != f.Area.ID),
		f.Floor != nil && (e.Area == nil || e.Area.FloorID != f.Floor.ID),
		f.Label != nil && !v.Labelled(e, f.Label.ID),
		f.Device != nil && (e.Device == nil || e.Device.ID != f.Device.ID && e.Device.ParentID != f.Device.ID),
		f.Class != "" && !strings.EqualFold(e.Class, f.Class),
		f.State != "" && !e.isIn(f.State):
		return false
	}
	return true
}

func (e *Entity) isIn(value string) bool {
	state := e.State()
	return state != nil && strings.EqualFold(state.Value, value) && !e.Concealed(state)
}

// Labelled follows Core: a label on a device or an area reaches its entities.
func (v *View) Labelled(e *Entity, label string) bool {
	if slices.Contains(e.Entry.Labels, label) || e.Area != nil && slices.Contains(e.Area.Labels, label) {
		return true
	}
	if e.Device == nil {
		return false
	}
	parent := v.ParentOf(e.Device)
	return slices.Contains(e.Device.Labels, label) || parent != nil && slices.Contains(parent.Labels, label)
}
