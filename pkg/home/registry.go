package home

import (
	"cmp"
	"time"
)

// Config is Core's general configuration.
type Config struct {
	Name         string            `json:"location_name"`
	Version      string            `json:"version"`
	TimeZone     string            `json:"time_zone"`
	Language     string            `json:"language"`
	Currency     string            `json:"currency"`
	Units        map[string]string `json:"unit_system"`
	State        string            `json:"state"`
	InternalURL  string            `json:"internal_url"`
	ExternalURL  string            `json:"external_url"`
	RecoveryMode bool              `json:"recovery_mode"`
	SafeMode     bool              `json:"safe_mode"`

	location *time.Location
}

// Place is what floors, areas and labels have in common.
type Place struct {
	ID      string
	Name    string   `json:"name"`
	Aliases []string `json:"aliases"`
}

// Floor groups areas.
type Floor struct{ Place }

// Label tags entities, devices and areas.
type Label struct{ Place }

// Area is a room or a part of the grounds.
type Area struct {
	Place
	FloorID string   `json:"floor_id"`
	Labels  []string `json:"labels"`
}

// Device is an entry of the device registry.
type Device struct {
	ID           string   `json:"id"`
	GivenName    Text     `json:"name"`
	OwnersName   Text     `json:"name_by_user"`
	AreaID       string   `json:"area_id"`
	ParentID     string   `json:"parent_device_id"`
	Manufacturer Text     `json:"manufacturer"`
	Model        Text     `json:"model"`
	Firmware     Text     `json:"sw_version"`
	Labels       []string `json:"labels"`
	DisabledBy   string   `json:"disabled_by"`
}

// Name is the name that Home Assistant shows.
func (d *Device) Name() string { return string(cmp.Or(d.OwnersName, d.GivenName)) }

// Entry is an entry of the entity registry.
type Entry struct {
	ID            string   `json:"id"`
	EntityID      string   `json:"entity_id"`
	UniqueID      Text     `json:"unique_id"`
	ConfigEntryID string   `json:"config_entry_id"`
	Platform      string   `json:"platform"`
	DeviceID      string   `json:"device_id"`
	AreaID        string   `json:"area_id"`
	Labels        []string `json:"labels"`
	Category      string   `json:"entity_category"`
	HiddenBy      string   `json:"hidden_by"`
	DisabledBy    string   `json:"disabled_by"`
	OwnersName    Text     `json:"name"`
	OriginalName  Text     `json:"original_name"`
	Options       struct {
		SwitchAsX *SwitchAsX `json:"switch_as_x"`
		Vacuum    *struct {
			// Segments has the vacuum's own ids for each area that the owner has mapped.
			Segments map[string][]Text `json:"area_mapping"`
		} `json:"vacuum"`
		Assist struct {
			Exposed bool `json:"should_expose"`
		} `json:"conversation"`
	} `json:"options"`

	// Only get_entries has these.
	Aliases             []string `json:"aliases"`
	DeviceClass         Text     `json:"device_class"`
	OriginalDeviceClass Text     `json:"original_device_class"`
}

// SwitchAsX marks an entity that is a switch shown as something else.
type SwitchAsX struct {
	Source string `json:"entity_id"`
	Invert bool   `json:"invert"`
}

// Integration is a config entry.
type Integration struct {
	ID         string `json:"entry_id"`
	Domain     string `json:"domain"`
	Title      Text   `json:"title"`
	State      string `json:"state"`
	Source     string `json:"source"`
	DisabledBy string `json:"disabled_by"`
	Reason     Text   `json:"reason"`
}

// Service is what Core says of one service.
type Service struct {
	Fields []ServiceField
	// Features lists feature masks, of which an entity must support one. Empty means any entity will do.
	Features []int
	// Responds is set if it can give data back, and OnlyResponds if it does nothing else.
	Responds, OnlyResponds bool
}

// ServiceField is one key of a service's data.
type ServiceField struct {
	Name     string
	Required bool
	Features []int // as in Service
}

// Part is one piece of Core's data, loaded and refused on its own.
type Part int

// The parts.
const (
	PartConfig Part = iota
	PartServices
	PartIntegrations
	PartEntries
	PartDevices
	PartAreas
	PartFloors
	PartLabels
	PartExposure
	partCount
)

// registries is everything but states. A published value is never modified.
type registries struct {
	config       Config
	services     map[string]map[string]*Service
	integrations []*Integration
	entries      map[string]*Entry
	devices      map[string]*Device
	areas        map[string]*Area
	floors       map[string]*Floor
	labels       map[string]*Label
	exposed      map[string]bool // to Assist; it is read only for entities that have no entry
	refused      [partCount]error
}
