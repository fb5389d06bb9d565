package diagnostics

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"hearthgate/pkg/corelog"
	"hearthgate/pkg/hass"
)

// Core drops its sockets before it announces that it stops, so the loss of one looks the same after a
// restart, a crash and a pulled cable. Its logbook tells them apart afterwards: it has each start, and each stop that was in order.

// gap is a stretch in which we did not hear Core.
type gap struct {
	From time.Time `json:"from"`
	// Seen is when we found Core missing. It is zero if only we were away.
	Seen time.Time `json:"seen,omitzero"`
	// Symptom is set where Core was there, and of no use.
	Symptom Cause `json:"symptom,omitempty"`
}

const (
	look = 500 * time.Millisecond
	// commitWait is how long the recorder may take to show a start.
	commitWait = 35 * time.Second
	// slack allows for two clocks, and for a stop that began before the socket closed.
	slack = 2 * time.Second
)

var absences = []error{hass.ErrUnreachable, hass.ErrGateway, hass.ErrBadPath, hass.ErrCertificate, hass.ErrBanned, hass.ErrBadToken, hass.ErrDropped, hass.ErrLost, hass.ErrStalled, hass.ErrTimeout}

func (e *Engine) watchCore(ctx context.Context) {
	var lastUp time.Time
	var explaining func() (done bool)
	for wait(ctx, look) {
		e.mu.Lock()
		open := e.state.Gap
		e.mu.Unlock()
		stale := e.Mirror.Stale()
		if stale == nil {
			if open != nil || lastUp.IsZero() {
				explaining = e.closeGap(ctx)
			}
			if lastUp = time.Now(); explaining != nil && explaining() {
				explaining = nil
			}
			continue
		}
		isLoading := lastUp.IsZero() && !slices.ContainsFunc(absences, func(absence error) bool { return errors.Is(stale.Why, absence) })
		symptom := map[bool]Cause{true: TokenRefused}[errors.Is(stale.Why, hass.ErrBadToken)]
		if isLoading || open != nil && !open.Seen.IsZero() && (symptom == "" || open.Symptom == symptom) {
			continue
		}
		next := gap{From: latest(stale.Since, lastUp), Symptom: symptom}
		if errors.Is(stale.Why, hass.ErrStalled) {
			next.From, next.Symptom = stale.Since, Stalled
		}
		if next.Seen = next.From; open != nil {
			next.From, next.Seen = open.From, map[bool]time.Time{true: next.Seen, false: open.Seen}[open.Seen.IsZero()]
		}
		e.put(ctx, Event{Kind: CoreDown, Start: next.Seen, Cause: orUnknown(next.Symptom), Evidence: []string{"connection"}})
		e.change(ctx, func(s *state) { s.Gap = &next })
	}
}

func latest(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

func orUnknown(cause Cause) Cause { return map[bool]Cause{true: Unknown, false: cause}[cause == ""] }

var versionForm = regexp.MustCompile(`^20\d\d\.\d\d?\.\d\d?(b\d\d?|\.dev\d{0,12})?$`)

// CoreVersion is blank unless it is known, and looks like one.
func (e *Engine) CoreVersion() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.state.CoreVersion
}

// closeGap ends the gap now that Core is back. It gives what to call until the logbook has had its say.
func (e *Engine) closeGap(ctx context.Context) (explain func() bool) {
	v, err := e.Mirror.View(ctx)
	if err != nil {
		return nil
	}
	var g *gap
	var isUpdated bool
	back, version := time.Now(), versionForm.FindString(v.Config().Version)
	e.change(ctx, func(s *state) {
		g, isUpdated = s.Gap, s.CoreVersion != "" && version != "" && s.CoreVersion != version
		s.Gap, s.CoreVersion = nil, version
	})
	if g == nil {
		return nil
	}
	seen := Event{Kind: CoreDown, Start: g.Seen, End: back, Cause: orUnknown(g.Symptom), Evidence: []string{"connection"}}
	if !g.Seen.IsZero() {
		e.put(ctx, seen)
	}
	next := back
	return func() bool {
		if time.Now().Before(next) {
			return false
		}
		isLast := time.Since(back) >= commitWait
		next = time.Now().Add(min(max(look, 2*time.Since(back)), time.Until(back.Add(commitWait))))
		reading, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		marks, err := corelog.Read(reading, e.Core, latest(g.From.Add(-slack), back.Add(-Kept)), back.Add(slack))
		outages := outagesOf(*g, back, marks, isUpdated)
		for _, outage := range outages {
			e.put(ctx, outage)
		}
		if len(outages) == 0 && isLast && err == nil && !g.Seen.IsZero() && g.Symptom == "" {
			seen.Cause, seen.Inferred, seen.Evidence = ConnectionLost, true, append(seen.Evidence, "no_start_in_logbook")
			e.put(ctx, seen)
		}
		// A long stretch is too costly to read again for its last seconds, unless Core was seen to be away.
		return isLast || len(outages) > 0 || hass.IsRefusal(err) || g.Seen.IsZero() && back.Sub(g.From) > time.Hour
	}
}

// outagesOf gives an outage for each start of Core in a gap.
func outagesOf(g gap, back time.Time, marks []corelog.Mark, isUpdated bool) (outages []Event) {
	crashed := func(since time.Time) Event {
		return Event{Kind: CoreDown, Start: since, Cause: Crash, Inferred: true, Evidence: []string{"start_in_logbook", "no_stop_in_logbook"}}
	}
	next := crashed(g.From)
	for _, m := range marks {
		switch {
		case !m.IsStart:
			next = Event{Kind: CoreDown, Start: m.At, Cause: CleanRestart, Evidence: []string{"start_in_logbook", "stop_in_logbook"}}
		case m.At.After(g.From): // an earlier one ended the gap before
			next.End = m.At
			outages, next = append(outages, next), crashed(m.At)
		}
	}
	if len(outages) == 0 {
		return nil
	}
	last := &outages[len(outages)-1]
	if isUpdated && last.Cause == CleanRestart {
		last.Cause, last.Evidence = Update, append(last.Evidence, "version_changed")
	}
	if g.Seen.IsZero() {
		return outages
	}
	// Core was of use only when it had finished starting.
	last.End = back
	seen := &outages[slices.IndexFunc(outages, func(o Event) bool { return !o.End.Before(g.Seen) })]
	if seen.Evidence = append(seen.Evidence, "connection"); seen.Start.After(g.Seen) {
		seen.Start = g.Seen
	}
	if seen.key = g.Seen; g.Symptom == Stalled {
		seen.Evidence = append(seen.Evidence, "stalled_first")
	}
	return outages
}
