//go:build e2e

package e2e

import (
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// wire carries connections to a server. It can be cut, and counts the bytes that it carries there.
type wire struct {
	url  string
	sent atomic.Int64
	open sync.Map
}

func newWire(t *testing.T, to string) *wire {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	w := &wire{url: "http://" + listener.Addr().String()}
	t.Cleanup(func() { _ = listener.Close(); w.cut() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			w.open.Store(near, nil)
			go func() {
				defer w.open.Delete(near)
				defer near.Close()
				if far, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(to, "http://")); err == nil {
					go func() { _, _ = io.Copy(far, io.TeeReader(near, w)); _ = far.Close() }()
					_, _ = io.Copy(near, far)
				}
			}()
		}
	}()
	return w
}

func (w *wire) Write(carried []byte) (int, error) {
	w.sent.Add(int64(len(carried)))
	return len(carried), nil
}

func (w *wire) cut() {
	for open := range w.open.Range {
		if conn, ok := open.(net.Conn); ok {
			_ = conn.Close()
		}
	}
}
