package settings

import (
	"errors"
	"net/http"
	"slices"
	"strconv"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

var changePage = frame.Parse(templates, "change.html")

type changeRow struct {
	edit.Change
	When string
	Diff []string
	// Unreadable is set if its snapshots cannot be decrypted.
	Unreadable bool
	Notice     *control.Notice
}

// How much of a diff a row of the Activity page shows, and a change's own page.
const (
	rowDiff  = 1500
	pageDiff = 200_000
)

func (p *Pages) changeRow(r *http.Request, change edit.Change, budget int) *changeRow {
	steps, err := p.Editor.History.Steps(r.Context(), change.ID)
	return &changeRow{Change: change, When: p.Time(r.Context(), change.At), Diff: edit.Diff(edit.OwnersLens, steps, budget), Unreadable: err != nil}
}

// changesOf gives the changes that some entries made, by the entries' ids.
func (p *Pages) changesOf(r *http.Request, entries []journal.Entry) (map[int64]*changeRow, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	var ids []int64
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	changes, err := p.Editor.History.Between(r.Context(), slices.Min(ids), slices.Max(ids))
	rows := map[int64]*changeRow{}
	for _, change := range changes {
		if slices.Contains(ids, change.JournalID) {
			rows[change.JournalID] = p.changeRow(r, change, rowDiff)
		}
	}
	return rows, err
}

func changeID(r *http.Request) int64 {
	id, _ := strconv.ParseInt(r.FormValue("id"), 10, 64) // no change has the id 0
	return id
}

func (p *Pages) showChange(w http.ResponseWriter, r *http.Request) {
	p.renderChange(w, r, http.StatusOK, nil)
}

func (p *Pages) renderChange(w http.ResponseWriter, r *http.Request, status int, notice *control.Notice) {
	change, err := p.Editor.History.Get(r.Context(), changeID(r))
	switch {
	case fault.Is(err, fault.NotFound):
		p.frame.Problem(w, r, http.StatusNotFound, catalogue.Notice("change.gone"))
	case err != nil:
		p.fail(w, r, err)
	default:
		row := p.changeRow(r, change, pageDiff)
		row.Notice = notice
		p.frame.Render(w, r, status, changePage, frame.Page{Here: "activity", Data: row})
	}
}

func (p *Pages) undo(w http.ResponseWriter, r *http.Request) {
	result, err := p.Editor.UndoAsOwner(r.Context(), p.Journal, p.visitor(r), changeID(r))
	switch {
	case err == nil && result.Status == edit.Completed:
		frame.Go(w, "activity")
	case err == nil:
		p.renderChange(w, r, http.StatusOK, new(catalogue.Notice("change.undo.partly", result.Note)))
	case fault.Is(err, fault.Internal):
		p.fail(w, r, err)
	case errors.Is(err, edit.ErrEditedSince):
		p.renderChange(w, r, http.StatusConflict, new(catalogue.Notice("change.undo.conflict")))
	default:
		p.renderChange(w, r, http.StatusConflict, new(catalogue.Notice("change.undo.failed", fault.From(err).Message)))
	}
}
