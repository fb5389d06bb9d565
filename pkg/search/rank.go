package search

import (
	"math"
	"slices"
)

// tally is one document's standing in one search.
type tally struct {
	score    int32
	inSlot   int16 // its best score in the slot being counted
	lastSlot uint8
	filled   uint8
}

// rank returns the kept documents that fill the most slots, if that is at least needed.
func (x *Index) rank(slots []slot, titled []int32, keep func(int) bool, needed int) (docs []int, filled int) {
	tallies := x.tally(slots, titled)
	for doc, t := range tallies {
		if int(t.filled) >= needed && int(t.filled) > filled && keep(doc) {
			filled = int(t.filled)
		}
	}
	if filled == 0 {
		return nil, 0
	}
	return x.best(tallies, func(doc int) bool { return int(tallies[doc].filled) == filled && keep(doc) }), filled
}

func (x *Index) tally(slots []slot, titled []int32) []tally {
	tallies := make([]tally, len(x.burden))
	var number uint8
	for _, s := range slots {
		number++
		for _, f := range s.fillers {
			for _, p := range f.term.postings {
				t := &tallies[p.doc]
				if t.lastSlot != number {
					t.lastSlot, t.inSlot = number, 0
					t.filled++
				}
				if score := f.quality * int16(p.weight); score > t.inSlot {
					t.score += int32(score - t.inSlot)
					t.inSlot = score
				}
			}
		}
	}
	for _, doc := range titled {
		if t := &tallies[doc]; t.score < titleBonus {
			t.score += titleBonus
			t.filled = number
		}
	}
	return tallies
}

// best orders the chosen documents.
func (x *Index) best(tallies []tally, chosen func(doc int) bool) []int {
	// Score, burden and number are packed into one integer, which sorts fastest.
	var keys []int64
	for doc, t := range tallies {
		if t.score > 0 && chosen(doc) {
			keys = append(keys, int64(math.MaxInt16-t.score)<<40|int64(x.burden[doc])<<32|int64(doc))
		}
	}
	slices.Sort(keys)
	docs := make([]int, len(keys))
	for i, key := range keys {
		docs[i] = int(key & math.MaxInt32)
	}
	return docs
}
