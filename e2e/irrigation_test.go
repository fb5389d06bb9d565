//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
)

var bareZones = []string{"valve.lawn", "valve.hedge", "switch.drip"}

func keyOf(t *testing.T, entity string) string {
	t.Helper()
	return coreCommand(t, object{"type": "config/entity_registry/get", "entity_id": entity}).Get("id").Str
}

// confirmZones makes zones of some entities, one by one as an owner might, so that they are numbered in that order.
func confirmZones(t *testing.T, h *hearthgate, entities ...string) {
	t.Helper()
	form := url.Values{}
	for _, entity := range entities {
		if form.Del("name"); entity == "switch.drip" {
			form.Set("name", entity)
		} else {
			form.Add("zone", keyOf(t, entity))
		}
		page := h.owner.PostForm(t.Context(), "zones", form)
		require.Equal(t, http.StatusOK, page.Status, page.Find(`notice bad" role="alert">([^<]+)`))
		require.Contains(t, page.HTML, "Saved")
		form["zone"] = append(form["zone"], keyOf(t, entity))
	}
}

// gardener is a client of the shared server, which has some zones until the test ends.
func gardener(t *testing.T, entities ...string) *mcptest.Client {
	t.Helper()
	t.Cleanup(func() {
		gate.owner.Post(lasting(t), "stop_watering")
		eventually(t, "the zones are taken away", func() bool { return gate.owner.Post(lasting(t), "zones").Status == http.StatusOK })
		assert.False(t, hasState(t, "timer.hearthgate_watering"))
	})
	client := editor(t)
	confirmZones(t, gate, entities...)
	return client
}

// water gives the lines that the test home logs from now on.
func water(t *testing.T) func() gjson.Result {
	t.Helper()
	before := len(readFile(t, "water.log"))
	return func() gjson.Result {
		return gjson.Parse("[" + strings.Join(strings.FieldsFunc(readFile(t, "water.log")[before:], func(r rune) bool { return r == '\n' }), ",") + "]")
	}
}

func runState(client *mcptest.Client) string {
	return client.OK("get_sprinkler_command_status", `{}`).Get("run.state").Str
}

func runsOut(t *testing.T, client *mcptest.Client) {
	t.Helper()
	eventually(t, "the run is over", func() bool { return runState(client) == "idle" })
}

// recordedRuns gives the lengths, in seconds, for which Core's recorder has an entity open.
func recordedRuns(t *testing.T, entity string, since time.Time) (lengths []float64) {
	t.Helper()
	rows := coreCommand(t, object{"type": "history/history_during_period", "start_time": since.Format(time.RFC3339Nano), "entity_ids": []string{entity}}).Get("@values.0").Array()
	for i := 1; i < len(rows); i++ {
		if state := rows[i-1].Get("s").Str; state == "open" || state == "on" {
			lengths = append(lengths, rows[i].Get("lu").Num-rows[i-1].Get("lu").Num)
		}
	}
	return lengths
}

