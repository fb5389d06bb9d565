package addon

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/url"
	"slices"
	"strconv"
	"sync"

	"hearthgate/addon/channel"
	"hearthgate/pkg/control"
	"hearthgate/supervisor"
)

// clientPort is the key of the clients' port in config.yaml.
const clientPort = "9584/tcp"

// Options is the add-on's options. config.yaml declares them.
type Options struct {
	Channel        string   `json:"channel"`
	AutoUpdate     bool     `json:"auto_update"`
	Override       string   `json:"version_override"`
	Feed           string   `json:"update_feed"`
	Key            string   `json:"update_key"`
	PublicURL      string   `json:"public_url"`
	AllowedHosts   []string `json:"allowed_hosts"`
	TrustedProxies []string `json:"trusted_proxies"`
	OriginSecret   string   `json:"origin_secret"`
	ReadOnly       bool     `json:"read_only"`
	RateLimit      int      `json:"rate_limit"`
	LogLevel       string   `json:"log_level"`
}

// DefaultOptions is what holds until the owner chooses.
func DefaultOptions() Options {
	return Options{Channel: channel.Stable, AutoUpdate: true, AllowedHosts: []string{}, TrustedProxies: []string{}, RateLimit: control.DefaultRateLimit, LogLevel: "info"}
}

// optionStore is our copy of what the Supervisor and Core say of this add-on. The options live in the Supervisor alone.
type optionStore struct {
	supervisor *supervisor.Client
	level      *slog.LevelVar
	changed    func()

	asking sync.Mutex // so that an older answer never lands after a newer one

	mu        sync.Mutex
	known     facts
	coreHosts []string
}

type facts struct {
	loaded  bool
	options Options
	self    supervisor.Self
	system  supervisor.System
	lan     []string
	direct  string
}

func (f facts) pageLink() string { return "/app/" + f.self.Slug }

// refresh fails only if the Supervisor has never answered: its own restart must not keep a server from starting.
func (s *optionStore) refresh(ctx context.Context) error {
	s.asking.Lock()
	defer s.asking.Unlock()
	if err := s.load(ctx); err != nil && !s.facts().loaded {
		return err
	}
	return nil
}

func (s *optionStore) load(ctx context.Context) (err error) {
	next := facts{loaded: true, options: DefaultOptions(), lan: s.facts().lan, direct: s.facts().direct}
	if next.self, err = s.supervisor.Self(ctx); err != nil {
		return err
	}
	if next.system, err = s.supervisor.System(ctx); err != nil {
		return err
	}
	given, _ := json.Marshal(next.self.Options) // it was JSON a moment ago
	if err := json.Unmarshal(given, &next.options); err != nil {
		return err
	}
	if addresses, err := s.supervisor.Addresses(ctx); err == nil { // the .local name does without
		next.lan = nil
		for _, address := range addresses {
			next.lan = append(next.lan, address.String())
		}
	}
	if direct, err := s.supervisor.DirectURL(ctx); err == nil { // the server does without
		next.direct = direct
	}

	level, _ := control.ParseLevel(next.options.LogLevel) // the Supervisor has checked it
	s.level.Set(level)
	s.mu.Lock()
	s.known = next
	s.mu.Unlock()
	s.changed()
	return nil
}

// change is for the server, which may not choose whose builds are trusted.
func (s *optionStore) change(ctx context.Context, changes map[string]any) error {
	for _, name := range []string{"update_feed", "update_key"} {
		if _, found := changes[name]; found {
			return errors.New(name + " can be changed only on the add-on's Configuration tab")
		}
	}
	s.asking.Lock()
	defer s.asking.Unlock()
	if err := s.supervisor.ChangeOptions(ctx, changes); err != nil {
		return err
	}
	return s.load(ctx)
}

// setCoreURLs allows the names by which the owner reaches Home Assistant, since they lead to this host too.
func (s *optionStore) setCoreURLs(addresses ...string) {
	var hosts []string
	for _, address := range addresses {
		if parsed, err := url.Parse(address); err == nil && parsed.Hostname() != "" {
			hosts = append(hosts, parsed.Host)
		}
	}
	s.mu.Lock()
	s.coreHosts = hosts
	s.mu.Unlock()
	s.changed()
}

func (s *optionStore) facts() facts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.known
}

func (s *optionStore) policy() channel.Policy {
	known := s.facts()
	o := known.options
	return channel.Policy{Source: channel.Source{Feed: o.Feed, Key: o.Key}, Channel: o.Channel, AutoUpdate: o.AutoUpdate, Override: o.Override, Core: known.system.Core}
}

func (s *optionStore) settings() control.Settings {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := s.known
	settings := control.Settings{
		PublicURL: known.options.PublicURL, ReadOnly: known.options.ReadOnly, LogLevel: known.options.LogLevel,
		TrustedProxies: known.options.TrustedProxies, OriginSecret: known.options.OriginSecret, DirectURL: known.direct,
		RateLimit: &known.options.RateLimit, PageLink: known.pageLink(),
		OwnersHosts: append([]string{}, known.options.AllowedHosts...),
		// Other add-ons, such as a proxy, reach us by our own host name.
		AllowedHosts: slices.Concat(known.options.AllowedHosts, s.coreHosts, []string{known.self.Hostname, known.system.Hostname}),
	}
	port, hosts := known.self.Network[clientPort], slices.Clone(known.lan)
	if known.system.Hostname != "" {
		hosts = append(hosts, known.system.Hostname+".local")
	}
	for _, host := range hosts {
		if port != 0 {
			settings.LANURLs = append(settings.LANURLs, "http://"+net.JoinHostPort(host, strconv.Itoa(port)))
		}
	}
	return settings
}
