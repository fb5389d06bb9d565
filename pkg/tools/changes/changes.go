// Package changes holds the tools that list and undo edits.
package changes

import (
	"context"
	"slices"
	"strconv"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/search"
	"hearthgate/pkg/tool"
)

type family struct{ editor *edit.Editor }

// Family declares the tools.
func Family(editor *edit.Editor) tool.Family {
	f := family{editor}
	return tool.Family{Name: "changes", Title: "Undoing edits", Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "list_changes", Title: "List edits", Risk: tool.Read, WholeHome: true,
			Doc: "Lists the edits and deletions made through Hearthgate, newest first. With change_id, gives one's diff.",
		}, f.list),
		tool.New(tool.Spec{
			Name: "undo_change", Title: "Undo an edit", Risk: tool.Destructive, Edits: true,
			Doc: "Restores what an edit or a deletion changed, unless it was edited again since. An undo can be undone too.",
		}, f.undo),
	}}
}

type listInput struct {
	ID    int64  `json:"change_id,omitempty" min:"1"`
	Query string `json:"query,omitempty" max:"120" jsonschema:"Words of a name or id."`
	Limit int    `json:"limit,omitempty" min:"1" max:"200" default:"10"`
	tool.Cursor
}

type row struct {
	ID       int64    `json:"change_id"`
	At       string   `json:"at"`
	By       string   `json:"by"`
	Summary  string   `json:"summary"`
	UndoneBy int64    `json:"undone_by,omitempty"`
	Unsure   bool     `json:"outcome_unknown,omitempty"`
	Diff     []string `json:"diff,omitempty"`
}

type listOutput struct {
	Changes tool.Rows `json:"changes"`
	tool.Page
}

func (f family) list(ctx context.Context, call *tool.Call, in listInput) (out listOutput, err error) {
	var all []edit.Change
	var diff []string
	if in.ID == 0 {
		all, err = f.editor.History.List(ctx)
	} else {
		all, diff, err = f.one(ctx, call, in.ID)
	}
	if err != nil {
		return out, err
	}
	all = slices.DeleteFunc(all, func(c edit.Change) bool {
		return !edit.Sees(call, c) || in.Query != "" && !search.Mentions(call.Lens.Message(c.Summary), in.Query)
	})
	out.Changes, out.Page, err = tool.Paginate(all, in.Cursor, in.Limit, func(c edit.Change) string { return strconv.FormatInt(c.ID, 10) }, func(c edit.Change) any {
		by := c.Client
		if c.GrantID == "" {
			by = "the owner"
		}
		return row{c.ID, call.Home.Time(c.At), by, fault.Shorten(call.Lens.Message(c.Summary), 300), c.UndoneBy, !c.Settled, diff}
	})
	return out, err
}

func (f family) one(ctx context.Context, call *tool.Call, id int64) ([]edit.Change, []string, error) {
	change, err := f.editor.Find(ctx, call, id)
	if err != nil {
		return nil, nil, err
	}
	steps, err := f.editor.History.Steps(ctx, id)
	return []edit.Change{change}, edit.Diff(call.Lens, steps, edit.WholeDiff), err
}

type undoInput struct {
	ID int64 `json:"change_id" min:"1"`
	edit.Trial
}

func (f family) undo(ctx context.Context, call *tool.Call, in undoInput) (edit.Result, error) {
	return f.editor.Undo(ctx, call, in.ID, in.Preview)
}
