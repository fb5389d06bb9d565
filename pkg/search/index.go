package search

import (
	"cmp"
	"hash/maphash"
	"slices"
)

// Field is one text that describes a document.
type Field struct {
	Text string
	// Weight, from 1 to 10, is how much a match here counts.
	Weight uint8
	// Title marks a text that names the document, so a query that equals it ranks first.
	Title bool
}

// Index is an inverted index over documents numbered from 0. It never changes
// once built, so any number of searches may share it.
type Index struct {
	words  []word           // terms of spaced scripts, scanned for partial matches
	terms  map[string]*term // every term
	titles []title          // in order of hash
	burden []uint8
}

// title keeps a hash, which takes a tenth of the text's room in a map.
type title struct {
	hash uint64
	doc  int32
}

var titleSeed = maphash.MakeSeed()

type term struct{ postings []posting }

type posting struct {
	doc    int32
	weight uint8
}

type word struct {
	text    string
	letters []rune
	term    *term
}

// Document is what is indexed of one thing.
type Document struct {
	Fields []Field
	// Minor ranks it below others that match equally well.
	Minor bool
}

// NewIndex indexes the documents that describe returns for 0 to count-1.
func NewIndex(count int, describe func(doc int) Document) *Index {
	index := &Index{terms: map[string]*term{}, burden: make([]uint8, count)}
	// Areas, floors and devices repeat for many documents, so each is analysed once.
	shared := map[string][]*term{}
	for doc := range int32(count) { //nolint:gosec // no home has two billion entities
		document := describe(int(doc))
		words := 0
		for i, field := range document.Fields {
			terms, known := shared[field.Text]
			if field.Title || !known {
				runs := split(field.Text)
				terms = index.intern(runs)
				if field.Title {
					index.addTitle(doc, runs)
				} else {
					shared[field.Text] = terms
				}
			}
			for _, t := range terms {
				t.post(doc, field.Weight)
			}
			if i == 0 {
				words = len(terms)
			}
		}
		// Among equal matches the shortest name is the closest.
		index.burden[doc] = uint8(min(words, 100))
		if document.Minor {
			index.burden[doc] += 128
		}
	}
	slices.SortFunc(index.titles, func(a, b title) int { return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.doc, b.doc)) })
	return index
}

func (x *Index) addTitle(doc int32, runs []run) {
	for _, phrase := range phrases(runs) {
		if phrase != "" {
			x.titles = append(x.titles, title{maphash.String(titleSeed, phrase), doc})
		}
	}
}

// titled lists the documents that have the query as a whole title.
func (x *Index) titled(query []run) (docs []int32) {
	for _, phrase := range phrases(query) {
		hash := maphash.String(titleSeed, phrase)
		i, _ := slices.BinarySearchFunc(x.titles, hash, func(t title, hash uint64) int { return cmp.Compare(t.hash, hash) })
		for ; i < len(x.titles) && x.titles[i].hash == hash; i++ {
			docs = append(docs, x.titles[i].doc)
		}
	}
	return docs
}

func (x *Index) intern(runs []run) []*term {
	terms := make([]*term, 0, len(runs))
	for _, r := range runs {
		for _, text := range r.terms() {
			t := x.terms[text]
			if t == nil {
				t = &term{}
				x.terms[text] = t
				if r.script == spaced {
					x.words = append(x.words, word{text, []rune(text), t})
				}
			}
			terms = append(terms, t)
		}
	}
	return terms
}

func (t *term) post(doc int32, weight uint8) {
	if last := len(t.postings) - 1; last >= 0 && t.postings[last].doc == doc {
		t.postings[last].weight = max(t.postings[last].weight, weight)
		return
	}
	t.postings = append(t.postings, posting{doc, weight})
}
