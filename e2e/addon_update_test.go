//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/addon/channel"
	"hearthgate/addon/channel/feedtest"
	"hearthgate/pkg/mcpclient"
)

func pressInstall(t *testing.T) {
	t.Helper()
	coreCall(t, "update.install", updateEntity)
}

// callInALoop has three clients call without pause until the result is asked
// for, which is the versions that answered. Any failed call fails the test.
func (a *addOn) callInALoop(t *testing.T) (finish func() map[string]int) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	var mu sync.Mutex
	var clients sync.WaitGroup
	answers := map[string]int{}
	for range 3 {
		client, err := mcpclient.Connect(t.Context(), a.url, a.token)
		require.NoError(t, err)
		clients.Go(func() {
			defer client.Close()
			for ctx.Err() == nil {
				version, err := versionFrom(context.WithoutCancel(ctx), client)
				if !assert.NoError(t, err) {
					return
				}
				mu.Lock()
				answers[version]++
				mu.Unlock()
			}
		})
	}
	finish = func() map[string]int {
		stop()
		clients.Wait()
		return answers
	}
	t.Cleanup(func() { finish() })
	return finish
}

// holdAt has the feed stop halfway through each file whose path holds part, until release is called.
func holdAt(feed *feedtest.Feed, part string) (reached <-chan struct{}, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	announce := sync.OnceFunc(func() { close(arrived) })
	feed.Intercept(func(w http.ResponseWriter, r *http.Request, content []byte) bool {
		if !strings.Contains(r.URL.Path, part) {
			return false
		}
		_, _ = w.Write(content[:len(content)/2])
		_ = http.NewResponseController(w).Flush()
		announce()
		select {
		case <-released:
			_, _ = w.Write(content[len(content)/2:])
		case <-r.Context().Done():
		}
		return true
	})
	return arrived, sync.OnceFunc(func() { close(released) })
}

