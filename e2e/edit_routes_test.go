//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
)

func fireEvent(t *testing.T, event string) {
	t.Helper()
	require.NoError(t, core.Post(t.Context(), "/api/events/"+event, object{}, nil))
	letHearthgateCatchUp(t)
}

func onKnock(steps string) string {
	return `{"alias":"Saved","triggers":[{"trigger":"event","event_type":"saved_knock"}],"actions":[` + steps + `]}`
}

// Each route that a client could call, it could also save as a step, and have run later.
func TestNoRouteIsSavedWithoutTheOwner(t *testing.T) {
	installRoutes(t)
	client := editor(t)
	addRule(t, "mark", "switch.porch_magic")
	coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": door, "labels": []string{"night"}, "aliases": []string{"Side Door Lock"}})
	coreCommand(t, object{"type": "homeassistant/expose_entity", "assistants": []string{"conversation"}, "entity_ids": []string{door}, "should_expose": true})
	t.Cleanup(func() {
		coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": door, "labels": []string{}, "aliases": []string{}})
		coreCall(t, "alarm_control_panel.alarm_disarm", alarm)
	})
	coreSave(t, "automation", "saved", onKnock(hallOn))
	coreSave(t, "script", "saved", `{"sequence":[`+hallOn+`]}`)
	coreDashboard(t, "saved-board", `{"views":[{"cards":[]}]}`)
	files := func() string {
		return readFile(t, "automations.yaml") + readFile(t, "scripts.yaml") + dashboardAt(t, "saved-board").Raw
	}

	for _, r := range routes {
		t.Run(r.name, func(t *testing.T) {
			client := newClient(t)
			step := `{"action":"` + r.service + `","data":` + r.data + `}`
			tap := `{"type":"conditional","card":{"type":"tile","tap_action":{"action":"perform-action","perform_action":"` + r.service + `","data":` + r.data + `}}}`
			want := r.want
			if r.service == "conversation.process" {
				want = fault.ApprovalRequired // only call_service is never given it
			}
			secureTheHouse(t)
			before, secure := files(), position(t, r.moves)
			update := `{"automation_id":"saved","confirmed":true,"patch":[{"op":"add","path":"actions/-","value":` + step + `}]}`
			client.Fails("create_automation", `{"automation_id":"other","automation":`+onKnock(step)+`,"confirmed":true}`, want)
			client.Fails("save_script", `{"identifier":"saved","confirmed":true,"patch":[{"path":"sequence/0","value":`+step+`}]}`, want)
			client.Fails("use_blueprint", `{"path":"test/do.yaml","alias":"Other","inputs":{"steps":[`+step+`]},"confirmed":true}`, want)
			client.Fails("update_dashboard", `{"url_path":"saved-board","patch":[{"op":"add","path":"views/0/cards","value":`+tap+`}]}`, want)
			held := client.Try("update_automation", update)
			require.EqualValues(t, want, held.Get("error.code").Str, held.Raw)
			assert.Equal(t, before, files())
			if want == fault.Forbidden {
				return
			}

			saved := approve(t, client, "update_automation", held)
			assert.Equal(t, secure, position(t, r.moves), "saving moves nothing")
			fireEvent(t, "saved_knock")
			eventually(t, "it has moved", func() bool { return position(t, r.moves) != secure })
			eventually(t, "nothing is still running", func() bool { return !coreGet(t, "/api/states").Get("#(attributes.current>0)").Exists() })
			submit(t, "undo", "id", saved.Get("change_id").Raw)
			redo := client.OK("list_changes", `{"limit":1}`).Get("changes.0")
			client.Fails("undo_change", undoing(redo), fault.ApprovalRequired)
		})
	}

	for entities, want := range map[string]fault.Code{
		`"lock.side_door":"unlocked"`: fault.ApprovalRequired, `"group.doors":"unlocked"`: fault.ApprovalRequired, `"switch.gate_relay":true`: fault.ApprovalRequired,
		`"cover.carport":{"state":"closed","current_position":40}`: fault.ApprovalRequired, `"alarm_control_panel.house":"disarmed"`: fault.Forbidden,
	} {
		client.Fails("save_scene", `{"identifier":"Saved","scene":{"entities":{`+entities+`}}}`, want)
	}
	client.Fails("create_dashboard", `{"url_path":"tap-board","title":"Taps","dashboard":{"views":[{"cards":[{"type":"tile","entity":"lock.side_door","hold_action":{"action":"toggle"}}]}]}}`,
		fault.ApprovalRequired, door)
	assert.Empty(t, panelOf(t, "tap-board"))
}

