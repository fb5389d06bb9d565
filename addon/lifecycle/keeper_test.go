package lifecycle_test

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/addon/channel"
	"hearthgate/addon/lifecycle"
	"hearthgate/pkg/control"
)

// The test binary is also the server. A build is a script that tells it how to behave.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "play" {
		play(os.Args[2], os.Args[3])
	}
	os.Exit(m.Run())
}

func play(version, behaviour string) {
	conn := os.NewFile(control.LinkFD, "link")
	link, err := control.Accept(conn)
	switch {
	case err != nil || behaviour == "exits":
		fmt.Println("hearthgate: no good, with", link.Start.CoreToken)
		os.Exit(2)
	case behaviour == "hangs":
		time.Sleep(time.Hour)
	case behaviour == "stubborn":
		signal.Ignore(syscall.SIGTERM)
	case behaviour == "misnamed":
		version = "9.9.9"
	}
	serve := func(fd uintptr, answer func(http.ResponseWriter)) {
		listener, _ := net.FileListener(os.NewFile(fd, "listener"))
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { answer(w) })) //nolint:gosec // a stub
	}
	go serve(control.MCPFD, func(w http.ResponseWriter) { _, _ = io.WriteString(w, version) }) //nolint:gosec // a stub
	go serve(control.PagesFD, func(w http.ResponseWriter) {
		_ = json.NewEncoder(w).Encode(control.Ready{Version: version, Connected: behaviour != "offline"})
		if behaviour == "crashes" {
			time.AfterFunc(200*time.Millisecond, func() { panic("boom") })
		}
	})
	link.Listen(func(control.Status) {})
	os.Exit(0)
}

type silentManager struct{}

func (silentManager) Status() control.Status                    { return control.Status{} }
func (silentManager) Do(context.Context, control.Request) error { return nil }

type rig struct {
	*lifecycle.Keeper
	t      *testing.T
	dir    string
	coreUp atomic.Bool
	stop   func()
}

func (r *rig) build(version, behaviour string) channel.Build {
	self, err := os.Executable()
	require.NoError(r.t, err)
	script := fmt.Sprintf("#!/bin/sh\nexec '%s' play %s %s\n", self, version, behaviour)
	sum := sha256.Sum256([]byte(script))
	b := channel.Build{Manifest: channel.Manifest{
		Version: version, Arch: runtime.GOARCH, SHA256: hex.EncodeToString(sum[:]), Size: int64(len(script)), MinCore: channel.MinCore, Contract: 1,
	}}
	b.Path = filepath.Join(r.dir, "builds", b.SHA256)
	require.NoError(r.t, os.MkdirAll(filepath.Dir(b.Path), 0o700))
	require.NoError(r.t, os.WriteFile(b.Path, []byte(script), 0o700)) //nolint:gosec // it is a program
	return b
}

// start runs a keeper whose bundled build is 1.0.0. If installed is set, 1.1.0 is installed and behaves so.
func start(t *testing.T, bundled, installed string) *rig {
	t.Helper()
	r, log := &rig{t: t, dir: t.TempDir()}, slog.New(slog.DiscardHandler)
	shelf, err := channel.OpenShelf(r.dir, channel.Build{Manifest: channel.Manifest{Version: "1.0.0"}, Path: r.build("1.0.0", bundled).Path}, log)
	require.NoError(t, err)
	r.build("1.0.0", bundled) // opening the shelf swept it away
	if installed != "" {
		require.NoError(t, shelf.Update(func(state *channel.State) { state.Adopt(r.build("1.1.0", installed)) }))
	}
	port, err := lifecycle.OpenPort("127.0.0.1:0")
	require.NoError(t, err)
	r.Keeper = lifecycle.NewKeeper(lifecycle.Config{
		Shelf: shelf, Port: port, Start: control.Start{CoreToken: "sesame"}, Manager: silentManager{}, CoreUp: r.coreUp.Load,
		Prepare: func(context.Context) (channel.Policy, error) { return channel.Policy{Core: channel.MinCore}, nil },
		Timing:  lifecycle.Timing{Ready: 3 * time.Second, Stop: 300 * time.Millisecond, Unattended: 200 * time.Millisecond, Settled: time.Hour},
		Changed: func() {}, Output: io.Discard, Log: log,
	})
	ctx, cancel := context.WithCancel(t.Context())
	begun := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, r.Run(ctx, func() { close(begun) })) })
	r.stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		assert.NoError(t, port.Close())
	})
	t.Cleanup(r.stop)
	<-begun
	return r
}

