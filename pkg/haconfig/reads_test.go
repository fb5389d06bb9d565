package haconfig_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/haconfig"
)

func TestWhatATemplateReads(t *testing.T) {
	for template, want := range map[string]string{
		`The states are {{ 1 }}, at a distance.`:                                                              ``,
		`{{ states('sensor.a') }} {{ 'sensor.b' | states }} {{ states.sensor.c.state }}`:                      `sensor.a:state sensor.b:state sensor.c:state`,
		`{{ is_state(x, 'on') }} {{ is_state(x, guess) }} {{ has_value(x) }}`:                                 `: :state :`,
		`{{ state_attr('light.a', 'brightness') }} {{ states.light.a.attributes.hue }}`:                       `light.a:[brightness] light.a:[hue]`,
		`{{ states | selectattr('state', 'in', ['unavailable', 'unknown']) | map(attribute='name') | join }}`: `:`,
		`{{ states.light | selectattr('state', 'eq', x) | list | count }}`:                                    `light:state`,
		`{% for s in states.person %}{{ s.name }}: {{ s.state }}{% endfor %}`:                                 `person:state`,
		`{{ expand('group.a') | map(attribute='entity_id') | list }}`:                                         `group.a:`,
		`{{ area_entities('hall') | select('is_state', 'on') | list }}`:                                       `:`,
		`{{ states(trigger.entity_id) }}`:                                                                     ``,

		`{{ states('sensor.' ~ x) }}`:                                         `:state`,
		`{{ states.camera.a }} {{ states.camera.a.attributes.items() }}`:      `camera.a:whole camera.a:whole`,
		`{{ state_attr('camera.a', 'access' ~ '_token') }}`:                   `:whole`,
		`{% for s in states.camera %}{{ s }}{% endfor %}`:                     `camera:whole`,
		`{% set all = states %}{{ all.camera }}`:                              `:whole`,
		`{% set f = state_attr %}{{ f(a, b) }}`:                               `:whole`,
		`{{ states['camera.a'] }}`:                                            `:whole`,
		`{{ '}}' ~ states.camera.a }}`:                                        `camera.a:whole`,
		`{{ [a] | map('sta' ~ 'tes') | list }}`:                               `:whole`,
		`{% set trigger = {'entity_id': a} %}{{ states(trigger.entity_id) }}`: `:state`,
		`{{ distance(0, 0, 0, 1) }}`:                                          ``,
		`{{ distance(0, 0, 0, x) }}`:                                          `:whole`,
		`{{ distance(0, 0) }}`:                                                `:whole`,
	} {
		var told []string
		for _, read := range haconfig.Reads(template) {
			depth := map[bool]string{true: "state"}[read.State]
			if read.Whole {
				depth = "whole"
			} else if read.Attributes != nil {
				depth = fmt.Sprint(read.Attributes)
			}
			told = append(told, read.Of+":"+depth)
		}
		assert.Equal(t, want, strings.Join(told, " "), template)
	}
}