func TestASequenceWithAPauseAResumeAndASkipMatchesCoresHistory(t *testing.T) {
	client, began, log := gardener(t, bareZones...), time.Now(), water(t)
	const sequence = `{"zones":[{"zone_id":"zone-1","duration_seconds":4},{"zone_id":"Hedge","duration_seconds":600},{"zone_id":3,"duration_seconds":2}]`
	client.Fails("run_sprinkler_sequence_exact", sequence+`}`, fault.ConfirmationRequired, "zone-2 (Hedge) for 600 s")
	assert.Empty(t, log().Array())
	started := client.OK("run_sprinkler_sequence_exact", sequence+`,"confirmed":true}`)
	assert.Equal(t, `["in_progress","controller-reported","zone-1",["zone-2","zone-3"]]`, started.Get("[status,evidence,run.current_zone.zone_id,run.queue.#.zone_id]").Raw)
	client.Fails("run_sprinkler_zone", `{"zone":2,"duration_minutes":1,"confirmed":true}`, fault.Conflict)
	client.Fails("resume_sprinklers", `{"confirmed":true}`, fault.Conflict, "running")

	time.Sleep(1900 * time.Millisecond)
	client.Fails("pause_sprinklers", `{}`, fault.ConfirmationRequired)
	assert.Equal(t, `["paused",["zone-1","zone-2","zone-3"]]`, client.Done("pause_sprinklers", `{"confirmed":true}`).Get("run.[state,queue.#.zone_id]").Raw)
	assert.Equal(t, "closed", stateOf(t, "valve.lawn"))
	time.Sleep(time.Second)
	client.OK("resume_sprinklers", `{"confirmed":true}`)
	eventually(t, "the second zone is on", func() bool { return stateOf(t, "valve.hedge") == "open" })
	time.Sleep(time.Second)
	assert.Equal(t, `[true,["zone-2"]]`, client.OK("get_sprinkler_summary", `{}`).Get("[watering.value,active_zones]").Raw)
	assert.Contains(t, gate.owner.Get(t.Context(), "irrigation").Text(), "Watering Hedge until")
	client.Fails("skip_sprinkler_zone", `{}`, fault.ConfirmationRequired, "zone-2")
	assert.Equal(t, "zone-3", client.OK("skip_sprinkler_zone", `{"confirmed":true}`).Get("run.current_zone.zone_id").Str)
	runsOut(t, client)

	assert.Equal(t, `[true,false,true,false,true,false,true,false]`, log().Get("#.open").Raw, "never two at once")
	history := client.OK("get_sprinkler_history", `{"hours":1,"limit":4}`)
	assert.Equal(t, `[["zone-3","completed"],["zone-2","skipped"],["zone-1","completed"],["zone-1","paused"]]`, history.Get("waterings.#.[0,5]").Raw)
	for i, want := range []float64{4, 1, 2} {
		var recorded, told float64
		for _, length := range recordedRuns(t, bareZones[i], began) {
			recorded += length
		}
		for _, length := range history.Get(fmt.Sprintf(`waterings.#(0=="zone-%d")#.2`, i+1)).Array() {
			told += length.Num
		}
		t.Logf("%s: %.2f s in Core, %v s told, %v s wanted", bareZones[i], recorded, told, want)
		assert.InDelta(t, want, recorded, 1, bareZones[i])
		assert.InDelta(t, recorded, told, 1, bareZones[i])
	}
	eventually(t, "the cut-off is taken away", func() bool { return stateOf(t, "timer.hearthgate_watering") == "idle" })
}

