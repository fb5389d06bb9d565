package settings

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/irrigation"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

var irrigationPage = frame.Parse(templates, "irrigation.html")

type zoneRow struct {
	irrigation.Zone
	EntityID         string
	Chosen, Missing  bool
	Watering, Native bool
}

type timedRow struct {
	When, What string
	Note       control.Notice
}

type irrigationData struct {
	Run             irrigation.Run
	Current, Until  string
	Stuck, NoCutOff bool
	Zones           []zoneRow
	Confirmed       bool
	Coming, Past    []timedRow
	Typed           string
	Problem         *control.Notice
}

func (p *Pages) irrigationFingerprint() string {
	run := p.Irrigation.Status()
	return fmt.Sprint(run.ID, run.Phase, len(run.Queue), run.IsStuck(time.Now()))
}

// zoneRows lists the confirmed zones, and then those that could be.
func (p *Pages) zoneRows(v *home.View) (rows []zoneRow) {
	add := func(z irrigation.Zone, chosen bool) {
		if slices.ContainsFunc(rows, func(row zoneRow) bool { return row.Key == z.Key }) {
			return
		}
		row := zoneRow{Zone: z, Chosen: chosen, Missing: z.Entity(v) == nil, Watering: z.Flow(v) == irrigation.Open, Native: z.Kind != irrigation.Bare}
		if e := v.ByKey(z.Key); e != nil {
			row.EntityID, row.Name = e.ID, e.Name
		}
		rows = append(rows, row)
	}
	for _, z := range p.Irrigation.Zones() {
		add(z, true)
	}
	for _, z := range irrigation.Inventory(v) {
		add(z, false)
	}
	for e := range v.Entities("valve") {
		if z, fits := irrigation.AsBare(e); fits {
			add(z, false)
		}
	}
	return rows
}

func (p *Pages) showIrrigation(w http.ResponseWriter, r *http.Request) {
	if v := p.home(w, r); v != nil {
		p.renderIrrigation(w, r, v, nil)
	}
}

func (p *Pages) renderIrrigation(w http.ResponseWriter, r *http.Request, v *home.View, problem *control.Notice) {
	ctx, cancel := context.WithTimeout(r.Context(), coreWait)
	defer cancel()
	watch, run, status := p.irrigationFingerprint(), p.Irrigation.Status(), http.StatusOK
	data := irrigationData{
		Run: run, Stuck: run.IsStuck(time.Now()), Zones: p.zoneRows(v), Confirmed: len(p.Irrigation.Zones()) > 0, Problem: problem,
		NoCutOff: v.Stale == nil && !p.Irrigation.CutOffHolds(ctx, v), Until: run.Deadline.In(v.Location()).Format(time.TimeOnly), Current: zoneName(v, run.Current.Zone),
	}
	if problem != nil && r.URL.Path == "/zones" {
		status, data.Typed = http.StatusUnprocessableEntity, r.PostFormValue("name")
		for i, row := range data.Zones {
			data.Zones[i].Chosen = slices.Contains(r.PostForm["zone"], row.Key)
		}
	}
	var err error
	if data.Coming, data.Past, err = p.wateringTimes(r.Context(), v); err != nil {
		p.fail(w, r, err)
		return
	}
	p.frame.Render(w, r, status, irrigationPage, frame.Page{Here: "irrigation", Watch: watch, Data: data})
}

func zoneName(v *home.View, z irrigation.Zone) string {
	if e := v.ByKey(z.Key); e != nil {
		return e.Name
	}
	return z.Name
}

