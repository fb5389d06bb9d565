package channel_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hearthgate/addon/channel"
	"hearthgate/addon/channel/feedtest"
	"hearthgate/pkg/control"
)

const brokenBundle = "1.6.6"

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
	if content, _ := os.ReadFile(b.Path); strings.Contains(string(content), "broken") || b.Version == brokenBundle {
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

// choices is what Install and Roll back would run.
func (w *world) choices() (versions [2]string) {
	versions[0], versions[1] = w.installer.Choices(w.Running())
	return versions
}

func unreachable(w http.ResponseWriter, _ *http.Request, _ []byte) bool {
	w.WriteHeader(http.StatusBadGateway)
	return true
}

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
