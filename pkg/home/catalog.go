package home

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/search"
)

// Entity is one entity and how it relates to the rest of the home.
type Entity struct {
	ID     string
	Domain string
	Name   string
	// Class is the device class in force.
	Class  string
	Entry  *Entry  // the zero Entry if it has none
	Device *Device // nil for none
	Area   *Area   // its own, else its device's; nil for none
	// Source is the switch that this entity shows as something else, or nil. Wrappers is the reverse.
	Source   *Entity
	Wrappers []*Entity
	// Unsettled marks one whose entry may still be on its way, as just after a rename.
	Unsettled bool

	cell *cell
}

// State is the entity's state now. It is nil if the entity is disabled or not loaded.
func (e *Entity) State() *State {
	if e.cell == nil {
		return nil
	}
	return e.cell.shown.Load()
}

// Registered reports whether the entity is in the entity registry.
func (e *Entity) Registered() bool { return e.Entry != unregistered }

// Key names the entity in a way that survives a rename, where Core has one.
func (e *Entity) Key() string { return cmp.Or(e.Entry.ID, e.ID) }

// ScriptService is the name of a script's own service, which a rename leaves alone.
func (e *Entity) ScriptService() string {
	return cmp.Or(string(e.Entry.UniqueID), strings.TrimPrefix(e.ID, "script."))
}

// Abandoned is true of an entity that is registered, and that no integration has loaded.
func (e *Entity) Abandoned() bool { return e.State() != nil && e.State().isPlaceholder() }

// Minor is true of hidden, configuration and diagnostic entities.
func (e *Entity) Minor() bool { return e.Entry.HiddenBy != "" || e.Entry.Category != "" }

// Concealed is true of a password field, whose state is neither shown nor matched.
func (e *Entity) Concealed(state *State) bool {
	isText := e.Domain == "text" || e.Domain == "input_text"
	return isText && state != nil && state.Text("mode") == "password" && state.Value != Unavailable && state.Value != Unknown
}

var unregistered = &Entry{}

// catalog is what exists at one moment. Only its entities' states change.
type catalog struct {
	shape    int
	entities []*Entity // in order of id
	byID     map[string]*Entity
	byDomain map[string][]*Entity

	// These cost the most to build, so each waits for its first use.
	byName func() map[string][]*Entity
	byKey  func() map[string]*Entity
	index  func() *search.Index

	narrowings narrowings
}

func newCatalog(shape int, cells map[string]*cell, unsettled map[string]int, r *registries) *catalog {
	ids := slices.Collect(maps.Keys(cells))
	for id := range r.entries {
		if cells[id] == nil {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)

	entities := make([]*Entity, len(ids))
	for i, id := range ids {
		entities[i] = r.newEntity(id, cells[id])
		_, awaited := unsettled[id]
		entities[i].Unsettled = awaited && !entities[i].Registered()
	}
	c := catalogOf(entities, r)
	c.shape = shape
	c.linkWrappers()
	return c
}

func catalogOf(entities []*Entity, r *registries) *catalog {
	c := &catalog{entities: entities, byID: make(map[string]*Entity, len(entities)), byDomain: map[string][]*Entity{}}
	for _, e := range entities {
		c.byID[e.ID], c.byDomain[e.Domain] = e, append(c.byDomain[e.Domain], e)
	}
	c.byName = sync.OnceValue(c.groupByName)
	c.byKey = sync.OnceValue(func() map[string]*Entity {
		byKey := make(map[string]*Entity, len(entities))
		for _, e := range entities {
			byKey[e.Key()] = e
		}
		return byKey
	})
	c.index = sync.OnceValue(func() *search.Index {
		return search.NewIndex(len(c.entities), func(doc int) search.Document { return r.document(c.entities[doc]) })
	})
	return c
}

func (c *catalog) linkWrappers() {
	switches := c.byDomain["switch"]
	for _, e := range c.entities {
		wrapped := e.Entry.Options.SwitchAsX
		if wrapped == nil {
			continue
		}
		// Core accepts a registry id there too.
		if i := slices.IndexFunc(switches, func(s *Entity) bool { return s.ID == wrapped.Source || s.Entry.ID == wrapped.Source }); i >= 0 {
			e.Source, switches[i].Wrappers = switches[i], append(switches[i].Wrappers, e)
		}
	}
}

func (r *registries) newEntity(id string, c *cell) *Entity {
	e := &Entity{ID: id, Entry: cmp.Or(r.entries[id], unregistered), cell: c}
	domain, object, _ := strings.Cut(id, ".")
	e.Domain = domain
	// Core's own last resort for a name is the id's second half.
	e.Name = cmp.Or(e.State().Text("friendly_name"), string(e.Entry.OwnersName), string(e.Entry.OriginalName), strings.ReplaceAll(object, "_", " "))
	e.Name = fault.Shorten(e.Name, 255)
	e.Class = cmp.Or(e.State().Text("device_class"), string(e.Entry.DeviceClass), string(e.Entry.OriginalDeviceClass))
	e.Device = r.devices[e.Entry.DeviceID]
	if e.Entry.AreaID != "" {
		e.Area = r.areas[e.Entry.AreaID]
	} else {
		e.Area = r.areaOf(e.Device)
	}
	return e
}

// areaOf is a device's area, else its parent's.
func (r *registries) areaOf(device *Device) *Area {
	if device == nil {
		return nil
	}
	if parent := r.devices[device.ParentID]; device.AreaID == "" && parent != nil {
		return r.areas[parent.AreaID]
	}
	return r.areas[device.AreaID]
}

func (c *catalog) groupByName() map[string][]*Entity {
	byName := make(map[string][]*Entity, len(c.entities))
	for _, e := range c.entities {
		for _, name := range append([]string{e.Name}, e.Entry.Aliases...) {
			key := search.Key(name)
			if named := byName[key]; len(named) == 0 || named[len(named)-1] != e {
				byName[key] = append(named, e)
			}
		}
	}
	return byName
}

func (r *registries) document(e *Entity) search.Document {
	fields := append(make([]search.Field, 0, 12),
		search.Field{Text: e.Name, Weight: 10, Title: true},
		search.Field{Text: e.ID, Weight: 6, Title: true},
		search.Field{Text: e.Domain, Weight: 9},
		search.Field{Text: e.Class, Weight: 7},
	)
	for _, alias := range e.Entry.Aliases {
		fields = append(fields, search.Field{Text: alias, Weight: 10, Title: true})
	}
	addPlace := func(place *Place, weight uint8) {
		fields = append(fields, search.Field{Text: place.Name, Weight: weight})
		for _, alias := range place.Aliases {
			fields = append(fields, search.Field{Text: alias, Weight: weight})
		}
	}
	if e.Area != nil {
		addPlace(&e.Area.Place, 9)
		if floor := r.floors[e.Area.FloorID]; floor != nil {
			addPlace(&floor.Place, 4)
		}
	}
	if e.Device != nil {
		fields = append(fields, search.Field{Text: e.Device.Name(), Weight: 5})
	}
	return search.Document{Fields: fields, Minor: e.Minor()}
}
