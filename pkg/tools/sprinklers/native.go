package sprinklers

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/irrigation"
	"hearthgate/pkg/tool"
)

// fromOverlay passes on an answer of the patched Wyze integration, whose shape is its own.
func fromOverlay(ctx context.Context, call *tool.Call, z irrigation.Zone, service string, data action.Data) *fact {
	e := z.Entity(call.Home)
	if z.Kind != irrigation.Wyze || e == nil || !call.Home.HasService("wyzeapi."+service) || call.Home.Narrowed() {
		return nil
	}
	a := irrigation.OnController(e, service, data)
	a.ByEngine = true
	switch answer, err := call.Consult(ctx, a); {
	case err != nil:
		return new(unknown(fault.From(err).Message))
	case len(answer.JSON()) > tool.Budget/3:
		return new(unknown("Its answer is too large to show."))
	default:
		return &fact{Value: call.Rendered(answer), Evidence: irrigation.Reported}
	}
}

type nativeRow struct {
	controller
	Schedules fact `json:"schedules"`
}

func (f family) nativeSchedules(ctx context.Context, call *tool.Call, _ tool.None) (out controllerList[nativeRow], err error) {
	zones, err := f.zones(call)
	for _, z := range controllers(zones) {
		row := nativeRow{controllerOf(z, zones), unknown("Its integration does not list them. get_sprinkler_schedule has Hearthgate's own.")}
		if z.Kind == irrigation.Rachio || z.Kind == irrigation.RainMachine {
			programs := haconfig.NewList()
			for _, e := range z.Parts(call.Home, "switch") {
				if irrigation.IsProgram(e) {
					about := haconfig.MapOf("name", haconfig.NewText(fault.Shorten(e.Name, 80))).With("running", haconfig.NewBool(e.State().Value == "on"))
					programs.Items = append(programs.Items, attributes(call, e, []string{"Summary", "Enabled", "Duration", "Type", "next_run", "status"}).Over(about))
				}
			}
			row.Schedules = fact{Value: programs, Evidence: irrigation.Reported}
		} else if listed := fromOverlay(ctx, call, z, "get_sprinkler_schedules", action.Data{}); listed != nil {
			row.Schedules = *listed
		}
		out.Controllers = append(out.Controllers, row)
	}
	return out, err
}

type upcomingRow struct {
	At       string              `json:"at"`
	Source   string              `json:"source"`
	What     string              `json:"what"`
	Evidence irrigation.Evidence `json:"evidence"`

	at time.Time
}

type upcomingList struct {
	Runs tool.Rows `json:"runs"`
	tool.Page
}

func (f family) upcoming(ctx context.Context, call *tool.Call, in struct{ tool.Cursor }) (out upcomingList, err error) {
	zones, err := f.zones(call)
	if err != nil {
		return out, err
	}
	plan, _, err := f.engine.ReadPlan(ctx)
	if err != nil {
		return out, err
	}
	week := tool.Span{Start: call.Now(), End: call.Now().AddDate(0, 0, 7)}
	var rows []upcomingRow
	add := func(when, source, what string, evidence irrigation.Evidence) {
		if at, err := tool.ParseMoment("", when, week.Start); err == nil && at.After(week.Start) && at.Before(week.End) {
			rows = append(rows, upcomingRow{call.Home.Time(at.Time), source, fault.Shorten(what, 300), evidence, at.Time})
		}
	}
	for _, day := range f.calendar(call, plan, 7) {
		add(day.At, "Hearthgate", strings.Join(day.Zones, ", "), irrigation.Calculated)
	}
	var untold []string
	for _, z := range controllers(zones) {
		title, tells := z.Kind.Traits().Title, z.Kind == irrigation.Bare
		for _, e := range z.Parts(call.Home, "switch", "sensor", "calendar") {
			switch {
			case e.Domain == "calendar":
				events, err := call.CalendarEvents(ctx, e, week)
				for _, event := range events.List() {
					add(event.Get("start").Get("dateTime", "date").String(), title, call.Lens.Message(event.Get("summary").String()), irrigation.Reported)
				}
				tells = err == nil
			case z.Kind == irrigation.RainMachine && irrigation.IsProgram(e):
				add(e.State().Text("next_run"), title, e.Name, irrigation.Reported)
				tells = true
			case strings.HasSuffix(string(e.Entry.UniqueID), "_next_cycle"):
				add(e.State().Value, title, e.Name, irrigation.Reported)
				tells = true
			}
		}
		if !tells {
			untold = append(untold, title)
		}
	}
	slices.SortStableFunc(rows, func(a, b upcomingRow) int { return cmp.Compare(a.at.Unix(), b.at.Unix()) })
	out.Runs, out.Page, err = tool.Paginate(rows, in.Cursor, 100, func(r upcomingRow) string { return r.At + r.What }, func(r upcomingRow) any { return r })
	if len(untold) > 0 {
		out.Note = "These may water by schedules of their own, and give no times: " + fault.List(untold) + "."
	}
	return out, err
}
