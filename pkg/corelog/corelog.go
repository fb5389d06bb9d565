// Package corelog reads from Core's logbook when it started, and when it stopped in order. A crash leaves no entry.
package corelog

import (
	"context"
	"slices"
	"time"

	"hearthgate/pkg/hass"
)

// Mark is a start or a stop.
type Mark struct {
	At      time.Time
	IsStart bool
}

// piece keeps each answer small, as the logbook cannot be asked for these entries alone.
const piece = 6 * time.Hour

// Read gives the marks of a window, the oldest first.
func Read(ctx context.Context, core hass.Querier, from, to time.Time) (marks []Mark, err error) {
	for ; from.Before(to); from = from.Add(piece) {
		var entries []struct {
			Domain, Icon, Message any
			Entity                any `json:"entity_id"`
			When                  float64
		}
		end := slices.MinFunc([]time.Time{from.Add(piece), to}, time.Time.Compare)
		command := hass.Command{"type": "logbook/get_events", "start_time": from.UTC().Format(time.RFC3339Nano), "end_time": end.UTC().Format(time.RFC3339Nano)}
		if err := core.Query(ctx, command, &entries); err != nil {
			return nil, err
		}
		for _, e := range entries {
			// Anybody can log a message, but not with an icon.
			if e.Domain == "homeassistant" && e.Entity == nil && e.Icon != nil && (e.Message == "started" || e.Message == "stopped") {
				marks = append(marks, Mark{time.UnixMicro(int64(e.When * 1e6)), e.Message == "started"})
			}
		}
	}
	return marks, nil
}
