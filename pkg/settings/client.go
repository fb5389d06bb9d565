package settings

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/home"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

var clientPage = frame.Parse(templates, "client.html")

// clientForm is one grant, as the owner types it.
type clientForm struct {
	ID, Name, RateLimit         string
	Rights                      grant.Preset
	Diagnostics, Full, Confined bool
	Families, Areas, Labels     []string
	// These hold one entity a line.
	Entities, Waived string
}

type choice struct {
	Value, Name string
	Chosen      bool
}

type clientData struct {
	Form                    clientForm
	Families, Areas, Labels []choice
	Presets                 []grant.Preset
	Ways                    auth.Ways
	DefaultRateLimit        string
	Problems                map[string]*control.Notice
}

// client gives the home and the grant that the request names, or has said why it cannot.
func (p *Pages) client(w http.ResponseWriter, r *http.Request) (*home.View, *grant.Grant) {
	g, err := p.Tokens.Grant(r.Context(), r.FormValue("id"))
	if _, gone := errors.AsType[auth.Refusal](err); gone {
		p.frame.Problem(w, r, http.StatusNotFound, catalogue.Notice("clients.gone"))
	} else if err != nil {
		p.fail(w, r, err)
	} else if v := p.home(w, r); v != nil {
		if g.Limits.AsTyped {
			g.Limits = guard.Pin(v, g.Limits)
		}
		return v, g
	}
	return nil, nil
}

func (p *Pages) showClient(w http.ResponseWriter, r *http.Request) {
	v, g := p.client(w, r)
	if g == nil {
		return
	}
	lines := func(keys []string) string {
		var text strings.Builder
		for _, row := range entityRows(v, keys) {
			text.WriteString(cmp.Or(row.ID, row.Key) + "\n")
		}
		return text.String()
	}
	limits := g.Limits
	form := clientForm{
		ID: g.ID, Name: g.Name, Rights: g.Preset(), Diagnostics: g.Has(grant.Diagnostics), Full: g.Listing == grant.Full, Confined: limits.Confined(),
		Families: limits.Families, Areas: limits.Areas, Labels: limits.Labels, Entities: lines(limits.Entities), Waived: lines(limits.Waived),
	}
	if len(form.Families) == 0 {
		form.Families = p.Families
	}
	if limits.RateLimit != nil {
		form.RateLimit = strconv.Itoa(*limits.RateLimit)
	}
	p.renderClient(w, r, http.StatusOK, v, form, nil)
}

// choices adds what is chosen but no longer there, so that saving the form loses nothing.
func choices(offered []choice, chosen []string) []choice {
	for _, value := range chosen {
		if i := slices.IndexFunc(offered, func(c choice) bool { return c.Value == value }); i >= 0 {
			offered[i].Chosen = true
		} else {
			offered = append(offered, choice{value, "", true})
		}
	}
	return offered
}

func (p *Pages) renderClient(w http.ResponseWriter, r *http.Request, status int, v *home.View, form clientForm, problems map[string]*control.Notice) {
	data := clientData{Form: form, Presets: grant.Presets, Problems: problems, DefaultRateLimit: strconv.Itoa(p.Settings().CallsPerMinute())}
	var err error
	if data.Ways, err = p.Tokens.Ways(r.Context(), form.ID); err != nil {
		p.fail(w, r, err)
		return
	}
	for _, family := range p.Families {
		data.Families = append(data.Families, choice{Value: family, Name: "family." + family})
	}
	for _, area := range v.Areas() {
		data.Areas = append(data.Areas, choice{Value: area.ID, Name: area.Name})
	}
	for _, label := range v.Labels() {
		data.Labels = append(data.Labels, choice{Value: label.ID, Name: label.Name})
	}
	data.Families, data.Areas, data.Labels = choices(data.Families, form.Families), choices(data.Areas, form.Areas), choices(data.Labels, form.Labels)
	p.frame.Render(w, r, status, clientPage, frame.Page{Here: "clients", Data: data})
}

