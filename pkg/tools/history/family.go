// Package history holds the tools that tell what happened: states, statistics, the logbook, and the cause of a change.
package history

import "hearthgate/pkg/tool"

// Family declares the tools.
func Family() tool.Family {
	return tool.Family{Name: "history", Title: "History", Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "get_history", Title: "Get past states", Risk: tool.Read, Everyday: true,
			Doc: "Gives entities' past states, by default of the last day, with the lowest, highest and mean, or the time in each state.",
		}, getHistory),
		tool.New(tool.Spec{
			Name: "explain_change", Title: "Explain why something changed", Risk: tool.Read, Everyday: true,
			Doc: "Tells why an entity last changed: which automation, trigger, person or client did it.",
		}, explainChange),
		tool.New(tool.Spec{
			Name: "get_logbook", Title: "Get the logbook", Risk: tool.Read,
			Doc: "Lists what happened and who or what did it, newest first.",
		}, getLogbook),
		tool.New(tool.Spec{
			Name: "list_statistics", Title: "List long-term statistics", Risk: tool.Read,
			Doc: "Lists the sensors and meters that have long-term statistics.",
		}, listStatistics),
		tool.New(tool.Spec{
			Name: "get_long_term_statistics", Title: "Get long-term statistics", Risk: tool.Read,
			Doc: "Gives energy use, totals, means and extremes by hour, day or month, for up to 5 years.",
		}, getStatistics),
	}}
}
