package edit_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/edit/edittest"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/mcpclient"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
	"hearthgate/pkg/store"
)

const (
	board    = `{"views":[{"cards":[{"type":"tile","entity":"light.hall"}]}]}`
	addCard  = `{"url_path":"lovelace","patch":[{"op":"add","path":"views/0/cards","value":{"type":"iframe","url":"http://cam/?token=planted"}}]}`
	undoLast = `{"change_id":1,"confirmed":true}`
)

func start(t *testing.T) (*servertest.Rig, *sql.DB) {
	t.Helper()
	sim := simhome.New(0)
	sim.SetDashboard("lovelace", board)
	rig := servertest.Start(t, sim)
	db, err := store.Open(t.Context(), rig.DataDir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return rig, db
}

func execute(t *testing.T, db *sql.DB, statement string, arguments ...any) {
	t.Helper()
	_, err := db.ExecContext(t.Context(), statement, arguments...)
	require.NoError(t, err)
}

func TestEditingLosesNothingOfGeneratedConfigs(t *testing.T) {
	rig, _ := start(t)
	rig.Done("create_dashboard", `{"url_path":"`+edittest.Key+`","title":"Generated","dashboard":`+board+`}`)
	entry := simhome.Object{"platform": "automation", "unique_id": edittest.Key}
	edittest.Home{
		Client: rig.Client, Light: "light.hall",
		Put: func(kind, config string) {
			if kind == "dashboard" {
				rig.Home.SetDashboard(edittest.Key, config)
			} else {
				rig.Home.Put(simhome.Entity{ID: "automation.generated", Name: "Generated", State: "on", Config: config, Entry: entry})
			}
		},
		Get: func(kind string) string {
			if kind == "dashboard" {
				return rig.Home.Dashboard(edittest.Key)
			}
			return rig.Home.Get("automation.generated").Config
		},
	}.Check(t, 40)
}

func TestNothingIsWrittenWithoutASnapshot(t *testing.T) {
	rig, db := start(t)
	execute(t, db, `CREATE TRIGGER full BEFORE INSERT ON changes BEGIN SELECT RAISE(FAIL, 'the disk is full'); END`)
	rig.Fails("update_dashboard", addCard, fault.Unavailable, "snapshot", "full disk")
	assert.Equal(t, board, rig.Home.Dashboard("lovelace"))
}

func TestAnEditWithNoAnswerIsSentOnceAndCanBeUndone(t *testing.T) {
	rig, _ := start(t)
	rig.Home.SetFaults(simhome.Faults{CloseOn: []string{"lovelace/config/save"}})
	rig.Fails("update_dashboard", addCard, fault.OutcomeUnknown, "change_id 1")
	rig.Home.SetFaults(simhome.Faults{})
	assert.Equal(t, 1, strings.Count(rig.Home.Dashboard("lovelace"), "iframe"))
	assert.True(t, rig.OK("list_changes", `{}`).Get("changes.0.outcome_unknown").Bool())
	rig.Done("undo_change", undoLast)
	assert.Equal(t, board, rig.Home.Dashboard("lovelace"))
}

func TestAChangeThatCoreRefusesHalfwayIsTakenBack(t *testing.T) {
	rig, _ := start(t)
	rig.Home.SetFaults(simhome.Faults{Refuse: []string{"lovelace/config/save"}})
	rig.Fails("create_dashboard", `{"url_path":"my-board","title":"Mine","dashboard":`+board+`}`, fault.Unavailable, "Nothing was changed")
	assert.NotContains(t, rig.OK("list_dashboards", `{}`).Raw, "my-board")
	rig.Fails("rename_entity", `{"entity_id":"light.hall","new_entity_id":"light.porch","confirmed":true}`, fault.Unavailable, "Nothing was changed")
	assert.Contains(t, rig.OK("get_script", `{"identifier":"welcome_home"}`).Raw, "light.hall")
	rig.OK("get_state", `{"entity_id":"light.hall"}`)
	assert.Zero(t, rig.OK("list_changes", `{}`).Get("total").Int())
}

func TestEditsThatComeTogetherAllLand(t *testing.T) {
	rig, _ := start(t)
	var calls sync.WaitGroup
	for range 8 {
		client, err := mcpclient.Connect(t.Context(), rig.URL, rig.Token)
		require.NoError(t, err)
		calls.Go(func() {
			defer client.Close()
			text, failed, err := client.Call(t.Context(), "update_dashboard", []byte(strings.Replace(addCard, "?token=planted", "", 1)))
			assert.False(t, failed || err != nil, text)
		})
	}
	calls.Wait()
	assert.Equal(t, 8, strings.Count(rig.Home.Dashboard("lovelace"), "iframe"))
}

func TestSnapshotsAreEncryptedAndNeedTheirKey(t *testing.T) {
	rig, db := start(t)
	rig.Done("update_dashboard", addCard)
	var sealed []byte
	require.NoError(t, db.QueryRowContext(t.Context(), `SELECT steps FROM changes`).Scan(&sealed))
	own, err := store.OpenVault(rig.DataDir)
	require.NoError(t, err)
	_, err = own.Open(sealed)
	require.NoError(t, err)
	info, err := os.Stat(filepath.Join(rig.DataDir, store.KeyFileName))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())

	other, err := store.OpenVault(t.TempDir())
	require.NoError(t, err)
	execute(t, db, `UPDATE changes SET steps = ?`, other.Seal([]byte("x")))
	rig.Fails("undo_change", undoLast, fault.Unavailable, store.KeyFileName)
}

