//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
)

func TestOverviewAgreesWithCore(t *testing.T) {
	client := connect(t)
	coreCall(t, "lock.unlock", "lock.side_door")
	t.Cleanup(func() { coreCall(t, "lock.lock", "lock.side_door") })
	eventually(t, "the door shows as unlocked", func() bool {
		return strings.Contains(client.OK("get_home_overview", `{}`).Get("not_locked").Raw, "lock.side_door unlocked")
	})

	overview, states, config := client.OK("get_home_overview", `{}`), coreGet(t, "/api/states"), coreGet(t, "/api/config")
	assert.Equal(t, config.Get("version").Str, overview.Get("version").Str)
	assert.Equal(t, "Europe/Paris", overview.Get("time_zone").Str)
	assert.Regexp(t, `\+0[12]:00$`, overview.Get("time").Str)
	assert.Equal(t, "°C", overview.Get("units.temperature").Str)
	assert.Equal(t, states.Get("#").Int(), overview.Get("entities").Int())
	assert.Equal(t, states.Get(`#(entity_id%"light.*")#|#`).Int(), overview.Get("domains.light").Int())
	assert.Equal(t, states.Get(`#(entity_id%"light.*")#|#(state=="on")#|#`).Int(), overview.Get("lights_on").Int())
	assert.Equal(t, coreCommand(t, object{"type": "config/device_registry/list"}).Get("#").Int(), overview.Get("devices").Int())
	client.Fails("get_home_overview", `{"area":"Office"}`, fault.InvalidArgument, "takes none")
}

func TestListEntitiesPagesThroughAllOfCore(t *testing.T) {
	client := connect(t)
	var ids []string
	for cursor := ""; ; {
		page := client.OK("list_entities", fmt.Sprintf(`{"limit":"50","cursor":%q}`, cursor))
		ids = append(ids, mcptest.IDs(page)...)
		if cursor = page.Get("next").Str; cursor == "" {
			assert.EqualValues(t, len(ids), page.Get("total").Int())
			break
		}
	}
	assert.Equal(t, slices.Sorted(slices.Values(mcptest.Texts(coreGet(t, "/api/states").Get("#.entity_id")))), ids)
	client.Fails("list_entities", `{"limit":501}`, fault.InvalidArgument, "1 to 500")
	client.Fails("list_entities", `{"cursor":"page two"}`, fault.InvalidArgument, "not a cursor")
}

func TestPlacesSelectWhatCoreSelects(t *testing.T) {
	client := connect(t)
	// Core leaves hidden and configuration entities out of a target; a list shows them.
	onlyListed := []string{"light.office_hidden", "switch.office_led", "sensor.hub_signal"}
	for _, place := range []struct{ argument, name, id string }{
		{"area", "Study", "study"}, {"area", "hall", "hall"}, {"area", " LOUNGE ", "salon"}, {"area", "Office", "office"},
		{"floor", "First Floor", "first_floor"}, {"label", "Night", "night"},
	} {
		listed := mcptest.IDs(client.OK("list_entities", fmt.Sprintf(`{%q:%q}`, place.argument, place.name)))
		expanded := mcptest.Texts(coreCommand(t, object{"type": "extract_from_target", "target": object{place.argument + "_id": place.id}}).Get("referenced_entities"))
		isExtra := func(id string) bool { return slices.Contains(onlyListed, id) }
		require.NotEmpty(t, listed)
		assert.ElementsMatch(t, slices.DeleteFunc(expanded, isExtra), slices.DeleteFunc(listed, isExtra), place.name)
	}
}

func TestAreaIsNeverGuessedFromAName(t *testing.T) {
	client := connect(t)
	assert.Empty(t, mcptest.IDs(client.OK("list_entities", `{"area":"salon","domain":"climate"}`)))
	assert.NotContains(t, mcptest.IDs(client.OK("search_entities", `{"query":"salon","area":"salon"}`)), "climate.salon_spare")
	client.Fails("list_entities", `{"area":"bedroom","floor":"First Floor"}`, fault.NotFound, "Bedroom East", "Bedroom West")
}

