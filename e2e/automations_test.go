//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/edit/edittest"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
)

const (
	onMotion    = `"triggers":[{"trigger":"state","entity_id":"input_boolean.motion","to":"on"}]`
	hallOn      = `{"action":"light.turn_on","target":{"entity_id":"light.hall_lamp"},"data":{"brightness":100}}`
	motionLight = `{"alias":"Motion light",` + onMotion + `,"actions":[` + hallOn +
		`,{"delay":"00:05:00"},{"action":"light.turn_off","target":{"entity_id":"light.hall_lamp"}}],"mode":"restart"}`
)

func rule(alias string) string {
	return `{"alias":"` + alias + `",` + onMotion + `,"actions":[` + hallOn + `]}`
}

func brightnessAfterMotion(t *testing.T) int64 {
	t.Helper()
	coreCall(t, "homeassistant.turn_off", "light.hall_lamp,input_boolean.motion")
	coreCall(t, "input_boolean.turn_on", "input_boolean.motion")
	eventually(t, "the lamp is on", func() bool { return stateOf(t, "light.hall_lamp") == "on" })
	return attributeOf(t, "light.hall_lamp", "brightness").Int()
}

func TestMakingChangingAndUndoingAnAutomationIsCheap(t *testing.T) {
	client := editor(t)
	var said strings.Builder
	// Each call is made twice, as by a model that first shows the user the preview.
	confirm := func(tool, arguments string) (change string) {
		preview := client.Try(tool, `{`+arguments+`}`)
		require.EqualValues(t, fault.ConfirmationRequired, preview.Get("error.code").Str, preview.Raw)
		result := client.Done(tool, `{`+arguments+`,"confirmed":true}`)
		fmt.Fprintln(&said, preview.Raw, result.Raw)
		return result.Get("change_id").Raw
	}
	confirm("create_automation", `"automation":`+motionLight)
	original := stored(t, "automation", "motion_light")
	assert.EqualValues(t, 100, brightnessAfterMotion(t))

	read := client.OK("get_automation", `{"identifier":"Motion light"}`)
	said.WriteString(read.Raw)
	change := confirm("update_automation", `"automation_id":"motion_light","expected_hash":`+read.Get("hash").Raw+`,"patch":[{"path":"actions/0/data/brightness","value":200}]`)
	assert.EqualValues(t, 200, brightnessAfterMotion(t))

	confirm("undo_change", `"change_id":`+change)
	assert.Equal(t, original, stored(t, "automation", "motion_light"))
	assert.EqualValues(t, 100, brightnessAfterMotion(t))

	tokens := countTokens(t, said.String())
	t.Logf("%d tokens to make, read, change and undo an automation, with the previews:\n%s", tokens, said.String())
	assert.Less(t, tokens, 1000)
}

func TestEditingLosesNothingOfGeneratedConfigs(t *testing.T) {
	client := editor(t)
	coreDashboard(t, edittest.Key, `{}`)
	edittest.Home{
		Client: client, Light: "light.hall_lamp",
		Put: func(kind, config string) {
			if kind == "automation" {
				coreSave(t, kind, edittest.Key, config)
			} else {
				coreCommand(t, object{"type": "lovelace/config/save", "url_path": edittest.Key, "config": json.RawMessage(config)})
			}
		},
		Get: func(kind string) string {
			if kind == "automation" {
				return stored(t, kind, edittest.Key)
			}
			return dashboardAt(t, edittest.Key).Raw
		},
	}.Check(t, 25)
}

