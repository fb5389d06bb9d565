//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/fault"
)

func TestAScriptIsSavedRunAndRestored(t *testing.T) {
	client := editor(t)
	level := func() int64 {
		coreCall(t, "script.turn_on", "script.bright_hall")
		return attributeOf(t, "light.hall_lamp", "brightness").Int()
	}
	const create = `{"identifier":"Bright Hall","script":{"sequence":[` + hallOn + `]},"confirmed":true}`
	assert.Equal(t, "script.bright_hall", client.Done("save_script", create).Get("entity_id").Str)
	assert.EqualValues(t, 100, level())
	client.Fails("save_script", create, fault.Conflict, "expected_hash")
	client.Fails("save_script", `{"identifier":"brite_hall","patch":[{"path":"mode","value":"queued"}],"confirmed":true}`, fault.NotFound, "script.bright_hall")
	assert.Equal(t, "Bright Hall", client.OK("list_scripts", `{"query":"hall"}`).Get("scripts.0.name").Str)
	client.Fails("list_scripts", `{"cursor":"x"}`, fault.InvalidArgument)
	assert.Equal(t, hallOn, client.OK("get_script", `{"identifier":"script.bright_hall","path":"sequence/0"}`).Get("config").Raw)
	client.Fails("get_script", `{"identifier":"script.bright_hall","path":"steps"}`, fault.NotFound, "sequence")

	client.Done("save_script", `{"identifier":"bright_hall","patch":[{"path":"sequence/0/data/brightness","value":30}],"confirmed":true}`)
	assert.EqualValues(t, 30, level())
	coreSave(t, "automation", "caller", `{"alias":"Caller","triggers":{"trigger":"event","event_type":"never"},"actions":{"action":"script.bright_hall"}}`)
	client.Fails("delete_script", `{"identifier":"bright_hall"}`, fault.ConfirmationRequired, "still named in: automation.caller")
	deleted := client.Done("delete_script", `{"identifier":"bright_hall","confirmed":true}`)
	assert.False(t, hasState(t, "script.bright_hall"))
	client.Done("undo_change", undoing(deleted))
	coreCall(t, "light.turn_off", "light.hall_lamp")
	assert.EqualValues(t, 30, level())
}

func TestASceneIsSavedActivatedAndRestored(t *testing.T) {
	client := editor(t)
	level := func() int64 {
		client.Done("activate_scene", `{"entity_id":"scene.cosy"}`)
		return attributeOf(t, "light.hall_lamp", "brightness").Int()
	}
	client.Fails("save_scene", `{"identifier":"Cosy","scene":{"entities":{"light.hall_lmap":"on"}}}`, fault.NotFound, "light.hall_lamp")
	client.Done("save_scene", `{"identifier":"Cosy","scene":"entities:\n  light.hall_lamp: {state: on, brightness: 40}"}`)
	assert.EqualValues(t, 40, level())
	client.Done("save_scene", `{"identifier":"scene.cosy","patch":[{"path":"entities/light.hall_lamp/brightness","value":60},{"path":"entities.light.corner","value":"off"}]}`)
	assert.EqualValues(t, 60, level())
	assert.Equal(t, stored(t, "scene", "cosy"), client.OK("get_scene", `{"identifier":"Cosy"}`).Get("config").Raw)
	assert.Equal(t, `["light.hall_lamp","light.corner"]`, attributeOf(t, "scene.cosy", "entity_id").Raw)
	client.Fails("get_scene", `{"identifier":"light.hall_lamp"}`, fault.InvalidArgument)
	client.Fails("list_scenes", `{"limit":501}`, fault.InvalidArgument)

	client.Fails("delete_scene", `{"identifier":"Cosy"}`, fault.ConfirmationRequired)
	deleted := client.Done("delete_scene", `{"identifier":"Cosy","confirmed":true}`)
	assert.False(t, hasState(t, "scene.cosy"))
	client.Done("undo_change", undoing(deleted))
	coreCall(t, "light.turn_off", "light.hall_lamp")
	assert.EqualValues(t, 60, level())
}

func helperIn(t *testing.T, domain, id string) gjson.Result {
	t.Helper()
	return coreCommand(t, object{"type": domain + "/list"}).Get(`#(id=="` + id + `")`)
}

