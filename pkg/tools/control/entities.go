package control

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type entitiesInput struct {
	Action string `json:"action" enum:"turn_on,turn_off,toggle,open,close,stop,set_position"`
	tool.Places
	Domain tool.ID `json:"domain,omitempty" jsonschema:"Such as light or media_player."`
	Class  tool.ID `json:"device_class,omitempty" jsonschema:"Such as blind or outlet."`
	Name   string  `json:"name,omitempty" max:"255" jsonschema:"Only entities with this exact name or alias."`
	lightLook
	coverPosition
}

type skipped struct {
	ID     string `json:"entity_id"`
	Reason string `json:"reason"`
}

type entitiesOutput struct {
	tool.Outcome
	Skipped      []skipped `json:"skipped,omitempty"`
	SkippedTotal int       `json:"skipped_total,omitempty"`
}

func controlEntities(ctx context.Context, call *tool.Call, in entitiesInput) (out entitiesOutput, err error) {
	v := call.Home
	if in.Places == (tool.Places{}) && in.Name == "" {
		return out, fault.Invalid("Name an area, a floor or a label. Blank does not mean everything.").WithHint("list_areas lists them.")
	}
	data, err := in.data()
	if err != nil {
		return out, err
	}
	filter, err := v.FilterFor(home.Places(in.Places))
	if err != nil {
		return out, err
	}
	filter.Class = string(in.Class)
	if filter.Domains, err = in.domains(data); err != nil {
		return out, err
	}
	entities, err := in.choose(v, filter)
	if err != nil {
		return out, err
	}

	p := plan{view: v, verb: in.Action, data: data}
	for _, e := range entities {
		if in.Action != "turn_off" && call.Access().Reserved(e) == guard.Zone {
			p.skipped, p.code = append(p.skipped, skipped{e.ID, e.ID + " is an irrigation zone: use run_sprinkler_zone."}), fault.Forbidden
			continue
		}
		p.add(e)
	}
	if len(p.actions) == 0 {
		return out, p.nothingLeft()
	}
	if out.Outcome, err = call.Act(ctx, p.actions...); err != nil {
		return out, err
	}
	out.Skipped = p.skipped
	if len(p.skipped) > tool.MaxOutcomeRows {
		out.Skipped, out.SkippedTotal = p.skipped[:tool.MaxOutcomeRows], len(p.skipped)
	}
	out.Note = tool.Sentences(out.Note, in.leftOnNote(v, filter), tool.UnassignedNote(v.Unassigned(filter)))
	return out, nil
}

func (in entitiesInput) data() (action.Data, error) {
	data, err := in.lightLook.data(in.Action)
	if err != nil {
		return nil, err
	}
	position, err := in.coverPosition.data(in.Action)
	maps.Copy(data, position)
	return data, err
}

// domains says what the action applies to. Heating, players and vacuums must be
// asked for by domain: "turn on the office" should not start them.
func (in entitiesInput) domains(data action.Data) ([]string, error) {
	usual, possible := []string{"light", "switch", "fan"}, switchable
	switch {
	case coverServices[in.Action] != "":
		usual = []string{"cover"}
		possible = usual
	case len(data) > 0:
		usual = []string{"light"}
		possible = usual
	case in.Action == "toggle":
		possible = []string{"fan", "input_boolean", "light", "switch"}
	}
	switch {
	case in.Domain == "" && in.Name != "":
		return possible, nil
	case in.Domain == "":
		return usual, nil
	case !slices.Contains(possible, string(in.Domain)):
		return nil, fault.Invalid("With these arguments %s applies to %s, not to %s.", in.Action, fault.List(possible), fault.Quote(string(in.Domain)))
	}
	return in.Domain.List(), nil
}

// choose expands the filter as Core expands a target.
func (in entitiesInput) choose(v *home.View, filter home.Filter) ([]*home.Entity, error) {
	if in.Places == (tool.Places{}) {
		e, err := v.Resolve(in.Name, filter.Domains...)
		if err != nil {
			return nil, err
		}
		in.Name = e.ID
	}
	chosen := slices.DeleteFunc(v.Select(filter), func(e *home.Entity) bool {
		if in.Name != "" {
			return !v.Called(e, in.Name)
		}
		labelledItself := filter.Label != nil && slices.Contains(e.Entry.Labels, filter.Label.ID)
		return e.Entry.HiddenBy != "" || e.Entry.Category != "" && !labelledItself
	})
	if len(chosen) == 0 {
		return nil, fault.New(fault.NotFound, "No entity of these domains matches: %s.", fault.List(filter.Domains)).
			WithHint("%s", tool.Sentences("list_entities shows what is there.", tool.UnassignedNote(v.Unassigned(filter))))
	}
	chosen = home.WithoutSources(chosen)
	if in.Action == "toggle" {
		// A group passes the toggle on, and a second one would undo it.
		grouped := map[*home.Entity]bool{}
		for _, e := range chosen {
			for _, member := range v.AllMembers(e) {
				grouped[member] = true
			}
		}
		chosen = slices.DeleteFunc(chosen, func(e *home.Entity) bool { return grouped[e] })
	}
	return chosen, nil
}

// leftOnNote keeps "turn off the office" from passing for complete while a player there still plays.
func (in entitiesInput) leftOnNote(v *home.View, filter home.Filter) string {
	if in.Action != "turn_off" || in.Domain != "" || in.Name != "" {
		return ""
	}
	filter.Domains = []string{"climate", "humidifier", "input_boolean", "media_player", "water_heater"}
	var on []string
	for _, e := range v.Select(filter) {
		if !e.Minor() && !slices.Contains([]string{"off", "standby", home.Unavailable, home.Unknown}, e.State().Value) {
			on = append(on, e.ID)
		}
	}
	if len(on) == 0 {
		return ""
	}
	return fmt.Sprintf("Left on, as their domain was not named: %s.", fault.List(on))
}
