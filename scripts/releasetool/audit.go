package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"aead.dev/minisign"
	"github.com/hashicorp/go-version"
	"go.yaml.in/yaml/v3"

	"hearthgate/addon/channel"
	"hearthgate/pkg/buildinfo"
)

// audit checks that config.yaml, the source and each manifest and binary in dist name one version and commit.
func audit(dist, commit string) error {
	var addOn struct{ Version string }
	text, err := os.ReadFile("config.yaml")
	if err = errors.Join(err, yaml.Unmarshal(text, &addOn)); err != nil {
		return err
	}
	if addOn.Version != buildinfo.Version {
		return fmt.Errorf("config.yaml has version %s, and pkg/buildinfo %s", addOn.Version, buildinfo.Version)
	}
	paths, _ := filepath.Glob(filepath.Join(dist, channel.ManifestPath("*", "*"))) // the pattern is ours
	if len(paths) == 0 {
		fmt.Printf("The tree has version %s. There is no feed in %s to check.\n", addOn.Version, dist)
		return nil
	}
	var released string
	for _, path := range paths {
		m, err := auditManifest(path, commit)
		if err == nil && released != "" && m.Version != released {
			err = fmt.Errorf("it has version %s, and another manifest %s", m.Version, released)
		}
		if released = m.Version; err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	bundled, err := version.NewSemver(addOn.Version)
	if err != nil {
		return err
	}
	// A release of the server alone is ahead of the add-on.
	if version.Must(version.NewSemver(released)).LessThan(bundled) {
		return fmt.Errorf("the feed has version %s, which is older than config.yaml's %s", released, addOn.Version)
	}
	fmt.Printf("The add-on is %s. %d manifests and their binaries are %s, of commit %s.\n", addOn.Version, len(paths), released, commit)
	return nil
}

func auditManifest(path, commit string) (m channel.Manifest, err error) {
	var key minisign.PublicKey
	text, textErr := os.ReadFile(path)
	signature, signatureErr := os.ReadFile(path + channel.SignatureSuffix)
	if err := errors.Join(textErr, signatureErr, key.UnmarshalText([]byte((channel.Source{}).OrDefault().Key)), json.Unmarshal(text, &m), m.Validate()); err != nil {
		return m, err
	}
	binary, err := os.ReadFile(filepath.Join(filepath.Dir(path), m.URL))
	switch {
	case err != nil:
		return m, err
	case !minisign.Verify(key, text, signature):
		return m, errors.New("it is not signed with this tree's key")
	case fmt.Sprintf("%x", sha256.Sum256(binary)) != m.SHA256:
		return m, errors.New("its binary has another hash")
	case m.Commit != commit:
		return m, fmt.Errorf("it is of commit %s, and the tree is at %s", m.Commit, commit)
	case !bytes.Contains(binary, []byte(commit)) || !bytes.Contains(binary, []byte(m.Version)):
		return m, errors.New("its binary does not hold its version and commit")
	case runtime.GOOS != "linux" || runtime.GOARCH != m.Arch:
		return m, nil
	}
	return m, askBinary(binary, fmt.Sprintf("hearthgate %s (commit %s,", m.Version, commit))
}

func askBinary(binary []byte, want string) error {
	dir, err := os.MkdirTemp("", "hearthgate-audit-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "hearthgate")
	if err := os.WriteFile(program, binary, 0o700); err != nil { //nolint:gosec // it must run
		return err
	}
	said, err := exec.CommandContext(context.Background(), program, "version").Output()
	if err == nil && !bytes.HasPrefix(said, []byte(want)) {
		return fmt.Errorf("its binary says: %s", said)
	}
	return err
}
