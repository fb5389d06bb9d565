package realhome

import (
	"context"
	"net/http"
	"net/url"
	"strings"
)

// The owner's sign-in, for a person who opens the test home in a browser.
const (
	Username = "owner"
	Password = "test-home"
)

func (h *Home) onboard(ctx context.Context) error {
	if err := h.poll(ctx, func() error { return h.Get(ctx, "/api/onboarding", nil) }); err != nil {
		return err
	}
	steps := []func(context.Context) error{h.createOwner, h.WaitRunning, h.keepAddress, h.finishWizard, h.takeLongLivedToken}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (h *Home) createOwner(ctx context.Context) error {
	var created struct {
		Code string `json:"auth_code"`
	}
	owner := Object{"client_id": h.URL + "/", "name": "Owner", "username": Username, "password": Password, "language": "en"}
	if err := h.Post(ctx, "/api/onboarding/users", owner, &created); err != nil {
		return err
	}
	var err error
	h.Token, err = h.redeem(ctx, created.Code)
	return err
}

func (h *Home) redeem(ctx context.Context, code string) (string, error) {
	var granted struct {
		Token string `json:"access_token"`
	}
	form := url.Values{"grant_type": {"authorization_code"}, "code": {code}, "client_id": {h.URL + "/"}}
	err := h.request(ctx, http.MethodPost, "/auth/token", "application/x-www-form-urlencoded", []byte(form.Encode()), &granted)
	return granted.Token, err
}

// TokenOfNewUser adds a user who is no administrator, and signs them in.
func (h *Home) TokenOfNewUser(ctx context.Context, name string) (string, error) {
	var created struct{ User struct{ ID string } }
	if err := h.Command(ctx, Object{"type": "config/auth/create", "name": name, "group_ids": []string{"system-users"}}, &created); err != nil {
		return "", err
	}
	credentials := Object{"type": "config/auth_provider/homeassistant/create", "user_id": created.User.ID, "username": name, "password": Password}
	if err := h.Command(ctx, credentials, nil); err != nil {
		return "", err
	}
	var flow struct {
		ID   string `json:"flow_id"`
		Code string `json:"result"`
	}
	client := h.URL + "/"
	if err := h.Post(ctx, "/auth/login_flow", Object{"client_id": client, "redirect_uri": client, "handler": []any{"homeassistant", nil}}, &flow); err != nil {
		return "", err
	}
	if err := h.Post(ctx, "/auth/login_flow/"+flow.ID, Object{"client_id": client, "username": name, "password": Password}, &flow); err != nil {
		return "", err
	}
	return h.redeem(ctx, flow.Code)
}

func (h *Home) takeLongLivedToken(ctx context.Context) error {
	return h.Command(ctx, Object{"type": "auth/long_lived_access_token", "client_name": "tests", "lifespan": 30}, &h.Token)
}

// keepAddress confirms the http: block. Newer Cores take it as a trial, and fall
// back to all interfaces after five minutes.
func (h *Home) keepAddress(ctx context.Context) error {
	err := h.Command(ctx, Object{"type": "http/config/promote"}, nil)
	if err != nil && strings.Contains(err.Error(), "unknown_command") {
		return nil
	}
	return err
}

// finishWizard lets a browser go straight to the sign-in page.
func (h *Home) finishWizard(ctx context.Context) error {
	for _, step := range []string{"core_config", "analytics", "integration"} {
		if err := h.Post(ctx, "/api/onboarding/"+step, Object{"client_id": h.URL + "/", "redirect_uri": h.URL + "/"}, nil); err != nil {
			return err
		}
	}
	return nil
}

func (h *Home) furnish(ctx context.Context) error {
	place := Object{"type": "config/core/update", "location_name": "Test Home", "time_zone": "Europe/Paris", "unit_system": "metric"}
	if err := h.Command(ctx, place, nil); err != nil {
		return err
	}
	// Core 2026.6 has triggers such as light.turned_on only as a preview, which later ones no longer know.
	_ = h.Command(ctx, Object{"type": "labs/update", "domain": "automation", "preview_feature": "new_triggers_conditions", "enabled": true}, nil)
	// Onboarding made this one. The test home has two bedrooms, and neither is called that.
	if err := h.Command(ctx, Object{"type": "config/area_registry/delete", "area_id": "bedroom"}, nil); err != nil {
		return err
	}
	if err := h.Flow(ctx, "testhome"); err != nil {
		return err
	}
	if err := h.Flow(ctx, "switch_as_x", Object{"entity_id": "switch.gate_relay", "target_domain": "lock", "invert": false}); err != nil {
		return err
	}
	return h.Flow(ctx, "switch_as_x", Object{"entity_id": "switch.strike_relay", "target_domain": "lock", "invert": true})
}
