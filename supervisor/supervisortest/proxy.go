package supervisortest

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func (s *Supervisor) askCore(ctx context.Context, method, path, contentType string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.coreURL+path, body) //nolint:gosec // it is a proxy, to one fixed host
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.coreToken)
	request.Header.Set("Content-Type", contentType)
	return direct.Do(request) //nolint:gosec // as above
}

// coreRuns answers 502 itself unless Core has finished starting.
func (s *Supervisor) coreRuns(w http.ResponseWriter, r *http.Request) bool {
	ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
	defer cancel()
	var core struct{ State string }
	if response, err := s.askCore(ctx, http.MethodGet, "/api/core/state", "", nil); err == nil {
		_ = json.NewDecoder(response.Body).Decode(&core)
		_ = response.Body.Close()
	}
	if core.State != "RUNNING" {
		http.Error(w, "502: Bad Gateway", http.StatusBadGateway)
	}
	return core.State == "RUNNING"
}

func (s *Supervisor) proxyREST(w http.ResponseWriter, r *http.Request, token string) {
	switch {
	case !s.accepts(token):
		http.Error(w, "401: Unauthorized", http.StatusUnauthorized)
	case strings.HasPrefix(r.URL.Path, "/core/api/hassio") || !slices.Contains([]string{http.MethodGet, http.MethodPost, http.MethodDelete}, r.Method):
		s.refuse(w, r)
	case s.coreRuns(w, r):
		response, err := s.askCore(r.Context(), r.Method, strings.TrimPrefix(r.URL.RequestURI(), "/core"), r.Header.Get("Content-Type"), r.Body)
		if err != nil {
			http.Error(w, "502: Bad Gateway", http.StatusBadGateway)
			return
		}
		defer response.Body.Close()
		w.WriteHeader(response.StatusCode)
		_, _ = io.Copy(w, response.Body)
	}
}

func (s *Supervisor) proxySocket(w http.ResponseWriter, r *http.Request) {
	if !s.coreRuns(w, r) {
		return
	}
	addon, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer addon.CloseNow() //nolint:errcheck // nothing is left to say
	addon.SetReadLimit(4 << 20)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()

	var auth struct {
		Token string `json:"access_token"`
	}
	if wsjson.Write(ctx, addon, object{"type": "auth_required"}) != nil || wsjson.Read(ctx, addon, &auth) != nil {
		return
	}
	if !s.accepts(auth.Token) {
		_ = wsjson.Write(ctx, addon, object{"type": "auth_invalid"})
		return
	}
	if wsjson.Write(ctx, addon, object{"type": "auth_ok"}) != nil { // before Core is dialled
		return
	}

	core, _, err := websocket.Dial(ctx, s.coreURL+"/api/websocket", &websocket.DialOptions{HTTPClient: direct}) //nolint:bodyclose // Dial owns the body
	if err != nil {
		return
	}
	defer core.CloseNow() //nolint:errcheck // nothing is left to say
	core.SetReadLimit(64 << 20)
	var ignored any
	if wsjson.Read(ctx, core, &ignored) != nil || wsjson.Write(ctx, core, object{"type": "auth", "access_token": s.coreToken}) != nil ||
		wsjson.Read(ctx, core, &ignored) != nil {
		return
	}
	go func() {
		defer cancel()
		for {
			if kind, frame, err := core.Read(ctx); err != nil || addon.Write(ctx, kind, frame) != nil {
				return
			}
		}
	}()
	s.relayCommands(ctx, addon, core)
}

func (s *Supervisor) relayCommands(ctx context.Context, addon, core *websocket.Conn) {
	for {
		kind, frame, err := addon.Read(ctx)
		if err != nil {
			return
		}
		var command struct {
			ID   int
			Type string
		}
		_ = json.Unmarshal(frame, &command)
		if strings.HasPrefix(command.Type, "supervisor/") || strings.HasPrefix(command.Type, "hassio/") {
			s.locked(func() { s.refused = append(s.refused, command.Type) })
			err = wsjson.Write(ctx, addon, object{"id": command.ID, "type": "result", "success": false, "error": object{"code": "unauthorized"}})
		} else {
			err = core.Write(ctx, kind, frame)
		}
		if err != nil {
			return
		}
	}
}
