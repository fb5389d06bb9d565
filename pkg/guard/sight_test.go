package guard_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
)

func hiding(keys ...string) func(*guard.Rules) {
	return func(rules *guard.Rules) { rules.Hidden = keys }
}

// Whatever is asked, a home with something hidden answers as one that never had it.
func TestAHiddenEntityLooksLikeOneThatDoesNotExist(t *testing.T) {
	shared := func(members ...string) *simhome.Home {
		details := object{}
		for _, member := range members {
			details[member] = 1
		}
		return demoWith(
			simhome.Entity{ID: "light.group", Name: "Group", State: "off", Attributes: object{"entity_id": members, "details": details}},
			script("echo", `{"action":"light.turn_on","entity_id":"{{ whom }}"}`),
		)
	}
	without, with := servertest.Start(t, shared("light.hall")), shared("light.hall", "light.vault")
	with.Register("device", object{"id": "vault", "name": "Vault Hub", "area_id": "hall", "manufacturer": "Vaultworks"})
	with.Put(simhome.Entity{ID: "light.vault", Name: "Vault Lamp", Device: "vault", State: "on", Aliases: []any{"Hall Light"}, Labels: []string{"night"}})
	with.Put(simhome.Entity{ID: "siren.vault", Name: "Vault Siren", State: "unavailable"})
	with.Put(script("vault", lamp))
	rig := servertest.Start(t, with)
	rig.Rule(hiding("id-light.vault", "id-siren.vault", "id-script.vault"))

	for _, call := range [][2]string{
		{"get_state", `{"entity_id":"light.vault"}`}, {"get_state", `{"entity_id":"light.vaul"}`}, {"get_state", `{"entity_id":"Hall Light"}`},
		{"get_state", `{"entity_id":"light.group","attributes":["all"]}`}, {"turn_on", `{"entity_id":"Vault Lamp"}`},
		{"search_entities", `{"query":"vault"}`}, {"search_entities", `{"query":"lamp"}`}, {"list_entities", `{}`}, {"list_entities", `{"domain":"siren"}`},
		{"list_entities", `{"label":"night"}`}, {"list_areas", `{}`}, {"list_devices", `{"manufacturer":"vault"}`}, {"get_device", `{"identifier":"vault"}`},
		{"list_registry_entities", `{"include_disabled":true}`}, {"get_system_health", `{}`}, {"get_home_overview", `{}`}, {"list_services", `{}`},
		{"run_script", `{"entity_id":"script.vault"}`}, {"run_script", `{"entity_id":"script.echo","variables":{"whom":"light.vault"}}`},
		{"control_entities", `{"area":"hall","action":"turn_off"}`}, {"get_access", `{}`},
	} {
		timeless := func(client *mcptest.Client) map[string]any {
			result, _ := client.Try(call[0], call[1]).Value().(map[string]any)
			delete(result, "time")
			delete(result, "last_changed")
			return result
		}
		assert.Equal(t, timeless(without.Client), timeless(rig.Client), call)
	}
	assert.Equal(t, "on", with.Get("light.vault").State)
}

func TestAHiddenEntityIsNotMovedThroughAGroupASceneOrAScript(t *testing.T) {
	sim := demoWith(simhome.Entity{ID: "light.pair", State: "on", Attributes: object{"entity_id": []string{"light.kitchen", "light.living_room"}}})
	rig := servertest.Start(t, sim)
	rig.Rule(hiding("id-light.living_room", "id-lock.front_door"))
	for tool, entity := range map[string]string{"activate_scene": "scene.lights_out", "run_script": "script.movie_time"} {
		refusal := rig.Try(tool, `{"entity_id":"`+entity+`"}`)
		assert.EqualValues(t, fault.Forbidden, refusal.Get("error.code").Str)
		assert.NotContains(t, refusal.Raw, "iving")
	}
	rig.Done("control_light", `{"entity_id":"light.pair","action":"toggle"}`)
	assert.Equal(t, []simhome.Call{{Service: "light.turn_off", Entities: []string{"light.kitchen"}}}, sim.Calls())

	sim.Put(automation("rule", `{"trigger":"state","entity_id":"light.hall"}`, unlock))
	var held string
	mcptest.Until(t, "the automation counts", func() bool {
		result := rig.Try("turn_on", `{"entity_id":"light.hall"}`)
		held = result.Raw
		return result.Get("error.code").Str == string(fault.ApprovalRequired)
	})
	assert.NotContains(t, held, "ront")
	assert.Contains(t, rig.Server.Desk.Requests()[0].Concerns[0].Say(0), "Front Door", "the owner is told the truth")
}

