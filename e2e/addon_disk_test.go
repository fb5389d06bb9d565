//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
)

func TestAddOnSaysThatItsDiskIsFullAndRecoversWithAllThatItHad(t *testing.T) {
	a, _ := runningAddOn(t, func(a *addOn) { a.DataSize = "8m" })
	client := mcptest.Connect(t, a.url, a.token)
	coreCall(t, "light.turn_on", "light.office_desk")
	client.Done("turn_off", deskLamp)
	a.owner.Get(t.Context(), "activity") // which writes what is waiting
	filler := filepath.Join(a.Root(), "data", "filler")
	fill := func() { require.ErrorIs(t, os.WriteFile(filler, make([]byte, 8<<20), 0o600), syscall.ENOSPC) }

	fill()
	client.Fails("turn_on", deskLamp, fault.Unavailable, "nothing was sent", "disk is full")
	assert.Equal(t, "off", stateOf(t, "light.office_desk"))
	assert.Equal(t, "off", client.OK("get_state", deskLamp).Get("state").Str)
	refused := a.owner.Post(t.Context(), "lan", "subnet", "127.9.8.0/24")
	assert.Equal(t, http.StatusServiceUnavailable, refused.Status)
	assert.Contains(t, refused.Text(), "full disk")
	assert.Contains(t, a.owner.Get(t.Context(), "activity").Text(), "turn_off")

	require.NoError(t, os.Remove(filler))
	client.Done("turn_on", deskLamp)
	assert.Regexp(t, `(?s)turn_on.*get_state.*turn_on.*turn_off`, a.owner.Get(t.Context(), "activity").Text(), "with what happened meanwhile")

	fill()
	server := a.Server()
	require.NoError(t, syscall.Kill(server, syscall.SIGKILL))
	eventually(t, "another server runs", func() bool { return a.Server() != 0 && a.Server() != server })
	a.serves(t, versionA)
	require.NoError(t, os.Remove(filler))
	client.Done("turn_off", deskLamp)
}
