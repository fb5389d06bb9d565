// Package energy reads a home's energy by the Energy dashboard's settings, so that any inverter works with no set-up.
// Its bridge publishes solar figures into Home Assistant, and watches for exports that a battery could have taken.
package energy

import (
	"cmp"
	"context"
	"slices"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/statistics"
	"hearthgate/pkg/tool"
)

// Role is what a statistic measures.
type Role int

// The roles. A battery has either Charge and Discharge, or some of the four directions.
const (
	Solar Role = iota
	Import
	Export
	Charge
	Discharge
	GridToBattery
	SolarToBattery
	BatteryToHome
	BatteryToGrid
	flowRoles

	Metered
	Cost
	Compensation
	Gas
	Water
	OtherCost
	roleCount
)

// Device is one with a meter of its own.
type Device struct {
	ID     string `json:"stat_consumption"`
	Name   string `json:"name"`
	Within string `json:"included_in_stat"`
}

// Battery is one battery's live sensors.
type Battery struct {
	Power, Level, CapacityEntity string
	Capacity                     float64
}

// Sources is the Energy dashboard's settings.
type Sources struct {
	IDs     [roleCount][]string
	Devices []Device
	// These have a sensor for each source, or "" where it has none. A grid's is positive for import, a battery's for discharge.
	SolarPower, GridPower []string
	Batteries             []Battery
	// Unpriced is set if some grid has no price. Withheld is set if Without has left a flow out.
	Unpriced, Withheld bool
}

// Core is our own connection, as an Asker.
type Core struct{ *hass.Client }

// AskInto sends a command that only reads.
func (c Core) AskInto(ctx context.Context, name string, arguments tool.Arguments, answer any) error {
	command := hass.Command{"type": name}
	for key, value := range arguments {
		command[key] = value
	}
	return c.Query(ctx, command, answer)
}

type source struct {
	Type           string
	From           string  `json:"stat_energy_from"`
	To             string  `json:"stat_energy_to"`
	FromGrid       string  `json:"stat_energy_from_grid"`
	FromSolar      string  `json:"stat_energy_from_solar"`
	ToHome         string  `json:"stat_energy_to_home"`
	ToGrid         string  `json:"stat_energy_to_grid"`
	Cost           string  `json:"stat_cost"`
	Compensation   string  `json:"stat_compensation"`
	Power          string  `json:"stat_rate"`
	Level          string  `json:"stat_soc"`
	Capacity       float64 `json:"capacity"`
	CapacityEntity string  `json:"entity_capacity"`
}

// ReadSources gives none if the dashboard is not set up.
func ReadSources(ctx context.Context, core statistics.Asker, v *home.View) (s Sources, err error) {
	var prefs struct {
		Sources []source `json:"energy_sources"`
		Devices []Device `json:"device_consumption"`
	}
	if err := core.AskInto(ctx, "energy/get_prefs", nil, &prefs); err != nil {
		return s, map[bool]error{false: err}[fault.Is(err, fault.NotFound)]
	}
	var info struct {
		CostSensors map[string]string `json:"cost_sensors"`
	}
	if err := core.AskInto(ctx, "energy/info", nil, &info); err != nil {
		return s, err
	}
	add := func(role Role, id string) {
		if id != "" && !slices.Contains(s.IDs[role], id) {
			s.IDs[role] = append(s.IDs[role], id)
		}
	}
	for _, from := range prefs.Sources {
		cost := cmp.Or(from.Cost, info.CostSensors[from.From])
		switch from.Type {
		case "solar":
			add(Solar, from.From)
			s.SolarPower = append(s.SolarPower, cmp.Or(from.Power, onlyPowerSensor(v, from.From)))
		case "grid":
			add(Import, from.From)
			add(Export, from.To)
			add(Cost, cost)
			add(Compensation, cmp.Or(from.Compensation, info.CostSensors[from.To]))
			s.GridPower, s.Unpriced = append(s.GridPower, from.Power), s.Unpriced || from.From != "" && cost == ""
		case "battery":
			for role, id := range map[Role]string{Discharge: from.From, Charge: from.To, GridToBattery: from.FromGrid, SolarToBattery: from.FromSolar, BatteryToHome: from.ToHome, BatteryToGrid: from.ToGrid} {
				add(role, id)
			}
			s.Batteries = append(s.Batteries, Battery{from.Power, from.Level, from.CapacityEntity, from.Capacity})
		case "home":
			add(Metered, from.To)
		case "gas", "water":
			add(map[string]Role{"gas": Gas, "water": Water}[from.Type], from.From)
			add(OtherCost, cost)
		}
	}
	// Each tariff of one meter is a grid, and only one of them has its power sensor.
	if named := slices.DeleteFunc(slices.Clone(s.GridPower), func(id string) bool { return id == "" }); len(named) > 0 {
		s.GridPower = named
	}
	s.Devices = prefs.Devices
	return s, nil
}

// onlyPowerSensor finds an inverter's power where the dashboard names none, if there is no doubt which it is.
func onlyPowerSensor(v *home.View, meterID string) (id string) {
	meter := v.Entity(meterID)
	if meter == nil || meter.Device == nil {
		return ""
	}
	for e := range v.Entities("sensor") {
		if e.Device == meter.Device && e.Class == "power" {
			if id != "" {
				return ""
			}
			id = e.ID
		}
	}
	return id
}

// Without leaves out what a client does not see.
func (s Sources) Without(isHidden func(id string) bool) Sources {
	for role, ids := range s.IDs {
		s.IDs[role] = slices.DeleteFunc(slices.Clone(ids), isHidden)
		s.Withheld = s.Withheld || Role(role) < flowRoles && len(s.IDs[role]) < len(ids)
		s.Unpriced = s.Unpriced || Role(role) == Cost && len(s.IDs[role]) < len(ids)
	}
	s.Devices = slices.DeleteFunc(slices.Clone(s.Devices), func(d Device) bool { return isHidden(d.ID) })
	return s
}

// Has reports whether there is a statistic for any of some roles.
func (s Sources) Has(roles ...Role) bool {
	return slices.ContainsFunc(roles, func(role Role) bool { return len(s.IDs[role]) > 0 })
}

// IsEmpty is true if the dashboard is not set up.
func (s Sources) IsEmpty() bool { return len(slices.Concat(s.IDs[:]...))+len(s.Devices) == 0 }
