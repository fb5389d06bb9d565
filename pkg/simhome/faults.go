package simhome

import (
	"context"
	"slices"
	"time"
)

// Faults is how the home misbehaves. The zero value is a healthy home.
type Faults struct {
	// RecorderLag is how long a change takes to be recorded.
	RecorderLag time.Duration
	// Status answers every request with this HTTP status, as a proxy does while Core is down.
	Status int
	// DropAfterAuth closes each socket after auth_ok, as the Supervisor does when it cannot reach Core.
	DropAfterAuth bool
	// State replaces RUNNING.
	State string
	// Recovery reports recovery mode.
	Recovery bool
	// Unloaded lists entities that new connections are not told of, until the faults change.
	Unloaded []string
	// Refuse answers these commands with unauthorized.
	Refuse []string
	// Unanswered carries these commands out, and never replies.
	Unanswered []string
	// CloseOn carries these commands out, and closes the socket instead of replying.
	CloseOn []string
	// Deaf makes devices ignore services, which still succeed.
	Deaf bool
}

// SetFaults replaces the faults in force.
func (h *Home) SetFaults(faults Faults) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, id := range h.faults.Unloaded {
		if e := h.entities[id]; e != nil && !slices.Contains(faults.Unloaded, id) {
			h.publish(statesTopic, Object{"a": Object{id: e.compressed()}})
		}
	}
	h.faults = faults
}

// Drop closes every socket.
func (h *Home) Drop() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for s := range h.sockets {
		s.close()
	}
}

// Stall leaves commands unread until resume is called, like a process that was stopped.
func (h *Home) Stall() (resume func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	resumed := make(chan struct{})
	h.resumed = resumed
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.resumed = nil
		close(resumed)
	}
}

func (h *Home) waitWhileStalled(ctx context.Context) {
	h.mu.Lock()
	resumed := h.resumed
	h.mu.Unlock()
	if resumed != nil {
		select {
		case <-resumed:
		case <-ctx.Done():
		}
	}
}

func (h *Home) currentFaults() Faults {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.faults
}
