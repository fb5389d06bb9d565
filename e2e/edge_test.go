//go:build e2e

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/auth/oauth/oauthtest"
	"hearthgate/pkg/edge"
)

const originSecret = "planted-origin-secret"

// behindAnEdge starts a server with a public URL and an origin secret, in a home that has an external address.
func behindAnEdge(t *testing.T, publicURL string) *hearthgate {
	t.Helper()
	setExternal := func(address any) { coreCommand(t, object{"type": "config/core/update", "external_url": address}) }
	setExternal(core.URL)
	t.Cleanup(func() { setExternal(nil) })
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "secret"), []byte(originSecret+"\n"), 0o600))
	return startOwn(t, dir, "--public-url", publicURL, "--trusted-proxies", "127.0.0.1", "--origin-secret-file", filepath.Join(dir, "secret"))
}

func deployed(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../deploy", name))
	require.NoError(t, err)
	return string(text)
}

// requireOnlyOurPaths holds of both edges.
func requireOnlyOurPaths(t *testing.T, agent *oauthtest.Agent, root string) {
	t.Helper()
	for _, path := range []string{"/mcp/hgu_secret", "/connect", "/.well-known/other", "/oauth/../mcp/hgu_secret"} {
		answer := agent.Get(root + path)
		assert.Equal(t, http.StatusNotFound, answer.Status, path)
		assert.Empty(t, answer.Header.Get("X-Content-Type-Options"), "%s reached Hearthgate", path)
	}
	for _, path := range []string{"/healthz", "/oauth/app.css", "/.well-known/jwks.json", "/token/.well-known/openid-configuration", "/.well-known/oauth-protected-resource/mcp"} {
		assert.Equal(t, http.StatusOK, agent.Get(root+path).Status, path)
	}
}

func TestAClientSignsInThroughCaddyWithTLS(t *testing.T) {
	domain, home := "localhost:"+freePort(t), t.TempDir()
	public := "https://" + domain
	h := behindAnEdge(t, public+"/mcp")
	// For localhost Caddy is its own authority. These keep it from touching this machine's trust or other ports.
	options := "{\n\tadmin off\n\tskip_install_trust\n\tauto_https disable_redirects\n\tdefault_bind 127.0.0.1\n}\n"
	require.NoError(t, os.WriteFile(filepath.Join(home, "Caddyfile"), []byte(options+deployed(t, "Caddyfile")), 0o600))
	caddy := launch(t, home, []string{
		"XDG_DATA_HOME=" + home, "HEARTHGATE_DOMAIN=" + domain, "HEARTHGATE_UPSTREAM=" + rootOf(h), "HEARTHGATE_ORIGIN_SECRET=" + originSecret,
	}, "caddy", "run")
	eventually(t, "Caddy has its certificate", func() bool { return strings.Contains(caddy.said(), "certificate obtained successfully") })
	authority := filepath.Join(home, "caddy/pki/authorities/local/root.crt")
	pem, err := os.ReadFile(authority)
	require.NoError(t, err)
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(pem))
	browser := oauthtest.NewAgent(t)
	browser.HTTP.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}

	tokenFile := filepath.Join(home, "token")
	require.NoError(t, os.WriteFile(tokenFile, []byte(h.token), 0o600))
	doctor := func(environment ...string) (string, error) {
		command := exec.CommandContext(t.Context(), binary, "doctor", "--url", public+"/mcp", "--token-file", tokenFile, "--data", h.data)
		command.Env = environment
		output, err := command.CombinedOutput()
		return string(output), err
	}
	var report string
	eventually(t, "the doctor finds every advertised address public and served", func() bool {
		report, err = doctor("SSL_CERT_FILE=" + authority)
		return err == nil
	})
	assert.Regexp(t, `(?s)signs in with Home Assistant.*commit \w+(-dirty)?; \d+ tools.*ok    The home can be read`, report)
	report, err = doctor()
	require.Error(t, err)
	assert.Contains(t, report, "FAIL  The certificate is trusted")

	throughMCPRemote(t, public+"/mcp", browser, "NODE_EXTRA_CA_CERTS="+authority)
	requireOnlyOurPaths(t, browser, public)

	// The LAN works beside it, as an issuer of its own, and is no way around the secret.
	lan := registered(t, h)
	callback := consentTo(t, lan.Agent, lan.Request())
	assert.Equal(t, rootOf(h), callback.Query().Get("iss"))
	token := lan.Exchange(callback).JSON("access_token").Str
	assert.Equal(t, http.StatusOK, lan.Call(token, "get_access", `{}`).Status)
	assert.Equal(t, http.StatusUnauthorized, browser.Do(http.MethodPost, public+"/mcp", "application/json", "{}", "Authorization", "Bearer "+token).Status)
	lan.Header.Set("X-Forwarded-For", "192.168.1.9")
	assert.Equal(t, "origin_secret_required", lan.Call(token, "get_access", `{}`).JSON("error").Str)
	eventually(t, "the doctor lists that refusal", func() bool {
		report, _ = doctor()
		return strings.Contains(report, "must carry the origin secret")
	})
	assert.NotContains(t, h.log()+report, originSecret)
}

