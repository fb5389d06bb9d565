package edit

import (
	"context"

	"hearthgate/pkg/edit/tree"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/tool"
)

// Op is one operation of a patch, as a client gives it.
type Op struct {
	Op    string     `json:"op,omitempty" enum:"set,add,remove,move,replace" default:"set"`
	Path  string     `json:"path" max:"500" jsonschema:"Such as actions/0/data/brightness. add inserts there; - is a list's end."`
	Value tool.Value `json:"value,omitempty" jsonschema:"JSON, or plain text."`
	From  string     `json:"from,omitempty" max:"500"`
}

// Trial is the argument that asks what an edit would do. Embed it in an input.
type Trial struct {
	Preview bool `json:"preview,omitempty" jsonschema:"Only show the diff."`
}

// Saving is the arguments of any save. Embed it in an input.
type Saving struct {
	Trial
	AllowUnknown bool `json:"allow_unknown,omitempty" jsonschema:"Save ids that do not exist yet."`
}

// Version is the argument that says which version an edit is meant for. Embed it in an input.
type Version struct {
	Hash tool.ID `json:"expected_hash,omitempty" jsonschema:"hash from the read."`
}

// Revision is the arguments of a save that may change what exists. Embed it in an input.
type Revision struct {
	Patch []Op `json:"patch,omitempty" max:"100"`
	Version
	Saving
}

// maxDocument is the most that a client's edit may make a document grow to, by kind.
func maxDocument(kind Kind) int {
	if kind == Dashboard || kind == Card {
		return 2 << 20
	}
	return 256 << 10
}

// Editable fails unless the document can be edited, and is the version that the client read.
func (e *Editor) Editable(d *Document, version Version) error {
	if d.Locked != nil {
		return d.Locked
	}
	if version.Hash != "" && string(version.Hash) != e.Hash(d.Config) {
		return fault.New(fault.Conflict, "%s has changed since that hash was read. Nothing was changed.", d.Name).WithHint("Read it again, and make the edit anew.")
	}
	return nil
}

// Revise plans to give a document a whole new config, or to patch it. An Approver, if given, sees each
// config beside the one before it, except across an operation that removes by name.
func (e *Editor) Revise(ctx context.Context, call *tool.Call, d *Document, whole *Node, in Revision, approve Approver) (plan Plan, err error) {
	if err := e.Editable(d, in.Version); err != nil {
		return plan, err
	}
	if (whole == nil) == (len(in.Patch) == 0) {
		return plan, fault.Invalid("Give either the whole %s or a patch.", d.Kind)
	}
	lens := secretsOnly(call)
	after, unremoved := d.Config, d.Config
	if whole != nil {
		after = tree.Unmask(whole, Masked(lens, d.Config), d.Config)
	}
	for i, given := range in.Patch {
		op := tree.Op{Op: given.Op, Path: given.Path, From: given.From, Value: given.Value.Node}
		// Some clients send every argument, with null or "" for those that they do not mean.
		if (op.Op == "remove" || op.Op == "move") && len(op.Value.List()) <= 1 && op.Value.String() == "" && !op.Value.Is(haconfig.Map) {
			op.Value = nil
		}
		if op.Op == "remove" && approve != nil {
			if err := approve(unremoved, after); err != nil {
				return plan, err
			}
		}
		if after, err = tree.Apply(after, op, func(n *Node) *Node { return Masked(lens, n) }); err != nil {
			return plan, tree.Numbered(err, i)
		}
		if op.Op == "remove" {
			unremoved = after
		}
	}
	if approve != nil {
		if err := approve(unremoved, after); err != nil {
			return plan, err
		}
	}
	if after, err = withOwnID(d, after); err != nil {
		return plan, err
	}

	plan = Plan{Summary: "update " + d.Name, Steps: []Step{d.Becoming(after)}, Preview: in.Preview}
	if d.Config == nil {
		plan.Summary = "create " + d.Name
	}
	if plan.Concerns, err = followSecrets(call, d, after); err != nil || after.Equal(d.Config) {
		return plan, err
	}
	plan.Warnings, err = e.check(ctx, call, d, after, in.AllowUnknown)
	return plan, err
}

// Approver refuses an edit that loses more than was asked for.
type Approver func(before, after *Node) error

// withOwnID keeps the config's id and its key the same. Core would take the one in the body, and then not load it.
func withOwnID(d *Document, config *Node) (*Node, error) {
	id := config.Get("id")
	switch {
	case !d.Kind.inFile() && !d.Kind.isHelper():
		return config, nil
	case id != nil && id.String() != d.Key && d.Key != "":
		return nil, fault.Invalid("This is for the id %s, and the config says %s. Nothing was changed.", fault.Quote(d.Key), fault.Quote(id.String())).
			WithHint("Leave id out of the config. An id cannot be changed.")
	case d.Kind != Automation && d.Kind != Scene:
		return config.Without("id"), nil
	case id != nil:
		return config.With("id", haconfig.NewText(d.Key)), nil
	}
	return config.Over(field("id", d.Key)), nil
}

// Save is Revise and Commit.
func (e *Editor) Save(ctx context.Context, call *tool.Call, d *Document, whole *Node, in Revision) (Result, error) {
	plan, err := e.Revise(ctx, call, d, whole, in, nil)
	if err != nil {
		return Result{}, err
	}
	return e.Commit(ctx, call, plan)
}

// Deletion is the arguments of a deletion. Embed it in an input.
type Deletion struct {
	Identifier
	Version
}

// Delete deletes a document, and any others that are part of it.
func (e *Editor) Delete(ctx context.Context, call *tool.Call, d *Document, version Version, with ...*Document) (Result, error) {
	if err := e.Editable(d, version); err != nil {
		return Result{}, err
	}
	plan := Plan{Summary: "delete " + d.Name, Steps: []Step{d.Becoming(nil)}}
	for _, other := range with {
		plan.Steps = append(plan.Steps, other.Becoming(nil))
	}
	return e.Commit(ctx, call, plan)
}
