//go:build e2e

package packaging

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/mcpclient/mcptest"
)

func demoRunsFromTheArchiveAndFromAClone(t *testing.T, archive, clone string) {
	t.Helper()
	dir := t.TempDir()
	run(t, dir, "tar", "-xzf", archive, "--strip-components=1")
	assert.FileExists(t, dir+"/docs/operations.md")
	run(t, clone, "env", "GOBIN="+dir+"/bin", "CGO_ENABLED=0", "go", "install", "-trimpath", "./cmd/hearthgate")
	for _, program := range []string{"./hearthgate", "bin/hearthgate"} {
		t.Run(program, func(t *testing.T) {
			background(t, "env", "-C", dir, program, "demo", "--data", "data")
			require.NoError(t, os.WriteFile(dir+"/token", []byte(run(t, dir, program, "token", "create", "--data", "data", "--name", program)), 0o600))
			mcptest.Until(t, "the demo answers", func() bool {
				answer, _ := exec.CommandContext(t.Context(), "env", "-C", dir, program, "call", "turn_on", `{"entity_id":"Reading light"}`, "--token-file", "token").Output()
				return strings.Contains(string(answer), `"state":"on"`)
			})
		})
	}
}

func theAuditFindsWhatIsPlanted(t *testing.T, clone string) {
	t.Helper()
	fails := func(want string) {
		t.Helper()
		output, err := exec.CommandContext(t.Context(), clone+"/scripts/release-audit").CombinedOutput()
		require.Error(t, err, want)
		assert.Regexp(t, want, string(output))
	}
	commit := func() {
		run(t, clone, "git", "add", "-A")
		run(t, clone, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "More")
	}
	plant := func(name, content string) {
		require.NoError(t, os.WriteFile(filepath.Join(clone, name), []byte(content), 0o600))
	}

	commit()
	fails("it is of commit .*, and the tree is at")
	plant("config.yaml", strings.Replace(read(t, clone, "config.yaml"), "\nversion: \"", "\nversion: \"9", 1))
	fails("config.yaml has version 9")
	plant("docs/hearthgate.db", "\x00")
	fails("a-homes-file")
	// In pieces, or the audit would find them here.
	for rule, content := range map[string]string{
		"hearthgate-secret": "hg_" + strings.Repeat("k7", 13), "a-homes-address": "https://abc123.ui.nabu" + ".casa", "coordinates": "latitude: 48." + "13743",
		"signing-key": read(t, os.Getenv("HEARTHGATE_RELEASE_KEY_FILE")),
	} {
		plant("notes.txt", content)
		fails("(?s)" + rule + ".*the tree holds")
	}
	commit()
	plant("notes.txt", "")
	commit()
	fails("the history holds")
}
