package irrigation

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
)

// garden is a model of the valves, of Core and of the disk. It knows nothing of the machine's phases.
type garden struct {
	t  *testing.T
	mu sync.Mutex
	// open gives when each open zone is due to close, and shown what its entity says.
	open      map[int]time.Time
	shown     map[int]bool
	ends      map[int]time.Time // by the hardware itself
	cutOff    time.Time
	stored    []byte
	random    *rand.Rand
	opened    int
	waterings []Watering

	// The faults. calmSince is when the last one that could keep a stop from its valve ended.
	coreDown, diskFull, flaky bool
	calmSince                 time.Time
	offline, jammed           Zone
}

var modelZones = []Zone{{Number: 1, Key: "1", Kind: Bare}, {Number: 2, Key: "2", Kind: Bare}, {Number: 3, Key: "3", Kind: RainMachine}, {Number: 4, Key: "4", Kind: Rachio}, {Number: 5, Key: "5", Kind: Wyze}}

func newGarden(t *testing.T, seed uint64) *garden {
	t.Helper()
	return &garden{t: t, open: map[int]time.Time{}, shown: map[int]bool{}, ends: map[int]time.Time{}, random: rand.New(rand.NewPCG(seed, 10))} //nolint:gosec // seeded
}

func (g *garden) locked(do func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	do()
}

// server is the garden as one process reaches it. Once that is killed, nothing more gets through.
type server struct {
	*garden
	dead bool
}

var errDown = fault.New(fault.Unavailable, "down")

func (s *server) reach(do func() error) (err error) {
	s.locked(func() {
		if err = errDown; !s.dead && !s.coreDown {
			err = do()
		}
	})
	return err
}

func (s *server) Ready(_ context.Context, zones []Zone) error {
	return s.reach(func() error {
		if slices.Contains(zones, s.offline) {
			return errDown
		}
		for _, z := range modelZones {
			if s.shown[z.Number] && z.Kind != Wyze {
				return fault.New(fault.Conflict, "watering")
			}
		}
		return nil
	})
}

func (s *server) Arm(_ context.Context, leg Leg) error {
	return s.reach(func() error {
		if leg.Zone.Kind == Bare {
			s.cutOff = time.Now().Add(time.Duration(leg.Seconds)*time.Second + cutOffMargin)
		}
		return nil
	})
}

func (s *server) Disarm(_ context.Context, z Zone) {
	_ = s.reach(func() error {
		if z.Kind == Bare {
			s.cutOff = time.Time{}
		}
		return nil
	})
}

func (g *garden) letThrough(leg Leg) {
	assert.Empty(g.t, g.open, "zone %d opens while another is open", leg.Zone.Number)
	length, step := time.Duration(leg.Seconds)*time.Second, leg.Zone.Kind.Traits().Step
	g.open[leg.Zone.Number] = time.Now().Add(length)
	if g.opened++; step > 0 {
		g.ends[leg.Zone.Number] = time.Now().Add(time.Duration((leg.Seconds+step-1)/step*step) * time.Second)
	} else {
		g.cutOff = time.Now().Add(length + cutOffMargin) // the two are one command
	}
}

func (s *server) Open(_ context.Context, leg Leg) error {
	return s.reach(func() error {
		if leg.Zone == s.jammed {
			return nil
		}
		luck := map[bool]int{true: s.random.IntN(8), false: 7}[s.flaky]
		switch luck {
		case 0:
			return fault.New(fault.Failed, "refused")
		case 1:
			return fault.New(fault.OutcomeUnknown, "lost")
		case 2:
			time.AfterFunc(time.Duration(s.random.IntN(50))*time.Second, func() {
				s.locked(func() {
					s.letThrough(leg)
					s.calmSince = time.Now()
				})
			})
			return fault.New(fault.OutcomeUnknown, "late")
		case 3:
			s.dead, s.calmSince = true, time.Now().Add(time.Hour)
		}
		if s.letThrough(leg); leg.Zone.Kind.Traits().Echoes {
			s.shown[leg.Zone.Number] = true
		}
		return map[int]error{4: fault.New(fault.Failed, "opened all the same")}[luck]
	})
}

