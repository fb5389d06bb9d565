// Package dashboards holds the tools that read and edit dashboards.
package dashboards

import (
	"context"
	"regexp"
	"slices"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/tool"
)

type family struct{ editor *edit.Editor }

// Family declares the tools.
func Family(editor *edit.Editor) tool.Family {
	f := family{editor}
	return tool.Family{Name: "dashboards", Title: "Dashboards", Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "list_dashboards", Title: "List dashboards", Risk: tool.Read, WholeHome: true,
			Doc: "Lists the dashboards.",
		}, f.list),
		tool.New(tool.Spec{
			Name: "get_dashboard", Title: "Read a dashboard", Risk: tool.Read, WholeHome: true,
			Doc: "Gives a dashboard's config and hash, one view or card, or an outline. Start with the outline.",
		}, f.get),
		tool.New(tool.Spec{
			Name: "create_dashboard", Title: "Create a dashboard", Risk: tool.Write, Edits: true,
			Doc: "Makes a new dashboard.",
		}, f.create),
		tool.New(tool.Spec{
			Name: "update_dashboard", Title: "Change a dashboard", Risk: tool.Write, Edits: true,
			Doc: "Adds, edits, moves or removes cards and views with a patch, or replaces a dashboard whole.",
		}, f.update),
		tool.New(tool.Spec{
			Name: "delete_dashboard", Title: "Delete a dashboard", Risk: tool.Destructive, Edits: true,
			Doc: "Deletes a dashboard. undo_change restores it.",
		}, f.delete),
	}}
}

type row struct {
	URLPath  string `json:"url_path"`
	Title    string `json:"title"`
	Hidden   bool   `json:"not_in_sidebar,omitempty"`
	Editable *bool  `json:"editable,omitempty"`
}

type listOutput struct {
	Dashboards tool.Rows `json:"dashboards"`
	tool.Page
}

type listInput struct{ tool.Cursor }

func (f family) list(ctx context.Context, _ *tool.Call, in listInput) (out listOutput, err error) {
	panels, err := f.editor.Panels(ctx)
	if err != nil {
		return out, err
	}
	var rows []row
	for _, panel := range panels {
		r := row{URLPath: panel.Get("url_path").String(), Title: panel.Get("title").String(), Hidden: panel.Get("show_in_sidebar").String() == "false"}
		if panel.Get("mode").String() == "yaml" {
			r.Editable = new(false)
		}
		rows = append(rows, r)
	}
	if !slices.ContainsFunc(rows, func(r row) bool { return r.URLPath == edit.DefaultDashboard }) {
		rows = slices.Insert(rows, 0, row{URLPath: edit.DefaultDashboard, Title: "Overview"})
	}
	out.Dashboards, out.Page, err = tool.Paginate(rows, in.Cursor, len(rows), func(r row) string { return r.URLPath }, func(r row) any { return r })
	return out, err
}

type getInput struct {
	URLPath string `json:"url_path,omitempty" max:"255" default:"lovelace"`
	edit.Reading
}

func (f family) get(ctx context.Context, call *tool.Call, in getInput) (edit.Shown, error) {
	d, _, err := f.editor.OpenDashboard(ctx, call, in.URLPath)
	if err != nil {
		return edit.Shown{}, err
	}
	shown, err := f.editor.Show(call, d, in.Reading)
	if d.Config == nil && d.Locked == nil {
		shown.Note = "It has no config: Home Assistant generates it. Saving one takes that over."
	}
	return shown, err
}

type createInput struct {
	URLPath   tool.ID     `json:"url_path" max:"64" jsonschema:"With a hyphen, such as my-energy."`
	Title     string      `json:"title" max:"80"`
	Dashboard tool.Config `json:"dashboard" jsonschema:"views, each with cards or sections. Or YAML text."`
	Icon      string      `json:"icon,omitempty" max:"80"`
	edit.Saving
}

