package edit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/search"
	"hearthgate/pkg/tool"
)

var (
	notInSlug = regexp.MustCompile(`[^a-z0-9]+`)
	scriptID  = regexp.MustCompile(`^[a-z0-9]+(_[a-z0-9]+)*$`)
	configID  = regexp.MustCompile(`^[\w-][\w .:-]*$`)
)

// slug is the id that Core makes of a name, if exact. It transliterates other letters, which this does not.
func slug(name string) (id string, exact bool) {
	name = strings.ToLower(name)
	return strings.Trim(notInSlug.ReplaceAllString(name, "_"), "_"), !strings.ContainsFunc(name, func(r rune) bool { return r > '~' })
}

var updaters = map[Kind]string{Automation: "update_automation", Script: "save_script with its id", Scene: "save_scene with its id"}

// ErrExists refuses to create what is there.
func ErrExists(kind Kind, name string) error {
	return fault.New(fault.Conflict, "%s exists already. Nothing was created.", name).
		WithHint("To change it, use %s. For a second one, choose another name or id.", cmp.Or(updaters[kind], "save_helper without type"))
}

// NameKey is the key under which an automation, a script or a scene has its name.
func (k Kind) NameKey() string { return map[bool]string{true: "name", false: "alias"}[k == Scene] }

// NewItem is the document for an automation, a script or a scene that does not exist yet. With no id, one is made
// from its name, so that a call that is repeated finds what the first one made.
func (e *Editor) NewItem(ctx context.Context, call *tool.Call, kind Kind, id string, config *Node) (*Document, error) {
	name := strings.TrimSpace(config.Get(kind.NameKey()).String())
	id = cmp.Or(strings.TrimSpace(id), config.Get("id").String())
	switch {
	case name == "" && (id == "" || kind == Scene):
		return nil, fault.Invalid("A new %s needs a name, as %s.", kind, kind.NameKey())
	case id == "":
		for entity := range call.Home.Entities(string(kind)) {
			if search.Key(entity.Name) == search.Key(name) && !entity.Abandoned() {
				return nil, ErrExists(kind, entity.ID)
			}
		}
		var exact bool
		if id, exact = slug(name); !exact || id == "" || len(id) > 60 {
			id = strings.TrimLeft(fmt.Sprintf("%s_%.3x", strings.TrimRight(id[:min(len(id), 50)], "_"), sha256.Sum256([]byte(name))), "_")
		}
	case kind == Script && !scriptID.MatchString(id):
		return nil, fault.Invalid("A script's id has only small letters, digits and single underscores, unlike %s.", fault.Quote(id))
	case len(id) > 128 || !configID.MatchString(id):
		return nil, fault.Invalid("An id has up to 128 letters, digits, spaces and _ - . : and %s does not.", fault.Quote(id))
	}

	d := &Document{Ref: Ref{kind, id}, Name: Named(kind, cmp.Or(name, id))}
	// Core would add a second copy of one that is loaded from another file.
	if loaded := entityOf(call.Access().Whole(), d.Ref); loaded != nil && !loaded.Abandoned() {
		if call.Home.Entity(loaded.ID) != nil {
			return nil, ErrExists(kind, fmt.Sprintf("The id %s, of %s,", fault.Quote(id), loaded.ID))
		}
		return nil, ErrExists(kind, "The id "+fault.Quote(id))
	}
	saved, err := e.Read(ctx, d.Ref)
	if saved != nil {
		return nil, ErrExists(kind, "The id "+fault.Quote(id))
	}
	return d, err
}

// NewHelper is the document for a helper that does not exist yet, whose entity will be of a domain.
func NewHelper(call *tool.Call, kind Kind, domain string, config *Node) (*Document, error) {
	name := strings.TrimSpace(config.Get("name").String())
	if name == "" {
		return nil, fault.Invalid("A new helper needs a name.")
	}
	for entity := range call.Home.Entities(domain) {
		if RefOf(entity).Kind == kind && search.Key(entity.Name) == search.Key(name) && !entity.Abandoned() {
			return nil, ErrExists(kind, entity.ID)
		}
	}
	return &Document{Ref: Ref{Kind: kind}, Name: Named(kind, name)}, nil
}
