package edit

import (
	"context"
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// Rename gives an entity another id, in the registry and in every document that names it and can be edited.
func (e *Editor) Rename(ctx context.Context, call *tool.Call, entity *home.Entity, to string, preview bool) (Result, error) {
	whole := call.Access().Whole()
	if !strings.Contains(to, ".") {
		to = entity.Domain + "." + to
	}
	switch object, sameDomain := strings.CutPrefix(to, entity.Domain+"."); {
	case !sameDomain || !scriptID.MatchString(object):
		return Result{}, fault.Invalid("The new id must be %s. and then small letters, digits and single underscores, unlike %s.", entity.Domain, fault.Quote(to))
	case to != entity.ID && whole.Entity(to) != nil:
		return Result{}, fault.New(fault.Conflict, "The id %s cannot be used. Nothing was changed.", to).WithHint("Choose one that no entity has. list_orphans shows leftovers that hold one.")
	}
	entry, err := e.OpenEntry(ctx, entity)
	if err != nil {
		return Result{}, err
	}
	plan := Plan{Summary: "rename " + entity.ID + " to " + to, Preview: preview}
	plan.Steps = []Step{entry.Becoming(entry.Config.With("entity_id", haconfig.NewText(to)))}

	namesIt := func(config *Node) bool { return names(config, "entity", entity.ID) }
	users, err := e.Candidates(ctx, whole, namesIt)
	if err != nil {
		return Result{}, err
	}
	var left []string
	for _, d := range users {
		isShown := d.Entity == nil || call.Home.Entity(d.Entity.ID) != nil
		switch {
		case !namesIt(d.Config):
		// Any template helper can follow a rename, though only sensors can be rewritten at will.
		case d.Locked == nil || d.Kind == Template && d.Key != "" && d.Config.Get(Template.TypeKey()) != nil:
			step := d.Becoming(haconfig.Rename(d.Config, entity.ID, to))
			if step.Follows = true; d.Kind.inFile() {
				step.After = step.After.With("id", d.Config.Get("id"))
			}
			plan.Steps = append(plan.Steps, step)
		case isShown && !slices.Contains([]Kind{Automation, Script, Dashboard}, d.Kind): // judging warns of those
			left = append(left, d.Name)
		}
	}
	if len(left) > 0 {
		plan.Warnings = append(plan.Warnings, "These cannot be edited here, and keep the old id: "+fault.List(left)+".")
	}
	result, err := e.Commit(ctx, call, plan)
	if err == nil && result.Status != Unchanged {
		result.Note = tool.Sentences(result.Note, "Template entities in YAML, and whatever is outside Home Assistant, were not searched.")
	}
	return result, err
}
