package tool

import (
	"context"
	"fmt"
	"slices"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
)

// JudgeForEngine gives what the owner must approve of actions that an engine is to send later.
func (c *Call) JudgeForEngine(ctx context.Context, actions ...action.Action) ([]guard.Concern, error) {
	actions = slices.Clone(actions)
	for i := range actions {
		actions[i].ByEngine = true
	}
	ctx, cancel := context.WithTimeout(ctx, c.runner.Timing.Judge)
	defer cancel()
	verdict, err := c.access.Judge(ctx, actions...)
	return verdict.Concerns, err
}

// ClearForEngine takes something that an engine is to do through judging, confirmation and approval, and puts it on
// record. summary completes "This would …", and actions is all that the engine may then send for it.
func (c *Call) ClearForEngine(ctx context.Context, summary string, actions ...action.Action) error {
	if !c.tool.Risk.Writes() {
		return fmt.Errorf("%s is declared as %s, and tried to write", c.tool.Name, c.tool.Risk)
	}
	c.actions, c.commands = []string{summary}, summary
	concerns, err := c.JudgeForEngine(ctx, actions...)
	switch {
	case err != nil:
		return err
	case c.tool.Risk == Destructive && !c.confirmed:
		return fault.New(fault.ConfirmationRequired, "Nothing was done. This would %s.", summary).WithHint("If the user agrees, repeat the call with confirmed: true.")
	}
	if err := c.requireApproval(concerns); err != nil {
		return err
	}
	return c.recordWrite(ctx)
}

// FromEngine masks what an engine's failure may repeat of Core's words.
func (c *Call) FromEngine(err error) error {
	if err == nil || fault.Is(err, fault.Internal) {
		return err
	}
	return c.fromCore(err, nil)
}