func (s *server) Close(_ context.Context, z Zone) error {
	return s.reach(func() error {
		luck := map[bool]int{true: s.random.IntN(4), false: 3}[s.flaky]
		traits := z.Kind.Traits()
		switch {
		case luck == 0:
			return fault.New(fault.Failed, "refused")
		case luck == 1 && !traits.Silent && !traits.Echoes: // only a zone that reports can be caught ignoring a stop
			return nil
		case traits.Echoes:
			s.shown[z.Number] = false
		}
		delete(s.open, z.Number)
		return nil
	})
}

func (s *server) Flow(z Zone) (flow Flow) {
	_ = s.reach(func() error {
		if flow = (map[bool]Flow{true: Open, false: Shut})[s.shown[z.Number]]; z.Kind == Wyze {
			flow = Unreported
		}
		return nil
	})
	return flow
}

func (s *server) Save(_ context.Context, run Run) (err error) {
	s.locked(func() {
		if err = errors.New("full"); !s.diskFull && !s.dead {
			s.stored, err = json.Marshal(run)
		}
	})
	return err
}

func (s *server) Record(_ context.Context, w Watering) {
	s.locked(func() { s.waterings = append(s.waterings, w) })
}

func (s *server) LastHalt(Zone) string { return "" }

func (s *server) Alarm(context.Context, Zone) bool { return true }

const tick = 250 * time.Millisecond

// pass lets the hardware's own timers and the cut-off work, entities catch up, and checks each deadline.
func (g *garden) pass(length time.Duration) {
	for until := time.Now().Add(length); time.Now().Before(until); {
		time.Sleep(tick)
		synctest.Wait()
		g.locked(func() {
			now := time.Now()
			if g.coreDown || g.flaky {
				g.calmSince = later(g.calmSince, now)
			}
			fires := !g.cutOff.IsZero() && !now.Before(g.cutOff) && !g.coreDown
			for _, z := range modelZones {
				if z.Kind == Bare && fires || z.Kind != Bare && !now.Before(g.ends[z.Number]) {
					delete(g.open, z.Number)
				}
				due, isOpen := g.open[z.Number]
				g.shown[z.Number] = isOpen
				if isOpen && z.Kind == Bare {
					require.False(g.t, g.cutOff.IsZero(), "a valve is open with no cut-off")
					require.True(g.t, g.coreDown || now.Before(due.Add(cutOffMargin+tick)), "zone %d is past its cut-off", z.Number)
				}
				// With nothing in the way since before it was due, it closes on the dot.
				if isOpen && g.calmSince.Before(due.Add(-time.Minute)) {
					require.True(g.t, now.Before(due.Add(tick)), "zone %d is past its deadline", z.Number)
				}
			}
			if fires {
				g.cutOff = time.Time{}
			}
		})
	}
}

func later(a, b time.Time) time.Time { return map[bool]time.Time{true: a, false: b}[a.After(b)] }

// boot starts a process on what is stored.
func (g *garden) boot() (m *machine, kill func()) {
	s := &server{garden: g}
	var run Run
	g.locked(func() {
		if g.calmSince = time.Now(); g.stored != nil {
			require.NoError(g.t, json.Unmarshal(g.stored, &run))
		}
	})
	m = newMachine(s, run)
	ctx, cancel := context.WithCancel(g.t.Context())
	go m.Drive(ctx)
	return m, func() {
		g.locked(func() { s.dead, g.calmSince = true, time.Now().Add(time.Hour) })
		cancel()
		synctest.Wait()
	}
}

