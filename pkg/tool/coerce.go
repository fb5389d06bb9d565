package tool

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
)

// Clients send objects, lists, numbers and booleans as text, and null or "" for
// what they mean to leave out. Coercion goes by the schema, never by what a
// value looks like, so text that happens to hold JSON stays text.

// coerceArguments returns arguments that satisfy the tool's schema, or says why none can.
func (t *Tool) coerceArguments(arguments json.RawMessage) (map[string]json.RawMessage, error) {
	if isUnset(t.params, arguments) {
		arguments = json.RawMessage("{}")
	}
	return coerceFields(t.params, t.Name, "", arguments)
}

func coerce(schema *jsonschema.Schema, path string, value json.RawMessage) (json.RawMessage, error) {
	if schema.Format != "" {
		return coerceLenient(schema.Format, path, value)
	}
	switch schema.Type {
	case "object":
		if len(schema.Properties) == 0 {
			return coerceFreeObject(path, value)
		}
		fields, err := coerceFields(schema, path, path+".", value)
		if err != nil {
			return nil, err
		}
		return json.Marshal(fields)
	case "array":
		return coerceList(schema, path, value)
	case "string":
		return coerceText(schema, path, value)
	case "boolean":
		word := strings.ToLower(string(unwrap(value)))
		if word != "true" && word != "false" {
			return nil, mistyped(path, "true or false", value)
		}
		return json.RawMessage(word), nil
	default:
		return coerceNumber(schema, path, value)
	}
}

// unwrap gives what a JSON string holds, or any other value as it is.
func unwrap(value json.RawMessage) json.RawMessage {
	var text string
	if value = bytes.TrimSpace(value); len(value) > 0 && value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return json.RawMessage(strings.TrimSpace(text))
	}
	return value
}

// isUnset reports whether value is one of the ways to say "not given".
func isUnset(schema *jsonschema.Schema, value json.RawMessage) bool {
	inner := string(unwrap(value))
	if schema.Type == "string" {
		return inner == "" || string(bytes.TrimSpace(value)) == "null"
	}
	return inner == "" || inner == "null"
}

// isHollow reports whether value is an empty list, or an empty object where the schema has fields to fill.
func isHollow(schema *jsonschema.Schema, value json.RawMessage) bool {
	var compact bytes.Buffer
	if schema.Type != "array" && len(schema.Properties) == 0 || json.Compact(&compact, unwrap(value)) != nil {
		return false
	}
	return compact.String() == "[]" || compact.String() == "{}"
}

func mistyped(path, wanted string, value json.RawMessage) error {
	return fault.Invalid("%s must be %s, not %s.", path, wanted, fault.Quote(string(unwrap(value))))
}

func coerceFreeObject(path string, value json.RawMessage) (json.RawMessage, error) {
	object := unwrap(value)
	if !bytes.HasPrefix(object, []byte("{")) || !json.Valid(object) {
		return nil, mistyped(path, "a JSON object", value)
	}
	return object, nil
}

func coerceLenient(format, path string, value json.RawMessage) (json.RawMessage, error) {
	n, err := haconfig.Parse(value)
	if err == nil && format == "config" && n.Is(haconfig.Text) {
		n, err = haconfig.ParseYAML(n.Value)
	}
	if err != nil {
		return nil, fault.Invalid("%s cannot be read as JSON or YAML: %s.", path, fault.Shorten(err.Error(), 200))
	}
	if format == "config" {
		if n.Is(haconfig.List) && len(n.Items) == 1 {
			n = n.Items[0] // as it stands in a file
		}
		if !n.Is(haconfig.Map) {
			return nil, mistyped(path, "one object, as JSON or YAML", value)
		}
	}
	return n.JSON(), nil
}

