package settings

import (
	"net/http"
	"strconv"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

var activityPage = frame.Parse(templates, "activity.html")

const activityRows = 50

type activityRow struct {
	journal.Entry
	When, Took string
	Failed     bool
	// What and How are the tool and the outcome, in the owner's words where there are any.
	What, How string
	// Change is nil unless the entry is of an edit.
	Change *changeRow
}

type activityData struct {
	Query   journal.Query
	Kinds   []journal.Kind
	Clients []*grant.Grant
	Rows    []activityRow
	Older   int64
}

func (p *Pages) showActivity(w http.ResponseWriter, r *http.Request) {
	data := activityData{
		Query: journal.Query{Kind: journal.Kind(r.FormValue("kind")), GrantID: r.FormValue("client"), Limit: activityRows + 1},
		Kinds: []journal.Kind{journal.Write, journal.Refusal, journal.Read, journal.Owner, journal.SignIn},
	}
	data.Query.Before, _ = strconv.ParseInt(r.FormValue("before"), 10, 64) // anything else starts at the top
	entries, err := p.Journal.List(r.Context(), data.Query)
	if err == nil {
		data.Clients, err = p.Tokens.List(r.Context())
	}
	if err != nil {
		p.fail(w, r, err)
		return
	}
	if len(entries) > activityRows {
		entries, data.Older = entries[:activityRows], entries[activityRows-1].ID
	}
	changes, err := p.changesOf(r, entries)
	if err != nil {
		p.fail(w, r, err)
		return
	}
	language := frame.LanguageOf(r)
	for _, e := range entries {
		row := activityRow{
			Entry: e, Change: changes[e.ID], When: p.Time(r.Context(), e.At), Failed: e.Outcome != journal.OK && e.Outcome != "approved",
			What: inWords(language, "did."+e.Tool, e.Tool), How: inWords(language, "outcome."+e.Outcome, e.Outcome),
		}
		if e.Took > 0 && e.Times == 1 {
			row.Took = e.Took.Round(map[bool]time.Duration{true: 10 * time.Millisecond, false: 10 * time.Microsecond}[e.Took > time.Second]).String()
		}
		data.Rows = append(data.Rows, row)
	}
	p.frame.Render(w, r, http.StatusOK, activityPage, frame.Page{Here: "activity", Data: data})
}

func inWords(language catalogue.Language, key, otherwise string) string {
	return language.Say(control.Notice{Key: key, Text: otherwise})
}
