package discovery

import (
	"context"
	"time"

	"hearthgate/pkg/buildinfo"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/effects"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// overviewOutput stays the same size however large the home is.
type overviewOutput struct {
	Name        string            `json:"name,omitempty"`
	Version     string            `json:"version,omitempty"`
	Hearthgate  string            `json:"hearthgate_version"`
	Time        string            `json:"time"`
	TimeZone    string            `json:"time_zone,omitempty"`
	Language    string            `json:"language,omitempty"`
	Units       map[string]string `json:"units,omitempty"`
	Entities    int               `json:"entities"`
	Devices     int               `json:"devices"`
	Unavailable int               `json:"unavailable"`
	LightsOn    int               `json:"lights_on"`
	NotLocked   []string          `json:"not_locked,omitempty"`
	NotClosed   []string          `json:"entrances_not_closed,omitempty"`
	Floors      []string          `json:"floors,omitempty"`
	Areas       []string          `json:"areas,omitempty"`
	Domains     map[string]int    `json:"domains"`
	Note        string            `json:"note,omitempty"`
}

func overview(_ context.Context, call *tool.Call, _ tool.None) (overviewOutput, error) {
	v, config := call.Home, call.Home.Config()
	out := overviewOutput{
		Name: config.Name, Version: config.Version, Hearthgate: buildinfo.Version,
		Time: v.Time(time.Now()), TimeZone: config.TimeZone, Language: config.Language, Units: config.Units,
		Devices: v.DeviceCount(), Domains: map[string]int{},
		Floors: firstNames(v.Floors(), 8, func(f *home.Floor) string { return f.Name }),
		Areas:  firstNames(v.Areas(), 30, func(a *home.Area) string { return a.Name }),
	}
	var notLocked, notClosed []*home.Entity
	for _, domain := range v.Domains() {
		count := 0
		for e := range v.Entities(domain) {
			count++
			state := e.State().Value
			if state == home.Unavailable {
				out.Unavailable++
			}
			switch {
			case domain == "light" && state == "on":
				out.LightsOn++
			case domain == "lock" && state != "locked":
				notLocked = append(notLocked, e)
			case domain == "cover" && state != "closed" && effects.IsEntrance(e):
				notClosed = append(notClosed, e)
			}
		}
		if count > 0 {
			out.Domains[domain] = count
			out.Entities += count
		}
	}
	withState := func(e *home.Entity) string { return e.ID + " " + e.State().Value }
	out.NotLocked, out.NotClosed = firstNames(notLocked, 5, withState), firstNames(notClosed, 5, withState)

	if config.SafeMode {
		out.Note = "Home Assistant is in safe mode, with custom integrations off."
	}
	if err := v.Need(home.PartConfig, home.PartDevices, home.PartAreas, home.PartFloors); err != nil {
		out.Note = tool.Sentences("This is incomplete.", fault.From(err).Message, out.Note)
	}
	return out, nil
}