var newPath = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)+$`)

func (f family) create(ctx context.Context, call *tool.Call, in createInput) (edit.Result, error) {
	path := string(in.URLPath)
	panel := &edit.Document{Ref: edit.Ref{Kind: edit.Panel, Key: path}, Name: edit.Named(edit.Dashboard, path) + " in the sidebar"}
	switch known, err := f.editor.Read(ctx, panel.Ref); {
	case err != nil:
		return edit.Result{}, err
	case known != nil || path == edit.DefaultDashboard:
		return edit.Result{}, fault.New(fault.Conflict, "The dashboard %s exists already. Nothing was created.", path).WithHint("To change it, use update_dashboard.")
	case !newPath.MatchString(path):
		return edit.Result{}, fault.Invalid("A new url_path has small letters, digits and at least one hyphen between them, unlike %s.", fault.Quote(path))
	}
	d := &edit.Document{Ref: edit.Ref{Kind: edit.Dashboard, Key: path}, Name: edit.Named(edit.Dashboard, path)}
	plan, err := f.editor.Revise(ctx, call, d, in.Dashboard.Node, edit.Revision{Saving: in.Saving}, nil)
	if err == nil {
		err = checkShape(nil, plan.Steps[0].After, false)
	}
	if err != nil {
		return edit.Result{}, err
	}
	plan.Steps = slices.Insert(plan.Steps, 0, panel.Becoming(labelled(nil, in.Title, in.Icon)))
	return f.editor.Commit(ctx, call, plan)
}

func labelled(panel *edit.Node, title, icon string) *edit.Node {
	if title != "" {
		panel = panel.With("title", haconfig.NewText(title))
	}
	if icon != "" {
		panel = panel.With("icon", haconfig.NewText(icon))
	}
	return panel
}

type updateInput struct {
	URLPath   string      `json:"url_path" max:"255"`
	Dashboard tool.Config `json:"dashboard,omitempty" jsonschema:"All of it. Or YAML text."`
	edit.Revision
	AllowRemoval bool   `json:"allow_removal,omitempty" jsonschema:"Let views, or most cards, go unnamed."`
	Title        string `json:"title,omitempty" max:"80"`
	Icon         string `json:"icon,omitempty" max:"80"`
}

func (f family) update(ctx context.Context, call *tool.Call, in updateInput) (edit.Result, error) {
	d, panel, err := f.editor.OpenDashboard(ctx, call, in.URLPath)
	if err != nil {
		return edit.Result{}, err
	}
	plan := edit.Plan{Summary: "update " + d.Name, Preview: in.Preview}
	if in.Title+in.Icon != "" && in.Dashboard.Node == nil && len(in.Patch) == 0 {
		err = f.editor.Editable(d, in.Version)
	} else if plan, err = f.editor.Revise(ctx, call, d, in.Dashboard.Node, in.Revision, map[bool]edit.Approver{false: refuseLoss}[in.AllowRemoval]); err == nil {
		removes := in.AllowRemoval || slices.ContainsFunc(in.Patch, func(op edit.Op) bool { return op.Op == "remove" })
		err = checkShape(d.Config, plan.Steps[0].After, removes)
	}
	switch {
	case err != nil:
		return edit.Result{}, err
	case in.Title+in.Icon == "":
	case panel == nil:
		return edit.Result{}, fault.Invalid("The default dashboard has no title or icon of its own.")
	default:
		plan.Steps = append(plan.Steps, panel.Becoming(labelled(panel.Config, in.Title, in.Icon)))
	}
	return f.editor.Commit(ctx, call, plan)
}

type deleteInput struct {
	URLPath string `json:"url_path" max:"255"`
	edit.Version
}

func (f family) delete(ctx context.Context, call *tool.Call, in deleteInput) (edit.Result, error) {
	d, panel, err := f.editor.OpenDashboard(ctx, call, in.URLPath)
	switch {
	case err != nil:
		return edit.Result{}, err
	case panel == nil:
		return f.editor.Delete(ctx, call, d, in.Version)
	}
	return f.editor.Delete(ctx, call, d, in.Version, panel)
}
