//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/fault"
)

func TestVacuumsAndTheirRooms(t *testing.T) {
	client := connect(t)
	const robot = "vacuum.demo_vacuum_0_ground_floor"
	for _, step := range [][2]string{{"start", "cleaning"}, {"pause", "paused"}, {"stop", "idle"}, {"clean_spot", "cleaning"}, {"stop", "idle"}} {
		client.Done("control_vacuum", `{"entity_id":"`+robot+`","action":"`+step[0]+`"}`)
		assert.Equal(t, step[1], stateOf(t, robot))
	}
	client.Fails("control_vacuum", `{"action":"start"}`, fault.InvalidArgument, "several", robot)
	client.Done("set_vacuum_fan_speed", `{"entity_id":"`+robot+`","fan_speed":"MAX"}`)
	assert.Equal(t, "max", attributeOf(t, robot, "fan_speed").Str)
	client.Fails("set_vacuum_fan_speed", `{"entity_id":"`+robot+`","fan_speed":"turbo"}`, fault.InvalidArgument, "medium")

	assert.Contains(t, client.OK("list_vacuum_rooms", `{"entity_id":"`+robot+`"}`).Get("note").Str, "mapped")
	mapAreas := func(options any) {
		coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": robot, "options_domain": "vacuum", "options": options})
	}
	mapAreas(object{"area_mapping": object{"salon": []string{"living_room"}, "kitchen": []string{"kitchen"}}})
	t.Cleanup(func() { mapAreas(nil) })
	assert.Equal(t, `[{"name":"Kitchen"},{"name":"Salon"}]`, client.OK("list_vacuum_rooms", `{"entity_id":"`+robot+`"}`).Get("rooms").Raw)
	client.Fails("clean_vacuum_rooms", `{"entity_id":"`+robot+`","room_names":["Kitchen","Attic"]}`, fault.NotFound, "Salon")
	client.Fails("clean_vacuum_rooms", `{"entity_id":"`+robot+`","room_names":["Kitchen"],"repeats":2}`, fault.InvalidArgument)
	client.Fails("clean_vacuum_rooms", `{"entity_id":"`+robot+`","room_names":[]}`, fault.InvalidArgument, "Blank")
	assert.Equal(t, "idle", stateOf(t, robot))
	client.Done("clean_vacuum_rooms", `{"entity_id":"`+robot+`","room_names":["Lounge"]}`)
	assert.Equal(t, "cleaning", stateOf(t, robot))
	coreCall(t, "vacuum.stop", robot)

	assert.Equal(t, `[{"id":1,"name":"Kitchen"},{"id":4,"name":"Salon"}]`, client.OK("list_vacuum_rooms", `{"entity_id":"Dreame"}`).Get("rooms").Raw)
	client.Fails("list_vacuum_rooms", `{"entity_id":"light.hall_lamp"}`, fault.InvalidArgument)
	client.Fails("clean_vacuum_rooms", `{"entity_id":"Dreame","room_names":["Landing"]}`, fault.NotFound)
	for vendor, c := range map[string][2]string{
		"dreame": {`"room_names":["lounge"],"room_ids":[1],"repeats":2`, `{"segments":[4,1],"repeats":2}`},
		"xiaomi": {`"room_ids":[16,17],"repeats":2`, `{"segments":[16,17,16,17]}`},
		"shark":  {`"room_names":["den"]`, `{"rooms":["Den"]}`},
	} {
		client.Done("clean_vacuum_rooms", `{"entity_id":"vacuum.`+vendor+`",`+c[0]+`}`)
		assert.JSONEq(t, c[1], attributeOf(t, "vacuum."+vendor, "last_call").Raw)
		client.Done("control_vacuum", `{"entity_id":"vacuum.`+vendor+`","action":"return_to_base"}`)
		assert.Equal(t, "docked", stateOf(t, "vacuum."+vendor))
	}
}

