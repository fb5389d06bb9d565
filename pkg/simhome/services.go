package simhome

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// service is a simulated service: the fields that it takes, and what it does to one entity.
type service struct {
	fields string
	apply  func(h *Home, e *Entity, data Object)
}

// becomes sets a state, and copies the data into the attributes. A blank state keeps the present one.
func becomes(state, fields string) service {
	return service{fields, func(h *Home, e *Entity, data Object) {
		next := e.State
		if state != "" {
			next = state
		}
		h.set(e, next, data)
	}}
}

func toggles(on, off service) service {
	return service{on.fields, func(h *Home, e *Entity, data Object) {
		if e.State == "off" {
			on.apply(h, e, data)
		} else {
			off.apply(h, e, nil)
		}
	}}
}

func switching(on, off service) map[string]service {
	return map[string]service{"turn_on": on, "turn_off": off, "toggle": toggles(on, off)}
}

func moves(fields string, position func(*Entity, Object) any) service {
	return service{fields, func(h *Home, e *Entity, data Object) {
		to, state := position(e, data), "open"
		if to == 0.0 {
			state = "closed"
		}
		h.set(e, state, Object{"current_position": to})
	}}
}

func setsMode(fields string) service {
	return service{fields, func(h *Home, e *Entity, data Object) {
		mode, given := data["hvac_mode"].(string)
		if !given {
			mode = e.State
		}
		attributes := Object{}
		if target, ok := data["temperature"]; ok {
			attributes["temperature"] = target
		}
		h.set(e, mode, attributes)
	}}
}

var (
	lightOff = service{"transition", func(h *Home, e *Entity, _ Object) {
		h.set(e, "off", Object{"brightness": nil, "rgb_color": nil, "color_temp_kelvin": nil})
	}}
	lightOn = service{"brightness brightness_pct color_temp_kelvin rgb_color transition", func(h *Home, e *Entity, data Object) {
		look := Object{}
		if e.State == "off" {
			look["brightness"] = 255
		}
		if pct, given := data["brightness_pct"].(float64); given {
			look["brightness"] = math.RoundToEven(pct * 255 / 100)
		}
		if level, given := data["brightness"]; given {
			look["brightness"] = level
		}
		if data["rgb_color"] != nil || data["color_temp_kelvin"] != nil {
			look["rgb_color"], look["color_temp_kelvin"] = data["rgb_color"], data["color_temp_kelvin"]
		}
		if look["brightness"] == 0.0 {
			lightOff.apply(h, e, nil)
			return
		}
		h.set(e, "on", look)
	}}
)

var services = map[string]map[string]service{
	"light":               switching(lightOn, lightOff),
	"switch":              switching(becomes("on", ""), becomes("off", "")),
	"input_boolean":       switching(becomes("on", ""), becomes("off", "")),
	"automation":          switching(becomes("on", ""), becomes("off", "")),
	"fan":                 switching(becomes("on", "percentage"), becomes("off", "")),
	"lock":                {"lock": becomes("locked", ""), "unlock": becomes("unlocked", "")},
	"alarm_control_panel": {"alarm_arm_away": becomes("armed_away", ""), "alarm_arm_home": becomes("armed_home", "")},
	"cover": {
		"open_cover":         moves("", func(*Entity, Object) any { return 100.0 }),
		"close_cover":        moves("", func(*Entity, Object) any { return 0.0 }),
		"set_cover_position": moves("position", func(_ *Entity, data Object) any { return data["position"] }),
		"stop_cover":         becomes("", ""),
	},
	"climate": {
		"turn_on": becomes("heat", ""), "turn_off": becomes("off", ""),
		"set_temperature": setsMode("temperature hvac_mode"), "set_hvac_mode": setsMode("hvac_mode"),
		"set_fan_mode": becomes("", "fan_mode"), "set_preset_mode": becomes("", "preset_mode"),
	},
	"media_player": {
		"turn_on": becomes("idle", ""), "turn_off": becomes("off", ""), "volume_set": becomes("", "volume_level"),
		"media_play": becomes("playing", ""), "media_pause": becomes("paused", ""),
	},
	// A scene turns its members off, but for those that its config has as on.
	"scene": {"turn_on": {"transition", func(h *Home, e *Entity, _ Object) {
		members, _ := e.Attributes["entity_id"].([]string)
		var config struct{ Entities Object }
		_ = json.Unmarshal([]byte(e.Config), &config) // it may have none
		for _, id := range members {
			detailed, _ := config.Entities[id].(Object)
			if member := h.entities[id]; member != nil && (config.Entities[id] == "on" || detailed["state"] == "on") {
				h.set(member, "on", nil)
			} else if member != nil {
				lightOff.apply(h, member, nil)
			}
		}
		h.set(e, time.Now().UTC().Format(time.RFC3339Nano), nil)
	}}},
}

func (h *Home) describeServices() Object {
	scripts := Object{}
	for id := range h.entities {
		if name, isScript := strings.CutPrefix(id, "script."); isScript {
			scripts[name] = Object{}
		}
	}
	domains := Object{"script": scripts}
	for domain, offered := range services {
		described := Object{}
		for name, s := range offered {
			fields := Object{}
			for field := range strings.FieldsSeq(s.fields) {
				fields[field] = Object{}
			}
			described[name] = Object{"fields": fields}
		}
		domains[domain] = described
	}
	for _, service := range h.idle {
		described, _ := domains[service[0]].(Object)
		domains[service[0]] = merged(described, Object{service[1]: Object{}})
	}
	return domains
}

func merged(a, b Object) Object {
	both := Object{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

func runScript(h *Home, script *Entity, _ Object) {
	var config struct {
		Sequence []struct {
			Action string
			Target struct {
				Entity string `json:"entity_id"`
			}
			Data Object
		}
	}
	_ = json.Unmarshal([]byte(script.Config), &config) // other steps are skipped
	for _, step := range config.Sequence {
		domain, name, _ := strings.Cut(step.Action, ".")
		if s, e := services[domain][name], h.entities[step.Target.Entity]; s.apply != nil && e != nil {
			s.apply(h, e, step.Data)
		}
	}
	h.set(script, "off", Object{"last_triggered": time.Now().UTC().Format(time.RFC3339Nano)})
}

// callService skips missing and unavailable entities and still succeeds, as Core does.
func (h *Home) callService(c *command) (any, *refusal) {
	// There is no screen to show a notification on.
	if c.Domain == "persistent_notification" || slices.Contains(h.idle, [2]string{c.Domain, c.Service}) {
		return nil, nil
	}
	s, found := services[c.Domain][c.Service]
	if script := h.entities["script."+c.Service]; c.Domain == "script" && script != nil {
		s, found, c.Target.Entities = service{apply: runScript}, true, []string{script.ID}
	}
	if !found {
		return nil, &refusal{"not_found", "Service " + c.Domain + "." + c.Service + " not found."}
	}
	h.calls = append(h.calls[max(0, len(h.calls)-999):], Call{c.Domain + "." + c.Service, c.Target.Entities, c.Data})
	h.calling, c.context = c, strconv.Itoa(h.commands)
	defer func() { h.calling = nil }()
	for _, id := range c.Target.Entities {
		if e := h.entities[id]; e != nil && e.State != "unavailable" && !h.faults.Deaf {
			s.apply(h, e, c.Data)
		}
	}
	return Object{"context": Object{"id": c.context}}, nil
}
