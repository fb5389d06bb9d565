package edit

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"hearthgate/pkg/haconfig"
)

// own holds documents that Core has no place for.
type own struct {
	db   *sql.DB
	kind Kind
}

func (o own) read(ctx context.Context, key string) (*Node, error) {
	var body []byte
	switch err := o.db.QueryRowContext(ctx, `SELECT body FROM documents WHERE kind = ? AND key = ?`, o.kind, key).Scan(&body); {
	case errors.Is(err, sql.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read the %s: %w", o.kind, err)
	}
	return haconfig.Parse(body)
}

func (o own) write(ctx context.Context, step *Step) (err error) {
	if step.After == nil {
		_, err = o.db.ExecContext(ctx, `DELETE FROM documents WHERE kind = ? AND key = ?`, o.kind, step.Key)
	} else {
		_, err = o.db.ExecContext(ctx, `INSERT OR REPLACE INTO documents VALUES (?, ?, ?)`, o.kind, step.Key, string(step.After.JSON()))
	}
	return err
}
