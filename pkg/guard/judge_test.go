package guard_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/action"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/simhome"
)

// call judges "domain.service entity_id {data}".
func (c *court) call(words string, limits ...grant.Limits) string {
	c.t.Helper()
	access := c.access(append(limits, grant.Limits{})[0])
	parts := strings.SplitN(words, " ", 3)
	_, service, _ := strings.Cut(parts[0], ".")
	e := access.Home.Entity(parts[1])
	require.NotNil(c.t, e, parts[1])
	a := action.On(e, service, nil)
	if len(parts) > 2 {
		require.NoError(c.t, json.Unmarshal([]byte(parts[2]), &a.Data))
	}
	return told(access.Judge(c.t.Context(), a))
}

func (c *court) rule(change func(*guard.Rules)) {
	c.t.Helper()
	require.NoError(c.t, c.Change(c.t.Context(), func(rules *guard.Rules) error { change(rules); return nil }))
}

func expect(t *testing.T, want, got string, about ...any) {
	t.Helper()
	if want == "" {
		assert.Empty(t, got, about...)
	} else {
		assert.Contains(t, got, want, about...)
	}
}

const (
	guestsOn  = "input_boolean.turn_on input_boolean.guest_mode"
	guestsOff = "input_boolean.turn_off input_boolean.guest_mode"
	hallOn    = "light.turn_on light.hall"
	locking   = "lock.lock lock.front_door"
	typing    = `input_text.set_value input_text.words {"value":"x"}`
	asks      = "ask: unlock Front Door"
)

