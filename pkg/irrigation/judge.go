package irrigation

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"hearthgate/pkg/action"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// Actions is all that watering some legs sends.
func Actions(v *home.View, legs []Leg) (actions []action.Action) {
	for _, leg := range legs {
		actions = slices.Concat(actions, leg.StartActions(v), leg.Zone.StopActions(v))
	}
	return actions
}

// Hides is true of a plan with a zone that a view does not show.
func (p Plan) Hides(v *home.View) bool {
	return slices.ContainsFunc(p.Entries, func(entry Entry) bool { return v.Hides(entry.Key) })
}

// JudgePlan judges now what a plan will do later, with nobody to ask.
func (e *Engine) JudgePlan(ctx context.Context, call *tool.Call, step edit.Step) ([]guard.Concern, error) {
	before, errBefore := ParsePlan(step.Before)
	after, errAfter := ParsePlan(step.After)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return nil, err
	}
	if before.Hides(call.Home) || after.Hides(call.Home) {
		return nil, guard.ErrBeyondSight
	}
	changed := slices.DeleteFunc(after.Entries, func(entry Entry) bool {
		return after.Disabled || !before.Disabled && reflect.DeepEqual(before.Weather, after.Weather) &&
			slices.ContainsFunc(before.Entries, func(old Entry) bool { return reflect.DeepEqual(old, entry) })
	})
	return call.JudgeForEngine(ctx, Actions(call.Access().Whole(), e.Legs(Start{Entries: changed}, 100))...)
}
