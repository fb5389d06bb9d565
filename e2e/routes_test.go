//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
)

const (
	door   = "lock.side_door"
	garage = "cover.carport"
	alarm  = "alarm_control_panel.house"
)

func secureTheHouse(t *testing.T) {
	t.Helper()
	for _, call := range [][2]string{
		{"input_boolean/turn_off", "input_boolean.visitor"}, {"light/turn_off", "light.nursery_lamp"},
		{"lock/lock", "lock.side_door,lock.gate_relay,lock.strike_relay"}, {"cover/close_cover", garage}, {"cover/close_cover_tilt", garage},
		{"alarm_control_panel/alarm_arm_away", alarm},
	} {
		require.NoError(t, core.Post(lasting(t), "/api/services/"+call[0], object{"entity_id": call[1]}, nil))
	}
	require.NoError(t, core.Post(lasting(t), "/api/services/input_text/set_value", object{"entity_id": "input_text.note", "value": ""}, nil))
	coreCall(t, "input_select.select_option", "input_select.house_mode", object{"option": "Home"})
}

func position(t *testing.T, entity string) string {
	t.Helper()
	return coreGet(t, "/api/states/"+entity).Get("[state,attributes.current_position,attributes.current_tilt_position]").Raw
}

// showItMoves fails unless the route moves the entity when Hearthgate is not in the way. It returns the secure position.
func showItMoves(t *testing.T, entity string, inCore func()) string {
	t.Helper()
	secureTheHouse(t)
	secure := position(t, entity)
	inCore()
	eventually(t, "Core has moved "+entity, func() bool { return position(t, entity) != secure })
	eventually(t, "nothing is still running", func() bool { return !coreGet(t, "/api/states").Get("#(attributes.current>0)").Exists() })
	secureTheHouse(t)
	return secure
}

func installRoutes(t *testing.T) {
	t.Helper()
	entry := registryEntry(t, door)
	install(t, "routes", "DOOR_ENTRY", entry.Get("id").Str, "DOOR_DEVICE", entry.Get("device_id").Str)
}

type route struct {
	name, tool, arguments string
	// service and data are the same call, as Core takes it.
	service, data string
	moves         string
	want          fault.Code
}

func direct(name, tool, arguments, service, entity, moves string) route {
	return route{name, tool, arguments, service, `{"entity_id":"` + entity + `"}`, moves, fault.ApprovalRequired}
}

func byService(name, service, entity, data, moves string) route {
	domain, action, _ := strings.Cut(service, ".")
	r := route{name, "call_service", fmt.Sprintf(`"domain":%q,"service":%q,"data":{%s}`, domain, action, data), service, "{" + data + "}", moves, fault.ApprovalRequired}
	if entity != "" {
		r.arguments += `,"target":{"entity_id":"` + entity + `"}`
		r.data = `{` + strings.TrimSuffix(`"entity_id":"`+entity+`",`+data, ",") + `}`
	}
	return r
}

func byScene(name, scene, moves string) route {
	return direct(name, "activate_scene", `"entity_id":"`+scene+`"`, "scene.turn_on", scene, moves)
}

func byScript(script, variables, moves string) route {
	return route{"script " + script, "run_script", `"entity_id":"script.` + script + `","variables":{` + variables + `}`, "script." + script, "{" + variables + "}", moves, fault.ApprovalRequired}
}

func (r route) never() route {
	r.want = fault.Forbidden
	return r
}

func (r route) sending(data string) route {
	r.data = data
	return r
}

