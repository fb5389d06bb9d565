package edit

import (
	"context"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
)

// DefaultDashboard is the path of the dashboard that every home has.
const DefaultDashboard = "lovelace"

type dashboards struct{ core }

func urlPath(key string) *Node {
	if key == DefaultDashboard {
		return &Node{}
	}
	return haconfig.NewText(key)
}

func (d dashboards) read(ctx context.Context, key string) (*Node, error) {
	config, err := d.query(ctx, hass.Command{"type": "lovelace/config", "url_path": urlPath(key)})
	if refusedWith(err, "config_not_found") {
		return nil, nil
	}
	return config, err
}

func (d dashboards) write(ctx context.Context, step *Step) (err error) {
	where := haconfig.MapOf("url_path", urlPath(step.Key))
	if step.After == nil {
		_, err = d.send(ctx, "lovelace/config/delete", where)
	} else {
		_, err = d.send(ctx, "lovelace/config/save", where, haconfig.MapOf("config", step.After))
	}
	return err
}

type panels struct{ core }

// Panels lists each dashboard's url_path, title and mode. The default one may be missing.
func (e *Editor) Panels(ctx context.Context) ([]*Node, error) {
	list, err := panels{e.core}.list(ctx)
	return list.List(), err
}

func (p panels) list(ctx context.Context) (*Node, error) {
	return p.query(ctx, hass.Command{"type": "lovelace/dashboards/list"})
}

func (p panels) read(ctx context.Context, key string) (*Node, error) {
	list, err := p.list(ctx)
	if panel := row(list, "url_path", key); panel != nil {
		return panel.Without("id", "url_path", "mode"), nil
	}
	return nil, err
}

func (p panels) write(ctx context.Context, step *Step) error {
	if step.Before == nil {
		_, err := p.send(ctx, "lovelace/dashboards/create", step.After, field("url_path", step.Key), haconfig.MapOf("allow_single_word", haconfig.NewBool(true)))
		return err
	}
	list, err := p.list(ctx)
	if err != nil {
		return err
	}
	id := field("dashboard_id", row(list, "url_path", step.Key).Get("id").String())
	if step.After == nil {
		_, err = p.send(ctx, "lovelace/dashboards/delete", id)
	} else {
		_, err = p.send(ctx, "lovelace/dashboards/update", step.changed(), id)
	}
	return err
}

// energy is the Energy dashboard's settings, which only a rename edits.
type energy struct{ core }

func (e energy) read(ctx context.Context, _ string) (*Node, error) {
	settings, err := e.query(ctx, hass.Command{"type": "energy/get_prefs"})
	if refusedWith(err, "not_found", "unknown_command") {
		return nil, nil
	}
	return settings, err
}

func (e energy) write(ctx context.Context, step *Step) error {
	if step.After == nil {
		return fault.New(fault.Forbidden, "The Energy dashboard's settings cannot be deleted.")
	}
	_, err := e.send(ctx, "energy/save_prefs", step.changed())
	return err
}
