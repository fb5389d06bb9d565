//go:build e2e

package e2e

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
)

// integrate sets an integration up until the test ends.
func integrate(t *testing.T, domain string, answer object) {
	t.Helper()
	require.NoError(t, core.Flow(t.Context(), domain, answer))
	t.Cleanup(func() {
		entry := coreCommand(t, object{"type": "config_entries/get", "domain": domain}).Get("0.entry_id").Str
		require.NoError(t, core.Delete(lasting(t), "/api/config/config_entries/entry/"+entry))
		letHearthgateCatchUp(t)
	})
	letHearthgateCatchUp(t)
}

func TestTheForecastIsCoresAndOnlyAServiceThatAnswersIsAskedTo(t *testing.T) {
	inBothUnits(t, func(t *testing.T, unit string, _ func(float64) float64) {
		client := connect(t)
		const south = "weather.demo_weather_south"
		inCore := coreCommand(t, object{
			"type": "call_service", "domain": "weather", "service": "get_forecasts", "return_response": true, "service_data": object{"entity_id": south, "type": "daily"},
		}).Get(`response.weather\.demo_weather_south.forecast.#.temperature`)
		got := client.OK("get_weather_forecast", `{"entity_id":"`+south+`"}`)
		var temperatures []string
		for i, column := range got.Get("columns").Array() {
			for _, row := range got.Get("forecast").Array() {
				if column.Str == "temperature" {
					temperatures = append(temperatures, row.Array()[i].String())
				}
			}
		}
		assert.Equal(t, mcptest.Texts(inCore), temperatures)
		assert.Equal(t, attributeOf(t, south, "temperature_unit").Str, got.Get("units.temperature").Str)
		assert.Equal(t, unit, got.Get("units.temperature").Str)
		assert.Regexp(t, `\+0[12]:00$`, got.Get("forecast.0.0").Str)
		client.Fails("get_weather_forecast", `{"entity_id":"`+south+`","forecast_type":"hourly"}`, fault.InvalidArgument, "daily")
		client.Fails("get_weather_forecast", `{}`, fault.InvalidArgument, south)

		// Core refuses either call if the flag is wrong.
		answered := client.Done("call_service", serviceCall("weather.get_forecasts", south, `{"type":"daily"}`))
		assert.Equal(t, inCore.Raw, answered.Get(`response.weather\.demo_weather_south.forecast.#.temperature`).Raw)
		assert.False(t, client.Done("call_service", serviceCall("light.turn_on", "light.hall_lamp", `{}`)).Get("response").Exists())
	})
}

func eventsInCore(t *testing.T, from, to string) gjson.Result {
	t.Helper()
	return coreGet(t, "/api/calendars/calendar.family?"+url.Values{"start": {from + "T00:00:00"}, "end": {to + "T00:00:00"}}.Encode())
}

func TestAnEventIsCreatedAcrossAClockChangeMovedAndDeleted(t *testing.T) {
	integrate(t, "local_calendar", object{"calendar_name": "Family"})
	client := newClient(t)
	const family = `"entity_id":"calendar.family"`
	inCore := func() string {
		return eventsInCore(t, "2026-10-01", "2026-11-30").Get("#.[summary,start.@values.0,end.@values.0,description,location]").Raw
	}
	const party = `{` + family + `,"summary":"Party","start_time":"2026-10-24T22:00","end_time":"2026-10-25T06:00","description":"Bring cake","location":"Barn"}`
	made := client.Done("create_calendar_event", party)
	assert.Equal(t, "unchanged", client.OK("create_calendar_event", party).Get("status").Str)
	assert.Equal(t, `[["Party","2026-10-24T22:00:00+02:00","2026-10-25T06:00:00+01:00","Bring cake","Barn"]]`, inCore())

	which := family + `,"uid":` + made.Get("event.uid").Raw
	client.Done("update_calendar_event", `{`+which+`,"start_time":"2026-10-31 20:00"}`)
	assert.Equal(t, `[["Party","2026-10-31T20:00:00+01:00","2026-11-01T05:00:00+01:00","Bring cake","Barn"]]`, inCore())
	client.Done("update_calendar_event", `{`+which+`,"summary":"Fair","start_date":"2026-11-02","clear":["location"]}`)
	assert.Regexp(t, `^\[\["Fair","2026-11-02","2026-11-03","Bring cake",(null|"")\]\]$`, inCore())
	assert.Equal(t, `["Fair"]`, client.OK("get_calendar_events", `{"start_time":"2026-11-02"}`).Get("events.#.summary").Raw)
	assert.Equal(t, `[]`, client.OK("get_calendar_events", `{`+family+`,"start_time":"2026-11-03"}`).Get("events").Raw)

	client.Fails("create_calendar_event", `{`+family+`,"summary":"x","start_time":"2026-11-02T10:00","end_time":"2026-11-02T09:00"}`, fault.InvalidArgument, "before it starts")
	client.Fails("create_calendar_event", `{`+family+`,"summary":"x","start_date":"2026-11-02","end_time":"2026-11-02T09:00"}`, fault.InvalidArgument)
	client.Fails("create_calendar_event", `{"entity_id":"calendar.calendar_1","summary":"x","start_date":"2026-11-02"}`, fault.InvalidArgument, "cannot create")
	client.Fails("update_calendar_event", `{`+family+`,"uid":"nope","summary":"x"}`, fault.NotFound)
	client.Fails("get_calendar_events", `{"entity_id":"calendar.famly"}`, fault.NotFound, "calendar.family")
	client.Fails("delete_calendar_event", `{`+which+`}`, fault.ConfirmationRequired, "Fair")
	client.Done("delete_calendar_event", `{`+which+`,"confirmed":true}`)
	assert.Equal(t, `[]`, inCore())
}

