package irrigation

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hearthgate/pkg/action"
	"hearthgate/pkg/guard/effects"
	"hearthgate/pkg/home"
)

var (
	rainMachineZone    = regexp.MustCompile(`_zone_(\d+)$`)
	rainMachineProgram = regexp.MustCompile(`_program_\d+$`)
)

// Recognise describes an entity that is a zone of a known controller. The zone has no number yet.
func Recognise(e *home.Entity) (z Zone, known bool) {
	z = Zone{Key: e.Key(), Name: e.Name, Kind: Kind(e.Entry.Platform), Controller: controllerOf(e)}
	unique := string(e.Entry.UniqueID)
	switch {
	case z.Kind == Rachio && e.Domain == "switch":
		if _, z.NativeID, _ = strings.Cut(unique, "-zone-"); strings.HasSuffix(unique, "-valve") { // a hose timer
			z.NativeID = strings.TrimSuffix(unique, "-valve")
		}
	case z.Kind == RainBird && e.Domain == "switch":
		z.NativeID = unique[strings.LastIndex(unique, "-")+1:]
	case z.Kind == Hydrawise && e.Domain == "valve":
		z.NativeID = strings.TrimSuffix(unique, "_zone")
	case z.Kind == RainMachine && e.Domain == "switch" && rainMachineZone.MatchString(unique):
		z.NativeID = rainMachineZone.FindStringSubmatch(unique)[1]
	case z.Kind == Wyze && e.Domain == "button":
		z.NativeID = e.State().Text("zone_id")
	}
	return z, z.NativeID != ""
}

// AsBare describes any other valve or switch as a zone. It is false for one that must not be.
func AsBare(e *home.Entity) (Zone, bool) {
	fits := (e.Domain == "valve" || e.Domain == "switch") && e.Class != "gas" && e.State() != nil && e.State().JSON("entity_id") == "" &&
		!slices.ContainsFunc(e.Wrappers, effects.Protects) && e.Entry.Platform != "hassio" && Kind(e.Entry.Platform).Traits().Step == 0
	return Zone{Key: e.Key(), Name: e.Name, Kind: Bare, NativeID: e.ID, Controller: e.Key()}, fits || e.Domain == "switch" && e.Entry.Platform == string(Wyze)
}

// controllerOf is the same for the entities of one controller. Some integrations make a device of each zone.
func controllerOf(e *home.Entity) string {
	if kind := Kind(e.Entry.Platform); kind == Wyze || kind == Rachio {
		return e.Entry.Platform + " " + e.Entry.DeviceID
	}
	return e.Entry.Platform + " " + e.Entry.ConfigEntryID
}

// Inventory lists the zones of the known controllers, each controller's in its own order.
func Inventory(v *home.View) (zones []Zone) {
	position := map[string]int{}
	for e := range v.Entities("switch", "valve", "button") {
		if z, known := Recognise(e); known && !e.Abandoned() {
			zones = append(zones, z)
			position[z.Key], _ = strconv.Atoi(cmp.Or(e.State().Text("Zone number"), e.State().Text("zone_number"), z.NativeID)) // else by name
		}
	}
	slices.SortStableFunc(zones, func(a, b Zone) int {
		return cmp.Or(cmp.Compare(a.Controller, b.Controller), position[a.Key]-position[b.Key])
	})
	return zones
}

// Parts lists the entities of a zone's controller, or of a bare valve's device.
func (z Zone) Parts(v *home.View, domains ...string) (parts []*home.Entity) {
	own := v.ByKey(z.Key)
	for e := range v.Entities(domains...) {
		if z.Kind != Bare && controllerOf(e) == z.Controller || z.Kind == Bare && own != nil && own.Device != nil && e.Device == own.Device {
			parts = append(parts, e)
		}
	}
	return parts
}

// Part finds the entity of a zone's controller whose unique id has some words, or is nil.
func (z Zone) Part(v *home.View, domain string, matches func(unique string) bool) *home.Entity {
	for _, e := range z.Parts(v, domain) {
		if matches(strings.ToLower(string(e.Entry.UniqueID))) {
			return e
		}
	}
	return nil
}

// IsProgram is true of a switch that runs one of a controller's own schedules.
func IsProgram(e *home.Entity) bool {
	unique := string(e.Entry.UniqueID)
	return e.Domain == "switch" && (e.Entry.Platform == string(Rachio) && strings.Contains(unique, "-schedule-") ||
		e.Entry.Platform == string(RainMachine) && rainMachineProgram.MatchString(unique))
}

// starts is true of any entity of a known controller by which water can be started.
func starts(e *home.Entity) bool {
	_, isZone := Recognise(e)
	unique := strings.ToLower(string(e.Entry.UniqueID))
	return isZone || IsProgram(e) || strings.HasSuffix(unique, "_is_watering") || strings.HasSuffix(unique, "_manual_watering") ||
		e.Entry.Platform == string(Wyze) && strings.Contains(unique, "zone") && e.Domain != "sensor"
}

