package control

import (
	"context"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/tool"
)

var coverServices = map[string]string{"open": "open_cover", "close": "close_cover", "stop": "stop_cover", "set_position": "set_cover_position"}

type coverPosition struct {
	Position *int `json:"position,omitempty" min:"0" max:"100" jsonschema:"For set_position: 0 is closed, 100 open."`
}

func (p coverPosition) data(verb string) (action.Data, error) {
	switch {
	case verb == "set_position" && p.Position == nil:
		return nil, fault.Invalid("set_position needs position.")
	case verb == "set_position":
		return action.Data{"position": *p.Position}, nil
	case p.Position == nil, verb == "open" && *p.Position == 100, verb == "close" && *p.Position == 0:
		return action.Data{}, nil
	}
	return nil, fault.Invalid("%s takes no position.", verb).WithHint("Use set_position.")
}

type coverInput struct {
	tool.Target
	Action string `json:"action" enum:"open,close,stop,set_position"`
	coverPosition
}

func controlCover(ctx context.Context, call *tool.Call, in coverInput) (tool.Outcome, error) {
	data, err := in.data(in.Action)
	if err != nil {
		return tool.Outcome{}, err
	}
	return act(ctx, call, in.Target, coverServices[in.Action], data, "cover")
}
