package tool_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/tool"
)

func at(t *testing.T, zone, text string) time.Time {
	t.Helper()
	location, err := time.LoadLocation(zone)
	require.NoError(t, err)
	moment, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return moment.In(location)
}

func TestMomentsFollowTheHomesClock(t *testing.T) {
	now := at(t, "Europe/Paris", "2026-10-26T09:00:00+01:00")
	for text, want := range map[string]string{
		"2026-08-07T04:00:00":      "2026-08-07T04:00:00+02:00",
		" 2026-08-07 04:00 ":       "2026-08-07T04:00:00+02:00",
		"2026-08-07t02:00:00.250z": "2026-08-07T04:00:00+02:00",
		"2026-08-07T04:00+0000":    "2026-08-07T06:00:00+02:00",
		"2026-10-25T02:30":         "2026-10-25T02:30:00+02:00", // shown twice
		"2026-03-29T02:30":         "2026-03-29T03:30:00+02:00", // skipped
		"Yesterday":                "2026-10-25T00:00:00+02:00",
		"yesterday 22:15":          "2026-10-25T22:15:00+01:00",
		"-2d":                      "2026-10-24T09:00:00+02:00",
		"-48h":                     "2026-10-24T10:00:00+02:00",
	} {
		got, err := tool.ParseMoment("start_time", text, now)
		require.NoError(t, err, text)
		assert.Equal(t, want, got.Format(time.RFC3339), text)
	}
	for _, text := range []string{"07/08/2026", "2026-02-30", "0001-01-01", "1786000000", "3h", "-9999999d", "today 25:00"} {
		_, err := tool.ParseMoment("start_time", text, now)
		assert.True(t, fault.Is(err, fault.InvalidArgument), text)
	}
}

func TestADayIsAsLongAsTheClocksMakeIt(t *testing.T) {
	for _, c := range []struct {
		zone, day string
		hours     float64
	}{
		{"Europe/Paris", "2026-10-25", 25},
		{"Europe/Paris", "2026-03-29", 23},
		{"America/Santiago", "2026-09-06", 23}, // it has no midnight
		{"America/Havana", "2026-11-01", 25},   // it has two
		{"Australia/Lord_Howe", "2026-10-04", 23.5},
	} {
		for _, window := range []tool.Window{{Start: c.day}, {Start: c.day, End: c.day}} {
			span, err := window.Span(at(t, c.zone, "2026-12-01T00:00:00Z"), tool.Reach{Usual: 1, Most: 1, Past: true})
			require.NoError(t, err, c)
			assert.InDelta(t, c.hours, span.End.Sub(span.Start).Hours(), 0, c)
			assert.Equal(t, c.day, span.Start.Format(time.DateOnly), c)
		}
	}
}
