package guard

import (
	"context"
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/effects"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// MayEdit refuses, besides one that may only control, a client that sees only part of the home: a config or a registry can reach all of it.
func (a *Access) MayEdit() error {
	if a.Grant.Limits.NoEditing {
		return fault.New(fault.Forbidden, "This client may control devices, and not edit.").WithHint("The owner can change that on the Clients page.")
	}
	if a.Grant.Limits.Confined() {
		return fault.New(fault.Forbidden, "A client that is limited to some areas, labels or entities cannot edit.").WithHint("get_access shows the limits.")
	}
	return nil
}

// JudgeSave judges saving an automation, script, scene or dashboard by the effects
// that it adds, or sets off on new terms. before is nil for a new one.
func (a *Access) JudgeSave(ctx context.Context, kind string, before, after *haconfig.Node) (Verdict, error) {
	if err := a.MayEdit(); err != nil {
		return Verdict{}, err
	}
	if slices.ContainsFunc(before.Mentions(), a.Home.Hides) {
		return Verdict{}, fault.New(fault.Forbidden, "This %s is not editable by this client.", kind).WithHint("The owner can edit it in Home Assistant.")
	}
	names := after.Mentions()
	if i := slices.IndexFunc(names, a.Home.Hides); i >= 0 {
		return Verdict{}, home.NoSuch("entity", names[i], nil).WithHint("Look it up with search_entities.")
	}
	if err := RefuseMask(after.JSON()); err != nil {
		return Verdict{}, err
	}

	resolver := effects.Resolver{Home: a.whole, Configs: a.configs}
	added, err := resolver.Config(ctx, kind, after)
	if err != nil {
		return Verdict{}, err
	}
	if before != nil {
		// If the old config cannot be resolved, all of the new one counts.
		old, _ := resolver.Config(ctx, kind, before)
		had := map[string]int{}
		for _, e := range old {
			had[e.Origin+e.Key()+e.Service]++
		}
		added = slices.DeleteFunc(added, func(e effects.Effect) bool {
			had[e.Origin+e.Key()+e.Service]--
			return had[e.Origin+e.Key()+e.Service] >= 0
		})
	}
	verdict, err := a.verdict(added)
	verdict.NeedsConfirmation = false // nothing moves yet
	return verdict, err
}

// RefuseMask keeps a value that was read masked from being written over the real one.
func RefuseMask(data []byte) error {
	if strings.Contains(string(data), redact.Mask) {
		return fault.Invalid("%s stands for a value that was not shown, and cannot be written.", redact.Mask).WithHint("Leave that value out, or ask the user for it.")
	}
	return nil
}
