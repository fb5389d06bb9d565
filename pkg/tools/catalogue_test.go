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

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/irrigation"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
	"hearthgate/pkg/solaredge"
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

// wholeHome has something for every tool.
func wholeHome() *simhome.Home {
	sim := simhome.New(0)
	for _, domain := range strings.Fields("calendar remote schedule todo tts vacuum valve weather") {
		sim.Put(simhome.Entity{ID: domain + ".one", State: "on", Attributes: simhome.Object{"supported_features": 1}})
	}
	sim.Put(simhome.Entity{ID: "sensor.probe", State: "54", Entry: simhome.Object{"platform": "meater"}})
	sim.Put(simhome.Entity{ID: "switch.lawn", State: "off", Entry: simhome.Object{"platform": "rainbird", "unique_id": "mac-1"}})
	sim.Offer("homeassistant", "update_entity")
	sim.Offer("nest", "set_fan_timer")
	sim.Offer("cast", "show_lovelace_view")
	sim.Answer("weather/subscribe_forecast", nil, simhome.Object{"forecast": []simhome.Object{}})
	sim.Answer("render_template", nil, simhome.Object{"result": []any{}})
	sim.Answer("todo/item/list", simhome.Object{"items": []simhome.Object{}})
	sim.Answer("backup/config/info", simhome.Object{})
	sim.Answer("backup/agents/info", simhome.Object{"agents": []simhome.Object{{"agent_id": "backup.local"}}})
	return sim
}

// published is every tool as tools/list shows it, in either listing.
func published(t *testing.T, rig *servertest.Rig) map[string]gjson.Result {
	t.Helper()
	require.NoError(t, rig.Server.Editor.Cards.Set(t.Context(), "any", true))
	v, err := rig.Server.Irrigation.Mirror.Current(t.Context())
	require.NoError(t, err)
	require.NoError(t, rig.Server.Irrigation.Confirm(t.Context(), "", irrigation.Inventory(v)))
	require.NoError(t, rig.Server.SolarEdge.SetApp(t.Context(), solaredge.App{ID: "id", Secret: "secret", Redirect: "http://localhost/"}))
	require.NoError(t, rig.Server.Diagnostics.LAN.SetSubnet(t.Context(), "127.0.0.0/24"))
	tools := map[string]gjson.Result{}
	for _, listed := range slices.Concat(rig.Listed().Array(), rig.As(grant.Full, grant.Read, grant.Write).Listed().Array()) {
		tools[listed.Get("name").Str] = listed
	}
	return tools
}

func TestEachToolMatchesItsSnapshot(t *testing.T) {
	rig := servertest.Start(t, wholeHome())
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
	for name, tool := range published(t, servertest.Start(t, wholeHome())) {
		check(name, tool.Get("inputSchema"))
		assert.Less(t, len(tool.Get("inputSchema").Raw), 4000, name)
		assert.Len(t, tool.Get("annotations").Map(), 5, "%s needs a title and all four hints", name)
	}
}

func TestRequiredMeansRequired(t *testing.T) {
	rig := servertest.Start(t, wholeHome())
	for name, tool := range published(t, rig) {
		failure := rig.Try(name, `{}`).Get("error")
		message := failure.Get("message").Str
		if required := tool.Get("inputSchema.required.0").Str; required != "" {
			assert.Contains(t, message, required+" is required", name)
		} else if name == "clean_vacuum_rooms" { // a schema in this dialect cannot ask for one of two
			assert.Contains(t, message, "room_names or room_ids")
		} else if strings.HasPrefix(name, "get_solaredge_") && name != "get_solaredge_connection_status" {
			assert.Contains(t, message, "not connected", name)
		} else if code := fault.Code(failure.Get("code").Str); code != fault.ConfirmationRequired && code != fault.Conflict {
			assert.Empty(t, message, name)
		}
	}
	assert.Equal(t, []simhome.Call{{Service: "switch.turn_off", Entities: []string{"switch.lawn"}}}, rig.Home.Calls(), "only stop_sprinklers may move anything")
}

func TestListings(t *testing.T) {
	sim := simhome.New(0)
	sim.Remove("climate.thermostat")
	rig := servertest.Start(t, sim)
	names := func(c *mcptest.Client) []string { return mcptest.Texts(c.Listed().Get("#.name")) }

	assert.Subset(t, names(rig.Client), []string{"get_state", "control_entities", "find_tools", "call_read_tool", "call_write_tool", "call_destructive_tool"})
	assert.NotContains(t, names(rig.Client), "control_lock")
	assert.Equal(t, []string{"get_home_overview", "search_entities", "list_entities", "get_state", "list_areas", "get_history", "explain_change", "find_tools", "call_read_tool"},
		names(rig.As(grant.Compact, grant.Read)))
	assert.NotContains(t, rig.As(grant.Compact, grant.Read).OK("find_tools", `{}`).Raw, "turn_on")

	full := rig.As(grant.Full, grant.Read, grant.Write)
	assert.Contains(t, names(full), "control_lock")
	assert.NotContains(t, names(full), "set_climate_mode", "this home has no thermostat")
	sim.Put(simhome.Entity{ID: "climate.new", State: "off"})
	mcptest.Until(t, "the climate tools are listed", func() bool { return slices.Contains(names(full), "set_climate_mode") })
}

func TestFindToolsUnderstandsPlainRequests(t *testing.T) {
	rig := servertest.Start(t, wholeHome())
	published(t, rig)
	for query, want := range map[string]string{
		"lock the front door":           "control_lock",
		"send a message to my phone":    "send_mobile_notification",
		"which devices are offline":     "get_system_health",
		"thermostat eco preset":         "set_climate_preset_mode",
		"list_services":                 "list_services",
		"make a new automation":         "create_automation",
		"why did my automation fail":    "get_trace",
		"add a card to a dashboard":     "update_dashboard",
		"move a lamp to another area":   "update_entity",
		"will it rain tomorrow":         "get_weather_forecast",
		"add milk to the shopping list": "add_todo_item",
		"move my dentist appointment":   "update_calendar_event",
		"how much energy last month":    "get_energy_summary",
		"vacuum the kitchen":            "clean_vacuum_rooms",
		"announce that dinner is ready": "speak_text",
		"change the heating schedule":   "update_thermostat_schedule",
		"is my backup working":          "get_backup_status",
		"water the lawn":                "run_sprinkler_zone",
		"undo that":                     "undo_change",
		"pres buton":                    "press_button",
		"choose an option in a menu?":   "select_entity_option",
	} {
		assert.Contains(t, mcptest.Texts(rig.OK("find_tools", `{"query":"`+query+`"}`).Get("tools.#.name")), want, query)
	}
}
