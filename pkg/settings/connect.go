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

const otherClient = "other"

type connectForm struct {
	Client, Name, Address string
	Rights                grant.Preset
	Full, SecretURL       bool
}

var blankConnectForm = connectForm{Rights: grant.Control}

type connectData struct {
	signInData
	Presets   []grant.Preset
	Form      connectForm
	Clients   []Snippet
	Addresses []string
	ReadOnly  bool
	Ignored   error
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
	p.renderConnect(w, r, http.StatusOK, blankConnectForm, nil)
}

func (p *Pages) renderConnect(w http.ResponseWriter, r *http.Request, status int, form connectForm, faults map[string]string) {
	signIn, err := p.signInData(r.Context())
	if err != nil {
		p.fail(w, r, err)
		return
	}
	data := connectData{signInData: signIn, Presets: grant.Presets, Form: form, Clients: Snippets("", ""), Addresses: p.addresses(), ReadOnly: p.isReadOnly(), Ignored: p.Ignored()}
	p.frame.Render(w, r, status, connectPage, frame.Page{Here: "connect", Faults: faults, Data: data})
}

func (p *Pages) createToken(w http.ResponseWriter, r *http.Request) {
	field := r.PostFormValue
	form := connectForm{field("client"), field("name"), field("address"), grant.Preset(field("rights")), field("full") != "", field("secret_url") != ""}
	client := slices.IndexFunc(Snippets("", ""), func(s Snippet) bool { return s.Client == form.Client })
	faults := map[string]string{}
	for field, valid := range map[string]bool{
		"client":  client >= 0 || form.Client == otherClient,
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
	if client >= 0 {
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
		} else if client >= 0 {
			data["Snippet"] = Snippets(form.Address, token)[client]
		}
		p.frame.Render(w, r, http.StatusOK, tokenPage, frame.Page{Here: "connect", Data: data})
	}
}
