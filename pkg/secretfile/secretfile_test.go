package secretfile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/secretfile"
)

func read(t *testing.T, content string) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return secretfile.Read(path)
}

func TestTokensAsPeopleSaveThem(t *testing.T) {
	for _, content := range []string{
		"a.b", "a.b\n", "a.b\r\n\r\n", "  a.b\t", "\ufeffa.b\r\n", `"a.b"` + "\n", "Bearer a.b", "\u00a0a.b\u00a0",
		"\xff\xfea\x00.\x00b\x00\r\x00\n\x00", "\xfe\xff\x00a\x00.\x00b",
	} {
		token, err := read(t, content)
		require.NoError(t, err, "%q", content)
		assert.Equal(t, "a.b", token, "%q", content)
	}
}

func TestAnythingElseIsRefusedWithoutBeingRepeated(t *testing.T) {
	for _, content := range []string{"", " \n", "sesame\nsesame", "token: sesame", "sesame\x00", strings.Repeat("sesame", 20_000)} {
		_, err := read(t, content)
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "sesame")
	}
	_, err := secretfile.Read("hg_sesamesesamesesamesesame")
	require.ErrorContains(t, err, "not a file")
	assert.NotContains(t, err.Error(), "sesame")
}
