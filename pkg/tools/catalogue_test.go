package tools_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/grant"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
)

var update = flag.Bool("update", false, "rewrite the snapshots and docs/tools.md")

func matchFile(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o600))
	}
	stored, err := os.ReadFile(path)
	require.NoError(t, err, "run: go test ./pkg/tools -update")
	assert.Equal(t, string(stored), want, "if this is meant, and breaks no client, run: go test ./pkg/tools -update")
}

// published is every tool as tools/list shows it, in either listing.
func published(t *testing.T, rig *servertest.Rig) map[string]gjson.Result {
	t.Helper()
	require.NoError(t, rig.Server.Editor.Cards.Set(t.Context(), "any", true))
	tools := map[string]gjson.Result{}
	for _, listed := range slices.Concat(rig.Listed().Array(), rig.As(grant.Full, grant.Read, grant.Write).Listed().Array()) {
		tools[listed.Get("name").Str] = listed
	}
	return tools
}

func TestEachToolMatchesItsSnapshot(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	listed := published(t, rig)
	var files []string
	for _, tool := range rig.Server.Runner.Registry().Tools() {
		require.Contains(t, listed, tool.Name)
		files = append(files, filepath.Join("testdata", tool.Name+".json"))
		snapshot := `{"risk":"` + string(tool.Risk) + `",` + strings.TrimPrefix(listed[tool.Name].Raw, "{")
		matchFile(t, files[len(files)-1], gjson.Get(snapshot, "@pretty").Raw)
	}
	stored, err := filepath.Glob("testdata/*.json")
	require.NoError(t, err)
	assert.ElementsMatch(t, stored, files, "a released tool must not be removed")
}

func TestEverySchemaIsInTheDialectThatAllClientsAccept(t *testing.T) {
	var check func(where string, schema gjson.Result)
	check = func(where string, schema gjson.Result) {
		require.True(t, schema.IsObject(), where)
		assert.Contains(t, []string{"object", "array", "string", "integer", "number", "boolean"}, schema.Get("type").Str, where)
		assert.Subset(t, strings.Fields("type description properties required items enum default minimum maximum minLength maxLength minItems maxItems"),
			mcptest.Texts(schema.Get("@keys")), where)
		switch schema.Get("type").Str {
		case "array":
			check(where+"[]", schema.Get("items"))
		case "object":
			require.True(t, schema.Get("properties").IsObject(), where)
			assert.Subset(t, mcptest.Texts(schema.Get("properties.@keys")), mcptest.Texts(schema.Get("required")), where)
			for name, property := range schema.Get("properties").Map() {
				check(where+"."+name, property)
			}
		}
	}
	for name, tool := range published(t, servertest.Start(t, simhome.New(0))) {
		check(name, tool.Get("inputSchema"))
		assert.Less(t, len(tool.Get("inputSchema").Raw), 4000, name)
		assert.Len(t, tool.Get("annotations").Map(), 5, "%s needs a title and all four hints", name)
	}
}

func TestRequiredMeansRequired(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	for name, tool := range published(t, rig) {
		message := rig.Try(name, `{}`).Get("error.message").Str
		if required := tool.Get("inputSchema.required.0").Str; required != "" {
			assert.Contains(t, message, required+" is required", name)
		} else {
			assert.Empty(t, message, name)
		}
	}
	assert.Empty(t, rig.Home.Calls())
}

func TestListings(t *testing.T) {
	sim := simhome.New(0)
	sim.Remove("climate.thermostat")
	rig := servertest.Start(t, sim)
	names := func(c *mcptest.Client) []string { return mcptest.Texts(c.Listed().Get("#.name")) }

	assert.Subset(t, names(rig.Client), []string{"get_state", "control_entities", "find_tools", "call_read_tool", "call_write_tool", "call_destructive_tool"})
	assert.NotContains(t, names(rig.Client), "control_lock")
	assert.Equal(t, []string{"get_home_overview", "search_entities", "list_entities", "get_state", "list_areas", "find_tools", "call_read_tool"},
		names(rig.As(grant.Compact, grant.Read)))
	assert.NotContains(t, rig.As(grant.Compact, grant.Read).OK("find_tools", `{}`).Raw, "turn_on")

	full := rig.As(grant.Full, grant.Read, grant.Write)
	assert.Contains(t, names(full), "control_lock")
	assert.NotContains(t, names(full), "set_climate_mode", "this home has no thermostat")
	sim.Put(simhome.Entity{ID: "climate.new", State: "off"})
	mcptest.Until(t, "the climate tools are listed", func() bool { return slices.Contains(names(full), "set_climate_mode") })
}

func TestFindToolsUnderstandsPlainRequests(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	for query, want := range map[string]string{
		"lock the front door":         "control_lock",
		"send a message to my phone":  "send_mobile_notification",
		"which devices are offline":   "get_system_health",
		"thermostat eco preset":       "set_climate_preset_mode",
		"list_services":               "list_services",
		"make a new automation":       "create_automation",
		"why did my automation fail":  "get_trace",
		"add a card to a dashboard":   "update_dashboard",
		"move a lamp to another area": "update_entity",
		"undo that":                   "undo_change",
		"pres buton":                  "press_button",
		"choose an option in a menu?": "select_entity_option",
	} {
		assert.Contains(t, mcptest.Texts(rig.OK("find_tools", `{"query":"`+query+`"}`).Get("tools.#.name")), want, query)
	}
}
