package tool_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/mcpclient"
	"hearthgate/pkg/server"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
	"hearthgate/pkg/store"
)

func journalOf(t *testing.T, rig *servertest.Rig) (lines []string) {
	t.Helper()
	entries, err := rig.Server.Journal.List(t.Context(), journal.Query{Limit: 100})
	require.NoError(t, err)
	for _, e := range slices.Backward(entries) {
		lines = append(lines, fmt.Sprintf("%s|%s|%s|%s|%s|%d", e.Kind, e.Client, e.Tool, e.Targets, e.Outcome, e.Times))
	}
	return lines
}

func TestEveryCallAndRefusalIsJournalledWithoutItsArguments(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	rig.OK("get_state", `{"entity_id":"reading light"}`)
	rig.Fails("get_state", `{"entity_id":"sesame"}`, fault.NotFound)
	rig.Done("call_write_tool", `{"name":"control_entities","arguments":{"area":"kitchen","action":"turn_on","domain":"light"}}`)
	rig.Fails("run_script", `{"entity_id":"Welcome Home","variables":{"word":"sesame"}}`, fault.ApprovalRequired)
	rig.Fails("call_service", `{"domain":"sesame","service":"open"}`, fault.Forbidden)
	session, err := mcpclient.Connect(t.Context(), rig.URL, rig.Token)
	require.NoError(t, err)
	defer session.Close()
	_, _, err = session.Call(t.Context(), "sesame", nil)
	require.Error(t, err)

	assert.ElementsMatch(t, []string{
		"read|test|get_state|light.floor_lamp|ok|1",
		"read|test|get_state||not_found|1",
		"write|test|control_entities|light.turn_on light.kitchen, light.kitchen_counter|ok|1",
		"refusal|test|run_script|script.welcome_home|approval_required|1",
		"refusal|test|call_service||forbidden|1",
		"refusal|test|?||not_found|1",
	}, journalOf(t, rig))

	_, err = mcpclient.Connect(t.Context(), rig.URL, "sesame")
	require.Error(t, err)
	entries, err := rig.Server.Journal.List(t.Context(), journal.Query{Limit: 100})
	require.NoError(t, err)
	assert.Equal(t, journal.SignIn, entries[0].Kind)
	assert.NotContains(t, fmt.Sprint(entries), "sesame")
}

func TestAWriteThatCannotBeJournalledIsNotSent(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	db, err := store.Open(t.Context(), rig.DataDir)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `CREATE TRIGGER full BEFORE INSERT ON journal BEGIN SELECT RAISE(FAIL, 'disk full'); END`)
	require.NoError(t, err)
	rig.Fails("turn_on", `{"entity_id":"light.hall"}`, fault.Unavailable, "journal")
	assert.Empty(t, rig.Home.Calls())
	rig.OK("get_state", `{"entity_id":"light.hall"}`)
}

func TestALoopingClientIsStoppedAndNoOther(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0), servertest.Setup{Options: func(o *server.Options) { o.RateLimit = new(1) }})
	rig.Done("turn_on", `{"entity_id":"light.hall"}`)
	for range 20 {
		rig.Fails("turn_off", `{"entity_id":"light.hall"}`, fault.RateLimited, "a minute")
	}
	assert.Len(t, rig.Home.Calls(), 1)
	assert.Contains(t, journalOf(t, rig), "refusal|test|*||rate_limited|20")

	assert.EqualValues(t, 1, rig.As(grant.Full, grant.Read).OK("get_access", `{}`).Get("calls_per_minute").Int())
	unlimited, _ := rig.Limited(grant.Limits{RateLimit: new(0)})
	for range 5 {
		unlimited.OK("get_access", `{}`)
	}
}
