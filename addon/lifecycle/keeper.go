// Package lifecycle keeps a server running.
//
// One goroutine starts, watches and stops the child. A build that fails gives
// way to the next in the lineup, and is blamed only once another has worked: if
// none does, the fault is not the build's, and all are tried again.
package lifecycle

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"

	"hearthgate/addon/channel"
	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
)

// Timing is how patient the keeper is.
type Timing struct {
	Ready      time.Duration // for a server to get ready
	Stop       time.Duration // for it to exit before it is killed
	Unattended time.Duration // before the manager answers 503
	Settled    time.Duration // of running, after which earlier crashes are forgotten
}

// DefaultTiming is the add-on's.
var DefaultTiming = Timing{Ready: 90 * time.Second, Stop: 10 * time.Second, Unattended: 5 * time.Second, Settled: 10 * time.Minute}

const crashLimit = 3

// Config is what a Keeper needs.
type Config struct {
	Shelf   *channel.Shelf
	Port    *Port
	Start   control.Start
	Manager control.Manager
	// Prepare runs before each start. It gives the options, or the reason why nothing may start.
	Prepare func(context.Context) (channel.Policy, error)
	// CoreUp reports whether a working server would be able to reach Home Assistant now.
	CoreUp func() bool
	// User is who the server runs as; nil for the manager's own user.
	User   *syscall.Credential
	Timing Timing
	// Changed is called, with no lock held, when State may differ.
	Changed func()
	Output  io.Writer
	Log     *slog.Logger
}

// State is what the keeper is doing.
type State struct {
	// Build is up, or was the last to be up or tried.
	Build channel.Build
	// Pages reaches the server's pages. It is nil while none is up.
	Pages http.RoundTripper
	// Reported is the version that the server says it is.
	Reported string
	Failure  *control.Failure
}

// Keeper runs the server. It is a channel.Runner.
type Keeper struct {
	Config
	runDir string
	trials chan trial
	retry  chan struct{}

	mu    sync.Mutex
	state State
	child *child

	// Run's goroutine alone uses these.
	failed  []failure
	crashes int
	pause   *backoff.ExponentialBackOff
}

type trial struct {
	build channel.Build
	done  chan error
}

type failure struct {
	build channel.Build
	cause control.Notice
}

// NewKeeper makes a keeper, which does nothing until Run.
func NewKeeper(config Config) *Keeper {
	return &Keeper{
		Config: config, trials: make(chan trial), retry: make(chan struct{}, 1), state: State{Build: config.Shelf.Bundled},
		pause: &backoff.ExponentialBackOff{InitialInterval: 250 * time.Millisecond, MaxInterval: time.Minute, Multiplier: 2},
	}
}

// Run keeps a server up until ctx ends, and then stops it. begun is called after the first attempt.
func (k *Keeper) Run(ctx context.Context, begun func()) (err error) {
	if k.runDir, err = os.MkdirTemp("", "hearthgate-"); err != nil { // mode 0700 keeps the pages' socket to ourselves
		return err
	}
	defer os.RemoveAll(k.runDir)
	defer k.stop()

	k.startBest(ctx)
	begun()
	for {
		var exited <-chan struct{}
		var again <-chan time.Time
		if k.child != nil {
			exited = k.child.exited
		} else {
			again = time.After(k.pause.NextBackOff())
		}
		select {
		case <-ctx.Done():
			return nil
		case <-exited:
			k.crashed()
		case <-again:
			k.startBest(ctx)
		case <-k.retry:
			k.pause.Reset()
			k.startBest(ctx)
		case t := <-k.trials:
			t.done <- k.try(ctx, t.build)
		}
	}
}

// startBest starts the first build in the lineup that works, if none is up.
func (k *Keeper) startBest(ctx context.Context) {
	if k.child != nil || ctx.Err() != nil {
		return
	}
	k.Port.unattended(k.Timing.Unattended)
	policy, err := k.Prepare(ctx)
	if err != nil {
		k.fail(ctx, control.NoticeOf(err))
		return
	}
	lineup, _ := k.Shelf.Lineup(policy)
	untried := slices.DeleteFunc(slices.Clone(lineup), func(b channel.Build) bool {
		return slices.ContainsFunc(k.failed, func(f failure) bool { return f.build.Is(b) })
	})
	if len(untried) == 0 {
		untried, k.failed = lineup, nil
	}
	for _, b := range untried {
		if err := k.launch(ctx, b, false); err == nil {
			k.settle(lineup)
			return
		} else if ctx.Err() == nil {
			k.failed = append(k.failed, failure{b, control.NoticeOf(err)})
			k.fail(ctx, k.failed[0].cause)
			continue
		}
		return
	}
	k.update(func(state *State) { state.Build = lineup[0] })
	k.failed = nil
}

