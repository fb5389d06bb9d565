package tool

import (
	"context"
	"slices"

	"hearthgate/pkg/action"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// Days is the keys of a schedule's week.
var Days = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}

// Week gives a schedule helper's blocks by day, also for one that is written in YAML.
func (c *Call) Week(ctx context.Context, schedule *home.Entity) (*haconfig.Node, error) {
	if err := Available(schedule); err != nil {
		return nil, err
	}
	stored, err := c.Ask(ctx, "schedule/list", nil)
	if err != nil {
		return nil, err
	}
	for _, item := range stored.List() {
		if item.Get("id").String() == string(schedule.Entry.UniqueID) {
			return item.Only(Days...), nil
		}
	}
	response, err := c.Consult(ctx, action.On(schedule, "get_schedule", nil))
	return response.Get(schedule.ID).Only(Days...), err
}

// AlikeDays groups the days of which the same is said.
func AlikeDays(say func(day string) string) (groups [][]string) {
	for _, day := range Days {
		if i := slices.IndexFunc(groups, func(group []string) bool { return say(group[0]) == say(day) }); i >= 0 {
			groups[i] = append(groups[i], day)
		} else {
			groups = append(groups, []string{day})
		}
	}
	return groups
}
