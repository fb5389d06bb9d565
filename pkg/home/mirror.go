// Package home mirrors a Home Assistant home in memory, and finds things in it.
//
// The Mirror follows Core by subscription. Readers take a View: a catalog of
// what exists and how it is related, which is rebuilt only when that changes,
// and whose entities point at their live states. So a read costs Core nothing,
// and a state change costs one pointer swap.
package home

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"sync"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/hass"
)

// How long callers wait for the mirror before they are answered from what it has.
const (
	firstLoadWait    = 10 * time.Second
	reconnectWait    = 4 * time.Second
	readRefreshWait  = 250 * time.Millisecond
	writeRefreshWait = 2 * time.Second
	// watchRest is the least time between two checks of Watch.
	watchRest = 10 * time.Millisecond
)

var (
	errLoading = fault.New(fault.Unavailable, "Hearthgate is loading the home from Home Assistant.").WithHint("Try again shortly.")
	// ErrStarting is why the mirror is stale while Core is not yet, or no longer, running.
	ErrStarting = fault.New(fault.Unavailable, "Home Assistant is starting or stopping, and not all of the home is loaded.").
			WithHint("Try again shortly.")
	errRecovery = fault.New(fault.Unavailable, "Home Assistant is in recovery mode, with its integrations off.").
			WithHint("The owner should look at Home Assistant's log.")
)

// Mirror is the home as Core last described it.
type Mirror struct {
	client *hass.Client
	log    *slog.Logger

	mu         sync.Mutex
	changed    chan struct{} // closed on any change; nil while nobody waits
	states     stateTable
	registries *registries // nil until the first load
	shape      int         // counts changes that outdate the catalog
	session    *session    // nil while disconnected
	outage     *fault.Error
	outageFrom time.Time
	logged     string // the last outage logged, so that retries stay quiet
	failures   int    // attempts that never got as far as a load

	// unsettled holds each entity that appeared while a change of the registry was on its way, with the count to wait for.
	unsettled       map[string]int
	followsExposure bool
	listeners       map[string]func(json.RawMessage)

	catalogMu sync.Mutex
	catalog   *catalog
}

// NewMirror makes a mirror, which is empty until Run has connected.
func NewMirror(client *hass.Client, log *slog.Logger) *Mirror {
	return &Mirror{
		client: client, log: log, states: stateTable{cells: map[string]*cell{}}, outage: errLoading, outageFrom: time.Now(),
		unsettled: map[string]int{}, listeners: map[string]func(json.RawMessage){},
	}
}

// Listen passes each event of one type to hear, which must not block. Call it before Run.
func (m *Mirror) Listen(eventType string, hear func(json.RawMessage)) { m.listeners[eventType] = hear }

// FollowExposure says whether View.Exposed is needed. Core does not announce the
// exposure of an entity that has no registry entry, so that takes polling.
func (m *Mirror) FollowExposure(follow bool) {
	m.update(func() {
		if s := m.session; s != nil && follow && !m.followsExposure {
			s.dirty[PartExposure] = true
			s.announced++
			s.nudge()
		}
		m.followsExposure = follow
	})
}

// Refetch asks Core for a part again, though it has announced no change.
func (m *Mirror) Refetch(part Part) {
	m.update(func() {
		if s := m.session; s != nil {
			s.dirty[part] = true
			s.announced++
			s.nudge()
		}
	})
}

// Run keeps the mirror current until ctx ends.
func (m *Mirror) Run(ctx context.Context) { m.client.Run(ctx, follower{m}) }

// Stale says why a view may be out of date, and since when.
type Stale struct {
	Why   *fault.Error
	Since time.Time
}

// Stale is nil while the mirror is current.
func (m *Mirror) Stale() *Stale {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.stale()
}

func (m *Mirror) stale() *Stale {
	switch s := m.session; {
	case m.outage != nil:
		return &Stale{m.outage, m.outageFrom}
	case s.conn.Err() != nil:
		return &Stale{fault.From(s.conn.Err()), s.conn.LastHeard()}
	case s.conn.Stalled():
		return &Stale{hass.ErrStalled, s.conn.LastHeard()}
	}
	return nil
}

