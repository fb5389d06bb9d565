package server

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"hearthgate/pkg/buildinfo"
	"hearthgate/pkg/control"
	"hearthgate/pkg/settings"
)

// localUser stands for whoever is at this machine, as a standalone server has no ingress to name them.
const localUser = "local"

// PagePath is the settings page's address, with a code that signs one browser in.
func (s *Server) PagePath() (string, error) {
	code, err := s.proofs.Challenge(localUser)
	return "/verify?code=" + code, err
}

// pages is served on a listener of its own, so that none of it is reachable on the clients' port.
func (s *Server) pages() http.Handler {
	pages := &settings.Pages{
		Tokens: s.Tokens, Proofs: s.proofs, Log: s.log, FormKey: s.formKey, Time: s.homeTime,
		Passphrase: s.Passphrase, OneTime: s.OneTime, HomeAssistant: s.consent.HomeAssistant, Hosts: s.hosts, Runner: s.Runner,
		Guard: s.Guard, Desk: s.Desk, Companion: s.companion, Journal: s.Journal, Mirror: s.mirror, Editor: s.Editor, Irrigation: s.Irrigation, Bridge: s.Bridge, Diagnostics: s.Diagnostics,
		Settings: func() control.Settings { return s.rules.Load().Settings },
		Ignored:  func() error { return s.rules.Load().ignored },
	}
	for _, family := range s.Runner.Registry().Limitable() {
		pages.Families = append(pages.Families, family.Name)
	}
	if s.link != nil {
		pages.Manager = s.link
	}
	handler := pages.Handler()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case s.link != nil && r.URL.Path == control.ReadyPath:
			_ = json.NewEncoder(w).Encode(control.Ready{Version: buildinfo.Version, Connected: s.mirror.Stale() == nil, Busy: s.Runner.Busy() || s.Irrigation.Busy()})
			return
		case s.link != nil:
		case !s.rules.Load().edge.AllowsHost(r.Host):
			http.Error(w, "This host name is not allowed.", http.StatusForbidden)
			return
		default:
			r.Header.Set(control.UserHeader, localUser)
		}
		handler.ServeHTTP(w, r)
	})
}

func (s *Server) homeTime(ctx context.Context, moment time.Time) string {
	ctx, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	if view, err := s.mirror.View(ctx); err == nil {
		return moment.In(view.Location()).Format("2006-01-02 15:04")
	}
	return moment.UTC().Format("2006-01-02 15:04 UTC")
}
