package action

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/search"
)

// input is one value of an action's data, for one entity.
type input struct {
	view   *home.View
	entity *home.Entity
	field  string
	value  any
}

// A limit refuses a value, or returns it in the form to send.
type limit func(input) (any, error)

// text is the value as it was written; a float is never in exponent form.
func text(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

func (in input) inRange(low, high float64, unit string) (any, error) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text(in.value)), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return nil, fault.Invalid("%s must be a number, not %s.", in.field, fault.Quote(text(in.value)))
	}
	if number < low || number > high {
		return nil, fault.Invalid("%s takes a %s from %s to %s, not %v.",
			in.entity.ID, in.field, text(low), strings.TrimSpace(text(high)+" "+unit), number)
	}
	return number, nil
}

func upTo(high float64, unit string) limit {
	return func(in input) (any, error) { return in.inRange(0, high, unit) }
}

// within takes its bounds from two attributes. One that is absent bounds nothing.
func within(lowKey, highKey string, unit func(input) string) limit {
	return func(in input) (any, error) {
		low, bounded := in.entity.State().Number(lowKey)
		if !bounded {
			low = math.Inf(-1)
		}
		high, bounded := in.entity.State().Number(highKey)
		if !bounded {
			high = math.Inf(1)
		}
		return in.inRange(low, high, unit(in))
	}
}

func fixedUnit(unit string) func(input) string { return func(input) string { return unit } }
func ownUnit(in input) string                  { return in.entity.State().Text("unit_of_measurement") }
func temperatureUnit(in input) string          { return in.view.TemperatureUnit(in.entity) }

// oneOf takes its choices from a list attribute.
func oneOf(key string) limit {
	return func(in input) (any, error) {
		choices := in.entity.State().Texts(key)
		if len(choices) == 0 {
			return in.value, nil // nothing to check against; the service's feature bits and Core decide
		}
		given := text(in.value)
		if slices.Contains(choices, given) {
			return given, nil
		}
		alike := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return looseKey(choice) != looseKey(given) })
		if len(alike) == 1 {
			return alike[0], nil
		}
		return nil, fault.Invalid("%s has no %s %s. It has: %s.", in.entity.ID, in.field, fault.Quote(given), fault.List(choices))
	}
}

func looseKey(choice string) string { return search.Key(strings.ReplaceAll(choice, "_", " ")) }

func textLength(in input) (any, error) {
	given := text(in.value)
	switch in.value.(type) {
	case map[string]any, []any:
		return nil, fault.Invalid("%s must be text.", in.field)
	}
	length := float64(utf8.RuneCountInString(given))
	low, _ := in.entity.State().Number("min")
	if high, bounded := in.entity.State().Number("max"); bounded && (length < low || length > high) {
		return nil, fault.Invalid("%s takes %v to %v characters, not %v.", in.entity.ID, low, high, length)
	}
	return given, nil
}

// lightCan refuses a value that none of the light's colour modes can show. Core would drop it unsaid.
func lightCan(feat string, modes ...string) limit {
	return func(in input) (any, error) {
		has := in.entity.State().Texts("supported_color_modes")
		if len(has) > 0 && !slices.ContainsFunc(has, func(mode string) bool { return slices.Contains(modes, mode) }) {
			return nil, fault.Invalid("%s cannot %s.", in.entity.ID, feat)
		}
		return in.value, nil
	}
}

// numbers takes a list of numbers, any part of which may have arrived as text.
func numbers(in input) (any, error) {
	written := text(in.value) // a list prints as [1 2 3]
	var list []float64
	for word := range strings.FieldsFuncSeq(written, func(r rune) bool { return strings.ContainsRune(`[](), "`, r) }) {
		number, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, fault.Invalid("%s must be a list of numbers, not %s.", in.field, fault.Quote(written))
		}
		list = append(list, number)
	}
	return list, nil
}

// boolean takes true or false, also as text.
func boolean(in input) (any, error) {
	value, err := strconv.ParseBool(strings.TrimSpace(text(in.value)))
	if err != nil {
		return nil, fault.Invalid("%s must be true or false.", in.field)
	}
	return value, nil
}

// dimmestLit raises a percentage that Core would round down to off.
func dimmestLit(in input) (any, error) {
	const oneLevel = 0.4
	if pct, ok := in.value.(float64); ok && pct > 0 && pct < oneLevel {
		return oneLevel, nil
	}
	return in.value, nil
}
