package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	drainTimeout = 2 * time.Second
	// handover is how long busy clients get to leave their connections, before the idle ones are closed.
	handover = 200 * time.Millisecond
)

// Serve follows Core, and answers clients and the owner's pages, until ctx ends. Requests in flight then get 2 s.
func (s *Server) Serve(ctx context.Context, clients, pages net.Listener) error {
	// These outlive ctx, because those requests still need them.
	lasting, stopWorkers := context.WithCancel(context.WithoutCancel(ctx))
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stopWorkers()
	workers.Go(func() { s.mirror.Run(lasting) })
	workers.Go(func() { s.beThrifty(lasting) })
	workers.Go(func() { s.Journal.Run(lasting) })
	workers.Go(func() { s.sweepUntil(lasting) })
	workers.Go(func() { s.Irrigation.Run(lasting) })
	workers.Go(func() { s.Bridge.Run(lasting) })
	workers.Go(func() { s.SolarEdge.Run(lasting) })
	workers.Go(func() { s.Diagnostics.Run(lasting) })
	defer s.Diagnostics.NoteStop(lasting)
	defer s.Bridge.Withdraw(lasting) // while Core can still be told

	ctx, stop := context.WithCancel(ctx)
	// Calls that wait for the owner are answered first, or they would be cut off.
	defer s.Desk.Close()
	context.AfterFunc(ctx, s.Desk.Close)
	results := make(chan error)
	for listener, handler := range map[net.Listener]http.Handler{clients: s.routes(), pages: s.pages()} {
		go func() {
			defer stop()
			results <- s.serveUntil(ctx, listener, handler)
		}()
	}
	defer stop()
	return errors.Join(<-results, <-results)
}

func (s *Server) serveUntil(ctx context.Context, listener net.Listener, handler http.Handler) error {
	var leaving atomic.Bool
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if leaving.Load() {
				w.Header().Set("Connection", "close")
			}
			handler.ServeHTTP(w, r)
		}),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       readTimeout,
		WriteTimeout:      time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(fmt.Errorf("serve: %w", err), server.Close())
	case <-ctx.Done():
	}

	drainCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if s.link != nil {
		// Shutdown drops a request that is just arriving. A successor is on its way, and the
		// manager queues connections for it, so clients are first told to make new ones.
		leaving.Store(true)
		_ = listener.Close()
		time.Sleep(handover)
	}
	if server.Shutdown(drainCtx) != nil {
		_ = server.Close()
	}
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, net.ErrClosed) {
		return fmt.Errorf("serve: %w", err)
	}
	return nil
}
