package helpers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// typeOf is a helper's type as save_helper names it, or "" for an entity that is no helper.
func typeOf(e *home.Entity) string {
	switch kind := edit.RefOf(e).Kind; {
	case kind == edit.Template:
		return "template_" + e.Domain
	case kind == edit.Group || slices.Contains(edit.Helpers, kind):
		return string(kind)
	}
	return ""
}

type helperType struct {
	Type string `json:"type,omitempty" enum:"input_boolean,input_button,input_datetime,input_number,input_select,input_text,counter,timer,schedule,group,template_sensor,template_binary_sensor" jsonschema:"Only to create one."`
}

type listInput struct {
	Type tool.ID `json:"type,omitempty" max:"40"`
	edit.ListInput
}

type helperList struct {
	Helpers tool.Rows `json:"helpers"`
	tool.Page
}

func (f family) listHelpers(ctx context.Context, call *tool.Call, in listInput) (out helperList, err error) {
	if err := call.Home.Need(home.PartEntries); err != nil {
		return out, err
	}
	var types []string
	helpers := slices.DeleteFunc(in.Matching(call.Home), func(e *home.Entity) bool {
		kind := typeOf(e)
		if kind != "" && !slices.Contains(types, kind) {
			types = append(types, kind)
		}
		return kind == "" || in.Type != "" && kind != string(in.Type)
	})
	stored := map[edit.Kind][]string{}
	for _, kind := range edit.Helpers {
		if slices.ContainsFunc(helpers, func(e *home.Entity) bool { return e.Domain == string(kind) }) {
			if stored[kind], err = f.editor.StoredHelpers(ctx, kind); err != nil {
				return out, err
			}
		}
	}
	out.Helpers, out.Page, err = tool.Paginate(helpers, in.Cursor, in.Limit, func(e *home.Entity) string { return e.ID }, func(e *home.Entity) any {
		item, ref := edit.Item{EntityID: e.ID, Name: e.Name, State: call.Lens.State(e, e.State())}, edit.RefOf(e)
		if typeOf(e) != e.Domain {
			item.Type = typeOf(e)
		}
		keys, isListed := stored[ref.Kind]
		if ref.Key == "" || isListed && !slices.Contains(keys, ref.Key) || ref.Kind == edit.Template && !strings.HasSuffix(e.Domain, "sensor") {
			item.Editable = new(false)
		}
		return item
	})
	if len(helpers) == 0 && len(types) > 0 {
		out.Note = "The types here are: " + fault.List(types) + "."
	}
	return out, err
}

func (f family) getHelper(ctx context.Context, call *tool.Call, in edit.GetInput) (edit.Shown, error) {
	d, err := f.editor.OpenHelper(ctx, call, in.Which)
	if err != nil {
		return edit.Shown{}, err
	}
	shown, err := f.editor.Show(call, d, in.Reading)
	if d.Config == nil {
		shown.Note = tool.Sentences(shown.Note, "get_state gives its attributes.")
	}
	return shown, err
}

func (f family) deleteHelper(ctx context.Context, call *tool.Call, in edit.Deletion) (edit.Result, error) {
	d, err := f.editor.OpenHelper(ctx, call, in.Which)
	if err != nil {
		return edit.Result{}, err
	}
	return f.editor.Delete(ctx, call, d, in.Version)
}

type helperInput struct {
	which
	helperType
	Helper tool.Config `json:"helper,omitempty" jsonschema:"Such as name, min, max, options, duration, monday, entities or state."`
	edit.Revision
}

func (f family) saveHelper(ctx context.Context, call *tool.Call, in helperInput) (edit.Result, error) {
	var d *edit.Document
	var err error
	fields := in.Helper.Node
	if in.Type != "" && in.Hash == "" && len(in.Patch) == 0 {
		d, fields, err = newHelper(call, in.Identifier, in.Type, fields)
	} else if d, err = f.editor.OpenHelper(ctx, call, in.Identifier); fault.Is(err, fault.NotFound) {
		err = fault.From(err).WithHint("%s To create one, pass type.", fault.From(err).Hint)
	} else if err == nil && in.Type != "" && in.Type != typeOf(d.Entity) {
		err = fault.Invalid("%s is of the type %s, which cannot be changed.", d.Name, typeOf(d.Entity))
	}
	if err != nil {
		return edit.Result{}, err
	}
	if fields != nil {
		fields = merged(d.Config, fields)
	}
	plan, err := f.editor.Revise(ctx, call, d, fields, in.Revision, nil)
	if err != nil {
		return edit.Result{}, err
	}
	if domain, object, dotted := strings.Cut(in.Identifier, "."); d.Config == nil && dotted && plainID.MatchString(domain+object) {
		if own := cmp.Or(fields.Get(d.Kind.TypeKey()).String(), string(d.Kind)); own != domain {
			return edit.Result{}, fault.Invalid("This helper's id would start with %s, unlike %s.", own, fault.Quote(in.Identifier))
		}
		plan.Steps[0].Settings = haconfig.MapOf("entity_id", haconfig.NewText(in.Identifier))
	}
	if key := d.Kind.TypeKey(); d.Config != nil && !d.Config.Get(key).Equal(plan.Steps[0].After.Get(key)) {
		return edit.Result{}, fault.Invalid("%s cannot be changed.", key).WithHint("Create another helper instead.")
	}
	// A template keeps the name that it was made with, and a name in the registry hides any helper's own.
	if name := plan.Steps[0].After.Get("name"); d.Entity != nil && !name.Equal(d.Config.Get("name")) && (d.Kind == edit.Template || d.Entity.Entry.OwnersName != "") {
		entry, err := f.editor.OpenEntry(ctx, d.Entity)
		if err != nil {
			return edit.Result{}, err
		}
		plan.Steps = append(plan.Steps, entry.Becoming(entry.Config.With("name", name)))
	}
	return f.editor.Commit(ctx, call, plan)
}

