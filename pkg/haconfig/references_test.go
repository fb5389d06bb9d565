package haconfig_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/haconfig"
)

func TestARenameReplacesWholeIDsAndNothingElse(t *testing.T) {
	// ID stands for what must be renamed.
	for _, config := range []string{
		`{"entity_id":"light.b, ID","entities":{"ID":"on"},"other":"light.a_2","longer":"x_light.a"}`,
		`{"t":"{{ states.ID.state ~ states('ID') ~ states(\"ID\") }} {% if x %}ID{% endif %}"}`,
		`{"t":"{% for light in x %}{{ light.a }}{% endfor %} light.a{{ n }}","image":"/local/light.a.png"}`,
		`{"t":"It's {{ states('ID') }}, isn't it? {{ \"it's\" ~ states('ID') ~ light.a }}"}`,
		`{"action":"light.a","trigger":"light.a","name":"[[[ return hass.states['ID'].state ]]]"}`,
	} {
		before, err := haconfig.Parse([]byte(strings.ReplaceAll(config, "ID", "light.a")))
		require.NoError(t, err)
		assert.Equal(t, strings.ReplaceAll(config, "ID", "light.z"), string(haconfig.Rename(before, "light.a", "light.z").JSON()))
	}
}

func TestOnlyAVariableThatReadsALaterOneIsReported(t *testing.T) {
	config, err := haconfig.Parse([]byte(`{"actions":[{"variables":{"a":["{{ z }}"],"b":"z {{ 'z' ~ a.z | z }}","z":"{{ a }}"}}]}`))
	require.NoError(t, err)
	assert.Equal(t, [][2]string{{"a", "z"}}, haconfig.EarlyReads(config))
}
