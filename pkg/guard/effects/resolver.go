package effects

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// Resolver resolves against one view, which must be of the whole home.
type Resolver struct {
	Home    *home.View
	Configs *haconfig.Library
	// Trusts, if set, says whether the owner trusts a script or an automation with this config.
	Trusts func(e *home.Entity, config *haconfig.Node) bool
}

// Calls resolves service calls.
func (r Resolver) Calls(ctx context.Context, actions ...action.Action) ([]Effect, error) {
	s := r.start(ctx)
	for _, a := range actions {
		c := call{domain: a.Domain, service: a.Service, named: a.Entities}
		if len(a.Data) > 0 {
			data, err := haconfig.From(a.Data)
			if err != nil {
				return nil, fmt.Errorf("read the data of %s: %w", a.Name(), err)
			}
			c.data = []haconfig.Value{{Node: data}}
		}
		var route Route
		if c.variablesIn("variables") != nil || c.data != nil && (a.Domain == "script" || !slices.Contains(entityDomains, a.Domain)) {
			route.steering = worded
		}
		s.call(c, route)
	}
	return s.effects, s.err
}

// Config resolves an automation, script, scene or dashboard, as if it were saved and then used.
func (r Resolver) Config(ctx context.Context, kind string, config *haconfig.Node) ([]Effect, error) {
	s := r.start(ctx)
	s.anyTime = true
	eachAfresh := func(scope *haconfig.Scope) func(haconfig.Step) {
		return func(step haconfig.Step) {
			s.origin = step.Fingerprint()
			clear(s.seen)
			s.step(step, scope, Route{terms: terms{steering: worded}})
		}
	}
	switch kind {
	case "automation", "script":
		expanded, err := r.Configs.Expand(ctx, kind, config)
		if err != nil {
			return nil, err
		}
		itself := kind + ".itself"
		for e := range r.Home.Entities("automation") {
			if id := config.Get("id").String(); id != "" && string(e.Entry.UniqueID) == id {
				itself = e.ID
			}
		}
		haconfig.Walk(expanded, haconfig.Facts{}, eachAfresh(haconfig.NewScope(expanded).Of(itself)))
	case "scene":
		s.states(haconfig.Value{Node: config.Get("entities")}, Route{})
	case "dashboard":
		for _, tap := range haconfig.Taps(config) {
			eachAfresh(haconfig.OpenScope())(tap)
		}
	default:
		return nil, fmt.Errorf("no config is of the kind %q", kind)
	}
	return s.effects, s.err
}

// maxWork bounds the steps and commands of one search. Real homes stay far below it.
const maxWork = 300_000

// search is one resolution. Its first error ends it.
type search struct {
	Resolver
	ctx     context.Context
	effects []Effect
	err     error

	origin   string
	seen     map[any]bool
	work     int
	configs  map[*home.Entity]*haconfig.Node
	splits   map[string][]string
	watchers *watchers
	anyTime  bool // the steps are to run later, when an alarm may be in any mode
	probing  bool // this search only serves another, to learn whether an automation secures anything
}

func (r Resolver) start(ctx context.Context) *search {
	return &search{Resolver: r, ctx: ctx, seen: map[any]bool{}, configs: map[*home.Entity]*haconfig.Node{}}
}

func (s *search) add(e Effect) {
	e.Origin = s.origin
	s.effects = append(s.effects, e)
}

func (s *search) goesOn() bool {
	if s.work++; s.work > maxWork {
		s.fail(fault.New(fault.Forbidden, "This sets off too much for Hearthgate to tell what it would do."))
	}
	return s.err == nil
}

// first is true the first time that it is asked of a key, which is what ends cycles.
func (s *search) first(key any) bool {
	if s.seen[key] {
		return false
	}
	s.seen[key] = true
	return s.goesOn()
}

func (s *search) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// readable reports whether a config was read. Core's refusal to give one ends nothing.
func (s *search) readable(err error) bool {
	if err != nil && !errors.Is(err, haconfig.ErrUnreadable) {
		s.fail(err)
	}
	return err == nil
}