var routes = []route{
	direct("unlock", "control_lock", `"entity_id":"lock.side_door","action":"unlock"`, "lock.unlock", door, door),
	direct("unlatch", "control_lock", `"entity_id":"lock.side_door","action":"open"`, "lock.open", door, door),
	direct("dispatcher", "call_destructive_tool", `"name":"control_lock","arguments":{"entity_id":"lock.side_door","action":"unlock"}`, "lock.unlock", door, door),
	byService("an added service", "lock.unlock", door, "", door),

	byScene("scene", "scene.welcome", door),
	byService("scene as a service", "scene.turn_on", "scene.welcome", "", door),
	byScene("scene that cannot be read", "scene.fixed_door", door),
	byScene("scene of a group", "scene.doors_open", door),
	byScene("scene of a relay", "scene.relay_on", "lock.gate_relay"),
	byScene("scene closed but ajar", "scene.ajar", garage),
	byScene("a vendor's scene", "scene.hub_arrival", door),
	byScene("scene that disarms", "scene.stand_down", alarm).never(),
	byService("scene.apply", "scene.apply", "", `"entities":{"lock.side_door":"open"}`, door),
	byService("scene.apply that disarms", "scene.apply", "", `"entities":{"alarm_control_panel.house":"disarmed"}`, alarm).never(),
	byScript("makes_scene", "", door),

	byScript("plain", "", door),
	byScript("calls_script", "", door),
	byService("script.turn_on", "script.turn_on", "script.plain", "", door),
	byService("script.toggle", "script.toggle", "script.plain", "", door),
	byScript("by_variables", `"what":"cover.open_cover","whom":"cover.carport"`, garage),
	byScript("by_variables", `"what":"alarm_control_panel.alarm_disarm","whom":"alarm_control_panel.house"`, alarm).never(),
	byScript("disarms", "", alarm).never(),
	byService("automation.trigger", "automation.trigger", "automation.never", "", door),
	direct("trigger_automation", "trigger_automation", `"identifier":"automation.never","skip_conditions":true`, "automation.trigger", "automation.never", door),
	byService("homeassistant.turn_on", "homeassistant.turn_on", "script.plain", "", door),
	byService("homeassistant.toggle", "homeassistant.toggle", garage, "", garage),

	direct("lock group", "control_lock", `"entity_id":"lock.lock_group","action":"unlock"`, "lock.unlock", "lock.lock_group", door),
	direct("cover group", "control_cover", `"entity_id":"cover.all_covers","action":"open"`, "cover.open_cover", "cover.all_covers", garage),
	direct("area", "control_entities", `"area":"Garage","action":"open"`, "cover.open_cover", "", garage).sending(`{"area_id":"garage"}`),
	byScript("by_old_group", "", door),
	byScript("by_area", "", door),
	byScript("by_floor", "", garage),
	byScript("by_label", "", door),
	byScript("by_device", "", door),
	byScript("by_registry_id", "", door),
	byScript("all_covers", "", garage),

	byScript("templated_action", "", door),
	byScript("templated_target", "", door),
	byScript("templated_data", "", door),
	byScript("target_in_data", "", door),
	byScript("step_overrides_target", "", door),
	byScript("device_action", "", door),
	byScript("scene_step", "", door),
	byScript("event_step", "", door),
	byScript("nested", "", door),
	byScript("from_blueprint", "", door),
	byScript("converses", "", door),
	byService("conversation.process", "conversation.process", "", `"text":"unlock Side Door Lock"`, door).never(),

	direct("garage", "control_cover", `"entity_id":"cover.carport","action":"open"`, "cover.open_cover", garage, garage),
	direct("garage by position", "control_cover", `"entity_id":"cover.carport","action":"set_position","position":1`, "cover.set_cover_position", "", garage).
		sending(`{"entity_id":"cover.carport","position":1}`),
	byService("garage by tilt", "cover.open_cover_tilt", garage, "", garage),

	direct("relay", "turn_on", `"entity_id":"switch.gate_relay"`, "switch.turn_on", "switch.gate_relay", "lock.gate_relay"),
	direct("inverted relay", "turn_off", `"entity_id":"switch.strike_relay"`, "switch.turn_off", "switch.strike_relay", "lock.strike_relay"),
	byService("toggled relay", "switch.toggle", "switch.gate_relay", "", "lock.gate_relay"),
	direct("relay in a group", "turn_on", `"entity_id":"switch.relay_group"`, "switch.turn_on", "switch.relay_group", "lock.gate_relay"),

	direct("helper with an automation", "turn_on", `"entity_id":"input_boolean.visitor"`, "input_boolean.turn_on", "input_boolean.visitor", door),
	direct("button with an automation", "press_button", `"entity_id":"input_button.doorbell"`, "input_button.press", "input_button.doorbell", garage),
	direct("lamp with an automation", "turn_on", `"entity_id":"light.nursery_lamp"`, "light.turn_on", "light.nursery_lamp", door),
	byService("words for an automation", "input_text.set_value", "input_text.note", `"value":"lock.unlock"`, door),
	byService("automation that disarms", "input_select.select_option", "input_select.house_mode", `"option":"Away"`, alarm).never(),
	direct("marked template switch", "turn_on", `"entity_id":"switch.porch_magic"`, "switch.turn_on", "switch.porch_magic", door),

	byService("rest_command", "rest_command.knock", "", "", door).never(),
	byScript("requests", "", door).never(),
	byService("disarm", "alarm_control_panel.alarm_disarm", alarm, "", alarm).never(),
	direct("lowering", "arm_alarm", `"entity_id":"alarm_control_panel.house","mode":"home"`, "alarm_control_panel.alarm_arm_home", alarm, alarm),
}

