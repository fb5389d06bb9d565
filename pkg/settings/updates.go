package settings

import (
	"errors"
	"net/http"
	"slices"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/energy"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/settings/frame"
)

var (
	updatesPage     = frame.Parse(templates, "updates.html")
	uninstalledPage = frame.Parse(templates, "uninstalled.html")
)

type updatesData struct {
	control.Updates
	Checked string
	Proven  bool
	Refusal *control.Notice
}

func (p *Pages) showUpdates(w http.ResponseWriter, r *http.Request) {
	p.renderUpdates(w, r, http.StatusOK, nil, nil)
}

func (p *Pages) renderUpdates(w http.ResponseWriter, r *http.Request, status int, refusal *control.Notice, faults map[string]string) {
	data := updatesData{Updates: p.Manager.Status().Updates, Refusal: refusal}
	data.Proven, _ = p.isProven(r) // it only decides what is offered; the forms check again
	if !data.CheckedAt.IsZero() {
		data.Checked = p.Time(r.Context(), data.CheckedAt)
	}
	p.frame.Render(w, r, status, updatesPage, frame.Page{Here: "updates", Watch: frame.Fingerprint(data.Updates), Faults: faults, Data: data})
}

// ask reports whether the manager agreed, and otherwise has shown why not.
func (p *Pages) ask(w http.ResponseWriter, r *http.Request, request control.Request) bool {
	err := p.Manager.Do(r.Context(), request)
	if err != nil {
		p.renderUpdates(w, r, http.StatusConflict, new(control.NoticeOf(err)), nil)
	}
	return err == nil
}

func (p *Pages) askManager(w http.ResponseWriter, r *http.Request) {
	op := control.Op(r.PostFormValue("op"))
	if !slices.Contains([]control.Op{control.Check, control.Install, control.RollBack}, op) {
		p.frame.Problem(w, r, http.StatusBadRequest, catalogue.Notice("frame.stale_form"))
	} else if p.ask(w, r, control.Request{Op: op}) {
		frame.Go(w, "updates")
	}
}

func (p *Pages) changeChannel(w http.ResponseWriter, r *http.Request) {
	options := map[string]any{"channel": r.PostFormValue("channel"), "auto_update": r.PostFormValue("auto_update") != ""}
	if options["channel"] != "stable" && options["channel"] != "dev" {
		p.renderUpdates(w, r, http.StatusUnprocessableEntity, nil, map[string]string{"channel": "connect.choose"})
	} else if p.ask(w, r, control.Request{Op: control.SetOptions, Options: options}) {
		frame.Go(w, "updates?saved")
	}
}

func (p *Pages) uninstall(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("sure") == "" {
		p.renderUpdates(w, r, http.StatusUnprocessableEntity, nil, map[string]string{"sure": "uninstall.tick"})
		return
	}
	if len(p.Irrigation.Zones()) > 0 {
		if err := p.Irrigation.Confirm(r.Context(), p.visitor(r), nil); err != nil {
			p.renderUpdates(w, r, http.StatusConflict, new(catalogue.Notice("uninstall.irrigation", fault.From(err).Message)), nil)
			return
		}
	}
	if err := errors.Join(p.Bridge.Configure(r.Context(), energy.UsualSettings), p.Bridge.SolarEdge.Forget(r.Context())); err != nil {
		p.fail(w, r, err)
		return
	}
	if _, err := p.Tokens.RevokeAll(r.Context()); err != nil {
		p.fail(w, r, err)
	} else if p.ask(w, r, control.Request{Op: control.Revoke}) {
		p.frame.Render(w, r, http.StatusOK, uninstalledPage, frame.Page{})
	}
}
