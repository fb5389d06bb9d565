package discovery

import (
	"context"
	"slices"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type stateInput struct {
	tool.Target
	Attributes []string `json:"attributes,omitempty" max:"50" jsonschema:"Only these, or [\"all\"] to add those about display and capabilities."`
}

type stateOutput struct {
	tool.Entity
	LastChanged string `json:"last_changed"`
	Note        string `json:"note,omitempty"`
}

// routine attributes are shown elsewhere in the result, or serve only Home Assistant's own screens.
var routine = []string{
	"friendly_name", "unit_of_measurement", "device_class", "state_class", "icon", "supported_features",
	"entity_picture", "entity_picture_local", "access_token", "attribution", "editable",
}

// routineForLights says again what the rest does, or is told by an error when it matters.
var routineForLights = []string{
	"color_mode", "hs_color", "xy_color", "supported_color_modes", "effect_list",
	"min_color_temp_kelvin", "max_color_temp_kelvin", "min_mireds", "max_mireds",
}

func getState(_ context.Context, call *tool.Call, in stateInput) (stateOutput, error) {
	v := call.Home
	e, err := v.Resolve(in.EntityID)
	if err != nil {
		return stateOutput{}, err
	}
	state := e.State()
	out := stateOutput{Entity: tool.Identify(call.Lens, e, state), LastChanged: v.Time(state.LastChanged())}

	if i := slices.Index(in.Attributes, "brightness_pct"); i >= 0 && e.Domain == "light" {
		in.Attributes[i] = "brightness" // which is shown both ways
	}
	all := slices.Contains(in.Attributes, "all")
	room := tool.Budget
	var keys, omitted []string
	for key, value := range state.Attributes() {
		if v.Narrowed() && call.Lens.Attribute(key, value) == "" {
			continue // it only names a hidden entity
		}
		keys = append(keys, key)
		wanted := all || slices.Contains(in.Attributes, key) || len(in.Attributes) == 0 && isNotable(e, state, key, value)
		switch size := len(key) + len(value) + len(`"":,`); {
		case !wanted:
		case size > room:
			omitted = append(omitted, key)
		default:
			room -= size
			out.Show(call.Lens, e, key, value)
		}
	}
	for _, key := range in.Attributes {
		if !all && !slices.Contains(keys, key) {
			return stateOutput{}, home.NoSuch("attribute of "+e.ID, key, keys)
		}
	}
	if len(omitted) > 0 {
		out.Note = "Left out for their size: " + fault.List(omitted) + ". One may fit if it is asked for alone, in attributes."
	}
	return out, nil
}

func isNotable(e *home.Entity, state *home.State, key, value string) bool {
	switch {
	case value == "null" || value == `""` || value == "[]" || value == "{}" || slices.Contains(routine, key):
		return false
	case e.Domain != "light":
		return true
	case key == "rgb_color":
		return state.Text("color_mode") != "color_temp"
	}
	return !slices.Contains(routineForLights, key)
}
