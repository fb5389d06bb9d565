package redact_test

import (
	"bytes"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/guard/redact"
)

func TestSecretAttributesAreMaskedAtAnyDepth(t *testing.T) {
	var lens redact.Lens
	for _, key := range []string{"access_token", "accessToken", "API Key", "wifi-password", "code", "latitude", "entity_picture_local", "webhook_id"} {
		assert.Equal(t, `"[redacted]"`, lens.Attribute(key, `"sesame"`), key)
	}
	for _, key := range []string{"error_code", "tokens_used", "code_format", "author", "platitude"} {
		assert.Equal(t, `"plain"`, lens.Attribute(key, `"plain"`), key)
	}
	assert.Equal(t, `[{"user":{"pin":"[redacted]"},"n":1.50}]`, lens.Attribute("slots", `[{"user":{"pin":1234},"n":1.50}]`))
	assert.Equal(t, `{"z":1,"a":"<2.5>"}`, lens.Attribute("other", `{"z":1,"a":"<2.5>"}`))
}

func TestCoordinatesShowOnlyIfTheOwnerAllows(t *testing.T) {
	for key, value := range map[string]string{"latitude": `48.85837`, "Location": `[48.85837,2.29448]`, "origin": `"-48.85837, -2.29448"`, "car": `{"lat":48.85837}`} {
		assert.NotContains(t, redact.Lens{}.Attribute(key, value), "48.8", key)
		assert.Equal(t, value, redact.Lens{Coordinates: true}.Attribute(key, value), key)
	}
	assert.Equal(t, `[0.323,0.329]`, redact.Lens{}.Attribute("xy_color", `[0.323,0.329]`))
	assert.Equal(t, `"[redacted]"`, redact.Lens{Coordinates: true}.Attribute("password", `"sesame"`))
}

func TestSecretsAreKnownByTheirShape(t *testing.T) {
	for given, want := range map[string]string{ //nolint:gosec // planted credentials are the subject
		`{"a":"/api/x?token=sesame&cache=1","b":2}`:                  `{"a":"/api/x?token=[redacted]&cache=1","b":2}`,
		`{"a":"/x?a=1&authSig=sesame"}`:                              `{"a":"/x?a=1&authSig=[redacted]"}`,
		`{"a":"rtsp://me:se@same@cam/1"}`:                            `{"a":"rtsp://[redacted]@cam/1"}`,
		`{"a":"http://x","b":"me@example.com"}`:                      `{"a":"http://x","b":"me@example.com"}`,
		`{"a":"Why? x=1 \"?key=\" y"}`:                               `{"a":"Why? x=1 \"?key=\" y"}`,
		`{"a":"http://ha:8123/api/webhook/open-sesame"}`:             `{"a":"http://ha:8123/api/webhook/[redacted]"}`,
		`{"a":"got {\"password\": \"sesame\"}"}`:                     `{"a":"got {\"password\": \"[redacted]\"}"}`,
		`got {'api_key': 'sesame'} and Password=sesame`:              `got {'api_key': '[redacted]'} and Password=[redacted]`,
		`Device(s) with webhook id(s) 0123456789ab, ba9876543210 x`:  `Device(s) with webhook id(s) [redacted] x`,
		`it is eyJhbGciOiJIUzI1.eyJpc3MiOiJhYmMi.c2VzYW1l.`:          `it is [redacted].`,
		`hg_abcdefghijklmnopqrstuvwxyz HEARTHGATE_APPROVE_00FF`:      `[redacted] [redacted]`,
		`This token has expired. Send 'Authorization: Bearer TOKEN'`: `This token has expired. Send 'Authorization: Bearer TOKEN'`,
	} {
		assert.Equal(t, want, redact.Text(given))
	}
}

func TestTheLogIsMaskedButForTheOwnersLink(t *testing.T) {
	var out bytes.Buffer
	redact.NewLogger(&out, slog.LevelInfo).Info("At http://me:sesame@host/.", "page", "http://127.0.0.1/verify?code=ABCD", "cause", "GET /x?code=sesame")
	assert.NotContains(t, out.String(), "sesame")
	assert.Contains(t, out.String(), "/verify?code=ABCD")
}
