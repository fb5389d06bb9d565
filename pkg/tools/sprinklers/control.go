package sprinklers

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/irrigation"
	"hearthgate/pkg/tool"
)

type inMinutes struct {
	Zone    int     `json:"zone" min:"1" max:"48"`
	Minutes float64 `json:"duration_minutes" min:"1" max:"180"`
}

type inSeconds struct {
	Zone    string `json:"zone_id" max:"255" jsonschema:"zone-1, or its name."`
	Seconds int    `json:"duration_seconds" min:"1" max:"10800"`
}

func (in inMinutes) exact() inSeconds {
	return inSeconds{"zone-" + strconv.Itoa(in.Zone), int(math.Round(in.Minutes * 60))}
}

type sequence[T any] struct {
	Zones []T `json:"zones" min:"1" max:"48"`
}

type commandOutput struct {
	Status    string              `json:"status"`
	CommandID string              `json:"command_id"`
	Operation string              `json:"operation"`
	Evidence  irrigation.Evidence `json:"evidence"`
	Run       runStatus           `json:"run"`
	Note      string              `json:"note,omitempty"`
}

func (f family) runZone(ctx context.Context, call *tool.Call, in inMinutes) (commandOutput, error) {
	return f.runZoneExact(ctx, call, in.exact())
}

func (f family) runZoneExact(ctx context.Context, call *tool.Call, in inSeconds) (commandOutput, error) {
	return f.runSequenceExact(ctx, call, sequence[inSeconds]{[]inSeconds{in}})
}

func (f family) runSequence(ctx context.Context, call *tool.Call, in sequence[inMinutes]) (commandOutput, error) {
	var exact sequence[inSeconds]
	for _, zone := range in.Zones {
		exact.Zones = append(exact.Zones, zone.exact())
	}
	return f.runSequenceExact(ctx, call, exact)
}

func (f family) runSequenceExact(ctx context.Context, call *tool.Call, in sequence[inSeconds]) (out commandOutput, err error) {
	var legs []irrigation.Leg
	var zones []irrigation.Zone
	total := 0
	for _, wanted := range in.Zones {
		z, err := f.find(call, wanted.Zone)
		if err != nil {
			return out, err
		}
		if slices.Contains(zones, z) {
			return out, fault.Invalid("%s is in the sequence twice.", z.ID())
		}
		legs, zones, total = append(legs, irrigation.Leg{Zone: z, Seconds: wanted.Seconds}), append(zones, z), total+wanted.Seconds
	}
	if total > irrigation.MaxSeconds {
		return out, fault.Invalid("That is %d s in all, and a run may take %d s.", total, irrigation.MaxSeconds)
	}
	// The engine checks again. This only spares the user from confirming what cannot be done.
	if f.engine.Status().Phase == irrigation.Idle {
		if err := f.engine.CheckReady(ctx, call.Access().Whole(), zones); err != nil {
			return out, err
		}
	}
	return f.command(ctx, call, "water "+describe(call, legs), legs, func(ctx context.Context) error { return f.engine.Start(ctx, call.Grant.Name, legs) })
}

func describe(call *tool.Call, legs []irrigation.Leg) string {
	var parts []string
	for _, leg := range legs {
		parts = append(parts, fmt.Sprintf("%s (%s) for %d s", leg.Zone.ID(), nameOf(call, leg.Zone), leg.Seconds))
	}
	return strings.Join(parts, ", then ")
}

// command clears something that opens some legs, has the engine do it, and tells how it went.
func (f family) command(ctx context.Context, call *tool.Call, summary string, opens []irrigation.Leg, do func(context.Context) error) (commandOutput, error) {
	if err := call.ClearForEngine(ctx, summary, irrigation.Actions(call.Access().Whole(), opens)...); err != nil {
		return commandOutput{}, err
	}
	if err := do(ctx); err != nil {
		return commandOutput{}, call.FromEngine(err)
	}
	return f.observe(ctx, call), nil
}

