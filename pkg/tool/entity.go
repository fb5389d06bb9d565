package tool

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/home"
)

// Entity is an entity as results show it.
type Entity struct {
	ID         string     `json:"entity_id"`
	Name       string     `json:"name"`
	State      string     `json:"state"`
	Unit       string     `json:"unit,omitempty"`
	Class      string     `json:"device_class,omitempty"`
	Area       string     `json:"area,omitempty"`
	Attributes Attributes `json:"attributes,omitempty"`
}

// Attributes holds attributes that are ready to be shown.
type Attributes map[string]json.RawMessage

// maxHeadline keeps one odd entity from filling a list.
const maxHeadline = 255

// headlines are the attributes without which a domain's state says too little.
var headlines = map[string][]string{
	"climate":      {"current_temperature", "temperature", "target_temp_low", "target_temp_high"},
	"cover":        {"current_position"},
	"fan":          {"percentage"},
	"humidifier":   {"current_humidity", "humidity"},
	"light":        {"brightness"},
	"media_player": {"media_title"},
	"water_heater": {"current_temperature", "temperature"},
	"weather":      {"temperature", "temperature_unit"},
}

// timeDomains have a moment as their state.
var timeDomains = []string{"button", "datetime", "event", "input_button", "scene"}

// Summarise gives an entity's state with its headline attributes, and any named in also.
func Summarise(lens redact.Lens, e *home.Entity, also ...string) Entity {
	state := e.State()
	summary := Identify(lens, e, state)
	for _, key := range slices.Concat(headlines[e.Domain], also) {
		if value := state.JSON(key); value != "" && len(value) <= maxHeadline {
			summary.Show(lens, e, key, value)
		}
	}
	delete(summary.Attributes, "brightness") // the percentage says it
	return summary
}

// Identify gives an entity's state with no attributes.
func Identify(lens redact.Lens, e *home.Entity, state *home.State) Entity {
	shown := Entity{
		ID:    e.ID,
		Name:  e.Name,
		State: lens.State(e, state),
		Unit:  fault.Shorten(state.Text("unit_of_measurement"), maxHeadline),
		Class: fault.Shorten(e.Class, maxHeadline),
	}
	if e.Class == "timestamp" || slices.Contains(timeDomains, e.Domain) {
		shown.State = inHomeTime(lens.Home, shown.State)
	}
	if e.Area != nil {
		shown.Area = e.Area.Name
	}
	return shown
}

// Show adds one attribute, redacted, with whatever a reader needs to interpret it.
func (shown *Entity) Show(lens redact.Lens, e *home.Entity, key, value string) {
	v := lens.Home
	if value = lens.Attribute(key, value); value == "" {
		return
	}
	if shown.Attributes == nil {
		shown.Attributes = Attributes{}
	}
	if text, quoted := strings.CutPrefix(value, `"`); quoted {
		value = `"` + inHomeTime(v, strings.TrimSuffix(text, `"`)) + `"`
	}
	shown.Attributes[key] = json.RawMessage(value)

	switch {
	case e.Domain == "light" && key == "brightness":
		if level, err := strconv.ParseFloat(value, 64); err == nil {
			// The dimmest level is not 0%, which would mean off.
			pct := max(math.Round(level*100/255), min(level, 1))
			shown.Attributes["brightness_pct"] = strconv.AppendFloat(nil, pct, 'f', 0, 64)
		}
	case (e.Domain == "climate" || e.Domain == "water_heater") && strings.Contains(key, "temp"):
		if unit := v.TemperatureUnit(e); unit != "" {
			shown.Attributes["temperature_unit"], _ = json.Marshal(unit)
		}
	}
}

// inHomeTime moves a timestamp to the home's offset, and leaves other text alone.
func inHomeTime(v *home.View, text string) string {
	if len(text) < len("2006-01-02T15:04:05Z") || text[10] != 'T' {
		return text
	}
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return text
	}
	return v.Time(moment)
}
