package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/energy"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
	"hearthgate/pkg/solaredge"
	"hearthgate/pkg/tool"
)

var energyPage = frame.Parse(templates, "energy.html")

// figure is a value under a key of the catalogue.
type figure struct{ Key, Value string }

// threshold is one field of the form.
type threshold struct {
	Name, Typed string
	Most        float64
	value       *float64
}

func thresholdsOf(t *energy.Thresholds) []threshold {
	return []threshold{
		{"export_w", "", 1e6, &t.ExportW}, {"end_seconds", "", 3600, &t.EndSeconds},
		{"feed_seconds", "", 86400, &t.FeedSeconds}, {"feed_below_pct", "", 100, &t.FeedPct}, {"feed_discharge_w", "", 1e6, &t.FeedW},
		{"headroom_seconds", "", 86400, &t.RoomSeconds}, {"headroom_below_pct", "", 100, &t.RoomPct}, {"headroom_charge_w", "", 1e6, &t.RoomW},
	}
}

type energyData struct {
	Unread, Watches bool
	Now, Week       []figure
	Events          []timedRow
	Provider        string
	Providers       []string
	Thresholds      []threshold

	SolarEdge    solaredge.Status
	Budget, Link string
	Problem      *control.Notice
}

func (p *Pages) showEnergy(w http.ResponseWriter, r *http.Request) { p.renderEnergy(w, r, nil, nil) }

func (p *Pages) renderEnergy(w http.ResponseWriter, r *http.Request, faults map[string]string, problem *control.Notice) {
	v := p.home(w, r)
	if v == nil {
		return
	}
	settings, status := p.Bridge.Settings(), http.StatusOK
	if len(faults) > 0 || problem != nil {
		status = http.StatusUnprocessableEntity
	}
	data := energyData{
		Provider: cmp.Or(r.PostFormValue("provider"), settings.Provider, "off"), Providers: []string{"off", energy.FromDashboard, energy.FromSolarEdge},
		Thresholds: thresholdsOf(&settings.Thresholds), SolarEdge: p.Bridge.SolarEdge.Status(), Budget: strconv.Itoa(solaredge.MonthlyCalls), Problem: problem,
	}
	for i, t := range data.Thresholds {
		data.Thresholds[i].Typed = cmp.Or(r.PostFormValue(t.Name), strconv.FormatFloat(*t.value, 'f', -1, 64))
	}
	if state := data.SolarEdge.State; state == solaredge.NotConnected || state == solaredge.Lapsed {
		data.Link, _ = p.Bridge.SolarEdge.Begin() // it fails only with no app
	}
	data.SolarEdge.AppID = cmp.Or(r.PostFormValue("app_id"), data.SolarEdge.AppID)
	data.SolarEdge.Redirect = cmp.Or(r.PostFormValue("redirect"), data.SolarEdge.Redirect, cmp.Or(p.Settings().PublicURL, "http://localhost:9584")+solaredge.CallbackPath)
	events, err := p.Bridge.Between(r.Context(), time.Now().AddDate(0, 0, -31), time.Now())
	if err != nil {
		p.fail(w, r, err)
		return
	}
	for _, e := range events[:min(len(events), 10)] {
		key := "export." + e.Class
		data.Events = append(data.Events, timedRow{p.Time(r.Context(), e.Start), fmt.Sprintf("%.2f kWh", e.KWh), catalogue.Notice(key)})
	}
	data.Unread = v.Stale != nil || p.readEnergy(r.Context(), v, &data) != nil
	p.frame.Render(w, r, status, energyPage, frame.Page{Here: "energy", Faults: faults, Data: data})
}

