package consent

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/auth/oauth"
	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/home"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

// ticket is a request whose owner has been proved. Only they can make one, so their number needs no bound.
type ticket struct {
	request      *oauth.Request
	browser, who string
	epoch        int64
	until        time.Time
	spent        bool
}

func (p *Pages) issue(r *http.Request, id string, request *oauth.Request, who string, epoch int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.tickets, func(_ string, t *ticket) bool { return time.Now().After(t.until) })
	p.tickets[id] = &ticket{request: request, browser: browserOf(r), who: who, epoch: epoch, until: time.Now().Add(life)}
}

// ticket gives a copy of this browser's ticket, spent or not, or nil.
func (p *Pages) ticket(r *http.Request, id string) *ticket {
	epoch, err := p.Epoch.Now(r.Context())
	p.mu.Lock()
	defer p.mu.Unlock()
	if t := p.tickets[id]; t != nil && err == nil && t.epoch == epoch && t.browser == browserOf(r) && time.Now().Before(t.until) {
		return new(*t)
	}
	return nil
}

// setSpent reports whether that changed anything.
func (p *Pages) setSpent(id string, spent bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.tickets[id]
	if t == nil || t.spent == spent {
		return false
	}
	t.spent = spent
	return true
}

// open gives the ticket that the request names, or has said why it is no good.
func (p *Pages) open(w http.ResponseWriter, r *http.Request) *ticket {
	switch t := p.ticket(r, r.FormValue("ticket")); {
	case t == nil || r.Method == http.MethodPost && (isCrossSite(r) || r.PostFormValue("form_token") != p.sign("form", t.browser, r.FormValue("ticket"))):
		p.stop(w, r, http.StatusForbidden, "consent.stale")
	case t.spent:
		p.frame.Render(w, r, http.StatusConflict, stoppedPage, frame.Page{Data: catalogue.Notice("consent.answered")})
	default:
		return t
	}
	return nil
}

type decision struct {
	Name   string
	Preset grant.Preset
	Areas  []string
	// Plain is the owner's leave for a redirect that is not encrypted.
	Plain       bool
	Diagnostics bool
}

type areaChoice struct {
	*home.Area
	Chosen bool
}

func (p *Pages) showDecision(w http.ResponseWriter, r *http.Request) {
	t := p.open(w, r)
	if t == nil {
		return
	}
	d := decision{Name: describe(t.request).Name, Preset: grant.Control}
	if len(t.request.Scopes) > 0 && !slices.Contains(t.request.Scopes, grant.Write) {
		d.Preset = grant.Look
	}
	p.renderDecision(w, r, http.StatusOK, t, d, nil)
}

func (p *Pages) renderDecision(w http.ResponseWriter, r *http.Request, status int, t *ticket, d decision, faults map[string]string) {
	var areas []areaChoice
	if v, err := p.HomeAssistant.Mirror.View(r.Context()); err == nil {
		for _, area := range v.Areas() {
			areas = append(areas, areaChoice{area, slices.Contains(d.Areas, area.ID)})
		}
	}
	id := r.FormValue("ticket")
	p.frame.Render(w, r, status, decidePage, frame.Page{Faults: faults, Data: map[string]any{
		"Client": describe(t.request), "Form": d, "Presets": grant.Presets, "AsksDiagnostics": slices.Contains(t.request.Scopes, grant.Diagnostics),
		"Areas": areas, "Ticket": id, "Token": p.sign("form", t.browser, id),
	}})
}

func (p *Pages) takeDecision(w http.ResponseWriter, r *http.Request) {
	t := p.open(w, r)
	if t == nil {
		return
	}
	id, allows := r.FormValue("ticket"), r.PostFormValue("answer") == "allow"
	d := decision{r.PostFormValue("name"), grant.Preset(r.PostFormValue("rights")), r.PostForm["area"], r.PostFormValue("plain") != "", r.PostFormValue("diagnostics") != ""}
	switch {
	case allows && !d.Preset.Valid():
		p.renderDecision(w, r, http.StatusUnprocessableEntity, t, d, map[string]string{"rights": "connect.choose"})
	case allows && t.request.Kind == oauth.PlainLAN && !d.Plain:
		p.renderDecision(w, r, http.StatusUnprocessableEntity, t, d, map[string]string{"plain": "uninstall.tick"})
	case !p.setSpent(id, true):
		p.frame.Render(w, r, http.StatusConflict, stoppedPage, frame.Page{Data: catalogue.Notice("consent.answered")})
	case !allows:
		frame.Go(w, t.request.Deny())
	default:
		p.allow(w, r, t, d)
	}
}

func (p *Pages) allow(w http.ResponseWriter, r *http.Request, t *ticket, d decision) {
	g := grant.Grant{Name: d.Name, Listing: grant.Compact, Limits: grant.Limits{Areas: d.Areas}}
	if d.Preset.Apply(&g); d.Diagnostics {
		g.Scopes = append(g.Scopes, grant.Diagnostics)
	}
	location, grantID, err := p.OAuth.Approve(r.Context(), t.request, g)
	if err != nil {
		p.setSpent(r.FormValue("ticket"), false)
	}
	switch {
	case errors.Is(err, auth.ErrBadName):
		p.renderDecision(w, r, http.StatusUnprocessableEntity, t, d, map[string]string{"name": "connect.name.wrong"})
	case err != nil:
		p.Log.Error("A consent could not be stored.", "cause", err)
		p.stop(w, r, http.StatusInternalServerError, "frame.internal")
	default:
		destination := describe(t.request).Destination
		p.Log.Info("A client was allowed in.", "client", g.Name, "redirect", destination)
		p.Journal.Add(journal.Entry{Kind: journal.Owner, GrantID: grantID, Client: g.Name, Tool: "consent", Targets: destination, Outcome: journal.OK, Detail: t.who})
		frame.Go(w, location)
	}
}
