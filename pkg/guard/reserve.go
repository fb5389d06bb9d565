package guard

import (
	"slices"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/effects"
	"hearthgate/pkg/home"
)

// Reserve is what an engine has claimed an entity as.
type Reserve uint8

// The claims.
const (
	Free Reserve = iota
	// Zone may be stopped by any tool. Only its engine starts it, or with approval something that is stored.
	Zone
	// Safeguard is like an entity that the owner has marked.
	Safeguard
)

// Reserved says what an entity is claimed as.
func (g *Guard) Reserved(e *home.Entity) Reserve {
	if g.Reserves == nil || e == nil {
		return Free
	}
	return g.Reserves(e)
}

// Reserved is Guard.Reserved.
func (a *Access) Reserved(e *home.Entity) Reserve { return a.guard.Reserved(e) }

// isDirect is true of what a call does by itself, or through a group.
func isDirect(e effects.Effect) bool {
	return !e.Triggered && !e.Possible && !slices.ContainsFunc(e.Via, isStored)
}

func (g *Guard) startsZone(e effects.Effect) bool { return !e.Stops && g.Reserved(e.Entity) == Zone }

// mark raises the ordinary effects that the owner has marked, or that touch what is reserved.
func (g *Guard) mark(rules *Rules, found []effects.Effect, byEngine bool) {
	for i, e := range found {
		isMarked := e.Entity != nil && lists(rules.Sensitive, e.Entity) || e.Entity == nil && rules.Services[e.Service] == Sensitive
		isReserved := g.startsZone(e) && (!byEngine || e.Triggered) || g.Reserved(e.Entity) == Safeguard
		if e.Kind == effects.Ordinary && (isMarked || isReserved) {
			found[i].Kind = effects.Marked
		}
	}
}

// ErrZone refuses to start an irrigation zone by a tool that would not end it.
var ErrZone = fault.New(fault.Forbidden, "This would start an irrigation zone, with no end.").WithHint("Nothing was changed. Use run_sprinkler_zone.")
