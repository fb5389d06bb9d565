package simhome

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
)

const (
	statesTopic = "states"
	userID      = "hearthgate"
)

type command struct {
	ID        int      `json:"id"`
	Type      string   `json:"type"`
	EventType string   `json:"event_type"`
	Entity    string   `json:"entity_id"`
	Entities  []string `json:"entity_ids"`
	Domain    string   `json:"domain"`
	Service   string   `json:"service"`
	Data      Object   `json:"service_data"`
	Target    struct {
		Entities []string `json:"entity_id"`
	} `json:"target"`

	fields  map[string]json.RawMessage
	context string
}

func (c *command) UnmarshalJSON(text []byte) error {
	type known command
	return errors.Join(json.Unmarshal(text, (*known)(c)), json.Unmarshal(text, &c.fields))
}

type refusal struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (h *Home) handle(s *socket, c *command) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if c.ID <= s.lastID {
		s.reply(c, nil, &refusal{"id_reuse", "Identifier values have to increase."})
		return
	}
	s.lastID = c.ID
	if c.Type == "ping" {
		s.send(Object{"id": c.ID, "type": "pong"})
		return
	}
	h.commands++
	h.heard[c.Type] = true
	if slices.Contains(h.faults.Refuse, c.Type) {
		s.reply(c, nil, &refusal{"unauthorized", "Unauthorized"})
		return
	}

	result, refused := h.run(s, c)
	switch {
	case slices.Contains(h.faults.CloseOn, c.Type):
		s.close()
	case !slices.Contains(h.faults.Unanswered, c.Type):
		s.reply(c, result, refused)
	}
	for _, event := range h.answers[c.Type].events {
		s.send(Object{"id": c.ID, "type": "event", "event": event})
	}
	if c.Type == "subscribe_entities" {
		s.send(Object{"id": c.ID, "type": "event", "event": Object{"a": h.snapshot()}})
	}
}

func (h *Home) run(s *socket, c *command) (any, *refusal) {
	if fixed, has := h.answers[c.Type]; has {
		return fixed.result, nil
	}
	switch c.Type {
	case "supported_features":
		s.coalesce.Store(true)
	case "subscribe_events":
		s.topics[c.ID] = c.EventType
	case "subscribe_entities":
		s.topics[c.ID] = statesTopic
	case "config_entries/subscribe", "unsubscribe_events":
	case "get_config":
		return h.config(), nil
	case "get_services":
		return h.describeServices(), nil
	case "call_service":
		return h.callService(c)
	case "automation/config", "script/config":
		if e := h.entities[c.Entity]; e != nil && e.Config != "" {
			return Object{"config": json.RawMessage(e.Config)}, nil
		}
		return nil, &refusal{"not_found", "Entity not found"}
	case "config_entries/get":
		return []Object{{"entry_id": "demo", "domain": "demo", "title": "Simulated home", "state": "loaded", "source": "user"}}, nil
	case "config/entity_registry/list":
		entries := make([]Object, 0, len(h.entities))
		for _, e := range h.entities {
			entries = append(entries, e.entry(false))
		}
		return entries, nil
	case "config/entity_registry/get_entries":
		entries := Object{}
		for _, id := range c.Entities {
			if entries[id] = nil; h.entities[id] != nil {
				entries[id] = h.entities[id].entry(true)
			}
		}
		return entries, nil
	default:
		if result, refused, known := h.runFrontend(c); known {
			return result, refused
		}
		if result, known := h.runRegistries(c); known {
			return result, nil
		}
		if result, known := h.runRecorder(c); known {
			return result, nil
		}
		return nil, &refusal{"unknown_command", "Unknown command."}
	}
	return nil, nil
}

func (h *Home) config() Object {
	return Object{
		"location_name": "Demo Home", "version": version, "time_zone": "Europe/Paris", "language": "en",
		"state": cmp.Or(h.faults.State, "RUNNING"), "recovery_mode": h.faults.Recovery,
		"unit_system": Object{"temperature": "°C", "length": "km", "mass": "g", "volume": "L"},
	}
}

func (h *Home) snapshot() Object {
	states := make(Object, len(h.entities))
	for id, e := range h.entities {
		if !slices.Contains(h.faults.Unloaded, id) {
			states[id] = e.compressed()
		}
	}
	return states
}

func (h *Home) fire(eventType string, data Object) {
	h.publish(eventType, Object{"event_type": eventType, "data": data})
}

func (h *Home) publish(topic string, event Object) {
	for s := range h.sockets {
		for id, subscribed := range s.topics {
			if subscribed == topic {
				s.send(Object{"id": id, "type": "event", "event": event})
			}
		}
	}
}
