package guard

import (
	"context"
	"slices"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard/effects"
	"hearthgate/pkg/home"
)

// ErrBeyondSight refuses an edit that would move or remove a hidden entity.
var ErrBeyondSight = fault.New(fault.Forbidden, "This would reach beyond what this client may use.").
	WithHint("Nothing was changed. Edit the entities one by one, or leave it to the owner.")

// Reshaping is an edit of the home around its configs: of areas, labels, groups, helpers or ids.
type Reshaping struct {
	// After is the whole home as it would be.
	After *home.View
	// Altered has the keys of the entities that would come by their states in a new way, and the services of the scripts that would answer or end in one.
	Altered []string
	Stored  []effects.Stored
	// Grants is all that are in force.
	Grants []*grant.Grant
}

// JudgeReshaping judges an edit by what stored configs, and other clients, could do afterwards and cannot now, and the reverse.
func (a *Access) JudgeReshaping(ctx context.Context, r Reshaping) ([]Concern, error) {
	concerns, err := a.judgeMoves(r)
	if err != nil {
		return nil, err
	}
	had, err := effects.Resolver{Home: a.whole, Configs: a.configs}.Standing(ctx, r.Stored)
	if err != nil {
		return nil, err
	}
	has, err := effects.Resolver{Home: r.After, Configs: a.configs}.Standing(ctx, r.Stored, r.Altered...)
	if err != nil {
		return nil, err
	}
	verdict, err := a.verdict(absent(has, had), false)
	return slices.Concat(verdict.Concerns, a.unsecured(absent(had, has)), concerns), err
}

// absent lists the effects that others has none of. By how many ways a config reaches an entity does not matter.
func absent(some, others []effects.Effect) []effects.Effect {
	known := make(map[[2]string]bool, len(others))
	for _, e := range others {
		known[[2]string{e.Origin, e.Key()}] = true
	}
	return slices.DeleteFunc(slices.Clone(some), func(e effects.Effect) bool { return known[[2]string{e.Origin, e.Key()}] })
}

func (a *Access) judgeMoves(r Reshaping) (concerns []Concern, err error) {
	for was := range a.whole.Entities() {
		is := r.After.Entity(was.ID)
		if is == nil {
			continue
		}
		lost := is.State() == nil
		if (lost || areaID(was) != areaID(is)) && a.bars(was) {
			return nil, ErrBeyondSight
		}
		if lost {
			concerns = append(concerns, a.JudgeSubject(was, true)...)
		}
		for _, g := range r.Grants {
			if !g.Limits.Confined() || within(a.whole, g.Limits, was) == within(r.After, g.Limits, is) || a.bars(was) {
				continue
			}
			c := phrased("regrant", g.ID+was.Key(), describe(was))
			c.service, c.Told = OneLine(g.Name, 50), "change what another client may use"
			concerns = append(concerns, c)
		}
	}
	return concerns, nil
}

func areaID(e *home.Entity) string {
	if e.Area == nil {
		return ""
	}
	return e.Area.ID
}