func TestAnAutomationIsListedSwitchedRunDeletedAndRestored(t *testing.T) {
	client := editor(t)
	yaml := "\ufeff- alias: Evening\r\n  triggers: {trigger: time, at: 19:30:00}\r\n  conditions: {condition: state, entity_id: input_boolean.guests, state: on}\r\n" +
		"  actions:\r\n    - service: light.turn_on\r\n      target: {entity_id: light.hall_lamp}\r\n"
	client.Done("create_automation", `{"automation_id":"1700000000001","automation":`+quoted(yaml)+`,"confirmed":true}`)
	assert.Contains(t, stored(t, "automation", "1700000000001"), `"at":"19:30:00"`)
	coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": "automation.evening", "new_entity_id": "automation.dusk", "area_id": "hall"})
	assert.JSONEq(t, `[{"entity_id":"automation.dusk","name":"Evening","id":"1700000000001","state":"on"}]`, client.OK("list_automations", `{}`).Get("automations").Raw)
	client.Fails("list_automations", `{"limit":0}`, fault.InvalidArgument)

	coreCall(t, "homeassistant.turn_off", "light.hall_lamp,input_boolean.guests")
	client.Fails("trigger_automation", `{"identifier":"Evening"}`, fault.ConfirmationRequired)
	assert.Equal(t, "not_run", client.OK("trigger_automation", `{"identifier":"Evening","confirmed":true}`).Get("status").Str)
	assert.Equal(t, "off", stateOf(t, "light.hall_lamp"))
	client.Done("trigger_automation", `{"identifier":"1700000000001","skip_conditions":true,"confirmed":true}`)
	assert.Equal(t, "on", stateOf(t, "light.hall_lamp"))

	client.Done("disable_automation", `{"identifier":"automation.dusk"}`)
	assert.Equal(t, "off", stateOf(t, "automation.dusk"))
	original := stored(t, "automation", "1700000000001")
	client.Fails("delete_automation", `{"identifier":"automation.dusk"}`, fault.ConfirmationRequired, "delete automation.dusk")
	deleted := client.Done("delete_automation", `{"identifier":"automation.dusk","confirmed":true}`)
	assert.False(t, hasState(t, "automation.dusk"))
	assert.NotContains(t, readFile(t, "automations.yaml"), "Evening")

	assert.Equal(t, "automation.dusk", client.Done("undo_change", undoing(deleted)).Get("entity_id").Str)
	assert.Equal(t, original, stored(t, "automation", "1700000000001"))
	assert.Equal(t, []string{"off", "hall"}, []string{stateOf(t, "automation.dusk"), registryEntry(t, "automation.dusk").Get("area_id").Str})
	client.Done("enable_automation", `{"identifier":"Evening"}`)
	assert.Equal(t, "on", stateOf(t, "automation.dusk"))
}

func TestTwoIDsThatDisagreeChangeNeither(t *testing.T) {
	client := editor(t)
	coreSave(t, "automation", "A1", rule("First"))
	coreSave(t, "automation", "B2", rule("Second"))
	file := readFile(t, "automations.yaml")
	body := `{"id":"B2",` + rule("Third")[1:]
	client.Fails("update_automation", `{"automation_id":"A1","automation":`+body+`,"confirmed":true}`, fault.InvalidArgument, `"A1"`, `"B2"`)
	client.Fails("update_automation", `{"automation_id":"A1","patch":[{"path":"id","value":"B2"}],"confirmed":true}`, fault.InvalidArgument, `"A1"`, `"B2"`)
	client.Fails("create_automation", `{"automation_id":"C3","automation":`+body+`,"confirmed":true}`, fault.InvalidArgument, `"C3"`, `"B2"`)
	client.Fails("save_scene", `{"identifier":"reading","patch":[{"path":"id","value":"welcome"}]}`, fault.InvalidArgument, `"reading"`, `"welcome"`)
	assert.Equal(t, file, readFile(t, "automations.yaml"))
}

func TestKeyOrderAndNestedKeysAreKept(t *testing.T) {
	client := editor(t)
	const variables, sorted = `{"zeta":2,"alpha":"{{ zeta + 1 }}"}`, `{"alpha":"{{ zeta + 1 }}","zeta":2}`
	const choose = `{"choose":[{"conditions":[{"condition":"or","conditions":[{"condition":"template","value_template":"{{ alpha == 3 }}"}]}],"sequence":[` + hallOn + `]}]}`
	made := client.Done("create_automation", `{"automation":{"alias":"Ordered",`+onMotion+`,"actions":[`+choose+`],"variables":`+variables+`},"confirmed":true}`)
	assert.Empty(t, made.Get("warnings").Array())
	original := stored(t, "automation", "ordered")
	assert.Contains(t, original, variables)
	assert.Contains(t, original, choose)
	assert.EqualValues(t, 100, brightnessAfterMotion(t))

	read := client.OK("get_automation", `{"identifier":"ordered"}`)
	assert.Equal(t, original, read.Get("config").Raw)
	assert.Equal(t, "unchanged", client.OK("update_automation", `{"automation_id":"ordered","automation":`+read.Get("config").Raw+`,"confirmed":true}`).Get("status").Str)
	changed := client.Done("update_automation", `{"automation_id":"ordered","automation":`+strings.Replace(original, variables, sorted, 1)+`,"confirmed":true}`)
	assert.Contains(t, changed.Get("warnings.0").Str, "alpha reads zeta, a later key")
	assert.Contains(t, stored(t, "automation", "ordered"), sorted)
	client.Done("undo_change", undoing(changed))
	assert.Equal(t, original, stored(t, "automation", "ordered"))
}

