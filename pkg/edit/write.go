package edit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"hearthgate/pkg/edit/tree"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/tool"
)

// carryOut snapshots, writes and verifies a plan that has been cleared. If Core refuses a step, those before it are taken back.
// It returns the steps with what Core has now as their After.
func (e *Editor) carryOut(ctx context.Context, of Change, plan Plan) (result Result, done []Step, err error) {
	// A client that hangs up must not leave a change half made.
	ctx = context.WithoutCancel(ctx)
	was, err := e.mirror.Current(ctx)
	if err != nil {
		return result, nil, err
	}
	loading := watch(was, plan.Steps)
	change := plan.record(of)
	if err := e.History.begin(ctx, change, plan.Steps); fault.Is(err, fault.Internal) {
		e.log.Error("An edit was refused, as its snapshot could not be stored.", "cause", err)
		return result, nil, fault.New(fault.Unavailable, "Hearthgate cannot store a snapshot, so nothing was changed.").WithHint("The owner should check for a full disk.")
	} else if err != nil {
		return result, nil, err
	}

	result = Result{Status: Completed, ChangeID: change.ID}
	for i, step := range plan.Steps {
		meant := step
		if err := e.write(ctx, &step); err != nil {
			return result, nil, e.recover(ctx, change, done, plan.Steps[i], err)
		}
		if done = append(done, step); !holds(meant, step.After) {
			result.Status = Partial
			result.Note = tool.Sentences(result.Note, step.Name+" was saved, but Home Assistant gives back something else. Read it, or undo this.")
		}
		if meant.Key != "" && meant.Key != step.Key {
			e.note(e.History.succeed(ctx, meant.Key, step.Key))
		}
	}
	e.awaitLoading(ctx, loading, done, &result)
	change.Settled = true
	e.note(e.History.settle(ctx, change, done))
	return result, done, nil
}

// note logs a failure to improve on a record that is on disk already.
func (e *Editor) note(err error) {
	if err != nil {
		e.log.Error("The record of an edit could not be updated.", "cause", err)
	}
}

// write sends one step if its document is still as it was, and sets After to what Core then has.
func (e *Editor) write(ctx context.Context, step *Step) error {
	current, err := e.Read(ctx, step.Ref)
	switch {
	case err != nil:
		return err
	case step.Follows && isAt(*step, current): // Core has followed the rename by itself
		return nil
	case !isAt(step.reversed(), current):
		return fault.New(fault.Conflict, "%s was changed by someone else just now.", step.Name).WithHint("Read it again, and make the edit anew.")
	}
	writing, cancel := context.WithTimeout(ctx, e.Timing.Write)
	defer cancel()
	if err := e.shelves[step.Kind].write(writing, step); err != nil {
		// These are Core's own words for a value that it does not take.
		if refusedWith(err, "invalid_info") {
			return fault.Invalid("%s", fault.From(err).Message)
		}
		return err
	}
	if err := e.rehide(ctx, step.rehide); err != nil {
		return fault.New(fault.OutcomeUnknown, "It was saved, but which of its members are hidden was not. %s", fault.From(err).Message)
	}
	if step.After, err = e.Read(ctx, step.Ref); err != nil {
		return fault.New(fault.OutcomeUnknown, "%s was saved, and could not be read back. %s", step.Name, fault.From(err).Message)
	}
	return nil
}

func (e *Editor) rehide(ctx context.Context, hidden map[string]bool) error {
	for key, wanted := range hidden {
		member := Step{Ref: Ref{Entity, key}, Name: "A member"}
		var err error
		if member.Before, err = e.Read(ctx, member.Ref); err == nil && member.Before != nil {
			if member.After = member.Before.With("hidden", haconfig.NewBool(wanted)); member.changes("hidden") {
				err = e.write(ctx, &member)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holds reports whether a document is what a step was to make it.
func holds(step Step, document *Node) bool {
	switch {
	case step.After == nil || document == nil:
		return step.After == nil && document == nil
	case step.Kind.byField():
		for key, value := range step.changed().Fields() {
			if key != "options" && !tree.Same(value, orNull(document.Get(key))) {
				return false
			}
		}
		return true
	case step.Kind.isVerbatim():
		return tree.Same(step.After, document)
	}
	return true // Core fills in a helper's defaults, and spells its values in its own way
}

func (s *Step) reversed() Step {
	back := *s
	back.Before, back.After, back.Hidden, back.rehide = s.After, s.Before, nil, s.Hidden
	return back
}

// backwards is the steps that take some back. An entity has its id again before anything is pointed at that.
func backwards(steps []Step) (back []Step) {
	for _, step := range slices.Backward(steps) {
		if step.renames() {
			back = slices.Insert(back, 0, step.reversed())
		} else {
			back = append(back, step.reversed())
		}
	}
	return back
}

// recover deals with a step that failed, and says how things stand.
func (e *Editor) recover(ctx context.Context, change *Change, done []Step, failed Step, cause error) error {
	failure := *fault.From(cause)
	unknown := failure.Code == fault.OutcomeUnknown
	if hass.IsRefusal(cause) { // it may have come after the first of several commands
		current, err := e.Read(ctx, failed.Ref)
		unknown = err != nil || !tree.Same(current, failed.Before)
	}
	stuck := unknown
	for _, step := range backwards(done) {
		stuck = stuck || e.write(ctx, &step) != nil
	}
	if !stuck {
		e.note(e.History.discard(ctx, change.ID))
		if len(done) > 0 && !strings.HasPrefix(failure.Message, failed.Name) {
			failure.Message = failed.Name + ": " + failure.Message
		}
		failure.Message = strings.TrimSuffix(failure.Message, ".") + ". Nothing was changed."
		if failure.Code == fault.Failed {
			failure.Hint = ""
		}
		return &failure
	}
	e.note(e.History.settle(ctx, change, append(done, failed)))
	failure.Message = fmt.Sprintf("%s: %s", failed.Name, failure.Message)
	failure.Hint = fmt.Sprintf("Read it before repeating this. undo_change with change_id %d takes back whatever was done.", change.ID)
	failure.Code = cmp.Or(map[bool]fault.Code{true: failure.Code}[unknown], fault.Failed)
	return &failure
}
