package tool

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/guard/approval"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/journal"
)

// Timing bounds a write. With the wait for a connection it stays under the
// 25 s after which some clients give up.
type Timing struct {
	Judge   time.Duration // for reading the configs that its effects depend on
	Answer  time.Duration // for Core to answer a service call
	Observe time.Duration // for the entities to show its effect
}

// Grants is where grants are kept.
type Grants interface {
	// Grant fails for one that is no longer in force.
	Grant(ctx context.Context, id string) (*grant.Grant, error)
	Change(ctx context.Context, id string, change func(*grant.Grant) error) error
	List(ctx context.Context) ([]*grant.Grant, error)
}

// Parts is what a Runner works with.
type Parts struct {
	Registry *Registry
	Mirror   *home.Mirror
	Core     *hass.Client
	Guard    *guard.Guard
	Desk     *approval.Desk
	Journal  *journal.Journal
	Grants   Grants
	Log      *slog.Logger
}

// Runner runs calls.
type Runner struct {
	Timing Timing

	parts    Parts
	readOnly atomic.Bool
	writes   atomic.Int32 // in flight
	throttle throttle
	editing  chan struct{} // holds a token while an edit runs
}

// NewRunner makes a runner with the default Timing.
func NewRunner(parts Parts) *Runner {
	return &Runner{Timing: Timing{Judge: 4 * time.Second, Answer: 12 * time.Second, Observe: 3 * time.Second}, parts: parts, editing: make(chan struct{}, 1)}
}

// SetReadOnly refuses and hides every write, whatever a grant allows, from the next call.
func (r *Runner) SetReadOnly(readOnly bool) { r.readOnly.Store(readOnly) }

func (r *Runner) isReadOnly() bool { return r.readOnly.Load() || r.parts.Guard.Rules().ReadOnly }

// Busy reports whether a write is in flight, or waits for the owner.
func (r *Runner) Busy() bool { return r.writes.Load() > 0 || r.parts.Desk.Waiting() > 0 }

// Registry is the catalogue that the runner serves.
func (r *Runner) Registry() *Registry { return r.parts.Registry }

// permits is the one rule for what a grant may call, and so for what is listed and found.
func (r *Runner) permits(t *Tool, g *grant.Grant) error {
	switch scope := t.Risk.missingScope(g); {
	case t.AboutAccess:
	case scope != "":
		return fault.New(fault.Forbidden, "%s needs the %s scope, which this client's token does not have.", t.Name, scope).
			WithHint("The owner can change that on the Clients page. get_access shows what is allowed.")
	case t.Family != catalogueName && !g.Limits.AllowsFamily(t.Family):
		return fault.New(fault.Forbidden, "%s is one of the %s tools, which this client may not use.", t.Name, t.Family).WithHint("get_access shows what is allowed.")
	case t.Risk.Writes() && r.isReadOnly():
		return fault.New(fault.Forbidden, "The owner has made Hearthgate read-only.").WithHint("Reading still works.")
	case t.Edits:
		return guard.MayEdit(g)
	case t.WholeHome && g.Limits.Confined():
		return fault.New(fault.Forbidden, "%s is not for a client that is limited to some areas, labels or entities.", t.Name).WithHint("get_access shows the limits.")
	}
	return nil
}

// offers reports whether a tool is permitted and of use. A home that is not
// known in full hides nothing, as clients keep a list for long.
func (r *Runner) offers(t *Tool, g *grant.Grant, v *home.View) bool {
	return r.permits(t, g) == nil && (!t.AfterWrites || g.Has(grant.Write)) && (t.isOn == nil || t.isOn()) &&
		(v == nil || v.Stale != nil || t.suits(v))
}

func (t *Tool) suits(v *home.View) bool {
	has := func(needs []string) bool {
		return len(needs) == 0 || v.Has(needs...) || slices.ContainsFunc(needs, v.HasService)
	}
	return has(t.needs) && has(t.Needs) && (t.Offered == nil || t.Offered(v))
}

// Listing is what tools/list shows the holder of a grant.
func (r *Runner) Listing(ctx context.Context, g *grant.Grant) []*Tool {
	g = r.pinned(ctx, g)
	whole, _ := r.parts.Mirror.View(ctx)
	var view *home.View
	if access, err := r.parts.Guard.Access(whole, g); err == nil {
		view = access.Home
	}
	return slices.DeleteFunc(r.parts.Registry.listing(g.Listing), func(t *Tool) bool { return !r.offers(t, g, view) })
}

// pinned ties limits that were typed on the command line to the home's registry ids, once.
func (r *Runner) pinned(ctx context.Context, g *grant.Grant) *grant.Grant {
	if !g.Limits.AsTyped {
		return g
	}
	whole, err := r.parts.Mirror.View(ctx)
	if err != nil || whole.Stale != nil {
		return g
	}
	err = r.parts.Grants.Change(ctx, g.ID, func(stored *grant.Grant) error {
		if stored.Limits.AsTyped {
			stored.Limits = guard.Pin(whole, stored.Limits)
		}
		g = stored
		return nil
	})
	if err != nil {
		r.parts.Log.Warn("A grant's limits could not be stored.", "client", g.Name, "cause", err)
	}
	return g
}

// Result is one compact JSON object.
type Result = approval.Outcome

// Run makes one call for the holder of a grant. Every failure, a panic too, is a Result.
func (r *Runner) Run(ctx context.Context, g *grant.Grant, t *Tool, arguments json.RawMessage) Result {
	call := r.newCall(r.pinned(ctx, g), t)
	if err := r.throttle.admit(g); err != nil {
		return call.end(ctx, "", err)
	}
	text, err := call.runSafely(ctx, arguments)
	if held, ok := errors.AsType[*heldError](err); ok {
		return call.askOwner(ctx, t, arguments, held.concerns)
	}
	return call.end(ctx, text, err)
}

// Unknown journals a call to a tool that does not exist. Its name is the caller's own text, and is left out.
func (r *Runner) Unknown(g *grant.Grant) {
	r.parts.Journal.Count(journal.Entry{Kind: journal.Refusal, GrantID: g.ID, Client: g.Name, Tool: "?", Outcome: string(fault.NotFound)})
}

func failure(err error) Result {
	text, _ := encode(map[string]*fault.Error{"error": fault.From(err)})
	return Result{Text: redact.Text(string(text)), IsError: true}
}
