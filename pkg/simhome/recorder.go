package simhome

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

// keptChanges bounds what is remembered of one entity.
const keptChanges = 64

type change struct {
	state string
	when  float64
	// by is the call that made it, if one did.
	by *command
}

func (h *Home) record(e *Entity) {
	e.past = append(e.past[max(0, len(e.past)-keptChanges+1):], change{e.State, e.changed, h.calling})
}

// inventYesterday gives a thermometer two days of hourly readings, so that the demo has a past to ask about.
func (h *Home) inventYesterday(id string, mean, swing float64) {
	e := h.entities[id]
	var past []change
	for hour := 48; hour > 0; hour-- {
		at := time.Now().Truncate(time.Hour).Add(-time.Duration(hour) * time.Hour)
		value := mean - swing*math.Cos(float64(at.UTC().Hour()-4)/24*2*math.Pi)
		past = append(past, change{state: fmt.Sprintf("%.1f", value), when: float64(at.Unix())})
	}
	e.past = append(past, e.past...)
}

func (c *command) seconds(field string) float64 {
	at, _ := time.Parse(time.RFC3339Nano, c.text(field)) // our own client wrote it
	return float64(at.UnixMicro()) / 1e6
}

// runRecorder keeps states alone: a row has the attributes of now.
func (h *Home) runRecorder(c *command) (result any, known bool) {
	start, end := c.seconds("start_time"), min(c.seconds("end_time"), now()-h.faults.RecorderLag.Seconds())
	switch c.Type {
	case "history/history_during_period":
		histories := Object{}
		for _, e := range h.named(c.Entities) {
			rows := []Object{}
			for i, p := range e.past {
				if p.when < end && (i == len(e.past)-1 || e.past[i+1].when > start) {
					rows = append(rows, Object{"s": p.state, "a": e.Attributes, "lu": max(p.when, start)})
				}
			}
			histories[e.ID] = rows
		}
		return histories, true
	case "logbook/get_events":
		return h.logbook(c, start, end), true
	case "recorder/list_statistic_ids":
		return []Object{}, true
	}
	return nil, false
}

// named gives every entity when no id is given.
func (h *Home) named(ids []string) (entities []*Entity) {
	for id, e := range h.entities {
		if len(ids) == 0 || slices.Contains(ids, id) {
			entities = append(entities, e)
		}
	}
	return entities
}

func (h *Home) logbook(c *command, start, end float64) []Object {
	entries := []Object{}
	for _, e := range h.named(c.Entities) {
		for _, p := range e.past[1:] {
			wanted := c.text("context_id") == "" || p.by != nil && p.by.context == c.text("context_id")
			if !wanted || p.when < start || p.when >= end || e.Attributes["unit_of_measurement"] != nil {
				continue
			}
			entry := Object{"entity_id": e.ID, "state": p.state, "when": p.when}
			if p.by != nil {
				entry["context_user_id"], entry["context_event_type"] = userID, "call_service"
				entry["context_domain"], entry["context_service"] = p.by.Domain, p.by.Service
			}
			entries = append(entries, entry)
		}
	}
	when := func(entry Object) float64 {
		seconds, _ := entry["when"].(float64)
		return seconds
	}
	slices.SortFunc(entries, func(a, b Object) int { return cmp.Compare(when(a), when(b)) })
	return entries
}