func newHelper(call *tool.Call, identifier, helperType string, fields *edit.Node) (*edit.Document, *edit.Node, error) {
	if known := call.Home.Entity(identifier); known != nil && !known.Abandoned() {
		return nil, nil, edit.ErrExists(edit.Kind(helperType), known.ID)
	}
	if domain, object, dotted := strings.Cut(identifier, "."); dotted && plainID.MatchString(domain) && plainID.MatchString(object) {
		identifier = strings.ReplaceAll(object, "_", " ")
	}
	fields = fields.Over(haconfig.MapOf("name", haconfig.NewText(strings.TrimSpace(identifier))))
	kind, domain := edit.Kind(helperType), helperType
	if sensor, isTemplate := strings.CutPrefix(helperType, "template_"); isTemplate {
		kind, domain = edit.Template, sensor
	}
	if kind == edit.Group {
		members := fields.Get("entities").Strings()
		if len(members) == 0 {
			return nil, nil, fault.Invalid("A group needs entities, as a list of ids.")
		}
		first, _, _ := strings.Cut(members[0], ".")
		domain = cmp.Or(fields.Get(kind.TypeKey()).String(), map[string]string{"number": "sensor", "input_number": "sensor"}[first], first)
		if domain == "sensor" && fields.Get("type") == nil {
			return nil, nil, fault.Invalid("A group of sensors needs helper.type, which says how to combine them: min, max, mean, median, sum, range, product, stdev, last or first_available.")
		}
	}
	if kind == edit.Group || kind == edit.Template {
		fields = fields.With(kind.TypeKey(), haconfig.NewText(domain))
	}
	d, err := edit.NewHelper(call, kind, domain, fields)
	return d, fields, err
}

// merged is a helper with some fields changed. Core would replace it by just those.
func merged(current, fields *edit.Node) *edit.Node {
	next := current.Without()
	for key, value := range fields.Fields() {
		switch old := current.Get(key); {
		case value.Is(haconfig.Null) && !old.Is(haconfig.Null):
			next = next.Without(key)
		case value.Is(haconfig.List) && strings.HasSuffix(key, "day"):
			next = next.With(key, withData(old.List(), value.Items))
		case value.Is(haconfig.Map) && old.Is(haconfig.Map) && (key == "additional_options" || key == "advanced_options"): // the latter in Core 2026.6
			next = next.With(key, merged(old, value))
		default:
			next = next.With(key, value)
		}
	}
	return next
}

// withData gives each block of a schedule's day that says nothing of data the data of the block that it overlaps most.
func withData(old, blocks []*edit.Node) *edit.Node {
	day := haconfig.NewList()
	for i, block := range blocks {
		at, most := -1, 0
		for j, was := range old {
			if shared := min(minuteOf(was.Get("to")), minuteOf(block.Get("to"))) - max(minuteOf(was.Get("from")), minuteOf(block.Get("from"))); shared > most {
				at, most = j, shared
			}
		}
		if at < 0 && len(old) == len(blocks) {
			at = i
		}
		switch data := block.Get("data"); {
		case data.Is(haconfig.Null):
			block = block.Without("data")
		case data == nil && at >= 0 && block.Is(haconfig.Map):
			block = block.With("data", old[at].Get("data"))
		}
		day.Items = append(day.Items, block)
	}
	return day
}

func minuteOf(clock *edit.Node) int {
	var hour, minute int
	_, _ = fmt.Sscanf(clock.String(), "%d:%d", &hour, &minute) // Core refuses anything else
	return hour*60 + minute
}
