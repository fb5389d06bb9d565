package channel_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/addon/channel"
	"hearthgate/addon/channel/feedtest"
	"hearthgate/pkg/control"
)

// world is an installer, and a runner that runs nothing. A build whose file says "broken" does not start.
type world struct {
	t         *testing.T
	feed      *feedtest.Feed
	dir       string
	bundled   string
	installer *channel.Installer
	stop      func()

	mu      sync.Mutex
	policy  channel.Policy
	running channel.Build
	tried   []string
	busy    bool
}

func newWorld(t *testing.T, autoUpdate bool) *world {
	t.Helper()
	w := &world{t: t, feed: feedtest.New(t), dir: t.TempDir(), bundled: "1.0.0", stop: func() {}}
	w.policy = channel.Policy{Source: w.feed.Source, Channel: channel.Stable, AutoUpdate: autoUpdate, Core: "2026.12.2"}
	t.Cleanup(func() { w.stop() })
	w.restart()
	return w
}

func (w *world) locked(use func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	use()
}

// restart is a new manager on the same data. It returns the version that starts before any check.
func (w *world) restart() string {
	w.stop()
	log := slog.New(slog.DiscardHandler)
	shelf, err := channel.OpenShelf(w.dir, channel.Build{Manifest: channel.Manifest{Version: w.bundled}}, log)
	require.NoError(w.t, err)
	lineup, _ := shelf.Lineup(w.policy)
	w.running = lineup[0]
	w.installer = &channel.Installer{
		Shelf: shelf, Runner: w, Client: http.DefaultClient, Changed: func() {}, Log: log,
		Policy: func(context.Context) (policy channel.Policy, _ error) {
			w.locked(func() { policy = w.policy })
			return policy, nil
		},
	}
	ctx, cancel := context.WithCancel(w.t.Context())
	var runner sync.WaitGroup
	runner.Go(func() { w.installer.Run(ctx) })
	w.stop = func() {
		cancel()
		runner.Wait()
	}
	w.do(control.Check)
	return lineup[0].Version
}

func (w *world) Running() (b channel.Build) {
	w.locked(func() { b = w.running })
	return b
}

func (w *world) Busy(context.Context) (busy bool) {
	w.locked(func() { busy = w.busy })
	return busy
}

func (w *world) Try(_ context.Context, b channel.Build) error {
	w.locked(func() { w.tried = append(w.tried, b.Version) })
	if content, _ := os.ReadFile(b.Path); strings.Contains(string(content), "broken") {
		return errors.New("it did not start")
	}
	w.locked(func() { w.running = b })
	return w.installer.Shelf.Update(func(state *channel.State) { state.Adopt(b) })
}

// do asks, waits for the outcome, and returns the version that then runs.
func (w *world) do(op control.Op) string {
	w.t.Helper()
	require.NoError(w.t, w.installer.Ask(op))
	require.Eventually(w.t, func() bool { return !w.installer.Status().Working }, time.Minute, time.Millisecond)
	return w.Running().Version
}

func (w *world) choose(change func(*channel.Policy)) string {
	w.t.Helper()
	w.locked(func() { change(&w.policy) })
	return w.do(control.Check)
}

func (w *world) release(m channel.Manifest) { w.feed.Release(m, []byte("build "+m.Version)) }

func (w *world) said() string {
	status := w.installer.Status()
	var text []string
	for _, warning := range status.Warnings {
		text = append(text, warning.Text)
	}
	if status.Failure != nil {
		text = append(text, string(status.Failure.Kind)+" failure: "+status.Failure.Cause.Text)
	}
	return strings.Join(text, "\n")
}

func (w *world) stored() (contents []string) {
	files, _ := filepath.Glob(filepath.Join(w.dir, "builds", "*"))
	for _, file := range files {
		content, _ := os.ReadFile(file)
		contents = append(contents, string(content))
	}
	return contents
}

