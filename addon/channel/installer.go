package channel

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
)

const (
	checkInterval = 6 * time.Hour
	retryInterval = 15 * time.Minute // after a check that got no answer
	busyPoll      = time.Second
)

// Runner runs builds.
type Runner interface {
	// Running is the build that is up, or was last.
	Running() Build
	// Busy reports whether the server asks not to be restarted now.
	Busy(ctx context.Context) bool
	// Try replaces the running server. If the build does not get ready, the former one runs again.
	Try(ctx context.Context, b Build) error
}

// Installer checks the feed and installs builds, one at a time.
type Installer struct {
	Shelf  *Shelf
	Runner Runner
	Client *http.Client
	// Policy reads the options afresh. It fails while no build may run.
	Policy func(context.Context) (Policy, error)
	// Changed is called, with no lock held, when Status may differ.
	Changed func()
	Log     *slog.Logger

	mu      sync.Mutex
	status  control.Updates
	lineup  []Build    // as of the last round
	offer   string     // the latest version, if nothing stands in its way
	pending control.Op // the next thing to do
	asked   bool       // an install or a rollback is pending or under way
	wake    chan struct{}
}

// Status has the fields that the installer knows.
func (in *Installer) Status() control.Updates {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.status
}

func (in *Installer) update(change func(*control.Updates)) {
	in.mu.Lock()
	change(&in.status)
	in.mu.Unlock()
	in.Changed()
}

func (in *Installer) waker() chan struct{} {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.wake == nil {
		in.wake = make(chan struct{}, 1)
	}
	return in.wake
}

// Ask queues a check, an install or a rollback. A request is held only in
// memory and taken before it is acted on, so it buys one attempt, come what may.
func (in *Installer) Ask(op control.Op) (err error) {
	in.update(func(status *control.Updates) {
		switch {
		case op == control.Check:
			in.pending, status.Working = cmp.Or(in.pending, op), true
		case status.Override != "":
			err = catalogue.Notice("override.in_force")
		case status.Installing != "" || in.asked:
			err = catalogue.Notice("install.under_way")
		default:
			in.pending, in.asked, status.Working = op, true, true
		}
	})
	select {
	case in.waker() <- struct{}{}:
	default:
	}
	return err
}

// Run checks now, then every six hours and whenever it is asked, until ctx ends.
func (in *Installer) Run(ctx context.Context) {
	for op := control.Check; ; {
		pause := checkInterval
		if answered := in.round(ctx, op); !answered {
			pause = retryInterval
		}
		timer := time.NewTimer(pause)
		for op = ""; op == ""; {
			select {
			case <-in.waker():
				in.update(func(*control.Updates) { op, in.pending = in.pending, "" })
			case <-timer.C:
				op = control.Check
			case <-ctx.Done():
				return
			}
		}
		timer.Stop()
	}
}

// round does one check, and whatever follows from it. It reports whether the feed answered.
func (in *Installer) round(ctx context.Context, op control.Op) (answered bool) {
	in.update(func(status *control.Updates) { status.Working = true })
	r := &round{Installer: in, asked: op == control.Install}
	policy, err := in.Policy(ctx)
	if err != nil { // the runner reports it
		in.update(func(status *control.Updates) { in.asked, status.Working = false, false })
		return false
	}
	r.policy, r.warnings = policy.normalised()

	if op == control.RollBack {
		err = r.rollBack(ctx)
	} else {
		err = r.reconcile(ctx)
	}
	in.Shelf.sweep()
	if err != nil && ctx.Err() == nil {
		in.Log.Warn("The update failed.", "cause", err)
	}
	lineup, passedOver := in.Shelf.Lineup(r.policy)

	in.update(func(status *control.Updates) {
		in.asked = in.asked && op == control.Check
		status.Working, status.Installing, status.Percent = in.pending != "", "", 0
		status.Override, status.HasFeed = r.policy.Override, r.policy.Feed != ""
		status.Warnings = slices.CompactFunc(slices.Concat(passedOver, r.warnings), func(a, b control.Notice) bool { return a.Text == b.Text })
		in.lineup = lineup
		if op != control.RollBack {
			status.Latest, status.Notes, status.CheckedAt = r.latest.Version, r.latest.Notes, r.checkedAt
			in.offer = r.offered()
		}
		failed, isStart := errors.AsType[startError](err)
		switch {
		case isStart:
			status.Failure = &control.Failure{Kind: control.StartFailure, Cause: control.NoticeOf(failed.error)}
		case err != nil:
			status.Failure = &control.Failure{Kind: control.PackageFailure, Cause: control.NoticeOf(err)}
		case r.switched, status.Failure != nil && status.Failure.Kind == control.PackageFailure && r.checkErr == nil:
			status.Failure = nil
		}
	})
	return r.checkErr == nil && err == nil || errors.Is(err, errUntrusted)
}

// Offers reports whether Install would replace the running version.
func (in *Installer) Offers(running string) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.offer != "" && compare(in.offer, running) > 0
}

// RollbackTarget is the version that a rollback would run, or "".
func (in *Installer) RollbackTarget(running Build) string {
	in.mu.Lock()
	lineup, override := in.lineup, in.status.Override
	in.mu.Unlock()
	if override != "" {
		return ""
	}
	target, _ := in.fallback(lineup, running)
	return target.Version
}

// fallback is the best build, other than the running one, that has not failed.
func (in *Installer) fallback(lineup []Build, running Build) (Build, bool) {
	state := in.Shelf.State()
	i := slices.IndexFunc(lineup, func(b Build) bool { return b.Version != running.Version && !state.Rejects(b.Version) })
	if i < 0 {
		return Build{}, false
	}
	return lineup[i], true
}

// startError marks a build that was fetched and then did not run.
type startError struct{ error }
