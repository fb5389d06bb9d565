package settings

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/home"
	"hearthgate/pkg/settings/frame"
)

var sightPage = frame.Parse(templates, "sight.html")

const sightRows = 50

type sightRow struct{ ID, Name, Area, State string }

type sightData struct {
	Grant     *grant.Grant
	Seen, All string
	Tools     []string
	Query     string
	// Unseen has the rows be what it cannot see.
	Unseen bool
	Rows   []sightRow
	Next   int
}

// showSight goes through the same guard as the client's calls.
func (p *Pages) showSight(w http.ResponseWriter, r *http.Request) {
	whole, g := p.client(w, r)
	if g == nil {
		return
	}
	access, err := p.Guard.Access(whole, g)
	if err != nil {
		p.frame.Problem(w, r, http.StatusConflict, catalogue.Notice("sight.refused", fault.From(err).Message))
		return
	}
	entities := slices.Collect(whole.Entities())
	data := sightData{
		Grant: g, Seen: strconv.Itoa(len(slices.Collect(access.Home.Entities()))), All: strconv.Itoa(len(entities)),
		Query: strings.TrimSpace(r.FormValue("q")), Unseen: r.FormValue("show") == "unseen",
	}
	withAllListed := *g
	withAllListed.Listing = grant.Full
	for _, t := range p.Runner.Listing(r.Context(), &withAllListed) {
		data.Tools = append(data.Tools, t.Name)
	}
	if data.Query != "" {
		entities, _ = whole.Search(data.Query, home.Filter{})
	}
	entities = slices.DeleteFunc(entities, func(e *home.Entity) bool { return (access.Home.Entity(e.ID) == nil) != data.Unseen })
	from, _ := strconv.Atoi(r.FormValue("from")) // anything else starts at the top
	from = min(max(from, 0), len(entities))
	if entities = entities[from:]; len(entities) > sightRows {
		entities, data.Next = entities[:sightRows], from+sightRows
	}
	for _, e := range entities {
		row := sightRow{ID: e.ID, Name: e.Name, Area: areaOf(e)}
		if !data.Unseen && e.State() != nil {
			row.State = strings.TrimSpace(fault.Shorten(access.Lens().State(e, e.State()), 40) + " " + e.State().Text("unit_of_measurement"))
		}
		data.Rows = append(data.Rows, row)
	}
	p.frame.Render(w, r, http.StatusOK, sightPage, frame.Page{Here: "rules", Data: data})
}
