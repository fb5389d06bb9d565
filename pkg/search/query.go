package search

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
)

// How well a term of the index answers a word of the query.
const (
	exact     = 10
	prefix    = 7 // "temp" for "temperature"
	inflected = 7 // "lights" for "light"
	inside    = 5 // "licht" in "deckenlicht"
	typo      = 4

	titleBonus = 10_000 // more than any sum of words can reach
	maxSlots   = 64
)

// slot is one word of the query, or one character of an unspaced script, with
// the terms that can fill it.
type slot struct {
	spellings []string // nil when only exact terms will do
	fillers   []filler
}

type filler struct {
	term    *term
	quality int16
}

// Result is the documents that match, best first.
type Result struct {
	Docs []int
	// Partial is set when no document has every word, and these have the most.
	Partial bool
}

// Search ranks the documents that keep accepts. A word is taken as a typo only
// when it finds nothing as written, so "light" never brings up "night".
func (x *Index) Search(query string, keep func(doc int) bool) Result {
	runs := split(query)
	slots := x.slots(runs)
	if len(slots) == 0 {
		return Result{}
	}
	x.addTyposToUnmatched(slots)
	titled := x.titled(runs)
	if docs, filled := x.rank(slots, titled, keep, len(slots)); filled > 0 {
		return Result{Docs: docs}
	}
	for i := range slots {
		x.addTypos(&slots[i])
	}
	docs, filled := x.rank(slots, titled, keep, (len(slots)+1)/2)
	return Result{Docs: docs, Partial: filled > 0 && filled < len(slots)}
}

// SearchAny is Search for a query in prose, most of whose words match nothing:
// one word in common is enough, and the best matches come first.
func (x *Index) SearchAny(query string, keep func(doc int) bool) []int {
	runs := split(query)
	// Words as short as "a" and "to" would match nearly everything.
	slots := x.slots(slices.DeleteFunc(slices.Clone(runs), func(r run) bool { return len(r.text) < 3 || r.text == "the" }))
	x.addTyposToUnmatched(slots)
	// A word that many documents have says little about which one is meant.
	for _, s := range slots {
		for i, f := range s.fillers {
			s.fillers[i].quality = max(1, 2*f.quality/int16(1+bits.Len(uint(len(f.term.postings))/2))) //nolint:gosec // at most 65
		}
	}
	return x.best(x.tally(slots, x.titled(runs)), keep)
}

func (x *Index) addTyposToUnmatched(slots []slot) {
	for i := range slots {
		if !slices.ContainsFunc(slots[i].fillers, func(f filler) bool { return f.quality >= inflected }) {
			x.addTypos(&slots[i])
		}
	}
}

func (x *Index) slots(runs []run) []slot {
	var slots []slot
	for _, r := range runs {
		switch r.script {
		case unspaced:
			slots = append(slots, x.characterSlots([]rune(stripAccents(r.text)))...)
		case numeric:
			slots = append(slots, slot{fillers: x.fill(nil, r.terms()[0], exact)})
		default:
			slots = append(slots, x.wordSlot(r.terms()))
		}
		if len(slots) >= maxSlots {
			return slots[:maxSlots]
		}
	}
	return slots
}

func (x *Index) fill(fillers []filler, text string, quality int16) []filler {
	if t := x.terms[text]; t != nil {
		return append(fillers, filler{t, quality})
	}
	return fillers
}

// characterSlots lets each character be matched together with either neighbour,
// which finds the words of a query without knowing where they end.
func (x *Index) characterSlots(chars []rune) []slot {
	slots := make([]slot, len(chars))
	for i, char := range chars {
		var fillers []filler
		if i > 0 {
			fillers = x.fill(fillers, string(chars[i-1:i+1]), exact)
		}
		if i+1 < len(chars) {
			fillers = x.fill(fillers, string(chars[i:i+2]), exact)
		}
		// Alone, an ideograph or a Korean syllable means something; a letter does not.
		if len(chars) == 1 || unicode.In(char, unicode.Han, unicode.Hangul) {
			fillers = x.fill(fillers, string(char), inside)
		}
		slots[i].fillers = fillers
	}
	return slots
}

func (x *Index) wordSlot(spellings []string) slot {
	s := slot{spellings: spellings}
	for _, wanted := range spellings {
		if wanted == "" {
			continue
		}
		for i := range x.words {
			w := &x.words[i]
			switch {
			case w.text == wanted:
				s.fillers = append(s.fillers, filler{w.term, exact})
			case len(wanted) > 1 && strings.HasPrefix(w.text, wanted):
				s.fillers = append(s.fillers, filler{w.term, prefix})
			case isInflection(wanted, w.text):
				s.fillers = append(s.fillers, filler{w.term, inflected})
			case len(wanted) > 3 && strings.Contains(w.text, wanted):
				s.fillers = append(s.fillers, filler{w.term, inside})
			}
		}
	}
	return s
}

// isInflection reports whether wanted is stem with a short ending.
func isInflection(wanted, stem string) bool {
	ending, found := strings.CutPrefix(wanted, stem)
	return found && len(stem) > 2 && len(ending) <= min(2, len(stem)/2)
}

func (x *Index) addTypos(s *slot) {
	var edits editor
	for _, spelling := range s.spellings {
		wanted := []rune(spelling)
		if len(wanted) < 3 {
			continue
		}
		allowed := 1
		if len(wanted) >= 8 {
			allowed = 2
		}
		for i := range x.words {
			w := &x.words[i]
			// Most three-letter words are one edit from another, so theirs must keep the initial.
			if len(wanted) == 3 && (len(w.letters) < 3 || w.letters[0] != wanted[0]) {
				continue
			}
			if edits.distance(wanted, w.letters, allowed) <= allowed {
				s.fillers = append(s.fillers, filler{w.term, typo})
			}
		}
	}
	s.spellings = nil // once is enough
}
