package housekeeping

import (
	"context"
	"slices"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// orphans leaves out the entities of an integration that is only failing or retrying, as those will be back.
func orphans(v *home.View) ([]*home.Entity, error) {
	if v.Stale != nil {
		return nil, v.Stale.Why // while Core starts, everything looks like one
	}
	if err := v.Need(home.PartEntries, home.PartIntegrations); err != nil {
		return nil, err
	}
	waiting := map[string]bool{}
	for _, integration := range v.Integrations() {
		waiting[integration.ID] = integration.State != "loaded"
	}
	return slices.DeleteFunc(slices.Collect(v.Entities()), func(e *home.Entity) bool {
		return !e.Abandoned() || !e.Registered() || waiting[e.Entry.ConfigEntryID]
	}), nil
}

type orphanRow struct {
	EntityID    string `json:"entity_id"`
	Name        string `json:"name"`
	Integration string `json:"integration"`
}

type orphanList struct {
	Orphans tool.Rows `json:"orphans"`
	tool.Page
}

func listOrphans(_ context.Context, call *tool.Call, in struct{ tool.Cursor }) (out orphanList, err error) {
	all, err := orphans(call.Home)
	if err != nil {
		return out, err
	}
	out.Orphans, out.Page, err = tool.Paginate(all, in.Cursor, 200, func(e *home.Entity) string { return e.ID }, func(e *home.Entity) any {
		return orphanRow{e.ID, e.Name, e.Entry.Platform}
	})
	return out, err
}

type removeInput struct {
	EntityIDs []string `json:"entity_ids" min:"1" max:"200"`
}

func (f family) removeOrphans(ctx context.Context, call *tool.Call, in removeInput) (edit.Result, error) {
	all, err := orphans(call.Home)
	if err != nil {
		return edit.Result{}, err
	}
	plan := edit.Plan{Warnings: []string{
		"Home Assistant has no way to put a removed entity back. If one returns, undo_change gives it its settings again. Disabling with update_entity can always be undone.",
	}}
	var ids []string
	for _, ref := range in.EntityIDs {
		entity, err := call.Home.Resolve(ref)
		switch {
		case err != nil:
			return edit.Result{}, err
		case !slices.Contains(all, entity):
			return edit.Result{}, fault.Invalid("%s is no orphan: its integration provides it, or is only failing to load. Nothing was removed.", entity.ID).
				WithHint("list_orphans lists them. update_entity can disable it.")
		case slices.Contains(ids, entity.ID):
			continue
		}
		d, err := f.editor.OpenEntry(ctx, entity)
		if err != nil {
			return edit.Result{}, err
		}
		plan.Steps, ids = append(plan.Steps, d.Becoming(nil)), append(ids, entity.ID)
	}
	plan.Summary = "remove " + fault.List(ids)
	return f.editor.Commit(ctx, call, plan)
}
