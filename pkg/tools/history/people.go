package history

import (
	"context"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/guard"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/tool"
)

func domainOf(id string) string {
	domain, _, _ := strings.Cut(id, ".")
	return domain
}

// people names the users behind changes, and asks Core each thing once.
type people struct {
	call       *tool.Call
	users, own *haconfig.Node
}

// isOwn is true of Hearthgate's own user, which a person may share.
func (p *people) isOwn(ctx context.Context, user string) bool {
	if p.own == nil {
		p.own, _ = p.call.Ask(ctx, "auth/current_user", nil) // with no answer, nobody is taken for us
		p.own = p.own.Without()
	}
	return user != "" && p.own.Get("id").String() == user
}

func (p *people) name(ctx context.Context, user string) string {
	name := p.plainName(ctx, user)
	if p.isOwn(ctx, user) {
		return name + " or Hearthgate"
	}
	return name
}

func (p *people) plainName(ctx context.Context, user string) string {
	for person := range p.call.Access().Whole().Entities("person") {
		switch {
		case person.State().Text("user_id") != user:
		case p.call.Home.Entity(person.ID) == nil:
			return "a user"
		default:
			return guard.OneLine(person.Name, 60)
		}
	}
	if p.users == nil && !p.call.Grant.Limits.Confined() {
		p.users, _ = p.call.Ask(ctx, "config/auth/list", nil) // only an administrator is told
		p.users = haconfig.NewList(p.users.List()...)
	}
	for _, known := range p.users.List() {
		if name := known.Get("name").String(); known.Get("id").String() == user {
			return map[bool]string{true: "an add-on", false: guard.OneLine(name, 60)}[name == "Supervisor"]
		}
	}
	return "a user"
}

// maxCandidates is how many of our own writes are checked against one change.
const maxCandidates = 8

// client finds which of our clients' writes a change came of, by Core's context id for it. It is blank for none.
func (p *people) client(ctx context.Context, h happening) (told string, err error) {
	if !p.isOwn(ctx, h.User) {
		return "", nil
	}
	writes, err := p.call.WritesBefore(ctx, h.at())
	tried := 0
	for _, write := range writes {
		// An entity keeps a call's context for 5 s, and a script for as long as it runs.
		if h.at().Sub(write.At.Add(write.Took)) > 10*time.Second && !strings.Contains(write.Targets, "script.") && !strings.Contains(write.Targets, "automation.") {
			continue
		}
		for id := range strings.FieldsSeq(write.Contexts) {
			if tried++; tried > maxCandidates {
				return "", nil
			}
			caused, err := happenings(ctx, p.call, tool.Span{Start: write.At, End: h.at().Add(time.Second)}, tool.Arguments{"context_id": id})
			if err != nil {
				return "", err
			}
			if !slices.ContainsFunc(caused, func(c happening) bool { return c.EntityID == h.EntityID && c.When == h.When }) {
				continue
			}
			switch {
			case write.GrantID == p.call.Grant.ID:
				return "this client, with " + write.Tool, nil
			case p.call.Grant.Limits.Confined():
				return "another client of Hearthgate", nil
			}
			return "the client " + guard.OneLine(write.Client, 60) + ", with " + write.Tool, nil
		}
	}
	return "", err
}
