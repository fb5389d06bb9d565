//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/settings/pagetest"
	"hearthgate/supervisor/supervisortest"
)

func filesHolding(t *testing.T, dir, secret string) (paths []string) {
	t.Helper()
	require.NoError(t, filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(secret)) {
				paths = append(paths, path)
			}
		}
		return err
	}))
	return paths
}

func statusOf(t *testing.T, address string, header http.Header) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	request.Close, request.Header, request.Host = true, header, header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestAddOnNeedsNoConfiguration(t *testing.T) {
	a := installAddOn(t, nil)
	require.NoError(t, a.Start(t.Context()))
	require.NoError(t, a.connect(t.Context()))
	assert.Equal(t, a.URL+"/mcp", a.url, "the address comes from the Supervisor")
	coreCall(t, "light.turn_off", "light.office_desk")
	mcptest.Connect(t, a.url, a.token).Done("turn_on", deskLamp)
	assert.Equal(t, "on", stateOf(t, "light.office_desk"))

	a.serves(t, versionA)
	assert.Contains(t, a.owner.Get(t.Context(), "updates").Text(), "No update feed is set")
	eventually(t, "the entity is up to date", func() bool { return entityIs(t, "off") })
	assert.Equal(t, versionA, attributeOf(t, updateEntity, "installed_version").Str)
	eventually(t, "the owner is welcomed", func() bool {
		return strings.Contains(notification(t, "hearthgate_welcome"), "(/app/"+supervisortest.Slug+")")
	})

	// A proxy add-on comes by our host name. Only the token is missing.
	assert.Equal(t, http.StatusUnauthorized, statusOf(t, a.url, http.Header{"Host": {"0a1b2c3d-hearthgate:9584"}}))
	assert.Equal(t, http.StatusForbidden, statusOf(t, a.url, http.Header{"Host": {"elsewhere.example"}}))

	// A stop frees the port, and a start forgets nothing and repeats nothing.
	coreCommand(t, object{"type": "call_service", "domain": "persistent_notification", "service": "dismiss_all"})
	require.NoError(t, a.Stop())
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", strings.TrimPrefix(a.URL, "http://"))
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	require.NoError(t, a.Supervisor.SaveOptions(object{"read_only": true}))
	require.NoError(t, a.Start(t.Context()))
	a.serves(t, versionA)
	mcptest.Connect(t, a.url, a.token).Fails("turn_off", deskLamp, fault.Forbidden, "read-only")
	assert.Empty(t, notification(t, "hearthgate_welcome"))
	assert.Len(t, coreGet(t, "/api/config/config_entries/entry?domain=template").Array(), 1)
}

func TestAddOnKeepsTheSupervisorsTokenFromTheServer(t *testing.T) {
	a, _ := runningAddOn(t)
	token := a.Tokens[0]
	proc := func(pid int, name string) string {
		content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
		require.NoError(t, err)
		return string(content)
	}
	require.Contains(t, proc(a.Manager(), "environ"), token)
	assert.Empty(t, proc(a.Server(), "environ"))
	assert.Equal(t, "/opt/hearthgate/hearthgate\x00serve\x00--managed\x00", proc(a.Server(), "cmdline"))
	for _, line := range []string{`Uid:(\t9584){4}`, `Gid:(\t9584){4}`, `Groups:\s*\n`, `NoNewPrivs:\t1`, `CapEff:\t0+\n`} {
		assert.Regexp(t, line, proc(a.Server(), "status"))
	}

	// Only s6-overlay's own copy holds it, and the server's user can read neither that nor the manager.
	assert.Equal(t, []string{a.Root() + "/run/s6/container_environment/SUPERVISOR_TOKEN"},
		append(filesHolding(t, a.Root()+"/run", token), filesHolding(t, a.Root()+"/tmp", token)...))
	asServer := func(script string) string {
		output, _ := exec.CommandContext(t.Context(), "chroot", "--userspec=9584:9584", "--groups=", a.Root(), "sh", "-c", script).CombinedOutput()
		return string(output)
	}
	assert.Contains(t, asServer("ls /data/server"), "hearthgate.db")
	assert.NotContains(t, asServer(fmt.Sprintf("grep -rhas %s /run /tmp /data /etc /opt /proc/%d/environ; cat /run/s6/container_environment/SUPERVISOR_TOKEN", token[:12], a.Manager())), token)
	assert.Contains(t, asServer("touch /data/manager.json /data/planted"), "Permission denied")
	assert.NoFileExists(t, filepath.Join(a.Data(), "planted"))
}

