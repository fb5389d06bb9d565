package irrigation

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hearthgate/pkg/fault"
)

// world is what the machine works. Only Flow and LastHalt must be quick.
type world interface {
	// Ready refuses zones that cannot be watered just now, or if any zone is open.
	Ready(ctx context.Context, zones []Zone) error
	// Arm sets up an end for a zone whose hardware has none. Disarm takes it away again.
	Arm(ctx context.Context, leg Leg) error
	Disarm(ctx context.Context, zone Zone)
	Open(ctx context.Context, leg Leg) error
	Close(ctx context.Context, zone Zone) error
	Flow(zone Zone) Flow
	// LastHalt changes whenever a stop is asked of a controller that reports no flow. It is "" if not known.
	LastHalt(zone Zone) string

	Save(ctx context.Context, run Run) error
	Record(ctx context.Context, watering Watering)
	// Alarm tells the owner of a zone that will not close, and reports whether it could.
	Alarm(ctx context.Context, zone Zone) bool
}

const (
	// gap is what stands in for a report that a zone has closed.
	gap = 5 * time.Second
	// doubt is how long a start that was not answered is taken to be on its way.
	doubt      = time.Minute
	stuckAfter = 30 * time.Second
	// readyWait is how long the next zone may take to become ready before it is passed over.
	readyWait = 15 * time.Second
	// lateness is how long a queue may be held up before it is dropped.
	lateness = 10 * time.Minute
	// longestPause keeps a forgotten pause from blocking the schedules for good.
	longestPause = 12 * time.Hour
	look         = 100 * time.Millisecond
)

// machine takes one run through its phases.
type machine struct {
	world world
	shown atomic.Pointer[Run]
	wake  chan struct{}

	mu  sync.Mutex // held while hardware is being commanded
	run Run

	bootedAt time.Time
	seen
}

// seen is what this process has noticed of the current zone.
type seen struct {
	nextStop, nextTry, shutSince, closedAt time.Time
	lastHalt                               string
	alarmed, overran                       bool
}

func newMachine(w world, stored Run) *machine {
	// The clock may have been set back meanwhile.
	if latest := time.Now().Add(time.Duration(stored.Current.Seconds) * time.Second); stored.Deadline.After(latest) {
		stored.Deadline = time.Now()
	}
	m := &machine{world: w, run: stored, wake: make(chan struct{}, 1), bootedAt: time.Now()}
	m.shown.Store(&stored)
	return m
}

// Status never waits for hardware.
func (m *machine) Status() Run { return *m.shown.Load() }

func (m *machine) save(ctx context.Context) error {
	m.shown.Store(new(m.run))
	return m.world.Save(ctx, m.run)
}

// note is save where we must go on regardless. The world logs a failure.
func (m *machine) note(ctx context.Context) { _ = m.save(ctx) }

// command does something whole, also if whoever asked hangs up.
func (m *machine) command(ctx context.Context, operation string, do func(context.Context) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	ctx = context.WithoutCancel(ctx)
	err := do(ctx)
	if err == nil {
		m.run.Last = Command{newID(), operation, time.Now()}
		m.note(ctx)
	}
	select {
	case m.wake <- struct{}{}:
	default:
	}
	return err
}

func newID() string { return strings.ToLower(rand.Text()[:10]) }

func (m *machine) errPhase(wanted string) error {
	if m.run.Phase == Idle {
		return fault.New(fault.Conflict, "There is no run to %s.", wanted).WithHint("stop_sprinklers also stops watering that something else began.")
	}
	return fault.New(fault.Conflict, "A run is %s, so it is not possible to %s.", m.run.Phase, wanted).WithHint("get_sprinkler_command_status shows it, and stop_sprinklers ends it.")
}

// Start opens the first zone.
func (m *machine) Start(ctx context.Context, source string, legs []Leg) error {
	return m.command(ctx, "start", func(ctx context.Context) error {
		if m.run.Phase != Idle {
			return m.errPhase("start another")
		}
		return m.open(ctx, Run{ID: newID(), Source: source, Queue: legs, Last: m.run.Last}, legs)
	})
}

