package sprinklers

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/irrigation"
	"hearthgate/pkg/tool"
)

// settings names the attributes in which controllers give a zone's set-up.
var settings = strings.Split("Shade,Type,Slope,area,field_capacity,slope,soil_type,sprinkler_head_type,sprinkler_head_precipitation_rate,sun_exposure,vegetation_type,zone_run_time_from_app,quickrun_duration", ",")

func attributes(call *tool.Call, e *home.Entity, keys []string) (found *haconfig.Node) {
	for _, key := range keys {
		if e == nil || e.State().JSON(key) == "" {
			continue
		}
		if value, err := haconfig.Parse([]byte(call.Lens.Attribute(key, e.State().JSON(key)))); err == nil {
			found = found.With(strings.ToLower(key), value)
		}
	}
	return found
}

type configurationOutput struct {
	MaxSeconds int             `json:"max_run_seconds"`
	CutOff     *fact           `json:"cut_off_in_place,omitempty"`
	Zones      map[string]fact `json:"zone_settings"`
	Note       string          `json:"note"`
}

func (f family) configuration(ctx context.Context, call *tool.Call, _ tool.None) (configurationOutput, error) {
	zones, err := f.zones(call)
	out := configurationOutput{MaxSeconds: irrigation.MaxSeconds, Zones: map[string]fact{}, Note: "Settings are in the vendor's own units. A rate is a setting, and not a measured flow."}
	for _, z := range zones {
		if out.Zones[z.ID()] = unknown("Its integration gives none."); attributes(call, z.Entity(call.Home), settings) != nil {
			out.Zones[z.ID()] = fact{Value: attributes(call, z.Entity(call.Home), settings), Evidence: irrigation.Reported}
		}
		if z.Kind == irrigation.Bare && out.CutOff == nil {
			out.CutOff = &fact{Value: f.engine.CutOffHolds(ctx, call.Access().Whole()), Evidence: irrigation.Calculated}
		}
	}
	return out, err
}

type capabilityRow struct {
	controller
	Supported []string `json:"supported"`
	// Unsupported gives the reasons.
	Unsupported map[string]string `json:"unsupported"`
	IfWeStop    string            `json:"if_hearthgate_stops"`
}

type controllerList[T any] struct {
	Controllers []T `json:"controllers"`
}

func (f family) capabilities(_ context.Context, call *tool.Call, _ tool.None) (out controllerList[capabilityRow], err error) {
	zones, err := f.zones(call)
	for _, z := range controllers(zones) {
		traits, overlay := z.Kind.Traits(), z.Kind == irrigation.Wyze && irrigation.HasOverlay(call.Home)
		row := capabilityRow{
			controller: controllerOf(z, zones), Supported: []string{"exact_seconds", "sequence", "pause", "skip", "own_schedule"},
			Unsupported: map[string]string{"native_schedule_writes": "No integration offers them."},
			IfWeStop:    map[int]string{0: "Home Assistant closes it within 2 s of its time.", 1: "It ends the zone on time.", 60: "It ends the zone at the next whole minute."}[traits.Step],
		}
		if z.Kind == irrigation.Bare {
			if i := slices.IndexFunc(out.Controllers, func(c capabilityRow) bool { return c.Kind == row.Kind }); i >= 0 {
				out.Controllers[i].Zones = append(out.Controllers[i].Zones, z.ID())
				continue
			}
		}
		has := func(name string, holds bool, otherwise string) {
			if holds {
				row.Supported = append(row.Supported, name)
			} else {
				row.Unsupported[name] = otherwise
			}
		}
		has("watering_state", !traits.Silent, "Its integration does not report it.")
		has("confirmed_stop", !traits.Silent && !traits.Echoes, "The next zone starts 5 s after a stop, which is then inferred.")
		has("native_schedules", z.Kind == irrigation.Rachio || z.Kind == irrigation.RainMachine || overlay, "Its integration does not list them.")
		has("native_upcoming_runs", slices.Contains([]irrigation.Kind{irrigation.RainBird, irrigation.Hydrawise, irrigation.RainMachine}, z.Kind) || len(z.Parts(call.Home, "calendar")) > 0, "Its integration gives no times.")
		has("measured_flow", len(flowMeters(call, z)) > 0, "It has no flow sensor in Home Assistant.")
		has("rain_sensor", z.RainSensor(call.Home) != nil, "It has none in Home Assistant.")
		out.Controllers = append(out.Controllers, row)
	}
	return out, err
}

func ofClass(call *tool.Call, z irrigation.Zone, classes ...string) []*home.Entity {
	return slices.DeleteFunc(z.Parts(call.Home, "sensor", "binary_sensor"), func(e *home.Entity) bool { return !slices.Contains(classes, e.Class) })
}

func flowMeters(call *tool.Call, z irrigation.Zone) []*home.Entity {
	return ofClass(call, z, "water", "volume", "volume_flow_rate")
}

type diagnosticsRow struct {
	controller
	Connected fact `json:"connected"`
	Firmware  fact `json:"firmware"`
	Signal    fact `json:"signal"`
	Wet       fact `json:"rain_sensor_wet"`
	Flow      fact `json:"water_flow"`
}

// reading takes the first of some sensors.
func reading(evidence irrigation.Evidence, sensors ...*home.Entity) fact {
	if len(sensors) == 0 || sensors[0] == nil {
		return unknown("It has no such sensor in Home Assistant.")
	}
	state := sensors[0].State()
	if number, err := strconv.ParseFloat(state.Value, 64); err == nil && number-number == 0 {
		return fact{Value: number, Evidence: evidence, Note: strings.TrimSpace(state.Text("unit_of_measurement") + " by " + sensors[0].ID)}
	}
	if state.Value == "on" || state.Value == "off" {
		return fact{Value: state.Value == "on", Evidence: evidence}
	}
	return unknown(sensors[0].ID + " has no value.")
}

func (f family) diagnostics(_ context.Context, call *tool.Call, _ tool.None) (out controllerList[diagnosticsRow], err error) {
	zones, err := f.zones(call)
	for _, z := range controllers(zones) {
		row := diagnosticsRow{
			controllerOf(z, zones), reading(irrigation.Reported, ofClass(call, z, "connectivity")...), unknown("Its integration does not give it."),
			reading(irrigation.Reported, ofClass(call, z, "signal_strength")...), reading(irrigation.Measured, z.RainSensor(call.Home)), reading(irrigation.Measured, flowMeters(call, z)...),
		}
		if row.Connected.Value == nil {
			row.Connected = fact{Value: z.Flow(call.Home) != irrigation.Unknown, Evidence: irrigation.Inferred}
		}
		for _, e := range z.Parts(call.Home) {
			if e.Device != nil && e.Device.Firmware != "" {
				row.Firmware = fact{Value: fault.Shorten(string(e.Device.Firmware), 60), Evidence: irrigation.Reported}
			}
		}
		out.Controllers = append(out.Controllers, row)
	}
	return out, err
}
