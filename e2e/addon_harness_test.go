//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/addon/channel/feedtest"
	"hearthgate/e2e/container"
	"hearthgate/e2e/realhome"
	"hearthgate/pkg/buildinfo"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/mcpclient"
	"hearthgate/pkg/settings/pagetest"
	"hearthgate/supervisor/supervisortest"
)

const updateEntity = "update.hearthgate_server"

// The image bundles build A. Build B is the same code under a later version.
var (
	versionA = buildinfo.Version
	buildB   = sync.OnceValues(func() ([]byte, error) {
		path := filepath.Join(filepath.Dir(binary), "hearthgate-b")
		if err := realhome.BuildHearthgate(context.Background(), path, "-X hearthgate/pkg/buildinfo.Version="+versionB); err != nil {
			return nil, err
		}
		return os.ReadFile(path)
	})
)

const versionB = "90.10.0"

// addOn is an installed add-on, with the owner's browser.
type addOn struct {
	*container.Container
	owner *pagetest.Browser
	// url and token are what the Connect page gave.
	url, token string
}

func newAddOn(ctx context.Context, dir string, options object) (*addOn, error) {
	if os.Geteuid() != 0 {
		return nil, errors.New("the add-on's tests need root, to give the server a user of its own")
	}
	var config struct{ Version string }
	var me struct{ ID string }
	if err := errors.Join(core.Get(ctx, "/api/config", &config), core.Command(ctx, object{"type": "auth/current_user"}, &me)); err != nil {
		return nil, err
	}
	supervisor, err := supervisortest.New("../config.yaml", core.URL, core.Token, config.Version)
	if err != nil {
		return nil, err
	}
	c, err := container.New(ctx, dir, "../rootfs", binary, supervisor)
	if err != nil {
		return nil, err
	}
	a := &addOn{Container: c}
	a.owner = a.browserOf(me.ID)
	return a, supervisor.SaveOptions(options)
}

func (a *addOn) browserOf(user string) *pagetest.Browser {
	return pagetest.New(a.PagesURL, &http.Cookie{Name: supervisortest.SessionCookie, Value: user, Path: "/"}) //nolint:gosec // a request's cookie has no attributes
}

// connect does what a new owner does: opens the page, copies the code from the log, and makes a token.
func (a *addOn) connect(ctx context.Context) (err error) {
	for deadline := time.Now().Add(time.Minute); pagetest.CodeIn(a.Log()) == ""; time.Sleep(50 * time.Millisecond) {
		if page := a.owner.Get(ctx, ""); time.Now().After(deadline) {
			return fmt.Errorf("the page never asked for a code: %s\n%s", page.HTML, tail(a.Log()))
		}
	}
	a.owner.Post(ctx, "verify", "code", pagetest.CodeIn(a.Log()))
	a.url, a.token, err = a.owner.CreateToken(ctx, "rights", "edit")
	return err
}

// startAsAddOn makes the add-on the shared server.
func startAsAddOn(ctx context.Context, dir string) (*hearthgate, error) {
	a, err := newAddOn(ctx, dir, object{"log_level": "debug", "rate_limit": 0})
	if err != nil {
		return nil, err
	}
	h := &hearthgate{data: a.Data(), log: a.Log, stop: func() { _ = a.Remove() }}
	if err := errors.Join(a.Start(ctx), a.connect(ctx)); err != nil {
		h.stop()
		return nil, err
	}
	h.url, h.owner = a.url, a.owner
	h.newToken = func(ctx context.Context, name string, readOnly bool, listing grant.Listing) (string, error) {
		_, token, err := a.owner.CreateToken(ctx, "name", name, "rights", map[bool]string{true: "read", false: "edit"}[readOnly],
			"full", map[grant.Listing]string{grant.Full: "on"}[listing])
		return token, err
	}
	if h.token, err = h.newToken(ctx, "e2e", false, grant.Compact); err != nil {
		h.stop()
		return nil, err
	}
	return h, h.answerAtOnce(ctx)
}

