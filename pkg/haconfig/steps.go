package haconfig

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"
)

// StepKind is what a step does.
type StepKind uint8

// The kinds of step that Walk reports. Branches, loops, delays and conditions are its own business.
const (
	UnknownStep StepKind = iota
	CallStep
	DeviceStep
	SceneStep
	EventStep
	WaitStep

	pauseStep // decides whether, when or with what values later steps run
	blockStep
	idleStep
)

// stepKeys is in the order by which Core settles a step that has several.
var stepKeys = []struct {
	key  string
	kind StepKind
}{
	{"delay", pauseStep}, {"wait_template", WaitStep},
	{"condition", pauseStep}, {"and", pauseStep}, {"or", pauseStep}, {"not", pauseStep},
	{"event", EventStep}, {"device_id", DeviceStep}, {"scene", SceneStep},
	{"repeat", blockStep}, {"choose", blockStep}, {"wait_for_trigger", WaitStep}, {"variables", pauseStep}, {"if", blockStep},
	{"action", CallStep}, {"service", CallStep}, {"service_template", CallStep},
	{"stop", pauseStep}, {"parallel", blockStep}, {"sequence", blockStep}, {"set_conversation_response", idleStep},
}

func kindOf(step *Node) (StepKind, string) {
	for _, known := range stepKeys {
		if step.Get(known.key) != nil {
			return known.kind, known.key
		}
	}
	return UnknownStep, ""
}

// Step is one step that acts or waits.
type Step struct {
	*Node
	Kind StepKind
	gate *gate
}

// gate is a chain of all that decides whether and when a step runs.
type gate struct {
	before *gate
	role   string
	node   *Node
	inner  *gate // the end of an earlier block, if anything in that can hold up what follows it
}

func (g *gate) then(role string, node *Node) *gate { return &gate{before: g, role: role, node: node} }

// Body is the steps of an automation or a script.
func Body(config *Node) *Node { return config.Get("actions", "action", "sequence") }

// Walk visits every step of an automation or a script that can run, at any depth.
// If trigger is not blank, it leaves out the branches meant for triggers with other ids.
func Walk(config *Node, trigger string, visit func(Step)) {
	w := walker{trigger, visit}
	conditions := config.Get("conditions", "condition")
	if w.rulesOut(conditions) {
		return
	}
	start := new(gate).then("triggers", &Node{Kind: List, Items: config.Get("triggers", "trigger").List()}).
		then("conditions", &Node{Kind: List, Items: conditions.List()})
	for _, key := range []string{"variables", "trigger_variables", "initial_state"} {
		start = start.then(key, config.Get(key))
	}
	w.sequence(Body(config), start)
}

type walker struct {
	trigger string
	visit   func(Step)
}

// sequence returns the gate that its last step leaves behind.
func (w walker) sequence(steps *Node, g *gate) *gate {
	for _, step := range steps.List() {
		if isDisabled(step) {
			continue
		}
		switch kind, key := kindOf(step); {
		case step.Is(List):
			g = w.sequence(step, g)
		case kind == blockStep:
			g = w.block(step, key, g)
		case kind == pauseStep:
			g = g.then("step", step)
		case kind != idleStep:
			w.visit(Step{step, kind, g})
			if kind == WaitStep || step.Get("response_variable") != nil {
				g = g.then("step", step)
			}
		}
	}
	return g
}

func (w walker) block(step *Node, key string, g *gate) *gate {
	entry := g
	if enabled := step.Get("enabled"); enabled != nil {
		entry = g.then("enabled", enabled)
	}
	branch := func(steps *Node, from *gate) {
		if end := w.sequence(steps, from); end != from {
			g = &gate{before: g, inner: end}
		}
	}
	switch key {
	case "choose":
		for _, option := range step.Get(key).List() {
			if conditions := option.Get("conditions"); !w.rulesOut(conditions) {
				branch(option.Get("sequence"), entry.then("if", conditions))
			}
			entry = entry.then("unless", option.Get("conditions"))
		}
		branch(step.Get("default"), entry)
	case "if":
		if !w.rulesOut(step.Get(key)) {
			branch(step.Get("then"), entry.then("if", step.Get(key)))
		}
		branch(step.Get("else"), entry.then("unless", step.Get(key)))
	case "repeat":
		branch(step.Get(key).Get("sequence"), entry.then(key, step.Get(key).Without("sequence")))
	case "parallel":
		for _, lane := range step.Get(key).List() {
			branch(lane, entry)
		}
	default:
		branch(step.Get(key), entry)
	}
	return g
}

func (w walker) rulesOut(conditions *Node) bool {
	return w.trigger != "" && slices.ContainsFunc(conditions.List(), func(c *Node) bool {
		return c.Get("condition").String() == "trigger" && c.Get("enabled") == nil && !slices.Contains(c.Get("id").Strings(), w.trigger)
	})
}

// isDisabled is false for a template, which could go either way.
func isDisabled(n *Node) bool { return strings.EqualFold(n.Get("enabled").String(), "false") }

// Fingerprint is the same for two steps that do the same thing on the same terms,
// whatever their labels, and whatever plain actions stand around them.
func (s Step) Fingerprint() string {
	hash := sha256.New()
	writeMeaning(hash, s.Node)
	seen := map[*gate]bool{}
	for pending := []*gate{s.gate}; len(pending) > 0; pending = pending[1:] {
		if g := pending[0]; g != nil && !seen[g] {
			seen[g], pending = true, append(pending, g.before, g.inner)
			fmt.Fprintf(hash, "|%s", g.role)
			writeMeaning(hash, g.node)
		}
	}
	return string(hash.Sum(nil))
}

// newNames has the keys that Core renames when it saves.
var newNames = map[string]string{"service": "action", "platform": "trigger"}

func writeMeaning(out io.Writer, n *Node) {
	switch {
	case n.Is(Map):
		fields := map[string]*Node{}
		var keys []string
		for key, value := range n.Without("alias", "note", "metadata").Fields() {
			if renamed := newNames[key]; renamed != "" && n.Get(renamed) == nil {
				key = renamed
			}
			fields[key], keys = value, append(keys, key)
		}
		slices.Sort(keys)
		fmt.Fprintf(out, "{%q", keys)
		for _, key := range keys {
			writeMeaning(out, fields[key])
		}
	case n.Is(List):
		fmt.Fprintf(out, "[%d", len(n.Items))
		for _, item := range n.Items {
			writeMeaning(out, item)
		}
	default:
		fmt.Fprintf(out, "%s,", n.JSON())
	}
}
