// Package cards holds the tools that edit the JavaScript of custom cards which the owner has listed.
package cards

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type family struct{ editor *edit.Editor }

// Family declares the tools.
func Family(editor *edit.Editor) tool.Family {
	f := family{editor}
	return tool.Family{Name: "cards", Title: "Custom cards", IsOn: func() bool { return len(editor.Cards.IDs()) > 0 }, Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "discover_custom_card_resources", Title: "List editable custom cards", Risk: tool.Read, WholeHome: true,
			Doc: "Lists the custom cards whose JavaScript the owner lets clients edit.",
		}, f.discover),
		tool.New(tool.Spec{
			Name: "read_custom_card_resource", Title: "Read a custom card's code", Risk: tool.Read, WholeHome: true,
			Doc: "Gives a custom card's source and its SHA-256.",
		}, f.read),
		tool.New(tool.Spec{
			Name: "validate_custom_card_resource", Title: "Check a custom card's code", Risk: tool.Read, WholeHome: true,
			Doc: "Parses new source for a custom card, and checks that it still defines its elements. Nothing is run or saved.",
		}, f.validate),
		tool.New(tool.Spec{
			Name: "update_custom_card_resource", Title: "Replace a custom card's code", Risk: tool.Write, Edits: true,
			Doc: "Replaces a custom card's source, once the owner approves.",
		}, f.update),
		tool.New(tool.Spec{
			Name: "restore_custom_card_resource", Title: "Restore a custom card's code", Risk: tool.Write, Edits: true,
			Doc: "Puts back the source that an update replaced, once the owner approves.",
		}, f.restore),
	}}
}

func digest(card *edit.Node) string {
	sum := sha256.Sum256([]byte(edit.Source(card)))
	return hex.EncodeToString(sum[:])
}

// checksum is the source's SHA-256, unless that would help to guess what is masked in it.
func (f family) checksum(call *tool.Call, card *edit.Node) string {
	if edit.Masked(call.Lens, card).Equal(card) {
		return digest(card)
	}
	return digest(edit.WithSource(nil, f.editor.Hash(card)))
}

func (f family) listed(ctx context.Context) ([]edit.Resource, error) {
	if len(f.editor.Cards.IDs()) == 0 {
		return nil, fault.New(fault.Forbidden, "The custom card tools are off.").WithHint("The owner can list a card on Hearthgate's Rules page.")
	}
	all, err := f.editor.Cards.Resources(ctx)
	return slices.DeleteFunc(all, func(r edit.Resource) bool { return !r.Listed }), err
}

type key struct {
	Key string `json:"resource_key" max:"64"`
}

func (f family) open(ctx context.Context, in key) (*edit.Document, error) {
	all, err := f.listed(ctx)
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, r := range all {
		keys = append(keys, r.ID)
	}
	found := slices.DeleteFunc(all, func(r edit.Resource) bool { return r.ID != in.Key && r.Name != in.Key })
	if len(found) != 1 {
		return nil, home.NoSuch("listed card", in.Key, keys)
	}
	return &edit.Document{Ref: edit.Ref{Kind: edit.Card, Key: found[0].ID}, Name: edit.Named(edit.Card, found[0].Name), Config: found[0].Config}, nil
}

type resourceRow struct {
	Key      string   `json:"resource_key"`
	Elements []string `json:"elements,omitempty"`
	Bytes    int      `json:"bytes"`
	SHA256   string   `json:"sha256"`
}

type discoverOutput struct {
	Resources tool.Rows `json:"resources"`
	tool.Page
}

func (f family) discover(ctx context.Context, call *tool.Call, in struct{ tool.Cursor }) (out discoverOutput, err error) {
	all, err := f.listed(ctx)
	if err != nil {
		return out, err
	}
	out.Resources, out.Page, err = tool.Paginate(all, in.Cursor, len(all), func(r edit.Resource) string { return r.ID }, func(r edit.Resource) any {
		defined, _ := elements(edit.Source(r.Config)) // code that does not parse defines none
		return resourceRow{r.ID, defined, len(edit.Source(r.Config)), f.checksum(call, r.Config)}
	})
	return out, err
}

type readInput struct {
	key
	tool.Cursor
}

type readOutput struct {
	SHA256 string `json:"sha256"`
	Source string `json:"source"`
	Total  int    `json:"total_characters"`
	Next   string `json:"next,omitempty"`
}

// piece is how many characters fit in a result, even if each is written as an escape.
const piece = tool.Budget / 2