// installAddOn installs an add-on for one test, and does not start it. At the
// end it checks that the add-on kept to its role and kept its tokens to itself.
func installAddOn(t *testing.T, options object) *addOn {
	t.Helper()
	a, err := newAddOn(t.Context(), t.TempDir(), options)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, a.Remove())
		a.Supervisor.Close()
		assert.Empty(t, a.Supervisor.Refused())
		for _, token := range a.Tokens {
			assert.NotContains(t, a.Log(), token)
			assert.Empty(t, filesHolding(t, a.Data(), token))
		}
		if t.Failed() {
			t.Log(tail(a.Log()))
		}
	})
	return a
}

// runningAddOn starts an add-on that follows a feed by hand, and connects a client.
func runningAddOn(t *testing.T, prepare ...func(*addOn)) (*addOn, *feedtest.Feed) {
	t.Helper()
	feed := feedtest.New(t)
	// Clients that call without pause would soon meet the rate limit.
	a := installAddOn(t, object{"update_feed": feed.Feed, "update_key": feed.Key, "auto_update": false, "rate_limit": 0})
	for _, step := range prepare {
		step(a)
	}
	require.NoError(t, a.Start(t.Context()))
	require.NoError(t, a.connect(t.Context()))
	a.serves(t, versionA)
	return a, feed
}

// spoilDatabase keeps every build from starting, until mend is called.
func (a *addOn) spoilDatabase(t *testing.T) (mend func()) {
	t.Helper()
	path := filepath.Join(a.Data(), "server", "hearthgate.db")
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte("this is not a database, and is long enough to show it"), 0o600))
	return func() { require.NoError(t, os.Remove(path)) }
}

func (a *addOn) restart(t *testing.T) {
	t.Helper()
	require.NoError(t, a.Stop())
	require.NoError(t, a.Start(t.Context()))
}

// ask makes one call on a new session, and gives the server's version.
func (a *addOn) ask(ctx context.Context) (string, error) {
	client, err := mcpclient.Connect(ctx, a.url, a.token)
	if err != nil {
		return "", err
	}
	defer client.Close()
	return versionFrom(ctx, client)
}

func versionFrom(ctx context.Context, client *mcpclient.Client) (string, error) {
	text, failed, err := client.Call(ctx, "get_home_overview", []byte("{}"))
	if err == nil && (failed || gjson.Get(text, "stale").Exists()) {
		err = errors.New(text)
	}
	return gjson.Get(text, "hearthgate_version").Str, err
}

// serves waits until the first token reads the real home from that version, and the installer is at rest.
func (a *addOn) serves(t *testing.T, version string) {
	t.Helper()
	eventually(t, "version "+version+" serves", func() bool {
		running, err := a.ask(t.Context())
		page := a.owner.Get(t.Context(), "updates")
		return err == nil && running == version && page.Find(`id="running">([^<]+)`) == version && page.Find(`(role="status")`) == ""
	})
}

// offered presses "Check now", and waits until the update entity offers version B.
func (a *addOn) offersB(t *testing.T) {
	t.Helper()
	a.owner.Post(t.Context(), "updates", "op", "check")
	eventually(t, "the entity offers it", func() bool {
		return entityIs(t, "on") && attributeOf(t, updateEntity, "latest_version").Str == versionB && !attributeOf(t, updateEntity, "in_progress").Bool()
	})
}

func entityIs(t *testing.T, state string) bool {
	t.Helper()
	return coreGet(t, "/api/states").Get(`#(entity_id=="`+updateEntity+`").state`).Str == state
}

func notification(t *testing.T, id string) string {
	t.Helper()
	found := coreCommand(t, object{"type": "persistent_notification/get"}).Get(`#(notification_id=="` + id + `")`)
	return found.Get("title").Str + found.Get("message").Str
}

func binaryB(t *testing.T) []byte {
	t.Helper()
	content, err := buildB()
	require.NoError(t, err)
	return content
}
