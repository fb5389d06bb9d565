package server

import (
	"context"
	"database/sql"
	"net/http"

	"github.com/labstack/echo/v4"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/diagnostics"
	"hearthgate/pkg/diagnostics/host"
	"hearthgate/pkg/energy"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/irrigation"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
	"hearthgate/pkg/solaredge"
	"hearthgate/pkg/store"
)

// assembleEngines makes what works on behind the tools.
func (s *Server) assembleEngines(ctx context.Context, options Options, core *hass.Client, db *sql.DB, vault *store.Vault) (err error) {
	s.Irrigation, err = irrigation.New(ctx, irrigation.Parts{Core: core, Mirror: s.mirror, Configs: s.Guard.Configs, Editor: s.Editor, Journal: s.Journal, DB: db, Log: s.log})
	if err != nil {
		return err
	}
	s.Guard.Reserves, s.Editor.JudgeWatering = s.Irrigation.Reserve, s.Irrigation.JudgePlan
	if s.SolarEdge, err = solaredge.New(ctx, solaredge.Options{DB: db, Vault: vault, Address: options.SolarEdgeURL, Log: s.log}); err != nil {
		return err
	}
	s.Bridge, err = energy.NewBridge(ctx, energy.Parts{Core: core, Mirror: s.mirror, SolarEdge: s.SolarEdge, DB: db, Log: s.log})
	if err != nil {
		return err
	}
	parts := diagnostics.Parts{
		Core: core, Mirror: s.mirror, DB: db, Vault: vault, Log: s.log, DataDir: options.DataDir, Network: options.Probes,
		Settings:   func() control.Settings { return s.rules.Load().Settings },
		HostSource: "collector", ReadHost: func(context.Context) ([]control.Host, error) { return host.ReadExport(options.HostExport) },
	}
	if s.link != nil {
		parts.HostSource, parts.ReadHost = "supervisor", s.askForHost
	}
	s.Diagnostics, err = diagnostics.New(ctx, parts)
	return err
}

func (s *Server) askForHost(ctx context.Context) ([]control.Host, error) {
	err := s.link.Do(ctx, control.Request{Op: control.ReadHost})
	if reading := s.link.Status().Host; reading != nil {
		return []control.Host{*reading}, err
	}
	return nil, err
}

// solarEdgeCallback is where SolarEdge sends the owner's browser. Only a link that we gave out leads anywhere.
func (s *Server) solarEdgeCallback(c echo.Context) error {
	status, key := http.StatusOK, "solaredge.connected"
	if err := s.SolarEdge.Finish(c.Request().Context(), c.QueryParams(), false); err != nil {
		status, key = http.StatusBadRequest, "solaredge.not_connected"
	} else {
		s.Journal.Add(journal.Entry{Kind: journal.Owner, Tool: "connect_solaredge", Outcome: journal.OK})
	}
	c.Response().Header().Set("Referrer-Policy", "no-referrer")
	return c.String(status, frame.LanguageOf(c.Request()).Say(catalogue.Notice(key)))
}
