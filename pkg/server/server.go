// Package server wires Hearthgate's parts together, and serves them over HTTP.
package server

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/auth/consent"
	"hearthgate/pkg/auth/oauth"
	"hearthgate/pkg/buildinfo"
	"hearthgate/pkg/control"
	"hearthgate/pkg/diagnostics"
	"hearthgate/pkg/edge"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/guard/approval"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/solaredge"
	"hearthgate/pkg/store"
	"hearthgate/pkg/tool"
	"hearthgate/pkg/tools"
)

// MCPPath is where clients connect.
const MCPPath = "/mcp"

// Options configures a Server.
type Options struct {
	Core    hass.Options
	DataDir string
	control.Settings
	// Link leads to the add-on's manager. It is nil for a server that runs alone.
	Link *control.Link
	Log  *slog.Logger
	// Internet is for fetching clients' metadata documents. The zero value is the real one.
	Internet oauth.Network
	// SolarEdgeURL stands in for SolarEdge's own addresses, in tests.
	SolarEdgeURL string
	// HostExport is the file that the collector writes. Probes is for trying the owner's addresses and network.
	HostExport string
	Probes     diagnostics.Network
}

// Server is one Hearthgate.
type Server struct {
	tools.Engines
	Tokens     *auth.Tokens
	Runner     *tool.Runner
	Guard      *guard.Guard
	Desk       *approval.Desk
	Journal    *journal.Journal
	Passphrase *auth.Passphrase
	OneTime    *auth.OneTimeCode

	mirror    *home.Mirror
	companion approval.Companion
	proofs    *auth.Proofs
	oauth     *oauth.Server
	consent   *consent.Pages
	formKey   []byte
	link      *control.Link
	hosts     *ownersHosts
	rules     atomic.Pointer[rules]
	log       *slog.Logger
	closers   []func() error
}

// New claims the data directory and prepares a server. The caller must Close it.
func New(ctx context.Context, options Options) (*Server, error) {
	if options.Core.Token == "" || options.Core.Endpoint == (hass.Endpoint{}) {
		return nil, errors.New("the address and the token for Home Assistant must both be set")
	}
	s := &Server{log: options.Log, link: options.Link, formKey: []byte(rand.Text())}
	if s.link != nil {
		s.formKey = s.link.Start.FormKey
	}
	// In the add-on an option can be saved long before the next start, which must then not fail.
	if err := newRules(options.Settings).ignored; err != nil && s.link == nil {
		return nil, err
	}
	if err := s.assemble(ctx, options); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	_ = s.Apply(options.Settings) // it logs, and the page shows, what it left out
	return s, nil
}

func (s *Server) assemble(ctx context.Context, options Options) error {
	db, err := s.openData(ctx, options.DataDir)
	if err != nil {
		return err
	}
	if s.hosts, err = openHosts(ctx, s, db); err != nil {
		return err
	}
	core := hass.NewClient(options.Core)
	s.mirror = home.NewMirror(core, s.log)
	rulebook, err := guard.OpenRulebook(ctx, db, func(rules *guard.Rules) { s.mirror.FollowExposure(rules.FollowAssist) })
	if err != nil {
		return err
	}
	s.Guard = &guard.Guard{Rulebook: rulebook, Configs: haconfig.NewLibrary(core)}
	vault, err := store.OpenVault(options.DataDir)
	if err != nil {
		return err
	}
	if s.Editor, err = edit.New(ctx, edit.Parts{Core: core, Mirror: s.mirror, Rules: rulebook, DB: db, Vault: vault, Log: s.log}); err != nil {
		return err
	}
	s.Journal = journal.New(db, s.log)
	if err := s.assembleEngines(ctx, options, core, db, vault); err != nil {
		return err
	}
	registry, err := tools.NewRegistry(s.Engines)
	if err != nil {
		return err
	}
	s.companion = approval.Companion{Core: core, Mirror: s.mirror, Rules: rulebook.Rules, PageLink: func() string { return s.rules.Load().PageLink }}
	s.Desk = approval.NewDesk(s.companion, s.Journal, s.log)
	s.mirror.Listen(approval.AnswerEvent, s.Desk.Hear)
	s.Runner = tool.NewRunner(tool.Parts{
		Registry: registry, Mirror: s.mirror, Core: core, Guard: s.Guard, Desk: s.Desk, Journal: s.Journal, Grants: s.Tokens, Log: s.log,
	})

	direct := func() string { return s.rules.Load().DirectURL }
	if !options.Core.Endpoint.IsProxied() {
		direct = options.Core.Endpoint.String
	}
	epoch := auth.Epoch{DB: db}
	s.Passphrase, s.OneTime = auth.NewPassphrase(db), &auth.OneTimeCode{Epoch: epoch}
	s.oauth = oauth.New(oauth.Options{DB: db, Documents: oauth.NewFetcher(options.Internet), Failed: s.failedSignIn})
	s.consent = consent.New(consent.Options{
		OAuth: s.oauth, Passphrase: s.Passphrase, OneTime: s.OneTime, Epoch: epoch, Journal: s.Journal, Log: s.log, Key: s.formKey,
		HomeAssistant: &consent.HomeAssistant{Core: core, Mirror: s.mirror, Direct: direct, Proxied: options.Core.Endpoint.IsProxied()},
	})
	return nil
}

func (s *Server) openData(ctx context.Context, dir string) (*sql.DB, error) {
	db, err := store.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, db.Close)
	release, err := store.LockForServer(dir)
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, release)
	s.proofs = auth.NewProofs(db, func(code string) {
		// Straight to the handler, so that no log level hides it.
		_ = s.log.Handler().Handle(ctx, slog.NewRecord(time.Now(), slog.LevelInfo, "Code for the settings page: "+code, 0))
	})
	s.Tokens, err = auth.NewTokens(ctx, db, s.log)
	return db, err
}

// Close releases the data directory.
func (s *Server) Close() (err error) {
	for _, closer := range s.closers {
		err = errors.Join(err, closer())
	}
	return err
}

func (s *Server) routes() http.Handler {
	e := echo.New()
	e.HTTPErrorHandler = s.writeError
	e.Pre(middleware.RemoveTrailingSlash(), asTyped)
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{DisablePrintStack: true}), privateHeaders, s.admit)

	// Health checks come by container names that nobody has listed, and learn nothing private.
	e.Match([]string{http.MethodGet, http.MethodHead}, "/healthz", s.health)
	e.GET("/", func(c echo.Context) error { return c.Redirect(http.StatusFound, MCPPath[1:]) })
	mcp := echo.WrapHandler(s.mcpHandler())
	e.Any(MCPPath, mcp, s.checkHost, s.allowKnownPages, s.greetBrowser, s.authenticate, boundBody)
	e.Any(MCPPath+"/:secret", mcp, s.checkHost, s.allowKnownPages, s.authenticateByPath, boundBody)
	s.signInRoutes(e)
	e.GET(solaredge.CallbackPath, s.solarEdgeCallback, s.checkHost, s.bounded())
	return e
}

// asTyped serves MCP also at the addresses that people give their clients by mistake.
func asTyped(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		address := c.Request().URL
		if c.Request().Method == http.MethodPost && edge.MeansRoot(address.Path) {
			address.Path = MCPPath
		} else if len(address.Path) >= len(MCPPath) && strings.EqualFold(address.Path[:len(MCPPath)], MCPPath) {
			address.Path = MCPPath + address.Path[len(MCPPath):]
		}
		return next(c)
	}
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
