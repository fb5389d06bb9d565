package channel

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

const (
	buildsDir       = "builds"
	downloadTimeout = 300 * time.Second
	// headroom is left free, so that a download never starves the database.
	headroom = 16 << 20
)

// locate fills in the path of an installed build. It is named by its hash, so a new build never overwrites one that runs.
func (s *Shelf) locate(b Build) Build {
	b.Path = filepath.Join(s.dir, buildsDir, filepath.Base(b.SHA256))
	return b
}

// intact reports whether an installed build's file is there and is what was signed.
// A restore from a backup leaves it missing, or made for another machine.
func intact(b Build) bool {
	file, err := os.Open(b.Path)
	if err != nil {
		return false
	}
	defer file.Close()
	return b.Arch == runtime.GOARCH && verify(b.Manifest, io.Discard, file) == nil
}

// verify copies a binary, and fails unless it is the one in the manifest.
func verify(m Manifest, to io.Writer, from io.Reader) error {
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(hash, to), io.LimitReader(from, m.Size+1))
	switch {
	case err != nil:
		return fmt.Errorf("the download stopped after %d of %d bytes: %w", size, m.Size, err)
	case size != m.Size:
		return fmt.Errorf("%w: the download is not the %d bytes that the manifest says", errUntrusted, m.Size)
	case hex.EncodeToString(hash.Sum(nil)) != m.SHA256:
		return fmt.Errorf("%w: the download's SHA-256 is not the manifest's", errUntrusted)
	}
	return nil
}

// fetch puts a build on the shelf, unless it is there. It has no name until it is verified.
func (s *Shelf) fetch(ctx context.Context, client *http.Client, b Build, progress func(percent int)) (Build, error) {
	if b = s.locate(b); intact(b) {
		return b, nil
	}
	dir := filepath.Dir(b.Path)
	//nolint:gosec // the server, which is another user, has to run what is here
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o755)); err != nil {
		return b, err
	}
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) == nil && float64(disk.Bavail)*float64(disk.Bsize) < float64(b.Size+headroom) {
		return b, fmt.Errorf("the disk is full: %d MB must be free", (b.Size+headroom)>>20+1)
	}
	file, err := renameio.NewPendingFile(b.Path, renameio.WithTempDir(dir), renameio.WithStaticPermissions(0o755))
	if err != nil {
		return b, err
	}
	defer file.Cleanup() //nolint:errcheck // sweep removes what this cannot

	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	meter := &meter{total: b.Size, report: progress}
	if err := get(ctx, client, b.URL, func(body io.Reader) error { return verify(b.Manifest, io.MultiWriter(file, meter), body) }); err != nil {
		return b, err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return b, err
	}
	return b, syncDir(dir)
}

// meter reports in steps of 5%, as each report becomes a state change in Home Assistant.
type meter struct {
	total, done int64
	report      func(percent int)
}

func (m *meter) Write(p []byte) (int, error) {
	before := m.done * 20 / m.total
	m.done += int64(len(p))
	if step := m.done * 20 / m.total; step != before {
		m.report(int(min(step*5, 100)))
	}
	return len(p), nil
}

// sweep removes the builds that the state does not name, and what an interrupted download left.
func (s *Shelf) sweep() {
	state := s.State()
	var keep []string
	for _, b := range []*Build{state.Current, state.Previous} {
		if b != nil {
			keep = append(keep, b.SHA256)
		}
	}
	builds, _ := os.ReadDir(filepath.Join(s.dir, buildsDir))
	for _, entry := range builds {
		if !slices.Contains(keep, entry.Name()) {
			_ = os.Remove(filepath.Join(s.dir, buildsDir, entry.Name())) // the next sweep tries again
		}
	}
}
