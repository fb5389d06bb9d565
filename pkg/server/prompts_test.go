package server_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
)

func TestPromptsAndInstructionsNameOnlyToolsThatExist(t *testing.T) {
	rig := servertest.Start(t, simhome.New(0))
	known := []string{"entity_id", "change_id"}
	for _, tool := range rig.Server.Runner.Registry().Tools() {
		known = append(known, tool.Name)
	}
	snakeCase := regexp.MustCompile(`[a-z]+(_[a-z]+)+`)
	assert.Subset(t, known, snakeCase.FindAllString(rig.Instructions(), -1))
	assert.Len(t, rig.Prompts(""), 3)
	for name, text := range rig.Prompts("") {
		assert.Subset(t, known, snakeCase.FindAllString(text, -1), name)
		assert.NotContains(t, text, "{}", name)
		assert.Contains(t, rig.Prompts("the\nporch")[name], "the porch", name)
	}
}
