package effects

import (
	"regexp"
	"slices"
	"strings"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// variables is what a caller passes to a script. Nil is none.
type variables struct {
	maps  []haconfig.Value
	known bool
}

var anyVariables = &variables{}

type running struct {
	entity    *home.Entity
	variables *variables
	facts     haconfig.Facts
	terms
}

// run follows the steps of a script or an automation.
func (s *search) run(e *home.Entity, given *variables, facts haconfig.Facts, route Route) {
	if given != nil && slices.Contains(route.Via, e) {
		given = anyVariables // each round of a recursion would otherwise look new
	}
	if !s.first(running{e, given, facts, route.terms}) {
		return
	}
	route = route.through(e)
	config := s.config(e)
	if config == nil {
		s.unknown(haconfig.NewText(e.Key()), "", route)
		return
	}
	if route.Trusted == nil && s.Trusts != nil && s.Trusts(e, config) {
		route.Trusted = e
	}
	scope := haconfig.OpenScope()
	if given == nil {
		scope = haconfig.NewScope(config).Called().Of(e.ID)
	} else if given.known {
		scope = haconfig.NewScope(config, given.maps...).Called().Of(e.ID)
	}
	s.event(map[string]string{"script": "script_started", "automation": "automation_triggered"}[e.Domain], haconfig.Value{}, route)
	haconfig.Walk(config, facts, func(step haconfig.Step) { s.step(step, scope, route) })
}

// config is nil if Core does not give it.
func (s *search) config(e *home.Entity) *haconfig.Node {
	config, known := s.configs[e]
	if !known {
		var err error
		config, err = s.Configs.Running(s.ctx, e.ID)
		s.readable(err)
		s.configs[e] = config
	}
	return config
}

func (s *search) automation(e *home.Entity, c command, route Route) {
	isOn := e.State() != nil && e.State().Value == "on"
	if c.service == "automation.trigger" {
		s.run(e, c.variables, haconfig.Facts{}, route)
		return
	}
	// Once it is on it runs by itself, unchecked.
	if c.way == either || c.way == opens && !isOn {
		s.run(e, nil, haconfig.Facts{}, route)
	}
	if c.way&closes != 0 && isOn && s.secures(e) {
		s.add(Effect{Kind: Unguard, Entity: e, Service: c.service, Route: route})
	}
}

// secures reports whether an automation's own steps lock, close an entrance or arm.
func (s *search) secures(e *home.Entity) bool {
	if s.probing {
		return false
	}
	own := s.start(s.ctx)
	own.configs, own.watchers, own.probing, own.work = s.configs, &watchers{}, true, s.work
	own.run(e, nil, haconfig.Facts{}, Route{terms: terms{Triggered: true}})
	s.work = own.work
	s.fail(own.err)
	return slices.ContainsFunc(own.effects, func(e Effect) bool { return e.Kind == Secure || e.Kind == Lower })
}

func (s *search) unknown(step *haconfig.Node, service string, route Route) {
	if route.speculates() {
		s.add(Effect{Kind: Anything, Service: service, Route: route, unknown: step.Digest()})
	}
}

func (s *search) step(step haconfig.Step, scope *haconfig.Scope, route Route) {
	if !s.goesOn() {
		return
	}
	v := haconfig.Value{Node: step.Node, Scope: scope}
	switch step.Kind {
	case haconfig.CallStep:
		s.callStep(v, route)
	case haconfig.DeviceStep:
		s.deviceStep(v, route)
	case haconfig.SceneStep:
		target := haconfig.MapOf("entity_id", step.Get("scene"))
		s.call(call{domain: "scene", service: "turn_on", step: step.Node, targets: []haconfig.Value{{Node: target, Scope: scope}}}, route)
	case haconfig.EventStep:
		data := v.Get("event_data")
		if step.Get("event_data_template") != nil {
			data = haconfig.Value{Node: haconfig.NewText("{{ data }}"), Scope: haconfig.OpenScope()}
		}
		s.event(step.Get("event").String(), data, route)
	case haconfig.WaitStep:
	default:
		s.unknown(step.Node, "", route)
	}
}

var serviceName = regexp.MustCompile(`^([a-z0-9_]+)\.([a-z0-9_\x00]+)$`)

func (s *search) callStep(step haconfig.Value, route Route) {
	c := call{step: step.Node}
	if s.readsWords(step) {
		route.steering = worded
	}
	var known bool
	c.targets, known = step.Get("target").Maps()
	c.openTarget = !known
	if len(c.targets) == 1 && !step.Get("target").IsTemplate() {
		c.exclude = step.Get("target").Get("exclude")
	}
	c.targets = append(c.targets, haconfig.Value{Node: step.Node.Without("device_id", "area_id", "floor_id", "label_id"), Scope: step.Scope})
	for _, key := range []string{"data", "data_template"} {
		data, known := step.Get(key).Maps()
		c.data, c.openData = append(c.data, data...), c.openData || !known
	}

	for _, name := range step.Get("action", "service", "service_template").Texts() {
		parts := serviceName.FindStringSubmatch(strings.ToLower(name))
		switch {
		case parts == nil && name != "" && !isIncomplete(name):
			s.unknownCall(c, route)
		case parts == nil:
		case !strings.Contains(name, haconfig.Wild):
			c.domain, c.service = parts[1], parts[2]
			s.call(c, route)
		default:
			c.domain = parts[1]
			s.callMatching(c, parts[2], route)
		}
	}
}

// readsWords reports whether a text helper, which a client may have filled in beforehand, picks a step's service or target.
func (s *search) readsWords(step haconfig.Value) bool {
	picking := []*haconfig.Node{step.Node.Get("action", "service", "service_template"), step.Node.Get("target")}
	if data := step.Node.Get("data", "data_template"); data.Is(haconfig.Text) {
		picking = append(picking, data)
	} else {
		picking = append(picking, data.Get("entity_id"), data.Get("area_id"), data.Get("entities"))
	}
	for line := range strings.Lines(step.Scope.Sources(picking...)) {
		if strings.Contains(line, "{") && strings.Contains(line, "text.") || strings.HasPrefix(line, "input_text.") && !strings.Contains(picking[0].String(), "input_text.") {
			return true
		}
	}
	return false
}

// isIncomplete is true of what a template leaves when a variable is unset, which Core would refuse.
var isIncomplete = regexp.MustCompile(`^\w*\.?\w*$`).MatchString

// callMatching calls each service of a domain that a half-known name could be.
func (s *search) callMatching(c call, pattern string, route Route) {
	if s.Home.Need(home.PartServices) != nil {
		s.unknownCall(c, route)
		return
	}
	// Whose script it is, is as open as a templated target.
	if c.domain == "script" {
		if route = route.perhaps(); !route.speculates() {
			return
		}
	}
	matches := regexp.MustCompile("^" + strings.ReplaceAll(pattern, haconfig.Wild, ".*") + "$").MatchString
	for _, c.service = range s.Home.Services(c.domain) {
		if matches(c.service) {
			s.call(c, route)
		}
	}
}

// unknownCall is for a service that could be any. Its targets say what the worst would be.
func (s *search) unknownCall(c call, route Route) {
	s.unknown(c.step, "", route)
	if route.speculates() && speaksOfDisarming(c.allTexts()...) {
		s.add(Effect{Kind: Disarm, Route: route.perhaps()})
	}
	targets := s.targets(c, route, false)
	if route.speculates() {
		targets.entities = slices.Concat(targets.entities, targets.placed, s.drawn(targets))
	}
	if targets.wild && route.speculates() {
		targets.entities = slices.AppendSeq(targets.entities, s.Home.Entities("alarm_control_panel"))
	}
	for _, e := range targets.entities {
		s.follow(e, command{way: either, variables: anyVariables}, route.perhaps())
	}
}

// deviceServices names the service behind each type of device action that is not called the same.
var deviceServices = map[string]string{
	"cover.open": "open_cover", "cover.close": "close_cover", "cover.stop": "stop_cover",
	"cover.open_tilt": "open_cover_tilt", "cover.close_tilt": "close_cover_tilt",
	"cover.set_position": "set_cover_position", "cover.set_tilt_position": "set_cover_tilt_position",
}

func (s *search) deviceStep(step haconfig.Value, route Route) {
	c := call{domain: step.Node.Get("domain").String(), service: step.Node.Get("type").String(), step: step.Node}
	if c.domain == "alarm_control_panel" {
		c.service = "alarm_" + c.service
	} else if service := deviceServices[c.domain+"."+c.service]; service != "" {
		c.service = service
	}
	if step.Node.Get("entity_id") != nil {
		step.Node = step.Node.Without("device_id")
	}
	c.data = []haconfig.Value{step}
	if c.domain == "" {
		s.unknown(step.Node, "", route)
		return
	}
	s.call(c, route)
}