func TestOldSnapshotsMakeRoomAndRecentOnesNever(t *testing.T) {
	rig, db := start(t)
	edit := func(title string) string {
		return `{"url_path":"lovelace","patch":[{"path":"title","value":"` + title + `"}]}`
	}
	age := func(id, days int) {
		execute(t, db, `UPDATE changes SET at_ms = ? WHERE id = ?`, time.Now().AddDate(0, 0, -days).UnixMilli(), id)
	}
	for _, title := range []string{"a", "b", "c"} {
		rig.Done("update_dashboard", edit(title))
	}
	age(1, 91)
	execute(t, db, `UPDATE changes SET steps = zeroblob(64 << 20) WHERE id = 2`)
	rig.Fails("update_dashboard", edit("d"), fault.RateLimited, "7 days")
	age(2, 8)
	rig.Done("update_dashboard", edit("d"))
	assert.Equal(t, `[4,3]`, rig.OK("list_changes", `{}`).Get("changes.#.change_id").Raw)
}

func TestOnlyAClientThatMayEditIsOfferedOrGivenAnEditingTool(t *testing.T) {
	rig, _ := start(t)
	controls, _ := rig.Limited(grant.Limits{NoEditing: true})
	confined, _ := rig.Limited(grant.Limits{Areas: []string{"hall"}})
	edits, listed := 0, controls.Listed().Raw+confined.Listed().Raw
	for _, declared := range rig.Server.Runner.Registry().Tools() {
		if declared.Edits {
			edits++
			assert.NotContains(t, listed, `"name":"`+declared.Name+`"`)
			controls.Fails(declared.Name, `{}`, fault.Forbidden, "not edit")
			confined.Fails(declared.Name, `{}`, fault.Forbidden, "cannot edit")
		}
	}
	assert.Greater(t, edits, 25)
	controls.OK("get_dashboard", `{}`)
}

func TestAClientThatFollowsAssistCanTakeBackWhatItMade(t *testing.T) {
	rig, _ := start(t)
	other, _ := rig.Limited(grant.Limits{})
	rig.Rule(func(rules *guard.Rules) { rules.FollowAssist = true })
	rig.Done("save_helper", `{"identifier":"Mine","type":"input_boolean"}`)
	other.Fails("undo_change", undoLast, fault.NotFound)
	rig.Done("undo_change", undoLast)
}