// Entity is nil if the home no longer has the zone, or has it as another.
func (z Zone) Entity(v *home.View) *home.Entity {
	e := v.ByKey(z.Key)
	if e == nil || e.State() == nil || e.Abandoned() {
		return nil
	}
	if now, _ := Recognise(e); z.Kind != Bare && e.State().Value != home.Unavailable && now.NativeID != z.NativeID {
		return nil
	}
	return e
}

// Flow reads the zone's entity.
func (z Zone) Flow(v *home.View) Flow {
	e := z.Entity(v)
	switch {
	case e == nil || v.Stale != nil || e.State().Value == home.Unavailable:
		return Unknown
	case z.Kind.Traits().Silent || z.Kind == Bare && e.State().JSON("assumed_state") == "true":
		return Unreported
	}
	return FlowOf(e.State().Value)
}

// FlowOf reads a state of a valve or a switch.
func FlowOf(state string) Flow {
	return map[string]Flow{"on": Open, "open": Open, "opening": Open, "closing": Open, "off": Shut, "closed": Shut}[state]
}

// IsEnabled is false of a zone that is switched off in its controller.
func (z Zone) IsEnabled(v *home.View) bool {
	if z.Kind == RainMachine {
		enabled := z.Part(v, "switch", func(unique string) bool { return strings.HasSuffix(unique, "_zone_"+z.NativeID+"_enabled") })
		return enabled == nil || enabled.State().Value != "off"
	}
	e := z.Entity(v)
	return e == nil || z.Kind != Wyze || e.State().JSON("enabled") != "false"
}

// HasOverlay is true of a patched Wyze integration, which has services.
func HasOverlay(v *home.View) bool { return v.HasService("wyzeapi.run_sprinkler_zone") }

// OnController is a call of a service of the Wyze overlay.
func OnController(e *home.Entity, service string, data action.Data) action.Action {
	data["device_id"] = e.Entry.DeviceID
	return action.Action{Domain: string(Wyze), Service: service, Data: data}
}

// StartActions is the calls, in order, that open a zone with a finite duration. It is empty if a part is missing.
func (l Leg) StartActions(v *home.View) []action.Action {
	z, e := l.Zone, l.Zone.Entity(v)
	timed := func(target *home.Entity, service, field string) []action.Action {
		if target == nil {
			return nil
		}
		return []action.Action{{Domain: string(z.Kind), Service: service, Entities: []*home.Entity{target}, Data: action.Data{field: z.Kind.Traits().units(l.Seconds)}}}
	}
	switch {
	case e == nil:
	case z.Kind == Rachio:
		return timed(e, "start_watering", "duration")
	case z.Kind == RainBird:
		return timed(e, "start_irrigation", "duration")
	case z.Kind == RainMachine:
		return timed(e, "start_zone", "zone_run_time")
	case z.Kind == Hydrawise:
		return timed(z.Part(v, "binary_sensor", func(unique string) bool { return unique == z.NativeID+"_is_watering" }), "start_watering", "duration")
	case z.Kind == Wyze:
		return l.startWyze(v, e)
	case z.Kind == Bare:
		return []action.Action{action.On(e, map[string]string{"valve": "open_valve", "switch": "turn_on"}[e.Domain], nil)}
	}
	return nil
}

func (l Leg) startWyze(v *home.View, button *home.Entity) []action.Action {
	number, _ := button.State().Number("zone_number")
	if HasOverlay(v) {
		return []action.Action{OnController(button, "run_sprinkler_zone", action.Data{"zone": int(number), "duration_seconds": max(60, l.Seconds), "source": "hearthgate"})}
	}
	duration := l.Zone.Part(v, "number", func(unique string) bool { return strings.Contains(unique, "-zone-"+strconv.Itoa(int(number))+"-") })
	// Core would skip it, and the button would then run for whatever it was last set to.
	if duration == nil || duration.State().Value == home.Unavailable {
		return nil
	}
	return []action.Action{action.On(duration, "set_value", action.Data{"value": Wyze.Traits().units(l.Seconds)}), action.On(button, "press", nil)}
}

func (z Zone) stopButton(v *home.View) *home.Entity {
	return z.Part(v, "button", func(unique string) bool { return strings.Contains(unique, "stop") })
}

// StopActions is the calls that close a zone. One that is accepted is enough.
func (z Zone) StopActions(v *home.View) (stops []action.Action) {
	e := z.Entity(v)
	switch {
	case e == nil:
	case z.Kind == RainMachine:
		stops = append(stops, action.Action{Domain: string(RainMachine), Service: "stop_zone", Entities: []*home.Entity{e}})
	case z.Kind == Wyze:
		// The overlay's stop ends only a run of its own.
		if HasOverlay(v) {
			stops = append(stops, OnController(e, "stop_sprinkler", action.Data{}))
		}
		if all := z.stopButton(v); all != nil {
			stops = append(stops, action.On(all, "press", nil))
		}
	default:
		stops = append(stops, action.On(e, map[string]string{"valve": "close_valve", "switch": "turn_off"}[e.Domain], nil))
	}
	return stops
}
