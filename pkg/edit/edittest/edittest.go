// Package edittest checks, on generated automations and dashboards, that editing loses nothing.
package edittest

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/mcpclient/mcptest"
)

type node = haconfig.Node

// Home is a home with Hearthgate in front of it.
type Home struct {
	Client *mcptest.Client
	// Light is an entity that the home has.
	Light string
	// Put and Get go around Hearthgate. kind is automation or dashboard, and the key is Key.
	Put func(kind, config string)
	Get func(kind string) string
}

// Key is the id of the automation, and the path of the dashboard.
const Key = "generated-config"

var (
	keys    = []string{"zeta", "alpha", "Mid", "conditions", "service", "a/b", "a.b", "0", "on", "ü"}
	texts   = []string{"", "on", "no", "007", "1e3", "19:30:00", "a: b", "line\nbreak\n", " padded ", `<&>"'\`, "Grüße 书房 🏠", "what?", "http://h/?token=hush"}
	numbers = []string{"0", "-1", "1.0", "1.50", "1e3", "0.1", "9007199254740993"}
)

func parse(t *rapid.T, text string) *node {
	n, err := haconfig.Parse([]byte(text))
	require.NoError(t, err, text)
	return n
}

func value(t *rapid.T, depth int) *node {
	switch kind := rapid.IntRange(0, 3+2*min(depth, 1)).Draw(t, "kind"); kind {
	case 0, 1:
		return haconfig.NewText(rapid.SampledFrom(texts).Draw(t, "text"))
	case 2:
		return parse(t, rapid.SampledFrom(numbers).Draw(t, "number"))
	case 3:
		return parse(t, rapid.SampledFrom([]string{"true", "false", "null"}).Draw(t, "word"))
	case 4:
		return list(t, 0, func() *node { return value(t, depth-1) })
	}
	return fields(t, depth-1)
}

func fields(t *rapid.T, depth int) *node {
	n := &node{Kind: haconfig.Map}
	for _, key := range rapid.SliceOfN(rapid.SampledFrom(keys), 0, 4).Draw(t, "keys") {
		n = n.With(key, value(t, depth))
	}
	return n
}

func list(t *rapid.T, least int, item func() *node) *node {
	n := haconfig.NewList()
	for range rapid.IntRange(least, 3).Draw(t, "length") {
		n.Items = append(n.Items, item())
	}
	return n
}

func (h Home) condition(t *rapid.T, depth int) *node {
	if depth == 0 || rapid.Bool().Draw(t, "plain") {
		return parse(t, `{"condition":"state","entity_id":"`+h.Light+`","state":"on"}`)
	}
	joined := haconfig.MapOf("condition", haconfig.NewText(rapid.SampledFrom([]string{"and", "or", "not"}).Draw(t, "join")))
	return joined.With("conditions", list(t, 1, func() *node { return h.condition(t, depth-1) }))
}

func (h Home) step(t *rapid.T, depth int) *node {
	steps := func() *node { return list(t, 1, func() *node { return h.step(t, depth-1) }) }
	switch rapid.IntRange(0, 3+3*min(depth, 1)).Draw(t, "step") {
	case 0:
		return parse(t, `{"target":{"entity_id":"`+h.Light+`"},"action":"light.turn_on"}`).With("data", fields(t, 2))
	case 1:
		return parse(t, `{"action":"light.turn_off","target":{"entity_id":["`+h.Light+`"]},"data":{"code":"0451","transition":1.50}}`)
	case 2:
		return haconfig.MapOf("event", haconfig.NewText("generated")).With("event_data", fields(t, 2))
	case 3:
		return parse(t, `{"delay":{"seconds":1.0,"minutes":2}}`)
	case 4:
		return haconfig.MapOf("choose", haconfig.NewList(haconfig.MapOf("sequence", steps()).With("conditions", haconfig.NewList(h.condition(t, 2)))))
	case 5:
		return haconfig.MapOf("then", steps()).With("if", haconfig.NewList(h.condition(t, 2)))
	}
	return haconfig.MapOf("repeat", haconfig.MapOf("sequence", steps()).With("count", parse(t, "2")))
}

func (h Home) automation(t *rapid.T) *node {
	config := parse(t, `{"id":"`+Key+`","alias":"Generated","triggers":[{"trigger":"event","event_type":"never"},{"webhook_id":"hush","trigger":"webhook"}]}`)
	config = config.With("conditions", list(t, 0, func() *node { return h.condition(t, 2) })).With("actions", list(t, 2, func() *node { return h.step(t, 2) }))
	variables := &node{Kind: haconfig.Map}
	for _, name := range rapid.Permutation([]string{"zeta", "alpha", "mid"}).Draw(t, "variables") {
		variables = variables.With(name, parse(t, rapid.SampledFrom(numbers).Draw(t, "number")))
	}
	return config.With("variables", variables)
}

func (h Home) card(t *rapid.T, depth int) *node {
	switch rapid.IntRange(0, 1+2*min(depth, 1)).Draw(t, "card") {
	case 0:
		return parse(t, `{"entity":"`+h.Light+`","type":"tile"}`)
	case 1:
		return fields(t, 2).With("type", haconfig.NewText("custom:unknown"))
	case 2:
		return parse(t, `{"type":"conditional"}`).With("card", h.card(t, depth-1))
	}
	return parse(t, `{"type":"vertical-stack"}`).With("cards", list(t, 1, func() *node { return h.card(t, depth-1) }))
}

func (h Home) dashboard(t *rapid.T) *node {
	return fields(t, 1).With("views", list(t, 1, func() *node {
		return haconfig.MapOf("cards", list(t, 2, func() *node { return h.card(t, 2) })).With("title", haconfig.NewText(rapid.SampledFrom(texts).Draw(t, "title")))
	}))
}

// patch adds, replaces, removes or moves one step or card, in any of the config's lists of them.
func patch(t *rapid.T, config *node, listKeys []string, part *node) string {
	var lists []string
	lengths := map[string]int{}
	var visit func(n *node, path string)
	visit = func(n *node, path string) {
		for i, item := range n.Items {
			at := haconfig.Join(path, n.Step(i))
			if slices.Contains(listKeys, n.Step(i)) && item.Is(haconfig.List) {
				lists, lengths[at] = append(lists, at), len(item.Items)
			}
			visit(item, at)
		}
	}
	visit(config, "")
	at := rapid.SampledFrom(lists).Draw(t, "list")
	item := func() string { return at + "/" + strconv.Itoa(rapid.IntRange(0, lengths[at]-1).Draw(t, "position")) }
	switch op := rapid.SampledFrom([]string{"add", "set", "remove", "move"}).Draw(t, "op"); {
	case op == "move":
		return fmt.Sprintf(`[{"op":"move","from":%q,"path":%q}]`, item(), item())
	case op == "remove" && lengths[at] > 1:
		return fmt.Sprintf(`[{"op":"remove","path":%q}]`, item())
	case op == "set":
		return fmt.Sprintf(`[{"path":%q,"value":%s}]`, item(), part.JSON())
	}
	return fmt.Sprintf(`[{"op":"add","path":%q,"value":%s}]`, item(), haconfig.NewText(string(part.JSON())).JSON())
}

// Check runs some rounds, each on one new automation and one new dashboard.
func (h Home) Check(t *testing.T, rounds int) {
	t.Helper()
	for name, setting := range map[string]string{"rapid.checks": strconv.Itoa(rounds), "rapid.seed": "1", "rapid.nofailfile": "true"} {
		was := flag.Lookup(name).Value.String()
		require.NoError(t, flag.Set(name, setting))
		t.Cleanup(func() { require.NoError(t, flag.Set(name, was)) })
	}
	edits := 0
	rapid.Check(t, func(t *rapid.T) {
		step := haconfig.MapOf("event", haconfig.NewText("added")).With("event_data", haconfig.MapOf("n", parse(t, rapid.SampledFrom(numbers).Draw(t, "number"))))
		edits += h.round(t, "automation", `"identifier":"`+Key+`"`, `"automation_id":"`+Key+`"`, h.automation(t), step, "actions", "sequence", "then")
		edits += h.round(t, "dashboard", `"url_path":"`+Key+`"`, `"url_path":"`+Key+`","allow_removal":true`, h.dashboard(t), step.With("type", haconfig.NewText("added")), "cards")
	})
	require.Greater(t, edits, rounds, "most patches change something")
}

func (h Home) round(t *rapid.T, kind, toRead, toSave string, config, part *node, listKeys ...string) (edits int) {
	h.Put(kind, string(config.JSON()))
	stored := func() string { return string(parse(t, h.Get(kind)).JSON()) } // however its texts are escaped
	original := stored()
	read := h.Client.OK("get_"+kind, `{`+toRead+`}`)
	require.NotContains(t, read.Raw, "hush")
	save := func(how string) (status, change string) {
		result := h.Client.OK("update_"+kind, `{`+toSave+`,`+how+`,"expected_hash":`+read.Get("hash").Raw+`,"confirmed":true}`)
		return result.Get("status").Str, result.Get("change_id").Raw
	}

	status, _ := save(`"` + kind + `":` + read.Get("config").Raw)
	require.Equal(t, "unchanged", status)
	require.Equal(t, original, stored())

	status, change := save(`"patch":` + patch(t, parse(t, original), listKeys, part))
	if status == "unchanged" { // a move to where it was
		require.Equal(t, original, stored())
		return 0
	}
	require.Equal(t, "completed", status)
	require.NotEqual(t, original, stored())
	h.Client.Done("undo_change", `{"change_id":`+change+`,"confirmed":true}`)
	require.Equal(t, original, stored())
	return 1
}
