//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hearthgate/pkg/grant"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/settings/pagetest"
)

// hearthgate is a running server, standalone or as the add-on.
type hearthgate struct {
	url, token string
	// data is what the owner gives the token command as --data.
	data     string
	newToken func(ctx context.Context, name string, readOnly bool, listing grant.Listing) (string, error)
	// owner is a browser that has given the second proof.
	owner *pagetest.Browser
	log   func() string
	stop  func()
	// kill is nil for the add-on.
	kill func()
}

// startHearthgate runs "hearthgate serve", set up as the README says.
func startHearthgate(ctx context.Context, dir, coreURL, coreToken string, flags ...string) (*hearthgate, error) {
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

	h := &hearthgate{data: filepath.Join(dir, "data")}
	process := exec.CommandContext(context.WithoutCancel(ctx), binary, "serve", "--ha-url", coreURL, "--ha-token-file", tokenFile,
		"--listen", "127.0.0.1:0", "--data", h.data, "--log-level", "debug", "--rate-limit", "0")
	process.Args, process.Stderr = append(process.Args, flags...), log
	if err := process.Start(); err != nil {
		return nil, err
	}
	h.stop = func() {
		_ = process.Process.Signal(syscall.SIGTERM)
		_ = process.Wait()
	}
	h.kill = func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	}
	h.log = func() string {
		text, _ := os.ReadFile(log.Name())
		return string(text)
	}
	h.newToken = func(ctx context.Context, name string, readOnly bool, listing grant.Listing) (string, error) {
		scopes := map[bool]string{true: "mcp:read", false: "mcp:read,mcp:write"}[readOnly]
		output, err := exec.CommandContext(ctx, binary, "token", "create", "--data", h.data, "--name", name, "--scopes", scopes, "--tools", string(listing)).Output()
		return strings.TrimSpace(string(output)), err
	}

	for deadline := time.Now().Add(time.Minute); h.url == "" && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		h.url = regexp.MustCompile(`http://\S+/mcp`).FindString(h.log())
	}
	if h.token, err = h.newToken(ctx, "e2e", false, grant.Compact); h.url == "" || err != nil {
		h.stop()
		return nil, fmt.Errorf("start the server: %w\n%s", err, tail(h.log()))
	}
	root, link, _ := strings.Cut(regexp.MustCompile(`http://\S+/verify\?code=[\w-]+`).FindString(h.log()), "verify")
	h.owner = pagetest.New(root)
	h.owner.Get(ctx, "verify"+link)
	return h, h.answerAtOnce(ctx)
}

// answerAtOnce keeps each sensitive call from waiting 20 s for an owner who is not there.
func (h *hearthgate) answerAtOnce(ctx context.Context) error {
	if page := h.owner.Post(ctx, "phones", "wait", "0"); page.Status != http.StatusOK {
		h.stop()
		return fmt.Errorf("set the wait for approvals: %d %s", page.Status, page.HTML)
	}
	return nil
}

func tail(log string) string { return log[max(0, len(log)-2500):] }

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

// tokenWith makes a token on the shared server, named after the test.
func tokenWith(t *testing.T, readOnly bool, listing grant.Listing) string {
	t.Helper()
	token, err := gate.newToken(t.Context(), t.Name(), readOnly, listing)
	require.NoError(t, err)
	return token
}

// startOwn starts a server of the test's own on the shared home, with further flags.
func startOwn(t *testing.T, dir string, flags ...string) *hearthgate {
	t.Helper()
	h, err := startHearthgate(t.Context(), dir, core.URL, core.Token, flags...)
	require.NoError(t, err)
	t.Cleanup(h.stop)
	return h
}

// anotherHearthgate starts a server of the test's own.
func anotherHearthgate(t *testing.T, coreURL, coreToken string) *mcptest.Client {
	t.Helper()
	h, err := startHearthgate(t.Context(), t.TempDir(), coreURL, coreToken)
	require.NoError(t, err)
	t.Cleanup(h.stop)
	return h.connectAs(t, h.token)
}
