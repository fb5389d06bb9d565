package grant

import "slices"

// Preset is a choice of rights, as the owner is offered it.
type Preset string

// The presets.
const (
	Look    Preset = "read"
	Control Preset = "write"
	Edit    Preset = "edit"
)

// Presets lists them, the narrowest first.
var Presets = []Preset{Look, Control, Edit}

// Valid reports whether it is one of Presets.
func (p Preset) Valid() bool { return slices.Contains(Presets, p) }

// Apply replaces a grant's scopes, and says whether it may edit.
func (p Preset) Apply(g *Grant) {
	g.Scopes, g.Limits.NoEditing = []Scope{Read}, p == Control
	if p == Control || p == Edit {
		g.Scopes = append(g.Scopes, Write)
	}
}

// Preset is the one that the grant comes nearest to.
func (g *Grant) Preset() Preset {
	switch {
	case !g.Has(Write):
		return Look
	case g.Limits.NoEditing:
		return Control
	}
	return Edit
}
