package tool

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"hearthgate/pkg/fault"
)

// Moment is a time as a client gave it.
type Moment struct {
	time.Time
	// IsDay is set if it named a day, and not a time of day. The Time is then that day's start.
	IsDay bool
}

var (
	dayWords = map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1}
	relative = regexp.MustCompile(`^([-+]\d{1,5}) ?([mhdw])$`)
	clock    = regexp.MustCompile(`^(yesterday|today|tomorrow)[ t](\d\d:.*)$`)
)

// ParseMoment reads a time with an offset, or one without as the home's, a day, a word such as yesterday, or a distance such as -3h.
func ParseMoment(argument, text string, now time.Time) (Moment, error) {
	word := strings.ToLower(strings.TrimSpace(text))
	if days, isDay := dayWords[word]; isDay {
		return Moment{DayAfter(now, days), true}, nil
	}
	if parts := clock.FindStringSubmatch(word); parts != nil {
		word = DayAfter(now, dayWords[parts[1]]).Format(time.DateOnly) + "t" + parts[2]
	}
	if parts := relative.FindStringSubmatch(word); parts != nil {
		count, _ := strconv.Atoi(parts[1])
		if days := map[string]int{"d": 1, "w": 7}[parts[2]]; days > 0 {
			return Moment{Time: OnTheClock(asWall(now).AddDate(0, 0, days*count), now.Location())}, nil
		}
		return Moment{Time: now.Add(time.Duration(count) * map[string]time.Duration{"m": time.Minute, "h": time.Hour}[parts[2]])}, nil
	}
	if word == "now" {
		return Moment{Time: now}, nil
	}
	written := strings.ToUpper(strings.Replace(word, " ", "t", 1))
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if wall, err := time.Parse(layout, written); err == nil && wall.Year() >= 1900 {
			return Moment{OnTheClock(wall, now.Location()), layout == time.DateOnly}, nil
		}
		for _, zone := range []string{"Z07:00", "Z0700", "Z07"} {
			if moment, err := time.Parse(layout+zone, written); err == nil && layout != time.DateOnly && moment.Year() >= 1900 {
				return Moment{Time: moment.In(now.Location())}, nil
			}
		}
	}
	return Moment{}, fault.Invalid("%s must be a time such as 2026-08-07T04:00, a day, yesterday or -3h, not %s.", argument, fault.Quote(text))
}

// asWall is what the clock on the wall shows, with no zone to shift it.
func asWall(moment time.Time) time.Time {
	_, offset := moment.Zone()
	return moment.UTC().Add(time.Duration(offset) * time.Second)
}

// OnTheClock is when the home's clocks show a time. Of one that they show twice it is the first, and of one that they skip, as much later.
func OnTheClock(wall time.Time, home *time.Location) time.Time {
	at := func(near time.Time) time.Time {
		_, offset := near.In(home).Zone()
		return wall.Add(-time.Duration(offset) * time.Second).In(home)
	}
	early, late := at(wall.Add(-24*time.Hour)), at(wall.Add(24*time.Hour))
	if !asWall(early).Equal(wall) && asWall(late).Equal(wall) {
		return late
	}
	return early
}

// DayAfter is the start of the day that is some days after a moment's own.
func DayAfter(moment time.Time, days int) time.Time {
	year, month, day := moment.Date()
	return OnTheClock(time.Date(year, month, day+days, 0, 0, 0, 0, time.UTC), moment.Location())
}

// Wire is a moment as Core is to be sent it.
func Wire(moment time.Time) string { return moment.UTC().Format(time.RFC3339Nano) }

// FromSeconds reads one of Core's timestamps.
func FromSeconds(seconds float64) time.Time { return time.UnixMicro(int64(seconds*1e6 + 0.5)) }

// Now is the time in the home.
func (c *Call) Now() time.Time { return time.Now().In(c.Home.Location()) }

// Window is the arguments that name a stretch of time. Embed it in an input.
type Window struct {
	Start string `json:"start_time,omitempty" max:"40" jsonschema:"A time, -3h, or a whole day: 2026-08-07, yesterday."`
	End   string `json:"end_time,omitempty" max:"40"`
}

// Span is a stretch of time. Its end is not in it.
type Span struct {
	Start, End time.Time
	// cut is set if it ends early, as it may be no longer.
	cut bool
}

// Reach is how a tool fills in and bounds a Window.
type Reach struct {
	// Usual is the length in days if none is given.
	Usual int
	// Most is the greatest length in days.
	Most int
	// Past is set for a window that ends by now. Any other starts now, unless told otherwise.
	Past bool
}

// Span reads the window.
func (w Window) Span(now time.Time, reach Reach) (span Span, err error) {
	start, end := Moment{Time: now}, Moment{Time: now}
	if w.Start != "" {
		start, err = ParseMoment("start_time", w.Start, now)
	}
	if w.End != "" && err == nil {
		end, err = ParseMoment("end_time", w.End, now)
	}
	if err != nil {
		return span, err
	}
	if _, isWord := dayWords[strings.ToLower(strings.TrimSpace(w.End))]; isWord && !reach.Past || end.IsDay && end.Equal(start.Time) {
		end.Time = DayAfter(end.Time, 1) // "until tomorrow", and "from a day to that day", mean the whole of it
	}
	latest := OnTheClock(asWall(start.Time).AddDate(0, 0, reach.Most), now.Location())
	switch span = (Span{Start: start.Time, End: end.Time}); {
	case w.Start == "" && reach.Past:
		return Span{Start: end.AddDate(0, 0, -reach.Usual), End: end.Time}.upTo(now, w)
	case w.End != "":
	case start.IsDay:
		span.End = DayAfter(start.Time, 1)
	case !reach.Past:
		span.End = start.AddDate(0, 0, reach.Usual)
	case now.After(latest.Add(time.Hour)) && !relative.MatchString(strings.ToLower(strings.TrimSpace(w.Start))): // "-7d" plainly means up to now
		span.End, span.cut = latest, true
	}
	if reach.Past {
		if span, err = span.upTo(now, w); err != nil {
			return span, err
		}
	}
	switch {
	case !span.End.After(span.Start):
		return span, fault.Invalid("end_time (%s) must be after start_time (%s).", span.End.Format(time.RFC3339), span.Start.Format(time.RFC3339))
	case span.End.After(latest.Add(time.Hour)): // an offset from the other side of a clock change is no mistake
		return span, fault.Invalid("The window may be %d days long.", reach.Most).WithHint("Ask for it in pieces. get_long_term_statistics covers years.")
	}
	return span, nil
}

func (s Span) upTo(now time.Time, asked Window) (Span, error) {
	if !s.Start.Before(now) {
		return s, fault.Invalid("%s is in the future. It is %s in the home.", fault.Quote(asked.Start+asked.End), now.Format(time.RFC3339))
	}
	if s.End.After(now) {
		s.End = now
	}
	return s, nil
}

// Covered is what a result says of the window that it is for. Embed it in an output.
type Covered struct {
	Start string `json:"start"`
	End   string `json:"end"`
	Cut   string `json:"cut,omitempty"`
}

// Covered puts the span with the home's offset.
func (s Span) Covered() Covered {
	covered := Covered{Start: s.Start.Format(time.RFC3339), End: s.End.Format(time.RFC3339)}
	if s.cut {
		covered.Cut = "The window may be no longer, so it stops short of now. For what followed, pass its end as start_time."
	}
	return covered
}
