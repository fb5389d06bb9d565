package capability

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/store"
)

// Drift is one service that differs from the baseline.
type Drift struct {
	Service string `json:"service"`
	// Change is added, removed or changed. Was and Is are its fields.
	Change string    `json:"change"`
	Was    string    `json:"was,omitempty"`
	Is     string    `json:"is,omitempty"`
	Since  time.Time `json:"since"`
}

// Fields lists those that came, with a +, and those that went, with a -.
func (d Drift) Fields() string {
	was, is := strings.Fields(d.Was), strings.Fields(d.Is)
	var told []string
	for _, field := range slices.Concat(is, was) {
		if came, went := !slices.Contains(was, field), !slices.Contains(is, field); came || went {
			told = append(told, map[bool]string{true: "+", false: "-"}[came]+field)
		}
	}
	return strings.Join(told, " ")
}

// Status is how the home's services stand.
type Status struct {
	// Core is the version that the shipped baseline is from. Moved is when a release last brought another.
	Core         string    `json:"core"`
	Moved        time.Time `json:"moved,omitzero"`
	Acknowledged time.Time `json:"acknowledged,omitzero"`
	Checked      time.Time `json:"checked,omitzero"`
	Drift        []Drift   `json:"drift"`
}

// Digest names the drift that the owner is shown.
func (s Status) Digest() string {
	encoded, _ := json.Marshal(s.Drift) // it holds only texts and times
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

type state struct {
	Status
	Shipped string `json:"shipped"` // its hash
	// Accepted is what the owner has acknowledged: a service's fields, or nil for its absence.
	Accepted map[string]*string `json:"accepted"`
	// Domains is those that this home has ever had. The baseline's others are not missed.
	Domains []string `json:"domains"`
}

// Sync follows one home's services.
type Sync struct {
	mirror   *home.Mirror
	stored   store.Value[state]
	baseline Services
	moved    func(by string)
	wake     chan struct{}

	mu    sync.Mutex
	state state
}

// New must come before the mirror runs. moved is told whenever the baseline does, and by what.
func New(ctx context.Context, db *sql.DB, mirror *home.Mirror, moved func(by string)) (*Sync, error) {
	baseline, err := Shipped()
	if err != nil {
		return nil, err
	}
	s := &Sync{mirror: mirror, stored: store.Value[state]{DB: db, Key: "capability_sync"}, baseline: baseline.Services, moved: moved, wake: make(chan struct{}, 1)}
	if s.state, err = s.stored.Load(ctx); err != nil {
		return nil, err
	}
	for _, event := range []string{"service_registered", "service_removed"} {
		mirror.Listen(event, func(json.RawMessage) { s.nudge() })
	}
	if hash := fmt.Sprintf("%x", sha256.Sum256(shipped)); hash != s.state.Shipped {
		if s.state.Shipped != "" {
			s.state.Moved = time.Now()
			moved("release")
		}
		s.state.Shipped, s.state.Core = hash, baseline.Core
		_ = s.stored.Save(ctx, s.state) // the next check tries again
	}
	return s, nil
}

func (s *Sync) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

const (
	checkEvery = 5 * time.Minute
	// settle lets a reload put back what it has removed.
	settle = time.Second
)

// Run checks every five minutes, and after Core has announced a change, until ctx ends.
func (s *Sync) Run(ctx context.Context) {
	due := time.NewTicker(checkEvery)
	defer due.Stop()
	for s.nudge(); ; {
		select {
		case <-due.C:
			s.mirror.Refetch(home.PartServices) // a field can change unannounced
		case <-s.wake:
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(settle):
		case <-ctx.Done():
			return
		}
		if s.mirror.Stale() != nil {
			s.nudge()
		} else {
			_, _ = s.Check(ctx) // whoever asks learns of a failure from their own check
		}
	}
}

// Check compares now. If it cannot, it gives the last status with the error.
func (s *Sync) Check(ctx context.Context) (Status, error) {
	v, err := s.mirror.View(ctx)
	if err == nil && v.Stale != nil {
		err = v.Stale.Why
	} else if err == nil {
		err = v.Need(home.PartServices)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		return s.state.Status, err
	}
	current, before := Of(v), s.state
	domains := slices.Clone(before.Domains)
	for name := range current {
		domains = append(domains, domainOf(name))
	}
	s.state.Domains = slices.Compact(slices.Sorted(slices.Values(domains)))
	s.state.Drift, s.state.Checked = compare(s.baseline, s.state, current, time.Now()), time.Now()
	if !slices.Equal(before.Drift, s.state.Drift) || len(before.Domains) != len(s.state.Domains) {
		if err = s.stored.Save(ctx, s.state); err != nil {
			status := s.state.Status
			s.state = before
			return status, err
		}
	}
	return s.state.Status, nil
}

func compare(baseline Services, s state, current Services, now time.Time) (drift []Drift) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(baseline)), slices.Collect(maps.Keys(s.Accepted)), slices.Collect(maps.Keys(current)))))) {
		was, isExpected := baseline[name]
		is, isThere := current[name]
		if name == "backup.create" && !isThere && slices.Contains(s.Domains, "hassio") { // Core leaves it to the Supervisor
			continue
		}
		if isExpected && (isThere && is == was || !slices.Contains(s.Domains, domainOf(name))) {
			continue
		}
		if accepted, has := s.Accepted[name]; has {
			was, isExpected = *cmp.Or(accepted, new("")), accepted != nil
		}
		d := Drift{Service: name, Change: "changed", Was: was, Is: is, Since: now}
		switch {
		case isExpected == isThere && was == is:
			continue
		case !isExpected:
			d.Change = "added"
		case !isThere:
			d.Change = "removed"
		}
		if i := slices.IndexFunc(s.Drift, func(old Drift) bool { return old.Service == name && old.Change == d.Change && old.Is == is }); i >= 0 {
			d.Since = s.Drift[i].Since
		}
		drift = append(drift, d)
	}
	// What can break a tool comes first.
	slices.SortStableFunc(drift, func(a, b Drift) int { return cmp.Compare(b.Change, a.Change) })
	return drift
}

// ErrChanged refuses to acknowledge drift that the owner has not seen.
var ErrChanged = fault.New(fault.Conflict, "The services have changed again.")

// Acknowledge takes the drift of a digest into the baseline.
func (s *Sync) Acknowledge(ctx context.Context, digest string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if digest != s.state.Digest() {
		return ErrChanged
	}
	next := s.state
	next.Accepted, next.Drift, next.Acknowledged = map[string]*string{}, nil, time.Now()
	maps.Copy(next.Accepted, s.state.Accepted)
	for _, d := range s.state.Drift {
		next.Accepted[d.Service] = map[bool]*string{false: &d.Is}[d.Change == "removed"]
	}
	if err := s.stored.Save(ctx, next); err != nil {
		return err
	}
	s.state = next
	s.moved("owner")
	return nil
}
