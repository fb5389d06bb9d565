package diagnostics

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/corelog"
)

func minute(n int) time.Time { return time.Date(2026, 12, 1, 3, n, 0, 0, time.UTC) }

func told(events []Event) (all []string) {
	for _, e := range events {
		all = append(all, fmt.Sprintf("%d-%d %s %t", e.Start.Minute(), e.End.Minute(), e.Cause, e.Inferred)+map[bool]string{true: " " + startUnknown}[e.IsVague()])
	}
	return all
}

func TestARestartExplainsOnlyItsOwnPartOfAGap(t *testing.T) {
	stop, start := func(n int) corelog.Mark { return corelog.Mark{At: minute(n)} }, func(n int) corelog.Mark { return corelog.Mark{At: minute(n), IsStart: true} }
	watched := func(symptom Cause) gap {
		return gap{From: minute(1), Seen: minute(1), Back: minute(50), Symptom: symptom}
	}
	for want, c := range map[string]struct {
		gap
		marks []corelog.Mark
	}{
		"1-10 process_crash true start_not_seen, 20-22 update false":                     {gap{From: minute(1), Back: minute(50), Updated: true}, []corelog.Mark{start(10), stop(20), start(22)}},
		"1-3 clean_restart false":                                                        {gap{From: minute(1), Seen: minute(1), Back: minute(50), Unwatched: true}, []corelog.Mark{stop(1), start(3)}},
		"1-50 clean_restart false":                                                       {watched(""), []corelog.Mark{stop(1), start(48)}},
		"1-50 process_crash true":                                                        {watched(Stalled), []corelog.Mark{stop(0), start(0), start(48)}},
		"1-45 stalled true, 45-50 clean_restart false":                                   {watched(Stalled), []corelog.Mark{stop(45), start(47)}},
		"2-3 clean_restart false, 49-50 unknown false":                                   {gap{From: minute(1), Seen: minute(49), Back: minute(50)}, []corelog.Mark{stop(2), start(3)}},
		"1-3 process_crash true, 55-55 unknown false":                                    {gap{From: minute(1), Seen: minute(55), Back: minute(55)}, []corelog.Mark{start(3)}},
		"1-20 token_refused false, 20-21 clean_restart false, 21-50 token_refused false": {watched(TokenRefused), []corelog.Mark{stop(20), start(21)}},
	} {
		outages := c.outages(c.restarts(c.marks))
		assert.Equal(t, want, strings.Join(told(outages), ", "))
		replacesTheNote := slices.ContainsFunc(outages, func(e Event) bool { return cmp.Or(e.key, e.Start).Equal(c.Seen) })
		assert.Equal(t, !c.Seen.IsZero(), replacesTheNote, want)
	}
	assert.True(t, watched("").keptRunning([]corelog.Mark{stop(0), start(0)}))
	assert.False(t, watched("").keptRunning([]corelog.Mark{stop(1)}))
	assert.False(t, gap{Seen: minute(1), Starting: true}.keptRunning(nil))
}

func TestTheHostExplainsOnlyOutagesThatItsEventsFallIn(t *testing.T) {
	events := []Event{
		{Kind: CoreDown, Start: minute(1), End: minute(5), Cause: Crash, Inferred: true},
		{Kind: CoreDown, Start: minute(10), End: minute(15), Cause: Crash, Inferred: true},
		{Kind: CoreDown, Start: minute(10), End: minute(15), Cause: CleanRestart},
		{Kind: CoreDown, Start: minute(20), End: minute(25), Cause: Crash, Inferred: true},
		{Kind: CoreDown, Start: minute(6), End: minute(13), Cause: Crash, Inferred: true, Evidence: []string{"stalled_first"}},
		{Kind: HostReboot, Start: minute(1), End: minute(3)},
		{Kind: OOMKill, Start: minute(10), End: minute(11)},
	}
	(&Engine{Parts: Parts{HostSource: "supervisor"}}).explain(events)
	assert.Equal(t, []string{"1-5 host_reboot false", "10-15 oom_kill true", "10-15 clean_restart false", "20-25 process_crash true", "6-13 oom_kill true"}, told(events[:5]))
}

func TestEachKindAndCauseHasItsSentence(t *testing.T) {
	causes := []Cause{Unknown, CleanRestart, Update, Crash, OutOfMemory, Reboot, ConnectionLost, Stalled, TokenRefused}
	for i, kind := range Kinds {
		for _, key := range (Event{Kind: kind, Cause: causes[i%len(causes)], Inferred: true, Evidence: []string{startUnknown}}).Keys() {
			assert.Regexp(t, `^[A-Z].*\.$`, catalogue.English.Text(key))
		}
	}
}

func TestAFullLedgerFitsItsBound(t *testing.T) {
	long := new(math.Pi)
	event, err := json.Marshal(Event{Kind: CoreRouteDown, Start: time.Now(), End: time.Now(), Cause: ConnectionLost, Inferred: true, Evidence: []string{
		"start_in_logbook", "no_stop_in_logbook", "version_changed", "connection", "stalled_first",
	}})
	require.NoError(t, err)
	sample, err := json.Marshal(Sample{time.Now(), long, long, long})
	require.NoError(t, err)
	const overhead = 3 // for keys, the index and half-full pages
	assert.Less(t, overhead*(len(event)*mostEvents+len(sample)*mostSamples), 32<<20)
	assert.GreaterOrEqual(t, mostSamples, int(Kept.Minutes()))
}
