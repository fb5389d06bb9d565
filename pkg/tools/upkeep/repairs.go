package upkeep

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type issue struct {
	Domain       string
	About        string `json:"issue_domain"`
	ID           string `json:"issue_id"`
	Severity     string
	Created      time.Time
	Ignored      bool
	Fixable      bool           `json:"is_fixable"`
	BreaksIn     string         `json:"breaks_in_ha_version"`
	Key          string         `json:"translation_key"`
	Placeholders *haconfig.Node `json:"translation_placeholders"`
}

type repairRow struct {
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	Integration string `json:"integration"`
	Severity    string `json:"severity"`
	Since       string `json:"since"`
	BreaksIn    string `json:"breaks_in,omitempty"`
	Fixable     bool   `json:"owner_can_fix_in_repairs,omitempty"`
	Ignored     bool   `json:"ignored,omitempty"`
}

type repairsInput struct {
	Ignored bool `json:"include_ignored,omitempty"`
	tool.Cursor
}

type repairList struct {
	Repairs tool.Rows `json:"repairs"`
	tool.Page
}

var severities = []string{"critical", "error", "warning"}

func listRepairs(ctx context.Context, call *tool.Call, in repairsInput) (out repairList, err error) {
	var answer struct{ Issues []issue }
	if err := call.AskInto(ctx, "repairs/list_issues", nil, &answer); err != nil {
		return out, err
	}
	issues := slices.DeleteFunc(answer.Issues, func(i issue) bool {
		return i.Ignored && !in.Ignored || call.Access().NamesHidden(haconfig.NewList(haconfig.NewText(i.ID), i.Placeholders.Without()))
	})
	slices.SortStableFunc(issues, func(a, b issue) int {
		return cmp.Or(slices.Index(severities, a.Severity)-slices.Index(severities, b.Severity), b.Created.Compare(a.Created))
	})
	var domains []string
	for _, i := range issues {
		domains = append(domains, i.Domain)
	}
	// Core gives keys, and the words apart. Without those, the keys still say something.
	var words *haconfig.Node
	if len(issues) > 0 {
		words, _ = call.Ask(ctx, "frontend/get_translations", tool.Arguments{"language": "en", "category": "issues", "integration": domains})
	}
	out.Repairs, out.Page, err = tool.Paginate(issues, in.Cursor, 30, func(i issue) string { return i.Domain + i.ID }, func(i issue) any {
		say := func(limit int, parts ...string) string {
			for n := range parts {
				parts[n] = "component." + i.Domain + ".issues." + i.Key + "." + parts[n]
			}
			text := words.Get("resources").Get(parts...).String()
			for name, value := range call.Lens.Tree(i.Placeholders.Without()).Fields() {
				text = strings.ReplaceAll(text, "{"+name+"}", fault.Shorten(call.Lens.Prose(value.String()), 200))
			}
			return fault.Shorten(call.Lens.Rendered(strings.Join(strings.Fields(text), " ")), limit)
		}
		return repairRow{
			cmp.Or(say(200, "title"), strings.ReplaceAll(i.Key, "_", " ")), say(400, "description", "fix_flow.step.confirm.description", "fix_flow.step.init.description"),
			cmp.Or(i.About, i.Domain), i.Severity, call.Home.Time(i.Created), i.BreaksIn, i.Fixable, i.Ignored,
		}
	})
	return out, err
}

type updateRow struct {
	EntityID   string `json:"entity_id"`
	Name       string `json:"name"`
	Installed  string `json:"installed"`
	Latest     string `json:"latest"`
	Installing bool   `json:"installing,omitempty"`
	Skipped    bool   `json:"skipped,omitempty"`
	Summary    string `json:"summary,omitempty"`
	URL        string `json:"release_url,omitempty"`
}

type updateList struct {
	Updates tool.Rows `json:"updates"`
	tool.Page
}

func listUpdates(_ context.Context, call *tool.Call, in struct{ tool.Cursor }) (out updateList, err error) {
	var unknown []string
	pending := slices.DeleteFunc(slices.Collect(call.Home.Entities("update")), func(e *home.Entity) bool {
		if state := e.State().Value; state != "on" && state != "off" {
			unknown = append(unknown, e.ID)
		}
		return e.State().Value != "on" && e.State().Text("skipped_version") == ""
	})
	out.Updates, out.Page, err = tool.Paginate(pending, in.Cursor, 100, func(e *home.Entity) string { return e.ID }, func(e *home.Entity) any {
		text := func(key string) string { return fault.Shorten(call.Lens.Prose(e.State().Text(key)), 200) }
		return updateRow{e.ID, e.Name, text("installed_version"), text("latest_version"), text("in_progress") == "true", e.State().Value != "on", text("release_summary"), text("release_url")}
	})
	if len(unknown) > 0 {
		out.Note = "These cannot tell just now: " + fault.List(unknown) + "."
	} else if !call.Home.Has("update") {
		out.Note = "Nothing in this home reports updates."
	}
	return out, err
}