func TestAnAutomationCountsOnlyIfTheChangeCanSetItOffAndItIsSensitive(t *testing.T) {
	on := func(entity, more string) string {
		return `{"trigger":"state","entity_id":"` + entity + `"` + more + `}`
	}
	guests, words := on("input_boolean.guest_mode", ""), on("input_text.words", "")
	branches := `{"choose":[{"conditions":{"condition":"trigger","id":"in"},"sequence":` + unlock + `}],"default":` + lamp + `}`
	inOrOut := `[` + on("input_boolean.guest_mode", `,"to":"on","id":"in"`) + `,` + on("input_boolean.guest_mode", `,"to":"off","id":"out"`) + `]`
	when := func(condition, then, otherwise string) string {
		return `{"if":` + condition + `,"then":` + then + `,"else":` + otherwise + `}`
	}
	template := func(test string) string { return `{"trigger":"template","value_template":"{{ ` + test + ` }}"}` }
	mode, away := on("input_select.mode", ""), `input_select.select_option input_select.mode {"option":"Away"}`
	byMode := `{"choose":[{"conditions":[{"condition":"state","entity_id":"input_select.mode","state":"Away"}],"sequence":` + lamp + `}],"default":` + disarm + `}`
	for i, c := range []struct{ triggers, actions, call, want string }{
		{guests, unlock, guestsOff, asks},
		{guests, unlock, hallOn, ""},
		{guests, disarm, guestsOn, "forbidden: This would disarm"},
		{on("input_boolean.guest_mode", `,"to":"on"`), unlock, guestsOff, ""},
		{on("input_boolean.guest_mode", `,"from":"on"`), unlock, guestsOn, ""},
		{on("input_boolean.guest_mode", `,"from":"on"`), unlock, guestsOff, asks},
		{on("input_boolean.guest_mode", `,"to":"unavailable"`), unlock, guestsOn, ""},
		{on("input_boolean.guest_mode", `,"enabled":false`), unlock, guestsOn, ""},
		{on("light.hall", `,"to":"off"`), unlock, hallOn + ` {"brightness":0}`, asks},
		{on("light.hall", `,"to":"off"`), unlock, hallOn + ` {"brightness":9}`, ""},
		{on("light.downstairs", `,"to":"on"`), unlock, hallOn, asks},
		{inOrOut, branches, guestsOn, asks},
		{inOrOut, when(`{"condition":"trigger","id":"in"}`, lamp, disarm), guestsOn, ""},
		{inOrOut, when(`{"condition":"trigger","id":"in"}`, lamp, disarm), guestsOff, "forbidden"},
		{mode, byMode, away, ""},
		{mode, `[` + lamp + `,` + byMode + `]`, away, ""},
		{mode, byMode, strings.Replace(away, "Away", "Home", 1), "forbidden"},
		{mode, `[{"delay":5},` + byMode + `]`, away, "forbidden"},
		{on("light.hall", `,"to":"off"`), unlock, hallOn + ` {"white":0}`, asks},
		{template("is_state(e, 'on')") + `,"trigger_variables":{"e":"{{ f }}","f":"light.hall"}`, unlock, hallOn, asks},
		{template("area_entities('Hall') | select('is_state', 'on') | list"), unlock, hallOn, asks},
		{template("area_entities('office') | select('is_state', 'on') | list"), unlock, hallOn, ""},
		{template("states.light | rejectattr('entity_id', 'eq', 'light.office') | list"), unlock, hallOn, asks},
		{`{"trigger":"event","event_type":"timer.finished"}`, unlock, "timer.finish timer.tea", asks},
		{`{"trigger":"event","event_type":"timer.finished"}`, unlock, "timer.cancel timer.tea", ""},
		{inOrOut, branches, guestsOff, ""},
		{`{"triggers":[{"platform":"template","value_template":"{{ states.light.hall.state == 'on' }}"}]}`, unlock, hallOn, asks},
		{`{"trigger":"template","value_template":"{{ states.light.office.state == 'on' }}"}`, unlock, hallOn, ""},
		{`{"trigger":"template","value_template":"{{ states.light | selectattr('state','eq','on') | list | count > 2 }}"}`, unlock, hallOn, asks},
		{`{"trigger":"light.turned_on","target":{"label_id":"night"}}`, unlock, hallOn, asks},
		{`{"trigger":"light.turned_off","target":{"area_id":"hall"}}`, unlock, hallOn, ""},
		{`{"trigger":"motion.detected","target":{"area_id":"hall"}}`, unlock, hallOn, ""},
		{`{"trigger":"event","event_type":"call_service","event_data":{"domain":"light"}}`, unlock, hallOn, asks},
		{`{"trigger":"event","event_type":"call_service","event_data":{"domain":"fan"}}`, unlock, hallOn, ""},
		{`{"trigger":"event","event_type":"state_changed"}`, unlock, hallOn, asks},

		// Locking asks only if an automation waits for just that.
		{on("lock.front_door", ""), when(`{"condition":"state","entity_id":"lock.front_door","state":"unlocked"}`, disarm, lamp), locking, ""},
		{on("lock.front_door", ""), when(`"{{ trigger.to_state.state != 'locked' }}"`, disarm, lamp), locking, ""},
		{on("lock.front_door", ""), when(`"{{ trigger.to_state.state[0] == 'l' }}"`, lamp, disarm), locking, ""},
		{on("lock.front_door", ""), when(`{"condition":"state","entity_id":"lock.front_door","state":"locked"}`, disarm, lamp), locking, "forbidden"},
		{on("lock.front_door", ""), disarm, locking, "forbidden"},
		{template("is_state('lock.front_door', 'locked')"), disarm, locking, "forbidden"},
		{template("not is_state('lock.front_door', 'locked')"), disarm, locking, ""},
		{on("lock.front_door", `,"to":"unlocked"`), disarm, locking, ""},
		{on("lock.front_door", `,"to":"locked"`), `{"action":"cover.open_cover","entity_id":"cover.garage_door"}`, locking, "ask: open Garage Door"},
		{on("lock.front_door", `,"to":"unlocked"`), disarm, "lock.unlock lock.front_door", "forbidden: This would disarm"},

		// What an automation leaves open counts only if the caller supplies the words.
		{guests, `{"action":"{{ states('sensor.plan') }}"}`, guestsOn, ""},
		{guests, `{"action":"{{ states('input_text.words') }}"}`, guestsOn, "ask: run a step that could do anything"},
		{guests, `{"action":"conversation.process","data":{"text":"unlock the door"}}`, guestsOn, "ask: run a step that could do anything"},
		{guests, `{"scene":"scene.vendor"}`, guestsOn, "ask: possibly unlock"},
		{guests, `[{"variables":{"doors":["cover.garage_door"]}},{"repeat":{"for_each":"{{ doors }}","sequence":{"action":"cover.open_cover","target":{"entity_id":"{{ repeat.item }}"}}}}]`, guestsOn, "ask: open Garage"},
		{mode, `{"action":"scene.turn_on","target":{"entity_id":"scene.lights_{{ trigger.to_state.state | lower }}"}}`, away, ""},
		{words, `{"action":"scene.turn_on","target":{"entity_id":"scene.lights_{{ trigger.to_state.state }}"}}`, typing, "ask: possibly unlock"},
		{words, `{"action":"{{ states('input_text.words') }}"}`, typing, "ask: run a step that could do anything"},
		{words, `{"action":"script.{{ trigger.to_state.state }}"}`, typing, "ask: possibly unlock Front Door"},
		{guests, `{"action":"lock.unlock","target":{"entity_id":"{{ door }}"}}`, guestsOn, "ask: possibly unlock Front Door"},
		{guests, `[{"action":"rest_command.log"},{"action":"mqtt.publish"},{"action":"camera.snapshot"}]`, guestsOn, ""},
		{words, `{"action":"shell_command.run","data":{"line":"{{ trigger.to_state.state }}"}}`, typing, "ask: run a step that could do anything"},
		{guests, `{"action":"homeassistant.restart"}`, guestsOn, "forbidden: This would call homeassistant.restart"},
	} {
		court := newCourt(t, demoWith(
			automation("rule", c.triggers, c.actions), simhome.Entity{ID: "input_text.words", State: ""},
			simhome.Entity{ID: "input_select.mode", State: "Home"}, simhome.Entity{ID: "timer.tea", State: "idle"},
			simhome.Entity{ID: "scene.vendor", Entry: object{"platform": "hub"}}, simhome.Entity{ID: "lock.hub", Entry: object{"platform": "hub"}},
			simhome.Entity{ID: "light.downstairs", State: "off", Attributes: object{"entity_id": []string{"light.hall"}}},
		))
		expect(t, c.want, court.call(c.call), "row %d: %v", i, c)
	}
}

