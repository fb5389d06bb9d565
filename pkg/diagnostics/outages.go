package diagnostics

import (
	"cmp"
	"slices"
	"time"

	"hearthgate/pkg/corelog"
)

// Core drops its sockets before it announces that it stops, so the loss of one looks the same after a
// restart, a crash and a pulled cable. Its logbook tells them apart afterwards: it has each start, and each stop that was in order.

// gap is a stretch in which we did not hear Core.
type gap struct {
	From time.Time `json:"from"`
	// Seen is when we found Core missing. It is zero if only we were away.
	Seen time.Time `json:"seen,omitzero"`
	Back time.Time `json:"back,omitzero"`
	// Symptom is set where Core went silent, or refused us.
	Symptom Cause `json:"symptom,omitempty"`
	// Starting is set if we saw Core start or stop, and Updated if it came back as another version.
	Starting bool `json:"starting,omitempty"`
	Updated  bool `json:"updated,omitempty"`
	// Unwatched is set if we were ourselves away for long, after Seen.
	Unwatched bool `json:"unwatched,omitempty"`
}

const (
	// A restart explains this much of an absence before its stop, and after its start.
	stopLead, startLag = time.Minute, 5 * time.Minute
	// startUnknown is the evidence of an outage that began at some time after its Start.
	startUnknown = "start_not_seen"
)

// unexplained is a part of the gap of which we know only what we saw.
func (g gap) unexplained(from, to time.Time) Event {
	// A hang and a pulled cable are equally silent.
	return Event{Kind: CoreDown, Start: from, End: to, Cause: cmp.Or(g.Symptom, Unknown), Inferred: g.Symptom == Stalled, Evidence: []string{"connection"}}
}

// restarts gives an outage for each start of Core in the gap. The marks may begin before it.
func (g gap) restarts(marks []corelog.Mark) (outages []Event) {
	crashed := func(since time.Time) Event {
		return Event{Kind: CoreDown, Start: since, Cause: Crash, Inferred: true, Evidence: []string{"start_in_logbook", "no_stop_in_logbook"}}
	}
	next := crashed(g.From)
	for _, m := range marks {
		switch {
		case !m.IsStart:
			next = Event{Kind: CoreDown, Start: m.At, Cause: CleanRestart, Evidence: []string{"start_in_logbook", "stop_in_logbook"}}
		case m.At.After(g.From):
			wasWatched := !g.Seen.IsZero() && !next.Start.Before(g.Seen) && g.Symptom != TokenRefused
			if next.End = m.At; next.Cause == Crash && !wasWatched && next.End.Sub(next.Start) > startLag {
				next.Evidence = append(next.Evidence, startUnknown)
			}
			outages, next = append(outages, next), crashed(m.At)
		default: // it ended the gap before
			next = crashed(g.From)
		}
	}
	if last := len(outages) - 1; last >= 0 && g.Updated && outages[last].Cause == CleanRestart {
		outages[last].Cause, outages[last].Evidence = Update, append(outages[last].Evidence, "version_changed")
	}
	return outages
}

// outages joins the restarts with the absence that we saw. What no restart explains stays an event of its own.
func (g gap) outages(restarts []Event) (all []Event) {
	if g.Seen.IsZero() {
		return restarts
	}
	explained, key := g.Seen, g.Seen // the event that was noted meanwhile is under that key
	for i, o := range restarts {
		if i == len(restarts)-1 && g.Back.Sub(o.End) <= startLag { // Core was of use only when it had finished starting
			o.End = g.Back
		}
		if !o.End.Before(g.Seen) && !o.IsVague() {
			if o.Start.Sub(explained) > stopLead {
				all, key = append(all, g.unexplained(explained, o.Start)), time.Time{}
			} else if o.Start.After(explained) {
				o.Start = explained
			}
			if o.Evidence = append(o.Evidence, "connection"); g.Symptom == Stalled {
				o.Evidence = append(o.Evidence, "stalled_first")
			}
			o.key, key, explained = key, time.Time{}, o.End
		}
		all = append(all, o)
	}
	if explained.Before(g.Back) && !g.Unwatched || !key.IsZero() {
		all = append(all, g.unexplained(explained, g.Back))
	}
	return all
}

// keptRunning is true if nothing hints at a restart, or at any other cause.
func (g gap) keptRunning(marks []corelog.Mark) bool {
	isStopped := len(marks) > 0 && !marks[len(marks)-1].IsStart
	return !g.Seen.IsZero() && g.Symptom == "" && !g.Starting && !g.Updated && !isStopped
}

// IsVague is true of an outage that may have begun long after its Start.
func (e Event) IsVague() bool { return slices.Contains(e.Evidence, startUnknown) }