func (a *addOn) builds(t *testing.T) []string {
	t.Helper()
	entries, _ := os.ReadDir(a.Root() + "/data/builds")
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestAddOnInstallButtonSwitchesBuildsUnderLoad(t *testing.T) {
	a, feed := runningAddOn(t)
	feed.Release(channel.Manifest{Version: versionB, Notes: "Faster <b>dimming</b>."}, binaryB(t))
	a.offersB(t)
	assert.Equal(t, "Faster <b>dimming</b>.", attributeOf(t, updateEntity, "release_summary").Str)
	assert.Contains(t, a.owner.Get(t.Context(), "updates").HTML, "Faster &lt;b&gt;dimming")
	assert.Zero(t, feed.Requests(feedtest.Binary), "with auto-update off it only checks")

	finish := a.callInALoop(t)
	_, release := holdAt(feed, feedtest.Binary)
	pressInstall(t)
	eventually(t, "the entity shows progress", func() bool { return attributeOf(t, updateEntity, "update_percentage").Int() >= 45 })
	assert.True(t, attributeOf(t, updateEntity, "in_progress").Bool())
	release()
	a.serves(t, versionB)
	answers := finish()
	t.Logf("calls answered: %v", answers)
	assert.Positive(t, answers[versionA])
	assert.Positive(t, answers[versionB])
	eventually(t, "the entity is up to date", func() bool { return entityIs(t, "off") })
	assert.Equal(t, versionB, attributeOf(t, updateEntity, "installed_version").Str)

	a.restart(t)
	a.serves(t, versionB)
	assert.Equal(t, 1, feed.Requests(feedtest.Binary), "an unchanged pin starts with no download")

	// Rolled back, it stays back even with auto-update on. The other options survive the page's change.
	a.owner.Post(t.Context(), "updates", "op", "roll_back")
	a.serves(t, versionA)
	a.owner.Post(t.Context(), "channel", "channel", "stable", "auto_update", "on")
	a.serves(t, versionA)
	assert.Equal(t, []any{true, feed.Feed}, []any{a.Supervisor.Options()["auto_update"], a.Supervisor.Options()["update_feed"]})
	assert.Empty(t, a.builds(t))
}

func TestAddOnWaitsForCoreAndItsButtonOutlivesARestartOfCore(t *testing.T) {
	a, feed := runningAddOn(t)
	feed.Release(channel.Manifest{Version: versionB}, binaryB(t))
	a.offersB(t)
	for _, addOnToo := range []bool{false, true} {
		core.Stop()
		if addOnToo {
			a.restart(t)
			eventually(t, "the server is up without Core", func() bool {
				_, err := a.ask(t.Context())
				return err != nil && strings.Contains(err.Error(), "gateway")
			})
		}
		require.NoError(t, core.Start(t.Context()))
		require.NoError(t, core.WaitRunning(t.Context()))
		eventually(t, "the entity is back", func() bool { return entityIs(t, "on") })
	}
	assert.Len(t, coreGet(t, "/api/config/config_entries/entry?domain=template").Array(), 1)
	pressInstall(t)
	a.serves(t, versionB)
	waitUntilFresh(t, connect(t))
}

func TestAddOnFaultyUpdatesEndWithAWorkingServer(t *testing.T) {
	manifest := channel.ManifestPath(channel.Stable, runtime.GOARCH)
	for _, c := range []struct {
		name, cause, disk string
		binary            []byte
		spoil             func(*feedtest.Feed)
	}{
		{name: "bad signature", cause: "signature does not match", spoil: func(feed *feedtest.Feed) {
			feed.Edit(func(files map[string][]byte) {
				files[manifest] = append(files[manifest][:len(files[manifest]):len(files[manifest])], ' ')
			})
		}},
		{name: "wrong hash", cause: "SHA-256", spoil: func(feed *feedtest.Feed) {
			feed.Edit(func(files map[string][]byte) {
				path := "v" + versionB + feedtest.Binary + runtime.GOARCH
				files[path] = append([]byte("x"), files[path][1:]...)
			})
		}},
		{name: "cut download", cause: "download stopped", spoil: func(feed *feedtest.Feed) { feed.Intercept(feedtest.CutDownloads) }},
		{name: "full disk", cause: "disk is full", disk: "4m"},
		{name: "will not start", cause: "exit status 3: no such table", binary: []byte("#!/bin/sh\necho no such table >&2\nexit 3\n")},
		{name: "not a program", cause: "exec format error", binary: []byte("\x00\x01")},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, feed := runningAddOn(t, func(a *addOn) { a.DataSize = c.disk })
			if c.binary == nil {
				c.binary = binaryB(t)
			}
			feed.Release(channel.Manifest{Version: versionB}, c.binary)
			a.offersB(t)
			if c.spoil != nil {
				c.spoil(feed)
			}
			finish := a.callInALoop(t)
			pressInstall(t)
			eventually(t, "the owner is told", func() bool { return strings.Contains(notification(t, "hearthgate_failure"), c.cause) })
			a.serves(t, versionA)
			assert.Zero(t, finish()[versionB])
			assert.Contains(t, a.owner.Get(t.Context(), "updates").Text(), c.cause)
			assert.Empty(t, a.builds(t))
			assert.LessOrEqual(t, feed.Requests(feedtest.Binary), 1, "a press buys one attempt")
			if c.disk != "" {
				return
			}

			feed.Intercept(nil)
			feed.Release(channel.Manifest{Version: versionB}, binaryB(t))
			a.offersB(t)
			pressInstall(t)
			a.serves(t, versionB)
			eventually(t, "the notification clears", func() bool { return notification(t, "hearthgate_failure") == "" })
		})
	}
}