func TestAConfinedClientSeesItsAreasLabelsAndEntities(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	client, id := rig.Limited(grant.Limits{Areas: []string{"Office"}, Labels: []string{"NIGHT"}, Entities: []string{"Coffee Maker", "light.typo"}, AsTyped: true})
	assert.Equal(t, []string{"light.hall", "light.office", "switch.coffee_maker"}, mcptest.IDs(client.OK("list_entities", `{}`)))
	assert.Equal(t, []string{"hall", "kitchen", "office"}, mcptest.Texts(client.OK("list_areas", `{}`).Get("areas.#.area_id")))
	assert.JSONEq(t, `{"areas":["Office"],"labels":["Night"],"entities":["switch.coffee_maker"]}`, client.OK("get_access", `{}`).Get("limited_to").Raw)
	assert.NotContains(t, client.Listed().Raw, "run_script")
	client.Fails("list_entities", `{"area":"Bedroom"}`, fault.NotFound)
	client.Done("control_entities", `{"floor":"first","action":"turn_on"}`)
	assert.Equal(t, []simhome.Call{{Service: "light.turn_on", Entities: []string{"light.office"}}}, rig.Home.Calls())

	g, err := rig.Server.Tokens.Grant(t.Context(), id)
	require.NoError(t, err)
	assert.Equal(t, grant.Limits{Areas: []string{"office"}, Labels: []string{"night"}, Entities: []string{"id-switch.coffee_maker", "light.typo"}}, g.Limits)
}

func TestAFamilyThatAGrantLacksIsClosedOnEveryRoute(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	client, _ := rig.Limited(grant.Limits{Families: []string{"control"}})
	assert.NotContains(t, client.Listed().Raw, `"get_state"`)
	client.Fails("get_state", `{"entity_id":"light.hall"}`, fault.Forbidden, "discovery")
	client.Fails("call_write_tool", `{"name":"set_climate_mode","arguments":{"entity_id":"Thermostat","hvac_mode":"off"}}`, fault.Forbidden, "climate")
	client.Fails("turn_off", `{"entity_id":"climate.thermostat"}`, fault.Forbidden, "climate")
	assert.Empty(t, rig.Home.Calls())
	client.Done("turn_on", `{"entity_id":"light.hall"}`)
	assert.Equal(t, []string{"control"}, mcptest.Texts(client.OK("get_access", `{}`).Get("families")))
}

func TestAnEntityIsHiddenWhileItsRenameIsOnItsWay(t *testing.T) {
	sim := simhome.New(0)
	rig := servertest.Start(t, sim)
	rig.Rule(hiding("id-light.office"))
	rig.OK("get_state", `{"entity_id":"light.hall"}`)
	sim.SetFaults(simhome.Faults{Unanswered: []string{"config/entity_registry/get_entries"}})
	sim.Remove("light.office")
	sim.Put(simhome.Entity{ID: "light.renamed", Name: "Renamed", State: "on", Entry: object{"id": "id-light.office"}})
	sim.Set("light.hall", "on", nil)
	mcptest.Until(t, "the states have arrived", func() bool { return rig.OK("get_state", `{"entity_id":"light.hall"}`).Get("state").Str == "on" })
	rig.Fails("get_state", `{"entity_id":"light.renamed"}`, fault.NotFound)
}

func TestWithoutTheRegistryNothingIsShownToAClientWithLimits(t *testing.T) {
	sim := simhome.New(0)
	sim.SetFaults(simhome.Faults{Refuse: []string{"config/entity_registry/list"}})
	rig := servertest.Start(t, sim)
	rig.Rule(hiding("id-light.office"))
	rig.Fails("get_state", `{"entity_id":"light.office"}`, fault.Unavailable, "entity registry")
}
