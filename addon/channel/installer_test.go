package channel_test

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/addon/channel"
	"hearthgate/addon/channel/feedtest"
	"hearthgate/pkg/control"
)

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
	w.feed.Intercept(func(_ http.ResponseWriter, r *http.Request, _ []byte) bool {
		w.locked(func() { w.busy = w.busy || strings.Contains(r.URL.Path, feedtest.Binary) }) // it gets busy during the download
		return false
	})
	w.release(channel.Manifest{Version: "1.1.0"})
	require.NoError(t, w.installer.Ask(control.Check))
	require.Eventually(t, func() bool { return w.Busy(t.Context()) }, time.Minute, time.Millisecond)
	assert.Never(t, func() bool { return w.Running().Version != "1.0.0" }, 300*time.Millisecond, 10*time.Millisecond)
	w.locked(func() { w.busy = false })
	assert.Eventually(t, func() bool { return w.Running().Version == "1.1.0" }, time.Minute, 10*time.Millisecond)
}

func TestWithAutoUpdateOffTheInstalledVersionIsPinned(t *testing.T) {
	w := newWorld(t, false)
	w.release(channel.Manifest{Version: "1.1.0"})
	assert.Equal(t, "1.0.0", w.do(control.Check))
	assert.Equal(t, [2]string{"1.1.0", ""}, w.choices())
	assert.Equal(t, "1.1.0", w.do(control.Install))

	w.release(channel.Manifest{Version: "1.2.0"})
	w.bundled = "1.5.0"
	assert.Equal(t, "1.1.0", w.restart())
	assert.Equal(t, "1.1.0", w.Running().Version)
	assert.Equal(t, 1, w.feed.Requests(feedtest.Binary))
	assert.Equal(t, [2]string{"1.5.0", ""}, w.choices(), "a newer bundled build is an install, not a rollback")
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
	assert.Zero(t, w.choices())
	for _, version := range []string{"1.1.0", "1.2.0"} {
		w.release(channel.Manifest{Version: version})
		w.do(control.Check)
	}
	assert.Equal(t, [2]string{"", "1.1.0"}, w.choices())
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

		// Nothing is given up until the new build is in hand.
		w.feed.Intercept(unreachable)
		assert.Equal(t, "1.1.0", w.choose(func(p *channel.Policy) { p.Channel = channel.Dev }))
		w.feed.Intercept(feedtest.CutDownloads)
		assert.Equal(t, "1.1.0", w.do(control.Check))
		w.feed.Intercept(nil)
		assert.Equal(t, "2.0.0-dev.1", w.do(control.Check))
	}
}

func TestASwitchTriesEachBuildOnce(t *testing.T) {
	w := newWorld(t, false)
	w.release(channel.Manifest{Version: "2.0.0-dev.1", Channel: channel.Dev})
	w.feed.Release(channel.Manifest{Version: "1.7.0"}, []byte("broken"))
	w.choose(func(p *channel.Policy) { p.Channel = channel.Dev })
	w.bundled = brokenBundle
	w.restart()
	assert.Equal(t, "2.0.0-dev.1", w.choose(func(p *channel.Policy) { p.Channel = channel.Stable }))
	w.do(control.Check)
	assert.Equal(t, []string{"2.0.0-dev.1", "1.7.0", brokenBundle}, w.tried)
	require.Contains(t, w.said(), "start failure")
	w.choose(func(p *channel.Policy) { p.Channel = channel.Dev })
	assert.Empty(t, w.said(), "the failure is of a build that is no longer wanted")
}

func TestAPinOutlivesOverrides(t *testing.T) {
	w := newWorld(t, false)
	w.release(channel.Manifest{Version: "1.1.0"})
	w.do(control.Install)
	w.release(channel.Manifest{Version: "1.2.0"})
	for _, version := range []string{"2.0.0-dev.1", "2.0.0-dev.2"} {
		w.release(channel.Manifest{Version: version, Channel: channel.Dev})
		assert.Equal(t, version, w.choose(func(p *channel.Policy) { p.Override = version }))
	}
	assert.Equal(t, "1.1.0", w.choose(func(p *channel.Policy) { p.Override = "" }))

	// A build that is here needs no feed, and an override that was just saved stops a rollback.
	w.do(control.Install)
	w.feed.Intercept(unreachable)
	w.locked(func() { w.policy.Override = "1.2.0" })
	assert.Equal(t, "1.2.0", w.do(control.RollBack))
	assert.Equal(t, "1.1.0", w.choose(func(p *channel.Policy) { p.Override = "1.1.0" }))
}

func TestABrokenRebuildDoesNotCondemnTheGoodBuildOfItsVersion(t *testing.T) {
	w := newWorld(t, true)
	w.release(channel.Manifest{Version: "1.1.0"})
	w.do(control.Check)
	w.feed.Release(channel.Manifest{Version: "1.1.0"}, []byte("broken"))
	w.choose(func(p *channel.Policy) {
		p.Override = w.feed.Feed + "/" + channel.ManifestPath("v1.1.0", runtime.GOARCH)
	})
	assert.Equal(t, "1.1.0", w.restart())
	assert.Equal(t, []string{"build 1.1.0"}, w.stored())
}

func TestARestoreGetsTheOwnersBuildBackWhenTheLatestIsRejected(t *testing.T) {
	w := newWorld(t, true)
	w.release(channel.Manifest{Version: "1.1.0"})
	w.do(control.Check)
	w.feed.Release(channel.Manifest{Version: "1.2.0"}, []byte("broken"))
	w.do(control.Check)
	require.NoError(t, os.RemoveAll(filepath.Join(w.dir, "builds")))
	assert.Equal(t, "1.0.0", w.restart())
	assert.Equal(t, "1.1.0", w.Running().Version)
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
		assert.Zero(t, w.choices())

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
