package edit

import (
	"context"
	"slices"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// complete adds to a plan all that Core would delete along with its documents, so that an undo has it too.
func (e *Editor) complete(ctx context.Context, whole *home.View, plan *Plan) error {
	var steps []Step
	for _, step := range plan.Steps {
		entity := entityOf(whole, step.Ref)
		if step.Kind == Group && (hidesMembers(step.Before) || hidesMembers(step.After)) {
			step.Hidden = map[string]bool{}
			for _, id := range slices.Concat(step.Before.Get("entities").Strings(), membersOf(step)) {
				if member := whole.ByKey(id); member != nil && member.Registered() && !step.Follows {
					step.Hidden[member.Key()] = member.Entry.HiddenBy != ""
				}
			}
		}
		switch {
		case step.After != nil:
		case step.Kind.isPlace():
			members, err := e.emptying(ctx, whole, step.Ref)
			if err != nil {
				return err
			}
			members = slices.DeleteFunc(members, func(member Step) bool {
				return slices.ContainsFunc(plan.Steps, func(planned Step) bool { return planned.Ref == member.Ref })
			})
			if plan.undoes != nil && len(members) > 0 {
				return fault.New(fault.Conflict, "%s has been put to use since change %d, and undoing would overwrite that. Nothing was changed.", step.Name, plan.undoes.ID).
					WithHint("Undo those changes first, or use delete_%s.", step.Kind).WithCause(ErrEditedSince)
			}
			steps = append(steps, members...)
		case entity != nil:
			settings, err := e.OpenEntry(ctx, entity)
			if err != nil {
				return err
			}
			if step.EntityKey, step.Settings = entity.Key(), settings.Config; step.Kind == Automation && entity.State() != nil && entity.State().Value == "off" {
				step.Settings = step.Settings.With("off", haconfig.NewBool(true))
			}
		}
		steps = append(steps, step)
	}
	plan.Steps = steps
	return nil
}

// emptying is the steps that take everything out of an area or off a floor, or a label off everything.
func (e *Editor) emptying(ctx context.Context, whole *home.View, place Ref) (steps []Step, err error) {
	if err := whole.Need(home.PartEntries, home.PartDevices, home.PartAreas); err != nil {
		return nil, err
	}
	take := func(d *Document, problem error) {
		if problem != nil {
			err = problem
		} else if place.Kind == Label {
			others := slices.DeleteFunc(d.Config.Get("labels").Strings(), func(id string) bool { return id == place.Key })
			steps = append(steps, d.Becoming(d.Config.With("labels", haconfig.NewTexts(others...))))
		} else {
			steps = append(steps, d.Becoming(d.Config.With(string(place.Kind)+"_id", &Node{})))
		}
	}
	isIn := func(area, floor string, labels []string) bool {
		return err == nil && (place == Ref{Area, area} || place == Ref{Floor, floor} || place.Kind == Label && slices.Contains(labels, place.Key))
	}
	for entity := range whole.Known() {
		if isIn(entity.Entry.AreaID, "", entity.Entry.Labels) {
			take(e.OpenEntry(ctx, entity))
		}
	}
	for _, device := range whole.Devices() {
		if isIn(device.AreaID, "", device.Labels) {
			take(e.OpenSettings(ctx, Ref{Device, device.ID}, device.Name()))
		}
	}
	for _, area := range whole.Areas() {
		if isIn("", area.FloorID, area.Labels) {
			take(e.OpenSettings(ctx, Ref{Area, area.ID}, area.Name))
		}
	}
	return steps, err
}