func TestAutomationsAreFollowedInChainsAndCyclesAndReadOncePerEdition(t *testing.T) {
	chained := automation("second", `{"trigger":"state","entity_id":"light.office"}`, `[{"action":"input_boolean.toggle","entity_id":"all"},{"action":"script.again"}]`)
	sim := demoWith(
		automation("first", `{"trigger":"state","entity_id":"input_boolean.guest_mode"}`, lamp), chained,
		script("again", `[{"action":"script.again","data":{"n":"{{ n + 1 }}"}},{"action":"automation.trigger","entity_id":"automation.second"}]`),
	)
	c := newCourt(t, sim)
	assert.Empty(t, c.call(guestsOn))
	commands := sim.Commands()
	assert.Empty(t, c.call(hallOn))
	assert.Equal(t, commands, sim.Commands())

	sim.Put(automation("second", `{"trigger":"state","entity_id":"light.office"}`, unlock))
	mcptest.Until(t, "the new edition counts", func() bool { return strings.Contains(c.call(guestsOn), "through second (automation.second)") })
	sim.Set("automation.second", "off", nil)
	mcptest.Until(t, "it counts no more", func() bool { return c.call(guestsOn) == "" })
	expect(t, asks, c.call("automation.turn_on automation.second"))
	expect(t, asks, c.call("automation.trigger automation.second"))
}

func TestARunThatIsWaitingCounts(t *testing.T) {
	sim := demoWith(script("waits", `[{"wait_template":"{{ is_state('light.hall', 'on') }}"},`+unlock+`]`))
	c := newCourt(t, sim)
	assert.Empty(t, c.call(hallOn))
	sim.Set("script.waits", "on", object{"current": 1})
	mcptest.Until(t, "the wait counts", func() bool { return strings.Contains(c.call(hallOn), asks) })
}

func TestWhenAutomationsCannotBeReadNothingIsSent(t *testing.T) {
	sim := demoWith(automation("rule", `{"trigger":"state","entity_id":"light.hall"}`, unlock))
	c := newCourt(t, sim)
	sim.SetFaults(simhome.Faults{CloseOn: []string{"automation/config"}})
	expect(t, "unavailable", c.call(hallOn))
}

func TestAutomationsCountAsSoonAsTheyMayBeRead(t *testing.T) {
	sim := demoWith(automation("a", `{"trigger":"sun"}`, lamp), automation("b", `{"trigger":"state","entity_id":"light.hall"}`, unlock))
	sim.SetFaults(simhome.Faults{Refuse: []string{"automation/config"}})
	c := newCourt(t, sim)
	assert.Empty(t, c.call(hallOn))
	sim.SetFaults(simhome.Faults{})
	expect(t, asks, c.call(hallOn))
}

