package tool

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/guard/approval"
	"hearthgate/pkg/journal"
)

// heldError stops a tool before its write. If the owner approves, the whole call is made anew,
// so a tool must send nothing before its one Act.
type heldError struct{ concerns []guard.Concern }

func (*heldError) Error() string { return "held for the owner's approval" }

func (c *Call) requireApproval(concerns []guard.Concern) error {
	unapproved := slices.DeleteFunc(slices.Clone(concerns), func(concern guard.Concern) bool {
		return slices.ContainsFunc(c.approved, func(approved guard.Concern) bool { return approved.Key == concern.Key })
	})
	switch {
	case len(unapproved) == 0:
		return nil
	case c.approved == nil:
		return &heldError{concerns}
	}
	return fault.New(fault.Conflict, "The home changed after the owner was asked, and this would now also %s. Nothing was done.", guard.Tell(unapproved)).
		WithHint("Repeat the call to ask again.")
}

// askOwner is given the tool and the arguments as the client sent them.
func (c *Call) askOwner(ctx context.Context, t *Tool, arguments json.RawMessage, concerns []guard.Concern) Result {
	// A repeat is what would send the same and do the same, however it is worded.
	key := c.commands
	for _, concern := range concerns {
		key += concern.Key
	}
	r, grantID, arguments := c.runner, c.Grant.ID, slices.Clone(arguments)
	id, err := r.parts.Desk.Ask(approval.Ask{
		GrantID: grantID, Client: c.Grant.Name, Tool: c.tool.Name, Key: key, Targets: c.targets(), Diff: c.diff, Concerns: concerns,
		Run: func(ctx context.Context) Result { return r.runApproved(ctx, grantID, t, arguments, concerns) },
	})
	if err != nil {
		return c.end(ctx, "", err)
	}
	c.record(ctx, fault.New(fault.ApprovalRequired, "This would %s.", guard.Tell(concerns)))

	// The limit is on the whole call, which has taken some time already.
	request, err := r.parts.Desk.Await(ctx, grantID, id, c.Rules.ApprovalWait()-time.Since(c.started))
	switch {
	case err != nil:
		return failure(err)
	case request.Status == approval.Approved:
		return request.Outcome
	}
	return failure(Unapproved(request))
}

// Unapproved says why a request has no outcome.
func Unapproved(request approval.Request) *fault.Error {
	would := guard.Tell(request.Concerns)
	var waiting *fault.Error
	switch request.Status {
	case approval.Denied:
		return fault.New(fault.Forbidden, "The owner denied the request to %s. Nothing was done.", would).WithHint("Tell the user, and do not try another way.")
	case approval.Expired:
		return fault.New(fault.Forbidden, "The request to %s ended with no answer. Nothing was done.", would).WithHint("Repeat the call only if the user still wants it.")
	case approval.Running:
		waiting = fault.New(fault.ApprovalRequired, "The owner has approved this, and it is being done.").WithHint("get_approval gives the outcome. Do not repeat the call.")
	default:
		waiting = fault.New(fault.ApprovalRequired, "This would %s, so it waits for the owner's approval. Nothing has been done yet.", would).
			WithHint("Tell the user to approve it %s Hearthgate's Approvals page, within %.0f minutes. It then runs by itself, and get_approval gives the outcome.",
				map[bool]string{true: "on", false: "on their phone or on"}[request.Quiet || request.NoPhone], approval.Life.Minutes())
	}
	waiting.ApprovalID = request.ID
	return waiting
}

// runApproved makes the call as if it had just arrived, against the grant, the rules and the home as they are now.
func (r *Runner) runApproved(ctx context.Context, grantID string, t *Tool, arguments json.RawMessage, approved []guard.Concern) Result {
	g, err := r.parts.Grants.Grant(ctx, grantID)
	if err != nil {
		r.parts.Log.Info("An approved call was dropped, as its grant is not in force.", "cause", err)
		r.parts.Journal.Add(journal.Entry{Kind: journal.Refusal, GrantID: grantID, Tool: t.Name, Outcome: string(fault.Forbidden), Detail: "Its client's access had ended."})
		return failure(fault.New(fault.Forbidden, "This client's access ended before the approval. Nothing was done."))
	}
	call := r.newCall(g, t)
	call.approved = approved
	text, err := call.runSafely(ctx, arguments)
	return call.end(ctx, text, err)
}

// Approval gives one of the client's own requests, waiting up to limit for its outcome.
func (c *Call) Approval(ctx context.Context, id string, limit time.Duration) (approval.Request, error) {
	return c.runner.parts.Desk.Await(ctx, c.Grant.ID, id, limit)
}