func (r *rig) rejected() (versions []string) {
	for _, id := range r.Shelf.State().Rejected {
		versions = append(versions, strings.Fields(id)[0])
	}
	return versions
}

// answer is what a client gets: the version, or a status.
func (r *rig) answer() string {
	request, _ := http.NewRequestWithContext(r.t.Context(), http.MethodGet, "http://"+r.Port.Addr.String(), nil)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return response.Status
	}
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func TestABuildOnTrialThatFailsGivesWayToTheFormerOne(t *testing.T) {
	for behaviour, cause := range map[string]string{
		"exits":   "Version 1.2.0 did not start: exit status 2: no good, with [redacted]",
		"hangs":   "Version 1.2.0 did not start: not ready after 3s",
		"offline": "Version 1.2.0 did not start: not ready after 3s",
	} {
		t.Run(behaviour, func(t *testing.T) {
			r := start(t, "works", "works")
			r.coreUp.Store(true)
			require.EqualError(t, r.Try(t.Context(), r.build("1.2.0", behaviour)), cause)
			assert.Equal(t, "1.1.0", r.answer())
			assert.Equal(t, "1.1.0", r.Shelf.State().Current.Version)
		})
	}
}

func TestCoreBeingDownIsNotHeldAgainstABuild(t *testing.T) {
	r := start(t, "works", "works")
	assert.True(t, r.Busy(t.Context()), "so nothing is installed unasked")
	require.NoError(t, r.Try(t.Context(), r.build("1.2.0", "offline")))
	state := r.Shelf.State()
	assert.Equal(t, []string{"1.2.0", "1.2.0", "1.1.0"}, []string{r.answer(), state.Current.Version, state.Previous.Version})
}

func TestABuildThatKeepsCrashingIsRolledBack(t *testing.T) {
	r := start(t, "works", "works")
	require.NoError(t, r.Try(t.Context(), r.build("1.2.0", "crashes")))
	require.Eventually(t, func() bool {
		state := r.State()
		return state.Build.Version == "1.1.0" && !state.Failure.Down
	}, time.Minute, 10*time.Millisecond)
	assert.Equal(t, "Version 1.2.0 crashed: exit status 2: panic: boom", r.State().Failure.Cause.Text)
	assert.Equal(t, []string{"1.2.0"}, r.rejected())
	assert.Equal(t, "1.1.0", r.answer())
}

func TestABuildIsBlamedOnlyWhenAnotherWorks(t *testing.T) {
	r := start(t, "works", "exits")
	assert.Equal(t, "1.0.0", r.answer())
	assert.Equal(t, []string{"1.1.0"}, r.rejected())
	assert.False(t, r.State().Failure.Down)

	r = start(t, "exits", "exits")
	assert.Equal(t, "503 Service Unavailable", r.answer())
	assert.Empty(t, r.Shelf.State().Rejected)
	assert.True(t, r.State().Failure.Down)
	assert.Contains(t, r.State().Failure.Cause.Text, "1.1.0")

	onTrial := r.build("1.2.0", "exits")
	require.NoError(t, r.Shelf.Update(func(state *channel.State) { state.Reject(onTrial.Manifest) })) // as the installer does
	require.Error(t, r.Try(t.Context(), onTrial))
	assert.Empty(t, r.rejected())

	require.NoError(t, r.Try(t.Context(), r.build("1.2.0", "works")))
	assert.Equal(t, "1.2.0", r.answer())
	assert.Nil(t, r.State().Failure)
}

func TestAServerThatIsNotTheInstalledVersionIsReported(t *testing.T) {
	state := start(t, "works", "misnamed").State()
	assert.Equal(t, []string{"1.1.0", "9.9.9"}, []string{state.Build.Version, state.Reported})
}

func TestAServerThatWillNotStopIsKilledAndThePortIsFree(t *testing.T) {
	r := start(t, "stubborn", "")
	require.Equal(t, "1.0.0", r.answer())
	r.stop()
	assert.Contains(t, r.answer(), "connection refused")
}
