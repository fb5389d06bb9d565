package haconfig

import (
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
	for _, trigger := range Triggers(config) {
		if trigger.Kind == "state" || trigger.Kind == "numeric_state" {
			s.bindEach("trigger.entity_id", &Node{Kind: List, Items: trigger.Get("entity_id").List()})
		} else if !slices.Contains([]string{"time_pattern", "sun", "homeassistant"}, trigger.Kind) {
			s.bind("trigger.entity_id", unknowable)
		}
	}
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
		s.bindEach("repeat.item", items)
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

func (s *Scope) bindEach(name string, list *Node) {
	if !list.Is(List) {
		s.bind(name, unknowable)
		return
	}
	for _, item := range list.Items {
		s.bind(name, Value{item, s})
	}
}

func (s *Scope) assign(variables Value) {
	for name, node := range variables.Node.Fields() {
		// A dotted name is one of our own bindings, which a caller must not pose as.
		if !strings.Contains(name, ".") {
			s.bind(name, Value{node, variables.Scope})
		}
	}
}

// read calls use with each value that a variable can hold, and reports whether those are all.
func (s *Scope) read(name string, use func(Value)) bool {
	if len(s.reading) == 0 {
		s.reads = 0
	}
	s.reads++
	root, _, dotted := strings.Cut(name, ".")
	values := s.bindings[name]
	if s.open || len(values) == 0 || dotted && s.bindings[root] != nil || slices.Contains(s.reading, name) || s.reads > maxReads {
		return false
	}
	s.reading = append(s.reading, name)
	for _, value := range values {
		use(value)
	}
	s.reading = s.reading[:len(s.reading)-1]
	return true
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
