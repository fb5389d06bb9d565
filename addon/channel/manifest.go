// Package channel gets, verifies and keeps the server's builds, and decides which should run.
//
// The feed is not trusted. All that is believed of a build is in its manifest,
// which is signed with minisign and binds the binary by size and SHA-256.
package channel

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"time"

	"aead.dev/minisign"
	"github.com/hashicorp/go-version"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
)

// The channels.
const (
	Stable = "stable"
	Dev    = "dev"
)

const (
	// MinCore is the oldest Home Assistant that Hearthgate runs with.
	MinCore = "2026.6.0"
	// MinServer is the oldest server that this manager runs.
	MinServer = "0.1.0"

	maxBinary = 128 << 20
)

// Manifest describes one build for one architecture.
type Manifest struct {
	Channel  string    `json:"channel"`
	Version  string    `json:"version"`
	Commit   string    `json:"commit,omitempty"`
	Arch     string    `json:"arch"` // as Go names it
	SHA256   string    `json:"sha256"`
	Size     int64     `json:"size"`
	Date     time.Time `json:"date"`
	MinCore  string    `json:"min_core"`
	Contract int       `json:"contract"`
	// URL is the binary's, and may be relative to the manifest's own.
	URL   string `json:"url"`
	Notes string `json:"notes,omitempty"`
}

// id tells two builds of one version apart.
func (m Manifest) id() string { return strings.TrimSpace(m.Version + " " + m.SHA256) }

// ManifestPath is where a feed keeps the manifest of a channel, or of a release such as "v1.2.3".
func ManifestPath(name, arch string) string { return name + "/manifest-" + arch + ".json" }

// SignatureSuffix is added to a manifest's name for its signature.
const SignatureSuffix = ".minisig"

// Home Assistant reads a version of two parts as a number, and shows 1.10 as 1.1.
var threeParts = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

// IsVersion reports whether text is a server's version, such as 1.2.3 or 1.3.0-dev.4.
func IsVersion(text string) bool {
	_, err := version.NewSemver(text)
	return err == nil && threeParts.MatchString(text)
}

// compare orders two versions that IsVersion accepts. Anything else is the oldest.
func compare(a, b string) int {
	parse := func(text string) *version.Version {
		if parsed, err := version.NewSemver(text); err == nil {
			return parsed
		}
		return version.Must(version.NewSemver("0.0.0-0"))
	}
	return parse(a).Compare(parse(b))
}

// errUntrusted marks an answer that was received and is wrong, as against one that did not come.
var errUntrusted = errors.New("not trusted")

func openManifest(key minisign.PublicKey, text, signature []byte) (Manifest, error) {
	var m Manifest
	if !minisign.Verify(key, text, signature) {
		return m, fmt.Errorf("%w: the manifest's signature does not match the update key", errUntrusted)
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return m, fmt.Errorf("%w: the manifest is unreadable: %w", errUntrusted, err)
	}
	if err := m.Validate(); err != nil {
		return m, fmt.Errorf("%w: %w", errUntrusted, err)
	}
	if m.Arch != runtime.GOARCH {
		return m, fmt.Errorf("%w: the manifest is for %s, not %s", errUntrusted, m.Arch, runtime.GOARCH)
	}
	return m, nil
}

// Validate checks that the manifest is complete.
func (m Manifest) Validate() error {
	sum, sumErr := hex.DecodeString(m.SHA256)
	_, coreErr := parseCore(m.MinCore)
	for field, ok := range map[string]bool{
		"channel":  m.Channel == Stable || m.Channel == Dev,
		"version":  IsVersion(m.Version),
		"sha256":   sumErr == nil && len(sum) == 32,
		"size":     m.Size > 0 && m.Size <= maxBinary,
		"date":     !m.Date.IsZero(),
		"min_core": coreErr == nil,
		"contract": m.Contract > 0,
		"url":      m.URL != "",
	} {
		if !ok {
			return fmt.Errorf("the manifest has no valid %s", field)
		}
	}
	return nil
}

// Held says why the build must not run here, or is nil.
func (m Manifest) Held(core string) error {
	if compare(m.Version, MinServer) < 0 {
		return catalogue.Notice("held.too_old", m.Version, MinServer)
	}
	if m.Contract > control.Contract {
		return catalogue.Notice("held.manager", m.Version)
	}
	if CheckCore(core, m.MinCore) != nil {
		return catalogue.Notice("held.core", m.Version, m.MinCore, core)
	}
	return nil
}

var coreSpelling = regexp.MustCompile(`^(\d{4}\.\d{1,2}\.\d+)(?:\.?(dev|b|rc)(\d*))?$`)

// parseCore reads 2026.6.0, 2026.6.0b3 and 2026.6.0.dev202605010230, which come in the reverse of that order.
func parseCore(text string) (*version.Version, error) {
	parts := coreSpelling.FindStringSubmatch(text)
	if parts == nil {
		return nil, fmt.Errorf("%q is not a version of Home Assistant", text)
	}
	return version.NewVersion(parts[1] + map[string]string{"dev": "-0", "b": "-1", "rc": "-2"}[parts[2]])
}

// CheckCore fails, with the reason, unless Home Assistant is at least the version needed.
func CheckCore(core, needed string) error {
	have, err := parseCore(core)
	if err != nil {
		return catalogue.Notice("core.unreadable", core)
	}
	if want, err := parseCore(needed); err != nil || have.LessThan(want) {
		return catalogue.Notice("core.too_old", needed, core)
	}
	return nil
}
