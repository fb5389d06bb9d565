package server

import (
	"context"
	"os"
	"runtime/debug"
)

// spareHeapPct trades some processor time for memory, which is the scarcer on a small board.
const spareHeapPct = 20

// beThrifty waits for the first load, which makes much garbage and should be quick, and then gives memory back.
func (s *Server) beThrifty(ctx context.Context) {
	_, _ = s.mirror.View(ctx) // it returns when the load has ended, or failed
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(spareHeapPct)
	}
	debug.FreeOSMemory()
}
