package server

import (
	"slices"

	"hearthgate/pkg/control"
	"hearthgate/pkg/edge"
)

// rules is the settings in force, ready for use.
type rules struct {
	control.Settings // with PublicURL normalised
	edge             *edge.Policy
	// ignored says which addresses were unusable, and why.
	ignored error
}

func newRules(settings control.Settings, storedHosts ...string) *rules {
	r := &rules{Settings: settings}
	r.edge, r.ignored = edge.NewPolicy(edge.Config{
		PublicURL: settings.PublicURL, Hosts: slices.Concat(settings.AllowedHosts, settings.LANURLs, storedHosts),
		TrustedProxies: settings.TrustedProxies, OriginSecret: settings.OriginSecret,
	})
	r.PublicURL = r.edge.PublicURL
	return r
}

// Apply puts settings in force from the next request. An unusable address is left out, and is the error.
func (s *Server) Apply(settings control.Settings) error {
	s.hosts.mu.Lock()
	defer s.hosts.mu.Unlock()
	return s.apply(settings)
}

func (s *Server) apply(settings control.Settings) error {
	next := newRules(settings, s.hosts.stored...)
	before := s.rules.Swap(next)
	s.Runner.SetReadOnly(settings.ReadOnly)
	s.Runner.SetRateLimit(settings.CallsPerMinute())
	if s.link != nil && next.ignored != nil && (before == nil || before.ignored == nil) {
		s.log.Error("An option is being ignored.", "cause", next.ignored)
	}
	return next.ignored
}
