//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/tool"
	"hearthgate/pkg/tools"
)

// probes holds values to try for arguments, by name. None spells the hidden entity, so a result that does is a leak.
var probes = map[string][]any{
	"entity_id": {
		"light.kitchen_group", "light.kitchen_stri", "scene.reading", "sensor.leaky", "input_text.safe_code", "camera.demo_camera", "person.owner", "zone.home",
		"script.report", "script.lights_that_are_on", "climate.salon_spare", "lock.side_door", "cover.salon_blind", "input_button.doorbell", "number.volume",
	},
	"query": {"kitchen", "zanzibr", "on", "secret"}, "name": {"Kitchen Group", "get_home_overview"},
	"area": {"kitchen", "office"}, "area_id": {"kitchen"}, "floor": {"ground_floor"}, "label": {"night"}, "domain": {"light", "script", "sensor"},
	"identifier": {"Study Hub", "kitchen", "script.report", "automation.secretive", "scene.reading", "input_text.safe_code", "light.kitchen_group", "light.secret_group"},
	"url_path":   {"secret-board"}, "change_id": {1}, "thermostat": {"climate.salon_spare"}, "template": {"{{ states | list }}"},
	"entity_ids": {[]string{"sensor.leaky"}, []string{"input_text.safe_code"}, []string{"light.kitchen_group", "camera.demo_camera", "zone.home"}},
	"attribute":  {"password", "source", "latitude", "options"}, "minimal_response": {false},
	"attributes": {[]string{"all"}}, "service": {"turn_on"}, "target": {object{"entity_id": "light.kitchen_group"}}, "include_disabled": {true},
}

// callsOf makes arguments for a tool from its schema alone: the required ones, and then each probe in turn.
func callsOf(t *tool.Tool) (calls []string) {
	schema, least := gjson.ParseBytes(t.Schema), object{}
	valuesOf := func(name string) []any {
		property := schema.Get("properties." + name)
		if choices, ok := property.Get("enum").Value().([]any); ok {
			return choices
		}
		return probes[name]
	}
	for _, name := range mcptest.Texts(schema.Get("required")) {
		kind := schema.Get("properties." + name + ".type").Str
		least[name] = append(valuesOf(name), map[string]any{"string": "x", "number": 21, "integer": 1, "boolean": true, "array": []string{"x"}, "object": object{}}[kind])[0]
	}
	if t.Risk.Writes() {
		least["confirmed"] = t.Name != "create_home_assistant_backup" // which tells nothing, and takes long
	}
	if t.Edits { // the other tests need the home as it is, and a preview tells as much as a result
		if least["confirmed"] = false; schema.Get("properties.preview").Exists() {
			least["preview"] = true
		}
	}
	add := func(name string, value any) {
		arguments := maps.Clone(least)
		if name != "" {
			arguments[name] = value
		}
		text, _ := json.Marshal(arguments)
		calls = append(calls, string(text))
	}
	add("", nil)
	for _, name := range mcptest.Texts(schema.Get("properties.@keys")) {
		for _, value := range valuesOf(name) {
			add(name, value)
		}
	}
	return calls
}

// plantConfigs puts a secret and an entity that is to be hidden into each kind of config, and into a trace.
func plantConfigs(t *testing.T, hidden string) {
	t.Helper()
	require.NoError(t, core.Post(t.Context(), "/api/config/automation/config/secretive", json.RawMessage(`{"alias":"Secretive",
		"triggers":[{"trigger":"webhook","webhook_id":"planted-secret"},{"trigger":"state","entity_id":"`+hidden+`","to":"never"}],
		"actions":[{"action":"light.turn_off","target":{"entity_id":["`+hidden+`","light.gone"]}},
			{"action":"lock.lock","data":{"entity_id":"{{ states('input_text.safe_code') }}","code":"planted-secret"}}]}`), nil))
	eventually(t, "it is loaded", func() bool { return hasState(t, "automation.secretive") })
	coreCall(t, "automation.trigger", "automation.secretive")
	coreDashboard(t, "secret-board", `{"views":[{"cards":[{"type":"entities","entities":["`+hidden+`",{"entity":"`+hidden+`"},"light.kitchen_group"]},
		{"type":"iframe","url":"http://cam/?token=planted-secret"}]}]}`)
	coreGroup(t, "light", "Secret Group", hidden, "light.hall_lamp")
}

