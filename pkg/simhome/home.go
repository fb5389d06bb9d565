// Package simhome is a small simulated Home Assistant, for the demo and for tests
// of faults and scale. It speaks just enough of Core's WebSocket API for the
// everyday tools and for editing, and answers the rest as Core does for a missing integration.
// It proves nothing about Core: e2e does that.
package simhome

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// Object is a JSON object.
type Object = map[string]any

// Entity is a simulated entity with its registry entry.
type Entity struct {
	ID         string
	Name       string
	State      string
	Attributes Object
	Area       string
	Device     string
	Aliases    []any
	Labels     []string
	// Entry adds to, or replaces, fields of the registry entry.
	Entry Object
	// Config is an automation's, a script's or a scene's, as JSON. Only a script's plain top-level calls are run.
	Config string

	changed, updated float64
	past             []change
}

// Call is a service call that the home received.
type Call struct {
	Service  string
	Entities []string
	Data     Object
}

// Home is the simulated home. It is safe for concurrent use.
type Home struct {
	mu         sync.Mutex
	entities   map[string]*Entity
	registries map[string][]Object // of areas, floors, labels, devices, dashboards and each kind of helper
	dashboards map[string]json.RawMessage
	sockets    map[*socket]struct{}
	faults     Faults
	resumed    chan struct{} // non-nil while stalled
	calls      []Call
	commands   int
	heard      map[string]bool
	calling    *command // while its service runs
	answers    map[string]answer
	idle       [][2]string // services that do nothing
}

// New makes the demo's home, and adds generated rooms until it has at least size entities.
func New(size int) *Home {
	h := &Home{entities: map[string]*Entity{}, registries: map[string][]Object{}, dashboards: map[string]json.RawMessage{}, sockets: map[*socket]struct{}{}, heard: map[string]bool{}}
	h.answers = usualAnswers()
	h.furnish()
	h.grow(size)
	return h
}

// Size is the number of entities.
func (h *Home) Size() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.entities)
}

// Put adds or replaces an entity.
func (h *Home) Put(e Entity) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.put(e)
}

func (h *Home) put(e Entity) {
	e.Attributes = maps.Clone(e.Attributes)
	if e.Attributes == nil {
		e.Attributes = Object{}
	}
	if domain, key, _ := strings.Cut(e.ID, "."); e.Config != "" && e.Entry == nil {
		e.Entry = Object{"platform": domain, "unique_id": key}
	}
	ownersName, _ := e.Entry["name"].(string)
	e.Attributes["friendly_name"] = cmp.Or(ownersName, e.Name)
	e.changed = now()
	e.updated = e.changed
	h.entities[e.ID] = &e
	h.record(&e)
	h.fire("entity_registry_updated", Object{"entity_id": e.ID})
	h.publish(statesTopic, Object{"a": Object{e.ID: e.compressed()}})
}

// Remove deletes an entity.
func (h *Home) Remove(id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.remove(id)
}

func (h *Home) remove(id string) {
	delete(h.entities, id)
	h.fire("entity_registry_updated", Object{"entity_id": id})
	h.publish(statesTopic, Object{"r": []string{id}})
}

// Register adds a row to the area, floor, label or device registry.
func (h *Home) Register(registry string, row Object) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.registries[registry] = append(h.registries[registry], row)
	h.fire(registry+"_registry_updated", Object{})
}

// Set changes an entity's state, and the attributes given. A nil value removes one.
func (h *Home) Set(id, state string, attributes Object) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.set(h.entities[id], state, attributes)
}

// Get returns a copy of an entity.
func (h *Home) Get(id string) Entity {
	h.mu.Lock()
	defer h.mu.Unlock()
	e := *h.entities[id]
	e.Attributes = maps.Clone(e.Attributes)
	return e
}

// Calls returns the service calls so far, up to the last thousand.
func (h *Home) Calls() []Call {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.calls)
}

// Commands counts the commands so far, pings aside.
func (h *Home) Commands() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.commands
}

// HasHeard is true once a command of a type has come.
func (h *Home) HasHeard(commandType string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.heard[commandType]
}

func (h *Home) set(e *Entity, state string, attributes Object) {
	added, removed := Object{}, []string{}
	for key, value := range attributes {
		if value == nil {
			delete(e.Attributes, key)
			removed = append(removed, key)
		} else {
			e.Attributes[key], added[key] = value, value
		}
	}
	e.updated = now()
	plus := Object{"a": added, "lu": e.updated}
	if state != e.State {
		e.State, e.changed = state, e.updated
		plus = Object{"a": added, "s": state, "lc": e.changed}
		h.record(e)
	}
	h.publish(statesTopic, Object{"c": Object{e.ID: Object{"+": plus, "-": Object{"a": removed}}}})
}

func (e *Entity) compressed() Object {
	return Object{"s": e.State, "a": e.Attributes, "c": "0", "lc": e.changed, "lu": e.updated}
}

func (e *Entity) entry(extended bool) Object {
	entry := Object{
		"id": "id-" + e.ID, "entity_id": e.ID, "platform": "demo", "original_name": e.Name,
		"area_id": orNull(e.Area), "device_id": orNull(e.Device), "labels": e.Labels,
	}
	if extended {
		entry["aliases"] = e.Aliases
	}
	maps.Copy(entry, e.Entry)
	return entry
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func now() float64 { return float64(time.Now().UnixMicro()) / 1e6 }
