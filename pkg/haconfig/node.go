// Package haconfig holds automations, scripts, scenes and dashboards as ordered
// trees, reads them from Core, and walks them as Core would.
//
// Go's maps would sort the keys and round the numbers. Both matter: variables
// render in order, and a config must come back as it was written.
package haconfig

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
)

// Kind is a node's JSON type.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	Text
	List
	Map
)

// maxDepth keeps every recursive walk shallow. Core's own parser gives up sooner.
const maxDepth = 500

// Node is one JSON value. Its readers may be called on nil, which stands for an absent key.
type Node struct {
	Kind Kind
	// Value is a scalar's text. A number keeps its spelling.
	Value string
	// Items holds a list's items, or a map's values in the order of Keys.
	Items []*Node
	Keys  []string
}

// NewText makes a text node.
func NewText(text string) *Node { return &Node{Kind: Text, Value: text} }

// MapOf makes a map of one key.
func MapOf(key string, value *Node) *Node {
	return &Node{Kind: Map, Keys: []string{key}, Items: []*Node{value}}
}

// Parse reads one JSON value.
func Parse(text []byte) (*Node, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	n, err := parse(decoder, 0)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON value")
	}
	return n, nil
}

// From makes a tree of anything that encodes as JSON.
func From(value any) (*Node, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

func parse(decoder *json.Decoder, depth int) (*Node, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch value := token.(type) {
	case bool:
		return &Node{Kind: Bool, Value: strconv.FormatBool(value)}, nil
	case json.Number:
		return &Node{Kind: Number, Value: value.String()}, nil
	case string:
		return NewText(value), nil
	case json.Delim:
		return parseContainer(decoder, value, depth)
	}
	return &Node{}, nil
}

func parseContainer(decoder *json.Decoder, opening json.Delim, depth int) (*Node, error) {
	n := &Node{Kind: List}
	var positions map[string]int
	if opening == '{' {
		n.Kind, positions = Map, map[string]int{}
	}
	for decoder.More() {
		var key string
		if n.Kind == Map {
			token, err := decoder.Token()
			if err != nil {
				return nil, err
			}
			key, _ = token.(string)
		}
		item, err := parse(decoder, depth+1)
		if err != nil {
			return nil, err
		}
		// Of a repeated key Core takes the last value, so that is the one to judge.
		if i, repeated := positions[key]; repeated {
			n.Items[i] = item
			continue
		}
		if n.Kind == Map {
			positions[key], n.Keys = len(n.Keys), append(n.Keys, key)
		}
		n.Items = append(n.Items, item)
	}
	_, err := decoder.Token()
	return n, err
}

// UnmarshalJSON is Parse.
func (n *Node) UnmarshalJSON(text []byte) error {
	parsed, err := Parse(text)
	if err == nil {
		*n = *parsed
	}
	return err
}

// MarshalJSON is JSON.
func (n *Node) MarshalJSON() ([]byte, error) { return n.JSON(), nil }

// JSON is the tree as compact text.
func (n *Node) JSON() []byte {
	var out bytes.Buffer
	texts := json.NewEncoder(&out)
	texts.SetEscapeHTML(false)
	n.write(&out, func(text string) {
		_ = texts.Encode(text) // a string always encodes
		out.Truncate(out.Len() - len("\n"))
	})
	return out.Bytes()
}

func (n *Node) write(out *bytes.Buffer, quote func(string)) {
	switch {
	case n == nil || n.Kind == Null:
		out.WriteString("null")
	case n.Kind == Text:
		quote(n.Value)
	case n.Kind == List || n.Kind == Map:
		brackets := "[]"
		if n.Kind == Map {
			brackets = "{}"
		}
		out.WriteByte(brackets[0])
		for i, item := range n.Items {
			if i > 0 {
				out.WriteByte(',')
			}
			if n.Kind == Map {
				quote(n.Keys[i])
				out.WriteByte(':')
			}
			item.write(out, quote)
		}
		out.WriteByte(brackets[1])
	default:
		out.WriteString(n.Value)
	}
}

// Digest changes whenever the tree does, the order of its keys included.
func (n *Node) Digest() string {
	sum := sha256.Sum256(n.JSON())
	return hex.EncodeToString(sum[:16])
}

// Is reports whether the node is there, and of that kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Get is the value of the first of the keys that a map has, or nil.
func (n *Node) Get(keys ...string) *Node {
	if n == nil {
		return nil
	}
	for _, key := range keys {
		if i := slices.Index(n.Keys, key); i >= 0 {
			return n.Items[i]
		}
	}
	return nil
}

// String is a scalar's text, or "".
func (n *Node) String() string {
	if n == nil {
		return ""
	}
	return n.Value
}

// List reads the node as Core reads most options: one value stands for a list of one, and null for none.
func (n *Node) List() []*Node {
	switch {
	case n == nil || n.Kind == Null:
		return nil
	case n.Kind == List:
		return n.Items
	}
	return []*Node{n}
}

// Strings is List, as texts.
func (n *Node) Strings() (texts []string) {
	for _, item := range n.List() {
		texts = append(texts, item.Value)
	}
	return texts
}

// Fields yields a map's keys and values in order.
func (n *Node) Fields() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		for i := 0; n != nil && i < len(n.Keys) && yield(n.Keys[i], n.Items[i]); i++ {
		}
	}
}

// All yields the node and everything in it, parents first.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.descend(yield) }
}

func (n *Node) descend(yield func(*Node) bool) bool {
	return n == nil || yield(n) && !slices.ContainsFunc(n.Items, func(item *Node) bool { return !item.descend(yield) })
}

// Without is a copy of a map that lacks some keys. It shares the values.
func (n *Node) Without(keys ...string) *Node {
	rest := &Node{Kind: Map}
	for key, value := range n.Fields() {
		if !slices.Contains(keys, key) {
			rest.Keys, rest.Items = append(rest.Keys, key), append(rest.Items, value)
		}
	}
	return rest
}
