package guard_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
)

// These are the routes that the real test home cannot offer. The rest are in e2e.

type object = simhome.Object

func homeWith(entities ...simhome.Entity) *simhome.Home {
	sim := simhome.New(0)
	for _, e := range entities {
		e.Name, e.State = e.ID, "off"
		sim.Put(e)
	}
	return sim
}

func TestAVendorsSceneIsJudgedByWhatItsIntegrationControls(t *testing.T) {
	rig := servertest.Start(t, homeWith(
		simhome.Entity{ID: "scene.lamps", Entry: object{"platform": "lamps_only"}},
		simhome.Entity{ID: "scene.hub", Entry: object{"platform": "hub"}},
		simhome.Entity{ID: "lock.hub", Entry: object{"platform": "hub"}},
	))
	rig.Fails("activate_scene", `{"entity_id":"scene.hub"}`, fault.ApprovalRequired, "lock.hub")
	assert.Empty(t, rig.Home.Calls())
	rig.Done("activate_scene", `{"entity_id":"scene.lamps"}`)
}

func TestARelayIsFollowedThroughEveryDisguise(t *testing.T) {
	wraps := func(source string) object {
		return object{"options": object{"switch_as_x": object{"entity_id": source, "invert": false}}}
	}
	gate := wraps("switch.relay")
	gate["device_class"] = "gate"
	rig := servertest.Start(t, homeWith(
		simhome.Entity{ID: "switch.relay"},
		simhome.Entity{ID: "cover.relay", Entry: gate},
		simhome.Entity{ID: "light.relay", Entry: wraps("switch.relay")},
		simhome.Entity{ID: "light.by_registry_id", Entry: wraps("id-switch.relay")},
		simhome.Entity{ID: "light.loop_a", Attributes: object{"entity_id": []string{"light.loop_b"}}},
		simhome.Entity{ID: "light.loop_b", Attributes: object{"group_entities": []string{"light.loop_a", "light.relay"}}},
	))
	for _, id := range []string{"switch.relay", "light.relay", "light.by_registry_id", "light.loop_a"} {
		rig.Fails("turn_on", `{"entity_id":"`+id+`"}`, fault.ApprovalRequired, "cover.relay")
	}
	rig.Fails("turn_off", `{"entity_id":"switch.relay"}`, fault.ConfirmationRequired)
	assert.Empty(t, rig.Home.Calls())
}

func TestTheSupervisorsSwitchesAreNeverOffered(t *testing.T) {
	rig := servertest.Start(t, homeWith(simhome.Entity{ID: "switch.terminal", Entry: object{"platform": "hassio"}}))
	rig.Fails("turn_on", `{"entity_id":"switch.terminal"}`, fault.Forbidden)
	assert.Empty(t, rig.Home.Calls())
}

func TestWithoutTheRegistryASwitchCouldBeALock(t *testing.T) {
	sim := simhome.New(0)
	sim.SetFaults(simhome.Faults{Refuse: []string{"config/entity_registry/list"}})
	rig := servertest.Start(t, sim)
	rig.Fails("turn_on", `{"entity_id":"switch.coffee_maker"}`, fault.Unavailable, "entity registry")
	rig.Done("turn_on", `{"entity_id":"light.hall"}`)
}

func TestAButtonOnAnotherPartOfALocksDeviceIsRefused(t *testing.T) {
	sim := homeWith(simhome.Entity{ID: "lock.flat", Device: "door"}, simhome.Entity{ID: "button.unlatch", Device: "latch"})
	sim.Register("device", object{"id": "door"})
	sim.Register("device", object{"id": "latch", "parent_device_id": "door"})
	sim.SetFaults(simhome.Faults{Refuse: []string{"get_services"}}) // the simulated home has no button service to list
	servertest.Start(t, sim).Fails("press_button", `{"entity_id":"button.unlatch","confirmed":true}`, fault.ApprovalRequired, "lock.flat")
}

func TestASwitchShownAsALightIsOneDevice(t *testing.T) {
	sim := simhome.New(0)
	sim.Put(simhome.Entity{ID: "switch.plug", Name: "Plug", Area: "hall", State: "off"})
	sim.Put(simhome.Entity{ID: "light.plug", Name: "Plug", Area: "hall", State: "off", Entry: object{"options": object{"switch_as_x": object{"entity_id": "switch.plug"}}}})
	rig := servertest.Start(t, sim)
	rig.Done("turn_on", `{"entity_id":"Plug"}`)
	rig.Done("control_entities", `{"action":"toggle","area":"hall","name":"Plug"}`)
	assert.Equal(t, []simhome.Call{{Service: "light.turn_on", Entities: []string{"light.plug"}}, {Service: "light.toggle", Entities: []string{"light.plug"}}}, sim.Calls())
}
