package home

import (
	"encoding/json"
	"maps"
	"slices"
)

// Draft is a copy of the home, to be changed as an edit would change it.
type Draft struct {
	registries registries
	cells      map[string]*cell
	aliases    map[string]string
}

// Suppose gives the whole home as it would be after some edits. Nothing real changes.
func (v *View) Suppose(edit func(*Draft)) *View {
	d := &Draft{registries: *v.registries, cells: make(map[string]*cell, len(v.catalog.entities)), aliases: map[string]string{}}
	r := &d.registries
	r.entries, r.devices, r.areas = copyOf(r.entries), copyOf(r.devices), copyOf(r.areas)
	for _, e := range v.catalog.entities {
		if e.cell != nil {
			d.cells[e.ID] = e.cell
		}
	}
	edit(d)
	supposed := &View{registries: r, catalog: newCatalog(0, d.cells, nil, r)}
	for alias, id := range d.aliases {
		if e := supposed.Entity(id); e != nil {
			supposed.catalog.byID[alias] = e
		}
	}
	return supposed
}

func copyOf[T any](all map[string]*T) map[string]*T {
	copied := make(map[string]*T, len(all))
	maps.Copy(copied, all)
	return copied
}

func revise[T any](all map[string]*T, id string, change func(*T)) {
	if known := all[id]; known != nil {
		all[id] = new(*known)
		change(all[id])
	}
}

// Entry changes or adds an entity's registry entry. The entity has a state afterwards unless it is disabled.
func (d *Draft) Entry(id string, change func(*Entry)) {
	if d.registries.entries[id] == nil {
		d.registries.entries[id] = &Entry{EntityID: id}
	}
	revise(d.registries.entries, id, func(e *Entry) {
		was := e.DisabledBy
		if change(e); e.DisabledBy != "" {
			delete(d.cells, id)
		} else if was != "" {
			d.Put(id, nil)
		}
	})
}

// Device changes a device. Disabling or enabling it goes on to its entities, as in Core.
func (d *Draft) Device(id string, change func(*Device)) {
	revise(d.registries.devices, id, func(device *Device) {
		was := device.DisabledBy
		if change(device); device.DisabledBy == was {
			return
		}
		for entityID, e := range d.registries.entries {
			owner := d.registries.devices[e.DeviceID]
			if owner != nil && (owner.ID == id || owner.ParentID == id) && (e.DisabledBy == "" || e.DisabledBy == "device") {
				d.Entry(entityID, func(e *Entry) { e.DisabledBy = map[bool]string{true: "device"}[device.DisabledBy != ""] })
			}
		}
	})
}

// Area changes an area, or adds it.
func (d *Draft) Area(id string, change func(*Area)) {
	if d.registries.areas[id] == nil {
		d.registries.areas[id] = &Area{Place: Place{ID: id}}
	}
	revise(d.registries.areas, id, change)
}

// Put adds an entity, or replaces the members of one.
func (d *Draft) Put(id string, members []string) {
	state := &State{Value: Unknown}
	if known := d.cells[id]; known != nil {
		state = known.shown.Load()
	}
	list, _ := json.Marshal(slices.Clone(members)) // texts always encode
	d.cells[id] = &cell{}
	d.cells[id].shown.Store(state.merged(wireState{Attributes: map[string]jsonText{"entity_id": jsonText(list)}}, nil))
}

// Remove takes an entity away.
func (d *Draft) Remove(id string) {
	delete(d.cells, id)
	delete(d.registries.entries, id)
}

// Alias makes an entity answer to a second id.
func (d *Draft) Alias(id, alias string) { d.aliases[alias] = id }
