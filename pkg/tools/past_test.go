package tools_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
)

func TestTheDemoHasAPast(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	yesterday := rig.OK("get_history", `{"entity_ids":["Living Room Temperature"],"start_time":"yesterday","summary":true}`)
	assert.Equal(t, `[19,22]`, yesterday.Get("entities.0.[min.value,max.value]").Raw)
	rig.Done("turn_on", `{"entity_id":"Hall Light"}`)
	assert.Equal(t, `["light.turn_on was called by this client, with turn_on."]`, rig.OK("explain_change", `{"entity_id":"Hall Light"}`).Get("because").Raw)
}

func TestARecorderThatRefusesIsNotAnEmptyPast(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	rig.Home.SetFaults(simhome.Faults{Refuse: []string{"history/history_during_period", "logbook/get_events"}})
	rig.Fails("get_history", `{"entity_ids":["Hall Light"]}`, fault.Unavailable)
	rig.Fails("explain_change", `{"entity_id":"Hall Light"}`, fault.Unavailable)
	rig.Fails("get_logbook", `{}`, fault.Unavailable)
}

func TestAChangeThatIsNotRecordedYetIsAwaitedOrSaid(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	rig.Home.Set("light.hall", "on", nil)
	rig.Home.Set("light.hall", "off", nil)
	time.Sleep(time.Second)
	rig.Home.SetFaults(simhome.Faults{RecorderLag: time.Second})
	rig.Done("turn_on", `{"entity_id":"Hall Light"}`)
	assert.Equal(t, "on", rig.OK("get_history", `{"entity_ids":["Hall Light"]}`).Get("entities.0.rows.@reverse.0.1").Str)
	rig.Done("turn_off", `{"entity_id":"Hall Light"}`)
	assert.Equal(t, "client", rig.OK("explain_change", `{"entity_id":"Hall Light","state":"on"}`).Get("cause").Str)

	rig.Home.SetFaults(simhome.Faults{RecorderLag: time.Hour})
	assert.Contains(t, rig.OK("get_logbook", `{"entity_ids":["Hall Light"]}`).Get("note").Str, "not recorded yet")
}
