// Package edit changes Home Assistant's configuration so that nothing is lost.
//
// Whatever can be edited is a document: an automation, a dashboard, a helper, an area, an
// entity's settings. Each kind lies on a shelf, which only reads and writes it. A change is a list of
// steps, each with one document before and after, and all changes go one way:
//
//	check → judge → confirm → approve → journal → snapshot → write → read back → see it loaded
//
// An undo is the same steps with before and after swapped.
package edit

import (
	"context"
	"database/sql"
	"encoding/hex"
	"log/slog"
	"slices"
	"time"

	"hearthgate/pkg/edit/tree"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/store"
	"hearthgate/pkg/tool"
)

// Node is a document, or a part of one.
type Node = haconfig.Node

// Kind is a kind of document. Snapshots store these spellings.
type Kind string

// The kinds, besides those in Helpers.
const (
	Automation Kind = "automation"
	Script     Kind = "script"
	Scene      Kind = "scene"
	Dashboard  Kind = "dashboard"
	// Panel is a dashboard's title, icon and place in the sidebar.
	Panel    Kind = "panel"
	Card     Kind = "card"
	Energy   Kind = "energy"
	Group    Kind = "group"
	Template Kind = "template"
	Entity   Kind = "entity"
	Device   Kind = "device"
	Area     Kind = "area"
	Floor    Kind = "floor"
	Label    Kind = "label"
	// Presets is the named temperatures.
	Presets Kind = "presets"
	// Watering is the irrigation schedule.
	Watering Kind = "watering"
)

// Helpers lists the kinds of helper that Core keeps in a list of their own. Each is also a domain.
var Helpers = []Kind{"input_boolean", "input_button", "input_datetime", "input_number", "input_select", "input_text", "counter", "timer", "schedule"}

func (k Kind) inFile() bool { return k == Automation || k == Script || k == Scene }

func (k Kind) byFlow() bool { return k == Group || k == Template }

func (k Kind) isHelper() bool { return k.byFlow() || slices.Contains(Helpers, k) }

func (k Kind) isPlace() bool { return k == Area || k == Floor || k == Label }

// byField is true of settings, of which a change and its undo touch only the fields that differ.
func (k Kind) byField() bool { return k.isPlace() || k == Entity || k == Device || k == Panel }

// isVerbatim is true of what Core stores as it is sent.
func (k Kind) isVerbatim() bool { return k.inFile() || k == Dashboard || k == Card }

// Ref names a document.
type Ref struct {
	Kind Kind `json:"kind"`
	// Key is Core's id for it, which no rename changes. It is blank until Core has given a new document one.
	Key string `json:"key"`
}

// Step is the change of one document.
type Step struct {
	Ref
	// Name is what people call it.
	Name string `json:"name"`
	// EntityKey is the home.Entity.Key of its entity, if it has one.
	EntityKey string `json:"entity,omitempty"`
	// Before is nil for a document that is created, and After for one that is deleted.
	Before *Node `json:"before"`
	After  *Node `json:"after"`
	// Settings is the Entity document of an entity that goes with its document. For a new document it may have just some fields.
	Settings *Node `json:"settings,omitempty"`
	// Follows marks a step that only follows an entity to its new id.
	Follows bool `json:"follows,omitempty"`
	// Hidden says which members of a group were hidden before, by their keys. Core hides and shows them with the group.
	Hidden map[string]bool `json:"hidden,omitempty"`

	// rehide is the Hidden that an undo is to bring back.
	rehide map[string]bool
}

func (s *Step) changes(field string) bool { return !tree.Same(s.Before.Get(field), s.After.Get(field)) }

// changed is the fields of After that differ, with null for those that it lacks.
func (s *Step) changed() *Node {
	fields := &Node{Kind: haconfig.Map}
	for _, key := range s.After.Over(s.Before).Keys {
		if value := s.After.Get(key); s.changes(key) {
			fields = fields.With(key, orNull(value))
		}
	}
	return fields
}

func (s *Step) renames() bool {
	return s.Kind == Entity && s.Before != nil && s.After != nil && s.changes("entity_id")
}

func orNull(n *Node) *Node {
	if n == nil {
		return &Node{}
	}
	return n
}

// Parts is what an Editor works with.
type Parts struct {
	Core   *hass.Client
	Mirror *home.Mirror
	Rules  *guard.Rulebook
	DB     *sql.DB
	Vault  *store.Vault
	Log    *slog.Logger
}

// Timing bounds an edit.
type Timing struct {
	Read  time.Duration // for what it is checked and judged by
	Write time.Duration // for Core to take one document
	Load  time.Duration // for Core to load them all
}

// Editor edits one home.
type Editor struct {
	Timing  Timing
	History *History
	Cards   *CardList
	// JudgeWatering says what the owner must approve of a change of that kind, whether it is an edit or an undo.
	JudgeWatering func(context.Context, *tool.Call, Step) ([]guard.Concern, error)

	core    core
	mirror  *home.Mirror
	rules   *guard.Rulebook
	vault   *store.Vault
	log     *slog.Logger
	library *haconfig.Library
	shelves map[Kind]shelf
}

// New makes an editor.
func New(ctx context.Context, parts Parts) (*Editor, error) {
	c := core{parts.Core}
	e := &Editor{
		Timing:  Timing{Read: 10 * time.Second, Write: 10 * time.Second, Load: 8 * time.Second},
		History: &History{db: parts.DB, vault: parts.Vault}, Cards: &CardList{db: parts.DB, core: c},
		core: c, mirror: parts.Mirror, rules: parts.Rules, vault: parts.Vault, log: parts.Log, library: haconfig.NewLibrary(parts.Core),
		shelves: map[Kind]shelf{
			Dashboard: dashboards{c}, Panel: panels{c}, Card: cards{c}, Energy: energy{c}, Entity: entities{c, parts.Mirror}, Device: devices{c, parts.Mirror},
			Presets: own{parts.DB, Presets}, Watering: own{parts.DB, Watering},
		},
	}
	for _, kind := range []Kind{Automation, Script, Scene} {
		e.shelves[kind] = file{c, kind}
	}
	for _, kind := range []Kind{Area, Floor, Label} {
		e.shelves[kind] = collection{c, "config/" + string(kind) + "_registry", string(kind) + "_id", true}
	}
	for _, kind := range Helpers {
		e.shelves[kind] = collection{c, string(kind), string(kind) + "_id", false}
	}
	e.shelves[Group], e.shelves[Template] = flows{c, Group}, flows{c, Template}
	return e, e.Cards.load(ctx)
}

// Hash is what a client passes back to say which version it edited.
func (e *Editor) Hash(config *Node) string {
	if config == nil {
		return ""
	}
	return hex.EncodeToString(e.vault.Hash(config.JSON())[:6])
}
