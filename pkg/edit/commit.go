package edit

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"slices"
	"time"

	"hearthgate/pkg/edit/tree"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/tool"
)

// Plan is a change that has been checked, and not yet judged.
type Plan struct {
	// Summary completes "This would …".
	Summary  string
	Steps    []Step
	Warnings []string
	// Concerns is what the owner must approve besides what the steps show.
	Concerns []guard.Concern
	Preview  bool

	undoes *Change
}

// The statuses of a Result.
const (
	Completed = "completed"
	Unchanged = "unchanged"
	Previewed = "preview"
	NotLoaded = "not_loaded"
	Partial   = "partial"
)

// Result is the result of any edit.
type Result struct {
	Status   string `json:"status"`
	ChangeID int64  `json:"change_id,omitempty"`
	EntityID string `json:"entity_id,omitempty"`
	ID       string `json:"id,omitempty"`
	Hash     string `json:"hash,omitempty"`
	// Diff is of what Core gave back, except in a preview.
	Diff          []string `json:"diff,omitempty"`
	NeedsApproval string   `json:"needs_approval,omitempty"`
	Warnings      []string `json:"warnings,omitempty"`
	Note          string   `json:"note,omitempty"`
}

// Commit takes a plan the rest of the way.
func (e *Editor) Commit(ctx context.Context, call *tool.Call, plan Plan) (Result, error) {
	call.Describe(plan.Summary)
	first := subjectOf(plan.Steps)
	plan.dropIdleSteps()
	if len(plan.Steps) == 0 {
		return e.identify(call, Result{Status: Unchanged, Warnings: plan.Warnings}, first), nil
	}
	if err := e.complete(ctx, call.Access().Whole(), &plan); err != nil {
		return Result{}, err
	}
	if err := e.judge(ctx, call, &plan); err != nil {
		return Result{}, err
	}

	diff := Diff(call.Lens, plan.Steps, WholeDiff)
	if plan.Preview {
		preview := Result{Status: Previewed, Diff: diff, NeedsApproval: guard.Tell(plan.Concerns), Warnings: plan.Warnings, Note: rewriteNote(plan.Steps)}
		if first.Kind.isVerbatim() || first.Kind.isHelper() {
			preview.Hash = e.Hash(first.Before)
		}
		return preview, nil
	}
	steps, err := json.Marshal(plan.Steps)
	if err != nil {
		return Result{}, err
	}
	entry, end, err := call.ClearEdit(ctx, tool.Edit{
		Summary: plan.Summary, Digest: hex.EncodeToString(e.vault.Hash(steps)), Concerns: plan.Concerns,
		Diff: diff, OwnersDiff: Diff(OwnersLens, plan.Steps, 5*WholeDiff), Warnings: plan.Warnings,
	})
	if err != nil {
		return Result{}, err
	}
	defer end()

	change := Change{JournalID: entry, GrantID: call.Grant.ID, Client: call.Grant.Name, Tool: call.Tool().Name, Family: call.Tool().Family}
	result, done, err := e.carryOut(ctx, change, plan)
	if err != nil {
		return Result{}, inClientsWords(call, err, plan.Steps)
	}
	main := subjectOf(done)
	if main.Before != nil && main.After != nil || len(done) > 1 && main.Kind != Dashboard {
		result.Diff = Diff(call.Lens, done, briefDiff)
	}
	result.Warnings = plan.Warnings
	return e.identify(call, result, main), nil
}

func (p *Plan) dropIdleSteps() {
	p.Steps = slices.DeleteFunc(slices.Clone(p.Steps), func(s Step) bool {
		return s.Before.Equal(s.After) || !s.Kind.isVerbatim() && tree.Same(s.Before, s.After)
	})
}

// CommitAsOwner is Commit for the owner's own pages, where nothing needs approval. deed names it in the journal.
func (e *Editor) CommitAsOwner(ctx context.Context, record *journal.Journal, who, deed string, plan Plan) (Result, error) {
	if plan.dropIdleSteps(); len(plan.Steps) == 0 {
		return Result{Status: Unchanged}, nil
	}
	return e.commitAsOwner(ctx, record, journal.Entry{Tool: deed, Detail: who}, deed, plan)
}

func (e *Editor) commitAsOwner(ctx context.Context, record *journal.Journal, entry journal.Entry, toolName string, plan Plan) (result Result, err error) {
	whole, err := e.mirror.Current(ctx)
	if err == nil {
		err = e.complete(ctx, whole, &plan)
	}
	if err != nil {
		return result, err
	}
	entry.Kind, entry.Outcome = journal.Owner, journal.Sent
	if err := record.Begin(ctx, &entry); err != nil {
		return result, err
	}
	result, _, err = e.carryOut(ctx, Change{JournalID: entry.ID, Tool: toolName}, plan)
	if entry.Outcome = journal.OK; err != nil {
		entry.Outcome = string(fault.From(err).Code)
	}
	record.Add(entry)
	return result, err
}

// identify says by what the client can name the step's document from now on.
func (e *Editor) identify(call *tool.Call, result Result, s Step) Result {
	if s.After == nil {
		return result
	}
	if s.Kind.inFile() || s.Kind.isPlace() || s.Kind == Dashboard {
		result.ID = s.Key
	}
	if s.Kind.isVerbatim() || s.Kind.isHelper() {
		result.Hash = e.Hash(s.After)
	}
	if s.Kind == Entity {
		result.EntityID = s.After.Get("entity_id").String()
	} else if entity := call.Home.ByKey(s.EntityKey); entity != nil && result.EntityID == "" {
		result.EntityID = entity.ID
	}
	return result
}

func rewriteNote(steps []Step) string {
	if i := slices.IndexFunc(steps, func(s Step) bool { return s.Kind.inFile() }); i >= 0 {
		return "As when the owner saves in its editor, Home Assistant rewrites " + string(steps[i].Kind) + "s.yaml: the other items stay, and comments do not."
	}
	return ""
}

func (p *Plan) record(change Change) *Change {
	change.At, change.Summary = time.Now(), p.Summary
	if p.undoes != nil {
		change.Undoes, change.Family = p.undoes.ID, p.undoes.Family
	}
	return &change
}
