// Package alarm holds the tool that arms an alarm. None disarms one.
package alarm

import (
	"context"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/tool"
)

// Family declares the tools.
func Family() tool.Family {
	return tool.Family{Name: "alarm", Title: "Alarms", Needs: []string{"alarm_control_panel"}, Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "arm_alarm", Title: "Arm an alarm", Risk: tool.Destructive, Idempotent: true,
			Doc: "Arms a security alarm panel. Lowering its mode waits for the owner's approval. Disarming is never offered.",
		}, arm),
	}}
}

type armInput struct {
	tool.Target
	Mode string `json:"mode" enum:"away,home,night,vacation,custom_bypass"`
	Code string `json:"code,omitempty" max:"64" jsonschema:"Only if the panel needs one to arm."`
}

func arm(ctx context.Context, call *tool.Call, in armInput) (tool.Outcome, error) {
	panel, err := call.Home.Resolve(in.EntityID, "alarm_control_panel")
	if err != nil {
		return tool.Outcome{}, err
	}
	data := action.Data{}
	if in.Code != "" {
		data["code"] = in.Code
	}
	outcome, err := call.Act(ctx, action.On(panel, "alarm_arm_"+in.Mode, data))
	if fault.Is(err, fault.InvalidArgument) && in.Code == "" && panel.State().JSON("code_arm_required") == "true" {
		return outcome, fault.From(err).WithHint("This panel needs a code to arm. Ask the user for it.")
	}
	return outcome, err
}
