package energy

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"hearthgate/pkg/home"
)

// Sample is the flow at one moment, in W. What is not known is nil, and never zero.
type Sample struct {
	At          time.Time `json:"at"`
	Production  *float64  `json:"production"`
	Consumption *float64  `json:"consumption"`
	Import      *float64  `json:"import"`
	Export      *float64  `json:"export"`
	Charge      *float64  `json:"charge"`
	Discharge   *float64  `json:"discharge"`
	// Level is the batteries' charge, in percent.
	Level *float64 `json:"level"`
}

// powerNames is in the order of powers.
var powerNames = []string{"production", "consumption", "grid_import", "grid_export", "battery_charge", "battery_discharge"}

func (s Sample) powers() []*float64 {
	return []*float64{s.Production, s.Consumption, s.Import, s.Export, s.Charge, s.Discharge}
}

// Reading gives a sensor's value in W, kWh or percent, or nil.
type Reading func(id string) *float64

var factors = map[string]float64{"mW": 0.001, "W": 1, "kW": 1e3, "MW": 1e6, "Wh": 0.001, "kWh": 1, "MWh": 1e3, "%": 1}

func number(value, unit string) *float64 {
	n, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) || factors[unit] == 0 {
		return nil
	}
	return new(n * factors[unit])
}

// Live reads the sensors as they are.
func Live(v *home.View) Reading {
	return func(id string) *float64 {
		if e := v.Entity(id); e != nil && e.State() != nil {
			return number(e.State().Value, e.State().Text("unit_of_measurement"))
		}
		return nil
	}
}

// sum is nil unless every part is known.
func sum(ids []string, read Reading) *float64 {
	if len(ids) == 0 {
		return nil
	}
	total := 0.0
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		value := read(id)
		if value == nil {
			return nil
		}
		total += *value
	}
	return &total
}

func directions(signed *float64) (forth, back *float64) {
	if signed == nil {
		return nil, nil
	}
	return new(max(0, *signed)), new(max(0, -*signed))
}

// Sensors lists the entities that Sample reads.
func (s Sources) Sensors() []string {
	ids := slices.Concat(s.SolarPower, s.GridPower)
	for _, b := range s.Batteries {
		ids = append(ids, b.Power, b.Level, b.CapacityEntity)
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(ids, func(id string) bool { return !strings.Contains(id, ".") }))))
}

// Sample puts the dashboard's power sensors together.
func (s Sources) Sample(at time.Time, read Reading) Sample {
	sample := Sample{At: at, Level: s.level(read)}
	sample.Production, _ = directions(sum(s.SolarPower, read)) // some inverters draw a little at night
	sample.Import, sample.Export = directions(sum(s.GridPower, read))
	var powers []string
	for _, b := range s.Batteries {
		powers = append(powers, b.Power)
	}
	sample.Discharge, sample.Charge = directions(sum(powers, read))
	return sample.withConsumption(len(s.SolarPower) > 0, len(powers) > 0)
}

func (s Sample) withConsumption(hasSolar, hasBattery bool) Sample {
	if s.Consumption != nil || s.Import == nil || s.Export == nil || hasSolar && s.Production == nil || hasBattery && (s.Charge == nil || s.Discharge == nil) {
		return s
	}
	s.Consumption = new(max(0, orZero(s.Production)+*s.Import-*s.Export+orZero(s.Discharge)-orZero(s.Charge)))
	return s
}

func orZero(value *float64) float64 {
	if value == nil {
		return 0
	}
	return *value
}

// level weighs the batteries by their capacities, if all have one.
func (s Sources) level(read Reading) *float64 {
	var plain, weighed, capacity float64
	allWeighed := true
	for _, b := range s.Batteries {
		level, size := read(b.Level), max(b.Capacity, orZero(read(b.CapacityEntity)))
		if level == nil || *level < 0 || *level > 100 {
			return nil
		}
		plain, weighed, capacity, allWeighed = plain+*level, weighed+*level*size, capacity+size, allWeighed && size > 0
	}
	switch {
	case len(s.Batteries) == 0:
		return nil
	case allWeighed:
		return new(weighed / capacity)
	}
	return new(plain / float64(len(s.Batteries)))
}

// glitchFilter withholds the power values after production collapses, until a later sample bears that out.
type glitchFilter struct {
	// High is when production was last high, and Suspect when it then collapsed.
	High    time.Time `json:"high"`
	Suspect time.Time `json:"suspect"`
}

const (
	glitchFrom, glitchTo = 1000, 100
	glitchWithin         = 15 * time.Minute
	// confirmAfter is a cloud integration's usual poll, before which a sample is only the same reading again.
	confirmAfter = 5 * time.Minute
)

func (f *glitchFilter) pass(s Sample) Sample {
	switch {
	case s.Production == nil:
		return s
	case *s.Production >= glitchFrom:
		*f = glitchFilter{High: s.At}
	case *s.Production > glitchTo || !f.Suspect.IsZero() && s.At.Sub(f.Suspect) >= confirmAfter:
		*f = glitchFilter{} // it has come down by way of other values, or has stayed down
	case f.Suspect.IsZero() && s.At.Sub(f.High) <= glitchWithin:
		f.Suspect = s.At
	}
	if f.Suspect.IsZero() {
		return s
	}
	return Sample{At: s.At, Level: s.Level}
}
