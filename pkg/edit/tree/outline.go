package tree

import (
	"fmt"
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
)

// outlineRows is how many rows an outline may have before it leaves out the deepest level.
const outlineRows = 80

// Heading is one row of an outline.
type Heading struct {
	Path, Label string
	// Inside counts the parts directly in it that the outline leaves out.
	Inside int

	depth int
}

func (h Heading) String() string {
	if h.Inside > 0 {
		return fmt.Sprintf("%s: %s (+%d)", h.Path, h.Label, h.Inside)
	}
	return h.Path + ": " + h.Label
}

// Outline lists the views, cards, steps and the like of the part at path, as deep as stays short.
func Outline(n *Node, path string) []Heading {
	var all []Heading
	var visit func(n *Node, path string, depth, parent int)
	visit = func(n *Node, path string, depth, parent int) {
		for i, item := range n.Items {
			at := haconfig.Join(path, n.Step(i))
			isPart := item.Is(haconfig.Map) && (n.Is(haconfig.List) || item.Get("type", "action", "trigger", "condition", "state") != nil)
			if !isPart && (depth > 0 || len(item.Items) > 0) {
				visit(item, at, depth, parent)
				continue
			}
			if parent >= 0 {
				all[parent].Inside++
			}
			all = append(all, Heading{Path: at, Label: Label(item), depth: depth})
			visit(item, at, depth+1, len(all)-1)
		}
	}
	visit(n, path, 0, -1)

	within := func(depth int) []Heading {
		return slices.DeleteFunc(slices.Clone(all), func(h Heading) bool { return h.depth > depth })
	}
	depth := 0
	for len(within(depth)) < len(all) && len(within(depth+1)) <= outlineRows {
		depth++
	}
	shown := within(depth)
	for i := range shown {
		if shown[i].depth < depth {
			shown[i].Inside = 0
		}
	}
	return shown
}

// Label says in a few words what a part is.
func Label(n *Node) string {
	if !n.Is(haconfig.Map) {
		return fault.Shorten(string(n.JSON()), 80)
	}
	var words []string
	for _, value := range []*Node{
		n.Get("action", "service", "trigger", "platform", "condition", "type", "state"), n.Get("alias", "title", "name", "heading"),
		n.Get("entity", "entity_id", "scene", "path"), n.Get("target").Get("entity_id", "area_id", "label_id", "floor_id"),
	} {
		if text := strings.Trim(strings.Join(value.Strings(), ","), ","); text != "" {
			words = append(words, fault.Shorten(text, 60))
		}
	}
	if len(words) == 0 {
		words = n.Keys[:min(len(n.Keys), 3)]
	}
	return strings.Join(words, " ")
}
