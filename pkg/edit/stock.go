package edit

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
)

// parallelReads is gentle on a small machine, where Core parses a file for each.
const parallelReads = 4

// Running lists every automation, script and dashboard, from whichever file and with any blueprint filled in.
func (e *Editor) Running(ctx context.Context, whole *home.View) ([]*Document, error) {
	ctx, cancel := context.WithTimeout(ctx, e.Timing.Read)
	defer cancel()
	stock, err := e.Loaded(ctx, whole)
	if err != nil {
		return nil, err
	}
	dashboards, err := e.dashboards(ctx)
	return slices.DeleteFunc(append(stock, dashboards...), func(d *Document) bool { return d.Config == nil }), err
}

// Loaded is Running without the dashboards. A config that Core does not give is nil.
func (e *Editor) Loaded(ctx context.Context, whole *home.View) ([]*Document, error) {
	ctx, cancel := context.WithTimeout(ctx, e.Timing.Read)
	defer cancel()
	var editions []haconfig.Edition
	var stock []*Document
	for entity := range whole.Known("automation", "script") {
		if state := entity.State(); state != nil && !entity.Abandoned() {
			editions = append(editions, haconfig.Edition{EntityID: entity.ID, Since: state.LastChanged()})
		} else if entity.Entry.DisabledBy != "" {
			d, err := e.documentOf(ctx, entity)
			if err != nil {
				return nil, err
			}
			if expanded, err := e.library.Expand(ctx, entity.Domain, d.Config); err == nil {
				d.Config = expanded
			}
			stock = append(stock, d)
		}
	}
	loaded, err := e.library.All(ctx, editions)
	if err != nil {
		return nil, err
	}
	for _, item := range loaded {
		entity := whole.Entity(item.EntityID)
		stock = append(stock, &Document{Ref: RefOf(entity), Name: entity.ID, Entity: entity, Config: item.Config})
	}
	return stock, nil
}

func (e *Editor) dashboards(ctx context.Context) (all []*Document, err error) {
	list, err := e.Panels(ctx)
	if hass.IsRefusal(err) {
		return nil, nil
	}
	if row(haconfig.NewList(list...), "url_path", DefaultDashboard) == nil {
		list = append(list, field("url_path", DefaultDashboard))
	}
	for _, listed := range list {
		d, problem := e.dashboardAt(ctx, listed.Get("url_path").String(), listed)
		if !hass.IsRefusal(problem) { // as for a YAML file with an error
			all, err = append(all, d), errors.Join(err, problem)
		}
	}
	return all, err
}

// Candidates lists, as they are stored, the documents that may name something. wanted is asked of whatever is known
// of a document without reading it. One that has only an Entity is an entity that names it in its attributes.
func (e *Editor) Candidates(ctx context.Context, whole *home.View, wanted func(known *Node) bool) ([]*Document, error) {
	running, err := e.Running(ctx, whole)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, e.Timing.Read)
	defer cancel()
	found := slices.DeleteFunc(running, func(d *Document) bool { return !wanted(d.Config) })
	for entity := range whole.Known() {
		ref := RefOf(entity)
		if ref.Kind.byFlow() && ref.Key != "" || entity.Domain != "automation" && entity.Domain != "script" && wanted(idsIn(entity)) {
			found = append(found, &Document{Ref: ref, Name: entity.ID, Entity: entity})
		}
	}
	var reads errgroup.Group
	reads.SetLimit(parallelReads)
	for i, d := range found {
		switch {
		case d.Entity == nil:
		case !d.Kind.inFile() && !d.Kind.byFlow():
			d.Config = idsIn(d.Entity)
			d.lock("its integration holds the reference")
		default:
			reads.Go(func() (err error) {
				found[i], err = e.documentOf(ctx, d.Entity)
				return err
			})
		}
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	others, err := e.settingsThatName(ctx)
	return append(found, others...), err
}

// idsIn is the attributes in which groups, scenes, people and derived sensors name their sources.
func idsIn(entity *home.Entity) *Node {
	var ids *Node
	for _, key := range []string{"entity_id", "group_entities", "device_trackers", "source", "source_entity_id"} {
		if value := entity.State().JSON(key); value != "" {
			if parsed, err := haconfig.Parse([]byte(value)); err == nil {
				ids = ids.With(key, parsed)
			}
		}
	}
	return ids
}

// settingsThatName is the areas, which name their thermometers, and the Energy dashboard's settings.
func (e *Editor) settingsThatName(ctx context.Context) (all []*Document, err error) {
	areas, err := e.core.query(ctx, hass.Command{"type": "config/area_registry/list"})
	for _, area := range areas.List() {
		if area.Get("temperature_entity_id").String()+area.Get("humidity_entity_id").String() != "" {
			d, problem := e.OpenSettings(ctx, Ref{Area, area.Get("area_id").String()}, area.Get("name").String())
			all, err = append(all, d), errors.Join(err, problem)
		}
	}
	settings := &Document{Ref: Ref{Energy, "energy"}, Name: "the Energy dashboard's settings"}
	var problem error
	settings.Config, problem = e.Read(ctx, settings.Ref)
	return append(all, settings), errors.Join(err, problem)
}
