//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
)

const never = `"triggers":[{"trigger":"event","event_type":"never"}]`

func TestReferencesThroughAreasLabelsAndGroupsAreFound(t *testing.T) {
	client := editor(t)
	coreSave(t, "automation", "places", `{"alias":"Places","triggers":[{"trigger":"light.turned_on","target":{"area_id":"kitchen"}}],"actions":[
		{"action":"light.turn_off","target":{"floor_id":"ground_floor","label_id":["night"]}},
		{"action":"switch.turn_off","target":{"area_id":"kitchen"}},
		{"action":"light.turn_off","target":{"entity_id":"light.kitchen_group"}},
		{"action":"light.turn_off","target":{"entity_id":"{{ area_entities('Kitchen') }}"}}]}`)
	coreSave(t, "automation", "prose", `{"alias":"Prose","description":"light.kitchen_strip",`+never+`,"actions":[{"action":"light.turn_on","entity_id":"light.gone"}]}`)
	assert.JSONEq(t, `[
		{"entity_id":"automation.places","paths":["triggers/0/target/area_id (area Kitchen)","actions/0/target/floor_id (floor Ground Floor)",
			"actions/0/target/label_id/0 (label Night)","actions/2/target/entity_id (group light.kitchen_group)","actions/3/target/entity_id (area Kitchen)"]},
		{"entity_id":"light.kitchen_group","paths":["entities/1"],"editable":false}]`, client.OK("find_references", `{"entity_id":"Kitchen Strip"}`).Get("references").Raw)
	assert.Equal(t, "automation.prose", client.OK("find_references", `{"entity_id":"light.gone"}`).Get("references.0.entity_id").Str)
	assert.Contains(t, client.OK("find_references", `{"entity_id":"switch.gate_relay"}`).Raw, "shows this switch as a lock")
	client.Fails("find_references", `{"entity_id":"light.kitchen_stirp"}`, fault.NotFound, "light.kitchen_strip")
}

func TestBrokenAutomationsAreFoundAndSoundOnesAreNot(t *testing.T) {
	installEveryday(t)
	client := editor(t)
	registerPhone(t, core, "Owner's Phone")
	sound := client.OK("check_automations", `{}`)
	assert.Equal(t, `[]`, sound.Get("broken").Raw)
	assert.Greater(t, sound.Get("checked").Int(), int64(30))

	coreSave(t, "automation", "broken", `{"alias":"Broken",`+never+`,"actions":[
		{"action":"light.turn_on","target":{"entity_id":["light.gone","light.hall_lamp"],"area_id":"cellar"}},
		{"action":"light.turn_on","target":{"entity_id":"light.retired"},"enabled":false},
		{"condition":"template","value_template":"{{ states('sensor.gone') != states('sensor.hub_signal') or true }}"},
		{"action":"notify.old_phone"}]}`)
	coreCall(t, "automation.trigger", "automation.broken")
	problems := mcptest.Texts(client.OK("check_automations", `{}`).Get(`broken.#(entity_id=="automation.broken").problems`))
	if assert.Len(t, problems, 6) {
		assert.Equal(t, []string{
			"The entity light.gone does not exist (actions/0/target/entity_id/0).", "The area cellar does not exist (actions/0/target/area_id).",
			"The entity sensor.gone does not exist (actions/2/value_template).", "The service notify.old_phone does not exist (actions/3/action).",
			"The entity sensor.hub_signal is disabled (actions/2/value_template).",
		}, problems[:5])
		assert.Regexp(t, `^Recent runs that failed: 1, the last at \S+\. .*old_phone`, problems[5])
	}
	client.Fails("check_automations", `{"cursor":"x"}`, fault.InvalidArgument)
}

func TestATraceTellsWhyARunStopped(t *testing.T) {
	client := editor(t)
	coreCall(t, "homeassistant.turn_off", "input_boolean.motion,input_boolean.guests,input_boolean.visitor")
	coreSave(t, "automation", "traced", `{"alias":"Traced",`+onMotion+`,"conditions":[{"condition":"state","entity_id":"input_boolean.guests","state":"on"}],"actions":[`+hallOn+`,
		{"if":[{"condition":"state","entity_id":"input_boolean.visitor","state":"on"}],"then":[{"stop":"visitor"}],"else":[{"action":"light.blink"}]}]}`)
	assert.Contains(t, client.OK("get_trace", `{"identifier":"traced"}`).Get("note").Str, "No run")
	run := func() {
		coreCall(t, "input_boolean.turn_off", "input_boolean.motion")
		coreCall(t, "input_boolean.turn_on", "input_boolean.motion")
	}
	run()
	held := client.OK("get_trace", `{"identifier":"Traced"}`)
	assert.Equal(t, []string{"not_run", "state of input_boolean.motion", `A condition did not hold: conditions/0 state input_boolean.guests → false, as input_boolean.guests was "off".`},
		mcptest.Texts(held.Get("[outcome,trigger,why]")))

	coreCall(t, "input_boolean.turn_on", "input_boolean.guests")
	run()
	failed := client.OK("get_trace", `{"identifier":"automation.traced"}`)
	t.Log(countTokens(t, failed.Raw), "tokens:", failed.Raw)
	assert.Equal(t, "failed", failed.Get("outcome").Str)
	assert.Regexp(t, `^It failed at actions/1/else/0\. .*light.blink`, failed.Get("why").Str)
	assert.Subset(t, mcptest.Texts(failed.Get("steps")), []string{"actions/0 light.turn_on light.hall_lamp", "actions/1/else/0 light.blink → error"})
	earlier := failed.Get("other_runs.0").Str[:32]
	assert.Equal(t, held.Get("why").Str, client.OK("get_trace", `{"identifier":"traced","run_id":"`+earlier+`"}`).Get("why").Str)
	client.Fails("get_trace", `{"identifier":"traced","run_id":"abc"}`, fault.NotFound)

	coreSave(t, "script", "waits", `{"sequence":[{"wait_template":"{{ false }}","timeout":0.05,"continue_on_timeout":false},`+hallOn+`]}`)
	coreCall(t, "script.waits", "")
	assert.Contains(t, client.OK("get_trace", `{"identifier":"script.waits"}`).Get("why").Str, "sequence/0")
}
