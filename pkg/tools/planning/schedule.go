package planning

import (
	"context"
	"strings"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/tool"
)

type scheduleOutput struct {
	EntityID string `json:"entity_id"`
	State    string `json:"state"`
	Next     string `json:"next_change,omitempty"`
	// Week has each day's blocks. Days that are alike share a key, with commas.
	Week *haconfig.Node `json:"week"`
}

func getSchedule(ctx context.Context, call *tool.Call, in tool.Target) (out scheduleOutput, err error) {
	e, err := call.Home.Resolve(in.EntityID, "schedule")
	if err != nil {
		return out, err
	}
	week, err := call.Week(ctx, e)
	if err != nil {
		return out, err
	}
	out = scheduleOutput{e.ID, e.State().Value, inHomeTime(call, e.State().Text("next_event")), &haconfig.Node{Kind: haconfig.Map}}
	for _, alike := range tool.AlikeDays(func(day string) string { return string(haconfig.NewList(week.Get(day).List()...).JSON()) }) {
		out.Week = out.Week.With(strings.Join(alike, ","), call.Lens.Tree(haconfig.NewList(week.Get(alike[0]).List()...)))
	}
	return out, nil
}
