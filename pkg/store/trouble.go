package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"syscall"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

var errDamaged = errors.New("its check failed")

// check keeps a damaged file from being written to, which could spread the damage.
func check(ctx context.Context, db *sql.DB) error {
	var verdict string
	if err := db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w: %s", errDamaged, verdict)
}

// Trouble tells, in words that anyone may see, what is wrong with the storage and what to do. It is blank for any other error.
func Trouble(err error) string {
	code := 0
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		code = failure.Code() & 0xff // the rest is detail
	}
	switch {
	case code == codes.SQLITE_CORRUPT || code == codes.SQLITE_NOTADB || errors.Is(err, errDamaged):
		return "Hearthgate's database is damaged. Restore it from a backup, or move it away to start anew."
	case code == codes.SQLITE_FULL || code == codes.SQLITE_IOERR || code == codes.SQLITE_READONLY || errors.Is(err, syscall.ENOSPC):
		return "Hearthgate's disk is full or failing. Free some space, and try again."
	}
	return ""
}
