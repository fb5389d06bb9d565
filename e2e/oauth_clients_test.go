//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/auth/oauth/oauthtest"
)

// program is a client or a proxy that a test has started.
type program struct {
	t       *testing.T
	process *exec.Cmd
	stdin   io.WriteCloser
	lines   chan string
	// log is a file with its standard error, and with each address that it opened a browser at.
	log string
}

// launch runs a program with a home of its own, until the test ends.
func launch(t *testing.T, home string, environment []string, command ...string) *program {
	t.Helper()
	p := &program{t: t, lines: make(chan string, 1000), log: filepath.Join(t.TempDir(), "log")}
	browser := filepath.Join(filepath.Dir(p.log), "browser")
	require.NoError(t, os.WriteFile(browser, []byte("#!/bin/sh\necho \"$1\" >>"+p.log+"\n"), 0o700)) //nolint:gosec // it is a program
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	require.NoError(t, err)

	ctx, stop := context.WithCancel(lasting(t))
	p.process = exec.CommandContext(ctx, command[0], command[1:]...)
	p.process.Dir, p.process.Stderr = home, log
	p.process.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "BROWSER=" + browser}, environment...)
	// The clients start their real binaries as children.
	p.process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.process.Cancel = func() error { return syscall.Kill(-p.process.Process.Pid, syscall.SIGKILL) }
	p.stdin, err = p.process.StdinPipe()
	require.NoError(t, err)
	stdout, err := p.process.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, p.process.Start())
	go func() {
		defer close(p.lines)
		defer log.Close()
		lines := bufio.NewScanner(stdout)
		for lines.Buffer(nil, 4<<20); lines.Scan(); {
			fmt.Fprintln(log, lines.Text())
			p.lines <- lines.Text()
		}
	}()
	t.Cleanup(func() {
		stop()
		_ = p.process.Wait()
		if t.Failed() {
			t.Log(filepath.Base(command[0]), "said:", tail(p.said()))
		}
	})
	return p
}

func (p *program) said() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

// line waits for a line of output that holds a phrase.
func (p *program) line(phrase string) string {
	p.t.Helper()
	for deadline := time.After(time.Minute); ; {
		select {
		case line, open := <-p.lines:
			require.True(p.t, open, "it ended without saying %s", phrase)
			if strings.Contains(line, phrase) {
				return line
			}
		case <-deadline:
			require.FailNow(p.t, "it never said "+phrase)
		}
	}
}

// ask makes a JSON-RPC call over standard input, and returns the result.
func (p *program) ask(id int, method, params string) gjson.Result {
	p.t.Helper()
	fmt.Fprintf(p.stdin, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params)
	return gjson.Get(p.line(`"id":`+strconv.Itoa(id)), "result")
}

// playOwner waits for the program to send the owner to consent, and does so.
func (p *program) playOwner(browser *oauthtest.Agent) {
	p.t.Helper()
	var request string
	eventually(p.t, "the client asks for consent", func() bool {
		request = regexp.MustCompile(`https?://\S+/oauth/authorize\?\S+\n`).FindString(p.said())
		return request != ""
	})
	callback := consentTo(p.t, browser, strings.TrimSpace(request))
	eventually(p.t, "the client listens", func() bool { return accepts(p.t, callback.Host) })
	assert.Equal(p.t, http.StatusOK, browser.Get(callback.String()).Status)
}

func accepts(t *testing.T, address string) bool {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	return err == nil && conn.Close() == nil
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

func nodeProgram(t *testing.T, name string) string {
	t.Helper()
	return filepath.Join(nodeModules(t), ".bin", name)
}

func TestCodexSignsInAndListsTheTools(t *testing.T) {
	home := t.TempDir()
	config := fmt.Sprintf("mcp_oauth_credentials_store = \"file\"\n[mcp_servers.home]\nurl = %q\n", gate.url)
	require.NoError(t, os.WriteFile(filepath.Join(home, "config.toml"), []byte(config), 0o600))
	environment := []string{"CODEX_HOME=" + home}
	// Its metadata document is on the internet, which these tests do not have.
	login := launch(t, home, environment, nodeProgram(t, "codex"), "mcp", "login", "home", "--oauth-client-registration", "dcr")
	login.playOwner(oauthtest.NewAgent(t))
	login.line("Successfully logged in")

	codex := launch(t, home, environment, nodeProgram(t, "codex"), "app-server")
	codex.ask(101, "initialize", `{"clientInfo":{"name":"e2e","version":"1"}}`)
	fmt.Fprintln(codex.stdin, `{"method":"initialized"}`)
	assert.Contains(t, codex.ask(102, "mcpServerStatus/list", `{}`).Get("data.0.tools.@keys").Raw, "control_light")
}

// throughMCPRemote signs in, lists the tools and switches a lamp.
func throughMCPRemote(t *testing.T, address string, browser *oauthtest.Agent, environment ...string) {
	t.Helper()
	coreCall(t, "light.turn_off", "light.hall_lamp")
	remote := launch(t, t.TempDir(), environment, nodeProgram(t, "mcp-remote"), address, freePort(t))
	remote.playOwner(browser)
	remote.ask(101, "initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"e2e","version":"1"}}`)
	fmt.Fprintln(remote.stdin, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	assert.Contains(t, remote.ask(102, "tools/list", `{}`).Get("tools.#.name").Raw, "control_light")
	remote.ask(103, "tools/call", `{"name":"turn_on","arguments":{"entity_id":"Hall Lamp"}}`)
	assert.Equal(t, "on", stateOf(t, "light.hall_lamp"))
}

func TestMCPRemoteSignsInAndCallsATool(t *testing.T) {
	throughMCPRemote(t, gate.url, oauthtest.NewAgent(t))
}

func TestTheTypeScriptSDKSignsInRefreshesAndCallsATool(t *testing.T) {
	for _, major := range []string{"1", "2"} {
		coreCall(t, "light.turn_off", "light.hall_lamp")
		sdk := launch(t, besidePackages(t), nil, "node", "signin.mjs", major, gate.url, "light.hall_lamp")
		sdk.playOwner(oauthtest.NewAgent(t))
		report := gjson.Parse(sdk.line(`"tools"`))
		assert.Contains(t, report.Get("tools").Raw, "control_light")
		assert.EqualValues(t, 2, report.Get("issued").Int(), "once for the code, and once by refresh")
		assert.Equal(t, "on", stateOf(t, "light.hall_lamp"))
	}
}

func TestAuthorizationConformance(t *testing.T) {
	port, dir := freePort(t), t.TempDir()
	c := oauthtest.NewClient(t, rootOf(gate))
	c.Redirect = "http://127.0.0.1:" + port + "/callback"
	c.Register("")
	suite := launch(t, dir, nil, nodeProgram(t, "conformance"), "authorization", "--url", c.Root, "--client-id", c.ID, "--resource", gate.url, "-p", port, "--output-dir", dir)
	suite.playOwner(c.Agent)
	for range suite.lines { // it has written its reports when its output ends
	}
	reports, err := filepath.Glob(filepath.Join(dir, "*", "checks.json"))
	require.NoError(t, err)
	require.Len(t, reports, 2)
	for _, path := range reports {
		report, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.NotEmpty(t, gjson.GetBytes(report, `#(status=="SUCCESS")#`).Array())
		assert.Empty(t, gjson.GetBytes(report, `#(status!="SUCCESS")#`).Array())
	}
}
