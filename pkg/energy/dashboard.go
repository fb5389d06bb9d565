package energy

import (
	"context"
	"slices"
	"sync"
	"time"

	"hearthgate/pkg/corelog"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

const (
	// firstLook is how far back a new bridge looks, and longestGap how much downtime is made up. The recorder seldom keeps more.
	firstLook  = 24 * time.Hour
	longestGap = 10 * 24 * time.Hour
	// replayPiece keeps one answer small for sensors that report each second.
	replayPiece = 3 * time.Hour
)

// WatchesExports is true if the dashboard has all that the detection needs.
func (s Sources) WatchesExports() bool {
	return len(s.GridPower) > 0 && s.GridPower[0] != "" && len(s.Batteries) > 0 && !slices.ContainsFunc(s.Batteries, func(b Battery) bool { return b.Level == "" || b.Power == "" })
}

func (b *Bridge) sampleDashboard(ctx context.Context, v *home.View) (err error) {
	if time.Since(b.sourcesRead) > sourcesLife {
		b.sourcesRead = time.Now()
		sources, err := ReadSources(ctx, Core{b.Core}, v)
		if err != nil {
			return err
		}
		b.sources = sources
	}
	if !b.sources.WatchesExports() && b.Settings().Provider == "" {
		return nil
	}
	now := time.Now().Truncate(sampleEvery)
	if last := b.progress.Detector.Last.At; b.sources.WatchesExports() && now.Sub(last) > 3*sampleEvery {
		if err := b.replay(ctx, v, last, now); err != nil {
			return err
		}
	}
	read := Live(v)
	err = b.take(ctx, b.sources.Sample(now, func(id string) *float64 {
		if IsBridged(id) { // we would only read ourselves
			return nil
		}
		return read(id)
	}), live, false)
	// The recorder has what lies between.
	if err == nil && time.Since(b.savedAt) > 15*time.Minute {
		err = b.save(ctx)
	}
	return err
}

// history has each sensor's states, from the one in force on.
type history map[string][]struct {
	State string  `json:"s"`
	At    float64 `json:"lu"`
}

// wasAway is true if Core was down at a moment. Before a crash, it is known to have run only up to the last state that it recorded.
func (h history) wasAway(marks []corelog.Mark, at time.Time) bool {
	next := slices.IndexFunc(marks, func(m corelog.Mark) bool { return m.At.After(at) })
	if next < 0 || !marks[next].IsStart {
		return false
	}
	started, isCrash := marks[next].At, true
	for _, earlier := range marks[:next] {
		isCrash = earlier.IsStart
	}
	for _, rows := range h {
		if isCrash && len(rows) > 1 && tool.FromSeconds(rows[1].At).Before(started) && rows[1].State != home.Unavailable {
			return false
		}
	}
	return true
}

// replay takes, from the recorder, the samples that we would have taken.
func (b *Bridge) replay(ctx context.Context, v *home.View, last, now time.Time) error {
	from := slices.MaxFunc([]time.Time{last.Add(sampleEvery), now.Add(-map[bool]time.Duration{true: firstLook, false: longestGap}[last.IsZero()])}, time.Time.Compare).Truncate(sampleEvery)
	marks := sync.OnceValues(func() ([]corelog.Mark, error) {
		return corelog.Read(ctx, b.Core, from.Add(-sampleEvery), now.Add(sampleEvery))
	})
	for start := from; start.Before(now); start = start.Add(replayPiece) {
		var rows history
		end := slices.MinFunc([]time.Time{start.Add(replayPiece), now}, time.Time.Compare)
		err := Core{b.Core}.AskInto(ctx, "history/history_during_period", tool.Arguments{
			"start_time": tool.Wire(start.Add(-time.Millisecond)), "end_time": tool.Wire(end), "entity_ids": b.sources.Sensors(), "minimal_response": true, "no_attributes": true,
		}, &rows)
		if hass.IsRefusal(err) { // with no recorder, the gap stays one
			return nil
		} else if err != nil {
			return err
		}
		for at := start; at.Before(end); at = at.Add(sampleEvery) {
			sample := b.sources.Sample(at, func(id string) *float64 {
				for len(rows[id]) > 1 && !tool.FromSeconds(rows[id][1].At).After(at) {
					rows[id] = rows[id][1:]
				}
				if len(rows[id]) == 0 || tool.FromSeconds(rows[id][0].At).After(at) || v.Entity(id) == nil {
					return nil
				}
				return number(rows[id][0].State, v.Entity(id).State().Text("unit_of_measurement"))
			})
			// Only an export is worth reading the logbook for.
			if orZero(sample.Export) > b.Settings().Thresholds.ExportW {
				runs, err := marks()
				if err != nil && !hass.IsRefusal(err) {
					return err
				}
				if rows.wasAway(runs, at) {
					sample = Sample{At: at}
				}
			}
			if err := b.take(ctx, sample, reconstructed, last.IsZero()); err != nil {
				return err
			}
		}
	}
	return b.save(ctx)
}