func TestAreaIsInheritedFromTheDevice(t *testing.T) {
	client := connect(t)
	assert.Equal(t, []string{"sensor.hub_inherits", "switch.hub_outlet"}, mcptest.IDs(client.OK("list_entities", `{"area":"Study"}`)))
	assert.Equal(t, "Hall", client.OK("get_state", `{"entity_id":"sensor.hub_moved"}`).Get("area").Str)
}

func TestAnUnassignedEntityIsNotLeftOutInSilence(t *testing.T) {
	nursery := connect(t).OK("list_entities", `{"area":"Nursery"}`)
	assert.Equal(t, []string{"light.nursery_lamp"}, mcptest.IDs(nursery))
	assert.Contains(t, nursery.Get("note").Str, "sensor.nursery_window")
}

func TestSearchRanksTheRightEntityFirst(t *testing.T) {
	client := connect(t)
	for query, first := range map[string]string{
		"snug temperature": "sensor.t_04",
		"书房插座":             "switch.p1",
		"插座":               "switch.p1",
		"grune":            "light.corner",
		"GRÜNE":            "light.corner",
		"gruene":           "light.corner",
		"Gru\u0308ne":      "light.corner",
		"ｄｅｓｋ ｌａｍｐ":        "light.office_desk",
		"dsek lamp":        "light.office_desk",
		"bedside west":     "light.west_bedside",
		"lounge light":     "light.corner",
		"light.oben_flur":  "light.oben_flur",
		"hub outlet":       "switch.hub_outlet",
	} {
		found := client.OK("search_entities", fmt.Sprintf(`{"query":"%s"}`, query))
		assert.Equal(t, first, found.Get("entities.0.entity_id").Str, "%s: %s", query, found.Raw)
	}
}

func TestSearchWithNoMatchIsAnEmptyListWithAdvice(t *testing.T) {
	client := connect(t)
	found := client.OK("search_entities", `{"query":"xylophone"}`)
	assert.Equal(t, "[]", found.Get("entities").Raw)
	assert.Contains(t, found.Get("note").Str, "Try")
	assert.Contains(t, client.OK("search_entities", `{"query":"desk","domain":"lights"}`).Get("note").Str, "Did you mean: light")
	client.Fails("search_entities", `{"query":" "}`, fault.InvalidArgument, "query")
}

func TestGetState(t *testing.T) {
	client := connect(t)
	sensor := client.OK("get_state", `{"entity_id":" Sensor.Outside_Temperature "}`)
	assert.Equal(t, stateOf(t, "sensor.outside_temperature"), sensor.Get("state").Str)
	assert.Equal(t, "°C", sensor.Get("unit").Str)
	assert.Equal(t, coreGet(t, "/api/states/sensor.outside_temperature").Get("last_changed").Time().Unix(), sensor.Get("last_changed").Time().Unix())
	assert.Regexp(t, `\+0[12]:00$`, sensor.Get("last_changed").Str)
	assert.Regexp(t, `\+0[12]:00$`, client.OK("get_state", `{"entity_id":"sensor.sun_next_dawn"}`).Get("state").Str)

	all := client.OK("get_state", `{"entity_id":"climate.hvac","attributes":["all"]}`)
	want, _ := coreGet(t, "/api/states/climate.hvac").Get("attributes").Value().(object)
	want["temperature_unit"] = "°C" // the oldest Core leaves it out
	assert.Equal(t, want, all.Get("attributes").Value())

	client.Fails("get_state", `{"entity_id":"sensor.outside_temperatur"}`, fault.NotFound, "sensor.outside_temperature")
	client.Fails("get_state", `{"entity_id":"Bedside"}`, fault.InvalidArgument, "light.east_bedside", "light.west_bedside")
	client.Fails("get_state", `{"entity_id":"sensor.hub_signal"}`, fault.Unavailable, "disabled")
	client.Fails("get_state", `{"entity_id":"climate.hvac","attributes":"fan_mod"}`, fault.NotFound, "fan_mode")
}

