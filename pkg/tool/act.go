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
	"hearthgate/pkg/guard"
)

// Act checks and judges all the actions, and only then sends each, once. It
// waits for the entities to show the effect, and reports what it saw.
func (c *Call) Act(ctx context.Context, actions ...action.Action) (Outcome, error) {
	if !c.tool.Risk.Writes() {
		return Outcome{}, fmt.Errorf("%s is declared as %s, and tried to write", c.tool.Name, c.tool.Risk)
	}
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
		return Outcome{}, err
	}

	pending := slices.DeleteFunc(slices.Clone(goals), func(g action.Goal) bool { return !g.Observable() })
	c.runner.mirror.Await(ctx, c.runner.Timing.Observe, func() bool {
		for len(pending) > 0 && pending[0].Progress() != action.Unseen {
			pending = pending[1:]
		}
		return len(pending) == 0
	})
	return observe(c.Home, goals), nil
}

// clear returns the actions as they are to be sent, if all of them may be.
func (c *Call) clear(ctx context.Context, actions []action.Action) ([]action.Action, error) {
	ctx, cancel := context.WithTimeout(ctx, c.runner.Timing.Observe)
	defer cancel()
	needsConfirmation := c.tool.Risk == Destructive
	cleared := make([]action.Action, len(actions))
	for i, a := range actions {
		var err error
		if cleared[i], err = action.Check(c.Home, a); err != nil {
			return nil, err
		}
		verdict, err := guard.Judge(ctx, c.Home, c.runner.core, cleared[i])
		if err != nil {
			return nil, err
		}
		needsConfirmation = needsConfirmation || verdict.NeedsConfirmation
	}
	if needsConfirmation && !c.confirmed {
		return nil, fault.New(fault.ConfirmationRequired, "Nothing was done. This would call %s.", c.preview(cleared)).
			WithHint("If the user agrees, repeat the call with confirmed: true.")
	}
	return cleared, nil
}

func (c *Call) preview(actions []action.Action) string {
	previews := make([]string, len(actions))
	for i, a := range actions {
		targets := make([]string, len(a.Entities))
		for j, e := range a.Entities {
			shown := Identify(c.Home, e, e.State())
			targets[j] = fmt.Sprintf("%s (%s, now %s)", shown.ID, fault.Shorten(shown.Name, 40), shown.State)
		}
		previews[i] = a.Name() + " on " + fault.List(targets)
		if len(a.Data) > 0 {
			data, _ := encode(a.Data)
			previews[i] += " with " + fault.Shorten(string(data), 200)
		}
	}
	return strings.Join(previews, "; ")
}

// send runs the actions side by side, so that one slow device does not hold up the rest.
func (c *Call) send(ctx context.Context, actions []action.Action) error {
	ctx, cancel := context.WithTimeout(ctx, c.runner.Timing.Answer)
	defer cancel()
	failures := make([]error, len(actions))
	var sending sync.WaitGroup
	for i, a := range actions {
		c.sent = append(c.sent, strings.TrimSpace(a.Name()+" "+fault.List(a.IDs())))
		sending.Go(func() { failures[i] = c.runner.core.Write(ctx, a.Command(), nil) })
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
