package automations

import (
	"context"
	"slices"
	"strings"

	"hearthgate/pkg/action"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type blueprint struct {
	Path   string `json:"path"`
	Domain string `json:"domain"`
	Name   string `json:"name,omitempty"`
	About  string `json:"description,omitempty"`
	Broken bool   `json:"broken,omitempty"`
	// Inputs is there for a blueprint that was asked for by its path.
	Inputs *haconfig.Node `json:"inputs,omitempty"`
}

func blueprints(ctx context.Context, call *tool.Call, domain string) (all []blueprint, err error) {
	for _, each := range []string{"automation", "script"} {
		if domain != "" && domain != each {
			continue
		}
		listed, err := call.Ask(ctx, "blueprint/list", map[string]any{"domain": each})
		if err != nil {
			return nil, err
		}
		for path, item := range listed.Fields() {
			about := item.Get("metadata")
			all = append(all, blueprint{path, each, about.Get("name").String(), about.Get("description").String(), about == nil, inputsOf(about.Get("input"))})
		}
	}
	slices.SortFunc(all, func(a, b blueprint) int { return strings.Compare(a.Domain+a.Path, b.Domain+b.Path) })
	return all, nil
}

// inputsOf drops the sections, which only group inputs on screen.
func inputsOf(declared *haconfig.Node) *haconfig.Node {
	inputs := &haconfig.Node{Kind: haconfig.Map}
	for name, input := range declared.Fields() {
		if section := input.Get("input"); section != nil {
			inputs = inputsOf(section).Over(inputs)
			continue
		}
		brief := input.Only("name", "default", "selector")
		if about := input.Get("description").String(); about != "" {
			brief = brief.With("description", haconfig.NewText(fault.Shorten(about, 160)))
		}
		if input.Get("default") == nil {
			brief = brief.With("required", haconfig.NewBool(true))
		}
		inputs = inputs.With(name, brief)
	}
	return inputs
}

func findBlueprint(all []blueprint, ref string) (blueprint, error) {
	var paths []string
	for _, b := range all {
		paths = append(paths, b.Path)
	}
	switch found := slices.DeleteFunc(all, func(b blueprint) bool { return b.Path != ref && !strings.EqualFold(b.Name, ref) }); len(found) {
	case 0:
		return blueprint{}, home.NoSuch("blueprint", ref, paths)
	case 1:
		return found[0], nil
	}
	return blueprint{}, fault.Invalid("Several blueprints are called %s.", fault.Quote(ref)).WithHint("Pass its path, and its domain.")
}

type blueprintsInput struct {
	Domain string `json:"domain,omitempty" enum:"automation,script"`
	Path   string `json:"path,omitempty" max:"255"`
	tool.Cursor
}

type blueprintsOutput struct {
	Blueprints tool.Rows `json:"blueprints"`
	tool.Page
}

func listBlueprints(ctx context.Context, call *tool.Call, in blueprintsInput) (out blueprintsOutput, err error) {
	all, err := blueprints(ctx, call, in.Domain)
	if err == nil && in.Path != "" {
		var one blueprint
		one, err = findBlueprint(all, in.Path)
		all = []blueprint{one}
	}
	if err != nil {
		return out, err
	}
	out.Blueprints, out.Page, err = tool.Paginate(all, in.Cursor, len(all), func(b blueprint) string { return b.Domain + b.Path }, func(b blueprint) any {
		if in.Path == "" {
			b.About, b.Inputs = fault.Shorten(b.About, 120), nil
		} else {
			b.About, b.Inputs = fault.Shorten(b.About, 1000), edit.Masked(call.Lens, b.Inputs)
		}
		return b
	})
	return out, err
}

type useInput struct {
	Path   string      `json:"path" max:"255" jsonschema:"From list_blueprints."`
	Alias  string      `json:"alias" max:"255" jsonschema:"Its name."`
	Inputs tool.Config `json:"inputs,omitempty"`
	Domain string      `json:"domain,omitempty" enum:"automation,script"`
	edit.Saving
}

func (f family) useBlueprint(ctx context.Context, call *tool.Call, in useInput) (edit.Result, error) {
	all, err := blueprints(ctx, call, in.Domain)
	if err != nil {
		return edit.Result{}, err
	}
	b, err := findBlueprint(all, in.Path)
	if err != nil {
		return edit.Result{}, err
	}
	// Core ignores an input that the blueprint does not have.
	if unknown := in.Inputs.Without(b.Inputs.Keys...).Keys; len(unknown) > 0 && !b.Broken {
		return edit.Result{}, action.UnknownName("The blueprint has no input", unknown[0], b.Inputs.Keys)
	}
	use := haconfig.MapOf("path", haconfig.NewText(b.Path)).With("input", in.Inputs.Without())
	config := haconfig.MapOf("alias", haconfig.NewText(in.Alias)).With("use_blueprint", use)
	d, err := f.editor.NewItem(ctx, call, edit.Kind(b.Domain), "", config)
	if err != nil {
		return edit.Result{}, err
	}
	return f.editor.Save(ctx, call, d, config, edit.Revision{Saving: in.Saving})
}
