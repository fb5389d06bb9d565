// Package search ranks short texts, such as the names in a home, against what a
// person typed. It knows scripts rather than languages, so it needs no setting.
package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Key is the form in which two names count as exactly the same: case, width,
// spacing and Unicode composition aside. Accents still tell names apart.
func Key(text string) string {
	return strings.Join(strings.Fields(foldCase(text)), " ")
}

// turkishI makes İ, I, ı and i one letter, as case folding alone pairs them
// correctly only when it knows the language.
var turkishI = strings.NewReplacer("i\u0307", "i", "ı", "i")

func foldCase(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return turkishI.Replace(norm.NFKC.String(cases.Fold().String(norm.NFKC.String(text))))
}

var (
	// Letters that Unicode does not split into a base and an accent.
	plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ð", "d", "ħ", "h", "æ", "ae", "œ", "oe", "þ", "th")
	// How people write these letters on a keyboard that lacks them.
	spelledOut = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "å", "aa", "ø", "oe")
	// Marks that people leave out when typing. The vowel signs of Indic scripts
	// and Thai are not among them.
	optionalMarks = &unicode.RangeTable{R16: []unicode.Range16{
		{Lo: 0x0300, Hi: 0x036f, Stride: 1}, // Latin, Greek and Cyrillic accents
		{Lo: 0x0591, Hi: 0x05c7, Stride: 1}, // Hebrew points
		{Lo: 0x0640, Hi: 0x0640, Stride: 1}, // Arabic elongation
		{Lo: 0x064b, Hi: 0x065f, Stride: 1}, // Arabic vowels
		{Lo: 0xfe00, Hi: 0xfe0f, Stride: 1}, // variation selectors
	}}
)

// spellings gives a case-folded word without accents and, if it differs, with
// them spelled out: "grüne" is "grune" and "gruene".
func spellings(word string) []string {
	if isASCII(word) {
		return []string{word}
	}
	plain := stripAccents(word)
	if spelled := stripAccents(spelledOut.Replace(word)); spelled != plain {
		return []string{plain, spelled}
	}
	return []string{plain}
}

func stripAccents(word string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		const katakanaToHiragana = 'ぁ' - 'ァ'
		switch {
		case unicode.Is(optionalMarks, r):
			return -1
		case r >= 'ァ' && r <= 'ヶ':
			return r + katakanaToHiragana
		}
		return r
	}, norm.NFD.String(plainLetters.Replace(word))))
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// script classes a character by how its words are found.
type script int

const (
	separator script = iota
	spaced           // words end at separators
	numeric
	unspaced // words run together, so text is matched by pairs of characters
)

func scriptOf(r rune) script {
	switch {
	case r >= 'a' && r <= 'z':
		return spaced
	case unicode.IsDigit(r):
		return numeric
	case r < utf8.RuneSelf:
		return separator
	case r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan):
		return unspaced
	case unicode.In(r, unicode.Letter, unicode.Mark, unicode.So):
		return spaced
	}
	return separator
}

// run is a stretch of case-folded text in one script.
type run struct {
	text   string
	script script
}

var apostrophes = strings.NewReplacer("'", "", "’", "")

func split(text string) []run {
	text = apostrophes.Replace(foldCase(text))
	var runs []run
	start, current := 0, separator
	for offset, r := range text + " " {
		next := scriptOf(r)
		if next == current {
			continue
		}
		if current != separator {
			runs = append(runs, run{text[start:offset], current})
		}
		start, current = offset, next
	}
	return runs
}

// terms gives the forms under which a run is indexed.
func (r run) terms() []string {
	switch r.script {
	case numeric:
		return []string{strings.TrimLeft(r.text[:len(r.text)-1], "0") + r.text[len(r.text)-1:]} // 04 is 4
	case unspaced:
		var terms []string
		chars := []rune(stripAccents(r.text))
		for i := range chars {
			terms = append(terms, string(chars[i]))
			if i > 0 {
				terms = append(terms, string(chars[i-1:i+1]))
			}
		}
		return terms
	default:
		return spellings(r.text)
	}
}

// phrases gives the spellings of a whole text without its separators, to spot a query that equals it.
func phrases(runs []run) []string {
	var joined strings.Builder
	for _, r := range runs {
		joined.WriteString(r.text)
	}
	return spellings(joined.String())
}

// Mentions reports whether text holds name, at the start of a word or, in an
// unspaced script, anywhere. Case, accents and separators do not count.
func Mentions(text, name string) bool {
	wanted := Phrase(name)
	runs := split(text)
	for i, r := range runs {
		rest := phrases(runs[i:])[0]
		if strings.HasPrefix(rest, wanted) || r.script == unspaced && strings.Contains(rest, wanted) {
			return wanted != ""
		}
	}
	return false
}

// Phrase is text without case, accents or separators, so "Zoë's Phone" equals "zoe_s_phone".
func Phrase(text string) string { return phrases(split(text))[0] }
