package tree_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/edit/tree"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/haconfig"
)

func parse(t *testing.T, text string) *tree.Node {
	t.Helper()
	if text == "" {
		return nil
	}
	n, err := haconfig.Parse([]byte(text))
	require.NoError(t, err, text)
	return n
}

func TestPatches(t *testing.T) {
	const list, lone = `{"actions":[{"a":1},{"b":"x"}]}`, `{"action":{"a":1}}`
	for _, c := range []struct{ before, op, path, from, value, want string }{
		{list, "set", "actions/0/a", "", `2.50`, `{"actions":[{"a":2.50},{"b":"x"}]}`},
		{list, "set", "/actions/0/a", "", `"7"`, `{"actions":[{"a":7},{"b":"x"}]}`},
		{list, "set", "action[1].b", "", `"7"`, `{"actions":[{"a":1},{"b":"7"}]}`},
		{list, "set", "actions.1.b", "", `"Note: {{ x }}"`, `{"actions":[{"a":1},{"b":"Note: {{ x }}"}]}`},
		{list, "set", "actions/1/b", "", `"\"\""`, `{"actions":[{"a":1},{"b":""}]}`},
		{list, "set", "actions/0/data/message", "", `"Note: hello"`, `{"actions":[{"a":1,"data":{"message":"Note: hello"}},{"b":"x"}]}`},
		{list, "set", "actions/0", "", `"z: 1\ny: on"`, `{"actions":[{"z":1,"y":"on"},{"b":"x"}]}`},
		{list, "add", "actions/1", "", `"- c: 3"`, `{"actions":[{"a":1},{"c":3},{"b":"x"}]}`},
		{list, "add", "actions/2", "", `{}`, `{"actions":[{"a":1},{"b":"x"},{}]}`},
		{list, "add", "actions", "", `[{},{}]`, `{"actions":[{"a":1},{"b":"x"},{},{}]}`},
		{list, "add", "conditions/-", "", `{}`, `{"actions":[{"a":1},{"b":"x"}],"conditions":[{}]}`},
		{list, "add", "conditions", "", `{}`, `{"actions":[{"a":1},{"b":"x"}],"conditions":[{}]}`},
		{list, "set", "conditions/0", "", `{}`, `{"actions":[{"a":1},{"b":"x"}],"conditions":[{}]}`},
		{lone, "add", "action", "", `{}`, `{"action":[{"a":1},{}]}`},
		{lone, "set", "action/to", "", `"1"`, `{"action":{"a":1,"to":"1"}}`},
		{list, "remove", "actions/0", "", "", `{"actions":[{"b":"x"}]}`},
		{list, "move", "actions/1", "actions/0", "", `{"actions":[{"b":"x"},{"a":1}]}`},
		{lone, "set", "actions/0/a", "", `2`, `{"action":{"a":2}}`},
		{lone, "add", "actions/-", "", `{}`, `{"action":[{"a":1},{}]}`},
		{`{"entities":{"light.a":"on"}}`, "set", "entities.light.a", "", `"off"`, `{"entities":{"light.a":"off"}}`},
		{`{"a/b":{"~":1}}`, "replace", "a~1b/~0", "", `2`, `{"a/b":{"~":2}}`},

		{list, "set", "actions/2", "", `{}`, "has no"},
		{list, "set", "actions/-1", "", `{}`, "has no"},
		{list, "add", "actions/3", "", `{}`, "has no"},
		{list, "set", "actions/x/a", "", `1`, "has no"},
		{list, "set", "actions/0/a/deeper", "", `1`, "has no"},
		{list, "replace", "mode", "", `"x"`, "has no"},
		{list, "remove", "actions/0/z", "", "", "has no"},
		{list, "remove", "/", "", "", "needs the path"},
		{list, "set", "mode", "", "", "need a value"},
		{list, "move", "actions/0/a", "actions/0", "", "into itself"},
		{`{"data":{}}`, "add", "data", "", `{}`, "there already"},
	} {
		before := parse(t, c.before)
		after, err := tree.Apply(before, tree.Op{Op: c.op, Path: c.path, From: c.from, Value: parse(t, c.value)}, redact.Lens{}.Tree)
		if !strings.HasPrefix(c.want, "{") {
			assert.ErrorContains(t, err, c.want, c)
		} else if assert.NoError(t, err, c) {
			assert.Equal(t, c.want, string(after.JSON()), c)
		}
		assert.Equal(t, c.before, string(before.JSON()), "a tree is never modified")
	}
}

func TestDiffs(t *testing.T) {
	long := strings.Repeat("a", 90)
	for _, c := range [][3]string{
		{`{"l":[1,2,3]}`, `{"l":[1,9,2,3]}`, `+ l/1: 9`},
		{`{"l":[1,2,3,4]}`, `{"l":[2,3,5]}`, `- l/0: 1|~ l/2: 4 → 5`},
		{`{"a":{"x":1},"b":1}`, `{"a":{"x":1.0},"c":null}`, `~ a/x: 1 → 1.0|- b: 1|+ c: null`},
		{`{"a":1,"b":2}`, `{"b":2,"a":1}`, `~ (order of keys): ["a","b"] → ["b","a"]`},
		{``, `{"a":1}`, `+ {"a":1}`},
		{`["` + long + `x"]`, `["` + long + `y"]`, `~ 0: …aaaaaaaaaax" → …aaaaaaaaaay"`},
	} {
		var lines []string
		for _, d := range tree.Diff(parse(t, c[0]), parse(t, c[1])) {
			lines = append(lines, d.Line(40))
		}
		assert.Equal(t, c[2], strings.Join(lines, "|"))
	}
}

func TestAMaskIsFilledInOnlyWhereItsOwnerIsPlain(t *testing.T) {
	stored := parse(t, `[{"n":1,"code":"A"},{"n":2,"code":"B"},{"code":"C"},{"code":"D"}]`)
	for sent, want := range map[string]string{
		`[{"n":2,"code":"?"},{"n":1,"code":"?"}]`:                           `[{"n":2,"code":"B"},{"n":1,"code":"A"}]`,
		`[{"n":9,"code":"?"},{"n":2,"code":"?"},{"code":"?"},{"code":"?"}]`: `[{"n":9,"code":"A"},{"n":2,"code":"B"},{"code":"C"},{"code":"D"}]`,
		`[{"n":9,"code":"?"},{"code":"?"}]`:                                 `[{"n":9,"code":"?"},{"code":"?"}]`,
	} {
		masked := strings.NewReplacer("?", redact.Mask)
		assert.Equal(t, masked.Replace(want), string(tree.Unmask(parse(t, masked.Replace(sent)), redact.Lens{}.Tree(stored), stored).JSON()))
	}
}
