//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
)

// registerPhone registers as the Companion app does, and returns the pushes that Core sends it.
func registerPhone(t *testing.T, client *mcptest.Client, name, service string) <-chan gjson.Result {
	t.Helper()
	pushes := make(chan gjson.Result, 10)
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		pushes <- gjson.ParseBytes(body)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusCreated)
		_, _ = io.WriteString(w, "{}")
	}))
	t.Cleanup(relay.Close)
	require.NoError(t, core.Post(t.Context(), "/api/mobile_app/registrations", object{
		"device_id": service, "device_name": name, "app_id": "test", "app_name": "Test", "app_version": "1",
		"manufacturer": "Test Works", "model": "Phone", "os_name": "Android", "os_version": "16", "supports_encryption": false,
		"app_data": object{"push_token": "push", "push_url": relay.URL},
	}, nil))
	eventually(t, name+" can be notified", func() bool {
		return strings.Contains(client.OK("list_services", `{"domain":"notify"}`).Raw, service)
	})
	return pushes
}

func TestSendMobileNotification(t *testing.T) {
	client := connect(t)
	client.Fails("send_mobile_notification", `{"message":"Hello"}`, fault.Unavailable, "Companion")

	first := registerPhone(t, client, "Zoë's Phone", "mobile_app_zoe_s_phone")
	sent := client.OK("send_mobile_notification", `{"message":"{{ 1 + 1 }} & more","title":"Post","url":"/lovelace/0",
		"attachment_url":"/local/door.jpg","actions":"[{\"title\":\"Map\",\"url\":\"/map\"}]"}`)
	assert.Equal(t, "accepted", sent.Get("status").Str)
	require.Len(t, first, 1)
	assert.JSONEq(t, `{"message":"{{ 1 + 1 }} & more","title":"Post","data":{"url":"/lovelace/0","clickAction":"/lovelace/0",
		"image":"/local/door.jpg","actions":[{"action":"URI","title":"Map","uri":"/map"}]}}`, (<-first).Get("{message,title,data}").Raw)

	second := registerPhone(t, client, "Tablet", "mobile_app_tablet")
	client.Fails("send_mobile_notification", `{"message":"Hello"}`, fault.InvalidArgument, "tablet", "zoe_s_phone")
	client.Fails("send_mobile_notification", `{"message":"Hello","target":"tablt"}`, fault.NotFound, "tablet")
	client.Fails("send_mobile_notification", `{"message":"command_activity","target":"tablet"}`, fault.Forbidden)
	for _, link := range []string{"https://example.com/", "//example.com", `/\example.com`, "/api/webhook/x", "/x/../auth/authorize", "intent://x"} {
		client.Fails("send_mobile_notification", fmt.Sprintf(`{"message":"Hello","target":"tablet","url":%q}`, link), fault.InvalidArgument)
	}
	client.Fails("send_mobile_notification", `{"message":"Hi","target":"tablet","attachment_url":"/local/%2e%2e/api/camera_proxy/camera.demo_camera"}`, fault.InvalidArgument)
	assert.Empty(t, second)

	client.OK("send_mobile_notification", `{"message":"Hello","target":"Zoë's Phone"}`)
	assert.Len(t, first, 1)
	assert.Empty(t, second)
}
