package channel

import (
	"slices"
	"strings"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
)

// Policy is the owner's options, and the Home Assistant that builds must suit.
type Policy struct {
	Source
	Channel    string
	AutoUpdate bool
	// Override is a version or the URL of a manifest.
	Override string
	Core     string
}

func (p Policy) overrideIsURL() bool { return strings.Contains(p.Override, "://") }

// normalised drops an override that cannot be meant, and says so.
func (p Policy) normalised() (Policy, []control.Notice) {
	p.Source, p.Override = p.OrDefault(), strings.TrimSpace(p.Override)
	if p.Override == "" || p.overrideIsURL() {
		return p, nil
	}
	given := p.Override
	p.Override = strings.TrimLeft(given, "vV")
	var warning control.Notice
	switch {
	case !IsVersion(p.Override):
		warning = catalogue.Notice("override.unreadable", given)
	case compare(p.Override, MinServer) < 0:
		warning = catalogue.Notice("override.too_old", p.Override, MinServer)
	default:
		return p, nil
	}
	p.Override = ""
	return p, []control.Notice{warning}
}

// Lineup lists the builds that can run now, with no network, best first. It
// always ends up holding the bundled one. The notices say why any was passed over.
func (s *Shelf) Lineup(policy Policy) (builds []Build, passedOver []control.Notice) {
	policy, _ = policy.normalised()
	state := s.State()
	usable := func(installed *Build) []Build {
		if installed == nil || state.Rejects(installed.Manifest) {
			return nil
		}
		b := s.locate(*installed)
		if err := b.Held(policy.Core); err != nil {
			passedOver = append(passedOver, control.NoticeOf(err))
			return nil
		}
		if !intact(b) {
			if installed == state.Current {
				passedOver = append(passedOver, catalogue.Notice("build.missing", b.Version))
			}
			return nil
		}
		return []Build{b}
	}
	current, previous := usable(state.Current), usable(state.Previous)

	followsNewest := policy.AutoUpdate && policy.Override == ""
	outdone := func(b []Build) bool {
		return followsNewest && len(b) > 0 && compare(s.Bundled.Version, b[0].Version) >= 0
	}
	bundled := []Build{s.Bundled}
	switch {
	case state.Rejects(s.Bundled.Manifest):
		return slices.Concat(current, previous, bundled), passedOver
	case state.Current == nil || outdone(current) || policy.Override == s.Bundled.Version:
		return slices.Concat(bundled, current, previous), passedOver
	case outdone(previous):
		return slices.Concat(current, bundled, previous), passedOver
	}
	return slices.Concat(current, previous, bundled), passedOver
}
