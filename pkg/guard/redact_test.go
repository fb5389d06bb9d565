package guard_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/guard"
)

func TestSecretAttributesAreMaskedAtAnyDepth(t *testing.T) {
	for _, key := range []string{"access_token", "accessToken", "API Key", "wifi-password", "code", "latitude", "entity_picture_local"} {
		assert.Equal(t, `"[redacted]"`, guard.ShownAttribute(key, `"sesame"`), key)
	}
	for _, key := range []string{"error_code", "tokens_used", "code_format", "author", "platitude"} {
		assert.Equal(t, `"plain"`, guard.ShownAttribute(key, `"plain"`), key)
	}
	assert.Equal(t, `[{"n":1.50,"user":{"pin":"[redacted]"}}]`, guard.ShownAttribute("slots", `[{"user":{"pin":1234},"n":1.50}]`))
	assert.Equal(t, `{"z":1,"a":2}`, guard.ShownAttribute("other", `{"z":1,"a":2}`))
}

func TestURLsLoseTheirCredentials(t *testing.T) {
	for given, want := range map[string]string{ //nolint:gosec // planted credentials are the subject
		`{"a":"/api/x?token=sesame&cache=1","b":2}`: `{"a":"/api/x?token=[redacted]&cache=1","b":2}`,
		`{"a":"/x?a=1&authSig=sesame"}`:             `{"a":"/x?a=1&authSig=[redacted]"}`,
		`{"a":"rtsp://me:se@same@cam/1"}`:           `{"a":"rtsp://[redacted]@cam/1"}`,
		`{"a":"http://x","b":"me@example.com"}`:     `{"a":"http://x","b":"me@example.com"}`,
		`{"a":"Why? x=1 \"?key=\" y"}`:              `{"a":"Why? x=1 \"?key=\" y"}`,
	} {
		assert.Equal(t, want, string(guard.ScrubURLs([]byte(given))))
	}
}
