package settings

import (
	"context"
	"net/http"
	"slices"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

// cardRows also has the listed cards that Home Assistant does not give, so that those can be taken off the list.
func (p *Pages) cardRows(ctx context.Context) []edit.Resource {
	rows, _ := p.Editor.Cards.Resources(ctx)
	for _, id := range p.Editor.Cards.IDs() {
		if !slices.ContainsFunc(rows, func(r edit.Resource) bool { return r.ID == id }) {
			rows = append(rows, edit.Resource{ID: id, Name: id, Listed: true})
		}
	}
	return rows
}

func (p *Pages) listCard(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), coreWait)
	defer cancel()
	id, listed := r.PostFormValue("list")+r.PostFormValue("unlist"), r.PostFormValue("list") != ""
	if !slices.ContainsFunc(p.cardRows(ctx), func(card edit.Resource) bool { return card.ID == id }) {
		p.frame.Problem(w, r, http.StatusUnprocessableEntity, catalogue.Notice("frame.stale_form"))
		return
	}
	if err := p.Editor.Cards.Set(r.Context(), id, listed); err != nil {
		p.fail(w, r, err)
		return
	}
	p.record(r, journal.Entry{Tool: map[bool]string{true: "list_card", false: "unlist_card"}[listed]})
	frame.Go(w, "rules?saved#cards")
}
