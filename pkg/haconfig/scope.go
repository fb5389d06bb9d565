package haconfig

import (
	"regexp"
	"slices"
	"strings"
)

// Value is a node with the variables that its templates see. With no Scope it is plain data, never rendered.
type Value struct {
	Node  *Node
	Scope *Scope
}

// Get is Node.Get, in the same scope.
func (v Value) Get(keys ...string) Value { return Value{v.Node.Get(keys...), v.Scope} }

// Scope is all that each variable of one run can hold. It ignores where and when a
// variable is set, so it may allow too much, but never too little.
type Scope struct {
	// open is set when the caller is unknown, and so could set any variable.
	open     bool
	called   bool // by a caller whose variables are all known
	bindings map[string][]Value
	early    []string // the variables that are set before the first step
	reading  []string // the variables being read, to stop on one that is defined by itself
	reads    int
}

// maxReads bounds one question, as variables that each read the last twice would double the work.
const maxReads = 2000

// unknowable is bound to a variable that Core fills in as it runs.
var unknowable = Value{NewText("{{ unknowable() }}"), &Scope{}}

// OpenScope is for a config whose caller is not known.
func OpenScope() *Scope { return &Scope{open: true} }

// NewScope is for one run of an automation or a script. Each of given is a map of variables from its caller.
func NewScope(config *Node, given ...Value) *Scope {
	s := &Scope{bindings: map[string][]Value{}}
	for _, variables := range given {
		s.assign(variables)
	}
	if len(given) == 1 && given[0].Node != nil {
		s.early = given[0].Node.Keys
	}
	s.assign(Value{config.Get("trigger_variables"), s})
	s.collect(config)
	for _, trigger := range flattenTriggers(config.Get("triggers", "trigger")) {
		if kind := trigger.Get("trigger", "platform").String(); kind == "state" || kind == "numeric_state" {
			for _, id := range trigger.Get("entity_id").List() {
				s.bind("trigger.entity_id", Value{Node: id})
			}
		} else if !slices.Contains([]string{"time_pattern", "sun", "homeassistant"}, kind) {
			s.bind("trigger.entity_id", unknowable)
		}
	}
	return s
}

// Called tells the scope that its given variables are all that the caller sets, and returns it.
func (s *Scope) Called() *Scope {
	s.called = true
	return s
}

// Of tells the scope which entity is running, and returns it.
func (s *Scope) Of(entityID string) *Scope {
	if !s.open {
		s.bind("this.entity_id", Value{Node: NewText(entityID)})
	}
	return s
}

func (s *Scope) collect(n *Node) {
	if n == nil {
		return
	}
	s.assign(Value{n.Get("variables"), s})
	if name := n.Get("response_variable"); name != nil {
		s.bind(name.Value, unknowable)
	}
	if items := n.Get("for_each"); items != nil {
		s.bind("repeat.item", Value{items, s})
	}
	for i, item := range n.Items {
		// Variables in a call's data are another script's.
		if n.Is(List) || !slices.Contains([]string{"data", "data_template", "variables"}, n.Keys[i]) {
			s.collect(item)
		}
	}
}

// isSetFromTheStart is false of a variable that may be read while it is unset, and so render as nothing.
func (s *Scope) isSetFromTheStart(name string) bool {
	return slices.Contains(s.early, name) && !strings.Contains(name, ".")
}

func (s *Scope) bind(name string, value Value) { s.bindings[name] = append(s.bindings[name], value) }

func (s *Scope) assign(variables Value) {
	for name, node := range variables.Node.Fields() {
		// A dotted name is one of our own bindings, which a caller must not pose as.
		if !strings.Contains(name, ".") {
			s.bind(name, Value{node, variables.Scope})
		}
	}
}

