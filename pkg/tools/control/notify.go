package control

import (
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/effects"
	"hearthgate/pkg/home"
	"hearthgate/pkg/search"
	"hearthgate/pkg/tool"
)

const phonePrefix = "mobile_app_"

type notificationInput struct {
	Message    string  `json:"message" min:"1" max:"1000"`
	Title      *string `json:"title,omitempty" max:"200"`
	Phone      string  `json:"target,omitempty" max:"255" jsonschema:"The phone's name, if there are several."`
	URL        string  `json:"url,omitempty" max:"500" jsonschema:"Opened by a tap, such as /lovelace/0."`
	Attachment string  `json:"attachment_url,omitempty" max:"500" jsonschema:"An image under /local/ or /media/local/."`
	Actions    []struct {
		Title string `json:"title" min:"1" max:"80"`
		URL   string `json:"url" min:"1" max:"500"`
	} `json:"actions,omitempty" max:"3"`
}

func sendNotification(ctx context.Context, call *tool.Call, in notificationInput) (tool.Outcome, error) {
	if effects.CommandsPhone(in.Message) {
		return tool.Outcome{}, fault.New(fault.Forbidden, "The app would take %s as a command to the phone.", fault.Quote(in.Message)).
			WithHint("Write the message as a sentence.")
	}
	extras, err := in.extras()
	if err != nil {
		return tool.Outcome{}, err
	}
	phone, err := choosePhone(call.Home, in.Phone)
	if err != nil {
		return tool.Outcome{}, err
	}
	data := action.Data{"message": in.Message}
	action.Put(data, "title", in.Title)
	if len(extras) > 0 {
		data["data"] = extras
	}
	outcome, err := call.Act(ctx, action.Action{Domain: "notify", Service: phonePrefix + phone, Data: data})
	outcome.Note = "Handed over for " + phone + ". Home Assistant does not report delivery."
	return outcome, err
}

func (in notificationInput) extras() (map[string]any, error) {
	extras := map[string]any{}
	if in.URL != "" {
		if err := checkPath("url", in.URL, "/"); err != nil {
			return nil, err
		}
		extras["url"], extras["clickAction"] = in.URL, in.URL // iOS, and Android
	}
	if in.Attachment != "" {
		if err := checkPath("attachment_url", in.Attachment, "/local/", "/media/local/"); err != nil {
			return nil, err
		}
		extras["image"] = in.Attachment
	}
	var buttons []map[string]string
	for _, button := range in.Actions {
		if err := checkPath("An action's url", button.URL, "/"); err != nil {
			return nil, err
		}
		// URI only opens the link. Any other action would fire an event that automations listen for.
		buttons = append(buttons, map[string]string{"action": "URI", "title": button.Title, "uri": button.URL})
	}
	if buttons != nil {
		extras["actions"] = buttons
	}
	return extras, nil
}

// checkPath keeps a link on Home Assistant's own pages. The app opens them signed
// in, and a webhook or the sign-in flow would act rather than show.
func checkPath(argument, link string, roots ...string) error {
	parsed, err := url.Parse(link)
	if err == nil && strings.HasPrefix(link, "/") && !strings.HasPrefix(link, "//") && !strings.ContainsAny(parsed.Path, `\%`) {
		clean := strings.ToLower(path.Clean(parsed.Path)) + "/"
		under := func(root string) bool { return strings.HasPrefix(clean, root) }
		if slices.ContainsFunc(roots, under) && !under("/api/") && !under("/auth/") {
			return nil
		}
	}
	return fault.Invalid("%s must be the path of a page or file of Home Assistant under %s, not %s.", argument, strings.Join(roots, " or "), fault.Quote(link))
}

func choosePhone(v *home.View, wanted string) (string, error) {
	if err := v.Need(home.PartServices); err != nil {
		return "", err
	}
	var phones []string
	for _, service := range v.Services("notify") {
		if phone, isPhone := strings.CutPrefix(service, phonePrefix); isPhone {
			phones = append(phones, phone)
		}
	}
	switch {
	case len(phones) == 0:
		return "", fault.New(fault.Unavailable, "No phone can be notified.").WithHint("The owner can install the Home Assistant Companion app.")
	case wanted == "" && len(phones) > 1:
		return "", fault.Invalid("There are several phones: %s.", fault.List(phones)).WithHint("Name one in target.")
	case wanted == "":
		return phones[0], nil
	}
	name := strings.TrimPrefix(strings.TrimPrefix(search.Key(wanted), "notify."), phonePrefix)
	if slices.Contains(phones, name) {
		return name, nil
	}
	// A service is named by a slug of the phone's name.
	alike := slices.DeleteFunc(slices.Clone(phones), func(phone string) bool { return search.Phrase(phone) != search.Phrase(name) })
	if len(alike) != 1 {
		return "", home.NoSuch("phone", wanted, phones)
	}
	return alike[0], nil
}
