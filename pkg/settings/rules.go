package settings

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/home"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/settings/frame"
)

var rulesPage = frame.Parse(templates, "rules.html")

type rulesData struct {
	*guard.Rules
	// ReadOnly is the switch as it stands, and Forced says that the command line holds it on.
	ReadOnly, Forced  bool
	NotAdmin          bool
	Hidden, Sensitive []entityRow
	Trusted           []trustedRow
	Cards             []edit.Resource
	Clients           []*grant.Grant
	// Op is the form that was refused, with what was typed and why.
	Op, Typed, Grade string
	Problem          *control.Notice
}

func (p *Pages) showRules(w http.ResponseWriter, r *http.Request) {
	if v := p.home(w, r); v != nil {
		p.renderRules(w, r, v, nil)
	}
}

func (p *Pages) renderRules(w http.ResponseWriter, r *http.Request, v *home.View, problem *control.Notice) {
	ctx, cancel := context.WithTimeout(r.Context(), coreWait)
	defer cancel()
	rules, status := p.Guard.Rules(), http.StatusOK
	data := rulesData{
		Rules: rules, ReadOnly: p.isReadOnly(), Forced: p.Manager == nil && p.Settings().ReadOnly,
		NotAdmin: p.lacksAdminRights(ctx, v),
		Hidden:   entityRows(v, rules.Hidden), Sensitive: entityRows(v, rules.Sensitive), Trusted: p.trustedRows(ctx, v, rules),
		Cards: p.cardRows(ctx), Grade: r.PostFormValue("grade"),
	}
	var err error
	if data.Clients, err = p.Tokens.List(r.Context()); err != nil {
		p.fail(w, r, err)
		return
	}
	if problem != nil {
		status, data.Op, data.Typed, data.Problem = http.StatusUnprocessableEntity, r.PostFormValue("op"), r.PostFormValue("name"), problem
	}
	p.frame.Render(w, r, status, rulesPage, frame.Page{Here: "rules", Data: data})
}

func (p *Pages) lacksAdminRights(ctx context.Context, v *home.View) bool {
	return v.Stale == nil && v.Has("automation", "script") && !p.Companion.Core.IsAdmin(ctx)
}

func (p *Pages) isReadOnly() bool { return p.Settings().ReadOnly || p.Guard.Rules().ReadOnly }

func (p *Pages) changeRules(w http.ResponseWriter, r *http.Request) {
	v := p.home(w, r)
	if v == nil {
		return
	}
	op, name := r.PostFormValue("op"), strings.TrimSpace(r.PostFormValue("name"))
	if op == "switches" && p.Manager != nil {
		if err := p.setReadOnlyOption(r.Context(), r.PostFormValue("read_only") != ""); err != nil {
			p.renderRules(w, r, v, new(control.NoticeOf(err)))
			return
		}
	}
	err := p.Guard.Change(r.Context(), func(rules *guard.Rules) error { return p.applyRule(r, v, rules, op, name) })
	if problem, refused := errors.AsType[control.Notice](err); refused {
		p.renderRules(w, r, v, &problem)
		return
	}
	if err != nil {
		p.fail(w, r, err)
		return
	}
	if e, _ := findEntity(v, name); e != nil && !strings.HasSuffix(op, "_service") {
		name = e.ID
	}
	p.record(r, journal.Entry{Tool: "rule_" + op, Targets: name})
	frame.Go(w, "rules?saved#"+sectionOf[op])
}

// sectionOf is where on the page each form is.
var sectionOf = map[string]string{
	"hide": "hidden", "unhide": "hidden", "mark": "sensitive", "unmark": "sensitive", "distrust": "trusted", "add_service": "services", "remove_service": "services",
}

// setReadOnlyOption goes through the manager, as the add-on's options live in the Supervisor alone.
func (p *Pages) setReadOnlyOption(ctx context.Context, readOnly bool) error {
	if p.Settings().ReadOnly == readOnly {
		return nil
	}
	err := p.Manager.Do(ctx, control.Request{Op: control.SetOptions, Options: map[string]any{"read_only": readOnly}})
	if !awaitSettings(func() bool { return p.Settings().ReadOnly == readOnly }) {
		return err
	}
	return nil
}

func (p *Pages) applyRule(r *http.Request, v *home.View, rules *guard.Rules, op, name string) error {
	lists := map[string]*[]string{"hide": &rules.Hidden, "unhide": &rules.Hidden, "mark": &rules.Sensitive, "unmark": &rules.Sensitive}
	switch op {
	case "switches":
		if p.Manager != nil || !p.Settings().ReadOnly {
			rules.ReadOnly = p.Manager == nil && r.PostFormValue("read_only") != ""
		}
		rules.FollowAssist, rules.Coordinates = r.PostFormValue("follow_assist") != "", r.PostFormValue("coordinates") != ""
	case "hide", "mark":
		e, problem := findEntity(v, name)
		if problem != nil {
			return *problem
		}
		if !slices.Contains(*lists[op], e.Key()) {
			*lists[op] = append(*lists[op], e.Key())
		}
	case "unhide", "unmark":
		*lists[op] = slices.DeleteFunc(*lists[op], func(key string) bool { return key == name })
	case "distrust":
		delete(rules.Trusted, name)
	case "add_service":
		return addService(v, rules, strings.ToLower(name), guard.Grade(r.PostFormValue("grade")))
	case "remove_service":
		delete(rules.Services, name)
	default:
		return catalogue.Notice("frame.stale_form")
	}
	return nil
}

func addService(v *home.View, rules *guard.Rules, name string, grade guard.Grade) error {
	domain, service, _ := strings.Cut(name, ".")
	switch {
	case !guard.IsListed(domain, service) && guard.NeverOffered(domain, service) != "":
		return catalogue.Notice("rules.services.never", fault.Quote(name))
	case !v.HasService(name):
		return catalogue.Notice("rules.services.unknown", fault.Quote(name))
	case grade != guard.Ordinary && grade != guard.Sensitive:
		return catalogue.Notice("connect.choose")
	}
	rules.Services = with(rules.Services, name, grade)
	return nil
}

func with[T any](m map[string]T, key string, value T) map[string]T {
	grown := map[string]T{}
	maps.Copy(grown, m)
	grown[key] = value
	return grown
}
