package edit

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"hearthgate/pkg/action"
	"hearthgate/pkg/edit/tree"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
)

// flows holds the group or the template helpers. Each is a config entry, whose options Core
// gives and takes only as the form that the owner would fill in.
type flows struct {
	core
	kind Kind
}

const (
	entriesPath     = "/config/config_entries/entry/"
	configFlowPath  = "/config/config_entries/flow"
	optionsFlowPath = "/config/config_entries/options/flow"
)

// TypeKey is the field of a group or a template helper that holds its entity's domain.
func (k Kind) TypeKey() string { return string(k) + "_type" }

func (f flows) read(ctx context.Context, key string) (*Node, error) {
	found, err := f.query(ctx, hass.Command{"type": "config_entries/get_single", "entry_id": key})
	if refusedWith(err, "not_found") {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	form, err := f.rest(ctx, http.MethodPost, optionsFlowPath, field("handler", key))
	if err != nil {
		return nil, err
	}
	f.abandon(ctx, optionsFlowPath, form)
	head := haconfig.MapOf("name", found.Get("config_entry").Get("title")).With(f.kind.TypeKey(), form.Get("step_id"))
	return filledIn(form.Get("data_schema")).Over(head), nil
}

func (f flows) abandon(ctx context.Context, path string, form *Node) {
	_, _ = f.rest(context.WithoutCancel(ctx), http.MethodDelete, path+"/"+form.Get("flow_id").String(), nil) // Core drops it at its next start anyway
}

func filledIn(schema *Node) *Node {
	values := &Node{Kind: haconfig.Map}
	for _, input := range schema.List() {
		value := input.Get("description").Get("suggested_value")
		if section := input.Get("schema"); section != nil {
			if value = filledIn(section); len(value.Keys) == 0 {
				continue
			}
		}
		values = values.With(input.Get("name").String(), value)
	}
	return values
}

func inputsOf(form *Node) (names []string) {
	for _, input := range form.Get("data_schema").List() {
		names = append(names, input.Get("name").String())
	}
	return names
}

// submit answers a form. If Core asks again, the flow is ended.
func (f flows) submit(ctx context.Context, path string, form, answer *Node, want string) (*Node, error) {
	next, err := f.rest(ctx, http.MethodPost, path+"/"+form.Get("flow_id").String(), answer)
	if err == nil && next.Get("type").String() != want {
		err = fault.Invalid("Home Assistant refused: %s", fault.Shorten(string(next.Get("errors", "reason").JSON()), 400))
	}
	if err != nil {
		f.abandon(ctx, path, form)
	}
	return next, err
}

func (f flows) write(ctx context.Context, step *Step) (err error) {
	switch {
	case step.After == nil:
		_, err = f.rest(ctx, http.MethodDelete, entriesPath+step.Key, nil)
		return err
	case step.Before == nil:
		return f.create(ctx, step)
	}
	options := step.After.Without("name")
	if !tree.Same(options, step.Before.Without("name")) {
		err = f.setOptions(ctx, step.Key, options)
	}
	if err == nil && step.changes("name") {
		if _, err = f.send(ctx, "config_entries/update", field("entry_id", step.Key), haconfig.MapOf("title", step.After.Get("name"))); err == nil {
			_, err = f.rest(ctx, http.MethodPost, entriesPath+step.Key+"/reload", nil)
		}
	}
	return err
}

func (f flows) setOptions(ctx context.Context, key string, options *Node) error {
	form, err := f.rest(ctx, http.MethodPost, optionsFlowPath, field("handler", key))
	if err != nil {
		return err
	}
	options = options.Without("name", f.kind.TypeKey())
	if unknown := options.Without(inputsOf(form)...).Keys; len(unknown) > 0 {
		f.abandon(ctx, optionsFlowPath, form)
		return action.UnknownName("This helper has no field", unknown[0], inputsOf(form))
	}
	_, err = f.submit(ctx, optionsFlowPath, form, options, "create_entry")
	return err
}

func (f flows) create(ctx context.Context, step *Step) error {
	menu, err := f.rest(ctx, http.MethodPost, configFlowPath, field("handler", string(f.kind)))
	if refusedWith(err, "not_found") {
		return fault.New(fault.Unavailable, "This Home Assistant has no %s helpers.", f.kind)
	}
	if err != nil {
		return err
	}
	domain := step.After.Get(f.kind.TypeKey())
	if choices := menu.Get("menu_options").Strings(); !slices.Contains(choices, domain.String()) {
		f.abandon(ctx, configFlowPath, menu)
		return fault.Invalid("There is no %s helper for %s. There are: %s.", f.kind, fault.Quote(domain.String()), fault.List(choices))
	}
	form, err := f.submit(ctx, configFlowPath, menu, haconfig.MapOf("next_step_id", domain), "form")
	if err != nil {
		return err
	}
	created, err := f.submit(ctx, configFlowPath, form, step.After.Only(inputsOf(form)...), "create_entry")
	if err != nil {
		return err
	}
	key := created.Get("result").Get("entry_id").String()
	// Some options can only be set afterwards.
	if len(step.After.Without(append(inputsOf(form), f.kind.TypeKey())...).Keys) > 0 {
		if err := f.setOptions(ctx, key, step.After); err != nil {
			_, left := f.rest(ctx, http.MethodDelete, entriesPath+key, nil)
			return errors.Join(err, left)
		}
	}
	step.Key = key
	return nil
}
