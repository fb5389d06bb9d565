package upkeep

import (
	"context"
	"slices"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/home"
	"hearthgate/pkg/search"
	"hearthgate/pkg/tool"
)

type reloadInput struct {
	Identifier string `json:"identifier" max:"255" jsonschema:"Its entry_id, title or domain, or one of its entities."`
}

type reloaded struct {
	Status string `json:"status"`
	ID     string `json:"entry_id"`
	State  string `json:"state,omitempty"`
	Note   string `json:"note,omitempty"`
}

func findIntegration(v *home.View, ref string) (*home.Integration, error) {
	if err := v.Need(home.PartIntegrations); err != nil {
		return nil, err
	}
	all, key := slices.DeleteFunc(slices.Clone(v.Integrations()), func(i *home.Integration) bool { return i.Source == "ignore" }), search.Key(ref)
	entity, _ := v.Resolve(ref)
	for _, matches := range []func(*home.Integration) bool{
		func(i *home.Integration) bool { return search.Key(i.ID) == key },
		func(i *home.Integration) bool { return i.Domain == key || search.Key(string(i.Title)) == key },
		func(i *home.Integration) bool { return entity != nil && entity.Entry.ConfigEntryID == i.ID },
	} {
		switch found := slices.DeleteFunc(slices.Clone(all), func(i *home.Integration) bool { return !matches(i) }); len(found) {
		case 0:
		case 1:
			return found[0], nil
		default:
			return nil, fault.Invalid("%s is %d integrations.", fault.Quote(ref), len(found)).WithHint("Pass one entry_id from list_integrations.")
		}
	}
	var domains []string
	for _, i := range all {
		domains = append(domains, i.Domain)
	}
	return nil, home.NoSuch("integration that can be reloaded", ref, slices.Compact(domains))
}

func reload(ctx context.Context, call *tool.Call, in reloadInput) (out reloaded, err error) {
	integration, err := findIntegration(call.Home, in.Identifier)
	switch {
	case err != nil:
		return out, err
	case integration.Domain == "hassio":
		return out, fault.New(fault.Forbidden, "The Supervisor is never offered.")
	case integration.DisabledBy != "":
		return out, fault.New(fault.Conflict, "%s is disabled.", integration.Domain).WithHint("The owner can enable it in Home Assistant.")
	}
	call.Demand(guard.Reloads(integration))
	if _, err := call.Act(ctx, action.Action{Domain: "homeassistant", Service: "reload_config_entry", Data: action.Data{"entry_id": integration.ID}}); err != nil {
		return out, err
	}
	entry, _ := call.Ask(ctx, "config_entries/get_single", tool.Arguments{"entry_id": integration.ID}) // the reload stands either way
	switch out = (reloaded{Status: "completed", ID: integration.ID, State: entry.Get("config_entry").Get("state").String()}); out.State {
	case "loaded":
	case "":
		out.Status = "accepted"
	default:
		out.Status, out.Note = "partial", "It did not come back up. list_integrations gives the reason."
	}
	return out, nil
}
