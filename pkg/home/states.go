package home

import (
	"sync/atomic"
)

// cell holds one entity's state. Readers load shown with no lock.
type cell struct {
	shown atomic.Pointer[State] // never nil once published
	live  *State                // what Core has now; nil if it has none
}

// stateTable applies the stream from subscribe_entities. The Mirror's lock guards it.
//
// A Core that is starting reports a home with most entities missing. So while
// the table is held, an entity that Core lacks keeps its last state.
type stateTable struct {
	cells map[string]*cell
	held  bool
}

type stateEvent struct {
	Added   map[string]wireState `json:"a"`
	Removed []string             `json:"r"`
	Changed map[string]struct {
		Added   wireState `json:"+"`
		Removed struct {
			Attributes []string `json:"a"`
		} `json:"-,"` //nolint:staticcheck // the key really is "-", and this is how encoding/json spells it
	} `json:"c"`
}

// hold prepares for a new connection's snapshot.
func (t *stateTable) hold() {
	t.held = true
	for _, c := range t.cells {
		c.live = nil
	}
}

// release makes the table equal to Core's.
func (t *stateTable) release() {
	t.held = false
	for id, c := range t.cells {
		t.set(id, c.live)
	}
}

// apply reports whether the event changed what the catalog is built from.
func (t *stateTable) apply(event stateEvent) (reshaped bool) {
	for id, whole := range event.Added {
		reshaped = t.set(id, new(State).merged(whole, nil)) || reshaped
	}
	for _, id := range event.Removed {
		reshaped = t.set(id, nil) || reshaped
	}
	for id, diff := range event.Changed {
		if c := t.cells[id]; c != nil && c.live != nil {
			reshaped = t.set(id, c.live.merged(diff.Added, diff.Removed.Attributes)) || reshaped
		}
	}
	return reshaped
}

func (t *stateTable) set(id string, state *State) (reshaped bool) {
	c := t.cells[id]
	if c == nil {
		if state == nil {
			return false
		}
		c = &cell{live: state}
		c.shown.Store(state)
		t.cells[id] = c
		return true
	}

	c.live = state
	switch {
	case t.held && (state == nil || state.isPlaceholder()):
		return false
	case state == nil:
		delete(t.cells, id)
		return true
	}
	before := c.shown.Swap(state)
	return before.JSON("friendly_name") != state.JSON("friendly_name") || before.JSON("device_class") != state.JSON("device_class")
}
