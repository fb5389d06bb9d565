// Package settings serves the owner's pages.
//
// In the add-on the manager has already checked that the visitor is an
// administrator. That rests on a header, so whatever gives out access or changes
// the source of updates also needs a second proof. Standalone, every page does.
package settings

import (
	"context"
	"embed"
	"log/slog"
	"net/http"
	"time"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/settings/frame"
)

//go:embed *.html
var templates embed.FS

// Manager is the add-on's manager.
type Manager interface {
	Status() control.Status
	Do(ctx context.Context, request control.Request) error
}

// Pages is the settings pages.
type Pages struct {
	Tokens *auth.Tokens
	Proofs *auth.Proofs
	// Manager is nil outside the add-on.
	Manager  Manager
	Settings func() control.Settings
	// Ignored says which settings are unusable, if any.
	Ignored func() error
	// Time formats a moment for the owner.
	Time    func(context.Context, time.Time) string
	FormKey []byte
	Log     *slog.Logger

	frame frame.Frame
}

// Handler serves the pages. The caller vouches for control's headers.
func (p *Pages) Handler() http.Handler {
	p.frame = frame.Frame{Key: p.FormKey}
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		p.frame.Problem(w, r, http.StatusNotFound, catalogue.Notice("frame.not_found"))
	})
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { frame.Go(w, "connect") })
	mux.HandleFunc("GET /verify", p.verify)
	mux.HandleFunc("POST /verify", p.verify)
	mux.Handle("GET /connect", p.proven("connect", p.showConnect))
	mux.Handle("POST /connect", p.proven("connect", p.createToken))
	mux.Handle("POST /revoke", p.proven("connect", p.revokeToken))
	if p.Manager != nil {
		p.frame.Tabs = []string{"connect", "updates"}
		mux.HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) { frame.WriteStatus(w, p.Manager.Status().Updates) })
		mux.HandleFunc("GET /updates", p.showUpdates)
		mux.HandleFunc("POST /updates", p.askManager)
		mux.Handle("POST /channel", p.proven("updates", p.changeChannel))
		mux.Handle("POST /uninstall", p.proven("updates", p.uninstall))
	}
	return p.frame.Wrap(mux)
}

func (p *Pages) fail(w http.ResponseWriter, r *http.Request, err error) {
	p.Log.Error("A page failed.", "path", r.URL.Path, "cause", err)
	p.frame.Problem(w, r, http.StatusInternalServerError, catalogue.Notice("frame.internal"))
}
