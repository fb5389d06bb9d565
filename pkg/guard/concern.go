package guard

import (
	"slices"
	"strings"
	"unicode"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/effects"
	"hearthgate/pkg/home"
)

// Concern is one sensitive effect, in words that outlast the view that it came from.
type Concern struct {
	// Key is the effect's.
	Key string
	// Told is what the client is told of it, which names nothing hidden.
	Told string

	kind                      effects.Kind
	subject, service, through string
	possible                  bool
	// phrase is the catalogue's key for a concern that is no step's effect.
	phrase string
	// saving names the config whose edit brings the concern about.
	saving string
}

// phrased makes a concern from the catalogue's "effect." entry of that name.
func phrased(phrase, key, subject string) Concern {
	c := Concern{Key: phrase + " " + key, phrase: phrase, subject: subject}
	c.Told = c.Say(catalogue.English)
	return c
}

// Reloads is the concern of reloading an integration.
func Reloads(i *home.Integration) Concern {
	return phrased("reload", i.ID, OneLine(string(i.Title), 50)+" ("+i.Domain+")")
}

// Transmits is the concern of a remote's command that may be meant for a door.
func Transmits(remote *home.Entity, command string) Concern {
	c := Concern{Key: "transmit " + remote.Key() + command, phrase: "transmit", subject: describe(remote), service: OneLine(command, 80)}
	c.Told = c.Say(catalogue.English)
	return c
}

// BySaving says that the concern is for later, as the call only edits something.
func (c Concern) BySaving(what string) Concern {
	if c.phrase == "" || c.phrase == "unsecure" {
		c.saving, c.Told = what, catalogue.English.Text("effect.saving", c.Told, what)
	}
	return c
}

func (a *Access) concern(e effects.Effect) Concern {
	c := Concern{Key: e.Key(), kind: e.Kind, service: e.Service, possible: (e.Possible || e.Unsure) && e.Kind != effects.Anything, subject: describe(e.Entity)}
	// The script or automation that holds the step says more than a group on the way.
	via := slices.DeleteFunc(slices.Clone(e.Via), func(step *home.Entity) bool { return step == e.Entity })
	if slices.ContainsFunc(via, isStored) {
		via = slices.DeleteFunc(via, func(step *home.Entity) bool { return !isStored(step) })
		slices.Reverse(via)
	}
	told := c
	if len(via) > 0 {
		if c.through = describe(via[0]); a.Home.Entity(via[0].ID) != nil {
			told.through = c.through
		}
	}
	if e.Entity != nil && a.Home.Entity(e.Entity.ID) == nil || strings.HasPrefix(e.Service, "script.") && !a.Home.HasService(e.Service) {
		c.Told = "do something " + map[bool]string{true: "that is never offered", false: "sensitive"}[e.Kind.Never()]
	} else {
		c.Told = told.Say(catalogue.English)
	}
	return c
}

// describe gives the id too, since a name can be made to mislead.
func describe(e *home.Entity) string {
	if e == nil {
		return ""
	}
	return OneLine(e.Name, 50) + " (" + e.ID + ")"
}

// OneLine shortens a name, and takes from it what could break or reorder the text around it.
func OneLine(name string, limit int) string {
	return fault.Shorten(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, name), limit)
}

// Say puts the concern to the owner, as what would be done.
func (c Concern) Say(language catalogue.Language) string {
	var text string
	switch {
	case c.phrase != "":
		text = language.Text("effect."+c.phrase, c.subject, c.service)
	case c.kind == effects.Marked && c.subject == "":
		text = language.Text("effect.service", c.service)
	case c.kind == effects.Marked && c.service != "":
		text = language.Text("effect.service_on", c.service, c.subject)
	case c.kind == effects.Barred && c.subject == "":
		text = language.Text("effect.service", c.service)
	case c.kind == effects.Disarm && c.subject == "":
		text = language.Text("effect.disarm", language.Text("effect.an_alarm"))
	case c.kind == effects.Anything && c.subject != "":
		text = language.Text("effect.anything_to", c.subject)
	default:
		text = language.Text("effect."+c.kind.String(), c.subject)
	}
	if c.possible {
		text = language.Text("effect.perhaps", text)
	}
	if c.through != "" {
		text = language.Text("effect.through", text, c.through)
	}
	if c.saving != "" {
		text = language.Text("effect.saving", text, c.saving)
	}
	return text
}

// Never reports whether no approval or trust can permit it.
func (c Concern) Never() bool { return c.kind.Never() }

// Tell is what a client is told of some concerns.
func Tell(concerns []Concern) string {
	const shown = 5
	var told []string
	for _, c := range concerns {
		if !slices.Contains(told, c.Told) {
			told = append(told, c.Told)
		}
	}
	if len(told) > shown {
		told = append(told[:shown], "and more")
	}
	return strings.Join(told, "; ")
}

func (a *Access) refusal(e effects.Effect) error {
	why := "Hearthgate never disarms an alarm."
	if domain, service, _ := strings.Cut(e.Service, "."); e.Kind == effects.Barred {
		why = strings.TrimSpace(effects.WhyBarred(domain, service) + " That is never offered.")
	}
	told := a.concern(e).Told
	if e.Entity != nil && a.Home.Entity(e.Entity.ID) == nil {
		why = ""
	}
	return fault.New(fault.Forbidden, "%s", strings.TrimSpace("This would "+told+". "+why)).
		WithHint("Nothing was changed, and no approval can permit it. The owner can do it in Home Assistant.")
}
