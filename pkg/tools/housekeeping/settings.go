package housekeeping

import (
	"slices"
	"strings"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/search"
)

// Lists are changed by what is added and removed, so that naming one item never drops the others.

type aliasing struct {
	AddAliases    []string `json:"add_aliases,omitempty" max:"20"`
	RemoveAliases []string `json:"remove_aliases,omitempty" max:"20"`
}

type labelling struct {
	AddLabels    []string `json:"add_labels,omitempty" max:"20"`
	RemoveLabels []string `json:"remove_labels,omitempty" max:"20"`
}

type clearing struct {
	Clear []string `json:"clear,omitempty" max:"5" jsonschema:"Arguments to unset."`
}

// settings changes a registry's document. Its first error ends it.
type settings struct {
	*edit.Node
	home  *home.View
	asked bool
	err   error
	// clearable maps the arguments that can be unset to their fields.
	clearable map[string]string
}

func revising(v *home.View, current *edit.Node) *settings {
	return &settings{Node: current.Without(), home: v, clearable: map[string]string{}}
}

func (s *settings) set(field string, value *edit.Node) { s.Node, s.asked = s.With(field, value), true }

func (s *settings) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// text sets a field that may be unset.
func (s *settings) text(argument, field, value string) {
	if s.clearable[argument] = field; value != "" {
		s.set(field, haconfig.NewText(strings.TrimSpace(value)))
	}
}

func (s *settings) icon(value string) {
	if value != "" && !strings.Contains(value, ":") {
		s.fail(fault.Invalid("An icon is such as mdi:lamp, unlike %s.", fault.Quote(value)))
	}
	s.text("icon", "icon", value)
}

func (s *settings) flag(field string, value *bool) {
	if value != nil {
		s.set(field, haconfig.NewBool(*value))
	}
}

// place sets an area or a floor. Core would take any text.
func (s *settings) place(kind edit.Kind, ref string) {
	if ref != "" {
		found, err := findPlace(s.home, kind, ref)
		ref = found.ID
		s.fail(err)
	}
	s.text(string(kind), string(kind)+"_id", ref)
}

func (s *settings) labels(in labelling) {
	labels := s.Get("labels").Strings()
	for i, ref := range slices.Concat(in.RemoveLabels, in.AddLabels) {
		label, err := findPlace(s.home, edit.Label, ref)
		s.fail(err)
		if labels = slices.DeleteFunc(labels, func(id string) bool { return id == label.ID }); i >= len(in.RemoveLabels) {
			labels = append(labels, label.ID)
		}
		slices.Sort(labels)
		s.set("labels", haconfig.NewTexts(labels...))
	}
}

// aliases keeps an entity's null alias, which stands for its own name.
func (s *settings) aliases(in aliasing, sorted bool) {
	aliases := slices.Clone(s.Get("aliases").List())
	for i, alias := range slices.Concat(in.RemoveAliases, in.AddAliases) {
		switch at := slices.IndexFunc(aliases, func(n *edit.Node) bool { return search.Key(n.Value) == search.Key(alias) }); {
		case i < len(in.RemoveAliases) && at >= 0:
			aliases = slices.Delete(aliases, at, at+1)
		case i >= len(in.RemoveAliases) && at < 0:
			aliases = append(aliases, haconfig.NewText(strings.TrimSpace(alias)))
		}
		if sorted {
			slices.SortFunc(aliases, func(a, b *edit.Node) int { return strings.Compare(a.Value, b.Value) })
		}
		s.set("aliases", haconfig.NewList(aliases...))
	}
}

// done unsets what is to be cleared, and gives the document.
func (s *settings) done(in clearing) (*edit.Node, error) {
	for _, argument := range in.Clear {
		field := s.clearable[strings.ToLower(strings.TrimSpace(argument))]
		if field == "" {
			var choices []string
			for choice := range s.clearable {
				choices = append(choices, choice)
			}
			slices.Sort(choices)
			return nil, fault.Invalid("clear takes %s, and not %s.", fault.List(choices), fault.Quote(argument))
		}
		s.set(field, &edit.Node{})
	}
	if !s.asked {
		s.fail(fault.Invalid("Say what to change."))
	}
	return s.Node, s.err
}

func findPlace(v *home.View, kind edit.Kind, ref string) (place home.Place, err error) {
	switch kind {
	case edit.Area:
		var area *home.Area
		if area, err = v.ResolveArea(ref); err == nil {
			return area.Place, nil
		}
	case edit.Floor:
		var floor *home.Floor
		if floor, err = v.ResolveFloor(ref); err == nil {
			return floor.Place, nil
		}
	default:
		var label *home.Label
		if label, err = v.ResolveLabel(ref); err == nil {
			return label.Place, nil
		}
	}
	if fault.Is(err, fault.NotFound) {
		err = fault.From(err).WithHint("%s create_%s makes one.", fault.From(err).Hint, kind)
	}
	return place, err
}
