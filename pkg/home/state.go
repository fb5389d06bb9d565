package home

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
	"unique"
)

// The two states that any entity can have.
const (
	Unavailable = "unavailable"
	Unknown     = "unknown"
)

// State is an entity's state at one moment. It never changes.
type State struct {
	Value      string
	attributes []attribute // sorted by key; far smaller than a map
	changed    float64     // seconds, as Core sends them
	updated    float64
}

// attribute keeps Core's JSON text, so numbers pass through unrounded.
type attribute struct {
	key   string
	value string
}

// LastChanged is when Value last changed.
func (s *State) LastChanged() time.Time { return fromSeconds(s.changed) }

// LastUpdated is when Value or an attribute last changed.
func (s *State) LastUpdated() time.Time { return fromSeconds(s.updated) }

func fromSeconds(seconds float64) time.Time { return time.UnixMicro(int64(seconds * 1e6)) }

// Attributes yields each attribute's key and JSON text, in key order.
func (s *State) Attributes() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, a := range s.attributes {
			if !yield(a.key, a.value) {
				return
			}
		}
	}
}

// JSON is an attribute's JSON text, or "" if it is absent or null. Like the
// other attribute readers it may be called on a nil State.
func (s *State) JSON(key string) string {
	if s == nil {
		return ""
	}
	i, found := slices.BinarySearchFunc(s.attributes, key, func(a attribute, key string) int { return cmp.Compare(a.key, key) })
	if !found || s.attributes[i].value == "null" {
		return ""
	}
	return s.attributes[i].value
}

// Text is an attribute as text, or "".
func (s *State) Text(key string) string { return textOf(s.JSON(key)) }

// Number is a numeric attribute.
func (s *State) Number(key string) (float64, bool) {
	number, err := strconv.ParseFloat(s.Text(key), 64)
	return number, err == nil
}

// Texts is a list attribute with each item as text, or nil.
func (s *State) Texts(key string) []string {
	var items []Text
	if list := s.JSON(key); list == "" || json.Unmarshal([]byte(list), &items) != nil {
		return nil
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return texts
}

// Supports reports whether supported_features has all the bits of mask.
func (s *State) Supports(mask int) bool {
	features, _ := s.Number("supported_features")
	return int(features)&mask == mask
}

// isPlaceholder is true of what Core shows for an entity that is registered but not loaded.
func (s *State) isPlaceholder() bool { return s.Value == Unavailable && s.JSON("restored") == "true" }

// Text is a string that integrations sometimes fill with a number or null. One
// such value must not make a whole registry unreadable.
type Text string

// UnmarshalJSON accepts any JSON value.
func (t *Text) UnmarshalJSON(data []byte) error {
	*t = Text(textOf(string(data)))
	return nil
}

func textOf(value string) string {
	switch {
	case value == "null":
		return ""
	case !strings.HasPrefix(value, `"`):
		return value
	case !strings.Contains(value, `\`):
		return value[1 : len(value)-1]
	}
	var text string
	_ = json.Unmarshal([]byte(value), &text) // it was decoded once already
	return text
}

// jsonText is a value as Core wrote it.
type jsonText string

func (t *jsonText) UnmarshalJSON(data []byte) error {
	*t = jsonText(bytes.TrimSpace(data))
	return nil
}

// wireState is a whole state, or the added half of a diff, from subscribe_entities.
type wireState struct {
	Value      *Text               `json:"s"`
	Attributes map[string]jsonText `json:"a"`
	Changed    float64             `json:"lc"`
	Updated    float64             `json:"lu"`
}

// merged returns s with a diff applied.
func (s *State) merged(added wireState, removed []string) *State {
	next := *s
	if added.Value != nil {
		next.Value = string(*added.Value)
	}
	if added.Changed != 0 {
		next.changed, next.updated = added.Changed, added.Changed
	}
	if added.Updated != 0 {
		next.updated = added.Updated
	}
	if len(added.Attributes) == 0 && len(removed) == 0 {
		return &next
	}

	next.attributes = make([]attribute, 0, max(len(s.attributes), len(added.Attributes)))
	for _, a := range s.attributes {
		if _, replaced := added.Attributes[a.key]; !replaced && !slices.Contains(removed, a.key) {
			next.attributes = append(next.attributes, a)
		}
	}
	for key, value := range added.Attributes {
		next.attributes = append(next.attributes, attribute{unique.Make(key).Value(), cmp.Or(string(value), "null")})
	}
	slices.SortFunc(next.attributes, func(a, b attribute) int { return cmp.Compare(a.key, b.key) })
	return &next
}
