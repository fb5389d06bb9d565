package tree

import (
	"strings"

	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/haconfig"
)

func holdsMask(n *Node) bool {
	for part := range n.All() {
		if strings.Contains(part.Value+strings.Join(part.Keys, ""), redact.Mask) {
			return true
		}
	}
	return false
}

// Unmask puts back, in a config that a client has read and sent again, the values that it was shown masked.
// shown is real as the client saw it, with the same shape. A mask that matches nothing stays.
func Unmask(sent, shown, real *Node) *Node {
	if !holdsMask(sent) {
		return sent
	}
	// A step or a card may have moved, so those are also found by what they say.
	moved := map[string]*Node{}
	var index func(shown, real *Node, inList bool)
	index = func(shown, real *Node, inList bool) {
		if shown.Equal(real) {
			return
		}
		if digest := shown.Digest(); inList {
			if earlier, twin := moved[digest]; twin && !earlier.Equal(real) {
				moved[digest] = nil
			} else {
				moved[digest] = real
			}
		}
		for i := 0; len(shown.Items) == len(real.Items) && i < len(shown.Items); i++ {
			index(shown.Items[i], real.Items[i], shown.Is(haconfig.List))
		}
	}
	if real != nil {
		index(shown, real, false)
	}

	var restore func(sent, shown, real *Node) *Node
	restore = func(sent, shown, real *Node) *Node {
		if !holdsMask(sent) {
			return sent
		}
		if sent.Equal(shown) {
			return real
		}
		if found := moved[sent.Digest()]; found != nil {
			return found
		}
		next := &Node{Kind: sent.Kind, Value: sent.Value, Keys: sent.Keys}
		for i, item := range sent.Items {
			switch {
			case sent.Is(haconfig.Map):
				item = restore(item, shown.Get(sent.Keys[i]), real.Get(sent.Keys[i]))
			// Once a list has grown or shrunk, a position no longer says whose secret it is.
			case shown.Is(haconfig.List) && len(shown.Items) == len(sent.Items) && len(real.Items) == len(sent.Items):
				item = restore(item, shown.Items[i], real.Items[i])
			default:
				item = restore(item, nil, nil)
			}
			next.Items = append(next.Items, item)
		}
		return next
	}
	return restore(sent, shown, real)
}

// Secret is a value that is shown masked.
type Secret struct {
	Value *Node
	// Holder is all that decides what becomes of the value: its step, trigger or card, or for a variable the whole config.
	Holder *Node
}

// Secrets lists the values in which real differs from shown, which has the same shape.
func Secrets(shown, real *Node) (found []Secret) {
	var visit func(shown, n, holder *Node, isVariable bool)
	visit = func(shown, n, holder *Node, isVariable bool) {
		if shown.Equal(n) {
			return
		}
		if len(n.Items) == 0 || len(shown.Items) != len(n.Items) {
			found = append(found, Secret{n, holder})
			return
		}
		for i, item := range n.Items {
			switch step := n.Step(i); {
			case isVariable || strings.HasSuffix(step, "variables") || step == "fields" || step == "for_each":
				visit(shown.Items[i], item, real, true)
			case item.Is(haconfig.Map) && (n.Is(haconfig.List) && holder.Get("action", "service").String() == "" || n == real):
				visit(shown.Items[i], item, item, false)
			default:
				visit(shown.Items[i], item, holder, false)
			}
		}
	}
	if real != nil {
		visit(shown, real, real, false)
	}
	return found
}

// Has reports whether a config has a part that is the Same as this one.
func Has(config, part *Node) bool {
	for n := range config.All() {
		if Same(n, part) {
			return true
		}
	}
	return false
}
