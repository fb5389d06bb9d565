// Package journal is the audit trail: who called what, on what, and how it ended.
// It holds no arguments and no results.
//
// A write is on disk before it is sent. All else is written in batches, so that a
// busy reader neither waits for the disk nor wears it out.
package journal

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/redact"
)

// Kind sorts entries. Each kind has a quota of its own, so that a flood of one pushes out no other.
type Kind string

// The kinds.
const (
	Read    Kind = "read"
	Write   Kind = "write"   // sent to Core
	Refusal Kind = "refusal" // a write that was not sent, or a read that was not allowed
	Owner   Kind = "owner"   // an approval, or a change of rights or rules
	SignIn  Kind = "sign_in" // a failed one
)

// The outcomes that are not error codes.
const (
	OK = "ok"
	// Sent is the outcome of a write until its end is known, and so for good if the server dies.
	Sent = "sent"
)

// Entry is one line of the journal.
type Entry struct {
	ID      int64
	At      time.Time
	Kind    Kind
	GrantID string
	Client  string
	// Tool is, for a sign-in, the host that was refused, if one was.
	Tool    string
	Targets string
	Outcome string
	Detail  string
	Took    time.Duration
	// Contexts has Core's context ids for a write, between spaces.
	Contexts string
	// Times is more than 1 for an entry that stands for its repeats too.
	Times int
}

const (
	flushEvery = 2 * time.Second
	maxBatch   = 2000
	// repeatWindow is how long repeats of an entry are counted on it.
	repeatWindow = 10 * time.Minute
	maxRepeating = 200
)

// Journal records entries.
type Journal struct {
	db  *sql.DB
	log *slog.Logger

	flushing sync.Mutex // held while entries are between the batch and the disk
	added    int        // since the last pruning
	failing  bool

	mu        sync.Mutex
	batch     []*Entry
	repeating map[Entry]*repeat
	wake      chan struct{}
}

type repeat struct {
	*Entry
	queued bool
}

// New makes a journal, which needs Run.
func New(db *sql.DB, log *slog.Logger) *Journal {
	return &Journal{db: db, log: log, repeating: map[Entry]*repeat{}, wake: make(chan struct{}, 1)}
}

// Begin records a write durably, before it is sent. Pass the entry to Add once its outcome is known.
func (j *Journal) Begin(ctx context.Context, e *Entry) error {
	e.tidy()
	result, err := j.db.ExecContext(context.WithoutCancel(ctx), upsert, e.values()...)
	if err == nil {
		e.ID, err = result.LastInsertId()
	}
	if err != nil {
		return fmt.Errorf("write the journal: %w", err)
	}
	return nil
}

// Add records an entry with the next batch.
func (j *Journal) Add(e Entry) {
	e.tidy()
	j.mu.Lock()
	full := j.enqueue(&e)
	j.mu.Unlock()
	if full {
		j.Flush(context.Background())
	}
}

// Count is Add for what anyone can cause at will. Repeats raise one entry's count.
func (j *Journal) Count(e Entry) {
	e.tidy()
	key := e
	key.At, key.Took = time.Time{}, 0
	j.mu.Lock()
	defer j.mu.Unlock()
	for old, r := range j.repeating {
		if e.At.Sub(r.At) > repeatWindow {
			delete(j.repeating, old)
		}
	}
	if j.repeating[key] == nil && len(j.repeating) >= maxRepeating {
		key = Entry{Kind: e.Kind, Outcome: e.Outcome, Times: 1}
		e.GrantID, e.Client, e.Tool, e.Targets, e.Detail = "", "", "", "", ""
	}
	r := j.repeating[key]
	if r == nil {
		r = &repeat{Entry: &e}
		j.repeating[key] = r
	} else {
		r.Times++
	}
	if !r.queued {
		r.queued = true
		j.enqueue(r.Entry)
	}
}

func (j *Journal) enqueue(e *Entry) (full bool) {
	if j.batch = append(j.batch, e); len(j.batch) == 1 {
		select {
		case j.wake <- struct{}{}:
		default:
		}
	}
	return len(j.batch) >= maxBatch
}

func (e *Entry) tidy() {
	if e.At.IsZero() {
		e.At = time.Now()
	}
	e.Times = max(e.Times, 1)
	e.Targets, e.Detail = fault.Shorten(redact.Text(e.Targets), 500), fault.Shorten(redact.Text(e.Detail), 300)
}

// Run writes the batches and keeps the journal within its bounds, until ctx ends.
func (j *Journal) Run(ctx context.Context) {
	lasting := context.WithoutCancel(ctx)
	defer j.Flush(lasting)
	j.prune(lasting)
	hourly := time.NewTicker(time.Hour)
	defer hourly.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-hourly.C:
			j.prune(lasting)
		case <-j.wake:
			select {
			case <-time.After(flushEvery):
			case <-ctx.Done():
			}
			j.Flush(lasting)
		}
	}
}

// Flush writes the batch now. After a failure, its latest entries wait for the next.
func (j *Journal) Flush(ctx context.Context) {
	j.flushing.Lock()
	defer j.flushing.Unlock()
	j.mu.Lock()
	batch := j.batch
	entries := make([]Entry, len(batch))
	for i, e := range batch {
		entries[i] = *e
	}
	j.batch = nil
	for _, r := range j.repeating {
		r.queued = false
	}
	j.mu.Unlock()
	if len(batch) == 0 {
		return
	}

	if err := j.store(ctx, entries); err != nil {
		if lost := j.requeue(batch); lost > 0 || !j.failing {
			j.log.Error("The journal cannot be written.", "lost", lost, "cause", err)
		}
		j.failing = true
		return
	}
	j.failing = false
	j.mu.Lock()
	for i, e := range batch {
		e.ID = entries[i].ID
	}
	j.mu.Unlock()
	if j.added += len(batch); j.added >= pruneAfter {
		j.added = 0
		j.prune(ctx)
	}
}

// requeue keeps half a batch at most, so that the next entry does not force another try. What a client can flood is given up first.
func (j *Journal) requeue(failed []*Entry) (lost int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	later := j.batch
	all := append(slices.DeleteFunc(failed, func(e *Entry) bool { return slices.Contains(later, e) }), later...)
	count := len(all)
	for _, kind := range []Kind{Read, Refusal, SignIn} {
		excess := len(all) - maxBatch/2
		all = slices.DeleteFunc(all, func(e *Entry) bool {
			if e.Kind == kind {
				excess--
			}
			return e.Kind == kind && excess >= 0
		})
	}
	j.batch = nil
	for _, e := range all[max(0, len(all)-maxBatch/2):] {
		j.enqueue(e)
	}
	for _, r := range j.repeating {
		r.queued = slices.Contains(j.batch, r.Entry)
	}
	return count - len(j.batch)
}
