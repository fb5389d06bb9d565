package irrigation

import (
	"context"
	"database/sql"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/journal"
	"hearthgate/pkg/store"
)

// Parts is what an Engine works with.
type Parts struct {
	Core    *hass.Client
	Mirror  *home.Mirror
	Configs *haconfig.Library
	Editor  *edit.Editor
	Journal *journal.Journal
	DB      *sql.DB
	Log     *slog.Logger
}

// Engine waters one home, one zone at a time.
type Engine struct {
	Parts
	*machine
	Waterings store.Records[Watering]
	Decisions store.Records[Decision]

	zones       atomic.Pointer[[]Zone]
	confirming  sync.Mutex
	storedZones store.Value[[]Zone]
	storedRun   store.Value[Run]
	replan      chan struct{}
}

const recordsKept = 400 * 24 * time.Hour

// New recovers the zones and the run. The engine then needs Run.
func New(ctx context.Context, parts Parts) (*Engine, error) {
	e := &Engine{
		Parts: parts, replan: make(chan struct{}, 1),
		Waterings:   store.Records[Watering]{DB: parts.DB, Kind: "watering", Keep: recordsKept, Most: 20_000},
		Decisions:   store.Records[Decision]{DB: parts.DB, Kind: "watering_decision", Keep: recordsKept, Most: 5000},
		storedZones: store.Value[[]Zone]{DB: parts.DB, Key: "irrigation_zones"}, storedRun: store.Value[Run]{DB: parts.DB, Key: "irrigation_run"},
	}
	zones, err := e.storedZones.Load(ctx)
	if err != nil {
		return nil, err
	}
	e.zones.Store(&zones)
	run, err := e.storedRun.Load(ctx)
	e.machine = newMachine(hardware{e}, run)
	return e, err
}

// Run drives the run and the schedules until ctx ends. A zone that is open then is left to its cut-off, or to the next start.
func (e *Engine) Run(ctx context.Context) {
	var both sync.WaitGroup
	both.Go(func() { e.Drive(ctx) })
	e.followSchedule(ctx)
	both.Wait()
}

// Busy asks that an automatic update wait.
func (e *Engine) Busy() bool {
	run := e.Status()
	return run.Phase == Running || run.Phase == Stopping && time.Since(run.Since) < lateness
}

// Zones is the confirmed zones, by number. It must not be modified.
func (e *Engine) Zones() []Zone { return *e.zones.Load() }

func (e *Engine) logFailure(err error) {
	if err != nil {
		e.Log.Error("Irrigation could not keep a record.", "cause", err)
	}
}

// Reserve tells the guard which entities are the engine's.
func (e *Engine) Reserve(entity *home.Entity) guard.Reserve {
	zones := e.Zones()
	if len(zones) > 0 && isCutOff(entity) {
		return guard.Safeguard
	}
	for _, z := range zones {
		isIt := func(other *home.Entity) bool { return other != nil && other.Key() == z.Key }
		if isIt(entity) || isIt(entity.Source) || slices.ContainsFunc(entity.Wrappers, isIt) ||
			entity.Entry.Platform == string(z.Kind) && controllerOf(entity) == z.Controller && starts(entity) {
			return guard.Zone
		}
	}
	return guard.Free
}

// ErrWatering is why zones cannot be changed just now.
var ErrWatering = fault.New(fault.Conflict, "A run is under way.")

// Confirm makes just these the zones. Those that were zones before keep their numbers.
func (e *Engine) Confirm(ctx context.Context, who string, chosen []Zone) error {
	e.confirming.Lock()
	defer e.confirming.Unlock()
	v, err := e.Mirror.Current(ctx)
	switch run := e.Status(); {
	case err != nil:
		return err
	case run.Phase != Idle && !run.IsStuck(time.Now()):
		return ErrWatering
	case len(chosen) > MaxZones:
		return fault.Invalid("There may be %d zones.", MaxZones)
	}
	zones, taken := slices.Clone(chosen), map[int]bool{}
	for i, z := range zones {
		zones[i].Number = 0
		if was := slices.IndexFunc(e.Zones(), func(old Zone) bool { return old.Key == z.Key }); was >= 0 {
			zones[i].Number = e.Zones()[was].Number
		}
		taken[zones[i].Number] = true
	}
	for i := range zones {
		for number := 1; zones[i].Number == 0; number++ {
			if !taken[number] {
				zones[i].Number, taken[number] = number, true
			}
		}
	}
	slices.SortFunc(zones, func(a, b Zone) int { return a.Number - b.Number })
	if err := e.installCutOff(ctx, v, zones, who); err != nil {
		return err
	}
	if err := e.storedZones.Save(ctx, zones); err != nil {
		return err
	}
	e.zones.Store(&zones)
	e.Forget(ctx, zones)
	return nil
}

// Halt sends a stop for each of some zones, whatever they show, and gives those for which that failed.
func (e *Engine) Halt(ctx context.Context, v *home.View, zones []Zone) (failed []Zone) {
	// Stopping the open one also stops the rest of some controllers, and shows at once.
	zones = slices.Clone(zones)
	slices.SortStableFunc(zones, func(a, b Zone) int {
		return map[bool]int{true: 1}[b.Flow(v) == Open] - map[bool]int{true: 1}[a.Flow(v) == Open]
	})
	byController := map[string][]Zone{}
	for _, z := range zones {
		if z.Kind == RainMachine && !z.IsEnabled(v) && z.Flow(v) != Open {
			continue // it refuses a stop for such a zone
		}
		if others := byController[z.Controller]; len(others) == 0 || !z.Kind.Traits().StopsAll || z.Flow(v) == Open {
			byController[z.Controller] = append(others, z)
		}
	}
	var mu sync.Mutex
	var stopping sync.WaitGroup
	for _, zones := range byController {
		stopping.Go(func() {
			for _, z := range zones { // in turn, as some controllers take one command at a time
				if (hardware{e}).Close(context.WithoutCancel(ctx), z) != nil {
					mu.Lock()
					failed = append(failed, z)
					mu.Unlock()
				}
			}
		})
	}
	stopping.Wait()
	slices.SortFunc(failed, func(a, b Zone) int { return a.Number - b.Number })
	return failed
}