func TestAutoUpdateRunsTheNewerOfTheBundledAndInstalledBuilds(t *testing.T) {
	w := newWorld(t, true)
	w.release(channel.Manifest{Version: "0.9.0"})
	assert.Equal(t, "1.0.0", w.do(control.Check))
	for _, version := range []string{"1.2.0", "1.9.0", "1.10.0"} {
		w.release(channel.Manifest{Version: version})
		assert.Equal(t, version, w.do(control.Check))
	}
	assert.ElementsMatch(t, []string{"build 1.9.0", "build 1.10.0"}, w.stored())
	assert.Equal(t, "1.10.0", w.restart())
	w.bundled = "2.0.0"
	assert.Equal(t, "2.0.0", w.restart())
	assert.Equal(t, 3, w.feed.Requests(feedtest.Binary))
}

func TestAutoUpdateWaitsWhileTheServerIsBusy(t *testing.T) {
	w := newWorld(t, true)
	w.locked(func() { w.busy = true })
	w.release(channel.Manifest{Version: "1.1.0"})
	require.NoError(t, w.installer.Ask(control.Check))
	assert.Never(t, func() bool { return w.Running().Version != "1.0.0" }, 300*time.Millisecond, 10*time.Millisecond)
	w.locked(func() { w.busy = false })
	assert.Eventually(t, func() bool { return w.Running().Version == "1.1.0" }, time.Minute, 10*time.Millisecond)
}

func TestWithAutoUpdateOffTheInstalledVersionIsPinned(t *testing.T) {
	w := newWorld(t, false)
	w.release(channel.Manifest{Version: "1.1.0"})
	assert.Equal(t, "1.0.0", w.do(control.Check))
	assert.True(t, w.installer.Offers("1.0.0"))
	assert.Equal(t, "1.1.0", w.do(control.Install))

	w.release(channel.Manifest{Version: "1.2.0"})
	w.bundled = "1.5.0"
	assert.Equal(t, "1.1.0", w.restart())
	assert.Equal(t, "1.1.0", w.Running().Version)
	assert.Equal(t, 1, w.feed.Requests(feedtest.Binary))
	assert.Equal(t, "1.5.0", w.choose(func(p *channel.Policy) { p.AutoUpdate = true }))
}

func TestAFailedBuildIsNotTriedAgainUnasked(t *testing.T) {
	w := newWorld(t, true)
	w.feed.Release(channel.Manifest{Version: "1.1.0"}, []byte("broken"))
	assert.Equal(t, "1.0.0", w.do(control.Check))
	assert.Contains(t, w.said(), "start failure: it did not start")
	w.do(control.Check)
	w.restart()
	assert.Equal(t, []string{"1.1.0"}, w.tried)
	assert.Contains(t, w.said(), "only if you press Install")

	w.do(control.Install)
	w.do(control.Check)
	assert.Equal(t, []string{"1.1.0", "1.1.0"}, w.tried)
	w.release(channel.Manifest{Version: "1.1.1"})
	assert.Equal(t, "1.1.1", w.do(control.Check))
	assert.Empty(t, w.said())
}

func TestARollbackHolds(t *testing.T) {
	w := newWorld(t, true)
	assert.Empty(t, w.installer.RollbackTarget(w.Running()))
	for _, version := range []string{"1.1.0", "1.2.0"} {
		w.release(channel.Manifest{Version: version})
		w.do(control.Check)
	}
	assert.Equal(t, "1.1.0", w.installer.RollbackTarget(w.Running()))
	assert.Equal(t, "1.1.0", w.do(control.RollBack))
	assert.Equal(t, "1.1.0", w.restart())
	assert.Equal(t, "1.1.0", w.do(control.Check))
	assert.Equal(t, "1.0.0", w.do(control.RollBack))
	assert.Equal(t, "1.2.0", w.do(control.Install))
}

