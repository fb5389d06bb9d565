package diagnostics

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"hearthgate/pkg/corelog"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
)

const (
	look = 500 * time.Millisecond
	// commitWait is how long the recorder may take to show a start.
	commitWait = 35 * time.Second
	// The logbook is read from earlier and to later than a gap, for Core's clock may differ from ours.
	lookBack, lookAhead = 2 * time.Minute, 2 * time.Second
	mostUnexplained     = 20
)

var absences = []error{hass.ErrUnreachable, hass.ErrGateway, hass.ErrBadPath, hass.ErrCertificate, hass.ErrBanned, hass.ErrBadToken, hass.ErrDropped, hass.ErrLost, hass.ErrStalled, hass.ErrTimeout}

func (e *Engine) watchCore(ctx context.Context) {
	var lastUp, nextReading time.Time
	for wait(ctx, look) {
		e.mu.Lock()
		open, unexplained := e.state.Gap, e.state.Unexplained
		e.mu.Unlock()
		if stale := e.Mirror.Stale(); stale != nil {
			e.noteAbsence(ctx, open, stale, lastUp)
			continue
		}
		if open != nil || lastUp.IsZero() {
			e.closeGap(ctx)
			nextReading = time.Time{}
		}
		if lastUp = time.Now(); len(unexplained) > 0 && lastUp.After(nextReading) {
			left := slices.DeleteFunc(slices.Clone(unexplained), func(g gap) bool { return e.explainGap(ctx, g) })
			if len(left) < len(unexplained) {
				e.change(ctx, func(s *state) {
					s.Unexplained = append(left, s.Unexplained[min(len(unexplained), len(s.Unexplained)):]...)
				})
			}
			nextReading = time.Now().Add(min(time.Since(unexplained[len(unexplained)-1].Back), commitWait/3))
		}
	}
}

func (e *Engine) noteAbsence(ctx context.Context, open *gap, stale *home.Stale, lastUp time.Time) {
	var g gap
	if open != nil {
		g = *open
	}
	isAbsent := !lastUp.IsZero() || slices.ContainsFunc(absences, func(absence error) bool { return errors.Is(stale.Why, absence) })
	switch {
	case g.Seen.IsZero() && !isAbsent: // we are only loading
		return
	case g.Seen.IsZero() && errors.Is(stale.Why, hass.ErrStalled):
		g.Seen, g.Symptom = stale.Since, Stalled
	case g.Seen.IsZero():
		g.Seen = latest(stale.Since, lastUp)
	case time.Since(g.Seen) > Kept/2: // it is begun anew, or it would age out of the ledger
		e.put(ctx, g.unexplained(g.Seen, time.Now()))
		g.From, g.Seen = time.Time{}, time.Now()
	}
	if g.From.IsZero() {
		g.From = g.Seen
	}
	if errors.Is(stale.Why, hass.ErrBadToken) {
		g.Symptom = TokenRefused
	}
	if g.Starting = g.Starting || errors.Is(stale.Why, home.ErrStarting); open == nil || g != *open {
		e.put(ctx, g.unexplained(g.Seen, time.Time{}))
		e.change(ctx, func(s *state) { s.Gap = &g })
	}
}

func latest(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

var versionForm = regexp.MustCompile(`^20\d\d\.\d\d?\.\d\d?(b\d\d?|\.dev\d{0,12})?$`)

// CoreVersion is blank unless it is known, and looks like one.
func (e *Engine) CoreVersion() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.state.CoreVersion
}

// closeGap ends the gap now that Core is back, and leaves it for the logbook to explain.
func (e *Engine) closeGap(ctx context.Context) {
	v, err := e.Mirror.View(ctx)
	if err != nil {
		return
	}
	version := versionForm.FindString(v.Config().Version)
	e.change(ctx, func(s *state) {
		if s.Gap != nil {
			g := *s.Gap
			g.Back, g.Updated = latest(g.Seen, time.Now()), s.CoreVersion != "" && version != "" && s.CoreVersion != version // the clock may have been set back
			if !g.Seen.IsZero() {
				e.put(ctx, g.unexplained(g.Seen, g.Back))
			}
			if len(s.Unexplained) < mostUnexplained {
				s.Unexplained = append(slices.Clone(s.Unexplained), g)
			}
		}
		s.Gap, s.CoreVersion = nil, version
	})
}

// explainGap reports whether the logbook has had its say.
func (e *Engine) explainGap(ctx context.Context, g gap) (done bool) {
	isLast := time.Since(g.Back).Abs() >= commitWait
	reading, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	marks, err := corelog.Read(reading, e.Core, latest(g.From.Add(-lookBack), g.Back.Add(-Kept)), g.Back.Add(lookAhead))
	if err != nil {
		return hass.IsRefusal(err) || isLast && e.Mirror.Stale() == nil && ctx.Err() == nil
	}
	if restarts := g.restarts(marks); len(restarts) > 0 {
		for _, outage := range g.outages(restarts) {
			e.put(ctx, outage)
		}
		return true
	}
	if isLast && g.keptRunning(marks) {
		e.put(ctx, Event{Kind: CoreDown, Start: g.Seen, End: g.Back, Cause: ConnectionLost, Inferred: true, Evidence: []string{"connection", "no_start_in_logbook"}})
	}
	// A long stretch is too costly to read again for its last seconds, unless Core was seen to be away.
	return isLast || g.Seen.IsZero() && g.Back.Sub(g.From) > time.Hour
}
