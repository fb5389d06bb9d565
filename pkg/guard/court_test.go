package guard_test

import (
	"context"
	"flag"
	"log/slog"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/simhome"
	"hearthgate/pkg/store"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

// court is a guard in front of a simulated home, with no server around it.
type court struct {
	*guard.Guard
	t      testing.TB
	mirror *home.Mirror
}

func newCourt(t testing.TB, sim *simhome.Home) *court {
	t.Helper()
	core, err := sim.Listen(t.Context())
	require.NoError(t, err)
	t.Cleanup(core.Close)
	endpoint, err := hass.ParseEndpoint(core.URL)
	require.NoError(t, err)
	client := hass.NewClient(hass.Options{Endpoint: endpoint, Token: core.Token})
	mirror := home.NewMirror(client, slog.New(slog.DiscardHandler))
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	var running sync.WaitGroup
	running.Go(func() { mirror.Run(ctx) })
	t.Cleanup(func() { stop(); running.Wait() })

	db, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	book, err := guard.OpenRulebook(t.Context(), db, func(*guard.Rules) {})
	require.NoError(t, err)
	mcptest.Until(t, "the home is loaded", func() bool { return mirror.Stale() == nil })
	return &court{&guard.Guard{Rulebook: book, Configs: haconfig.NewLibrary(client)}, t, mirror}
}

func (c *court) access(limits grant.Limits) *guard.Access {
	c.t.Helper()
	view, err := c.mirror.Current(c.t.Context())
	require.NoError(c.t, err)
	access, err := c.Access(view, &grant.Grant{Limits: limits})
	require.NoError(c.t, err)
	return access
}

// save gives "" if the edit is ordinary, and else what the client is told, after "ask: " or the error's code.
func (c *court) save(kind, before, after string) string {
	c.t.Helper()
	var old *haconfig.Node
	if before != "" {
		old = tree(c.t, before)
	}
	return told(c.access(grant.Limits{}).JudgeSave(c.t.Context(), kind, old, tree(c.t, after)))
}

func told(verdict guard.Verdict, err error) string {
	switch {
	case err != nil:
		return string(fault.From(err).Code) + ": " + err.Error()
	case len(verdict.Concerns) > 0:
		return "ask: " + guard.Tell(verdict.Concerns)
	}
	return ""
}

func tree(t require.TestingT, text string) *haconfig.Node {
	n, err := haconfig.Parse([]byte(text))
	require.NoError(t, err, text)
	return n
}

func automation(id, triggers, actions string) simhome.Entity {
	return simhome.Entity{ID: "automation." + id, Name: id, State: "on", Config: `{"triggers":` + triggers + `,"actions":` + actions + `}`}
}

func script(id, sequence string) simhome.Entity {
	return simhome.Entity{ID: "script." + id, Name: id, State: "off", Config: `{"sequence":` + sequence + `}`}
}

func demoWith(entities ...simhome.Entity) *simhome.Home {
	sim := simhome.New(0)
	for _, e := range entities {
		sim.Put(e)
	}
	return sim
}

const (
	unlock = `{"action":"lock.unlock","target":{"entity_id":"lock.front_door"}}`
	disarm = `{"action":"alarm_control_panel.alarm_disarm","target":{"entity_id":"alarm_control_panel.house"}}`
	lamp   = `{"action":"light.turn_on","target":{"entity_id":"light.office"}}`
)