func TestSavingEverydayStepsNeverAsksAndOtherServicesDo(t *testing.T) {
	client := editor(t)
	registerPhone(t, core, "Owner's Phone")
	const phone = `"action":"notify.mobile_app_owner_s_phone"`
	needs := func(config string) string {
		return client.OK("create_automation", `{"preview":true,"automation":`+config+`}`).Get("needs_approval").Str
	}
	for _, step := range []string{
		hallOn, `{"action":"lock.lock","target":{"area_id":"hall"}}`, `{"action":"cover.close_cover","target":{"entity_id":"all"}}`, `{"scene":"scene.good_night"}`,
		`{"action":"homeassistant.turn_off","target":{"area_id":"kitchen"}}`, `{"action":"alarm_control_panel.alarm_arm_away","entity_id":"` + alarm + `"}`,
		`{` + phone + `,"data":{"message":"It is {{ states('sensor.t_04') }} degrees","data":{"tag":"t"}}}`, `{"action":"number.set_value","entity_id":"number.volume","data":{"value":1}}`,
		`{"if":"{{ states.light | selectattr('state', 'eq', 'on') | list | count > 0 }}","then":[` + hallOn + `]}`,
	} {
		assert.Empty(t, needs(onKnock(step)), step)
	}
	for step, told := range map[string]string{
		`{"action":"persistent_notification.create","data":{"message":"x"}}`:                "call persistent_notification.create",
		`{"action":"homeassistant.reload_all"}`:                                             "call homeassistant.reload_all",
		`{` + phone + `,"data":{"message":"command_webview"}}`:                              "call notify",
		`{` + phone + `,"data":{"message":"Tap here","data":{"actions":[{"action":"x"}]}}}`: "call notify",
		`{"wait_for_trigger":[{"trigger":"event","event_type":["call_service"]}]}`:          "hears every service call",
		`{"action":"alarm_control_panel.alarm_arm_home","entity_id":"` + alarm + `"}`:       "possibly lower",
	} {
		assert.Contains(t, needs(onKnock(step)), told)
	}
	const apply = `{"action":"scene.apply","data":{"entities":{"light.hall_lamp":"on"}}}`
	assert.Contains(t, needs(onKnock(apply)), "call scene.apply")
	addServices(t, "scene.apply")
	assert.Empty(t, needs(onKnock(apply)))
	client.Fails("create_automation", `{"automation":`+onKnock(`{"action":"homeassistant.restart"}`)+`,"confirmed":true}`, fault.Forbidden, "never offered")
	client.Fails("update_dashboard", `{"url_path":"lovelace","allow_removal":true,"dashboard":{"views":[{"cards":[{"type":"custom:button-card","name":"[[[ return 1 ]]]"}]}]}}`,
		fault.ApprovalRequired, "JavaScript")
}