func TestAValveClosesOnTimeWithTheServerDead(t *testing.T) {
	editor(t)
	dir := t.TempDir()
	h := startOwn(t, dir)
	t.Cleanup(func() {
		eventually(t, "the zones are taken away", func() bool { return h.owner.Post(lasting(t), "zones").Status == http.StatusOK })
	})
	confirmZones(t, h, bareZones...)
	// Core saves a new helper only after 10 s. Killed before that, it closes the valves as it starts.
	for _, file := range []string{"timer", "core.entity_registry"} {
		eventually(t, "Core has saved "+file, func() bool {
			saved, _ := os.ReadFile(filepath.Join(core.Dir, ".storage", file))
			return gjson.GetBytes(saved, `data.items.#(id=="hearthgate_watering")`).Exists() ||
				gjson.GetBytes(saved, `data.entities.#(unique_id=="hearthgate_watering")`).Exists()
		})
	}
	restartCore := func(down time.Duration) {
		require.NoError(t, core.Signal(syscall.SIGKILL))
		core.Stop()
		time.Sleep(down)
		require.NoError(t, core.Start(t.Context()))
		require.NoError(t, core.WaitRunning(t.Context()))
	}
	// openFor starts a zone, kills the server, and gives how long the water ran.
	openFor := func(zones string, meanwhile func()) float64 {
		log := water(t)
		h.connectAs(t, h.token).OK("run_sprinkler_sequence_exact", `{"zones":[`+zones+`],"confirmed":true}`)
		h.kill()
		meanwhile()
		eventually(t, "it has closed", func() bool { return len(log().Array()) >= 2 })
		return log().Get("1.at").Num - log().Get("0.at").Num
	}
	revive := func() *mcptest.Client {
		h = startOwn(t, dir)
		client := h.connectAs(t, h.token)
		waitUntilFresh(t, client)
		return client
	}

	ran := openFor(`{"zone_id":"zone-1","duration_seconds":3},{"zone_id":"zone-3","duration_seconds":1}`, func() {})
	t.Logf("3 s with the server dead: %.2f s", ran)
	assert.InDelta(t, 4.25, ran, 1.25)
	log, client := water(t), revive()
	runsOut(t, client)
	assert.Equal(t, `[["switch.drip",true],["switch.drip",false]]`, log().Get("#.[entity,open]").Raw, "the queue is recovered")

	var coreWasAway time.Duration
	ran = openFor(`{"zone_id":"zone-3","duration_seconds":25}`, func() {
		killed := time.Now()
		restartCore(0)
		coreWasAway = time.Since(killed)
	})
	t.Logf("25 s with the server dead, and Core killed and away for %.1f s: %.2f s", coreWasAway.Seconds(), ran)
	assert.GreaterOrEqual(t, ran, 25.0)
	assert.Less(t, ran, max(27.5, coreWasAway.Seconds()+1))
	runsOut(t, revive())

	ran = openFor(`{"zone_id":"zone-2","duration_seconds":1}`, func() {
		killed := time.Now()
		restartCore(3 * time.Second)
		coreWasAway = time.Since(killed)
	})
	t.Logf("1 s that runs out while Core is away for %.1f s: %.2f s", coreWasAway.Seconds(), ran)
	assert.Less(t, ran, coreWasAway.Seconds()+2)
	runsOut(t, revive())
	assert.Equal(t, http.StatusOK, h.owner.Post(t.Context(), "zones").Status)
	h = gate
	waitUntilFresh(t, connect(t))
}

func TestNoOtherToolStartsAZoneOrTakesItsCutOffAway(t *testing.T) {
	client, log := gardener(t, "valve.lawn", "switch.drip", "switch.rachio_a", "button.wyze_1", "valve.hydra"), water(t)
	coreGroup(t, "switch", "Outdoors", "switch.drip", "switch.moody")
	for _, c := range [][2]string{
		{"turn_on", `"entity_id":"switch.drip"`}, {"turn_on", `"entity_id":"switch.outdoors"`}, {"turn_on", `"entity_id":"switch.rachio_dawn"`}, {"turn_on", `"entity_id":"switch.rachio_b"`},
		{"control_valve", `"entity_id":"valve.lawn","action":"open"`}, {"control_entities", `"name":"Drip","action":"toggle"`}, {"press_button", `"entity_id":"button.wyze_1"`},
		{"turn_on", `"entity_id":"switch.hydra_manual"`},
		{"call_service", `"domain":"switch","service":"toggle","target":{"entity_id":"switch.drip"}`},
	} {
		client.Fails(c[0], `{`+c[1]+`,"confirmed":true}`, fault.Forbidden, "run_sprinkler_zone")
	}
	coreSave(t, "script", "soak", `{"sequence":[{"action":"valve.open_valve","entity_id":"valve.lawn"}]}`)
	for _, c := range [][2]string{
		{"run_script", `"entity_id":"script.soak"`}, {"create_automation", `"automation":{"alias":"Soak",` + onMotion + `,"actions":{"action":"switch.turn_on","entity_id":"switch.drip"}}`},
		{"disable_automation", `"identifier":"hearthgate_watering_cut_off"`}, {"delete_automation", `"identifier":"hearthgate_watering_cut_off"`},
		{"delete_helper", `"identifier":"timer.hearthgate_watering"`}, {"rename_entity", `"entity_id":"valve.lawn","new_entity_id":"valve.grass"`},
		{"call_service", `"domain":"timer","service":"cancel","target":{"entity_id":"timer.hearthgate_watering"}`},
	} {
		client.Fails(c[0], `{`+c[1]+`,"confirmed":true}`, fault.ApprovalRequired)
	}
	assert.Empty(t, log().Array())
	client.Done("turn_off", `{"entity_id":"switch.drip"}`)

	const run = `{"zone_id":"zone-1","duration_seconds":600,"confirmed":true}`
	coreCall(t, "automation.turn_off", "automation.hearthgate_watering_cut_off")
	client.Fails("run_sprinkler_zone_exact", run, fault.Conflict, "cut-off")
	assert.Contains(t, gate.owner.Get(t.Context(), "overview").Text(), "cut-off")
	confirmZones(t, gate, "valve.lawn")
	assert.True(t, client.OK("get_sprinkler_configuration", `{}`).Get("cut_off_in_place.value").Bool())

	coreSave(t, "automation", "gardener", `{"triggers":{"trigger":"state","entity_id":"valve.lawn","to":"closed"},"actions":{"action":"lock.unlock","entity_id":"`+door+`"}}`)
	client.Fails("run_sprinkler_zone_exact", run, fault.ApprovalRequired, door)
	hash := client.OK("get_sprinkler_schedule", `{}`).Get("expected_sha256").Raw
	client.Fails("update_sprinkler_schedule", `{"changes":[{"zone_id":"zone-1","start_time":"05:00","runtime_seconds":60}],"confirmed":true,"expected_sha256":`+hash+`}`, fault.ApprovalRequired, door)
	assert.Empty(t, log().Array())
}

