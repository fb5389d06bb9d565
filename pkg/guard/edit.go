package guard

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard/effects"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// MayEdit refuses, besides one that may only control, a client that sees only part of the home: a config or a registry can reach all of it.
func MayEdit(g *grant.Grant) error {
	if g.Limits.NoEditing {
		return fault.New(fault.Forbidden, "This client may control devices, and not edit.").WithHint("The owner can change that on the Clients page.")
	}
	if g.Limits.Confined() {
		return fault.New(fault.Forbidden, "A client that is limited to some areas, labels or entities cannot edit.").WithHint("get_access shows the limits.")
	}
	return nil
}

// Whole is the whole home, for the editor, which must know all that an edit touches.
func (a *Access) Whole() *home.View { return a.whole }

// Bars reports whether the client may neither see nor move an entity.
func (a *Access) Bars(e *home.Entity) bool { return a.bars(e) }

// NamesHidden reports whether a config names an entity that the client does not see.
func (a *Access) NamesHidden(config *haconfig.Node) bool {
	return a.Home.Narrowed() && slices.ContainsFunc(config.Mentions(), a.Home.Hides)
}

// JudgeSave judges saving or deleting a config by the effects that it adds or sets off on new terms, and by the
// protection that it takes away. before is nil for a new one, and after for a deletion. coming has the ids that the same change creates.
func (a *Access) JudgeSave(ctx context.Context, kind string, before, after *haconfig.Node, coming ...string) (Verdict, error) {
	if err := MayEdit(a.Grant); err != nil {
		return Verdict{}, err
	}
	if a.NamesHidden(before) {
		return Verdict{}, fault.New(fault.Forbidden, "This %s is not editable by this client.", kind).WithHint("The owner can edit it in Home Assistant.")
	}
	if err := a.requireSeen(before, after, coming); err != nil {
		return Verdict{}, err
	}
	if err := RefuseNewMask(before, after); err != nil {
		return Verdict{}, err
	}

	var had, has []effects.Effect
	if slices.Contains([]string{"automation", "script", "scene", "dashboard"}, kind) {
		resolver := effects.Resolver{Home: a.whole, Configs: a.configs}
		var err error
		if after != nil {
			if has, err = resolver.Config(ctx, kind, after); err != nil {
				return Verdict{}, err
			}
		}
		if before != nil {
			had, _ = resolver.Config(ctx, kind, before) // if it cannot be resolved, all of the new one counts
		}
	}
	added := surplus(has, had)
	for i, e := range added {
		if e.Kind == effects.Ordinary && e.Entity == nil && len(e.Via) == 0 && !a.Rules.savesFreely(e) {
			added[i].Kind = effects.Marked
		}
	}
	verdict, err := a.verdict(added, false)
	if err != nil {
		return Verdict{}, err
	}
	verdict.NeedsConfirmation = false // nothing moves yet
	if kind == "dashboard" {
		if isNew(before, after, func(n *haconfig.Node) bool { return javaScript.MatchString(n.Value) }) {
			verdict.Concerns = append(verdict.Concerns, RunsScript("a dashboard"))
		}
		return verdict, nil
	}
	verdict.Concerns = append(verdict.Concerns, a.unsecured(slices.DeleteFunc(surplus(had, has), func(e effects.Effect) bool { return e.Triggered }))...)
	if isNew(before, after, overhears) {
		verdict.Concerns = append(verdict.Concerns, phrased("overhear", "", ""))
	}
	if old := a.peepholes(before); slices.ContainsFunc(a.peepholes(after), func(part string) bool { return !slices.Contains(old, part) }) {
		verdict.Concerns = append(verdict.Concerns, phrased("peek", "", ""))
	}
	return verdict, nil
}

// requireSeen answers alike for an entity that is hidden and for one that does not exist.
func (a *Access) requireSeen(before, after *haconfig.Node, coming []string) error {
	if !a.Home.Narrowed() {
		return nil
	}
	old := slices.Concat(before.Mentions(), coming)
	var names []string
	for _, r := range haconfig.References(after) {
		names = append(names, r.Name)
	}
	for n := range after.All() {
		if !strings.Contains(n.Value, "{") { // in a template, trigger.event.data is no event entity
			names = slices.AppendSeq(names, haconfig.Mentions(n.Value))
		}
	}
	for _, name := range names {
		domain, _, _ := strings.Cut(name, ".")
		if a.Home.Hides(name) || a.Home.Entity(name) == nil && a.isDomain(domain) && !slices.Contains(old, name) && !a.Home.HasService(name) && !isWord(after, name) {
			return home.NoSuch("entity", name, nil).WithHint("Look it up with search_entities.")
		}
	}
	return nil
}

