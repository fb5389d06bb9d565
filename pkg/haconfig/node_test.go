package haconfig_test

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hearthgate/pkg/haconfig"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func parse(t require.TestingT, text string) *haconfig.Node {
	n, err := haconfig.Parse([]byte(text))
	require.NoError(t, err, text)
	return n
}

func anyJSON(t *rapid.T, depth int) string {
	quoted := func(text string) string {
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		require.NoError(t, encoder.Encode(text))
		return strings.TrimSpace(out.String())
	}
	var items []string
	switch kind := rapid.IntRange(0, min(depth+1, 3)).Draw(t, "kind"); kind {
	case 0:
		return rapid.SampledFrom([]string{"null", "true", "false", "1.50", "-0", "1e3", "12345678901234567890"}).Draw(t, "scalar")
	case 1:
		return quoted(rapid.String().Draw(t, "text"))
	case 2:
		for range rapid.IntRange(0, 3).Draw(t, "items") {
			items = append(items, anyJSON(t, depth-1))
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	for _, key := range rapid.SliceOfNDistinct(rapid.String(), 0, 4, rapid.ID).Draw(t, "keys") {
		items = append(items, quoted(key)+":"+anyJSON(t, depth-1))
	}
	return "{" + strings.Join(items, ",") + "}"
}

func TestATreeKeepsKeyOrderAndNumberText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := anyJSON(t, 4)
		assert.Equal(t, text, string(parse(t, text).JSON()))
	})
	assert.NotEqual(t, parse(t, `{"zeta":2,"alpha":1}`).Digest(), parse(t, `{"alpha":1,"zeta":2}`).Digest())
}

func TestARepeatedKeyHasItsLastValueAsInCore(t *testing.T) {
	assert.Equal(t, "lock.unlock", parse(t, `{"action":"light.turn_on","action":"lock.unlock"}`).Get("action").String())
}

func TestWhatIsNotOneJSONValueIsRefused(t *testing.T) {
	for _, text := range []string{"", "{", `{"a":1}{}`, "[1,]", strings.Repeat("[", 600) + strings.Repeat("]", 600)} {
		_, err := haconfig.Parse([]byte(text))
		assert.Error(t, err, text)
	}
}

func TestMentions(t *testing.T) {
	assert.Subset(t, slices.Collect(haconfig.Mentions("{{ states.light.hall.state }} {{ is_state('Switch.A', 'on') }}")), []string{"light.hall", "switch.a"})
	assert.Equal(t, []string{"lock.a", strings.Repeat("a", 32)}, parse(t, `{"lock.a":"`+strings.Repeat("a", 32)+`","b":"plain"}`).Mentions())
}
