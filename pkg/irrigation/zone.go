// Package irrigation waters zones of any controller, so that water never keeps running.
//
// The queue is ours, and a controller is only ever told of one zone. Whatever is opened is
// first stored, and is given an end that holds without us: the controller's own timer, or
// for a bare valve a timer in Home Assistant.
package irrigation

import (
	"strconv"
	"time"
)

// Evidence says what a value rests on.
type Evidence string

// The kinds of evidence.
const (
	// Commanded means that a request was accepted. It says nothing about water.
	Commanded  Evidence = "commanded"
	Reported   Evidence = "controller-reported"
	Calculated Evidence = "calculated"
	Inferred   Evidence = "inferred"
	Measured   Evidence = "physically-measured"
)

// The bounds of a run.
const (
	MaxSeconds = 3 * 60 * 60
	MaxZones   = 48
)

// Kind is a kind of controller. Stored zones have these spellings.
type Kind string

// The kinds.
const (
	Rachio      Kind = "rachio"
	RainBird    Kind = "rainbird"
	Hydrawise   Kind = "hydrawise"
	RainMachine Kind = "rainmachine"
	Wyze        Kind = "wyzeapi"
	// Bare is any valve or switch.
	Bare Kind = "bare"
)

// Traits is what sets one kind of controller apart.
type Traits struct {
	Title string
	// Step is the unit, in seconds, of the duration that the hardware takes. It is 0 if it takes none.
	Step int
	// Echoes is set where the integration shows a command as done as soon as it is accepted.
	Echoes bool
	// Silent is set where it shows nothing of whether a zone is watering.
	Silent bool
	// StopsAll is set where a stop is for the whole controller.
	StopsAll bool
}

// Traits gives the kind's.
func (k Kind) Traits() Traits {
	return map[Kind]Traits{
		Rachio:      {Title: "Rachio", Step: 60, Echoes: true, StopsAll: true},
		RainBird:    {Title: "Rain Bird", Step: 60, Echoes: true, StopsAll: true},
		Hydrawise:   {Title: "Hydrawise", Step: 60, Echoes: true},
		RainMachine: {Title: "RainMachine", Step: 1},
		Wyze:        {Title: "Wyze", Step: 60, Silent: true, StopsAll: true},
		Bare:        {Title: "Valve or switch"},
	}[k]
}

// units rounds up, as we can stop early and cannot go on longer.
func (t Traits) units(seconds int) int { return (seconds + t.Step - 1) / t.Step }

// Zone is a zone that the owner has confirmed.
type Zone struct {
	Number int `json:"number"`
	// Key is its entity's home.Entity.Key.
	Key        string `json:"key"`
	Name       string `json:"name"`
	Kind       Kind   `json:"kind"`
	NativeID   string `json:"native_id"`
	Controller string `json:"controller"`
}

// ID is such as zone-1.
func (z Zone) ID() string { return "zone-" + strconv.Itoa(z.Number) }

// Flow is what a zone's entity shows.
type Flow uint8

// The flows.
const (
	Unknown Flow = iota
	Shut
	Open
	// Unreported is that of a zone that is there, and whose integration never tells.
	Unreported
)

// Watering is one stretch for which we had a zone open.
type Watering struct {
	Zone      Zone      `json:"zone"`
	RunID     string    `json:"run_id"`
	Source    string    `json:"source"`
	Start     time.Time `json:"start"`
	End       time.Time `json:"end"`
	Commanded int       `json:"commanded"`
	Outcome   Outcome   `json:"outcome"`
	// Opened and Closed say what the start and the end rest on.
	Opened Evidence `json:"opened"`
	Closed Evidence `json:"closed"`
}

// Outcome is why a watering ended.
type Outcome string

// The outcomes.
const (
	Completed Outcome = "completed"
	WasPaused Outcome = "paused"
	Skipped   Outcome = "skipped"
	Stopped   Outcome = "stopped"
	// Interrupted means that something else closed the zone.
	Interrupted Outcome = "interrupted"
	Failed      Outcome = "failed"
	// NeverOpened is that of a zone that reported itself closed throughout. NotReady is that of one that was passed over.
	NeverOpened Outcome = "never_opened"
	NotReady    Outcome = "not_ready"
)

// HasLength is false where nothing says that water ran.
func (w Watering) HasLength() bool {
	return w.Opened == Reported || w.Outcome != Failed && w.Outcome != NeverOpened && w.Outcome != NotReady
}

func passedOver(leg Leg, runID, source string, at time.Time) Watering {
	return Watering{Zone: leg.Zone, RunID: runID, Source: source, Start: at, End: at, Commanded: leg.Seconds, Outcome: NotReady, Opened: Calculated, Closed: Calculated}
}