func (p *Pages) saveClient(w http.ResponseWriter, r *http.Request) {
	v, g := p.client(w, r)
	if g == nil {
		return
	}
	field := r.PostFormValue
	form := clientForm{
		ID: g.ID, Name: field("name"), Rights: grant.Preset(field("rights")), RateLimit: strings.TrimSpace(field("rate_limit")),
		Diagnostics: field("diagnostics") != "", Full: field("full") != "", Confined: field("sees") != "all",
		Families: r.PostForm["family"], Areas: r.PostForm["area"], Labels: r.PostForm["label"], Entities: field("entities"), Waived: field("waived"),
	}
	limits, problems := p.limitsOf(v, form, g.Limits)
	if !form.Rights.Valid() {
		problems["rights"] = new(catalogue.Notice("connect.choose"))
	}
	if len(problems) > 0 {
		p.renderClient(w, r, http.StatusUnprocessableEntity, v, form, problems)
		return
	}

	switch err := p.Tokens.Change(r.Context(), g.ID, func(stored *grant.Grant) error {
		limits.HomeRules = stored.Limits.HomeRules
		stored.Name, stored.Listing, stored.Limits = form.Name, grant.Compact, limits
		form.Rights.Apply(stored)
		if form.Diagnostics {
			stored.Scopes = append(stored.Scopes, grant.Diagnostics)
		}
		if form.Full {
			stored.Listing = grant.Full
		}
		return nil
	}); {
	case errors.Is(err, auth.ErrBadName):
		p.renderClient(w, r, http.StatusUnprocessableEntity, v, form, map[string]*control.Notice{"name": new(catalogue.Notice("connect.name.wrong"))})
	case err != nil:
		p.fail(w, r, err)
	default:
		p.record(r, journal.Entry{GrantID: g.ID, Client: strings.TrimSpace(form.Name), Tool: "change_rights"})
		frame.Go(w, "clients?saved")
	}
}

func (p *Pages) limitsOf(v *home.View, form clientForm, before grant.Limits) (limits grant.Limits, problems map[string]*control.Notice) {
	problems = map[string]*control.Notice{}
	keysOf := func(field, lines string, had []string) (keys []string) {
		for line := range strings.Lines(lines) {
			switch line = strings.TrimSpace(line); {
			case line == "":
			case slices.Contains(had, line) && v.ByKey(line) == nil: // it has left the home, and may come back
				keys = append(keys, line)
			default:
				if e, problem := findEntity(v, line); problem != nil {
					problems[field] = problem
				} else if !slices.Contains(keys, e.Key()) {
					keys = append(keys, e.Key())
				}
			}
		}
		return keys
	}

	limits.Waived = keysOf("waived", form.Waived, before.Waived)
	// Ticking an area and overlooking the choice above it must not leave the whole home open.
	limits.Areas, limits.Labels, limits.Entities = form.Areas, form.Labels, keysOf("entities", form.Entities, before.Entities)
	switch {
	case !form.Confined && !before.Confined() && limits.Confined():
		problems["sees"] = new(catalogue.Notice("client.sees.unclear"))
	case !form.Confined:
		limits.Areas, limits.Labels, limits.Entities = nil, nil, nil
	case !limits.Confined() && problems["entities"] == nil:
		problems["sees"] = new(catalogue.Notice("client.sees.nothing"))
	}

	if len(form.Families) == 0 {
		problems["family"] = new(catalogue.Notice("client.families.none"))
	} else if slices.ContainsFunc(p.Families, func(family string) bool { return !slices.Contains(form.Families, family) }) {
		limits.Families = form.Families
	}
	if perMinute, err := strconv.Atoi(form.RateLimit); err == nil && perMinute >= 0 {
		limits.RateLimit = &perMinute
	} else if form.RateLimit != "" {
		problems["rate_limit"] = new(catalogue.Notice("client.rate_limit.wrong"))
	}
	return limits, problems
}
