package settings

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

var (
	connectPage = frame.Parse(templates, "connect.html", "failures.html")
	tokenPage   = frame.Parse(templates, "token.html")
)

type connectForm struct {
	Client, Name, Address string
	Rights                grant.Preset
	Full, SecretURL       bool
}

type connectData struct {
	signInData
	Presets []grant.Preset
	Form    connectForm
	Guides  []guide
	// Guide is nil until a client is picked.
	Guide     *guide
	Addresses []string
	Hosts     []string
	TypedHost string
	AddOn     bool
	ReadOnly  bool
	Ignored   error
}

func (p *Pages) blankForm(r *http.Request) connectForm {
	picked := guideFor(r.FormValue("client"))
	return connectForm{Client: r.FormValue("client"), Rights: grant.Control, SecretURL: picked != nil && picked.Way == bySecretURL}
}

func (p *Pages) addresses() (addresses []string) {
	settings := p.Settings()
	for _, root := range append(slices.Clone(settings.LANURLs), settings.PublicURL) {
		if root != "" {
			addresses = append(addresses, root+"/mcp")
		}
	}
	return addresses
}

func (p *Pages) showConnect(w http.ResponseWriter, r *http.Request) {
	p.renderConnect(w, r, http.StatusOK, p.blankForm(r), nil)
}

func (p *Pages) renderConnect(w http.ResponseWriter, r *http.Request, status int, form connectForm, faults map[string]string) {
	signIn, err := p.signInData(r.Context())
	if err != nil {
		p.fail(w, r, err)
		return
	}
	data := connectData{
		signInData: signIn, Presets: grant.Presets, Form: form, Guides: guides(), Guide: guideFor(form.Client),
		Addresses: p.addresses(), Hosts: p.Hosts.List(), TypedHost: r.PostFormValue("allow"), AddOn: p.Manager != nil, ReadOnly: p.isReadOnly(), Ignored: p.Ignored(),
	}
	p.frame.Render(w, r, status, connectPage, frame.Page{Here: "connect", Faults: faults, Data: data})
}

func (p *Pages) createToken(w http.ResponseWriter, r *http.Request) {
	field := r.PostFormValue
	form := connectForm{field("client"), field("name"), field("address"), grant.Preset(field("rights")), field("full") != "", field("secret_url") != ""}
	picked := guideFor(form.Client)
	faults := map[string]string{}
	for field, valid := range map[string]bool{
		"client":  picked != nil && picked.Way != bySigningIn,
		"rights":  form.Rights.Valid(),
		"address": slices.Contains(p.addresses(), form.Address),
	} {
		if !valid {
			faults[field] = "connect.choose"
		}
	}
	if form.SecretURL && form.Address == p.Settings().PublicURL+"/mcp" {
		faults["address"] = "connect.secret_url.lan"
	}
	if len(faults) > 0 {
		p.renderConnect(w, r, http.StatusUnprocessableEntity, form, faults)
		return
	}

	g := grant.Grant{Name: strings.TrimSpace(form.Name), Listing: grant.Compact}
	form.Rights.Apply(&g)
	if form.Client != otherClient {
		g.Name = cmp.Or(g.Name, form.Client)
	}
	g.Name = cmp.Or(g.Name, "Client")
	if form.Full {
		g.Listing = grant.Full
	}
	create := p.Tokens.Create
	if form.SecretURL {
		create = p.Tokens.CreateWithSecretURL
	}
	token, err := create(r.Context(), g)
	switch {
	case errors.Is(err, auth.ErrBadName):
		p.renderConnect(w, r, http.StatusUnprocessableEntity, form, map[string]string{"name": "connect.name.wrong"})
	case err != nil:
		p.fail(w, r, err)
	default:
		p.Log.Info("A token was created on the page.", "client", g.Name)
		p.record(r, journal.Entry{Client: g.Name, Tool: "create_token"})
		data := map[string]any{"Name": g.Name, "Token": token, "Address": form.Address}
		if form.SecretURL {
			data = map[string]any{"Name": g.Name, "Address": form.Address + "/" + token}
		} else if i := slices.IndexFunc(Snippets("", ""), func(s Snippet) bool { return s.Client == form.Client }); i >= 0 {
			data["Snippet"] = Snippets(form.Address, token)[i]
		}
		if form.SecretURL == (picked.Way == bySecretURL) {
			data["Steps"] = picked.Steps
		}
		p.frame.Render(w, r, http.StatusOK, tokenPage, frame.Page{Here: "connect", Data: data})
	}
}
