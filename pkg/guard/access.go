// Package guard decides what a client may see and what it may cause.
//
// A list of allowed services is no boundary by itself, as a scene or a relay can
// unlock a door. So each write is judged by its effects, whichever tool it came
// from, against the client's grant and the owner's rules. docs/security.md states
// the trust model, and what the guard cannot see.
package guard

import (
	"fmt"
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// Guard holds what judging needs besides the home and the grant.
type Guard struct {
	*Rulebook
	Configs *haconfig.Library
	// Reserves, if set, is the engines' claims.
	Reserves func(*home.Entity) Reserve
}

// Access is one client's standing for the length of one call.
type Access struct {
	Grant *grant.Grant
	Rules *Rules
	// Home is what the client sees. It is nil if the home has never been loaded.
	Home *home.View

	whole   *home.View
	configs *haconfig.Library
	guard   *Guard
}

// Access applies the rules in force, and a grant's limits, to a view of the whole home, which may be nil.
func (g *Guard) Access(whole *home.View, holder *grant.Grant) (*Access, error) {
	a := &Access{Grant: holder, Rules: g.Rules(), Home: whole, whole: whole, configs: g.Configs, guard: g}
	limits := holder.Limits
	switch {
	case a.Rules.Unknown:
		return nil, fault.New(fault.Forbidden, "The owner's rules hold one that only a newer Hearthgate can enforce.").
			WithHint("The owner can update Hearthgate, or drop that rule on the Rules page.")
	case whole == nil || !limits.Confined() && len(a.Rules.Hidden) == 0 && !a.Rules.FollowAssist:
		return a, nil
	}
	if err := whole.Need(home.PartEntries); err != nil {
		return nil, fault.New(fault.Unavailable, "Without the entity registry there is no telling what this client may see.").
			WithHint("The owner should check the rights of Hearthgate's user.")
	}
	a.Home = whole.Narrow(home.Sight{
		Key:      fmt.Sprint(a.Rules.edition, limits.Areas, limits.Labels, limits.Entities),
		Sees:     func(e *home.Entity) bool { return !a.bars(e) && (!a.Rules.FollowAssist || whole.Exposed(e)) },
		Confined: limits.Confined(), Areas: limits.Areas, Labels: limits.Labels,
	})
	return a, nil
}

// lists matches an entity id too, as an entity may have had no entry when it was listed.
func lists(keys []string, e *home.Entity) bool {
	return slices.Contains(keys, e.Key()) || slices.Contains(keys, e.ID)
}

// bars is true of an entity that the client may neither see nor move. One that is
// only kept from Assist may be moved by a script or a scene, as it may by Assist.
func (a *Access) bars(e *home.Entity) bool {
	isHidden := func(e *home.Entity) bool { return lists(a.Rules.Hidden, e) }
	if isHidden(e) || slices.ContainsFunc(e.Wrappers, isHidden) || e.Unsettled && len(a.Rules.Hidden) > 0 {
		return true
	}
	return a.Grant.Limits.Confined() && !within(a.whole, a.Grant.Limits, e)
}

func within(whole *home.View, limits grant.Limits, e *home.Entity) bool {
	return lists(limits.Entities, e) || e.Area != nil && slices.Contains(limits.Areas, e.Area.ID) ||
		slices.ContainsFunc(limits.Labels, func(label string) bool { return whole.Labelled(e, label) })
}

// Lens is how the client sees values.
func (a *Access) Lens() redact.Lens {
	return redact.Lens{Home: a.Home, Coordinates: a.Rules.Coordinates, Conceals: func(id string) bool {
		e := a.whole.ByKey(id)
		return e != nil && (e.Domain == "text" || e.Domain == "input_text") && e.State().Text("mode") == "password"
	}}
}

// RequireNamed refuses data that names an entity which, for this client, does not exist.
// Core would skip a missing one and call that a success, and so tell the hidden from the missing.
func (a *Access) RequireNamed(data *haconfig.Node) error {
	for n := range data.All() {
		for _, text := range append([]string{n.Value}, n.Keys...) {
			for piece := range strings.SplitSeq(text, ",") {
				id := strings.ToLower(strings.TrimSpace(piece))
				domain, name, _ := strings.Cut(id, ".")
				isID := slices.Contains(slices.Collect(haconfig.Mentions(id)), id) && name != "" && a.isDomain(domain) && a.Home.Service(domain, name) == nil
				if isID && a.Home.Entity(id) == nil {
					_, err := a.Home.Resolve(id)
					return err
				}
				if e := a.Home.Entity(id); e != nil && e.Concealed(e.State()) {
					return fault.New(fault.Forbidden, "%s holds a password, and cannot be handed to a script.", e.ID)
				}
			}
		}
	}
	return nil
}

func (a *Access) isDomain(name string) bool {
	return slices.Contains([]string{"sensor", "binary_sensor", "light", "switch", "lock", "cover"}, name) || a.whole.Has(name)
}

// Pin turns limits that were typed into registry ids. What the home does not have stays as typed, and matches nothing.
func Pin(whole *home.View, limits grant.Limits) grant.Limits {
	limits.AsTyped = false
	limits.Areas = pinEach(limits.Areas, whole.ResolveArea, func(area *home.Area) string { return area.ID })
	limits.Labels = pinEach(limits.Labels, whole.ResolveLabel, func(label *home.Label) string { return label.ID })
	limits.Entities = pinEach(limits.Entities, func(ref string) (*home.Entity, error) { return FindEntity(whole, ref) }, (*home.Entity).Key)
	return limits
}

func pinEach[T any](refs []string, resolve func(string) (T, error), key func(T) string) []string {
	pinned := slices.Clone(refs)
	for i, ref := range refs {
		if found, err := resolve(ref); err == nil {
			pinned[i] = key(found)
		}
	}
	return pinned
}

// FindEntity is View.Resolve for the owner, who may also name one that is disabled or not loaded.
func FindEntity(whole *home.View, ref string) (*home.Entity, error) {
	if e := whole.ByKey(strings.TrimSpace(ref)); e != nil {
		return e, nil
	}
	return whole.Resolve(ref)
}
