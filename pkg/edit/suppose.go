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
	case step.Kind == Script && after != nil:
		altered = withCallers("script."+step.Key, stock)
	case step.Kind != Entity && !step.Kind.isHelper():
	case entity != nil && after == nil:
		draft.Remove(entity.ID)
	case entity != nil && step.Kind == Entity:
		supposeSettings(draft, entity.ID, after)
		id := after.Get("entity_id").String()
		if draft.Alias(entity.ID, id); step.renames() && slices.ContainsFunc(stock, func(d *Document) bool { return names(d.Config, "entity", id) }) {
			altered = append(altered, entity.Key())
		}
	case entity != nil && step.Before != nil:
		draft.Put(entity.ID, membersOf(step))
		altered = append(altered, entity.Key())
	case after != nil:
		for _, id := range likelyIDs(whole, step, stock) {
			altered = append(altered, id)
			if draft.Put(id, membersOf(step)); step.Settings != nil {
				supposeSettings(draft, id, step.Settings)
			}
		}
	}
	if step.Kind == Group {
		supposeHiding(draft, whole, step)
	}
	return altered
}

// withCallers is a script's service, and those of the scripts that wait for it.
func withCallers(service string, stock []*Document) []string {
	services := []string{service}
	for i := 0; i < len(services); i++ {
		for _, d := range stock {
			if own := "script." + d.Key; d.Kind == Script && !slices.Contains(services, own) && names(d.Config, "service", services[i]) {
				services = append(services, own)
			}
		}
	}
	return services
}

func hidesMembers(group *Node) bool { return group.Get("hide_members").String() == "true" }

func supposeHiding(draft *home.Draft, whole *home.View, step Step) {
	for _, id := range slices.Concat(step.Before.Get("entities").Strings(), membersOf(step)) {
		member := whole.ByKey(id)
		if member == nil {
			continue
		}
		draft.Entry(member.ID, func(e *home.Entry) {
			switch hidden, restored := step.rehide[member.Key()]; {
			case restored:
				e.HiddenBy = map[bool]string{true: "user"}[hidden]
			case hidesMembers(step.After) && slices.Contains(membersOf(step), id):
				e.HiddenBy = "integration"
			case e.HiddenBy == "integration" && !hidesMembers(step.After):
				e.HiddenBy = ""
			}
		})
	}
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
