package tool_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
)

func TestAnApprovedCallIsCheckedAnewBeforeItRuns(t *testing.T) {
	changeGrant := func(change func(*grant.Grant)) func(*servertest.Rig, string) {
		return func(rig *servertest.Rig, id string) {
			require.NoError(t, rig.Server.Tokens.Change(t.Context(), id, func(g *grant.Grant) error { change(g); return nil }))
		}
	}
	rewrite := func(step string) func(*servertest.Rig, string) {
		return func(rig *servertest.Rig, _ string) {
			rig.Home.Put(simhome.Entity{ID: "script.welcome_home", State: "off", Config: `{"sequence":[` + step + `]}`})
		}
	}
	for name, c := range map[string]struct {
		meanwhile func(rig *servertest.Rig, grantID string)
		want      fault.Code
	}{
		"read-only": {func(rig *servertest.Rig, _ string) { rig.Rule(func(rules *guard.Rules) { rules.ReadOnly = true }) }, fault.Forbidden},
		"scope":     {changeGrant(func(g *grant.Grant) { g.Scopes = []grant.Scope{grant.Read} }), fault.Forbidden},
		"confined":  {changeGrant(func(g *grant.Grant) { g.Limits.Areas = []string{"office"} }), fault.NotFound},
		"revoked": {func(rig *servertest.Rig, id string) {
			_, err := rig.Server.Tokens.Revoke(t.Context(), id)
			require.NoError(t, err)
		}, fault.Forbidden},
		"opens":   {rewrite(`{"action":"cover.open_cover","entity_id":"all"}`), fault.Conflict},
		"disarms": {rewrite(`{"action":"alarm_control_panel.alarm_disarm","entity_id":"all"}`), fault.Forbidden},
	} {
		rig := servertest.Start(t, simhome.New(0))
		client, grantID := rig.Limited(grant.Limits{})
		id := client.Try("run_script", `{"entity_id":"Welcome Home"}`).Get("error.approval_id").Str
		c.meanwhile(rig, grantID)
		require.NoError(t, rig.Server.Desk.Answer(id, true, ""), name)
		request, err := rig.Server.Desk.Await(t.Context(), grantID, id, guard.MaxApprovalWait)
		require.NoError(t, err)
		assert.Contains(t, request.Outcome.Text, `"code":"`+string(c.want), name)
		assert.Empty(t, rig.Home.Calls(), name)
	}
}

func TestTheOwnerIsAskedOnceHoweverTheCallIsWorded(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	rig.Fails("control_lock", `{"entity_id":"Front Door","action":"unlock"}`, fault.ConfirmationRequired, "owner")
	assert.Empty(t, rig.Server.Desk.Requests())
	id := rig.Try("control_lock", `{"entity_id":"Front Door","action":"unlock","confirmed":true}`).Get("error.approval_id").Str
	again := `{"name":"control_lock","arguments":{"action":"UNLOCK","entity_id":"lock.front_door"},"confirmed":"true"}`
	assert.Equal(t, id, rig.Try("call_destructive_tool", again).Get("error.approval_id").Str)
	assert.True(t, rig.Server.Runner.Busy())

	poll := `{"approval_id":"` + id + `"}`
	assert.Equal(t, "pending", rig.OK("get_approval", poll).Get("status").Str)
	rig.As(grant.Full, grant.Read, grant.Write).Fails("get_approval", poll, fault.NotFound)
	require.NoError(t, rig.Server.Desk.Answer(id, false, ""))
	assert.Equal(t, "denied", rig.OK("get_approval", poll).Get("status").Str)
	rig.Fails("call_destructive_tool", again, fault.Forbidden, "denied")
	assert.Empty(t, rig.Home.Calls())
}
