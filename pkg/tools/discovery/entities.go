package discovery

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type entityFilter struct {
	Domain tool.ID `json:"domain,omitempty" jsonschema:"Such as light or sensor."`
	tool.Places
	Class tool.ID `json:"device_class,omitempty" jsonschema:"Such as temperature or door."`
	State string  `json:"state,omitempty" jsonschema:"Such as on or unavailable."`
}

func (f entityFilter) resolve(v *home.View) (home.Filter, error) {
	filter, err := v.FilterFor(home.Places(f.Places))
	filter.Domains, filter.Class, filter.State = f.Domain.List(), string(f.Class), strings.TrimSpace(f.State)
	return filter, err
}

type entityList struct {
	Entities tool.Rows `json:"entities"`
	tool.Page
}

func entityID(e *home.Entity) string { return e.ID }

// pageOfEntities leaves out the area where every row would repeat the one asked for.
func pageOfEntities(lens redact.Lens, entities []*home.Entity, shared *home.Area, cursor tool.Cursor, limit int) (list entityList, err error) {
	list.Entities, list.Page, err = tool.Paginate(entities, cursor, limit, entityID, func(e *home.Entity) any {
		row := tool.Summarise(lens, e)
		if shared != nil && e.Area != nil && e.Area.ID == shared.ID {
			row.Area = ""
		}
		return row
	})
	return list, err
}

type listEntitiesInput struct {
	entityFilter
	Limit int `json:"limit,omitempty" min:"1" max:"500" default:"200"`
	tool.Cursor
}

func listEntities(_ context.Context, call *tool.Call, in listEntitiesInput) (entityList, error) {
	filter, err := in.resolve(call.Home)
	if err != nil {
		return entityList{}, err
	}
	list, err := pageOfEntities(call.Lens, call.Home.Select(filter), filter.Area, in.Cursor, in.Limit)
	if list.Total == 0 {
		list.Note = whatToTry(call.Home, filter, "Nothing matches all of the filters. Drop one, or use search_entities.")
	}
	list.Note = tool.Sentences(list.Note, alsoRunning(call.Home, filter), tool.UnassignedNote(call.Home.Unassigned(filter)))
	return list, err
}

// alsoRunning keeps "what is on" from missing what is on under another word.
func alsoRunning(v *home.View, filter home.Filter) string {
	if !strings.EqualFold(filter.State, "on") {
		return ""
	}
	asked := filter.Domains
	filter.State, filter.Domains = "", []string{"climate", "lawn_mower", "media_player", "vacuum", "water_heater"}
	var running []string
	for _, e := range v.Select(filter) {
		resting := []string{"on", "off", "standby", "idle", "paused", "docked", "error", home.Unavailable, home.Unknown}
		if !slices.Contains(resting, e.State().Value) && (len(asked) == 0 || slices.Contains(asked, e.Domain)) {
			running = append(running, e.ID+" ("+e.State().Value+")")
		}
	}
	if len(running) == 0 {
		return ""
	}
	return "Also running: " + fault.List(running) + "."
}

type searchInput struct {
	Query string `json:"query" min:"1" max:"120"`
	entityFilter
	Limit int `json:"limit,omitempty" min:"1" max:"100" default:"25"`
	tool.Cursor
}

func searchEntities(_ context.Context, call *tool.Call, in searchInput) (entityList, error) {
	v := call.Home
	filter, err := in.resolve(v)
	if err != nil {
		return entityList{}, err
	}
	found, partial := v.Search(in.Query, filter)
	var note string
	if partial {
		note = "Nothing matches every word. These match some."
	}
	if len(found) == 0 && filter.State == "" {
		inState := filter
		inState.State = strings.TrimSpace(in.Query)
		found, note = v.Select(inState), "No name matches. These are in that state."
	}
	if len(found) == 0 {
		note = whatToTry(v, filter, "Nothing matches. Try fewer or other words, drop a filter, or browse with list_areas and list_entities.")
	}

	strays := v.Unassigned(filter)
	if len(strays) > 0 {
		matching, _ := v.Search(in.Query, home.Filter{Domains: filter.Domains})
		strays = slices.DeleteFunc(strays, func(e *home.Entity) bool { return !slices.Contains(matching, e) })
	}
	list, err := pageOfEntities(call.Lens, found, filter.Area, in.Cursor, in.Limit)
	list.Note = tool.Sentences(note, tool.UnassignedNote(strays))
	return list, err
}

// whatToTry blames the domain if the home has nothing in it.
func whatToTry(v *home.View, filter home.Filter, otherwise string) string {
	if v.Stale != nil {
		return fmt.Sprintf("The home may not be complete. %s", otherwise)
	}
	if len(filter.Domains) == 0 || v.Has(filter.Domains...) {
		return otherwise
	}
	missing := home.NoSuch("domain", filter.Domains[0], v.Domains())
	return tool.Sentences(missing.Message, missing.Hint)
}
