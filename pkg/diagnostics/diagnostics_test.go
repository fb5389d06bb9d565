package diagnostics

import (
	"encoding/json"
	"fmt"
	"math"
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
		all = append(all, fmt.Sprintf("%d-%d %s %t", e.Start.Minute(), e.End.Minute(), e.Cause, e.Inferred))
	}
	return all
}

func TestEachStartInAGapIsAnOutageWithItsOwnCause(t *testing.T) {
	marks := []corelog.Mark{{At: minute(10), IsStart: true}, {At: minute(20)}, {At: minute(22), IsStart: true}}
	assert.Equal(t, []string{"1-10 process_crash true", "20-22 update false"}, told(outagesOf(gap{From: minute(1)}, minute(30), marks, true)))
	assert.Equal(t, []string{"1-10 process_crash true", "20-30 clean_restart false"}, told(outagesOf(gap{From: minute(1), Seen: minute(1)}, minute(30), marks, false)))
	assert.Empty(t, outagesOf(gap{From: minute(1), Seen: minute(1)}, minute(30), nil, false))
}

func TestTheHostExplainsOnlyOutagesThatItsEventsFallIn(t *testing.T) {
	events := []Event{
		{Kind: CoreDown, Start: minute(1), End: minute(5), Cause: Crash, Inferred: true},
		{Kind: CoreDown, Start: minute(10), End: minute(15), Cause: Crash, Inferred: true},
		{Kind: CoreDown, Start: minute(10), End: minute(15), Cause: CleanRestart},
		{Kind: CoreDown, Start: minute(20), End: minute(25), Cause: Crash, Inferred: true},
		{Kind: HostReboot, Start: minute(1), End: minute(3)},
		{Kind: OOMKill, Start: minute(10), End: minute(11)},
	}
	(&Engine{Parts: Parts{HostSource: "supervisor"}}).explain(events)
	assert.Equal(t, []string{"1-5 host_reboot false", "10-15 oom_kill true", "10-15 clean_restart false", "20-25 process_crash true"}, told(events[:4]))
}

func TestEachKindAndCauseHasItsSentence(t *testing.T) {
	causes := []Cause{Unknown, CleanRestart, Update, Crash, OutOfMemory, Reboot, ConnectionLost, Stalled, TokenRefused}
	for i, kind := range Kinds {
		for _, key := range (Event{Kind: kind, Cause: causes[i%len(causes)], Inferred: true}).Keys() {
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
