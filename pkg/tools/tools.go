// Package tools is the list of tool families.
package tools

import (
	"hearthgate/pkg/tool"
	"hearthgate/pkg/tools/access"
	"hearthgate/pkg/tools/alarm"
	"hearthgate/pkg/tools/climate"
	"hearthgate/pkg/tools/control"
	"hearthgate/pkg/tools/discovery"
	"hearthgate/pkg/tools/scripts"
)

// NewRegistry declares every tool.
func NewRegistry() (*tool.Registry, error) {
	return tool.NewRegistry(discovery.Family(), control.Family(), climate.Family(), scripts.Family(), alarm.Family(), access.Family())
}
