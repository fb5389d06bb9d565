// Package hass speaks Home Assistant Core's WebSocket and REST protocols,
// directly or through the Supervisor's proxy.
//
// A Conn is one authenticated socket. A Client keeps one open for as long as it
// runs. Nothing is ever sent twice: when a socket closes under a write, the
// caller learns that the outcome is unknown and decides for itself.
package hass

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// Endpoint is where Core answers.
type Endpoint struct{ base url.URL }

// ParseEndpoint reads Core's address as people type it: with or without a
// scheme, a trailing slash, or the /api or /api/websocket that guides show.
func ParseEndpoint(address string) (Endpoint, error) {
	address = strings.TrimSpace(address)
	if address == "" {
		return Endpoint{}, errors.New("the address is empty")
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil {
		// url's own error repeats the address, which may hold a password.
		return Endpoint{}, fmt.Errorf("not a URL: %w", errors.Unwrap(err))
	}
	scheme, known := map[string]string{"http": "http", "ws": "http", "https": "https", "wss": "https"}[parsed.Scheme]
	switch {
	case !known:
		return Endpoint{}, fmt.Errorf("the scheme must be http or https, not %q", parsed.Scheme)
	case parsed.Hostname() == "":
		return Endpoint{}, errors.New("the address has no host")
	case parsed.User != nil:
		return Endpoint{}, errors.New("the address must not hold a user name or password")
	}
	path := strings.TrimRight(parsed.Path, "/")
	for _, suffix := range []string{"/websocket", "/api"} {
		if strings.HasSuffix(strings.ToLower(path), suffix) {
			path = path[:len(path)-len(suffix)]
		}
	}
	return Endpoint{url.URL{Scheme: scheme, Host: strings.ToLower(parsed.Host), Path: path}}, nil
}

func (e Endpoint) String() string { return e.base.String() }

// IsProxied reports whether it is the Supervisor's proxy.
func (e Endpoint) IsProxied() bool { return strings.HasSuffix(e.base.Path, "/core") }

// SocketURL is the WebSocket's address. The Supervisor's proxy has no /api in it.
func (e Endpoint) SocketURL() string {
	if e.IsProxied() {
		return e.String() + "/websocket"
	}
	return e.String() + "/api/websocket"
}