func TestEachKindOfHelperIsMadeChangedDeletedAndRestored(t *testing.T) {
	client := editor(t)
	for _, c := range []struct{ kind, fields, entity, change, shownIn, shown string }{
		{"input_boolean", `{}`, "input_boolean.made", `{"icon":"mdi:cat"}`, "attributes.icon", "mdi:cat"},
		{"input_button", `{}`, "input_button.made", `{"name":"Renamed"}`, "attributes.friendly_name", "Renamed"},
		{"input_datetime", `{"has_time":true}`, "input_datetime.made", `{"has_date":true}`, "attributes.[has_date,has_time]", "[true,true]"},
		{"input_number", `{"min":0,"max":10,"initial":4}`, "input_number.made", `{"max":20}`, "attributes.[max,initial]", "[20.0,4.0]"},
		{"input_select", `{"options":["a","b"],"icon":"mdi:cat"}`, "input_select.made", `{"icon":null}`, "attributes.[options,icon]", `[["a","b"]]`},
		{"input_text", `{"max":9}`, "input_text.made", `{"min":0,"pattern":"a*"}`, "attributes.[max,pattern]", `[9,"a*"]`},
		{"counter", `{"step":2}`, "counter.made", `{"maximum":8}`, "attributes.[step,maximum]", "[2,8]"},
		{"timer", `{"duration":"00:05:00"}`, "timer.made", `{"restore":true}`, "attributes.[duration,restore]", `["0:05:00",true]`},
		{"schedule", `{"monday":[{"from":"07:00","to":"08:00"}]}`, "schedule.made", `{"icon":"mdi:cat"}`, "attributes.icon", "mdi:cat"},
		{"group", `{"entities":["light.corner"],"all":true}`, "light.made", `{"entities":["light.corner","light.hall_lamp"]}`, "attributes.entity_id", `["light.corner","light.hall_lamp"]`},
		{"group", `{"entities":["input_number.target_humidity"],"type":"max","ignore_non_numeric":true}`, "sensor.made", `{"name":"Renamed"}`, "attributes.friendly_name", "Renamed"},
		{"template_sensor", `{"state":"{{ 1 + 1 }}","unit_of_measurement":"W"}`, "sensor.made", `{"state":"{{ 3 }}"}`, "[state,attributes.unit_of_measurement]", `["3","W"]`},
		{"template_binary_sensor", `{"state":"{{ true }}","additional_options":{"availability":"{{ true }}"}}`, "binary_sensor.made", `{"name":"Renamed"}`, "[state,attributes.friendly_name]", `["on","Renamed"]`},
	} {
		t.Log(c.kind)
		create := `{"identifier":"Made","type":"` + c.kind + `","helper":` + inThisCoresWords(t, c.fields) + `}`
		made := client.Done("save_helper", create)
		assert.Equal(t, c.entity, made.Get("entity_id").Str)
		client.Fails("save_helper", create, fault.Conflict, "exists already")
		listed := client.OK("list_helpers", `{"type":"`+c.kind+`"}`).Get(`helpers.#(entity_id=="` + c.entity + `")`)
		assert.Equal(t, `["Made"]`, listed.Get("[name,editable]").Raw)
		config := func() string { return client.OK("get_helper", `{"identifier":"`+c.entity+`"}`).Get("config").Raw }
		original := config()

		changed := client.Done("save_helper", `{"identifier":"`+c.entity+`","helper":`+c.change+`}`)
		shown := func() string { return coreGet(t, "/api/states/"+c.entity).Get(c.shownIn).String() }
		assert.Equal(t, c.shown, shown())
		coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": c.entity, "area_id": "attic", "labels": []string{"night"}})
		deleted := client.Done("delete_helper", `{"identifier":"`+c.entity+`","confirmed":true}`)
		assert.False(t, hasState(t, c.entity))

		client.Done("undo_change", undoing(deleted))
		assert.Equal(t, c.shown, shown())
		assert.Equal(t, `["attic",["night"]]`, registryEntry(t, c.entity).Get("[area_id,labels]").Raw)
		client.Done("undo_change", undoing(changed))
		assert.JSONEq(t, original, config())
		client.Done("undo_change", undoing(made))
		assert.False(t, hasState(t, c.entity))
	}
	assert.Empty(t, coreCommand(t, object{"type": "config_entries/flow/progress"}).Array(), "no flow was left open")
}

