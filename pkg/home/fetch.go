package home

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"
	_ "time/tzdata" // the add-on's image has no zone files

	"hearthgate/pkg/hass"
)

// source says how a part is loaded, and what announces that it has changed.
type source struct {
	name    string
	changes []hass.Command
	fetch   func(context.Context, *hass.Conn, *registries) error
}

var sources = [partCount]source{
	PartConfig:       {"configuration", events("core_config_updated"), fetchConfig},
	PartServices:     {"service list", events("service_registered", "service_removed"), fetchServices},
	PartIntegrations: {"integration list", []hass.Command{{"type": "config_entries/subscribe"}}, fetchIntegrations},
	PartEntries:      {"entity registry", events("entity_registry_updated"), fetchEntries},
	PartDevices:      {"device registry", events("device_registry_updated"), fetchDevices},
	PartAreas:        {"area registry", events("area_registry_updated"), fetchAreas},
	PartFloors:       {"floor registry", events("floor_registry_updated"), fetchFloors},
	PartLabels:       {"label registry", events("label_registry_updated"), fetchLabels},
	PartExposure:     {"list of what Assist may see", nil, fetchExposure},
}

func events(types ...string) []hass.Command {
	commands := make([]hass.Command, len(types))
	for i, eventType := range types {
		commands[i] = hass.Command{"type": "subscribe_events", "event_type": eventType}
	}
	return commands
}

func fetchConfig(ctx context.Context, conn *hass.Conn, into *registries) error {
	var config Config
	if err := conn.Query(ctx, hass.Command{"type": "get_config"}, &config); err != nil {
		return err
	}
	// An unknown zone leaves UTC. Times carry their offset, so they stay right.
	config.location, _ = time.LoadLocation(config.TimeZone)
	into.config = config
	return nil
}

func fetchIntegrations(ctx context.Context, conn *hass.Conn, into *registries) error {
	var integrations []*Integration
	if err := conn.Query(ctx, hass.Command{"type": "config_entries/get"}, &integrations); err != nil {
		return err
	}
	slices.SortFunc(integrations, func(a, b *Integration) int {
		return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.ID, b.ID))
	})
	into.integrations = integrations
	return nil
}

// fetchList loads a registry into a map. identify gives each row's id and value.
func fetchList[Row, Value any](ctx context.Context, conn *hass.Conn, registry string, into *map[string]*Value, identify func(*Row) (string, *Value)) error {
	var rows []*Row
	if err := conn.Query(ctx, hass.Command{"type": "config/" + registry + "_registry/list"}, &rows); err != nil {
		return err
	}
	byID := make(map[string]*Value, len(rows))
	for _, row := range rows {
		if row != nil {
			id, value := identify(row)
			byID[id] = value
		}
	}
	*into = byID
	return nil
}

func fetchDevices(ctx context.Context, conn *hass.Conn, into *registries) error {
	return fetchList(ctx, conn, "device", &into.devices, func(d *Device) (string, *Device) { return d.ID, d })
}

// placeRow is a row of the area, floor or label registry, which differ in the key of their id.
type placeRow struct {
	Area
	AreaID  string `json:"area_id"`
	LabelID string `json:"label_id"`
}

func fetchAreas(ctx context.Context, conn *hass.Conn, into *registries) error {
	return fetchList(ctx, conn, "area", &into.areas, func(row *placeRow) (string, *Area) {
		row.ID = row.AreaID
		return row.ID, &row.Area
	})
}

func fetchFloors(ctx context.Context, conn *hass.Conn, into *registries) error {
	return fetchList(ctx, conn, "floor", &into.floors, func(row *placeRow) (string, *Floor) {
		row.ID = row.FloorID
		return row.ID, &Floor{row.Place}
	})
}

func fetchLabels(ctx context.Context, conn *hass.Conn, into *registries) error {
	return fetchList(ctx, conn, "label", &into.labels, func(row *placeRow) (string, *Label) {
		row.ID = row.LabelID
		return row.ID, &Label{row.Place}
	})
}

func fetchExposure(ctx context.Context, conn *hass.Conn, into *registries) error {
	var answer struct {
		Entities map[string]map[string]bool `json:"exposed_entities"`
	}
	if err := conn.Query(ctx, hass.Command{"type": "homeassistant/expose_entity/list"}, &answer); err != nil {
		return err
	}
	into.exposed = map[string]bool{}
	for id, assistants := range answer.Entities {
		if assistants["conversation"] {
			into.exposed[id] = true
		}
	}
	return nil
}

