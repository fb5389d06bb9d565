package channel

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
)

// round is one pass at making the running build the one that the options call for.
type round struct {
	*Installer
	policy Policy
	asked  bool // the owner pressed Install

	latest    Manifest // zero unless the feed answered
	checkErr  error
	checkedAt time.Time
	warnings  []control.Notice
	switched  bool
}

func (r *round) reconcile(ctx context.Context) error {
	if r.policy.Override != "" {
		if err := r.followOverride(ctx); r.policy.Override != "" {
			r.check(ctx)
			return err
		}
	}
	r.Shelf.Note(func(state *State) { state.Override = "" })
	r.check(ctx)

	state := r.Shelf.State()
	var err error
	if state.Channel != "" && state.Channel != r.policy.Channel || state.Current != nil && state.Current.Channel != r.policy.Channel {
		err = r.switchChannel(ctx)
	} else {
		r.Shelf.Note(func(state *State) { state.Channel = r.policy.Channel })
		err = r.followChannel(ctx)
	}
	if state = r.Shelf.State(); err == nil && state.Rejects(r.offered()) {
		r.warnings = append(r.warnings, catalogue.Notice("install.rejected", r.offered()))
	}
	// A feed that is merely out of reach is no failure, unless the owner is waiting for it.
	if err == nil && r.checkErr != nil && (r.asked || errors.Is(r.checkErr, errUntrusted)) {
		return catalogue.Notice("check.failed", r.checkErr.Error())
	}
	return err
}

// check reads the channel's manifest. One older than the last is refused, or
// whoever can answer for the feed could replay a release with a known fault.
func (r *round) check(ctx context.Context) {
	if r.policy.Feed == "" {
		return
	}
	m, err := r.policy.named(ctx, r.Client, r.policy.Channel)
	id := fmt.Sprintf("%s %x", r.policy.Channel, sha256.Sum256([]byte(r.policy.Feed+" "+r.policy.Key)))
	if newest := r.Shelf.State().FeedDates[id]; err == nil && m.Date.Before(newest) {
		err = fmt.Errorf("%w: the feed went back from %s to %s", errUntrusted, newest.Format(time.RFC3339), m.Date.Format(time.RFC3339))
	}
	if r.checkErr = err; err != nil {
		r.warnings = append(r.warnings, catalogue.Notice("check.failed", err.Error()))
		return
	}
	r.Shelf.Note(func(state *State) { state.FeedDates[id] = m.Date })
	r.latest, r.checkedAt = m, time.Now()
	if held := m.Held(r.policy.Core); held != nil {
		r.warnings = append(r.warnings, control.NoticeOf(held))
	}
}

// offered is the latest version, if Install may install it.
func (r *round) offered() string {
	if r.policy.Override != "" || r.latest.Version == "" || r.latest.Held(r.policy.Core) != nil {
		return ""
	}
	return r.latest.Version
}

// newest is the newer of the channel's latest and the bundled build, of those that may be tried.
func (r *round) newest() Build {
	state := r.Shelf.State()
	bundled := r.Shelf.Bundled
	if version := r.offered(); version != "" && (r.asked || !state.Rejects(version)) &&
		(compare(version, bundled.Version) > 0 || state.Rejects(bundled.Version) && version != bundled.Version) {
		return Build{Manifest: r.latest}
	}
	return bundled
}

func (r *round) followChannel(ctx context.Context) error {
	state, running, target := r.Shelf.State(), r.Runner.Running(), r.newest()
	newer := compare(target.Version, running.Version) > 0
	switch {
	case newer && r.asked:
		return r.install(ctx, target)
	case newer && r.policy.AutoUpdate && !state.Rejects(target.Version):
		if !r.waitWhileBusy(ctx) {
			return nil
		}
		return r.install(ctx, target)
	case r.asked && r.latest.Version != "" && r.offered() == "":
		return r.latest.Held(r.policy.Core)
	case !r.policy.AutoUpdate && state.Current != nil && !state.Current.Is(running) && !state.Rejects(state.Current.Version) &&
		state.Current.Held(r.policy.Core) == nil:
		// The pinned build was lost, as in a restore, or was held until now.
		return r.reinstall(ctx, *state.Current)
	}
	return nil
}

func (r *round) reinstall(ctx context.Context, b Build) error {
	if intact(r.Shelf.locate(b)) {
		return r.install(ctx, b)
	}
	m, err := r.policy.named(ctx, r.Client, "v"+b.Version)
	if err != nil {
		return catalogue.Notice("install.failed", b.Version, err.Error())
	}
	return r.install(ctx, Build{Manifest: m})
}

