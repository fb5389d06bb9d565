// Package upkeep holds the tools that look after Home Assistant itself: backups, repairs, updates and reloading.
package upkeep

import "hearthgate/pkg/tool"

// Family declares the tools.
func Family() tool.Family {
	return tool.Family{Name: "upkeep", Title: "Backups, repairs and updates", Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "get_backup_status", Title: "Check the backups", Risk: tool.Read, WholeHome: true,
			Doc: "Tells when the last backups were made, where they are, and whether automatic ones work.",
		}, backupStatus),
		tool.New(tool.Spec{
			Name: "create_home_assistant_backup", Title: "Make a backup", Risk: tool.Destructive, WholeHome: true,
			Doc: "Backs Home Assistant up now, with the owner's backup settings. No older backup is deleted.",
		}, createBackup),
		tool.New(tool.Spec{
			Name: "list_repairs", Title: "List repairs", Risk: tool.Read, WholeHome: true,
			Doc: "Lists the problems and warnings that Home Assistant has raised as repairs.",
		}, listRepairs),
		tool.New(tool.Spec{
			Name: "list_updates", Title: "List pending updates", Risk: tool.Read,
			Doc: "Lists the software and firmware updates that are available. Only the owner can install them.",
		}, listUpdates),
		tool.New(tool.Spec{
			Name: "reload_integration", Title: "Reload an integration", Risk: tool.Write, WholeHome: true,
			Doc: "Reloads one integration that is stuck, once the owner approves.",
		}, reload),
	}}
}
