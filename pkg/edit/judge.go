package edit

import (
	"context"
	"slices"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/guard/effects"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// judge adds to a plan what the owner must approve, and whom it would leave without what they use. It refuses what nobody may approve.
func (e *Editor) judge(ctx context.Context, call *tool.Call, plan *Plan) error {
	ctx, cancel := context.WithTimeout(ctx, e.Timing.Read)
	defer cancel()
	var coming []string
	for _, step := range plan.Steps {
		if step.Before == nil {
			coming = append(coming, step.Settings.Get("entity_id").String(), string(step.Kind)+"."+step.Key)
		}
	}
	var concerns []guard.Concern
	for _, step := range plan.Steps {
		found, err := e.judgeStep(ctx, call, step, coming)
		if err != nil {
			return err
		}
		concerns = append(concerns, found...)
	}
	if slices.ContainsFunc(plan.Steps, func(s Step) bool { return s.reshapes() || s.After == nil && s.EntityKey != "" }) {
		found, err := e.judgeReshaping(ctx, call, plan)
		if err != nil {
			return err
		}
		concerns = append(concerns, found...)
	}
	for _, concern := range concerns {
		if !slices.ContainsFunc(plan.Concerns, func(c guard.Concern) bool { return c.Key == concern.Key }) {
			plan.Concerns = append(plan.Concerns, concern.BySaving(subjectOf(plan.Steps).Name))
		}
	}
	return nil
}

// subjectOf is the step that the others are for.
func subjectOf(steps []Step) Step {
	if last := steps[len(steps)-1]; last.Kind.isPlace() && last.After == nil || last.Kind == Dashboard && !last.Follows {
		return last
	}
	return steps[0]
}

func (e *Editor) judgeStep(ctx context.Context, call *tool.Call, step Step, coming []string) (concerns []guard.Concern, err error) {
	access := call.Access()
	if step.Follows {
		return nil, nil
	}
	if entity := access.Whole().ByKey(step.EntityKey); entity != nil {
		if access.Bars(entity) {
			return nil, guard.ErrBeyondSight
		}
		concerns = access.JudgeSubject(entity, step.After == nil || step.renames())
	}
	switch {
	case step.Kind == Watering:
		return e.JudgeWatering(ctx, call, step)
	case step.Kind == Card && !slices.Contains(e.Cards.IDs(), step.Key):
		return nil, fault.New(fault.Forbidden, "The owner has not listed %s for editing.", step.Name)
	case step.Kind == Card:
		return []guard.Concern{guard.RunsScript(step.Name)}, nil
	case step.Before.Get("mode").String() == "password" && step.After != nil && step.changes("mode"):
		return nil, fault.New(fault.Forbidden, "%s holds a password, which another mode would show.", step.Name)
	case step.Kind.isVerbatim() || step.Kind.isHelper():
		verdict, err := access.JudgeSave(ctx, string(step.Kind), step.Before, step.After, coming...)
		return append(concerns, verdict.Concerns...), err
	}
	return concerns, nil
}

// reshapes is true of a step that can change what other configs act on, or when they act.
func (s *Step) reshapes() bool {
	switch {
	case s.Follows:
		return false
	case s.Kind == Script:
		// Its caller goes on only once it ends well, and may go by its answer.
		return s.After != nil && (s.Before == nil || (holdsUp(s.Before) || holdsUp(s.After)) && len(s.changed().Without("alias", "description", "icon").Keys) > 0)
	case s.Kind.isHelper():
		return s.Before == nil || s.After == nil || len(s.changed().Without("name", "icon").Keys) > 0
	case s.Kind == Entity || s.Kind == Device || s.Kind == Area && s.Before != nil:
		// Templates can name an area by its name.
		return s.After == nil || s.Kind == Area && (s.changes("name") || s.changes("aliases")) ||
			slices.ContainsFunc([]string{"entity_id", "area_id", "floor_id", "labels", "hidden", "disabled"}, s.changes)
	}
	return s.Kind.isPlace() && s.After == nil
}

func holdsUp(script *Node) bool {
	return slices.ContainsFunc(slices.Collect(script.All()), func(n *Node) bool { return n.Get("stop", "wait_template", "wait_for_trigger", "use_blueprint") != nil })
}

func (e *Editor) judgeReshaping(ctx context.Context, call *tool.Call, plan *Plan) ([]guard.Concern, error) {
	access := call.Access()
	whole := access.Whole()
	stock, err := e.Running(ctx, whole)
	if err != nil {
		return nil, err
	}
	plan.Warnings = append(plan.Warnings, strandedBy(call, plan.Steps, stock)...)
	if !slices.ContainsFunc(plan.Steps, func(s Step) bool { return s.reshapes() }) {
		return nil, nil
	}
	r := guard.Reshaping{Stored: asStored(stock)}
	if r.Grants, err = call.Grants(ctx); err != nil {
		return nil, err
	}
	r.After = whole.Suppose(func(draft *home.Draft) {
		for _, step := range plan.Steps {
			if !step.Follows {
				r.Altered = append(r.Altered, suppose(draft, whole, step, stock)...)
			}
		}
	})
	concerns, err := access.JudgeReshaping(ctx, r)
	if renamed := plan.Steps[0]; err == nil && renamed.renames() {
		// To the configs that cannot follow it, the entity is gone.
		old := renamed.Before.Get("entity_id").String()
		left := slices.DeleteFunc(slices.Clone(stock), func(d *Document) bool { return !names(d.Config, "entity", old) || follows(plan.Steps, d) })
		more, err := access.JudgeReshaping(ctx, guard.Reshaping{Stored: asStored(left), After: whole.Suppose(func(draft *home.Draft) { draft.Remove(old) })})
		return append(concerns, more...), err
	}
	return concerns, err
}

func follows(steps []Step, d *Document) bool {
	return slices.ContainsFunc(steps, func(s Step) bool { return s.Ref == d.Ref })
}

func names(config *Node, kind, name string) bool {
	return slices.ContainsFunc(haconfig.References(config), func(r haconfig.Reference) bool { return r.Kind == kind && r.Name == name })
}

func asStored(stock []*Document) (stored []effects.Stored) {
	for _, d := range stock {
		stored = append(stored, effects.Stored{Kind: string(d.Kind), Name: d.Name, Config: d.Config})
	}
	return stored
}

// strandedBy warns of the configs that name what the steps delete or rename, and that will go on naming it.
func strandedBy(call *tool.Call, steps []Step, stock []*Document) (warnings []string) {
	for _, step := range steps {
		kind, name, service := string(step.Kind), step.Key, ""
		if entity := call.Access().Whole().ByKey(step.EntityKey); entity != nil {
			if kind, name = "entity", entity.ID; entity.Domain == "script" && step.After == nil {
				service = "script." + entity.ScriptService()
			}
		}
		var users []string
		for _, d := range stock {
			if step.After != nil && !step.renames() {
				break
			}
			if (names(d.Config, kind, name) || names(d.Config, "service", service)) && !follows(steps, d) && (d.Entity == nil || call.Home.Entity(d.Entity.ID) != nil) {
				users = append(users, d.Name)
			}
		}
		if len(users) > 0 && len(warnings) < maxNamed {
			warnings = append(warnings, step.Name+" is still named in: "+fault.List(users)+".")
		}
	}
	return warnings
}
