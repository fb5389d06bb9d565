package control

import (
	"context"

	"hearthgate/pkg/action"
	"hearthgate/pkg/tool"
)

var switchable = []string{"climate", "fan", "humidifier", "input_boolean", "light", "media_player", "switch", "vacuum", "water_heater"}

// powerService names the service that does turn_on or turn_off in a domain. Vacuums have neither.
func powerService(domain, verb string) string {
	switch {
	case domain == "vacuum" && verb == "turn_on":
		return "start"
	case domain == "vacuum" && verb == "turn_off":
		return "return_to_base"
	}
	return verb
}

func power(ctx context.Context, call *tool.Call, target tool.Target, verb string) (tool.Outcome, error) {
	e, err := call.Home.Resolve(target.EntityID, switchable...)
	if err != nil {
		return tool.Outcome{}, err
	}
	return call.Act(ctx, action.On(e, powerService(e.Domain, verb), nil))
}

func turnOn(ctx context.Context, call *tool.Call, in tool.Target) (tool.Outcome, error) {
	return power(ctx, call, in, "turn_on")
}

func turnOff(ctx context.Context, call *tool.Call, in tool.Target) (tool.Outcome, error) {
	return power(ctx, call, in, "turn_off")
}

func activateScene(ctx context.Context, call *tool.Call, in tool.Target) (tool.Outcome, error) {
	return act(ctx, call, in, "turn_on", nil, "scene")
}

func pressButton(ctx context.Context, call *tool.Call, in tool.Target) (tool.Outcome, error) {
	return act(ctx, call, in, "press", nil, "button", "input_button")
}
