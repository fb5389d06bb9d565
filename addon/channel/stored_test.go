package channel

import (
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each directory in testdata holds the state file of a release. Add to them, and never change one.
func TestTheStateOfEveryReleaseOpensWhole(t *testing.T) {
	paths, err := filepath.Glob("testdata/*/" + StateFile)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Dir(path))))
		shelf, err := OpenShelf(dir, Build{}, slog.New(slog.DiscardHandler))
		require.NoError(t, err)
		require.NoError(t, shelf.Update(func(*State) {}))
		var before, after map[string]any
		for file, into := range map[string]any{path: &before, filepath.Join(dir, StateFile): &after} {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(text, into))
		}
		assert.Subset(t, after, before, path)
		assert.NoError(t, shelf.State().Current.Validate(), path)
	}
}
