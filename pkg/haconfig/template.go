package haconfig

import (
	"regexp"
	"slices"
	"strings"
)

// This file bounds what a Jinja template can render, without running it. It reads
// text, branches, literals, variables and a few filters. Whatever else it meets is Wild, so its
// answer may be too wide but is never too narrow.

// Wild stands, in a rendered text, for a part that could be anything.
const Wild = "\x00"

const maxRenderings = 256

var anything = []string{Wild}

func isTemplate(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#")
}

var soleVariablePattern = regexp.MustCompile(`^\s*\{\{-?\s*([A-Za-z_][\w.]*)\s*-?\}\}\s*$`)

// soleVariable is the variable that a template consists of, or "".
func soleVariable(template string) string {
	if match := soleVariablePattern.FindStringSubmatch(template); match != nil {
		return match[1]
	}
	return ""
}

func either(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	if all = slices.Compact(all); len(all) > maxRenderings {
		return anything
	}
	return all
}

func joined(heads, tails []string) (texts []string) {
	for _, head := range heads {
		for _, tail := range tails {
			if len(head)+len(tail) > 1<<16 {
				return anything
			}
			texts = append(texts, head+tail)
		}
	}
	return either(texts, nil)
}

func listOf(items []string) []string { return []string{"," + strings.Join(items, ",") + ","} }

// piece is a run of plain text, or the tokens of one {{ }} or {% %}.
type piece struct {
	opener string // "" for text
	text   string
	tokens []string
}

var (
	tagOpener = regexp.MustCompile(`\{[{%#]`)
	token     = regexp.MustCompile(`^(?s:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\w[\w.]*|[^\s'"])`)
	closers   = map[string]string{"{{": "}}", "{%": "%}"}
)

const space = " \t\r\n"

func split(template string) (pieces []piece, ok bool) {
	for {
		at := tagOpener.FindStringIndex(template)
		if at == nil {
			return append(pieces, piece{text: template}), true
		}
		text, opener, rest := template[:at[0]], template[at[0]:at[1]], template[at[1]:]
		if strings.HasPrefix(rest, "-") {
			text, rest = strings.TrimRight(text, space), rest[1:]
		}
		pieces = append(pieces, piece{text: text})
		tag := piece{opener: opener}
		if opener == "{#" {
			var comment string
			if comment, template, ok = strings.Cut(rest, "#}"); strings.HasSuffix(comment, "-") {
				template = strings.TrimLeft(template, space)
			}
		} else {
			tag.tokens, template, ok = tokenise(rest, closers[opener])
			pieces = append(pieces, tag)
		}
		if !ok {
			return nil, false
		}
	}
}

func tokenise(source, closer string) (tokens []string, rest string, ok bool) {
	for depth := 0; ; {
		source = strings.TrimLeft(source, space)
		if rest, closed := strings.CutPrefix(source, "-"+closer); closed && depth == 0 {
			return tokens, strings.TrimLeft(rest, space), true
		}
		if rest, closed := strings.CutPrefix(source, closer); closed && depth == 0 {
			return tokens, rest, true
		}
		next := token.FindString(source)
		if next == "" {
			return nil, "", false
		}
		tokens, source, depth = append(tokens, next), source[len(next):], depth+nesting(next)
	}
}

