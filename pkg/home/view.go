package home

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"
)

// View is the home for the length of one call. What exists in it is fixed;
// states are live. Every read of the home goes through its methods.
type View struct {
	// Stale is nil while the mirror is current.
	Stale *Stale

	registries *registries
	catalog    *catalog
	// part is nil for a view of the whole home.
	part *narrowing
	// resolved notes what the call has asked for by name.
	resolved []string
}

// Resolved lists the ids of the entities, and the names of the places and devices, that were resolved through this view.
func (v *View) Resolved() []string { return v.resolved }

// Need fails if Core refused one of the parts.
func (v *View) Need(parts ...Part) error {
	for _, part := range parts {
		if err := v.registries.refused[part]; err != nil {
			return err
		}
	}
	return nil
}

// Config is Core's general configuration.
func (v *View) Config() Config { return v.registries.config }

// Time formats a moment with the home's offset.
func (v *View) Time(moment time.Time) string { return moment.In(v.Location()).Format(time.RFC3339) }

// Location is the home's time zone.
func (v *View) Location() *time.Location { return cmp.Or(v.registries.config.location, time.UTC) }

// TemperatureUnit is the unit of a thermostat's or water heater's temperatures.
func (v *View) TemperatureUnit(e *Entity) string {
	return cmp.Or(e.State().Text("temperature_unit"), v.registries.config.Units["temperature"])
}

// Entity looks up an exact id. It may return one that has no state.
func (v *View) Entity(id string) *Entity { return v.catalog.byID[id] }

// ByKey looks up an Entity.Key, or an entity id.
func (v *View) ByKey(key string) *Entity {
	if e := v.Entity(key); e != nil {
		return e
	}
	return v.catalog.byKey()[key]
}

// Exposed reports whether Assist may see the entity. It needs Mirror.FollowExposure.
func (v *View) Exposed(e *Entity) bool {
	if e.Registered() {
		return e.Entry.Options.Assist.Exposed
	}
	return v.registries.exposed[e.ID]
}

// Entities yields, in order of id, the entities that have a state: all, or those of some domains.
func (v *View) Entities(domains ...string) iter.Seq[*Entity] {
	return func(yield func(*Entity) bool) {
		for _, group := range v.groups(domains) {
			for _, e := range group {
				if e.cell != nil && !yield(e) {
					return
				}
			}
		}
	}
}

// Known is Entities with those too that are disabled or not loaded.
func (v *View) Known(domains ...string) iter.Seq[*Entity] {
	return slices.Values(slices.Concat(v.groups(domains)...))
}

func (v *View) groups(domains []string) [][]*Entity {
	if len(domains) == 0 {
		return [][]*Entity{v.catalog.entities}
	}
	groups := make([][]*Entity, len(domains))
	for i, domain := range slices.Sorted(slices.Values(domains)) {
		groups[i] = v.catalog.byDomain[domain]
	}
	return groups
}

// Has reports whether the home has an entity of one of the domains.
func (v *View) Has(domains ...string) bool {
	for range v.Entities(domains...) {
		return true
	}
	return false
}

// Domains lists the domains that have an entity, in order.
func (v *View) Domains() []string { return slices.Sorted(maps.Keys(v.catalog.byDomain)) }

// Members lists the entities that a group or scene passes its commands on to.
func (v *View) Members(e *Entity) []*Entity {
	var members []*Entity
	for _, key := range []string{"entity_id", "group_entities"} {
		for _, id := range e.State().Texts(key) {
			if member := v.Entity(id); member != nil {
				members = append(members, member)
			}
		}
	}
	return members
}

// AllMembers is Members, and theirs in turn.
func (v *View) AllMembers(e *Entity) []*Entity {
	all := []*Entity{e}
	for i := 0; i < len(all); i++ {
		for _, member := range v.Members(all[i]) {
			if !slices.Contains(all, member) {
				all = append(all, member)
			}
		}
	}
	return all[1:]
}

// WithoutSources drops each switch that is also there as what it is shown as, since the two are one device.
func WithoutSources(entities []*Entity) []*Entity {
	return slices.DeleteFunc(slices.Clone(entities), func(e *Entity) bool {
		return slices.ContainsFunc(e.Wrappers, func(wrapper *Entity) bool { return slices.Contains(entities, wrapper) })
	})
}

// Areas lists the areas in order of id.
func (v *View) Areas() []*Area { return inOrder(v.registries.areas) }

// Floors lists the floors in order of id.
func (v *View) Floors() []*Floor { return inOrder(v.registries.floors) }

// Labels lists the labels in order of id.
func (v *View) Labels() []*Label { return inOrder(v.registries.labels) }

// Devices lists the devices in order of name.
func (v *View) Devices() []*Device {
	return slices.SortedFunc(maps.Values(v.registries.devices), func(a, b *Device) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.ID, b.ID))
	})
}

// Device looks up an exact id.
func (v *View) Device(id string) *Device { return v.registries.devices[id] }

// DeviceCount is len(Devices()), without the sorting.
func (v *View) DeviceCount() int { return len(v.registries.devices) }

// FloorOf is an area's floor, or nil.
func (v *View) FloorOf(area *Area) *Floor {
	if area == nil {
		return nil
	}
	return v.registries.floors[area.FloorID]
}

// AreaOf is a device's area, else its parent's, or nil.
func (v *View) AreaOf(device *Device) *Area { return v.registries.areaOf(device) }

// ParentOf is the device that a child device is part of, or nil.
func (v *View) ParentOf(device *Device) *Device { return v.registries.devices[device.ParentID] }

// Integrations lists the config entries in order of domain.
func (v *View) Integrations() []*Integration {
	if v.part == nil {
		return v.registries.integrations
	}
	return slices.DeleteFunc(slices.Clone(v.registries.integrations), func(i *Integration) bool { return !v.part.showsIntegration(i.ID) })
}

// Service describes one service, or is nil if Core has no such service.
func (v *View) Service(domain, name string) *Service {
	if v.isHiddenScript(domain, name) {
		return nil
	}
	return v.registries.services[domain][name]
}

// HasService takes a service's full name.
func (v *View) HasService(name string) bool {
	domain, service, _ := strings.Cut(name, ".")
	return v.Service(domain, service) != nil
}

// ServiceDomains lists the domains that have services, in order.
func (v *View) ServiceDomains() []string { return slices.Sorted(maps.Keys(v.registries.services)) }

// Services lists the names of a domain's services, in order.
func (v *View) Services(domain string) []string {
	names := slices.Sorted(maps.Keys(v.registries.services[domain]))
	return slices.DeleteFunc(names, func(name string) bool { return v.isHiddenScript(domain, name) })
}

func inOrder[T any](byID map[string]*T) []*T {
	ordered := make([]*T, 0, len(byID))
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		ordered = append(ordered, byID[id])
	}
	return ordered
}
