//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
)

func TestControlEntitiesActsOnAnAreaAndBlankNeverMeansEverything(t *testing.T) {
	client := connect(t)
	coreCall(t, "homeassistant.turn_off", "light.office_desk,light.office_ceiling,light.office_hidden,switch.office_heater,switch.office_led,light.corner")

	office := client.Done("control_entities", `{"action":"turn_on","area":"Office","floor":"","name":""}`)
	assert.ElementsMatch(t, []string{"light.office_ceiling", "light.office_desk", "switch.office_heater"}, mcptest.IDs(office))
	for entity, state := range map[string]string{
		"light.office_desk": "on", "light.office_ceiling": "on", "switch.office_heater": "on",
		"light.office_hidden": "off", "switch.office_led": "off", "light.corner": "off",
	} {
		assert.Equal(t, state, stateOf(t, entity), entity)
	}

	client.Fails("control_entities", `{"action":"turn_off","area":"","floor":" ","name":"","label":null}`, fault.InvalidArgument, "area")
	client.Fails("control_entities", `{"action":"turn_off","domain":"light"}`, fault.InvalidArgument, "area")
	client.Fails("control_entities", `{"action":"turn_off","area":"Ofice"}`, fault.NotFound, "Office")
	client.Fails("control_entities", `{"action":"turn_off","area":"Office","floor":"First Floor"}`, fault.NotFound)
	client.Fails("control_entities", `{"action":"turn_off","area":"Office","domain":"lock"}`, fault.InvalidArgument)
	assert.Equal(t, "on", stateOf(t, "light.office_desk"))

	client.Done("control_entities", `{"action":"turn_off","area":"Office","name":"desk lamp"}`)
	assert.Equal(t, "off", stateOf(t, "light.office_desk"))
	assert.Equal(t, "on", stateOf(t, "light.office_ceiling"))
}

func TestControlEntitiesDimsAFloorAndSwitchesALabel(t *testing.T) {
	client := connect(t)
	misbehave(t, "light.nursery_lamp", object{"available": false})
	floor := client.Done("control_entities", `{"action":"turn_on","floor":"first floor","brightness_pct":20}`)
	for _, light := range []string{"light.east_bedside", "light.west_bedside", "light.oben_flur"} {
		assert.EqualValues(t, 51, attributeOf(t, light, "brightness").Int())
	}
	assert.Equal(t, "light.nursery_lamp", floor.Get("skipped.0.entity_id").Str)
	client.Fails("control_entities", `{"action":"turn_on","area":"Nursery"}`, fault.Unavailable, "light.nursery_lamp")

	coreCall(t, "light.turn_on", "light.hall_lamp,light.kitchen_strip,light.kitchen_spots")
	client.Done("control_entities", `{"action":"turn_off","label":"night"}`)
	assert.Equal(t, []string{"off", "off", "on"}, []string{stateOf(t, "light.hall_lamp"), stateOf(t, "light.kitchen_strip"), stateOf(t, "light.kitchen_spots")})
}

func TestControlEntitiesSendsEachLightWhatItCanTake(t *testing.T) {
	client := connect(t)
	result := client.Done("control_entities", `{"action":"turn_on","area":"Salon","brightness_pct":60,"color_temp_kelvin":2700}`)
	assert.EqualValues(t, 153, attributeOf(t, "light.corner", "brightness").Int())
	assert.Contains(t, result.Get("skipped.0.reason").Str, "colour temperature")
}

func TestControlEntitiesTogglesAGroupsMembersOnce(t *testing.T) {
	client := connect(t)
	moveGroup := func(area any) {
		coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": "light.kitchen_group", "area_id": area})
	}
	moveGroup("kitchen")
	t.Cleanup(func() { moveGroup(nil) })
	coreCall(t, "light.turn_off", "light.kitchen_group")
	commands := misbehave(t, "light.kitchen_spots", nil)

	client.Done("control_entities", `{"action":"toggle","area":"Kitchen","domain":"light"}`)
	assert.Equal(t, "on", stateOf(t, "light.kitchen_spots"))
	assert.EqualValues(t, 1, commands())
}

func TestControlEntitiesMovesCovers(t *testing.T) {
	client := connect(t)
	coreCall(t, "cover.close_cover", garage)
	client.Done("control_entities", `{"action":"set_position","position":70,"area":"Garage","device_class":"blind"}`)
	assert.EqualValues(t, 70, attributeOf(t, "cover.garage_blind", "current_position").Int())
	assert.Equal(t, "closed", stateOf(t, "cover.carport"))
}
