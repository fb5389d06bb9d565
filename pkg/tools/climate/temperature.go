package climate

import (
	"context"
	"math"
	"strings"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/search"
	"hearthgate/pkg/tool"
)

const celsius, fahrenheit = "°C", "°F"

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
	convert, err := converter(e.State(), in.Unit, call.Home.TemperatureUnit(e))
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

// converter turns temperatures in the given unit into the thermostat's, rounded to its step.
func converter(state *home.State, given, own string) (func(float64) float64, error) {
	unit, err := parseUnit(given)
	switch {
	case err != nil:
		return nil, err
	case unit == "" || unit == own:
		return func(value float64) float64 { return value }, nil
	case own != celsius && own != fahrenheit:
		return nil, fault.New(fault.Unavailable, "The thermostat's own unit is not known, so %s cannot be converted.", unit)
	}
	step, stated := state.Number("target_temp_step")
	if !stated || step <= 0 {
		step = map[string]float64{celsius: 0.5, fahrenheit: 1}[own]
	}
	return func(value float64) float64 {
		if own == fahrenheit {
			value = value*9/5 + 32
		} else {
			value = (value - 32) * 5 / 9
		}
		return math.Round(math.Round(value/step)*step*100) / 100 // 0.1 has no exact multiples
	}, nil
}

func parseUnit(written string) (string, error) {
	// Key turns ℃ into °c, and the look-alike º into o.
	word := strings.TrimSpace(strings.TrimPrefix(strings.TrimLeft(search.Key(written), "°o"), "degrees"))
	switch word {
	case "c", "celsius":
		return celsius, nil
	case "f", "fahrenheit":
		return fahrenheit, nil
	}
	if written == "" {
		return "", nil
	}
	return "", fault.Invalid("unit must be %s or %s, not %s.", celsius, fahrenheit, fault.Quote(written))
}
