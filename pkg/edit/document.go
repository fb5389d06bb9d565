package edit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// Document is a document as it is now.
type Document struct {
	Ref
	Name string
	// Entity is nil for a document that has none, or that Core has not loaded.
	Entity *home.Entity
	// Config is nil for a document that is new, or that Core does not give.
	Config *Node
	// Locked says why it cannot be edited, or is nil.
	Locked *fault.Error
}

// Becoming is the step that gives the document another config, or with nil deletes it.
func (d *Document) Becoming(after *Node) Step {
	step := Step{Ref: d.Ref, Name: d.Name, Before: d.Config, After: after}
	if d.Entity != nil {
		step.EntityKey = d.Entity.Key()
	}
	return step
}

func (d *Document) lock(why string, args ...any) {
	d.Locked = fault.New(fault.Forbidden, "%s is not editable: %s.", d.Name, fmt.Sprintf(why, args...)).
		WithHint("The owner can change it where it is defined. Saving it here would make a second copy.")
}

// Named is what a document without an entity is called in messages.
func Named(kind Kind, name string) string { return fmt.Sprintf("%s %q", kind, guard.OneLine(name, 60)) }

// RefOf says which document defines an entity. Its key is blank if that is none that Core could have for editing.
func RefOf(e *home.Entity) Ref {
	switch kind := Kind(e.Entry.Platform); {
	case kind.byFlow():
		return Ref{kind, e.Entry.ConfigEntryID}
	case e.Entry.Platform == e.Domain || e.Domain == "scene" && e.Entry.Platform == "homeassistant":
		return Ref{Kind(e.Domain), string(e.Entry.UniqueID)}
	}
	return Ref{Kind: Kind(e.Domain)}
}

// entityOf is the reverse of RefOf. It is nil if there is none.
func entityOf(v *home.View, ref Ref) *home.Entity {
	if ref.Key == "" || !ref.Kind.inFile() && !ref.Kind.isHelper() {
		return nil
	}
	var domains []string
	if !ref.Kind.byFlow() {
		domains = []string{string(ref.Kind)}
	}
	for e := range v.Known(domains...) {
		if RefOf(e) == ref {
			return e
		}
	}
	return nil
}

// FindEntity is View.Resolve that also finds, by its id, an entity that is disabled.
func FindEntity(v *home.View, identifier string, domains ...string) (*home.Entity, error) {
	if e := v.Entity(strings.ToLower(strings.TrimSpace(identifier))); e != nil && e.State() == nil && (len(domains) == 0 || slices.Contains(domains, e.Domain)) {
		return e, nil
	}
	return v.Resolve(identifier, domains...)
}

// FindItem finds the entity of an automation, a script or a scene by its config id, its entity id or its name.
func FindItem(v *home.View, kind Kind, identifier string) (*home.Entity, error) {
	if e := entityOf(v, Ref{kind, strings.TrimSpace(identifier)}); e != nil {
		identifier = e.ID
	}
	found, err := FindEntity(v, identifier, string(kind))
	// That something else has this name says nothing of items of this kind.
	isCalled := func(e *home.Entity) bool { return v.Called(e, identifier) }
	if fault.Is(err, fault.InvalidArgument) && v.Entity(identifier) == nil && !slices.ContainsFunc(slices.Collect(v.Entities(string(kind))), isCalled) {
		err = fault.New(fault.NotFound, "No %s is called %s.", kind, fault.Quote(identifier)).WithHint("list_%ss lists them.", kind)
	}
	return found, err
}

// Open reads an automation, a script or a scene. One that is saved and not loaded goes by its config id.
func (e *Editor) Open(ctx context.Context, call *tool.Call, kind Kind, identifier string) (*Document, error) {
	entity, missing := FindItem(call.Home, kind, identifier)
	if missing == nil {
		return e.openEntity(ctx, call, entity)
	}
	ref := Ref{kind, strings.TrimSpace(identifier)}
	if !fault.Is(missing, fault.NotFound) || call.Home.Narrowed() && (call.Grant.Limits.Confined() || entityOf(call.Access().Whole(), ref) != nil) {
		return nil, missing
	}
	config, err := e.Read(ctx, ref)
	if config == nil && (err == nil || errors.Is(err, errNotAdmin)) {
		return nil, missing
	}
	return e.guarded(call, &Document{Ref: ref, Name: Named(kind, ref.Key), Config: config}), err
}

// OpenHelper reads a helper.
func (e *Editor) OpenHelper(ctx context.Context, call *tool.Call, identifier string) (*Document, error) {
	entity, err := FindEntity(call.Home, identifier)
	if err != nil {
		return nil, err
	}
	if !RefOf(entity).Kind.isHelper() {
		return nil, fault.Invalid("%s is no helper of a kind that can be read here.", entity.ID).WithHint("list_helpers lists them. get_state reads any entity.")
	}
	return e.openEntity(ctx, call, entity)
}

func (e *Editor) openEntity(ctx context.Context, call *tool.Call, entity *home.Entity) (*Document, error) {
	if err := call.Home.Need(home.PartEntries); err != nil {
		return nil, err
	}
	d, err := e.documentOf(ctx, entity)
	return e.guarded(call, d), err
}

