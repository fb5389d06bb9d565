package haconfig

import (
	"iter"
	"regexp"
	"strings"
)

var (
	dottedName = regexp.MustCompile(`[a-z0-9_]+(?:\.[a-z0-9_]+)+`)
	registryID = regexp.MustCompile(`^[0-9a-f]{32}$`)
)

// Mentions yields whatever in a text could name an entity: a registry id, or two
// words with a dot between them. So states.light.hall.state yields light.hall, among others.
func Mentions(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !strings.Contains(text, ".") {
			if len(text) == 32 && registryID.MatchString(text) {
				yield(text)
			}
			return
		}
		for _, name := range dottedName.FindAllString(strings.ToLower(text), -1) {
			words := strings.Split(name, ".")
			for i := range len(words) - 1 {
				if !yield(words[i] + "." + words[i+1]) {
					return
				}
			}
		}
	}
}

// Mentions lists the Mentions of every key and text in the tree.
func (n *Node) Mentions() (names []string) {
	for node := range n.All() {
		for _, text := range append([]string{node.Value}, node.Keys...) {
			for name := range Mentions(text) {
				names = append(names, name)
			}
		}
	}
	return names
}