func TestCreatingNeverReplacesOrDoubles(t *testing.T) {
	client := editor(t)
	for _, alias := range []string{"One", "Grüße", "书房"} {
		client.Done("create_automation", `{"automation":`+rule(alias)+`,"confirmed":true}`)
		client.Fails("create_automation", `{"automation":`+rule(alias)+`,"confirmed":true}`, fault.Conflict, "update_automation")
	}
	fetched := client.OK("get_automation", `{"identifier":"One"}`).Get("config").Raw
	client.Fails("create_automation", `{"automation":`+fetched+`,"confirmed":true}`, fault.Conflict, "update_automation")
	client.Fails("update_automation", `{"automation_id":"four","automation":`+rule("Four")+`,"confirmed":true}`, fault.NotFound)

	file := readFile(t, "automations.yaml")
	preview := client.OK("create_automation", `{"automation":`+rule("Four")+`,"preview":true}`)
	assert.Equal(t, []string{`+ {"id":"four",` + rule("Four")[1:]}, mcptest.Texts(preview.Get("diff")))
	assert.Equal(t, file, readFile(t, "automations.yaml"))
	client.Done("create_automation", `{"automation":`+rule("Four")+`,"confirmed":true}`)
	assert.Len(t, entitiesOf(t, "automation"), 4)
	assert.True(t, strings.HasPrefix(readFile(t, "automations.yaml"), file))
}

func TestWhatIsInvalidUnknownOrStaleIsNotSaved(t *testing.T) {
	client := editor(t)
	hash := client.Done("create_automation", `{"automation":`+rule("Checked")+`,"confirmed":true}`).Get("hash").Raw
	file := readFile(t, "automations.yaml")
	patch := func(op string) string { return `{"automation_id":"checked","confirmed":true,"patch":[` + op + `]}` }
	client.Fails("update_automation", patch(`{"path":"triggers/0/trigger","value":"sometimes"}`), fault.InvalidArgument, "triggers", "sometimes")
	client.Fails("update_automation", patch(`{"path":"mode","value":"whenever"}`), fault.InvalidArgument, "mode", "Nothing was changed")
	client.Fails("update_automation", patch(`{"op":"remove","path":"actions/0"}`), fault.InvalidArgument, "no actions")
	client.Fails("update_automation", patch(`{"path":"actions/3/data","value":{}}`), fault.NotFound, "list of 1")
	client.Fails("update_automation", patch(`{"path":"actions/0","value":{"action":"light.turn_onn","target":{"entity_id":"light.hall_lmap","area_id":"no_such_area"}}}`),
		fault.NotFound, "light.turn_onn", "Did you mean light.turn_on,", "light.hall_lmap", "light.hall_lamp", "no_such_area", "kitchen")
	client.Fails("update_automation", `{"automation_id":"checked","automation":"alias: x\nactions: !secret steps","confirmed":true}`, fault.InvalidArgument, "line 2", "!secret")
	assert.Equal(t, file, readFile(t, "automations.yaml"))
	assert.Len(t, client.OK("list_changes", `{"query":"checked"}`).Get("changes").Array(), 1, "what was refused left no change behind")

	client.Done("update_automation", patch(`{"path":"triggers/0/to","value":null},{"path":"description","value":""},{"op":"remove","path":"actions/0/data","value":null}`))
	assert.Contains(t, stored(t, "automation", "checked"), `"description":"","triggers":[{"trigger":"state","entity_id":"input_boolean.motion","to":null}]`)

	later := client.Done("update_automation", `{"automation_id":"checked","confirmed":true,"allow_unknown":true,"patch":[{"path":"actions/0/target/entity_id","value":"light.tomorrow"}]}`)
	assert.Contains(t, later.Get("warnings.0").Str, "light.tomorrow")
	client.Fails("update_automation", `{"automation_id":"checked","automation":`+rule("Stale")+`,"expected_hash":`+hash+`,"confirmed":true}`, fault.Conflict)
	client.Fails("delete_automation", `{"identifier":"checked","expected_hash":`+hash+`,"confirmed":true}`, fault.Conflict)
	assert.Contains(t, stored(t, "automation", "checked"), "light.tomorrow")
}