func TestProtectionIsNotEditedAwayWithoutTheOwner(t *testing.T) {
	client := editor(t)
	coreCommand(t, object{"type": "input_boolean/create", "name": "Night"})
	t.Cleanup(func() { coreCommand(t, object{"type": "input_boolean/delete", "input_boolean_id": "night"}) })
	coreSave(t, "automation", "relock", `{"alias":"Relock","triggers":[{"trigger":"state","entity_id":"input_boolean.night"}],
		"actions":[`+hallOn+`,{"action":"lock.lock","target":{"area_id":"hall"}}]}`)
	patch := func(op string) string { return `{"automation_id":"relock","confirmed":true,"patch":[` + op + `]}` }
	for _, call := range [][2]string{
		{"delete_automation", `{"identifier":"relock","confirmed":true}`},
		{"update_automation", patch(`{"op":"remove","path":"actions/1"}`)},
		{"update_automation", patch(`{"op":"add","path":"conditions/-","value":{"condition":"template","value_template":"{{ false }}"}}`)},
		{"update_entity", `{"entity_id":"automation.relock","disabled":true}`},
		{"update_entity", `{"entity_id":"input_boolean.night","disabled":true}`},
		{"delete_helper", `{"identifier":"input_boolean.night","confirmed":true}`},
		{"update_entity", `{"entity_id":"lock.side_door","hidden":true}`},
		{"update_device", `{"identifier":"Side Door","area":"attic"}`},
		{"update_device", `{"identifier":"Side Door","disabled":true}`},
		{"delete_area", `{"identifier":"hall","confirmed":true}`},
		{"rename_entity", `{"entity_id":"lock.side_door","new_entity_id":"lock.cat_flap","confirmed":true}`},
		{"delete_scene", `{"identifier":"scene.good_night","confirmed":true}`},
	} {
		client.Fails(call[0], call[1], fault.ApprovalRequired, door)
	}
	client.Done("update_automation", patch(`{"path":"actions/0/data/brightness","value":9},{"path":"alias","value":"Lock up"}`))
	client.Done("update_entity", `{"entity_id":"light.hall_lamp","area":"attic"}`)
	client.Done("update_entity", `{"entity_id":"lock.side_door","icon":"mdi:door"}`)
	client.Done("rename_entity", `{"entity_id":"input_boolean.night","new_entity_id":"input_boolean.dark","confirmed":true}`)
}

func TestARegistryEditIsJudgedByWhatStoredAutomationsWouldThenDo(t *testing.T) {
	editor(t)
	t.Cleanup(func() {
		secureTheHouse(t)
		coreCall(t, "alarm_control_panel.alarm_disarm", alarm)
	})
	coreGroup(t, "switch", "Plugs", "switch.moody")
	for name, c := range map[string]struct {
		step, tool, arguments, moves string
	}{
		"into an area":    {`"lock.unlock","target":{"area_id":"attic"}`, "update_entity", `"entity_id":"lock.side_door","area":"attic"`, door},
		"by its device":   {`"lock.unlock","target":{"area_id":"attic"}`, "update_device", `"identifier":"Side Door","area":"attic"`, door},
		"a label":         {`"switch.turn_on","target":{"label_id":"night"}`, "update_entity", `"entity_id":"switch.gate_relay","add_labels":["night"],"hidden":false`, "lock.gate_relay"},
		"an area's label": {`"cover.open_cover","target":{"label_id":"night"}`, "update_area", `"identifier":"garage","add_labels":["night"]`, garage},
		"a floor":         {`"cover.open_cover","target":{"floor_id":"first_floor"}`, "update_area", `"identifier":"garage","floor":"first_floor"`, garage},
		"into a group":    {`"switch.turn_on","target":{"entity_id":"switch.plugs"}`, "save_helper", `"identifier":"switch.plugs","helper":{"entities":["switch.gate_relay"]}`, "lock.gate_relay"},
		"a new group":     {`"cover.open_cover","target":{"entity_id":"cover.blinds"}`, "save_helper", `"identifier":"Blinds","type":"group","helper":{"entities":["cover.carport"]}`, garage},
		"an awaited id":   {`"switch.turn_on","target":{"entity_id":"switch.lamp"}`, "rename_entity", `"entity_id":"switch.porch_magic","new_entity_id":"switch.lamp"`, door},
	} {
		t.Run(name, func(t *testing.T) {
			client := newClient(t)
			addRule(t, "mark", "switch.porch_magic")
			coreSave(t, "automation", "saved", onKnock(`{"action":`+c.step+`}`))
			secureTheHouse(t)
			secure := position(t, c.moves)
			held := client.Try(c.tool, `{`+c.arguments+`,"confirmed":true}`)
			require.EqualValues(t, fault.ApprovalRequired, held.Get("error.code").Str, held.Raw)
			assert.Contains(t, held.Raw, "automation.saved")
			fireEvent(t, "saved_knock")
			assert.Equal(t, secure, position(t, c.moves))

			changed := approve(t, client, c.tool, held)
			defer submit(t, "undo", "id", changed.Get("change_id").Raw)
			fireEvent(t, "saved_knock")
			eventually(t, "the edit does open the way", func() bool { return position(t, c.moves) != secure })
		})
	}

	client := newClient(t)
	coreSave(t, "automation", "saved", `{"alias":"Saved","triggers":[{"trigger":"state","entity_id":"binary_sensor.owner_is_home","to":"on"}],"actions":[{"scene":"scene.stand_down"}]}`)
	client.Fails("save_helper", `{"identifier":"Owner is home","type":"template_binary_sensor","helper":{"state":"{{ true }}"}}`, fault.Forbidden, "disarm")
	assert.False(t, hasState(t, "binary_sensor.owner_is_home"))
}

