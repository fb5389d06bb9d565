package channel

import (
	"context"
	"errors"
	"runtime"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
)

const busyPoll = time.Second

// errPostponed ends a round that was waiting, so that the next can act on newer wishes.
var errPostponed = errors.New("postponed")

// startError marks a build that was fetched and then did not run.
type startError struct{ error }

// install verifies, then switches.
func (r *round) install(ctx context.Context, b Build) error {
	if b.Is(r.Runner.Running()) {
		if b.Override != "" {
			r.Shelf.Note(func(state *State) { state.Adopt(b) })
		}
		return nil
	}
	if !b.IsBundled() {
		if err := b.Held(r.policy.Core); err != nil {
			return err
		}
	}
	notInstalled := func(cause string) control.Notice { return catalogue.Notice("install.failed", b.Version, cause) }
	r.update(func(status *control.Updates) { status.Installing, status.Percent = b.Version, 0 })
	fetched, err := r.obtain(ctx, b)
	if err != nil {
		return r.failure(err, notInstalled)
	}
	if r.op == control.Check && !r.waitWhileBusy(ctx) {
		return errPostponed
	}

	// It is rejected in advance, so a build that takes the manager down with it is not tried again.
	before := r.Shelf.State()
	restore := func(state *State) { state.Rejected = before.Rejected }
	if err := r.Shelf.Update(func(state *State) { state.Reject(fetched.Manifest) }); err != nil {
		r.Shelf.Note(restore)
		return r.failure(err, notInstalled)
	}
	r.Log.Info("Switching the server.", "version", b.Version)
	if err := r.Runner.Try(ctx, fetched); err != nil {
		if ctx.Err() != nil { // an ordinary stop is no verdict on the build
			r.Shelf.Note(restore)
		}
		return startError{err}
	}
	r.switched = true
	return nil
}

// obtain makes sure that a build's file is here.
func (r *round) obtain(ctx context.Context, b Build) (_ Build, err error) {
	if b.IsBundled() {
		return b, nil
	}
	if b.Arch != runtime.GOARCH { // from a backup of another machine
		if b.Manifest, err = r.policy.named(ctx, r.Client, "v"+b.Version); err != nil {
			return b, err
		}
	}
	return r.Shelf.fetch(ctx, r.Client, b, func(percent int) { r.update(func(status *control.Updates) { status.Percent = percent }) })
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
