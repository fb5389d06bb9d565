package grant

import (
	"encoding/json"
	"slices"
	"strings"
)

// Limits narrows a grant. The zero value narrows nothing.
type Limits struct {
	// Families lists the tool families that the client may use. Empty means all.
	Families []string `json:"families,omitempty"`

	// If any of these three is set, the client sees only what is in one of them.
	// They hold registry ids, so that a rename changes nothing.
	Areas    []string `json:"areas,omitempty"`
	Labels   []string `json:"labels,omitempty"`
	Entities []string `json:"entities,omitempty"`
	// AsTyped marks those three as names or entity ids, given with no home at hand to look them up in.
	AsTyped bool `json:"as_typed,omitempty"`

	// NoEditing keeps a client that controls devices from changing automations and other configs.
	NoEditing bool `json:"no_editing,omitempty"`

	// Waived lists the entities that this client may unlock, open or use without the owner's approval.
	Waived []string `json:"waived,omitempty"`
	// RateLimit, if set, replaces the server's calls a minute. 0 is no limit.
	RateLimit *int `json:"rate_limit,omitempty"`

	// HomeRules is kept by the database, on every grant while the owner's rules
	// forbid anything. A build that knows no rules then refuses the grant.
	HomeRules bool `json:"home_rules,omitempty"`
	// Unknown is set when a newer build stored a limit that this one cannot enforce.
	Unknown bool `json:"-"`
}

// Confined reports whether the client sees only some areas, labels or entities.
func (l Limits) Confined() bool { return len(l.Areas)+len(l.Labels)+len(l.Entities) > 0 }

// AllowsFamily reports whether the client may use a family of tools.
func (l Limits) AllowsFamily(name string) bool {
	return len(l.Families) == 0 || slices.Contains(l.Families, name)
}

// Encode is the stored form.
func (l Limits) Encode() string {
	text, _ := json.Marshal(l) // it holds nothing that could fail
	return string(text)
}

// DecodeLimits reads the stored form.
func DecodeLimits(text string) (l Limits) {
	if text == "{}" {
		return l
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	l.Unknown = decoder.Decode(&l) != nil
	return l
}
