// Package approval asks the owner before a sensitive call runs.
//
// A request has two kinds of secret. Its id goes to the client, and only reads the
// outcome. Its nonces go to the owner's phones, one pair each, and only they answer.
// Requests live in memory: a restart drops them, and so does nothing unasked.
package approval

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/journal"
)

// Status is how far a request has come.
type Status string

// The statuses.
const (
	Pending  Status = "pending"
	Running  Status = "running"
	Approved Status = "approved" // and run, well or not
	Denied   Status = "denied"
	Expired  Status = "expired"
)

const (
	// Life is how long a request can be answered.
	Life = 5 * time.Minute
	// kept is how long its outcome can be read after that.
	kept = time.Hour
	// coolOff is how long a denied call is refused without asking again.
	coolOff = time.Minute

	maxPending = 50 // for each client
	maxKept    = 500
	// Each client may ring the phones ringBurst times, and then once each ringEvery. An approval gives its ring back.
	ringBurst = 10
	ringEvery = 30 * time.Second
)

// ErrSettled means that a request is no longer waiting for an answer.
var ErrSettled = errors.New("the request was answered already, or has expired")

// Outcome is a tool's result, as JSON.
type Outcome struct {
	Text    string
	IsError bool
}

// Ask is a call that waits for the owner.
type Ask struct {
	GrantID, Client, Tool string
	// Key is the same for repeats of a call.
	Key     string
	Targets string
	// Diff is what an edit would change.
	Diff     []string
	Concerns []guard.Concern
	// Run makes the call anew, with these concerns approved.
	Run func(ctx context.Context) Outcome
}

// Request is a snapshot of one request.
type Request struct {
	Ask
	ID      string
	At      time.Time
	Status  Status
	By      string // who answered
	Outcome Outcome
	// Quiet is set if the client has asked too often for the phones to be rung.
	Quiet bool
	// NoPhone is set once it is known that none was reached.
	NoPhone bool
}

// Expires is when the request can no longer be answered.
func (r Request) Expires() time.Time { return r.At.Add(Life) }

type request struct {
	Request
	answeredAt time.Time
	answered   chan struct{} // closed when it leaves Pending
	done       chan struct{} // closed when its status is final
	nonces     []nonce
}

// Desk keeps the requests.
type Desk struct {
	messenger Messenger
	journal   *journal.Journal
	log       *slog.Logger

	closing context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	posting   sync.Mutex
	unreached int

	mu       sync.Mutex
	requests []*request // oldest first
	rings    map[string]*rate.Limiter
}

// NewDesk makes a desk. The caller must Close it.
func NewDesk(messenger Messenger, record *journal.Journal, log *slog.Logger) *Desk {
	closing, stop := context.WithCancel(context.Background())
	return &Desk{messenger: messenger, journal: record, log: log, closing: closing, stop: stop, rings: map[string]*rate.Limiter{}}
}

// Close lets the waiting requests expire, and waits for those that are running.
func (d *Desk) Close() {
	d.mu.Lock()
	d.stop()
	d.mu.Unlock()
	d.workers.Wait()
}

// Ask opens a request and returns its id, or the id of the same request if that is still open.
func (d *Desk) Ask(ask Ask) (string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closing.Err() != nil {
		return "", fault.New(fault.Unavailable, "Hearthgate is restarting, and did nothing.").WithHint("Try again shortly.")
	}
	now, pending := time.Now(), 0
	d.forget(now)
	for _, r := range d.requests {
		switch {
		case r.GrantID != ask.GrantID:
		case r.Key == ask.Key && (r.Status == Pending || r.Status == Running || r.Status == Denied && now.Sub(r.answeredAt) < coolOff):
			return r.ID, nil
		case r.Status == Pending:
			pending++
		}
	}
	if pending >= maxPending {
		return "", fault.New(fault.RateLimited, "This client has %d requests waiting for the owner already.", pending).WithHint("Stop, and tell the user.")
	}

	if d.rings[ask.GrantID] == nil {
		d.rings[ask.GrantID] = rate.NewLimiter(rate.Every(ringEvery), ringBurst)
	}
	r := &request{
		Request:  Request{Ask: ask, ID: strings.ToLower(rand.Text()[:16]), At: now, Status: Pending, Quiet: !d.rings[ask.GrantID].Allow()},
		answered: make(chan struct{}), done: make(chan struct{}),
	}
	d.requests = append(d.requests, r)
	d.log.Info("A call waits on the Approvals page.", "client", ask.Client, "tool", ask.Tool)
	d.workers.Go(func() { d.attend(r) })
	return r.ID, nil
}

