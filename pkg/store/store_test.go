package store_test

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/store"
)

func TestSeveralMayOpenANewDatabaseAtOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a dir?with#odd%20signs")
	var opening sync.WaitGroup
	for range 6 {
		opening.Go(func() {
			if db, err := store.Open(t.Context(), dir); assert.NoError(t, err) {
				assert.NoError(t, db.Close())
			}
		})
	}
	opening.Wait()
	assert.True(t, store.Exists(dir))
}

func TestTheFilesArePrivateAndInWALMode(t *testing.T) {
	dir := t.TempDir()
	db, err := store.Open(t.Context(), dir)
	require.NoError(t, err)
	defer db.Close()
	for _, name := range []string{store.FileName, store.FileName + "-wal"} {
		info, err := os.Stat(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm(), name)
	}
}

func TestADatabaseFromANewerBuildStillOpens(t *testing.T) {
	dir := t.TempDir()
	db, err := store.Open(t.Context(), dir)
	require.NoError(t, err)
	_, err = db.ExecContext(t.Context(), `ALTER TABLE grants ADD COLUMN later TEXT; INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	require.NoError(t, err)
	require.NoError(t, db.Close())

	db, err = store.Open(t.Context(), dir)
	require.NoError(t, err)
	assert.NoError(t, db.Close())
}

func TestACorruptFileIsReportedAndLeftAlone(t *testing.T) {
	dir := t.TempDir()
	path, content := filepath.Join(dir, store.FileName), []byte("this is not a database, and is long enough to show it")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	_, err := store.Open(t.Context(), dir)
	require.ErrorContains(t, err, path)
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, content, after)
}

func TestDamageInsideTheFileIsFoundBeforeAnythingIsWritten(t *testing.T) {
	dir := t.TempDir()
	db, err := store.Open(t.Context(), dir)
	require.NoError(t, err)
	value := store.Value[string]{DB: db, Key: "kept"}
	require.NoError(t, value.Save(t.Context(), "whole"))
	var journalPage int
	require.NoError(t, db.QueryRowContext(t.Context(), `SELECT rootpage FROM sqlite_schema WHERE name = 'journal'`).Scan(&journalPage))
	_, err = db.ExecContext(t.Context(), `PRAGMA wal_checkpoint(TRUNCATE)`)
	require.NoError(t, err)
	require.NoError(t, store.Value[int]{DB: db, Key: "late"}.Save(t.Context(), 1))
	path := filepath.Join(dir, store.FileName)
	unmerged, err := os.ReadFile(path + "-wal") // as a power cut leaves it
	require.NoError(t, err)
	require.NoError(t, db.Close())
	backup, err := os.ReadFile(path)
	require.NoError(t, err)
	_, err = store.OpenVault(dir)
	require.NoError(t, err)

	scribbled := slices.Clone(backup)
	copy(scribbled[(journalPage-1)*4096:], "scribbled by a failing card")
	for _, damaged := range [][]byte{scribbled, backup[:len(backup)/2], {}} {
		require.NoError(t, os.WriteFile(path+"-wal", unmerged, 0o600)) //nolint:gosec // the test's own file
		require.NoError(t, os.WriteFile(path, damaged, 0o600))         //nolint:gosec // the test's own file
		_, err = store.Open(t.Context(), dir)
		require.ErrorContains(t, err, "is damaged. Restore it")
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, damaged, after)
		assert.FileExists(t, path+"-wal")
	}

	require.NoError(t, os.WriteFile(path, backup, 0o600)) //nolint:gosec // the test's own file
	value.DB, err = store.Open(t.Context(), dir)
	require.NoError(t, err)
	defer value.DB.Close()
	kept, err := value.Load(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "whole", kept)
}

func TestOnlyOneServerMayUseADirectory(t *testing.T) {
	dir := t.TempDir()
	release, err := store.LockForServer(dir)
	require.NoError(t, err)
	_, err = store.LockForServer(dir)
	require.ErrorContains(t, err, "another Hearthgate")
	require.NoError(t, release())
	release, err = store.LockForServer(dir)
	require.NoError(t, err)
	assert.NoError(t, release())
}
