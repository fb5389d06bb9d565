package settings

import (
	"errors"
	"net/http"
	"time"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

var clientsPage = frame.Parse(templates, "clients.html")

type clientRow struct {
	ID, Name, LastUsed, Since string
	Rights                    grant.Preset
	Limited, Expired, TooNew  bool
}

func (p *Pages) showClients(w http.ResponseWriter, r *http.Request) {
	p.renderClients(w, r, http.StatusOK, nil)
}

func (p *Pages) renderClients(w http.ResponseWriter, r *http.Request, status int, faults map[string]string) {
	grants, err := p.Tokens.List(r.Context())
	if err != nil {
		p.fail(w, r, err)
		return
	}
	var rows []clientRow
	for _, g := range grants {
		row := clientRow{
			ID: g.ID, Name: g.Name, Rights: g.Preset(), Limited: g.Limits.Confined() || len(g.Limits.Families) > 0,
			Since: p.Time(r.Context(), g.CreatedAt), Expired: g.Expired(time.Now()), TooNew: g.Limits.Unknown,
		}
		if !g.LastUsed.IsZero() {
			row.LastUsed = p.Time(r.Context(), g.LastUsed)
		}
		rows = append(rows, row)
	}
	p.frame.Render(w, r, status, clientsPage, frame.Page{Here: "clients", Faults: faults, Data: rows})
}

func (p *Pages) revokeToken(w http.ResponseWriter, r *http.Request) {
	switch g, err := p.Tokens.Revoke(r.Context(), r.PostFormValue("id")); {
	case err == nil:
		p.Desk.Withdraw(func(id string) bool { return id == g.ID }, p.visitor(r))
		p.record(r, journal.Entry{GrantID: g.ID, Client: g.Name, Tool: "revoke"})
	case !errors.Is(err, auth.ErrNoSuchToken):
		p.fail(w, r, err)
		return
	}
	frame.Go(w, "clients")
}

func (p *Pages) revokeAll(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("sure") == "" {
		p.renderClients(w, r, http.StatusUnprocessableEntity, map[string]string{"sure": "uninstall.tick"})
		return
	}
	if _, err := p.Tokens.RevokeGrants(r.Context()); err != nil {
		p.fail(w, r, err)
		return
	}
	p.Desk.Withdraw(func(string) bool { return true }, p.visitor(r))
	p.record(r, journal.Entry{Tool: "revoke_all"})
	frame.Go(w, "clients")
}