func (p *Pages) wateringTimes(ctx context.Context, v *home.View) (coming, past []timedRow, err error) {
	now := time.Now().In(v.Location())
	plan, _, errPlan := p.Irrigation.ReadPlan(ctx)
	waterings, errWaterings := p.Irrigation.Waterings.Between(ctx, now.AddDate(0, 0, -14), now)
	decisions, errDecisions := p.Irrigation.Decisions.Between(ctx, now.AddDate(0, 0, -14), now)
	for _, start := range plan.StartsWithin(now, now.AddDate(0, 0, 7)) {
		var legs []string
		for _, leg := range p.Irrigation.Legs(start, 100) {
			legs = append(legs, zoneName(v, leg.Zone)+" "+clockLength(time.Duration(leg.Seconds)*time.Second))
		}
		if len(legs) > 0 {
			coming = append(coming, timedRow{When: p.Time(ctx, start.At), What: strings.Join(legs, ", ")})
		}
	}
	for _, w := range waterings {
		what := zoneName(v, w.Zone)
		if w.HasLength() {
			what += " " + clockLength(w.End.Sub(w.Start))
		}
		past = append(past, timedRow{p.Time(ctx, w.Start), what, catalogue.Notice("watering." + string(w.Outcome))})
	}
	for _, d := range decisions {
		var names []string
		for _, z := range d.Zones {
			names = append(names, zoneName(v, z))
		}
		if d.Percent != 100 {
			past = append(past, timedRow{p.Time(ctx, d.Due), strings.Join(names, ", "), d.Reason})
		}
	}
	slices.SortStableFunc(past, func(a, b timedRow) int { return strings.Compare(b.When, a.When) })
	return coming[:min(len(coming), 10)], past[:min(len(past), 20)], errors.Join(errPlan, errWaterings, errDecisions)
}

func clockLength(length time.Duration) string {
	seconds := int(length.Round(time.Second).Seconds())
	return fmt.Sprintf("(%d:%02d min)", seconds/60, seconds%60)
}

func (p *Pages) confirmZones(w http.ResponseWriter, r *http.Request) {
	v := p.home(w, r)
	if v == nil {
		return
	}
	var chosen []irrigation.Zone
	for _, row := range p.zoneRows(v) {
		if slices.Contains(r.PostForm["zone"], row.Key) {
			chosen = append(chosen, row.Zone)
		}
	}
	if name := strings.TrimSpace(r.PostFormValue("name")); name != "" {
		e, problem := findEntity(v, name, "switch", "valve")
		if problem != nil {
			p.renderIrrigation(w, r, v, problem)
			return
		}
		z, fits := irrigation.Recognise(e)
		if !fits {
			z, fits = irrigation.AsBare(e)
		}
		isTwin := func(other irrigation.Zone) bool {
			isOther := func(twin *home.Entity) bool { return twin != nil && twin.Key() == other.Key }
			return isOther(e) || isOther(e.Source) || slices.ContainsFunc(e.Wrappers, isOther)
		}
		if !fits {
			p.renderIrrigation(w, r, v, new(catalogue.Notice("irrigation.unfit", e.Name)))
			return
		} else if !slices.ContainsFunc(chosen, isTwin) {
			chosen = append(chosen, z)
		}
	}
	switch err := p.Irrigation.Confirm(r.Context(), p.visitor(r), chosen); {
	case errors.Is(err, irrigation.ErrWatering):
		p.renderIrrigation(w, r, v, new(catalogue.Notice("irrigation.busy")))
	case fault.Is(err, fault.Internal):
		p.fail(w, r, err)
	case err != nil:
		p.renderIrrigation(w, r, v, new(catalogue.Notice("irrigation.not_saved", fault.From(err).Message)))
	default:
		p.record(r, journal.Entry{Tool: "confirm_zones", Targets: strconv.Itoa(len(chosen))})
		frame.Go(w, "irrigation?saved")
	}
}

func (p *Pages) stopWatering(w http.ResponseWriter, r *http.Request) {
	p.Irrigation.Stop(r.Context())
	v := p.home(w, r)
	if v == nil {
		return
	}
	p.record(r, journal.Entry{Tool: "stop_watering"})
	var names []string
	for _, z := range p.Irrigation.Halt(r.Context(), v, p.Irrigation.Stoppable(v)) {
		names = append(names, zoneName(v, z))
	}
	if len(names) > 0 {
		p.renderIrrigation(w, r, v, new(catalogue.Notice("irrigation.not_stopped", strings.Join(names, ", "))))
		return
	}
	frame.Go(w, "irrigation")
}

func (p *Pages) irrigationConcerns(ctx context.Context, v *home.View) (all []concern) {
	if run := p.Irrigation.Status(); run.IsStuck(time.Now()) {
		all = append(all, concern{catalogue.Notice("irrigation.stuck", run.Current.Zone.Name), "irrigation"})
	}
	switch {
	case v == nil || v.Stale != nil:
	case len(p.Irrigation.Zones()) == 0 && len(irrigation.Inventory(v)) > 0:
		all = append(all, concern{catalogue.Notice("irrigation.found"), "irrigation"})
	case !p.Irrigation.CutOffHolds(ctx, v):
		all = append(all, concern{catalogue.Notice("irrigation.no_cut_off"), "irrigation"})
	}
	return all
}
