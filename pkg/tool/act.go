package tool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/redact"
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
	if err := c.send(ctx, actions); err != nil {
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

// send runs the actions side by side, so that one slow device does not hold up the rest.
func (c *Call) send(ctx context.Context, actions []action.Action) error {
	ctx, cancel := context.WithTimeout(ctx, c.runner.Timing.Answer)
	defer cancel()
	failures := make([]error, len(actions))
	var sending sync.WaitGroup
	for i, a := range actions {
		sending.Go(func() { failures[i] = c.runner.parts.Core.Write(ctx, a.Command(), nil) })
	}
	sending.Wait()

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
		return nil
	}
	failure := *worst
	if failure.Code == fault.OutcomeUnknown {
		failure.Hint = "Before repeating it, " + cmp.Or(checkWith(doubtful), "ask the user whether it arrived") + "."
	}
	if len(done) > 0 {
		failure.Message += fmt.Sprintf(" That concerns %s. The command was accepted for %s.", fault.List(doubtful), fault.List(done))
	}
	return &failure
}

func checkWith(ids []string) string {
	if len(ids) == 0 {
		return ""
	}
	return "check " + fault.List(ids) + " with get_state"
}
