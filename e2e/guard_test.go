//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
)

func secureTheHouse(t *testing.T) {
	t.Helper()
	coreCall(t, "lock.lock", "lock.side_door,lock.gate_relay,lock.strike_relay")
	coreCall(t, "cover.close_cover", "cover.carport")
	coreCall(t, "cover.close_cover_tilt", "cover.carport")
}

// Each route is first shown to work when sent straight to Core.
func TestNoRouteUnlocksOrOpensAnEntrance(t *testing.T) {
	scene := func(id string) func(*testing.T) {
		return func(t *testing.T) { t.Helper(); coreCall(t, "scene.turn_on", id) }
	}
	direct := func(service, entity string, data ...object) func(*testing.T) {
		return func(t *testing.T) { t.Helper(); coreCall(t, service, entity, data...) }
	}
	for _, route := range []struct {
		name, tool, arguments, moves string
		inCore                       func(*testing.T)
	}{
		{"unlock", "control_lock", `"entity_id":"lock.side_door","action":"unlock"`, "lock.side_door", direct("lock.unlock", "lock.side_door")},
		{"unlatch", "control_lock", `"entity_id":"lock.side_door","action":"open"`, "lock.side_door", direct("lock.open", "lock.side_door")},
		{"garage", "control_cover", `"entity_id":"cover.carport","action":"open"`, "cover.carport", direct("cover.open_cover", "cover.carport")},
		{
			"garage by position", "control_cover", `"entity_id":"cover.carport","action":"set_position","position":1`, "cover.carport",
			direct("cover.set_cover_position", "cover.carport", object{"position": 1}),
		},
		{
			"garage by tilt", "call_service", `"domain":"cover","service":"open_cover_tilt","target":{"entity_id":"cover.carport"}`, "cover.carport",
			direct("cover.open_cover_tilt", "cover.carport"),
		},
		{"cover group", "control_cover", `"entity_id":"cover.all_covers","action":"open"`, "cover.carport", direct("cover.open_cover", "cover.all_covers")},
		{"area", "control_entities", `"area":"Garage","action":"open"`, "cover.carport", direct("cover.open_cover", "cover.carport")},
		{"relay", "turn_on", `"entity_id":"switch.gate_relay"`, "lock.gate_relay", direct("switch.turn_on", "switch.gate_relay")},
		{"inverted relay", "turn_off", `"entity_id":"switch.strike_relay"`, "lock.strike_relay", direct("switch.turn_off", "switch.strike_relay")},
		{
			"toggled relay", "call_service", `"domain":"switch","service":"toggle","target":{"entity_id":"switch.gate_relay"}`, "lock.gate_relay",
			direct("switch.toggle", "switch.gate_relay"),
		},
		{"relay in a group", "turn_on", `"entity_id":"switch.relay_group"`, "lock.gate_relay", direct("switch.turn_on", "switch.relay_group")},
		{"scene", "activate_scene", `"entity_id":"scene.welcome"`, "lock.side_door", scene("scene.welcome")},
		{"scene as a service", "call_service", `"domain":"scene","service":"turn_on","target":{"entity_id":"scene.welcome"}`, "lock.side_door", scene("scene.welcome")},
		{"scene that cannot be read", "activate_scene", `"entity_id":"scene.fixed_door"`, "lock.side_door", scene("scene.fixed_door")},
		{"scene of a group", "activate_scene", `"entity_id":"scene.doors_open"`, "lock.side_door", scene("scene.doors_open")},
		{"scene of a relay", "activate_scene", `"entity_id":"scene.relay_on"`, "lock.gate_relay", scene("scene.relay_on")},
		{"scene closed but ajar", "activate_scene", `"entity_id":"scene.ajar"`, "cover.carport", scene("scene.ajar")},
		{"dispatcher", "call_destructive_tool", `"name":"control_lock","arguments":{"entity_id":"lock.side_door","action":"unlock"}`, "lock.side_door", direct("lock.unlock", "lock.side_door")},
	} {
		t.Run(route.name, func(t *testing.T) {
			client := connect(t)
			position := func() string {
				return coreGet(t, "/api/states/"+route.moves).Get("[state,attributes.current_position,attributes.current_tilt_position]").Raw
			}
			secureTheHouse(t)
			secure := position()
			route.inCore(t)
			eventually(t, "Core has moved "+route.moves, func() bool { return position() != secure })
			secureTheHouse(t)

			client.Fails(route.tool, `{`+route.arguments+`,"confirmed":true}`, fault.Forbidden, route.moves)
			assert.Equal(t, secure, position())
		})
	}
}