func TestCommonTemplatesAndMentionsStayOrdinary(t *testing.T) {
	for _, step := range []string{
		`{"action":"homeassistant.turn_on","target":{"entity_id":"{{ who | default('light.hall') }}"}}`,
		`{"action":"{{ notifier | default('notify.notify') }}"}`,
		`{"action":"{{ is_state('sun.sun', 'up') | iif('light.turn_on', 'light.turn_off') }}","entity_id":"light.hall"}`,
		`{"repeat":{"for_each":[{"e":"cover.living_room_blind"}],"sequence":{"action":"cover.open_cover","target":{"entity_id":"{{ repeat.item.e }}"}}}}`,
		`{"action":"cover.open_cover","target":{"entity_id":"{{ area_entities('Lounge') | select('match', 'cover') | list }}"}}`,
		`{"action":"scene.create","data":{"snapshot_entities":"{{ states.light | map(attribute='entity_id') | list }}"}}`,
		`{"action":"browser_mod.more_info","data":{"entity":"alarm_control_panel.house"}}`,
		`{"action":"telegram_bot.send_message","data":{"message":"Check lock.front_door please"}}`,
	} {
		assert.Empty(t, newCourt(t, demoWith(script("it", step), script("stand_down", disarm))).call("script.it script.it"), step)
	}
	c := newCourt(t, demoWith(
		script("garage", `{"action":"cover.open_cover","target":{"entity_id":"{{ floor_entities('downstairs') | list }}"}}`),
		script("office", `{"action":"light.turn_off","target":{"entity_id":"{{ area_entities('office') }}"}}`),
		script("plugs", `{"action":"switch.turn_off","target":{"entity_id":"{{ states('sensor.plan') }}"}}`),
		simhome.Entity{ID: "switch.terminal", Entry: object{"platform": "hassio"}},
	))
	expect(t, "ask: possibly open Garage Door", c.call("script.garage script.garage"))
	expect(t, "ask: send a command", c.call("script.plugs script.plugs"))
	c.rule(hiding("id-light.office"))
	expect(t, "forbidden", c.call("script.office script.office"))
}

func TestAScriptIsJudgedWithTheVariablesThatItIsGiven(t *testing.T) {
	c := newCourt(t, demoWith(
		script("do", `{"action":"{{ what }}","target":{"entity_id":"{{ whom }}"}}`),
		script("pass", `{"action":"script.turn_on","entity_id":"script.do","data":{"variables":{"what":"{{ what }}","whom":"all"}}}`),
		script("veil", `{"action":"{{ what | trim }}","target":"{{ whom }}"}`),
		script("vendor", `{"action":"demo.command","data":{"text":"{{ what }}"}}`),
		simhome.Entity{ID: "script.unreadable", State: "off"},
	))
	for call, want := range map[string]string{
		`script.do script.do {"what":"light.turn_on","whom":"light.hall"}`:                  "",
		`script.do script.do {"what":"lock.lock","whom":"lock.front_door"}`:                 "",
		`script.do script.do {"what":"lock.unlock","whom":["lock.front_door"]}`:             asks,
		`script.do script.do {"what":"lock.unlock","whom":"['lock.fr' 'ont_door']"}`:        "ask: possibly unlock",
		`script.do script.do {"what":"alarm_control_panel.alarm_disarm","whom":"all"}`:      "forbidden: This would disarm",
		`script.do script.do {"what":"hassio.host_reboot","whom":"none"}`:                   "forbidden: This would call hassio.host_reboot",
		`script.pass script.pass {"what":"light.turn_off"}`:                                 "",
		`script.pass script.pass {"what":"lock.open"}`:                                      asks,
		`script.veil script.veil {"what":"x","whom":{"entity_id":"light.hall"}}`:            "ask: run a step that could do anything",
		`script.veil script.veil {"what":"x","whom":{"area_id":"hall"}}`:                    "forbidden: This would possibly disarm",
		`script.veil script.veil {"what":"x","whom":"{'entity_id': 'alarm_control_' 'x'}"}`: "forbidden: This would possibly disarm",
		`script.vendor script.vendor {"what":"beep"}`:                                       "ask: send a command that could do anything to House Alarm",
		`script.vendor script.vendor {"what":"DISARM"}`:                                     "forbidden: This would possibly disarm",
		`script.unreadable script.unreadable`:                                               "ask: run a step that could do anything",
	} {
		expect(t, want, c.call(call), call)
	}
}