// isWord is true of a kind of trigger, condition or event, such as light.turned_on.
func isWord(config *haconfig.Node, name string) bool {
	for n := range config.All() {
		if n.Get("trigger", "condition", "event_type", "event").String() == name {
			return true
		}
	}
	return false
}

// surplus lists the effects that some has more of than others.
func surplus(some, others []effects.Effect) []effects.Effect {
	counts := map[string]int{}
	for _, e := range others {
		counts[e.Origin+e.Key()+e.Service]++
	}
	return slices.DeleteFunc(slices.Clone(some), func(e effects.Effect) bool {
		counts[e.Origin+e.Key()+e.Service]--
		return counts[e.Origin+e.Key()+e.Service] >= 0
	})
}

// unsecured is for the effects that an edit takes away. Losing one that secures is like turning its automation off.
func (a *Access) unsecured(lost []effects.Effect) (concerns []Concern) {
	for _, e := range lost {
		if e.Kind != effects.Secure && e.Kind != effects.Lower || e.Twin && !effects.Protects(e.Entity) || a.isWaived(e) {
			continue
		}
		c := phrased("unsecure", e.Entity.Key(), describe(e.Entity))
		if a.Home.Entity(e.Entity.ID) == nil {
			c.Told = "do something sensitive"
		}
		if !slices.ContainsFunc(concerns, func(other Concern) bool { return other.Key == c.Key }) {
			concerns = append(concerns, c)
		}
	}
	return concerns
}

// isNew reports whether after has a part that is wanted, and that before lacks.
func isNew(before, after *haconfig.Node, wanted func(*haconfig.Node) bool) bool {
	for n := range after.All() {
		if wanted(n) && !slices.ContainsFunc(slices.Collect(before.All()), n.Equal) {
			return true
		}
	}
	return false
}

// javaScript finds the marks by which custom cards take code.
var javaScript = regexp.MustCompile(`(?i)\[\[\[|\$\{[^{%]|javascript:|data:text/html|<script|<iframe|<[^>]+\son\w+\s*=`)

// overhears is true of a trigger that would see the nonces on their way to the owner's phone.
func overhears(n *haconfig.Node) bool {
	return slices.ContainsFunc(n.Get("event_type").Strings(), func(event string) bool {
		return event == "call_service" || event == "*" || strings.Contains(event, "{")
	})
}

// RunsScript is the concern of saving code for the browser.
func RunsScript(where string) Concern { return phrased("javascript", where, where) }

// MovesSecret is the concern of keeping a value that the client was never shown, in a step that it has changed.
func MovesSecret(where string) Concern { return phrased("secret", where, where) }

// JudgeSubject is for an edit of the entity itself. A grave one removes, disables or renames it.
func (a *Access) JudgeSubject(e *home.Entity, grave bool) []Concern {
	protects := effects.Protects(e) || slices.ContainsFunc(e.Wrappers, effects.Protects) || e.Concealed(e.State()) || a.Reserved(e) == Zone
	if !lists(a.Rules.Sensitive, e) && a.Reserved(e) != Safeguard && (!grave || !protects) {
		return nil
	}
	c := phrased("edit", e.Key(), describe(e))
	if a.Home.Entity(e.ID) == nil {
		c.Told = "do something sensitive"
	}
	return []Concern{c}
}

// RefuseNewMask is RefuseMask for a config, in which the owner may have written that word.
func RefuseNewMask(before, after *haconfig.Node) error {
	if strings.Count(string(after.JSON()), redact.Mask) > strings.Count(string(before.JSON()), redact.Mask) {
		return RefuseMask(after.JSON())
	}
	return nil
}

// RefuseMask keeps a value that was read masked from being written over the real one.
func RefuseMask(data []byte) error {
	if strings.Contains(string(data), redact.Mask) {
		return fault.Invalid("%s stands for a value that was not shown, and cannot be written.", redact.Mask).WithHint("Leave that value out, or ask the user for it.")
	}
	return nil
}
