//go:build e2e

package e2e

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/e2e/plain"
	"hearthgate/e2e/realhome"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/store"
)

var (
	stressTime = flag.Duration("stress", 0, "how long the stress lasts; it always has each fault twice")
	stressSeed = flag.Uint64("seed", 1, "the seed of the stress")
)

const (
	stressClients  = 50
	stressEntities = 1000
	stressChanges  = 500 // a second
)

// stress is a busy home, a server, and the faults that they meet.
type stress struct {
	t            *testing.T
	random       *rand.Rand
	home         *realhome.Home
	wire         *wire
	dir          string
	server       *hearthgate
	wasRestarted bool
	// killings is odd while the server is down. Holding calm pauses the clients.
	killings atomic.Int64
	calm     sync.RWMutex
	// quietFrom is when, in milliseconds, Core's meters will have got over the last fault.
	quietFrom atomic.Int64
	// granted has whether each token that was made should still work.
	granted map[string]bool

	counting sync.Mutex
	counts   map[string]int
}

func (s *stress) count(what string) {
	s.counting.Lock()
	defer s.counting.Unlock()
	s.counts[what]++
}

func TestStress(t *testing.T) {
	s := &stress{t: t, random: rand.New(rand.NewPCG(*stressSeed, 0)), dir: t.TempDir(), granted: map[string]bool{}, counts: map[string]int{}} //nolint:gosec // it must repeat
	var err error
	s.home, err = realhome.CreateCrowded(t.Context(), t.TempDir(), stressEntities)
	require.NoError(t, err)
	t.Cleanup(s.home.Stop)
	s.wire = newWire(t, s.home.URL)
	s.startServer("127.0.0.1:0")
	s.churn(stressChanges)
	s.quietFrom.Store(time.Now().UnixMilli() + 1500)

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	clients := make([]*stressClient, stressClients)
	for i := range clients {
		name := fmt.Sprint("client ", i)
		token, err := s.server.newToken(ctx, name, false, grant.Compact)
		require.NoError(t, err)
		clients[i] = &stressClient{
			stress: s, name: name, dial: fmt.Sprint("number.dial_", i), mcp: plain.New(s.server.url, token),
			random: rand.New(rand.NewPCG(*stressSeed, s.random.Uint64())), reached: map[string]int64{}, //nolint:gosec // it must repeat
		}
		running.Go(func() { clients[i].run(ctx) })
	}

	// A kill would hide a leak, so the second part has none.
	lasting := []func(){s.restartCore, s.stallCore, s.cutWire}
	s.suffer(*stressTime*2/5, append(lasting, s.killServer))
	heapBefore, goroutinesBefore := s.weigh()
	dawdled := s.dawdle()
	s.suffer(*stressTime*3/5, lasting)
	dawdled()
	heap, goroutines := s.weigh()
	stop()
	running.Wait()
	t.Logf("%v; the heap went from %.1f to %.1f MiB, and the goroutines from %d to %d", s.counts, heapBefore, heap, goroutinesBefore, goroutines)
	assert.LessOrEqual(t, heap, heapBefore*1.25+2)
	assert.LessOrEqual(t, goroutines, goroutinesBefore+5)
	assert.Greater(t, s.counts["current"], 1000)
	assert.Positive(t, s.counts["stale"])

	s.churn(0)
	s.checkMirror()
	s.checkReadsAreFree()
	s.killServer()
	s.checkWrites(clients)
	for token, works := range s.granted {
		assert.Equal(t, works, plain.New(s.server.url, token).Initialize(t.Context()) == nil)
	}
}

// suffer has rounds of the faults, each in an order of its own.
func (s *stress) suffer(length time.Duration, faults []func()) {
	for end, isFirst := time.Now().Add(length), true; isFirst || time.Now().Before(end) && !s.t.Failed(); isFirst = false {
		for _, i := range s.random.Perm(len(faults)) {
			time.Sleep(time.Duration(1000+s.random.IntN(2000))*time.Millisecond + *stressTime/100)
			s.changeGrants()
			s.quietFrom.Store(math.MaxInt64)
			faults[i]()
			s.quietFrom.Store(time.Now().UnixMilli() + 1500)
		}
	}
}

func (s *stress) startServer(address string) {
	server, err := startHearthgate(s.t.Context(), s.dir, s.wire.url, s.home.Token, "--listen", address, "--log-level", "info")
	require.NoError(s.t, err)
	s.t.Cleanup(server.stop)
	s.server = server
}

