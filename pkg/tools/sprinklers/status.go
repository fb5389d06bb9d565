package sprinklers

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/irrigation"
	"hearthgate/pkg/tool"
)

type legRow struct {
	ZoneID  string `json:"zone_id"`
	Name    string `json:"name"`
	Seconds int    `json:"seconds"`
}

func legRows(call *tool.Call, legs []irrigation.Leg) (rows []legRow) {
	for _, leg := range legs {
		if sees(call, leg.Zone) {
			rows = append(rows, legRow{leg.Zone.ID(), nameOf(call, leg.Zone), leg.Seconds})
		}
	}
	return rows
}

type runStatus struct {
	State     string   `json:"state"`
	RunID     string   `json:"run_id,omitempty"`
	Source    string   `json:"source,omitempty"`
	Current   *legRow  `json:"current_zone,omitempty"`
	Remaining *fact    `json:"remaining_seconds,omitempty"`
	Queue     []legRow `json:"queue,omitempty"`
	Can       []string `json:"can,omitempty"`
	Note      string   `json:"note,omitempty"`
}

func sourceOf(call *tool.Call, source string) string {
	if call.Grant.Limits.Confined() && source != call.Grant.Name && source != irrigation.BySchedule {
		return "another client"
	}
	return source
}

func (f family) statusOf(call *tool.Call, run irrigation.Run) runStatus {
	status := runStatus{State: cmp.Or(string(run.Phase), "idle")}
	switch {
	case run.Phase == irrigation.Idle:
		if key := "irrigation.ended." + run.Ending; run.Ending != "" {
			status.Note = catalogue.English.Text(key)
		}
		return status
	case !seesRun(call, run):
		status.Note = "Its zones are not shown to this client."
		return status
	case run.IsStuck(time.Now()):
		status.Note = "The zone is not known to have closed. Stops go on being sent. Tell the user to check it."
	}
	status.RunID, status.Source, status.Queue = run.ID, sourceOf(call, run.Source), legRows(call, run.Queue)
	if run.HasZone() {
		status.Current = &legRows(call, run.Legs())[0]
	}
	switch {
	case run.Phase == irrigation.Running:
		status.Remaining, status.Can = &fact{Value: run.Remaining(time.Now()), Evidence: irrigation.Calculated}, []string{"pause", "skip", "stop"}
	case run.Phase == irrigation.Paused || run.Holds:
		status.Can = []string{"resume", "skip", "stop"}
	default:
		status.Can = []string{"stop"}
	}
	return status
}

func (f family) isWatering(call *tool.Call, z irrigation.Zone) fact {
	run := f.engine.Status()
	isOurs := run.Phase == irrigation.Running && run.Current.Zone.Key == z.Key
	switch flow := z.Flow(call.Home); {
	case isOurs && (flow != irrigation.Open || z.Kind.Traits().Echoes) && (flow != irrigation.Shut || !run.SawOpen && z.Kind.Traits().Echoes):
		return fact{Value: true, Evidence: irrigation.Commanded}
	case z.Entity(call.Home) == nil:
		return unknown("Its controller no longer lists it.")
	case flow == irrigation.Unknown:
		return unknown("It is unavailable.")
	case flow == irrigation.Unreported:
		return unknown("Its integration does not report this.")
	case z.Kind.Traits().Echoes && time.Since(z.Entity(call.Home).State().LastChanged()) < 5*time.Minute:
		return fact{Value: flow == irrigation.Open, Evidence: irrigation.Commanded} // it may only repeat the last command
	default:
		return fact{Value: flow == irrigation.Open, Evidence: irrigation.Reported}
	}
}

type summaryOutput struct {
	Status   string    `json:"status,omitempty"`
	Watering fact      `json:"watering"`
	Active   []string  `json:"active_zones,omitempty"`
	Run      runStatus `json:"run"`
	Zones    []string  `json:"zones"`
	Next     string    `json:"next_scheduled,omitempty"`
}

