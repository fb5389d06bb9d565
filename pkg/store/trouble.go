package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"syscall"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

var errDamaged = errors.New("its check failed")

// check keeps a damaged file from being written to, which could spread the damage. Its connection
// is read-only, as any other would move the log into the file when it closes.
func check(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if info.Size() == 0 {
		// The key is made after the database, so with one this is no first start that was cut short.
		if _, err := os.Stat(filepath.Join(filepath.Dir(path), KeyFileName)); err == nil {
			return fmt.Errorf("%w: it is empty", errDamaged)
		}
		return nil
	}
	db, err := connect(path, url.Values{"mode": {"ro"}, "_pragma": {busyTimeout}})
	if err != nil {
		return err
	}
	defer db.Close()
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
