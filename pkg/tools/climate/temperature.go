package climate

import (
	"context"

	"hearthgate/pkg/action"
	"hearthgate/pkg/tool"
)

type temperatureInput struct {
	tool.Target
	Temperature *float64 `json:"temperature,omitempty"`
	Low         *float64 `json:"target_temp_low,omitempty"`
	High        *float64 `json:"target_temp_high,omitempty"`
	Unit        string   `json:"unit,omitempty" max:"20" jsonschema:"°C or °F, converted if need be. Default: the home's."`
	Mode        *string  `json:"hvac_mode,omitempty" max:"120"`
}

func setTemperature(ctx context.Context, call *tool.Call, in temperatureInput) (tool.Outcome, error) {
	e, err := call.Home.Resolve(in.EntityID, "climate")
	if err != nil {
		return tool.Outcome{}, err
	}
	convert, err := action.Converter(e.State(), in.Unit, call.Home.TemperatureUnit(e))
	if err != nil {
		return tool.Outcome{}, err
	}
	data := action.Data{}
	action.Put(data, "hvac_mode", in.Mode)
	for key, value := range map[string]*float64{"temperature": in.Temperature, "target_temp_low": in.Low, "target_temp_high": in.High} {
		if value != nil {
			data[key] = convert(*value)
			continue
		}
		// Core wants both ends of a range, so the end that was not given stays as it is.
		if current, known := e.State().Number(key); known && key != "temperature" && (in.Low != nil || in.High != nil) {
			data[key] = current
		}
	}
	return call.Act(ctx, action.On(e, "set_temperature", data))
}