func (p *Pages) readEnergy(ctx context.Context, v *home.View, data *energyData) error {
	ctx, cancel := context.WithTimeout(ctx, coreWait)
	defer cancel()
	core, now := energy.Core{Client: p.Companion.Core}, time.Now().In(v.Location())
	sources, err := energy.ReadSources(ctx, core, v)
	if err != nil {
		return err
	}
	data.Watches = sources.WatchesExports() || p.Bridge.Settings().Provider == energy.FromSolarEdge
	s := sources.Sample(now, energy.Live(v))
	for i, value := range []*float64{s.Production, s.Consumption, s.Import, s.Export, s.Level} {
		if key := []string{"solar", "used", "import", "export", "battery"}[i]; value != nil {
			data.Now = append(data.Now, figure{"energy." + key, fmt.Sprintf("%.0f %s", *value, map[bool]string{true: "%", false: "W"}[key == "battery"])})
		}
	}
	b, err := sources.ReadBalance(ctx, core, tool.Span{Start: tool.DayAfter(now, -6), End: now})
	for i, role := range []energy.Role{energy.Solar, energy.Import, energy.Import, energy.Export} {
		isUse := i == 1
		if slices.ContainsFunc(sources.IDs[role], func(id string) bool { return !slices.Contains(b.Silent, id) }) && len(b.Days) > 0 && (!isUse || len(b.Late) == 0) {
			data.Week = append(data.Week, figure{"energy." + []string{"solar", "used", "import", "export"}[i], fmt.Sprintf("%.1f kWh", []float64{b.Solar, b.Use(), b.Import, b.Export}[i])})
		}
	}
	return err
}

func (p *Pages) saveBridge(w http.ResponseWriter, r *http.Request) {
	settings, faults := p.Bridge.Settings(), map[string]string{}
	switch settings.Provider = strings.TrimSuffix(r.PostFormValue("provider"), "off"); {
	case !slices.Contains([]string{"", energy.FromDashboard, energy.FromSolarEdge}, settings.Provider):
		faults["provider"] = "connect.choose"
	case settings.Provider == energy.FromSolarEdge && p.Bridge.SolarEdge.Status().State == solaredge.NotSetUp:
		faults["provider"] = "bridge.needs_solaredge"
	}
	for _, t := range thresholdsOf(&settings.Thresholds) {
		if !r.PostForm.Has(t.Name) {
			continue
		}
		value, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(r.PostFormValue(t.Name)), ",", ".", 1), 64)
		if *t.value = value; err != nil || !(value >= 0 && value <= t.Most) {
			faults[t.Name] = "threshold.wrong"
		}
	}
	if len(faults) > 0 {
		p.renderEnergy(w, r, faults, nil)
	} else if err := p.Bridge.Configure(r.Context(), settings); err != nil {
		p.fail(w, r, err)
	} else {
		p.record(r, journal.Entry{Tool: "change_bridge"})
		frame.Go(w, "energy?saved#bridge")
	}
}

func (p *Pages) changeSolarEdge(w http.ResponseWriter, r *http.Request) {
	field := func(name string) string { return strings.TrimSpace(r.PostFormValue(name)) }
	client, deed := p.Bridge.SolarEdge, "change_solaredge"
	var err error
	switch field("op") {
	case "forget":
		err = client.Forget(r.Context())
	case "paste":
		_, query, _ := strings.Cut(field("answer"), "?")
		answer, _ := url.ParseQuery(query) // what does not parse is then missing
		deed, err = "connect_solaredge", client.Finish(r.Context(), answer, true)
	default:
		err = client.SetApp(r.Context(), solaredge.App{ID: field("app_id"), Secret: field("app_secret"), Redirect: field("redirect")})
	}
	switch {
	case err == nil:
		p.record(r, journal.Entry{Tool: deed})
		frame.Go(w, "energy?saved#solaredge")
	case errors.Is(err, solaredge.ErrRedirect):
		p.renderEnergy(w, r, map[string]string{"redirect": "solaredge.redirect.wrong"}, nil)
	case errors.Is(err, solaredge.ErrIncomplete):
		p.renderEnergy(w, r, map[string]string{"app_secret": "solaredge.incomplete"}, nil)
	case errors.Is(err, solaredge.ErrCallback):
		p.renderEnergy(w, r, map[string]string{"answer": "solaredge.answer.wrong"}, nil)
	case fault.Is(err, fault.Internal):
		p.fail(w, r, err)
	default:
		p.renderEnergy(w, r, nil, new(catalogue.Notice("solaredge.refused", fault.From(err).Message)))
	}
}
