//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
)

func registry(t *testing.T, name string) gjson.Result {
	t.Helper()
	return coreCommand(t, object{"type": "config/" + name + "_registry/list"})
}

func deskSettings(t *testing.T) string {
	t.Helper()
	return registryEntry(t, "light.office_desk").Get("[name,icon,aliases,area_id,labels,hidden_by,disabled_by]").Raw
}

func TestAnEntityAndADeviceAreChangedAndRestored(t *testing.T) {
	client := editor(t)
	original := deskSettings(t)
	client.Fails("update_entity", `{"entity_id":"light.office_desk","area":"no_such_area"}`, fault.NotFound, "Kitchen", "Office")
	client.Fails("update_entity", `{"entity_id":"light.office_desk","add_labels":["Nihgt"]}`, fault.NotFound, "Night")
	client.Fails("update_entity", `{"entity_id":"light.office_desk"}`, fault.InvalidArgument)
	client.Fails("update_entity", `{"entity_id":"cover.all_covers","name":"x"}`, fault.Forbidden, "unique id")
	changed := client.Done("update_entity", `{"entity_id":"Desk Lamp","name":"Task Lamp","area":"Lounge","add_aliases":["Work light"],"add_labels":["Night"],"hidden":true}`)
	assert.Equal(t, `["Task Lamp",null,[null,"Reading light","Work light"],"salon",["night"],"user",null]`, deskSettings(t))
	assert.Equal(t, "Salon", client.OK("get_state", `{"entity_id":"Work light"}`).Get("area").Str)

	icon := client.Done("update_entity", `{"entity_id":"light.office_desk","icon":"mdi:lamp"}`)
	client.Done("undo_change", undoing(changed))
	assert.Equal(t, strings.Replace(original, "null,null", `null,"mdi:lamp"`, 1), deskSettings(t), "an undo leaves other fields alone")
	client.Done("update_entity", `{"entity_id":"light.office_desk","clear":["icon"]}`)
	assert.Equal(t, original, deskSettings(t))
	client.Fails("undo_change", undoing(icon), fault.Conflict)

	moved := client.Done("update_entity", `{"entity_id":"sensor.t_04","also":["sensor.nursery_window"],"area":"Nursery"}`)
	assert.Equal(t, "nursery", registryEntry(t, "sensor.nursery_window").Get("area_id").Str)
	client.Done("undo_change", undoing(moved))

	client.Done("save_helper", `{"identifier":"Spare","type":"input_boolean"}`)
	disabled := client.Done("update_entity", `{"entity_id":"input_boolean.spare","disabled":true}`)
	assert.False(t, hasState(t, "input_boolean.spare"))
	client.Done("undo_change", undoing(disabled))
	assert.Empty(t, registryEntry(t, "input_boolean.spare").Get("disabled_by").Str)

	hub := func() string {
		return registry(t, "device").Get(`#(name=="Study Hub").[name_by_user,area_id,labels]`).Raw
	}
	client.Fails("update_device", `{"identifier":"Study Hub","area":"no_such_area"}`, fault.NotFound, "Kitchen")
	changed = client.Done("update_device", `{"identifier":"Study Hub","name":"Attic Hub","area":"attic","add_labels":["night"]}`)
	assert.Equal(t, `["Attic Hub","attic",["night"]]`, hub())
	client.Done("undo_change", undoing(changed))
	assert.Equal(t, `[null,"study",[]]`, hub())
}

