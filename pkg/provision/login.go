package provision

import (
	"context"
	"errors"
	"net/url"

	"hearthgate/pkg/hass"
)

// login goes through Core's own flow. A client id at Core's own origin keeps it from fetching anything.
func login(ctx context.Context, endpoint hass.Endpoint, name, password string) (*hass.Session, error) {
	core, err := hass.NewLogin(endpoint.String(), "")
	client := endpoint.String() + "/"
	var flow struct {
		ID   string `json:"flow_id"`
		Code string `json:"result"`
	}
	if err == nil {
		err = core.Post(ctx, "/login_flow", map[string]any{"client_id": client, "redirect_uri": client, "handler": []any{"homeassistant", nil}}, &flow)
	}
	if err == nil {
		err = core.Post(ctx, "/login_flow/"+flow.ID, map[string]any{"client_id": client, "username": name, "password": password}, &flow)
	}
	if err == nil && flow.Code == "" {
		err = errors.New("the password was not accepted")
	}
	if err != nil {
		return nil, err
	}
	return core.Redeem(ctx, url.Values{"code": {flow.Code}, "client_id": {client}})
}