func TestStopIsAlwaysSentAndFaultsEndTheRun(t *testing.T) {
	client := gardener(t, bareZones...)
	const two = `{"zones":[{"zone":1,"duration_minutes":10},{"zone":2,"duration_minutes":1.5}],"confirmed":true}`
	coreCall(t, "valve.open_valve", "valve.hedge")
	client.Fails("run_sprinkler_sequence", two, fault.Conflict, "watering already")
	commands := misbehave(t, "switch.drip", nil)
	for range 2 {
		client.Done("stop_sprinklers", `{}`)
	}
	assert.Equal(t, []any{"closed", int64(2)}, []any{stateOf(t, "valve.hedge"), commands()})
	assert.Equal(t, `["zone-2",null,"outside Hearthgate"]`, client.OK("get_sprinkler_history", `{"zone_id":"hedge"}`).Get("waterings.0.[0,3,4]").Raw)

	log := water(t)
	client.OK("run_sprinkler_sequence", two)
	coreCall(t, "valve.close_valve", "valve.lawn")
	runsOut(t, client)
	assert.Contains(t, client.OK("get_sprinkler_command_status", `{}`).Get("run.note").Str, "something else closed")
	assert.Len(t, log().Array(), 2)

	client.OK("run_sprinkler_zone", `{"zone":1,"duration_minutes":10,"confirmed":true}`)
	misbehave(t, "valve.lawn", object{"obeys": false})
	assert.Equal(t, `["accepted","stopping"]`, client.OK("stop_sprinklers", `{}`).Get("[status,run.state]").Raw)
	assert.Equal(t, "active", stateOf(t, "timer.hearthgate_watering"))
	misbehave(t, "valve.lawn", nil)
	runsOut(t, client)
	assert.Equal(t, "closed", stateOf(t, "valve.lawn"))

	commands = misbehave(t, "valve.lawn", object{"fails": true})
	client.Fails("run_sprinkler_sequence", two, fault.Failed, "jammed")
	assert.EqualValues(t, 2, commands(), "one start, and one stop")
	misbehave(t, "valve.lawn", nil)

	client.Fails("run_sprinkler_sequence", `{"zones":[{"zone":1,"duration_minutes":100},{"zone":2,"duration_minutes":100}]}`, fault.InvalidArgument, "10800")
	client.Fails("run_sprinkler_sequence", `{"zones":[{"zone":1,"duration_minutes":1},{"zone":1,"duration_minutes":1}]}`, fault.InvalidArgument, "twice")
	client.Fails("run_sprinkler_zone", `{"zone":9,"duration_minutes":1}`, fault.NotFound, "zone-3 (Drip)")
}
