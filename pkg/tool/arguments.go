package tool

import (
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
)

// Target is the argument that names one entity. Embed it in an input.
type Target struct {
	EntityID string `json:"entity_id" max:"255" jsonschema:"Id, or exact name or alias."`
}

// Places are the arguments that name an area, a floor and a label. Embed them in an input.
type Places struct {
	Area  string `json:"area,omitempty" max:"255" jsonschema:"Id, name or alias."`
	Floor string `json:"floor,omitempty" max:"255"`
	Label string `json:"label,omitempty" max:"255"`
}

// UnassignedNote tells of entities that an area filter left out for having no area. It is "" for none.
func UnassignedNote(strays []*home.Entity) string {
	if len(strays) == 0 {
		return ""
	}
	ids := make([]string, len(strays))
	for i, e := range strays {
		ids[i] = e.ID
	}
	return "Not included, as they are in no area, though their names match it: " + fault.List(ids) + "."
}

// Sentences joins those notes that are not blank.
func Sentences(notes ...string) string {
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), " ")
}
