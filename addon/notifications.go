package addon

import (
	"context"
	"strings"

	"hearthgate/addon/channel"
	"hearthgate/pkg/control"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/hass"
)

// A fixed id makes a second notification replace the first. Every user can read them, so they hold no secret.
const (
	failureID = "hearthgate_failure"
	welcomeID = "hearthgate_welcome"
)

var notMarkdown = strings.NewReplacer(`\`, `\\`, "[", `\[`, "<", `\<`, "*", `\*`, "`", "\\`")

func (p *presence) pageLink() string { return p.manager.options.facts().pageLink() }

func (p *presence) showFailure(ctx context.Context, failure *control.Failure) error {
	return p.say("failure", failure, func() error {
		if failure == nil {
			return p.dismiss(ctx, failureID)
		}
		heading, advice := p.language.Explain(failure)
		// The cause may quote a build or a feed, and must not become Markdown.
		cause := notMarkdown.Replace(redact.Text(p.language.Say(failure.Cause)))
		return p.notify(ctx, failureID, heading, cause+"\n\n"+advice+" "+p.language.Text("notification.open", p.pageLink()))
	})
}

func (p *presence) welcome(ctx context.Context, updates control.Updates) error {
	if updates.Running == "" || p.shelf.State().Welcomed {
		return nil
	}
	if err := p.notify(ctx, welcomeID, p.language.Text("welcome.title"), p.language.Text("welcome.message", p.pageLink())); err != nil {
		return err
	}
	p.shelf.Note(func(state *channel.State) { state.Welcomed = true })
	return nil
}

func (p *presence) notify(ctx context.Context, id, title, message string) error {
	return p.notifications(ctx, "create", map[string]string{"notification_id": id, "title": title, "message": message})
}

func (p *presence) dismiss(ctx context.Context, id string) error {
	return p.notifications(ctx, "dismiss", map[string]string{"notification_id": id})
}

func (p *presence) notifications(ctx context.Context, service string, data map[string]string) error {
	return p.manager.core.Write(ctx, hass.Command{"type": "call_service", "domain": "persistent_notification", "service": service, "service_data": data}, nil)
}
