package diagnostics

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"hearthgate/pkg/hass"
)

// Network replaces the real one, where set.
type Network struct {
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	TLS  *tls.Config
}

func (n Network) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if n.Dial != nil {
		return n.Dial(ctx, network, address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

// Route is how one of the fixed ways into the home stands. It does not say where that leads.
type Route struct {
	Name string `json:"route"`
	// Status is ok, failed or not_configured. Step is the one that failed: dns, connect, tls or answer.
	Status      string   `json:"status"`
	Step        string   `json:"failed_step,omitempty"`
	HTTPStatus  int      `json:"http_status,omitempty"`
	LatencyMS   *float64 `json:"latency_ms,omitempty"`
	TLSDaysLeft *int     `json:"tls_days_left,omitempty"`
}

const (
	probeWait = 8 * time.Second
	// probeLife keeps a client from using us to flood an address.
	probeLife = 15 * time.Second
)

// Routes tries the addresses that the owner has set, and notes in the ledger those that fail.
func (e *Engine) Routes(ctx context.Context) ([]Route, time.Time) {
	e.probing.Lock()
	defer e.probing.Unlock()
	if time.Since(e.probedAt) < probeLife {
		return e.routes, e.probedAt
	}
	settings, local, publicCore := e.Settings(), "", ""
	if len(settings.LANURLs) > 0 {
		local = settings.LANURLs[0]
	}
	v, err := e.Mirror.View(ctx)
	if err == nil {
		publicCore = v.Config().ExternalURL
	}
	routes := make([]Route, 4)
	var probes sync.WaitGroup
	probes.Go(func() { routes[0] = e.Ping(ctx) })
	probes.Go(func() { routes[1] = e.probe(ctx, "local_mcp", local, "/healthz", "version") })
	probes.Go(func() { routes[2] = e.probe(ctx, "public_mcp", settings.PublicURL, "/healthz", "version") })
	probes.Go(func() { routes[3] = e.probe(ctx, "public_core", publicCore, "/manifest.json", "start_url") })
	if probes.Wait(); err != nil {
		routes[3].Status = "unknown"
	}
	if ctx.Err() != nil { // that says nothing of the routes
		return nil, time.Now()
	}
	e.routes, e.probedAt = routes, time.Now()
	e.change(ctx, func(s *state) {
		for _, r := range routes[1:] {
			e.setCondition(ctx, s, Kind(r.Name+"_down"), r.Status == "failed", e.probedAt, r.Step+"_failed")
		}
	})
	return routes, e.probedAt
}

func since(began time.Time) *float64 { return new(float64(time.Since(began).Microseconds()/100) / 10) }

// Ping tries our own socket to Core.
func (e *Engine) Ping(ctx context.Context) Route {
	ctx, cancel := context.WithTimeout(ctx, probeWait)
	defer cancel()
	began := time.Now()
	if e.Mirror.Stale() != nil || e.Core.Query(ctx, hass.Command{"type": "ping"}, nil) != nil {
		return Route{Name: "core_socket", Status: "failed", Step: "answer"}
	}
	return Route{Name: "core_socket", Status: "ok", LatencyMS: since(began)}
}

// probe asks for a JSON object that needs no token, and that has a key. A proxy's own page has none.
func (e *Engine) probe(ctx context.Context, name, root, path, key string) Route {
	if root == "" {
		return Route{Name: name, Status: "not_configured"}
	}
	ctx, cancel := context.WithTimeout(ctx, probeWait)
	defer cancel()
	route, began := Route{Name: name, Status: "failed", Step: "connect"}, time.Now()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(root, "/")+path, nil)
	if err != nil {
		return route
	}
	// A transport alone follows no redirect.
	response, err := (&http.Transport{DialContext: e.Network.dial, TLSClientConfig: e.Network.TLS, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		route.Step = failedStep(err, request.URL.Scheme == "https")
		return route
	}
	defer response.Body.Close()
	if route.HTTPStatus, route.LatencyMS = response.StatusCode, since(began); response.TLS != nil {
		route.TLSDaysLeft = new(int(time.Until(response.TLS.PeerCertificates[0].NotAfter).Hours() / 24))
	}
	var body map[string]json.RawMessage
	if route.Step = "answer"; json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&body) == nil && body[key] != nil {
		route.Status, route.Step = "ok", ""
	}
	return route
}

func failedStep(err error, isSecure bool) string {
	failure, isOfSocket := errors.AsType[*net.OpError](err)
	switch _, isOfName := errors.AsType[*net.DNSError](err); {
	case isOfName:
		return "dns"
	case isOfSocket && failure.Op == "dial" || errors.Is(err, context.DeadlineExceeded):
		return "connect"
	case isSecure && strings.Contains(err.Error(), "tls:"):
		return "tls"
	}
	return "answer"
}
