package hass_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/hass"
)

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	for typed, socket := range map[string]string{
		"http://ha.local:8123":               "http://ha.local:8123/api/websocket",
		" HTTP://HA.Local:8123/ ":            "http://ha.local:8123/api/websocket",
		"ha.local:8123/API/":                 "http://ha.local:8123/api/websocket",
		"wss://ha.example.com/api/websocket": "https://ha.example.com/api/websocket",
		"http://[::1]:8123":                  "http://[::1]:8123/api/websocket",
		"https://example.com/Home":           "https://example.com/Home/api/websocket",
		"http://supervisor/core":             "http://supervisor/core/websocket",
		"http://supervisor/core/api/":        "http://supervisor/core/websocket",
		"ws://supervisor/core/websocket":     "http://supervisor/core/websocket",
		"http://core":                        "http://core/api/websocket",
	} {
		endpoint, err := hass.ParseEndpoint(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, socket, endpoint.SocketURL(), typed)
	}
}

func TestUnusableAddresses(t *testing.T) {
	for _, typed := range []string{"", "ftp://ha.local", "http://", "http://me:sesame@ha.local", "http://me:sesame@ha.local:port"} {
		_, err := hass.ParseEndpoint(typed)
		require.Error(t, err, typed)
		assert.NotContains(t, err.Error(), "sesame")
	}
}
