package tool

import (
	"context"
	"net/http"
	"time"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
)

// RunScript is Act for a script, which Core answers for only when it ends. One that
// outlasts the time for observing is left running.
func (c *Call) RunScript(ctx context.Context, script *home.Entity, variables action.Data) (out Outcome, err error) {
	cleared, err := c.clear(ctx, []action.Action{action.On(script, script.ScriptService(), variables)})
	if err != nil {
		return out, err
	}
	command := action.Action{Domain: "script", Service: cleared[0].Service, Data: cleared[0].Data, Responds: true}.Command()
	started, response, err := c.startRun(ctx, script, command)

	if err == nil && c.codeWasRight != nil {
		c.codeWasRight()
	}

	out.Status, out.Entities = statuses[action.Reached], []Observed{{Entity: Summarise(c.Lens, script)}}
	switch {
	case fault.Is(err, fault.OutcomeUnknown) && started:
		out.Status, out.Note = statuses[action.Moving], "It has started, and is still running. Its state is on until it ends."
	case hass.IsRefusal(err) && c.Home.Narrowed(): // Core quotes what a template read
		return out, fault.New(fault.Failed, "%s failed. Its earlier steps may have run.", script.ID).WithHint("Home Assistant's trace of it has the cause.")
	case err != nil:
		return out, c.fromCore(err, cleared)
	case !started && script.State().Value == "on":
		return out, fault.New(fault.Conflict, "%s is running already, and its mode allows no further run.", script.ID).WithHint("Its state is on until it ends.")
	default:
		out.Response, out.Note = c.shownResponse(response, "")
	}
	return out, nil
}

// RunAutomation is RunScript for an automation.
func (c *Call) RunAutomation(ctx context.Context, automation *home.Entity, skipConditions bool) (out Outcome, err error) {
	cleared, err := c.clear(ctx, []action.Action{action.On(automation, "trigger", action.Data{"skip_condition": skipConditions})})
	if err != nil {
		return out, err
	}
	started, _, err := c.startRun(ctx, automation, cleared[0].Command())
	out.Status, out.Entities = statuses[action.Reached], []Observed{{Entity: Summarise(c.Lens, automation, "last_triggered")}}
	switch {
	case fault.Is(err, fault.OutcomeUnknown) && started:
		out.Status, out.Note = statuses[action.Moving], "It has started, and is still running."
	case err != nil:
		return out, c.fromCore(err, cleared)
	case !started:
		out.Status, out.Note = "not_run", "Its conditions do not hold, or it is running already. get_trace says which."
	default:
		out.Note = "It has run. get_trace tells whether a step failed."
	}
	return out, nil
}

// startRun sends a command that Core answers only when the run ends, and stops waiting for one that is seen to go on.
func (c *Call) startRun(ctx context.Context, e *home.Entity, command hass.Command) (started bool, response *haconfig.Node, err error) {
	c.runner.writes.Add(1)
	defer c.runner.writes.Add(-1)
	before := e.State().JSON("last_triggered")
	hasStarted := func() bool { return e.State().JSON("last_triggered") != before }

	lasting := ctx
	ctx, cancel := context.WithTimeout(ctx, c.runner.Timing.Answer)
	defer cancel()
	defer time.AfterFunc(c.runner.Timing.Observe, func() {
		if c.runner.parts.Mirror.Await(ctx, c.runner.Timing.Answer, hasStarted); hasStarted() {
			cancel()
		}
	}).Stop()
	var said answer
	if err = c.runner.parts.Core.Write(ctx, command, &said); fault.Is(err, fault.OutcomeUnknown) && hasStarted() {
		// With no answer, the run's context is to be had from the state that it set.
		asking, stop := context.WithTimeout(lasting, time.Second)
		defer stop()
		_ = c.runner.parts.Core.REST(asking, http.MethodGet, "/states/"+e.ID, nil, &said)
	}
	c.noteContext(said.Context.ID)
	return hasStarted(), said.Response, err
}
