// Package tree finds, patches, compares and outlines parts of a config. It knows nothing of Core.
package tree

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
)

// Node is a config, or a part of one.
type Node = haconfig.Node

// spellings pairs the keys that Core takes either way, and that its traces spell in the singular.
var spellings = map[string]string{
	"trigger": "triggers", "triggers": "trigger", "condition": "conditions", "conditions": "condition", "action": "actions", "actions": "action",
}

var stepUnescapes = strings.NewReplacer("~1", "/", "~0", "~")

// split takes views/0/cards, and also views[0].cards, where root settles which dots belong to a key.
func split(root *Node, path string) (steps []string) {
	if path = strings.Trim(strings.TrimSpace(path), "/"); strings.Contains(path, "/") {
		for step := range strings.SplitSeq(path, "/") {
			steps = append(steps, stepUnescapes.Replace(step))
		}
		return steps
	}
	words := strings.FieldsFunc(strings.TrimPrefix(path, "$"), func(r rune) bool { return strings.ContainsRune(`.[]"'`, r) })
	for n := root; len(words) > 0; {
		step, used := stepUnescapes.Replace(words[0]), 1
		if len(words) > 1 {
			// A scene's entities have dots in their keys, a new one too.
			if dotted := step + "." + words[1]; n.Get(dotted) != nil || n.Is(haconfig.Map) && len(steps) > 0 && steps[len(steps)-1] == "entities" {
				step, used = dotted, 2
			}
		}
		n, _ = child(n, step, len(steps) == 0)
		steps, words = append(steps, step), words[used:]
	}
	return steps
}

// child also gives the step as the config spells it. That is "" where one value stands for a list of one.
func child(n *Node, step string, top bool) (*Node, string) {
	if n.Is(haconfig.List) {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.Items) {
			return n.Items[i], strconv.Itoa(i)
		}
		return nil, step
	}
	switch other := spellings[step]; {
	case n.Get(step) != nil:
	case top && other != "" && n.Get(other) != nil:
		step = other
	case step == "0" && n != nil && !top && n.Kind != haconfig.Null:
		return n, ""
	}
	return n.Get(step), step
}

// Find gives the part at a path, and the path as the config spells it.
func Find(root *Node, path string) (n *Node, spelled string, err error) {
	n = root
	for i, step := range split(root, path) {
		next, key := child(n, step, i == 0)
		if next == nil {
			return nil, "", missing(n, spelled, step)
		}
		if n = next; key != "" {
			spelled = haconfig.Join(spelled, key)
		}
	}
	return n, spelled, nil
}

func missing(parent *Node, path, step string) error {
	absent := fault.New(fault.NotFound, "%s has no %s.", cmp.Or(fault.Shorten(path, 200), "The config"), fault.Quote(step))
	switch {
	case parent == nil:
		return absent.WithHint("It does not exist.")
	case parent.Is(haconfig.List):
		return absent.WithHint("It is a list of %d, counted from 0.", len(parent.Items))
	case parent.Is(haconfig.Map):
		return absent.WithHint("It has: %s.", fault.List(slices.Clone(parent.Keys)))
	}
	return absent.WithHint("It is a single value.")
}
