// Package housekeeping holds the tools that edit the registries: of entities, devices, areas, floors and labels.
package housekeeping

import (
	"hearthgate/pkg/edit"
	"hearthgate/pkg/tool"
)

type family struct{ editor *edit.Editor }

// Family declares the tools.
func Family(editor *edit.Editor) tool.Family {
	f := family{editor}
	return tool.Family{Name: "housekeeping", Title: "Housekeeping", Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "update_entity", Title: "Name, move, label, hide or disable an entity", Risk: tool.Write, Edits: true, Idempotent: true,
			Doc: "Changes an entity's name, icon, aliases, area or labels, or hides or disables it.",
		}, f.updateEntity),
		tool.New(tool.Spec{
			Name: "update_device", Title: "Name, move, label or disable a device", Risk: tool.Write, Edits: true, Idempotent: true,
			Doc: "Changes a device's name, area or labels, or disables it.",
		}, f.updateDevice),
		tool.New(tool.Spec{
			Name: "rename_entity", Title: "Change an entity id", Risk: tool.Destructive, Edits: true,
			Doc: "Changes an entity's id, also in the automations, scripts, scenes, helpers and dashboards that use it.",
		}, f.rename),
		tool.New(tool.Spec{
			Name: "create_area", Title: "Create an area", Risk: tool.Write, Edits: true,
			Doc: "Makes an area or room.",
		}, saver[newArea](f, edit.Area)),
		tool.New(tool.Spec{
			Name: "update_area", Title: "Change an area", Risk: tool.Write, Edits: true, Idempotent: true,
			Doc: "Changes an area's name, floor, aliases or labels.",
		}, saver[areaChange](f, edit.Area)),
		tool.New(tool.Spec{
			Name: "delete_area", Title: "Delete an area", Risk: tool.Destructive, Edits: true,
			Doc: "Deletes an area. undo_change restores it, with what was in it.",
		}, f.deleter(edit.Area)),
		tool.New(tool.Spec{
			Name: "create_floor", Title: "Create a floor", Risk: tool.Write, Edits: true,
			Doc: "Makes a floor.",
		}, saver[newFloor](f, edit.Floor)),
		tool.New(tool.Spec{
			Name: "update_floor", Title: "Change a floor", Risk: tool.Write, Edits: true, Idempotent: true,
			Doc: "Changes a floor's name, level or aliases.",
		}, saver[floorChange](f, edit.Floor)),
		tool.New(tool.Spec{
			Name: "delete_floor", Title: "Delete a floor", Risk: tool.Destructive, Edits: true,
			Doc: "Deletes a floor. Its areas stay. undo_change restores it.",
		}, f.deleter(edit.Floor)),
		tool.New(tool.Spec{
			Name: "create_label", Title: "Create a label", Risk: tool.Write, Edits: true,
			Doc: "Makes a label.",
		}, saver[newLabel](f, edit.Label)),
		tool.New(tool.Spec{
			Name: "update_label", Title: "Change a label", Risk: tool.Write, Edits: true, Idempotent: true,
			Doc: "Changes a label's name, colour or description.",
		}, saver[labelChange](f, edit.Label)),
		tool.New(tool.Spec{
			Name: "delete_label", Title: "Delete a label", Risk: tool.Destructive, Edits: true,
			Doc: "Deletes a label. undo_change restores it, wherever it was.",
		}, f.deleter(edit.Label)),
		tool.New(tool.Spec{
			Name: "list_orphans", Title: "List orphaned entities", Risk: tool.Read,
			Doc: "Lists leftover entities that their integration no longer provides.",
		}, listOrphans),
		tool.New(tool.Spec{
			Name: "remove_orphans", Title: "Remove orphaned entities", Risk: tool.Destructive, Edits: true,
			Doc: "Removes entities from list_orphans. Only its integration can bring one back.",
		}, f.removeOrphans),
	}}
}
