// Package store opens Hearthgate's one SQLite file, and migrates it.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver
)

// FileName is the database's name in the data directory.
const FileName = "hearthgate.db"

//go:embed migrations/*.sql
var migrations embed.FS

// Open opens the database in dir, creating both if need be. Several processes may have it open.
func Open(ctx context.Context, dir string) (*sql.DB, error) {
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data directory: %w", err)
	}
	// The server and the token command may both be first.
	migrating := flock.New(filepath.Join(dir, "migrate.lock"))
	if _, err := migrating.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock the data directory: %w", err)
	}
	defer migrating.Close()
	if err := check(ctx, path); err != nil {
		return nil, explained(path, err)
	}
	if err := createPrivate(path); err != nil {
		return nil, fmt.Errorf("create the database: %w", err)
	}

	db, err := connect(path, url.Values{"_pragma": {busyTimeout, "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(ON)"}, "_txlock": {"immediate"}})
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(4)
	db.SetMaxIdleConns(4)
	if err := migrate(ctx, db); err != nil {
		return nil, errors.Join(explained(path, err), db.Close())
	}
	return db, nil
}

const busyTimeout = "busy_timeout(5000)"

func connect(path string, options url.Values) (*sql.DB, error) {
	uriPath := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/") // Windows has a drive there
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: uriPath, RawQuery: options.Encode()}).String())
}

func explained(path string, err error) error {
	if trouble := Trouble(err); trouble != "" {
		return fmt.Errorf("%s (%s: %w)", trouble, path, err)
	}
	return fmt.Errorf("open %s: %w", path, err)
}

// createPrivate makes the file for SQLite, which would make it readable by all,
// and gives its journals the same mode. It never opens an existing one, as
// closing that would drop the locks that this process holds on it.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// Exists reports whether dir holds a database.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, FileName))
	return !errors.Is(err, fs.ErrNotExist)
}

// LockForServer claims dir for one server, until release is called or the process ends.
func LockForServer(dir string) (release func() error, err error) {
	lock := flock.New(filepath.Join(dir, "server.lock"))
	held, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the data directory: %w", err)
	}
	if !held {
		return nil, fmt.Errorf("another Hearthgate server is using %s: stop it, or choose another --data", dir)
	}
	return lock.Close, nil
}
