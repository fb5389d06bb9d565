package settings

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/home"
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
	// Call is the tool and its targets as they were recorded, where What has put them in other words.
	Call string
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

func activityQuery(r *http.Request) journal.Query {
	return journal.Query{Kind: journal.Kind(r.FormValue("kind")), GrantID: r.FormValue("client"), Text: strings.TrimSpace(r.FormValue("q"))}
}

func (p *Pages) showActivity(w http.ResponseWriter, r *http.Request) {
	data := activityData{Query: activityQuery(r), Kinds: []journal.Kind{journal.Write, journal.Refusal, journal.Read, journal.Owner, journal.SignIn}}
	data.Query.Limit = activityRows + 1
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
	var v *home.View
	if p.Mirror.Stale() == nil {
		v, _ = p.Mirror.View(r.Context()) // the ids do without it
	}
	for _, e := range entries {
		row := activityRow{
			Entry: e, Change: changes[e.ID], When: p.Time(r.Context(), e.At), Failed: e.Outcome != journal.OK && e.Outcome != "approved",
			What: inWords(language, "did."+e.Tool, e.Tool), How: inWords(language, "outcome."+e.Outcome, e.Outcome),
		}
		switch isCall := e.Kind != journal.Owner || row.What == e.Tool; {
		case e.Kind == journal.SignIn:
			row.What, row.How = language.Text("did.sign_in"), language.Text("outcome.forbidden")
		case isCall && e.Targets != "":
			row.Call, row.Targets = strings.TrimSpace(row.What+" "+e.Targets), withNames(language, v, e.Targets)
			if row.What = ""; e.Kind == journal.Read {
				row.What = language.Text("did.look")
			}
		}
		if e.Took > 0 && e.Times == 1 {
			row.Took = e.Took.Round(map[bool]time.Duration{true: 10 * time.Millisecond, false: 10 * time.Microsecond}[e.Took > time.Second]).String()
		}
		data.Rows = append(data.Rows, row)
	}
	p.frame.Render(w, r, http.StatusOK, activityPage, frame.Page{Here: "activity", Data: data})
}

var dotted = regexp.MustCompile(`\b[a-z_0-9]+\.[a-z_0-9]+\b`)

// withNames puts entities' present names, and words for the common services, in place of their ids.
func withNames(language catalogue.Language, v *home.View, targets string) string {
	if v == nil {
		return targets
	}
	return dotted.ReplaceAllStringFunc(targets, func(id string) string {
		if e := v.Entity(id); e != nil {
			return e.Name
		}
		_, service, _ := strings.Cut(id, ".")
		return inWords(language, "verb."+service, id)
	})
}

func inWords(language catalogue.Language, key, otherwise string) string {
	return language.Say(control.Notice{Key: key, Text: otherwise})
}
