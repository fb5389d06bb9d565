package diagnostics

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// Kept is how long the ledger keeps anything.
const Kept = 8 * 24 * time.Hour

// With these, and no text from outside in a record, the ledger stays far below 32 MiB.
const (
	mostEvents  = 5000
	mostSamples = 12_000
)

// Kind is what happened. Stored events have these spellings, and each has a text in the catalogue.
type Kind string

// The kinds.
const (
	CoreDown        Kind = "core_down"
	ServerDown      Kind = "server_down"
	HostReboot      Kind = "host_reboot"
	OOMKill         Kind = "oom_kill"
	DiskPressure    Kind = "disk_pressure"
	MemoryPressure  Kind = "memory_pressure"
	InternetDown    Kind = "internet_down"
	PublicRouteDown Kind = "public_mcp_down"
	LocalRouteDown  Kind = "local_mcp_down"
	CoreRouteDown   Kind = "public_core_down"
	BaselineMoved   Kind = "baseline_moved"
)

// Kinds only grows at its end: a kind's place keeps its events apart from others of the same moment.
var Kinds = []Kind{CoreDown, ServerDown, HostReboot, OOMKill, DiskPressure, MemoryPressure, InternetDown, PublicRouteDown, LocalRouteDown, CoreRouteDown, BaselineMoved}

// Component is the part of the home that a kind is about.
func (k Kind) Component() string {
	switch k {
	case CoreDown:
		return "home_assistant"
	case ServerDown, BaselineMoved:
		return "mcp"
	case PublicRouteDown, LocalRouteDown, CoreRouteDown, InternetDown:
		return "endpoint_probe"
	default:
		return "host"
	}
}

// Cause is why, as far as there is evidence. Each has a text in the catalogue.
type Cause string

// The causes.
const (
	Unknown        Cause = "unknown"
	CleanRestart   Cause = "clean_restart"
	Update         Cause = "update"
	Crash          Cause = "process_crash"
	OutOfMemory    Cause = "oom_kill"
	Reboot         Cause = "host_reboot"
	ConnectionLost Cause = "connection_lost"
	Stalled        Cause = "stalled"
	TokenRefused   Cause = "token_refused"
)

// Event is a stretch in which something was wrong. All its words are our own.
type Event struct {
	Kind  Kind      `json:"kind"`
	Start time.Time `json:"start"`
	// End is zero while it lasts.
	End      time.Time `json:"end,omitzero"`
	Cause    Cause     `json:"cause,omitempty"`
	Inferred bool      `json:"inferred,omitempty"`
	Evidence []string  `json:"evidence,omitempty"`

	// key, if set, is the start of the event that this one replaces.
	key time.Time
}

// Severity is info, warning, error or critical.
func (e Event) Severity() string {
	switch {
	case e.Kind == OOMKill || e.Cause == OutOfMemory:
		return "critical"
	case e.Cause == Crash || e.End.IsZero() && e.Kind == CoreDown:
		return "error"
	case e.Cause == CleanRestart || e.Cause == Update || e.Kind == BaselineMoved:
		return "info"
	}
	return "warning"
}

// Keys lists the catalogue's sentences that tell of it.
func (e Event) Keys() []string {
	keys := []string{"event." + string(e.Kind)}
	if e.Cause != "" {
		keys = append(keys, "cause."+string(e.Cause))
	}
	if e.Inferred {
		keys = append(keys, "event.inferred")
	}
	if e.IsVague() {
		keys = append(keys, "event.vague")
	}
	if e.End.IsZero() {
		keys = append(keys, "event.ongoing")
	}
	return keys
}

// put adds an event, or replaces the one of its kind and start.
func (e *Engine) put(ctx context.Context, event Event) {
	if event.Kind == ServerDown || event.Kind == HostReboot || event.IsVague() {
		event.key = event.End // the start may be older than the ledger keeps
	}
	key := cmp.Or(event.key, event.Start).Truncate(time.Millisecond).Add(time.Duration(slices.Index(Kinds, event.Kind)) * time.Microsecond)
	e.logFailure(e.events.Put(ctx, key, event))
}

// Events gives those that reach into a window, the newest first.
func (e *Engine) Events(ctx context.Context, from, to time.Time) ([]Event, error) {
	all, err := e.events.Between(ctx, time.Now().Add(-Kept), time.Now().Add(time.Hour))
	slices.SortStableFunc(all, func(a, b Event) int { return b.Start.Compare(a.Start) })
	e.explain(all)
	return slices.DeleteFunc(all, func(event Event) bool {
		return !event.Start.Before(to) || !event.End.IsZero() && event.End.Before(from)
	}), err
}

// oomReach is how near to a crash a kill for memory must be, to be taken for its cause.
const oomReach = 2 * time.Minute

// explain gives outages the causes that the host's events show. These can come in later than the outage.
func (e *Engine) explain(all []Event) {
	ofHost := slices.DeleteFunc(slices.Clone(all), func(event Event) bool { return event.Kind != HostReboot && event.Kind != OOMKill })
	for i := range all {
		outage := &all[i]
		if outage.Kind != CoreDown && outage.Kind != ServerDown || outage.End.IsZero() || outage.Cause == ConnectionLost || outage.Cause == Stalled {
			continue
		}
		lastChance := outage.Start.Add(oomReach)
		if slices.Contains(outage.Evidence, "stalled_first") { // it may have swapped for long
			lastChance = outage.End
		}
		for _, other := range ofHost {
			switch {
			case other.Kind == HostReboot && other.End.After(outage.Start) && other.End.Before(outage.End):
				// Standalone, Core may run on another machine.
				outage.Cause, outage.Inferred = Reboot, outage.Kind == CoreDown && e.HostSource != "supervisor"
				outage.Evidence = append(slices.DeleteFunc(outage.Evidence, func(word string) bool { return word == startUnknown }), "boot_id")
			case other.Kind == OOMKill && outage.Cause == Crash && other.End.After(outage.Start) && other.Start.Before(lastChance) && other.End.Sub(other.Start) <= staleAfter:
				outage.Cause, outage.Inferred, outage.Evidence = OutOfMemory, true, append(outage.Evidence, "oom_counter")
			}
		}
	}
}
