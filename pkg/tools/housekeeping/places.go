package housekeeping

import (
	"context"
	"strconv"
	"strings"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/search"
	"hearthgate/pkg/tool"
)

// The fields of each kind of place, besides its name.

type areaFields struct {
	Icon  string `json:"icon,omitempty" max:"80"`
	Floor string `json:"floor,omitempty" max:"255"`
	aliasing
	labelling
}

func (in areaFields) apply(s *settings) {
	s.icon(in.Icon)
	s.place(edit.Floor, in.Floor)
	s.aliases(in.aliasing, true)
	s.labels(in.labelling)
}

type floorFields struct {
	Icon  string `json:"icon,omitempty" max:"80"`
	Level *int   `json:"level,omitempty" min:"-20" max:"200"`
	aliasing
}

func (in floorFields) apply(s *settings) {
	s.icon(in.Icon)
	if s.clearable["level"] = "level"; in.Level != nil {
		s.set("level", &edit.Node{Kind: haconfig.Number, Value: strconv.Itoa(*in.Level)})
	}
	s.aliases(in.aliasing, true)
}

type labelFields struct {
	Icon        string `json:"icon,omitempty" max:"80"`
	Color       string `json:"color,omitempty" max:"20" jsonschema:"Such as red or #ff0000."`
	Description string `json:"description,omitempty" max:"500"`
}

func (in labelFields) apply(s *settings) {
	s.icon(in.Icon)
	s.text("color", "color", in.Color)
	s.text("description", "description", in.Description)
}

type newPlace struct {
	Name string `json:"name" max:"255"`
}

func (in newPlace) place() placeChange { return placeChange{Name: in.Name} }

type placeChange struct {
	edit.Identifier
	Name string `json:"name,omitempty" max:"255"`
	clearing
	edit.Trial
}

func (in placeChange) place() placeChange { return in }

type placeInput interface {
	place() placeChange
	apply(*settings)
}

type (
	newArea struct {
		newPlace
		areaFields
	}
	areaChange struct {
		placeChange
		areaFields
	}
	newFloor struct {
		newPlace
		floorFields
	}
	floorChange struct {
		placeChange
		floorFields
	}
	newLabel struct {
		newPlace
		labelFields
	}
	labelChange struct {
		placeChange
		labelFields
	}
)

func saver[In placeInput](f family, kind edit.Kind) func(context.Context, *tool.Call, In) (edit.Result, error) {
	return func(ctx context.Context, call *tool.Call, in In) (edit.Result, error) {
		return f.savePlace(ctx, call, kind, in.place(), in.apply)
	}
}

func (f family) openPlace(ctx context.Context, call *tool.Call, kind edit.Kind, ref string) (*edit.Document, error) {
	place, err := findPlace(call.Home, kind, ref)
	if err != nil {
		return nil, err
	}
	return f.editor.OpenSettings(ctx, edit.Ref{Kind: kind, Key: place.ID}, place.Name)
}

func (f family) savePlace(ctx context.Context, call *tool.Call, kind edit.Kind, in placeChange, more func(*settings)) (result edit.Result, err error) {
	d, verb := &edit.Document{Ref: edit.Ref{Kind: kind}, Name: edit.Named(kind, in.Name)}, "create "
	if in.Which != "" {
		if d, err = f.openPlace(ctx, call, kind, in.Which); err != nil {
			return result, err
		}
		verb = "update "
	}
	s := revising(call.Home, d.Config)
	if in.Name != "" {
		if other, err := findPlace(call.Home, kind, in.Name); err == nil && other.ID != d.Key && search.Key(other.Name) == search.Key(in.Name) {
			return result, fault.New(fault.Conflict, "%s exists already. Nothing was changed.", edit.Named(kind, other.Name)).WithHint("To change it, use update_%s.", kind)
		}
		s.set("name", haconfig.NewText(strings.TrimSpace(in.Name)))
	}
	more(s)
	after, err := s.done(in.clearing)
	if err != nil {
		return result, err
	}
	return f.editor.Commit(ctx, call, edit.Plan{Summary: verb + d.Name, Steps: []edit.Step{d.Becoming(after)}, Preview: in.Preview})
}

func (f family) deleter(kind edit.Kind) func(context.Context, *tool.Call, edit.Identifier) (edit.Result, error) {
	return func(ctx context.Context, call *tool.Call, in edit.Identifier) (edit.Result, error) {
		d, err := f.openPlace(ctx, call, kind, in.Which)
		if err != nil {
			return edit.Result{}, err
		}
		return f.editor.Delete(ctx, call, d, edit.Version{})
	}
}
