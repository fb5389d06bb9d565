package haconfig

import (
	"slices"
	"strconv"
	"strings"
)

// A tree is never modified, so these return copies that share what they leave alone.

// NewList makes a list.
func NewList(items ...*Node) *Node { return &Node{Kind: List, Items: items} }

// NewTexts makes a list of texts.
func NewTexts(texts ...string) *Node {
	list := NewList()
	for _, text := range texts {
		list.Items = append(list.Items, NewText(text))
	}
	return list
}

// NewBool makes true or false.
func NewBool(value bool) *Node { return &Node{Kind: Bool, Value: strconv.FormatBool(value)} }

// With sets one key of a map, where it stands or else last. A nil value removes it.
func (n *Node) With(key string, value *Node) *Node {
	if value == nil {
		return n.Without(key)
	}
	next := n.Without()
	if i := slices.Index(next.Keys, key); i >= 0 {
		next.Items[i] = value
	} else {
		next.Keys, next.Items = append(next.Keys, key), append(next.Items, value)
	}
	return next
}

// Over is base with each key of n set in it.
func (n *Node) Over(base *Node) *Node {
	merged := base.Without()
	for key, value := range n.Fields() {
		merged = merged.With(key, value)
	}
	return merged
}

// Only is a map with just some keys.
func (n *Node) Only(keys ...string) *Node {
	kept := &Node{Kind: Map}
	for key, value := range n.Fields() {
		if slices.Contains(keys, key) {
			kept.Keys, kept.Items = append(kept.Keys, key), append(kept.Items, value)
		}
	}
	return kept
}

// Equal is true of trees with the same text, the order of keys included.
func (n *Node) Equal(other *Node) bool {
	if n == nil || other == nil || n == other {
		return n == other
	}
	return n.Kind == other.Kind && n.Value == other.Value && slices.Equal(n.Keys, other.Keys) && slices.EqualFunc(n.Items, other.Items, (*Node).Equal)
}

// Step names the i-th item of a list or a map: its position or its key.
func (n *Node) Step(i int) string {
	if n.Kind == Map {
		return n.Keys[i]
	}
	return strconv.Itoa(i)
}

var stepEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// Join adds a step to a path, which is a JSON pointer without its first slash: views/0/cards/2.
func Join(path, step string) string {
	if step = stepEscapes.Replace(step); path == "" {
		return step
	}
	return path + "/" + step
}
