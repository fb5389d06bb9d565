package control

import (
	"context"
	"strings"

	"hearthgate/pkg/tool"
)

func controlValve(ctx context.Context, call *tool.Call, in coverInput) (tool.Outcome, error) {
	data, err := in.data(in.Action)
	if err != nil {
		return tool.Outcome{}, err
	}
	return act(ctx, call, in.Target, strings.Replace(coverServices[in.Action], "cover", "valve", 1), data, "valve")
}