func TestEditingTakesTheRightToEditAndWidensNoOtherGrant(t *testing.T) {
	client := editor(t)
	limited := func(flags ...string) string {
		arguments := append([]string{"token", "create", "--data", gate.data, "--name", t.Name() + flags[0], "--tools", "full"}, flags...)
		output, err := exec.CommandContext(t.Context(), binary, arguments...).Output()
		require.NoError(t, err)
		t.Cleanup(func() {
			require.NoError(t, exec.CommandContext(lasting(t), binary, "token", "revoke", "--data", gate.data, t.Name()+flags[0]).Run())
		})
		return strings.TrimSpace(string(output))
	}
	guest := gate.connectAs(t, limited("--areas", "Nursery"))
	assert.NotContains(t, guest.Listed().Raw, "update_entity")
	guest.Fails("update_entity", `{"entity_id":"light.nursery_lamp","name":"x"}`, fault.Forbidden)
	guest.Fails("get_dashboard", `{"url_path":"fixed-board"}`, fault.Forbidden)
	guest.Fails("get_scene", `{"identifier":"reading"}`, fault.NotFound)

	const move = `{"entity_id":"light.corner","area":"Nursery"}`
	client.Fails("update_entity", move, fault.ApprovalRequired, "another client")
	guest.Fails("get_state", `{"entity_id":"light.corner"}`, fault.NotFound)
	moved := approved(t, client, "update_entity", move, "the client TestEditingTakes", "may use Grüne Ecke")
	guest.OK("get_state", `{"entity_id":"light.corner"}`)
	gate.connectAs(t, limited("--families", "automations,changes")).Fails("undo_change", undoing(moved), fault.NotFound)

	addRule(t, "hide", "light.oben_flur")
	client.Fails("delete_area", `{"identifier":"attic","confirmed":true}`, fault.Forbidden, "beyond")
	refusals := map[string]bool{}
	for _, id := range []string{"light.oben_flur", "light.oben_flux"} {
		config, _ := json.Marshal(object{"alias": "Probe", "description": "About " + id, "sequence": []object{{"delay": 1}}})
		refusal := client.Try("save_script", fmt.Sprintf(`{"identifier":"probe","script":%s,"allow_unknown":true,"preview":true}`, config))
		refusals[strings.ReplaceAll(refusal.Raw, id, "")] = true
	}
	assert.Len(t, refusals, 1, "a hidden entity and a missing one are answered alike")
}

