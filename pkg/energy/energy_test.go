package energy

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/corelog"
)

func TestTheSharesOfAnHourAddUpToItsMeters(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 1)) //nolint:gosec // seeded
	for range 500 {
		var moved [7]float64 // sun to home, battery and grid; grid to home and battery; battery to home and grid
		for i := range moved {
			moved[i] = float64(random.IntN(2) * random.IntN(50))
		}
		f := split([flowRoles]float64{
			Solar: moved[0] + moved[1] + moved[2], Import: moved[3] + moved[4], Export: moved[2] + moved[6], Charge: moved[1] + moved[4], Discharge: moved[5] + moved[6],
		})
		assert.InDeltaSlice(t, []float64{f.Solar, f.Import, f.Export, f.Charge, f.Discharge, f.Use()}, []float64{
			f.SolarToHome + f.SolarToBattery + f.SolarToGrid, f.GridToHome + f.GridToBattery, f.SolarToGrid + f.BatteryToGrid,
			f.SolarToBattery + f.GridToBattery, f.BatteryToHome + f.BatteryToGrid, f.SolarToHome + f.GridToHome + f.BatteryToHome,
		}, 1e-9, "%v", moved)
	}
}

var noon = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

// watts reads a negative number as not known.
func watts(value float64) *float64 {
	if value < 0 {
		return nil
	}
	return &value
}

func TestACollapseIsWithheldUntilItIsBorneOut(t *testing.T) {
	for want, readings := range map[string][]float64{
		"[true false true]":                         {4000, 0, 4000},
		"[true false false false false false true]": {4000, 0, 0, 0, 0, 0, 0},
		"[true true true]":                          {4000, 500, 0},
	} {
		var filter glitchFilter
		var passed []bool
		for minute, production := range readings {
			passed = append(passed, filter.pass(Sample{At: noon.Add(time.Duration(minute) * time.Minute), Production: &production}).Production != nil)
		}
		assert.Equal(t, want, fmt.Sprint(passed))
	}
}

func TestWhatCountsAsAnExportEvent(t *testing.T) {
	type stretch struct {
		minutes                          int
		export, level, charge, discharge float64
	}
	for name, c := range map[string]struct {
		stretches []stretch
		want      []string
	}{
		"short":               {[]stretch{{4, 6000, 50, 0, 900}}, nil},
		"a full battery":      {[]stretch{{30, 6000, 100, 0, 0}}, nil},
		"charging hard":       {[]stretch{{30, 6000, 50, 5000, 0}}, nil},
		"at the threshold":    {[]stretch{{30, 500, 50, 0, 900}}, nil},
		"no level":            {[]stretch{{30, 6000, -1, 0, 900}}, nil},
		"from the battery":    {[]stretch{{8, 6000, 98, 0, 900}}, []string{"battery-to-grid 0.5 false", "battery-to-grid 0.8 false"}},
		"both":                {[]stretch{{12, 6000, 50, 0, 900}}, []string{"battery-to-grid 0.5 false", "both 1.0 false", "both 1.2 false"}},
		"a dip does not end":  {[]stretch{{11, 6000, 50, 0, 0}, {1, 0, 50, 0, 0}, {2, 6000, 50, 0, 0}}, []string{"export-with-headroom 1.0 false", "export-with-headroom 1.3 false"}},
		"a gap is not a zero": {[]stretch{{11, 6000, 50, 0, 0}, {5, -1, 50, 0, 0}, {2, 6000, 50, 0, 0}}, []string{"export-with-headroom 1.0 false", "export-with-headroom 1.2 true"}},
	} {
		var d detector
		var told []string
		at := noon
		for _, s := range append(c.stretches, stretch{minutes: 3}) {
			for range s.minutes {
				at = at.Add(time.Minute)
				if e := d.take(Sample{At: at, Export: watts(s.export), Level: watts(s.level), Charge: &s.charge, Discharge: &s.discharge}, UsualSettings.Thresholds, live); e != nil {
					told = append(told, fmt.Sprintf("%s %.1f %t", e.Class, e.KWh, e.Partial))
				}
			}
		}
		assert.Equal(t, c.want, told, name)
	}
}

func TestNoExportIsRebuiltForTheTimeThatCoreWasDown(t *testing.T) {
	minute := func(n int) time.Time { return noon.Add(time.Duration(n) * time.Minute) }
	var rows history
	require.NoError(t, json.Unmarshal(fmt.Appendf(nil, `{"sensor.grid":[{"s":"-3000","lu":%d},{"s":"0","lu":%d}]}`, noon.Unix(), minute(61).Unix()), &rows))
	restart := []corelog.Mark{{At: minute(10)}, {At: minute(60), IsStart: true}}
	assert.Equal(t, []bool{false, true, false}, []bool{rows.wasAway(restart, minute(5)), rows.wasAway(restart, minute(30)), rows.wasAway(restart, minute(60))})
	assert.True(t, rows.wasAway(restart[1:], minute(5)), "it may have crashed by then")
	assert.False(t, rows.wasAway([]corelog.Mark{{At: minute(90), IsStart: true}}, minute(5)), "it recorded more before it crashed")
}

func TestAQuarterHourIsWaitedForUntilItsMetersAreIn(t *testing.T) {
	whole := Sample{Production: watts(1), Import: watts(0), Export: watts(1)}
	assert.True(t, endsUnfinished([]Sample{whole, {Production: watts(1)}}))
	assert.False(t, endsUnfinished([]Sample{whole, {Import: watts(1), Export: watts(0)}}), "at night")
	assert.False(t, endsUnfinished([]Sample{{Production: watts(1)}}), "with no meter")
}
