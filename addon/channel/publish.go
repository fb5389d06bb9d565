package channel

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"aead.dev/minisign"
)

// Publish gives the files that a feed holds for one binary, by their paths in
// it: the binary, and its signed manifest under both its release and its channel.
// It fills in the manifest's hash, size and URL.
func Publish(m Manifest, binary []byte, key minisign.PrivateKey) (map[string][]byte, error) {
	sum := sha256.Sum256(binary)
	release := "v" + m.Version
	binaryPath := release + "/hearthgate-" + m.Arch
	m.SHA256, m.Size, m.URL = hex.EncodeToString(sum[:]), int64(len(binary)), "../"+binaryPath
	if err := m.Validate(); err != nil {
		return nil, err
	}
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return nil, err
	}
	// The usual comment holds the time of signing, which would make two runs differ.
	signature := minisign.SignWithComments(key, text, fmt.Sprintf("hearthgate %s %s", m.Version, m.Arch), "Hearthgate release")

	files := map[string][]byte{binaryPath: binary}
	for _, name := range []string{release, m.Channel} {
		files[ManifestPath(name, m.Arch)], files[ManifestPath(name, m.Arch)+SignatureSuffix] = text, signature
	}
	return files, nil
}