// read calls use with each value that a variable, or a key in one, can hold, and reports whether those are all.
func (s *Scope) read(name string, use func(Value)) bool {
	if len(s.reading) == 0 {
		s.reads = 0
	}
	s.reads++
	root, _, dotted := strings.Cut(name, ".")
	if s.open || slices.Contains(s.reading, name) || s.reads > maxReads || dotted && s.binds(root) && slices.Contains(coresOwn, root) {
		return false
	}
	s.reading = append(s.reading, name)
	defer func() { s.reading = s.reading[:len(s.reading)-1] }()

	known := true
	switch values := s.bindings[name]; {
	case name == "repeat.item" && len(values) > 0:
		for _, list := range values {
			known = list.each(use) && known
		}
	case len(values) > 0:
		for _, value := range values {
			use(value)
		}
	case dotted:
		dot := strings.LastIndex(name, ".")
		whole := s.read(name[:dot], func(outer Value) {
			maps, all := outer.Maps()
			known = known && all && len(maps) > 0
			for _, m := range maps {
				if known = known && m.Node.Get(name[dot+1:]) != nil; known {
					use(m.Get(name[dot+1:]))
				}
			}
		})
		return known && whole
	default:
		return false
	}
	return known
}

// each calls use with the items of each list that the value can be, and reports whether those are all.
func (v Value) each(use func(Value)) bool {
	if v.IsTemplate() {
		known := true
		whole := v.Scope.read(soleVariable(v.Node.Value), func(held Value) { known = held.each(use) && known })
		return known && whole
	}
	for i := 0; v.Node.Is(List) && i < len(v.Node.Items); i++ {
		use(Value{v.Node.Items[i], v.Scope})
	}
	return v.Node.Is(List)
}

// coresOwn lists the variables that Core provides.
var coresOwn = []string{"context", "repeat", "states", "this", "trigger", "wait"}

func (s *Scope) binds(name string) bool { return s.open || s.bindings[name] != nil }

// isUnset is true of a variable that neither the config nor its known caller sets.
func (s *Scope) isUnset(name string) bool {
	return s.called && !s.binds(name) && !strings.Contains(name, ".") && !slices.Contains(coresOwn, name)
}

var word = regexp.MustCompile(`[A-Za-z_]\w*`)

// Sources is the text of some nodes, and of every variable that they might read.
func (s *Scope) Sources(nodes ...*Node) string {
	var sources strings.Builder
	seen := map[string]bool{}
	for ; len(nodes) > 0; nodes = nodes[1:] {
		for n := range nodes[0].All() {
			sources.WriteString(n.Value + "\n")
			if !isTemplate(n.Value) {
				continue
			}
			for _, name := range word.FindAllString(n.Value, -1) {
				if name == "repeat" {
					name = "repeat.item"
				}
				for i := 0; !seen[name] && i < len(s.bindings[name]); i++ {
					nodes = append(nodes, s.bindings[name][i].Node)
				}
				seen[name] = true
			}
		}
	}
	return sources.String()
}

// IsTemplate reports whether Core would render the value.
func (v Value) IsTemplate() bool {
	return v.Scope != nil && v.Node.Is(Text) && isTemplate(v.Node.Value)
}

// Maps lists the maps that the value can be, and reports whether those are all.
func (v Value) Maps() (maps []Value, known bool) {
	switch {
	case v.IsTemplate():
		known = true
		whole := v.Scope.read(soleVariable(v.Node.Value), func(held Value) {
			inner, all := held.Maps()
			maps, known = append(maps, inner...), known && all
		})
		return maps, known && whole
	case v.Node.Is(Map):
		// Core renders keys too.
		return []Value{v}, v.Scope == nil || !slices.ContainsFunc(v.Node.Keys, isTemplate)
	}
	// Rendered text that looks like a map becomes one.
	return nil, !strings.Contains(v.Node.String(), "{")
}

// Texts lists the texts that the value can be. Each may hold Wild. A list gives its items between commas.
func (v Value) Texts() []string {
	switch {
	case v.Node == nil || v.Node.Is(Null):
		return nil
	case v.IsTemplate():
		return render(v.Node.Value, v.Scope)
	case v.Node.Is(Map):
		return anything
	case v.Node.Is(List):
		var items []string
		for _, item := range v.Node.Items {
			items = append(items, Value{item, v.Scope}.Texts()...)
		}
		return listOf(items)
	}
	return []string{v.Node.Value}
}

// Literal is the value's text, if it is a scalar that can be only one thing.
func (v Value) Literal() (text string, known bool) {
	texts := v.Texts()
	if len(texts) != 1 || strings.Contains(texts[0], Wild) || v.Node.Is(List) {
		return "", false
	}
	return texts[0], true
}
