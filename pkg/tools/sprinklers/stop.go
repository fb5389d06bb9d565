package sprinklers

import (
	"context"
	"slices"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/irrigation"
	"hearthgate/pkg/tool"
)

// besideRun lists the zones that get a stop beside the run's own, and names the open ones that must not.
func (f family) besideRun(ctx context.Context, call *tool.Call, run irrigation.Run) (others []irrigation.Zone, held []string) {
	whole, current := call.Access().Whole(), run.Current.Zone
	for _, z := range f.engine.Stoppable(whole) {
		if !sees(call, z) || run.HasZone() && (z.Key == current.Key || !sees(call, current) && z.Controller == current.Controller) {
			continue
		}
		// The run's own stop was judged when it began.
		if concerns, err := call.JudgeForEngine(ctx, z.StopActions(whole)...); err == nil && len(concerns) == 0 {
			others = append(others, z)
		} else if z.Flow(whole) != irrigation.Shut {
			held = append(held, nameOf(call, z))
		}
	}
	return others, held
}

func (f family) stop(ctx context.Context, call *tool.Call, _ tool.None) (out commandOutput, err error) {
	if _, err := f.zones(call); err != nil {
		return out, err
	}
	if err := call.ClearForEngine(ctx, "stop all watering"); err != nil {
		return out, err
	}
	whole, run := call.Access().Whole(), f.engine.Status()
	endsRun := len(run.Legs()) == 0 || sees(call, run.Legs()[0].Zone)
	if endsRun {
		f.engine.Stop(ctx)
	} else {
		f.engine.Drop(ctx, func(z irrigation.Zone) bool { return sees(call, z) })
	}
	out = commandOutput{Status: "partial", CommandID: f.engine.Status().Last.ID, Operation: "stop", Evidence: irrigation.Calculated, Run: f.statusOf(call, f.engine.Status())}
	if whole.Stale != nil {
		out.Note = "Home Assistant is away, so no stop reached a zone. The queue is dropped, and Hearthgate closes its own run's zone once it can. It is safe to repeat."
		return out, nil
	}

	others, held := f.besideRun(ctx, call, run)
	var failed []string
	for _, z := range f.engine.Halt(ctx, whole, others) {
		failed = append(failed, nameOf(call, z))
	}
	isOpen := func(z irrigation.Zone) bool { return z.Flow(whole) == irrigation.Open }
	allShut := call.Await(ctx, func() bool { return !slices.ContainsFunc(others, isOpen) })
	if endsRun {
		out = f.observe(ctx, call)
	}
	// It rests on the weakest of the zones.
	if out.Status == "completed" && !run.HasZone() {
		out.Evidence = irrigation.Reported
	}
	if out.Status == "completed" && slices.ContainsFunc(others, func(z irrigation.Zone) bool { return z.Flow(whole) != irrigation.Shut || z.Kind.Traits().Echoes }) {
		out.Evidence = irrigation.Commanded
	}
	switch {
	case !endsRun:
		out.Note = "A run goes on in a zone that this client may not use. The client's own zones were taken out of it."
	case out.Status == "partial":
	case len(failed) > 0:
		out.Status, out.Evidence, out.Note = "partial", irrigation.Commanded, "No stop reached: "+fault.List(failed)+". It is safe to repeat."
	case len(held) > 0:
		out.Status, out.Note = "partial", "Left, as closing these sets off something sensitive: "+fault.List(held)+". turn_off and control_valve ask the owner."
	case !allShut || out.Status == "accepted":
		out.Status, out.Evidence, out.Note = "accepted", irrigation.Commanded, "Not every zone is known to be closed yet. It is safe to repeat."
	}
	return out, nil
}
