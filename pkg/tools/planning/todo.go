package planning

import (
	"context"
	"slices"
	"time"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/search"
	"hearthgate/pkg/tool"
)

const (
	shoppingList = "todo.shopping_list"
	open         = "needs_action"
)

type item struct {
	Summary     string `json:"summary"`
	Status      string `json:"status,omitempty"`
	Due         string `json:"due,omitempty"`
	Description string `json:"description,omitempty"`
	UID         string `json:"uid,omitempty"`
}

func (i item) shown(call *tool.Call) item {
	i.Summary, i.Description = call.Lens.Message(fault.Shorten(i.Summary, 500)), fault.Shorten(call.Lens.Prose(i.Description), 2000)
	i.Due = inHomeTime(call, i.Due)
	return i
}

func openList(ctx context.Context, call *tool.Call, target tool.OptionalTarget) (list *home.Entity, items []item, err error) {
	if list, err = target.Choose(call.Home, "todo", shoppingList); err == nil {
		items, err = itemsOf(ctx, call, list)
	}
	return list, items, err
}

func itemsOf(ctx context.Context, call *tool.Call, list *home.Entity) ([]item, error) {
	if err := tool.Available(list); err != nil {
		return nil, err
	}
	var answer struct{ Items []item }
	err := call.AskInto(ctx, "todo/item/list", tool.Arguments{"entity_id": list.ID}, &answer)
	return answer.Items, err
}

type listInput struct {
	tool.OptionalTarget
	Status string `json:"status,omitempty" enum:"needs_action,completed,all" default:"needs_action"`
	tool.Cursor
}

type itemList struct {
	EntityID string    `json:"entity_id"`
	Items    tool.Rows `json:"items"`
	tool.Page
}

func listItems(ctx context.Context, call *tool.Call, in listInput) (out itemList, err error) {
	list, all, err := openList(ctx, call, in.OptionalTarget)
	if err != nil {
		return out, err
	}
	alike := map[string]int{}
	for _, i := range all {
		alike[search.Key(i.Summary)]++
	}
	items := slices.DeleteFunc(all, func(i item) bool { return in.Status != "all" && i.Status != in.Status })
	out.EntityID = list.ID
	out.Items, out.Page, err = tool.Paginate(items, in.Cursor, 200, func(i item) string { return i.UID }, func(i item) any {
		if alike[search.Key(i.Summary)] == 1 {
			i.UID = "" // its summary names it, for fewer tokens
		}
		if in.Status != "all" {
			i.Status = ""
		}
		return i.shown(call)
	})
	return out, err
}

// findItem never guesses, as Core does by taking the first of several. Of those, one that alone has the likely status is meant.
func findItem(items []item, ref, likely string) (item, error) {
	var summaries, uids []string
	for _, i := range items {
		if summaries = append(summaries, i.Summary); i.UID == ref {
			return i, nil
		}
	}
	named := slices.DeleteFunc(slices.Clone(items), func(i item) bool { return search.Key(i.Summary) != search.Key(ref) })
	if fitting := slices.DeleteFunc(slices.Clone(named), func(i item) bool { return i.Status != likely }); len(fitting) == 1 {
		named = fitting
	}
	for _, i := range named {
		uids = append(uids, i.UID+" ("+i.Status+")")
	}
	switch len(named) {
	case 0:
		return item{}, home.NoSuch("item", ref, summaries)
	case 1:
		return named[0], nil
	}
	return item{}, fault.Invalid("%d items are called %s: %s.", len(named), fault.Quote(ref), fault.List(uids)).WithHint("Pass one uid as item.")
}

type itemInput struct {
	Item string `json:"item" max:"500"`
	tool.OptionalTarget
}

type details struct {
	DueDate     string `json:"due_date,omitempty" max:"40"`
	DueTime     string `json:"due_datetime,omitempty" max:"40"`
	Description string `json:"description,omitempty" max:"2000"`
}

func (in details) data(call *tool.Call) (action.Data, error) {
	data := action.Data{}
	if in.Description != "" {
		data["description"] = in.Description
	}
	switch {
	case in.DueDate != "" && in.DueTime != "":
		return nil, fault.Invalid("Give due_date or due_datetime, and not both.")
	case in.DueDate+in.DueTime == "":
		return data, nil
	}
	due, err := tool.ParseMoment("The due date", in.DueDate+in.DueTime, call.Now())
	if due.IsDay {
		data["due_date"] = spell(due)
	} else {
		data["due_datetime"] = due.Format(time.RFC3339)
	}
	return data, err
}

