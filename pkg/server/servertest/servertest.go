// Package servertest runs a whole server in front of a simulated home, for tests of faults and scale.
package servertest

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/server"
	"hearthgate/pkg/simhome"
)

// Rig is a running server, the home behind it, and a client with all scopes.
type Rig struct {
	*mcptest.Client
	Home   *simhome.Server
	Server *server.Server
	// URL is the server's root, without /mcp.
	URL     string
	Token   string
	DataDir string
	// PagesURL is the settings pages' root.
	PagesURL string

	t testing.TB
}

// Setup changes a Rig before it serves. Either function may be nil.
type Setup struct {
	Options func(*server.Options)
	Server  func(*server.Server)
}

// Start serves the home until the test ends.
func Start(t testing.TB, home *simhome.Home, setups ...Setup) *Rig {
	t.Helper()
	core, err := home.Listen(t.Context())
	require.NoError(t, err)
	t.Cleanup(core.Close)
	endpoint, err := hass.ParseEndpoint(core.URL)
	require.NoError(t, err)

	options := server.Options{Core: hass.Options{Endpoint: endpoint, Token: core.Token}, DataDir: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
	options.Internet.Resolve = func(context.Context, string, string) ([]netip.Addr, error) {
		return nil, errors.New("tests have no internet")
	}
	options.Probes.Dial = func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("tests have no network")
	}
	options.Internet.Dial = func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("tests have no internet")
	}
	options.SolarEdgeURL = "http://127.0.0.1:1"
	options.RateLimit = new(0) // tests poll
	for _, setup := range setups {
		if setup.Options != nil {
			setup.Options(&options)
		}
	}
	s, err := server.New(t.Context(), options)
	require.NoError(t, err)
	require.NoError(t, s.Guard.Change(t.Context(), func(rules *guard.Rules) error {
		rules.WaitSeconds = new(0) // nobody is there to approve
		return nil
	}))
	for _, setup := range setups {
		if setup.Server != nil {
			setup.Server(s)
		}
	}

	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	pages, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	served := make(chan error)
	go func() { served <- s.Serve(ctx, listener, pages) }()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-served)
		assert.NoError(t, s.Close())
	})

	rig := &Rig{DataDir: options.DataDir, Home: core, Server: s, URL: "http://" + listener.Addr().String(), PagesURL: "http://" + pages.Addr().String(), t: t}
	rig.Token = rig.NewToken(grant.Compact, grant.Read, grant.Write)
	rig.Client = mcptest.Connect(t, rig.URL, rig.Token)
	return rig
}

// NewToken issues a token.
func (r *Rig) NewToken(listing grant.Listing, scopes ...grant.Scope) string {
	r.t.Helper()
	token, err := r.Server.Tokens.Create(r.t.Context(), grant.Grant{Name: "test", Scopes: scopes, Listing: listing})
	require.NoError(r.t, err)
	return token
}

// Limited connects a client with all scopes and some limits, and returns its grant's id.
func (r *Rig) Limited(limits grant.Limits) (client *mcptest.Client, id string) {
	r.t.Helper()
	token, err := r.Server.Tokens.Create(r.t.Context(), grant.Grant{Name: "limited", Scopes: []grant.Scope{grant.Read, grant.Write}, Listing: grant.Full, Limits: limits})
	require.NoError(r.t, err)
	g, err := r.Server.Tokens.Verify(r.t.Context(), token)
	require.NoError(r.t, err)
	return mcptest.Connect(r.t, r.URL, token), g.ID
}

// Rule changes the owner's rules.
func (r *Rig) Rule(change func(*guard.Rules)) {
	r.t.Helper()
	require.NoError(r.t, r.Server.Guard.Change(r.t.Context(), func(rules *guard.Rules) error {
		change(rules)
		return nil
	}))
}

// As connects another client.
func (r *Rig) As(listing grant.Listing, scopes ...grant.Scope) *mcptest.Client {
	r.t.Helper()
	return mcptest.Connect(r.t, r.URL, r.NewToken(listing, scopes...))
}
