package server_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/server"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/settings/pagetest"
	"hearthgate/pkg/simhome"
	"hearthgate/pkg/store"
)

// Each directory in testdata/stored is the data of a release, with the secrets that open it. Add to them, and never change one.

func openCopy(t *testing.T, fixture string) (dir string, db *sql.DB) {
	t.Helper()
	dir = t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(fixture)))
	db, err := store.Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return dir, db
}

func TestNoMigrationLosesOrChangesARow(t *testing.T) {
	fixtures, err := filepath.Glob("testdata/stored/*")
	require.NoError(t, err)
	require.NotEmpty(t, fixtures)
	for _, fixture := range fixtures {
		_, db := openCopy(t, fixture)
		db.SetMaxOpenConns(1)
		var tables string
		_, err := db.ExecContext(t.Context(), `ATTACH ? AS old`, "file:"+filepath.ToSlash(filepath.Join(fixture, store.FileName))+"?immutable=1")
		require.NoError(t, err)
		require.NoError(t, db.QueryRowContext(t.Context(), `SELECT group_concat(name) FROM old.sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'`).Scan(&tables))
		for table := range strings.SplitSeq(tables, ",") {
			var columns string
			var lost int
			require.NoError(t, db.QueryRowContext(t.Context(), `SELECT group_concat('"' || name || '"') FROM pragma_table_info(?, 'old')`, table).Scan(&columns))
			require.NoError(t, db.QueryRowContext(t.Context(), fmt.Sprintf(`SELECT count(*) FROM (SELECT %s FROM old.%s EXCEPT SELECT %[1]s FROM main.%[2]s)`, columns, table)).Scan(&lost))
			assert.Zero(t, lost, "%s in %s", table, fixture)
		}
	}
}

// serveStored serves a fixture as if it had just been written, so that nothing in it has expired.
func serveStored(t *testing.T, name string) (*servertest.Rig, func(key string) string) {
	t.Helper()
	dir, db := openCopy(t, "testdata/stored/"+name)
	secrets, err := os.ReadFile(filepath.Join(dir, "secrets.json"))
	require.NoError(t, err)
	age := int64(time.Since(gjson.GetBytes(secrets, "written").Time()).Seconds())
	for _, change := range []string{"oauth_tokens SET expires_at = expires_at + ?", "changes SET at_ms = at_ms + ? * 1000", "journal SET at_ms = at_ms + ? * 1000"} {
		_, err := db.ExecContext(t.Context(), "UPDATE "+change, age) //nolint:gosec // the texts are those above
		require.NoError(t, err)
	}
	rig := servertest.Start(t, simhome.New(0), servertest.Setup{Options: func(o *server.Options) { o.DataDir = dir }})
	secret := func(key string) string { return gjson.GetBytes(secrets, key).Str }

	mcptest.Connect(t, rig.URL, secret("token")).Done("turn_on", `{"entity_id":"light.hall"}`)
	limited := mcptest.Connect(t, rig.URL, secret("limited"))
	limited.Fails("turn_on", `{"entity_id":"light.hall"}`, fault.Forbidden)
	limited.Fails("get_state", `{"entity_id":"light.hall"}`, fault.NotFound)
	assert.Equal(t, "Kitchen tablet", limited.OK("get_access", `{}`).Get("client").Str)
	_, err = rig.Server.Tokens.Verify(t.Context(), secret("revoked"))
	assert.ErrorIs(t, err, auth.ErrRevoked)
	assert.Equal(t, http.StatusOK, send(t, rig, http.MethodPost, secret("secret_path"), strings.NewReader(turnOn), headers{"Authorization": ""}).status)
	return rig, secret
}

func TestTheDataOfSchema4StillWorks(t *testing.T) { serveStored(t, "schema-4") }

func TestTheDataOfSchema8StillWorks(t *testing.T) {
	rig, secret := serveStored(t, "schema-8")
	signedIn, err := rig.Server.Tokens.VerifyBearer(t.Context(), secret("access"), secret("resource"))
	require.NoError(t, err)
	assert.True(t, signedIn.Has(grant.Read))
	matches, err := rig.Server.Passphrase.Matches(t.Context(), secret("passphrase"))
	require.NoError(t, err)
	assert.True(t, matches)
	rules := rig.Server.Guard.Rules()
	assert.Equal(t, []int{1, 1}, []int{len(rules.Hidden), len(rules.Sensitive)})
	assert.Equal(t, "connected", rig.OK("get_solaredge_connection_status", `{}`).Get("state").Str)
	assert.Len(t, rig.OK("list_sprinkler_zones", `{}`).Get("zones").Array(), 3)
	assert.EqualValues(t, 90, rig.OK("get_sprinkler_schedule", `{}`).Get("zones.0.runtime_seconds").Int())
	assert.True(t, rig.OK("get_capability_sync_status", `{}`).Get("acknowledged_at").Exists())

	link, err := rig.Server.PagePath()
	require.NoError(t, err)
	owner := pagetest.New(rig.PagesURL + "/")
	owner.Get(t.Context(), strings.TrimPrefix(link, "/"))
	for page, want := range map[string]string{
		"change?id=1": "input_boolean.motion", "activity": "run_sprinkler_sequence_exact", "diagnostics": "127.9.8.0/24", "energy": `name="headroom_seconds"[^>]*value="7"`,
	} {
		assert.Regexp(t, want, owner.Get(t.Context(), page).HTML, page)
	}
}
