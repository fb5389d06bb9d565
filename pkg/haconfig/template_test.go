package haconfig_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/haconfig"
)

// e2e checks against Core's own renderer that no answer here is too narrow.
func TestWhatATemplateCanRender(t *testing.T) {
	config := parse(t, `{"variables":{"own":"light.b","loop":"{{ loop }}x"},"sequence":[
		{"variables":{"own":"light.c"}}, {"action":"x.y","response_variable":"answer"},
		{"action":"script.turn_on","data":{"variables":{"given":"{{ given }}"}}},
		{"repeat":{"for_each":["a","b"],"sequence":[]}}]}`)
	scope := haconfig.NewScope(config, haconfig.Value{Node: parse(t, `{"given":"lock.a","raw":"{{ own }}","n":1,"repeat.item":"z"}`)})
	for template, want := range map[string]string{
		`light.turn_{{ trigger.to_state.state }}`:                 "light.turn_*",
		`{{ 'a' if x else 'b' if y else "c" }}`:                   "a|b|c",
		`{{ 'a' if x }}`:                                          "|a",
		`{% if x %} a {% elif y -%} b {%- endif %}`:               "|a|b",
		`{% if x %}{% if y %}a{% endif %}b{% else %}c{% endif %}`: "ab|b|c",
		`{{ 'lock.' ~ ('un' + 'lock') }}{# not this #}`:           "lock.unlock",
		`{{ iif(x, 'a', 'b') }}`:                                  "a|b",
		`{{ ['a', 'b'] }}`:                                        ",a,b,",
		`{{ '}}' }}`:                                              "}}",
		`{{ given }}`:                                             "lock.a",
		`{{ raw }}`:                                               "{{ own }}",
		`{{ own }}`:                                               "|light.b|light.c",
		`{{ repeat.item }}`:                                       "|a|b",
		`{{ 'light.' ~ given | upper }}`:                          "light.*",
		`{{ loop }}`:                                              "|*x",
		`{{ answer }}`:                                            "|*",
		`{{ n + n }}`:                                             "**|*1|1*|11",
		`{{ 'a' and given }}`:                                     "*",
		`{{ '\x61' }}`:                                            "*",
		`{% set given = x %}{{ given }}`:                          "*",
		`{% for x in y %}a{% endfor %}`:                           "*",
		`{% filter reverse %}a{% endfilter %}`:                    "*",
		`{{ 'a'`:                                                  "*",
		`{% if x %}a`:                                             "*",
	} {
		texts := strings.Split(strings.ReplaceAll(strings.Join(haconfig.Value{Node: haconfig.NewText(template), Scope: scope}.Texts(), "|"), haconfig.Wild, "*"), "|")
		assert.ElementsMatch(t, strings.Split(want, "|"), texts, template)
	}
}

func TestVariablesThatEachDoubleTheLastEndInWild(t *testing.T) {
	variables := []string{`"v0":"a"`}
	for i := 1; i < 60; i++ {
		variables = append(variables, fmt.Sprintf(`"v%d":"{{ v%d if x else v%[2]d }}"`, i, i-1))
	}
	scope := haconfig.NewScope(parse(t, `{"variables":{`+strings.Join(variables, ",")+`}}`))
	assert.Contains(t, haconfig.Value{Node: haconfig.NewText("{{ v59 }}"), Scope: scope}.Texts(), haconfig.Wild)
}
