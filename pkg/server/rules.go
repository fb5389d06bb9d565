package server

import (
	"errors"
	"slices"

	"hearthgate/pkg/control"
)

// rules is the settings in force, ready for use.
type rules struct {
	control.Settings // with PublicURL normalised
	hosts            hostPolicy
	// ignored says which addresses were unusable, and why.
	ignored error
}

// Apply puts settings in force from the next request. An unusable address is left out, and is the error.
func (s *Server) Apply(settings control.Settings) error {
	next := &rules{Settings: settings}
	var urlErr, hostErr error
	next.PublicURL, urlErr = parsePublicURL(settings.PublicURL)
	next.hosts, hostErr = newHostPolicy(slices.Concat(settings.AllowedHosts, settings.LANURLs, []string{next.PublicURL}))
	next.ignored = errors.Join(urlErr, hostErr)
	before := s.rules.Swap(next)
	s.Runner.SetReadOnly(settings.ReadOnly)
	if s.link != nil && next.ignored != nil && (before == nil || before.ignored == nil) {
		s.log.Error("An option is being ignored.", "cause", next.ignored)
	}
	return next.ignored
}
