package energy

import (
	"context"
	"maps"
	"slices"
	"time"

	"hearthgate/pkg/statistics"
	"hearthgate/pkg/tool"
)

// Flows is where energy came from and went, in kWh.
type Flows struct {
	Solar, Import, Export, Charge, Discharge float64

	SolarToHome, SolarToBattery, SolarToGrid float64
	GridToHome, GridToBattery                float64
	BatteryToHome, BatteryToGrid             float64
}

// Use is what the home took.
func (f Flows) Use() float64 { return f.Solar + f.Import + f.Discharge - f.Export - f.Charge }

func (f Flows) plus(g Flows) Flows {
	return Flows{
		f.Solar + g.Solar, f.Import + g.Import, f.Export + g.Export, f.Charge + g.Charge, f.Discharge + g.Discharge,
		f.SolarToHome + g.SolarToHome, f.SolarToBattery + g.SolarToBattery, f.SolarToGrid + g.SolarToGrid,
		f.GridToHome + g.GridToHome, f.GridToBattery + g.GridToBattery, f.BatteryToHome + g.BatteryToHome, f.BatteryToGrid + g.BatteryToGrid,
	}
}

// split shares out one hour. What a battery measures by direction stands. Of the rest, sun goes to the battery first and to the grid next.
func split(hour [flowRoles]float64) Flows {
	f := Flows{
		Solar: hour[Solar], Import: hour[Import], Export: hour[Export],
		Charge: hour[Charge] + hour[GridToBattery] + hour[SolarToBattery], Discharge: hour[Discharge] + hour[BatteryToHome] + hour[BatteryToGrid],
		GridToBattery: hour[GridToBattery], SolarToBattery: hour[SolarToBattery], BatteryToHome: hour[BatteryToHome], BatteryToGrid: hour[BatteryToGrid],
	}
	sun, bought, sold, charge, discharge := f.Solar-f.SolarToBattery, f.Import-f.GridToBattery, f.Export-f.BatteryToGrid, hour[Charge], hour[Discharge]
	move := func(from, to, flow *float64) {
		moved := max(0, min(*from, *to))
		*from, *to, *flow = *from-moved, *to-moved, *flow+moved
	}
	// What was bought beyond all that the home used can only have gone into the battery.
	surplus := max(0, bought-max(0, f.Use()))
	before := surplus
	move(&surplus, &charge, &f.GridToBattery)
	bought -= before - surplus
	move(&sun, &charge, &f.SolarToBattery)
	move(&sun, &sold, &f.SolarToGrid)
	move(&discharge, &sold, &f.BatteryToGrid)
	move(&bought, &charge, &f.GridToBattery)
	f.SolarToHome, f.GridToHome, f.BatteryToHome = max(0, sun), max(0, bought), f.BatteryToHome+max(0, discharge)
	return f
}

// Day is one of the home's days that has data.
type Day struct {
	Date string
	Flows
	// HasSolar is false if no solar statistic has a row that day.
	HasSolar bool
	// LacksSolar is set if some solar statistic is yet to deliver the day's daylight. Use is then not known.
	LacksSolar bool
}

// Balance is a window's flows.
type Balance struct {
	Flows
	Days []Day
	// Through is the end of the last hour that has data. Silent lists the statistics that have none.
	Through time.Time
	Silent  []string
	// Late lists the solar statistics that end before a day's daylight does.
	Late []string
}

// meterNoise is by how many kWh an hour's meters may disagree.
const meterNoise = 0.1

// ReadBalance goes hour by hour, as a day's totals do not say what the sun was used for.
func (s Sources) ReadBalance(ctx context.Context, core statistics.Asker, span tool.Span) (b Balance, err error) {
	ids := slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.IDs[:flowRoles]...))))
	if len(ids) == 0 {
		return b, nil
	}
	hours, sunny, heard := map[int64][flowRoles]float64{}, map[int64]bool{}, map[string]int64{}
	// Cut on whole hours, so that none falls between two pieces.
	const piece = 31 * 24 * time.Hour
	for start := span.Start; start.Before(span.End); start = start.Truncate(time.Hour).Add(piece) {
		end := slices.MinFunc([]time.Time{start.Truncate(time.Hour).Add(piece), span.End}, time.Time.Compare)
		found, err := statistics.Within(ctx, core, ids, tool.Span{Start: start, End: end}, "hour", "kWh")
		if err != nil {
			return b, err
		}
		for role, ofRole := range s.IDs[:flowRoles] {
			for _, id := range ofRole {
				for _, bucket := range found[id] {
					if at := bucket.At().Unix(); bucket.Change != nil {
						hour := hours[at]
						hour[role] += *bucket.Change
						hours[at], sunny[at], heard[id] = hour, sunny[at] || Role(role) == Solar, at
					}
				}
			}
		}
	}
	for _, at := range slices.Sorted(maps.Keys(hours)) {
		start, flows := time.Unix(at, 0).In(span.Start.Location()), split(hours[at])
		if date := start.Format(time.DateOnly); len(b.Days) == 0 || b.Days[len(b.Days)-1].Date != date {
			b.Days = append(b.Days, Day{Date: date})
		}
		day := &b.Days[len(b.Days)-1]
		day.Flows, day.HasSolar = day.plus(flows), day.HasSolar || sunny[at]
		// Many inverters have no rows at night, which is no lack.
		for _, id := range s.IDs[Solar] {
			if at > heard[id] && (start.Hour() >= 10 && start.Hour() < 14 || flows.Use() < -meterNoise) {
				if day.LacksSolar = true; !slices.Contains(b.Late, id) {
					b.Late = append(b.Late, id)
				}
			}
		}
		b.Flows, b.Through = b.plus(flows), start.Add(time.Hour)
	}
	b.Silent = slices.DeleteFunc(ids, func(id string) bool { return heard[id] > 0 })
	return b, nil
}

// Totals gives the change of each of some statistics that has data, with energy in kWh.
func Totals(ctx context.Context, core statistics.Asker, ids []string, span tool.Span) (map[string]float64, error) {
	totals := map[string]float64{}
	if len(ids) == 0 {
		return totals, nil
	}
	found, err := statistics.Within(ctx, core, ids, span, "month", "kWh")
	for id, buckets := range found {
		if len(buckets) > 0 && statistics.Merged(buckets).Change != nil {
			totals[id] = *statistics.Merged(buckets).Change
		}
	}
	return totals, err
}