func TestValves(t *testing.T) {
	client := connect(t)
	client.Fails("control_valve", `{"entity_id":"valve.orchard","action":"open"}`, fault.ConfirmationRequired)
	assert.Equal(t, "closed", stateOf(t, "valve.orchard"))
	client.Done("control_valve", `{"entity_id":"valve.orchard","action":"open","confirmed":true}`)
	assert.Equal(t, "open", stateOf(t, "valve.orchard"))
	client.Fails("control_valve", `{"entity_id":"valve.orchard","action":"set_position","position":50,"confirmed":true}`, fault.InvalidArgument, "does not support")
	client.Done("control_valve", `{"entity_id":"valve.orchard","action":"close","confirmed":true}`)
	assert.Equal(t, "closed", stateOf(t, "valve.orchard"))
	client.OK("control_valve", `{"entity_id":"valve.trees","action":"set_position","position":40,"confirmed":true}`)
	eventually(t, "it is there", func() bool { return attributeOf(t, "valve.trees", "current_position").Int() == 40 })
}

func TestRemotes(t *testing.T) {
	client := newClient(t)
	client.Done("control_remote", `{"entity_id":"remote.remote_one","action":"turn_on"}`)
	assert.Equal(t, "on", stateOf(t, "remote.remote_one"))
	client.OK("control_remote", `{"entity_id":"remote.remote_one","action":"send_command","command":["DPAD_DOWN","Netflix"]}`)
	assert.Equal(t, "Netflix", attributeOf(t, "remote.remote_one", "last_command_sent").Str)
	client.Done("control_remote", `{"entity_id":"remote.remote_one","action":"turn_off"}`)

	commands := misbehave(t, "remote.blaster", nil)
	send := func(device, command string) string {
		return `{"entity_id":"Blaster","action":"send_command","device":"` + device + `","command":"` + command + `"}`
	}
	client.Fails("control_remote", send("tv", "b64:JgBQAAAB"), fault.Forbidden, "raw")
	for _, c := range [][2]string{{"garage", "power"}, {"box", "open"}, {"box", "up"}, {"liftmaster", "chamberlain_open"}, {"box", "back_open"}, {"tor_1", "on"}} {
		client.Fails("control_remote", send(c[0], c[1]), fault.ApprovalRequired, "door")
	}
	assert.Zero(t, commands())
	for _, c := range [][2]string{{"tv", "volume_up"}, {"salon_tv", "down"}, {"Epson Projector", "PowerOn"}, {"outdoor speaker", "KEY_MUTE"}} {
		client.OK("control_remote", send(c[0], c[1]))
	}
	assert.EqualValues(t, 4, commands())
}

func TestACookingProbesOldReadingIsNull(t *testing.T) {
	inBothUnits(t, func(t *testing.T, _ string, _ func(float64) float64) {
		client := connect(t)
		const food = "sensor.food_temperature"
		read := func(arguments string) string {
			return client.OK("list_chef_iq_probes", arguments).Get(`probes.#(name=="food").[connected,readings.0.role,readings.0.value,readings.0.unit]`).Raw
		}
		unit := attributeOf(t, food, "unit_of_measurement").Raw
		eventually(t, "it is old", func() bool { return read(`{"max_age_seconds":1}`) == `[false,"food",null,`+unit+`]` })
		// A steady temperature is reported again, and changes no state.
		misbehave(t, food, nil)
		assert.Equal(t, `[true,"food",`+stateOf(t, food)+`,`+unit+`]`, read(`{"max_age_seconds":1}`))
		assert.Equal(t, `["ambient","food"]`, client.OK("list_chef_iq_probes", `{}`).Get("probes.#.readings.0.role").Raw)

		assert.True(t, client.OK("get_chef_iq_status", `{}`).Get(`probes.#(name=="food").connected`).Bool())
		misbehave(t, food, object{"available": false})
		assert.False(t, client.OK("get_chef_iq_status", `{}`).Get(`probes.#(name=="food").connected`).Bool())
		client.Fails("get_chef_iq_status", `{"max_age_seconds":0}`, fault.InvalidArgument)
		client.Fails("list_chef_iq_probes", `{"probe":1}`, fault.InvalidArgument)
	})
}
