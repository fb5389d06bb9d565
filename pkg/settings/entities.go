package settings

import (
	"net/http"
	"strings"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/home"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

// entityRow is an entity that a rule names. One that has left the home has only its Key.
type entityRow struct{ Key, ID, Name string }

func entityRows(v *home.View, keys []string) []entityRow {
	rows := make([]entityRow, len(keys))
	for i, key := range keys {
		if rows[i].Key = key; v.ByKey(key) != nil {
			rows[i].ID, rows[i].Name = v.ByKey(key).ID, v.ByKey(key).Name
		}
	}
	return rows
}

// findEntity says what is wrong in the owner's words, with the nearest entities.
func findEntity(v *home.View, ref string, domains ...string) (*home.Entity, *control.Notice) {
	ref = strings.TrimSpace(ref)
	e, err := v.Resolve(ref, domains...)
	if len(domains) == 0 {
		e, err = guard.FindEntity(v, ref)
	}
	if err == nil {
		return e, nil
	}
	near, _ := v.Search(ref, home.Filter{Domains: domains})
	var ids []string
	for _, e := range near[:min(len(near), 5)] {
		ids = append(ids, e.ID)
	}
	if len(ids) == 0 {
		return nil, new(catalogue.Notice("entity.unknown", fault.Quote(ref)))
	}
	return nil, new(catalogue.Notice("entity.unclear", fault.Quote(ref), strings.Join(ids, ", ")))
}

// home gives the whole home, or has said why it cannot.
func (p *Pages) home(w http.ResponseWriter, r *http.Request) *home.View {
	v, err := p.Mirror.View(r.Context())
	if err != nil {
		p.frame.Problem(w, r, http.StatusServiceUnavailable, catalogue.Notice("frame.no_home"))
	}
	return v
}

// record journals what the owner did.
func (p *Pages) record(r *http.Request, entry journal.Entry) {
	entry.Kind, entry.Outcome, entry.Detail = journal.Owner, journal.OK, p.visitor(r)
	p.Journal.Add(entry)
}

func areaOf(e *home.Entity) string {
	if e.Area == nil {
		return ""
	}
	return e.Area.Name
}

// findEntities answers the picker.
func (p *Pages) findEntities(w http.ResponseWriter, r *http.Request) {
	v := p.home(w, r)
	if v == nil {
		return
	}
	filter := home.Filter{Domains: map[string][]string{"runs": {"script", "automation"}, "zones": {"switch", "valve"}}[r.FormValue("kind")]}
	found, _ := v.Search(fault.Shorten(r.FormValue("q"), 200), filter)
	picks := []map[string]string{}
	for _, e := range found[:min(len(found), 8)] {
		picks = append(picks, map[string]string{"id": e.ID, "name": e.Name, "area": areaOf(e)})
	}
	frame.WriteJSON(w, picks)
}
