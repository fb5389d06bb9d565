// Package climate holds the tools for thermostats. Units, ranges and modes come from each entity.
package climate

import (
	"context"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// Family declares the tools.
func Family() tool.Family {
	return tool.Family{Name: "climate", Title: "Climate", Needs: []string{"climate"}, Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "set_climate_temperature", Title: "Set a thermostat's temperature", Risk: tool.Write, Idempotent: true, Everyday: true,
			Doc: "Sets a thermostat's target temperature, or its range in heat_cool mode.",
		}, setTemperature),
		tool.New(tool.Spec{
			Name: "set_climate_mode", Title: "Set a thermostat's mode", Risk: tool.Write, Idempotent: true, Everyday: true,
			Doc: "Sets a thermostat to one of its hvac_modes, such as heat, cool or off.",
		}, func(ctx context.Context, call *tool.Call, in modeInput) (tool.Outcome, error) {
			return setMode(ctx, call, in.Target, "hvac_mode", in.Mode)
		}),
		tool.New(tool.Spec{
			Name: "set_climate_fan_mode", Title: "Set a thermostat's fan mode", Risk: tool.Write, Idempotent: true,
			Doc: "Sets the fan of a thermostat or air conditioner to one of its fan_modes.",
		}, func(ctx context.Context, call *tool.Call, in fanModeInput) (tool.Outcome, error) {
			return setMode(ctx, call, in.Target, "fan_mode", in.Mode)
		}),
		tool.New(tool.Spec{
			Name: "set_climate_preset_mode", Title: "Set a thermostat's preset", Risk: tool.Write, Idempotent: true,
			Doc: "Sets a thermostat to one of its preset_modes, such as eco or away.",
		}, func(ctx context.Context, call *tool.Call, in presetInput) (tool.Outcome, error) {
			return setMode(ctx, call, in.Target, "preset_mode", in.Mode)
		}),
		tool.New(tool.Spec{
			Name: "set_nest_fan_timer", Title: "Run a Nest's fan for a time", Risk: tool.Write, Needs: []string{"nest.set_fan_timer"},
			Doc: "Runs a Nest thermostat's fan for some minutes.",
		}, setNestFanTimer),
	}}
}

type modeInput struct {
	tool.Target
	Mode string `json:"hvac_mode" max:"120"`
}

type fanModeInput struct {
	tool.Target
	Mode string `json:"fan_mode" max:"120"`
}

type presetInput struct {
	tool.Target
	Mode string `json:"preset_mode" max:"120"`
}

func setMode(ctx context.Context, call *tool.Call, target tool.Target, kind, mode string) (tool.Outcome, error) {
	e, err := call.Home.Resolve(target.EntityID, "climate")
	if err != nil {
		return tool.Outcome{}, err
	}
	return call.Act(ctx, action.On(e, "set_"+kind, action.Data{kind: mode}))
}

type fanTimerInput struct {
	tool.Target
	Minutes int `json:"duration_minutes" min:"1" max:"720"`
}

func setNestFanTimer(ctx context.Context, call *tool.Call, in fanTimerInput) (tool.Outcome, error) {
	e, err := call.Home.Resolve(in.EntityID, "climate")
	if err != nil {
		return tool.Outcome{}, err
	}
	if e.Entry.Platform != "nest" {
		return tool.Outcome{}, fault.Invalid("%s is no Nest thermostat.", e.ID).WithHint("set_climate_fan_mode sets any thermostat's fan.")
	}
	duration := map[string]int{"minutes": in.Minutes}
	return call.Act(ctx, action.Action{Domain: "nest", Service: "set_fan_timer", Entities: []*home.Entity{e}, Data: action.Data{"duration": duration}})
}
