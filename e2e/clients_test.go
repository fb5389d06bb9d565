//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/grant"
	"hearthgate/pkg/mcpclient/mcptest"
)

// nodeModules is where scripts/test installed the packages of clients/package.json.
func nodeModules(t *testing.T) string {
	t.Helper()
	dir := os.Getenv("HEARTHGATE_E2E_CLIENTS")
	require.NotEmpty(t, dir, "run these tests with scripts/test e2e")
	return filepath.Join(dir, "node_modules")
}

// besidePackages gives a directory with clients/*.mjs and those packages.
func besidePackages(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("clients")))
	require.NoError(t, os.Symlink(nodeModules(t), filepath.Join(dir, "node_modules")))
	return dir
}

func runScript(t *testing.T, name string, arguments ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "node", append([]string{filepath.Join(besidePackages(t), name)}, arguments...)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

func TestTheTypeScriptSDKFindsALightByItsAliasAndDimsIt(t *testing.T) {
	for _, sdk := range []struct {
		major, listing, protocol, percent string
		brightness                        int64
	}{{"1", "compact", "2025-11-25", "40", 102}, {"1", "full", "2025-11-25", "60", 153}, {"2", "full", "2026-07-28", "20", 51}} {
		coreCall(t, "light.turn_off", "light.office_desk")
		report := gjson.Parse(runScript(t, "dim.mjs", sdk.major, gate.url, tokenWith(t, false, grant.Listing(sdk.listing)), "reading light", sdk.percent))
		assert.Equal(t, sdk.protocol, report.Get("protocol").Str)
		assert.Contains(t, mcptest.Texts(report.Get("tools")), "control_light")
		assert.Equal(t, "completed", report.Get("outcome.status").Str)
		assert.Equal(t, sdk.brightness, attributeOf(t, "light.office_desk", "brightness").Int())
	}
}

func countTokens(t *testing.T, text string) int {
	t.Helper()
	tokens, err := strconv.Atoi(runScript(t, "tokens.mjs", text))
	require.NoError(t, err)
	return tokens
}

func TestTokenBudgets(t *testing.T) {
	count := func(text string) int { return countTokens(t, text) }
	client := connect(t)
	compact := client.Listed().Get("#.{name,description,inputSchema}")
	full := gate.connectAs(t, tokenWith(t, false, grant.Full)).Listed().Get("#.{name,description,inputSchema}")
	coreCall(t, "light.turn_on", "light.office_desk")
	client.Done("turn_on", deskLamp)

	for _, budget := range []struct {
		what        string
		used, limit int
	}{
		{"tools in the compact listing", len(compact.Array()), 24},
		{"tokens in the compact listing", count(compact.Raw), 4500},
		{"tokens for each tool in the full listing", count(full.Raw) / len(full.Array()), 140},
		{"tokens in one light's state", count(client.OK("get_state", deskLamp).Raw), 70},
		{"tokens in the instructions", count(client.Instructions()), 299},
		{"tokens in the overview", count(client.OK("get_home_overview", `{}`).Raw), 800},
	} {
		t.Logf("%d %s", budget.used, budget.what)
		assert.LessOrEqual(t, budget.used, budget.limit, budget.what)
	}
}

func TestTheCommandLineAgainstTheRunningServer(t *testing.T) {
	tokenFile := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(tokenFile, []byte(tokenWith(t, false, grant.Compact)+"\r\n"), 0o600))
	hearthgate := func(arguments ...string) (string, error) {
		output, err := exec.CommandContext(t.Context(), binary, arguments...).CombinedOutput()
		return string(output), err
	}
	turnOn := []string{"call", "turn_on", `{"entity_id":"switch.p1"}`, "--url", gate.url, "--token-file", tokenFile}

	coreCall(t, "switch.turn_off", "switch.p1")
	output, err := hearthgate(turnOn...)
	require.NoError(t, err, output)
	assert.Equal(t, "on", stateOf(t, "switch.p1"))

	coreCall(t, "switch.turn_off", "switch.p1")
	output, err = hearthgate("token", "revoke", t.Name(), "--data", gate.data)
	require.NoError(t, err, output)
	output, err = hearthgate(turnOn...)
	require.Error(t, err)
	assert.Contains(t, output, "revoked")
	assert.Equal(t, "off", stateOf(t, "switch.p1"))
}

func TestVersionNamesTheCommit(t *testing.T) {
	commit, err := exec.CommandContext(t.Context(), "git", "rev-parse", "HEAD").Output()
	require.NoError(t, err)
	output, err := exec.CommandContext(t.Context(), binary, "version").Output()
	require.NoError(t, err)
	assert.Contains(t, string(output), strings.TrimSpace(string(commit)))
}
