package auth

import (
	"context"
	"database/sql"
)

const raiseEpoch = `UPDATE proof_epoch SET n = n + 1; `

// Epoch counts the times that the owner has revoked everything or changed the passphrase, in any process.
// A proof holds only in the epoch that it was given in.
type Epoch struct{ DB *sql.DB }

// Now is the current epoch.
func (e Epoch) Now(ctx context.Context) (n int64, err error) {
	err = e.DB.QueryRowContext(ctx, `SELECT n FROM proof_epoch`).Scan(&n)
	return n, err
}

// Is is false too if the database fails.
func (e Epoch) Is(ctx context.Context, then int64) bool {
	now, err := e.Now(ctx)
	return err == nil && now == then
}
