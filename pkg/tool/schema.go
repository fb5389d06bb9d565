package tool

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"hearthgate/pkg/haconfig"
)

// ID is an argument that is a lower-case identifier, such as a domain. Stray case and spaces are dropped.
type ID string

// UnmarshalText normalises the identifier.
func (id *ID) UnmarshalText(text []byte) error {
	*id = ID(strings.ToLower(strings.TrimSpace(string(text))))
	return nil
}

// List is the identifier as a list of one, or none if it is blank.
func (id ID) List() []string {
	if id == "" {
		return nil
	}
	return []string{string(id)}
}

// Object is an argument that is a JSON object of any shape. It keeps the order
// of its keys and the text of its numbers.
type Object []byte

// UnmarshalJSON keeps the text.
func (o *Object) UnmarshalJSON(data []byte) error {
	*o = slices.Clone(data)
	return nil
}

// Config is an Object that may also come as YAML text.
type Config = lenient[configMark]

// Value is an argument of any type. Its schema says text, as some clients allow no other.
type Value = lenient[valueMark]

type (
	configMark struct{}
	valueMark  struct{}
)

type lenient[Mark any] struct{ *haconfig.Node }

// UnmarshalJSON keeps the order of keys and the text of numbers.
func (l *lenient[Mark]) UnmarshalJSON(data []byte) (err error) {
	l.Node, err = haconfig.Parse(data)
	return err
}

// lenientFormats tells coercion of these types. No client sees them.
var lenientFormats = map[reflect.Type]string{reflect.TypeFor[Config](): "config", reflect.TypeFor[Value](): "value"}

func markLenient(schema *jsonschema.Schema, source reflect.Type) {
	switch schema.Format = lenientFormats[source]; {
	case schema.Items != nil:
		markLenient(schema.Items, source.Elem())
	case source.Kind() == reflect.Struct && schema.Format == "":
		for _, field := range reflect.VisibleFields(source) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); schema.Properties[name] != nil {
				markLenient(schema.Properties[name], field.Type)
			}
		}
	}
}

// None is the input of a tool that takes no arguments.
type None struct{}

const confirmedArgument = "confirmed"

func addConfirmed(params *jsonschema.Schema) {
	if params.Properties[confirmedArgument] == nil {
		params.Properties[confirmedArgument] = &jsonschema.Schema{Type: "boolean", Description: "True once the user has agreed."}
		params.PropertyOrder = append(params.PropertyOrder, confirmedArgument)
	}
}

// schemaFor infers a schema from a struct. A field is optional if its json tag
// has omitempty, and its jsonschema tag describes it. Our own tags are min and
// max (a number's value, or the length of a text or a list), each (the range of
// a list's numbers, as "low,high"), enum (choices, with commas) and default.
func schemaFor(input reflect.Type) (*jsonschema.Schema, error) {
	schema, err := jsonschema.ForType(input, &jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{
			reflect.TypeFor[Object](): {Type: "object"}, reflect.TypeFor[Config](): {Type: "object"}, reflect.TypeFor[Value](): {Type: "string"},
		},
	})
	if err != nil {
		return nil, err
	}
	if input.Kind() != reflect.Struct {
		return nil, errors.New("the input must be a struct")
	}
	return schema, makePortable(schema, input)
}

// makePortable leaves what every client accepts: one type for each value,
// properties on each object, and no boolean schema.
func makePortable(schema *jsonschema.Schema, source reflect.Type) error {
	for source.Kind() == reflect.Pointer {
		source = source.Elem()
	}
	if len(schema.Types) > 0 {
		schema.Type, schema.Types = schema.Types[len(schema.Types)-1], nil // the other is "null"
	}
	schema.AdditionalProperties = nil
	switch {
	case schema.Type == "" || source.Kind() == reflect.Map:
		return fmt.Errorf("%v has no portable schema: use a concrete type or tool.Object", source)
	case schema.Type == "array":
		return makePortable(schema.Items, source.Elem())
	case schema.Type != "object":
		return nil
	case schema.Properties == nil:
		schema.Properties = map[string]*jsonschema.Schema{}
		return nil
	}
	for _, field := range reflect.VisibleFields(source) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[name]
		if field.Anonymous && field.Type.Kind() == reflect.Struct {
			if _, isHidden := field.Type.FieldByName(field.Name); isHidden {
				return fmt.Errorf("%s hides its own field of that name", field.Name)
			}
		}
		if field.Anonymous || !field.IsExported() {
			continue // an embedded struct's own fields follow
		}
		if property == nil {
			return fmt.Errorf("%s needs a json tag", field.Name)
		}
		if err := errors.Join(makePortable(property, field.Type), applyTags(property, field.Tag)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func applyTags(schema *jsonschema.Schema, tags reflect.StructTag) error {
	var problems []error
	number := func(text string) *float64 {
		if text == "" {
			return nil
		}
		value, err := strconv.ParseFloat(text, 64)
		problems = append(problems, err)
		return &value
	}
	length := func(text string) *int {
		if value := number(text); value != nil {
			return new(int(*value))
		}
		return nil
	}

	low, high := tags.Get("min"), tags.Get("max")
	switch schema.Type {
	case "string":
		schema.MinLength, schema.MaxLength = length(low), length(high)
	case "array":
		schema.MinItems, schema.MaxItems = length(low), length(high)
		if low, high, ranged := strings.Cut(tags.Get("each"), ","); ranged {
			schema.Items.Minimum, schema.Items.Maximum = number(low), number(high)
		}
	default:
		schema.Minimum, schema.Maximum = number(low), number(high)
	}
	if choices := tags.Get("enum"); choices != "" {
		chosen := cmp.Or(schema.Items, schema)
		for choice := range strings.SplitSeq(choices, ",") {
			chosen.Enum = append(chosen.Enum, choice)
		}
	}
	if fallback := tags.Get("default"); fallback != "" {
		var err error
		schema.Default, err = coerce(schema, "default", json.RawMessage(strconv.Quote(fallback)))
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}
