// Package cooking holds the tools for meat thermometers. Their probes are plain sensors, which keep their last value when the link drops.
package cooking

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

var integrations = []string{"chef_iq", "chefiq_cloud", "meater", "probe_plus", "togrill"}

func sensors(v *home.View) []*home.Entity {
	return slices.DeleteFunc(slices.Collect(v.Entities("sensor", "binary_sensor")), func(e *home.Entity) bool { return !slices.Contains(integrations, e.Entry.Platform) })
}

func hasProbes(v *home.View) bool {
	for e := range v.Entities("sensor") {
		if slices.Contains(integrations, e.Entry.Platform) {
			return true
		}
	}
	return false
}

// Family declares the tools.
func Family() tool.Family {
	return tool.Family{Name: "cooking", Title: "Cooking probes", Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "get_chef_iq_status", Title: "Check the cooking probes' link", Risk: tool.Read, Offered: hasProbes,
			Doc: "Tells whether each cooking thermometer is connected, with its battery.",
		}, status),
		tool.New(tool.Spec{
			Name: "list_chef_iq_probes", Title: "Read the cooking probes", Risk: tool.Read, Offered: hasProbes,
			Doc: "Gives the food and ambient temperature of each meat or grill probe: Chef iQ, MEATER, Probe Plus or ToGrill. An old reading is null.",
		}, listProbes),
	}}
}

// device is the sensors of one thermometer.
type device struct {
	name    string
	sensors []*home.Entity
}

func devices(v *home.View) (all []*device) {
	byID := map[string]*device{}
	for _, e := range sensors(v) {
		id, name := e.ID, e.Name
		if e.Device != nil {
			id, name = e.Device.ID, e.Device.Name()
		}
		if byID[id] == nil {
			byID[id] = &device{name: name}
			all = append(all, byID[id])
		}
		byID[id].sensors = append(byID[id].sensors, e)
	}
	return all
}

// role goes by the integration's own words for a sensor, which no rename changes.
func role(e *home.Entity) string {
	words := strings.ToLower(string(e.Entry.UniqueID + " " + e.Entry.OriginalName))
	if e.Class != "temperature" || e.Entry.Category != "" || strings.Contains(words, "soc") {
		return ""
	}
	for _, known := range []string{"ambient", "target", "peak", "tip"} {
		if strings.Contains(words, known) {
			return known
		}
	}
	return "food"
}

// ages asks Core when each sensor last reported. A steady temperature changes no state, and so tells the mirror nothing.
func ages(ctx context.Context, call *tool.Call, entities []*home.Entity) (map[*home.Entity]time.Duration, error) {
	var ids []string
	for _, e := range entities {
		ids = append(ids, "(now() - states['"+e.ID+"'].last_reported).total_seconds()")
	}
	event, err := call.Listen(ctx, "render_template", tool.Arguments{"template": "{{ [" + strings.Join(ids, ", ") + "] }}", "report_errors": true}, func(*haconfig.Node) bool { return true })
	found := map[*home.Entity]time.Duration{}
	for i, e := range entities {
		if found[e] = time.Since(e.State().LastUpdated()); len(event.Get("result").List()) == len(entities) {
			seconds, _ := strconv.ParseFloat(event.Get("result").List()[i].Value, 64) // it is Core's number
			found[e] = time.Duration(seconds * float64(time.Second))
		}
	}
	return found, err
}

type ageInput struct {
	MaxAge int `json:"max_age_seconds,omitempty" min:"1" max:"3600" default:"120"`
}

type readingRow struct {
	EntityID string `json:"entity_id"`
	Role     string `json:"role"`
	// Value is null for a reading that is missing or too old, and Why then says which.
	Value *float64 `json:"value"`
	Unit  string   `json:"unit,omitempty"`
	Why   string   `json:"why,omitempty"`
}

type probeRow struct {
	Name      string       `json:"name"`
	Connected bool         `json:"connected"`
	Battery   *float64     `json:"battery_pct,omitempty"`
	Readings  []readingRow `json:"readings,omitempty"`
}

type probeList struct {
	Probes []probeRow `json:"probes"`
	Note   string     `json:"note,omitempty"`
}

func numberOf(e *home.Entity) *float64 {
	if number, err := strconv.ParseFloat(e.State().Value, 64); err == nil && number-number == 0 {
		return &number
	}
	return nil
}

func listProbes(ctx context.Context, call *tool.Call, in ageInput) (out probeList, err error) {
	out.Probes = []probeRow{}
	all := devices(call.Home)
	if len(all) == 0 {
		out.Note = "No cooking thermometer is set up. Some appear only while they are out of their dock."
		return out, nil
	}
	age, err := ages(ctx, call, sensors(call.Home))
	if err != nil {
		return out, err
	}
	for _, d := range all {
		row := probeRow{Name: d.name}
		for _, e := range d.sensors {
			r := readingRow{e.ID, role(e), numberOf(e), e.State().Text("unit_of_measurement"), ""}
			switch {
			case e.Class == "battery" && r.Value != nil && (row.Battery == nil || *r.Value < *row.Battery):
				row.Battery = r.Value
			case e.Class == "connectivity":
				row.Connected = row.Connected || e.State().Value == "on"
			case r.Role == "":
			case r.Value == nil:
				r.Why = e.State().Value
			case r.Role == "target" || r.Role == "peak": // these are not measured anew
			case age[e] > time.Duration(in.MaxAge)*time.Second:
				r.Value, r.Why = nil, fmt.Sprintf("last reported %.0f s ago", age[e].Seconds())
			default:
				row.Connected = true
			}
			if r.Role != "" {
				row.Readings = append(row.Readings, r)
			}
		}
		out.Probes = append(out.Probes, row)
	}
	return out, nil
}

func status(ctx context.Context, call *tool.Call, in ageInput) (probeList, error) {
	out, err := listProbes(ctx, call, in)
	for i := range out.Probes {
		out.Probes[i].Readings = nil
	}
	return out, err
}
