package discovery

import (
	"context"
	"fmt"

	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type areaRow struct {
	ID       string   `json:"area_id"`
	Name     string   `json:"name"`
	Aliases  []string `json:"aliases,omitempty"`
	Floor    string   `json:"floor,omitempty"`
	Labels   []string `json:"labels,omitempty"`
	Entities int      `json:"entities"`
}

type areaList struct {
	Areas  tool.Rows `json:"areas"`
	Floors []string  `json:"floors,omitempty"`
	Labels []string  `json:"labels,omitempty"`
	tool.Page
}

type listAreasInput struct{ tool.Cursor }

func listAreas(_ context.Context, call *tool.Call, in listAreasInput) (list areaList, err error) {
	v := call.Home
	if err := v.Need(home.PartAreas); err != nil {
		return list, err
	}
	counts := map[string]int{}
	for e := range v.Entities() {
		if e.Area != nil {
			counts[e.Area.ID]++
		}
	}
	areas := v.Areas()
	list.Areas, list.Page, err = tool.Paginate(areas, in.Cursor, len(areas), func(a *home.Area) string { return a.ID }, func(a *home.Area) any {
		row := areaRow{ID: a.ID, Name: a.Name, Aliases: a.Aliases, Labels: a.Labels, Entities: counts[a.ID]}
		if floor := v.FloorOf(a); floor != nil {
			row.Floor = floor.Name
		}
		return row
	})
	if list.Total == 0 {
		list.Note = "The owner has made no areas. Use search_entities."
	}
	if in.After == "" {
		list.Floors = firstNames(v.Floors(), 30, func(f *home.Floor) string { return f.Name })
		list.Labels = firstNames(v.Labels(), 100, func(l *home.Label) string { return l.Name })
	}
	return list, err
}

// firstNames names up to limit items, and ends with a count of the rest.
func firstNames[T any](items []T, limit int, name func(T) string) []string {
	var names []string
	for _, item := range items[:min(limit, len(items))] {
		names = append(names, name(item))
	}
	if len(items) > limit {
		names = append(names, fmt.Sprintf("and %d more", len(items)-limit))
	}
	return names
}
