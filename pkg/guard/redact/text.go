// Package redact masks secrets in what leaves the server: results, errors, logs and the journal.
// It knows a secret by the key above it or by its shape.
package redact

import (
	"regexp"
	"strings"
)

// Mask stands in for a value that a client may not see.
const Mask = "[redacted]"

// shapes are applied to JSON too, so none takes a quote or a backslash. Each has
// signs, one of which must be there, as looking for those costs far less than a pattern.
var shapes = []struct {
	signs   []string
	pattern *regexp.Regexp
	masked  string
}{
	{[]string{"="}, regexp.MustCompile(`(?i)([?&][a-z_-]*(?:token|key|auth|sig|signature|password|secret|code|credential)=)[^&"\\\s]+`), "${1}" + Mask},
	{[]string{"@"}, regexp.MustCompile(`(://)[^/"\\\s]+@`), "${1}" + Mask + "@"},
	{
		[]string{"oken", "OKEN", "assw", "ASSW", "ecret", "ECRET", "api_key", "apikey", "apiKey", "API_KEY"},
		regexp.MustCompile(`(?i)((?:token|password|passwd|secret|api_?key)(?:=|'?: '|\\": ?\\"))[^&"'\\\s]+`), "${1}" + Mask,
	},
	{[]string{"Bearer "}, regexp.MustCompile(`(Bearer )[\w.~+/=-]{16,}`), "${1}" + Mask},
	{[]string{"eyJ"}, regexp.MustCompile(`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`), Mask},
	{[]string{"hg_", "hga_", "hgk_", "hgr_", "hgs_", "hgu_"}, regexp.MustCompile(`hg[a-z]?_[a-z2-7]{26}`), Mask},
	{[]string{"HEARTHGATE_"}, regexp.MustCompile(`HEARTHGATE_(?:APPROVE|DENY)_\w+`), Mask},
	{[]string{"webhook", "hooks."}, regexp.MustCompile(`(/api/webhooks?/|hooks\.nabu\.casa/|hooks\.slack\.com/)[\w=/.-]+`), "${1}" + Mask},
	{[]string{"ebhook"}, regexp.MustCompile(`(?i)(webhook[ _]?ids?(?:\(s\))?[ :=']+)[\w-]{12,}(?:, [\w-]{12,})*`), "${1}" + Mask},
}

// Text masks what has the shape of a secret. JSON stays valid.
func Text(text string) string {
	for _, shape := range shapes {
		for _, sign := range shape.signs {
			if strings.Contains(text, sign) {
				text = shape.pattern.ReplaceAllString(text, shape.masked)
				break
			}
		}
	}
	return text
}
