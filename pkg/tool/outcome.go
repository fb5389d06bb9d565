package tool

import (
	"cmp"
	"slices"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/haconfig"
)

// MaxOutcomeRows is how many entities a write reports one by one.
const MaxOutcomeRows = 25

// Outcome is the result of a write.
type Outcome struct {
	// Status is the least that was seen of any entity.
	Status   string     `json:"status"`
	Entities []Observed `json:"entities,omitempty"`
	// Total is set when Entities shows only the first few.
	Total    int            `json:"total,omitempty"`
	Response *haconfig.Node `json:"response,omitempty"`
	Note     string         `json:"note,omitempty"`
}

// Observed is an entity after a write.
type Observed struct {
	Entity
	// Status is set when the entities differ in it.
	Status string `json:"status,omitempty"`
}

var statuses = map[action.Progress]string{action.Unseen: "accepted", action.Moving: "in_progress", action.Reached: "completed"}

func missedBy(goals []action.Goal) (missed []string) {
	for _, goal := range goals {
		missed = append(missed, goal.Missed...)
	}
	slices.Sort(missed)
	return slices.Compact(missed)
}

func observe(lens redact.Lens, goals []action.Goal) Outcome {
	if len(goals) == 0 {
		return Outcome{Status: statuses[action.Unseen]}
	}
	type sighting struct {
		action.Goal
		progress action.Progress
	}
	seen := make([]sighting, len(goals))
	for i, goal := range goals {
		seen[i] = sighting{goal, goal.Progress()}
	}
	// The laggards come first, so they are never the ones left out.
	slices.SortStableFunc(seen, func(a, b sighting) int { return cmp.Compare(a.progress, b.progress) })
	least, most := seen[0].progress, seen[len(seen)-1].progress

	outcome := Outcome{Status: statuses[least]}
	if least == action.Unseen && seen[0].Observable() {
		outcome.Note = "Home Assistant accepted this, but the state does not show it yet. Check with get_state before repeating it."
	}
	if missed := missedBy(goals); len(missed) > 0 {
		if least == action.Reached {
			outcome.Status = "partial"
		}
		outcome.Note = Sentences(outcome.Note, "These members are unavailable, and were not reached: "+fault.List(missed)+".")
	}
	if len(seen) > MaxOutcomeRows {
		outcome.Total, seen = len(seen), seen[:MaxOutcomeRows]
	}
	for _, s := range seen {
		observed := Observed{Entity: Summarise(lens, s.Entity, s.Attributes()...)}
		if least != most {
			observed.Status = statuses[s.progress]
		}
		outcome.Entities = append(outcome.Entities, observed)
	}
	return outcome
}
