//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
)

func TestSendMobileNotification(t *testing.T) {
	client := connect(t)
	client.Fails("send_mobile_notification", `{"message":"Hello"}`, fault.Unavailable, "Companion")

	first := registerPhone(t, core, "Zoë's Phone").pushes
	sent := client.OK("send_mobile_notification", `{"message":"{{ 1 + 1 }} & more","title":"Post","url":"/lovelace/0",
		"attachment_url":"/local/door.jpg","actions":"[{\"title\":\"Map\",\"url\":\"/map\"}]"}`)
	assert.Equal(t, "accepted", sent.Get("status").Str)
	require.Len(t, first, 1)
	assert.JSONEq(t, `{"message":"{{ 1 + 1 }} & more","title":"Post","data":{"url":"/lovelace/0","clickAction":"/lovelace/0",
		"image":"/local/door.jpg","actions":[{"action":"URI","title":"Map","uri":"/map"}]}}`, (<-first).Get("{message,title,data}").Raw)

	second := registerPhone(t, core, "Tablet").pushes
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