// settle blames the builds that failed where the running one did not.
func (k *Keeper) settle(lineup []channel.Build) {
	running, failed := k.child.build, k.failed
	k.failed = nil
	k.Shelf.Note(func(state *channel.State) {
		for _, f := range failed {
			state.Reject(f.build.Manifest)
		}
		// A build that is only missing or held stays the owner's choice.
		if current := state.Current; current == nil || state.Rejects(current.Manifest) || slices.ContainsFunc(lineup, current.Is) {
			state.Adopt(running)
		}
	})
	k.update(func(state *State) {
		if len(failed) > 0 {
			state.Failure = &control.Failure{Kind: control.StartFailure, Cause: failed[0].cause}
		} else if state.Failure != nil && state.Failure.Down {
			state.Failure = nil
		}
	})
}

func (k *Keeper) try(ctx context.Context, b channel.Build) error {
	if _, err := k.Prepare(ctx); err != nil {
		return err
	}
	k.stop()
	if err := k.launch(ctx, b, true); err != nil {
		if k.startBest(ctx); k.child == nil {
			k.Shelf.Note(func(state *channel.State) { state.Pardon(b.Manifest) })
		}
		return err
	}
	k.failed, k.crashes = nil, 0
	k.pause.Reset()
	k.Shelf.Note(func(state *channel.State) { state.Adopt(b) })
	k.update(func(state *State) { state.Failure = nil })
	return nil
}

// launch starts a build and waits until it is ready. One that is on trial must
// also reach Home Assistant, if that is there to be reached.
func (k *Keeper) launch(ctx context.Context, b channel.Build, onTrial bool) error {
	k.Port.unattended(k.Timing.Unattended)
	c, err := k.spawn(ctx, b)
	if err != nil {
		return catalogue.Notice("start.failed", b.Version, err.Error())
	}
	ready, err := c.awaitReady(ctx, k.Timing.Ready, func(ready control.Ready) bool {
		k.Port.attended() // it answers, so it is taking connections too
		return ready.Connected || !onTrial || !k.CoreUp()
	})
	if err != nil {
		k.Port.unattended(k.Timing.Unattended)
		c.stop(k.Timing.Stop)
		return catalogue.Notice("start.failed", b.Version, err.Error())
	}
	k.Log.Info("The server is ready.", "version", ready.Version)
	if ready.Version != b.Version {
		k.Log.Warn("The running server is not the version that was installed.", "running", ready.Version, "installed", b.Version)
	}
	k.update(func(state *State) {
		k.child, state.Build, state.Pages, state.Reported = c, b, c.pages, ready.Version
	})
	return nil
}

func (k *Keeper) crashed() {
	c := k.child
	k.stop()
	if time.Since(c.started) > k.Timing.Settled {
		k.crashes = 0
		k.pause.Reset()
	}
	cause := catalogue.Notice("start.crashed", c.build.Version, c.cause.Error())
	if k.crashes++; k.crashes >= crashLimit {
		k.crashes, k.failed = 0, []failure{{c.build, cause}}
	}
	k.fail(context.Background(), cause)
}

func (k *Keeper) stop() {
	if c := k.child; c != nil {
		k.Port.unattended(k.Timing.Unattended)
		k.update(func(state *State) { k.child, state.Pages, state.Reported = nil, nil, "" })
		c.stop(k.Timing.Stop)
	}
}

func (k *Keeper) fail(ctx context.Context, cause control.Notice) {
	if ctx.Err() != nil {
		return
	}
	if before := k.State().Failure; before == nil || before.Cause.Text != cause.Text {
		k.Log.Error("No server is running.", "cause", cause.Text)
	}
	k.update(func(state *State) {
		state.Failure = &control.Failure{Kind: control.StartFailure, Cause: cause, Down: true}
	})
}

func (k *Keeper) update(change func(*State)) {
	k.mu.Lock()
	change(&k.state)
	k.mu.Unlock()
	k.Changed()
}

// State is what the keeper is doing now.
func (k *Keeper) State() State {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.state
}

func (k *Keeper) current() *child {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.child
}

// Push sends the server the manager's status.
func (k *Keeper) Push() {
	if c := k.current(); c != nil {
		nudge(c.changed)
	}
}

// Retry starts a server now, if none is up.
func (k *Keeper) Retry() { nudge(k.retry) }

func nudge(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// Running is the build that is up, or was last.
func (k *Keeper) Running() channel.Build { return k.State().Build }

// Busy reports whether the server asks not to be restarted now, or a new one could not be proved against Core.
func (k *Keeper) Busy(ctx context.Context) bool {
	c := k.current()
	if c == nil {
		return false
	}
	ready, err := c.probe(ctx)
	return err == nil && ready.Busy || !k.CoreUp()
}

// Try replaces the running server. If the build does not get ready, the lineup's best runs again.
func (k *Keeper) Try(ctx context.Context, b channel.Build) error {
	t := trial{b, make(chan error, 1)}
	select {
	case k.trials <- t:
		return <-t.done
	case <-ctx.Done():
		return errors.New("the add-on is stopping")
	}
}
