// Package feedtest serves a signed update feed on loopback, with faults on request.
package feedtest

import (
	"cmp"
	"maps"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"aead.dev/minisign"
	"github.com/stretchr/testify/require"

	"hearthgate/addon/channel"
	"hearthgate/pkg/control"
)

// Feed is a feed with a key of its own.
type Feed struct {
	channel.Source

	t   testing.TB
	key minisign.PrivateKey

	mu        sync.Mutex
	files     map[string][]byte
	date      time.Time
	requests  []string
	intercept Interceptor
}

// An Interceptor may answer in the feed's place, and then returns true.
type Interceptor func(w http.ResponseWriter, r *http.Request, content []byte) bool

// New serves an empty feed until the test ends.
func New(t testing.TB) *Feed {
	t.Helper()
	public, private, err := minisign.GenerateKey(nil)
	require.NoError(t, err)
	f := &Feed{t: t, key: private, files: map[string][]byte{}, date: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	server := httptest.NewServer(f)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	f.Source = channel.Source{Feed: server.URL, Key: public.String()}
	return f
}

// Release publishes a binary as its channel's latest. What the manifest leaves blank gets a value that suits this machine.
func (f *Feed) Release(m channel.Manifest, binary []byte) {
	f.t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.date = f.date.Add(time.Hour)
	m.Channel, m.Arch, m.Date = cmp.Or(m.Channel, channel.Stable), cmp.Or(m.Arch, runtime.GOARCH), cmp.Or(m.Date, f.date)
	m.MinCore, m.Contract = cmp.Or(m.MinCore, channel.MinCore), cmp.Or(m.Contract, control.Contract)
	files, err := channel.Publish(m, binary, f.key)
	require.NoError(f.t, err)
	maps.Copy(f.files, files)
}

// Edit changes the feed's files, as whoever can answer for it could.
func (f *Feed) Edit(change func(files map[string][]byte)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(f.files)
}

// Intercept sets the interceptor, or clears it.
func (f *Feed) Intercept(intercept Interceptor) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.intercept = intercept
}

// Requests counts the requests so far whose path holds part.
func (f *Feed) Requests(part string) (count int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, path := range f.requests {
		if strings.Contains(path, part) {
			count++
		}
	}
	return count
}

func (f *Feed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	content, found := f.files[r.URL.Path[1:]]
	f.requests = append(f.requests, r.URL.Path)
	intercept := f.intercept
	f.mu.Unlock()
	if !found {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(content)))
	if intercept == nil || !intercept(w, r, content) {
		_, _ = w.Write(content)
	}
}

// Binary is in the path of every binary, and of no manifest.
const Binary = "/hearthgate-"

// CutDownloads is an Interceptor that drops the connection halfway through each binary.
func CutDownloads(w http.ResponseWriter, r *http.Request, content []byte) bool {
	if !strings.Contains(r.URL.Path, Binary) {
		return false
	}
	_, _ = w.Write(content[:len(content)/2])
	return true
}
