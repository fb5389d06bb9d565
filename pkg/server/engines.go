package server

import (
	"context"
	"database/sql"

	"hearthgate/pkg/hass"
	"hearthgate/pkg/irrigation"
)

// assembleEngines makes what works on behind the tools.
func (s *Server) assembleEngines(ctx context.Context, core *hass.Client, db *sql.DB) (err error) {
	s.Irrigation, err = irrigation.New(ctx, irrigation.Parts{Core: core, Mirror: s.mirror, Configs: s.Guard.Configs, Editor: s.Editor, Journal: s.Journal, DB: db, Log: s.log})
	if err != nil {
		return err
	}
	s.Guard.Reserves, s.Editor.JudgeWatering = s.Irrigation.Reserve, s.Irrigation.JudgePlan
	return nil
}
