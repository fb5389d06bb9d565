package lifecycle

import (
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"time"
)

// Port is the clients' listening socket. The manager holds it, so while one
// server gives way to the next, connections queue instead of being refused.
type Port struct {
	Addr net.Addr

	file *os.File

	mu      sync.Mutex
	timer   *time.Timer
	standIn *http.Server
}

// OpenPort listens. The caller must Close the port.
func OpenPort(address string) (*Port, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	file, err := inheritable(listener)
	return &Port{Addr: listener.Addr(), file: file}, err
}

// Close frees the port, once no server has it either.
func (p *Port) Close() error {
	p.attended()
	return p.file.Close()
}

// unattended has the manager answer 503 itself, unless attended is called within patience.
func (p *Port) unattended(patience time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		return
	}
	standIn := &http.Server{Handler: http.HandlerFunc(apologise), ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 10 * time.Second}
	standIn.SetKeepAlivesEnabled(false)
	p.standIn, p.timer = standIn, time.AfterFunc(patience, func() {
		if listener, err := net.FileListener(p.file); err == nil {
			_ = standIn.Serve(listener) // which closes the listener, at once if attended came first
		}
	})
}

func (p *Port) attended() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	p.timer.Stop()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if p.standIn.Shutdown(ctx) != nil {
		_ = p.standIn.Close()
	}
	p.timer, p.standIn = nil, nil
}

func apologise(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Retry-After", "10")
	w.WriteHeader(http.StatusServiceUnavailable)
	_, _ = io.WriteString(w, `{"error":"unavailable","error_description":"Hearthgate's server is not running. Its page in Home Assistant says why."}`)
}
