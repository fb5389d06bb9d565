// Package supervisortest stands in for the Supervisor, in front of a Home
// Assistant. It keeps to the Supervisor's habits that an add-on can trip over:
// roles, options replaced whole, a new token at each start, a proxy that answers
// 502 until Core runs and says auth_ok before it dials, and ingress under a prefix.
package supervisortest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// Slug is the add-on's installed name, which has the repository's hash in front.
const Slug = "0a1b2c3d_hearthgate"

type object = map[string]any

// Manifest is what the Supervisor reads from config.yaml.
type Manifest struct {
	CoreAPI bool   `yaml:"homeassistant_api"`
	API     bool   `yaml:"hassio_api"`
	Options object `yaml:"options"`
	Schema  object `yaml:"schema"`
}

// Supervisor is the stand-in.
type Supervisor struct {
	URL string

	server             *httptest.Server
	manifest           Manifest
	coreURL, coreToken string

	mu          sync.Mutex
	token       string
	coreVersion string
	options     object
	port        int
	uninstalled bool
	refused     []string
}

// New serves the add-on that manifestFile declares, and proxies Core with an administrator's token. The caller must Close it.
func New(manifestFile, coreURL, coreToken, coreVersion string) (*Supervisor, error) {
	s := &Supervisor{coreURL: coreURL, coreToken: coreToken, coreVersion: coreVersion, options: object{}, token: rand.Text()}
	text, err := os.ReadFile(manifestFile)
	if err != nil {
		return nil, err
	}
	if err := yaml.Unmarshal(text, &s.manifest); err != nil {
		return nil, err
	}
	s.server = httptest.NewServer(http.HandlerFunc(s.route))
	s.URL = s.server.URL
	return s, nil
}

// Close stops serving.
func (s *Supervisor) Close() {
	s.server.CloseClientConnections()
	s.server.Close()
}

func (s *Supervisor) locked(use func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	use()
}

// NewToken ends the add-on's token and gives it another, as at each start. port is where its clients' port is published.
func (s *Supervisor) NewToken(port int) (token string) {
	token = strings.ToLower(rand.Text() + rand.Text())
	s.locked(func() { s.token, s.port = token, port })
	return token
}

// SetCoreVersion changes what Home Assistant's version is said to be.
func (s *Supervisor) SetCoreVersion(version string) { s.locked(func() { s.coreVersion = version }) }

// Options is the defaults, and over them what was saved.
func (s *Supervisor) Options() (options object) {
	options = maps.Clone(s.manifest.Options)
	s.locked(func() { maps.Copy(options, s.options) })
	return options
}

// SaveOptions replaces all saved options. Unknown keys vanish, and null is refused.
func (s *Supervisor) SaveOptions(options object) error {
	saved := object{}
	for name, value := range options {
		rule, known := s.manifest.Schema[name]
		if !known {
			continue
		}
		if !satisfies(rule, value) {
			return fmt.Errorf("invalid value for option %s", name)
		}
		saved[name] = value
	}
	s.locked(func() { s.options = saved })
	return nil
}

func satisfies(rule, value any) bool {
	text, isText := value.(string)
	name, single := rule.(string)
	switch name = strings.TrimSuffix(name, "?"); {
	case !single:
		_, isList := value.([]any)
		return isList
	case name == "bool":
		_, isBool := value.(bool)
		return isBool
	case strings.HasPrefix(name, "int("):
		_, err := strconv.ParseUint(fmt.Sprint(value), 10, 32)
		return err == nil
	case name == "url":
		return strings.Contains(text, "://")
	case strings.HasPrefix(name, "list("):
		return slices.Contains(strings.Split(name[len("list("):len(name)-1], "|"), text)
	}
	return isText
}

// Uninstalled reports whether the add-on has asked to be uninstalled.
func (s *Supervisor) Uninstalled() (uninstalled bool) {
	s.locked(func() { uninstalled = s.uninstalled })
	return uninstalled
}

// Refused lists the requests that were beyond the add-on's role.
func (s *Supervisor) Refused() (paths []string) {
	s.locked(func() { paths = slices.Clone(s.refused) })
	return paths
}

func (s *Supervisor) accepts(token string) (accepted bool) {
	s.locked(func() { accepted = token == s.token })
	return accepted
}

func (s *Supervisor) refuse(w http.ResponseWriter, r *http.Request) {
	s.locked(func() { s.refused = append(s.refused, r.Method+" "+r.URL.Path) })
	http.Error(w, "403: Forbidden", http.StatusForbidden)
}

func (s *Supervisor) route(w http.ResponseWriter, r *http.Request) {
	path, token := r.URL.Path, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	open := path == "/info" || strings.HasPrefix(path, "/addons/self/")
	switch {
	case path == "/core/websocket" && s.manifest.CoreAPI:
		s.proxySocket(w, r)
	case strings.HasPrefix(path, "/core/api/") && s.manifest.CoreAPI:
		s.proxyREST(w, r, token)
	case token == "":
		http.Error(w, "401: Unauthorized", http.StatusUnauthorized)
	case !s.accepts(token) || !open && (!s.manifest.API || !strings.HasSuffix(path, "/info")):
		s.refuse(w, r)
	default:
		data, err := s.answer(r)
		envelope := object{"result": "ok", "data": data}
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			envelope = object{"result": "error", "message": err.Error()}
		}
		_ = json.NewEncoder(w).Encode(envelope)
	}
}

func (s *Supervisor) answer(r *http.Request) (data object, err error) {
	switch options := s.Options(); r.Method + " " + r.URL.Path {
	case "GET /info":
		s.locked(func() { data = object{"homeassistant": s.coreVersion, "hostname": "homeassistant"} })
	case "GET /addons/self/info":
		s.locked(func() {
			data = object{"slug": Slug, "hostname": strings.ReplaceAll(Slug, "_", "-"), "options": options, "network": object{"9584/tcp": s.port}}
		})
	case "GET /core/info":
		var core netip.AddrPort
		core, err = netip.ParseAddrPort(strings.TrimPrefix(s.coreURL, "http://"))
		data = object{"ip_address": core.Addr(), "port": core.Port(), "ssl": false}
	case "GET /host/info":
		data = object{"hostname": "planted-host", "disk_free": 7.5, "disk_total": 30, "disk_used": 22.5, "boot_timestamp": 1790000000000000}
	case "GET /resolution/info":
		data = object{"unhealthy": []string{}, "issues": []object{{"type": "no_current_backup", "reference": "planted"}, {"type": "planted"}}}
	case "GET /network/info":
		data = object{"host_internet": true, "interfaces": []object{
			{"interface": "wlan0", "primary": false, "connected": false, "ipv4": nil},
			{"interface": "eth0", "primary": true, "connected": true, "ipv4": object{"address": []string{"127.0.0.1/8"}}},
		}}
	case "POST /addons/self/options":
		var body struct{ Options object }
		if err = json.NewDecoder(r.Body).Decode(&body); err == nil {
			err = s.SaveOptions(body.Options)
		}
	case "POST /addons/self/uninstall":
		s.locked(func() { s.uninstalled = true })
	default:
		err = fmt.Errorf("the stand-in does not know %s", r.URL.Path)
	}
	return data, err
}
