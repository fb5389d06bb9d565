// Package server wires Hearthgate's parts together, and serves them over HTTP.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/buildinfo"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/store"
	"hearthgate/pkg/tool"
	"hearthgate/pkg/tools"
)

const (
	// MCPPath is where clients connect.
	MCPPath = "/mcp"

	maxBody      = 1 << 20
	drainTimeout = 2 * time.Second
)

// Options configures a Server.
type Options struct {
	Core    hass.Options
	DataDir string
	// PublicURL is the address that clients use from outside, if there is one. Its host is allowed.
	PublicURL string
	// AllowedHosts adds names that a request's Host or Origin may have.
	AllowedHosts []string
	Log          *slog.Logger
}

// Server is one Hearthgate.
type Server struct {
	Tokens *auth.Tokens
	Runner *tool.Runner

	mirror  *home.Mirror
	hosts   hostPolicy
	public  string // PublicURL, normalised
	log     *slog.Logger
	closers []func() error
}

// New claims the data directory and prepares a server. The caller must Close it.
func New(ctx context.Context, options Options) (_ *Server, err error) {
	if options.Core.Token == "" || options.Core.Endpoint == (hass.Endpoint{}) {
		return nil, errors.New("the address and the token for Home Assistant must both be set")
	}
	s := &Server{log: options.Log}
	if s.public, err = parsePublicURL(options.PublicURL); err != nil {
		return nil, err
	}
	if s.hosts, err = newHostPolicy(append([]string{s.public}, options.AllowedHosts...)); err != nil {
		return nil, err
	}
	registry, err := tools.NewRegistry()
	if err != nil {
		return nil, err
	}
	if err := s.openData(ctx, options.DataDir); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	core := hass.NewClient(options.Core)
	s.mirror = home.NewMirror(core, s.log)
	s.Runner = tool.NewRunner(registry, s.mirror, core, s.log)
	return s, nil
}

func (s *Server) openData(ctx context.Context, dir string) error {
	db, err := store.Open(ctx, dir)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, db.Close)
	release, err := store.LockForServer(dir)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, release)
	s.Tokens, err = auth.NewTokens(ctx, db, s.log)
	return err
}

// Close releases the data directory.
func (s *Server) Close() (err error) {
	for _, closer := range s.closers {
		err = errors.Join(err, closer())
	}
	return err
}

// Serve follows Core and answers on listener until ctx ends. Requests in flight then get 2 s.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	// The mirror outlives ctx, because those requests still need it.
	mirrorCtx, stopMirror := context.WithCancel(context.WithoutCancel(ctx))
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stopMirror()
	workers.Go(func() { s.mirror.Run(mirrorCtx) })

	server := &http.Server{
		Handler:           s.routes(),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	workers.Go(func() { failed <- server.Serve(listener) })
	select {
	case err := <-failed:
		return fmt.Errorf("serve: %w", err)
	case <-ctx.Done():
	}
	drainCtx, cancel := context.WithTimeout(mirrorCtx, drainTimeout)
	defer cancel()
	if server.Shutdown(drainCtx) != nil {
		return server.Close()
	}
	return nil
}

func (s *Server) routes() http.Handler {
	e := echo.New()
	e.HTTPErrorHandler = s.writeError
	e.Pre(middleware.RemoveTrailingSlash())
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{DisablePrintStack: true}), privateHeaders)

	// Health checks come by container names that nobody has listed, and learn nothing private.
	e.Match([]string{http.MethodGet, http.MethodHead}, "/healthz", s.health)
	e.GET("/", func(c echo.Context) error { return c.Redirect(http.StatusFound, MCPPath[1:]) })
	e.Any(MCPPath, echo.WrapHandler(s.mcpHandler()), s.checkHosts, allowCrossOrigin, s.greetBrowser, s.authenticate)
	return e
}

func privateHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set(echo.HeaderXContentTypeOptions, "nosniff")
		header.Set(echo.HeaderCacheControl, "no-store")
		return next(c)
	}
}

func (s *Server) health(c echo.Context) error {
	report := map[string]string{"status": "ok", "version": buildinfo.Version}
	stale := s.mirror.Stale()
	if stale == nil {
		return c.JSON(http.StatusOK, report)
	}
	report["status"], report["reason"], report["since"] = "unavailable", stale.Why.Message, stale.Since.UTC().Format(time.RFC3339)
	return c.JSON(http.StatusServiceUnavailable, report)
}
