package irrigation

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStartsFollowTheirPeriodsAcrossAClockChange(t *testing.T) {
	paris, err := time.LoadLocation("Europe/Paris")
	require.NoError(t, err)
	plan := Plan{Entries: []Entry{{Start: "2:30", Seconds: 60, Periods: []Period{
		{Start: "2026-10-28", Recurrence: "weekdays", Weekdays: []string{"Friday"}},
		{Start: "2026-10-21", End: "2026-10-27", Recurrence: "interval", Interval: 2},
	}}}}
	require.NoError(t, plan.Check())
	var starts []string
	for _, start := range plan.StartsWithin(time.Date(2026, 10, 21, 2, 30, 0, 0, paris), time.Date(2026, 11, 1, 0, 0, 0, 0, paris)) {
		starts = append(starts, start.At.Format("Mon 2 15:04 -07"))
	}
	assert.Equal(t, []string{"Fri 23 02:30 +02", "Sun 25 02:30 +02", "Tue 27 02:30 +01", "Fri 30 02:30 +01"}, starts)
}

func TestAPlanThatCouldNotBeKeptIsRefused(t *testing.T) {
	daily := func(start string) Period { return Period{Start: start, Recurrence: "daily"} }
	entry := func(start string, seconds int, periods ...Period) Entry {
		return Entry{Start: start, Seconds: seconds, Periods: periods}
	}
	for want, entries := range map[string][]Entry{
		"A run may take": {entry("05:00", 5000), entry("05:00", 4000)},
		"would run into": {entry("23:50", 500), entry("00:00", 60)},
		"overlap":        {entry("05:00", 60, daily("2026-05-01"), daily("2026-06-01"))},
		"A date is":      {entry("05:00", 60, daily("2026-02-30"))},
		"time of day":    {entry("25:00", 60)},
		"interval_days":  {entry("05:00", 60, Period{Start: "2026-05-01", Recurrence: "interval"})},
	} {
		assert.ErrorContains(t, (&Plan{Entries: entries, Weather: &Weather{Thresholds: UsualThresholds}}).Check(), want)
	}
}

func TestTheForecastSkipsOrScales(t *testing.T) {
	for _, c := range []struct {
		forecast Forecast
		percent  int
	}{
		{Forecast{}, 100}, {Forecast{High: new(35.0), Rain: new(5.0)}, 0}, {Forecast{High: new(9.0), Low: new(1.0)}, 0},
		{Forecast{High: new(31.0), Rain: new(4.9)}, 125}, {Forecast{High: new(14.0), Low: new(2.0)}, 75}, {Forecast{High: new(30.0)}, 100},
	} {
		verdict := UsualThresholds.Judge(c.forecast)
		assert.Equal(t, c.percent, verdict.Percent, verdict.Reason.Text)
	}
	assert.Equal(t, []int{3, 1}, []int{Scale(2, 125), Scale(1, 10)})
}
