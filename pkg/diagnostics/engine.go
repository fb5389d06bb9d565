// Package diagnostics keeps a ledger of what went wrong with a home, and what that rests on.
//
// No text from outside is stored or passed on. Each source is reduced to numbers, times and words from closed lists.
package diagnostics

import (
	"context"
	"database/sql"
	"log/slog"
	"sync"
	"time"

	"hearthgate/pkg/buildinfo"
	"hearthgate/pkg/control"
	"hearthgate/pkg/diagnostics/capability"
	"hearthgate/pkg/diagnostics/host"
	"hearthgate/pkg/diagnostics/lan"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/store"
)

// Parts is what an Engine works with.
type Parts struct {
	Core   *hass.Client
	Mirror *home.Mirror
	DB     *sql.DB
	Vault  *store.Vault
	Log    *slog.Logger
	// ReadHost gives the host's latest readings, the oldest first. HostSource is "supervisor" or "collector".
	ReadHost   func(context.Context) ([]control.Host, error)
	HostSource string
	DataDir    string
	Settings   func() control.Settings
	Network    Network
}

// Engine watches the home's infrastructure.
type Engine struct {
	Parts
	Capabilities *capability.Sync
	LAN          *lan.Prober

	events  store.Records[Event]
	samples store.Records[Sample]
	stored  store.Value[state]
	started time.Time

	mu     sync.Mutex
	state  state
	failed bool // the last write to the ledger

	probing  sync.Mutex
	routes   []Route
	probedAt time.Time
}

// state is what must outlast a restart.
type state struct {
	Version string `json:"version"`
	// Alive is when we last ran, and Stopped is set if we then stopped in order.
	Alive   time.Time `json:"alive"`
	Stopped bool      `json:"stopped"`
	// Since is when the ledger began.
	Since       time.Time `json:"since"`
	CoreVersion string    `json:"core_version"`
	// Gap is the stretch without Core that lasts. Unexplained has those that wait for the logbook.
	Gap         *gap           `json:"gap"`
	Unexplained []gap          `json:"unexplained"`
	Host        control.Host   `json:"host"`
	Open        map[Kind]Event `json:"open"`
}

// New prepares an engine. It then needs Run.
func New(ctx context.Context, parts Parts) (e *Engine, err error) {
	e = &Engine{
		Parts: parts, started: time.Now(), stored: store.Value[state]{DB: parts.DB, Key: "diagnostics"},
		events:  store.Records[Event]{DB: parts.DB, Kind: "diagnostic_event", Keep: Kept, Most: mostEvents},
		samples: store.Records[Sample]{DB: parts.DB, Kind: "diagnostic_sample", Keep: Kept, Most: mostSamples},
	}
	if e.state, err = e.stored.Load(ctx); err != nil {
		return nil, err
	}
	if e.state.Open == nil {
		e.state.Open = map[Kind]Event{}
	}
	if e.LAN, err = lan.New(ctx, parts.DB, parts.Vault.Hash, parts.Network.dial); err != nil {
		return nil, err
	}
	e.Capabilities, err = capability.New(ctx, parts.DB, parts.Mirror, func(by string) {
		e.put(ctx, Event{Kind: BaselineMoved, Start: time.Now(), End: time.Now(), Evidence: []string{by}})
	})
	if err == nil {
		e.change(ctx, func(s *state) { e.noteOwnStart(ctx, s) })
	}
	return e, err
}

func (e *Engine) noteOwnStart(ctx context.Context, s *state) {
	if s.Since.IsZero() {
		s.Since = e.started
	} else if s.Alive.Before(e.started) {
		down := Event{Kind: ServerDown, Start: s.Alive, End: e.started, Cause: Crash, Inferred: true, Evidence: []string{"no_stop_recorded"}}
		if s.Stopped {
			down.Cause, down.Inferred, down.Evidence = CleanRestart, false, []string{"stop_recorded"}
		}
		if s.Stopped && s.Version != buildinfo.Version {
			down.Cause, down.Evidence = Update, append(down.Evidence, "version_changed")
		}
		if e.put(ctx, down); s.Gap == nil {
			s.Gap = &gap{From: s.Alive}
		} else if !s.Gap.Seen.IsZero() && e.started.Sub(s.Alive) > startLag {
			s.Gap.Unwatched = true
		}
	}
	s.Version, s.Stopped = buildinfo.Version, false
}

// change stores the state as edit leaves it.
func (e *Engine) change(ctx context.Context, edit func(*state)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	edit(&e.state)
	e.state.Alive = time.Now()
	e.failed = e.stored.Save(ctx, e.state) != nil
}

func (e *Engine) logFailure(err error) {
	if err != nil {
		e.Log.Debug("Diagnostics could not keep a record.", "cause", err)
	}
}

// setCondition opens an event when something starts to hold, and ends it when that stops.
func (e *Engine) setCondition(ctx context.Context, s *state, kind Kind, holds bool, at time.Time, evidence string) {
	switch event, isOpen := s.Open[kind]; {
	case holds && (!isOpen || at.Sub(event.Start) > Kept/2):
		// One that lasts is begun anew, or it would age out of the ledger.
		if isOpen {
			event.End = at
			e.put(ctx, event)
		}
		s.Open[kind] = Event{Kind: kind, Start: at, Evidence: []string{evidence}}
		e.put(ctx, s.Open[kind])
	case !holds && isOpen:
		event.End = at
		delete(s.Open, kind)
		e.put(ctx, event)
	}
}

const routesEvery = 5 * time.Minute

// Run works until ctx ends.
func (e *Engine) Run(ctx context.Context) {
	var workers sync.WaitGroup
	every := func(pause time.Duration, do func()) {
		workers.Go(func() {
			for wait(ctx, pause) {
				do()
			}
		})
	}
	workers.Go(func() { e.Capabilities.Run(ctx) })
	workers.Go(func() { e.watchCore(ctx) })
	every(host.Every, func() { e.Sample(ctx) })
	every(routesEvery, func() { e.Routes(ctx) })
	e.Sample(ctx)
	workers.Wait()
}

// NoteStop records that the server is stopping in order.
func (e *Engine) NoteStop(ctx context.Context) { e.change(ctx, func(s *state) { s.Stopped = true }) }

func wait(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
