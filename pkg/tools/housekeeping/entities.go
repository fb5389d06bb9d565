package housekeeping

import (
	"context"
	"slices"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type entityInput struct {
	tool.Target
	Also []string `json:"also,omitempty" max:"100" jsonschema:"More entities to change alike."`
	Name string   `json:"name,omitempty" max:"255"`
	Icon string   `json:"icon,omitempty" max:"80"`
	Area string   `json:"area,omitempty" max:"255"`
	aliasing
	labelling
	Hidden   *bool `json:"hidden,omitempty"`
	Disabled *bool `json:"disabled,omitempty"`
	clearing
	edit.Trial
}

func (f family) updateEntity(ctx context.Context, call *tool.Call, in entityInput) (edit.Result, error) {
	if len(in.Also) > 0 && (in.Name != "" || len(in.AddAliases) > 0) {
		return edit.Result{}, fault.Invalid("A name or an alias is for one entity, so leave out also.")
	}
	plan := edit.Plan{Preview: in.Preview}
	var ids []string
	for _, ref := range append([]string{in.EntityID}, in.Also...) {
		entity, err := edit.FindEntity(call.Home, ref)
		if err != nil {
			return edit.Result{}, err
		}
		if slices.Contains(ids, entity.ID) {
			continue
		}
		step, err := f.entityStep(ctx, call, entity, in)
		if err != nil {
			return edit.Result{}, err
		}
		plan.Steps, ids = append(plan.Steps, step), append(ids, entity.ID)
	}
	plan.Summary = "update " + fault.List(ids)
	result, err := f.editor.Commit(ctx, call, plan)
	if len(ids) > 1 {
		result.EntityID = ""
	}
	return afterEnabling(result, in.Disabled), err
}

func (f family) entityStep(ctx context.Context, call *tool.Call, entity *home.Entity, in entityInput) (edit.Step, error) {
	d, err := f.editor.OpenEntry(ctx, entity)
	if err != nil {
		return edit.Step{}, err
	}
	s := revising(call.Home, d.Config)
	s.text("name", "name", in.Name)
	s.icon(in.Icon)
	s.place(edit.Area, in.Area)
	s.aliases(in.aliasing, false)
	s.labels(in.labelling)
	s.flag("hidden", in.Hidden)
	s.flag("disabled", in.Disabled)
	after, err := s.done(in.clearing)
	return d.Becoming(after), err
}

func afterEnabling(result edit.Result, disabled *bool) edit.Result {
	if result.Status == edit.Completed && disabled != nil && !*disabled {
		result.Note = "What is enabled has a state once its integration reloads: in about 30 s, or for some at Home Assistant's next start."
	}
	return result
}

type deviceInput struct {
	edit.Identifier
	Name string `json:"name,omitempty" max:"255"`
	Area string `json:"area,omitempty" max:"255"`
	labelling
	Disabled *bool `json:"disabled,omitempty"`
	clearing
	edit.Trial
}

func (f family) updateDevice(ctx context.Context, call *tool.Call, in deviceInput) (edit.Result, error) {
	device, err := call.Home.ResolveDevice(in.Which)
	if err != nil {
		return edit.Result{}, err
	}
	d, err := f.editor.OpenSettings(ctx, edit.Ref{Kind: edit.Device, Key: device.ID}, device.Name())
	if err != nil {
		return edit.Result{}, err
	}
	s := revising(call.Home, d.Config)
	s.text("name", "name_by_user", in.Name)
	s.place(edit.Area, in.Area)
	s.labels(in.labelling)
	s.flag("disabled", in.Disabled)
	after, err := s.done(in.clearing)
	if err != nil {
		return edit.Result{}, err
	}
	result, err := f.editor.Commit(ctx, call, edit.Plan{Summary: "update " + d.Name, Steps: []edit.Step{d.Becoming(after)}, Preview: in.Preview})
	return afterEnabling(result, in.Disabled), err
}

type renameInput struct {
	tool.Target
	NewID tool.ID `json:"new_entity_id" max:"255"`
	edit.Trial
}

func (f family) rename(ctx context.Context, call *tool.Call, in renameInput) (edit.Result, error) {
	entity, err := edit.FindEntity(call.Home, in.EntityID)
	if err != nil {
		return edit.Result{}, err
	}
	return f.editor.Rename(ctx, call, entity, string(in.NewID), in.Preview)
}
