package automations

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type finding struct {
	place
	Problems []string `json:"problems"`
}

const maxProblems = 20

type checkInput struct{ tool.Cursor }

type checkOutput struct {
	Checked int       `json:"checked"`
	Broken  tool.Rows `json:"broken"`
	tool.Page
}

func (f family) check(ctx context.Context, call *tool.Call, in checkInput) (out checkOutput, err error) {
	if call.Home.Stale != nil {
		return out, call.Home.Stale.Why // half of the home would be missing
	}
	stock, err := f.editor.Running(ctx, call.Access().Whole())
	if err != nil {
		return out, err
	}
	for scene := range call.Home.Entities("scene") {
		members := haconfig.MapOf("entities", haconfig.NewTexts(scene.State().Texts("entity_id")...))
		stock = append(stock, &edit.Document{Ref: edit.RefOf(scene), Entity: scene, Config: members})
	}
	failures, err := failedRuns(ctx, call)
	if err != nil {
		return out, err
	}
	// An older Core splits no devices, and does not know the question.
	split, _ := call.Ask(ctx, "config/device_registry/list_composite_splits", nil)

	var findings []finding
	for _, d := range stock {
		if d.Entity != nil && call.Home.Entity(d.Entity.ID) == nil {
			continue
		}
		problems := dangling(call, d, split)
		if d.Entity != nil && d.Kind != edit.Scene && d.Entity.State() != nil && d.Entity.State().Value == home.Unavailable {
			problems = append(problems, "Home Assistant could not load it. update_automation or save_script with preview names the error.")
		}
		if runs := failures[d.Ref]; len(runs) > 0 {
			last := runs[len(runs)-1]
			problems = append(problems, fmt.Sprintf("Recent runs that failed: %d, the last at %s. %s", len(runs), last.started(call.Home), last.errorText(call, d.Config)))
		}
		if len(problems) > maxProblems {
			problems = append(problems[:maxProblems], fmt.Sprintf("And %d more.", len(problems)-maxProblems))
		}
		if out.Checked++; len(problems) > 0 {
			findings = append(findings, finding{placeOf(d), problems})
		}
	}
	slices.SortFunc(findings, func(a, b finding) int { return cmp.Compare(a.key(), b.key()) })
	out.Broken, out.Page, err = tool.Paginate(findings, in.Cursor, len(findings), finding.key, func(f finding) any { return f })
	return out, err
}

func dangling(call *tool.Call, d *edit.Document, split *haconfig.Node) (problems []string) {
	shown, told := edit.Masked(call.Lens, d.Config), map[string]bool{}
	tell := func(r haconfig.Reference, what string) {
		if told[r.Name] {
			return
		}
		// The steps of a scene and of a blueprint are not where a patch would find them.
		if told[r.Name] = true; d.Kind == edit.Scene {
			r.Path = haconfig.Join("entities", r.Name)
		}
		problems = append(problems, fmt.Sprintf("The %s %s %s (%s).", r.Kind, fault.Shorten(r.Name, 100), what, r.Path))
	}
	for _, r := range edit.Missing(call, shown) {
		if split.Get(r.Name) == nil && !call.Home.Hides(r.Name) {
			tell(r, "does not exist")
		}
	}
	for _, r := range haconfig.References(shown) {
		switch e := call.Home.ByKey(r.Name); {
		case r.Kind != "entity" || r.Off || e == nil:
		case e.Entry.DisabledBy != "":
			tell(r, "is disabled")
		case e.Abandoned():
			tell(r, "is no longer provided by its integration")
		}
	}
	return problems
}

func failedRuns(ctx context.Context, call *tool.Call) (map[edit.Ref][]run, error) {
	failures := map[edit.Ref][]run{}
	for _, kind := range []edit.Kind{edit.Automation, edit.Script} {
		if !call.Home.Has(string(kind)) {
			continue
		}
		runs, err := listRuns(ctx, call, edit.Ref{Kind: kind})
		if err != nil {
			return nil, err
		}
		for _, r := range runs {
			if ref := (edit.Ref{Kind: kind, Key: r.Get("item_id").String()}); r.outcome() == "failed" {
				failures[ref] = append(failures[ref], r)
			}
		}
	}
	return failures, nil
}