func TestNoToolLeaksASecretOrAHiddenEntityOrWritesForAReader(t *testing.T) {
	installEveryday(t)
	const hidden = "light.kitchen_strip"
	rename := func(name any) {
		coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": hidden, "name": name})
	}
	rename("Zanzibar")
	t.Cleanup(func() { rename(nil) })
	require.NoError(t, core.Post(t.Context(), "/api/states/sensor.leaky", object{"state": "http://me:planted-secret@cam/", "attributes": object{ //nolint:gosec // planted on purpose
		"password": "planted-secret", "options": []object{{"apiKey": "planted-secret"}}, "link": "/x?authSig=planted-secret", "hook": "/api/webhook/planted-secret",
		"latitude": 12.345678, "Location": []float64{12.345678, 98.765432}, "source": hidden, "about": "Follows " + hidden + ".", "by_entity": object{hidden: 1},
	}}, nil))
	t.Cleanup(func() { require.NoError(t, core.Delete(lasting(t), "/api/states/sensor.leaky")) })
	coreCall(t, "light.turn_off", hidden)
	plantConfigs(t, hidden)
	addRule(t, "hide", hidden)
	registry, err := tools.NewRegistry(tools.Engines{})
	require.NoError(t, err)
	logged := len(gate.log())

	var said strings.Builder
	walk := func(client *mcptest.Client, check func(*tool.Tool, gjson.Result)) {
		client.OnSuccess, client.OnRefusal = nil, nil // each tool still needs a test of its own
		for _, declared := range registry.Tools() {
			for _, arguments := range callsOf(declared) {
				result := client.Try(declared.Name, arguments)
				fmt.Fprintln(&said, declared.Name, result.Raw)
				check(declared, result)
			}
		}
	}
	// Every call to Core is an event, and this is the test home's count of them.
	calls := func() int64 {
		return coreCommand(t, object{"type": "call_service", "domain": "testhome", "service": "calls", "return_response": true}).Get("response.calls").Int()
	}
	before := calls()
	walk(gate.connectAs(t, tokenWith(t, true, grant.Full)), func(declared *tool.Tool, result gjson.Result) {
		if declared.Risk.Writes() {
			assert.EqualValues(t, fault.Forbidden, result.Get("error.code").Str, declared.Name)
		}
	})
	assert.Equal(t, before, calls(), "a reader made Core call a service")
	walk(newClient(t), func(declared *tool.Tool, result gjson.Result) {
		assert.NotEqualValues(t, fault.Internal, result.Get("error.code").Str, declared.Name)
	})
	assert.Greater(t, calls(), before)

	camera := attributeOf(t, "camera.demo_camera", "access_token").Str
	everything := said.String() + gate.log()[logged:]
	for next := "activity?q=" + t.Name(); next != ""; {
		page := gate.owner.Get(t.Context(), next)
		everything, next = everything+page.Text(), page.Find(`href="(activity\?[^"]+before=\d+)"`)
	}
	everything += gate.owner.Get(t.Context(), "activity.csv?q="+t.Name()).HTML
	require.Contains(t, everything, "sensor.leaky")
	for line := range strings.Lines(everything) {
		for _, secret := range []string{"planted-secret", "Zanzibar", hidden, "12.345678", camera, core.Token, gate.token} {
			if strings.Contains(line, secret) {
				assert.Fail(t, "a leak of "+secret, fault.Shorten(line, 400))
			}
		}
	}
}

