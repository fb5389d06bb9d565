//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/mcpclient"
	"hearthgate/pkg/provision"
)

func TestProvisionAndRevoke(t *testing.T) {
	dir := t.TempDir()
	adminFile, tokenFile := filepath.Join(dir, "admin"), filepath.Join(dir, "token")
	require.NoError(t, os.WriteFile(adminFile, []byte(core.Token), 0o600))
	run := func(arguments ...string) (string, error) {
		output, err := exec.CommandContext(t.Context(), binary, append(arguments, "--ha-url", core.URL)...).CombinedOutput()
		return string(output), err
	}
	ours := func() []gjson.Result {
		return coreCommand(t, object{"type": "config/auth/list"}).Get(`#(name=="` + provision.UserName + `")#`).Array()
	}
	provisioned := func() (user gjson.Result, token string) {
		output, err := run("provision", "--admin-token-file", adminFile, "--ha-token-file", tokenFile)
		require.NoError(t, err, output)
		saved, err := os.ReadFile(tokenFile)
		require.NoError(t, err)
		require.Len(t, ours(), 1)
		assert.NotContains(t, output, string(saved[:40]))
		return ours()[0], strings.TrimSpace(string(saved))
	}
	halfMade := object{"type": "config/auth/create", "name": provision.UserName, "local_only": true, "group_ids": []string{"system-admin"}}

	coreCommand(t, halfMade)
	user, token := provisioned()
	assert.JSONEq(t, `[true,true,["system-admin"]]`, user.Get("[local_only,is_active,group_ids]").Raw)
	info, err := os.Stat(tokenFile)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())

	coreCommand(t, halfMade)
	sameUser, sameToken := provisioned()
	assert.Equal(t, []string{user.Raw, token}, []string{sameUser.Raw, sameToken})

	coreCommand(t, object{"type": "config/auth/delete", "user_id": user.Get("id").Str})
	_, token = provisioned()
	server, err := startHearthgate(t.Context(), filepath.Join(dir, "server"), core.URL, token)
	require.NoError(t, err)
	defer server.stop()
	server.connectAs(t, server.token).Done("turn_on", deskLamp)

	output, err := run("provision", "--admin-token-file", adminFile, "--ha-token-file", adminFile)
	require.Error(t, err)
	assert.Contains(t, output, "would be lost")
	output, err = run("revoke", "--data", dir, "--admin-token-file", tokenFile)
	require.Error(t, err)
	assert.Contains(t, output, "cannot remove itself")
	assert.True(t, ours()[0].Get("is_active").Bool())

	for range 2 {
		output, err = run("revoke", "--data", server.data, "--admin-token-file", adminFile)
		require.NoError(t, err, output)
		assert.Empty(t, ours())
		_, err = mcpclient.Connect(t.Context(), server.url, server.token)
		assert.ErrorContains(t, err, "revoked")
	}
}
