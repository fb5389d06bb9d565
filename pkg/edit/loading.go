package edit

import (
	"context"
	"fmt"
	"slices"
	"time"

	"hearthgate/pkg/edit/tree"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

// Core answers a save before it loads what was saved, and also if it never does.

// watch notes when the entity of each step was last updated. Core replaces an entity that it reloads.
func watch(v *home.View, steps []Step) []time.Time {
	updated := make([]time.Time, len(steps))
	for i, step := range steps {
		if entity := entityOf(v, step.Ref); entity != nil && entity.State() != nil {
			updated[i] = entity.State().LastUpdated()
		}
	}
	return updated
}

// awaitLoading gives each step its entity, and the result its status if one has none.
func (e *Editor) awaitLoading(ctx context.Context, updated []time.Time, steps []Step, result *Result) {
	deadline := time.Now().Add(e.Timing.Load)
	for i := range steps {
		step := &steps[i]
		if !step.Kind.inFile() && !step.Kind.isHelper() {
			continue
		}
		var entity *home.Entity
		loaded := e.mirror.Watch(ctx, max(time.Until(deadline), time.Second), func(v *home.View) bool {
			entity = entityOf(v, step.Ref)
			return e.isLoaded(ctx, step, entity, updated[i])
		})
		switch {
		case !loaded && step.After == nil:
			result.Status, result.Note = Partial, tool.Sentences(result.Note, step.Name+" was deleted, but Home Assistant still has its entity.")
		case !loaded:
			result.Status, result.Note = NotLoaded, tool.Sentences(result.Note, whyNotLoaded(step, entity))
		case step.After != nil:
			id := e.adopt(ctx, step, entity, result)
			if i == 0 {
				result.EntityID = id
			}
		}
	}
}

func (e *Editor) isLoaded(ctx context.Context, step *Step, entity *home.Entity, updated time.Time) bool {
	switch {
	case step.After == nil || entity == nil:
		return step.After == nil && entity == nil
	case entity.Entry.DisabledBy != "":
		return true // as far as it ever will be
	case entity.State() == nil || entity.Abandoned():
		return false
	case step.Kind == Scene || step.Kind.byFlow():
		return !entity.State().LastUpdated().Equal(updated)
	case !step.Kind.inFile():
		return true
	case entity.State().Value == home.Unavailable:
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, e.Timing.Read)
	defer cancel()
	running, err := e.library.Running(ctx, entity.ID)
	if err != nil {
		return false
	}
	meant, err := e.library.Expand(ctx, string(step.Kind), step.After)
	return err == nil && tree.Same(meant, running)
}

func whyNotLoaded(step *Step, entity *home.Entity) string {
	switch {
	case !step.Kind.inFile():
		return "Saved, not loaded: " + step.Name + " has no working entity yet. Home Assistant's log has the cause."
	case entity == nil || entity.Abandoned():
		return fmt.Sprintf("Saved, not loaded: Home Assistant has no entity for it. Most likely configuration.yaml lacks the line \"%[1]s: !include %[1]ss.yaml\", or has an error.", step.Kind)
	}
	return "Saved, not loaded: " + step.Name + " does not run this version. Home Assistant may still be reloading, or its configuration has an error, which its log names."
}

// adopt ties a step to its entity, and gives a new one its settings. It returns the entity's id.
func (e *Editor) adopt(ctx context.Context, step *Step, entity *home.Entity, result *Result) string {
	old := step.EntityKey
	step.EntityKey = entity.Key()
	if step.Before != nil || step.Settings == nil {
		return entity.ID
	}
	if old != "" && old != entity.Key() {
		e.note(e.History.succeed(ctx, old, entity.Key()))
		e.note(e.carryRules(ctx, old, entity.Key()))
	}
	d, err := e.OpenEntry(ctx, entity)
	settings := d.Becoming(step.Settings.Without("off").Over(d.Config))
	if err == nil && !tree.Same(settings.Before, settings.After) {
		err = e.write(ctx, &settings)
	}
	if err != nil {
		result.Status, result.Note = Partial, tool.Sentences(result.Note, entity.ID+" is there, but could not be given the id, name, area and labels that it was to have.")
		return entity.ID
	}
	id := settings.After.Get("entity_id").String()
	if step.Settings.Get("off") != nil && entity.State() != nil && entity.State().Value == "on" {
		if e.core.Write(ctx, hass.Command{"type": "call_service", "domain": "automation", "service": "turn_off", "target": field("entity_id", id)}, nil) != nil {
			result.Status, result.Note = Partial, tool.Sentences(result.Note, id+" was off, and is now on.")
		}
	}
	return id
}

// carryRules keeps the owner's marks on an entity that has come back with another registry id.
func (e *Editor) carryRules(ctx context.Context, old, current string) error {
	if rules := e.rules.Rules(); !slices.Contains(rules.Sensitive, old) && !slices.Contains(rules.Hidden, old) {
		return nil
	}
	return e.rules.Change(ctx, func(rules *guard.Rules) error {
		for _, keys := range [][]string{rules.Sensitive, rules.Hidden} {
			if i := slices.Index(keys, old); i >= 0 {
				keys[i] = current
			}
		}
		return nil
	})
}
