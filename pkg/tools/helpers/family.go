// Package helpers holds the tools that read and edit scripts, scenes and helpers.
package helpers

import (
	"hearthgate/pkg/edit"
	"hearthgate/pkg/tool"
)

type family struct{ editor *edit.Editor }

// Family declares the tools.
func Family(editor *edit.Editor) tool.Family {
	f := family{editor}
	return tool.Family{Name: "helpers", Title: "Editing scripts, scenes and helpers", Tools: []*tool.Tool{
		tool.New(tool.Spec{Name: "list_scripts", Title: "List scripts", Risk: tool.Read, Doc: "Lists scripts, each with its last run."}, listScripts),
		tool.New(tool.Spec{
			Name: "get_script", Title: "Read a script", Risk: tool.Read,
			Doc: "Gives a script's config and hash, one part, or an outline.",
		}, editor.Getter(edit.Script)),
		tool.New(tool.Spec{
			Name: "save_script", Title: "Create or change a script", Risk: tool.Destructive, Edits: true,
			Doc: "Makes a new script, or patches one. Replacing one whole needs expected_hash.",
		}, f.saveScript),
		tool.New(tool.Spec{
			Name: "delete_script", Title: "Delete a script", Risk: tool.Destructive, Edits: true,
			Doc: "Deletes a script. undo_change restores it.",
		}, editor.Deleter(edit.Script)),

		tool.New(tool.Spec{Name: "list_scenes", Title: "List scenes", Risk: tool.Read, Doc: "Lists scenes, each with its last use."}, listScenes),
		tool.New(tool.Spec{
			Name: "get_scene", Title: "Read a scene", Risk: tool.Read,
			Doc: "Gives the states that a scene sets, and its hash.",
		}, editor.Getter(edit.Scene)),
		tool.New(tool.Spec{
			Name: "save_scene", Title: "Create or change a scene", Risk: tool.Write, Edits: true,
			Doc: "Makes a new scene, or patches one. Replacing one whole needs expected_hash.",
		}, f.saveScene),
		tool.New(tool.Spec{
			Name: "delete_scene", Title: "Delete a scene", Risk: tool.Destructive, Edits: true,
			Doc: "Deletes a scene. undo_change restores it.",
		}, editor.Deleter(edit.Scene)),

		tool.New(tool.Spec{
			Name: "list_helpers", Title: "List helpers", Risk: tool.Read,
			Doc: "Lists helpers: inputs, counters, timers, schedules, groups and template sensors.",
		}, f.listHelpers),
		tool.New(tool.Spec{Name: "get_helper", Title: "Read a helper", Risk: tool.Read, Doc: "Gives a helper's config and hash."}, f.getHelper),
		tool.New(tool.Spec{
			Name: "save_helper", Title: "Create or change a helper", Risk: tool.Write, Edits: true,
			Doc: "With type, makes a new helper, such as a toggle, timer, group or template sensor. Without, changes only the fields given; null removes one.",
		}, f.saveHelper),
		tool.New(tool.Spec{
			Name: "delete_helper", Title: "Delete a helper", Risk: tool.Destructive, Edits: true,
			Doc: "Deletes a helper. undo_change restores it.",
		}, f.deleteHelper),
	}}
}
