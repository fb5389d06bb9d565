package approval

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/provision"
	"hearthgate/pkg/search"
)

const (
	noticeID = "hearthgate_approvals"
	// shownConcerns fits a lock screen.
	shownConcerns = 5
)

// Companion is the Messenger that goes through Core to the Companion app.
type Companion struct {
	Core   *hass.Client
	Mirror *home.Mirror
	Rules  func() *guard.Rules
	// PageLink leads to the settings pages. It may be blank.
	PageLink func() string
}

// AllPhones lists every active administrator's phones. A device names no user, so the way leads through each person's trackers.
func (c Companion) AllPhones(ctx context.Context) (phones []Phone, err error) {
	v, err := c.Mirror.View(ctx)
	if err != nil || !v.Has("person") {
		return nil, err
	}
	users, err := hass.Users(ctx, c.Core)
	if err != nil {
		return nil, err
	}
	for person := range v.Entities("person") {
		i := slices.IndexFunc(users, func(u hass.User) bool { return u.ID == person.State().Text("user_id") })
		if i < 0 || !users[i].IsAdmin() || provision.IsOurs(users[i]) {
			continue
		}
		for _, id := range person.State().Texts("device_trackers") {
			tracker := v.Entity(id)
			if tracker == nil || tracker.Entry.Platform != "mobile_app" || tracker.Device == nil {
				continue
			}
			if service := notifyService(v, tracker); service != "" {
				phones = append(phones, Phone{tracker.Device.ID, tracker.Device.Name(), users[i].ID, users[i].Name, service})
			}
		}
	}
	return phones, nil
}

// notifyService finds the service that Core named by a slug of the phone's own name. For a
// script that we cannot transliterate, the ids that Core made from that name stand in.
func notifyService(v *home.View, tracker *home.Entity) string {
	names := []string{string(tracker.Device.GivenName)}
	for _, e := range v.Select(home.Filter{Domains: []string{"notify", "device_tracker"}, Device: tracker.Device, Stateless: true}) {
		names = append(names, strings.TrimPrefix(e.ID, e.Domain+"."))
	}
	for _, name := range names {
		for _, service := range v.Services("notify") {
			if slug, isPhone := strings.CutPrefix(service, "mobile_app_"); isPhone && search.Phrase(slug) == search.Phrase(name) {
				return service
			}
		}
	}
	return ""
}

// Phones is AllPhones, as the owner has narrowed it.
func (c Companion) Phones(ctx context.Context) ([]Phone, error) {
	phones, err := c.AllPhones(ctx)
	rules := c.Rules()
	return slices.DeleteFunc(phones, func(p Phone) bool { return rules.OnlyPhones && !slices.Contains(rules.Phones, p.DeviceID) }), err
}

func (c Companion) language(ctx context.Context) catalogue.Language {
	if v, err := c.Mirror.View(ctx); err == nil {
		return catalogue.Match(v.Config().Language)
	}
	return catalogue.English
}

// Ring sends the request. Its buttons work only once the phone is unlocked.
func (c Companion) Ring(ctx context.Context, phone Phone, r Request, buttons Buttons) error {
	language := c.language(ctx)
	lines := []string{language.Text("approval.wants", guard.OneLine(r.Client, 80))}
	for _, concern := range r.Concerns[:min(len(r.Concerns), shownConcerns)] {
		lines = append(lines, "• "+concern.Say(language))
	}
	if more := len(r.Concerns) - shownConcerns; more > 0 {
		lines = append(lines, language.Text("approval.more", strconv.Itoa(more)))
	}
	data := c.urgent()
	data["tag"], data["timeout"] = buttons.Tag, int(Life.Seconds())
	data["actions"] = []map[string]any{
		{"action": buttons.Approve, "title": language.Text("approval.approve"), "authenticationRequired": true},
		{"action": buttons.Deny, "title": language.Text("approval.deny"), "authenticationRequired": true, "destructive": true},
	}
	// Android reads a message as HTML, in which a name could hide the rest.
	message := strings.NewReplacer("<", "‹", ">", "›").Replace(strings.Join(lines, "\n"))
	return c.call(ctx, "notify", phone.Service, map[string]any{"title": language.Text("approval.title"), "message": message, "data": data})
}

// Test sends a notification by the way that requests take.
func (c Companion) Test(ctx context.Context, phone Phone) error {
	language := c.language(ctx)
	return c.call(ctx, "notify", phone.Service, map[string]any{"title": "Hearthgate", "message": language.Text("approval.test"), "data": c.urgent()})
}

// urgent has the keys, Android's and then iOS's, that keep a sleeping phone from holding a notification back.
func (c Companion) urgent() map[string]any {
	data := map[string]any{"ttl": 0, "priority": "high", "channel": "Hearthgate", "importance": "high", "push": map[string]any{"interruption-level": "time-sensitive"}}
	if link := c.PageLink(); strings.HasPrefix(link, "/") { // a standalone page is out of a phone's reach
		data["clickAction"], data["url"] = link, link
	}
	return data
}

// Withdraw takes a notification off a phone.
func (c Companion) Withdraw(ctx context.Context, phone Phone, tag string) error {
	return c.call(ctx, "notify", phone.Service, map[string]any{"message": "clear_notification", "data": map[string]any{"tag": tag}})
}

// Post says no more than that something waits, as every user can read it.
func (c Companion) Post(ctx context.Context, shown bool) error {
	if !shown {
		return c.call(ctx, "persistent_notification", "dismiss", map[string]any{"notification_id": noticeID})
	}
	language := c.language(ctx)
	message := language.Text("approval.notice")
	if link := c.PageLink(); link != "" {
		message += " " + language.Text("notification.open", link)
	}
	return c.call(ctx, "persistent_notification", "create", map[string]any{"notification_id": noticeID, "title": language.Text("approval.title"), "message": message})
}

func (c Companion) call(ctx context.Context, domain, service string, data map[string]any) error {
	return c.Core.Write(ctx, hass.Command{"type": "call_service", "domain": domain, "service": service, "service_data": data}, nil)
}