type itemOutcome struct {
	Status   string `json:"status"`
	EntityID string `json:"entity_id"`
	Item     item   `json:"item"`
	Note     string `json:"note,omitempty"`
}

// change calls a list's service, and reads the list again, as its state is only a count.
func change(ctx context.Context, call *tool.Call, list *home.Entity, service string, data action.Data, seen func([]item) (item, bool)) (itemOutcome, error) {
	a := action.On(list, service, data)
	a.Traceless = true
	if _, err := call.Act(ctx, a); err != nil {
		return itemOutcome{}, err
	}
	items, err := itemsOf(ctx, call, list)
	found, done := seen(items)
	out := itemOutcome{Status: "completed", EntityID: list.ID, Item: found.shown(call)}
	if out.Item.UID = ""; err != nil || !done {
		out.Status, out.Note = "accepted", notSeenYet
	}
	return out, nil
}

func withUID(uid string) func(item) bool { return func(i item) bool { return i.UID == uid } }

type addInput struct {
	itemInput
	details
}

func addItem(ctx context.Context, call *tool.Call, in addInput) (out itemOutcome, err error) {
	list, before, err := openList(ctx, call, in.OptionalTarget)
	if err != nil {
		return out, err
	}
	data, err := in.data(call)
	if err != nil {
		return out, err
	}
	data["item"] = in.Item
	out, err = change(ctx, call, list, "add_item", data, func(after []item) (item, bool) {
		for _, i := range after {
			if search.Key(i.Summary) == search.Key(in.Item) && !slices.ContainsFunc(before, withUID(i.UID)) {
				return i, true
			}
		}
		return item{Summary: in.Item}, false
	})
	if slices.ContainsFunc(before, func(i item) bool { return i.Status == open && search.Key(i.Summary) == search.Key(in.Item) }) {
		out.Note = tool.Sentences(out.Note, "The list had an open item of that name already.")
	}
	return out, err
}

type changeInput struct {
	itemInput
	Rename string `json:"rename,omitempty" max:"500"`
	Status string `json:"status,omitempty" enum:"needs_action,completed"`
	details
	Clear []string `json:"clear,omitempty" max:"2" jsonschema:"due, description."`
}

func updateItem(ctx context.Context, call *tool.Call, in changeInput) (out itemOutcome, err error) {
	list, before, err := openList(ctx, call, in.OptionalTarget)
	if err != nil {
		return out, err
	}
	was, err := findItem(before, in.Item, map[bool]string{true: "completed", false: open}[in.Status == open])
	if err != nil {
		return out, err
	}
	data, err := in.data(call)
	for key, value := range map[string]string{"rename": in.Rename, "status": in.Status} {
		if value != "" && err == nil {
			data[key] = value
		}
	}
	for _, name := range in.Clear {
		key := map[string]string{"description": "description", "due": "due_date", "due_date": "due_date", "due_datetime": "due_date"}[name]
		if key == "" {
			return out, fault.Invalid("clear takes due and description, and not %s.", fault.Quote(name))
		} else if err == nil {
			data[key] = nil
		}
	}
	switch {
	case err != nil:
		return out, err
	case len(data) == 0:
		return out, fault.Invalid("Say what to change: status, rename, a due date or description.")
	}
	data["item"] = was.UID
	return change(ctx, call, list, "update_item", data, func(after []item) (item, bool) {
		i := slices.IndexFunc(after, withUID(was.UID))
		if i < 0 {
			return was, false
		}
		now := after[i].shown(call)
		for key, shown := range map[string]string{"rename": after[i].Summary, "status": now.Status, "description": after[i].Description, "due_date": now.Due, "due_datetime": now.Due} {
			value, given := data[key]
			if wanted, _ := value.(string); given && search.Key(wanted) != search.Key(shown) {
				return after[i], false
			}
		}
		return after[i], true
	})
}

func removeItem(ctx context.Context, call *tool.Call, in itemInput) (out itemOutcome, err error) {
	list, before, err := openList(ctx, call, in.OptionalTarget)
	if err != nil {
		return out, err
	}
	was, err := findItem(before, in.Item, "")
	if err != nil {
		return out, err
	}
	// The user is to be shown the item's words, wherever those name only it.
	ref := was.UID
	if alike := slices.DeleteFunc(slices.Clone(before), func(i item) bool { return i.Summary != was.Summary && i.UID != was.Summary }); len(alike) == 1 {
		ref = was.Summary
	}
	return change(ctx, call, list, "remove_item", action.Data{"item": ref}, func(after []item) (item, bool) {
		return was, !slices.ContainsFunc(after, withUID(was.UID))
	})
}
