package irrigation

import (
	"math"
	"time"
)

// Phase is where a run is. Stored runs have these spellings.
type Phase string

// The phases.
const (
	Idle    Phase = ""
	Running Phase = "running"
	// Stopping lasts until the zone is known, or may be taken, to be closed.
	Stopping Phase = "stopping"
	Paused   Phase = "paused"
)

// Leg is one zone of a run, with the seconds that it has yet to be started for.
type Leg struct {
	Zone    Zone `json:"zone"`
	Seconds int  `json:"seconds"`
}

// Run is all that the engine knows of its run. It is stored at each change.
type Run struct {
	ID     string `json:"id"`
	Source string `json:"source"`
	Phase  Phase  `json:"phase"`
	// Current is the zone that may be open, while running or stopping. Queue is those to come.
	Current Leg   `json:"current"`
	Queue   []Leg `json:"queue"`

	Began    time.Time `json:"began"`
	Deadline time.Time `json:"deadline"`
	SawOpen  bool      `json:"saw_open"`
	// DoubtUntil is set while a start that was never answered may yet arrive.
	DoubtUntil time.Time `json:"doubt_until"`

	// Why is why the zone is being stopped, since Since. Since is also when a pause began.
	Why   Outcome   `json:"why"`
	Since time.Time `json:"since"`
	// Holds has the run pause once the zone is closed.
	Holds bool `json:"holds"`
	// StoppedAt is when a stop was first accepted.
	StoppedAt time.Time `json:"stopped_at"`

	Last Command `json:"last"`
	// Ending says why the last run ended early, as a key of the catalogue. Closed says what its last stop rests on.
	Ending string   `json:"ending"`
	Closed Evidence `json:"closed"`
}

// Command is the last thing that was asked of the engine.
type Command struct {
	ID        string    `json:"id"`
	Operation string    `json:"operation"`
	At        time.Time `json:"at"`
}

// HasZone is true while Current may be open.
func (r Run) HasZone() bool { return r.Phase == Running || r.Phase == Stopping }

// Remaining is the current zone's seconds, rounded up.
func (r Run) Remaining(now time.Time) int {
	if r.Phase != Running {
		return 0
	}
	return max(0, int(math.Ceil(r.Deadline.Sub(now).Seconds())))
}

// Legs lists the zones that it has, or has yet to have, open.
func (r Run) Legs() []Leg {
	if r.HasZone() {
		return append([]Leg{r.Current}, r.Queue...)
	}
	return r.Queue
}

// IsStuck is true of a zone that should have been closed for a while, and is not known to be.
func (r Run) IsStuck(now time.Time) bool {
	return r.Phase == Stopping && now.Sub(r.Since) > stuckAfter && now.Sub(r.DoubtUntil) > stuckAfter
}

// hardwareEnd is when a controller ends the zone by itself. It is false for a bare valve.
func (r Run) hardwareEnd() (time.Time, bool) {
	traits := r.Current.Zone.Kind.Traits()
	if traits.Step == 0 {
		return r.Deadline.Add(cutOffMargin), false
	}
	return r.Began.Add(time.Duration(traits.units(r.Current.Seconds)*traits.Step) * time.Second), true
}
