package effects

import (
	"regexp"
	"slices"
	"strings"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// selection is a target, with its templates read as far as they can be.
type selection struct {
	// entities are those that it names. placed, which targets fills in, are those in its places.
	entities, placed               []*home.Entity
	devices, areas, floors, labels []string
	all                            bool
	// wild is set when it could also be any other entity.
	wild bool
}

var (
	idSeparator = regexp.MustCompile(`[\s,]+`)
	// Anything else might be a Python literal, which Core would read as a list of who knows what.
	plainIDs = regexp.MustCompile(`^[\w.,\s-]*$`)
)

func splitIDs(texts []string) (ids []string, wild bool) {
	for _, text := range texts {
		wild = wild || !plainIDs.MatchString(text)
		for _, id := range idSeparator.Split(text, -1) {
			if id != "" && plainIDs.MatchString(id) {
				ids = append(ids, id)
			}
		}
	}
	return ids, wild
}

func (s *search) selection(targets ...haconfig.Value) (sel selection) {
	for _, target := range targets {
		read := func(key string) []string {
			ids, wild := splitIDs(target.Get(key).Texts())
			sel.wild = sel.wild || wild
			return ids
		}
		for _, id := range read("entity_id") {
			id = strings.ToLower(id)
			if sel.all = sel.all || id == "all"; s.Home.ByKey(id) != nil {
				sel.entities = append(sel.entities, s.Home.ByKey(id))
			}
		}
		for _, id := range read("device_id") {
			sel.devices = append(sel.devices, s.devices(id)...)
		}
		sel.areas, sel.floors, sel.labels = append(sel.areas, read("area_id")...), append(sel.floors, read("floor_id")...), append(sel.labels, read("label_id")...)
	}
	if sel.hasPlaces() && s.Home.Need(home.PartEntries, home.PartDevices, home.PartAreas) != nil {
		sel.wild = true
	}
	return sel
}

// devices gives a device's id, or the ids of those that Core has split it into.
func (s *search) devices(id string) []string {
	if s.Home.Device(id) != nil {
		return []string{id}
	}
	if s.splits == nil {
		var err error
		s.splits, err = s.Configs.SplitDevices(s.ctx)
		s.fail(err)
	}
	return append([]string{id}, s.splits[id]...)
}

func (sel selection) hasPlaces() bool {
	return len(sel.devices)+len(sel.areas)+len(sel.floors)+len(sel.labels) > 0
}

// holds reports whether the entity is in one of the selection's devices, areas, floors or labels.
func (sel selection) holds(v *home.View, e *home.Entity) bool {
	return e.Device != nil && (slices.Contains(sel.devices, e.Device.ID) || slices.Contains(sel.devices, e.Device.ParentID)) ||
		e.Area != nil && (slices.Contains(sel.areas, e.Area.ID) || slices.Contains(sel.floors, e.Area.FloorID)) ||
		slices.ContainsFunc(sel.labels, func(label string) bool { return v.Labelled(e, label) })
}

// targets expands a call's targets into entities of some domains, or of any. Core lets a target's
// keys override the data's; here they add up. Only for Core's own services, asCore, is it known
// that hidden, minor and excluded entities are skipped.
func (s *search) targets(c call, route Route, asCore bool, domains ...string) selection {
	sel := s.selection(slices.Concat(c.targets, c.data)...)
	sel.wild = sel.wild || c.openTarget || c.openData
	named := slices.Concat(c.named, sel.entities)
	sel.entities = nil
	for i := 0; i < len(named); i++ {
		e := named[i]
		if e.Domain == "group" && !slices.Contains(named[:i], e) {
			named = append(named, s.Home.Members(e)...)
			s.add(Effect{Entity: e, Service: c.domain + "." + c.service, Route: route})
		} else if e.Domain != "group" && (len(domains) == 0 || slices.Contains(domains, e.Domain)) {
			sel.entities = append(sel.entities, e)
		}
	}
	if sel.all || sel.hasPlaces() {
		for e := range s.Home.Entities(domains...) {
			labelledItself := slices.ContainsFunc(e.Entry.Labels, func(label string) bool { return slices.Contains(sel.labels, label) })
			skipped := asCore && (e.Entry.HiddenBy != "" || e.Entry.Category != "" && !labelledItself)
			if sel.all || !skipped && sel.holds(s.Home, e) {
				sel.placed = append(sel.placed, e)
			}
		}
	}
	if asCore && c.exclude.Node.Is(haconfig.Map) && !strings.Contains(strings.TrimPrefix(string(c.exclude.Node.JSON()), "{"), "{") {
		excluded := s.selection(c.exclude)
		isExcluded := func(e *home.Entity) bool { return slices.Contains(excluded.entities, e) || excluded.holds(s.Home, e) }
		sel.entities, sel.placed = slices.DeleteFunc(sel.entities, isExcluded), slices.DeleteFunc(sel.placed, isExcluded)
	}
	return sel
}
