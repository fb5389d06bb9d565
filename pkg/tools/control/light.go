package control

import (
	"context"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/tool"
)

type lightLook struct {
	Brightness *float64 `json:"brightness_pct,omitempty" min:"0" max:"100"`
	RGB        []int    `json:"rgb_color,omitempty" min:"3" max:"3" each:"0,255"`
	Kelvin     *int     `json:"color_temp_kelvin,omitempty" min:"1000" max:"12000"`
}

func (l lightLook) data(verb string) (action.Data, error) {
	data := action.Data{}
	action.Put(data, "brightness_pct", l.Brightness)
	action.Put(data, "color_temp_kelvin", l.Kelvin)
	if l.RGB != nil {
		data["rgb_color"] = l.RGB
	}
	switch {
	case l.RGB != nil && l.Kelvin != nil:
		return nil, fault.Invalid("Give rgb_color or color_temp_kelvin, not both.")
	case len(data) > 0 && verb != "turn_on" && verb != "toggle":
		return nil, fault.Invalid("%s takes no brightness or colour.", verb).WithHint("To dim a light, use turn_on.")
	}
	return data, nil
}

type lightInput struct {
	tool.Target
	Action string `json:"action,omitempty" enum:"turn_on,turn_off,toggle" default:"turn_on"`
	lightLook
	Transition *float64 `json:"transition,omitempty" min:"0" max:"300" jsonschema:"Seconds."`
	Effect     *string  `json:"effect,omitempty" max:"120"`
}

func controlLight(ctx context.Context, call *tool.Call, in lightInput) (tool.Outcome, error) {
	data, err := in.data(in.Action)
	if err != nil {
		return tool.Outcome{}, err
	}
	action.Put(data, "transition", in.Transition)
	action.Put(data, "effect", in.Effect)
	return act(ctx, call, in.Target, in.Action, data, "light")
}
