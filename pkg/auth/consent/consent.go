// Package consent is the owner's half of OAuth: proving who they are, and choosing what a client gets.
//
// Until the proof, a request lives only in the browser, signed and tied to a cookie.
// After it, it lives here, behind a ticket that only that browser can use, once.
package consent

import (
	"cmp"
	"context"
	"embed"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/auth/oauth"
	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/doctor"
	"hearthgate/pkg/edge"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

// CallbackPath is where Home Assistant sends the browser back to.
const CallbackPath = "/oauth/callback"

//go:embed *.html
var templates embed.FS

var (
	signInPage  = frame.Parse(templates, "signin.html", "client.html")
	decidePage  = frame.Parse(templates, "decide.html", "client.html")
	invalidPage = frame.Parse(templates, "invalid.html")
	stoppedPage = frame.Parse(templates, "stopped.html")
)

// Options is what the pages work with.
type Options struct {
	OAuth         *oauth.Server
	HomeAssistant *HomeAssistant
	Passphrase    *auth.Passphrase
	OneTime       *auth.OneTimeCode
	Epoch         auth.Epoch
	Journal       *journal.Journal
	Log           *slog.Logger
	// Key signs what the browser carries.
	Key []byte
}

// Pages serves consent.
type Pages struct {
	Options
	frame          frame.Frame
	guesses, codes tries

	mu      sync.Mutex
	tickets map[string]*ticket
}

// New makes the pages.
func New(options Options) *Pages {
	return &Pages{
		Options: options, frame: frame.Frame{Public: true}, tickets: map[string]*ticket{},
		guesses: newTries(5, 3*time.Minute, 20, 3*time.Minute),
		// Each bad code is a failed login of ours at Core.
		codes: newTries(2, 10*time.Minute, 3, 10*time.Minute),
	}
}

// Routes gives the handlers, by method and path.
func (p *Pages) Routes() map[[2]string]http.HandlerFunc {
	return map[[2]string]http.HandlerFunc{
		{http.MethodGet, oauth.AuthorizePath}:  p.authorize,
		{http.MethodPost, "/oauth/passphrase"}: p.takePassphrase,
		{http.MethodGet, CallbackPath}:         p.takeCode,
		{http.MethodGet, "/oauth/consent"}:     p.showDecision,
		{http.MethodPost, "/oauth/consent"}:    p.takeDecision,
		{http.MethodGet, "/oauth/app.css"}:     frame.ServeAsset,
		{http.MethodGet, "/oauth/app.js"}:      frame.ServeAsset,
	}
}

// client is what the pages say of who is asking.
type client struct {
	*oauth.Request
	Name, Destination string
}

// destinationOf gives an app's address whole, as only that app knows which part says where it leads.
func destinationOf(redirect string) string {
	if u, err := url.Parse(redirect); err == nil && (u.Scheme == "http" || u.Scheme == "https") {
		return u.Host
	}
	return redirect
}

func describe(request *oauth.Request) client {
	c := client{Request: request, Destination: destinationOf(request.Redirect)}
	c.Name = cmp.Or(strings.TrimSpace(guard.OneLine(request.Client.Name, 60)), request.Client.Publisher(), guard.OneLine(c.Destination, 60))
	return c
}

func (p *Pages) authorize(w http.ResponseWriter, r *http.Request) {
	if request := p.parse(w, r, r.URL.RawQuery); request != nil {
		p.askForProof(w, r, http.StatusOK, request, r.URL.RawQuery, "")
	}
}

// parse gives a valid request, or has answered.
func (p *Pages) parse(w http.ResponseWriter, r *http.Request, rawQuery string) *oauth.Request {
	query, _ := url.ParseQuery(rawQuery) // what does not parse is then missing
	request, refusal := p.OAuth.ParseRequest(r.Context(), query)
	if refusal != nil {
		// A link, and never a redirect. Core sends its codes to any address of ours, also in
		// the fragment, which a browser would carry along to a stranger's site.
		back := template.URL(refusal.Location) //nolint:gosec // ParseRequest has screened its scheme
		data := map[string]any{"Reason": refusal.Reason, "Back": back, "Destination": destinationOf(refusal.Redirect)}
		p.frame.Render(w, r, http.StatusBadRequest, invalidPage, frame.Page{Data: data})
	}
	return request
}

func (p *Pages) askForProof(w http.ResponseWriter, r *http.Request, status int, request *oauth.Request, rawQuery, fault string) {
	state := p.seal(w, r, rawQuery)
	link, hasPassphrase := p.HomeAssistant.Link(r.Context(), p.tripOf(r, state), state), p.Passphrase.IsSet(r.Context())
	switch {
	case link != "":
		w.Header().Set(doctor.ProofHeader, "Home Assistant")
	case hasPassphrase:
		w.Header().Set(doctor.ProofHeader, "the passphrase")
	default:
		w.Header().Set(doctor.ProofHeader, "none")
	}
	data := map[string]any{"Client": describe(request), "State": state, "Link": link, "Passphrase": hasPassphrase, "Code": p.OneTime.IsOpen(r.Context())}
	p.frame.Render(w, r, status, signInPage, frame.Page{Faults: map[string]string{"proof": fault}, Data: data})
}

// stop ends the sign-in with a reason, which the owner can also read on the Connect page.
func (p *Pages) stop(w http.ResponseWriter, r *http.Request, status int, key string) {
	p.failed(r.Context(), key)
	p.frame.Render(w, r, status, stoppedPage, frame.Page{Data: catalogue.Notice(key)})
}

func (p *Pages) failed(ctx context.Context, key string) {
	p.Journal.Count(journal.Entry{Kind: journal.SignIn, Targets: edge.From(ctx).Client.String(), Outcome: "access_denied", Detail: catalogue.English.Text(key)})
}

// isCrossSite is true of a post that a browser says another site made. The cookie stops the rest.
func isCrossSite(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin != "" && origin != edge.From(r.Context()).Origin || !slices.Contains([]string{"", "same-origin", "none"}, r.Header.Get("Sec-Fetch-Site"))
}