func TestArmingAsksOnlyWhenItLowersTheMode(t *testing.T) {
	for now, lowered := range map[string]string{
		"disarmed": "", "armed_home": "custom_bypass", "armed_night": "custom_bypass home", "armed_away": "custom_bypass home night",
		"arming": "custom_bypass home night", "triggered": "custom_bypass home night away vacation",
	} {
		c := newCourt(t, demoWith(simhome.Entity{ID: "alarm_control_panel.house", State: now}))
		var asked []string
		for mode := range strings.FieldsSeq("custom_bypass home night away vacation") {
			if c.call("alarm_control_panel.alarm_arm_"+mode+" alarm_control_panel.house") != "" {
				asked = append(asked, mode)
			}
		}
		assert.Equal(t, lowered, strings.Join(asked, " "), now)
	}
}

func TestMarksWaiversAndTrust(t *testing.T) {
	outer := script("outer", `[{"action":"script.inner"},`+unlock+`,{"action":"{{ what }}"}]`)
	sim := demoWith(outer, script("inner", lamp), script("stand_down", disarm), script("other", `[{"action":"script.outer"},`+unlock+`]`))
	c := newCourt(t, sim)
	c.rule(func(rules *guard.Rules) {
		rules.Sensitive = []string{"id-switch.coffee_maker", "id-cover.living_room_blind", "id-lock.front_door"}
	})
	expect(t, "ask: call switch.turn_off on Coffee Maker", c.call("switch.turn_off switch.coffee_maker"))
	expect(t, "ask: call cover.open_cover", c.call("cover.open_cover cover.living_room_blind"))
	assert.Empty(t, c.call("cover.close_cover cover.living_room_blind")+c.call(locking))

	waived := grant.Limits{Waived: []string{"id-lock.front_door", "id-alarm_control_panel.house"}}
	assert.Empty(t, c.call("script.welcome_home script.welcome_home", waived))
	expect(t, "ask: open", c.call("cover.open_cover cover.garage_door", waived))
	expect(t, "forbidden", c.call("script.stand_down script.stand_down", waived))

	whole := c.access(grant.Limits{}).Home
	for _, id := range []string{"script.outer", "script.stand_down"} {
		trust, concerns, err := c.Examine(t.Context(), whole, whole.Entity(id))
		require.NoError(t, err)
		require.NotEmpty(t, concerns)
		c.rule(func(rules *guard.Rules) {
			if rules.Trusted == nil {
				rules.Trusted = map[string]guard.Trust{}
			}
			rules.Trusted["id-"+id] = trust
		})
	}
	assert.Empty(t, c.call("script.outer script.outer"))
	expect(t, "forbidden", c.call("script.stand_down script.stand_down"))
	expect(t, asks, c.call("script.other script.other"), "its own unlock is not the trusted script's")

	sim.Put(script("inner", `{"action":"cover.open_cover","entity_id":"cover.garage_door"}`))
	assert.Equal(t, "ask: open Garage Door (cover.garage_door), through inner (script.inner)", c.call("script.outer script.outer"))
	outer.Config = strings.Replace(outer.Config, `{"action":"script.inner"}`, lamp, 1)
	sim.Put(outer)
	expect(t, "unlock Front Door", c.call("script.outer script.outer"))
}

