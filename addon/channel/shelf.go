package channel

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/google/renameio/v2"
)

// StateFile is the manager's one file in the data directory.
const StateFile = "manager.json"

// State is what the manager remembers. Fields are only ever added.
type State struct {
	// Current is the installed build in use, or nil for the bundled one. Previous is the one before it.
	Current  *Build `json:"current"`
	Previous *Build `json:"previous"`
	// Rejected lists builds that are not to be tried again unasked.
	Rejected []string `json:"rejected"`
	// FeedDates is the newest date seen on each feed and channel.
	FeedDates map[string]time.Time `json:"feed_dates"`
	// Channel and Override are the options as last acted on, so that a change counts as asking.
	Channel  string `json:"channel"`
	Override string `json:"override"`

	Welcomed    bool   `json:"welcomed"`
	HelperEntry string `json:"helper_entry"`
}

// Build is a server that can be run.
type Build struct {
	Manifest
	// Override is the option that asked for this build, if one did.
	Override string `json:"override,omitempty"`
	Path     string `json:"-"`
}

// IsBundled is true of the build in the add-on's image.
func (b Build) IsBundled() bool { return b.SHA256 == "" }

// Is reports whether two values describe the same binary.
func (b Build) Is(other Build) bool { return b.id() == other.id() }

// Shelf keeps the state and the builds. It is safe for concurrent use.
type Shelf struct {
	Bundled Build

	dir string
	log *slog.Logger

	mu    sync.Mutex
	state State
}

// OpenShelf reads the state in dir. A damaged file is set aside, as the bundled build needs none.
func OpenShelf(dir string, bundled Build, log *slog.Logger) (*Shelf, error) {
	s := &Shelf{Bundled: bundled, dir: dir, log: log}
	path := filepath.Join(dir, StateFile)
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err == nil && json.Unmarshal(text, &s.state) != nil {
		log.Warn("The manager's state is damaged, and was set aside. The bundled build runs until the next update.", "file", path+".damaged")
		s.state = State{}
		return s, os.Rename(path, path+".damaged")
	}
	s.sweep()
	return s, nil
}

// State returns a copy of the state.
func (s *Shelf) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := s.state
	state.Rejected, state.FeedDates = slices.Clone(state.Rejected), maps.Clone(state.FeedDates)
	return state
}

// Update changes the state, and writes it atomically. The change holds in memory
// even if the write fails: a full disk must not stop the server.
func (s *Shelf) Update(change func(*State)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state.FeedDates == nil {
		s.state.FeedDates = map[string]time.Time{}
	}
	change(&s.state)
	text, err := json.MarshalIndent(s.state, "", "  ")
	if err != nil {
		return err
	}
	path := filepath.Join(s.dir, StateFile)
	if stored, _ := os.ReadFile(path); string(stored) == string(text) {
		return nil
	}
	if err := renameio.WriteFile(path, text, 0o600, renameio.WithTempDir(s.dir)); err != nil {
		return fmt.Errorf("save the manager's state: %w", err)
	}
	return syncDir(s.dir)
}

// Note is Update for a change that can be lost.
func (s *Shelf) Note(change func(*State)) {
	if err := s.Update(change); err != nil {
		s.log.Warn("The manager's state was not saved.", "cause", err)
	}
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Reject keeps a build from being tried again unasked.
func (state *State) Reject(m Manifest) {
	const remembered = 20
	state.Pardon(m)
	state.Rejected = append(state.Rejected[max(0, len(state.Rejected)-remembered):], m.id())
}

// Pardon undoes Reject.
func (state *State) Pardon(m Manifest) {
	state.Rejected = slices.DeleteFunc(state.Rejected, func(rejected string) bool { return rejected == m.id() })
}

// Rejects reports whether a build is rejected.
func (state *State) Rejects(m Manifest) bool { return slices.Contains(state.Rejected, m.id()) }

// Adopt records that a build has proved itself and is now the one in use.
func (state *State) Adopt(b Build) {
	state.Pardon(b.Manifest)
	former := state.Current
	if state.Current = &b; b.IsBundled() {
		state.Current = nil
	}
	// One override after another must not push out the build that the owner had before them.
	passing := former != nil && former.Override != "" && state.Previous != nil && !state.Previous.Is(b)
	if former != nil && !passing && !former.Is(b) && !state.Rejects(former.Manifest) {
		state.Previous = former
	}
	if state.Previous != nil && (state.Previous.Is(b) || state.Rejects(state.Previous.Manifest)) {
		state.Previous = nil
	}
}
