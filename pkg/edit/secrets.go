package edit

import (
	"slices"

	"hearthgate/pkg/edit/tree"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/tool"
)

// followSecrets keeps an edit from being a way to learn a masked value: by moving it into view, by guessing it, or by having
// a step hand it on. A value that was kept is the very node that it was, so no comparison of values gives anything away.
func followSecrets(call *tool.Call, d *Document, after *Node) (concerns []guard.Concern, err error) {
	lens := secretsOnly(call)
	shownBefore, shownAfter := Masked(lens, d.Config), Masked(lens, after)
	had := tree.Secrets(shownBefore, d.Config)
	if len(had) == 0 {
		return nil, nil
	}
	has, nodes := tree.Secrets(shownAfter, after), slices.Collect(after.All())
	isAmong := func(secrets []tree.Secret, value *Node) bool {
		return slices.ContainsFunc(secrets, func(s tree.Secret) bool { return slices.Contains(slices.Collect(s.Value.All()), value) })
	}
	for _, secret := range had {
		switch {
		case !slices.Contains(nodes, secret.Value):
		case !isAmong(has, secret.Value):
			return nil, fault.New(fault.Forbidden, "This would bring a masked value of %s into view. Nothing was changed.", d.Name)
		case d.Kind == Card, d.Kind.isHelper(), d.Kind == Dashboard && secret.Holder.Get("views", "sections", "cards") != nil: // no step runs there
		case !tree.Has(after, secret.Holder):
			concerns = []guard.Concern{guard.MovesSecret(d.Name)}
		}
	}
	if slices.ContainsFunc(has, func(s tree.Secret) bool { return !isAmong(had, s.Value) }) {
		wasRight, err := call.GuessSecret()
		if err != nil {
			return nil, err
		}
		if len(tree.Diff(d.Config, after)) == len(tree.Diff(shownBefore, shownAfter)) {
			wasRight()
		}
	}
	return concerns, nil
}
