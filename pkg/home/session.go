package home

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	fastjson "github.com/segmentio/encoding/json"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/hass"
)

const (
	loadTimeout = 2 * time.Minute
	// Only an administrator may subscribe to the end of start-up, so it is polled.
	startPoll = 250 * time.Millisecond
	// refusalRetry is how often a part that Core refuses to give, or to announce, is asked for.
	refusalRetry = 30 * time.Second
)

// session is the mirror's work on one connection. The Mirror's lock guards its fields.
type session struct {
	mirror *Mirror
	conn   *hass.Conn
	wake   chan struct{}
	broken chan error

	nextPoll time.Time // Follow's goroutine alone uses it

	loaded      bool
	dirty       [partCount]bool
	dirtyIDs    map[string]struct{} // single entries of the entity registry
	unannounced [partCount]bool
	announced   int // changes that Core has told of
	fetched     int // how many of those the mirror shows
}

type follower struct{ *Mirror }

func (m follower) Follow(ctx context.Context, conn *hass.Conn) error {
	s := &session{mirror: m.Mirror, conn: conn, wake: make(chan struct{}, 1), broken: make(chan error, 1), dirtyIDs: map[string]struct{}{}}
	m.update(func() {
		m.session, m.outage = s, errLoading
		m.states.hold()
		for id := range m.unsettled {
			m.unsettled[id] = 0
		}
	})
	if err := s.subscribe(ctx); err != nil {
		return err
	}
	for {
		started := time.Now()
		if err := s.refresh(ctx); err != nil {
			return err
		}
		// A storm of changes gets at most a quarter of Core's time.
		if err := s.idle(ctx, min(3*time.Since(started), time.Second)); err != nil {
			return err
		}
	}
}

func (m follower) Lost(err error) {
	why := fault.From(err)
	var repeated bool
	m.update(func() {
		if m.outage == nil {
			m.outageFrom = m.session.conn.LastHeard()
		}
		if m.session == nil || !m.session.loaded {
			m.failures++
		}
		repeated = m.logged == why.Message
		m.session, m.outage, m.logged = nil, why, why.Message
	})
	if !repeated {
		m.log.Warn(why.Message+" "+why.Hint, "cause", err)
	}
}

// subscribe comes before any fetch, so that no change falls between the two.
func (s *session) subscribe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	for eventType, hear := range s.mirror.listeners {
		if err := s.conn.Subscribe(ctx, events(eventType)[0], hear); err != nil && !hass.IsRefusal(err) {
			return err
		}
	}
	for part := range partCount {
		unannounced := sources[part].changes == nil
		for _, command := range sources[part].changes {
			err := s.conn.Subscribe(ctx, command, func(event json.RawMessage) { s.onChange(part, event) })
			if err != nil && !hass.IsRefusal(err) {
				return err
			}
			unannounced = unannounced || err != nil
		}
		s.mirror.update(func() { s.dirty[part], s.unannounced[part] = true, unannounced })
	}
	err := s.conn.Subscribe(ctx, hass.Command{"type": "subscribe_entities"}, s.onStates)
	if hass.IsRefusal(err) {
		return fault.New(fault.Unavailable, "Home Assistant refuses to send its states.").
			WithHint("The owner should check the rights of Hearthgate's user.").WithCause(err)
	}
	return err
}

func (s *session) onStates(raw json.RawMessage) {
	var event stateEvent
	if err := fastjson.Unmarshal(raw, &event); err != nil {
		// Skipping a diff would leave the mirror wrong for good, so start afresh.
		select {
		case s.broken <- fault.New(fault.Unavailable, "Home Assistant sent states that Hearthgate cannot read.").WithCause(err):
		default:
		}
		return
	}
	s.mirror.update(func() {
		for id := range event.Added {
			if s.mirror.states.cells[id] == nil && (s.announced > s.fetched || !s.loaded) {
				s.mirror.unsettled[id] = s.announced
			}
		}
		if s.mirror.states.apply(event) {
			s.mirror.shape++
		}
	})
}

func (s *session) onChange(part Part, raw json.RawMessage) {
	var event struct {
		Data struct {
			ID    string `json:"entity_id"`
			OldID string `json:"old_entity_id"`
		} `json:"data"`
	}
	oneEntry := part == PartEntries && json.Unmarshal(raw, &event) == nil && event.Data.ID != ""
	s.mirror.update(func() {
		s.announced++
		if !oneEntry {
			s.dirty[part] = true
			return
		}
		s.dirtyIDs[event.Data.ID] = struct{}{}
		if event.Data.OldID != "" {
			s.dirtyIDs[event.Data.OldID] = struct{}{}
		}
	})
	s.nudge()
}

