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
	retryInterval = 15 * time.Minute // after a failure that may pass by itself
)

// Runner runs builds.
type Runner interface {
	// Running is the build that is up, or was last.
	Running() Build
	// Busy reports whether this is a bad moment to restart the server unasked.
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
	offer   string     // the newest version that Install could run
	pending control.Op // the next thing to do
	booked  bool       // an install or a rollback is pending or under way
	// lastWish is the channel and override of the last round. A failure is forgotten when they change.
	lastWish string
	wake     chan struct{}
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
		case status.Installing != "" || in.booked:
			err = catalogue.Notice("install.under_way")
		default:
			in.pending, in.booked, status.Working = op, true, true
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
		if in.round(ctx, op) {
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

// round does one check, and whatever follows from it. It reports whether to try again soon.
func (in *Installer) round(ctx context.Context, op control.Op) (retrySoon bool) {
	in.update(func(status *control.Updates) { status.Working = true })
	policy, err := in.Policy(ctx)
	if err != nil { // the runner reports it
		in.update(func(status *control.Updates) { in.booked, status.Working = false, false })
		return true
	}
	r := &round{Installer: in, op: op}
	r.policy, r.warnings = policy.normalised()
	if op == control.RollBack {
		err = r.rollBack(ctx)
	} else {
		err = r.reconcile(ctx)
	}
	if errors.Is(err, errPostponed) || ctx.Err() != nil {
		err = nil
	}
	if err != nil {
		in.Log.Warn("The update failed.", "cause", err)
	}
	in.Shelf.sweep()
	r.report(err)
	return r.retrySoon
}

func (r *round) report(err error) {
	lineup, passedOver := r.Shelf.Lineup(r.policy)
	best, wish := r.newest(true)[0], r.policy.Channel+" "+r.policy.Override
	r.update(func(status *control.Updates) {
		r.booked = r.booked && r.op == control.Check
		r.lineup = lineup
		status.Working, status.Installing, status.Percent = r.pending != "", "", 0
		status.Override, status.HasFeed = r.policy.Override, r.policy.Feed != ""
		status.Warnings = slices.CompactFunc(slices.Concat(passedOver, r.warnings), func(a, b control.Notice) bool { return a.Text == b.Text })
		if r.op != control.RollBack {
			r.offer, status.Latest, status.Notes, status.CheckedAt = best.Version, r.latest.Version, r.latest.Notes, r.checkedAt
		}

		failed, didNotStart := errors.AsType[startError](err)
		switch {
		case didNotStart:
			status.Failure = &control.Failure{Kind: control.StartFailure, Cause: control.NoticeOf(failed.error)}
		case err != nil:
			status.Failure = &control.Failure{Kind: control.PackageFailure, Cause: control.NoticeOf(err)}
		case r.switched, wish != r.lastWish, status.Failure != nil && status.Failure.Kind == control.PackageFailure && r.checkErr == nil:
			status.Failure = nil
		}
		r.lastWish = wish
	})
}

// Choices gives the versions that Install and Roll back would run in place of a build. Either may be "".
func (in *Installer) Choices(running Build) (install, rollBack string) {
	in.mu.Lock()
	offer, lineup, override := in.offer, in.lineup, in.status.Override
	in.mu.Unlock()
	if override != "" {
		return "", ""
	}
	if compare(offer, running.Version) > 0 {
		install = offer
	}
	earlier, _ := in.fallback(lineup, running)
	return install, earlier.Version
}

// fallback is the best build that is older than the running one and has not failed.
func (in *Installer) fallback(lineup []Build, running Build) (Build, bool) {
	state := in.Shelf.State()
	i := slices.IndexFunc(lineup, func(b Build) bool { return compare(b.Version, running.Version) < 0 && !state.Rejects(b.Manifest) })
	if i < 0 {
		return Build{}, false
	}
	return lineup[i], true
}
