// Package cleaning holds the tools for robot vacuums.
package cleaning

import (
	"context"

	"hearthgate/pkg/action"
	"hearthgate/pkg/tool"
)

const vacuum = "vacuum"

// Family declares the tools.
func Family() tool.Family {
	vacuums := []string{vacuum}
	return tool.Family{Name: "cleaning", Title: "Vacuums", Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "control_vacuum", Title: "Control a vacuum", Risk: tool.Write, Needs: vacuums,
			Doc: "Starts, pauses, stops, docks or locates a robot vacuum.",
		}, control),
		tool.New(tool.Spec{
			Name: "set_vacuum_fan_speed", Title: "Set a vacuum's suction", Risk: tool.Write, Idempotent: true, Needs: vacuums,
			Doc: "Sets a vacuum's suction to one of its fan_speed_list.",
		}, setFanSpeed),
		tool.New(tool.Spec{
			Name: "list_vacuum_rooms", Title: "List a vacuum's rooms", Risk: tool.Read, Needs: vacuums,
			Doc: "Lists the rooms that a vacuum can be sent to.",
		}, listRooms),
		tool.New(tool.Spec{
			Name: "clean_vacuum_rooms", Title: "Vacuum some rooms", Risk: tool.Write, Needs: vacuums,
			Doc: "Sends a vacuum to clean some rooms.",
		}, cleanRooms),
	}}
}

func act(ctx context.Context, call *tool.Call, target tool.OptionalTarget, service string, data action.Data) (tool.Outcome, error) {
	e, err := target.Choose(call.Home, vacuum, "")
	if err != nil {
		return tool.Outcome{}, err
	}
	return call.Act(ctx, action.On(e, service, data))
}

type controlInput struct {
	tool.OptionalTarget
	Action string `json:"action" enum:"start,pause,stop,return_to_base,locate,clean_spot"`
}

func control(ctx context.Context, call *tool.Call, in controlInput) (tool.Outcome, error) {
	return act(ctx, call, in.OptionalTarget, in.Action, nil)
}

type speedInput struct {
	tool.OptionalTarget
	Speed string `json:"fan_speed" max:"120"`
}

func setFanSpeed(ctx context.Context, call *tool.Call, in speedInput) (tool.Outcome, error) {
	return act(ctx, call, in.OptionalTarget, "set_fan_speed", action.Data{"fan_speed": in.Speed})
}
