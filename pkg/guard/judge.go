package guard

import (
	"cmp"
	"context"
	"slices"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/effects"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// Verdict is what a permitted write still needs.
type Verdict struct {
	// NeedsConfirmation is set when it closes an entrance, where something may be in the way.
	NeedsConfirmation bool
	// ReachesAlarm is set when it commands an alarm, to which its data may be a code.
	ReachesAlarm bool
	// Concerns is what the owner must approve, the gravest first.
	Concerns []Concern
}

// Judge judges service calls. It refuses those that no approval could permit.
func (a *Access) Judge(ctx context.Context, actions ...action.Action) (Verdict, error) {
	resolver := effects.Resolver{Home: a.whole, Configs: a.configs, Trusts: func(e *home.Entity, config *haconfig.Node) bool {
		trust, trusted := a.Rules.Trusted[e.Key()]
		return trusted && trust.Digest == config.Digest()
	}}
	found, err := resolver.Calls(ctx, actions...)
	if err != nil {
		return Verdict{}, err
	}
	byEngine := !slices.ContainsFunc(actions, func(act action.Action) bool { return !act.ByEngine })
	if !byEngine && slices.ContainsFunc(found, func(e effects.Effect) bool { return isDirect(e) && a.guard.startsZone(e) && !a.bars(e.Entity) }) {
		return Verdict{}, ErrZone
	}
	return a.verdict(found, byEngine)
}

func (a *Access) verdict(found []effects.Effect, byEngine bool) (verdict Verdict, err error) {
	a.guard.mark(a.Rules, found, byEngine)
	slices.SortStableFunc(found, func(a, b effects.Effect) int { return cmp.Compare(b.Kind, a.Kind) })
	if len(found) > 0 && found[0].Kind.Never() {
		return Verdict{}, a.refusal(found[0])
	}
	concerned := map[string]bool{}
	for _, e := range found {
		if e.Entity != nil && !e.Triggered && !e.Twin && e.Trusted == nil && !e.Vendor && a.bars(e.Entity) {
			return Verdict{}, fault.New(fault.Forbidden, "This would reach beyond what this client may use.").
				WithHint("Nothing was changed. Act on the entities one by one. get_access shows the limits.")
		}
		if e.Kind == effects.Secure && effects.IsEntrance(e.Entity) && !e.Triggered && !slices.ContainsFunc(e.Via, isStored) {
			verdict.NeedsConfirmation = true
		}
		verdict.ReachesAlarm = verdict.ReachesAlarm || e.Entity != nil && e.Entity.Domain == "alarm_control_panel"
		if e.Kind.Sensitive() && !concerned[e.Key()] && !a.isWaived(e) && !a.Rules.trusts(e) {
			concerned[e.Key()], verdict.Concerns = true, append(verdict.Concerns, a.concern(e))
		}
	}
	return verdict, nil
}

// isStored is true of what the owner has set up to do several things at once.
func isStored(e *home.Entity) bool {
	return e.Domain == "scene" || e.Domain == "script" || e.Domain == "automation"
}

func (a *Access) isWaived(e effects.Effect) bool {
	isWaived := func(e *home.Entity) bool { return e != nil && lists(a.Grant.Limits.Waived, e) }
	return e.Entity != nil && e.Kind != effects.Anything && (isWaived(e.Entity) || isWaived(e.Entity.Source) || slices.ContainsFunc(e.Entity.Wrappers, isWaived))
}

func (r *Rules) trusts(e effects.Effect) bool {
	if e.Trusted == nil {
		return false
	}
	trust := r.Trusted[e.Trusted.Key()]
	return slices.Contains(trust.Effects, e.Key()) || trust.Open && e.Holder() == e.Trusted
}

// Examine gives what trusting a script or an automation would let through, and the Trust to store for that.
func (g *Guard) Examine(ctx context.Context, whole *home.View, e *home.Entity) (Trust, []Concern, error) {
	config, err := g.Configs.Running(ctx, e.ID)
	if err != nil {
		return Trust{}, nil, err
	}
	run := action.On(e, map[string]string{"script": "turn_on", "automation": "trigger"}[e.Domain], nil)
	found, err := effects.Resolver{Home: whole, Configs: g.Configs}.Calls(ctx, run)
	if err != nil {
		return Trust{}, nil, err
	}
	g.mark(g.Rules(), found, false)
	slices.SortStableFunc(found, func(a, b effects.Effect) int { return cmp.Compare(b.Kind, a.Kind) })
	trust, owner := Trust{Digest: config.Digest()}, &Access{Home: whole}
	var concerns []Concern
	for _, effect := range found {
		if effect.Kind == effects.Secure && effect.Entity.Domain == "alarm_control_panel" {
			effect.Kind, effect.Possible = effects.Lower, true // that depends on the mode at the time
		}
		trust.Open = trust.Open || effect.Kind == effects.Anything && effect.Holder() == e
		if effect.Kind >= effects.Marked && !slices.ContainsFunc(concerns, func(c Concern) bool { return c.Key == effect.Key() }) {
			concerns = append(concerns, owner.concern(effect))
			if effect.Kind.Sensitive() {
				trust.Effects = append(trust.Effects, effect.Key())
			}
		}
	}
	return trust, concerns, nil
}

// WithinSight replaces each group that has barred members by its other members, so that only those are moved.
func (a *Access) WithinSight(actions []action.Action) []action.Action {
	if !a.Home.Narrowed() {
		return actions
	}
	var narrowed []action.Action
	for _, act := range actions {
		var kept []*home.Entity
		var members []action.Action
		for _, e := range act.Entities {
			if parts := a.visibleParts(act, e); len(parts) > 0 {
				members = append(members, parts...)
			} else {
				kept = append(kept, e) // if it has only barred members, Judge refuses it
			}
		}
		if len(kept) > 0 || len(members) == 0 {
			act.Entities = kept
			narrowed = append(narrowed, act)
		}
		narrowed = append(narrowed, members...)
	}
	return narrowed
}

func (a *Access) visibleParts(act action.Action, group *home.Entity) (parts []action.Action) {
	members := a.whole.AllMembers(group)
	if group.Domain != act.Domain || isStored(group) || !slices.ContainsFunc(members, a.bars) {
		return nil
	}
	service := act.Service
	if state := group.State(); service == "toggle" && state != nil && group.Domain != "cover" {
		service = map[bool]string{true: "turn_off", false: "turn_on"}[state.Value == "on"]
	}
	for _, member := range members {
		if a.Home.Entity(member.ID) == nil || member.Domain != act.Domain || len(a.whole.Members(member)) > 0 {
			continue
		}
		if part, err := action.Check(a.Home, action.On(member, service, act.Data)); err == nil {
			parts = append(parts, part)
		}
	}
	return parts
}
