// Package discovery holds the tools that find and read what is in the home.
// All of them answer from memory.
package discovery

import "hearthgate/pkg/tool"

// Family declares the tools.
func Family() tool.Family {
	return tool.Family{Name: "discovery", Title: "Discovery", Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "get_home_overview", Title: "Home overview", Risk: tool.Read, Everyday: true,
			Doc: "Summarises the home: time, units, areas, counts, and what is unlocked or open.",
		}, overview),
		tool.New(tool.Spec{
			Name: "search_entities", Title: "Search entities", Risk: tool.Read, Everyday: true,
			Doc: "Finds entities by name, alias, id, area, floor or device, best first, with their states. Tolerates typos. Filters are exact.",
		}, searchEntities),
		tool.New(tool.Spec{
			Name: "list_entities", Title: "List entities", Risk: tool.Read, Everyday: true,
			Doc: "Lists entities with their states. Filters are exact, and all must match.",
		}, listEntities),
		tool.New(tool.Spec{
			Name: "get_state", Title: "Get an entity's state", Risk: tool.Read, Everyday: true,
			Doc: "Gives one entity's state and attributes.",
		}, getState),
		tool.New(tool.Spec{
			Name: "list_areas", Title: "List areas", Risk: tool.Read, Everyday: true,
			Doc: "Lists the areas (rooms), floors and labels.",
		}, listAreas),
		tool.New(tool.Spec{
			Name: "list_devices", Title: "List devices", Risk: tool.Read,
			Doc: "Lists physical devices with their maker, model and area.",
		}, listDevices),
		tool.New(tool.Spec{
			Name: "get_device", Title: "Get a device", Risk: tool.Read,
			Doc: "Gives one device and the states of its entities.",
		}, getDevice),
		tool.New(tool.Spec{
			Name: "list_registry_entities", Title: "List registry entries", Risk: tool.Read,
			Doc: "Lists entity registry entries: integration, device, aliases, labels, and whether hidden or disabled.",
		}, listRegistryEntities),
		tool.New(tool.Spec{
			Name: "list_integrations", Title: "List integrations", Risk: tool.Read,
			Doc: "Lists the configured integrations and whether each has loaded.",
		}, listIntegrations),
		tool.New(tool.Spec{
			Name: "list_services", Title: "List services", Risk: tool.Read,
			Doc: "Lists the services (actions) that call_service allows, and why each other one is excluded. With a domain, also their fields.",
		}, listServices),
		tool.New(tool.Spec{
			Name: "get_system_health", Title: "System health", Risk: tool.Read,
			Doc: "Shows which devices are broken or offline: unavailable entities by integration, and integrations that failed to load.",
		}, systemHealth),
		tool.New(tool.Spec{
			Name: "render_template", Title: "Render a template", Risk: tool.Read, WholeHome: true,
			Doc: "Renders a Jinja template against the home's states, to try it out.",
		}, renderTemplate),
	}}
}