// View is for reading. During an outage it answers at once with what was last
// known, marked stale. It fails only if nothing was ever loaded.
func (m *Mirror) View(ctx context.Context) (*View, error) {
	m.wait(ctx, firstLoadWait, func() bool { return m.registries != nil || m.failures > 0 && m.session == nil })
	m.catchUp(ctx, readRefreshWait)
	view, err := m.view()
	if err != nil || view.Stale != nil {
		m.client.Hurry()
	}
	return view, err
}

// Current is for deciding on a write: its view is never stale. If the
// connection is down it tries once to bring it back.
func (m *Mirror) Current(ctx context.Context) (*View, error) {
	failures := -1
	m.wait(ctx, reconnectWait, func() bool {
		stale := m.stale()
		if stale == nil || errors.Is(stale.Why, hass.ErrBadToken) {
			return true
		}
		if failures < 0 {
			failures = m.failures
			m.client.Hurry()
		}
		s := m.session
		waitingIsFutile := s != nil && s.conn.Err() == nil && (s.loaded || s.conn.Stalled())
		return waitingIsFutile || m.failures > failures
	})
	m.catchUp(ctx, writeRefreshWait)
	view, err := m.view()
	if err == nil && view.Stale != nil {
		return nil, view.Stale.Why
	}
	return view, err
}

// catchUp waits for registry changes that Core has already announced.
func (m *Mirror) catchUp(ctx context.Context, limit time.Duration) {
	announced := -1
	m.wait(ctx, limit, func() bool {
		if m.stale() != nil {
			return true
		}
		if announced < 0 {
			announced = m.session.announced
		}
		return m.session.fetched >= min(announced, m.session.announced)
	})
}

// Await returns when done is true, which it asks after each change, or when
// limit has passed or the connection is lost. done must be quick, and may read
// states but not call the Mirror.
func (m *Mirror) Await(ctx context.Context, limit time.Duration, done func() bool) {
	m.wait(ctx, limit, func() bool { return m.outage != nil || done() })
}

// Watch is Await for a check that needs the home as it then is, or that asks Core. It reports whether done became true.
func (m *Mirror) Watch(ctx context.Context, limit time.Duration, done func(*View) bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for {
		changed := m.unless(func() bool { return false })
		if v, err := m.View(ctx); err == nil && done(v) {
			return true
		}
		// A busy home changes all the time.
		for _, next := range []<-chan struct{}{changed, after(watchRest)} {
			select {
			case <-next:
			case <-ctx.Done():
				return false
			}
		}
	}
}

func after(pause time.Duration) <-chan struct{} {
	passed := make(chan struct{})
	time.AfterFunc(pause, func() { close(passed) })
	return passed
}

// wait calls done under the lock.
func (m *Mirror) wait(ctx context.Context, limit time.Duration, done func() bool) {
	changed := m.unless(done)
	if changed == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for ; changed != nil; changed = m.unless(done) {
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// unless returns a channel that closes at the next change, unless done is true already.
func (m *Mirror) unless(done func() bool) <-chan struct{} {
	m.mu.Lock()
	defer m.mu.Unlock()
	if done() {
		return nil
	}
	if m.changed == nil {
		m.changed = make(chan struct{})
	}
	return m.changed
}

// update runs change under the lock, and wakes whoever waits.
func (m *Mirror) update(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	if m.changed != nil {
		close(m.changed)
		m.changed = nil
	}
}

func (m *Mirror) view() (*View, error) {
	m.catalogMu.Lock()
	defer m.catalogMu.Unlock()

	m.mu.Lock()
	view := &View{registries: m.registries, Stale: m.stale()}
	var cells map[string]*cell
	var unsettled map[string]int
	shape := m.shape
	if view.registries != nil && (m.catalog == nil || m.catalog.shape != shape) {
		cells, unsettled = maps.Clone(m.states.cells), maps.Clone(m.unsettled)
	}
	m.mu.Unlock()

	if view.registries == nil {
		return nil, view.Stale.Why
	}
	if cells != nil { // built outside the lock, which the socket's reader needs
		m.catalog = newCatalog(shape, cells, unsettled, view.registries)
	}
	view.catalog = m.catalog
	return view, nil
}
