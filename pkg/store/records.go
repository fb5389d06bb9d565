package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Value is one value that an engine keeps across restarts.
type Value[T any] struct {
	DB  *sql.DB
	Key string
}

// Load gives the zero value if none was saved.
func (v Value[T]) Load(ctx context.Context) (value T, err error) {
	var body []byte
	if err = v.DB.QueryRowContext(ctx, `SELECT body FROM engine_state WHERE key = ?`, v.Key).Scan(&body); err == nil {
		err = json.Unmarshal(body, &value)
	}
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return value, fmt.Errorf("read %s: %w", v.Key, err)
	}
	return value, nil
}

// Save returns once the value is on disk.
func (v Value[T]) Save(ctx context.Context, value T) error {
	body, err := json.Marshal(value)
	if err == nil {
		_, err = v.DB.ExecContext(context.WithoutCancel(ctx), `INSERT OR REPLACE INTO engine_state VALUES (?, ?)`, v.Key, string(body))
	}
	if err != nil {
		return fmt.Errorf("store %s: %w", v.Key, err)
	}
	return nil
}

// Records is things of one kind that happened, each at a moment of its own.
type Records[T any] struct {
	DB   *sql.DB
	Kind string
	// Keep and Most bound them in age and in number.
	Keep time.Duration
	Most int
}

// Put adds a record, or replaces the one of that moment.
func (r Records[T]) Put(ctx context.Context, at time.Time, record T) error {
	ctx = context.WithoutCancel(ctx)
	body, err := json.Marshal(record)
	if err == nil {
		_, err = r.DB.ExecContext(ctx, `INSERT OR REPLACE INTO records VALUES (?, ?, ?)`, r.Kind, at.UnixMicro(), string(body))
	}
	if err == nil {
		_, err = r.DB.ExecContext(ctx, `DELETE FROM records WHERE kind = ?1 AND at_us <=
			max(?2, coalesce((SELECT at_us FROM records WHERE kind = ?1 ORDER BY at_us DESC LIMIT 1 OFFSET ?3), 0))`, r.Kind, time.Now().Add(-r.Keep).UnixMicro(), r.Most)
	}
	if err != nil {
		return fmt.Errorf("store a record of %s: %w", r.Kind, err)
	}
	return nil
}

// Between gives the records from one moment up to another, the newest first.
func (r Records[T]) Between(ctx context.Context, from, to time.Time) (records []T, err error) {
	rows, err := r.DB.QueryContext(ctx, `SELECT body FROM records WHERE kind = ? AND at_us >= ? AND at_us < ? ORDER BY at_us DESC`, r.Kind, from.UnixMicro(), to.UnixMicro())
	if err != nil {
		return nil, fmt.Errorf("read the records of %s: %w", r.Kind, err)
	}
	defer rows.Close()
	for rows.Next() {
		var body []byte
		var record T
		if err := errors.Join(rows.Scan(&body), json.Unmarshal(body, &record)); err != nil {
			return nil, fmt.Errorf("read a record of %s: %w", r.Kind, err)
		}
		records = append(records, record)
	}
	return records, rows.Err()
}