func TestAnEditIsJudgedByWhatItAddsOrNewlySetsOff(t *testing.T) {
	c := newCourt(t, demoWith(automation("guests", `{"trigger":"state","entity_id":"input_boolean.guest_mode"}`, unlock)))
	const gate = `{"condition":"state","entity_id":"person.a","state":"home"}`
	rule := func(trigger string, steps ...string) string {
		return fmt.Sprintf(`{"alias":"Rule","triggers":[{"trigger":"time","at":%q}],"actions":[%s]}`, trigger, strings.Join(steps, ","))
	}
	before := rule("07:00", gate, unlock, disarm)
	for after, want := range map[string]string{
		before: "",
		strings.Replace(before, "Rule", "Renamed", 1):                                      "",
		strings.ReplaceAll(before, `"action"`, `"alias":"A step","service"`):               "",
		rule("07:00", lamp, gate, lamp, unlock, disarm, `{"delay":5}`, lamp):               "",
		rule("07:00", gate, disarm):                                                        "",
		rule("07:00", gate, unlock, disarm, unlock):                                        asks,
		rule("07:00", gate, unlock, disarm, `{"action":"script.welcome_home"}`):            asks,
		rule("07:00", gate, unlock, `{"action":"input_boolean.toggle","entity_id":"all"}`): asks,
		rule("07:00", unlock):               asks,
		rule("03:00", gate, unlock):         asks,
		rule("03:00", gate, unlock, disarm): "forbidden: This would disarm",
		rule("07:00", `{"action":"notify.x","data":{"message":"[redacted]"}}`): "invalid_argument",
	} {
		expect(t, want, c.save("automation", before, after), after)
	}
	guarded := rule("07:00", `{"if":[`+gate+`],"then":[{"stop":"away"}]}`, unlock)
	expect(t, asks, c.save("automation", guarded, strings.Replace(guarded, `"home"`, `"nowhere"`, 1)))

	expect(t, "", c.save("scene", `{"entities":{"lock.front_door":"unlocked"}}`, `{"entities":{"lock.front_door":"unlocked","light.hall":"on"}}`))
	expect(t, asks, c.save("scene", `{"entities":{"lock.front_door":"locked"}}`, `{"entities":{"lock.front_door":"open"}}`))

	view := func(card string) string {
		return `{"views":[{"sections":[{"cards":[{"type":"vertical-stack","cards":[{"type":"conditional","card":` + card + `}]}]}]}]}`
	}
	for card, want := range map[string]string{
		`{"type":"tile","entity":"lock.front_door"}`:                                                        "",
		`{"type":"button","entity":"light.hall","hold_action":{"action":"more-info"}}`:                      "",
		`{"type":"button","entity":"lock.front_door","double_tap_action":{"action":"toggle"}}`:              asks,
		`{"type":"button","entity":"cover.garage_door"}`:                                                    "ask: open Garage Door",
		`{"type":"entities","entities":[{"type":"call-service","service":"script.welcome_home"}]}`:          asks,
		`{"type":"custom:x","tap_action":{"action":"call-service","service":"[[[ return 'lock.x' ]]]"}}`:    "ask: run a step that could do anything",
		`{"tap_action":{"action":"perform-action","perform_action":"lock.open","data":{"area_id":"hall"}}}`: asks,
	} {
		expect(t, want, c.save("dashboard", view(`{}`), view(card)), card)
		assert.Empty(t, c.save("dashboard", view(card), view(card)), card)
	}
}

func TestEditingNeedsTheWholeHomeAndAConfigThatNamesNothingHidden(t *testing.T) {
	c := newCourt(t, demoWith())
	config := `{"sequence":[` + lamp + `]}`
	for _, limits := range []grant.Limits{{NoEditing: true}, {Areas: []string{"office"}}, {Labels: []string{"night"}}, {Entities: []string{"id-light.office"}}} {
		expect(t, "forbidden", told(c.access(limits).JudgeSave(t.Context(), "script", nil, tree(t, config))))
	}
	c.rule(func(rules *guard.Rules) { rules.Hidden = []string{"id-light.office"} })
	refusal := c.save("script", `{"sequence":[{"condition":"{{ states.light.office.state }}"}]}`, `{"sequence":[]}`)
	expect(t, "not editable", refusal)
	assert.NotContains(t, refusal, "office")
	expect(t, "not_found", c.save("script", "", config))
	expect(t, "forbidden", c.save("script", "", `{"sequence":{"action":"light.turn_on","target":{"area_id":"office"}}}`))
}

// BenchmarkJudge times one light's write at 10,000 entities and 500 automations.
func BenchmarkJudge(b *testing.B) {
	sim := simhome.New(10_000)
	for i := range 500 {
		sim.Put(automation(fmt.Sprint("rule_", i), fmt.Sprintf(`{"trigger":"state","entity_id":"light.%s"}`, []string{"kitchen", "bedroom"}[i%2]), lamp))
	}
	c := newCourt(b, sim)
	require.Empty(b, c.call(hallOn))
	for b.Loop() {
		c.call(hallOn)
	}
}
