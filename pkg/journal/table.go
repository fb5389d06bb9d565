package journal

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"
)

// MaxAge is how long an entry is kept.
const MaxAge = 90 * 24 * time.Hour

// pruneAfter is how many entries may be added between two prunings.
const pruneAfter = 5000

var quotas = map[Kind]int{Read: 10_000, Write: 20_000, Refusal: 5000, Owner: 5000, SignIn: 500}

const upsert = `INSERT INTO journal (id, at_ms, kind, grant_id, client, tool, targets, outcome, detail, took_us, times, contexts)
	VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
	ON CONFLICT (id) DO UPDATE SET outcome = excluded.outcome, detail = excluded.detail, took_us = excluded.took_us, times = excluded.times,
		contexts = excluded.contexts`

func (e *Entry) values() []any {
	return []any{
		sql.NullInt64{Int64: e.ID, Valid: e.ID != 0}, e.At.UnixMilli(), string(e.Kind), e.GrantID, e.Client,
		e.Tool, e.Targets, e.Outcome, e.Detail, e.Took.Microseconds(), e.Times, e.Contexts,
	}
}

// store gives each new entry its id.
func (j *Journal) store(ctx context.Context, entries []Entry) error {
	ctx = context.WithoutCancel(ctx)
	tx, err := j.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after Commit
	statement, err := tx.PrepareContext(ctx, upsert)
	if err != nil {
		return err
	}
	defer statement.Close()
	for i := range entries {
		result, err := statement.ExecContext(ctx, entries[i].values()...)
		if err == nil && entries[i].ID == 0 {
			entries[i].ID, err = result.LastInsertId()
		}
		if err != nil {
			return err
		}
	}
	return tx.Commit()
}

func (j *Journal) prune(ctx context.Context) {
	_, err := j.db.ExecContext(ctx, `DELETE FROM journal WHERE at_ms < ?`, time.Now().Add(-MaxAge).UnixMilli())
	for kind, quota := range quotas {
		if err == nil {
			_, err = j.db.ExecContext(ctx, `DELETE FROM journal WHERE kind = ?1 AND id <=
				(SELECT id FROM journal WHERE kind = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)`, string(kind), quota)
		}
	}
	if err != nil {
		j.log.Error("The journal could not be pruned.", "cause", err)
	}
}

// Query selects entries. A blank field selects all.
type Query struct {
	Kind    Kind
	GrantID string
	// Before continues a list after the entry with this id.
	Before int64
	Limit  int
}

// FailedSignIns lists the latest few of the last day.
func (j *Journal) FailedSignIns(ctx context.Context) ([]Entry, error) {
	entries, err := j.List(ctx, Query{Kind: SignIn, Limit: 8})
	return slices.DeleteFunc(entries, func(e Entry) bool { return time.Since(e.At) > 24*time.Hour }), err
}

// List returns the newest entries first, those not yet written included.
func (j *Journal) List(ctx context.Context, q Query) ([]Entry, error) {
	return j.where(ctx, `?1 IN ('', kind) AND ?2 IN ('', grant_id) AND (?3 = 0 OR (at_ms, id) < (SELECT at_ms, id FROM journal WHERE id = ?3))`,
		q.Limit, string(q.Kind), q.GrantID, q.Before)
}

// Clients gives the last name of each client that has an entry, by its grant's id.
func (j *Journal) Clients(ctx context.Context) (map[string]string, error) {
	entries, err := j.where(ctx, `id IN (SELECT max(id) FROM journal WHERE grant_id != '' GROUP BY grant_id)`, 200)
	names := map[string]string{}
	for _, e := range entries {
		names[e.GrantID] = e.Client
	}
	return names, err
}

// Tally is how many calls of each kind there were.
type Tally struct{ Reads, Writes, Refusals int }

// Tally counts the calls from one moment up to another.
func (j *Journal) Tally(ctx context.Context, from, to time.Time) (t Tally, err error) {
	j.Flush(ctx)
	err = j.db.QueryRowContext(ctx, `SELECT coalesce(sum(times) FILTER (WHERE kind = ?), 0), coalesce(sum(times) FILTER (WHERE kind = ?), 0),
		coalesce(sum(times) FILTER (WHERE kind = ?), 0) FROM journal WHERE at_ms >= ? AND at_ms < ?`,
		string(Read), string(Write), string(Refusal), from.UnixMilli(), to.UnixMilli()).Scan(&t.Reads, &t.Writes, &t.Refusals)
	return t, err
}

// WritesBefore returns the last few writes up to a moment that Core gave a context, the newest first.
func (j *Journal) WritesBefore(ctx context.Context, moment time.Time) ([]Entry, error) {
	return j.where(ctx, `at_ms BETWEEN ? AND ? AND contexts != ''`, 200, moment.Add(-24*time.Hour).UnixMilli(), moment.UnixMilli())
}

func (j *Journal) where(ctx context.Context, condition string, limit int, arguments ...any) ([]Entry, error) {
	j.Flush(ctx)
	//nolint:gosec // each condition is a constant of this file
	rows, err := j.db.QueryContext(ctx, `SELECT id, at_ms, kind, grant_id, client, tool, targets, outcome, detail, took_us, times, contexts FROM journal
		WHERE `+condition+` ORDER BY at_ms DESC, id DESC LIMIT ?`, append(arguments, limit)...)
	if err != nil {
		return nil, fmt.Errorf("read the journal: %w", err)
	}
	defer rows.Close()
	var entries []Entry
	for rows.Next() {
		var e Entry
		var at, took int64
		if err := rows.Scan(&e.ID, &at, &e.Kind, &e.GrantID, &e.Client, &e.Tool, &e.Targets, &e.Outcome, &e.Detail, &took, &e.Times, &e.Contexts); err != nil {
			return nil, fmt.Errorf("read the journal: %w", err)
		}
		e.At, e.Took = time.UnixMilli(at), time.Duration(took)*time.Microsecond
		entries = append(entries, e)
	}
	return entries, rows.Err()
}
