package dashboards

import (
	"fmt"
	"slices"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
)

// Core saves whatever it is sent as a dashboard, so these checks are the only ones.

// checkShape refuses what the frontend could not show. Flaws that were there before are the owner's.
func checkShape(before, after *edit.Node, mayBeEmpty bool) error {
	if after.Equal(before) {
		return nil
	}
	if views := after.Get("views"); after.Get("strategy") == nil && (!views.Is(haconfig.List) || len(views.Items) == 0 && !mayBeEmpty) {
		return fault.Invalid("A dashboard needs views, as a list of at least one. Nothing was changed.")
	}
	old := map[string]bool{}
	eachFlaw(before, func(part *edit.Node, _ string) { old[part.Digest()] = true })
	var flaws []string
	eachFlaw(after, func(part *edit.Node, flaw string) {
		if !old[part.Digest()] {
			flaws = append(flaws, flaw)
		}
	})
	if len(flaws) > 0 {
		return fault.Invalid("%s. Nothing was changed.", fault.List(flaws))
	}
	return nil
}

func eachFlaw(dashboard *edit.Node, found func(part *edit.Node, flaw string)) {
	var visit func(n *edit.Node, path string)
	visit = func(n *edit.Node, path string) {
		for key, list := range n.Only("views", "sections", "cards").Fields() {
			at := haconfig.Join(path, key)
			if !list.Is(haconfig.List) {
				found(list, at+" must be a list")
				continue
			}
			for i, item := range list.Items {
				switch itemPath := haconfig.Join(at, list.Step(i)); {
				case !item.Is(haconfig.Map):
					found(item, itemPath+" must be an object")
				case key == "cards" && item.Get("type").String() == "":
					found(item, itemPath+" needs a type")
				case key != "cards" || slices.Contains([]string{"grid", "horizontal-stack", "vertical-stack"}, item.Get("type").String()):
					visit(item, itemPath) // what other cards have under these keys is their own business
				}
			}
		}
	}
	visit(dashboard, "")
}

func countCards(n *edit.Node) (cards int) {
	for part := range n.All() {
		cards += len(part.Get("cards").List())
	}
	return cards
}

// refuseLoss stops a replacement that was meant as an addition.
func refuseLoss(before, after *edit.Node) error {
	was, is := before.Get("views").List(), after.Get("views").List()
	var lost string
	switch {
	case before == nil && after != nil, before.Get("strategy") != nil && after.Get("strategy") == nil:
		lost = "replace the dashboard that Home Assistant generates"
	case len(is) < len(was):
		lost = fmt.Sprintf("remove %d of its %d views", len(was)-len(is), len(was))
	case isGutted(before, after):
		lost = fmt.Sprintf("remove %d of its %d cards", countCards(before)-countCards(after), countCards(before))
	}
	for i := 0; lost == "" && i < len(was); i++ {
		switch successor := successorOf(was, is, i); {
		case successor == nil:
			lost = fmt.Sprintf("replace views/%d by another view", i)
		case isGutted(was[i], successor) && countCards(after) < countCards(before):
			lost = fmt.Sprintf("remove most cards of views/%d", i)
		}
	}
	if lost == "" {
		return nil
	}
	return fault.Invalid("This would %s. Nothing was changed.", lost).
		WithHint("To add or change a part, send a patch. If the loss is meant, use the op remove, or pass allow_removal: true.")
}

// isGutted is true if there are fewer cards, and most of the old ones are gone.
func isGutted(before, after *edit.Node) bool {
	was, left := countCards(before), map[string]int{}
	if was < 2 || countCards(after) >= was {
		return false
	}
	for part := range after.All() {
		for _, card := range part.Get("cards").List() {
			left[card.Without("cards").Digest()]++
		}
	}
	gone := 0
	for part := range before.All() {
		for _, card := range part.Get("cards").List() {
			if left[card.Without("cards").Digest()]--; left[card.Without("cards").Digest()] < 0 {
				gone++
			}
		}
	}
	return gone*2 > was
}

// successorOf is the view that has the i-th's path or title, or else one in its place that is empty or has one of its cards.
func successorOf(was, is []*edit.Node, i int) *edit.Node {
	for _, key := range []string{"path", "title"} {
		if at := slices.IndexFunc(is, func(view *edit.Node) bool { return was[i].Get(key) != nil && view.Get(key).Equal(was[i].Get(key)) }); at >= 0 {
			return is[at]
		}
	}
	if at := slices.IndexFunc(is, was[i].Equal); at >= 0 {
		return is[at]
	}
	if countCards(was[i]) == 0 || was[i].Get("path", "title") == nil {
		return is[i]
	}
	kept := slices.Collect(is[i].All())
	for part := range was[i].All() {
		if slices.ContainsFunc(part.Get("cards").List(), func(card *edit.Node) bool { return slices.ContainsFunc(kept, card.Equal) }) {
			return is[i]
		}
	}
	return nil
}
