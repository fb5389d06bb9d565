package channel

import (
	"testing"

	"aead.dev/minisign"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheUpdateKeyAsPeoplePasteIt(t *testing.T) {
	want, _, err := minisign.GenerateKey(nil)
	require.NoError(t, err)
	for _, pasted := range []string{"\ufeff" + want.String() + "\r\n", "untrusted comment: minisign public key\r\n" + want.String() + "\n"} {
		got, err := Source{Key: pasted}.OrDefault().publicKey()
		require.NoError(t, err)
		assert.True(t, want.Equal(got))
	}
}
