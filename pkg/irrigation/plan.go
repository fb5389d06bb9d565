package irrigation

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/tool"
)

// Plan is our own schedules. It is data, and is evaluated when a start is due.
type Plan struct {
	Disabled bool     `json:"disabled,omitempty"`
	Entries  []Entry  `json:"zones,omitempty"`
	Weather  *Weather `json:"weather,omitempty"`
}

// Entry is one zone's schedule.
type Entry struct {
	// Key is the zone's, as its number may go to another. Zone is its id when it was scheduled, for people to read.
	Key     string   `json:"key"`
	Zone    string   `json:"zone"`
	Start   string   `json:"start_time"`
	Seconds int      `json:"runtime_seconds"`
	Periods []Period `json:"periods"`
}

// Period is a stretch of days with one rhythm.
type Period struct {
	Start      string   `json:"start_date" max:"10"`
	End        string   `json:"end_date,omitempty" max:"10" jsonschema:"The last day."`
	Recurrence string   `json:"recurrence" enum:"daily,interval,weekdays"`
	Interval   int      `json:"interval_days,omitempty" min:"2" max:"366"`
	Weekdays   []string `json:"weekdays,omitempty" max:"7" jsonschema:"mon to sun."`
}

// PlanRef is where the editor keeps the plan.
var PlanRef = edit.Ref{Kind: edit.Watering, Key: "schedule"}

// ReadPlan also gives the document, which is nil if there is none.
func (e *Engine) ReadPlan(ctx context.Context) (plan Plan, document *haconfig.Node, err error) {
	if document, err = e.Editor.Read(ctx, PlanRef); err == nil {
		plan, err = ParsePlan(document)
	}
	return plan, document, err
}

// ParsePlan reads a stored plan.
func ParsePlan(document *haconfig.Node) (plan Plan, err error) {
	if document != nil {
		err = json.Unmarshal(document.JSON(), &plan)
	}
	if err != nil {
		return plan, fmt.Errorf("read the watering schedule: %w", err)
	}
	return plan, nil
}

var weekdays = strings.Fields("sun mon tue wed thu fri sat")

// holds takes a day as midnight in UTC, where every day has 24 hours.
func (p Period) holds(day time.Time) bool {
	first, _ := time.Parse(time.DateOnly, p.Start) // Check has read it
	switch {
	case day.Before(first) || p.End != "" && day.Format(time.DateOnly) > p.End:
		return false
	case p.Recurrence == "interval":
		return int(day.Sub(first).Hours()/24)%p.Interval == 0
	case p.Recurrence == "weekdays":
		return slices.Contains(p.Weekdays, weekdays[day.Weekday()])
	}
	return true
}

// Start is the zones that are due at one moment, in their order.
type Start struct {
	At      time.Time
	Entries []Entry
}

// StartsWithin lists the starts after one moment and up to another, by the clocks of the first.
func (p Plan) StartsWithin(after, until time.Time) (starts []Start) {
	year, month, date := after.Date()
	for day := time.Date(year, month, date, 0, 0, 0, 0, time.UTC); !p.Disabled && !tool.OnTheClock(day, after.Location()).After(until); day = day.AddDate(0, 0, 1) {
		for _, entry := range p.Entries {
			at := tool.OnTheClock(day.Add(sinceMidnight(entry.Start)), after.Location())
			if !at.After(after) || at.After(until) || !slices.ContainsFunc(entry.Periods, func(p Period) bool { return p.holds(day) }) {
				continue
			}
			i := slices.IndexFunc(starts, func(s Start) bool { return s.At.Equal(at) })
			if i < 0 {
				i, starts = len(starts), append(starts, Start{At: at})
			}
			starts[i].Entries = append(starts[i].Entries, entry)
		}
	}
	slices.SortFunc(starts, func(a, b Start) int { return a.At.Compare(b.At) })
	return starts
}

func sinceMidnight(clock string) time.Duration {
	at, _ := time.Parse(time.TimeOnly, clock) // Check has read it
	return at.Sub(at.Truncate(24 * time.Hour))
}

// changeover is what is allowed between two zones.
const changeover = 30

// Check refuses a plan that could not be kept on its hottest day. It respells what it accepts.
func (p *Plan) Check() error {
	needs := map[string]int{}
	for i := range p.Entries {
		entry := &p.Entries[i]
		if err := entry.check(); err != nil {
			return fault.Invalid("%s: %s", entry.Zone, fault.From(err).Message)
		}
		needs[entry.Start] += Scale(entry.Seconds, p.Weather.longest()) + changeover
	}
	var starts []string
	for start := range needs {
		starts = append(starts, start)
	}
	slices.Sort(starts)
	for i, start := range starts {
		next := starts[(i+1)%len(starts)]
		room := cmp.Or((sinceMidnight(next)-sinceMidnight(start)+24*time.Hour)%(24*time.Hour), 24*time.Hour)
		if needs[start] > MaxSeconds {
			return fault.Invalid("The zones that start at %s can take %d s, with %d s between zones and the longest adjustment for weather. A run may take %d s.", start, needs[start], changeover, MaxSeconds)
		}
		if time.Duration(needs[start])*time.Second > room {
			return fault.Invalid("The zones that start at %s can take %d s, and would run into those at %s.", start, needs[start], next).
				WithHint("Give them the same start_time, and they run one after another.")
		}
	}
	return p.Weather.check()
}

func (e *Entry) check() error {
	at, err := time.Parse(time.TimeOnly, e.Start)
	if err != nil {
		if at, err = time.Parse("15:04", e.Start); err != nil {
			return fault.Invalid("start_time is a time of day such as 05:30, and not %s.", fault.Quote(e.Start))
		}
	}
	if e.Start = at.Format(time.TimeOnly); e.Seconds < 1 {
		return fault.Invalid("It needs runtime_seconds.")
	}
	slices.SortStableFunc(e.Periods, func(a, b Period) int { return cmp.Compare(a.Start, b.Start) })
	for i := range e.Periods {
		if err := e.Periods[i].check(); err != nil {
			return err
		}
		if i > 0 && cmp.Or(e.Periods[i-1].End, "9999") >= e.Periods[i].Start {
			return fault.Invalid("The periods from %s and from %s overlap.", e.Periods[i-1].Start, e.Periods[i].Start)
		}
	}
	return nil
}

func (p *Period) check() error {
	for _, date := range []string{p.Start, cmp.Or(p.End, p.Start)} {
		if day, err := time.Parse(time.DateOnly, date); err != nil || day.Year() < 2000 {
			return fault.Invalid("A date is such as 2027-05-01, and not %s.", fault.Quote(date))
		}
	}
	for i, given := range p.Weekdays {
		word := strings.ToLower(strings.TrimSpace(given))
		day := slices.IndexFunc(tool.Days, func(day string) bool { return len(word) >= 3 && strings.HasPrefix(day, word) })
		if day < 0 {
			return fault.Invalid("weekdays takes mon to sun, and not %s.", fault.Quote(given))
		}
		p.Weekdays[i] = tool.Days[day][:3]
	}
	switch {
	case p.End != "" && p.End < p.Start:
		return fault.Invalid("A period ends (%s) before it starts (%s).", p.End, p.Start)
	case (p.Recurrence == "interval") != (p.Interval > 0), (p.Recurrence == "weekdays") != (len(p.Weekdays) > 0):
		return fault.Invalid("The recurrence interval needs interval_days, weekdays needs weekdays, and no other takes them.")
	}
	return nil
}
