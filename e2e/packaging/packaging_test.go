//go:build e2e

// Package packaging tests what is shipped: the image, the AppArmor profile and a release. Run it with scripts/test package.
package packaging

import (
	"debug/elf"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/addon/channel"
	"hearthgate/pkg/buildinfo"
	"hearthgate/pkg/mcpclient"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/simhome"
	"hearthgate/supervisor/supervisortest"
)

const repository = "../.."

func run(t *testing.T, dir string, command ...string) string {
	t.Helper()
	process := exec.CommandContext(t.Context(), command[0], command[1:]...)
	var problems strings.Builder
	process.Dir, process.Stderr = dir, &problems
	output, err := process.Output()
	require.NoError(t, err, "%v\n%s\n%s", command, output, problems.String())
	return strings.TrimSpace(string(output))
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(content)
}

// background runs a command until the test ends.
func background(t *testing.T, command ...string) {
	t.Helper()
	process := exec.CommandContext(t.Context(), command[0], command[1:]...)
	var output strings.Builder
	process.Stdout, process.Stderr = &output, &output
	process.Cancel = func() error { return process.Process.Signal(syscall.SIGTERM) }
	require.NoError(t, process.Start())
	t.Cleanup(func() {
		_ = process.Wait()
		if t.Failed() {
			t.Log(output.String())
		}
	})
}

// supervise serves a simulated home as the Supervisor would, and returns the environment for an add-on.
func supervise(t *testing.T, options map[string]any) (environment []string) {
	t.Helper()
	home, err := simhome.New(0).Listen(t.Context())
	require.NoError(t, err)
	t.Cleanup(home.Close)
	supervisor, err := supervisortest.New(repository+"/config.yaml", home.URL, home.Token, "2026.12.0")
	require.NoError(t, err)
	t.Cleanup(supervisor.Close)
	require.NoError(t, supervisor.SaveOptions(options))
	// The default ports are free, as the network namespace is this test's own.
	return []string{"SUPERVISOR_TOKEN=" + supervisor.NewToken(9584), "HEARTHGATE_SUPERVISOR_URL=" + supervisor.URL}
}

func servedVersion(t *testing.T, token string) string {
	t.Helper()
	client, err := mcpclient.Connect(t.Context(), "127.0.0.1:9584", token)
	if err != nil {
		return ""
	}
	defer client.Close()
	text, _, _ := client.Call(t.Context(), "get_home_overview", []byte("{}"))
	return gjson.Get(text, "hearthgate_version").Str
}

func TestTheAppArmorProfileCompiles(t *testing.T) {
	run(t, repository, "apparmor_parser", "--skip-kernel-load", "--skip-cache", "apparmor.txt")
}

func TestTheImageBuildsAndServesAToolCall(t *testing.T) {
	storage := t.TempDir()
	buildah := func(arguments ...string) string {
		return run(t, repository, append([]string{"buildah", "--root", storage + "/root", "--runroot", storage + "/run", "--storage-driver", "vfs"}, arguments...)...)
	}
	busybox, err := exec.LookPath("busybox")
	require.NoError(t, err)
	base := buildah("from", "scratch")
	buildah("copy", base, busybox, "/bin/busybox")
	buildah("run", "--isolation", "chroot", base, "/bin/busybox", "sh", "-c", "/bin/busybox --install -s /bin && /bin/mkdir -m 1777 /tmp")
	buildah("config", "--env", "PATH=/bin", base)
	buildah("commit", base, "localhost/base")
	// The Go image is the same, with this machine's Go and caches mounted into it.
	buildah("config", "--env", "PATH=/go/root/bin:/bin", "--env", "GOMODCACHE=/go/mod", "--env", "GOCACHE=/go/cache", "--env", "GOPROXY=off", base)
	buildah("commit", base, "localhost/go")
	goEnv := func(name string) string { return run(t, repository, "go", "env", name) }

	buildah("bud", "--isolation", "chroot", "--pull-never", "--tag", "localhost/hearthgate",
		"--volume", goEnv("GOROOT")+":/go/root:ro", "--volume", goEnv("GOMODCACHE")+":/go/mod", "--volume", goEnv("GOCACHE")+":/go/cache",
		"--build-arg", "BUILD_FROM=localhost/base", "--build-arg", "GO_IMAGE=localhost/go",
		"--build-arg", "BUILD_VERSION="+buildinfo.Version, "--build-arg", "BUILD_ARCH=amd64", "--build-arg", "COMMIT=0123abc", ".")
	labels := gjson.Get(buildah("inspect", "localhost/hearthgate"), "OCIv1.config.Labels").Value()
	assert.Subset(t, labels, map[string]any{"io.hass.type": "app", "io.hass.version": buildinfo.Version, "io.hass.arch": "amd64"})

	root := buildah("mount", buildah("from", "--pull-never", "localhost/hearthgate"))
	require.NoError(t, os.MkdirAll(root+"/run/s6/container_environment", 0o700))
	require.NoError(t, os.MkdirAll(root+"/proc", 0o700))
	require.NoError(t, os.MkdirAll(root+"/dev", 0o700))
	require.NoError(t, os.Chmod(root, 0o755)) //nolint:gosec // as a container's root is
	assert.Contains(t, run(t, "", "chroot", root, "/opt/hearthgate/hearthgate", "version"), "commit 0123abc")
	token := run(t, "", "chroot", root, "/opt/hearthgate/hearthgate", "token", "create", "--name", "test", "--data", "/data/server")
	background(t, append(append([]string{"env"}, supervise(t, nil)...), "unshare", "-m", "sh", "-ec",
		`mount --rbind /proc "$0/proc"; mount --rbind /dev "$0/dev"; exec chroot "$0" /bin/sh /etc/s6-overlay/s6-rc.d/hearthgate/run`, root)...)

	mcptest.Until(t, "the image serves", func() bool { return servedVersion(t, token) == buildinfo.Version })
	mcptest.Connect(t, "127.0.0.1:9584", token).Done("turn_on", `{"entity_id":"light.hall"}`)
}

