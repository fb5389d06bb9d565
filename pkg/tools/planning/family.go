// Package planning holds the tools for what is to come: the weather, calendars, schedules and to-do lists.
package planning

import "hearthgate/pkg/tool"

// Family declares the tools.
func Family() tool.Family {
	calendar, todo := []string{"calendar"}, []string{"todo"}
	return tool.Family{Name: "planning", Title: "Weather, calendars and lists", Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "get_weather_forecast", Title: "Get the weather forecast", Risk: tool.Read, Needs: []string{"weather"},
			Doc: "Gives the weather forecast: temperature, rain and wind.",
		}, getForecast),
		tool.New(tool.Spec{
			Name: "get_calendar_events", Title: "List calendar events", Risk: tool.Read, Needs: calendar,
			Doc: "Lists the events of one calendar or all, by default for the next week.",
		}, getEvents),
		tool.New(tool.Spec{
			Name: "create_calendar_event", Title: "Add a calendar event", Risk: tool.Write, Needs: calendar,
			Doc: "Adds an event or appointment, with times or for whole days.",
		}, createEvent),
		tool.New(tool.Spec{
			Name: "update_calendar_event", Title: "Change a calendar event", Risk: tool.Write, Idempotent: true, Needs: calendar,
			Doc: "Changes or moves an event or appointment. A new start alone keeps its length.",
		}, updateEvent),
		tool.New(tool.Spec{
			Name: "delete_calendar_event", Title: "Delete a calendar event", Risk: tool.Destructive, Needs: calendar,
			Doc: "Deletes an event for good.",
		}, deleteEvent),
		tool.New(tool.Spec{
			Name: "get_schedule", Title: "Read a schedule", Risk: tool.Read, Needs: []string{"schedule"},
			Doc: "Gives a schedule helper's week. save_helper changes it.",
		}, getSchedule),
		tool.New(tool.Spec{
			Name: "list_todo_items", Title: "Read a to-do list", Risk: tool.Read, Needs: todo,
			Doc: "Lists the items of a to-do or shopping list.",
		}, listItems),
		tool.New(tool.Spec{
			Name: "add_todo_item", Title: "Add to a to-do list", Risk: tool.Write, Needs: todo,
			Doc: "Adds an item to a to-do or shopping list.",
		}, addItem),
		tool.New(tool.Spec{
			Name: "update_todo_item", Title: "Complete or change a to-do item", Risk: tool.Write, Idempotent: true, Needs: todo,
			Doc: "Ticks off, renames or changes an item of a to-do or shopping list.",
		}, updateItem),
		tool.New(tool.Spec{
			Name: "remove_todo_item", Title: "Remove a to-do item", Risk: tool.Destructive, Needs: todo,
			Doc: "Removes an item from a to-do or shopping list for good.",
		}, removeItem),
	}}
}
