// Package access holds the tools by which a client learns its own rights, and what became of its requests.
package access

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"hearthgate/pkg/buildinfo"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/guard/approval"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// Family declares the tools.
func Family() tool.Family {
	return tool.Family{Name: "access", Title: "Access and approvals", Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "get_access", Title: "Get this client's rights", Risk: tool.Read, AboutAccess: true,
			Doc: "Tells what this client may see and do: its permissions and limits, what needs the owner's approval, and what is never allowed.",
		}, getAccess),
		tool.New(tool.Spec{
			Name: "get_approval", Title: "Get an approval's outcome", Risk: tool.Read, AboutAccess: true, AfterWrites: true, Everyday: true,
			Doc: "Gives the outcome of a call that answered approval_required.",
		}, getApproval),
	}}
}

type accessOutput struct {
	Client    string        `json:"client"`
	Scopes    []grant.Scope `json:"scopes"`
	ReadOnly  bool          `json:"read_only"`
	MayEdit   bool          `json:"may_edit"`
	Families  []string      `json:"families"`
	Expires   string        `json:"expires,omitempty"`
	RateLimit int           `json:"calls_per_minute,omitempty"`
	Limited   *limits       `json:"limited_to,omitempty"`

	Coordinates bool                   `json:"coordinates_shown"`
	Approval    string                 `json:"needs_approval,omitempty"`
	Sensitive   []string               `json:"sensitive_entities,omitempty"`
	Waived      []string               `json:"approval_waived,omitempty"`
	Trusted     []string               `json:"trusted,omitempty"`
	Services    map[string]guard.Grade `json:"added_services,omitempty"`
	Never       string                 `json:"never"`
	Version     string                 `json:"version"`
	Commit      string                 `json:"commit"`
	Note        string                 `json:"note,omitempty"`
}

type limits struct {
	Areas    []string `json:"areas,omitempty"`
	Labels   []string `json:"labels,omitempty"`
	Entities []string `json:"entities,omitempty"`
}

func getAccess(_ context.Context, call *tool.Call, _ tool.None) (accessOutput, error) {
	g, v, standing := call.Grant, call.Home, call.Standing()
	out := accessOutput{
		Client: g.Name, Scopes: g.Scopes, ReadOnly: standing.ReadOnly || !g.Has(grant.Write), Families: append([]string{}, standing.Families...),
		MayEdit: !standing.ReadOnly && g.Preset() == grant.Edit && !g.Limits.Confined(), Version: buildinfo.Version, Commit: buildinfo.Commit(),
		RateLimit: standing.RateLimit, Coordinates: call.Rules.Coordinates,
		Never: "Disarming, shell commands, files, raw logs, camera images, restarts and credentials.",
	}
	if standing.ReadOnly {
		out.Note = "The owner has made Hearthgate read-only for every client."
	}
	if !g.ExpiresAt.IsZero() {
		out.Expires = g.ExpiresAt.UTC().Format(time.RFC3339)
	}
	if v == nil {
		out.Note = tool.Sentences(out.Note, "The home is not loaded yet, so its areas and entities are left out.")
		return out, nil
	}
	if !g.ExpiresAt.IsZero() {
		out.Expires = v.Time(g.ExpiresAt)
	}
	if g.Limits.Confined() {
		out.Limited = &limits{Entities: ids(v, g.Limits.Entities)}
		for _, area := range slices.DeleteFunc(v.Areas(), func(a *home.Area) bool { return !slices.Contains(g.Limits.Areas, a.ID) }) {
			out.Limited.Areas = append(out.Limited.Areas, area.Name)
		}
		for _, label := range slices.DeleteFunc(v.Labels(), func(l *home.Label) bool { return !slices.Contains(g.Limits.Labels, l.ID) }) {
			out.Limited.Labels = append(out.Limited.Labels, label.Name)
		}
	}
	if !out.ReadOnly {
		out.Approval = "Whatever would unlock, open a garage door, gate or door, lower an alarm's mode or use a sensitive entity, by any route."
		out.Sensitive, out.Waived, out.Trusted = ids(v, call.Rules.Sensitive), ids(v, g.Limits.Waived), ids(v, slices.Collect(maps.Keys(call.Rules.Trusted)))
		out.Services = maps.Clone(call.Rules.Services)
		maps.DeleteFunc(out.Services, func(name string, _ guard.Grade) bool { return !v.HasService(name) })
	}
	return out, nil
}

// ids names those of the entities that the client sees.
func ids(v *home.View, keys []string) (found []string) {
	const shown = 100
	for _, key := range keys {
		if e := v.ByKey(key); e != nil {
			found = append(found, e.ID)
		}
	}
	if slices.Sort(found); len(found) > shown {
		found = append(found[:shown], "and more")
	}
	return found
}

type approvalInput struct {
	ID   tool.ID `json:"approval_id"`
	Wait int     `json:"wait_seconds,omitempty" min:"0" max:"20" jsonschema:"How long to wait for an answer."`
}

type approvalOutput struct {
	Status  approval.Status `json:"status"`
	Expires string          `json:"expires,omitempty"`
	// One of these two comes with the status approved.
	Result  json.RawMessage `json:"result,omitempty"`
	Failure json.RawMessage `json:"failure,omitempty"`
	Note    string          `json:"note,omitempty"`
}

func getApproval(ctx context.Context, call *tool.Call, in approvalInput) (approvalOutput, error) {
	request, err := call.Approval(ctx, string(in.ID), time.Duration(in.Wait)*time.Second)
	if err == nil && request.Status == approval.Running && in.Wait == 0 {
		request, err = call.Approval(ctx, string(in.ID), guard.MaxApprovalWait)
	}
	out := approvalOutput{Status: request.Status}
	switch {
	case err != nil:
		return out, err
	case request.Status != approval.Approved:
		why := tool.Unapproved(request)
		out.Note = tool.Sentences(why.Message, why.Hint)
		if request.Status == approval.Pending && call.Home != nil {
			out.Expires = call.Home.Time(request.Expires())
		}
	case request.Outcome.IsError:
		var failed struct{ Error json.RawMessage }
		err = json.Unmarshal([]byte(request.Outcome.Text), &failed)
		out.Failure = failed.Error
	default:
		out.Result = json.RawMessage(request.Outcome.Text)
	}
	return out, err
}
