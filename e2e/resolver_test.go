//go:build e2e

package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/haconfig"
)

func tree(t *testing.T, text string) *haconfig.Node {
	t.Helper()
	n, err := haconfig.Parse([]byte(text))
	require.NoError(t, err)
	return n
}

// Each pair of parts is put together in each way, and Core renders it with x true and with x false.
func TestNoTemplateRendersWhatItsBoundsLeaveOut(t *testing.T) {
	parts := []string{`'lock.'`, `"un" ~ 'lock'`, `v`, `v | upper`, `('a' if x)`, `'a' if x else v`, `iif(x, v, 'b')`, `n`, `x and 'c'`, `'}}' + v`, `['a'] | first`,
		`w | default('z')`, `v | d('z') | lower`, `x | iif('p', v)`, `m.k`}
	shapes := []string{
		`{{ A ~ B }}`, `{{ A }} {{- B }}`, `{{ (A) if not x else B }}`, `{%- if x -%} {{ A }} {%- else %}.{{ B }}{% endif %}`, `{% set v = A %}{{ B }}`, `{# {{ A }} #} {{ B }}`,
	}
	scope := haconfig.NewScope(nil, haconfig.Value{Node: tree(t, `{"v":"light.a","n":7,"m":{"k":"K"}}`)}).Called()
	for _, shape := range shapes {
		for _, a := range parts {
			for _, b := range parts {
				template := strings.NewReplacer("A", a, "B", b).Replace(shape)
				bounds := haconfig.Value{Node: haconfig.NewText(template), Scope: scope}.Texts()
				for _, x := range []bool{true, false} {
					rendered, err := core.Render(t.Context(), template, object{"x": x, "v": "light.a", "n": 7, "m": object{"k": "K"}})
					if err != nil && strings.Contains(err.Error(), "400") {
						continue // Core would stop the script there
					}
					require.NoError(t, err)
					assert.True(t, slices.ContainsFunc(bounds, func(bound string) bool {
						return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(bound), haconfig.Wild, ".*") + "$").MatchString(rendered)
					}), "%s gave %q, outside %q", template, rendered, bounds)
				}
			}
		}
	}
}
