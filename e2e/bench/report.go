package main

import (
	"fmt"
	"io"
	"math"
	"strings"
)

// row is one thing that is measured. Less is better in each.
type row string

const (
	readState       row = "Read one state, ms"
	search          row = "Search, ms"
	overview        row = "Overview, ms"
	switchLight     row = "Switch a light and see it change, ms"
	listing         row = "List the default tools, ms"
	start           row = "Start to first answer, ms"
	memory          row = "Resident memory after the run, MiB"
	managerMemory   row = "The add-on's manager, MiB of its own"
	managerResident row = "The same, with the program's shared pages, MiB"
	listingTokens   row = "Default listing, tokens"
	toolTokens      row = "Full listing, tokens for each tool"
	stateTokens     row = "One light's state, tokens"
	overviewTokens  row = "The overview, tokens"
)

type figures map[row]float64

// goals has how many times better than the better peer Hearthgate should be, in a small home and in one of 10,000, or the most that it should take.
var goals = []struct {
	row
	small, large, most float64
}{
	{readState, 10, 10, 0}, {search, 25, 100, 0}, {overview, 25, 100, 0}, {switchLight, 3, 3, 0}, {listing, 10, 10, 0}, {start, 10, 4, 0}, {memory, 3, 3, 0},
	{managerMemory, 0, 0, 15}, {managerResident, 0, 0, 0}, {listingTokens, 0, 0, 4500}, {toolTokens, 0, 0, 140}, {stateTokens, 0, 0, 70}, {overviewTokens, 0, 0, 800},
}

func report(w io.Writer, entities int, servers []server, all []figures) error {
	fmt.Fprintf(w, "\n| %d entities |", entities)
	for _, s := range servers {
		fmt.Fprintf(w, " %s |", s.name)
	}
	fmt.Fprintf(w, " Times better | Goal |\n|%s\n", strings.Repeat("---|", len(servers)+3))
	for _, goal := range goals {
		cells, best, ours := []string{string(goal.row)}, math.Inf(1), all[0][goal.row]
		if ours == 0 {
			return fmt.Errorf("%s: it was not measured", goal.row)
		}
		for i, f := range all {
			if cells = append(cells, rounded(f[goal.row])); i > 0 && f[goal.row] > 0 {
				best = min(best, f[goal.row])
			}
		}
		times := goal.small
		if entities >= 10_000 {
			times = goal.large
		}
		wanted, isMet := fmt.Sprint(times, " times"), best/ours >= times
		if goal.most > 0 {
			wanted, isMet = fmt.Sprint("at most ", goal.most), ours <= goal.most
		}
		if goal.most == 0 && times == 0 {
			wanted = ""
		} else if !isMet || goal.most == 0 && math.IsInf(best, 0) {
			wanted += ": **missed**"
		}
		fmt.Fprintf(w, "| %s | %s | %s |\n", strings.Join(cells, " | "), rounded(best/ours), wanted)
	}
	return nil
}

func rounded(value float64) string {
	switch {
	case value == 0 || math.IsInf(value, 0):
		return ""
	case value < 1:
		return fmt.Sprintf("%.2f", value)
	case value < 20:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.0f", value)
}
