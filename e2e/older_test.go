//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

// isOldestCore is true of Core 2026.6, which lacks or spells otherwise some things that the tests use.
func isOldestCore(t *testing.T) bool {
	t.Helper()
	return strings.HasPrefix(coreGet(t, "/api/config").Get("version").Str, "2026.6.")
}

// inThisCoresWords rewrites a config for the oldest Core, to the same effect.
func inThisCoresWords(t *testing.T, config string) string {
	t.Helper()
	if !isOldestCore(t) {
		return config
	}
	return strings.NewReplacer(
		"floor_id: ground_floor, exclude: { entity_id: cover.carport }", "area_id: salon, entity_id: cover.garage_blind",
		"additional_options", "advanced_options",
	).Replace(config)
}
