package settings

import (
	"context"
	"time"

	"hearthgate/pkg/journal"
)

const chartHours = 24

// chart is laid out in percent, so that it fills any width while its text keeps its size.
type chart struct {
	Total journal.Tally
	Peak  int
	Bars  []bar
}

type bar struct {
	journal.Tally
	Hour     string
	Labelled bool
	X, Width float64
	Parts    []barPart
}

type barPart struct {
	Kind      journal.Kind
	Y, Height float64
}

func (p *Pages) chartOfDay(ctx context.Context, now time.Time) (c chart, err error) {
	// Some zones are half an hour off, which Truncate does not know.
	thisHour := now.Add(-time.Duration(now.Minute()) * time.Minute).Truncate(time.Minute)
	const slot, floor, top = 100.0 / chartHours, 84.0, 14.0
	for i := range chartHours {
		start := thisHour.Add(time.Duration(i-chartHours+1) * time.Hour)
		b := bar{Hour: start.Format("15:04"), Labelled: i%6 == 3, X: slot * (float64(i) + 0.1), Width: slot * 0.8}
		if b.Tally, err = p.Journal.Tally(ctx, start, start.Add(time.Hour)); err != nil {
			return c, err
		}
		c.Total = journal.Tally{Reads: c.Total.Reads + b.Reads, Writes: c.Total.Writes + b.Writes, Refusals: c.Total.Refusals + b.Refusals}
		c.Peak, c.Bars = max(c.Peak, b.Reads+b.Writes+b.Refusals), append(c.Bars, b)
	}
	for i, b := range c.Bars {
		y := floor
		for n, count := range []int{b.Reads, b.Writes, b.Refusals} {
			if count > 0 {
				height := max(1, (floor-top)*float64(count)/float64(c.Peak)) // one change among many reads must still show
				y -= height
				c.Bars[i].Parts = append(c.Bars[i].Parts, barPart{[]journal.Kind{journal.Read, journal.Write, journal.Refusal}[n], y, height})
			}
		}
	}
	return c, nil
}
