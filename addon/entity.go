package addon

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"hearthgate/addon/channel"
	"hearthgate/pkg/control"
	"hearthgate/pkg/fault"
)

// An add-on cannot make entities. So the update entity is a template helper,
// which reads a state that we publish, and fires an event for Install.
const (
	helperName   = "Hearthgate server"
	dataEntity   = "sensor.hearthgate_update_data"
	installEvent = "hearthgate_install"

	entriesPath = "/config/config_entries"
)

func (p *presence) showEntity(ctx context.Context, updates control.Updates) error {
	installed := p.manager.keeper.Running().Version
	attributes := map[string]any{
		"friendly_name": "Hearthgate update data", "installed": installed, "latest": installed,
		"installing": updates.Installing != "", "percent": nil, "summary": updates.Notes,
	}
	// With the two versions equal, Home Assistant offers no Install.
	if updates.Offer != "" {
		attributes["latest"] = updates.Offer
	}
	if updates.Installing != "" {
		attributes["percent"] = updates.Percent
	}
	switch {
	case updates.Override != "":
		attributes["summary"] = p.language.Text("override.in_force")
	case len(updates.Warnings) > 0:
		attributes["summary"] = p.language.Say(updates.Warnings[0])
	}
	state := map[string]any{"state": installed, "attributes": attributes}
	err := p.say("state", state, func() error { return p.manager.core.REST(ctx, http.MethodPost, "/states/"+dataEntity, state, nil) })
	if err != nil {
		return err
	}
	return p.say("helper", true, func() error { return p.ensureHelper(ctx) })
}

// helpers lists our config entries: by id if the owner renamed it, and by name if our state was lost.
func (p *presence) helpers(ctx context.Context) (ids []string, err error) {
	var entries []struct {
		ID    string `json:"entry_id"`
		Title string `json:"title"`
	}
	err = p.manager.core.REST(ctx, http.MethodGet, entriesPath+"/entry?domain=template", nil, &entries)
	known := p.shelf.State().HelperEntry
	for _, entry := range entries {
		if entry.ID == known || entry.Title == helperName {
			ids = append(ids, entry.ID)
		}
	}
	return ids, err
}

func (p *presence) ensureHelper(ctx context.Context) error {
	ids, err := p.helpers(ctx)
	if err != nil {
		return err
	}
	if len(ids) == 0 {
		id, err := p.createHelper(ctx)
		if err != nil {
			return err
		}
		ids = []string{id}
	}
	if !slices.Contains(ids, p.shelf.State().HelperEntry) {
		p.shelf.Note(func(state *channel.State) { state.HelperEntry = ids[0] })
	}
	return nil
}

func (p *presence) createHelper(ctx context.Context) (string, error) {
	reads := func(attribute, filter string) string {
		return fmt.Sprintf("{{ state_attr('%s', '%s')%s }}", dataEntity, attribute, filter)
	}
	var step struct {
		Flow   string `json:"flow_id"`
		Result struct {
			ID string `json:"entry_id"`
		} `json:"result"`
	}
	path := entriesPath + "/flow"
	for _, answer := range []map[string]any{
		{"handler": "template"},
		{"next_step_id": "update"},
		{
			"name": helperName, "title": "{{ 'Hearthgate' }}", "install": []any{map[string]any{"event": installEvent}},
			"installed_version": reads("installed", ""), "latest_version": reads("latest", ""), "release_summary": reads("summary", " or none"),
			"in_progress": reads("installing", " == true"), "update_percentage": reads("percent", ""),
		},
	} {
		if err := p.manager.core.REST(ctx, http.MethodPost, path, answer, &step); err != nil {
			return "", err
		}
		path = entriesPath + "/flow/" + step.Flow
	}
	if step.Result.ID == "" {
		return "", fault.New(fault.Failed, "Home Assistant did not create the template helper.")
	}
	return step.Result.ID, nil
}

func (p *presence) removeEntity(ctx context.Context) error {
	ids, err := p.helpers(ctx)
	if err != nil {
		return err
	}
	var paths []string
	for _, id := range ids {
		paths = append(paths, entriesPath+"/entry/"+id)
	}
	for _, path := range append(paths, "/states/"+dataEntity) {
		if err := p.manager.core.REST(ctx, http.MethodDelete, path, nil, nil); err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
	}
	return nil
}
