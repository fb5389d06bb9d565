package settings

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

var trustPage = frame.Parse(templates, "trust.html")

type trustedRow struct {
	entityRow
	Changed bool
}

func (p *Pages) trustedRows(ctx context.Context, v *home.View, rules *guard.Rules) (rows []trustedRow) {
	for _, row := range entityRows(v, slices.Sorted(maps.Keys(rules.Trusted))) {
		config, err := p.Guard.Configs.Running(ctx, row.ID)
		rows = append(rows, trustedRow{row, err == nil && config.Digest() != rules.Trusted[row.Key].Digest})
	}
	return rows
}

// trust first shows what a script can do, and stores the owner's leave only for just what was shown.
func (p *Pages) trust(w http.ResponseWriter, r *http.Request) {
	v := p.home(w, r)
	if v == nil {
		return
	}
	e, problem := findEntity(v, r.PostFormValue("name"), "script", "automation")
	if problem != nil {
		p.renderRules(w, r, v, problem)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), 3*coreWait)
	defer cancel()
	trust, concerns, err := p.Guard.Examine(ctx, v, e)
	if err != nil {
		p.renderRules(w, r, v, new(catalogue.Notice("rules.trusted.unreadable", e.ID)))
		return
	}
	offer, _ := haconfig.From(trust) // it holds only texts
	if r.PostFormValue("shown") != offer.Digest() {
		p.frame.Render(w, r, http.StatusOK, trustPage, frame.Page{Here: "rules", Data: map[string]any{"Entity": e, "Concerns": concerns, "Shown": offer.Digest()}})
		return
	}
	if err := p.Guard.Change(r.Context(), func(rules *guard.Rules) error {
		rules.Trusted = with(rules.Trusted, e.Key(), trust)
		return nil
	}); err != nil {
		p.fail(w, r, err)
		return
	}
	p.record(r, journal.Entry{Tool: "rule_trust", Targets: e.ID})
	frame.Go(w, "rules?saved#trusted")
}
