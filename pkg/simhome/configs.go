package simhome

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// serveConfig reads, saves and deletes an automation, a script or a scene. Automations are kept, and never run.
func (h *Home) serveConfig(w http.ResponseWriter, request *http.Request, domain, key string) {
	body, _ := io.ReadAll(request.Body)
	h.mu.Lock()
	defer h.mu.Unlock()
	e := h.byUniqueID(domain, key)
	switch {
	case request.Method == http.MethodPost:
		h.saveConfig(e, domain, key, body)
	case e == nil || e.Config == "":
		http.NotFound(w, request)
		return
	case request.Method == http.MethodGet:
		_, _ = io.WriteString(w, e.Config)
		return
	default:
		h.remove(e.ID)
		h.fire("service_removed", Object{})
	}
	_ = json.NewEncoder(w).Encode(Object{"result": "ok"})
}

func (h *Home) byUniqueID(domain, key string) *Entity {
	for id, e := range h.entities {
		if strings.HasPrefix(id, domain+".") && e.Entry["unique_id"] == key {
			return e
		}
	}
	return nil
}

func (h *Home) saveConfig(old *Entity, domain, key string, config []byte) {
	var about struct {
		Alias, Name string
		Entities    Object
	}
	_ = json.Unmarshal(config, &about) // it has what it has
	name := cmp.Or(about.Alias, about.Name, key)
	e := Entity{State: map[string]string{"automation": "on", "script": "off", "scene": "unknown"}[domain]}
	if old != nil {
		e = *old
	} else {
		e.ID = h.freeID(domain, map[bool]string{true: key, false: name}[domain == "script"])
		e.Entry = Object{"platform": strings.Replace(domain, "scene", "homeassistant", 1), "unique_id": key}
	}
	if e.Name, e.Config = name, string(config); domain == "scene" {
		e.Attributes = Object{"id": key, "entity_id": slices.Sorted(maps.Keys(about.Entities))}
	}
	h.put(e)
	h.fire("service_registered", Object{})
}

func (h *Home) freeID(domain, name string) string {
	id := domain + "." + cmp.Or(slug(name), "unnamed")
	for h.entities[id] != nil {
		id += "_2"
	}
	return id
}

// runFrontend answers for dashboards, and has no blueprints, traces or custom cards.
func (h *Home) runFrontend(c *command) (result any, refused *refusal, known bool) {
	path := cmp.Or(c.text("url_path"), c.text("dashboard_id"), "lovelace")
	switch c.Type {
	case "auth/current_user":
		return Object{"id": userID, "is_admin": true}, nil, true
	case "validate_config", "blueprint/list":
		return Object{}, nil, true
	case "trace/list", "lovelace/resources":
		return []Object{}, nil, true
	case "lovelace/config":
		if h.dashboards[path] == nil {
			return nil, &refusal{"config_not_found", "No config found."}, true
		}
		return h.dashboards[path], nil, true
	case "lovelace/config/save":
		h.dashboards[path] = c.fields["config"]
	case "lovelace/config/delete":
		delete(h.dashboards, path)
	case "lovelace/dashboards/list":
		return append([]Object{}, h.registries["dashboard"]...), nil, true
	case "lovelace/dashboards/create":
		panel := c.object("allow_single_word")
		panel["id"], panel["mode"] = path, "storage"
		h.registries["dashboard"] = append(h.registries["dashboard"], panel)
	case "lovelace/dashboards/update":
		maps.Copy(h.row("dashboard", "id", path), c.object("dashboard_id"))
	case "lovelace/dashboards/delete":
		h.dropRow("dashboard", "id", path)
		delete(h.dashboards, path)
	default:
		return nil, nil, false
	}
	return nil, nil, true
}

// SetDashboard stores a dashboard's config.
func (h *Home) SetDashboard(path, config string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.dashboards[path] = json.RawMessage(config)
}

// Dashboard is a dashboard's config.
func (h *Home) Dashboard(path string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return string(h.dashboards[path])
}
