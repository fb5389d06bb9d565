//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
)

func installEveryday(t *testing.T) {
	t.Helper()
	entry := registryEntry(t, "switch.hub_outlet")
	install(t, "everyday", "HUB_ENTRY", entry.Get("id").Str, "HUB_DEVICE", entry.Get("device_id").Str)
	t.Cleanup(func() { coreCall(t, "alarm_control_panel.alarm_disarm", alarm) })
}

func TestEverydayAutomationsAndScriptsNeverAsk(t *testing.T) {
	owner := registerPhone(t, core, "Owner's Phone")
	secureTheHouse(t)
	coreCall(t, "alarm_control_panel.alarm_disarm", alarm)
	coreCall(t, "lock.unlock", door)
	coreCall(t, "homeassistant.turn_off", "input_boolean.motion,input_boolean.guests,light.east_bedside,light.kitchen_group,switch.office_heater")
	coreCall(t, "input_number.set_value", "input_number.target_humidity", object{"value": 45})
	installEveryday(t)
	client := newClient(t)

	for _, call := range [][2]string{
		{"turn_on", `{"entity_id":"input_boolean.motion"}`}, {"turn_off", `{"entity_id":"input_boolean.motion"}`},
		{"turn_on", `{"entity_id":"light.east_bedside"}`},
		{"turn_on", `{"entity_id":"input_boolean.guests"}`}, {"turn_off", `{"entity_id":"input_boolean.guests"}`},
		{"turn_on", `{"entity_id":"switch.office_heater"}`},
		{"turn_on", `{"entity_id":"light.kitchen_group"}`},
		{"turn_on", `{"entity_id":"light.office_ceiling"}`}, {"control_entities", `{"area":"Office","action":"turn_off"}`},
		{"press_button", `{"entity_id":"input_button.doorbell","confirmed":true}`},
		{"set_number_value", `{"entity_id":"input_number.target_humidity","value":55}`},
		{"call_service", serviceCall("timer.start", "timer.tea", `{}`)}, {"call_service", serviceCall("timer.finish", "timer.tea", `{}`)},
		{"call_service", serviceCall("input_text.set_value", "input_text.note", `{"value":"lock.unlock"}`)},
		{"control_lock", `{"entity_id":"lock.side_door","action":"lock","confirmed":true}`},
		{"run_script", `{"entity_id":"script.good_night"}`},
		{"select_entity_option", `{"entity_id":"input_select.house_mode","option":"Away"}`},
		{"run_script", `{"entity_id":"script.good_morning"}`},
		{"run_script", `{"entity_id":"script.reading"}`},
		{"run_script", `{"entity_id":"script.dim_room","variables":{"room":"salon","level":20}}`},
		{"run_script", `{"entity_id":"script.lights_that_are_on"}`},
		{"run_script", `{"entity_id":"script.flip","variables":"{\"plug\":\"switch.moody\"}"}`},
		{"run_script", `{"entity_id":"script.each_plug"}`},
		{"run_script", `{"entity_id":"script.boost_heating","variables":{"boost":3}}`},
		{"run_script", `{"entity_id":"script.tell","variables":{"who":"Owner's Phone","message":"Unlock the door, please"}}`},
		{"run_script", `{"entity_id":"script.branch"}`},
		{"run_script", `{"entity_id":"script.passes_on","variables":{"plug":"switch.moody"}}`},
		{"run_script", `{"entity_id":"script.device_lamp"}`},
		{"run_script", `{"entity_id":"script.from_blueprint"}`},
		{"run_script", `{"entity_id":"script.runs_a_rule"}`},
		{"run_script", `{"entity_id":"script.report"}`},
	} {
		client.OK(call[0], call[1])
	}

	hasRun := func() (ids []string) {
		for _, state := range coreGet(t, "/api/states").Get(`#(attributes.last_triggered%"2*")#.entity_id`).Array() {
			ids = append(ids, state.Str)
		}
		return ids
	}
	assert.Len(t, hasRun(), 32, "all but arrival, tells_state, slow and fails")
	assert.Equal(t, []string{"locked", "closed", "armed_away", "23"},
		[]string{stateOf(t, door), stateOf(t, garage), stateOf(t, alarm), attributeOf(t, "climate.salon_spare", "temperature").String()})
	for len(owner.pushes) > 0 {
		assert.False(t, (<-owner.pushes).Get("data.actions").Exists())
	}
	assert.Contains(t, gate.owner.Get(t.Context(), "approvals").Text(), "Nothing is waiting")
}

