// Package solar holds the tools for energy and solar: by the Energy dashboard for any home, and by SolarEdge's cloud.
package solar

import (
	"context"
	"math"
	"time"

	"hearthgate/pkg/energy"
	"hearthgate/pkg/tool"
)

type family struct{ bridge *energy.Bridge }

func read(name, title, doc string) tool.Spec {
	return tool.Spec{Name: name, Title: title, Doc: doc, Risk: tool.Read, WholeHome: true}
}

// Family declares the tools that need no account.
func Family(bridge *energy.Bridge) tool.Family {
	f := family{bridge}
	return tool.Family{Name: "energy", Title: "Energy", Tools: []*tool.Tool{
		tool.New(read("get_energy_summary", "Sum up energy use and cost", "Gives electricity used, bought, sold and made, its cost, the top devices, and gas and water. Default: today."), energySummary),
		tool.New(read("get_solar_summary", "Sum up solar production", "Gives the solar panels' production, in all and by the day."), solarSummary),
		tool.New(read("get_solar_energy_breakdown", "Break solar energy down", "Tells where solar energy went, and where the home's came from."), breakdown),
		tool.New(read("get_solar_storage_summary", "Sum up the home battery", "Gives the home battery's level now, and what it took and gave."), f.storage),
		tool.New(read("get_solar_power_flow", "Get the live power flow", "Gives the power now of the panels, the home, the grid and the battery."), f.powerFlow),
		tool.New(read("compare_solar_modules", "Compare solar modules", "Compares each panel's energy with the median of its string, the weakest first."), compareModules),
		tool.New(read("list_export_events", "List needless exports", "Lists when power went to the grid while the battery had room, or came from it."), f.listEvents),
	}}
}

const notSetUp = "Home Assistant's Energy dashboard has no such source. The owner adds it under Settings, Dashboards, Energy. list_statistics finds meters without it."

// wholeAnswer leaves time to answer before a client gives up.
const wholeAnswer = 22 * time.Second

func sourcesOf(ctx context.Context, call *tool.Call) (energy.Sources, error) {
	sources, err := energy.ReadSources(ctx, call, call.Home)
	return sources.Without(call.Home.Hides), err
}

func round(value float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(value*scale)/scale + 0
}

func rounded(value *float64, decimals int) *float64 {
	if value == nil {
		return nil
	}
	return new(round(*value, decimals))
}

// kWh is nil unless it is known.
func kWh(value float64, isKnown bool) *float64 {
	if !isKnown {
		return nil
	}
	return new(round(value, 3))
}

func percent(part, whole float64, isKnown bool) *float64 {
	if !isKnown || whole <= 0 {
		return nil
	}
	return new(round(min(100, max(0, part/whole*100)), 1))
}

// lastDays is whole days up to last midnight, or with today up to now.
func lastDays(call *tool.Call, days int, withToday bool) tool.Span {
	now := call.Now()
	if withToday {
		return tool.Span{Start: tool.DayAfter(now, 1-days), End: now}
	}
	return tool.Span{Start: tool.DayAfter(now, -days), End: tool.DayAfter(now, 0)}
}