func TestAddOnRunsTheBundledBuildAfterARestoreAndFetchesItsOwnAgain(t *testing.T) {
	a, feed := runningAddOn(t)
	feed.Release(channel.Manifest{Version: versionB}, binaryB(t))
	a.offersB(t)
	pressInstall(t)
	a.serves(t, versionB)
	feed.Release(channel.Manifest{Version: "91.0.0"}, []byte("newer, and not asked for"))

	// A backup leaves the builds out, and comes back owned by root.
	require.NoError(t, a.Stop())
	require.NoError(t, os.RemoveAll(filepath.Join(a.Data(), "builds")))
	require.NoError(t, os.Chown(filepath.Join(a.Data(), "server", "hearthgate.db"), 0, 0))
	feed.Intercept(feedtest.CutDownloads)
	require.NoError(t, a.Start(t.Context()))
	eventually(t, "the page says why", func() bool { return strings.Contains(a.owner.Get(t.Context(), "updates").Text(), "missing or damaged") })
	a.serves(t, versionA)

	feed.Intercept(nil)
	a.owner.Post(t.Context(), "updates", "op", "check")
	a.serves(t, versionB)
}

func TestAddOnSurvivesKillingTheManagerAtEachStepOfAnInstall(t *testing.T) {
	signal := func(t *testing.T, pid int, signal syscall.Signal) {
		t.Helper()
		require.NotZero(t, pid)
		require.NoError(t, syscall.Kill(pid, signal))
	}
	whileFetching := func(part string) func(*testing.T, *addOn, *feedtest.Feed) {
		return func(t *testing.T, _ *addOn, feed *feedtest.Feed) {
			reached, _ := holdAt(feed, part)
			pressInstall(t)
			<-reached
			feed.Intercept(nil)
		}
	}
	for _, step := range []struct {
		name, after string
		binary      []byte
		reach       func(*testing.T, *addOn, *feedtest.Feed)
	}{
		{name: "reading the manifest", after: versionA, reach: whileFetching("manifest")},
		{name: "downloading", after: versionA, reach: whileFetching(feedtest.Binary)},
		{name: "stopping the old server", after: versionA, reach: func(t *testing.T, a *addOn, _ *feedtest.Feed) {
			signal(t, a.Server(), syscall.SIGSTOP) // so that it takes its full ten seconds
			pressInstall(t)
			eventually(t, "the switch has begun", func() bool { return strings.Contains(a.Log(), "Switching the server") })
		}},
		{name: "waiting for the new one", after: versionA, binary: []byte("#!/bin/sh\nexec /bin/sleep 600\n"), reach: func(t *testing.T, a *addOn, _ *feedtest.Feed) {
			pressInstall(t)
			eventually(t, "it runs", func() bool {
				command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", a.Server()))
				return strings.Contains(string(command), "sleep")
			})
		}},
		{name: "just after the switch", after: versionB, reach: func(t *testing.T, a *addOn, _ *feedtest.Feed) {
			pressInstall(t)
			eventually(t, "it is recorded", func() bool {
				state, _ := os.ReadFile(filepath.Join(a.Data(), channel.StateFile))
				return strings.Contains(string(state), `"version": "`+versionB)
			})
		}},
	} {
		t.Run(step.name, func(t *testing.T) {
			a, feed := runningAddOn(t)
			if step.binary == nil {
				step.binary = binaryB(t)
			}
			feed.Release(channel.Manifest{Version: versionB}, step.binary)
			a.offersB(t)
			step.reach(t, a, feed)
			manager, downloads := a.Manager(), feed.Requests(feedtest.Binary)
			signal(t, manager, syscall.SIGKILL)

			eventually(t, "s6 has started another", func() bool { return a.Manager() != manager && a.Server() != 0 })
			a.serves(t, step.after)
			eventually(t, "the entity is not stuck", func() bool { return !attributeOf(t, updateEntity, "in_progress").Bool() })
			assert.Equal(t, downloads, feed.Requests(feedtest.Binary), "the request was spent")
			assert.Len(t, a.builds(t), map[string]int{versionA: 0, versionB: 1}[step.after])
		})
	}
}
