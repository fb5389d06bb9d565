//go:build e2e

package e2e

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/grant"
	"hearthgate/pkg/relay"
)

// The suite's other scenarios call its own fixture tools, prompts or resources, or test extensions.
var scenarios = map[string]string{
	"2025-11-25": "server-initialize logging-set-level ping tools-list resources-list prompts-list dns-rebinding-protection",
	"2026-07-28": "server-stateless tools-list resources-list prompts-list dns-rebinding-protection caching http-header-validation " +
		"sep-2164-resource-not-found server-sse-multiple-streams",
}

func TestMCPConformance(t *testing.T) {
	// The suite cannot send a token, so a proxy adds one and changes nothing else.
	target, err := url.Parse(strings.TrimSuffix(gate.url, "/mcp"))
	require.NoError(t, err)
	token := tokenWith(t, false, grant.Full)
	proxy := httptest.NewServer(relay.Whole(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+token)
	}}))
	defer proxy.Close()

	for revision, names := range scenarios {
		for scenario := range strings.FieldsSeq(names) {
			t.Run(revision+"/"+scenario, func(t *testing.T) {
				dir := t.TempDir()
				// Its exit status counts checks that it could not make as failures, so its report is read instead.
				output, _ := exec.CommandContext(t.Context(), filepath.Join(nodeModules(t), ".bin", "conformance"), "server",
					"--url", proxy.URL+"/mcp", "--scenario", scenario, "--spec-version", revision, "--output-dir", dir).CombinedOutput()
				reports, err := filepath.Glob(filepath.Join(dir, "*", "checks.json"))
				require.NoError(t, err)
				require.Len(t, reports, 1, "%s", output)
				report, err := os.ReadFile(reports[0])
				require.NoError(t, err)

				assert.NotEmpty(t, gjson.GetBytes(report, `#(status=="SUCCESS")#`).Array(), "%s", output)
				for _, failure := range gjson.GetBytes(report, `#(status=="FAILURE")#`).Array() {
					assert.Contains(t, failure.Get("errorMessage").Str, "Not testable: server does not list the diagnostic tool", failure.Get("id").Str)
				}
			})
		}
	}
}
