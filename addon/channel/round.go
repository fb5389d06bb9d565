package channel

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
)

// round is one pass at making the running build the one that the options call for.
type round struct {
	*Installer
	policy Policy
	op     control.Op

	latest    Manifest // zero unless the feed answered
	checkErr  error
	checkedAt time.Time
	warnings  []control.Notice
	switched  bool
	// retrySoon is set by a failure that may pass by itself.
	retrySoon bool
}

func (r *round) asked() bool { return r.op == control.Install }

// failure puts a cause in the owner's terms.
func (r *round) failure(cause error, notice func(cause string) control.Notice) control.Notice {
	r.retrySoon = r.retrySoon || !errors.Is(cause, errUntrusted)
	return notice(cause.Error())
}

func checkFailed(cause string) control.Notice { return catalogue.Notice("check.failed", cause) }

func (r *round) reconcile(ctx context.Context) error {
	if r.policy.Override != "" {
		if err := r.followOverride(ctx); r.policy.Override != "" {
			r.check(ctx)
			return err
		}
	}
	r.Shelf.Note(func(state *State) { state.Override, state.Channel = "", cmp.Or(state.Channel, r.policy.Channel) })
	r.check(ctx)

	var err error
	if state := r.Shelf.State(); state.Channel != r.policy.Channel || state.Current != nil && state.Current.Channel != r.policy.Channel {
		err = r.switchChannel(ctx, state.Channel != r.policy.Channel)
	} else {
		err = r.followChannel(ctx)
	}
	if state := r.Shelf.State(); err == nil && r.latestIsUsable() && state.Rejects(r.latest) {
		r.warnings = append(r.warnings, catalogue.Notice("install.rejected", r.latest.Version))
	}
	// A feed that is merely out of reach is no failure, unless the owner is waiting for it.
	if err == nil && !r.switched && r.checkErr != nil && (r.asked() || errors.Is(r.checkErr, errUntrusted)) {
		return checkFailed(r.checkErr.Error())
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
		r.warnings = append(r.warnings, r.failure(err, checkFailed))
		return
	}
	r.Shelf.Note(func(state *State) { state.FeedDates[id] = m.Date })
	r.latest, r.checkedAt = m, time.Now()
	if held := m.Held(r.policy.Core); held != nil {
		r.warnings = append(r.warnings, control.NoticeOf(held))
	}
}

func (r *round) latestIsUsable() bool {
	return r.latest.Version != "" && r.latest.Held(r.policy.Core) == nil
}

// newest lists the channel's latest, the bundled build and any others given,
// newest first. Those that were rejected are left out, unless they are asked for.
func (r *round) newest(asked bool, others ...Build) []Build {
	builds := append([]Build{r.Shelf.Bundled}, others...) // first among equals, as they need no download
	if r.latestIsUsable() {
		builds = append(builds, Build{Manifest: r.latest})
	}
	slices.SortStableFunc(builds, func(a, b Build) int { return compare(b.Version, a.Version) })
	state := r.Shelf.State()
	return slices.DeleteFunc(builds, func(b Build) bool { return !asked && state.Rejects(b.Manifest) })
}

func (r *round) followChannel(ctx context.Context) error {
	state, running := r.Shelf.State(), r.Runner.Running()
	// The owner's build may be lost, as after a restore, or have been held until now.
	var lost []Build
	if b := state.Current; b != nil && !b.Is(running) && !state.Rejects(b.Manifest) && b.Held(r.policy.Core) == nil {
		lost = append(lost, *b)
	}
	switch newest := r.newest(r.asked(), lost...); {
	case (r.asked() || r.policy.AutoUpdate) && len(newest) > 0 && compare(newest[0].Version, running.Version) > 0:
		return r.install(ctx, newest[0])
	case r.asked() && r.latest.Version != "" && !r.latestIsUsable():
		return r.latest.Held(r.policy.Core)
	case !r.policy.AutoUpdate && len(lost) > 0:
		return r.install(ctx, lost[0])
	}
	return nil
}

// switchChannel leaves a build of the other channel. chosen is false when that came from an override, now cleared.
func (r *round) switchChannel(ctx context.Context, chosen bool) (err error) {
	if answered := r.checkErr == nil; chosen && !answered {
		return nil // nothing is given up for a channel that has not answered
	}
	lineup, _ := r.Shelf.Lineup(r.policy)
	shelved := slices.DeleteFunc(lineup, func(b Build) bool { return b.Channel != r.policy.Channel })
	targets := r.newest(r.asked(), shelved...)
	if !chosen && !r.asked() && !r.policy.AutoUpdate { // back to the pin
		targets = slices.Concat(shelved, slices.DeleteFunc(targets, func(b Build) bool { return !b.IsBundled() }))
	}
	for _, b := range slices.CompactFunc(targets, Build.Is) {
		failure := r.install(ctx, b)
		if failure == nil {
			break
		}
		if _, didNotStart := errors.AsType[startError](failure); !didNotStart {
			return failure // and the next check tries again
		}
		err = cmp.Or(err, failure)
	}

	running := r.Runner.Running()
	r.Shelf.Note(func(state *State) {
		state.Channel = r.policy.Channel
		for _, slot := range []**Build{&state.Current, &state.Previous} {
			if b := *slot; b != nil && b.Channel != r.policy.Channel && !b.Is(running) {
				*slot = nil
			}
		}
	})
	return err
}

// followOverride clears r.policy.Override if it turns out to be too old.
func (r *round) followOverride(ctx context.Context) error {
	override := r.policy.Override
	target, err := r.findOverride(ctx)
	if err != nil {
		return r.failure(err, func(cause string) control.Notice { return catalogue.Notice("override.failed", cause) })
	}
	if compare(target.Version, MinServer) < 0 {
		r.policy.Override, r.warnings = "", append(r.warnings, catalogue.Notice("override.too_old", target.Version, MinServer))
		return nil
	}
	if state := r.Shelf.State(); state.Override == override && state.Rejects(target.Manifest) {
		r.warnings = append(r.warnings, catalogue.Notice("override.rejected", target.Version))
		return nil
	}
	r.Shelf.Note(func(state *State) {
		state.Override = override
		state.Pardon(target.Manifest)
	})
	return r.install(ctx, target)
}

// findOverride asks the feed only for a build that is not here already.
func (r *round) findOverride(ctx context.Context) (b Build, err error) {
	override := r.policy.Override
	lineup, _ := r.Shelf.Lineup(r.policy)
	if i := slices.IndexFunc(lineup, func(b Build) bool { return b.Version == override || b.Override == override }); i >= 0 {
		return lineup[i], nil
	}
	if b.Override = override; r.policy.overrideIsURL() {
		b.Manifest, err = r.policy.at(ctx, r.Client, override)
	} else {
		b.Manifest, err = r.policy.named(ctx, r.Client, "v"+override)
	}
	return b, err
}

func (r *round) rollBack(ctx context.Context) error {
	running := r.Runner.Running()
	lineup, _ := r.Shelf.Lineup(r.policy)
	target, found := r.fallback(lineup, running)
	if !found || r.policy.Override != "" {
		return nil
	}
	if err := r.install(ctx, target); err != nil {
		return err
	}
	return r.Shelf.Update(func(state *State) {
		state.Reject(running.Manifest)
		state.Adopt(target)
	})
}
