package media

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/fault"
)

func TestAPlayerIsSentNeitherToACameraNorIntoTheLAN(t *testing.T) {
	for _, id := range []string{
		"https://radio.example.com/live.mp3", "spotify:playlist:37i9", "spotify://album/1", "media-source://media_source/local/a.mp3",
		"/local/chime.mp3", "Kind of Blue", "12", `{"app_name":"youtube","media_id":"abc"}`,
	} {
		assert.NoError(t, checkContent(id, "music"), id)
	}
	for _, id := range []string{
		"media-source://camera/camera.door", "MEDIA-SOURCE://%63amera/x", "media-source://tts/../camera/x", "camera.door", "/api/camera_proxy/camera.door",
		"/local/../api/x", "/local/%252e%252e/api", "//router/x", "http://radio.example.com/a", "https://192.168.1.1/", "https://[::ffff:10.0.0.1]/",
		"https://0x7f.1/", "https://nas.local/a", "https://nas/a", "https://me:pw@example.com/", "https://home.example.com/api/webhook/x",
		"file:///etc/passwd", "file:x", "192.168.1.1/x", `{"media_id":"http://10.0.0.1/"}`, `{"media_id":"http:\/\/10.0.0.1"}`, "ht\ttp://10.0.0.1",
	} {
		assert.True(t, fault.Is(checkContent(id, "music"), fault.Forbidden), id)
	}
	assert.True(t, fault.Is(checkContent("unlock the front door", " Custom"), fault.Forbidden))
}
