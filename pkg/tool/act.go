package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// Act checks and judges all the actions, and only then sends each, once. It
// waits for the entities to show the effect, and reports what it saw.
func (c *Call) Act(ctx context.Context, actions ...action.Action) (Outcome, error) {
	actions, err := c.clear(ctx, actions)
	if err != nil {
		return Outcome{}, err
	}
	c.runner.writes.Add(1)
	defer c.runner.writes.Add(-1)
	var goals []action.Goal
	for _, a := range actions {
		goals = append(goals, a.Goals(c.Home)...)
	}
	answers, err := c.send(ctx, actions)
	if err != nil {
		return Outcome{}, c.fromCore(err, actions)
	}

	pending := slices.DeleteFunc(slices.Clone(goals), func(g action.Goal) bool { return !g.Observable() })
	c.runner.parts.Mirror.Await(ctx, c.runner.Timing.Observe, func() bool {
		for len(pending) > 0 && pending[0].Progress() != action.Unseen {
			pending = pending[1:]
		}
		return len(pending) == 0
	})
	outcome := observe(c.Lens, goals)
	if len(actions) == 1 && actions[0].Responds {
		if outcome.Response, outcome.Note = c.shownResponse(answers[0].Response, actions[0].Name()); actions[0].Traceless {
			outcome.Status, outcome.Entities = statuses[action.Reached], nil
		}
	}
	// Some panels take a wrong code in silence.
	if c.codeWasRight != nil && outcome.Status != statuses[action.Unseen] {
		c.codeWasRight()
	}
	return outcome, nil
}

// fromCore masks what Core's own message may repeat: a hidden entity, or a secret that was sent.
func (c *Call) fromCore(err error, sent []action.Action) error {
	masked := *fault.From(err)
	masked.Message = c.Lens.Rendered(c.Lens.Message(masked.Message))
	for _, a := range sent {
		concealed := slices.ContainsFunc(a.Entities, func(e *home.Entity) bool { return e.Concealed(e.State()) })
		for key, value := range a.Data {
			encoded, _ := encode(value)
			if secret := strings.Trim(string(encoded), `"`); secret != "" && (concealed || redact.IsCredential(key)) {
				masked.Message = strings.ReplaceAll(masked.Message, secret, redact.Mask)
			}
		}
	}
	return &masked
}

// answer is what Core says to a service call.
type answer struct {
	Context  struct{ ID string }
	Response *haconfig.Node
}

// shownResponse is a service's response as the client may see it, or a note on why it may not.
func (c *Call) shownResponse(response *haconfig.Node, service string) (shown *haconfig.Node, note string) {
	switch {
	case response == nil || len(response.Items) == 0:
		return nil, ""
	case c.Home.Narrowed() && service != "weather.get_forecasts": // a template can read any entity, and put it in any form
		return nil, "Its response is not shown to this client."
	case len(response.JSON()) > Budget:
		return nil, "Its response is too large to show."
	}
	return c.Rendered(response), ""
}

// Rendered is what a template may have made, as the client may see it.
func (c *Call) Rendered(value *haconfig.Node) *haconfig.Node {
	shown := c.Lens.Tree(value)
	for n := range shown.All() {
		if masked := c.Lens.Rendered(n.Value); masked != n.Value {
			*n = *haconfig.NewText(masked)
		}
	}
	return shown
}

// Await waits, as Act does, for states to show something. It reports whether they did.
func (c *Call) Await(ctx context.Context, shown func() bool) bool {
	c.runner.parts.Mirror.Await(ctx, c.runner.Timing.Observe, shown)
	return shown()
}

// Demand has the owner approve something that the call's effects do not show. Call it before Act.
func (c *Call) Demand(concern guard.Concern) { c.demanded = append(c.demanded, concern) }

// send runs the actions side by side, so that one slow device does not hold up the rest.
func (c *Call) send(ctx context.Context, actions []action.Action) ([]answer, error) {
	ctx, cancel := context.WithTimeout(ctx, c.runner.Timing.Answer)
	defer cancel()
	failures, raw := make([]error, len(actions)), make([]json.RawMessage, len(actions))
	var sending sync.WaitGroup
	for i, a := range actions {
		sending.Go(func() { failures[i] = c.runner.parts.Core.Write(ctx, a.Command(), &raw[i]) })
	}
	sending.Wait()

	answers := make([]answer, len(actions))
	for i := range raw {
		_ = json.Unmarshal(raw[i], &answers[i]) // a command that is no service answers otherwise
		c.noteContext(answers[i].Context.ID)
	}
	var worst *fault.Error
	var done, doubtful []string
	for i, err := range failures {
		if err == nil {
			done = append(done, actions[i].IDs()...)
			continue
		}
		doubtful = append(doubtful, actions[i].IDs()...)
		if worst == nil || fault.Is(err, fault.OutcomeUnknown) {
			worst = fault.From(err)
		}
	}
	if worst == nil {
		return answers, nil
	}
	failure := *worst
	if failure.Code == fault.OutcomeUnknown {
		failure.Hint = "Before repeating it, " + cmp.Or(checkWith(doubtful), "ask the user whether it arrived") + "."
	}
	if len(done) > 0 {
		failure.Message += fmt.Sprintf(" That concerns %s. The command was accepted for %s.", fault.List(doubtful), fault.List(done))
	}
	return nil, &failure
}

func checkWith(ids []string) string {
	if len(ids) == 0 {
		return ""
	}
	return "check " + fault.List(ids) + " with get_state"
}
