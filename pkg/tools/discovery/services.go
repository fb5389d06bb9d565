package discovery

import (
	"context"
	"slices"

	"hearthgate/pkg/guard"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type listServicesInput struct {
	Domain tool.ID `json:"domain,omitempty"`
	tool.Cursor
}

// serviceGroup is the services of one domain that share a verdict, which is then said once.
type serviceGroup struct {
	Domain   string   `json:"domain"`
	Services []string `json:"services"`
	Allowed  bool     `json:"generic_call_allowed"`
	Reason   string   `json:"fail_closed_reason,omitempty"`
	// Fields and Required are keyed by service.
	Fields   map[string][]string `json:"fields,omitempty"`
	Required map[string][]string `json:"required_fields,omitempty"`
}

type serviceList struct {
	Groups tool.Rows `json:"services"`
	tool.Page
}

func listServices(_ context.Context, call *tool.Call, in listServicesInput) (list serviceList, err error) {
	v := call.Home
	if err := v.Need(home.PartServices); err != nil {
		return list, err
	}
	domains := in.Domain.List()
	if domains == nil {
		domains = v.ServiceDomains()
	}
	var groups []*serviceGroup
	for _, domain := range domains {
		groups = append(groups, groupServices(v, call.Rules, domain)...)
	}
	list.Groups, list.Page, err = tool.Paginate(groups, in.Cursor, len(groups),
		func(g *serviceGroup) string { return g.Domain + "." + g.Services[0] },
		func(g *serviceGroup) any {
			if g.Allowed && in.Domain != "" || in.Domain == "script" {
				g.addFields(v)
			}
			return g
		})
	if list.Total == 0 {
		missing := home.NoSuch("service domain", string(in.Domain), v.ServiceDomains())
		list.Note = tool.Sentences(missing.Message, missing.Hint)
	}
	return list, err
}

func groupServices(v *home.View, rules *guard.Rules, domain string) []*serviceGroup {
	const largest = 100 // each script is a service, and a group must fit on a page
	var groups []*serviceGroup
	for _, service := range v.Services(domain) {
		reason := rules.Exclusion(domain, service)
		i := slices.IndexFunc(groups, func(g *serviceGroup) bool { return g.Reason == reason && len(g.Services) < largest })
		if i < 0 {
			i, groups = len(groups), append(groups, &serviceGroup{Domain: domain, Allowed: reason == "", Reason: reason})
		}
		groups[i].Services = append(groups[i].Services, service)
	}
	return groups
}

func (g *serviceGroup) addFields(v *home.View) {
	g.Fields, g.Required = map[string][]string{}, map[string][]string{}
	for _, service := range g.Services {
		for _, field := range v.Service(g.Domain, service).Fields {
			g.Fields[service] = append(g.Fields[service], field.Name)
			if field.Required {
				g.Required[service] = append(g.Required[service], field.Name)
			}
		}
	}
}
