package haconfig

import (
	"slices"
	"strings"
)

// Taps lists, as steps, what touching a dashboard's cards can do. Cards nest under
// keys of their own choosing, so every map is looked at.
func Taps(dashboard *Node) (steps []Step) {
	var visit func(n, entity *Node)
	visit = func(n, entity *Node) {
		if own := n.Get("entity"); own != nil {
			entity = own
		}
		switch kind := n.Get("type").String(); {
		case slices.Contains([]string{"call-service", "perform-action", "service-button", "action-button"}, kind):
			steps = append(steps, callStep(n.Get("action", "service"), n.Get("target"), n.Get("data", "service_data")))
		case kind == "button" && n.Get("tap_action") == nil && entity != nil:
			steps = append(steps, callStep(NewText("homeassistant.toggle"), targetOf(entity), nil))
		}
		for i, item := range n.Items {
			if n.Is(Map) && strings.HasSuffix(n.Keys[i], "_action") {
				steps = append(steps, tapSteps(item, entity)...)
			}
			visit(item, entity)
		}
	}
	if dashboard != nil {
		visit(dashboard, nil)
	}
	return steps
}

// toggledBy has the services by which the frontend toggles what has no toggle service.
var toggledBy = map[string]string{"lock": "lock.unlock", "button": "button.press", "input_button": "input_button.press", "scene": "scene.turn_on"}

func tapSteps(tap, entity *Node) []Step {
	if !tap.Is(Map) {
		return nil
	}
	switch tap.Get("action").String() {
	case "", "none", "more-info", "navigate", "url", "assist":
		return nil
	case "perform-action", "call-service":
		return []Step{callStep(tap.Get("perform_action", "service"), tap.Get("target"), tap.Get("data", "service_data"))}
	case "toggle":
		if own := tap.Get("entity"); own != nil {
			entity = own
		}
		domain, _, _ := strings.Cut(entity.String(), ".")
		if service := toggledBy[domain]; service != "" {
			return []Step{callStep(NewText(service), targetOf(entity), nil)}
		}
		return []Step{callStep(NewText("homeassistant.toggle"), targetOf(entity), nil)}
	}
	return []Step{{Node: tap, Kind: UnknownStep}}
}

func targetOf(entity *Node) *Node { return MapOf("entity_id", entity) }

func callStep(service, target, data *Node) Step {
	return Step{Kind: CallStep, Node: &Node{Kind: Map, Keys: []string{"action", "target", "data"}, Items: []*Node{service, target, data}}}
}
