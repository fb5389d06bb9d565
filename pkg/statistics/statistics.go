// Package statistics reads Core's long-term statistics, and never beyond the window that is asked for.
package statistics

import (
	"context"
	"slices"
	"time"

	"hearthgate/pkg/tool"
)

// Asker sends Core a command that only reads.
type Asker interface {
	AskInto(ctx context.Context, name string, arguments tool.Arguments, answer any) error
}

// Bucket is one period of a statistic. Times are in milliseconds.
type Bucket struct {
	Start, End                         float64
	Change, Sum, State, Mean, Min, Max *float64
	LastReset                          *float64 `json:"last_reset"`

	// Partial is set if the window cuts the period.
	Partial bool `json:"-"`
}

// At is its start.
func (b Bucket) At() time.Time { return time.UnixMilli(int64(b.Start)) }

func (b Bucket) isWithin(span tool.Span) bool {
	return !b.At().Before(span.Start) && !time.UnixMilli(int64(b.End)).After(span.End)
}

// Lengths has the periods that Core stores. It makes the others from hours.
var Lengths = map[string]time.Duration{"5minute": 5 * time.Minute, "hour": time.Hour}

// periodAround is the day, week, month or year of a moment, by the home's calendar.
func periodAround(moment time.Time, period string) tool.Span {
	year, month, day := moment.Date()
	from, years, months, days := time.Date(year, month, day, 0, 0, 0, 0, time.UTC), 0, 0, 1
	switch period {
	case "week":
		from, days = from.AddDate(0, 0, -(int(from.Weekday())+6)%7), 7
	case "month":
		from, months, days = from.AddDate(0, 0, 1-day), 1, 0
	case "year":
		from, years, days = from.AddDate(0, 1-int(month), 1-day), 1, 0
	}
	return tool.Span{Start: tool.OnTheClock(from, moment.Location()), End: tool.OnTheClock(from.AddDate(years, months, days), moment.Location())}
}

// Within gives nothing from outside the span. Core would widen it to whole periods,
// and add another for an end at midnight, so a period that the span cuts is put together from its hours.
func Within(ctx context.Context, call Asker, ids []string, span tool.Span, period, energyUnit string) (map[string][]Bucket, error) {
	found := map[string][]Bucket{}
	add := func(part tool.Span, period string, asOne bool) error {
		if !part.End.After(part.Start) {
			return nil
		}
		arguments := tool.Arguments{"statistic_ids": ids, "period": period, "start_time": tool.Wire(part.Start), "end_time": tool.Wire(part.End.Add(-time.Millisecond))}
		if energyUnit != "" {
			arguments["units"] = map[string]string{"energy": energyUnit}
		}
		var answer map[string][]Bucket
		err := call.AskInto(ctx, "recorder/statistics_during_period", arguments, &answer)
		for id, buckets := range answer {
			if buckets = slices.DeleteFunc(buckets, func(b Bucket) bool { return !b.isWithin(part) }); asOne && len(buckets) > 0 {
				buckets = []Bucket{Merged(buckets)}
				buckets[0].Partial = true
			}
			found[id] = append(found[id], buckets...)
		}
		return err
	}
	if Lengths[period] > 0 {
		return found, add(span, period, false)
	}

	whole := tool.Span{Start: periodAround(span.Start.Add(-time.Nanosecond), period).End, End: periodAround(span.End, period).Start}
	if whole.End.Before(whole.Start) {
		return found, add(span, "hour", true)
	}
	if err := add(tool.Span{Start: span.Start, End: whole.Start}, "hour", true); err != nil {
		return nil, err
	}
	if err := add(whole, period, false); err != nil {
		return nil, err
	}
	return found, add(tool.Span{Start: whole.End, End: span.End}, "hour", true)
}

// Merged is some buckets that follow each other, as one.
func Merged(buckets []Bucket) Bucket {
	whole := buckets[len(buckets)-1]
	whole.Start, whole.Change, whole.Mean = buckets[0].Start, nil, nil
	var weighed, weight float64
	for _, b := range buckets {
		if b.Change != nil {
			whole.Change = new(*b.Change + valueOr(whole.Change, 0))
		}
		if b.Min != nil {
			whole.Min = new(min(*b.Min, valueOr(whole.Min, *b.Min)))
		}
		if b.Max != nil {
			whole.Max = new(max(*b.Max, valueOr(whole.Max, *b.Max)))
		}
		if b.Mean != nil {
			weighed, weight = weighed+*b.Mean*(b.End-b.Start), weight+b.End-b.Start
			whole.Mean = new(weighed / weight)
		}
	}
	return whole
}

func valueOr(value *float64, otherwise float64) float64 {
	if value == nil {
		return otherwise
	}
	return *value
}