func TestRunScript(t *testing.T) {
	installEveryday(t)
	client := connect(t)
	coreCall(t, "lock.lock", door)
	assert.JSONEq(t, `{"door":"locked","cups":1.5,"api_key":"[redacted]"}`, client.Done("run_script", `{"entity_id":"script.report"}`).Get("response").Raw)

	assert.Equal(t, `["level","room"]`, client.OK("list_services", `{"domain":"script"}`).Get("services.#.fields.dim_room|0").Raw)
	client.Fails("run_script", `{"entity_id":"script.dim_room"}`, fault.InvalidArgument, "room")
	client.Fails("run_script", `{"entity_id":"script.dim_room","variables":{"room":"salon","levl":1}}`, fault.InvalidArgument, "level")
	client.Fails("run_script", `{"entity_id":"script.flip","variables":{"plug":"switch.mody"}}`, fault.NotFound, "switch.moody")
	client.Fails("run_script", `{"entity_id":"script.tell","variables":{"message":"[redacted]"}}`, fault.InvalidArgument)
	client.Fails("run_script", `{"entity_id":"script.fails","variables":{"level":"bright"}}`, fault.InvalidArgument, "brightness")

	client.Fails("run_script", `{"entity_id":"script.flip","variables":{"plug":"input_text.safe_code"}}`, fault.Forbidden, "password")
	coreCall(t, "input_text.set_value", "input_text.note", object{"value": "private words"})
	tell := func(name string) (said string) {
		for _, number := range []string{"true", "false"} {
			said += client.Try("run_script", `{"entity_id":"script.tells_state","variables":{"name":"`+name+`","number":`+number+`}}`).Raw
		}
		return said
	}
	assert.NotContains(t, tell("safe_code"), "planted-secret")
	require.Equal(t, 2, strings.Count(tell("note"), "private words"), "by its error, and by its response")
	t.Run("hidden", func(t *testing.T) {
		addRule(t, "hide", "input_text.note")
		assert.NotContains(t, tell("note"), "private words")
	})

	coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": "script.slow", "new_entity_id": "script.renamed"})
	eventually(t, "it is renamed", func() bool {
		return client.Try("get_state", `{"entity_id":"script.renamed"}`).Get("state").Str == "off"
	})
	coreCall(t, "input_boolean.turn_off", "input_boolean.visitor")
	assert.Equal(t, "in_progress", client.OK("run_script", `{"entity_id":"script.renamed"}`).Get("status").Str)
	require.Equal(t, "on", stateOf(t, "script.renamed"))
	client.Fails("run_script", `{"entity_id":"script.renamed"}`, fault.Conflict, "running already")
}

func TestArmAlarm(t *testing.T) {
	client := newClient(t)
	const panel = "alarm_control_panel.security"
	disarm := func() { coreCall(t, "alarm_control_panel.alarm_disarm", alarm+","+panel, object{"code": "1234"}) }
	disarm()
	t.Cleanup(disarm)
	client.Fails("arm_alarm", `{"entity_id":"House","mode":"disarm","confirmed":true}`, fault.InvalidArgument, "away")
	for _, mode := range []string{"home", "night", "away"} {
		client.Done("arm_alarm", `{"entity_id":"House","mode":"`+mode+`","confirmed":true}`)
		assert.Equal(t, "armed_"+mode, stateOf(t, alarm))
	}

	arm := func(more string) string { return `{"entity_id":"` + panel + `","mode":"away"` + more + `}` }
	assert.NotContains(t, client.Try("arm_alarm", arm(`,"code":"1234"`)).Raw, "1234")
	client.Fails("arm_alarm", arm(`,"confirmed":true`), fault.InvalidArgument, "needs a code")
	assert.Equal(t, "in_progress", client.OK("arm_alarm", arm(`,"code":1234,"confirmed":true`)).Get("status").Str)
	disarm()
	for range 5 {
		client.Fails("arm_alarm", arm(`,"code":"918273","confirmed":true`), fault.InvalidArgument)
	}
	client.Fails("arm_alarm", arm(`,"code":"1234","confirmed":true`), fault.RateLimited)
	assert.Equal(t, "disarmed", stateOf(t, panel))
	assert.NotContains(t, gate.log()+gate.owner.Get(t.Context(), "activity").HTML, "918273")
}