// churn gives the rate that Core has kept up since it was last set.
func (s *stress) churn(rate int) float64 {
	var answer struct {
		Response struct{ Rate float64 } `json:"service_response"`
	}
	require.NoError(s.t, s.home.Post(s.t.Context(), "/api/services/crowd/churn?return_response", object{"rate": rate}, &answer))
	return answer.Response.Rate
}

// weigh gives the least of some readings, with Core back and the clients paused.
func (s *stress) weigh() (heap float64, goroutines int64) {
	client := s.server.connectAs(s.t, s.server.token)
	waitUntilFresh(s.t, client)
	s.churn(stressChanges)
	time.Sleep(3 * time.Second) // for each client to have its connection
	rate := s.churn(stressChanges)
	s.t.Logf("Core changes %.0f states a second", rate)
	require.Positive(s.t, rate)
	s.calm.Lock()
	defer s.calm.Unlock()
	heap, goroutines = 1e9, 1e9
	for range 10 {
		time.Sleep(300 * time.Millisecond)
		health := client.OK("get_host_runtime_health", `{}`)
		heap, goroutines = min(heap, health.Get("hearthgate_heap_mib").Num), min(goroutines, health.Get("hearthgate_goroutines").Int())
	}
	require.Positive(s.t, heap)
	return heap, goroutines
}

func (s *stress) checkMirror() {
	var states []struct {
		ID         string `json:"entity_id"`
		State      string
		Attributes object
	}
	require.NoError(s.t, s.home.Get(s.t.Context(), "/api/states", &states))
	want, client := map[string]string{}, s.server.connectAs(s.t, s.server.token)
	for _, state := range states {
		want[state.ID] = state.State
	}
	require.EventuallyWithT(s.t, func(c *assert.CollectT) {
		got := map[string]string{}
		for page, isFirst := (gjson.Result{}), true; isFirst || page.Get("next").Exists(); isFirst = false {
			page = client.OK("list_entities", fmt.Sprintf(`{"limit":200,"cursor":%q}`, page.Get("next").Str))
			for _, entity := range page.Get("entities").Array() {
				got[entity.Get("entity_id").Str] = entity.Get("state").Str
			}
		}
		assert.Equal(c, want, got)
	}, 10*time.Second, 500*time.Millisecond)
	for _, state := range states {
		if strings.HasPrefix(state.ID, "sensor.meter_") || strings.HasPrefix(state.ID, "number.") {
			assert.Equal(s.t, state.Attributes, client.OK("get_state", `{"entity_id":"`+state.ID+`","attributes":["all"]}`).Get("attributes").Value())
		}
	}
}

func (s *stress) checkReadsAreFree() {
	client, before := s.server.connectAs(s.t, s.server.token), s.wire.sent.Load()
	for range 300 {
		client.OK("get_state", `{"entity_id":"light.lamp_7"}`)
		client.OK("search_entities", `{"query":"aquarium"}`)
		client.OK("get_home_overview", `{}`)
	}
	sent := s.wire.sent.Load() - before
	s.t.Logf("Core was sent %d bytes during 900 reads", sent)
	assert.Less(s.t, sent, int64(900), "only a ping or a periodic check, and no byte for each read")
}

func (s *stress) checkWrites(clients []*stressClient) {
	log, err := os.ReadFile(filepath.Join(s.home.Dir, "dials.log"))
	require.NoError(s.t, err)
	arrivals := map[string]int{}
	for line := range strings.Lines(string(log)) {
		arrivals[line]++
	}
	db, err := store.Open(s.t.Context(), s.server.data)
	require.NoError(s.t, err)
	defer db.Close()
	outcomes := map[string]int{}
	for _, c := range clients {
		for i, write := range c.writes {
			line := fmt.Sprintln(c.dial, i+1)
			allowed, isCertain := map[string][]int{"completed": {1}, "accepted": {1}, "unavailable": {0}}[write.outcome]
			if !isCertain {
				allowed = []int{0, 1}
			}
			assert.Contains(s.t, allowed, arrivals[line], "%s was %s", line, write.outcome)
			if outcomes[write.outcome]++; arrivals[line] > 0 {
				var journalled int
				require.NoError(s.t, db.QueryRowContext(s.t.Context(), `SELECT count(*) FROM journal WHERE kind = 'write' AND client = ? AND at_ms BETWEEN ? AND ? AND outcome IN ('sent', 'ok', ?)`,
					c.name, write.from.UnixMilli(), write.to.UnixMilli(), write.outcome).Scan(&journalled))
				assert.Positive(s.t, journalled, "%s is in the journal", line)
			}
		}
	}
	s.t.Logf("writes: %v", outcomes)
	assert.Greater(s.t, outcomes["completed"], stressClients)
}
