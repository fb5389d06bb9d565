package tool

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"hearthgate/pkg/grant"
	"hearthgate/pkg/home"
	"hearthgate/pkg/search"
)

// Registry is the whole catalogue of tools.
type Registry struct {
	families []Family
	tools    []*Tool
	byName   map[string]*Tool
	index    *search.Index // over tools
}

// Some clients put the server's name in front, and allow 60 characters in all.
var validName = regexp.MustCompile(`^[a-z0-9_]{1,40}$`)

// NewRegistry checks the declarations, and adds the tools that make the compact listing complete.
func NewRegistry(families ...Family) (*Registry, error) {
	r := &Registry{byName: map[string]*Tool{}}
	r.families = append(slices.Clone(families), r.catalogueFamily())
	for _, family := range r.families {
		for _, t := range family.Tools {
			if err := r.check(t); err != nil {
				return nil, fmt.Errorf("tool %s: %w", t.Name, err)
			}
			t.Family, t.needs, t.isOn = family.Name, family.Needs, family.IsOn
			r.tools, r.byName[t.Name] = append(r.tools, t), t
		}
	}
	r.index = search.NewIndex(len(r.tools), func(doc int) search.Document {
		t := r.tools[doc]
		return search.Document{Fields: []search.Field{
			{Text: t.Name, Weight: 10, Title: true}, {Text: t.Title, Weight: 8}, {Text: t.Family, Weight: 5}, {Text: t.Doc, Weight: 4},
		}}
	})
	return r, nil
}

func (r *Registry) check(t *Tool) error {
	switch {
	case !validName.MatchString(t.Name):
		return fmt.Errorf("its name must match %s", validName)
	case r.byName[t.Name] != nil:
		return errors.New("it is declared twice")
	case !slices.Contains([]Risk{Read, Diagnose, Write, Destructive}, t.Risk):
		return errors.New("it has no risk")
	case t.Title == "" || t.Doc == "":
		return errors.New("it needs a title and a description")
	}
	return t.problem
}

// Families lists the families in the order declared.
func (r *Registry) Families() []Family { return r.families }

// Limitable lists the families that a grant can be limited to.
func (r *Registry) Limitable() []Family {
	return slices.DeleteFunc(slices.Clone(r.families), func(f Family) bool { return f.Name == catalogueName || f.Tools[0].AboutAccess })
}

// Tools lists every tool in the order declared.
func (r *Registry) Tools() []*Tool { return r.tools }

// Lookup finds a tool by name, or says which names are near.
func (r *Registry) Lookup(name string) (*Tool, error) {
	if t := r.byName[name]; t != nil {
		return t, nil
	}
	return nil, home.NoSuch("tool", name, slices.Sorted(maps.Keys(r.byName)))
}

func (r *Registry) listing(style grant.Listing) []*Tool {
	return slices.DeleteFunc(slices.Clone(r.tools), func(t *Tool) bool {
		if style == grant.Full {
			return t.Family == catalogueName
		}
		return !t.Everyday
	})
}