func TestAddOnPagesAreOnlyForAdministratorsThroughIngress(t *testing.T) {
	a, _ := runningAddOn(t)
	newUser := func(group string) string {
		id := coreCommand(t, object{"type": "config/auth/create", "name": group, "group_ids": []string{group}}).Get("user.id").Str
		t.Cleanup(func() { coreCommand(t, object{"type": "config/auth/delete", "user_id": id}) })
		return id
	}
	admin := newUser("system-admin")
	system := coreCommand(t, object{"type": "config/auth/list"}).Get("#(system_generated==true).id").Str
	require.NotEmpty(t, system)
	for _, stranger := range []string{newUser("system-users"), system, "nobody"} {
		for _, page := range []string{"connect", "updates", "status", "recover"} {
			assert.Equal(t, http.StatusForbidden, a.browserOf(stranger).Get(t.Context(), page).Status, page)
		}
	}

	// Another administrator gets in, but gives their own proof, and loses the page when deactivated.
	other := a.browserOf(admin)
	assert.Equal(t, http.StatusOK, other.Get(t.Context(), "updates").Status)
	assert.Contains(t, other.Get(t.Context(), "overview").Text(), "Hearthgate is working")
	for _, page := range []string{"connect", "approvals", "activity", "activity.csv", "rules", "find?q=lamp", "sight", "client", "change?id=1"} {
		assert.Contains(t, other.Get(t.Context(), page).Text(), "Confirm that it is you", page)
	}
	for _, form := range []string{"approvals", "rules", "trust", "cards", "hosts", "client", "secret_url", "passphrase", "code", "phones", "undo", "uninstall"} {
		assert.Contains(t, other.Post(t.Context(), form).Text(), "Confirm that it is you", form)
	}
	_, _, err := other.CreateToken(t.Context())
	require.ErrorContains(t, err, "403")
	assert.Equal(t, http.StatusForbidden, other.Post(t.Context(), "channel", "channel", "dev").Status)
	other.FormToken = a.owner.FormToken
	assert.Equal(t, http.StatusForbidden, other.Post(t.Context(), "updates", "op", "check").Status)
	assert.Equal(t, "stable", a.Supervisor.Options()["channel"])

	other.Get(t.Context(), "updates")
	other.Post(t.Context(), "revoke_all", "sure", "on")
	_, err = a.ask(t.Context())
	require.ErrorContains(t, err, "revoked", "shutting clients out needs no second proof")

	claim := http.Header{"X-Remote-User-Id": {admin}, "Hearthgate-User": {admin}}
	assert.Equal(t, http.StatusForbidden, statusOf(t, "http://"+a.Ingress+"/updates", claim), "another add-on")
	for _, path := range []string{"/overview", "/updates", "/connect", "/activity.csv", "/sign_in", "/_ready"} {
		assert.Equal(t, http.StatusNotFound, statusOf(t, a.URL+path, claim), "the clients' port")
	}
	coreCommand(t, object{"type": "config/auth/update", "user_id": admin, "is_active": false})
	assert.Equal(t, http.StatusForbidden, other.Get(t.Context(), "updates").Status)
}

