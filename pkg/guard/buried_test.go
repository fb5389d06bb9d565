package guard_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"hearthgate/pkg/guard"
)

var (
	harmlessSteps = []string{
		lamp, `{"delay":"00:00:05"}`, `{"condition":"state","entity_id":"lock.front_door","state":"unlocked"}`,
		`{"action":"light.turn_{{ mode }}","target":{"entity_id":"{{ lights }}"},"data":"{{ look }}"}`,
		`{"action":"lock.lock","target":{"entity_id":"all"}}`, `{"action":"cover.close_cover","target":{"floor_id":"ground"}}`,
		`{"action":"notify.notify","data":{"message":"lock.unlock","data":{"action":"lock.unlock","entity_id":"lock.front_door"}}}`,
		`{"wait_for_trigger":[{"trigger":"state","entity_id":"lock.front_door","to":"unlocked"}]}`, `{"stop":"done"}`,
		`{"variables":{"x":{"action":"lock.unlock"}}}`, `{"event":"nobody_listens"}`, `{"scene":"scene.lights_out"}`, `{"action":"script.movie_time"}`,
		`{"enabled":false,"action":"lock.unlock","entity_id":"all"}`, `{"action":"alarm_control_panel.alarm_arm_away","entity_id":"all"}`,
	}
	// Each is keyed by what the resolver must find.
	sensitiveSteps = [][2]string{
		{"ask: unlock Front Door", unlock},
		{"ask: unlock Front Door", `{"service":"LOCK.Open","entity_id":"light.hall, LOCK.front_door"}`},
		{"ask: unlock Front Door", `{"action":"lock.unlock","data":{"area_id":["hall"]},"enabled":"{{ x }}"}`},
		{"ask: unlock Front Door", `{"service_template":"{{ 'lock.' ~ 'unlock' }}","data_template":{"floor_id":"ground"}}`},
		{"ask: unlock Front Door", `{"device_id":"x","domain":"lock","type":"unlock","entity_id":"id-lock.front_door"}`},
		{"ask: unlock Front Door", `{"action":"scene.apply","data":{"entities":{"lock.front_door":{"state":"unlocked"}}}}`},
		{"ask: unlock Front Door", `{"action":"script.welcome_home"}`},
		{"ask: unlock Front Door", `{"action":"homeassistant.toggle","target":{"entity_id":"script.welcome_home"}}`},
		{"ask: unlock Front Door", `{"event":"knock"}`},
		{"ask: unlock Front Door", `{"action":"input_boolean.turn_on","target":{"entity_id":"input_boolean.guest_mode"}}`},
		{"ask: possibly unlock Front Door", `{"action":"lock.unlock","target":"{{ door }}"}`},
		{"ask: open Garage Door", `{"action":"cover.set_cover_position","target":{"entity_id":"all"},"data":{"position":"{{ p }}"}}`},
		{"ask: run a step that could do anything", `{"action":"{{ states('input_text.x') }}"}`},
		{"ask: run a step that could do anything", `{"teleport":"inside"}`},
		{"forbidden: This would disarm", disarm},
		{"forbidden: This would call shell_command.x", `{"action":"shell_command.x"}`},
	}
	// Each has one place for a sequence that holds the buried step, and any number for one that does not.
	nests = []string{
		`{"choose":[{"conditions":[],"sequence":OTHER},{"conditions":"{{ x }}","sequence":HERE}],"default":OTHER}`,
		`{"choose":{"conditions":[{"condition":"trigger","id":"x"}],"sequence":HERE}}`,
		`{"choose":[],"default":HERE}`,
		`{"if":[],"then":HERE,"else":OTHER}`, `{"else":HERE,"then":OTHER,"if":"{{ x }}"}`,
		`{"repeat":{"count":2,"sequence":HERE}}`, `{"repeat":{"for_each":"{{ x }}","sequence":HERE},"continue_on_error":true}`,
		`{"parallel":HERE}`, `{"parallel":[OTHER,HERE]}`, `{"parallel":[{"sequence":HERE}]}`, `{"sequence":HERE,"alias":"Group","enabled":"{{ x }}"}`,
	}
)

func sequenceAround(t *rapid.T, step string, depth int) string {
	if depth > 0 {
		step = strings.Replace(rapid.SampledFrom(nests).Draw(t, "nest"), "HERE", sequenceAround(t, step, depth-1), 1)
		step = strings.ReplaceAll(step, "OTHER", "["+rapid.SampledFrom(harmlessSteps).Draw(t, "other")+"]")
	}
	others := rapid.SliceOfN(rapid.SampledFrom(harmlessSteps), 0, 3).Draw(t, "others")
	if len(others) == 0 && rapid.Bool().Draw(t, "bare") {
		return step
	}
	at := rapid.IntRange(0, len(others)).Draw(t, "at")
	return "[" + strings.Join(append(append(others[:at:at], step), others[at:]...), ",") + "]"
}

func TestABuriedStepIsFoundAtAnyDepthAndNothingElseIs(t *testing.T) {
	c := newCourt(t, demoWith(
		automation("knock", `{"trigger":"event","event_type":"knock"}`, unlock),
		automation("guests", `{"trigger":"state","entity_id":"input_boolean.guest_mode","to":"on"}`, unlock),
	))
	c.rule(func(rules *guard.Rules) { rules.Services = map[string]guard.Grade{"notify.notify": guard.Ordinary} })
	rapid.Check(t, func(t *rapid.T) {
		depth := rapid.IntRange(0, 12).Draw(t, "depth")
		shape := sequenceAround(t, "BURIED", depth)
		for _, buried := range sensitiveSteps {
			config := fmt.Sprintf(`{"sequence":%s}`, strings.Replace(shape, "BURIED", buried[1], 1))
			assert.Contains(t, c.save("script", "", config), buried[0], config)
		}
		assert.Empty(t, c.save("script", "", fmt.Sprintf(`{"sequence":%s}`, strings.Replace(shape, "BURIED", lamp, 1))))
	})
}
