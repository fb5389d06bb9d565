package tree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
)

// Op is one operation of a patch.
type Op struct {
	// Op is set, replace, add, remove or move.
	Op         string
	Path, From string
	Value      *Node
}

// Apply returns the config with one operation done. mask is how the client is shown a config: what it masks
// cannot be looked into, and a value that is sent back masked keeps what it stood for.
func Apply(root *Node, op Op, mask func(*Node) *Node) (*Node, error) {
	shown := mask(root)
	if _, err := apply(shown, op); err != nil {
		return nil, err
	}
	next, err := apply(root, op)
	if err != nil || !holdsMask(op.Value) {
		return next, err
	}
	sent, _ := apply(shown, op)
	return Unmask(sent, shown, root), nil
}

func apply(root *Node, op Op) (*Node, error) {
	switch {
	case len(split(root, op.Path)) == 0:
		return nil, fault.Invalid("A patch needs the path of a part, such as actions/0.")
	case (op.Value == nil) != (op.Op == "remove" || op.Op == "move"):
		return nil, fault.Invalid("set, replace and add need a value; remove and move take none.")
	case (op.From == "") == (op.Op == "move"):
		return nil, fault.Invalid("move needs from, and no other op takes it.")
	case op.Op != "move":
		return change(root, "", split(root, op.Path), op, op.Value.Is(haconfig.Text))
	}
	moved, from, err := Find(root, op.From)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(strings.Join(split(root, op.Path), "/"), from+"/") || from == "" {
		return nil, fault.Invalid("%s cannot be moved into itself.", fault.Quote(op.From))
	}
	if root, err = change(root, "", split(root, op.From), Op{Op: "remove"}, false); err != nil {
		return nil, err
	}
	return change(root, "", split(root, op.Path), Op{Op: "add", Value: moved}, false)
}

var (
	// listKeys hold a list, even while they are missing or hold one item bare.
	listKeys = strings.Fields("triggers conditions actions sequence then else default choose parallel views sections cards badges")
	// textKeys hold text, even where that spells a number.
	textKeys = strings.Fields("to from not_to not_from state option message title name alias description id code")
)

// change copies the way down to the part. spelled says that the value is text which may spell something else.
func change(n *Node, path string, steps []string, op Op, spelled bool) (*Node, error) {
	step, rest := steps[0], steps[1:]
	_, err := strconv.Atoi(step)
	isPosition := err == nil || step == "-"
	if step == "0" && len(rest) == 0 && op.Op == "set" && len(n.List()) == 0 {
		op.Op = "add"
	}
	if isPosition && len(rest) == 0 && op.Op == "add" && path != "" && !n.Is(haconfig.List) {
		n = haconfig.NewList(n.List()...)
	}
	old, key := child(n, step, path == "")
	here := haconfig.Join(path, key)
	creates := op.Op == "set" || op.Op == "add"

	var next *Node
	switch {
	case n.Is(haconfig.List) && len(rest) == 0 && (op.Op == "add" || op.Op == "set" && step == "-"):
		return insert(n, path, step, op.valueFor(nil, true, spelled))
	case old == nil && (!creates || isPosition || n != nil && n.Kind != haconfig.Map && n.Kind != haconfig.Null):
		return nil, missing(n, path, step)
	case key == "" && len(rest) > 0:
		return change(n, path, rest, op, spelled)
	case len(rest) > 0:
		if next, err = change(old, here, rest, op, spelled); err != nil {
			return nil, err
		}
	case op.Op == "add" && (old.Is(haconfig.List) || slices.Contains(listKeys, key) || spellings[key] != "" && path == ""):
		next = haconfig.NewList(slices.Concat(old.List(), op.valueFor(nil, true, spelled).List())...)
	case op.Op == "add" && old.Is(haconfig.Map):
		return nil, fault.Invalid("%s is there already, and is no list.", here).WithHint("set replaces it. To put another beside it, add at %s/-.", here)
	case op.Op != "remove":
		if old == nil && slices.Contains(textKeys, key) {
			old = haconfig.NewText("")
		}
		next = op.valueFor(old, false, spelled)
	}

	switch {
	case key == "" && next == nil:
		return haconfig.NewList(), nil
	case key == "":
		return next, nil
	case !n.Is(haconfig.List):
		return n.With(key, next), nil
	}
	i, _ := strconv.Atoi(key)
	return haconfig.NewList(slices.Concat(n.Items[:i], slices.DeleteFunc([]*Node{next}, func(n *Node) bool { return n == nil }), n.Items[i+1:])...), nil
}

func insert(list *Node, path, step string, value *Node) (*Node, error) {
	at, err := strconv.Atoi(step)
	if step == "-" {
		at, err = len(list.Items), nil
	}
	if err != nil || at < 0 || at > len(list.Items) {
		return nil, missing(list, path, step)
	}
	return haconfig.NewList(slices.Concat(list.Items[:at], []*Node{value}, list.Items[at:])...), nil
}

// valueFor reads a value that came as text, as it must from clients that allow an argument only one type.
// What stands there now settles whether 5 is a number, and whether "Note: hello" is a map.
func (op Op) valueFor(old *Node, inList, spelled bool) *Node {
	if !spelled {
		return op.Value
	}
	text := op.Value.Value
	if parsed, err := haconfig.Parse([]byte(text)); err == nil {
		if old.Is(haconfig.Text) && (parsed.Is(haconfig.Number) || parsed.Is(haconfig.Bool)) {
			return op.Value
		}
		return parsed
	}
	if inList || old.Is(haconfig.Map) || old.Is(haconfig.List) {
		if parsed, err := haconfig.ParseYAML(text); err == nil && len(parsed.Items) > 0 {
			if inList && parsed.Is(haconfig.List) && len(parsed.Items) == 1 {
				return parsed.Items[0] // with the dash that it has in a file
			}
			return parsed
		}
	}
	return op.Value
}

// Numbered says which operation of a patch failed.
func Numbered(err error, i int) error {
	numbered := *fault.From(err)
	numbered.Message = fmt.Sprintf("patch[%d]: %s Nothing was changed.", i, numbered.Message)
	return &numbered
}
