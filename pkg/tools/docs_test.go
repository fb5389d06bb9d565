package tools_test

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/guard"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/tools"
)

//go:embed testdata/tools.md.tmpl
var referenceTemplate string

func TestTheToolReferenceIsCurrent(t *testing.T) {
	registry, err := tools.NewRegistry(tools.Engines{})
	require.NoError(t, err)
	page, err := template.New("tools").Funcs(template.FuncMap{
		"join":      strings.Join,
		"arguments": func(schema []byte) []argument { return argumentsOf("", gjson.ParseBytes(schema)) },
	}).Parse(referenceTemplate)
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, page.Execute(&text, map[string]any{"Families": registry.Families(), "Allowlist": guard.Allowlist()}))
	matchFile(t, "../../docs/tools.md", text.String())
}

type argument struct {
	Name, Type, Notes string
	Required          bool
}

func argumentsOf(prefix string, schema gjson.Result) (arguments []argument) {
	required := mcptest.Texts(schema.Get("required"))
	schema.Get("properties").ForEach(func(name, property gjson.Result) bool {
		kind := property.Get("type").Str
		if kind == "array" {
			kind = "list of " + property.Get("items.type").Str
		}
		arguments = append(arguments, argument{prefix + name.Str, kind, notesOn(property), slices.Contains(required, name.Str)})
		arguments = append(arguments, argumentsOf(prefix+name.Str+".", property)...)
		arguments = append(arguments, argumentsOf(prefix+name.Str+"[].", property.Get("items"))...)
		return true
	})
	return arguments
}

func notesOn(property gjson.Result) string {
	notes := []string{property.Get("description").Str}
	if choices := mcptest.Texts(property.Get("enum")); len(choices) > 0 {
		notes = append(notes, "`"+strings.Join(choices, "`, `")+"`.")
	}
	for _, bound := range [][3]string{{"minimum", "maximum", ""}, {"minLength", "maxLength", " characters"}, {"minItems", "maxItems", " items"}, {"items.minimum", "items.maximum", " each"}} {
		switch low, high := property.Get(bound[0]).Raw, property.Get(bound[1]).Raw; {
		case high == "":
		case low == "":
			notes = append(notes, fmt.Sprintf("Up to %s%s.", high, bound[2]))
		case low == high:
			notes = append(notes, fmt.Sprintf("%s%s.", high, bound[2]))
		default:
			notes = append(notes, fmt.Sprintf("%s to %s%s.", low, high, bound[2]))
		}
	}
	if fallback := property.Get("default"); fallback.Exists() {
		notes = append(notes, "Default `"+fallback.String()+"`.")
	}
	return strings.TrimSpace(strings.Join(notes, " "))
}
