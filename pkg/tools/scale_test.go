package tools_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/grant"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
)

// loaded waits out the first load, which the race detector can slow past the server's patience.
func loaded(t testing.TB, sim *simhome.Home) *servertest.Rig {
	t.Helper()
	rig := servertest.Start(t, sim)
	mcptest.Until(t, "the home is loaded", func() bool { return rig.Try("get_state", hallLight).Get("state").Exists() })
	return rig
}

func TestALargeHomeIsPagedWholeAndReadsCostCoreNothing(t *testing.T) {
	rig := loaded(t, simhome.New(3000))
	mcptest.Until(t, "the bridge has read its settings", func() bool { return rig.Home.HasHeard("energy/info") })
	commands := rig.Home.Commands()
	for tool, rows := range map[string]struct {
		path  string
		total int
	}{
		"list_entities": {"entities.#.entity_id", 3000}, "list_registry_entities": {"entities.#.entity_id", 3000}, "list_devices": {"devices.#.device_id", 597},
	} {
		seen := map[string]bool{}
		for cursor := ""; ; {
			page := rig.OK(tool, fmt.Sprintf(`{"limit":500,"cursor":%q}`, cursor))
			for _, id := range mcptest.Texts(page.Get(rows.path)) {
				require.False(t, seen[id], id)
				seen[id] = true
			}
			if cursor = page.Get("next").Str; cursor == "" {
				break
			}
		}
		assert.Len(t, seen, rows.total, tool)
	}
	assert.Less(t, len(rig.OK("get_home_overview", `{}`).Raw), 2000)
	assert.Equal(t, "light.pantry_2_spot_4", rig.OK("search_entities", `{"query":"pantyr 2 spot 4"}`).Get("entities.0.entity_id").Str)
	assert.Equal(t, commands, rig.Home.Commands())

	room := rig.Done("control_entities", `{"area":"Pantry 2","action":"turn_on"}`)
	assert.EqualValues(t, 40, room.Get("total").Int())
	assert.Len(t, room.Get("entities").Array(), 25)
	assert.Len(t, rig.Home.Calls(), 2, "one call for each domain")
}

func TestARegistryOf25MBLoads(t *testing.T) {
	sim := simhome.New(0)
	sim.Register("device", simhome.Object{"id": "huge", "name": "Huge", "configuration_url": strings.Repeat("x", 25<<20)})
	assert.Equal(t, "huge", loaded(t, sim).OK("get_device", `{"identifier":"Huge"}`).Get("device_id").Str)
}

func TestAnEnormousEntityIsStillReadable(t *testing.T) {
	sim := simhome.New(0)
	sim.Put(simhome.Entity{ID: "sensor.prices", Name: strings.Repeat("N", 40_000), State: "1", Attributes: simhome.Object{
		"today": strings.Repeat("t", 20_000), "tomorrow": strings.Repeat("m", 20_000), "zone": "FR",
	}})
	sim.Put(simhome.Entity{ID: "sensor.aliased", State: "1", Aliases: []any{strings.Repeat("a", 40_000)}})
	rig := loaded(t, sim)
	assert.Contains(t, rig.OK("list_registry_entities", `{}`).Raw, `{"too_large_to_show":"sensor.aliased"}`)
	state := rig.OK("get_state", `{"entity_id":"sensor.prices"}`)
	assert.Equal(t, []string{"today", "zone"}, mcptest.Texts(state.Get("attributes.@keys")))
	assert.Contains(t, state.Get("note").Str, "tomorrow")
	assert.Len(t, rig.OK("get_state", `{"entity_id":"sensor.prices","attributes":"tomorrow"}`).Get("attributes.tomorrow").Str, 20_000)
	assert.Contains(t, mcptest.IDs(rig.OK("list_entities", `{}`)), "sensor.prices")
	assert.Contains(t, mcptest.IDs(rig.OK("list_registry_entities", `{}`)), "sensor.prices")
}

// BenchmarkCalls times the whole call path at 10,000 entities, without HTTP.
func BenchmarkCalls(b *testing.B) {
	runner := loaded(b, simhome.New(10_000)).Server.Runner
	g := &grant.Grant{Scopes: []grant.Scope{grant.Read, grant.Write}}
	for _, c := range [][3]string{
		{"state", "get_state", hallLight},
		{"state_by_alias", "get_state", `{"entity_id":"reading light"}`},
		{"search", "search_entities", `{"query":"pantry 2 temperature"}`},
		{"search_with_typo", "search_entities", `{"query":"kitchn ceiling"}`},
		{"search_matching_2000", "search_entities", `{"query":"light"}`},
		{"list_area", "list_entities", `{"area":"Pantry 2"}`},
		{"list_areas", "list_areas", `{}`},
		{"list_devices", "list_devices", `{}`},
		{"overview", "get_home_overview", `{}`},
		{"health", "get_system_health", `{}`},
		{"toggle", "control_light", `{"entity_id":"light.hall","action":"toggle"}`},
	} {
		b.Run(c[0], func(b *testing.B) {
			t, err := runner.Registry().Lookup(c[1])
			require.NoError(b, err)
			require.False(b, runner.Run(b.Context(), g, t, json.RawMessage(c[2])).IsError) // and builds any index
			for b.Loop() {
				runner.Run(b.Context(), g, t, json.RawMessage(c[2]))
			}
		})
	}
}
