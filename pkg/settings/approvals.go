package settings

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/guard/approval"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

var approvalsPage = frame.Parse(templates, "approvals.html")

const (
	shownSettled = 10
	// coreWait keeps a Core that has stalled from taking the page with it.
	coreWait = 3 * time.Second
)

type requestRow struct {
	approval.Request
	When, Until string
}

type phoneRow struct {
	approval.Phone
	Chosen bool
}

type approvalsData struct {
	Pending, Settled []requestRow
	Phones           []phoneRow
	PhonesUnknown    bool
	OnlyPhones       bool
	Wait             string
	Notice           *control.Notice
}

func fingerprint(requests []approval.Request) string {
	hash := sha256.New()
	for _, r := range requests {
		fmt.Fprint(hash, r.ID, r.Status)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

func (p *Pages) showApprovals(w http.ResponseWriter, r *http.Request) {
	p.renderApprovals(w, r, http.StatusOK, nil, nil)
}

func (p *Pages) renderApprovals(w http.ResponseWriter, r *http.Request, status int, notice *control.Notice, faults map[string]string) {
	rules, requests := p.Guard.Rules(), p.Desk.Requests()
	data := approvalsData{OnlyPhones: rules.OnlyPhones, Wait: strconv.Itoa(int(rules.ApprovalWait().Seconds())), Notice: notice}
	isTyped := r.PostForm.Has("wait")
	if isTyped {
		data.Wait = r.PostFormValue("wait")
	}
	for _, request := range requests {
		if request.Status == approval.Pending {
			data.Pending = append(data.Pending, requestRow{request, p.Time(r.Context(), request.At), p.Time(r.Context(), request.Expires())})
		} else if len(data.Settled) < shownSettled {
			data.Settled = append(data.Settled, requestRow{Request: request, When: p.Time(r.Context(), request.At)})
		}
	}
	// A new request must not slide in under a finger that is about to approve another.
	slices.Reverse(data.Pending)

	ctx, cancel := context.WithTimeout(r.Context(), coreWait)
	defer cancel()
	phones, err := p.Companion.AllPhones(ctx)
	data.PhonesUnknown = err != nil
	for _, phone := range phones {
		row := phoneRow{phone, !rules.OnlyPhones || slices.Contains(rules.Phones, phone.DeviceID)}
		if isTyped {
			row.Chosen = slices.Contains(r.PostForm["phone"], phone.DeviceID)
		}
		data.Phones = append(data.Phones, row)
	}
	p.frame.Render(w, r, status, approvalsPage, frame.Page{Here: "approvals", Watch: fingerprint(requests), Faults: faults, Data: data})
}

func (p *Pages) answer(w http.ResponseWriter, r *http.Request) {
	answer := r.PostFormValue("answer")
	if answer != "approve" && answer != "deny" {
		p.frame.Problem(w, r, http.StatusBadRequest, catalogue.Notice("frame.stale_form"))
	} else if p.Desk.Answer(r.PostFormValue("id"), answer == "approve", p.visitor(r)) != nil {
		p.renderApprovals(w, r, http.StatusConflict, new(catalogue.Notice("approvals.too_late")), nil)
	} else {
		frame.Go(w, "approvals")
	}
}

func (p *Pages) savePhones(w http.ResponseWriter, r *http.Request) {
	wait, err := strconv.Atoi(r.PostFormValue("wait"))
	if err != nil || wait < 0 || wait > int(guard.MaxApprovalWait.Seconds()) {
		p.renderApprovals(w, r, http.StatusUnprocessableEntity, nil, map[string]string{"wait": "approvals.wait.wrong"})
		return
	}
	err = p.Guard.Change(r.Context(), func(rules *guard.Rules) error {
		// The form says which phones it showed. With none shown, it says nothing of them.
		if offered, chosen := r.PostForm["offered"], r.PostForm["phone"]; len(offered) > 0 {
			rules.OnlyPhones, rules.Phones = slices.ContainsFunc(offered, func(id string) bool { return !slices.Contains(chosen, id) }), chosen
		}
		rules.WaitSeconds = &wait
		return nil
	})
	if err != nil {
		p.fail(w, r, err)
		return
	}
	p.record(r, journal.Entry{Tool: "change_phones"})
	frame.Go(w, "approvals?saved#phones")
}

func (p *Pages) testPhones(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 5*coreWait)
	defer cancel()
	phones, err := p.Companion.Phones(ctx)
	if r.PostForm.Has("offered") { // those that are ticked, saved or not
		phones, err = p.Companion.AllPhones(ctx)
		phones = slices.DeleteFunc(phones, func(phone approval.Phone) bool { return !slices.Contains(r.PostForm["phone"], phone.DeviceID) })
	}
	notice := catalogue.Notice("approvals.test.sent")
	if err != nil || len(phones) == 0 {
		notice = catalogue.Notice("approvals.test.nobody")
	}
	for _, phone := range phones {
		if p.Companion.Test(ctx, phone) != nil {
			notice = catalogue.Notice("approvals.test.failed", phone.Name)
		}
	}
	p.renderApprovals(w, r, http.StatusOK, &notice, nil)
}
