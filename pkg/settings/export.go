package settings

import (
	"encoding/csv"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const exportBatch = 2000

// exportActivity gives all that the page's filter matches.
func (p *Pages) exportActivity(w http.ResponseWriter, r *http.Request) {
	query := activityQuery(r)
	query.Limit = exportBatch
	entries, err := p.Journal.List(r.Context(), query)
	if err != nil {
		p.fail(w, r, err)
		return
	}
	zone := time.UTC
	if p.Mirror.Stale() == nil {
		if v, err := p.Mirror.View(r.Context()); err == nil {
			zone = v.Location()
		}
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="hearthgate-activity.csv"`)
	_, _ = io.WriteString(w, "\uFEFF") // without which Excel does not read UTF-8
	rows := [][]string{strings.Fields("time kind client tool targets outcome detail milliseconds times")}
	for {
		for _, e := range entries {
			rows = append(rows, []string{
				e.At.In(zone).Format(time.RFC3339), string(e.Kind), asText(e.Client), asText(e.Tool), asText(e.Targets), asText(e.Outcome), asText(e.Detail),
				strconv.FormatFloat(e.Took.Seconds()*1000, 'f', 2, 64), strconv.Itoa(e.Times),
			})
		}
		if csv.NewWriter(w).WriteAll(rows) != nil || len(entries) < exportBatch {
			return
		}
		rows, query.Before = nil, entries[len(entries)-1].ID
		if entries, err = p.Journal.List(r.Context(), query); err != nil {
			p.Log.Error("The export failed.", "cause", err)
			panic(http.ErrAbortHandler) // so that half a file does not pass for the whole
		}
	}
}

// asText keeps a spreadsheet from taking a cell for a formula. Where cells end at semicolons, one can also start after such.
func asText(cell string) string {
	var safe strings.Builder
	atStart := true
	for _, r := range cell {
		if atStart && strings.ContainsRune("=+-@＝＋－＠", r) {
			safe.WriteByte('\'')
		}
		safe.WriteRune(r)
		atStart = strings.ContainsRune(";\t\r\n", r) || atStart && (unicode.IsSpace(r) || r == '"')
	}
	return safe.String()
}
