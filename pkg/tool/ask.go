package tool

import (
	"context"
	"fmt"
	"slices"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
)

// questions lists the commands that a tool may send for itself. None changes anything.
var questions = []string{"blueprint/list", "config/device_registry/list_composite_splits", "trace/get", "trace/list"}

// Ask sends Core a command that only reads. What it answers is of the whole home, and has not passed the Lens.
func (c *Call) Ask(ctx context.Context, question string, arguments map[string]any) (answer *haconfig.Node, err error) {
	if !slices.Contains(questions, question) {
		return nil, fmt.Errorf("%s is not known to be read-only", question)
	}
	ctx, cancel := context.WithTimeout(ctx, c.runner.Timing.Answer)
	defer cancel()
	command := hass.Command{"type": question}
	for key, value := range arguments {
		command[key] = value
	}
	err = c.runner.parts.Core.Query(ctx, command, &answer)
	return answer, err
}
