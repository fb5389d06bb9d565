package server

import (
	"slices"

	"hearthgate/pkg/control"
)

// rules is the settings in force, ready for use.
type rules struct {
	control.Settings // with PublicURL normalised
	hosts            hostPolicy
}

// Apply puts settings in force from the next request. If they are unusable, nothing changes.
func (s *Server) Apply(settings control.Settings) (err error) {
	next := &rules{Settings: settings}
	if next.PublicURL, err = parsePublicURL(settings.PublicURL); err != nil {
		return err
	}
	if next.hosts, err = newHostPolicy(slices.Concat(settings.AllowedHosts, settings.LANURLs, []string{next.PublicURL})); err != nil {
		return err
	}
	s.rules.Store(next)
	s.Runner.SetReadOnly(settings.ReadOnly)
	return nil
}