// startWorker runs deploy/worker in workerd, which may reach only this machine.
func startWorker(t *testing.T, port string, variables map[string]string) (root string) {
	t.Helper()
	dir, bindings := t.TempDir(), ""
	for name, value := range variables {
		bindings += fmt.Sprintf("(name = %q, text = %q),", name, value)
	}
	config := fmt.Sprintf(`using Workerd = import "/workerd/workerd.capnp";
		const config :Workerd.Config = (
			services = [
				(name = "main", worker = (modules = [(name = "worker.js", esModule = embed "worker.js")], compatibilityDate = "2026-01-01", bindings = [%s])),
				(name = "internet", network = (allow = ["127.0.0.1/32"])),
			],
			sockets = [(name = "http", address = "127.0.0.1:%s", http = (), service = "main")],
		);`, bindings, port)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "workerd.capnp"), []byte(config), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "worker.js"), []byte(deployed(t, "worker/worker.js")), 0o600))
	launch(t, dir, nil, nodeProgram(t, "workerd"), "serve", "workerd.capnp")
	eventually(t, "workerd listens", func() bool { return accepts(t, "127.0.0.1:"+port) })
	return "http://localhost:" + port
}

func TestAClientSignsInThroughTheWorker(t *testing.T) {
	port := freePort(t)
	h := behindAnEdge(t, "http://localhost:"+port)
	c := oauthtest.NewClient(t, startWorker(t, port, map[string]string{"ORIGIN_URL": rootOf(h), "ORIGIN_SECRET": originSecret}))
	assert.Contains(t, c.Get(c.Root+"/mcp").Header.Get("WWW-Authenticate"), `resource_metadata="`+c.Root+"/")
	c.Register("")
	callback := consentTo(t, c.Agent, c.Request("resource", c.Root+"/mcp"))
	assert.Equal(t, c.Root, callback.Query().Get("iss"))
	assert.Equal(t, "Test Home", c.Call(c.Exchange(callback).JSON("access_token").Str, "get_home_overview", `{}`).JSON(oauthtest.Result+".name").Str)
	requireOnlyOurPaths(t, c.Agent, c.Root)
}

func TestTheWorkerCapsBodiesAndLetsNobodyPoseAsAProxy(t *testing.T) {
	arrived := make(chan *http.Request, 10)
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.ContentLength, _ = io.Copy(io.Discard, r.Body)
		arrived <- r
		http.Redirect(w, r, "/mcp", http.StatusSeeOther)
	}))
	defer origin.Close()
	root, agent := startWorker(t, freePort(t), map[string]string{"ORIGIN_URL": origin.URL, "ORIGIN_SECRET": originSecret}), oauthtest.NewAgent(t)

	answer := agent.Do(http.MethodPost, root+"/mcp?a=1", "application/json", strings.Repeat("x", 1<<20),
		"Cf-Connecting-Ip", "203.0.113.9", "X-Forwarded-For", "192.168.1.9", "X-Forwarded-Host", "pi.local", edge.SecretHeader, "mine", "Mcp-Method", "ping")
	assert.Equal(t, http.StatusSeeOther, answer.Status)
	r := <-arrived
	assert.Equal(t, []any{"/mcp?a=1", int64(1 << 20), "203.0.113.9", strings.TrimPrefix(root, "http://"), originSecret, "ping"},
		[]any{r.RequestURI, r.ContentLength, r.Header.Get("X-Forwarded-For"), r.Header.Get("X-Forwarded-Host"), r.Header.Get(edge.SecretHeader), r.Header.Get("Mcp-Method")})

	// With no declared length, only counting can stop it.
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, root+"/mcp", io.MultiReader(strings.NewReader(strings.Repeat("x", 1<<20+1))))
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, http.StatusRequestEntityTooLarge, response.StatusCode)
	assert.Equal(t, http.StatusServiceUnavailable, agent.Get(startWorker(t, freePort(t), map[string]string{"ORIGIN_URL": origin.URL})+"/mcp").Status)
	assert.Empty(t, arrived)
}