func TestUnderRandomCommandsFaultsAndRestartsOneZoneIsOpenAndNoneTooLong(t *testing.T) {
	opened := 0
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g, ctx := newGarden(t, seed), t.Context()
				random := rand.New(rand.NewPCG(seed, 11)) //nolint:gosec // seeded
				m, kill := g.boot()
				for range 120 {
					switch choice := random.IntN(20); choice {
					case 0:
						_ = m.Pause(ctx)
					case 1, 2:
						_ = m.Resume(ctx)
					case 3:
						_ = m.Skip(ctx)
					case 4:
						m.Stop(ctx)
					case 5, 6:
						kill()
						g.pass(time.Duration(random.IntN(40)) * time.Second)
						m, kill = g.boot()
					case 7, 8, 9:
						g.locked(func() {
							g.coreDown, g.diskFull, g.flaky = random.IntN(5) == 0, random.IntN(6) == 0, random.IntN(3) == 0
						})
					default:
						var legs []Leg
						for _, i := range random.Perm(len(modelZones))[:1+random.IntN(3)] {
							legs = append(legs, Leg{modelZones[i], 1 + random.IntN([]int{3, 20, 90}[random.IntN(3)])})
						}
						_ = m.Start(ctx, "test", legs)
					}
					g.pass(time.Duration(random.IntN(1<<random.IntN(7))) * tick)
				}
				kill()
				g.locked(func() { g.coreDown, g.diskFull, g.flaky = false, false, false })
				m, kill = g.boot()
				defer kill()
				m.Stop(ctx)
				g.pass(2 * doubt)
				assert.Equal(t, Idle, m.Status().Phase)
				assert.Empty(t, g.open)
				opened += g.opened
			})
		})
	}
	t.Logf("%d zones were opened", opened)
	assert.Greater(t, opened, 500)
}

func TestAPauseKeepsTheRestAndExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, ctx := newGarden(t, 0), t.Context()
		m, kill := g.boot()
		require.NoError(t, m.Start(ctx, "test", []Leg{{modelZones[4], 100}, {modelZones[0], 10}}))
		g.pass(30*time.Second + tick)
		require.NoError(t, m.Pause(ctx))
		g.pass(gap + time.Second)
		kill()
		m, kill = g.boot()
		defer kill()
		assert.Equal(t, []Leg{{modelZones[4], 70}, {modelZones[0], 10}}, m.Status().Queue)
		assert.Equal(t, []any{WasPaused, Inferred, 30*time.Second + tick}, []any{g.waterings[0].Outcome, g.waterings[0].Closed, g.waterings[0].End.Sub(g.waterings[0].Start)})
		time.Sleep(longestPause + time.Minute)
		assert.Equal(t, "pause_expired", m.Status().Ending)
		assert.True(t, fault.Is(m.Resume(ctx), fault.Conflict))
	})
}

func TestAQueueThatIsLongOverdueIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGarden(t, 0)
		m, kill := g.boot()
		require.NoError(t, m.Start(t.Context(), "test", []Leg{{modelZones[0], 60}, {modelZones[1], 60}}))
		g.pass(time.Second)
		kill()
		g.pass(lateness + 2*time.Minute)
		m, kill = g.boot()
		defer kill()
		g.pass(time.Second)
		assert.Equal(t, []any{"late", 1}, []any{m.Status().Ending, g.opened})
		assert.Equal(t, []any{time.Minute + cutOffMargin, Inferred}, []any{g.waterings[0].End.Sub(g.waterings[0].Start), g.waterings[0].Closed})
	})
}

func TestAZoneThatIsOfflineOrNeverOpensCostsTheOthersNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGarden(t, 0)
		g.jammed = modelZones[0]
		m, kill := g.boot()
		defer kill()
		g.pass(tick)
		require.NoError(t, m.Start(t.Context(), "test", []Leg{{modelZones[0], 600}, {modelZones[1], 5}, {modelZones[2], 5}}))
		g.locked(func() { g.offline = modelZones[1] })
		g.pass(doubt + readyWait + 4*gap)
		var told []string
		for _, w := range g.waterings {
			told = append(told, fmt.Sprint(w.Zone.Number, " ", w.Outcome, " ", w.HasLength()))
		}
		assert.Equal(t, []string{"1 never_opened false", "2 not_ready false", "3 completed true"}, told)
		assert.Equal(t, []any{Idle, "not_ready"}, []any{m.Status().Phase, m.Status().Ending})
	})
}

func TestWaterThatRanOnWhileCoreWasAwayIsCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGarden(t, 0)
		m, kill := g.boot()
		defer kill()
		require.NoError(t, m.Start(t.Context(), "test", []Leg{{modelZones[0], 2}}))
		g.pass(time.Second)
		g.locked(func() { g.coreDown = true })
		g.pass(20 * time.Second)
		g.locked(func() { g.coreDown = false })
		g.pass(gap)
		assert.InDelta(t, 21, g.waterings[0].End.Sub(g.waterings[0].Start).Seconds(), 1)
	})
}
