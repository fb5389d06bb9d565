// Package action knows what a service call means for an entity: whether the
// entity can take it, and what its state should be afterwards. Typed tools and
// call_service share it, so the same bounds hold on every route.
package action

import (
	"fmt"
	"maps"
	"slices"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/search"
)

// Data is a service's data.
type Data map[string]any

// Put adds an optional value, if it was given.
func Put[T any](data Data, key string, value *T) {
	if value != nil {
		data[key] = *value
	}
}

// Action is one service call on entities that are already resolved.
type Action struct {
	Domain   string
	Service  string
	Entities []*home.Entity // none for a service that takes no target
	Data     Data

	// Raw is the command to send, where Core has no service for this. The rest then only describes it.
	Raw map[string]any
	// ShowsIn, if set, is the entity whose state is to show the effect.
	ShowsIn *home.Entity
	// Traceless is set if no state shows it, so that there is nothing to wait for.
	Traceless bool
	// ByEngine is set on what an engine is to send, to entities that it has reserved.
	ByEngine bool
	// Responds is set for a service that gives data back, which Core must be asked for.
	Responds bool
}

// On makes an action from a service of the entity's own domain.
func On(e *home.Entity, service string, data Data) Action {
	return Action{Domain: e.Domain, Service: service, Entities: []*home.Entity{e}, Data: data}
}

// Name is the service's full name, such as light.turn_on.
func (a Action) Name() string { return a.Domain + "." + a.Service }

// IDs lists the ids of the entities.
func (a Action) IDs() []string {
	ids := make([]string, len(a.Entities))
	for i, e := range a.Entities {
		ids[i] = e.ID
	}
	return ids
}

// Command names each entity by id, so what was checked is what Core acts on.
func (a Action) Command() hass.Command {
	if a.Raw != nil {
		return a.Raw
	}
	command := hass.Command{"type": "call_service", "domain": a.Domain, "service": a.Service}
	if a.Responds {
		command["return_response"] = true
	}
	if len(a.Entities) > 0 {
		command["target"] = map[string]any{"entity_id": a.IDs()}
	}
	if len(a.Data) > 0 {
		command["service_data"] = a.Data
	}
	return command
}

// Check refuses what Core would refuse, ignore or wrongly call a success. It
// returns the action with each value in the entity's own spelling.
func Check(v *home.View, a Action) (Action, error) {
	service, err := describe(v, a)
	if err != nil {
		return a, err
	}
	if err := checkFieldNames(a, service); err != nil {
		return a, err
	}
	// A script's response is run_script's business.
	a.Data, a.Responds = maps.Clone(a.Data), service.Responds && a.Domain != "script"
	a.Traceless = a.Traceless || service.OnlyResponds
	for _, e := range a.Entities {
		if err := checkEntity(v, a, service, e); err != nil {
			return a, err
		}
	}
	return a, nil
}

// describe falls back on an empty description when Core withholds the list,
// which leaves those checks to Core.
func describe(v *home.View, a Action) (*home.Service, error) {
	if a.Raw != nil {
		return &home.Service{}, nil
	}
	if service := v.Service(a.Domain, a.Service); service != nil {
		return service, nil
	}
	if listed := v.Need(home.PartServices) == nil; !listed {
		return &home.Service{}, nil
	}
	return nil, fault.New(fault.NotFound, "Home Assistant has no service %s.", fault.Quote(a.Name())).WithHint("list_services lists them.")
}

func checkFieldNames(a Action, service *home.Service) error {
	if len(service.Fields) == 0 {
		return nil // it may only be undescribed
	}
	names := make([]string, len(service.Fields))
	for i, field := range service.Fields {
		names[i] = field.Name
	}
	for _, key := range slices.Sorted(maps.Keys(a.Data)) {
		if !slices.Contains(names, key) {
			return UnknownName(a.Name()+" has no field", key, names)
		}
	}
	for _, field := range service.Fields {
		if _, given := a.Data[field.Name]; field.Required && !given {
			return fault.Invalid("%s needs %s.", a.Name(), field.Name)
		}
	}
	return nil
}

// UnknownName is the error for a misspelled key. It names the valid ones.
func UnknownName(complaint, wrong string, valid []string) error {
	if len(valid) == 0 {
		return fault.Invalid("%s %s. It takes none.", complaint, fault.Quote(wrong))
	}
	unknown := fault.Invalid("%s %s. Valid: %s.", complaint, fault.Quote(wrong), fault.List(valid))
	if near := search.Nearest(wrong, valid, 1); len(near) > 0 {
		return unknown.WithHint("Did you mean %s?", near[0])
	}
	return unknown
}

func checkEntity(v *home.View, a Action, service *home.Service, e *home.Entity) error {
	state := e.State()
	if state == nil || state.Value == home.Unavailable {
		return fault.New(fault.Unavailable, "%s is unavailable, so nothing was sent.", e.ID).
			WithHint("Its device may be offline. get_system_health shows what else is.")
	}
	if err := checkFeatures(a, service, e); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(a.Data)) {
		for _, check := range fields[a.Domain][name].limits {
			value, err := check(input{v, e, name, a.Data[name]})
			if err != nil {
				return err
			}
			a.Data[name] = value
		}
	}
	if a.Name() == "climate.set_temperature" {
		return checkSetpoints(v, e, a.Data)
	}
	return nil
}

func checkFeatures(a Action, service *home.Service, e *home.Entity) error {
	state := e.State()
	// Core lets a fan use the presets that it lists, whatever its description of the service says.
	ownPresets := e.Domain == "fan" && len(state.Texts("preset_modes")) > 0
	if !supportsAny(state, service.Features) && (!ownPresets || a.Service != "set_preset_mode") {
		return fault.Invalid("%s does not support %s.", e.ID, a.Service)
	}
	for _, field := range service.Fields {
		_, given := a.Data[field.Name]
		// A light that cannot fade should still switch.
		if !given || field.Name == "transition" || ownPresets && field.Name == "preset_mode" || supportsAny(state, field.Features) {
			continue
		}
		unsupported := fault.Invalid("%s does not support %s.", e.ID, field.Name)
		if e.Domain == "climate" && field.Name == "temperature" {
			return unsupported.WithHint("It keeps a range: give target_temp_low and target_temp_high.")
		}
		return unsupported
	}
	return nil
}

func supportsAny(state *home.State, masks []int) bool {
	return len(masks) == 0 || slices.ContainsFunc(masks, state.Supports)
}

func checkSetpoints(v *home.View, e *home.Entity, data Data) error {
	low, hasLow := data["target_temp_low"].(float64)
	high, hasHigh := data["target_temp_high"].(float64)
	_, single := data["temperature"]
	mode := e.State().Value
	if chosen, ok := data["hvac_mode"]; ok {
		mode = fmt.Sprint(chosen)
	}
	switch {
	case single == (hasLow || hasHigh) || hasLow != hasHigh:
		return fault.Invalid("Give either temperature, or both target_temp_low and target_temp_high.")
	case low > high:
		return fault.Invalid("target_temp_low (%v) is above target_temp_high (%v), in %s.", low, high, v.TemperatureUnit(e))
	case single && mode == "heat_cool" && e.State().Supports(climateRange):
		return fault.Invalid("In heat_cool mode %s keeps a range, not one temperature.", e.ID).
			WithHint("Give target_temp_low and target_temp_high, or another hvac_mode.")
	}
	return nil
}

// climateRange is ClimateEntityFeature.TARGET_TEMPERATURE_RANGE.
const climateRange = 2