func (f family) summary(ctx context.Context, call *tool.Call, _ tool.None) (out summaryOutput, err error) {
	zones, err := f.zones(call)
	if err != nil {
		return out, err
	}
	out.Run, out.Watering = f.statusOf(call, f.engine.Status()), fact{Value: false, Evidence: irrigation.Reported}
	for _, z := range zones {
		out.Zones = append(out.Zones, z.ID()+": "+nameOf(call, z))
		switch watering := f.isWatering(call, z); {
		case watering.Value == true:
			out.Watering, out.Active = watering, append(out.Active, z.ID())
		case len(out.Active) > 0 || out.Watering.Value == nil:
		case watering.Value == nil:
			out.Watering = unknown("It is not known of " + z.ID() + ". " + watering.Reason)
		case watering.Evidence != irrigation.Reported:
			out.Watering = watering
		}
	}
	plan, _, err := f.engine.ReadPlan(ctx)
	if days := f.calendar(call, plan, 14); len(days) > 0 {
		out.Next = days[0].At
	}
	return out, err
}

type commandStatus struct {
	Last *lastCommand `json:"last_command"`
	Run  runStatus    `json:"run"`
	// Watering is of the run's current zone.
	Watering *fact `json:"watering,omitempty"`
}

type lastCommand struct {
	ID        string `json:"command_id"`
	Operation string `json:"operation"`
	At        string `json:"at"`
}

func (f family) commandStatus(_ context.Context, call *tool.Call, _ tool.None) (out commandStatus, err error) {
	run := f.engine.Status()
	if out.Run = f.statusOf(call, run); run.Last.ID != "" {
		out.Last = &lastCommand{run.Last.ID, run.Last.Operation, call.Home.Time(run.Last.At)}
	}
	if out.Run.Current != nil {
		out.Watering = new(f.isWatering(call, run.Current.Zone))
	}
	_, err = f.zones(call)
	return out, err
}

type zoneRow struct {
	ZoneID     string `json:"zone_id"`
	Name       string `json:"name"`
	EntityID   string `json:"entity_id,omitempty"`
	Controller string `json:"controller"`
	NativeID   string `json:"native_zone_id"`
	Disabled   bool   `json:"disabled,omitempty"`
	Watering   fact   `json:"watering"`
	Last       *fact  `json:"last_watered_by_us,omitempty"`
	Moisture   *fact  `json:"soil_moisture,omitempty"`
}

type zoneList struct {
	Zones tool.Rows `json:"zones"`
	tool.Page
}

func (f family) listZones(ctx context.Context, call *tool.Call, in struct{ tool.Cursor }) (out zoneList, err error) {
	zones, err := f.zones(call)
	if err != nil {
		return out, err
	}
	past, err := f.engine.Waterings.Between(ctx, time.Now().AddDate(0, -2, 0), time.Now())
	if err != nil {
		return out, err
	}
	out.Zones, out.Page, err = tool.Paginate(zones, in.Cursor, len(zones), irrigation.Zone.ID, func(z irrigation.Zone) any {
		row := zoneRow{
			ZoneID: z.ID(), Name: nameOf(call, z), Controller: z.Kind.Traits().Title, NativeID: z.NativeID,
			Disabled: !z.IsEnabled(call.Home), Watering: f.isWatering(call, z), Moisture: moisture(call, z),
		}
		if e := z.Entity(call.Home); e != nil {
			row.EntityID = e.ID
		}
		if i := slices.IndexFunc(past, func(w irrigation.Watering) bool { return w.Zone.Key == z.Key && w.Outcome != irrigation.Failed }); i >= 0 {
			row.Last = &fact{Value: call.Home.Time(past[i].Start), Evidence: past[i].Opened}
		}
		return row
	})
	return out, err
}

// moisture is nil where the controller has no figure. No supported controller has a probe, so any figure is its model's.
func moisture(call *tool.Call, z irrigation.Zone) *fact {
	own := z.Entity(call.Home)
	if own == nil || z.Kind == irrigation.Bare {
		return nil
	}
	for _, e := range append(z.Parts(call.Home, "sensor"), own) {
		for key := range e.State().Attributes() {
			if value, isNumber := e.State().Number(key); isNumber && strings.Contains(key, "moisture") && (e == own || e.State().Text("zone_id") == z.NativeID) {
				return &fact{Value: value, Evidence: irrigation.Calculated, Note: "The vendor's model, in its own unit. It is not measured."}
			}
		}
	}
	return nil
}