func TestOnlyTheFieldOrDayThatIsNamedChanges(t *testing.T) {
	client := editor(t)
	client.Done("save_helper", `{"identifier":"Level","type":"input_number","helper":{"min":1,"max":10,"initial":4,"unit_of_measurement":"W"}}`)
	before := helperIn(t, "input_number", "level").Raw
	client.Done("save_helper", `{"identifier":"Level","helper":{"max":20}}`)
	assert.JSONEq(t, strings.Replace(before, "10.0", "20.0", 1), helperIn(t, "input_number", "level").Raw)
	client.Fails("save_helper", `{"identifier":"Level","helper":{"max":0}}`, fault.InvalidArgument, "Nothing was changed")
	client.Fails("save_helper", `{"identifier":"Level","helper":{"maxx":30}}`, fault.InvalidArgument, "maxx")

	const day = `[{"from":"07:00:00","to":"08:00:00","data":{"temperature":21}}]`
	client.Done("save_helper", `{"identifier":"Heating","type":"schedule","helper":{"monday":`+day+`,"tuesday":`+day+`}}`)
	client.Done("save_helper", `{"identifier":"schedule.heating","helper":{"monday":[{"from":"06:00:00","to":"08:00:00"}]}}`)
	week := helperIn(t, "schedule", "heating")
	assert.JSONEq(t, strings.Replace(day, "07", "06", 1), week.Get("monday").Raw)
	assert.JSONEq(t, day, week.Get("tuesday").Raw)
	client.Done("save_helper", `{"identifier":"schedule.heating","helper":{"tuesday":[{"from":"6:00","to":"07:30"},{"from":"12:00","to":"13:00"}]}}`)
	assert.Equal(t, `[{"temperature":21}]`, helperIn(t, "schedule", "heating").Get("tuesday.#.data").Raw)

	assert.Equal(t, "counter.wanted", client.Done("save_helper", `{"identifier":"counter.wanted","type":"counter","helper":{"name":"Something else"}}`).Get("entity_id").Str)
	assert.Equal(t, "Something else", attributeOf(t, "counter.wanted", "friendly_name").Str)

	client.Fails("save_helper", `{"identifier":"Mixed","type":"group","helper":{"entities":["light.corner","switch.moody"]}}`, fault.InvalidArgument, "switch.moody")
	client.Fails("save_helper", `{"identifier":"Odd","type":"template_sensor","helper":{"state":"{{ 1 }}","colour":"red"}}`, fault.InvalidArgument, "colour")
	assert.False(t, hasState(t, "sensor.odd"))
	client.Fails("get_helper", `{"identifier":"light.hall_lamp"}`, fault.InvalidArgument, "no helper")
	client.Fails("delete_helper", `{"identifier":"Level"}`, fault.ConfirmationRequired)
	client.Fails("list_helpers", `{"kind":"timer"}`, fault.InvalidArgument)
}

func TestUndoingAGroupThatHidesItsMembersLeavesThemAsTheyWere(t *testing.T) {
	client := editor(t)
	hidden := func() (all []bool) {
		for _, id := range []string{"light.office_hidden", "light.corner", "light.hall_lamp"} {
			all = append(all, registryEntry(t, id).Get("hidden_by").Str != "")
		}
		return all
	}
	made := client.Done("save_helper", `{"identifier":"Cloak","type":"group","helper":{"entities":["light.office_hidden","light.corner"],"hide_members":true}}`)
	grown := client.Done("save_helper", `{"identifier":"light.cloak","patch":[{"op":"add","path":"entities","value":"light.hall_lamp"}]}`)
	assert.Equal(t, []bool{true, true, true}, hidden())
	client.Done("undo_change", undoing(grown))
	assert.Equal(t, []bool{true, true, false}, hidden())
	client.Done("undo_change", undoing(made))
	assert.Equal(t, []bool{true, false, false}, hidden())
}

func TestAPasswordHelperGivesNothingAway(t *testing.T) {
	client := editor(t)
	coreCommand(t, object{"type": "input_text/create", "name": "Vault", "mode": "password", "initial": "planted-secret"})
	t.Cleanup(func() { coreCommand(t, object{"type": "input_text/delete", "input_text_id": "vault"}) })
	assert.NotContains(t, client.OK("get_helper", `{"identifier":"Vault"}`).Raw+client.Done("save_helper", `{"identifier":"Vault","helper":{"max":50}}`).Raw, "planted")
	assert.Equal(t, "planted-secret", helperIn(t, "input_text", "vault").Get("initial").Str)
	client.Fails("save_helper", `{"identifier":"Vault","helper":{"mode":"text"}}`, fault.Forbidden)
	client.Fails("save_helper", `{"identifier":"Vault","helper":{"mode":"text","initial":null}}`, fault.Forbidden)
	client.Fails("delete_helper", `{"identifier":"Vault","confirmed":true}`, fault.ApprovalRequired)
	coreSave(t, "scene", "vault", `{"name":"Vault","entities":{"input_text.vault":{"state":"planted-secret"}}}`)
	coreSave(t, "script", "vault", `{"sequence":[{"action":"input_text.set_value","target":{"entity_id":"input_text.vault"},"data":{"value":"planted-secret"}}]}`)
	assert.NotContains(t, client.OK("get_scene", `{"identifier":"vault"}`).Raw+client.OK("get_script", `{"identifier":"vault"}`).Raw, "planted")
	for _, template := range []string{"states('input_text.vault')", "states('input_' ~ 'text.vault')", "state_attr('camera.demo_camera', 'access' ~ '_token')", "state_attr('zone.home', 'latitude')"} {
		client.Fails("save_helper", `{"identifier":"Copy","type":"template_sensor","helper":{"state":"{{ `+template+` }}"}}`, fault.ApprovalRequired, "template")
	}
}
