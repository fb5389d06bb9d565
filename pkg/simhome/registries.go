package simhome

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

func (c *command) text(key string) (text string) {
	_ = json.Unmarshal(c.fields[key], &text) // anything else is blank
	return text
}

// object is the command's arguments, but for some.
func (c *command) object(without ...string) Object {
	arguments := Object{}
	for key, value := range c.fields {
		if key != "id" && key != "type" && !slices.Contains(without, key) {
			var decoded any
			_ = json.Unmarshal(value, &decoded) // it was decoded once already
			arguments[key] = decoded
		}
	}
	return arguments
}

// row is an empty object if there is none.
func (h *Home) row(registry, key, id string) Object {
	for _, row := range h.registries[registry] {
		if row[key] == id {
			return row
		}
	}
	return Object{}
}

func (h *Home) dropRow(registry, key, id string) {
	h.registries[registry] = slices.DeleteFunc(h.registries[registry], func(row Object) bool { return row[key] == id })
}

var helperDomains = strings.Fields("counter input_boolean input_button input_datetime input_number input_select input_text schedule timer")

// runRegistries edits the registries and the helpers. It checks nothing.
func (h *Home) runRegistries(c *command) (result any, known bool) {
	subject, verb, _ := strings.Cut(strings.TrimPrefix(c.Type, "config/"), "/")
	registry := strings.TrimSuffix(subject, "_registry")
	isHelper, key, id := slices.Contains(helperDomains, registry), registry+"_id", c.text(registry+"_id")
	if isHelper || registry == "device" {
		key = "id"
	}
	switch {
	case c.Type == "config/entity_registry/update" && h.entities[c.Entity] != nil:
		h.updateEntry(*h.entities[c.Entity], c)
		return nil, true
	case !isHelper && !slices.Contains([]string{"area", "floor", "label", "device"}, registry):
		return nil, false
	case verb == "list":
		return append([]Object{}, h.registries[registry]...), true
	case verb == "create":
		for id = cmp.Or(slug(c.text("name")), "unnamed"); len(h.row(registry, key, id)) > 0; {
			id += "_2"
		}
		h.registries[registry] = append(h.registries[registry], Object{key: id})
	case verb == "delete":
		h.dropRow(registry, key, id)
	case isHelper:
		maps.DeleteFunc(h.row(registry, key, id), func(field string, _ any) bool { return field != key })
	}
	row := h.row(registry, key, id)
	maps.Copy(row, c.object(registry+"_id"))
	h.fire(registry+"_registry_updated", Object{})
	switch e := h.byUniqueID(registry, id); {
	case !isHelper:
	case verb == "delete" && e != nil:
		h.remove(e.ID)
	case e != nil:
		e.Name = c.text("name")
		h.put(*e)
	case verb == "create":
		h.put(Entity{ID: h.freeID(registry, id), Name: c.text("name"), State: "off", Entry: Object{"platform": registry, "unique_id": id}})
	}
	return row, true
}

func (h *Home) updateEntry(e Entity, c *command) {
	changes := c.object("entity_id", "new_entity_id")
	changes["id"] = e.entry(false)["id"]
	for key, value := range e.Entry {
		if _, changed := changes[key]; !changed {
			changes[key] = value
		}
	}
	if e.Entry = changes; c.text("new_entity_id") != "" {
		h.remove(e.ID)
		e.ID = c.text("new_entity_id")
	}
	h.put(e)
}
