package edit

import (
	"context"
	"errors"
	"slices"

	"hearthgate/pkg/edit/tree"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
)

// collection is a list of Core's with the commands list, create, update and delete: helpers of one domain, areas, floors or labels.
type collection struct {
	core
	prefix, idKey string
	// merges is set if an update takes just the changed fields. Otherwise it replaces the item.
	merges bool
}

func (c collection) list(ctx context.Context) (*Node, error) {
	list, err := c.query(ctx, hass.Command{"type": c.prefix + "/list"})
	if refusedWith(err, "unknown_command") { // the integration is not loaded
		return nil, nil
	}
	return list, err
}

// rowID is the key of an item's id in the list.
func (c collection) rowID() string {
	if c.merges {
		return c.idKey
	}
	return "id"
}

func (c collection) read(ctx context.Context, key string) (*Node, error) {
	list, err := c.list(ctx)
	if item := row(list, c.rowID(), key); item != nil {
		return withSortedSets(item.Without(c.rowID(), "created_at", "modified_at"), "aliases", "labels"), nil
	}
	return nil, err
}

// withSortedSets orders what Core keeps as sets, and lists in any order.
func withSortedSets(n *Node, keys ...string) *Node {
	for key, set := range n.Only(keys...).Fields() {
		n = n.With(key, haconfig.NewTexts(slices.Sorted(slices.Values(set.Strings()))...))
	}
	return n
}

func (c collection) write(ctx context.Context, step *Step) (err error) {
	id := field(c.idKey, step.Key)
	switch {
	case step.After == nil:
		_, err = c.send(ctx, c.prefix+"/delete", id)
	case step.Before == nil:
		err = c.create(ctx, step)
	case c.merges:
		_, err = c.send(ctx, c.prefix+"/update", step.changed(), id)
	default:
		_, err = c.send(ctx, c.prefix+"/update", step.After, id)
	}
	return err
}

func (c collection) create(ctx context.Context, step *Step) error {
	fields := step.After
	for key, value := range step.After.Fields() {
		if value.Is(haconfig.Null) {
			fields = fields.Without(key)
		}
	}
	if step.Key == "" {
		created, err := c.send(ctx, c.prefix+"/create", fields)
		step.Key = created.Get(c.rowID()).String()
		return err
	}
	// Core makes the id from the name, and all that used the item goes by that id. The mark keeps this name from being another's.
	created, err := c.send(ctx, c.prefix+"/create", fields.With("name", haconfig.NewText(step.Key+"!")))
	if err != nil {
		return err
	}
	id := field(c.idKey, created.Get(c.rowID()).String())
	if created.Get(c.rowID()).String() != step.Key {
		err = fault.New(fault.Conflict, "The id of %s is now another's.", step.Name)
	} else if _, err = c.send(ctx, c.prefix+"/update", fields, id); err == nil {
		return nil
	}
	_, left := c.send(ctx, c.prefix+"/delete", id)
	return errors.Join(err, left)
}

// Core says who hid or disabled something, and lets us say only "the user". So these documents just say whether.
var switches = map[string]string{"hidden": "hidden_by", "disabled": "disabled_by"}

func withSwitches(settings, entry *Node, names ...string) *Node {
	for _, name := range names {
		settings = settings.With(name, haconfig.NewBool(entry.Get(switches[name]).String() != ""))
	}
	return withSortedSets(settings, "labels")
}

func inCoresTerms(fields *Node) *Node {
	for name, on := range fields.Only("hidden", "disabled").Fields() {
		by := &Node{}
		if on.Value == "true" {
			by = haconfig.NewText("user")
		}
		fields = fields.Without(name).With(switches[name], by)
	}
	return fields
}

// entities is the entity registry, by registry id.
type entities struct {
	core
	mirror *home.Mirror
}

func (r entities) read(ctx context.Context, key string) (*Node, error) {
	v, err := r.mirror.Current(ctx)
	if err != nil {
		return nil, err
	}
	e := v.ByKey(key)
	if e == nil {
		return nil, nil
	}
	found, err := r.query(ctx, hass.Command{"type": "config/entity_registry/get_entries", "entity_ids": []string{e.ID}})
	entry := found.Get(e.ID)
	if entry.Get("id").String() != key {
		return nil, err
	}
	return withSwitches(entry.Only("entity_id", "name", "icon", "aliases", "area_id", "labels", "device_class", "categories", "options"), entry, "hidden", "disabled"), nil
}

func (r entities) write(ctx context.Context, step *Step) error {
	id := step.Before.Only("entity_id")
	switch {
	case step.Before == nil:
		return errOrphanGone(step.Name)
	case step.After == nil:
		_, err := r.send(ctx, "config/entity_registry/remove", id)
		return err
	}
	for domain, options := range step.After.Get("options").Fields() {
		if !tree.Same(options, step.Before.Get("options").Get(domain)) {
			if _, err := r.send(ctx, "config/entity_registry/update", id, field("options_domain", domain), haconfig.MapOf("options", options)); err != nil {
				return err
			}
		}
	}
	fields := step.changed().Without("options")
	_, err := r.send(ctx, "config/entity_registry/update", inCoresTerms(fields.With("new_entity_id", fields.Get("entity_id"))), id)
	return err
}

func errOrphanGone(name string) error {
	return fault.New(fault.Conflict, "%s cannot be put back: only its integration can register an entity.", name).
		WithHint("Should it return, undoing this change gives it its name, area and labels again.")
}

// devices reads from the mirror, as Core gives devices only all at once.
type devices struct {
	core
	mirror *home.Mirror
}

func (r devices) read(ctx context.Context, key string) (*Node, error) {
	v, err := r.mirror.Current(ctx)
	if err != nil || v.Device(key) == nil {
		return nil, err
	}
	device := v.Device(key)
	settings := haconfig.MapOf("name_by_user", TextOrNull(string(device.OwnersName))).With("area_id", TextOrNull(device.AreaID)).With("labels", haconfig.NewTexts(device.Labels...))
	return withSwitches(settings, field("disabled_by", device.DisabledBy), "disabled"), nil
}

// TextOrNull is how Core's registries hold a text that may be unset.
func TextOrNull(text string) *Node {
	if text == "" {
		return &Node{}
	}
	return haconfig.NewText(text)
}

func (r devices) write(ctx context.Context, step *Step) error {
	if step.Before == nil || step.After == nil {
		return fault.New(fault.Forbidden, "Only its integration can add or remove a device.")
	}
	_, err := r.send(ctx, "config/device_registry/update", inCoresTerms(step.changed()), field("device_id", step.Key))
	return err
}