// guarded locks a document of which the client sees only a part.
func (e *Editor) guarded(call *tool.Call, d *Document) *Document {
	if d != nil && d.Locked == nil && call.Access().NamesHidden(d.Config) {
		d.Locked = fault.New(fault.Forbidden, "%s is not editable by this client.", d.Name).WithHint("The owner can edit it in Home Assistant.")
	}
	return d
}

func (e *Editor) documentOf(ctx context.Context, entity *home.Entity) (d *Document, err error) {
	d = &Document{Ref: RefOf(entity), Name: entity.ID, Entity: entity}
	d.Config, err = e.Read(ctx, d.Ref)
	switch {
	case errors.Is(err, errUnreadableFile) || errors.Is(err, errNotAdmin):
		d.Locked = fault.From(err)
	case err != nil:
		return nil, err
	case d.Kind == Template && d.Config != nil && entity.Domain != "sensor" && entity.Domain != "binary_sensor":
		d.lock("of template helpers, only sensors are")
	case d.Config != nil:
	case entity.Abandoned():
		d.lock("its config is gone, and only its entry in the entity registry is left")
		d.Locked = d.Locked.WithHint("remove_orphans removes that.")
	case d.Kind == Scene && entity.Registered() && d.Key == "":
		d.lock("it comes from the %s integration", entity.Entry.Platform)
	case d.Kind.inFile() && d.Key == "":
		d.lock("it is written in YAML with no id")
	case d.Kind.inFile():
		d.lock("it is written in YAML, outside %ss.yaml", d.Kind)
	default:
		d.lock("it is written in YAML")
	}
	if d.Config == nil {
		d.Config, err = e.asLoaded(ctx, entity)
	}
	return d, err
}

// asLoaded is what Core tells of a config that it does not give for editing. It may be nil.
func (e *Editor) asLoaded(ctx context.Context, entity *home.Entity) (*Node, error) {
	if entity.Domain != "automation" && entity.Domain != "script" {
		if members := entity.State().Texts("entity_id"); members != nil {
			return haconfig.MapOf("entities", haconfig.NewTexts(members...)), nil
		}
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, e.Timing.Read)
	defer cancel()
	config, err := e.library.Running(ctx, entity.ID)
	if errors.Is(err, haconfig.ErrUnreadable) {
		return nil, nil
	}
	return config, err
}

// OpenDashboard reads a dashboard by its path or its title, with its Panel. That is nil for the default one, if it has none.
func (e *Editor) OpenDashboard(ctx context.Context, call *tool.Call, identifier string) (dashboard, panel *Document, err error) {
	list, err := e.Panels(ctx)
	if err != nil {
		return nil, nil, err
	}
	path, paths := cmp.Or(strings.Trim(identifier, "/ "), DefaultDashboard), []string{DefaultDashboard}
	var titled []*Node
	for _, item := range list {
		if paths = append(paths, item.Get("url_path").String()); strings.EqualFold(item.Get("title").String(), path) {
			titled = append(titled, item)
		}
	}
	if !slices.Contains(paths, path) && len(titled) == 1 {
		path = titled[0].Get("url_path").String()
	}
	if !slices.Contains(paths, path) {
		return nil, nil, home.NoSuch("dashboard", path, slices.Compact(paths))
	}
	listed := row(haconfig.NewList(list...), "url_path", path)
	if dashboard, err = e.dashboardAt(ctx, path, listed); err != nil {
		return nil, nil, err
	}
	if listed != nil {
		panel = &Document{Ref: Ref{Panel, path}, Name: dashboard.Name + " in the sidebar", Config: listed.Without("id", "url_path", "mode")}
	}
	return e.guarded(call, dashboard), panel, nil
}

func (e *Editor) dashboardAt(ctx context.Context, path string, listed *Node) (d *Document, err error) {
	d = &Document{Ref: Ref{Dashboard, path}, Name: Named(Dashboard, path)}
	if listed.Get("mode").String() == "yaml" {
		d.lock("it is written in YAML")
	}
	d.Config, err = e.Read(ctx, d.Ref)
	return d, err
}

// OpenSettings reads an area, a floor, a label, or the settings of a device.
func (e *Editor) OpenSettings(ctx context.Context, ref Ref, name string) (*Document, error) {
	config, err := e.Read(ctx, ref)
	if err == nil && config == nil {
		err = fault.New(fault.NotFound, "%s is gone.", Named(ref.Kind, name))
	}
	return &Document{Ref: ref, Name: Named(ref.Kind, name), Config: config}, err
}

// OpenEntry reads an entity's settings.
func (e *Editor) OpenEntry(ctx context.Context, entity *home.Entity) (*Document, error) {
	if !entity.Registered() {
		return nil, fault.New(fault.Forbidden, "%s is not editable: it has no unique id, and so no entry in the entity registry.", entity.ID).
			WithHint("The owner can give it a unique_id in its YAML.")
	}
	d, err := e.OpenSettings(ctx, Ref{Entity, entity.Key()}, entity.ID)
	d.Name, d.Entity = entity.ID, entity
	return d, err
}
