//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (s *stress) changeGrants() {
	for _, works := range []bool{false, true} {
		name := fmt.Sprint("guest ", len(s.granted))
		_, token, err := s.server.owner.CreateToken(s.t.Context(), "name", name)
		require.NoError(s.t, err)
		if s.granted[token] = works; !works {
			require.NoError(s.t, exec.CommandContext(s.t.Context(), binary, "token", "revoke", name, "--data", s.server.data).Run())
		}
	}
}

func (s *stress) killServer() {
	s.count("kills of the server")
	address, err := url.Parse(s.server.url)
	require.NoError(s.t, err)
	s.killings.Add(1)
	s.server.kill()
	s.startServer(address.Host)
	s.killings.Add(1)
}

func (s *stress) restartCore() {
	s.count("restarts of Core")
	// Core saves its registries late, so only a clean stop makes sure of them.
	if s.wasRestarted && s.random.IntN(2) == 0 {
		require.NoError(s.t, s.home.Signal(syscall.SIGKILL))
	}
	s.home.Stop()
	s.wasRestarted = true
	require.NoError(s.t, s.home.Start(s.t.Context()))
	require.NoError(s.t, s.home.WaitRunning(s.t.Context()))
	s.churn(stressChanges)
}

func (s *stress) stallCore() {
	s.count("stalls of Core")
	require.NoError(s.t, s.home.Signal(syscall.SIGSTOP))
	time.Sleep(6*time.Second + time.Duration(s.random.Int64N(int64(min(*stressTime/20, 30*time.Second))+1)))
	require.NoError(s.t, s.home.Signal(syscall.SIGCONT))
}

// dawdle opens clients that stop halfway through a request. What it gives waits until the server has sent each away.
func (s *stress) dawdle() (wait func()) {
	address, err := url.Parse(s.server.url)
	require.NoError(s.t, err)
	head := "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nAuthorization: Bearer " + s.server.token
	var waiting sync.WaitGroup
	for range 20 {
		for sent, want := range map[string]string{head: "^$|^HTTP/1.1 400", head + "\r\nContent-Length: 99\r\n\r\n{": "(?s)^HTTP/1.1 408.*did not arrive within 30s"} {
			conn, err := new(net.Dialer).DialContext(s.t.Context(), "tcp", address.Host)
			require.NoError(s.t, err)
			waiting.Go(func() {
				defer conn.Close()
				_, sendErr := io.WriteString(conn, sent)
				_ = conn.SetDeadline(time.Now().Add(time.Minute))
				answer, err := io.ReadAll(conn)
				assert.NoError(s.t, errors.Join(sendErr, err))
				assert.Regexp(s.t, want, string(answer))
			})
		}
	}
	return waiting.Wait
}

func (s *stress) cutWire() {
	s.count("cuts")
	s.wire.cut()
}
