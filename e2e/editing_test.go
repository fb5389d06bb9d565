//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/mcpclient/mcptest"
)

// These helpers are for the tests that edit the home, and leave it as it was.

// editor connects a client whose edits are undone when the test ends.
func editor(t *testing.T) *mcptest.Client {
	t.Helper()
	for _, domain := range []string{"automation", "script", "scene"} {
		before := entitiesOf(t, domain)
		keepFile(t, domain+"s.yaml", func() {
			coreCall(t, domain+".reload", "")
			for _, left := range entitiesOf(t, domain) {
				if !slices.Contains(before, left) {
					coreCommand(t, object{"type": "config/entity_registry/remove", "entity_id": left})
				}
			}
		})
	}
	t.Cleanup(func() {
		// The newest is first, and what a test has changed around Hearthgate is its own to clean up.
		tried := map[string]bool{}
		for _, row := range strings.Split(gate.owner.Get(lasting(t), "activity?kind=write").HTML, "<li")[1:] {
			_, id, _ := strings.Cut(row, `<button name="id" value="`)
			if id, _, _ = strings.Cut(id, `"`); id != "" && !tried[id] && strings.Contains(row, t.Name()+":") && !strings.Contains(row, "undo_change") {
				tried[id] = true
				gate.owner.Post(lasting(t), "undo", "id", id)
			}
		}
	})
	return newClient(t)
}

func entitiesOf(t *testing.T, domain string) []string {
	t.Helper()
	return mcptest.Texts(coreGet(t, "/api/states").Get(`#(entity_id%"` + domain + `.*")#.entity_id`))
}

func hasState(t *testing.T, entity string) bool {
	t.Helper()
	return coreGet(t, "/api/states").Get(`#(entity_id=="` + entity + `")`).Exists()
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(core.Dir, name))
	require.NoError(t, err)
	return string(content)
}

func writeFile(t *testing.T, name, content string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(core.Dir, name), []byte(content), 0o600))
}

// keepFile puts one of Core's files back when the test ends, and then calls reload if it had changed.
func keepFile(t *testing.T, name string, reload func()) {
	t.Helper()
	original := readFile(t, name)
	t.Cleanup(func() {
		if readFile(t, name) != original {
			writeFile(t, name, original)
			reload()
		}
	})
}

// stored is an automation, a script or a scene as Core's file has it.
func stored(t *testing.T, kind, key string) string {
	t.Helper()
	return coreGet(t, "/api/config/"+kind+"/config/"+key).Raw
}

// coreSave saves an item as the owner's editor does.
func coreSave(t *testing.T, kind, key, config string) {
	t.Helper()
	require.NoError(t, core.Post(lasting(t), "/api/config/"+kind+"/config/"+key, json.RawMessage(config), nil))
	coreCall(t, kind+".reload", "")
}

func coreDashboard(t *testing.T, path, config string) {
	t.Helper()
	coreCommand(t, object{"type": "lovelace/dashboards/create", "url_path": path, "title": "Board " + path, "icon": "mdi:home", "require_admin": true})
	t.Cleanup(func() {
		coreCommand(t, object{"type": "lovelace/dashboards/delete", "dashboard_id": strings.ReplaceAll(path, "-", "_")})
	})
	coreCommand(t, object{"type": "lovelace/config/save", "url_path": path, "config": json.RawMessage(config)})
}

func dashboardAt(t *testing.T, path string) gjson.Result {
	t.Helper()
	return coreCommand(t, object{"type": "lovelace/config", "url_path": path})
}

// coreGroup makes a group helper until the test ends.
func coreGroup(t *testing.T, domain, name string, members ...string) {
	t.Helper()
	require.NoError(t, core.Flow(t.Context(), "group", object{"next_step_id": domain}, object{"name": name, "entities": members}))
	t.Cleanup(func() {
		entry := coreCommand(t, object{"type": "config_entries/get", "domain": "group"}).Get(`#(title=="` + name + `").entry_id`).Str
		require.NoError(t, core.Delete(lasting(t), "/api/config/config_entries/entry/"+entry))
		letHearthgateCatchUp(t)
	})
	letHearthgateCatchUp(t)
}

func undoing(result gjson.Result) string {
	return fmt.Sprintf(`{"change_id":%d,"confirmed":true}`, result.Get("change_id").Int())
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

// approved makes a call that must wait for the owner, approves it on the page, and gives its result.
func approved(t *testing.T, client *mcptest.Client, tool, arguments string, phrases ...string) gjson.Result {
	t.Helper()
	held := client.Try(tool, arguments)
	require.Equal(t, "approval_required", held.Get("error.code").Str, held.Raw)
	for _, phrase := range phrases {
		require.Contains(t, gate.owner.Get(t.Context(), "approvals").Text(), phrase)
	}
	return approve(t, client, tool, held)
}

func approve(t *testing.T, client *mcptest.Client, tool string, held gjson.Result) gjson.Result {
	t.Helper()
	submit(t, "approvals", "id", held.Get("error.approval_id").Str, "answer", "approve")
	outcome := client.OK("get_approval", `{"approval_id":`+held.Get("error.approval_id").Raw+`,"wait_seconds":20}`)
	require.Equal(t, "completed", outcome.Get("result.status").Str, outcome.Raw)
	succeeded[tool] = true
	return outcome.Get("result")
}