func TestOneEventOfASeriesIsChangedWithoutTheOthers(t *testing.T) {
	integrate(t, "local_calendar", object{"calendar_name": "Family"})
	client := newClient(t)
	const family = `"entity_id":"calendar.family"`
	client.Done("create_calendar_event", `{`+family+`,"summary":"Bins","start_time":"2026-10-12T07:00","rrule":"FREQ=WEEKLY;COUNT=5"}`)
	series := client.OK("get_calendar_events", `{`+family+`,"start_time":"2026-10-01","end_time":"2026-12-01"}`).Get("events").Array()
	require.Len(t, series, 5)
	one := func(i int) string {
		return family + `,"uid":` + series[i].Get("uid").Raw + `,"recurrence_id":` + series[i].Get("recurrence_id").Raw
	}
	client.Fails("delete_calendar_event", `{`+family+`,"uid":`+series[0].Get("uid").Raw+`,"confirmed":true}`, fault.InvalidArgument, "series")
	client.Done("update_calendar_event", `{`+one(1)+`,"summary":"Glass"}`)
	client.Done("delete_calendar_event", `{`+one(0)+`,"confirmed":true}`)
	client.Done("delete_calendar_event", `{`+one(4)+`,"and_following":true,"confirmed":true}`)
	client.Fails("update_calendar_event", `{`+one(2)+`,"and_following":true,"summary":"Paper"}`, fault.ConfirmationRequired, "come back")
	client.Done("update_calendar_event", `{`+one(2)+`,"and_following":true,"summary":"Paper","confirmed":true}`)
	assert.Equal(t, `[["Glass","2026-10-19T07:00:00+02:00"],["Paper","2026-10-26T07:00:00+01:00"],["Paper","2026-11-02T07:00:00+01:00"]]`,
		eventsInCore(t, "2026-10-01", "2026-12-31").Get("#.[summary,start.dateTime]").Raw)
}

func TestASeriesMovesToAnotherWeekdayOnlyWithItsRule(t *testing.T) {
	integrate(t, "local_calendar", object{"calendar_name": "Family"})
	client := newClient(t)
	client.Done("create_calendar_event", `{"entity_id":"Family","summary":"Yoga","start_time":"2026-10-05T07:00","rrule":"FREQ=WEEKLY;COUNT=4;BYDAY=MO"}`)
	second := client.OK("get_calendar_events", `{"entity_id":"Family","start_time":"2026-10-12"}`).Get("events.0")
	move := `{"entity_id":"Family","uid":` + second.Get("uid").Raw + `,"recurrence_id":` + second.Get("recurrence_id").Raw + `,"start_time":"2026-10-13","and_following":true,"confirmed":true`
	client.Fails("update_calendar_event", move+`}`, fault.InvalidArgument, "rrule")
	client.Done("update_calendar_event", move+`,"rrule":"FREQ=WEEKLY;COUNT=4;BYDAY=TU"}`)
	assert.Equal(t, `["2026-10-05T07:00:00+02:00","2026-10-13T07:00:00+02:00","2026-10-20T07:00:00+02:00","2026-10-27T07:00:00+01:00"]`,
		eventsInCore(t, "2026-10-01", "2026-12-31").Get("#.start.dateTime").Raw)
}

func TestAnEventOrAnItemThatWouldUnlockWaitsForTheOwner(t *testing.T) {
	integrate(t, "local_calendar", object{"calendar_name": "Family"})
	integrate(t, "local_todo", object{"todo_list_name": "Chores"})
	client := editor(t)
	coreSave(t, "automation", "cleaner", `{"triggers":[{"trigger":"calendar","entity_id":"calendar.family","event":"start"},{"trigger":"state","entity_id":["todo.chores",
		"valve.orchard","vacuum.dreame","media_player.screen","remote.remote_one"]}],"actions":{"action":"lock.unlock","entity_id":"`+door+`"}}`)
	commands := misbehave(t, door, nil)
	for tool, arguments := range map[string]string{
		"create_calendar_event": `"entity_id":"calendar.family","summary":"Cleaner","start_time":"+1m"`,
		"add_todo_item":         `"entity_id":"todo.chores","item":"x"`,
		"control_valve":         `"entity_id":"valve.orchard","action":"open"`,
		"clean_vacuum_rooms":    `"entity_id":"vacuum.dreame","room_ids":[1]`,
		"speak_text":            `"message":"x","media_player_entity_id":"media_player.screen"`,
		"play_media":            `"entity_id":"media_player.screen","media_content_id":"x","media_content_type":"music"`,
		"control_remote":        `"entity_id":"remote.remote_one","action":"turn_on"`,
	} {
		client.Fails(tool, `{`+arguments+`,"confirmed":true}`, fault.ApprovalRequired, door)
	}
	assert.Zero(t, commands())
	assert.Empty(t, eventsInCore(t, time.Now().AddDate(0, 0, -1).Format(time.DateOnly), time.Now().AddDate(0, 0, 2).Format(time.DateOnly)).Array())
}

