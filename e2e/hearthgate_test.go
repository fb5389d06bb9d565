//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hearthgate/pkg/mcpclient/mcptest"
)

// hearthgate is a running "hearthgate serve", set up as the README says.
type hearthgate struct {
	url, token, dir string
	process         *exec.Cmd
}

func startHearthgate(ctx context.Context, dir, coreURL, coreToken string) (*hearthgate, error) {
	h := &hearthgate{dir: dir}
	tokenFile := filepath.Join(dir, "ha-token")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(tokenFile, []byte(coreToken+"\n"), 0o600); err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	h.process = exec.CommandContext(context.WithoutCancel(ctx), binary, "serve", "--ha-url", coreURL, "--ha-token-file", tokenFile,
		"--listen", "127.0.0.1:0", "--data", h.data(), "--log-level", "debug")
	h.process.Stderr = log
	if err := h.process.Start(); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(time.Minute); h.url == "" && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		h.url = regexp.MustCompile(`http://\S+/mcp`).FindString(h.log())
	}
	if h.token, err = h.newToken(ctx, "--name", "e2e"); h.url == "" || err != nil {
		h.stop()
		return nil, fmt.Errorf("start the server: %w\n%s", err, h.logTail())
	}
	return h, nil
}

func (h *hearthgate) data() string { return filepath.Join(h.dir, "data") }

func (h *hearthgate) newToken(ctx context.Context, flags ...string) (string, error) {
	output, err := exec.CommandContext(ctx, binary, append([]string{"token", "create", "--data", h.data()}, flags...)...).Output()
	return strings.TrimSpace(string(output)), err
}

func (h *hearthgate) stop() {
	_ = h.process.Process.Signal(syscall.SIGTERM)
	_ = h.process.Wait()
}

func (h *hearthgate) log() string {
	log, _ := os.ReadFile(filepath.Join(h.dir, "log"))
	return string(log)
}

func (h *hearthgate) logTail() string {
	log := h.log()
	return log[max(0, len(log)-2000):]
}

func (h *hearthgate) connectAs(t *testing.T, token string) *mcptest.Client {
	t.Helper()
	client := mcptest.Connect(t, h.url, token)
	client.OnSuccess = func(tool string) { succeeded[tool] = true }
	client.OnRefusal = func(tool string) { refused[tool] = true }
	return client
}

// connect opens a session on the shared server, with all scopes.
func connect(t *testing.T) *mcptest.Client {
	t.Helper()
	return gate.connectAs(t, gate.token)
}

func tokenWith(t *testing.T, flags ...string) string {
	t.Helper()
	token, err := gate.newToken(t.Context(), append([]string{"--name", t.Name()}, flags...)...)
	require.NoError(t, err)
	return token
}

// anotherHearthgate starts a server of the test's own.
func anotherHearthgate(t *testing.T, coreURL, coreToken string) *mcptest.Client {
	t.Helper()
	h, err := startHearthgate(t.Context(), t.TempDir(), coreURL, coreToken)
	require.NoError(t, err)
	t.Cleanup(h.stop)
	return h.connectAs(t, h.token)
}