func TestAReleaseIsReproducibleAndAnAddOnInstallsIt(t *testing.T) {
	t.Setenv("HEARTHGATE_RELEASE_KEY_FILE", filepath.Join(t.TempDir(), "release.key"))
	tree, elsewhere := t.TempDir(), t.TempDir()
	git := func(arguments ...string) {
		run(t, tree, append([]string{"git", "-c", "user.name=Test", "-c", "user.email=test@example.com"}, arguments...)...)
	}
	run(t, repository, "sh", "-c", `git ls-files -z -co --exclude-standard | tar --null -T - -cf - | tar -xf - -C "$0"`, tree)
	require.NoError(t, os.WriteFile(tree+"/addon/channel/default_source.json", []byte(`{"feed": "", "key": ""}`), 0o600))
	git("init")
	run(t, tree, "scripts/release", "init", "Some-Owner/hearthgate")
	trusted := read(t, tree, "addon/channel/default_source.json")
	run(t, tree, "scripts/release", "init", "Some-Owner/hearthgate")
	assert.Equal(t, trusted, read(t, tree, "addon/channel/default_source.json"), "a second init keeps the key")
	assert.Equal(t, "https://github.com/Some-Owner/hearthgate/releases/download", gjson.Get(trusted, "feed").Str)
	assert.Equal(t, 1, strings.Count(read(t, tree, "config.yaml"), "\nimage: ghcr.io/some-owner/hearthgate\n"))
	git("add", "-A")
	git("commit", "-m", "Release")
	git("tag", "-a", "v90.0.0", "-m", "Faster dimming.")
	git("clone", ".", elsewhere)

	for _, dir := range []string{tree, elsewhere} {
		run(t, dir, "scripts/release", "90.0.0")
	}
	run(t, "", "diff", "-r", tree+"/dist", elsewhere+"/dist")
	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		program, err := elf.NewFile(strings.NewReader(read(t, tree, "dist/v90.0.0/hearthgate-"+arch)))
		require.NoError(t, err)
		assert.Equal(t, machine, program.Machine)
		assert.Nil(t, program.Section(".interp"), "it is static")
		assert.Equal(t, "Faster dimming.", strings.TrimSpace(gjson.Get(read(t, tree, "dist", channel.ManifestPath(channel.Stable, arch)), "notes").Str))
	}

	assert.Contains(t, run(t, tree, "scripts/release-audit"), "4 manifests and their binaries are 90.0.0")
	demoRunsFromTheArchiveAndFromAClone(t, tree+"/dist/v90.0.0/hearthgate-90.0.0-linux-"+runtime.GOARCH+".tar.gz", elsewhere)
	theAuditFindsWhatIsPlanted(t, elsewhere)

	// An add-on of that tree needs no key set. Only the feed's address is replaced.
	dir, err := os.MkdirTemp("", "hearthgate-release-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	require.NoError(t, os.Chmod(dir, 0o755)) //nolint:gosec // the server's user must reach its program
	run(t, tree, "env", "CGO_ENABLED=0", "GOARCH="+runtime.GOARCH, "go", "build", "-trimpath", "-o", dir+"/hearthgate", "./cmd/hearthgate")
	feed := httptest.NewServer(http.FileServer(http.Dir(tree + "/dist")))
	defer feed.Close()
	token := run(t, "", dir+"/hearthgate", "token", "create", "--name", "test", "--data", dir+"/data/server")
	background(t, append(append([]string{"env"}, supervise(t, map[string]any{"update_feed": feed.URL})...), dir+"/hearthgate", "addon", "--data", dir+"/data")...)
	mcptest.Until(t, "it has updated itself", func() bool { return servedVersion(t, token) == "90.0.0" })
}
