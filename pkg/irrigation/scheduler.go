package irrigation

import (
	"context"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/store"
)

// BySchedule is the source of a scheduled run.
const BySchedule = "schedule"

// Decision is what became of one scheduled start.
type Decision struct {
	Due   time.Time `json:"due"`
	Zones []Zone    `json:"zones"`
	Verdict
}

// grace is how late a start may still be made. Later ones are not made up.
const grace = 5 * time.Minute

// progress is how far a plan has been followed. It is stored before each start, so that none is made twice.
type progress struct {
	Plan    string    `json:"plan"`
	Through time.Time `json:"through"`
}

// Replan has the scheduler read the plan now, and not within the minute.
func (e *Engine) Replan() {
	select {
	case e.replan <- struct{}{}:
	default:
	}
}

func (e *Engine) followSchedule(ctx context.Context) {
	for ctx.Err() == nil {
		rest, err := e.startWhatIsDue(ctx, time.Now())
		if err != nil && ctx.Err() == nil {
			e.Log.Error("The watering schedule could not be followed.", "cause", err)
		}
		select {
		case <-time.After(rest):
		case <-e.replan:
		case <-ctx.Done():
		}
	}
}

func (e *Engine) startWhatIsDue(ctx context.Context, now time.Time) (rest time.Duration, err error) {
	stored := store.Value[progress]{DB: e.DB, Key: "irrigation_progress"}
	plan, document, err := e.ReadPlan(ctx)
	if err != nil {
		return time.Minute, err
	}
	done, err := stored.Load(ctx)
	if err != nil || document == nil && done.Plan == "" {
		return time.Minute, err
	}
	if digest := document.Digest(); digest != done.Plan { // what it has for earlier was never due
		done = progress{digest, slices.MaxFunc([]time.Time{now, done.Through}, time.Time.Compare)}
		if err := stored.Save(ctx, done); err != nil {
			return time.Minute, err
		}
	}
	v := e.view()
	if v == nil {
		return gap, nil
	}
	from := slices.MaxFunc([]time.Time{done.Through, now.AddDate(0, 0, -14)}, time.Time.Compare).In(v.Location())
	for _, start := range plan.StartsWithin(from, now.Add(time.Minute)) {
		if start.At.After(now) {
			return time.Until(start.At), nil
		}
		done.Through = start.At
		if err := stored.Save(ctx, done); err != nil {
			return time.Minute, err
		}
		e.logFailure(e.Decisions.Put(ctx, start.At, e.carryOut(ctx, v, plan, start, now)))
	}
	return time.Minute, nil
}

// Legs gives a start's zones that are still confirmed, with their runtimes adjusted.
func (e *Engine) Legs(start Start, percent int) (legs []Leg) {
	for _, entry := range start.Entries {
		if i := slices.IndexFunc(e.Zones(), func(z Zone) bool { return z.Key == entry.Key }); i >= 0 {
			legs = append(legs, Leg{e.Zones()[i], Scale(entry.Seconds, percent)})
		}
	}
	return legs
}

func (e *Engine) carryOut(ctx context.Context, v *home.View, plan Plan, start Start, now time.Time) Decision {
	d := Decision{Due: start.At, Verdict: Verdict{100, catalogue.Notice("decision.usual")}}
	var ids []string
	for _, leg := range e.Legs(start, 100) {
		d.Zones, ids = append(d.Zones, leg.Zone), append(ids, leg.Zone.ID())
	}
	switch {
	case len(d.Zones) == 0:
		d.Verdict = Verdict{0, catalogue.Notice("decision.no_zone")}
	case now.Sub(start.At) > grace:
		d.Verdict = Verdict{0, catalogue.Notice("decision.missed")}
	case slices.ContainsFunc(d.Zones, func(z Zone) bool { return z.RainSensor(v) != nil && z.RainSensor(v).State().Value == "on" }):
		d.Verdict = Verdict{0, catalogue.Notice("decision.wet")}
	case plan.Weather != nil:
		days, _ := e.Forecasts(ctx, v, plan.Weather) // with none, Judge says so
		d.Verdict = plan.Weather.Judge(days[start.At.Format(time.DateOnly)])
	}
	if d.Percent == 0 {
		return d
	}
	entry := journal.Entry{Kind: journal.Write, Tool: "scheduled_watering", Targets: strings.Join(ids, ", "), Outcome: journal.Sent}
	err := e.Journal.Begin(ctx, &entry)
	if err == nil {
		err = e.startReady(ctx, v, e.Legs(start, d.Percent))
	}
	if entry.Outcome = journal.OK; err != nil {
		entry.Outcome, d.Verdict = string(fault.From(err).Code), Verdict{0, catalogue.Notice("decision.refused", fault.From(err).Message)}
	}
	e.Journal.Add(entry)
	return d
}

// startReady passes over the zones that cannot be watered, unless that is all of them.
func (e *Engine) startReady(ctx context.Context, v *home.View, legs []Leg) error {
	ready := slices.DeleteFunc(slices.Clone(legs), func(leg Leg) bool { return e.CheckReady(ctx, v, []Zone{leg.Zone}) != nil })
	if len(ready) == 0 {
		ready = legs
	}
	if err := e.Start(ctx, BySchedule, ready); err != nil {
		return err
	}
	for _, leg := range legs {
		if !slices.Contains(ready, leg) {
			hardware{e}.Record(ctx, passedOver(leg, e.Status().ID, BySchedule, time.Now()))
		}
	}
	return nil
}
