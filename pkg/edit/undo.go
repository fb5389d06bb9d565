package edit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hearthgate/pkg/edit/tree"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/tool"
)

// OwnersLens is how the owner's pages show a config.
var OwnersLens = redact.Lens{Coordinates: true}

// ErrEditedSince is the cause of an undo that is refused for a later edit.
var ErrEditedSince = errors.New("it was edited since")

// Sees reports whether a change exists for a client.
func Sees(call *tool.Call, change Change) bool {
	if len(change.Subjects) == 0 || !call.Grant.Limits.AllowsFamily(change.Family) {
		return false
	}
	// The other subjects only follow the first, or were in the last.
	subject := change.Subjects[0]
	if last := change.Subjects[len(change.Subjects)-1]; last.Kind.isPlace() {
		subject = last
	}
	entity := call.Access().Whole().ByKey(subject.EntityKey)
	if entity == nil {
		return !slices.Contains(call.Rules.Hidden, subject.EntityKey)
	}
	// What a client has just made is not exposed to Assist, and it must be able to take that back.
	return call.Home.Entity(entity.ID) != nil || change.GrantID == call.Grant.ID && !call.Access().Bars(entity)
}

// Find gives a change that the client sees.
func (e *Editor) Find(ctx context.Context, call *tool.Call, id int64) (Change, error) {
	change, err := e.History.Get(ctx, id)
	if err == nil && !Sees(call, change) {
		return Change{}, errNoChange(id)
	}
	return change, err
}

// Undo takes a change back, and is judged as if the client had written the result.
func (e *Editor) Undo(ctx context.Context, call *tool.Call, id int64, preview bool) (Result, error) {
	change, err := e.Find(ctx, call, id)
	if err != nil {
		return Result{}, err
	}
	plan, err := e.planUndo(ctx, change)
	if err != nil {
		return Result{}, err
	}
	plan.Preview = preview
	result, err := e.Commit(ctx, call, plan)
	if fault.Is(err, fault.Forbidden) {
		err = fault.From(err).WithHint("Nothing was changed. The owner can undo it on Hearthgate's Activity page.")
	}
	return result, err
}

// UndoAsOwner is Undo for the owner's own pages, where nothing needs approval.
func (e *Editor) UndoAsOwner(ctx context.Context, record *journal.Journal, who string, id int64) (result Result, err error) {
	change, err := e.History.Get(ctx, id)
	if err != nil {
		return result, err
	}
	plan, err := e.planUndo(ctx, change)
	if err != nil {
		return result, err
	}
	return e.commitAsOwner(ctx, record, journal.Entry{Tool: "undo", Targets: change.Summary, Detail: who}, "undo_change", plan)
}

func (e *Editor) planUndo(ctx context.Context, change Change) (Plan, error) {
	plan := Plan{Summary: fmt.Sprintf("undo change %d (%s)", change.ID, fault.Shorten(change.Summary, 160)), undoes: &change}
	if change.UndoneBy != 0 {
		return plan, fault.New(fault.Conflict, "Change %d was undone already, by change %d.", change.ID, change.UndoneBy).WithHint("Undoing that one brings it back.")
	}
	steps, err := e.History.Steps(ctx, change.ID)
	if err != nil {
		return plan, err
	}
	var gone error
	for _, step := range backwards(steps) {
		if step.Key == "" {
			return plan, fault.New(fault.Conflict, "It is not known whether %s was created, or under which id.", step.Name).WithHint("Look for it, and delete it if it is there.")
		}
		current, err := e.Read(ctx, step.Ref)
		switch {
		case err != nil:
			return plan, err
		case step.Kind == Entity && step.Before == nil && current == nil:
			gone = errOrphanGone(step.Name)
			plan.Warnings = append(plan.Warnings, fault.From(gone).Message)
			continue
		case step.Kind == Entity && step.Before == nil: // an orphan that has returned
		case isAt(step.reversed(), current):
			if step.Kind.byField() && step.After != nil && current != nil {
				step.After = step.changed().Over(current)
			}
		case isAt(step, current):
			continue
		default:
			return plan, e.errLaterEdit(ctx, change, step)
		}
		if step.Before = current; !tree.Same(step.Before, step.After) || step.Kind.isVerbatim() && !step.Before.Equal(step.After) {
			plan.Steps = append(plan.Steps, step)
		}
	}
	switch {
	case len(plan.Steps) > 0:
		return plan, nil
	case gone != nil:
		return plan, gone
	}
	return plan, fault.New(fault.Conflict, "There is nothing to undo: all is as it was before change %d.", change.ID)
}

// isAt reports whether a document is just as a step leaves it.
func isAt(step Step, document *Node) bool {
	if step.Kind.byField() && step.Before != nil {
		return holds(step, document)
	}
	if !tree.Same(step.After, document) {
		return false
	}
	// Variables render in order, so to reorder them is an edit too.
	return slices.Equal(variableNames(step.After), variableNames(document))
}

func variableNames(config *Node) (names []string) {
	for n := range config.All() {
		if variables := n.Get("variables"); variables != nil {
			names = append(names, fmt.Sprint(variables.Keys))
		}
	}
	slices.Sort(names)
	return names
}

func (e *Editor) errLaterEdit(ctx context.Context, change Change, step Step) error {
	conflict := fault.New(fault.Conflict, "%s was edited after change %d, and undoing would overwrite that. Nothing was changed.", step.Name, change.ID).
		WithCause(ErrEditedSince)
	all, _ := e.History.List(ctx) // it only improves the hint
	for _, later := range all {
		if later.ID > change.ID && later.UndoneBy == 0 && later.Undoes == 0 && slices.ContainsFunc(later.Subjects, func(s Subject) bool { return s.Ref == step.Ref }) {
			return conflict.WithHint("Undo change %d first, or edit it instead.", later.ID)
		}
	}
	return conflict.WithHint("That edit was not made through Hearthgate. list_changes with change_id shows what this one did, to be reversed by an edit.")
}