// configure changes configuration.yaml until the test ends.
func configure(t *testing.T, old, replacement string) {
	t.Helper()
	keepFile(t, "configuration.yaml", func() { coreCall(t, "automation.reload", "") })
	writeFile(t, "configuration.yaml", strings.Replace(readFile(t, "configuration.yaml"), old, replacement, 1))
	coreCall(t, "automation.reload", "")
}

const includeAutomations = "automation: !include automations.yaml\n"

func TestASaveThatIsNotLoadedSaysSo(t *testing.T) {
	client := editor(t)
	configure(t, includeAutomations, "")
	result := client.OK("create_automation", `{"automation":`+rule("Lost")+`,"confirmed":true}`)
	assert.Equal(t, "not_loaded", result.Get("status").Str)
	assert.Contains(t, result.Get("note").Str, "Saved, not loaded")
	assert.Contains(t, result.Get("note").Str, "!include automations.yaml")
	assert.False(t, result.Get("entity_id").Exists())
	assert.Contains(t, client.OK("get_automation", `{"identifier":"lost"}`).Get("note").Str, "not loaded")
	client.Fails("create_automation", `{"automation":`+rule("Lost")+`,"confirmed":true}`, fault.Conflict)
	client.Done("undo_change", undoing(result))
	assert.NotContains(t, readFile(t, "automations.yaml"), "Lost")
}

func TestWhatIsInYAMLOrAVendorsIsReadAndNeverSaved(t *testing.T) {
	client := editor(t)
	t.Cleanup(func() {
		coreCommand(t, object{"type": "config/entity_registry/remove", "entity_id": "automation.packaged"})
	})
	configure(t, includeAutomations, includeAutomations+`homeassistant:
  packages:
    p:
      automation: [{"id":"pkg1",`+rule("Packaged")[1:]+`, `+rule("Nameless")+"]\n")
	files := readFile(t, "automations.yaml") + readFile(t, "scenes.yaml")
	assert.Equal(t, []string{"automation.nameless", "automation.packaged"}, mcptest.Texts(client.OK("list_automations", `{}`).Get("automations.#.entity_id")))
	for _, name := range []string{"pkg1", "Nameless"} {
		read := client.OK("get_automation", `{"identifier":"`+name+`"}`)
		assert.Equal(t, []string{"false", "light.turn_on"}, []string{read.Get("editable").Raw, read.Get("config.actions.0.action").Str})
		client.Fails("update_automation", `{"automation_id":"`+name+`","automation":`+rule("Copy")+`,"confirmed":true}`, fault.Forbidden, "not editable", "YAML")
		client.Fails("delete_automation", `{"identifier":"`+name+`","confirmed":true}`, fault.Forbidden, "not editable")
	}
	client.Fails("create_automation", `{"automation_id":"pkg1","automation":`+rule("Copy")+`,"confirmed":true}`, fault.Conflict, "automation.packaged")

	scenes := client.OK("list_scenes", `{}`).Get("scenes")
	assert.Equal(t, []string{"scene.fixed_door", "scene.fixed_lights", "scene.hub_arrival"}, mcptest.Texts(scenes.Get("#(editable==false)#.entity_id")))
	assert.Contains(t, client.OK("get_scene", `{"identifier":"scene.hub_arrival"}`).Get("note").Str, "testhome integration")
	assert.Equal(t, `["light.hall_lamp"]`, client.OK("get_scene", `{"identifier":"Fixed Lights"}`).Get("config.entities").Raw)
	for _, scene := range []string{"scene.hub_arrival", "Fixed Lights"} {
		client.Fails("save_scene", `{"identifier":"`+scene+`","scene":{"name":"Copy","entities":{"light.hall_lamp":"on"}}}`, fault.Forbidden, "not editable")
	}
	for _, helper := range []string{"input_boolean.guests", "light.kitchen_group"} {
		assert.False(t, client.OK("get_helper", `{"identifier":"`+helper+`"}`).Get("editable").Bool())
		client.Fails("save_helper", `{"identifier":"`+helper+`","helper":{"name":"Copy"}}`, fault.Forbidden, "YAML")
	}
	assert.Equal(t, "Fixed", client.OK("get_dashboard", `{"url_path":"fixed-board"}`).Get("config.views.0.title").Str)
	client.Fails("update_dashboard", `{"url_path":"fixed-board","patch":[{"path":"views/0/title","value":"x"}]}`, fault.Forbidden, "YAML")
	assert.Equal(t, files, readFile(t, "automations.yaml")+readFile(t, "scenes.yaml"))
}

