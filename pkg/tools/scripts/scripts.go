// Package scripts holds the tool that runs a script.
package scripts

import (
	"context"
	"encoding/json"
	"fmt"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/tool"
)

const maxVariables = 16 << 10

// Family declares the tools.
func Family() tool.Family {
	return tool.Family{Name: "scripts", Title: "Scripts", Needs: []string{"script"}, Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "run_script", Title: "Run a script", Risk: tool.Write, Everyday: true,
			Doc: "Runs a script, and gives its response. list_services with the domain script names each one's fields.",
		}, runScript),
	}}
}

type runInput struct {
	tool.Target
	Variables tool.Object `json:"variables,omitempty" jsonschema:"Its fields."`
}

func runScript(ctx context.Context, call *tool.Call, in runInput) (tool.Outcome, error) {
	script, err := call.Home.Resolve(in.EntityID, "script")
	if err != nil {
		return tool.Outcome{}, err
	}
	if len(in.Variables) > maxVariables {
		return tool.Outcome{}, fault.Invalid("variables takes at most %d bytes, and has %d.", maxVariables, len(in.Variables))
	}
	// Each value stays as its text, so that numbers and the order of inner keys reach the script unchanged.
	var fields map[string]json.RawMessage
	if len(in.Variables) > 0 {
		if err := json.Unmarshal(in.Variables, &fields); err != nil {
			return tool.Outcome{}, fmt.Errorf("decode checked variables: %w", err)
		}
	}
	variables := action.Data{}
	for name, value := range fields {
		if string(value) != "null" {
			variables[name] = value
		}
	}
	return call.RunScript(ctx, script, variables)
}
