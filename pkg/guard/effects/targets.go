package effects

import (
	"regexp"
	"slices"
	"strings"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	fold "hearthgate/pkg/search"
)

// selection is a target, with its templates read as far as they can be.
type selection struct {
	// entities are those that it names. placed, which targets fills in, are those in its places.
	entities, placed               []*home.Entity
	devices, areas, floors, labels []string
	all                            bool
	// sets and patterns are what templates draw from: each a kind and a name, and half-known ids.
	sets     [][2]string
	patterns []*regexp.Regexp
	// wild is set when it could also be any other entity.
	wild bool
}

var (
	idSeparator = regexp.MustCompile(`[\s,]+`)
	// Anything else might be a Python literal, which Core would read as a list of who knows what.
	plainIDs = regexp.MustCompile(`^[\w.,:\s\x00-]*$`)
	// halfKnown is an entity id whose domain is settled.
	halfKnown = regexp.MustCompile(`^\w+\.[\w\x00]*$`)
)

func (s *search) selection(route Route, targets ...haconfig.Value) (sel selection) {
	for _, target := range targets {
		read := func(key string) (ids []string) {
			for _, text := range target.Get(key).Texts() {
				sel.wild = sel.wild || !plainIDs.MatchString(text)
				for _, id := range idSeparator.Split(text, -1) {
					switch kind, name, isSet := haconfig.Set(id); {
					case isSet && key == "entity_id":
						sel.sets = append(sel.sets, [2]string{kind, name})
					case !strings.Contains(id, haconfig.Wild):
						ids = append(ids, id)
					case key == "entity_id" && halfKnown.MatchString(id) && route.steering != worded: // whose text could hold a comma
						sel.patterns = append(sel.patterns, regexp.MustCompile("^"+strings.ReplaceAll(regexp.QuoteMeta(strings.ToLower(id)), haconfig.Wild, ".*")+"$"))
					default:
						sel.wild = true
					}
				}
			}
			return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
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
	if (sel.hasPlaces() || len(sel.sets) > 0) && s.Home.Need(home.PartEntries, home.PartDevices, home.PartAreas) != nil {
		sel.wild = true
	}
	return sel
}

// drawn lists the entities of some domains, or of any, that a selection's templates may pick.
func (s *search) drawn(sel selection, domains ...string) (entities []*home.Entity) {
	if !sel.wild && len(sel.sets)+len(sel.patterns) == 0 {
		return nil
	}
	for e := range s.Home.Entities() {
		picked := sel.wild && len(domains) > 0 || slices.ContainsFunc(sel.patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(e.ID) }) ||
			slices.ContainsFunc(sel.sets, func(set [2]string) bool {
				return isIn(s.Home, e, set[0], func(name string) bool { return fold.Key(name) == fold.Key(set[1]) })
			})
		if picked && e.Domain == "group" {
			entities = append(entities, s.Home.AllMembers(e)...)
		} else if picked {
			entities = append(entities, e)
		}
	}
	return slices.DeleteFunc(entities, func(e *home.Entity) bool { return len(domains) > 0 && !slices.Contains(domains, e.Domain) })
}

// isIn reports whether the entity's domain, area, floor, label, device or integration goes by a name that is wanted.
func isIn(v *home.View, e *home.Entity, kind string, wanted func(name string) bool) bool {
	isCalled := func(place home.Place) bool {
		return wanted(place.ID) || wanted(place.Name) || slices.ContainsFunc(place.Aliases, wanted)
	}
	switch kind {
	case "domain":
		return wanted(e.Domain)
	case "area":
		return e.Area != nil && isCalled(e.Area.Place)
	case "floor":
		return v.FloorOf(e.Area) != nil && isCalled(v.FloorOf(e.Area).Place)
	case "label":
		return slices.ContainsFunc(e.Entry.Labels, wanted) ||
			len(e.Entry.Labels) > 0 && slices.ContainsFunc(v.Labels(), func(l *home.Label) bool { return slices.Contains(e.Entry.Labels, l.ID) && isCalled(l.Place) })
	case "device":
		return e.Device != nil && (wanted(e.Device.ID) || e.Device.ParentID != "" && wanted(e.Device.ParentID) || wanted(e.Device.Name()))
	}
	return e.Registered() && wanted(e.Entry.Platform)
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
	sel := s.selection(route, slices.Concat(c.targets, c.data)...)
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
		excluded := s.selection(route, c.exclude)
		isExcluded := func(e *home.Entity) bool { return slices.Contains(excluded.entities, e) || excluded.holds(s.Home, e) }
		sel.entities, sel.placed = slices.DeleteFunc(sel.entities, isExcluded), slices.DeleteFunc(sel.placed, isExcluded)
	}
	return sel
}
