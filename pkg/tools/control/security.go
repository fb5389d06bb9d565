package control

import (
	"context"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/tool"
)

type lockInput struct {
	tool.Target
	Action string `json:"action" enum:"lock,unlock,open"`
}

func controlLock(ctx context.Context, call *tool.Call, in lockInput) (tool.Outcome, error) {
	return act(ctx, call, in.Target, in.Action, nil, "lock")
}

type sirenInput struct {
	tool.Target
	Action   string   `json:"action" enum:"turn_on,turn_off"`
	Tone     *string  `json:"tone,omitempty" max:"120"`
	Duration *int     `json:"duration,omitempty" min:"1" max:"600" jsonschema:"Seconds."`
	Volume   *float64 `json:"volume_level,omitempty" min:"0" max:"1"`
}

func controlSiren(ctx context.Context, call *tool.Call, in sirenInput) (tool.Outcome, error) {
	data := action.Data{}
	action.Put(data, "tone", in.Tone)
	action.Put(data, "duration", in.Duration)
	action.Put(data, "volume_level", in.Volume)
	if in.Action == "turn_off" && len(data) > 0 {
		return tool.Outcome{}, fault.Invalid("turn_off takes no tone, duration or volume_level.")
	}
	return act(ctx, call, in.Target, in.Action, data, "siren")
}