func coerceFields(schema *jsonschema.Schema, owner, prefix string, value json.RawMessage) (map[string]json.RawMessage, error) {
	var given map[string]json.RawMessage
	if json.Unmarshal(unwrap(value), &given) != nil {
		if prefix == "" {
			owner = "The arguments"
		}
		return nil, mistyped(owner, "a JSON object", value)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if schema.Properties[name] == nil {
			return nil, action.UnknownName(owner+" has no argument", name, schema.PropertyOrder)
		}
	}

	fields := make(map[string]json.RawMessage, len(given))
	for _, name := range schema.PropertyOrder {
		property, required := schema.Properties[name], slices.Contains(schema.Required, name)
		switch {
		case property.Format == "value" && given[name] != nil, !isUnset(property, given[name]) && !isHollow(property, given[name]):
			clean, err := coerce(property, prefix+name, given[name])
			if err != nil {
				return nil, err
			}
			fields[name] = clean
		case required:
			return nil, fault.Invalid("%s%s is required, and cannot be blank.", prefix, name)
		case property.Default != nil:
			fields[name] = property.Default
		}
	}
	return fields, nil
}

func coerceList(schema *jsonschema.Schema, path string, value json.RawMessage) (json.RawMessage, error) {
	var items []json.RawMessage
	switch inner := unwrap(value); {
	case json.Unmarshal(inner, &items) == nil:
	case schema.Items.Type != "string" && json.Unmarshal(slices.Concat([]byte("["), inner, []byte("]")), &items) == nil: // "255, 0, 0"
	case bytes.HasPrefix(inner, []byte("[")):
		return nil, mistyped(path, "a JSON list", value)
	default:
		items = []json.RawMessage{value}
	}
	if err := checkLength(path, "items", len(items), schema.MinItems, schema.MaxItems); err != nil {
		return nil, err
	}
	for i, item := range items {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		if isUnset(schema.Items, item) {
			return nil, fault.Invalid("%s cannot be blank.", itemPath)
		}
		var err error
		if items[i], err = coerce(schema.Items, itemPath, item); err != nil {
			return nil, err
		}
	}
	return json.Marshal(items)
}

func coerceText(schema *jsonschema.Schema, path string, value json.RawMessage) (json.RawMessage, error) {
	value = bytes.TrimSpace(value)
	if value[0] == '{' || value[0] == '[' {
		return nil, mistyped(path, "text", value)
	}
	text := string(value) // a bare number or boolean keeps its spelling
	if value[0] == '"' {
		if err := json.Unmarshal(value, &text); err != nil {
			return nil, mistyped(path, "text", value)
		}
	}
	if len(schema.Enum) > 0 {
		choices := make([]string, len(schema.Enum))
		for i, choice := range schema.Enum {
			choices[i] = fmt.Sprint(choice)
			if strings.EqualFold(choices[i], strings.TrimSpace(text)) {
				return json.Marshal(choice)
			}
		}
		return nil, mistyped(path, "one of "+fault.List(choices), value)
	}
	if err := checkLength(path, "characters", utf8.RuneCountInString(text), schema.MinLength, schema.MaxLength); err != nil {
		return nil, err
	}
	return json.Marshal(text)
}

func checkLength(path, unit string, length int, least, most *int) error {
	switch {
	case least != nil && length < *least:
		return fault.Invalid("%s needs at least %d %s, and has %d.", path, *least, unit, length)
	case most != nil && length > *most:
		return fault.Invalid("%s takes at most %d %s, and has %d.", path, *most, unit, length)
	}
	return nil
}

func coerceNumber(schema *jsonschema.Schema, path string, value json.RawMessage) (json.RawMessage, error) {
	const largestExact = 1 << 53
	number, err := strconv.ParseFloat(string(unwrap(value)), 64)
	switch {
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0):
		return nil, mistyped(path, "a number", value)
	case schema.Type == "integer" && (number != math.Trunc(number) || math.Abs(number) > largestExact):
		return nil, mistyped(path, "a whole number", value)
	case schema.Minimum != nil && number < *schema.Minimum, schema.Maximum != nil && number > *schema.Maximum:
		return nil, mistyped(path, describeRange(schema), value)
	}
	return strconv.AppendFloat(nil, number, 'f', -1, 64), nil
}

func describeRange(schema *jsonschema.Schema) string {
	switch {
	case schema.Maximum == nil:
		return fmt.Sprintf("at least %v", *schema.Minimum)
	case schema.Minimum == nil:
		return fmt.Sprintf("at most %v", *schema.Maximum)
	}
	return fmt.Sprintf("from %v to %v", *schema.Minimum, *schema.Maximum)
}
