package simhome

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const (
	version = "2026.12.0"
	// maxQueued is where Core, too, drops a client that does not read.
	maxQueued = 4096
)

// Server is a Home on a loopback port.
type Server struct {
	*Home
	URL   string
	Token string

	http    *http.Server
	stop    context.CancelFunc
	workers sync.WaitGroup
}

// Listen serves the home directly, and under /core as the Supervisor's proxy does. The caller must Close it.
func (h *Home) Listen(ctx context.Context) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	s := &Server{Home: h, URL: "http://" + listener.Addr().String(), Token: rand.Text(), stop: stop}
	s.http = &http.Server{
		Handler:           http.HandlerFunc(s.route),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	s.workers.Go(func() { _ = s.http.Serve(listener) })
	return s, nil
}

// Close stops the server.
func (s *Server) Close() {
	s.stop()
	_ = s.http.Close()
	s.workers.Wait()
}

var configPath = regexp.MustCompile(`^(?:/core)?/api/config/(automation|script|scene)/config/(.+)$`)

func (s *Server) route(w http.ResponseWriter, request *http.Request) {
	faults, config := s.currentFaults(), configPath.FindStringSubmatch(request.URL.Path)
	switch {
	case faults.Status != 0:
		http.Error(w, http.StatusText(faults.Status), faults.Status)
	case request.URL.Path == "/api/core/state": // what the Supervisor asks before it proxies
		_ = json.NewEncoder(w).Encode(Object{"state": cmp.Or(faults.State, "RUNNING")})
	case config != nil && request.Header.Get("Authorization") == "Bearer "+s.Token:
		s.serveConfig(w, request, config[1], config[2])
	case strings.HasPrefix(request.URL.Path, "/api/calendars/"):
		_ = json.NewEncoder(w).Encode([]Object{})
	case request.URL.Path != "/api/websocket" && request.URL.Path != "/core/websocket":
		http.NotFound(w, request)
	default:
		conn, err := websocket.Accept(w, request, nil)
		if err != nil {
			return
		}
		defer conn.CloseNow() //nolint:errcheck // nothing is left to say
		conn.SetReadLimit(4 << 20)
		if s.admit(request.Context(), conn) && !faults.DropAfterAuth {
			s.converse(request.Context(), conn)
		}
	}
}

func (s *Server) admit(ctx context.Context, conn *websocket.Conn) bool {
	var auth struct {
		Token string `json:"access_token"`
	}
	if wsjson.Write(ctx, conn, Object{"type": "auth_required", "ha_version": version}) != nil || wsjson.Read(ctx, conn, &auth) != nil {
		return false
	}
	if auth.Token != s.Token {
		_ = wsjson.Write(ctx, conn, Object{"type": "auth_invalid", "message": "Invalid access token or password"})
		return false
	}
	return wsjson.Write(ctx, conn, Object{"type": "auth_ok", "ha_version": version}) == nil
}

// socket is one client. The Home's lock guards lastID and topics.
type socket struct {
	queue    chan []byte
	close    context.CancelFunc
	coalesce atomic.Bool
	lastID   int
	topics   map[int]string
}

func (h *Home) converse(ctx context.Context, conn *websocket.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	s := &socket{queue: make(chan []byte, maxQueued), close: cancel, topics: map[int]string{}}
	h.mu.Lock()
	h.sockets[s] = struct{}{}
	h.mu.Unlock()

	var writer sync.WaitGroup
	writer.Go(func() { s.write(ctx, conn) })
	for ctx.Err() == nil {
		var c command
		if wsjson.Read(ctx, conn, &c) != nil {
			break
		}
		h.waitWhileStalled(ctx)
		h.handle(s, &c)
	}
	cancel()
	writer.Wait()

	h.mu.Lock()
	delete(h.sockets, s)
	h.mu.Unlock()
}

func (s *socket) write(ctx context.Context, conn *websocket.Conn) {
	for {
		var batch [][]byte
		select {
		case message := <-s.queue:
			batch = append(batch, message)
		case <-ctx.Done():
			return
		}
		for s.coalesce.Load() && len(s.queue) > 0 {
			batch = append(batch, <-s.queue)
		}
		frame := batch[0]
		if len(batch) > 1 {
			frame = slices.Concat([]byte("["), bytes.Join(batch, []byte(",")), []byte("]"))
		}
		if ctx.Err() != nil || conn.Write(ctx, websocket.MessageText, frame) != nil {
			return
		}
	}
}

func (s *socket) send(message Object) {
	encoded, err := json.Marshal(message)
	if err != nil || len(s.queue) == maxQueued {
		s.close()
		return
	}
	s.queue <- encoded // senders hold the Home's lock, so there is still room
}

func (s *socket) reply(c *command, result any, refused *refusal) {
	if refused != nil {
		s.send(Object{"id": c.ID, "type": "result", "success": false, "error": refused})
		return
	}
	s.send(Object{"id": c.ID, "type": "result", "success": true, "result": result})
}
