package edit

import (
	"cmp"
	"slices"
	"strings"

	"hearthgate/pkg/home"
)

// suppose makes one step in a draft of the home, and returns the keys of the entities whose states would then come about otherwise.
func suppose(draft *home.Draft, whole *home.View, step Step, stock []*Document) (altered []string) {
	entity, after := whole.ByKey(step.EntityKey), step.After
	switch {
	case step.Kind == Device:
		draft.Device(step.Key, func(d *home.Device) {
			d.AreaID, d.Labels, d.DisabledBy = after.Get("area_id").String(), after.Get("labels").Strings(), by(after, "disabled", d.DisabledBy)
		})
	case step.Kind == Area && after != nil:
		draft.Area(step.Key, func(a *home.Area) {
			a.Name, a.Aliases, a.FloorID, a.Labels = after.Get("name").String(), after.Get("aliases").Strings(), after.Get("floor_id").String(), after.Get("labels").Strings()
		})
	case step.Kind != Entity && !step.Kind.isHelper():
	case entity != nil && after == nil:
		draft.Remove(entity.ID)
	case entity != nil && step.Kind == Entity:
		supposeSettings(draft, entity.ID, after)
		draft.Alias(entity.ID, after.Get("entity_id").String())
	case entity != nil && step.Before != nil:
		draft.Put(entity.ID, membersOf(step))
		altered = append(altered, entity.Key())
	case after != nil:
		for _, id := range likelyIDs(whole, step, stock) {
			if draft.Put(id, membersOf(step)); step.Settings != nil {
				supposeSettings(draft, id, step.Settings)
			}
		}
	}
	if step.Kind == Group && after.Get("hide_members").String() == "true" {
		for _, member := range membersOf(step) {
			draft.Entry(member, func(e *home.Entry) { e.HiddenBy = "integration" })
		}
	}
	return altered
}

func membersOf(step Step) []string { return step.After.Get("entities").Strings() }

func supposeSettings(draft *home.Draft, id string, settings *Node) {
	draft.Entry(id, func(e *home.Entry) {
		e.AreaID, e.Labels = settings.Get("area_id").String(), settings.Get("labels").Strings()
		e.HiddenBy, e.DisabledBy = by(settings, "hidden", e.HiddenBy), by(settings, "disabled", e.DisabledBy)
	})
}

func by(settings *Node, name, now string) string {
	if settings.Get(name).String() == "true" {
		return cmp.Or(now, "user")
	}
	return ""
}

// likelyIDs lists the ids that Core might give a new helper, of those that a config is waiting for.
func likelyIDs(whole *home.View, step Step, stock []*Document) (ids []string) {
	if id := step.Settings.Get("entity_id").String(); id != "" {
		return []string{id}
	}
	start := cmp.Or(step.After.Get(step.Kind.TypeKey()).String(), string(step.Kind)) + "."
	if object, exact := slug(step.After.Get("name").String()); exact {
		start += object
	}
	for _, d := range stock {
		for _, name := range d.Config.Mentions() {
			if known := whole.Entity(name); strings.HasPrefix(name, start) && (known == nil || known.Abandoned()) && !whole.HasService(name) {
				ids = append(ids, name)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
