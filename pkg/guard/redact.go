package guard

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"hearthgate/pkg/home"
)

// Mask stands in for a value that a client may not see.
const Mask = "[redacted]"

// secretWords mark a key, when they are whole words of it, as holding a credential or a position.
var secretWords = []string{
	"token", "password", "passwd", "passphrase", "secret", "credential", "credentials", "cookie", "authorization",
	"apikey", "api_key", "private_key", "encryption_key", "webhook_id", "stream_source", "entity_picture",
	"pin_code", "access_code", "user_code", "lock_codes", "latitude", "longitude",
}

// secretKeys do so only as the whole key: an error_code is no secret.
var secretKeys = []string{"code", "codes", "pin", "gps", "lat", "lon", "lng", "coordinates"}

func isSecretKey(key string) bool {
	key = snakeCase(key)
	return slices.Contains(secretKeys, key) || slices.ContainsFunc(secretWords, func(word string) bool {
		return strings.Contains(key, word) && strings.Contains("_"+key+"_", "_"+word+"_")
	})
}

// snakeCase makes "accessToken" and "Access token" into "access_token".
func snakeCase(key string) string {
	var snake strings.Builder
	previous := '_'
	for _, r := range key {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			snake.WriteByte('_')
		}
		if r == ' ' || r == '-' {
			r = '_'
		}
		snake.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return snake.String()
}

// ShownState is an entity's state as a client may see it.
func ShownState(e *home.Entity, state *home.State) string {
	if e.Concealed(state) {
		return Mask
	}
	return state.Value
}

// ShownAttribute is an attribute's JSON text as a client may see it.
func ShownAttribute(key, value string) string {
	if isSecretKey(key) {
		return `"` + Mask + `"`
	}
	if !strings.Contains(value, "{") || strings.HasPrefix(value, `"`) {
		return value
	}
	decoder := json.NewDecoder(strings.NewReader(value))
	decoder.UseNumber()
	var nested any
	if decoder.Decode(&nested) != nil || !maskNested(nested) {
		return value
	}
	var masked bytes.Buffer
	encoder := json.NewEncoder(&masked)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(nested) != nil {
		return `"` + Mask + `"`
	}
	return strings.TrimSpace(masked.String())
}

func maskNested(value any) (changed bool) {
	switch container := value.(type) {
	case map[string]any:
		for key, item := range container {
			if isSecretKey(key) {
				container[key], changed = Mask, true
			} else if maskNested(item) {
				changed = true
			}
		}
	case []any:
		for _, item := range container {
			changed = maskNested(item) || changed
		}
	}
	return changed
}

// Neither pattern takes a quote or a backslash, so JSON stays valid.
var (
	signedQuery = regexp.MustCompile(`(?i)([?&][a-z_-]*(?:token|key|auth|sig|signature|password|secret|code)=)[^&"\\\s]+`)
	userInfo    = regexp.MustCompile(`(://)[^/"\\\s]+@`)
)

// ScrubURLs masks the credentials of any URL in a result.
func ScrubURLs(result []byte) []byte {
	if bytes.IndexByte(result, '=') >= 0 {
		result = signedQuery.ReplaceAll(result, []byte("${1}"+Mask))
	}
	if bytes.IndexByte(result, '@') >= 0 {
		result = userInfo.ReplaceAll(result, []byte("${1}"+Mask+"@"))
	}
	return result
}
