package discovery

import (
	"context"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/tool"
)

type templateInput struct {
	Template string `json:"template" max:"8000" jsonschema:"Jinja."`
}

type templateOutput struct {
	Result   *haconfig.Node `json:"result"`
	Warnings []string       `json:"warnings,omitempty"`
}

// renderSeconds is how long Core may spend on a template, during which it does little else.
const renderSeconds = 2

func renderTemplate(ctx context.Context, call *tool.Call, in templateInput) (out templateOutput, err error) {
	switch {
	case call.Home.Narrowed():
		return out, fault.New(fault.Forbidden, "A template can read any entity, so it is only for a client that sees them all.").WithHint("get_state and list_entities read what this one sees.")
	case call.Access().Peeks(in.Template):
		return out, fault.New(fault.Forbidden, "This template could read a password helper, or an attribute that is masked, such as a token or coordinates.").
			WithHint("Name the entities and the attributes plainly, as in state_attr('light.hall', 'brightness'), or go through one domain, as in states.light.")
	}
	told := func(text string) string { return fault.Shorten(call.Lens.Rendered(call.Lens.Prose(text)), 400) }
	warnings := make(chan string, 5)
	event, err := call.Listen(ctx, "render_template", tool.Arguments{"template": in.Template, "timeout": renderSeconds, "report_errors": true}, func(event *haconfig.Node) bool {
		isWarning := event.Get("level").String() == "WARNING"
		if isWarning && len(warnings) < cap(warnings) {
			warnings <- event.Get("error").String()
		}
		return !isWarning
	})
	switch {
	case err != nil:
		return out, err
	case event.Get("error") != nil:
		return out, fault.Invalid("The template fails: %s", told(event.Get("error").String()))
	}
	// Core renders once to time it, and so warns twice.
	for seen := map[string]bool{}; len(warnings) > 0; {
		if warning := told(<-warnings); !seen[warning] {
			seen[warning], out.Warnings = true, append(out.Warnings, warning)
		}
	}
	out.Result = call.Rendered(event.Get("result"))
	return out, nil
}