// waitWhileBusy gives up when the owner asks for something, as the options may have changed.
func (r *round) waitWhileBusy(ctx context.Context) bool {
	for r.Runner.Busy(ctx) {
		select {
		case <-time.After(busyPoll):
		case <-ctx.Done():
			return false
		}
		r.mu.Lock()
		interrupted := r.pending != ""
		r.mu.Unlock()
		if interrupted {
			return false
		}
	}
	return true
}

// switchChannel leaves the other channel's build whatever happens, for the bundled one if need be.
func (r *round) switchChannel(ctx context.Context) error {
	err := r.install(ctx, r.newest())
	if running := r.Runner.Running(); err != nil && !running.IsBundled() && running.Channel != r.policy.Channel {
		err = cmp.Or(r.install(ctx, r.Shelf.Bundled), err)
	}
	running := r.Runner.Running()
	r.Shelf.Note(func(state *State) {
		for _, slot := range []**Build{&state.Current, &state.Previous} {
			if b := *slot; b != nil && b.Channel != r.policy.Channel && !b.Is(running) {
				*slot = nil
			}
		}
		// Until the new channel has been heard from, the next check tries again.
		if _, unready := errors.AsType[startError](err); r.checkErr == nil && (err == nil || unready) {
			state.Channel = r.policy.Channel
		}
	})
	return err
}

// followOverride clears r.policy.Override if it turns out to be too old.
func (r *round) followOverride(ctx context.Context) error {
	override, state := r.policy.Override, r.Shelf.State()
	target := r.Shelf.Bundled
	switch running := r.Runner.Running(); {
	case running.Version == override || running.Override == override:
		target = running
	case override != target.Version:
		var m Manifest
		var err error
		if r.policy.overrideIsURL() {
			m, err = r.policy.at(ctx, r.Client, override)
		} else {
			m, err = r.policy.named(ctx, r.Client, "v"+override)
		}
		if err != nil {
			return catalogue.Notice("override.failed", err.Error())
		}
		if compare(m.Version, MinServer) < 0 {
			r.policy.Override, r.warnings = "", append(r.warnings, catalogue.Notice("override.too_old", m.Version, MinServer))
			return nil
		}
		target = Build{Manifest: m, Override: override}
	}
	if state.Override == override && state.Rejects(target.Version) {
		r.warnings = append(r.warnings, catalogue.Notice("override.rejected", target.Version))
		return nil
	}
	r.Shelf.Note(func(state *State) {
		state.Override = override
		state.Pardon(target.Version)
	})
	return r.install(ctx, target)
}

func (r *round) rollBack(ctx context.Context) error {
	running := r.Runner.Running()
	lineup, _ := r.Shelf.Lineup(r.policy)
	target, found := r.fallback(lineup, running)
	if !found {
		return nil
	}
	if err := r.install(ctx, target); err != nil {
		return err
	}
	return r.Shelf.Update(func(state *State) {
		state.Reject(running.Version)
		state.Adopt(target)
	})
}

// install verifies, then switches.
func (r *round) install(ctx context.Context, b Build) (err error) {
	if b.Is(r.Runner.Running()) {
		if b.Override != "" {
			r.Shelf.Note(func(state *State) { state.Adopt(b) })
		}
		return nil
	}
	r.update(func(status *control.Updates) { status.Installing, status.Percent = b.Version, 0 })
	if !b.IsBundled() {
		if err := b.Held(r.policy.Core); err != nil {
			return err
		}
		b, err = r.Shelf.fetch(ctx, r.Client, b, func(percent int) { r.update(func(status *control.Updates) { status.Percent = percent }) })
	}
	before := r.Shelf.State()
	pardon := func(state *State) { state.Rejected = before.Rejected }
	if err == nil {
		// It is rejected in advance, so a build that takes the manager down with it is not tried again.
		err = r.Shelf.Update(func(state *State) { state.Reject(b.Version) })
	}
	if err != nil {
		r.Shelf.Note(pardon)
		return catalogue.Notice("install.failed", b.Version, err.Error())
	}

	r.Log.Info("Switching the server.", "version", b.Version)
	if err := r.Runner.Try(ctx, b); err != nil {
		if ctx.Err() != nil { // an ordinary stop is no verdict on the build
			r.Shelf.Note(pardon)
		}
		return startError{err}
	}
	r.switched = true
	return nil
}