func (f family) read(ctx context.Context, call *tool.Call, in readInput) (out readOutput, err error) {
	d, err := f.open(ctx, in.key)
	if err != nil {
		return out, err
	}
	source, start := []rune(edit.Source(edit.Masked(call.Lens, d.Config))), 0
	if in.After != "" {
		if start, err = strconv.Atoi(in.After); err != nil || start < 0 || start > len(source) {
			return out, fault.Invalid("%s is not a cursor.", fault.Quote(in.After)).WithHint("Pass the last piece's next as it is, or none to start over.")
		}
	}
	end := min(start+piece, len(source))
	if out = (readOutput{SHA256: f.checksum(call, d.Config), Source: string(source[start:end]), Total: len(source)}); end < len(source) {
		out.Next = strconv.Itoa(end)
	}
	return out, nil
}

type sourceInput struct {
	key
	Source string `json:"source" max:"262144"`
}

type validateOutput struct {
	Valid    bool     `json:"valid"`
	Problem  string   `json:"problem,omitempty"`
	Elements []string `json:"elements,omitempty"`
}

func (f family) validate(ctx context.Context, _ *tool.Call, in sourceInput) (validateOutput, error) {
	d, err := f.open(ctx, in.key)
	if err != nil {
		return validateOutput{}, err
	}
	defined, problem := review(edit.Source(d.Config), in.Source)
	return validateOutput{problem == "", problem, defined}, nil
}

type expected struct {
	SHA256 tool.ID `json:"expected_sha256"`
}

type updateInput struct {
	sourceInput
	expected
	edit.Trial
}

type saved struct {
	edit.Result
	SHA256   string `json:"sha256,omitempty"`
	BackupID string `json:"backup_id,omitempty"`
}

func (f family) openAt(ctx context.Context, call *tool.Call, in key, version expected) (*edit.Document, error) {
	d, err := f.open(ctx, in)
	if err == nil && f.checksum(call, d.Config) != string(version.SHA256) {
		return nil, fault.New(fault.Conflict, "%s does not have that SHA-256. Nothing was changed.", d.Name).WithHint("Read it again, and make the edit anew.")
	}
	return d, err
}

func (f family) update(ctx context.Context, call *tool.Call, in updateInput) (saved, error) {
	d, err := f.openAt(ctx, call, in.key, in.expected)
	if err != nil {
		return saved{}, err
	}
	plan, err := f.editor.Revise(ctx, call, d, edit.WithSource(d.Config, in.Source), edit.Revision{Saving: edit.Saving{Trial: in.Trial}}, nil)
	if err != nil {
		return saved{}, err
	}
	if _, problem := review(edit.Source(d.Config), edit.Source(plan.Steps[0].After)); problem != "" {
		return saved{}, fault.Invalid("%s Nothing was changed.", problem)
	}
	return f.commit(ctx, call, plan)
}

func (f family) commit(ctx context.Context, call *tool.Call, plan edit.Plan) (out saved, err error) {
	out.Result, err = f.editor.Commit(ctx, call, plan)
	if out.Hash = ""; out.Status == edit.Completed {
		out.SHA256, out.BackupID = f.checksum(call, plan.Steps[0].After), fmt.Sprintf("%032x", out.ChangeID)
	}
	return out, err
}

type restoreInput struct {
	key
	BackupID string `json:"backup_id" min:"32" max:"32"`
	expected
}

func (f family) restore(ctx context.Context, call *tool.Call, in restoreInput) (saved, error) {
	d, err := f.openAt(ctx, call, in.key, in.expected)
	if err != nil {
		return saved{}, err
	}
	id, _ := strconv.ParseInt(strings.ToLower(in.BackupID), 16, 64) // no change has the id 0
	change, err := f.editor.Find(ctx, call, id)
	if fault.Is(err, fault.NotFound) || err == nil && change.Subjects[0].Ref != d.Ref {
		err = fault.New(fault.NotFound, "%s has no backup %s.", d.Name, fault.Quote(in.BackupID)).WithHint("list_changes and undo_change also restore it.")
	}
	if err != nil {
		return saved{}, err
	}
	steps, err := f.editor.History.Steps(ctx, id)
	if err != nil {
		return saved{}, err
	}
	return f.commit(ctx, call, edit.Plan{Summary: "restore " + d.Name, Steps: []edit.Step{d.Becoming(steps[0].Before)}})
}
