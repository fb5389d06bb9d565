package settings

import (
	"slices"
	"strings"
)

// way is how a client proves itself.
type way string

const (
	bySigningIn way = "sign_in"
	byToken     way = "token"
	bySecretURL way = "secret_url"
)

const otherClient = "other"

// guide is how to connect one client. One with no steps has a snippet.
type guide struct {
	Client string
	Way    way
	// Steps holds keys of the catalogue.
	Steps []string
}

func guides() []guide {
	all := []guide{
		{"ChatGPT", bySigningIn, []string{"guide.chatgpt.1", "guide.chatgpt.2"}},
		{"Claude", bySigningIn, []string{"guide.claude.1", "guide.claude.2"}},
	}
	for _, snippet := range Snippets("", "") {
		all = append(all, guide{Client: snippet.Client, Way: byToken})
	}
	all = append(all,
		guide{"Open WebUI", byToken, []string{"guide.open_webui", "guide.bearer"}},
		guide{"n8n", byToken, []string{"guide.n8n", "guide.bearer"}},
		guide{"Home Assistant", bySecretURL, []string{"guide.home_assistant.1", "guide.home_assistant.2"}},
	)
	slices.SortFunc(all, func(a, b guide) int { return strings.Compare(strings.ToLower(a.Client), strings.ToLower(b.Client)) })
	return append(all, guide{Client: otherClient, Way: byToken})
}

func guideFor(client string) *guide {
	all := guides()
	if i := slices.IndexFunc(all, func(g guide) bool { return g.Client == client }); i >= 0 {
		return &all[i]
	}
	return nil
}