func nesting(token string) int {
	switch token {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

type renderer struct {
	scope  *Scope
	pieces []piece
	local  []string // variables that the template sets itself
	lost   bool
}

func render(template string, scope *Scope) []string {
	pieces, ok := split(template)
	if !ok || len(template) > 1<<14 {
		return anything
	}
	r := &renderer{scope: scope, pieces: pieces}
	texts, end := r.until()
	if r.lost || end != "" {
		return anything
	}
	texts = slices.Clone(texts)
	for i := range texts {
		texts[i] = strings.TrimSpace(texts[i]) // as Core does
	}
	return either(texts, nil)
}

// until renders up to the next elif, else or endif of this level, and returns which it was.
func (r *renderer) until() (texts []string, end string) {
	texts = []string{""}
	for len(r.pieces) > 0 && !r.lost {
		p := r.pieces[0]
		r.pieces = r.pieces[1:]
		switch {
		case p.opener == "":
			texts = joined(texts, []string{p.text})
		case p.opener == "{{":
			texts = joined(texts, r.expression(p.tokens))
		case len(p.tokens) == 0:
			r.lost = true
		case p.tokens[0] == "if":
			texts = joined(texts, r.branches())
		case slices.Contains([]string{"elif", "else", "endif"}, p.tokens[0]):
			return texts, p.tokens[0]
		case p.tokens[0] == "set" && len(p.tokens) > 3 && p.tokens[2] == "=":
			name, _, _ := strings.Cut(p.tokens[1], ".")
			r.local = append(r.local, name)
		default:
			r.lost = true
		}
	}
	return texts, ""
}

func (r *renderer) branches() (all []string) {
	for otherwise := []string{""}; ; {
		texts, end := r.until()
		all = either(all, texts)
		switch end {
		case "else":
			otherwise = nil
		case "endif":
			return either(all, otherwise)
		case "":
			r.lost = true
			return anything
		}
	}
}

// cut splits tokens at each separator that is outside all brackets.
func cut(tokens []string, separators ...string) (parts [][]string) {
	depth, start := 0, 0
	for i, t := range tokens {
		if depth += nesting(t); depth == 0 && slices.Contains(separators, t) {
			parts, start = append(parts, tokens[start:i]), i+1
		}
	}
	return append(parts, tokens[start:])
}

// inside is what stands between brackets, if they enclose all the tokens.
func inside(tokens []string, opener string) ([]string, bool) {
	depth := 0
	closedAt := slices.IndexFunc(tokens, func(t string) bool { depth += nesting(t); return depth == 0 })
	if len(tokens) < 2 || tokens[0] != opener || closedAt != len(tokens)-1 {
		return nil, false
	}
	return tokens[1:closedAt], true
}

func (r *renderer) expression(tokens []string) (texts []string) {
	if len(tokens) == 0 || len(cut(tokens, ",")) > 1 {
		return anything
	}
	if choices := cut(tokens, "else"); len(choices) > 1 || len(cut(tokens, "if")) > 1 {
		for i, choice := range choices {
			conditional := cut(choice, "if")
			texts = either(texts, r.expression(conditional[0]))
			if len(conditional) > 2 || len(conditional) == 2 && i == len(choices)-1 {
				texts = either(texts, []string{""})
			}
		}
		return texts
	}
	// These bind more loosely than joining does, so they could discard any part of it.
	if len(cut(tokens, "or", "and", "not", "in", "=", "!", "<", ">", "-")) > 1 {
		return anything
	}
	texts = []string{""}
	for _, operand := range cut(tokens, "~", "+") {
		texts = joined(texts, r.operand(operand))
	}
	return texts
}

func (r *renderer) operand(tokens []string) (texts []string) {
	if len(tokens) == 1 {
		return r.atom(tokens[0])
	}
	if chain := cut(tokens, "|"); len(chain) > 1 {
		return r.filtered(chain[0], chain[1:])
	}
	if inner, ok := inside(tokens, "("); ok {
		return r.expression(inner)
	}
	if inner, ok := inside(tokens, "["); ok {
		for _, item := range cut(inner, ",") {
			if len(item) > 0 {
				texts = append(texts, r.expression(item)...)
			}
		}
		return listOf(texts)
	}
	if len(tokens) > 1 {
		if inner, called := inside(tokens[1:], "("); called {
			return r.function(tokens[0], cut(inner, ","))
		}
	}
	return anything
}

func (r *renderer) atom(token string) (texts []string) {
	root, _, _ := strings.Cut(token, ".")
	switch {
	case strings.Contains(token, `\`) || slices.Contains(r.local, root):
		return anything
	case token[0] == '\'' || token[0] == '"':
		return []string{token[1 : len(token)-1]}
	}
	known := r.scope.read(token, func(held Value) {
		// A number may be added to another, and null renders as a word.
		if !held.Node.Is(Text) && !held.Node.Is(List) {
			texts = either(texts, anything)
		}
		texts = either(texts, held.Texts())
	})
	if !known {
		return anything
	}
	if !r.scope.isSetFromTheStart(token) {
		return either(texts, []string{""})
	}
	return texts
}