func TestAFileWithASecretIsExplainedAndLeftAlone(t *testing.T) {
	client := editor(t)
	writeFile(t, "secrets.yaml", "level: 9\n")
	file := `- {"id":"hushed",` + strings.Replace(rule("Hushed")[1:], ":100", ": !secret level ", 1) + "\n"
	writeFile(t, "automations.yaml", file)
	coreCall(t, "automation.reload", "")

	read := client.OK("get_automation", `{"identifier":"hushed"}`)
	assert.Contains(t, read.Get("note").Str, "!secret")
	assert.False(t, read.Get("editable").Bool())
	client.Fails("get_automation", `{"identifier":"other"}`, fault.Unavailable, "!secret")
	client.Fails("update_automation", `{"automation_id":"hushed","automation":`+rule("x")+`,"confirmed":true}`, fault.Unavailable, "!secret")
	client.Fails("delete_automation", `{"identifier":"hushed","confirmed":true}`, fault.Unavailable, "!secret")
	client.Fails("create_automation", `{"automation":`+rule("New")+`,"confirmed":true}`, fault.Unavailable, "!secret")
	assert.Equal(t, file, readFile(t, "automations.yaml"))
}

func TestAnUndoOutlastsARestartAndOverwritesNoLaterEdit(t *testing.T) {
	editor(t)
	dir := t.TempDir()
	first := startOwn(t, dir)
	client := first.connectAs(t, first.token)
	setLevel := func(level string) string {
		return undoing(client.Done("update_automation", `{"automation_id":"kept","confirmed":true,"patch":[{"path":"actions[0].data.brightness","value":"`+level+`"}]}`))
	}
	coreSave(t, "automation", "kept", rule("Kept"))
	original := stored(t, "automation", "kept")
	one, two := setLevel("1"), setLevel("2")
	first.stop()

	second := startOwn(t, dir)
	client = second.connectAs(t, second.token)
	assert.Equal(t, []string{"2", "1"}, mcptest.Texts(client.OK("list_changes", `{}`).Get("changes.#.change_id")))
	assert.Equal(t, `["~ actions/0/data/brightness: 1 → 2"]`, client.OK("list_changes", `{"change_id":2}`).Get("changes.0.diff").Raw)
	assert.WithinDuration(t, time.Now(), client.OK("list_changes", `{}`).Get("changes.0.at").Time(), time.Hour)
	client.Fails("list_changes", `{"change_id":99}`, fault.NotFound)
	client.Fails("undo_change", one, fault.Conflict, "Undo change 2 first")
	undone := client.Done("undo_change", two)
	client.Fails("undo_change", two, fault.Conflict, "undone already")
	client.Done("undo_change", undoing(undone))
	assert.Contains(t, stored(t, "automation", "kept"), `"brightness":2`)
	client.Done("undo_change", two)

	page := second.owner.Get(t.Context(), "activity")
	assert.Contains(t, page.Text(), "~ actions/0/data/brightness: 100 → 1")
	assert.Equal(t, http.StatusOK, second.owner.Post(t.Context(), "undo", "id", "1").Status)
	assert.Equal(t, original, stored(t, "automation", "kept"))

	three := setLevel("3")
	coreSave(t, "automation", "kept", rule("The owner's"))
	client.Fails("undo_change", three, fault.Conflict, "not made through Hearthgate")
	refusal := second.owner.Post(t.Context(), "undo", "id", client.OK("list_changes", `{}`).Get("changes.0.change_id").Raw)
	assert.Contains(t, refusal.Text(), "edited again afterwards")
	assert.Contains(t, stored(t, "automation", "kept"), "The owner's")
}

