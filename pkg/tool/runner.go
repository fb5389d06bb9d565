package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
)

// Timing bounds a write. With the wait for a connection it stays under the
// 25 s after which some clients give up.
type Timing struct {
	Answer  time.Duration // for Core to answer a service call
	Observe time.Duration // for the entities to show its effect
}

// Runner runs calls.
type Runner struct {
	Timing Timing

	registry *Registry
	mirror   *home.Mirror
	core     *hass.Client
	log      *slog.Logger
	readOnly atomic.Bool
	writes   atomic.Int32 // in flight
}

// NewRunner makes a runner with the default Timing.
func NewRunner(registry *Registry, mirror *home.Mirror, core *hass.Client, log *slog.Logger) *Runner {
	return &Runner{Timing: Timing{Answer: 12 * time.Second, Observe: 3 * time.Second}, registry: registry, mirror: mirror, core: core, log: log}
}

// SetReadOnly refuses and hides every write, whatever a grant allows, from the next call.
func (r *Runner) SetReadOnly(readOnly bool) { r.readOnly.Store(readOnly) }

// Writing reports whether a write is in flight.
func (r *Runner) Writing() bool { return r.writes.Load() > 0 }

// offers is the one rule for what is listed and found. admit holds calls to the same.
func (r *Runner) offers(t *Tool, g *grant.Grant, v *home.View) bool {
	return t.offered(g, v) && (!t.Risk.Writes() || !r.readOnly.Load())
}

// Call is what a tool is given to work with.
type Call struct {
	// Home is current for a tool that writes, and may be stale for one that reads.
	Home  *home.View
	Grant *grant.Grant

	runner    *Runner
	tool      *Tool
	confirmed bool
	sent      []string // for the log
}

// Result is one compact JSON object.
type Result struct {
	Text    string
	IsError bool
}

// Registry is the catalogue that the runner serves.
func (r *Runner) Registry() *Registry { return r.registry }

// Listing is what tools/list shows the holder of a grant.
func (r *Runner) Listing(ctx context.Context, g *grant.Grant) []*Tool {
	view, _ := r.mirror.View(ctx) // with no home, nothing is hidden
	return slices.DeleteFunc(r.registry.listing(g.Listing), func(t *Tool) bool { return !r.offers(t, g, view) })
}

// Run makes one call for the holder of a grant. Every failure, a panic too, is a Result.
func (r *Runner) Run(ctx context.Context, g *grant.Grant, t *Tool, arguments json.RawMessage) Result {
	started := time.Now()
	call := &Call{Grant: g, runner: r, tool: t}
	text, err := call.runSafely(ctx, arguments)
	r.record(ctx, call, time.Since(started), err)
	if err != nil {
		text, _ = encode(map[string]*fault.Error{"error": fault.From(err)})
		text = guard.ScrubURLs(text)
	}
	return Result{string(text), err != nil}
}

func (c *Call) runSafely(ctx context.Context, arguments json.RawMessage) (text []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	checked, err := c.admit(arguments)
	if err != nil {
		return nil, err
	}
	if err := c.openHome(ctx); err != nil {
		return nil, err
	}
	out, err := c.tool.run(ctx, c, checked)
	if err != nil {
		return nil, c.doubt(err)
	}
	return c.finish(out)
}

// admit checks the scope and the arguments, of a dispatcher and then of the tool that it names.
func (c *Call) admit(arguments json.RawMessage) ([]byte, error) {
	if scope := c.tool.Risk.missingScope(c.Grant); scope != "" {
		return nil, fault.New(fault.Forbidden, "%s needs the %s scope, which this client's token does not have.", c.tool.Name, scope).
			WithHint("The owner can create a token with that scope.")
	}
	if c.tool.Risk.Writes() && c.runner.readOnly.Load() {
		return nil, fault.New(fault.Forbidden, "The owner has made Hearthgate read-only.").WithHint("Reading still works.")
	}
	fields, err := c.tool.coerceArguments(arguments)
	if err != nil {
		return nil, err
	}
	c.confirmed = c.confirmed || string(fields[confirmedArgument]) == "true"
	checked, err := encode(fields)
	if err != nil || !c.tool.dispatches {
		return checked, err
	}
	inner, arguments, err := c.runner.registry.dispatch(c.tool, checked)
	if err != nil {
		return nil, err
	}
	c.tool = inner
	return c.admit(arguments)
}

func (c *Call) openHome(ctx context.Context) (err error) {
	if c.tool.Risk.Writes() {
		if c.Home, err = c.runner.mirror.Current(ctx); err != nil {
			why := fault.From(err)
			return fault.New(why.Code, "%s Nothing was sent.", why.Message).WithHint("%s", why.Hint)
		}
		return nil
	}
	c.Home, err = c.runner.mirror.View(ctx)
	if c.tool.Family == catalogueName {
		return nil // it is about tools, and does without the home
	}
	return err
}

// doubt keeps a stale view from denying that something exists.
func (c *Call) doubt(err error) error {
	if c.Home == nil || c.Home.Stale == nil || !fault.Is(err, fault.NotFound) {
		return err
	}
	missing := fault.From(err)
	return fault.New(fault.Unavailable, "%s As of %s: %s", c.Home.Stale.Why.Message, c.Home.Time(c.Home.Stale.Since), missing.Message).
		WithHint("It may exist, so try again shortly. %s", missing.Hint)
}

// finish encodes, marks as stale, redacts and bounds a tool's output.
func (c *Call) finish(out any) ([]byte, error) {
	text, err := encode(out)
	if err != nil {
		return nil, fmt.Errorf("encode the result: %w", err)
	}
	if text[0] != '{' {
		return nil, fmt.Errorf("the result is a %T, not an object", out)
	}
	if c.Home != nil && c.Home.Stale != nil {
		stale, _ := encode(map[string]string{"reason": c.Home.Stale.Why.Message, "since": c.Home.Time(c.Home.Stale.Since)})
		if len(text) > len("{}") {
			stale = append(stale, ',')
		}
		text = slices.Concat([]byte(`{"stale":`), stale, text[1:])
	}
	text = guard.ScrubURLs(text)
	if len(text) > MaxResult && utf8.RuneCount(text) > MaxResult {
		return nil, fault.New(fault.TooLarge, "The result is over %d characters.", MaxResult).WithHint("Ask for less: add a filter or lower the limit.")
	}
	return text, nil
}

// record logs a call without its arguments or its result, which may be private.
func (r *Runner) record(ctx context.Context, call *Call, took time.Duration, err error) {
	level, outcome := slog.LevelDebug, "ok"
	if err != nil {
		outcome = string(fault.From(err).Code)
	}
	attributes := []any{"tool", call.tool.Name, "client", call.Grant.Name, "outcome", outcome, "took", took}
	switch {
	case fault.Is(err, fault.Internal):
		level, attributes = slog.LevelError, append(attributes, "cause", err)
	case call.tool.Risk.Writes():
		level, attributes = slog.LevelInfo, append(attributes, "sent", call.sent)
	}
	r.log.Log(ctx, level, "Tool call.", attributes...)
}
