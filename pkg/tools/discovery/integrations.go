package discovery

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type integrationRow struct {
	ID       string `json:"entry_id"`
	Domain   string `json:"domain"`
	Title    string `json:"title,omitempty"`
	State    string `json:"state"`
	Reason   string `json:"reason,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
}

func describeIntegration(lens redact.Lens, i *home.Integration) any {
	// Masking comes first, as half a secret has no shape to know it by.
	shown := func(text home.Text, limit int) string {
		return fault.Shorten(redact.Text(lens.Message(string(text))), limit)
	}
	return integrationRow{i.ID, i.Domain, shown(i.Title, 80), i.State, shown(i.Reason, 160), i.DisabledBy != ""}
}

// configured leaves out discoveries that the owner chose to ignore.
func configured(v *home.View, keep func(*home.Integration) bool) []*home.Integration {
	return slices.DeleteFunc(slices.Clone(v.Integrations()), func(i *home.Integration) bool { return i.Source == "ignore" || !keep(i) })
}

type listIntegrationsInput struct {
	Domain tool.ID `json:"domain,omitempty"`
	State  tool.ID `json:"state,omitempty" jsonschema:"Such as loaded, setup_retry or setup_error."`
	tool.Cursor
}

type integrationList struct {
	Integrations tool.Rows `json:"integrations"`
	tool.Page
}

func listIntegrations(_ context.Context, call *tool.Call, in listIntegrationsInput) (list integrationList, err error) {
	if err := call.Home.Need(home.PartIntegrations); err != nil {
		return list, err
	}
	found := configured(call.Home, func(i *home.Integration) bool {
		return (in.Domain == "" || i.Domain == string(in.Domain)) && (in.State == "" || i.State == string(in.State))
	})
	list.Integrations, list.Page, err = tool.Paginate(found, in.Cursor, len(found), func(i *home.Integration) string { return i.ID },
		func(i *home.Integration) any { return describeIntegration(call.Lens, i) })
	if list.Total == 0 {
		list.Note = "None matches. Drop a filter. Integrations that are set up in YAML are not listed."
	}
	return list, err
}

type outage struct {
	Integration string   `json:"integration"`
	Count       int      `json:"count"`
	Entities    []string `json:"entities"`
}

type healthOutput struct {
	Entities       int      `json:"entities"`
	Unavailable    int      `json:"unavailable"`
	ByIntegration  []outage `json:"unavailable_by_integration"`
	NotLoaded      []any    `json:"not_loaded"`
	NotLoadedTotal int      `json:"not_loaded_total"`
	Note           string   `json:"note,omitempty"`
}

func systemHealth(_ context.Context, call *tool.Call, _ tool.None) (healthOutput, error) {
	const groups, examples = 25, 5
	v := call.Home
	out := healthOutput{ByIntegration: []outage{}, NotLoaded: []any{}}
	down := map[string][]*home.Entity{}
	for e := range v.Entities() {
		out.Entities++
		if e.State().Value == home.Unavailable {
			out.Unavailable++
			platform := cmp.Or(e.Entry.Platform, "unregistered")
			down[platform] = append(down[platform], e)
		}
	}
	worstFirst := slices.SortedFunc(maps.Keys(down), func(a, b string) int {
		return cmp.Or(len(down[b])-len(down[a]), cmp.Compare(a, b))
	})
	for _, platform := range worstFirst[:min(groups, len(worstFirst))] {
		out.ByIntegration = append(out.ByIntegration, outage{platform, len(down[platform]), firstNames(down[platform], examples, entityID)})
	}

	failed := configured(v, func(i *home.Integration) bool { return i.State != "loaded" && i.DisabledBy == "" })
	out.NotLoadedTotal = len(failed)
	for _, integration := range failed[:min(groups, len(failed))] {
		out.NotLoaded = append(out.NotLoaded, describeIntegration(call.Lens, integration))
	}
	if len(worstFirst) > groups || len(failed) > groups {
		out.Note = "Only the worst are shown. list_entities with state unavailable, and list_integrations, have all."
	}
	if err := v.Need(home.PartIntegrations, home.PartEntries); err != nil {
		out.Note = tool.Sentences("This is incomplete.", fault.From(err).Message, out.Note)
	}
	return out, nil
}
