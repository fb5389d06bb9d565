package energy

import (
	"time"
)

// Thresholds says what counts as an export that the battery could have taken.
type Thresholds struct {
	ExportW float64 `json:"export_w"`
	// The battery feeds the grid if, that long into an export, it is under that level and gives more than that.
	FeedSeconds float64 `json:"feed_seconds"`
	FeedPct     float64 `json:"feed_below_pct"`
	FeedW       float64 `json:"feed_discharge_w"`
	// It has headroom if, that long into an export, it is under that level and takes less than that.
	RoomSeconds float64 `json:"headroom_seconds"`
	RoomPct     float64 `json:"headroom_below_pct"`
	RoomW       float64 `json:"headroom_charge_w"`
	// EndSeconds is how long an export must have been over.
	EndSeconds float64 `json:"end_seconds"`
}

// Event is one export. Stored events, and those on the bus, have these fields.
type Event struct {
	Schema int    `json:"schema_version"`
	ID     string `json:"id"`
	// Class is battery-to-grid, export-with-headroom or both. It is blank until the event qualifies.
	Class string `json:"classification"`
	// Source is live, or reconstructed if any of it was read afterwards.
	Source    string    `json:"source"`
	Start     time.Time `json:"start"`
	Qualified time.Time `json:"qualified_at,omitzero"`
	End       time.Time `json:"end,omitzero"`
	KWh       float64   `json:"exported_kwh"`
	// Partial is set if the energy lacks stretches with no readings.
	Partial    bool       `json:"energy_is_partial"`
	PeakW      float64    `json:"peak_export_w"`
	StartPct   float64    `json:"start_battery_pct"`
	EndPct     float64    `json:"end_battery_pct"`
	Thresholds Thresholds `json:"thresholds"`
}

// detector follows samples. It is stored, so that a restart goes on where it was.
type detector struct {
	Last Sample `json:"last"`
	Open *Event `json:"open"`
	// Streak is since when the export is unbroken, and Quiet since when it is over.
	Streak time.Time `json:"streak"`
	Quiet  time.Time `json:"quiet"`
	// QuietKWh is the event's energy at that time.
	QuietKWh   float64 `json:"quiet_kwh"`
	TestedFeed bool    `json:"tested_feed"`
	TestedRoom bool    `json:"tested_room"`
}

const (
	// maxGap allows for SolarEdge's quarter hours.
	maxGap = 20 * time.Minute
	// abandonAfter ends an event that no reading does.
	abandonAfter = 24 * time.Hour
)

// take gives the event if it has just qualified, changed its class or ended.
func (d *detector) take(s Sample, t Thresholds, source string) (news *Event) {
	last, gap := d.Last, s.At.Sub(d.Last.At)
	if gap <= 0 {
		return nil
	}
	d.Last = s
	if s.Export == nil || gap > maxGap {
		d.Streak, d.Quiet = time.Time{}, time.Time{}
	}
	isKnown := s.Export != nil && (s.Level != nil || *s.Export <= t.ExportW)
	matches := isKnown && *s.Export > t.ExportW && *s.Level < 100
	e := d.Open
	switch {
	case e == nil && !matches:
		return nil
	case e == nil:
		e = &Event{Schema: SchemaVersion, ID: s.At.UTC().Format("20060102T150405Z"), Source: source, Start: s.At, StartPct: *s.Level, Thresholds: t}
		d.Open, d.Streak, d.Quiet = e, time.Time{}, time.Time{}
	case gap > maxGap || last.Export == nil || s.Export == nil:
		e.Partial = true
	default:
		e.KWh += *last.Export / 1000 * gap.Hours() // a reading holds until the next
	}
	if source != live {
		e.Source = source
	}
	switch {
	case matches:
		d.Quiet, e.PeakW, e.EndPct = time.Time{}, max(e.PeakW, *s.Export), *s.Level
		return d.qualify(s, t)
	case !isKnown:
		if d.Quiet = (time.Time{}); s.At.Sub(e.Start) > abandonAfter {
			return d.end(s.At, e.KWh)
		}
	case d.Quiet.IsZero():
		d.Streak, d.Quiet, d.QuietKWh = time.Time{}, s.At, e.KWh
	case s.At.Sub(d.Quiet).Seconds() >= t.EndSeconds:
		return d.end(d.Quiet, d.QuietKWh)
	}
	return nil
}

// qualify tests each rule once in a streak, when its time has come.
func (d *detector) qualify(s Sample, t Thresholds) (news *Event) {
	if d.Streak.IsZero() {
		d.Streak, d.TestedFeed, d.TestedRoom = s.At, false, false
	}
	lasted, e := s.At.Sub(d.Streak).Seconds(), d.Open
	test := func(tested *bool, due float64, class string, holds bool) {
		if *tested || lasted < due {
			return
		}
		if *tested = true; !holds || e.Class == class || e.Class == "both" {
			return
		}
		if e.Class != "" {
			class = "both"
		} else {
			e.Qualified = s.At
		}
		e.Class = class
		news = new(*e)
	}
	test(&d.TestedFeed, t.FeedSeconds, "battery-to-grid", *s.Level < t.FeedPct && orZero(s.Discharge) > t.FeedW)
	test(&d.TestedRoom, t.RoomSeconds, "export-with-headroom", *s.Level < t.RoomPct && s.Charge != nil && *s.Charge < t.RoomW)
	return news
}

// end drops an event that never qualified.
func (d *detector) end(at time.Time, kWh float64) *Event {
	e := d.Open
	if d.Open, e.End, e.KWh = nil, at, kWh; e.Class == "" {
		return nil
	}
	return e
}
