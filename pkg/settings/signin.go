package settings

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/doctor"
	"hearthgate/pkg/edge"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

var (
	checkPage = frame.Parse(templates, "check.html", "failures.html")
	codePage  = frame.Parse(templates, "code.html")
)

// signInData is what Connect says of the clients that sign in by themselves.
type signInData struct {
	SignInAt string
	// Blocked is set if the owner cannot be proved there.
	Blocked          bool
	HasPublic, IsSet bool
	Failures         []failureRow
}

func (p *Pages) signInData(ctx context.Context) (data signInData, err error) {
	public := p.Settings().PublicURL
	data.HasPublic, data.IsSet = public != "", p.Passphrase.IsSet(ctx)
	addresses := p.addresses()
	if data.HasPublic { // which is then the one for every client that signs in
		addresses = []string{public + "/mcp"}
	}
	if len(addresses) > 0 {
		at := edge.Arrival{Origin: strings.TrimSuffix(addresses[0], "/mcp"), Public: data.HasPublic}
		data.SignInAt, data.Blocked = addresses[0], !data.IsSet && p.HomeAssistant.Address(ctx, at) == ""
	}
	data.Failures, err = p.failures(ctx)
	return data, err
}

func (p *Pages) setPassphrase(w http.ResponseWriter, r *http.Request) {
	var err error
	switch phrase := r.PostFormValue("passphrase"); {
	case r.PostFormValue("op") == "remove":
		err = p.Passphrase.Clear(r.Context())
	case phrase != r.PostFormValue("again"):
		p.renderConnect(w, r, http.StatusUnprocessableEntity, p.blankForm(r), map[string]string{"passphrase": "passphrase.differ"})
		return
	default:
		err = p.Passphrase.Set(r.Context(), phrase)
	}
	switch {
	case errors.Is(err, auth.ErrShortPassphrase):
		p.renderConnect(w, r, http.StatusUnprocessableEntity, p.blankForm(r), map[string]string{"passphrase": "passphrase.short"})
	case err != nil:
		p.fail(w, r, err)
	default:
		p.record(r, journal.Entry{Tool: "change_passphrase"})
		frame.Go(w, "connect?saved&client="+url.QueryEscape(r.PostFormValue("client")))
	}
}

func (p *Pages) makeOneTimeCode(w http.ResponseWriter, r *http.Request) {
	code, err := p.OneTime.New(r.Context())
	if err != nil {
		p.fail(w, r, err)
		return
	}
	p.record(r, journal.Entry{Tool: "make_consent_code"})
	p.frame.Render(w, r, http.StatusOK, codePage, frame.Page{Here: "connect", Data: code})
}

// check goes only to our own addresses, so that it is no way to probe others.
func (p *Pages) check(w http.ResponseWriter, r *http.Request) {
	address := r.PostFormValue("address")
	if !slices.Contains(p.addresses(), address) {
		p.frame.Problem(w, r, http.StatusBadRequest, catalogue.Notice("frame.stale_form"))
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), 30*time.Second)
	defer cancel()
	steps, err := doctor.Doctor{}.Check(ctx, address)
	var failures []failureRow
	if err == nil {
		failures, err = p.failures(r.Context())
	}
	if err != nil {
		p.fail(w, r, err)
		return
	}
	p.frame.Render(w, r, http.StatusOK, checkPage, frame.Page{Here: "connect", Data: map[string]any{"Address": address, "Steps": steps, "Failures": failures}})
}

func (p *Pages) changeSecretURL(w http.ResponseWriter, r *http.Request) {
	_, g := p.client(w, r)
	if g == nil {
		return
	}
	var secret string
	var err error
	switch lan := p.Settings().LANURLs; {
	case r.PostFormValue("op") == "drop":
		err = p.Tokens.DropSecretURL(r.Context(), g.ID)
	case len(lan) == 0:
		p.frame.Problem(w, r, http.StatusConflict, catalogue.Notice("connect.no_address"))
		return
	default:
		secret, err = p.Tokens.NewSecretURL(r.Context(), g.ID)
		secret = lan[0] + "/mcp/" + secret
	}
	if err != nil {
		p.fail(w, r, err)
		return
	}
	if p.record(r, journal.Entry{GrantID: g.ID, Client: g.Name, Tool: "change_secret_url"}); secret == "" {
		frame.Go(w, "client?id="+g.ID)
		return
	}
	p.frame.Render(w, r, http.StatusOK, tokenPage, frame.Page{Here: "clients", Data: map[string]any{"Name": g.Name, "Address": secret}})
}
