package action

import (
	"math"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/search"
)

// The units of temperature.
const (
	Celsius    = "°C"
	Fahrenheit = "°F"
)

// ConvertTemperature is false for any units but those two.
func ConvertTemperature(value float64, from, to string) (converted float64, can bool) {
	switch {
	case from == Celsius && to == Fahrenheit:
		return value*9/5 + 32, true
	case from == Fahrenheit && to == Celsius:
		return (value - 32) * 5 / 9, true
	}
	return value, from == to
}

// Converter turns temperatures in the given unit into the thermostat's, rounded to its step.
func Converter(state *home.State, given, own string) (func(float64) float64, error) {
	unit, err := ParseUnit(given)
	switch {
	case err != nil:
		return nil, err
	case unit == "" || unit == own:
		return func(value float64) float64 { return value }, nil
	case own != Celsius && own != Fahrenheit:
		return nil, fault.New(fault.Unavailable, "The thermostat's own unit is not known, so %s cannot be converted.", unit)
	}
	step, stated := state.Number("target_temp_step")
	if !stated || step <= 0 {
		step = map[string]float64{Celsius: 0.5, Fahrenheit: 1}[own]
	}
	return func(value float64) float64 {
		value, _ = ConvertTemperature(value, unit, own)
		return math.Round(math.Round(value/step)*step*100) / 100 // 0.1 has no exact multiples
	}, nil
}

// ParseUnit reads a unit of temperature as people write it. Blank stays blank.
func ParseUnit(written string) (string, error) {
	// Key turns ℃ into °c, and the look-alike º into o.
	word := strings.TrimSpace(strings.TrimPrefix(strings.TrimLeft(search.Key(written), "°o"), "degrees"))
	switch word {
	case "c", "celsius":
		return Celsius, nil
	case "f", "fahrenheit":
		return Fahrenheit, nil
	}
	if written == "" {
		return "", nil
	}
	return "", fault.Invalid("unit must be %s or %s, not %s.", Celsius, Fahrenheit, fault.Quote(written))
}
