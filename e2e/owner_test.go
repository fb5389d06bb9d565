//go:build e2e

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/e2e/realhome"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/mcpclient/mcptest"
)

// These helpers do what the owner does: on a phone, on Hearthgate's pages, and in Home Assistant's files.

// phone stands in for the Companion app.
type phone struct {
	webhook, device string
	// pushes has what the phone would show. withdrawn has the tags that it was told to clear.
	pushes    chan gjson.Result
	withdrawn chan string
}

// registerPhone registers as the app does, for the user whose token home holds, until the test ends.
func registerPhone(t *testing.T, home *realhome.Home, name string) *phone {
	t.Helper()
	p := &phone{pushes: make(chan gjson.Result, 200), withdrawn: make(chan string, 200)}
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		if push := gjson.ParseBytes(body); push.Get("message").Str == "clear_notification" {
			p.withdrawn <- push.Get("data.tag").Str
		} else {
			p.pushes <- push
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusCreated)
		_, _ = io.WriteString(w, "{}")
	}))
	t.Cleanup(relay.Close)

	services := func() int { return len(coreCommand(t, object{"type": "get_services"}).Get("notify").Map()) }
	before := services()
	var registered json.RawMessage
	require.NoError(t, home.Post(t.Context(), "/api/mobile_app/registrations", object{
		"device_id": t.Name() + name, "device_name": name, "app_id": "test", "app_name": "Test", "app_version": "1",
		"manufacturer": "Test Works", "model": "Phone", "os_name": "Android", "os_version": "16", "supports_encryption": false,
		"app_data": object{"push_token": "push", "push_url": relay.URL},
	}, &registered))
	p.webhook = gjson.GetBytes(registered, "webhook_id").Str
	eventually(t, name+" can be notified", func() bool { return services() > before })
	p.device = coreCommand(t, object{"type": "config/device_registry/list"}).Get(`#(name=="` + name + `").id`).Str
	entry := coreCommand(t, object{"type": "config_entries/get", "domain": "mobile_app"}).Get(`#(title=="` + name + `").entry_id`).Str
	t.Cleanup(func() {
		require.NoError(t, core.Delete(lasting(t), "/api/config/config_entries/entry/"+entry))
		letHearthgateCatchUp(t)
	})
	return p
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(30 * time.Second):
		require.FailNow(t, "nothing reached the phone")
	}
	return value
}

// The buttons of a request for approval.
const (
	approveButton = "data.actions.0.action"
	denyButton    = "data.actions.1.action"
)

// press answers as the app does: to its webhook, with no token.
func (p *phone) press(t *testing.T, action string) {
	t.Helper()
	event := object{"event_type": "mobile_app_notification_action", "event_data": object{"action": action}}
	require.NoError(t, (&realhome.Home{URL: core.URL}).Post(t.Context(), "/api/webhook/"+p.webhook, object{"type": "fire_event", "data": event}, nil))
	letHearthgateCatchUp(t)
}

// newClient connects a client of the test's own, whose requests end with the test.
func newClient(t *testing.T) *mcptest.Client {
	t.Helper()
	client := gate.connectAs(t, tokenWith(t, false, grant.Full))
	t.Cleanup(func() {
		for _, id := range regexp.MustCompile(`name="id" value="(\w+)"`).FindAllStringSubmatch(gate.owner.Get(lasting(t), "approvals").HTML, -1) {
			gate.owner.Post(lasting(t), "approvals", "id", id[1], "answer", "deny")
		}
	})
	return client
}

// submit sends a form of the owner's pages, which must be accepted.
func submit(t *testing.T, page string, fields ...string) {
	t.Helper()
	answer := gate.owner.Post(lasting(t), page, fields...)
	require.Equal(t, http.StatusOK, answer.Status, answer.Find(`class="fault"[^>]*>([^<]+)`))
}

// addRule hides or marks an entity until the test ends.
func addRule(t *testing.T, op, entity string) {
	t.Helper()
	submit(t, "rules", "op", op, "name", entity)
	key := gate.owner.Get(t.Context(), "rules").Find(`value="([^"]+)" aria-label="Remove: ` + regexp.QuoteMeta(entity) + `"`)
	t.Cleanup(func() { submit(t, "rules", "op", "un"+op, "name", key) })
}

// addServices puts services on the allowlist as ordinary, until the test ends.
func addServices(t *testing.T, names string) {
	t.Helper()
	for name := range strings.FieldsSeq(names) {
		submit(t, "rules", "op", "add_service", "name", name, "grade", "ordinary")
		t.Cleanup(func() { submit(t, "rules", "op", "remove_service", "name", name) })
	}
}

// install loads testdata/NAME_automations.yaml and NAME_scripts.yaml until the test ends.
// Each pair of fill is a placeholder in them, and its value.
func install(t *testing.T, name string, fill ...string) {
	t.Helper()
	for domain, empty := range map[string]string{"automation": "[]", "script": "{}"} {
		write := func(content string) {
			require.NoError(t, os.WriteFile(filepath.Join(core.Dir, domain+"s.yaml"), []byte(content), 0o600))
			coreCall(t, domain+".reload", "")
		}
		content, err := os.ReadFile(filepath.Join("testdata", name+"_"+domain+"s.yaml"))
		require.NoError(t, err)
		write(strings.NewReplacer(fill...).Replace(inThisCoresWords(t, string(content))))
		t.Cleanup(func() {
			write(empty)
			for _, left := range coreGet(t, "/api/states").Get(`#(entity_id%"` + domain + `.*")#.entity_id`).Array() {
				require.NoError(t, core.Command(lasting(t), object{"type": "config/entity_registry/remove", "entity_id": left.Str}, nil))
			}
			letHearthgateCatchUp(t)
		})
		require.Empty(t, coreGet(t, "/api/states").Get(`#(entity_id%"`+domain+`.*")#|#(state=="unavailable")#.entity_id`).Array(), "Core refused these")
	}
}

func registryEntry(t *testing.T, entity string) gjson.Result {
	t.Helper()
	return coreCommand(t, object{"type": "config/entity_registry/get", "entity_id": entity})
}
