package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/control"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
)

func TestReadOnlyHoldsForAClientThatIsAlreadyConnected(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	require.NoError(t, rig.Server.Apply(control.Settings{ReadOnly: true}))
	rig.Fails("turn_on", `{"entity_id":"light.hall"}`, fault.Forbidden, "read-only")
	rig.Fails("call_write_tool", `{"name":"turn_on","arguments":{"entity_id":"light.hall"}}`, fault.Forbidden, "read-only")
	assert.Empty(t, rig.Listed().Get("#(annotations.readOnlyHint!=true)#").Array())
	assert.NotContains(t, rig.OK("find_tools", `{}`).Raw, "turn_on")
	assert.Empty(t, rig.Home.Calls())

	require.NoError(t, rig.Server.Apply(control.Settings{}))
	rig.Done("turn_on", `{"entity_id":"light.hall"}`)
}
