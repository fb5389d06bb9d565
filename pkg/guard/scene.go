package guard

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
)

// Reader reads from Core's REST API.
type Reader interface {
	IsAdmin(ctx context.Context) bool
	REST(ctx context.Context, method, path string, body, out any) error
}

// scene reads a scene's stored states only when its members make that matter,
// so a scene of lights costs no request and needs no administrator.
func (t *trace) scene(ctx context.Context, core Reader, scene *home.Entity) error {
	native := scene.State().JSON("entity_id") != "" && (!scene.Registered() || scene.Entry.Platform == "homeassistant")
	if !native {
		return t.vendorScene(scene)
	}
	worstCase := newTrace(t.view, scene).follow(scene, either)
	id := scene.State().Text("id")
	// Core counts a request that it refuses here as a failed login, towards an IP ban.
	if worstCase == nil || id == "" || !core.IsAdmin(ctx) {
		return worstCase
	}

	var stored struct {
		Entities map[string]json.RawMessage `json:"entities"`
	}
	err := core.REST(ctx, http.MethodGet, "/config/scene/config/"+url.PathEscape(id), nil, &stored)
	if hass.IsRefusal(err) {
		return worstCase // it is not in scenes.yaml
	}
	if err != nil {
		return err
	}
	for _, member := range t.view.Members(scene) {
		if err := t.follow(member, storedDirection(member, stored.Entities[member.ID])); err != nil {
			return err
		}
	}
	return nil
}

// vendorScene judges a scene whose contents are hidden by all that its integration controls.
func (t *trace) vendorScene(scene *home.Entity) error {
	for e := range t.view.Entities("lock", "cover", "alarm_control_panel", "switch") {
		if scene.Registered() && e.Entry.Platform != scene.Entry.Platform {
			continue
		}
		if err := t.follow(e, either); err != nil {
			return fault.From(err).WithHint("Its integration does not say what the scene does. The owner can activate it in Home Assistant.")
		}
	}
	return nil
}

// storedDirection reads a scene's entry for one entity: a state, a YAML boolean,
// or an object with a state and attributes.
func storedDirection(e *home.Entity, raw json.RawMessage) direction {
	var entry struct {
		State      home.Text `json:"state"`
		Position   home.Text `json:"current_position"`
		Tilt       home.Text `json:"current_tilt_position"`
		Brightness home.Text `json:"brightness"`
		Percentage home.Text `json:"percentage"`
	}
	if json.Unmarshal(raw, &entry) != nil && json.Unmarshal(raw, &entry.State) != nil {
		return either
	}
	// Core goes by a cover's position, whatever the state beside it says.
	ajar := func(position home.Text) bool { return strings.Trim(string(position), "0.") != "" }

	switch state := string(entry.State); {
	case ajar(entry.Position) || ajar(entry.Tilt):
		return either
	case state == "locked" || state == "locking" || state == "closed" || state == "closing" || state == "off" || state == "false":
		return closes
	case (state == "on" || state == "true") && entry.Brightness == "" && entry.Percentage == "":
		return opens
	case strings.HasPrefix(state, "armed_") && e.Domain == "alarm_control_panel" && e.State() != nil:
		if now := e.State().Value; now == "disarmed" || now == state || state == "armed_away" && now != "triggered" && now != "pending" {
			return closes
		}
	}
	return either
}
