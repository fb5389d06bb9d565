// Package automations holds the tools that read, edit, run and explain automations.
package automations

import (
	"context"

	"hearthgate/pkg/action"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/tool"
)

type family struct{ editor *edit.Editor }

// Family declares the tools.
func Family(editor *edit.Editor) tool.Family {
	f := family{editor}
	return tool.Family{Name: "automations", Title: "Automations", Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "list_automations", Title: "List automations", Risk: tool.Read,
			Doc: "Lists automations, each with its state and last run.",
		}, list),
		tool.New(tool.Spec{
			Name: "get_automation", Title: "Read an automation", Risk: tool.Read,
			Doc: "Gives an automation's config and hash, one part, or an outline.",
		}, editor.Getter(edit.Automation)),
		tool.New(tool.Spec{
			Name: "create_automation", Title: "Create an automation", Risk: tool.Destructive, Edits: true,
			Doc: "Makes a new automation, and checks that it loads.",
		}, f.create),
		tool.New(tool.Spec{
			Name: "update_automation", Title: "Change an automation", Risk: tool.Destructive, Edits: true,
			Doc: "Edits an automation: patches some steps, or replaces it whole.",
		}, f.update),
		tool.New(tool.Spec{
			Name: "delete_automation", Title: "Delete an automation", Risk: tool.Destructive, Edits: true,
			Doc: "Deletes an automation. undo_change restores it.",
		}, editor.Deleter(edit.Automation)),
		tool.New(tool.Spec{
			Name: "enable_automation", Title: "Turn an automation on", Risk: tool.Write, Idempotent: true,
			Doc: "Turns an automation on.",
		}, switcher("turn_on")),
		tool.New(tool.Spec{
			Name: "disable_automation", Title: "Turn an automation off", Risk: tool.Write, Idempotent: true,
			Doc: "Turns an automation off, and stops its runs.",
		}, switcher("turn_off")),
		tool.New(tool.Spec{
			Name: "trigger_automation", Title: "Run an automation now", Risk: tool.Destructive,
			Doc: "Runs an automation's actions now, if its conditions hold.",
		}, trigger),
		tool.New(tool.Spec{
			Name: "list_blueprints", Title: "List blueprints", Risk: tool.Read, WholeHome: true,
			Doc: "Lists the blueprints for automations and scripts. With path, gives one's inputs.",
		}, listBlueprints),
		tool.New(tool.Spec{
			Name: "use_blueprint", Title: "Create from a blueprint", Risk: tool.Destructive, Edits: true,
			Doc: "Makes a new automation or script from a blueprint.",
		}, f.useBlueprint),
		tool.New(tool.Spec{
			Name: "find_references", Title: "Find what uses an entity", Risk: tool.Read, WholeHome: true,
			Doc: "Lists the automations, scripts, scenes, helpers and dashboards that use an entity, also through an area, label or group, with paths.",
		}, f.findReferences),
		tool.New(tool.Spec{
			Name: "check_automations", Title: "Find broken automations", Risk: tool.Read, WholeHome: true,
			Doc: "Finds automations, scripts, scenes and dashboards that name entities or services which no longer exist, and recent failed runs.",
		}, f.check),
		tool.New(tool.Spec{
			Name: "get_trace", Title: "Explain a run", Risk: tool.Read,
			Doc: "Tells how a run of an automation or script went, and why it stopped or failed.",
		}, getTrace),
	}}
}

type listOutput struct {
	Automations tool.Rows `json:"automations"`
	tool.Page
}

func list(_ context.Context, call *tool.Call, in edit.ListInput) (out listOutput, err error) {
	out.Automations, out.Page, err = edit.Items(call, edit.Automation, in)
	return out, err
}

type createInput struct {
	ID         string      `json:"automation_id,omitempty" max:"128" jsonschema:"Default: from its alias."`
	Automation tool.Config `json:"automation" jsonschema:"alias, triggers, conditions, actions. Or YAML text."`
	edit.Saving
}

func (f family) create(ctx context.Context, call *tool.Call, in createInput) (edit.Result, error) {
	d, err := f.editor.NewItem(ctx, call, edit.Automation, in.ID, in.Automation.Node)
	if err != nil {
		return edit.Result{}, err
	}
	return f.editor.Save(ctx, call, d, in.Automation.Node, edit.Revision{Saving: in.Saving})
}

type updateInput struct {
	ID         string      `json:"automation_id" max:"255" jsonschema:"Id or exact name."`
	Automation tool.Config `json:"automation,omitempty" jsonschema:"All of it. Or YAML text."`
	edit.Revision
}

func (f family) update(ctx context.Context, call *tool.Call, in updateInput) (edit.Result, error) {
	d, err := f.editor.Open(ctx, call, edit.Automation, in.ID)
	if err != nil {
		return edit.Result{}, err
	}
	return f.editor.Save(ctx, call, d, in.Automation.Node, in.Revision)
}

func switcher(service string) func(context.Context, *tool.Call, edit.Identifier) (tool.Outcome, error) {
	return func(ctx context.Context, call *tool.Call, in edit.Identifier) (tool.Outcome, error) {
		automation, err := edit.FindItem(call.Home, edit.Automation, in.Which)
		if err != nil {
			return tool.Outcome{}, err
		}
		return call.Act(ctx, action.On(automation, service, nil))
	}
}

type triggerInput struct {
	edit.Identifier
	SkipConditions bool `json:"skip_conditions,omitempty"`
}

func trigger(ctx context.Context, call *tool.Call, in triggerInput) (tool.Outcome, error) {
	automation, err := edit.FindItem(call.Home, edit.Automation, in.Which)
	if err != nil {
		return tool.Outcome{}, err
	}
	return call.RunAutomation(ctx, automation, in.SkipConditions)
}