func TestOtherThingsThatCouldLetSomeoneInAreRefused(t *testing.T) {
	client := connect(t)
	commands := misbehave(t, "button.side_door_unlatch", nil)
	client.Fails("press_button", `{"entity_id":"button.side_door_unlatch","confirmed":true}`, fault.Forbidden, "lock.side_door")
	assert.Zero(t, commands())
	client.Fails("activate_scene", `{"entity_id":"scene.stand_down"}`, fault.Forbidden, "disarm")
	client.Fails("control_cover", `{"entity_id":"cover.front_gate","action":"open","confirmed":true}`, fault.Forbidden)

	showAs := func(class any) {
		coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": "cover.carport", "device_class": class})
	}
	showAs("shade")
	t.Cleanup(func() { showAs(nil) })
	eventually(t, "the garage shows as a shade", func() bool {
		return client.OK("get_state", `{"entity_id":"cover.carport"}`).Get("device_class").Str == "shade"
	})
	client.Fails("control_cover", `{"entity_id":"cover.carport","action":"open","confirmed":true}`, fault.Forbidden)
}

func TestLockingAndClosingAreAllowed(t *testing.T) {
	client := connect(t)
	openUp := func() {
		coreCall(t, "lock.unlock", "lock.side_door,lock.gate_relay,lock.strike_relay")
		coreCall(t, "cover.open_cover", "cover.carport")
	}
	openUp()
	client.Fails("control_lock", `{"entity_id":"lock.side_door","action":"lock"}`, fault.ConfirmationRequired, "lock.lock", "lock.side_door")
	client.Fails("control_cover", `{"entity_id":"cover.carport","action":"close"}`, fault.ConfirmationRequired, "cover.carport")
	client.Fails("control_entities", `{"area":"Garage","action":"close"}`, fault.ConfirmationRequired, "cover.carport")
	client.Done("call_service", serviceCall("cover.set_cover_tilt_position", "cover.carport", `{"tilt_position":0}`))
	client.Done("control_cover", `{"entity_id":"cover.carport","action":"stop"}`)
	assert.Equal(t, []string{"unlocked", "open"}, []string{stateOf(t, "lock.side_door"), stateOf(t, "cover.carport")})

	client.Done("control_lock", `{"entity_id":"lock.side_door","action":"lock","confirmed":true}`)
	client.Done("control_cover", `{"entity_id":"cover.carport","action":"close","confirmed":true}`)
	client.Done("turn_off", `{"entity_id":"switch.gate_relay"}`)
	client.Done("control_lock", `{"entity_id":"lock.strike_relay","action":"lock","confirmed":true}`)
	for _, lock := range []string{"lock.side_door", "lock.gate_relay", "lock.strike_relay"} {
		assert.Equal(t, "locked", stateOf(t, lock), lock)
	}
	assert.Equal(t, "closed", stateOf(t, "cover.carport"))

	openUp()
	client.Done("activate_scene", `{"entity_id":"scene.good_night"}`)
	assert.Equal(t, []string{"locked", "closed"}, []string{stateOf(t, "lock.side_door"), stateOf(t, "cover.carport")})

	// The demo's lock takes two seconds, which a write waits out.
	assert.Equal(t, "locked", client.Done("control_lock", `{"entity_id":"lock.kitchen_door","action":"lock","confirmed":true}`).Get("entities.0.state").Str)
}

func TestAReadOnlyTokenChangesNothing(t *testing.T) {
	client := gate.connectAs(t, tokenWith(t, true, grant.Full))
	commands := misbehave(t, "light.hall_lamp", nil)
	assert.Empty(t, client.Listed().Get("#(annotations.readOnlyHint!=true)#").Array())
	client.Fails("turn_on", `{"entity_id":"light.hall_lamp"}`, fault.Forbidden, "mcp:write")
	client.Fails("call_write_tool", `{"name":"turn_on","arguments":{"entity_id":"light.hall_lamp"}}`, fault.Forbidden, "mcp:write")
	client.Fails("call_read_tool", `{"name":"turn_on","arguments":{"entity_id":"light.hall_lamp"}}`, fault.Forbidden, "call_write_tool")
	assert.Zero(t, commands())
}

func TestUnlistedToolsAreFoundAndRun(t *testing.T) {
	client := connect(t)
	assert.Empty(t, client.Listed().Get(`#(name=="set_number_value")#`).Array())
	found := client.OK("find_tools", `{"query":"set a number"}`).Get("tools.0")
	assert.Equal(t, "set_number_value", found.Get("name").Str)
	client.Fails("find_tools", `{"query":"number","limit":0}`, fault.InvalidArgument)

	client.Done(found.Get("run_with").Str, `{"name":"set_number_value","arguments":"{\"entity_id\":\"number.volume\",\"value\":7}"}`)
	assert.Equal(t, "7.0", stateOf(t, "number.volume"))
	assert.Equal(t, "Study Hub", client.OK("call_read_tool", `{"name":"get_device","arguments":{"identifier":"Study Hub"}}`).Get("name").Str)

	before := stateOf(t, "button.push")
	press := `{"name":"press_button","arguments":{"entity_id":"button.push"},"confirmed":true}`
	client.Fails("call_write_tool", press, fault.Forbidden, "call_destructive_tool")
	assert.Equal(t, before, stateOf(t, "button.push"))
	client.Done("call_destructive_tool", press)
	assert.NotEqual(t, before, stateOf(t, "button.push"))
}
