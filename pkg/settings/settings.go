// Package settings serves the owner's pages.
//
// In the add-on the manager has already checked that the visitor is an
// administrator. That rests on a header, so every page but Updates, and on that
// whatever changes the source of updates, also needs a second proof.
package settings

import (
	"context"
	"embed"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/edge"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/guard/approval"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/journal"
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
	Tokens     *auth.Tokens
	Proofs     *auth.Proofs
	Passphrase *auth.Passphrase
	OneTime    *auth.OneTimeCode
	// SignInAddress is where a browser that arrives so finds Home Assistant, or "".
	SignInAddress func(context.Context, edge.Arrival) string
	Guard         *guard.Guard
	Desk          *approval.Desk
	Companion     approval.Companion
	Journal       *journal.Journal
	Mirror        *home.Mirror
	Editor        *edit.Editor
	// Families names the tool families that a grant can be limited to.
	Families []string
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
	p.frame = frame.Frame{Key: p.FormKey, Tabs: []string{"connect", "clients", "approvals", "activity", "rules"}}
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		p.frame.Problem(w, r, http.StatusNotFound, catalogue.Notice("frame.not_found"))
	})
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { frame.Go(w, p.firstPage()) })
	mux.HandleFunc("GET /status", p.status)
	mux.HandleFunc("GET /verify", p.verify)
	mux.HandleFunc("POST /verify", p.verify)
	for tab, routes := range map[string]map[string]http.HandlerFunc{
		"connect": {"GET /connect": p.showConnect, "POST /connect": p.createToken, "POST /passphrase": p.setPassphrase, "POST /code": p.makeOneTimeCode, "POST /check": p.check},
		"clients": {
			"GET /clients": p.showClients, "GET /client": p.showClient, "POST /client": p.saveClient,
			"POST /revoke": p.revokeToken, "POST /revoke_all": p.revokeAll, "POST /secret_url": p.changeSecretURL,
		},
		"approvals": {"GET /approvals": p.showApprovals, "POST /approvals": p.answer, "POST /phones": p.savePhones, "POST /test_phones": p.testPhones},
		"activity":  {"GET /activity": p.showActivity, "GET /change": p.showChange, "POST /undo": p.undo},
		"rules":     {"GET /rules": p.showRules, "POST /rules": p.changeRules, "POST /trust": p.trust, "POST /cards": p.listCard},
	} {
		for pattern, handler := range routes {
			mux.Handle(pattern, p.proven(tab, handler))
		}
	}
	if p.Manager != nil {
		p.frame.Tabs = append(p.frame.Tabs, "updates")
		mux.HandleFunc("GET /updates", p.showUpdates)
		mux.HandleFunc("POST /updates", p.askManager)
		mux.Handle("POST /channel", p.proven("updates", p.changeChannel))
		mux.Handle("POST /uninstall", p.proven("updates", p.uninstall))
	}
	return p.frame.Wrap(mux)
}

// firstPage is where a notification's link ends up, as ingress opens only the root.
func (p *Pages) firstPage() string {
	if p.Desk.Waiting() > 0 {
		return "approvals"
	}
	return "connect"
}

func (p *Pages) status(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("page") == "approvals" || p.Manager == nil {
		frame.WriteStatus(w, fingerprint(p.Desk.Requests()), 0)
		return
	}
	updates := p.Manager.Status().Updates
	frame.WriteStatus(w, frame.Fingerprint(updates), updates.Percent)
}

// visitor names who is on the page, for the journal. Standalone there is no telling.
func (p *Pages) visitor(r *http.Request) string {
	if p.Manager == nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(r.Context(), coreWait)
	defer cancel()
	users, _ := hass.Users(ctx, p.Companion.Core) // the id will do
	if i := slices.IndexFunc(users, func(u hass.User) bool { return u.ID == frame.User(r) }); i >= 0 {
		return users[i].Name
	}
	return frame.User(r)
}

func (p *Pages) fail(w http.ResponseWriter, r *http.Request, err error) {
	p.Log.Error("A page failed.", "path", r.URL.Path, "cause", err)
	p.frame.Problem(w, r, http.StatusInternalServerError, catalogue.Notice("frame.internal"))
}