func TestBlueprintsAreListedAndUsed(t *testing.T) {
	client := editor(t)
	const path = `"path":"test/timed_light.yaml"`
	assert.Subset(t, mcptest.Texts(client.OK("list_blueprints", `{}`).Get("blueprints.#.path")), []string{"test/timed_light.yaml", "test/do.yaml"})
	assert.True(t, client.OK("list_blueprints", `{`+path+`}`).Get("blueprints.0.inputs.sensor.required").Bool())
	client.Fails("list_blueprints", `{"path":"test/timed_lihgt.yaml"}`, fault.NotFound, "test/timed_light.yaml")

	use := func(inputs string) string {
		return `{` + path + `,"alias":"Timed","confirmed":true,"inputs":{` + inputs + `}}`
	}
	client.Fails("use_blueprint", use(`"sensor":"input_boolean.motion"`), fault.InvalidArgument, "lights")
	client.Fails("use_blueprint", use(`"sensr":"input_boolean.motion"`), fault.InvalidArgument, "Did you mean sensor")
	client.Done("use_blueprint", use(`"sensor":"input_boolean.motion","lights":{"entity_id":"light.hall_lamp"}`))
	assert.Positive(t, brightnessAfterMotion(t))

	client.Fails("update_automation", `{"automation_id":"timed","confirmed":true,"patch":[{"path":"actions","value":"[]"}]}`, fault.InvalidArgument, "blueprint's own")
	client.Done("update_automation", `{"automation_id":"timed","confirmed":true,"patch":[{"path":"use_blueprint/input/lights","value":"area_id: attic"}]}`)
	assert.JSONEq(t, `{"id":"timed","alias":"Timed","use_blueprint":{`+path+`,"input":{"sensor":"input_boolean.motion","lights":{"area_id":"attic"}}}}`, stored(t, "automation", "timed"))
}

func TestASecretSurvivesEditsAndIsNeverShown(t *testing.T) {
	client := editor(t)
	coreSave(t, "script", "arm", `{"alias":"Arm","sequence":[`+hallOn+`,{"action":"lock.lock","target":{"entity_id":"lock.side_door"},"data":{"code":"planted-secret"}}]}`)
	read := client.OK("get_script", `{"identifier":"arm"}`)
	assert.Equal(t, "[redacted]", read.Get("config.sequence.1.data.code").Str)
	longer := strings.Replace(read.Get("config").Raw, hallOn, hallOn+","+hallOn, 1)
	saved := client.Done("save_script", `{"identifier":"arm","script":`+longer+`,"expected_hash":`+read.Get("hash").Raw+`,"confirmed":true}`)
	assert.Contains(t, stored(t, "script", "arm"), "planted-secret")

	patch := func(op string) string { return `{"identifier":"arm","confirmed":true,"patch":[` + op + `]}` }
	client.Fails("save_script", patch(`{"op":"move","from":"sequence/2/data/code","path":"description"}`), fault.Forbidden, "into view")
	client.Fails("save_script", patch(`{"path":"description","value":"[redacted]"}`), fault.InvalidArgument, "cannot be written")
	client.Fails("save_script", patch(`{"op":"move","from":"sequence/2/data","path":"variables"}`), fault.ApprovalRequired, "secret")
	for range 5 {
		client.OK("save_script", `{"identifier":"arm","preview":true,"patch":[{"path":"sequence/2/data/code","value":"guess"}]}`)
	}
	client.Fails("save_script", `{"identifier":"arm","preview":true,"patch":[{"path":"sequence/2/data/code","value":"planted-secret"}]}`, fault.RateLimited)

	shown := client.OK("list_changes", `{"change_id":`+saved.Get("change_id").Raw+`}`).Raw + client.Try("delete_script", `{"identifier":"arm"}`).Raw
	assert.NotContains(t, shown+gate.owner.Get(t.Context(), "activity").HTML+gate.owner.Get(t.Context(), "approvals").HTML, "planted-secret")
}
