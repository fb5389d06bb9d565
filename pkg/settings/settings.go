// Package settings serves the owner's pages.
//
// In the add-on the manager has already checked that the visitor is an
// administrator. That rests on a header, so it is enough only to see how Hearthgate
// is doing, to revoke and to install what is signed. All else needs a second proof.
package settings

import (
	"context"
	"embed"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/auth/consent"
	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/diagnostics"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/energy"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/guard/approval"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/irrigation"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
	"hearthgate/pkg/store"
	"hearthgate/pkg/tool"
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
	Tokens        *auth.Tokens
	Proofs        *auth.Proofs
	Passphrase    *auth.Passphrase
	OneTime       *auth.OneTimeCode
	HomeAssistant *consent.HomeAssistant
	Hosts         Hosts
	Runner        *tool.Runner
	Guard         *guard.Guard
	Desk          *approval.Desk
	Companion     approval.Companion
	Journal       *journal.Journal
	Mirror        *home.Mirror
	Editor        *edit.Editor
	Irrigation    *irrigation.Engine
	Bridge        *energy.Bridge
	Diagnostics   *diagnostics.Engine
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
	// badCodes bounds the failed logins that the pages can cause at Core.
	badCodes *rate.Limiter
}

// openToAdmins is what, in the add-on, needs no second proof. Shutting a client out must not wait for one.
var openToAdmins = []string{"GET /overview", "GET /clients", "POST /revoke", "POST /revoke_all"}

// Handler serves the pages. The caller vouches for control's headers.
func (p *Pages) Handler() http.Handler {
	p.frame = frame.Frame{Key: p.FormKey, Tabs: []string{"overview", "connect", "clients", "approvals", "activity", "rules", "irrigation", "energy", "diagnostics"}, Waiting: p.Desk.Waiting}
	p.badCodes = rate.NewLimiter(rate.Every(10*time.Minute), 2)
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		p.frame.Problem(w, r, http.StatusNotFound, catalogue.Notice("frame.not_found"))
	})
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { frame.Go(w, p.firstPage(r.Context())) })
	mux.HandleFunc("GET /status", p.status)
	mux.HandleFunc("GET /verify", p.verify)
	mux.HandleFunc("POST /verify", p.verify)
	mux.HandleFunc("GET /sign_in", p.leaveToSignIn)
	mux.HandleFunc("GET "+signedInPath, p.returnSignedIn)
	for tab, routes := range map[string]map[string]http.HandlerFunc{
		"overview": {"GET /overview": p.showOverview},
		"connect": {
			"GET /connect": p.showConnect, "POST /connect": p.createToken, "POST /passphrase": p.setPassphrase, "POST /code": p.makeOneTimeCode,
			"POST /check": p.check, "POST /hosts": p.changeHosts,
		},
		"clients": {
			"GET /clients": p.showClients, "GET /client": p.showClient, "POST /client": p.saveClient,
			"POST /revoke": p.revokeToken, "POST /revoke_all": p.revokeAll, "POST /secret_url": p.changeSecretURL,
		},
		"approvals":   {"GET /approvals": p.showApprovals, "POST /approvals": p.answer, "POST /phones": p.savePhones, "POST /test_phones": p.testPhones},
		"activity":    {"GET /activity": p.showActivity, "GET /activity.csv": p.exportActivity, "GET /change": p.showChange, "POST /undo": p.undo},
		"irrigation":  {"GET /irrigation": p.showIrrigation, "POST /zones": p.confirmZones, "POST /stop_watering": p.stopWatering},
		"energy":      {"GET /energy": p.showEnergy, "POST /bridge": p.saveBridge, "POST /solaredge": p.changeSolarEdge},
		"diagnostics": {"GET /diagnostics": p.showDiagnostics, "POST /acknowledge": p.acknowledgeDrift, "POST /lan": p.setSubnet},
		"rules": {
			"GET /rules": p.showRules, "POST /rules": p.changeRules, "POST /trust": p.trust, "POST /cards": p.listCard,
			"GET /find": p.findEntities, "GET /sight": p.showSight,
		},
	} {
		for pattern, handler := range routes {
			if p.Manager != nil && slices.Contains(openToAdmins, pattern) {
				mux.Handle(pattern, handler)
			} else {
				mux.Handle(pattern, p.proven(tab, handler))
			}
		}
	}
	if p.Manager != nil {
		p.frame.Tabs = append(p.frame.Tabs, "updates")
		mux.HandleFunc("GET /updates", p.showUpdates)
		mux.HandleFunc("POST /updates", p.askManager)
		mux.Handle("POST /channel", p.proven("updates", p.changeChannel))
		mux.Handle("POST /uninstall", p.proven("updates", p.uninstall))
		return p.frame.Wrap(mux)
	}
	return inNook(p.frame.Wrap(mux))
}

// firstPage is where a notification's link ends up, as ingress opens only the root.
func (p *Pages) firstPage(ctx context.Context) string {
	if p.Desk.Waiting() > 0 {
		return "approvals"
	}
	if grants, err := p.Tokens.List(ctx); err == nil && len(grants) == 0 {
		return "connect"
	}
	return "overview"
}

func (p *Pages) status(w http.ResponseWriter, r *http.Request) {
	switch page := r.FormValue("page"); {
	case page == "overview":
		frame.WriteStatus(w, p.overviewFingerprint(), 0)
		return
	case page == "irrigation":
		frame.WriteStatus(w, p.irrigationFingerprint(), 0)
		return
	case page == "approvals" || p.Manager == nil:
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
	if store.Trouble(err) != "" {
		p.frame.Problem(w, r, http.StatusServiceUnavailable, catalogue.Notice("frame.storage"))
		return
	}
	p.frame.Problem(w, r, http.StatusInternalServerError, catalogue.Notice("frame.internal"))
}
