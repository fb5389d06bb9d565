package home

import (
	"fmt"
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/search"
)

// Resolving never guesses. A reference is an id, or a name or alias that only
// one thing has; anything else is an error that lists what might have been meant.

const suggestions = 5

// Resolve finds the entity, with a state, that ref names. If domains are given
// it must be in one of them.
func (v *View) Resolve(ref string, domains ...string) (*Entity, error) {
	inDomain := func(e *Entity) bool { return len(domains) == 0 || slices.Contains(domains, e.Domain) }
	named := v.named(ref)
	// A disabled entity must not make the name of a working one ambiguous.
	usable := WithoutSources(slices.DeleteFunc(slices.Clone(named), func(e *Entity) bool { return !inDomain(e) || e.cell == nil }))
	switch {
	case len(usable) == 1:
		v.resolved = append(v.resolved, usable[0].ID)
		return usable[0], nil
	case len(usable) > 1:
		return nil, fault.Invalid("%s is the name of %d entities: %s.", fault.Quote(ref), len(usable), describeEntities(usable)).
			WithHint("Pass one entity id.")
	case len(named) == 0:
		return nil, v.noEntity(ref, domains)
	}

	i := slices.IndexFunc(named, inDomain)
	switch {
	case i < 0:
		return nil, fault.Invalid("%s is a %s entity, and this takes only: %s.", named[0].ID, named[0].Domain, fault.List(domains)).
			WithHint("find_tools finds the tool for a %s.", named[0].Domain)
	case named[i].Entry.DisabledBy != "":
		return nil, fault.New(fault.Unavailable, "%s is disabled.", named[i].ID).WithHint("The owner can enable it in Home Assistant.")
	default:
		return nil, fault.New(fault.Unavailable, "%s is registered, but its integration has not loaded it.", named[i].ID).
			WithHint("get_system_health shows which integrations are not loaded.")
	}
}

// named lists the entities whose id is ref, or else whose name or alias is.
func (v *View) named(ref string) []*Entity {
	e := v.Entity(ref)
	if e == nil {
		e = v.Entity(tidyID(ref))
	}
	if e != nil {
		return []*Entity{e}
	}
	return v.catalog.byName()[search.Key(ref)]
}

// tidyID drops stray case and spaces from an entity id.
func tidyID(ref string) string {
	domain, object, dotted := strings.Cut(search.Key(ref), ".")
	if !dotted {
		return domain
	}
	return strings.TrimSpace(domain) + "." + strings.TrimSpace(object)
}

func (v *View) noEntity(ref string, domains []string) error {
	var ids []string
	for e := range v.Entities(domains...) {
		ids = append(ids, e.ID)
	}
	var near []*Entity
	for _, id := range search.Nearest(tidyID(ref), ids, 3) {
		near = append(near, v.Entity(id))
	}
	found, _ := v.Search(ref, Filter{Domains: domains})
	for _, e := range found {
		if len(near) == suggestions {
			break
		}
		if !slices.Contains(near, e) {
			near = append(near, e)
		}
	}

	missing := fault.New(fault.NotFound, "No entity is called %s.", fault.Quote(ref))
	if len(near) == 0 {
		return missing.WithHint("Look it up with search_entities.")
	}
	return missing.WithHint("Did you mean: %s? search_entities finds more.", describeEntities(near))
}

func describeEntities(entities []*Entity) string {
	described := make([]string, len(entities))
	for i, e := range entities {
		about := fault.Shorten(e.Name, 40)
		if e.Area != nil {
			about += " in " + e.Area.Name
		}
		described[i] = fmt.Sprintf("%s (%s)", e.ID, about)
	}
	return fault.List(described)
}

// ResolveArea finds the area that ref names.
func (v *View) ResolveArea(ref string) (*Area, error) {
	// An entity's area can come from its device, so an area means little without both registries.
	if err := v.Need(PartAreas, PartDevices, PartEntries); err != nil {
		return nil, err
	}
	return resolve(v, "area", ref, v.Areas(), func(a *Area) Place { return a.Place })
}

// ResolveFloor finds the floor that ref names.
func (v *View) ResolveFloor(ref string) (*Floor, error) {
	if err := v.Need(PartFloors, PartAreas, PartDevices, PartEntries); err != nil {
		return nil, err
	}
	return resolve(v, "floor", ref, v.Floors(), func(f *Floor) Place { return f.Place })
}

// ResolveLabel finds the label that ref names.
func (v *View) ResolveLabel(ref string) (*Label, error) {
	if err := v.Need(PartLabels, PartAreas, PartDevices, PartEntries); err != nil {
		return nil, err
	}
	return resolve(v, "label", ref, v.Labels(), func(l *Label) Place { return l.Place })
}

// ResolveDevice finds the device that ref names.
func (v *View) ResolveDevice(ref string) (*Device, error) {
	if err := v.Need(PartDevices, PartEntries); err != nil {
		return nil, err
	}
	if device := v.registries.devices[search.Key(ref)]; device != nil {
		v.resolved = append(v.resolved, device.Name())
		return device, nil
	}
	return resolve(v, "device", ref, v.Devices(), func(d *Device) Place { return Place{ID: d.ID, Name: d.Name()} })
}

// resolve takes ref as an id when it is spelled exactly as one. Otherwise names
// come first: an id outlives a rename, and may now be another area's name.
func resolve[T any](v *View, kind, ref string, all []*T, identify func(*T) Place) (*T, error) {
	key := search.Key(ref)
	sameKey := func(text string) bool { return search.Key(text) == key }
	tiers := []func(Place) bool{
		func(p Place) bool { return p.ID == strings.TrimSpace(ref) },
		func(p Place) bool { return sameKey(p.Name) },
		func(p Place) bool { return slices.ContainsFunc(p.Aliases, sameKey) },
		func(p Place) bool { return sameKey(p.ID) },
	}
	for _, matches := range tiers {
		var found []*T
		var ids []string
		for _, candidate := range all {
			if place := identify(candidate); matches(place) {
				found, ids = append(found, candidate), append(ids, place.ID)
			}
		}
		if len(found) == 1 {
			v.resolved = append(v.resolved, identify(found[0]).Name)
			return found[0], nil
		}
		if len(found) > 1 {
			return nil, fault.Invalid("%s is the name of %d %ss: %s.", fault.Quote(ref), len(found), kind, fault.List(ids)).WithHint("Pass one id.")
		}
	}

	names := make([]string, len(all))
	for i, candidate := range all {
		names[i] = identify(candidate).Name
	}
	return nil, NoSuch(kind, ref, names)
}

// NoSuch is the not_found error for a wrong name, with the nearest of the right ones.
func NoSuch(kind, wrong string, choices []string) *fault.Error {
	missing := fault.New(fault.NotFound, "No %s is called %s.", kind, fault.Quote(wrong))
	if near := search.Nearest(wrong, choices, 2*suggestions); len(near) > 0 {
		return missing.WithHint("Did you mean: %s?", fault.List(near))
	}
	if len(choices) == 0 {
		return missing.WithHint("This home has none.")
	}
	return missing.WithHint("There are: %s.", fault.List(choices))
}
