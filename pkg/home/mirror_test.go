package home_test

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/simhome"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "20")
	os.Exit(m.Run())
}

type rig struct {
	*simhome.Server
	mirror *home.Mirror
	client *hass.Client
}

func start(t *testing.T, sim *simhome.Home) rig {
	t.Helper()
	core, err := sim.Listen(t.Context())
	require.NoError(t, err)
	t.Cleanup(core.Close)
	endpoint, err := hass.ParseEndpoint(core.URL)
	require.NoError(t, err)
	client := hass.NewClient(hass.Options{Endpoint: endpoint, Token: core.Token})
	mirror := home.NewMirror(client, slog.New(slog.DiscardHandler))
	done := make(chan struct{})
	go func() {
		defer close(done)
		mirror.Run(t.Context())
	}()
	t.Cleanup(func() { <-done })
	return rig{core, mirror, client}
}

// settled returns a view that shows all that the home has done so far.
func (r rig) settled(ctx context.Context, t require.TestingT) *home.View {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); {
		// An answer comes after every event that was sent before it.
		if _, err := r.mirror.Current(ctx); err == nil && r.client.Write(ctx, hass.Command{"type": "ping"}, nil) == nil {
			if view, err := r.mirror.Current(ctx); err == nil {
				return view
			}
		}
	}
	require.Fail(t, "the mirror never settled")
	return nil
}

func TestTheMirrorEqualsTheHomeAfterAnyChangesAndDrops(t *testing.T) {
	r := start(t, simhome.New(0))
	exists := map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		for range rapid.IntRange(1, 30).Draw(t, "steps") {
			id := "valve.v" + rapid.StringMatching(`[a-d]`).Draw(t, "id")
			word := rapid.StringMatching(`[x-z]{1,2}`).Draw(t, "word")
			switch step := rapid.IntRange(0, 40).Draw(t, "step"); {
			case step == 20:
				r.Drop()
			case !exists[id] || step < 8:
				r.Put(simhome.Entity{ID: id, Name: word, State: "new", Area: rapid.SampledFrom([]string{"", "hall", "office"}).Draw(t, "area"), Aliases: []any{nil, word}})
				exists[id] = true
			case step < 14:
				r.Remove(id)
				delete(exists, id)
			default:
				key := rapid.SampledFrom([]string{"a", "b", "friendly_name"}).Draw(t, "key")
				r.Set(id, word, simhome.Object{key: rapid.SampledFrom([]any{nil, word}).Draw(t, "value")})
			}
		}

		view := r.settled(t.Context(), t)
		require.Len(t, view.Select(home.Filter{Domains: []string{"valve"}, Stateless: true}), len(exists))
		for id := range exists {
			want, got := r.Get(id), view.Entity(id)
			attributes := simhome.Object{}
			for key := range got.State().Attributes() {
				attributes[key] = got.State().Text(key)
			}
			require.Equal(t, []any{want.State, want.Attributes, want.Area}, []any{got.State().Value, attributes, got.Entry.AreaID})
			require.Equal(t, []string{want.Name}, got.Entry.Aliases)
			if name, named := want.Attributes["friendly_name"]; named {
				require.Equal(t, name, got.Name)
			}
		}
	})
}

func TestOddValuesDoNotSpoilARegistry(t *testing.T) {
	sim := simhome.New(0)
	sim.Register("device", simhome.Object{"id": "odd", "name": 7, "model": 1200, "sw_version": []int{1, 2}, "manufacturer": nil, "area_id": "hall"})
	sim.Put(simhome.Entity{ID: "sensor.odd", Name: "Odd", Device: "odd", State: "1", Attributes: simhome.Object{"big": uint64(1<<63 + 1), "device_class": 5}})
	e := start(t, sim).settled(t.Context(), t).Entity("sensor.odd")
	assert.Equal(t, []any{"7", home.Text("1200"), "Hall"}, []any{e.Device.Name(), e.Device.Model, e.Area.Name})
	assert.Equal(t, "9223372036854775809", e.State().JSON("big"))
}

func TestResolvingNeverGuesses(t *testing.T) {
	sim := simhome.New(0)
	sim.Put(simhome.Entity{ID: "switch.desk_lamp", Name: "Desk Lamp", State: "on"})
	sim.Put(simhome.Entity{ID: "light.bar", Name: "Bär", State: "on"})
	sim.Put(simhome.Entity{ID: "light.impostor", Name: "light.hall", State: "on"})
	view := start(t, sim).settled(t.Context(), t)

	for ref, id := range map[string]string{
		" Light.Hall ": "light.hall", "light . hall": "light.hall", "light.hall": "light.hall",
		"READING  LIGHT": "light.floor_lamp", "desk lamp": "light.office", "BÄR": "light.bar",
	} {
		e, err := view.Resolve(ref, "light")
		require.NoError(t, err, ref)
		assert.Equal(t, id, e.ID)
	}
	for ref, code := range map[string]fault.Code{"Desk Lamp": fault.InvalidArgument, "Bar": fault.NotFound, "Floor": fault.NotFound, "hall": fault.NotFound, "": fault.NotFound} {
		_, err := view.Resolve(ref)
		assert.True(t, fault.Is(err, code), "%s: %v", ref, err)
	}
}

func TestALabelReachesThroughDevicesAndAreas(t *testing.T) {
	sim := simhome.New(0)
	sim.Register("area", simhome.Object{"area_id": "shed", "name": "Shed", "labels": []string{"night"}})
	sim.Register("device", simhome.Object{"id": "strip", "name": "Strip", "labels": []string{"night"}})
	sim.Register("device", simhome.Object{"id": "socket", "name": "Socket", "parent_device_id": "strip"})
	for i, e := range []simhome.Entity{{Area: "shed"}, {Device: "strip"}, {Device: "socket"}, {}} {
		e.ID, e.State = fmt.Sprintf("switch.s%d", i), "on"
		sim.Put(e)
	}
	view := start(t, sim).settled(t.Context(), t)
	filter, err := view.FilterFor(home.Places{Label: "Night"})
	require.NoError(t, err)
	var ids []string
	for e := range slices.Values(view.Select(filter)) {
		ids = append(ids, e.ID)
	}
	assert.Equal(t, []string{"light.hall", "switch.s0", "switch.s1", "switch.s2"}, ids)
}