func (s *session) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// idle rests, then waits until there is something to fetch.
func (s *session) idle(ctx context.Context, rest time.Duration) error {
	var polled []Part
	interval := refusalRetry
	s.mirror.update(func() {
		for part := range partCount {
			if s.unannounced[part] || s.mirror.registries.refused[part] != nil {
				polled = append(polled, part)
			}
		}
		if s.mirror.outage != nil {
			polled, interval = []Part{PartConfig}, startPoll
		}
	})
	if s.nextPoll.IsZero() {
		s.nextPoll = time.Now().Add(interval)
	}
	if err := s.sleep(ctx, rest, nil); err != nil {
		return err
	}
	if err := s.sleep(ctx, time.Until(s.nextPoll), s.wake); err != nil {
		return err
	}
	if !time.Now().Before(s.nextPoll) {
		s.nextPoll = time.Time{}
		s.mirror.update(func() {
			for _, part := range polled {
				s.dirty[part] = true
			}
		})
	}
	return nil
}

func (s *session) sleep(ctx context.Context, pause time.Duration, wake <-chan struct{}) error {
	select {
	case <-time.After(pause):
	case <-wake:
	case <-ctx.Done():
		return ctx.Err()
	case <-s.conn.Done():
		return s.conn.Err()
	case err := <-s.broken:
		return err
	}
	return nil
}

// refresh fetches what has changed, and publishes it.
func (s *session) refresh(ctx context.Context) error {
	m := s.mirror
	var (
		next      registries
		dirty     [partCount]bool
		ids       []string
		announced int
	)
	m.update(func() {
		if m.registries != nil {
			next = *m.registries
		}
		dirty, ids, announced = s.dirty, slices.Collect(maps.Keys(s.dirtyIDs)), s.announced
		s.dirty = [partCount]bool{}
		clear(s.dirtyIDs)
		dirty[PartExposure] = dirty[PartExposure] && m.followsExposure
	})
	if err := s.fetch(ctx, &next, dirty, ids); err != nil {
		return err
	}
	if len(s.broken) > 0 {
		return <-s.broken
	}

	var recovered bool
	m.update(func() {
		unsettled := len(m.unsettled)
		maps.DeleteFunc(m.unsettled, func(_ string, awaited int) bool { return awaited <= announced })
		reshaped := len(ids) > 0 || slices.Contains(dirty[PartEntries:PartExposure], true) || len(m.unsettled) < unsettled
		if reshaped || dirty[PartExposure] && !maps.Equal(m.registries.exposed, next.exposed) {
			m.shape++
		}
		m.registries, s.loaded, s.fetched = &next, true, announced
		if why := next.notReady(); why != nil {
			if m.outage == nil {
				m.outageFrom = time.Now()
			}
			m.outage = why
		} else if m.outage != nil {
			m.states.release()
			m.shape++
			m.outage, m.logged, recovered = nil, "", true
		}
	})
	if recovered {
		m.log.Info("Connected to Home Assistant.", "version", next.config.Version)
	}
	return nil
}

func (r *registries) notReady() *fault.Error {
	switch known := r.refused[PartConfig] == nil; {
	case !known:
		return nil // there is no telling, and the states are still good
	case r.config.RecoveryMode:
		return errRecovery
	case r.config.State != "RUNNING":
		return ErrStarting
	}
	return nil
}

// fetch loads the dirty parts side by side. A part that Core refuses is recorded, and is no error.
func (s *session) fetch(ctx context.Context, next *registries, dirty [partCount]bool, ids []string) error {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	var failures [partCount]error
	var fetches sync.WaitGroup
	for part := range partCount {
		fetch := sources[part].fetch
		if !dirty[part] {
			if part != PartEntries || len(ids) == 0 || next.refused[part] != nil {
				continue
			}
			fetch = func(ctx context.Context, conn *hass.Conn, into *registries) error {
				return refetchEntries(ctx, conn, into, ids)
			}
		}
		fetches.Go(func() {
			err := fetch(ctx, s.conn, next)
			if !hass.IsRefusal(err) {
				failures[part], next.refused[part] = err, nil
				return
			}
			message := fmt.Sprintf("Home Assistant would not give its %s.", sources[part].name)
			if next.refused[part] == nil {
				s.mirror.log.Warn(message, "cause", err)
			}
			next.refused[part] = fault.New(fault.Unavailable, "%s", message).
				WithHint("Hearthgate's user may lack the right to it. Everything else still works.")
		})
	}
	fetches.Wait()
	return errors.Join(failures[:]...)
}