func TestAChannelSwitchTakesEffectEvenAsADowngrade(t *testing.T) {
	for _, autoUpdate := range []bool{true, false} {
		w := newWorld(t, autoUpdate)
		w.release(channel.Manifest{Version: "1.1.0"})
		w.release(channel.Manifest{Version: "2.0.0-dev.1", Channel: channel.Dev})
		w.do(control.Install)
		assert.Equal(t, "2.0.0-dev.1", w.choose(func(p *channel.Policy) { p.Channel = channel.Dev }))
		assert.Equal(t, []string{"build 2.0.0-dev.1"}, w.stored())
		assert.Equal(t, "1.1.0", w.choose(func(p *channel.Policy) { p.Channel = channel.Stable }))
		assert.Equal(t, []string{"build 1.1.0"}, w.stored())

		// With the feed out of reach it leaves for the bundled build, and finishes later.
		w.feed.Intercept(func(rw http.ResponseWriter, _ *http.Request, _ []byte) bool {
			rw.WriteHeader(http.StatusBadGateway)
			return true
		})
		assert.Equal(t, "1.0.0", w.choose(func(p *channel.Policy) { p.Channel = channel.Dev }))
		assert.NotContains(t, w.said(), "failure:")
		w.feed.Intercept(nil)
		assert.Equal(t, "2.0.0-dev.1", w.do(control.Check))
	}
}

func TestAnOverrideBeatsTheChannel(t *testing.T) {
	w := newWorld(t, true)
	for _, version := range []string{"0.5.0", "0.6.0", "1.3.0"} {
		w.release(channel.Manifest{Version: version})
	}
	byURL := w.feed.Feed + "/" + channel.ManifestPath("v0.6.0", runtime.GOARCH)
	for override, want := range map[string]string{" v0.5.0 ": "0.5.0", byURL: "0.6.0", "1.0.0": "1.0.0"} {
		assert.Equal(t, want, w.choose(func(p *channel.Policy) { p.Override = override }))
		require.Error(t, w.installer.Ask(control.Install))
		assert.False(t, w.installer.Offers(want))

		requests := w.feed.Requests("/v")
		assert.Equal(t, want, w.restart())
		assert.Equal(t, requests, w.feed.Requests("/v"), "an unchanged pin starts with no download")
	}
	assert.Equal(t, "1.3.0", w.choose(func(p *channel.Policy) { p.Override = "" }))
}

func TestAnOverrideThatCannotBeFollowed(t *testing.T) {
	w := newWorld(t, true)
	stranger := feedtest.New(t)
	stranger.Release(channel.Manifest{Version: "1.4.0"}, []byte("x"))
	w.release(channel.Manifest{Version: "0.0.1"})
	w.feed.Release(channel.Manifest{Version: "1.1.0"}, []byte("broken"))
	w.release(channel.Manifest{Version: "1.3.0"})
	w.do(control.Check)

	for override, said := range map[string]string{
		"0.0.1":  "is ignored: 0.0.1 is older than 0.1.0",
		"latest": "is ignored",
		"7.7.7":  "404",
		"1.1.0":  "did not start",
		w.feed.Feed + "/" + channel.ManifestPath("v0.0.1", runtime.GOARCH):   "is ignored",
		stranger.Feed + "/" + channel.ManifestPath("v1.4.0", runtime.GOARCH): "signature",
	} {
		assert.Equal(t, "1.3.0", w.choose(func(p *channel.Policy) { p.Override = override }), override)
		assert.Contains(t, w.said(), said)
		w.do(control.Check)
	}
	assert.Equal(t, []string{"1.3.0", "1.1.0"}, w.tried)
}