func TestAddOnRefusesAnOldCoreAndRecovers(t *testing.T) {
	a, _ := runningAddOn(t)
	a.Supervisor.SetCoreVersion("2026.5.4")
	a.restart(t)
	eventually(t, "the owner is told", func() bool {
		return strings.Contains(notification(t, "hearthgate_failure"), "2026.6.0 or later, and this is 2026.5.4")
	})
	assert.Zero(t, a.Server())
	assert.Equal(t, http.StatusServiceUnavailable, statusOf(t, a.url, http.Header{}), "the manager answers for the server")
	assert.Equal(t, http.StatusForbidden, a.browserOf("nobody").Get(t.Context(), "").Status)
	assert.Contains(t, a.owner.Get(t.Context(), "").Text(), "Update Home Assistant")

	a.Supervisor.SetCoreVersion("landingpage")
	a.owner.Post(t.Context(), "recover", "op", "retry")
	eventually(t, "the reason changes", func() bool { return strings.Contains(a.owner.Get(t.Context(), "").Text(), `"landingpage"`) })

	a.Supervisor.SetCoreVersion("2027.1.0b2")
	a.owner.Post(t.Context(), "recover", "op", "retry")
	a.serves(t, versionA)
	eventually(t, "the notification clears", func() bool { return notification(t, "hearthgate_failure") == "" })
}

func TestAddOnReportsWhyTheServerWillNotStart(t *testing.T) {
	a := installAddOn(t, object{"public_url": "https://home.example.com/path", "allowed_hosts": []any{"*.example.com", "nas"}})
	mend := a.spoilDatabase(t)
	require.NoError(t, a.Start(t.Context()))
	eventually(t, "the page gives the server's own reason", func() bool { return strings.Contains(a.owner.Get(t.Context(), "").Text(), "not a database") })
	mend()
	a.owner.Post(t.Context(), "recover", "op", "retry")
	require.NoError(t, a.connect(t.Context()))

	// An unusable option costs only itself.
	assert.Regexp(t, `(?s)is being ignored.*cannot have a path.*not a host name`, a.owner.Get(t.Context(), "connect").Text())
	assert.Equal(t, http.StatusUnauthorized, statusOf(t, a.url, http.Header{"Host": {"nas"}}))
	assert.Equal(t, http.StatusForbidden, statusOf(t, a.url, http.Header{"Host": {"home.example.com"}}))
}

func TestAddOnRestartsWhateverIsKilled(t *testing.T) {
	a, _ := runningAddOn(t)
	for _, process := range []func() int{a.Server, a.Manager} {
		pid, server := process(), a.Server()
		require.NotZero(t, pid)
		require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
		eventually(t, "a new server runs", func() bool { return a.Server() != 0 && a.Server() != server })
		a.serves(t, versionA)
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", server))
		assert.NotRegexp(t, `State:\t[^Z]`, string(status), "the old server is gone")
	}
	eventually(t, "no failure is left showing", func() bool { return notification(t, "hearthgate_failure") == "" })
}

func TestAddOnCleansUpAndUninstalls(t *testing.T) {
	a, _ := runningAddOn(t)
	eventually(t, "the entity exists", func() bool { return entityIs(t, "off") })
	assert.Equal(t, http.StatusUnprocessableEntity, a.owner.Post(t.Context(), "uninstall").Status)
	a.serves(t, versionA)

	for range 2 {
		assert.Contains(t, a.owner.Post(t.Context(), "uninstall", "sure", "on").Text(), "All is cleaned up")
		eventually(t, "the Supervisor is asked", a.Supervisor.Uninstalled)
		_, err := a.ask(t.Context())
		require.ErrorContains(t, err, "revoked")
		assert.NotContains(t, coreGet(t, "/api/states").Get("#.entity_id").Raw, "hearthgate")
		assert.NotContains(t, coreCommand(t, object{"type": "config/entity_registry/list"}).Get("#.entity_id").Raw, "hearthgate")
		assert.Empty(t, coreGet(t, "/api/config/config_entries/entry?domain=template").Array())
		assert.NotContains(t, coreCommand(t, object{"type": "persistent_notification/get"}).Raw, "hearthgate")

		// The browser's proof went too.
		used := pagetest.CodeIn(a.Log())
		a.owner.Get(t.Context(), "connect")
		eventually(t, "there is a new code", func() bool { return pagetest.CodeIn(a.Log()) != used })
		a.owner.Post(t.Context(), "verify", "code", pagetest.CodeIn(a.Log()))
	}
}
