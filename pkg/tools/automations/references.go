package automations

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/edit/tree"
	"hearthgate/pkg/guard/effects"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// place names a document in a result.
type place struct {
	EntityID string `json:"entity_id,omitempty"`
	URLPath  string `json:"url_path,omitempty"`
	Settings string `json:"settings,omitempty"`
}

func placeOf(d *edit.Document) place {
	switch {
	case d.Entity != nil:
		return place{EntityID: d.Entity.ID}
	case d.Kind == edit.Dashboard:
		return place{URLPath: d.Key}
	}
	return place{Settings: d.Name}
}

func (p place) key() string { return p.EntityID + p.URLPath + p.Settings }

// inSight keeps the documents that the client sees, as it sees them.
func inSight(call *tool.Call, all []*edit.Document) (seen []*edit.Document) {
	for _, d := range all {
		if d.Entity == nil || call.Home.Entity(d.Entity.ID) != nil {
			shown := *d
			shown.Config = edit.Masked(call.Lens, d.Config)
			seen = append(seen, &shown)
		}
	}
	return seen
}

type use struct {
	place
	// Paths has each path, and after it the area, label, device or group by which it reaches the entity.
	Paths    []string `json:"paths,omitempty"`
	More     int      `json:"more_paths,omitempty"`
	Editable *bool    `json:"editable,omitempty"`
	Note     string   `json:"note,omitempty"`
}

const maxPaths = 20

type referencesInput struct {
	tool.Target
	tool.Cursor
}

type referencesOutput struct {
	EntityID   string    `json:"entity_id"`
	References tool.Rows `json:"references"`
	tool.Page
}

var looksLikeID = regexp.MustCompile(`^[a-z0-9_]+\.[a-z0-9_]+$`).MatchString

func (f family) findReferences(ctx context.Context, call *tool.Call, in referencesInput) (out referencesOutput, err error) {
	entity, missing := edit.FindEntity(call.Home, in.EntityID)
	if missing != nil {
		// What still names an entity that is gone is just what one wants to know.
		id := strings.ToLower(strings.TrimSpace(in.EntityID))
		if !looksLikeID(id) || call.Home.Narrowed() {
			return out, missing
		}
		entity = &home.Entity{ID: id, Entry: &home.Entry{}}
	}
	s := newSeeker(call.Home, entity)
	candidates, err := f.editor.Candidates(ctx, call.Access().Whole(), func(known *edit.Node) bool { return len(s.paths(known)) > 0 })
	if err != nil {
		return out, err
	}

	var uses []use
	for _, d := range inSight(call, candidates) {
		u := use{place: placeOf(d), Paths: s.paths(d.Config)}
		if d.Locked != nil {
			u.Editable = new(false)
		}
		if len(u.Paths) > maxPaths {
			u.Paths, u.More = u.Paths[:maxPaths], len(u.Paths)-maxPaths
		}
		if len(u.Paths) == 0 && d.Config.Get("use_blueprint") != nil {
			u.Note = "Its blueprint names it."
		}
		if len(u.Paths) > 0 || u.Note != "" {
			uses = append(uses, u)
		}
	}
	for _, wrapper := range entity.Wrappers {
		if call.Home.Entity(wrapper.ID) != nil {
			uses = append(uses, use{place: place{EntityID: wrapper.ID}, Note: "It shows this switch as a " + wrapper.Domain + "."})
		}
	}
	if missing != nil && len(uses) == 0 {
		return out, missing
	}
	slices.SortFunc(uses, func(a, b use) int { return cmp.Compare(a.key(), b.key()) })
	out.EntityID = entity.ID
	out.References, out.Page, err = tool.Paginate(uses, in.Cursor, len(uses), use.key, func(u use) any { return u })
	switch {
	case missing != nil:
		out.Note = "No entity has this id."
	case len(uses) == 0:
		out.Note = "Template entities in YAML, and whatever is outside Home Assistant, were not searched."
	}
	return out, err
}

// seeker knows every name by which a config can reach one entity.
type seeker struct {
	entity *home.Entity
	// ways holds, by kind and name, what to say of that way. It is blank for the entity itself.
	ways map[[2]string]string
}

func newSeeker(v *home.View, e *home.Entity) seeker {
	s := seeker{e, map[[2]string]string{{"entity", e.ID}: "", {"entity", e.Key()}: ""}}
	add := func(kind string, place home.Place) {
		for _, name := range []string{place.ID, place.Name} {
			s.ways[[2]string{kind, strings.ToLower(name)}] = kind + " " + place.Name
		}
	}
	if e.Domain == "script" {
		s.ways[[2]string{"service", "script." + e.ScriptService()}] = ""
	}
	if e.Area != nil {
		add("area", e.Area.Place)
	}
	if floor := v.FloorOf(e.Area); floor != nil {
		add("floor", floor.Place)
	}
	for _, label := range v.Labels() {
		if v.Labelled(e, label.ID) {
			add("label", label.Place)
		}
	}
	for device := e.Device; device != nil; device = v.ParentOf(device) {
		add("device", home.Place{ID: device.ID, Name: device.Name()})
	}
	for group := range v.Entities() {
		if group.Domain != "scene" && slices.Contains(v.AllMembers(group), e) {
			s.ways[[2]string{"entity", group.ID}] = "group " + group.ID
		}
	}
	return s
}

func (s seeker) paths(config *edit.Node) (paths []string) {
	for _, r := range haconfig.References(config) {
		way, reaches := s.ways[[2]string{r.Kind, strings.ToLower(r.Name)}]
		switch {
		case !reaches || way != "" && r.Kind != "entity" && !s.mayConcern(config, r):
		case way == "":
			paths = append(paths, r.Path)
		default:
			paths = append(paths, r.Path+" ("+way+")")
		}
	}
	return slices.Compact(paths)
}

var targetKey = regexp.MustCompile(`(?:/(?:target|data))?/(?:area|floor|label|device)_id(?:/\d+)?$`)

// mayConcern is false where a step names the entity's place, and is about something else there.
func (s seeker) mayConcern(config *edit.Node, r haconfig.Reference) bool {
	if strings.Contains(r.Path, "/exclude/") {
		return false
	}
	step, _, err := tree.Find(config, targetKey.ReplaceAllString(r.Path, ""))
	if err != nil || !r.Sure {
		return true
	}
	if step.Get("device_id") != nil && step.Get("entity_id") != nil {
		return false
	}
	domain, service, _ := strings.Cut(step.Get("action", "service", "perform_action", "trigger", "condition").String(), ".")
	return domain == s.entity.Domain || !effects.ActsOnOwnDomain(domain, service)
}