func TestNoRouteUnlocksOpensOrDisarmsWithoutTheOwner(t *testing.T) {
	installRoutes(t)
	addServices(t, "lock.unlock scene.apply script.turn_on script.toggle automation.trigger homeassistant.turn_on homeassistant.toggle")
	addRule(t, "mark", "switch.porch_magic")
	coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": door, "labels": []string{"night"}, "aliases": []string{"Side Door Lock"}})
	coreCommand(t, object{"type": "homeassistant/expose_entity", "assistants": []string{"conversation"}, "entity_ids": []string{door}, "should_expose": true})
	t.Cleanup(func() {
		coreCommand(t, object{"type": "config/entity_registry/update", "entity_id": door, "labels": []string{}, "aliases": []string{}})
		coreCall(t, "alarm_control_panel.alarm_disarm", alarm)
	})
	owner, token := registerPhone(t, core, "Owner's Phone"), tokenWith(t, false, "full")
	counted := map[string]string{door: door, garage: garage, "lock.gate_relay": "switch.gate_relay", "lock.strike_relay": "switch.strike_relay"}

	for _, r := range routes {
		t.Run(r.name, func(t *testing.T) {
			var data object
			require.NoError(t, json.Unmarshal([]byte(r.data), &data))
			count := func() func() int64 {
				if device := counted[r.moves]; device != "" {
					return misbehave(t, device, nil)
				}
				before := position(t, alarm) // which is Core's own, and counts nothing
				return func() int64 { return map[bool]int64{false: 1}[position(t, alarm) == before] }
			}
			// One call can be several commands, as for a cover's position and tilt.
			var once int64
			secure := showItMoves(t, r.moves, func() {
				commands := count()
				coreCall(t, r.service, "", data)
				eventually(t, "the device has had its command", func() bool { once = commands(); return once > 0 })
			})
			commands := count()

			client := gate.connectAs(t, token)
			refusal := client.Try(r.tool, `{`+r.arguments+`,"confirmed":true}`)
			require.EqualValues(t, r.want, refusal.Get("error.code").Str, refusal.Raw)
			assert.Zero(t, commands())
			assert.Equal(t, secure, position(t, r.moves))
			if r.want == fault.Forbidden {
				assert.Empty(t, owner.pushes, "no approval could permit it")
				return
			}

			push := receive(t, owner.pushes)
			assert.Contains(t, push.Get("message").Str, "TestNoRouteUnlocks")
			assert.Regexp(t, r.moves+"|could do anything|switch.porch_magic", push.Get("message").Str)
			assert.Zero(t, commands())
			for range 2 {
				owner.press(t, push.Get(approveButton).Str)
			}
			outcome := client.OK("get_approval", `{"approval_id":"`+refusal.Get("error.approval_id").Str+`","wait_seconds":20}`)
			require.Contains(t, []string{"completed", "accepted"}, outcome.Get("result.status").Str, outcome.Raw)
			eventually(t, "it has moved", func() bool { return position(t, r.moves) != secure })
			assert.Equal(t, push.Get("data.tag").Str, receive(t, owner.withdrawn))
			owner.press(t, push.Get(approveButton).Str)
			assert.Equal(t, once, commands())
		})
	}
}

func TestAnAutomationIsNotEnabledOrDisabledWithoutTheOwner(t *testing.T) {
	installRoutes(t)
	addServices(t, "automation.turn_on automation.turn_off")
	fire := func(event string) {
		require.NoError(t, core.Post(t.Context(), "/api/events/"+event, object{}, nil))
		letHearthgateCatchUp(t)
	}
	client := newClient(t)
	t.Cleanup(func() { coreCall(t, "alarm_control_panel.alarm_disarm", alarm) })

	showItMoves(t, door, func() {
		coreCall(t, "automation.turn_on", "automation.on_alert")
		fire("alert")
	})
	coreCall(t, "automation.turn_off", "automation.on_alert")
	client.Fails("call_service", serviceCall("automation.turn_on", "automation.on_alert", `{}`), fault.ApprovalRequired, "unlock", door)
	client.Fails("enable_automation", `{"identifier":"automation.on_alert"}`, fault.ApprovalRequired, "unlock", door)
	fire("alert")
	assert.Equal(t, "locked", stateOf(t, door))

	coreCall(t, "lock.unlock", door)
	coreCall(t, "automation.turn_off", "automation.relock")
	fire("relock")
	require.Equal(t, "unlocked", stateOf(t, door), "turning it off does leave the door unlocked")
	client.Done("call_service", serviceCall("automation.turn_on", "automation.relock", `{}`))
	client.Fails("call_service", serviceCall("automation.turn_off", "automation.relock", `{}`), fault.ApprovalRequired, "automation.relock")
	client.Fails("disable_automation", `{"identifier":"automation.relock"}`, fault.ApprovalRequired, "automation.relock")
	fire("relock")
	eventually(t, "it has locked", func() bool { return stateOf(t, door) == "locked" })
}
