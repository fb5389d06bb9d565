package settings

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/diagnostics"
	"hearthgate/pkg/diagnostics/capability"
	"hearthgate/pkg/diagnostics/lan"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

var diagnosticsPage = frame.Parse(templates, "diagnostics.html")

type eventRow struct {
	Keys         []string
	When, Length string
}

type diagnosticsData struct {
	Host []figure
	// SourceNote is a key, if the host's figures are stale or missing.
	SourceNote, Moved, Subnet string
	Events                    []eventRow
	Sync                      capability.Status
	Unchecked                 bool
}

const shownEvents = 30

func (p *Pages) showDiagnostics(w http.ResponseWriter, r *http.Request) {
	p.renderDiagnostics(w, r, nil)
}

func (p *Pages) renderDiagnostics(w http.ResponseWriter, r *http.Request, faults map[string]string) {
	ctx, engine := r.Context(), p.Diagnostics
	health, data := engine.FreshHealth(ctx), diagnosticsData{Subnet: r.PostFormValue("subnet")}
	if subnet := engine.LAN.Subnet(); subnet.IsValid() {
		data.Subnet = cmp.Or(data.Subnet, subnet.String())
	}
	for i, pct := range []*float64{health.DiskPct, health.MemoryPct} {
		if pct != nil && health.Source == "ok" {
			data.Host = append(data.Host, figure{[]string{"host.disk", "host.memory"}[i], fmt.Sprintf("%.0f %%", *pct)})
		}
	}
	if health.Source != "ok" {
		data.SourceNote = "host.no_" + engine.HostSource
	}
	events, err := engine.Events(ctx, time.Now().Add(-diagnostics.Kept), time.Now())
	if err != nil {
		p.fail(w, r, err)
		return
	}
	for _, e := range events[:min(len(events), shownEvents)] {
		row := eventRow{Keys: e.Keys(), When: p.Time(ctx, e.Start)}
		if length := cmp.Or(e.End, time.Now()).Sub(e.Start); length >= time.Second {
			row.Length = length.Round(time.Second).String()
		}
		data.Events = append(data.Events, row)
	}
	data.Sync, err = engine.Capabilities.Check(ctx)
	if data.Unchecked = err != nil; !data.Sync.Moved.IsZero() {
		data.Moved = p.Time(ctx, data.Sync.Moved)
	}
	status := map[bool]int{true: http.StatusUnprocessableEntity, false: http.StatusOK}[len(faults) > 0]
	p.frame.Render(w, r, status, diagnosticsPage, frame.Page{Here: "diagnostics", Faults: faults, Data: data})
}

func (p *Pages) acknowledgeDrift(w http.ResponseWriter, r *http.Request) {
	switch err := p.Diagnostics.Capabilities.Acknowledge(r.Context(), r.PostFormValue("shown")); {
	case errors.Is(err, capability.ErrChanged):
		p.renderDiagnostics(w, r, map[string]string{"shown": "drift.again"})
	case err != nil:
		p.fail(w, r, err)
	default:
		p.record(r, journal.Entry{Tool: "acknowledge_drift"})
		frame.Go(w, "diagnostics?saved#services")
	}
}

func (p *Pages) setSubnet(w http.ResponseWriter, r *http.Request) {
	switch err := p.Diagnostics.LAN.SetSubnet(r.Context(), r.PostFormValue("subnet")); {
	case errors.Is(err, lan.ErrSubnet):
		p.renderDiagnostics(w, r, map[string]string{"subnet": "lan.wrong"})
	case err != nil:
		p.fail(w, r, err)
	default:
		p.record(r, journal.Entry{Tool: "change_lan"})
		frame.Go(w, "diagnostics?saved#lan")
	}
}

func (p *Pages) diagnosticsConcerns() (all []concern) {
	for _, kind := range p.Diagnostics.Ongoing() {
		if kind == diagnostics.DiskPressure || kind == diagnostics.MemoryPressure {
			all = append(all, concern{catalogue.Notice("event." + string(kind)), "diagnostics"})
		}
	}
	return all
}
