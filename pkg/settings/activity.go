package settings

import (
	"errors"
	"iter"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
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
	// Names and Note are the targets and the detail, likewise.
	Names, Note string
	// Call is the tool and its targets as they were recorded, where What has put them in other words.
	Call string
	// Change is nil unless the entry is of an edit.
	Change *changeRow
}

type activityData struct {
	Query   journal.Query
	Text    string
	Kinds   []journal.Kind
	Clients []choice
	Rows    []activityRow
	Older   int64
}

func activityQuery(r *http.Request) journal.Query {
	return journal.Query{Kind: journal.Kind(r.FormValue("kind")), GrantID: r.FormValue("client"), Limit: 500}
}

// matching yields the rows that have the words searched for, as they are shown or as they were recorded.
func (p *Pages) matching(r *http.Request, query journal.Query) iter.Seq2[activityRow, error] {
	language, words := frame.LanguageOf(r), strings.Fields(strings.ToLower(r.FormValue("q")))
	var v *home.View
	if p.Mirror.Stale() == nil {
		v, _ = p.Mirror.View(r.Context()) // the ids do without it
	}
	return func(yield func(activityRow, error) bool) {
		for {
			entries, err := p.Journal.List(r.Context(), query)
			if err != nil {
				yield(activityRow{}, err)
				return
			}
			for _, e := range entries {
				row := p.rowOf(language, v, e)
				text := strings.ToLower(strings.Join([]string{e.Client, e.Tool, e.Targets, row.What, row.Names, row.How}, " "))
				if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) && !yield(row, nil) {
					return
				}
			}
			if len(entries) < query.Limit {
				return
			}
			query.Before = entries[len(entries)-1].ID
		}
	}
}

func (p *Pages) rowOf(language catalogue.Language, v *home.View, e journal.Entry) activityRow {
	row := activityRow{
		Entry: e, Failed: e.Outcome != journal.OK && e.Outcome != "approved", Names: e.Targets, Note: e.Detail,
		What: inWords(language, "did."+e.Tool, e.Tool), How: inWords(language, "outcome."+e.Outcome, e.Outcome),
	}
	switch {
	case e.Kind == journal.SignIn:
		if row.What, row.How = language.Text("did.sign_in"), language.Text("outcome.forbidden"); e.Tool != "" {
			row.Note = language.Text(refusalKey(e), e.Tool)
		}
	case row.What != e.Tool:
	case e.Targets != "":
		row.What, row.Call, row.Names = "", e.Tool+" "+e.Targets, withNames(language, v, e.Targets)
		if e.Kind == journal.Read {
			row.What = language.Text("did.look")
		}
	default:
		if t, err := p.Runner.Registry().Lookup(e.Tool); err == nil {
			row.What, row.Call = t.Title, e.Tool
		}
	}
	if e.Took > 0 && e.Times == 1 {
		row.Took = e.Took.Round(map[bool]time.Duration{true: 10 * time.Millisecond, false: 10 * time.Microsecond}[e.Took > time.Second]).String()
	}
	return row
}

// clientsOnRecord has the revoked ones last.
func (p *Pages) clientsOnRecord(r *http.Request) (clients []choice, err error) {
	grants, errGrants := p.Tokens.List(r.Context())
	names, errNames := p.Journal.Clients(r.Context())
	for _, g := range grants {
		clients = append(clients, choice{Value: g.ID, Name: g.Name})
		delete(names, g.ID)
	}
	for _, id := range slices.Sorted(maps.Keys(names)) {
		clients = append(clients, choice{Value: id, Name: names[id] + " (" + frame.LanguageOf(r).Text("did.revoke") + ")"})
	}
	return clients, errors.Join(errGrants, errNames)
}

func (p *Pages) showActivity(w http.ResponseWriter, r *http.Request) {
	data := activityData{Query: activityQuery(r), Text: strings.TrimSpace(r.FormValue("q")), Kinds: []journal.Kind{journal.Write, journal.Refusal, journal.Read, journal.Owner, journal.SignIn}}
	data.Query.Before, _ = strconv.ParseInt(r.FormValue("before"), 10, 64) // anything else starts at the top
	var entries []journal.Entry
	for row, err := range p.matching(r, data.Query) {
		if err != nil {
			p.fail(w, r, err)
			return
		}
		if len(entries) == activityRows {
			data.Older = entries[activityRows-1].ID
			break
		}
		row.When = p.Time(r.Context(), row.At)
		data.Rows, entries = append(data.Rows, row), append(entries, row.Entry)
	}
	changes, err := p.changesOf(r, entries)
	if err == nil {
		data.Clients, err = p.clientsOnRecord(r)
	}
	if err != nil {
		p.fail(w, r, err)
		return
	}
	for i, row := range data.Rows {
		data.Rows[i].Change = changes[row.ID]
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
