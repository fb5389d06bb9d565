package edit

import (
	"context"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// These make the tools that automations, scripts and scenes each have their own of.

// Identifier is the argument that names an automation, a script, a scene or a helper. Embed it in an input.
type Identifier struct {
	Which string `json:"identifier" max:"255" jsonschema:"Id or exact name."`
}

// GetInput is the input of a tool that reads one config.
type GetInput struct {
	Identifier
	Reading
}

// Getter reads an item of one kind.
func (e *Editor) Getter(kind Kind) func(context.Context, *tool.Call, GetInput) (Shown, error) {
	return func(ctx context.Context, call *tool.Call, in GetInput) (Shown, error) {
		d, err := e.Open(ctx, call, kind, in.Which)
		if err != nil {
			return Shown{}, err
		}
		return e.Show(call, d, in.Reading)
	}
}

// Deleter deletes an item of one kind.
func (e *Editor) Deleter(kind Kind) func(context.Context, *tool.Call, Deletion) (Result, error) {
	return func(ctx context.Context, call *tool.Call, in Deletion) (Result, error) {
		d, err := e.Open(ctx, call, kind, in.Which)
		if err != nil {
			return Result{}, err
		}
		return e.Delete(ctx, call, d, in.Version)
	}
}

// ListInput is the input of a tool that lists items.
type ListInput struct {
	Query string `json:"query,omitempty" max:"120" jsonschema:"Words of a name."`
	Limit int    `json:"limit,omitempty" min:"1" max:"500" default:"100"`
	tool.Cursor
}

// Item is one row of such a list.
type Item struct {
	EntityID string `json:"entity_id"`
	Name     string `json:"name"`
	ID       string `json:"id,omitempty"`
	Type     string `json:"type,omitempty"`
	State    string `json:"state,omitempty"`
	LastRun  string `json:"last_run,omitempty"`
	// Editable is there only where the list can tell, and it is false.
	Editable *bool `json:"editable,omitempty"`
}

// Matching lists the entities of some domains, or those of them that a query finds.
func (in ListInput) Matching(v *home.View, domains ...string) []*home.Entity {
	if in.Query == "" {
		return slices.Collect(v.Entities(domains...))
	}
	found, _ := v.Search(in.Query, home.Filter{Domains: domains})
	return found
}

// Items lists the automations, the scripts or the scenes.
func Items(call *tool.Call, kind Kind, in ListInput) (tool.Rows, tool.Page, error) {
	rows, page, err := tool.Paginate(in.Matching(call.Home, string(kind)), in.Cursor, in.Limit, func(e *home.Entity) string { return e.ID }, func(e *home.Entity) any {
		item, ran := Item{EntityID: e.ID, Name: e.Name, State: e.State().Value}, e.State().Text("last_triggered")
		if kind == Scene && item.State != home.Unavailable {
			item.State, ran = "", item.State
		}
		if moment, err := time.Parse(time.RFC3339, ran); err == nil {
			item.LastRun = call.Home.Time(moment)
		}
		if key := RefOf(e).Key; key == "" || e.Abandoned() {
			item.Editable = new(false)
		} else if !strings.HasSuffix(e.ID, "."+key) {
			item.ID = key
		}
		return item
	})
	if page.Total == 0 && in.Query != "" {
		page.Note = "None matches. Leave out query to list all."
	}
	return rows, page, err
}

// StoredHelpers gives the keys of the helpers of one kind that are not written in YAML.
func (e *Editor) StoredHelpers(ctx context.Context, kind Kind) (keys []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, e.Timing.Read)
	defer cancel()
	list, err := collection{core: e.core, prefix: string(kind)}.list(ctx)
	for _, item := range list.List() {
		keys = append(keys, item.Get("id").String())
	}
	return keys, err
}
