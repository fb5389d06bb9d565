package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/journal"
)

// What Core answers here is of the whole home, and has not passed the Lens.

// questions lists the commands that a tool may send for itself. None changes anything.
var questions = strings.Fields(`auth/current_user backup/agents/info backup/config/info backup/info blueprint/list config/auth/list
	config/device_registry/list_composite_splits config_entries/get_single energy/get_prefs energy/info frontend/get_translations history/history_during_period logbook/get_events
	media_player/browse_media media_player/search_media recorder/list_statistic_ids recorder/statistics_during_period render_template
	repairs/list_issues schedule/list todo/item/list trace/get trace/list weather/subscribe_forecast`)

// Arguments is a question's.
type Arguments = map[string]any

func question(name string, arguments Arguments) (hass.Command, error) {
	if !slices.Contains(questions, name) {
		return nil, fmt.Errorf("%s is not known to be read-only", name)
	}
	command := hass.Command{}
	maps.Copy(command, arguments)
	command["type"] = name
	return command, nil
}

// Ask sends Core a command that only reads.
func (c *Call) Ask(ctx context.Context, name string, arguments Arguments) (answer *haconfig.Node, err error) {
	err = c.AskInto(ctx, name, arguments, &answer)
	return answer, err
}

// AskInto is Ask for an answer that is too large for a tree, or is better had as a struct.
func (c *Call) AskInto(ctx context.Context, name string, arguments Arguments, answer any) error {
	command, err := question(name, arguments)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, c.runner.Timing.Answer)
	defer cancel()
	return c.asRead(c.runner.parts.Core.Query(ctx, command, answer))
}

// asRead masks a failure, and drops the advice that is meant for a write.
func (c *Call) asRead(err error) error {
	if !hass.IsRefusal(err) {
		return err
	}
	masked := fault.From(c.fromCore(err, nil))
	if masked.Code == fault.Failed {
		masked.Hint = ""
	}
	return masked
}

// Listen is Ask for a command that Core answers with events. It gives the first that is wanted.
func (c *Call) Listen(ctx context.Context, name string, arguments Arguments, wanted func(*haconfig.Node) bool) (*haconfig.Node, error) {
	command, err := question(name, arguments)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.runner.Timing.Answer)
	defer cancel()
	event, err := c.runner.parts.Core.First(ctx, command, func(raw json.RawMessage) bool {
		event, err := haconfig.Parse(raw)
		return err != nil || wanted(event)
	})
	if err != nil {
		return nil, c.asRead(err)
	}
	return haconfig.Parse(event)
}

// CalendarEvents goes by REST, which alone gives the events' ids.
func (c *Call) CalendarEvents(ctx context.Context, calendar *home.Entity, span Span) (events *haconfig.Node, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.runner.Timing.Answer)
	defer cancel()
	query := url.Values{"start": {Wire(span.Start)}, "end": {Wire(span.End)}}
	err = c.runner.parts.Core.REST(ctx, http.MethodGet, "/calendars/"+calendar.ID+"?"+query.Encode(), nil, &events)
	return events, c.asRead(err)
}

// Consult calls a service that only answers, where Core has no command for that. An automation can
// listen even for such a call, so it is judged, and not made if it would set off anything sensitive.
func (c *Call) Consult(ctx context.Context, a action.Action) (*haconfig.Node, error) {
	if !slices.Contains([]string{"schedule.get_schedule", "wyzeapi.get_sprinkler_schedules", "wyzeapi.get_sprinkler_schedule_runs"}, a.Name()) {
		return nil, fmt.Errorf("%s is not known to be read-only", a.Name())
	}
	ctx, cancel := context.WithTimeout(ctx, c.runner.Timing.Answer)
	defer cancel()
	verdict, err := c.access.Judge(ctx, action.Action{Domain: a.Domain, Service: a.Service, ByEngine: a.ByEngine})
	if err != nil {
		return nil, err
	}
	if len(verdict.Concerns) > 0 {
		return nil, fault.New(fault.Forbidden, "Calling %s would set off something sensitive.", a.Name())
	}
	a.Responds = true
	var answer *haconfig.Node
	err = c.runner.parts.Core.Query(ctx, a.Command(), &answer)
	return answer.Get("response"), c.asRead(err)
}

// WritesBefore lists the latest writes of any client up to a moment, with Core's context ids for them.
func (c *Call) WritesBefore(ctx context.Context, moment time.Time) ([]journal.Entry, error) {
	return c.runner.parts.Journal.WritesBefore(ctx, moment)
}

// Pause waits, for something that Core announces by no event. It is false if the call has ended.
func Pause(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