// open opens the first zone of a run's queue, if some legs are ready. If it fails before anything is sent, nothing has changed.
func (m *machine) open(ctx context.Context, next Run, needed []Leg) error {
	var zones []Zone
	for _, leg := range needed {
		zones = append(zones, leg.Zone)
	}
	leg := next.Queue[0]
	if err := m.world.Ready(ctx, zones); err != nil {
		return err
	}
	if err := m.world.Arm(ctx, leg); err != nil {
		return err
	}
	before, now := m.run, time.Now()
	m.run = Run{
		ID: next.ID, Source: next.Source, Last: next.Last, Ending: next.Ending, Phase: Running, Current: leg, Queue: next.Queue[1:],
		Began: now, Deadline: now.Add(time.Duration(leg.Seconds) * time.Second), DoubtUntil: now.Add(doubt),
	}
	if err := m.save(ctx); err != nil {
		m.run = before
		m.shown.Store(&before)
		return fault.New(fault.Unavailable, "Hearthgate cannot store the run, so nothing was started.").WithHint("The owner should check for a full disk.").WithCause(err)
	}

	m.seen = seen{}
	err := m.world.Open(ctx, leg)
	if m.run.DoubtUntil = time.Now().Add(doubt); !fault.Is(err, fault.OutcomeUnknown) {
		m.run.DoubtUntil = time.Time{}
	}
	if err == nil {
		m.note(ctx)
		return nil
	}
	// A start is never retried. One that reports an error may have opened the zone all the same.
	if m.run.Queue, m.run.Ending = nil, "start_failed"; before.Phase == Paused {
		m.run.Queue, m.run.Holds, m.run.Ending = before.Queue, true, ""
	}
	m.beginStop(ctx, Failed)
	failure := *fault.From(err)
	failure.Hint = "The zone is being stopped, in case it did open. get_sprinkler_command_status tells when that is done."
	return &failure
}

// Pause keeps what is left of the zone, and the queue.
func (m *machine) Pause(ctx context.Context) error {
	return m.command(ctx, "pause", func(ctx context.Context) error {
		switch left := int(time.Until(m.run.Deadline).Round(time.Second).Seconds()); {
		case m.run.Phase == Running:
			if m.run.Holds = true; left > 0 {
				m.run.Queue = append([]Leg{{m.run.Current.Zone, left}}, m.run.Queue...)
			}
			m.beginStop(ctx, WasPaused)
		case m.run.Phase == Stopping && len(m.run.Queue) > 0 && !m.run.Holds:
			m.run.Holds = true
		default:
			return m.errPhase("pause")
		}
		return nil
	})
}

// Resume goes on with the queue.
func (m *machine) Resume(ctx context.Context) error {
	return m.command(ctx, "resume", func(ctx context.Context) error {
		switch {
		case m.run.Phase == Paused:
			return m.open(ctx, m.run, m.run.Queue[:1])
		case m.run.Phase == Stopping && m.run.Holds && m.run.Why != Failed:
			m.run.Holds = false // it goes on once the zone is closed
			return nil
		}
		return m.errPhase("resume")
	})
}

// Skip gives up the current zone. A paused run stays paused.
func (m *machine) Skip(ctx context.Context) error {
	return m.command(ctx, "skip", func(ctx context.Context) error {
		switch {
		case m.run.Phase == Running:
			m.beginStop(ctx, Skipped)
		case m.run.Phase == Paused, m.run.Phase == Stopping && m.run.Holds && len(m.run.Queue) > 0:
			if m.run.Queue = m.run.Queue[1:]; len(m.run.Queue) == 0 && m.run.Phase == Paused {
				m.run.Phase = Idle
			}
		default:
			return m.errPhase("skip a zone")
		}
		return nil
	})
}

// Stop drops the queue, and then stops the zone. It goes on trying if that fails.
func (m *machine) Stop(ctx context.Context) {
	_ = m.command(ctx, "stop", func(ctx context.Context) error {
		switch m.run.Queue, m.run.Holds = nil, false; m.run.Phase {
		case Running:
			m.beginStop(ctx, Stopped)
		case Stopping:
			m.note(ctx)
			m.sendStop(ctx)
		default:
			m.run.Phase = Idle
		}
		return nil
	})
}

// Drop takes some zones out of the queue.
func (m *machine) Drop(ctx context.Context, drops func(Zone) bool) {
	_ = m.command(ctx, "stop", func(context.Context) error {
		m.run.Queue = slices.DeleteFunc(slices.Clone(m.run.Queue), func(leg Leg) bool { return drops(leg.Zone) })
		if len(m.run.Queue) == 0 && m.run.Phase == Paused {
			m.run.Phase = Idle
		}
		return nil
	})
}

// Forget gives up on a zone that the owner has taken away.
func (m *machine) Forget(ctx context.Context, kept []Zone) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.run.Phase == Stopping && !slices.ContainsFunc(kept, func(z Zone) bool { return z.Key == m.run.Current.Zone.Key }) {
		m.run.Phase, m.run.Queue = Idle, nil
		m.note(ctx)
	}
}

// Drive moves the run on until ctx ends.
func (m *machine) Drive(ctx context.Context) {
	for ctx.Err() == nil {
		m.mu.Lock()
		rest := m.step(ctx)
		m.mu.Unlock()
		select {
		case <-time.After(rest):
		case <-m.wake:
		case <-ctx.Done():
		}
	}
}
