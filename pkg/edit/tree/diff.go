package tree

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
)

// Difference is one part that was added, removed or changed.
type Difference struct {
	Path string
	// Before is nil for an addition, and After for a removal.
	Before, After *Node
}

const orderStep = "(order of keys)"

// IsOfOrder is true if a map only has its keys in another order.
func (d Difference) IsOfOrder() bool { return strings.HasSuffix(d.Path, orderStep) }

// Diff lists the smallest parts in which two configs differ. Either may be nil.
// A removal has its path in the first, and all else in the second.
func Diff(before, after *Node) []Difference { return diff(before, after, "") }

func diff(before, after *Node, path string) (found []Difference) {
	switch {
	case before.Equal(after):
	case before.Is(haconfig.List) && after.Is(haconfig.List):
		return diffLists(before.Items, after.Items, path)
	case before.Is(haconfig.Map) && after.Is(haconfig.Map):
		for key, value := range before.Fields() {
			found = append(found, diff(value, after.Get(key), haconfig.Join(path, key))...)
		}
		for key, value := range after.Without(before.Keys...).Fields() {
			found = append(found, Difference{haconfig.Join(path, key), nil, value})
		}
		if was, is := before.Only(after.Keys...).Keys, after.Only(before.Keys...).Keys; !slices.Equal(was, is) {
			found = append(found, Difference{haconfig.Join(path, orderStep), haconfig.NewTexts(was...), haconfig.NewTexts(is...)})
		}
	default:
		found = append(found, Difference{path, before, after})
	}
	return found
}

func diffLists(before, after []*Node, path string) (found []Difference) {
	i, j := 0, 0
	for _, kept := range append(commonItems(before, after), [2]int{len(before), len(after)}) {
		for ; i < kept[0] && j < kept[1]; i, j = i+1, j+1 {
			found = append(found, diff(before[i], after[j], haconfig.Join(path, strconv.Itoa(j)))...)
		}
		for ; i < kept[0]; i++ {
			found = append(found, Difference{haconfig.Join(path, strconv.Itoa(i)), before[i], nil})
		}
		for ; j < kept[1]; j++ {
			found = append(found, Difference{haconfig.Join(path, strconv.Itoa(j)), nil, after[j]})
		}
		i, j = i+1, j+1
	}
	return found
}

// maxTable bounds the search for common items. Beyond it, lists are compared position by position.
const maxTable = 1 << 20

// commonItems gives the positions, in each list, of the longest run of items that both have in the same order.
func commonItems(a, b []*Node) (pairs [][2]int) {
	head, tail := 0, 0
	for ; head < min(len(a), len(b)) && a[head].Equal(b[head]); head++ {
		pairs = append(pairs, [2]int{head, head})
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail].Equal(b[len(b)-1-tail]) {
		tail++
	}
	if x, y := digests(a[head:len(a)-tail]), digests(b[head:len(b)-tail]); len(x)*len(y) <= maxTable {
		width := len(y) + 1
		longest := make([]int32, (len(x)+1)*width)
		for i := len(x) - 1; i >= 0; i-- {
			for j := len(y) - 1; j >= 0; j-- {
				if longest[i*width+j] = max(longest[(i+1)*width+j], longest[i*width+j+1]); x[i] == y[j] {
					longest[i*width+j] = longest[(i+1)*width+j+1] + 1
				}
			}
		}
		for i, j := 0, 0; i < len(x) && j < len(y); {
			switch {
			case x[i] == y[j]:
				pairs, i, j = append(pairs, [2]int{head + i, head + j}), i+1, j+1
			case longest[(i+1)*width+j] >= longest[i*width+j+1]:
				i++
			default:
				j++
			}
		}
	}
	for ; tail > 0; tail-- {
		pairs = append(pairs, [2]int{len(a) - tail, len(b) - tail})
	}
	return pairs
}

func digests(nodes []*Node) []string {
	all := make([]string, len(nodes))
	for i, n := range nodes {
		all[i] = n.Digest()
	}
	return all
}

// Line puts the difference in one line, with each value cut at limit characters.
func (d Difference) Line(limit int) string {
	where := d.Path
	if where != "" {
		where += ": "
	}
	show := func(n *Node) string { return fault.Shorten(string(n.JSON()), limit) }
	switch {
	case d.Before == nil:
		return "+ " + where + show(d.After)
	case d.After == nil:
		return "- " + where + show(d.Before)
	}
	// Two long texts may differ only beyond the cut.
	was, is := []rune(string(d.Before.JSON())), []rune(string(d.After.JSON()))
	same := 0
	for same < min(len(was), len(is)) && was[same] == is[same] {
		same++
	}
	if skip := same - limit/4; max(len(was), len(is)) > limit && skip > 0 {
		return fmt.Sprintf("~ %s…%s → …%s", where, fault.Shorten(string(was[skip:]), limit), fault.Shorten(string(is[skip:]), limit))
	}
	return fmt.Sprintf("~ %s%s → %s", where, show(d.Before), show(d.After))
}

// renamedByCore has the keys that Core spells anew when it saves.
var renamedByCore = map[string]string{"service": "action", "platform": "trigger", "triggers": "trigger", "conditions": "condition", "actions": "action"}

// Same is true of configs that differ only as Core makes them differ: in the order of keys, in old
// spellings of keys, and in how a number is written.
func Same(a, b *Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Kind != b.Kind || len(a.Items) != len(b.Items):
		return false
	case a.Kind == haconfig.Number:
		x, _ := strconv.ParseFloat(a.Value, 64)
		y, _ := strconv.ParseFloat(b.Value, 64)
		return x == y
	case a.Kind != haconfig.Map:
		return a.Value == b.Value && slices.EqualFunc(a.Items, b.Items, Same)
	}
	plain := func(key string) string { return cmp.Or(renamedByCore[key], key) }
	for key, value := range a.Fields() {
		i := slices.Index(b.Keys, key)
		if i < 0 {
			i = slices.IndexFunc(b.Keys, func(other string) bool { return plain(other) == plain(key) })
		}
		if i < 0 || !Same(value, b.Items[i]) {
			return false
		}
	}
	return true
}
