package media

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"hearthgate/pkg/action"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type caster struct{ editor *edit.Editor }

type castInput struct {
	tool.Target
	Dashboard string `json:"dashboard_path,omitempty" max:"120" default:"lovelace"`
	View      string `json:"view_path,omitempty" max:"120" jsonschema:"Default: the first."`
}

func (c caster) show(ctx context.Context, call *tool.Call, in castInput) (tool.Outcome, error) {
	e, err := call.Home.Resolve(in.EntityID, player)
	switch {
	case err != nil:
		return tool.Outcome{}, err
	case e.Entry.Platform != "cast":
		return tool.Outcome{}, fault.Invalid("%s is no Google Cast device.", e.ID)
	case !strings.HasPrefix(call.Home.Config().ExternalURL, "https://") && !call.Home.HasService("cloud.remote_connect"):
		return tool.Outcome{}, fault.New(fault.Unavailable, "Cast needs Home Assistant to have an https address on the internet, and it has none.").
			WithHint("The owner can set one under Settings, System, Network.")
	}
	d, _, err := c.editor.OpenDashboard(ctx, call, in.Dashboard)
	if err != nil {
		return tool.Outcome{}, err
	}
	// Core passes any path on, and the screen then shows an error.
	var paths []string
	view := cmp.Or(in.View, "0")
	for i, known := range d.Config.Get("views").List() {
		if paths = append(paths, cmp.Or(known.Get("path").String(), strconv.Itoa(i))); view == strconv.Itoa(i) || strings.EqualFold(view, known.Get("title").String()) {
			view = paths[i]
		}
	}
	if d.Config.Get("views") != nil && !slices.Contains(paths, view) {
		return tool.Outcome{}, home.NoSuch("view", view, paths)
	}
	data := action.Data{"entity_id": e.ID, "dashboard_path": d.Key, "view_path": view}
	return call.Act(ctx, action.Action{Domain: "cast", Service: "show_lovelace_view", Data: data, ShowsIn: e})
}
