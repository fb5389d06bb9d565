// Package tools is the list of tool families.
package tools

import (
	"hearthgate/pkg/diagnostics"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/energy"
	"hearthgate/pkg/irrigation"
	"hearthgate/pkg/solaredge"
	"hearthgate/pkg/tool"
	"hearthgate/pkg/tools/access"
	"hearthgate/pkg/tools/alarm"
	"hearthgate/pkg/tools/automations"
	"hearthgate/pkg/tools/cards"
	"hearthgate/pkg/tools/changes"
	"hearthgate/pkg/tools/cleaning"
	"hearthgate/pkg/tools/climate"
	"hearthgate/pkg/tools/control"
	"hearthgate/pkg/tools/cooking"
	"hearthgate/pkg/tools/dashboards"
	"hearthgate/pkg/tools/diagnose"
	"hearthgate/pkg/tools/discovery"
	"hearthgate/pkg/tools/helpers"
	"hearthgate/pkg/tools/history"
	"hearthgate/pkg/tools/housekeeping"
	"hearthgate/pkg/tools/media"
	"hearthgate/pkg/tools/planning"
	"hearthgate/pkg/tools/scripts"
	"hearthgate/pkg/tools/solar"
	"hearthgate/pkg/tools/sprinklers"
	"hearthgate/pkg/tools/thermostats"
	"hearthgate/pkg/tools/upkeep"
)

// Engines is what tools need besides their Call. The zero value serves to list them, and not to run them.
type Engines struct {
	Editor      *edit.Editor
	Irrigation  *irrigation.Engine
	Bridge      *energy.Bridge
	SolarEdge   *solaredge.Client
	Diagnostics *diagnostics.Engine
}

// NewRegistry declares every tool.
func NewRegistry(engines Engines) (*tool.Registry, error) {
	editor := engines.Editor
	return tool.NewRegistry(
		discovery.Family(), control.Family(), climate.Family(), scripts.Family(), alarm.Family(),
		history.Family(), planning.Family(), thermostats.Family(editor), media.Family(editor), cleaning.Family(), cooking.Family(), upkeep.Family(),
		sprinklers.Family(engines.Irrigation), solar.Family(engines.Bridge), solar.CloudFamily(engines.SolarEdge),
		diagnose.Family(engines.Diagnostics), diagnose.LANFamily(engines.Diagnostics),
		automations.Family(editor), helpers.Family(editor), dashboards.Family(editor), cards.Family(editor), housekeeping.Family(editor), changes.Family(editor),
		access.Family(),
	)
}