func TestToDoItems(t *testing.T) {
	integrate(t, "local_todo", object{"todo_list_name": "Chores"})
	client := connect(t)
	const chores = `"entity_id":"Chores"`
	inCore := func() string {
		return coreCommand(t, object{"type": "todo/item/list", "entity_id": "todo.chores"}).Get("items.#.[summary,status,due]").Raw
	}
	client.Done("add_todo_item", `{`+chores+`,"item":"Milk"}`)
	client.Done("add_todo_item", `{`+chores+`,"item":"Taxes","due_datetime":"2027-07-01 09:00","description":"Both years"}`)
	client.Done("update_todo_item", `{`+chores+`,"item":"milk","status":"completed"}`)
	client.Done("add_todo_item", `{`+chores+`,"item":"Milk","due_date":"2027-01-02"}`)
	assert.Equal(t, `["Taxes","Milk"]`, client.OK("list_todo_items", `{`+chores+`}`).Get("items.#.summary").Raw)
	client.Done("update_todo_item", `{`+chores+`,"item":"Milk","rename":"Oat milk"}`)
	assert.Equal(t, `[["Milk","completed"],["Taxes","needs_action","2027-07-01T09:00:00+02:00"],["Oat milk","needs_action","2027-01-02"]]`, inCore())

	client.Done("update_todo_item", `{`+chores+`,"item":"Oat milk","rename":"Milk"}`)
	client.Fails("remove_todo_item", `{`+chores+`,"item":"Milk","confirmed":true}`, fault.InvalidArgument, "2 items")
	done := client.OK("list_todo_items", `{`+chores+`,"status":"completed"}`).Get("items.0.uid").Raw
	client.Done("remove_todo_item", `{`+chores+`,"item":`+done+`,"confirmed":true}`)
	client.Fails("remove_todo_item", `{`+chores+`,"item":"taxes"}`, fault.ConfirmationRequired, "Taxes")
	client.Done("remove_todo_item", `{`+chores+`,"item":"taxes","confirmed":true}`)
	assert.Equal(t, `[["Milk","needs_action","2027-01-02"]]`, inCore())

	client.Done("update_todo_item", `{`+chores+`,"item":"Milk","clear":["due"]}`)
	assert.Equal(t, `[["Milk","needs_action"]]`, inCore())

	client.Done("add_todo_item", `{"item":"Eggs"}`)
	assert.Equal(t, "Eggs", coreCommand(t, object{"type": "todo/item/list", "entity_id": "todo.shopping_list"}).Get("items.0.summary").Str, "the default list")
	client.Done("remove_todo_item", `{"item":"Eggs","confirmed":true}`)

	client.Fails("update_todo_item", `{`+chores+`,"item":"Mlik","status":"completed"}`, fault.NotFound, "Milk")
	client.Fails("add_todo_item", `{`+chores+`,"item":"x","due_date":"soon"}`, fault.InvalidArgument)
	client.Fails("list_todo_items", `{"entity_id":"light.hall_lamp"}`, fault.InvalidArgument)
}

func TestAScheduleIsReadWhereverItIsWritten(t *testing.T) {
	client := editor(t)
	assert.Equal(t, `[["22:00:00",2]]`, client.OK("get_schedule", `{"entity_id":"Quiet Hours"}`).Get("week.sunday.#.[from,data.level]").Raw)
	const day = `[{"from":"07:00:00","to":"08:00:00"}]`
	client.Done("save_helper", `{"identifier":"Mornings","type":"schedule","helper":{"monday":`+day+`,"friday":`+day+`}}`)
	assert.JSONEq(t, `{"monday,friday":`+day+`,"tuesday,wednesday,thursday,saturday,sunday":[]}`, client.OK("get_schedule", `{"entity_id":"Mornings"}`).Get("week").Raw)

	coreSave(t, "automation", "listener", `{"triggers":{"trigger":"event","event_type":"call_service","event_data":{"domain":"schedule"}},"actions":{"action":"lock.unlock","entity_id":"`+door+`"}}`)
	commands := misbehave(t, door, nil)
	client.Fails("get_schedule", `{"entity_id":"Quiet Hours"}`, fault.Forbidden, "sensitive")
	assert.Zero(t, commands())
}
