package edit

import (
	"bytes"
	"compress/gzip"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/store"
)

const (
	maxAge = 90 * 24 * time.Hour
	// Beyond maxBytes the oldest go, but none younger than minAge: no flood of edits can push out the means to undo one.
	minAge   = 7 * 24 * time.Hour
	maxBytes = 64 << 20
)

// Change is one edit on record.
type Change struct {
	ID        int64
	At        time.Time
	JournalID int64
	// GrantID is blank for the owner.
	GrantID, Client string
	Tool, Family    string
	Summary         string
	Subjects        []Subject
	// Settled is false if it is not known how far the change got.
	Settled          bool
	Undoes, UndoneBy int64
}

// Subject is a document that a change touched.
type Subject struct {
	Ref
	EntityKey string `json:"entity,omitempty"`
}

// History keeps each change with its snapshots.
type History struct {
	db    *sql.DB
	vault *store.Vault
}

func (h *History) pack(c *Change, steps []Step) (subjects string, sealed []byte, err error) {
	c.Subjects = nil
	for _, s := range steps {
		c.Subjects = append(c.Subjects, Subject{s.Ref, s.EntityKey})
	}
	listed, err := json.Marshal(c.Subjects)
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	err = errors.Join(err, json.NewEncoder(zipper).Encode(steps), zipper.Close())
	return string(listed), h.vault.Seal(packed.Bytes()), err
}

// begin puts the snapshots on disk, and gives the change its id.
func (h *History) begin(ctx context.Context, c *Change, steps []Step) error {
	subjects, sealed, err := h.pack(c, steps)
	if err != nil {
		return err
	}
	if err := h.makeRoom(ctx, c.At, len(sealed)); err != nil {
		return err
	}
	return h.db.QueryRowContext(ctx, `INSERT INTO changes (at_ms, journal_id, grant_id, client, tool, family, summary, subjects, settled, undoes, undone_by, steps)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, ?, 0, ?) RETURNING id`,
		c.At.UnixMilli(), c.JournalID, c.GrantID, c.Client, c.Tool, c.Family, c.Summary, subjects, c.Undoes, sealed).Scan(&c.ID)
}

func (h *History) makeRoom(ctx context.Context, now time.Time, needed int) error {
	_, err := h.db.ExecContext(ctx, `DELETE FROM changes WHERE at_ms < ? OR at_ms < ? AND id IN
		(SELECT id FROM (SELECT id, sum(length(steps)) OVER (ORDER BY id DESC) AS kept FROM changes) WHERE kept > ?)`,
		now.Add(-maxAge).UnixMilli(), now.Add(-minAge).UnixMilli(), maxBytes-needed)
	var used int
	if err == nil {
		err = h.db.QueryRowContext(ctx, `SELECT total(length(steps)) > ? FROM changes`, maxBytes-needed).Scan(&used)
	}
	if err == nil && used != 0 {
		return fault.New(fault.RateLimited, "The snapshots of the last 7 days fill the %d MiB that they may take, so nothing was changed.", maxBytes>>20)
	}
	return err
}

// settle replaces the steps by what was done and read back.
func (h *History) settle(ctx context.Context, c *Change, steps []Step) error {
	subjects, sealed, err := h.pack(c, steps)
	if err == nil {
		_, err = h.db.ExecContext(ctx, `UPDATE changes SET subjects = ?, steps = ?, settled = ? WHERE id = ?`, subjects, sealed, c.Settled, c.ID)
	}
	if err == nil && c.Settled && c.Undoes != 0 {
		// Undoing an undo brings the first change back.
		_, err = h.db.ExecContext(ctx, `UPDATE changes SET undone_by = iif(id = ?1, ?2, 0) WHERE ?1 IN (id, undone_by)`, c.Undoes, c.ID)
	}
	return err
}

// discard forgets a change of which nothing is left.
func (h *History) discard(ctx context.Context, id int64) error {
	_, err := h.db.ExecContext(ctx, `DELETE FROM changes WHERE id = ?`, id)
	return err
}

// succeed notes that what went by one key now goes by another.
func (h *History) succeed(ctx context.Context, old, current string) error {
	_, err := h.db.ExecContext(ctx, `UPDATE successors SET new_key = ?2 WHERE new_key = ?1; INSERT OR REPLACE INTO successors VALUES (?1, ?2)`, old, current)
	return err
}

func (h *History) currentKey(ctx context.Context, key string) (current string, err error) {
	err = h.db.QueryRowContext(ctx, `SELECT coalesce((SELECT new_key FROM successors WHERE old_key = ?1), ?1)`, key).Scan(&current)
	return current, err
}

// List gives all changes, the newest first.
func (h *History) List(ctx context.Context) ([]Change, error) { return h.where(ctx, "1") }

// Between gives the changes whose journal entries have ids in a range.
func (h *History) Between(ctx context.Context, first, last int64) ([]Change, error) {
	return h.where(ctx, "journal_id BETWEEN ? AND ?", first, last)
}

// Get gives one change.
func (h *History) Get(ctx context.Context, id int64) (Change, error) {
	found, err := h.where(ctx, "id = ?", id)
	if err != nil {
		return Change{}, err
	}
	if len(found) == 0 {
		return Change{}, errNoChange(id)
	}
	return found[0], nil
}

func errNoChange(id int64) error {
	return fault.New(fault.NotFound, "There is no change %d.", id).WithHint("list_changes lists those of the last 90 days.")
}

func (h *History) where(ctx context.Context, condition string, arguments ...any) (changes []Change, err error) {
	//nolint:gosec // each condition is a constant of this file
	rows, err := h.db.QueryContext(ctx, `SELECT id, at_ms, journal_id, grant_id, client, tool, family, summary, subjects, settled, undoes, undone_by
		FROM changes WHERE `+condition+` ORDER BY id DESC`, arguments...)
	if err != nil {
		return nil, fmt.Errorf("read the changes: %w", err)
	}
	defer rows.Close()
	for rows.Next() {
		var c Change
		var at int64
		var subjects []byte
		err := rows.Scan(&c.ID, &at, &c.JournalID, &c.GrantID, &c.Client, &c.Tool, &c.Family, &c.Summary, &subjects, &c.Settled, &c.Undoes, &c.UndoneBy)
		if err := errors.Join(err, json.Unmarshal(subjects, &c.Subjects)); err != nil {
			return nil, fmt.Errorf("read the changes: %w", err)
		}
		c.At = time.UnixMilli(at)
		changes = append(changes, c)
	}
	return changes, rows.Err()
}

// Steps gives a change's snapshots, under the keys that their documents have now.
func (h *History) Steps(ctx context.Context, id int64) (steps []Step, err error) {
	var sealed []byte
	if err := h.db.QueryRowContext(ctx, `SELECT steps FROM changes WHERE id = ?`, id).Scan(&sealed); err != nil {
		return nil, fmt.Errorf("read change %d: %w", id, err)
	}
	packed, err := h.vault.Open(sealed)
	if err != nil {
		return nil, fault.New(fault.Unavailable, "The snapshots of change %d cannot be decrypted.", id).
			WithHint("The owner can restore %s from the backup that the database came from.", store.KeyFileName).WithCause(err)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		err = json.NewDecoder(unzipped).Decode(&steps)
	}
	for i := 0; i < len(steps) && err == nil; i++ {
		if steps[i].Key, err = h.currentKey(ctx, steps[i].Key); err == nil {
			steps[i].EntityKey, err = h.currentKey(ctx, steps[i].EntityKey)
		}
	}
	return steps, err
}
