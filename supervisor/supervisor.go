// Package supervisor calls the Supervisor's API, within what the role "default" allows.
package supervisor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

// Client calls one Supervisor.
type Client struct {
	base, token string
	http        *http.Client
}

// NewClient makes a client for an address such as http://supervisor.
func NewClient(address, token string) *Client {
	return &Client{strings.TrimRight(address, "/"), token, &http.Client{
		Timeout:       15 * time.Second,
		Transport:     &http.Transport{IdleConnTimeout: time.Minute}, // no proxy: the token goes nowhere else
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// CoreURL is where the Supervisor proxies Home Assistant.
func (c *Client) CoreURL() string { return c.base + "/core" }

// Self is what the Supervisor knows of this add-on.
type Self struct {
	Slug     string                     `json:"slug"`
	Hostname string                     `json:"hostname"`
	Options  map[string]json.RawMessage `json:"options"`
	// Network maps our ports, such as "9584/tcp", to the host's. A disabled one is 0.
	Network map[string]int `json:"network"`
}

// Self describes this add-on.
func (c *Client) Self(ctx context.Context) (self Self, err error) {
	err = c.call(ctx, http.MethodGet, "/addons/self/info", nil, &self)
	return self, err
}

// System is the installation that the add-on runs in.
type System struct {
	// Core is Home Assistant's version. It is known even while Home Assistant is down.
	Core     string `json:"homeassistant"`
	Hostname string `json:"hostname"`
}

// System describes the installation.
func (c *Client) System(ctx context.Context) (system System, err error) {
	err = c.call(ctx, http.MethodGet, "/info", nil, &system)
	return system, err
}

// DirectURL is Core's own address in the Supervisor's network. Its port is not always 8123.
func (c *Client) DirectURL(ctx context.Context) (string, error) {
	var core struct {
		Address string `json:"ip_address"`
		Port    int    `json:"port"`
		TLS     bool   `json:"ssl"`
	}
	err := c.call(ctx, http.MethodGet, "/core/info", nil, &core)
	return map[bool]string{true: "https://", false: "http://"}[core.TLS] + net.JoinHostPort(cmp.Or(core.Address, "homeassistant"), strconv.Itoa(core.Port)), err
}

// Addresses lists the host's IPv4 addresses, those of the primary interface first.
func (c *Client) Addresses(ctx context.Context) ([]netip.Addr, error) {
	var network struct {
		Interfaces []struct {
			Primary, Connected bool
			IPv4               struct{ Address []string }
		}
	}
	if err := c.call(ctx, http.MethodGet, "/network/info", nil, &network); err != nil {
		return nil, err
	}
	var primary, others []netip.Addr
	for _, link := range network.Interfaces {
		for _, cidr := range link.IPv4.Address {
			switch prefix, err := netip.ParsePrefix(cidr); {
			case err != nil || !link.Connected:
			case link.Primary:
				primary = append(primary, prefix.Addr())
			default:
				others = append(others, prefix.Addr())
			}
		}
	}
	return append(primary, others...), nil
}

// ChangeOptions changes some options and keeps the rest, which the Supervisor would otherwise drop.
func (c *Client) ChangeOptions(ctx context.Context, changes map[string]any) error {
	self, err := c.Self(ctx)
	if err != nil {
		return err
	}
	whole := map[string]any{}
	for name, value := range self.Options {
		if string(value) != "null" {
			whole[name] = value
		}
	}
	for name, value := range changes {
		if whole[name] = value; value == nil { // the Supervisor refuses null
			delete(whole, name)
		}
	}
	return c.call(ctx, http.MethodPost, "/addons/self/options", map[string]any{"options": whole}, nil)
}

// Uninstall has the Supervisor stop and remove this add-on, with its data.
func (c *Client) Uninstall(ctx context.Context) error {
	return c.call(ctx, http.MethodPost, "/addons/self/uninstall", struct{}{}, nil)
}

func (c *Client) call(ctx context.Context, method, path string, body, out any) error {
	var payload []byte
	if body != nil {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(payload))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	var envelope struct {
		Result, Message string
		Data            json.RawMessage
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 4<<20)).Decode(&envelope) // 401 and 403 are plain text
	switch {
	case envelope.Result != "ok":
		return fmt.Errorf("the Supervisor answered %s with %s", path, strings.TrimSuffix(response.Status+": "+envelope.Message, ": "))
	case out == nil:
		return nil
	}
	return json.Unmarshal(envelope.Data, out)
}