func TestAPlaceIsDeletedAndRestoredWithAllThatWasInIt(t *testing.T) {
	client := editor(t)
	floor := client.Done("create_floor", `{"name":"Cellar","level":-1}`)
	client.Done("create_label", `{"name":"Spare parts","color":"red"}`)
	area := client.Done("create_area", `{"name":"Wine Room","floor":"Cellar","add_labels":["Spare parts"],"add_aliases":["Cave","Bodega"]}`)
	assert.Equal(t, "wine_room", area.Get("id").Str)
	client.Done("update_area", `{"identifier":"Cave","name":"Pantry","icon":"mdi:food"}`)
	client.Done("update_floor", `{"identifier":"Cellar","name":"Basement"}`)
	client.Done("update_label", `{"identifier":"spare_parts","name":"Spares","clear":["color"]}`)
	client.Done("update_entity", `{"entity_id":"switch.moody","area":"Pantry","add_labels":["Spares","Night"]}`)
	client.Done("update_device", `{"identifier":"Study Hub","area":"Pantry","add_labels":["Spares"]}`)
	client.Fails("undo_change", undoing(floor), fault.Conflict)
	for _, kind := range []string{"area", "floor", "label"} {
		taken := map[string]string{"area": "kitchen", "floor": "GROUND FLOOR", "label": "Night"}[kind]
		client.Fails("create_"+kind, `{"name":"`+taken+`"}`, fault.Conflict, "update_"+kind)
		client.Fails("update_"+kind, `{"identifier":"nowhere","name":"x"}`, fault.NotFound)
		client.Fails("delete_"+kind, `{"identifier":"`+taken+`"}`, fault.ConfirmationRequired)
	}

	all := func() []string {
		return []string{
			registry(t, "area").Get(`#(area_id=="wine_room").[name,floor_id,labels,icon,aliases.#]`).Raw,
			registry(t, "floor").Get(`#(floor_id=="cellar").[name,level]`).Raw, registry(t, "label").Get(`#(label_id=="spare_parts").[name,color]`).Raw,
			registryEntry(t, "switch.moody").Get("[area_id,labels.#]").Raw, registry(t, "device").Get(`#(name=="Study Hub").[area_id,labels]`).Raw,
		}
	}
	furnished := []string{`["Pantry","cellar",["spare_parts"],"mdi:food",2]`, `["Basement",-1]`, `["Spares",null]`, `["wine_room",2]`, `["wine_room",["spare_parts"]]`}
	assert.Equal(t, furnished, all())
	for i, place := range [][2]string{{"area", "Pantry"}, {"floor", "Basement"}, {"label", "Spares"}} {
		deleted := client.Done("delete_"+place[0], `{"identifier":"`+place[1]+`","confirmed":true}`)
		assert.Empty(t, all()[i])
		client.Done("undo_change", undoing(deleted))
		assert.Equal(t, furnished, all(), place[0])
	}
}

func TestARenameIsFollowedEverywhereAndUndone(t *testing.T) {
	client := editor(t)
	const old, renamed = "light.west_bedside", "light.west_lamp"
	coreSave(t, "automation", "user", `{"alias":"User","triggers":[{"trigger":"state","entity_id":"`+old+`","to":"never"}],
		"conditions":["{{ states.`+old+`.state == states('`+old+`') and is_state('`+old+`_2', 'on') }}"],
		"actions":[{"action":"light.turn_on","target":{"entity_id":"light.corner, `+old+`"}}]}`)
	coreSave(t, "script", "user", `{"use_blueprint":{"path":"test/do.yaml","input":{"steps":[{"action":"light.toggle","entity_id":"`+old+`"}]}}}`)
	coreSave(t, "scene", "user", `{"name":"User","entities":{"`+old+`":"on","light.corner":"off"}}`)
	coreDashboard(t, "user-board", `{"views":[{"cards":[{"type":"entities","entities":["`+old+`",{"entity":"`+old+`"}]}]}]}`)
	coreGroup(t, "light", "Users", old, "light.corner")
	client.Done("save_helper", `{"identifier":"Follower","type":"template_sensor","helper":{"state":"{{ states('`+old+`') }}"}}`)
	configs := func() string {
		return stored(t, "automation", "user") + stored(t, "script", "user") + stored(t, "scene", "user") + dashboardAt(t, "user-board").Raw + attributeOf(t, "light.users", "entity_id").Raw
	}
	original := configs()

	found := client.OK("find_references", `{"entity_id":"`+old+`"}`).Get("references")
	assert.Equal(t, []string{"automation.user", "light.users", "scene.user", "script.user", "sensor.follower"}, mcptest.Texts(found.Get("#.entity_id")))
	assert.Equal(t, []string{"fixed-board", "user-board"}, mcptest.Texts(found.Get("#.url_path")))

	rename := func(to string) string {
		return `{"entity_id":"` + old + `","new_entity_id":"` + to + `","confirmed":true}`
	}
	client.Fails("rename_entity", rename("light.corner"), fault.Conflict)
	client.Fails("rename_entity", rename("switch.west"), fault.InvalidArgument)
	result := client.Done("rename_entity", rename(renamed))
	assert.Contains(t, result.Get("warnings").Raw, "fixed-board")
	assert.Equal(t, strings.NewReplacer(old+"_2", old+"_2", old, renamed).Replace(original), configs())
	coreCall(t, "light.turn_off", renamed)
	coreCall(t, "scene.turn_on", "scene.user")
	assert.Equal(t, "on", stateOf(t, renamed))
	eventually(t, "the template follows it", func() bool { return stateOf(t, "sensor.follower") == "on" })

	client.Done("undo_change", undoing(result))
	assert.Equal(t, original, configs())
	assert.False(t, hasState(t, renamed))
}

