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
// It leaves out the branches that the facts rule out.
func Walk(config *Node, facts Facts, visit func(Step)) {
	w := &walker{facts: facts, visit: visit}
	conditions := config.Get("conditions", "condition")
	if runs, _ := w.decide(conditions); !runs {
		return
	}
	w.late = config.Get("mode").String() == "queued"
	start := new(gate).then("triggers", &Node{Kind: List, Items: config.Get("triggers", "trigger").List()}).
		then("conditions", &Node{Kind: List, Items: conditions.List()})
	for _, key := range []string{"variables", "trigger_variables", "initial_state"} {
		start = start.then(key, config.Get(key))
	}
	w.sequence(Body(config), start)
}

type walker struct {
	facts Facts
	visit func(Step)
	// late is set once time may have passed, in which the entity may have changed again.
	late bool
}

// sequence returns the gate that its last step leaves behind.
func (w *walker) sequence(steps *Node, g *gate) *gate {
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
			if runs, _ := w.decide(step); !runs && step.Get("condition") != nil {
				return g.then("step", step)
			}
			g, w.late = g.then("step", step), w.late || key == "delay"
		case kind != idleStep:
			w.late = w.late || kind == WaitStep || w.facts.State != "" && mayOutlast(step, w.facts.EntityID)
			w.visit(Step{step, kind, g})
			if kind == WaitStep || step.Get("response_variable") != nil {
				g = g.then("step", step)
			}
		}
	}
	return g
}

func (w *walker) block(step *Node, key string, g *gate) *gate {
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
		late := w.late
		for _, option := range step.Get(key).List() {
			// All options are tried before any runs.
			later := w.late
			w.late = late
			then, otherwise := w.decide(option.Get("conditions"))
			w.late = later
			if then {
				branch(option.Get("sequence"), entry.then("if", option.Get("conditions")))
			}
			if !otherwise {
				return g
			}
			entry = entry.then("unless", option.Get("conditions"))
		}
		branch(step.Get("default"), entry)
	case "if":
		then, otherwise := w.decide(step.Get(key))
		if then {
			branch(step.Get("then"), entry.then("if", step.Get(key)))
		}
		if otherwise {
			branch(step.Get("else"), entry.then("unless", step.Get(key)))
		}
	case "repeat":
		w.late = true // in its second round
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

// mayOutlast is true of a step that can take long, or change the entity itself.
func mayOutlast(step *Node, entityID string) bool {
	return slices.ContainsFunc(step.Mentions(), func(name string) bool { return name == entityID || strings.HasPrefix(name, "script.") })
}

// decide says whether the steps behind some conditions can run, and whether those that run otherwise can.
func (w *walker) decide(conditions *Node) (then, otherwise bool) {
	truth := w.facts.all(conditions, !w.late)
	if truth == Maybe && w.facts.doubts(conditions) {
		return false, false
	}
	return truth != False, truth != True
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
