package doctor

import (
	"context"
	"encoding/json"
	"fmt"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/mcpclient"
)

// call runs one tool that only reads, in a session of its own.
func (v *visit) call(ctx context.Context, tool string, out any) (tools int, err error) {
	client, err := mcpclient.ConnectOver(ctx, v.client.Transport, v.origin, v.Token)
	if err != nil {
		return 0, fail(catalogue.Notice("doctor.fix.token"), "%v", err)
	}
	defer client.Close()
	list, err := client.ListTools(ctx, nil)
	if err != nil {
		return 0, err
	}
	text, failed, err := client.Call(ctx, tool, json.RawMessage("{}"))
	if err != nil {
		return 0, err
	}
	if failed {
		var refusal struct{ Error struct{ Message string } }
		_ = json.Unmarshal([]byte(text), &refusal) // every failure has this form
		return 0, fail(catalogue.Notice("doctor.fix.read"), "%s", refusal.Error.Message)
	}
	return len(list.Tools), json.Unmarshal([]byte(text), out)
}

func (v *visit) signIn(ctx context.Context) (string, error) {
	var access struct{ Client, Version, Commit string }
	tools, err := v.call(ctx, "get_access", &access)
	return fmt.Sprintf("as %q; Hearthgate %s, commit %s; %d tools listed", access.Client, access.Version, access.Commit, tools), err
}

func (v *visit) read(ctx context.Context) (string, error) {
	var overview struct {
		Version  string
		Entities int
	}
	_, err := v.call(ctx, "get_home_overview", &overview)
	return fmt.Sprintf("%d entities, in Home Assistant %s", overview.Entities, overview.Version), err
}
