// Releasetool is the part of scripts/release and scripts/release-audit that needs minisign.
//
//	releasetool keygen KEY_FILE                                      prints the public key
//	releasetool sign KEY_FILE OUT_DIR VERSION COMMIT DATE ARCH BINARY NOTES
//	releasetool audit DIST_DIR COMMIT
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"aead.dev/minisign"

	"hearthgate/addon/channel"
	"hearthgate/pkg/control"
)

func main() {
	err := errors.New("run this through scripts/release")
	switch a := os.Args[1:]; {
	case len(a) == 2 && a[0] == "keygen":
		err = keygen(a[1])
	case len(a) == 9 && a[0] == "sign":
		err = sign(a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8])
	case len(a) == 3 && a[0] == "audit":
		err = audit(a[1], a[2])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func readKey(path string) (key minisign.PrivateKey, public string, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return key, "", err
	}
	if err := key.UnmarshalText(text); err != nil {
		return key, "", fmt.Errorf("%s: %w", path, err)
	}
	return key, fmt.Sprint(key.Public()), nil
}

// keygen keeps a key that is there: every installed add-on trusts only that one.
func keygen(path string) error {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		_, key, err := minisign.GenerateKey(nil)
		if err != nil {
			return err
		}
		text, err := key.MarshalText()
		if err != nil {
			return err
		}
		if err := write(path, text); err != nil {
			return err
		}
	}
	_, public, err := readKey(path)
	if err == nil {
		fmt.Println(public)
	}
	return err
}

func sign(keyFile, out, version, commit, date, arch, binaryFile, notes string) error {
	key, public, err := readKey(keyFile)
	if err != nil {
		return err
	}
	if public != (channel.Source{}).OrDefault().Key {
		return fmt.Errorf("%s is not the key that this tree's builds trust: see 'scripts/release init'", keyFile)
	}
	m := channel.Manifest{Channel: channel.Stable, Version: version, Commit: commit, Arch: arch, MinCore: channel.MinCore, Contract: control.Contract, Notes: notes}
	if strings.Contains(version, "-") {
		m.Channel = channel.Dev
	}
	if m.Date, err = time.Parse(time.RFC3339, date); err != nil {
		return err
	}
	binary, err := os.ReadFile(binaryFile)
	if err != nil {
		return err
	}
	files, err := channel.Publish(m, binary, key)
	for name, content := range files {
		err = errors.Join(err, write(filepath.Join(out, name), content))
	}
	return err
}

func write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
