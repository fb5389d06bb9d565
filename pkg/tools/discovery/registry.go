package discovery

import (
	"context"
	"slices"

	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type listRegistryInput struct {
	Domain          tool.ID `json:"domain,omitempty"`
	Device          string  `json:"device_id,omitempty" max:"255" jsonschema:"Id or exact name."`
	Area            string  `json:"area_id,omitempty" max:"255" jsonschema:"Id, name or alias."`
	IncludeDisabled bool    `json:"include_disabled,omitempty"`
	Limit           int     `json:"limit,omitempty" min:"1" max:"1000" default:"500"`
	tool.Cursor
}

type entryRow struct {
	ID          string   `json:"entity_id"`
	Name        string   `json:"name"`
	Integration string   `json:"integration"`
	Device      string   `json:"device,omitempty"`
	Area        string   `json:"area,omitempty"`
	Aliases     []string `json:"aliases,omitempty"`
	Labels      []string `json:"labels,omitempty"`
	Category    string   `json:"category,omitempty"`
	HiddenBy    string   `json:"hidden_by,omitempty"`
	DisabledBy  string   `json:"disabled_by,omitempty"`
}

func listRegistryEntities(_ context.Context, call *tool.Call, in listRegistryInput) (list entityList, err error) {
	v := call.Home
	if err := v.Need(home.PartEntries); err != nil {
		return list, err
	}
	filter, err := v.FilterFor(home.Places{Area: in.Area})
	if err == nil && in.Device != "" {
		filter.Device, err = v.ResolveDevice(in.Device)
	}
	if err != nil {
		return list, err
	}
	filter.Domains, filter.Stateless = in.Domain.List(), true
	entities := slices.DeleteFunc(v.Select(filter), func(e *home.Entity) bool {
		return !e.Registered() || e.Entry.DisabledBy != "" && !in.IncludeDisabled
	})

	list.Entities, list.Page, err = tool.Paginate(entities, in.Cursor, in.Limit, entityID, describeEntry)
	if list.Total == 0 {
		list.Note = "No entry matches. Try include_disabled. Entities with no unique id have no entry; list_entities shows them."
	}
	return list, err
}

func describeEntry(e *home.Entity) any {
	row := entryRow{
		ID: e.ID, Name: e.Name, Integration: e.Entry.Platform, Aliases: e.Entry.Aliases, Labels: e.Entry.Labels,
		Category: e.Entry.Category, HiddenBy: e.Entry.HiddenBy, DisabledBy: e.Entry.DisabledBy,
	}
	if e.Device != nil {
		row.Device = e.Device.Name()
	}
	if e.Area != nil {
		row.Area = e.Area.Name
	}
	return row
}
