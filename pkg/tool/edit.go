package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
)

// Edit is a change of configuration that has been judged, and is about to be written.
type Edit struct {
	// Summary completes "This would …".
	Summary string
	// Digest tells this edit from any other.
	Digest string
	// Diff is as the client may see it, and OwnersDiff is whole.
	Diff, OwnersDiff []string
	Warnings         []string
	Concerns         []guard.Concern
}

// takeTurn has edits run one at a time. Two that are each harmless may not be so together, and so each must be judged after the other.
func (r *Runner) takeTurn(ctx context.Context) (release func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timing.Answer)
	defer cancel()
	select {
	case r.editing <- struct{}{}:
		return func() { <-r.editing }, nil
	case <-ctx.Done():
		return nil, fault.New(fault.Unavailable, "Other edits are still under way. Nothing was changed.").WithHint("Try again shortly.")
	}
}

// Access is the client's standing, by which the editor judges.
func (c *Call) Access() *guard.Access { return c.access }

// Tool is the tool that is running.
func (c *Call) Tool() *Tool { return c.tool }

// Describe says, for the journal, what an edit is about before it is judged.
func (c *Call) Describe(summary string) { c.actions = []string{summary} }

// Grants lists the grants that are in force.
func (c *Call) Grants(ctx context.Context) ([]*grant.Grant, error) {
	all, err := c.runner.parts.Grants.List(ctx)
	return slices.DeleteFunc(all, func(g *grant.Grant) bool { return !g.RevokedAt.IsZero() || g.Expired(time.Now()) }), err
}

// GuessSecret counts a value that may be a guess at a secret, as a wrong alarm code is counted.
func (c *Call) GuessSecret() (wasRight func(), err error) { return c.runner.throttle.tryCode(c.Grant) }

// ClearEdit takes an edit through confirmation and approval, and puts it on record. It returns the id of
// the journal's entry, and a function to call once the edit has ended.
func (c *Call) ClearEdit(ctx context.Context, edit Edit) (entry int64, end func(), err error) {
	if !c.tool.Risk.Writes() || !c.tool.Edits {
		return 0, nil, fmt.Errorf("%s is not declared to edit, and tried to", c.tool.Name)
	}
	c.commands, c.diff = edit.Digest, edit.OwnersDiff
	if c.tool.Risk == Destructive && !c.confirmed {
		hint := "If the user agrees, repeat the call with confirmed: true."
		if len(edit.Concerns) > 0 {
			hint += " The owner is then asked, as it would " + guard.Tell(edit.Concerns) + "."
		}
		preview := strings.Join(slices.Concat([]string{edit.Summary + ":"}, edit.Diff, edit.Warnings), "\n")
		return 0, nil, fault.New(fault.ConfirmationRequired, "Nothing was done. This would %s", preview).WithHint("%s", hint)
	}
	if err := c.requireApproval(edit.Concerns); err != nil {
		return 0, nil, err
	}
	if err := c.recordWrite(ctx); err != nil {
		return 0, nil, err
	}
	c.runner.writes.Add(1)
	return c.entry.ID, func() { c.runner.writes.Add(-1) }, nil
}