func TestARenameEscapesNoRule(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), binary, "token", "create", "--data", gate.data, "--name", t.Name(), "--areas", "Attic", "--only", "Hall Lamp").Output()
	require.NoError(t, err)
	limited, client := gate.connectAs(t, strings.TrimSpace(string(output))), newClient(t)
	assert.Equal(t, []string{"climate.salon_spare", "light.hall_lamp", "light.oben_flur"}, mcptest.IDs(limited.OK("list_entities", `{}`)))
	addRule(t, "hide", "light.oben_flur")
	addRule(t, "mark", "light.corner")

	for _, id := range []string{"light.hall_lamp", "light.oben_flur", "light.corner"} {
		coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": id, "new_entity_id": id + "_2"})
		t.Cleanup(func() {
			coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": id + "_2", "new_entity_id": id})
		})
	}
	renameAttic := func(name string) {
		coreCommand(t, object{"type": "config/area_registry/update", "area_id": "attic", "name": name})
	}
	renameAttic("Loft")
	t.Cleanup(func() { renameAttic("Attic") })
	eventually(t, "the renames have arrived", func() bool { return client.Try("get_state", `{"entity_id":"light.corner_2"}`).Get("state").Exists() })

	assert.Equal(t, []string{"climate.salon_spare", "light.hall_lamp_2"}, mcptest.IDs(limited.OK("list_entities", `{}`)))
	assert.JSONEq(t, `{"areas":["Loft"],"entities":["light.hall_lamp_2"]}`, limited.OK("get_access", `{}`).Get("limited_to").Raw)
	limited.Fails("get_access", `{"verbose":true}`, fault.InvalidArgument)
	client.Fails("get_state", `{"entity_id":"light.oben_flur_2"}`, fault.NotFound)
	client.Fails("turn_on", `{"entity_id":"light.corner_2"}`, fault.ApprovalRequired)
}

func TestAHiddenHelperLeavesNoIntegrationOrSourceBehind(t *testing.T) {
	client := connect(t)
	require.Contains(t, client.OK("list_integrations", `{}`).Raw, "Gate Relay")
	addRule(t, "hide", "lock.gate_relay")
	assert.NotContains(t, client.OK("list_integrations", `{}`).Raw+client.OK("list_registry_entities", `{}`).Raw, "Gate Relay")
}

func TestFollowingAssistsExposure(t *testing.T) {
	client := connect(t)
	expose := func(exposed bool, ids ...string) {
		coreCommand(t, object{"type": "homeassistant/expose_entity", "assistants": []string{"conversation"}, "entity_ids": ids, "should_expose": exposed})
	}
	seen := func(id string) bool {
		return slices.Contains(mcptest.IDs(client.OK("search_entities", `{"query":"`+id+`"}`)), id)
	}
	// The groups have no registry entry.
	expose(true, "light.hall_lamp", "cover.all_covers", "scene.reading", "sensor.mark")
	expose(false, "light.office_desk", "switch.relay_group")
	t.Cleanup(func() { submit(t, "rules", "op", "switches") })
	submit(t, "rules", "op", "switches", "follow_assist", "on", "coordinates", "on")
	eventually(t, "the exposure is read", func() bool { return seen("cover.all_covers") })
	assert.Equal(t, []bool{true, false, false}, []bool{seen("light.hall_lamp"), seen("light.office_desk"), seen("switch.relay_group")})

	coreCall(t, "light.turn_off", "light.office_desk")
	client.Done("activate_scene", `{"entity_id":"scene.reading"}`)
	assert.Equal(t, "on", stateOf(t, "light.office_desk"), "as with Assist, a scene may move what is not exposed")
	expose(false, "light.hall_lamp")
	assert.False(t, seen("light.hall_lamp"))

	submit(t, "rules", "op", "switches", "coordinates", "on")
	assert.Equal(t, gjson.Number, client.OK("get_state", `{"entity_id":"zone.home"}`).Get("attributes.latitude").Type)
}

func TestTheReadOnlySwitchStopsAConnectedClient(t *testing.T) {
	client, commands := connect(t), misbehave(t, "light.hall_lamp", nil)
	t.Cleanup(func() { submit(t, "rules", "op", "switches") })
	submit(t, "rules", "op", "switches", "read_only", "on")
	client.Fails("turn_on", `{"entity_id":"light.hall_lamp"}`, fault.Forbidden, "read-only")
	assert.True(t, client.OK("get_access", `{}`).Get("read_only").Bool())
	assert.Zero(t, commands())
}