func fetchEntries(ctx context.Context, conn *hass.Conn, into *registries) error {
	var rows []struct {
		ID string `json:"entity_id"`
	}
	if err := conn.Query(ctx, hass.Command{"type": "config/entity_registry/list"}, &rows); err != nil {
		return err
	}
	ids, entries := make([]string, len(rows)), make(map[string]*Entry, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	err := fetchEntryDetails(ctx, conn, entries, ids)
	if hass.IsRefusal(err) { // only aliases and original device classes are lost
		return fetchList(ctx, conn, "entity", &into.entries, func(e *Entry) (string, *Entry) { return e.EntityID, e })
	}
	into.entries = entries
	return err
}

// refetchEntries reloads just the named entries, as a large registry takes Core seconds to list.
func refetchEntries(ctx context.Context, conn *hass.Conn, into *registries, ids []string) error {
	entries := maps.Clone(into.entries)
	for _, id := range ids {
		delete(entries, id)
	}
	err := fetchEntryDetails(ctx, conn, entries, ids)
	if hass.IsRefusal(err) {
		return fetchEntries(ctx, conn, into)
	}
	into.entries = entries
	return err
}

func fetchEntryDetails(ctx context.Context, conn *hass.Conn, entries map[string]*Entry, ids []string) error {
	known := map[string]string{}
	shared := func(text string) string {
		if known[text] == "" {
			known[text] = text
		}
		return known[text]
	}
	// In pieces, so that neither side holds the whole registry twice.
	for piece := range slices.Chunk(ids, 1000) {
		var details map[string]*Entry
		if err := conn.Query(ctx, hass.Command{"type": "config/entity_registry/get_entries", "entity_ids": piece}, &details); err != nil {
			return err
		}
		for id, entry := range details {
			if entry != nil {
				// A null alias stands for the entity's own name.
				entry.Aliases = slices.DeleteFunc(entry.Aliases, func(alias string) bool { return alias == "" })
				entry.Aliases, entry.Labels = slices.Clone(entry.Aliases), slices.Clone(entry.Labels) // the decoder leaves room to spare
				entry.Platform, entry.ConfigEntryID, entry.DeviceID = shared(entry.Platform), shared(entry.ConfigEntryID), shared(entry.DeviceID)
				entries[cmp.Or(entry.EntityID, id)] = entry
			}
		}
	}
	return nil
}

type wireService struct {
	Fields map[string]wireField `json:"fields"`
	Target struct {
		Entity []wireFeatures `json:"entity"`
	} `json:"target"`
	Response *struct {
		Optional bool `json:"optional"`
	} `json:"response"`
}

type wireField struct {
	Required bool                 `json:"required"`
	Filter   wireFeatures         `json:"filter"`
	Section  map[string]wireField `json:"fields"`
}

type wireFeatures struct {
	Masks []int `json:"supported_features"`
}

func fetchServices(ctx context.Context, conn *hass.Conn, into *registries) error {
	var domains map[string]map[string]json.RawMessage
	if err := conn.Query(ctx, hass.Command{"type": "get_services"}, &domains); err != nil {
		return err
	}
	into.services = make(map[string]map[string]*Service, len(domains))
	for domain, described := range domains {
		into.services[domain] = make(map[string]*Service, len(described))
		for name, raw := range described {
			var wire wireService
			_ = json.Unmarshal(raw, &wire) // integrations describe their own services; keep what fits
			service := &Service{Fields: flatten(wire.Fields), Responds: wire.Response != nil, OnlyResponds: wire.Response != nil && !wire.Response.Optional}
			if len(wire.Target.Entity) == 1 {
				service.Features = wire.Target.Entity[0].Masks
			}
			into.services[domain][name] = service
		}
	}
	return nil
}

// flatten drops sections, which only group fields on screen.
func flatten(fields map[string]wireField) []ServiceField {
	var flat []ServiceField
	for name, field := range fields {
		if field.Section != nil {
			flat = append(flat, flatten(field.Section)...)
		} else {
			flat = append(flat, ServiceField{name, field.Required, field.Filter.Masks})
		}
	}
	slices.SortFunc(flat, func(a, b ServiceField) int { return cmp.Compare(a.Name, b.Name) })
	return flat
}
