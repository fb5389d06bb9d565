package hass

import (
	"context"
	"sync/atomic"
	"time"
)

// Timing says how a silent Core is treated.
type Timing struct {
	Ping   time.Duration // silence before a ping
	Stall  time.Duration // silence before Core counts as stalled
	GiveUp time.Duration // silence before the socket is replaced
}

// defaultTiming keeps the socket through a stall: a busy Core usually comes
// back, and a full reload would only add to its load.
var defaultTiming = Timing{Ping: time.Second, Stall: 4 * time.Second, GiveUp: 30 * time.Second}

// pulse remembers when Core was last heard from.
type pulse struct {
	timing Timing
	origin time.Time    // offsets from it are immune to changes of the wall clock
	heard  atomic.Int64 // a time.Duration since origin
	busy   atomic.Bool  // we are decoding, so the silence is our own
}

func (p *pulse) start(timing Timing) { p.timing, p.origin = timing, time.Now() }

func (p *pulse) beat() { p.heard.Store(int64(time.Since(p.origin))) }

func (p *pulse) silence() time.Duration {
	if p.busy.Load() {
		return 0
	}
	return time.Since(p.origin) - time.Duration(p.heard.Load())
}

// Stalled reports whether Core has stopped answering on an open socket.
func (c *Conn) Stalled() bool { return c.pulse.silence() >= c.pulse.timing.Stall }

// watch pings a quiet Core, and returns when the socket is no longer worth keeping.
func (c *Conn) watch(ctx context.Context) error {
	timing := c.pulse.timing
	ticker := time.NewTicker(timing.Ping / 2)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return ErrLost
		case <-ticker.C:
		}
		silence := c.pulse.silence()
		if silence >= timing.GiveUp {
			return ErrStalled
		}
		if silence >= timing.Ping {
			pingCtx, cancel := context.WithTimeout(ctx, timing.GiveUp-silence)
			_ = c.Query(pingCtx, Command{"type": "ping"}, nil) // any answer is a beat
			cancel()
		}
	}
}

// LastHeard is when anything last arrived from Core.
func (c *Conn) LastHeard() time.Time {
	return time.Now().Add(-c.pulse.silence())
}
