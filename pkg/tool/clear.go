package tool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/haconfig"
)

// clear returns the actions as they are to be sent, if all of them may be, and has put them on record.
func (c *Call) clear(ctx context.Context, actions []action.Action) (cleared []action.Action, err error) {
	if !c.tool.Risk.Writes() {
		return nil, fmt.Errorf("%s is declared as %s, and tried to write", c.tool.Name, c.tool.Risk)
	}
	for _, a := range actions {
		if a, err = c.check(a); err != nil {
			return nil, err
		}
		cleared = append(cleared, a)
	}
	cleared = c.access.WithinSight(cleared)
	for _, a := range cleared {
		c.actions = append(c.actions, strings.Join(slices.Compact([]string{a.Name(), cmp.Or(fault.List(a.IDs()), a.Name())}), " "))
		command, _ := encode(a.Command()) // check has encoded its data once
		c.commands += string(command)
	}

	judging, cancel := context.WithTimeout(ctx, c.runner.Timing.Judge)
	defer cancel()
	verdict, err := c.access.Judge(judging, cleared...)
	switch verdict.Concerns = append(verdict.Concerns, c.demanded...); {
	case err != nil:
		return nil, err
	case (c.tool.Risk == Destructive || verdict.NeedsConfirmation) && !c.confirmed:
		return nil, c.askToConfirm(cleared, verdict)
	}
	if err := c.requireApproval(verdict.Concerns); err != nil {
		return nil, err
	}
	mayHoldCode := func(a action.Action) bool {
		return a.Data["code"] != nil || a.Domain == "script" && len(a.Data) > 0 && verdict.ReachesAlarm
	}
	if slices.ContainsFunc(cleared, mayHoldCode) {
		if c.codeWasRight, err = c.runner.throttle.tryCode(c.Grant); err != nil {
			return nil, err
		}
	}
	return cleared, c.recordWrite(ctx)
}

func (c *Call) check(a action.Action) (action.Action, error) {
	// Otherwise call_service would do what a family that the grant lacks is for.
	for _, family := range c.runner.parts.Registry.families {
		if slices.Contains(family.Needs, a.Domain) && !c.Grant.Limits.AllowsFamily(family.Name) {
			return a, fault.New(fault.Forbidden, "%s is for the %s tools, which this client may not use.", a.Name(), family.Name).WithHint("get_access shows what is allowed.")
		}
	}
	if len(a.Data) == 0 {
		return action.Check(c.Home, a)
	}
	data, err := haconfig.From(a.Data)
	if err != nil {
		return a, fmt.Errorf("read the data of %s: %w", a.Name(), err)
	}
	if err := guard.RefuseMask(data.JSON()); err != nil {
		return a, err
	}
	// Only these take entities in their data.
	if a.Domain == "script" || c.Rules.Services[a.Name()] != "" && !guard.IsListed(a.Domain, a.Service) {
		if err := c.access.RequireNamed(data); err != nil {
			return a, err
		}
	}
	return action.Check(c.Home, a)
}

func (c *Call) askToConfirm(actions []action.Action, verdict guard.Verdict) error {
	previews := make([]string, len(actions))
	for i, a := range actions {
		targets := make([]string, len(a.Entities))
		for j, e := range a.Entities {
			shown := Identify(c.Lens, e, e.State())
			targets[j] = fmt.Sprintf("%s (%s, now %s)", shown.ID, fault.Shorten(shown.Name, 40), shown.State)
		}
		previews[i] = strings.TrimSuffix(a.Name()+" on "+fault.List(targets), " on ")
		if data, err := haconfig.From(a.Data); err == nil && len(a.Data) > 0 {
			previews[i] += " with " + fault.Shorten(string(c.Lens.Tree(data).JSON()), 200)
		}
	}
	hint := "If the user agrees, repeat the call with confirmed: true."
	if len(verdict.Concerns) > 0 {
		hint += " The owner is then asked to approve it."
	}
	return fault.New(fault.ConfirmationRequired, "Nothing was done. This would call %s.", strings.Join(previews, "; ")).WithHint("%s", hint)
}