func TestReadsHoldNoSecrets(t *testing.T) {
	client := connect(t)
	for entity, secret := range map[string]string{
		"camera.demo_camera":         attributeOf(t, "camera.demo_camera", "access_token").Str,
		"media_player.living_room":   strings.Split(strings.Split(attributeOf(t, "media_player.living_room", "entity_picture").Str, "token=")[1], "&")[0],
		"input_text.safe_code":       stateOf(t, "input_text.safe_code"),
		"device_tracker.demo_paulus": attributeOf(t, "device_tracker.demo_paulus", "latitude").Raw,
	} {
		require.Greater(t, len(secret), 5)
		assert.NotContains(t, client.OK("get_state", fmt.Sprintf(`{"entity_id":%q,"attributes":["all"]}`, entity)).Raw, secret)
		assert.NotContains(t, client.OK("search_entities", fmt.Sprintf(`{"query":%q}`, entity)).Raw, secret)
	}
	// Nor can a guess be checked.
	assert.Empty(t, mcptest.IDs(client.OK("list_entities", `{"state":"planted-secret"}`)))
	assert.NotContains(t, gate.log(), core.Token)
	assert.NotContains(t, gate.log(), gate.token)
}

func TestListAreas(t *testing.T) {
	client := connect(t)
	list := client.OK("list_areas", `{}`)
	assert.ElementsMatch(t, mcptest.Texts(coreCommand(t, object{"type": "config/area_registry/list"}).Get("#.area_id")), mcptest.Texts(list.Get("areas.#.area_id")))
	assert.JSONEq(t, `{"area_id":"salon","name":"Salon","aliases":["Lounge"],"floor":"Ground Floor","entities":2}`, list.Get(`areas.#(area_id=="salon")`).Raw)
	assert.Equal(t, []string{"Night"}, mcptest.Texts(list.Get("labels")))
	client.Fails("list_areas", `{"cursor":"x"}`, fault.InvalidArgument)
}

func TestDevices(t *testing.T) {
	client := connect(t)
	registry := coreCommand(t, object{"type": "config/device_registry/list"})
	assert.ElementsMatch(t, mcptest.Texts(registry.Get("#.id")), mcptest.Texts(client.OK("list_devices", `{}`).Get("devices.#.device_id")))
	assert.Equal(t, []string{"Hub Outlet", "Study Hub"}, mcptest.Texts(client.OK("list_devices", `{"area_id":"study"}`).Get("devices.#.name")))
	assert.Equal(t, []string{"Side Door", "Study Hub"}, mcptest.Texts(client.OK("list_devices", `{"manufacturer":"test works"}`).Get("devices.#.name")))
	client.Fails("list_devices", `{"area_id":"stdy"}`, fault.NotFound, "Study")

	hub := client.OK("get_device", `{"identifier":"study hub"}`)
	assert.Equal(t, registry.Get(`#(name=="Study Hub").id`).Str, hub.Get("device_id").Str)
	parts := []string{"sensor.hub_inherits", "sensor.hub_moved", "switch.hub_outlet"}
	if isOldestCore(t) { // which has no child devices
		parts = parts[:2]
	}
	assert.Equal(t, parts, mcptest.IDs(hub))
	assert.Equal(t, hub.Raw, client.OK("get_device", fmt.Sprintf(`{"identifier":%s}`, hub.Get("device_id").Raw)).Raw)
	client.Fails("get_device", `{"identifier":"study hb"}`, fault.NotFound, "Study Hub")
}

func TestListRegistryEntities(t *testing.T) {
	client := connect(t)
	assert.Equal(t, coreCommand(t, object{"type": "config/entity_registry/list"}).Get("#").Int(),
		client.OK("list_registry_entities", `{"include_disabled":"true"}`).Get("total").Int())
	assert.NotContains(t, mcptest.IDs(client.OK("list_registry_entities", `{"device_id":"Study Hub"}`)), "sensor.hub_signal")
	disabled := client.OK("list_registry_entities", `{"area_id":"study","domain":"Sensor","include_disabled":true}`)
	assert.Equal(t, "integration", disabled.Get(`entities.#(entity_id=="sensor.hub_signal").disabled_by`).Str)
	client.Fails("list_registry_entities", `{"device_id":"nothing"}`, fault.NotFound)
}

