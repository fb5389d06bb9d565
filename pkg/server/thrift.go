package server

import (
	"context"
	"os"
	"runtime/debug"
	"time"
)

// spareHeapPct trades some processor time for memory, which is the scarcer on a small board.
const spareHeapPct = 20

// beThrifty waits for the first load, which makes much garbage and should be quick, and then gives memory back.
func (s *Server) beThrifty(ctx context.Context) {
	for s.mirror.Stale() != nil {
		select {
		case <-time.After(250 * time.Millisecond):
		case <-ctx.Done():
			return
		}
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(spareHeapPct)
	}
	debug.FreeOSMemory()
}
