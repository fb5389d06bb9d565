// Package control is the contract between the add-on's manager and the server
// that it runs. The two can differ in version, so fields are only ever added,
// and each side ignores those that it does not know.
//
// The server is started as "serve --managed" with three inherited sockets, and
// learns everything else, Core's token included, from the first of them.
package control

import (
	"fmt"
	"log/slog"
	"strings"
	"time"
)

// Contract is what this build speaks. A server that needs more than its manager
// offers says so in its manifest, and is held back.
const Contract = 1

// ServerDir is the part of the add-on's data directory that the server owns. It can write nothing else.
const ServerDir = "server"

// The server's inherited descriptors.
const (
	LinkFD  = 3 // a connection that carries this contract, as lines of JSON
	MCPFD   = 4 // the listener for clients
	PagesFD = 5 // a listener that only the manager can reach
)

// What the manager asks for, and adds to requests, on the PagesFD listener.
const (
	ReadyPath    = "/_ready"
	UserHeader   = "Hearthgate-User"   // the id of an administrator whom the manager has checked
	PrefixHeader = "Hearthgate-Prefix" // the path under which the browser sees the pages
)

// Ready is the answer at ReadyPath.
type Ready struct {
	Version string `json:"version"`
	// Connected is true while the server has a current view of the home.
	Connected bool `json:"connected"`
	// Busy asks that automatic updates wait.
	Busy bool `json:"busy"`
}

// Start is the first message.
type Start struct {
	Contract  int    `json:"contract"`
	CoreURL   string `json:"core_url"`
	CoreToken string `json:"core_token"`
	DataDir   string `json:"data_dir"`
	// FormKey signs the pages' forms. It is the manager's, so that forms outlive a restart.
	FormKey []byte `json:"form_key"`
	Status  Status `json:"status"`
}

// Status is sent again whenever it changes.
type Status struct {
	Settings Settings `json:"settings"`
	Updates  Updates  `json:"updates"`
	// Host is as of the last ReadHost.
	Host *Host `json:"host,omitempty"`
}

// Settings is what the owner has chosen, and what the Supervisor and Core say of our addresses.
type Settings struct {
	PublicURL    string   `json:"public_url"`
	AllowedHosts []string `json:"allowed_hosts"`
	// OwnersHosts is those of them that the option lists. An older manager leaves it nil.
	OwnersHosts []string `json:"owners_hosts"`
	// LANURLs are the server's roots on the LAN. There are none if its port is not published.
	LANURLs  []string `json:"lan_urls"`
	ReadOnly bool     `json:"read_only"`
	LogLevel string   `json:"log_level"`
	// RateLimit is each client's calls a minute: 0 for no limit, and nil for DefaultRateLimit.
	RateLimit      *int     `json:"rate_limit,omitempty"`
	TrustedProxies []string `json:"trusted_proxies,omitempty"`
	OriginSecret   string   `json:"origin_secret,omitempty"`
	// DirectURL is Core's own address, for its sign-in, which the Supervisor's proxy does not carry. It may be blank.
	DirectURL string `json:"direct_url,omitempty"`
	// PageLink opens the settings pages from within Home Assistant. It may be blank.
	PageLink string `json:"page_link,omitempty"`
}

// CallsPerMinute is the rate limit in force.
func (s Settings) CallsPerMinute() int {
	if s.RateLimit == nil {
		return DefaultRateLimit
	}
	return *s.RateLimit
}

// DefaultRateLimit is far more than a conversation needs, and far less than a loop makes.
const DefaultRateLimit = 300

// ParseLevel reads a log level. With an error it still gives the default.
func ParseLevel(name string) (level slog.Level, err error) {
	if level.UnmarshalText([]byte(strings.Replace(strings.ToLower(strings.TrimSpace(name)), "warning", "warn", 1))) != nil {
		return slog.LevelInfo, fmt.Errorf("unknown level %q: choose debug, info, warn or error", name)
	}
	return level, nil
}

// Updates is the installer's state.
type Updates struct {
	Channel    string `json:"channel"`
	AutoUpdate bool   `json:"auto_update"`
	Override   string `json:"override"` // only while it is in force
	HasFeed    bool   `json:"has_feed"`

	Running  string `json:"running"` // blank while no server runs
	Bundled  string `json:"bundled"`
	Offer    string `json:"offer"`    // what Install would run
	Previous string `json:"previous"` // what a rollback would run

	Latest    string    `json:"latest"`
	Notes     string    `json:"notes"`
	CheckedAt time.Time `json:"checked_at"`

	Working    bool   `json:"working"`    // a check or an install is under way
	Installing string `json:"installing"` // the version
	Percent    int    `json:"percent"`

	Warnings []Notice `json:"warnings"`
	Failure  *Failure `json:"failure"`
}

// Notice is something to tell the owner: a key of the catalogue with its
// arguments, and the English for a build that does not know the key.
type Notice struct {
	Key  string   `json:"key"`
	Args []string `json:"args"`
	Text string   `json:"text"`
}

func (n Notice) Error() string { return n.Text }

// FailureKind says what failed.
type FailureKind string

// The kinds.
const (
	PackageFailure FailureKind = "package" // getting or verifying a build
	StartFailure   FailureKind = "start"   // running one
)

// Failure is what went wrong last, until it is put right.
type Failure struct {
	Kind  FailureKind `json:"kind"`
	Cause Notice      `json:"cause"`
	// Down is true if no server is running.
	Down bool `json:"down"`
}

// Op is something that the server may ask of the manager.
type Op string

// The operations. Those that restart the server are answered as soon as they are accepted.
const (
	Check      Op = "check"
	Install    Op = "install"
	RollBack   Op = "roll_back"
	SetOptions Op = "set_options"
	ReadHost   Op = "read_host"
	// Revoke removes all that the manager made in Core, and uninstalls the add-on.
	Revoke Op = "revoke"
)

// Request is one operation.
type Request struct {
	Op      Op             `json:"op"`
	Options map[string]any `json:"options,omitempty"`
}
