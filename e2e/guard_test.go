//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
)

func TestOtherThingsThatCouldLetSomeoneInWaitForTheOwner(t *testing.T) {
	client := newClient(t)
	commands := misbehave(t, "button.side_door_unlatch", nil)
	client.Fails("press_button", `{"entity_id":"button.side_door_unlatch","confirmed":true}`, fault.ApprovalRequired, "lock.side_door")
	assert.Zero(t, commands())
	client.Fails("control_cover", `{"entity_id":"cover.front_gate","action":"open","confirmed":true}`, fault.ApprovalRequired)

	showAs := func(class any) {
		coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": "cover.carport", "device_class": class})
	}
	showAs("shade")
	t.Cleanup(func() { showAs(nil) })
	eventually(t, "the garage shows as a shade", func() bool {
		return client.OK("get_state", `{"entity_id":"cover.carport"}`).Get("device_class").Str == "shade"
	})
	client.Fails("control_cover", `{"entity_id":"cover.carport","action":"open","confirmed":true}`, fault.ApprovalRequired)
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