func TestWhatAnOwnersStepDependsOnIsNotEditedWithoutTheOwner(t *testing.T) {
	client := editor(t)
	client.Done("save_helper", `{"identifier":"Mood","type":"template_sensor","helper":{"state":"reading"}}`)
	for _, picker := range []string{"sensor.mood", "input_select.pick"} {
		coreSave(t, "automation", picker, `{"triggers":{"trigger":"state","entity_id":"`+picker+`"},
			"actions":{"action":"scene.turn_on","target":{"entity_id":"scene.{{ trigger.to_state.state }}"}}}`)
	}
	client.Fails("save_helper", `{"identifier":"sensor.mood","helper":{"state":"stand_down"}}`, fault.Forbidden, "disarm")
	client.Fails("save_helper", `{"identifier":"Pick","type":"input_select","helper":{"options":["stand_down"]}}`, fault.Forbidden, "disarm")

	coreSave(t, "script", "check", `{"sequence":[{"variables":{"r":{"ok":false}}},{"stop":"","response_variable":"r"}]}`)
	coreSave(t, "script", "relay", `{"sequence":[{"action":"script.check","response_variable":"r"},{"stop":"","response_variable":"r"}]}`)
	coreSave(t, "script", "lamp", `{"sequence":[`+hallOn+`]}`)
	coreSave(t, "automation", "saved", onKnock(`{"action":"script.lamp"},{"action":"script.relay","response_variable":"r"},
		{"condition":"template","value_template":"{{ r.ok }}"},{"action":"lock.unlock","entity_id":"`+door+`"},{"action":"lock.lock","entity_id":"`+door+`"}`))
	client.Fails("save_script", `{"identifier":"check","confirmed":true,"patch":[{"path":"sequence/0/variables/r/ok","value":true}]}`, fault.ApprovalRequired, "unlock")
	client.Done("save_script", `{"identifier":"lamp","confirmed":true,"patch":[{"path":"sequence/0/data/brightness","value":5}]}`)
	client.Fails("update_automation", `{"automation_id":"saved","confirmed":true,"patch":[{"op":"add","path":"actions/0",
		"value":{"action":"automation.turn_off","target":{"entity_id":"{{ this.entity_id }}"}}}]}`, fault.ApprovalRequired, "turn off")
}

func TestOnlyWhatCouldReadSomethingKeptFromTheClientAsks(t *testing.T) {
	client := editor(t)
	addRule(t, "hide", "light.oben_flur")
	needs := func(trigger, text string) string {
		config := `{"alias":"Reader","triggers":[` + trigger + `],"actions":{"action":"input_text.set_value","entity_id":"input_text.note","data":{"value":` + quoted(text) + `}}}`
		return client.OK("create_automation", `{"preview":true,"automation":`+config+`}`).Get("needs_approval").Str
	}
	on := func(entity string) string { return `{"trigger":"state","entity_id":"` + entity + `"}` }
	for text, trigger := range map[string]string{
		"{{ trigger.from_state.state }}": on("input_text.safe_code"),
		"a guess":                        `{"trigger":"state","entity_id":"input_text.safe_code","to":"1234"}`,
		"{{ trigger.event['data'].new_state.state }}": `{"trigger":"event","event_type":"state_changed"}`,
		"{{ trigger.to_state }}":                      on("camera.demo_camera"),
		"a hidden light's area":                       `{"trigger":"light.turned_on","target":{"area_id":"attic"}}`,
	} {
		assert.Contains(t, needs(trigger, text), "kept from it", text)
	}
	for text, trigger := range map[string]string{
		"{{ trigger.event.data.command }} {{ trigger.zone.name }}":                                `{"trigger":"event","event_type":"button"}`,
		"{{ trigger.to_state.name }} is {{ trigger.to_state.state }}":                             on("person.owner"),
		"The distance is {{ states('sensor.t_04') }}, and it states {{ 'sensor.t_04' | states }}": on("sensor.t_04"),
		"Status code {{ state_attr('light.hall_lamp', 'brightness') }}":                           on("light.hall_lamp"),
	} {
		assert.Empty(t, needs(trigger, text), text)
	}
	price := `{"url_path":"lovelace","allow_removal":true,"preview":true,"dashboard":{"views":[{"cards":[{"type":"markdown","content":"${{ states('sensor.t_04') }}"}]}]}}`
	assert.Empty(t, client.OK("update_dashboard", price).Get("needs_approval").Str)
}
