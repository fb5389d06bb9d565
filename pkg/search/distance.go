package search

import (
	"cmp"
	"slices"
	"strings"
)

// editor measures typing distance: letters added, dropped, changed or swapped.
// Unlike the libraries that do this it stops at a limit and reuses its rows,
// which is what lets a query scan a whole vocabulary.
type editor struct{ rows [3][]int }

// distance returns the edits between a and b, or limit+1 if there are more.
func (e *editor) distance(a, b []rune, limit int) int {
	if max(len(a)-len(b), len(b)-len(a)) > limit {
		return limit + 1
	}
	for i := range e.rows {
		e.rows[i] = slices.Grow(e.rows[i][:0], len(b)+1)[:len(b)+1]
	}
	older, above, row := e.rows[0], e.rows[1], e.rows[2]
	for j := range above {
		above[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		least := i
		for j := 1; j <= len(b); j++ {
			changed := above[j-1]
			if a[i-1] != b[j-1] {
				changed++
			}
			row[j] = min(changed, above[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
			least = min(least, row[j])
		}
		if least > limit {
			return limit + 1
		}
		older, above, row = above, row, older
	}
	return min(above[len(b)], limit+1)
}

// Nearest returns up to limit candidates that wrong might have meant, closest
// first: those a few keystrokes away, then those that contain it.
func Nearest(wrong string, candidates []string, limit int) []string {
	type scored struct {
		text  string
		edits int
	}
	folded := spellings(Key(wrong))[0]
	wanted := []rune(folded)
	allowed := min(1+len(wanted)/5, 4)

	var near []scored
	var edits editor
	var letters []rune
	for _, candidate := range candidates {
		text := spellings(foldCase(candidate))[0]
		letters = letters[:0]
		for _, r := range text {
			letters = append(letters, r)
		}
		distance := edits.distance(wanted, letters, allowed)
		if distance <= allowed || len(folded) > 2 && strings.Contains(text, folded) {
			near = append(near, scored{candidate, distance})
		}
	}
	slices.SortStableFunc(near, func(a, b scored) int { return cmp.Compare(a.edits, b.edits) })

	nearest := make([]string, min(limit, len(near)))
	for i := range nearest {
		nearest[i] = near[i].text
	}
	return nearest
}