// observe waits up to 3 s for the controller to show the command.
func (f family) observe(ctx context.Context, call *tool.Call) commandOutput {
	run := f.engine.Status()
	out := commandOutput{Status: "accepted", CommandID: run.Last.ID, Operation: run.Last.Operation, Evidence: irrigation.Commanded}
	isSettled := func() bool {
		traits := run.Current.Zone.Kind.Traits()
		return !run.HasZone() || run.Phase == irrigation.Running && run.SawOpen || traits.Echoes || traits.Silent
	}
	for until := time.Now().Add(3 * time.Second); !isSettled() && time.Now().Before(until) && tool.Pause(ctx, 20*time.Millisecond); {
		run = f.engine.Status()
	}
	switch out.Run = f.statusOf(call, run); {
	case run.Phase == irrigation.Running && run.SawOpen && !run.Current.Zone.Kind.Traits().Echoes:
		out.Status, out.Evidence = "in_progress", irrigation.Reported
	case !run.HasZone():
		if out.Status = "completed"; run.Closed != "" && time.Since(run.Since) < time.Minute {
			out.Evidence = run.Closed
		}
	case run.Phase == irrigation.Stopping && run.StoppedAt.IsZero():
		out.Status, out.Evidence, out.Note = "partial", irrigation.Calculated, "No stop has reached the zone, which may be watering. Stops go on being sent. Tell the user."
	default:
		out.Note = "The controller has not confirmed it. Do not repeat it: get_sprinkler_command_status follows it."
	}
	return out
}

// ownRun is the run, if the client sees all of it.
func (f family) ownRun(call *tool.Call) (irrigation.Run, error) {
	run := f.engine.Status()
	if _, err := f.zones(call); err != nil {
		return run, err
	}
	if !seesRun(call, run) {
		return run, fault.New(fault.Forbidden, "The run has zones that this client may not use.")
	}
	if run.Phase == irrigation.Idle {
		return run, fault.New(fault.Conflict, "Hearthgate has no run.").WithHint("stop_sprinklers also stops watering that something else began.")
	}
	return run, nil
}

func seesRun(call *tool.Call, run irrigation.Run) bool {
	return !slices.ContainsFunc(run.Legs(), func(leg irrigation.Leg) bool { return !sees(call, leg.Zone) })
}

func (f family) pause(ctx context.Context, call *tool.Call, _ tool.None) (commandOutput, error) {
	if _, err := f.ownRun(call); err != nil {
		return commandOutput{}, err
	}
	return f.command(ctx, call, "pause the watering", nil, f.engine.Pause)
}

// resume is judged anew, as the water then runs at a time that nobody has approved.
func (f family) resume(ctx context.Context, call *tool.Call, _ tool.None) (commandOutput, error) {
	run, err := f.ownRun(call)
	if err != nil {
		return commandOutput{}, err
	}
	return f.command(ctx, call, "go on to water "+describe(call, run.Queue), run.Queue, f.engine.Resume)
}

func (f family) skip(ctx context.Context, call *tool.Call, _ tool.None) (commandOutput, error) {
	run, err := f.ownRun(call)
	if err != nil {
		return commandOutput{}, err
	}
	return f.command(ctx, call, "skip the rest of "+run.Legs()[0].Zone.ID(), nil, f.engine.Skip)
}

func (f family) refresh(ctx context.Context, call *tool.Call, _ tool.None) (summaryOutput, error) {
	zones, err := f.zones(call)
	if err != nil {
		return summaryOutput{}, err
	}
	var polls []action.Action
	for _, z := range controllers(zones) {
		e := z.Entity(call.Home)
		if e == nil {
			continue
		}
		poll := action.Action{Domain: "homeassistant", Service: "update_entity", Data: action.Data{"entity_id": e.ID}}
		if z.Kind == irrigation.Wyze && irrigation.HasOverlay(call.Home) {
			poll = irrigation.OnController(e, "refresh_sprinkler", action.Data{})
		}
		poll.ByEngine, poll.Traceless, poll.Raw = true, true, poll.Command()
		polls = append(polls, poll)
	}
	if _, err := call.Act(ctx, polls...); err != nil {
		return summaryOutput{}, err
	}
	out, err := f.summary(ctx, call, tool.None{})
	out.Status = "completed"
	return out, err
}
