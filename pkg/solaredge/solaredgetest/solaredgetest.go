// Package solaredgetest is a local stand-in for SolarEdge's API, with the shapes, errors and limits that it documents.
package solaredgetest

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"
)

// What the stand-in knows. The last three must never be passed on.
const (
	AppID   = "app-id"
	Secret  = "app-secret-planted"
	Site    = "4921277"
	Serial  = "7E0A1B2C-3D"
	Address = "12 Planted Street"
)

type object = map[string]any

// Server produces 2 kW at all times. Its fields may be changed only within With.
type Server struct {
	URL string

	// Intercept, if set, sees each request first, and reports whether it has answered.
	Intercept func(w http.ResponseWriter, r *http.Request) bool
	// Life is how long access tokens are said to last, in seconds.
	Life int
	// OnlyJSON has the token route refuse forms.
	OnlyJSON bool
	// Export gives the watts exported in a quarter hour.
	Export func(at time.Time) float64
	// Calls has each request's path and status.
	Calls []string

	mu                    sync.Mutex
	code, access, refresh string
	recent                []time.Time
}

// New serves until the test ends.
func New(t testing.TB) *Server {
	s := &Server{Life: 7200, Export: func(time.Time) float64 { return 0 }}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// With runs do while no request is served.
func (s *Server) With(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// Consent plays the owner at a link, and gives where the browser is then sent.
func (s *Server) Consent(link string) *url.URL {
	asked, _ := url.Parse(link) // a wrong one fails at the callback
	back, _ := url.Parse(asked.Query().Get("redirect_uri"))
	s.With(func() { s.code = rand.Text() })
	back.RawQuery = url.Values{"code": {s.code}, "site_id": {Site}, "state": {asked.Query().Get("state")}}.Encode()
	return back
}

// Expire ends the access token.
func (s *Server) Expire() { s.With(func() { s.access = rand.Text() }) }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Intercept != nil && s.Intercept(w, r) {
		return
	}
	status, body := s.Answer(w.Header(), r)
	s.Calls = append(s.Calls, strings.TrimPrefix(r.URL.Path, "/v2/sites/"+Site)+" "+http.StatusText(status))
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may be gone
}

// Answer is for Intercept, to have a request take effect unanswered.
func (s *Server) Answer(header http.Header, r *http.Request) (status int, body any) {
	path, isOfSite := strings.CutPrefix(r.URL.Path, "/v2/sites/"+Site)
	switch s.recent = append(s.recent, time.Now()); {
	case len(s.recent) > 10 && time.Since(s.recent[len(s.recent)-11]) < time.Minute:
		header.Set("Retry-After", "60")
		return http.StatusTooManyRequests, object{"message": "API rate limit exceeded"}
	case r.URL.Path == "/v2/oauth2/token":
		return s.grant(r)
	case r.URL.Path == "/v2/oauth2/revoke-token":
		s.access, s.refresh = rand.Text(), rand.Text()
		return http.StatusOK, nil
	case r.Header.Get("Authorization") != "Bearer "+s.access:
		return http.StatusUnauthorized, object{"message": "Unauthorized"}
	case !isOfSite:
		return http.StatusNotFound, object{"title": "Not Found"}
	}
	return s.read(path, r.URL.Query())
}

// ForgetMinute lets a test go on as if a minute had passed.
func (s *Server) ForgetMinute() { s.With(func() { s.recent = nil }) }

func (s *Server) grant(r *http.Request) (int, any) {
	fields := map[string]string{}
	if r.Header.Get("Content-Type") == "application/json" {
		_ = json.NewDecoder(r.Body).Decode(&fields) // it then has none
	} else if s.OnlyJSON {
		return http.StatusUnsupportedMediaType, nil
	} else if r.ParseForm() == nil {
		for key := range r.PostForm {
			fields[key] = r.PostForm.Get(key)
		}
	}
	switch {
	case fields["client_id"] != AppID || fields["client_secret"] != Secret:
		return http.StatusUnauthorized, object{"error": "invalid_client"}
	case fields["grant_type"] == "authorization_code" && fields["code"] == s.code, fields["grant_type"] == "refresh_token" && fields["refresh_token"] == s.refresh:
		s.code, s.access, s.refresh = rand.Text(), "planted-"+rand.Text(), "planted-"+rand.Text()
		return http.StatusOK, object{"access_token": s.access, "refresh_token": s.refresh, "expires_in": s.Life, "token_type": "Bearer"}
	}
	return http.StatusBadRequest, object{"error": "invalid_grant"}
}

func (s *Server) read(path string, query url.Values) (int, any) {
	device := object{"name": Address + " " + Site, "serialNumber": Serial}
	switch path {
	case "/alerts":
		return http.StatusOK, []object{{"siteId": 4921277, "type": "NO_COMMUNICATION", "impact": 7, "status": "OPEN", "firstTrigger": "2026-12-01T10:00:00+01:00", "component": device}}
	case "/devices":
		return http.StatusOK, []object{{"type": "INVERTER", "model": "SE8K", "serialNumber": Serial, "name": Address, "active": true}}
	}
	from, errFrom := time.Parse(time.RFC3339, query.Get("from"))
	to, errTo := time.Parse(time.RFC3339, query.Get("to"))
	resolution := query.Get("resolution")
	step := map[string]time.Duration{"QUARTER_HOUR": 15 * time.Minute, "HOUR": time.Hour, "DAY": 24 * time.Hour}[resolution]
	latest := map[string]time.Time{"QUARTER_HOUR": from.Add(12 * time.Hour), "HOUR": from.Add(24 * time.Hour), "DAY": from.AddDate(0, 1, 0).Add(time.Hour)}[resolution]
	if errFrom != nil || errTo != nil || !to.After(from) || step > 0 && to.After(latest) || path == "/power" && step > time.Hour {
		return http.StatusBadRequest, object{"title": "Bad Request", "detail": "site " + Site + " at " + Address}
	}
	if step == 0 {
		step = to.Sub(from)
	}
	series := func(unit string, value func(time.Time) float64) object {
		var values []object
		for at := from; !at.After(to); at = at.Add(step) {
			values = append(values, object{"timestamp": at, "value": value(at)})
		}
		return object{"unit": unit, "resolution": resolution, "values": values}
	}
	steady := func(unit string, value float64) object { return series(unit, func(time.Time) float64 { return value }) }
	return http.StatusOK, map[string]object{
		"/overview": {
			"siteId": 4921277, "location": object{"address": Address},
			"production":  object{"total": 18010, "unit": "WH", "toSelfConsumption": 9980, "toStorage": 7960, "toGrid": 70},
			"consumption": object{"total": 20.41, "unit": "KWH", "fromPv": nil},
		},
		"/energy":              steady("WH", 2000*step.Hours()),
		"/power":               steady("KW", 2),
		"/inverters/telemetry": {"inverters": object{Serial: object{"power": steady("W", 2000), "voltage": steady("VOLT", 231), "serialNumber": Serial}}},
		"/meters/telemetry":    {"meters": object{Serial: object{"exportPower": series("W", s.Export), "importPower": steady("W", 0)}}},
		"/storage/telemetry":   {"storage": object{Serial: object{"chargePower": steady("W", 400), "dischargePower": steady("W", 0), "stateOfEnergy": steady("PERCENTAGE", 60)}}},
	}[path]
}
