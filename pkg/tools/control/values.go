package control

import (
	"context"
	"strings"
	"time"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/tool"
)

type numberInput struct {
	tool.Target
	Value float64 `json:"value"`
}

func setNumber(ctx context.Context, call *tool.Call, in numberInput) (tool.Outcome, error) {
	return act(ctx, call, in.Target, "set_value", action.Data{"value": in.Value}, "number", "input_number")
}

type optionInput struct {
	tool.Target
	Option string `json:"option" max:"255"`
}

func selectOption(ctx context.Context, call *tool.Call, in optionInput) (tool.Outcome, error) {
	return act(ctx, call, in.Target, "select_option", action.Data{"option": in.Option}, "select", "input_select")
}

type timeInput struct {
	tool.Target
	Value string `json:"value" jsonschema:"HH:MM or HH:MM:SS, 24-hour."`
}

func setTime(ctx context.Context, call *tool.Call, in timeInput) (tool.Outcome, error) {
	written := strings.TrimSpace(in.Value)
	if strings.Count(written, ":") == 1 {
		written += ":00"
	}
	moment, err := time.Parse(time.TimeOnly, written)
	if err != nil {
		return tool.Outcome{}, fault.Invalid("%s is not a time of day.", fault.Quote(in.Value)).WithHint("Write it as 07:30 or 19:30:15.")
	}
	e, err := call.Home.Resolve(in.EntityID, "time", "input_datetime")
	if err != nil {
		return tool.Outcome{}, err
	}
	service := "set_value"
	if e.Domain == "input_datetime" {
		if e.State().JSON("has_date") == "true" {
			return tool.Outcome{}, fault.Invalid("%s holds a date.", e.ID).WithHint("Use call_service with input_datetime.set_datetime.")
		}
		service = "set_datetime"
	}
	return call.Act(ctx, action.On(e, service, action.Data{"time": moment.Format(time.TimeOnly)}))
}
