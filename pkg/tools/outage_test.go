package tools_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/server"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
)

const hallLight = `{"entity_id":"light.hall"}`

func staleReason(rig *servertest.Rig) string {
	return rig.OK("get_state", hallLight).Get("stale.reason").Str
}

func TestAnOutageNeverLooksLikeAnEmptyHome(t *testing.T) {
	sim := simhome.New(0)
	sim.SetFaults(simhome.Faults{Status: http.StatusBadGateway})
	rig := servertest.Start(t, sim)
	rig.Fails("get_home_overview", `{}`, fault.Unavailable, "gateway")
	rig.Fails("turn_on", hallLight, fault.Unavailable, "Nothing was sent")
	assert.Contains(t, rig.Listed().Raw, "set_climate_mode", "clients keep this list")
	rig.OK("find_tools", `{"query":"lock"}`)

	sim.SetFaults(simhome.Faults{})
	mcptest.Until(t, "it recovers", func() bool { return rig.Try("get_home_overview", `{}`).Get("entities").Exists() })

	sim.SetFaults(simhome.Faults{Status: http.StatusBadGateway})
	sim.Drop()
	mcptest.Until(t, "reads are stale", func() bool { return strings.Contains(staleReason(rig), "gateway") })
	overview := rig.OK("get_home_overview", `{}`)
	assert.EqualValues(t, sim.Size(), overview.Get("entities").Int())
	assert.WithinDuration(t, time.Now(), overview.Get("stale.since").Time(), time.Minute)
	rig.Fails("get_state", `{"entity_id":"light.new"}`, fault.Unavailable)

	sim.Put(simhome.Entity{ID: "light.new", State: "on"})
	sim.Remove("light.office")
	sim.SetFaults(simhome.Faults{})
	mcptest.Until(t, "it recovers", func() bool { return staleReason(rig) == "" })
	rig.OK("get_state", `{"entity_id":"light.new"}`)
	rig.Fails("get_state", `{"entity_id":"light.office"}`, fault.NotFound)
	assert.Empty(t, sim.Calls())
}

func TestAHalfStartedHomeKeepsItsLastStates(t *testing.T) {
	for reason, faults := range map[string]simhome.Faults{"starting": {State: "STARTING"}, "recovery": {Recovery: true}} {
		rig := servertest.Start(t, simhome.New(0))
		rig.Done("turn_on", hallLight)
		faults.Unloaded = []string{"light.hall"}
		rig.Home.SetFaults(faults)
		rig.Home.Drop()
		mcptest.Until(t, reason, func() bool { return strings.Contains(staleReason(rig), reason) })
		assert.Equal(t, "on", rig.OK("get_state", hallLight).Get("state").Str)
		rig.Fails("turn_off", hallLight, fault.Unavailable, reason)

		// Core shows this for an entity that it knows of but has not loaded.
		rig.Home.Put(simhome.Entity{ID: "light.hall", State: "unavailable", Attributes: simhome.Object{"restored": true}})
		rig.Home.Set("light.office", "on", nil)
		mcptest.Until(t, "the change arrives", func() bool { return rig.OK("get_state", `{"entity_id":"light.office"}`).Get("state").Str == "on" })
		assert.Equal(t, "on", rig.OK("get_state", hallLight).Get("state").Str)

		rig.Home.SetFaults(simhome.Faults{})
		mcptest.Until(t, "Core has started", func() bool { return staleReason(rig) == "" })
		assert.Equal(t, "unavailable", rig.OK("get_state", hallLight).Get("state").Str)
	}
}

func TestACloseInMidCallFailsAtOnceAndTheNextCallReconnects(t *testing.T) {
	// Were the call to wait for its deadline, the test would time out.
	rig := servertest.Start(t, simhome.New(0), servertest.Setup{Server: func(s *server.Server) { s.Runner.Timing.Answer = time.Hour }})
	rig.Home.SetFaults(simhome.Faults{CloseOn: []string{"call_service"}})
	rig.Fails("turn_on", hallLight, fault.OutcomeUnknown, "get_state")
	rig.Home.SetFaults(simhome.Faults{})
	rig.Done("turn_on", `{"entity_id":"light.office"}`)
	assert.Len(t, rig.Home.Calls(), 2, "the first is not sent again")
	assert.Equal(t, "on", rig.OK("get_state", hallLight).Get("state").Str)
}

func TestOneRefusedCommandCostsOnlyItsFeature(t *testing.T) {
	for command, lost := range map[string][2]string{
		"config_entries/get":                 {"list_integrations", `{}`},
		"get_services":                       {"list_services", `{}`},
		"config/area_registry/list":          {"list_areas", `{}`},
		"config/device_registry/list":        {"list_devices", `{}`},
		"config/floor_registry/list":         {"list_entities", `{"floor":"first"}`},
		"config/label_registry/list":         {"control_entities", `{"label":"night","action":"turn_on"}`},
		"config/entity_registry/list":        {"list_entities", `{"area":"hall"}`},
		"config/entity_registry/get_entries": {},
		"get_config":                         {},
		"subscribe_events":                   {},
		"supported_features":                 {},
	} {
		t.Run(command, func(t *testing.T) {
			sim := simhome.New(0)
			sim.SetFaults(simhome.Faults{Refuse: []string{command}})
			rig := servertest.Start(t, sim)
			if lost[0] != "" {
				failure := rig.Try(lost[0], lost[1])
				assert.Equal(t, "unavailable", failure.Get("error.code").Str)
				assert.NotContains(t, failure.Raw, "token")
			}
			rig.Done("turn_on", hallLight)
			assert.Empty(t, staleReason(rig))
			assert.Equal(t, "light.hall", rig.OK("search_entities", `{"query":"hall light"}`).Get("entities.0.entity_id").Str)
			rig.OK("get_home_overview", `{}`)
			rig.OK("get_system_health", `{}`)
		})
	}
}

func TestARefusedServiceCallDoesNotBlameTheToken(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	rig.Home.SetFaults(simhome.Faults{Refuse: []string{"call_service"}})
	failure := rig.Try("turn_on", hallLight)
	assert.Equal(t, "unavailable", failure.Get("error.code").Str)
	assert.NotContains(t, failure.Raw, "token")
	assert.Empty(t, staleReason(rig))
}

func TestAWriteWaitsForALateDeviceAndOnlyForTheRightChange(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0), servertest.Setup{Server: func(s *server.Server) { s.Runner.Timing.Observe = time.Hour }})
	rig.Home.SetFaults(simhome.Faults{Deaf: true})
	go func() {
		for len(rig.Home.Calls()) == 0 && t.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		for _, level := range []int{10, 60, 127} { // a fade, and a device that rounds down
			time.Sleep(20 * time.Millisecond)
			rig.Home.Set("light.hall", "on", simhome.Object{"brightness": level})
		}
	}()
	dimmed := rig.Done("control_light", `{"entity_id":"light.hall","brightness_pct":50}`)
	assert.EqualValues(t, 50, dimmed.Get("entities.0.attributes.brightness_pct").Int())
}

func TestAValueThatWasNearAllAlongIsNotTakenForSuccess(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0), servertest.Setup{Server: func(s *server.Server) { s.Runner.Timing.Observe = 50 * time.Millisecond }})
	rig.Home.SetFaults(simhome.Faults{Deaf: true})
	assert.Equal(t, "accepted", rig.OK("set_climate_temperature", `{"entity_id":"climate.thermostat","temperature":21.5}`).Get("status").Str)
}
