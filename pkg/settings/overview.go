package settings

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"hearthgate/pkg/buildinfo"
	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/settings/frame"
	"hearthgate/pkg/solaredge"
)

var overviewPage = frame.Parse(templates, "overview.html")

// concern is something that the owner should look at, and the page for it.
type concern struct {
	control.Notice
	Page string
}

type overviewData struct {
	// Home is blank until it has been loaded.
	Home              home.Config
	Entities, Clients string
	Stale             *home.Stale
	Since             string
	Rejected          bool
	Version           string
	Concerns          []concern
	LAN               []string
	Public            string
	Chart             chart
}

func (p *Pages) overviewFingerprint() string {
	return fmt.Sprint(p.Mirror.Stale() == nil, p.Desk.Waiting())
}

func (p *Pages) showOverview(w http.ResponseWriter, r *http.Request) {
	watch, settings := p.overviewFingerprint(), p.Settings()
	ctx, cancel := context.WithTimeout(r.Context(), coreWait)
	defer cancel()
	v, _ := p.Mirror.View(ctx) // Stale then says why there is none
	data, zone := overviewData{Stale: p.Mirror.Stale(), Version: buildinfo.Version, LAN: settings.LANURLs, Public: settings.PublicURL}, time.UTC
	if v != nil {
		data.Home, data.Entities, zone = v.Config(), strconv.Itoa(len(slices.Collect(v.Entities()))), v.Location()
	}
	if data.Stale != nil {
		data.Since, data.Rejected = p.Time(r.Context(), data.Stale.Since), errors.Is(data.Stale.Why, hass.ErrBadToken)
	}
	grants, err := p.Tokens.List(r.Context())
	var failures []failureRow
	if err == nil {
		failures, err = p.failures(r.Context())
	}
	if err == nil {
		data.Chart, err = p.chartOfDay(r.Context(), time.Now().In(zone))
	}
	if err != nil {
		p.fail(w, r, err)
		return
	}
	data.Clients = strconv.Itoa(len(grants))
	data.Concerns = p.concerns(ctx, v, len(grants), failures)
	p.frame.Render(w, r, http.StatusOK, overviewPage, frame.Page{Here: "overview", Watch: watch, Data: data})
}

// concerns has the most pressing first. v may be nil.
func (p *Pages) concerns(ctx context.Context, v *home.View, clients int, failures []failureRow) (all []concern) {
	add := func(holds bool, page string, notice control.Notice) {
		if holds {
			all = append(all, concern{notice, page})
		}
	}
	all = append(p.irrigationConcerns(ctx, v), p.diagnosticsConcerns()...)
	rules, waiting := p.Guard.Rules(), p.Desk.Waiting()
	add(waiting > 0, "approvals", catalogue.Notice("attention.waiting", strconv.Itoa(waiting)))
	add(len(p.addresses()) == 0, "", catalogue.Notice("connect.no_address"))
	add(p.Bridge.SolarEdge.Status().State == solaredge.Lapsed, "energy#solaredge", catalogue.Notice("solaredge.state.lapsed"))
	add(rules.Unknown, "rules", catalogue.Notice("rules.too_new"))
	if ignored := p.Ignored(); ignored != nil {
		add(true, "", catalogue.Notice("connect.ignored", ignored.Error()))
	}
	if v != nil && v.Stale == nil {
		add(p.lacksAdminRights(ctx, v), "", catalogue.Notice("rules.not_admin"))
		for _, row := range p.trustedRows(ctx, v, rules) {
			add(row.Changed, "rules#trusted", catalogue.Notice("attention.trust", row.Name))
		}
	}
	if p.Manager != nil {
		updates := p.Manager.Status().Updates
		if updates.Failure != nil {
			add(true, "updates", updates.Failure.Cause)
		}
		for _, warning := range updates.Warnings {
			add(updates.Failure == nil || updates.Failure.Cause.Text != warning.Text, "updates", warning)
		}
		add(updates.Offer != "", "updates", catalogue.Notice("attention.update", updates.Offer))
	}
	add(slices.ContainsFunc(failures, func(f failureRow) bool { return !f.Allowed }), "connect#failures", catalogue.Notice("attention.sign_ins"))
	add(p.isReadOnly(), "rules", catalogue.Notice("connect.read_only"))
	add(clients == 0, "connect", catalogue.Notice("attention.no_client"))
	return all
}