func TestARenameReachesTheEnergyDashboardAndAnAreasThermometer(t *testing.T) {
	client := editor(t)
	const old, renamed = "sensor.outside_temperature", "sensor.garden_temperature"
	setUp := func(thermometer any, meters ...object) {
		coreCommand(t, object{"type": "config/area_registry/update", "area_id": "attic", "temperature_entity_id": thermometer})
		coreCommand(t, object{"type": "energy/save_prefs", "device_consumption": append([]object{}, meters...)})
	}
	setUp(old, object{"stat_consumption": old})
	t.Cleanup(func() { setUp(nil) })
	named := func() []string {
		return []string{
			registry(t, "area").Get(`#(area_id=="attic").temperature_entity_id`).Str, coreCommand(t, object{"type": "energy/get_prefs"}).Get("device_consumption.0.stat_consumption").Str,
		}
	}
	result := client.Done("rename_entity", `{"entity_id":"`+old+`","new_entity_id":"garden_temperature","confirmed":true}`)
	assert.Equal(t, []string{renamed, renamed}, named())
	client.Done("undo_change", undoing(result))
	assert.Equal(t, []string{old, old}, named())
}

func TestOnlyOrphansAreRemoved(t *testing.T) {
	client := editor(t)
	coreSave(t, "automation", "left", rule("Left"))
	coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": "automation.left", "area_id": "attic"})
	writeFile(t, "automations.yaml", "[]\n")
	coreCall(t, "automation.reload", "")
	misbehave(t, "switch.moody", object{"available": false})
	assert.Equal(t, []string{"automation.left"}, mcptest.Texts(client.OK("list_orphans", `{}`).Get("orphans.#.entity_id")))
	client.Fails("list_orphans", `{"cursor":"x"}`, fault.InvalidArgument)
	client.Fails("remove_orphans", `{"entity_ids":["automation.left","switch.moody"],"confirmed":true}`, fault.InvalidArgument, "switch.moody is no orphan")
	client.Fails("remove_orphans", `{"entity_ids":["automation.left"]}`, fault.ConfirmationRequired, "no way to put")

	removed := client.Done("remove_orphans", `{"entity_ids":["automation.left"],"confirmed":true}`)
	assert.False(t, registry(t, "entity").Get(`#(entity_id=="automation.left")`).Exists())
	client.Fails("undo_change", undoing(removed), fault.Conflict, "only its integration")

	coreSave(t, "automation", "left", rule("Left"))
	coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": "automation.left", "area_id": nil})
	client.Done("undo_change", undoing(removed))
	assert.Equal(t, "attic", registryEntry(t, "automation.left").Get("area_id").Str)
}
