package irrigation

import (
	"cmp"
	"context"
	"time"
)

// step does what is due, and says how long to rest.
func (m *machine) step(ctx context.Context) time.Duration {
	switch now := time.Now(); m.run.Phase {
	case Running:
		m.watch(ctx, now)
	case Stopping:
		m.settle(ctx, now)
	case Paused:
		if now.Sub(m.run.Since) >= longestPause {
			m.end(ctx, "pause_expired")
		}
	default:
	}
	switch m.run.Phase {
	case Running:
		return min(look, time.Until(m.run.Deadline))
	case Stopping:
		return look / 4
	default:
		return time.Minute
	}
}

func (m *machine) flow(ctx context.Context) Flow {
	flow := m.world.Flow(m.run.Current.Zone)
	if flow == Open && (!m.run.SawOpen || !m.run.DoubtUntil.IsZero()) {
		m.run.SawOpen, m.run.DoubtUntil, m.shutSince = true, time.Time{}, time.Time{}
		m.note(ctx)
	}
	return flow
}

func (m *machine) watch(ctx context.Context, now time.Time) {
	if m.flow(ctx) != Shut {
		m.shutSince = time.Time{}
	} else if m.shutSince.IsZero() {
		m.shutSince = now
	}
	// Some controllers show the old state again for a few moments after a command.
	echoes := m.run.Current.Zone.Kind.Traits().Echoes
	patience := map[bool]time.Duration{true: 3 * gap, false: time.Second}[echoes]
	hasClosed := m.run.SawOpen && !m.shutSince.IsZero() && now.Sub(m.shutSince) >= patience && m.run.Deadline.Sub(m.shutSince) > gap
	neverOpened := !m.run.SawOpen && !echoes && !m.shutSince.IsZero() && m.bootedAt.Before(m.run.Began)
	switch isDue := !now.Before(m.run.Deadline); {
	case neverOpened && (isDue || now.Sub(m.shutSince) >= doubt):
		m.beginStop(ctx, NeverOpened)
	case isDue:
		m.beginStop(ctx, Completed)
	case hasClosed || m.wasHalted():
		// Whoever closed it would not want the next one opened.
		m.run.Queue, m.run.Ending = nil, "interrupted"
		m.beginStop(ctx, Interrupted)
	}
}

func (m *machine) wasHalted() bool {
	halt := m.world.LastHalt(m.run.Current.Zone)
	m.lastHalt = cmp.Or(m.lastHalt, halt)
	return halt != "" && halt != m.lastHalt
}

func (m *machine) beginStop(ctx context.Context, why Outcome) {
	m.flow(ctx)
	m.run.Phase, m.run.Why, m.run.Since = Stopping, why, time.Now()
	if why == Completed {
		m.run.Since = m.run.Deadline // we may have been dead since
	}
	m.note(ctx)
	m.sendStop(ctx)
}

func (m *machine) sendStop(ctx context.Context) {
	inDoubt := time.Now().Before(m.run.DoubtUntil)
	err := m.world.Close(ctx, m.run.Current.Zone)
	// Some clouds allow few calls a day.
	if m.nextStop = time.Now().Add(gap); time.Since(m.run.Since) > 2*doubt && err == nil {
		m.nextStop = time.Now().Add(time.Minute)
	}
	if err == nil && !inDoubt && m.run.StoppedAt.IsZero() {
		m.run.StoppedAt = time.Now()
		m.note(ctx)
	}
}

// closed says what it rests on that the zone is closed, or is "" if it may still be open.
func (m *machine) closed(flow Flow, now time.Time) Evidence {
	hardwareEnd, isTimed := m.run.hardwareEnd()
	switch {
	case now.Before(m.run.DoubtUntil):
	case flow == Shut && m.run.SawOpen && !m.run.Current.Zone.Kind.Traits().Echoes:
		return Reported
	case (flow == Shut || flow == Unreported) && !m.run.StoppedAt.IsZero() && now.Sub(m.run.StoppedAt) >= gap:
		return Inferred
	case isTimed && now.Sub(hardwareEnd) > map[bool]time.Duration{true: lateness, false: 2 * doubt}[flow == Open]:
		return Inferred // its own timer has long run out
	}
	return ""
}

func (m *machine) settle(ctx context.Context, now time.Time) {
	flow := m.flow(ctx)
	evidence := m.closed(flow, now)
	if m.overran = m.overran || flow == Open; evidence == "" {
		if (flow == Open || flow == Unknown || m.run.StoppedAt.IsZero()) && !now.Before(m.nextStop) {
			m.run.StoppedAt = time.Time{} // the gap runs from the stop that worked
			m.sendStop(ctx)
			m.alarmed = m.alarmed || m.run.IsStuck(now) && m.world.Alarm(ctx, m.run.Current.Zone)
		}
		return
	}

	if m.run.Closed = evidence; m.closedAt.IsZero() {
		m.closedAt = now
		m.world.Record(ctx, m.watering(now))
	}
	zone, goesOn := m.run.Current.Zone, len(m.run.Queue) > 0 && !m.run.Holds
	switch {
	case len(m.run.Queue) == 0:
		m.end(ctx, m.run.Ending)
	case m.run.Holds:
		m.run.Phase, m.run.Since, m.run.Holds = Paused, now, false
		m.note(ctx)
	case now.Sub(m.run.Since) > lateness:
		m.end(ctx, "late")
	case !now.Before(m.nextTry):
		m.advance(ctx, now)
	}
	// With less than a report, the cut-off is left to run out.
	if evidence == Reported && (!goesOn || !m.run.HasZone()) {
		m.world.Disarm(ctx, zone)
	}
}

// advance opens the next zone. One that stays unready is passed over, as it must not cost the others their water.
func (m *machine) advance(ctx context.Context, now time.Time) {
	began, next := m.run.Began, m.run.Queue[0]
	if m.open(ctx, m.run, m.run.Queue[:1]) == nil || !m.run.Began.Equal(began) {
		return
	}
	if m.nextTry = now.Add(time.Second); now.Sub(m.closedAt) < readyWait {
		return
	}
	m.world.Record(ctx, passedOver(next, m.run.ID, m.run.Source, now))
	m.run.Queue, m.run.Ending, m.nextTry = m.run.Queue[1:], "not_ready", now
	m.note(ctx)
}

func (m *machine) end(ctx context.Context, ending string) {
	m.run.Phase, m.run.Queue, m.run.Ending = Idle, nil, ending
	m.note(ctx)
}

func (m *machine) watering(now time.Time) Watering {
	r := m.run
	w := Watering{Zone: r.Current.Zone, RunID: r.ID, Source: r.Source, Start: r.Began, End: now, Commanded: r.Current.Seconds, Outcome: r.Why, Opened: Commanded, Closed: r.Closed}
	if r.SawOpen && !w.Zone.Kind.Traits().Echoes {
		w.Opened = Reported
	}
	hardwareEnd, isTimed := r.hardwareEnd()
	switch {
	case r.Why == Interrupted && !m.shutSince.IsZero():
		w.End = m.shutSince
	case r.Closed == Inferred && !r.StoppedAt.IsZero():
		w.End = r.StoppedAt
	}
	// It ended by its own timer, or by the cut-off while we were away.
	if w.End.After(hardwareEnd.Add(gap)) && (isTimed || m.bootedAt.After(hardwareEnd) && !m.overran) {
		w.End, w.Closed = hardwareEnd, Inferred
	}
	return w
}
