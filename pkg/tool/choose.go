package tool

import (
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
)

// OptionalTarget is Target for a kind of entity of which a home often has just one. Embed it in an input.
type OptionalTarget struct {
	EntityID string `json:"entity_id,omitempty" max:"255" jsonschema:"Id or exact name, if there are several."`
}

// Choose finds the entity that was named, or else the usual one, or else the only one of its domain.
func (t OptionalTarget) Choose(v *home.View, domain, usual string) (*home.Entity, error) {
	if t.EntityID != "" {
		return v.Resolve(t.EntityID, domain)
	}
	all := slices.DeleteFunc(slices.Collect(v.Entities(domain)), (*home.Entity).Abandoned)
	ids := make([]string, len(all))
	for i, e := range all {
		if ids[i] = e.ID; e.ID == usual || len(all) == 1 {
			return v.Resolve(e.ID)
		}
	}
	if len(all) == 0 {
		return nil, fault.New(fault.NotFound, "This home has no %s entity.", domain)
	}
	return nil, fault.Invalid("There are several: %s.", fault.List(ids)).WithHint("Name one %s entity.", strings.ReplaceAll(domain, "_", " "))
}

// Available fails for an entity that cannot be asked anything just now.
func Available(e *home.Entity) error {
	if state := e.State(); state == nil || state.Value == home.Unavailable {
		return fault.New(fault.Unavailable, "%s is unavailable.", e.ID).WithHint("Its device or service may be offline. get_system_health shows what else is.")
	}
	return nil
}
