// Package diagnose holds the tools that give evidence of outages, with no log, address or command in it.
package diagnose

import (
	"time"

	"hearthgate/pkg/diagnostics"
	"hearthgate/pkg/tool"
)

type family struct{ engine *diagnostics.Engine }

func spec(name, title, doc string) tool.Spec {
	return tool.Spec{Name: name, Title: title, Doc: doc, Risk: tool.Diagnose, WholeHome: true, WithoutHome: true}
}

// Family declares the tools about Core and its host.
func Family(engine *diagnostics.Engine) tool.Family {
	f := family{engine}
	sync := spec("get_capability_sync_status", "Check for changed services", "Lists Home Assistant's services that were added, removed or changed since the baseline, and the tools affected.")
	sync.Risk = tool.Read
	return tool.Family{Name: "diagnostics", Title: "Diagnostics", Tools: []*tool.Tool{
		tool.New(spec("get_restart_outage_diagnostics", "Explain an outage", "Tells when and why the home was down: restarts, crashes, reboots. Default: the last 24 hours."), f.outages),
		tool.New(spec("list_diagnostic_events", "List diagnostic events", "Lists outages, disk and memory pressure and route failures of the last 8 days, the newest first."), f.events),
		tool.New(spec("get_host_runtime_health", "Check the host", "Gives the host's disk, memory, load and uptime, and Home Assistant's latency."), f.health),
		tool.New(spec("get_fixed_route_health", "Check the routes", "Tries the local and public addresses of Hearthgate and Home Assistant: DNS, TLS expiry, answer."), f.routes),
		tool.New(spec("list_integration_errors", "Count integrations' errors", "Counts each integration's logged errors and warnings, with exception types and no messages."), f.troubles),
		tool.New(sync, f.sync),
	}}
}

// LANFamily declares the tools about the owner's network.
func LANFamily(engine *diagnostics.Engine) tool.Family {
	f := family{engine}
	return tool.Family{Name: "lan", Title: "Local network", IsOn: func() bool { return engine.LAN.Subnet().IsValid() }, Tools: []*tool.Tool{
		tool.New(spec("get_lan_gateway_status", "Check the router", "Tells whether the router answers, and on which services."), f.gateway),
		tool.New(spec("list_lan_nodes", "List the network's nodes", "Finds the LAN's hosts that listen on some services. It gives no addresses."), f.nodes),
		tool.New(spec("probe_lan_node", "Check one node", "Tries one LAN host's services, with their latency."), f.probe),
	}}
}

// local is in UTC if the home has never been loaded.
func local(call *tool.Call, moment time.Time) time.Time {
	if call.Home == nil {
		return moment.UTC()
	}
	return moment.In(call.Home.Location())
}

func timeOf(call *tool.Call, moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return local(call, moment).Format(time.RFC3339)
}
