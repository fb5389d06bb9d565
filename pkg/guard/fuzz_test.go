package guard_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/haconfig"
)

// FuzzEffects holds that no step makes the resolver fail, or miss the unlock before it.
func FuzzEffects(f *testing.F) {
	access := newCourt(f, demoWith(automation("knock", `{"trigger":"event","event_type":"knock"}`, unlock))).access(grant.Limits{})
	for _, step := range slices.Concat(harmlessSteps, nests) {
		f.Add(strings.NewReplacer("HERE", lamp, "OTHER", "[]").Replace(step))
	}
	for _, step := range sensitiveSteps {
		f.Add(step[1])
	}
	f.Fuzz(func(t *testing.T, text string) {
		step, err := haconfig.Parse([]byte(text))
		if err != nil {
			return
		}
		verdict, err := access.JudgeSave(t.Context(), "script", nil, haconfig.MapOf("sequence", haconfig.NewList(tree(t, unlock), step)))
		require.False(t, fault.Is(err, fault.Internal), err)
		require.NotEmpty(t, told(verdict, err))
	})
}
