package effects

import (
	"context"
	"slices"
	"strings"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// Stored is a config that the home has now.
type Stored struct {
	// Kind is automation, script or dashboard.
	Kind string
	// Name is its entity id, or a dashboard's path.
	Name string
	// Config has any blueprint filled in.
	Config *haconfig.Node
}

// Standing resolves what stored configs can do. Each effect's Origin names its config and the entities that decide
// when that runs, so it differs between two homes just where a config would act on other terms. altered has the keys
// of the entities, and the services of the scripts, whose states or answers a client has just had a say in.
func (r Resolver) Standing(ctx context.Context, stored []Stored, altered ...string) ([]Effect, error) {
	s := r.start(ctx)
	s.anyTime = true
	for _, config := range stored {
		clear(s.seen)
		s.work, s.origin = 0, config.Name+" "+s.deciders(config)
		// What these leave open is the owner's doing, unless a client fills it in.
		route := Route{terms: terms{Triggered: true}}
		if s.heeds(config, altered) {
			s.origin, route.steering = s.origin+" altered", worded
		}
		if config.Kind == "dashboard" {
			for _, tap := range haconfig.Taps(config.Config) {
				s.step(tap, haconfig.OpenScope(), route)
			}
			continue
		}
		e := s.Home.Entity(config.Name)
		if e == nil || e.State() == nil {
			continue // it is disabled
		}
		route = route.through(e)
		scope := haconfig.NewScope(config.Config).Of(config.Name)
		haconfig.Walk(config.Config, haconfig.Facts{}, func(step haconfig.Step) { s.step(step, scope, route) })
	}
	return s.effects, s.err
}

// heeds reports whether something that is altered decides when a config acts, or on what.
func (s *search) heeds(config Stored, altered []string) bool {
	if len(altered) == 0 || config.Kind == "dashboard" {
		return false
	}
	read := strings.Fields(s.deciders(config))
	for _, name := range haconfig.NewTexts(haconfig.Templates(config.Config)...).Mentions() {
		if e := s.Home.ByKey(name); e != nil {
			read = append(read, e.Key())
		}
	}
	for _, r := range haconfig.References(config.Config) {
		if r.Kind == "service" {
			read = append(read, r.Name)
		}
	}
	return slices.ContainsFunc(read, func(key string) bool { return slices.Contains(altered, key) })
}

// deciders lists the keys of the entities that a config's triggers and conditions read.
func (s *search) deciders(config Stored) string {
	if config.Kind == "dashboard" {
		return ""
	}
	var read []*home.Entity
	terms := haconfig.Terms(config.Config.Without("alias", "description"))
	for _, name := range terms.Mentions() {
		if e := s.Home.ByKey(name); e != nil {
			read = append(append(read, e), s.Home.AllMembers(e)...)
		}
	}
	var broad []watcher
	for n := range terms.All() {
		if kind := n.Get("trigger", "condition").String(); n.Get("target") != nil && kind != "" {
			broad = append(broad, watcher{Trigger: haconfig.Trigger{Kind: kind}, target: new(s.selection(Route{}, haconfig.Value{Node: n.Get("target")}))})
		} else if namesAPlace(n.Value) {
			broad = append(broad, watcher{Trigger: haconfig.Trigger{Kind: "template", Source: n.Value}})
		}
	}
	for _, w := range broad {
		domain, _, _ := strings.Cut(w.Kind, ".")
		for e := range s.Home.Entities() {
			// Triggers such as motion.detected are named for what a sensor measures.
			senses := w.target != nil && !slices.Contains(entityDomains, domain) && slices.Contains([]string{"binary_sensor", "sensor", "event"}, e.Domain)
			if e.Entry.HiddenBy == "" && (w.covers(s.Home, e) || senses && w.target.holds(s.Home, e)) {
				read = append(read, e)
			}
		}
	}

	var keys []string
	for _, e := range read {
		if e.State() != nil {
			keys = append(keys, e.Key())
		}
	}
	slices.Sort(keys)
	return strings.Join(slices.Compact(keys), " ")
}

func namesAPlace(text string) bool {
	return strings.Contains(text, "{") && slices.ContainsFunc(sweeps.FindAllStringSubmatch(text, -1), func(sweep []string) bool { return sweep[2] != "" })
}
