//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
)

const longThenShort = `{"zones":[{"zone_id":"zone-1","duration_seconds":600},{"zone_id":"zone-2","duration_seconds":1}],"confirmed":true}`

func TestAStopSaysWhatItReachedAndNoQueueOutlivesIt(t *testing.T) {
	client, log := gardener(t, "valve.lawn", "valve.hedge", "switch.machine_1"), water(t)
	stop := func() string { return client.OK("stop_sprinklers", `{}`).Get("[status,evidence]").Raw }

	client.OK("run_sprinkler_sequence_exact", longThenShort)
	misbehave(t, "valve.lawn", object{"fails": true})
	assert.Equal(t, `["partial","calculated"]`, stop())
	misbehave(t, "valve.lawn", nil)
	assert.Equal(t, `["completed","controller-reported"]`, stop())

	coreSave(t, "script", "halt", `{"sequence":[{"action":"rainmachine.stop_zone","entity_id":"switch.machine_1"}]}`)
	client.OK("run_script", `{"entity_id":"script.halt","confirmed":true}`)

	hash := client.OK("get_sprinkler_schedule", `{}`).Get("expected_sha256").Raw
	saved := client.OK("update_sprinkler_schedule", `{"changes":[{"zone_id":"zone-1","start_time":"05:00","runtime_seconds":777}],"enabled":false,"confirmed":true,"expected_sha256":`+hash+`}`)
	t.Run("with the running zone hidden", func(t *testing.T) {
		client.OK("run_sprinkler_sequence_exact", longThenShort)
		addRule(t, "hide", "valve.lawn")
		assert.Equal(t, `["partial","calculated"]`, stop())
		client.Fails("preview_sprinkler_schedule_update", `{"changes":[{"zone_id":"zone-2","start_time":"05:01","runtime_seconds":60}],"expected_sha256":`+saved.Get("expected_sha256").Raw+`}`, fault.Forbidden)
	})
	assert.Equal(t, `["running"]`, client.OK("get_sprinkler_command_status", `{}`).Get(`run.[state,queue]`).Raw)
	stop()
	client.OK("undo_change", `{"change_id":`+saved.Get("change_id").Raw+`,"confirmed":true}`)

	client.OK("run_sprinkler_sequence_exact", longThenShort)
	core.Stop()
	assert.Equal(t, `["partial","calculated"]`, stop())
	require.NoError(t, core.Start(t.Context()))
	require.NoError(t, core.WaitRunning(t.Context()))
	waitUntilFresh(t, client)
	runsOut(t, client)
	assert.Equal(t, "closed", stateOf(t, "valve.lawn"))
	assert.Empty(t, log().Get(`#(entity=="valve.hedge")#`).Array())
}

func TestWyzesOwnStopButtonEndsTheRun(t *testing.T) {
	client, log := gardener(t, "button.wyze_1", "valve.hedge"), water(t)
	assert.Equal(t, `["completed","commanded"]`, client.OK("stop_sprinklers", `{}`).Get("[status,evidence]").Raw)
	client.OK("run_sprinkler_sequence_exact", longThenShort)
	letHearthgateCatchUp(t)
	assert.Equal(t, "running", runState(client))
	coreCall(t, "button.press", "button.wyze_stop")
	runsOut(t, client)
	assert.Empty(t, log().Get(`#(entity=="valve.hedge")#`).Array())
}
