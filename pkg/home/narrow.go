package home

import (
	"maps"
	"slices"
	"sync"
)

// Sight says what part of the home a client sees.
type Sight struct {
	// Key is the same for two sights only if they see the same.
	Key  string
	Sees func(*Entity) bool
	// Confined leaves out all that no seen entity belongs to, but for Areas and Labels.
	// Otherwise only what belongs to unseen entities alone is left out.
	Confined      bool
	Areas, Labels []string
}

// narrowing is a catalog of its own, with its own search index, so that nothing
// left out can show in a count, a ranking or a suggestion.
type narrowing struct {
	whole    *catalog
	catalog  *catalog
	confined bool
	// integrations says, of each config entry that has entities, whether any is seen.
	integrations map[string]bool
	scripts      map[string]bool // the services of the unseen scripts
	devices      map[string]*Device
	areas        map[string]*Area
	floors       map[string]*Floor
	labels       map[string]*Label
}

type narrowings struct {
	mu    sync.Mutex
	byKey map[string]*narrowing
}

const maxNarrowings = 16

// Narrow gives a view in which the entities that are not seen do not exist.
func (v *View) Narrow(sight Sight) *View {
	cache := &v.catalog.narrowings
	cache.mu.Lock()
	defer cache.mu.Unlock()
	part := cache.byKey[sight.Key]
	if part == nil {
		if cache.byKey == nil || len(cache.byKey) == maxNarrowings {
			cache.byKey = map[string]*narrowing{}
		}
		part = v.narrowing(sight)
		cache.byKey[sight.Key] = part
	}
	return &View{Stale: v.Stale, registries: part.over(v.registries), catalog: part.catalog, part: part}
}

func (n *narrowing) over(whole *registries) *registries {
	r := *whole
	r.devices, r.areas, r.floors, r.labels = n.devices, n.areas, n.floors, n.labels
	return &r
}

func (v *View) narrowing(sight Sight) *narrowing {
	n := &narrowing{whole: v.catalog, confined: sight.Confined, integrations: map[string]bool{}, scripts: map[string]bool{}}
	devices, areas, floors, labels := map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	note := func(in map[string]bool, seen bool, ids ...string) {
		for _, id := range ids {
			in[id] = in[id] || seen
		}
	}
	note(areas, true, sight.Areas...)
	note(labels, true, sight.Labels...)

	var entities []*Entity
	for _, e := range v.catalog.entities {
		seen := sight.Sees(e)
		note(n.integrations, seen, e.Entry.ConfigEntryID)
		if e.Device != nil {
			note(devices, seen, e.Device.ID, e.Device.ParentID)
		}
		switch {
		case seen:
			entities = append(entities, e)
			note(labels, true, e.Entry.Labels...)
			if e.Area != nil {
				note(areas, true, e.Area.ID)
			}
		case e.Domain == "script":
			n.scripts[e.ScriptService()] = true
		}
	}

	r := v.registries
	n.devices, n.areas = keep(r.devices, devices, sight.Confined), keep(r.areas, areas, sight.Confined)
	for _, area := range n.areas {
		note(floors, true, area.FloorID)
		note(labels, true, area.Labels...)
	}
	for _, device := range n.devices {
		note(labels, true, device.Labels...)
	}
	n.floors, n.labels = keep(r.floors, floors, sight.Confined), keep(r.labels, labels, sight.Confined)
	n.catalog = catalogOf(slices.Clip(entities), n.over(r))
	return n
}

func keep[T any](all map[string]*T, seen map[string]bool, confined bool) map[string]*T {
	kept := maps.Clone(all)
	maps.DeleteFunc(kept, func(id string, _ *T) bool { return !isShown(seen, id, confined) })
	return kept
}

func isShown(seen map[string]bool, id string, confined bool) bool {
	shown, hasEntities := seen[id]
	return shown || !hasEntities && !confined
}

// showsIntegration matters because a helper's config entry has its entity's name as its title.
func (n *narrowing) showsIntegration(id string) bool { return isShown(n.integrations, id, n.confined) }

func (v *View) isHiddenScript(domain, service string) bool {
	return v.part != nil && domain == "script" && v.part.scripts[service]
}

// Narrowed reports whether anything is left out.
func (v *View) Narrowed() bool {
	return v != nil && v.part != nil && len(v.catalog.entities) < len(v.part.whole.entities)
}

// Hides reports whether an entity id or a registry id is that of an entity left out.
// It is for masking: nothing that a client sees may depend on it in any other way.
func (v *View) Hides(key string) bool {
	return v.Narrowed() && v.ByKey(key) == nil && (&View{catalog: v.part.whole}).ByKey(key) != nil
}