func (d *Desk) forget(now time.Time) {
	excess := len(d.requests) - maxKept
	d.requests = slices.DeleteFunc(d.requests, func(r *request) bool {
		gone := r.Status != Pending && r.Status != Running && (excess > 0 || now.Sub(r.answeredAt) > kept)
		if gone {
			excess--
		}
		return gone
	})
}

// attend sees one request through its life.
func (d *Desk) attend(r *request) {
	expiry := time.NewTimer(Life)
	defer expiry.Stop()
	// A slow push must hold up neither the answer nor the call.
	rung := make(chan func(), 1)
	go func() { rung <- d.ring(r) }()
	select {
	case <-r.answered:
	case <-expiry.C:
	case <-d.closing.Done():
	}
	_ = d.settle(r, Expired, "") // unless it has been answered

	if d.snapshot(r).Status == Running {
		outcome := r.Run(context.WithoutCancel(d.closing))
		d.mu.Lock()
		r.Status, r.Outcome = Approved, outcome
		d.mu.Unlock()
	}
	close(r.done)
	(<-rung)()
}

// settle takes the first answer, and no other.
func (d *Desk) settle(r *request, status Status, by string) error {
	d.mu.Lock()
	now := time.Now()
	if r.Status != Pending || status != Expired && !now.Before(r.Expires()) {
		d.mu.Unlock()
		return ErrSettled
	}
	r.Status, r.By, r.answeredAt, r.nonces = status, by, now, nil
	if status == Running {
		status = Approved
		if !r.Quiet {
			d.rings[r.GrantID].AllowN(now, -1)
		}
	}
	d.mu.Unlock()
	d.journal.Add(journal.Entry{
		Kind: journal.Owner, GrantID: r.GrantID, Client: r.Client, Tool: r.Tool, Targets: r.Targets, Outcome: string(status), Detail: by, Took: now.Sub(r.At),
	})
	d.log.Info("A request for approval was settled.", "client", r.Client, "tool", r.Tool, "outcome", status)
	close(r.answered)
	return nil
}

func (d *Desk) snapshot(r *request) Request {
	d.mu.Lock()
	defer d.mu.Unlock()
	return r.Request
}

func (d *Desk) find(id string) *request {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := slices.IndexFunc(d.requests, func(r *request) bool { return r.ID == id }); i >= 0 {
		return d.requests[i]
	}
	return nil
}

// Answer is for an owner whom the caller has checked.
func (d *Desk) Answer(id string, approve bool, by string) error {
	r := d.find(id)
	if r == nil {
		return ErrSettled
	}
	return d.settle(r, map[bool]Status{true: Running, false: Denied}[approve], by)
}

// Withdraw denies what some clients are waiting for.
func (d *Desk) Withdraw(isOf func(grantID string) bool, by string) {
	for _, r := range d.Requests() {
		if r.Status == Pending && isOf(r.GrantID) {
			_ = d.Answer(r.ID, false, by) // unless it has just been answered
		}
	}
}

// Await gives a client's own request once its status is final, or as it is after the limit.
func (d *Desk) Await(ctx context.Context, grantID, id string, limit time.Duration) (Request, error) {
	r := d.find(id)
	if r == nil || r.GrantID != grantID {
		return Request{}, fault.New(fault.NotFound, "This client has no request %s.", fault.Quote(id)).
			WithHint("An outcome is kept for an hour, and a restart drops what was still waiting. Check the state before you repeat the call.")
	}
	select {
	case <-r.done:
	case <-time.After(limit):
	case <-ctx.Done():
	}
	return d.snapshot(r), nil
}

// Requests lists the requests of the last hour, newest first.
func (d *Desk) Requests() []Request {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.forget(time.Now())
	all := make([]Request, 0, len(d.requests))
	for _, r := range slices.Backward(d.requests) {
		all = append(all, r.Request)
	}
	return all
}

// Waiting counts the requests that have no answer yet.
func (d *Desk) Waiting() (count int) {
	for _, r := range d.Requests() {
		if r.Status == Pending {
			count++
		}
	}
	return count
}