func TestABuildThatNeedsMoreIsHeldOnEveryPath(t *testing.T) {
	for reason, m := range map[string]channel.Manifest{
		"needs Home Assistant 2027.3.0": {Version: "1.1.0", MinCore: "2027.3.0"},
		"update the add-on itself":      {Version: "1.1.0", Contract: control.Contract + 1},
	} {
		w := newWorld(t, true)
		w.release(m)
		m.Channel = channel.Dev
		w.release(m)
		for _, path := range []func() string{
			func() string { return w.do(control.Check) },
			func() string { return w.do(control.Install) },
			func() string { return w.choose(func(p *channel.Policy) { p.Channel = channel.Dev }) },
			func() string { return w.choose(func(p *channel.Policy) { p.Override = "1.1.0" }) },
		} {
			assert.Equal(t, "1.0.0", path())
			assert.Contains(t, w.said(), reason)
		}
		assert.Zero(t, w.feed.Requests(feedtest.Binary))
	}

	// And at start, when Home Assistant has been restored to an older version.
	w := newWorld(t, false)
	w.release(channel.Manifest{Version: "1.1.0", MinCore: "2026.12.0"})
	w.do(control.Install)
	w.policy.Core = "2026.11.3"
	assert.Equal(t, "1.0.0", w.restart())
	assert.Contains(t, w.said(), "held back")
	assert.Equal(t, "1.1.0", w.choose(func(p *channel.Policy) { p.Core = "2026.12.0" }))
}

func TestAFeedCannotPassOneSignedManifestOffAsAnother(t *testing.T) {
	stable := channel.ManifestPath(channel.Stable, runtime.GOARCH)
	for said, other := range map[string]string{
		"went back":        channel.ManifestPath("v1.1.0", runtime.GOARCH),
		"of the dev":       channel.ManifestPath(channel.Dev, runtime.GOARCH),
		"is for something": channel.ManifestPath("v1.4.0", "something"),
	} {
		w := newWorld(t, false)
		w.release(channel.Manifest{Version: "1.1.0"})
		w.release(channel.Manifest{Version: "1.2.0"})
		w.release(channel.Manifest{Version: "1.3.0-dev.1", Channel: channel.Dev})
		w.release(channel.Manifest{Version: "1.4.0", Arch: "something"})
		w.restart()
		w.feed.Edit(func(files map[string][]byte) {
			files[stable], files[stable+channel.SignatureSuffix] = files[other], files[other+channel.SignatureSuffix]
		})
		w.restart()
		assert.Equal(t, "1.0.0", w.do(control.Install))
		assert.Contains(t, w.said(), "package failure")
		assert.Contains(t, w.said(), said)
	}
}

func TestADownloadStopsAtTheSignedSize(t *testing.T) {
	w := newWorld(t, false)
	w.release(channel.Manifest{Version: "1.1.0"})
	w.feed.Edit(func(files map[string][]byte) { files["v1.1.0"+feedtest.Binary+runtime.GOARCH] = make([]byte, 1<<20) })
	assert.Equal(t, "1.0.0", w.do(control.Install))
	assert.Contains(t, w.said(), "not the 11 bytes")
	assert.Empty(t, w.stored())
}

func TestDamageInTheDataDirectoryLeavesTheBundledBuild(t *testing.T) {
	w := newWorld(t, false)
	w.release(channel.Manifest{Version: "1.1.0"})
	w.do(control.Install)
	require.NoError(t, os.WriteFile(w.Running().Path, []byte("build 6.6.6"), 0o600))
	assert.Equal(t, "1.0.0", w.restart())
	assert.Equal(t, "1.1.0", w.Running().Version, "and is then fetched again")

	require.NoError(t, os.WriteFile(filepath.Join(w.dir, channel.StateFile), []byte(`{"current":`), 0o600))
	assert.Equal(t, "1.0.0", w.restart())
	assert.FileExists(t, filepath.Join(w.dir, channel.StateFile+".damaged"))
}

func TestTheGateOnCoresVersion(t *testing.T) {
	for _, version := range []string{"2026.6.0", "2026.6.1", "2026.10.0", "2026.7.0b0", "2026.7.0.dev202606150230", "2027.1.0.dev0"} {
		assert.NoError(t, channel.CheckCore(version, channel.MinCore), version)
	}
	for _, version := range []string{"2026.5.9", "2025.12.4", "2026.6.0b3", "2026.6.0.dev0"} {
		assert.ErrorContains(t, channel.CheckCore(version, channel.MinCore), "or later", version)
	}
	for _, version := range []string{"", "landingpage", "dev", "2026"} {
		assert.ErrorContains(t, channel.CheckCore(version, channel.MinCore), "cannot be read", version)
	}
}
