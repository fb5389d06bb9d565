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

// exportActivity gives all that the page's filter matches.
func (p *Pages) exportActivity(w http.ResponseWriter, r *http.Request) {
	zone := time.UTC
	if p.Mirror.Stale() == nil {
		if v, err := p.Mirror.View(r.Context()); err == nil {
			zone = v.Location()
		}
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="hearthgate-activity.csv"`)
	_, _ = io.WriteString(w, "\uFEFF") // without which Excel does not read UTF-8
	table := csv.NewWriter(w)
	defer table.Flush()
	_ = table.Write(strings.Fields("time kind client tool targets outcome detail milliseconds times")) // the browser may be gone
	for row, err := range p.matching(r, activityQuery(r)) {
		if err != nil {
			p.Log.Error("The export failed.", "cause", err)
			panic(http.ErrAbortHandler) // so that half a file does not pass for the whole
		}
		e := row.Entry
		if table.Write([]string{
			e.At.In(zone).Format(time.RFC3339), string(e.Kind), asText(e.Client), asText(e.Tool), asText(e.Targets), asText(e.Outcome), asText(e.Detail),
			strconv.FormatFloat(e.Took.Seconds()*1000, 'f', 2, 64), strconv.Itoa(e.Times),
		}) != nil {
			return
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
