package store_test

import (
	"os"
	"path/filepath"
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