func TestIntegrationsAndHealth(t *testing.T) {
	client := connect(t)
	coreCall(t, "switch.turn_off", "switch.moody")
	misbehave(t, "switch.moody", object{"available": false})
	eventually(t, "the plug shows as unavailable", func() bool {
		return strings.Contains(client.OK("get_system_health", `{}`).Get(`unavailable_by_integration.#(integration=="testhome").entities`).Raw, "switch.moody")
	})

	entries, health := coreCommand(t, object{"type": "config_entries/get"}), client.OK("get_system_health", `{}`)
	assert.Equal(t, coreGet(t, "/api/states").Get(`#(state=="unavailable")#|#`).Int(), health.Get("unavailable").Int())
	assert.ElementsMatch(t, mcptest.Texts(entries.Get(`#(state!="loaded")#.entry_id`)), mcptest.Texts(health.Get("not_loaded.#.entry_id")))
	assert.ElementsMatch(t, mcptest.Texts(entries.Get("#.entry_id")), mcptest.Texts(client.OK("list_integrations", `{}`).Get("integrations.#.entry_id")))
	assert.EqualValues(t, 2, client.OK("list_integrations", `{"domain":"switch_as_x","state":"loaded"}`).Get("total").Int())
	client.Fails("list_integrations", `{"status":"loaded"}`, fault.InvalidArgument, "state")
	client.Fails("get_system_health", `{"verbose":true}`, fault.InvalidArgument)
}

func TestListServicesGivesEveryExclusionAReason(t *testing.T) {
	client := connect(t)
	var inCore, listed []string
	for _, domain := range coreGet(t, "/api/services").Array() {
		for service := range domain.Get("services").Map() {
			inCore = append(inCore, domain.Get("domain").Str+"."+service)
		}
	}
	for _, group := range client.OK("list_services", `{}`).Get("services").Array() {
		assert.Equal(t, !group.Get("generic_call_allowed").Bool(), group.Get("fail_closed_reason").Str != "", group.Raw)
		for _, service := range group.Get("services").Array() {
			listed = append(listed, group.Get("domain").Str+"."+service.Str)
		}
	}
	assert.ElementsMatch(t, inCore, listed)

	assert.Contains(t, mcptest.Texts(client.OK("list_services", `{"domain":"light"}`).Get("services.0.fields.turn_on")), "brightness")
	assert.Contains(t, client.OK("list_services", `{"domain":"lock"}`).Get("services.0.fail_closed_reason").Str, "control_lock")
	client.Fails("list_services", `{"domain":["light"]}`, fault.InvalidArgument, "text")
}

func TestMirrorFollowsChangesMadeInCore(t *testing.T) {
	client := connect(t)
	area := coreCommand(t, object{"type": "config/area_registry/create", "name": "Wine Cellar"}).Get("area_id").Str
	t.Cleanup(func() { coreCommand(t, object{"type": "config/area_registry/delete", "area_id": area}) })
	helper := coreCommand(t, object{"type": "input_boolean/create", "name": "Tasting"}).Get("id").Str
	coreCommand(t, object{
		"type": "config/entity_registry/update", "entity_id": "input_boolean.tasting",
		"new_entity_id": "input_boolean.degustation", "aliases": []string{"Vino"}, "area_id": area,
	})
	eventually(t, "the new alias resolves", func() bool {
		return client.Try("get_state", `{"entity_id":"vino"}`).Get("area").Str == "Wine Cellar"
	})
	assert.Equal(t, []string{"input_boolean.degustation"}, mcptest.IDs(client.OK("search_entities", `{"query":"wine cellar"}`)))
	client.Fails("get_state", `{"entity_id":"input_boolean.tasting"}`, fault.NotFound)

	coreCommand(t, object{"type": "input_boolean/delete", "input_boolean_id": helper})
	eventually(t, "the helper is gone", func() bool {
		return client.Try("get_state", `{"entity_id":"input_boolean.degustation"}`).Get("error.code").Str == "not_found"
	})

	// An attribute that Core drops must go too.
	setState := func(attributes object) {
		require.NoError(t, core.Post(t.Context(), "/api/states/sensor.t_04", object{"state": "19.5", "attributes": attributes}, nil))
	}
	setState(object{"friendly_name": "T 04", "passing": 1})
	eventually(t, "the attribute appears", func() bool {
		return client.OK("get_state", `{"entity_id":"sensor.t_04"}`).Get("attributes.passing").Exists()
	})
	setState(object{"friendly_name": "T 04"})
	eventually(t, "the attribute goes", func() bool {
		return !client.OK("get_state", `{"entity_id":"sensor.t_04"}`).Get("attributes.passing").Exists()
	})
}
