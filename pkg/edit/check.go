package edit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/search"
	"hearthgate/pkg/tool"
)

// check refuses a config that Core would refuse or that names what the home lacks, and warns of what is only doubtful.
func (e *Editor) check(ctx context.Context, call *tool.Call, d *Document, after *Node, allowUnknown bool) (warnings []string, err error) {
	if size, limit := len(after.JSON()), maxDocument(d.Kind); size > limit && size > len(d.Config.JSON()) {
		return nil, fault.New(fault.TooLarge, "A %s may have %d KiB, and this would have %d.", d.Kind, limit>>10, size>>10)
	}
	if err := guard.RefuseNewMask(d.Config, after); err != nil {
		return nil, err
	}
	if d.Kind == Card {
		return nil, nil
	}
	named := after
	if d.Kind == Automation || d.Kind == Script {
		if named, err = e.validate(ctx, d.Kind, after); err != nil {
			return nil, inClientsWords(call, err, []Step{d.Becoming(after)})
		}
	}
	for _, pair := range haconfig.EarlyReads(after) {
		if !slices.Contains(haconfig.EarlyReads(d.Config), pair) {
			warnings = append(warnings, fmt.Sprintf("The variable %s reads %s, a later key, which is not set by then. Variables render in order, and the keys may have been sorted on the way.",
				fault.Shorten(pair[0], 40), fault.Shorten(pair[1], 40)))
		}
	}

	// What was missing before is check_automations' to report, and must not block an edit of something else.
	old := haconfig.References(d.Config)
	if before, err := e.library.Expand(ctx, string(d.Kind), d.Config); err == nil && before != d.Config {
		old = append(old, haconfig.References(before)...)
	}
	var missing []string
	for _, r := range Missing(call, named) {
		if slices.ContainsFunc(old, func(o haconfig.Reference) bool { return o.Kind == r.Kind && o.Name == r.Name }) || r.Name == "script."+d.Key {
			continue
		}
		if old = append(old, r); len(missing)+len(warnings) == maxNamed {
			break
		}
		// To a client that does not see everything, a hidden entity and a missing one must be alike.
		if told := tellMissing(call.Home, r); r.Sure && !allowUnknown || r.Kind == "entity" && call.Home.Narrowed() {
			missing = append(missing, told)
		} else {
			warnings = append(warnings, told)
		}
	}
	if len(missing) > 0 {
		return nil, fault.New(fault.NotFound, "%s Nothing was changed.", strings.Join(missing, " ")).
			WithHint("Correct it, or pass allow_unknown: true if it will exist later.")
	}
	return warnings, nil
}

const maxNamed = 12

// validate has Core check an automation or a script, and returns it with any blueprint filled in.
func (e *Editor) validate(ctx context.Context, kind Kind, config *Node) (*Node, error) {
	ctx, cancel := context.WithTimeout(ctx, e.Timing.Read)
	defer cancel()
	if own := config.Only("triggers", "trigger", "conditions", "condition", "actions", "action", "sequence"); config.Get("use_blueprint") != nil {
		for key, value := range own.Fields() {
			if len(value.List()) == 0 {
				return nil, fault.Invalid("An empty %s would replace the blueprint's own.", key).WithHint("Leave it out.")
			}
		}
	}
	expanded, err := e.library.Expand(ctx, string(kind), config)
	if refusal, refused := errors.AsType[*hass.Refusal](err); refused && !fault.Is(err, fault.Unavailable) {
		return nil, fault.Invalid("The blueprint cannot be filled in: %s", fault.Shorten(refusal.Message, 400)).WithHint("list_blueprints gives each one's path and inputs.")
	} else if err != nil {
		return nil, err
	}

	parts := haconfig.MapOf("actions", expanded.Get("sequence"))
	if kind == Automation {
		parts = haconfig.MapOf("triggers", expanded.Get("triggers", "trigger")).With("conditions", expanded.Get("conditions", "condition"))
		parts = parts.With("actions", orNull(expanded.Get("actions", "action")))
	}
	command := hass.Command{"type": "validate_config"}
	for key, part := range parts.Fields() {
		if len(part.List()) == 0 && key != "conditions" {
			return nil, fault.Invalid("The %s has no %s.", kind, map[bool]string{true: "sequence", false: key}[kind == Script])
		}
		command[key] = part
	}
	verdicts, err := e.core.query(ctx, command)
	for key, verdict := range verdicts.Fields() {
		if verdict.Get("valid").String() != "true" {
			return nil, fault.Invalid("Home Assistant refuses its %s: %s", key, fault.Shorten(verdict.Get("error").String(), 400))
		}
	}
	return expanded, err
}

// entityDomains are those of which a dotted word is taken for an entity id, even in a home that has none.
var entityDomains = strings.Fields(`alarm_control_panel automation binary_sensor button calendar camera climate counter cover device_tracker fan input_boolean
	input_button input_datetime input_number input_select input_text light lock media_player number person scene schedule script select sensor switch timer vacuum`)

// Missing lists the references of a config to what, for this client, the home does not have.
func Missing(call *tool.Call, config *Node) []haconfig.Reference {
	v, whole := call.Home, call.Access().Whole()
	var made []string
	for n := range config.All() {
		if id := n.Get("scene_id"); id != nil {
			made = append(made, "scene."+id.String())
		}
	}
	return slices.DeleteFunc(haconfig.References(config), func(r haconfig.Reference) bool {
		switch domain, _, _ := strings.Cut(r.Name, "."); {
		case r.Off:
			return true
		case r.Kind == "entity":
			isID := r.Sure || (slices.Contains(entityDomains, domain) || v.Has(domain)) && !v.HasService(r.Name)
			return !isID || v.ByKey(r.Name) != nil || slices.Contains(made, r.Name)
		case r.Kind == "service":
			return v.HasService(r.Name) || v.Need(home.PartServices) != nil
		case !r.Sure || whole.Need(home.PartDevices, home.PartAreas, home.PartFloors, home.PartLabels) != nil:
			return true
		case r.Kind == "device":
			return whole.Device(r.Name) != nil
		}
		return slices.Contains(placeIDs(whole, r.Kind), r.Name)
	})
}

func placeIDs(v *home.View, kind string) (ids []string) {
	switch Kind(kind) {
	case Area:
		for _, area := range v.Areas() {
			ids = append(ids, area.ID)
		}
	case Floor:
		for _, floor := range v.Floors() {
			ids = append(ids, floor.ID)
		}
	case Label:
		for _, label := range v.Labels() {
			ids = append(ids, label.ID)
		}
	default:
	}
	return ids
}

func tellMissing(v *home.View, r haconfig.Reference) string {
	domain, _, _ := strings.Cut(r.Name, ".")
	choices := placeIDs(v, r.Kind)
	switch r.Kind {
	case "entity":
		for e := range v.Entities(domain) {
			choices = append(choices, e.ID)
		}
	case "service":
		for _, service := range v.Services(domain) {
			choices = append(choices, domain+"."+service)
		}
	}
	told := fmt.Sprintf("There is no %s %s (at %s).", r.Kind, fault.Quote(r.Name), fault.Shorten(r.Path, 120))
	if near := search.Nearest(r.Name, choices, 3); len(near) > 0 {
		return told + " Did you mean " + fault.List(near) + "?"
	}
	if Kind(r.Kind).isPlace() && len(choices) > 0 {
		return told + " There are: " + fault.List(choices) + "."
	}
	return told
}
