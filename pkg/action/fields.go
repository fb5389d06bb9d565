package action

import "math"

// field is what is known of one key of a domain's service data.
type field struct {
	limits []limit
	// shownIn is the attribute that takes the value, or ownState.
	shownIn string
	// scale converts a number into the attribute's terms.
	scale func(float64) float64
	// slack is how far a device may round a number that it has taken.
	slack float64
	// passive marks a value that leaves no trace in the state.
	passive bool
}

const ownState = "."

var (
	colourModes = []string{"hs", "xy", "rgb", "rgbw", "rgbww"}
	dimmable    = lightCan("be dimmed", append([]string{"brightness", "color_temp", "white"}, colourModes...)...)
	tunable     = lightCan("change its colour temperature", append([]string{"color_temp"}, colourModes...)...)
	coloured    = lightCan("change its colour", colourModes...)

	percent     = upTo(100, "%")
	temperature = within("min_temp", "max_temp", temperatureUnit)
	humidity    = within("min_humidity", "max_humidity", fixedUnit("%"))

	numberFields = map[string]field{"value": {limits: []limit{within("min", "max", ownUnit)}, shownIn: ownState}}
	selectFields = map[string]field{"option": choice("options", ownState)}
)

func choice(choices, shownIn string) field {
	return field{limits: []limit{oneOf(choices)}, shownIn: shownIn}
}

func number(bounds limit, shownIn string, slack float64) field {
	return field{limits: []limit{bounds}, shownIn: shownIn, slack: slack}
}

func colour(shownIn string) field {
	return field{limits: []limit{coloured, numbers}, shownIn: shownIn}
}

// fields is keyed by domain, then by the key in the data. A key that is not
// here is left to Core to check, and any change of state counts as its effect.
var fields = map[string]map[string]field{
	"light": {
		"brightness": {limits: []limit{dimmable, upTo(255, "")}, shownIn: "brightness", slack: 5},
		"brightness_pct": {
			limits: []limit{dimmable, percent, dimmestLit}, shownIn: "brightness", slack: 5,
			scale: func(pct float64) float64 { return math.RoundToEven(pct * 255 / 100) },
		},
		"brightness_step":     {limits: []limit{dimmable}},
		"brightness_step_pct": {limits: []limit{dimmable}},
		"color_temp_kelvin": {
			limits:  []limit{tunable, within("min_color_temp_kelvin", "max_color_temp_kelvin", fixedUnit("K"))},
			shownIn: "color_temp_kelvin", slack: 100,
		},
		"rgb_color":   colour("rgb_color"),
		"rgbw_color":  colour("rgbw_color"),
		"rgbww_color": colour("rgbww_color"),
		"hs_color":    colour("hs_color"),
		"xy_color":    colour("xy_color"),
		"color_name":  {limits: []limit{coloured}},
		"effect":      choice("effect_list", "effect"),
		"transition":  {limits: []limit{upTo(300, "s")}, passive: true},
		"flash":       {passive: true},
	},
	"climate": {
		"temperature":      number(temperature, "temperature", 1),
		"target_temp_low":  number(temperature, "target_temp_low", 1),
		"target_temp_high": number(temperature, "target_temp_high", 1),
		"hvac_mode":        choice("hvac_modes", ownState),
		"fan_mode":         choice("fan_modes", "fan_mode"),
		"preset_mode":      choice("preset_modes", "preset_mode"),
	},
	"water_heater": {
		"temperature":    number(temperature, "temperature", 1),
		"operation_mode": choice("operation_list", "operation_mode"),
	},
	"humidifier": {
		"humidity": number(humidity, "humidity", 5),
		"mode":     choice("available_modes", "mode"),
	},
	"fan": {
		"percentage":  number(percent, "percentage", 50), // a fan may have only two speeds
		"preset_mode": choice("preset_modes", "preset_mode"),
	},
	"cover": {
		"position":      number(percent, "current_position", 2),
		"tilt_position": number(percent, "current_tilt_position", 2),
	},
	"media_player": {
		"volume_level":    number(upTo(1, ""), "volume_level", 0.05),
		"is_volume_muted": {limits: []limit{boolean}, shownIn: "is_volume_muted"},
		"repeat":          {shownIn: "repeat"},
		"shuffle":         {limits: []limit{boolean}, shownIn: "shuffle"},
		"enqueue":         {passive: true},
		"source":          choice("source_list", "source"),
	},
	"nest":   {"duration": {passive: true}},
	"valve":  {"position": number(percent, "current_position", 2)},
	"vacuum": {"fan_speed": choice("fan_speed_list", "fan_speed")},
	"remote": {"activity": choice("activity_list", "current_activity")},
	"siren": {
		"tone":         {limits: []limit{oneOf("available_tones")}, passive: true},
		"duration":     {passive: true},
		"volume_level": {passive: true},
	},
	"alarm_control_panel": {"code": {passive: true}},
	"number":              numberFields,
	"input_number":        numberFields,
	"select":              selectFields,
	"input_select":        selectFields,
	"counter":             {"value": {limits: []limit{within("minimum", "maximum", ownUnit)}, shownIn: ownState}},
	"input_text":          {"value": {limits: []limit{textLength}, shownIn: ownState}},
	"time":                {"time": {shownIn: ownState}},
	"date":                {"date": {shownIn: ownState}},
	"input_datetime": {
		"time": {shownIn: ownState}, "date": {shownIn: ownState}, "datetime": {shownIn: ownState},
	},
}
