package guard

import (
	"regexp"
	"slices"
	"strings"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

var (
	// plainRead is a read of an entity that the template spells out, or that set the run off.
	plainRead = regexp.MustCompile(`\b\w+\s*\(\s*(?:'[\w.]+'|"[\w.]+"|(?:trigger|this)\.entity_id)\s*[,)]|\bstates\.\w+\.\w+`)
	anyRead   = regexp.MustCompile(`\b(?:states|state_attr|is_state|is_state_attr|state_translated|state_attr_translated|has_value|expand|closest|distance)\b(?:\.(\w+))?`)
	wordIn    = regexp.MustCompile(`\w+`)
)

// peeks reports whether a template could copy, into something that the client reads, what the client is not shown.
// It goes by the template's text, and so stops a model that is careless or misled rather than one that is cunning.
func (a *Access) peeks(template string) bool {
	isKept := func(e *home.Entity) bool { return a.Home.Entity(e.ID) == nil || e.Concealed(e.State()) }
	for name := range haconfig.Mentions(template) {
		e := a.whole.Entity(name)
		if e != nil && (isKept(e) || e.State().JSON("access_token") != "" && strings.Contains(template, "attr")) {
			return true
		}
	}
	lens := a.Lens()
	if strings.Contains(template, "attr") && slices.ContainsFunc(wordIn.FindAllString(template, -1), lens.MasksKey) {
		return true
	}
	for _, read := range anyRead.FindAllStringSubmatch(plainRead.ReplaceAllString(template, ""), -1) {
		for e := range a.whole.Entities(strings.Fields(read[1])...) {
			if isKept(e) {
				return true
			}
		}
	}
	return false
}
