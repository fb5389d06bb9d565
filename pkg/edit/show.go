package edit

import (
	"fmt"
	"slices"
	"strings"

	"hearthgate/pkg/edit/tree"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/tool"
)

// Masked is a config as it may be shown through a lens.
func Masked(lens redact.Lens, config *Node) *Node {
	if config == nil {
		return nil
	}
	if config.Get("mode").String() == "password" && config.Get("initial") != nil {
		config = config.With("initial", haconfig.NewText(redact.Mask))
	}
	if lens.Conceals != nil {
		config = withoutPasswords(config, lens.Conceals, false)
	}
	shown := lens.Tree(config)
	text := string(shown.JSON())
	if masked := redact.Text(text); masked != text {
		if parsed, err := haconfig.Parse([]byte(masked)); err == nil {
			return parsed
		}
		return haconfig.NewText(redact.Mask)
	}
	return shown
}

// withoutPasswords masks what a scene or a step would put in a password helper, and what a condition compares one with.
func withoutPasswords(n *Node, conceals func(string) bool, about bool) *Node {
	if len(n.Items) == 0 {
		return n
	}
	for _, ids := range []*Node{n.Get("entity_id"), n.Get("target").Get("entity_id"), n.Get("data").Get("entity_id")} {
		about = about || slices.ContainsFunc(ids.Strings(), func(id string) bool {
			return slices.ContainsFunc(slices.Collect(haconfig.Mentions(id)), conceals)
		})
	}
	masked := &Node{Kind: n.Kind, Keys: n.Keys}
	for i, item := range n.Items {
		key := n.Step(i)
		isValue := about && slices.Contains([]string{"value", "state", "to", "from", "not_to", "not_from"}, key)
		if (isValue || strings.Contains(key, "text.") && conceals(key)) && !item.Is(haconfig.Null) && !item.Equal(haconfig.NewText("")) {
			item = haconfig.NewText(redact.Mask)
		}
		masked.Items = append(masked.Items, withoutPasswords(item, conceals, about && key == "data"))
	}
	return masked
}

// secretsOnly masks as the client's lens does, and leaves nothing out, so that the shape stays.
func secretsOnly(call *tool.Call) redact.Lens {
	return redact.Lens{Coordinates: call.Lens.Coordinates, Conceals: call.Lens.Conceals}
}

// Scrub masks, in what Core says of a config, that config's secrets and all else that the client may not see.
func Scrub(call *tool.Call, text string, config *Node) string {
	for _, secret := range tree.Secrets(Masked(secretsOnly(call), config), config) {
		for n := range secret.Value.All() {
			if len(n.Value) > 2 {
				text = strings.ReplaceAll(text, n.Value, redact.Mask)
			}
		}
	}
	return call.Lens.Rendered(call.Lens.Message(text))
}

// Reading is the arguments that ask for less than a whole config. Embed it in an input.
type Reading struct {
	Path    string `json:"path,omitempty" max:"500" jsonschema:"One part, such as actions/0 or views/1/cards/2."`
	Outline bool   `json:"outline,omitempty" jsonschema:"Only the parts' paths and labels."`
	tool.Cursor
}

// Shown is a document as a client reads it.
type Shown struct {
	EntityID string    `json:"entity_id,omitempty"`
	ID       string    `json:"id,omitempty"`
	URLPath  string    `json:"url_path,omitempty"`
	State    string    `json:"state,omitempty"`
	Editable bool      `json:"editable"`
	Hash     string    `json:"hash,omitempty"`
	Path     string    `json:"path,omitempty"`
	Config   *Node     `json:"config,omitempty"`
	Outline  tool.Rows `json:"outline,omitempty"`
	Total    int       `json:"total,omitempty"`
	Next     string    `json:"next,omitempty"`
	Note     string    `json:"note,omitempty"`
}

// Show gives all of a document, one part, or an outline of either. What is too large comes as an outline.
func (e *Editor) Show(call *tool.Call, d *Document, in Reading) (out Shown, err error) {
	out.Editable = d.Locked == nil
	switch {
	case d.Kind == Dashboard:
		out.URLPath = d.Key
	case d.Kind.inFile():
		out.ID = d.Key
	}
	if d.Entity != nil {
		if out.EntityID = d.Entity.ID; d.Entity.State() != nil && d.Kind != Scene {
			out.State = call.Lens.State(d.Entity, d.Entity.State())
		}
	} else if d.Kind.inFile() {
		out.Note = "It is saved, and not loaded."
	}
	if d.Locked != nil {
		out.Note = d.Locked.Message
	} else {
		out.Hash = e.Hash(d.Config)
	}
	if d.Config == nil {
		return out, nil
	}

	if out.Config, out.Path, err = tree.Find(Masked(call.Lens, d.Config), in.Path); err != nil {
		return out, err
	}
	if tooLarge := len(out.Config.JSON()) > tool.Budget; len(out.Config.Items) > 0 && (in.Outline || tooLarge) {
		headings := tree.Outline(out.Config, out.Path)
		var page tool.Page
		out.Outline, page, err = tool.Paginate(headings, in.Cursor, len(headings), func(h tree.Heading) string { return h.Path }, func(h tree.Heading) any { return h.String() })
		if out.Config, out.Total, out.Next = nil, page.Total, page.Next; !in.Outline {
			out.Note = tool.Sentences(out.Note, "It is too large to show whole. Read a part by its path, and change it with a patch.")
		}
	}
	return out, err
}

// How many characters a diff may take: where it is to be checked, and where it only confirms what was done.
const (
	WholeDiff = 12_000
	briefDiff = 1_200
	// removedValue is enough to recognise what goes.
	removedValue = 300
)

// Diff puts steps as lines that start with +, - or ~, within about budget characters. It says what it leaves out.
func Diff(lens redact.Lens, steps []Step, budget int) (lines []string) {
	type part struct {
		heading string
		tree.Difference
	}
	var parts []part
	for _, s := range steps {
		if lens.Home.Hides(s.EntityKey) && s.Before != nil && len(steps) > 1 {
			continue
		}
		found := tree.Diff(Masked(lens, s.Before), Masked(lens, s.After))
		if len(found) < len(tree.Diff(s.Before, s.After)) {
			found = append(found, tree.Difference{Path: "(a value that is not shown)", Before: haconfig.NewText(redact.Mask), After: haconfig.NewText(redact.Mask)})
		}
		if !s.Kind.isVerbatim() { // Core orders these keys as it likes
			found = slices.DeleteFunc(found, tree.Difference.IsOfOrder)
		}
		for i, difference := range found {
			if parts = append(parts, part{Difference: difference}); i == 0 && len(steps) > 1 {
				parts[len(parts)-1].heading = s.Name + ":"
			}
		}
	}
	left := budget
	for i, p := range parts {
		if left <= 0 {
			return append(lines, fmt.Sprintf("… and %d more", len(parts)-i))
		}
		limit := max(100, left/(len(parts)-i))
		if p.After == nil {
			limit = min(limit, removedValue)
		}
		line := p.Line(limit)
		lines, left = append(lines, p.heading, line), left-len(p.heading)-len(line)
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// inClientsWords masks an error that may quote a document.
func inClientsWords(call *tool.Call, err error, steps []Step) error {
	if fault.Is(err, fault.Internal) {
		return err
	}
	masked := *fault.From(err)
	for _, s := range steps {
		masked.Message = Scrub(call, masked.Message, s.After)
	}
	return &masked
}
