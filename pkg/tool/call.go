package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"slices"
	"time"
	"unicode/utf8"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/home"
	"hearthgate/pkg/journal"
)

// Call is what a tool is given to work with.
type Call struct {
	// Home is as much of the home as the client may see. It is current for a tool
	// that writes, and may be stale for one that reads.
	Home  *home.View
	Grant *grant.Grant
	Rules *guard.Rules
	// Lens must be applied to every value that comes from the home.
	Lens redact.Lens

	runner       *Runner
	tool         *Tool
	access       *guard.Access
	started      time.Time
	confirmed    bool
	codeWasRight func() // set for a call that sends a code
	// approved is what the owner has approved, in the run that follows an approval.
	approved []guard.Concern
	demanded []guard.Concern // by the tool
	contexts []string        // Core's ids for what was sent
	actions  []string        // what it would send, for the journal
	commands string          // the same in full
	diff     []string        // of an edit, for the owner who is asked
	entry    journal.Entry   // has an id once a write is on record
}

func (r *Runner) newCall(g *grant.Grant, t *Tool) *Call {
	return &Call{Grant: g, runner: r, tool: t, started: time.Now()}
}

func (c *Call) runSafely(ctx context.Context, arguments json.RawMessage) (text string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	checked, err := c.admit(arguments)
	if err != nil {
		return "", err
	}
	if c.tool.Edits {
		release, err := c.runner.takeTurn(ctx)
		if err != nil {
			return "", err
		}
		defer release()
	}
	if err := c.openHome(ctx); err != nil {
		return "", err
	}
	out, err := c.tool.run(ctx, c, checked)
	if err != nil {
		return "", c.doubt(err)
	}
	return c.finish(out)
}

// admit checks the grant and the arguments, of a dispatcher and then of the tool that it names.
func (c *Call) admit(arguments json.RawMessage) (checked []byte, err error) {
	if err := c.runner.permits(c.tool, c.Grant); err != nil {
		return nil, err
	}
	fields, err := c.tool.coerceArguments(arguments)
	if err != nil {
		return nil, err
	}
	c.confirmed = c.confirmed || string(fields[confirmedArgument]) == "true"
	checked, err = encode(fields)
	if err != nil || !c.tool.dispatches {
		return checked, err
	}
	inner, arguments, err := c.runner.parts.Registry.dispatch(c.tool, checked)
	if err != nil {
		return nil, err
	}
	c.tool = inner
	return c.admit(arguments)
}

func (c *Call) openHome(ctx context.Context) (err error) {
	var whole *home.View
	if c.tool.Risk.Writes() {
		if whole, err = c.runner.parts.Mirror.Current(ctx); err != nil && c.tool.IsBrake {
			whole, err = c.runner.parts.Mirror.View(ctx)
		}
		if err != nil {
			why := fault.From(err)
			return fault.New(why.Code, "%s Nothing was sent.", why.Message).WithHint("%s", why.Hint)
		}
	} else if whole, err = c.runner.parts.Mirror.View(ctx); err != nil && c.tool.Family != catalogueName && !c.tool.AboutAccess && !c.tool.WithoutHome {
		return err
	}
	if c.access, err = c.runner.parts.Guard.Access(whole, c.Grant); err != nil {
		return err
	}
	c.Home, c.Rules, c.Lens = c.access.Home, c.access.Rules, c.access.Lens()
	return nil
}

// doubt keeps a stale view from denying that something exists.
func (c *Call) doubt(err error) error {
	if c.Home == nil || c.Home.Stale == nil || !fault.Is(err, fault.NotFound) || c.tool.AboutAccess {
		return err
	}
	missing := fault.From(err)
	return fault.New(fault.Unavailable, "%s As of %s: %s", c.Home.Stale.Why.Message, c.Home.Time(c.Home.Stale.Since), missing.Message).
		WithHint("It may exist, so try again shortly. %s", missing.Hint)
}

// finish encodes, marks as stale, redacts and bounds a tool's output.
func (c *Call) finish(out any) (string, error) {
	encoded, err := encode(out)
	if err != nil {
		return "", fmt.Errorf("encode the result: %w", err)
	}
	if encoded[0] != '{' {
		return "", fmt.Errorf("the result is a %T, not an object", out)
	}
	if c.Home != nil && c.Home.Stale != nil {
		stale, _ := encode(map[string]string{"reason": c.Home.Stale.Why.Message, "since": c.Home.Time(c.Home.Stale.Since)})
		if len(encoded) > len("{}") {
			stale = append(stale, ',')
		}
		encoded = slices.Concat([]byte(`{"stale":`), stale, encoded[1:])
	}
	text := redact.Text(string(encoded))
	if len(text) > MaxResult && utf8.RuneCountInString(text) > MaxResult {
		return "", fault.New(fault.TooLarge, "The result is over %d characters.", MaxResult).WithHint("Ask for less: add a filter or lower the limit.")
	}
	return text, nil
}

// Standing is what holds for a client besides its grant and the rules.
type Standing struct {
	ReadOnly bool
	// RateLimit is calls a minute, or 0 for no limit.
	RateLimit int
	// Families lists those of which it may use a tool.
	Families []string
}

// Standing is for the tool that tells a client what it may do.
func (c *Call) Standing() Standing {
	standing := Standing{ReadOnly: c.runner.isReadOnly(), RateLimit: c.runner.throttle.limitFor(c.Grant)}
	for _, family := range c.runner.parts.Registry.Limitable() {
		if slices.ContainsFunc(family.Tools, func(t *Tool) bool { return c.runner.offers(t, c.Grant, c.Home) }) {
			standing.Families = append(standing.Families, family.Name)
		}
	}
	return standing
}
