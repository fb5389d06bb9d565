package provision

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"hearthgate/pkg/hass"
)

// session is a sign-in to Home Assistant.
type session struct {
	Access  string `json:"access_token"`
	Refresh string `json:"refresh_token"`
}

// login goes through Core's own flow. A client id at Core's own origin keeps it from fetching anything.
func login(ctx context.Context, endpoint hass.Endpoint, name, password string) (s session, err error) {
	client := endpoint.String() + "/"
	var flow struct {
		ID   string `json:"flow_id"`
		Code string `json:"result"`
	}
	err = post(ctx, client+"auth/login_flow", map[string]any{"client_id": client, "redirect_uri": client, "handler": []any{"homeassistant", nil}}, &flow)
	if err == nil {
		err = post(ctx, client+"auth/login_flow/"+flow.ID, map[string]any{"client_id": client, "username": name, "password": password}, &flow)
	}
	if err == nil && flow.Code == "" {
		err = errors.New("the password was not accepted")
	}
	if err == nil {
		err = post(ctx, client+"auth/token", url.Values{"grant_type": {"authorization_code"}, "code": {flow.Code}, "client_id": {client}}, &s)
	}
	return s, err
}

func (s session) end(ctx context.Context, endpoint hass.Endpoint) error {
	return post(ctx, endpoint.String()+"/auth/revoke", url.Values{"token": {s.Refresh}}, nil)
}

// post sends url.Values as a form, and anything else as JSON.
func post(ctx context.Context, address string, body, out any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	text, contentType := string(encoded), "application/json"
	if form, isForm := body.(url.Values); isForm {
		text, contentType = form.Encode(), "application/x-www-form-urlencoded"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(text))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request) // no proxy, and no redirect
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("%s answered %s", request.URL.Path, response.Status)
	case out == nil:
		return nil
	}
	return json.NewDecoder(response.Body).Decode(out)
}
