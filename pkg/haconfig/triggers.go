package haconfig

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Trigger is one thing that starts an automation, or ends a wait.
type Trigger struct {
	*Node
	// Kind is such as state, event or light.turned_on.
	Kind string
	// ID is what a trigger condition knows it by. It is blank for a wait.
	ID string
	// Source is its text, with that of the variables that it reads, and Names is the Mentions in that.
	Source string
	Names  []string
}

// Triggers lists an automation's triggers, without the disabled ones.
func Triggers(config *Node) (triggers []Trigger) {
	scope := NewScope(config)
	for i, n := range flattenTriggers(config.Get("triggers", "trigger")) {
		if !isDisabled(n) {
			triggers = append(triggers, newTrigger(n, scope, cmp.Or(n.Get("id").String(), strconv.Itoa(i))))
		}
	}
	return triggers
}

// Waits lists what a run of an automation or a script may be waiting for.
func Waits(config *Node) (triggers []Trigger) {
	scope := NewScope(config)
	Walk(config, Facts{}, func(step Step) {
		if template := step.Get("wait_template"); template != nil {
			triggers = append(triggers, newTrigger(&Node{Kind: Map, Keys: []string{"trigger", "value_template"}, Items: []*Node{NewText("template"), template}}, scope, ""))
		}
		for _, n := range flattenTriggers(step.Get("wait_for_trigger")) {
			triggers = append(triggers, newTrigger(n, scope, ""))
		}
	})
	return triggers
}

func newTrigger(n *Node, scope *Scope, id string) Trigger {
	t := Trigger{Node: n, Kind: n.Get("trigger", "platform").String(), ID: id, Source: scope.Sources(n.Without("alias", "note", "id", "variables"))}
	for line := range strings.SplitSeq(t.Source, "\n") {
		t.Names = slices.AppendSeq(t.Names, Mentions(line))
	}
	return t
}

// flattenTriggers opens the inner lists by which blueprints splice in their inputs.
func flattenTriggers(list *Node) (flat []*Node) {
	for _, n := range list.List() {
		switch inner := n.Get("triggers"); {
		case n.Is(List):
			flat = append(flat, flattenTriggers(n)...)
		case inner != nil:
			flat = append(flat, flattenTriggers(inner)...)
		default:
			flat = append(flat, n)
		}
	}
	return flat
}
