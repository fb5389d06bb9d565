package channel

import (
	"bytes"
	"crypto/rand"
	"runtime"
	"strings"
	"testing"

	"aead.dev/minisign"
	"github.com/stretchr/testify/require"
)

// FuzzManifest holds that no text passes under another's signature, and that one that is signed is usable or refused.
func FuzzManifest(f *testing.F) {
	public, private, err := minisign.GenerateKey(rand.Reader)
	require.NoError(f, err)
	good := []byte(`{"channel":"dev","version":"1.2.3-dev.4","arch":"` + runtime.GOARCH + `","sha256":"` + strings.Repeat("ab", 32) +
		`","size":9,"date":"2026-12-01T00:00:00Z","min_core":"2026.6.0b1","contract":1,"url":"x"}`)
	signature := minisign.Sign(private, good)
	_, err = openManifest(public, good, signature)
	require.NoError(f, err)
	f.Add(good, signature)
	f.Add(append(good, ' '), signature)
	f.Fuzz(func(t *testing.T, text, signature []byte) {
		if _, err := openManifest(public, text, signature); !bytes.Equal(text, good) {
			require.ErrorIs(t, err, errUntrusted)
		}
		m, err := openManifest(public, text, minisign.Sign(private, text))
		if err != nil {
			require.ErrorIs(t, err, errUntrusted)
			return
		}
		require.NotRegexp(t, `[/\\\s]`, m.Version+m.SHA256, "they become a path")
		require.True(t, m.Size > 0 && m.Size <= maxBinary)
		require.Error(t, m.Held("unknown"))
	})
}
