package effects

import (
	"cmp"
	"slices"
	"strings"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

func (w watcher) hears(eventType string) bool {
	return slices.ContainsFunc(w.Get("event_type").Strings(), func(wanted string) bool { return wanted == eventType || wanted == "*" })
}

// event follows the automations that an event can set off.
func (s *search) event(eventType string, data haconfig.Value, route Route) {
	for _, w := range s.watching().byKind["event"] {
		templated := data.Scope != nil && strings.Contains(strings.Join(w.Get("event_type").Strings(), ""), "{")
		if (w.hears(eventType) || templated) && mayMatch(w.Get("event_data"), data) {
			s.fire(w, haconfig.Facts{}, map[bool]steering{true: worded}[data.Scope != nil && data.Node != nil], route)
		}
	}
}

// timerEvents names what each of a timer's services leads to, sooner or later.
var timerEvents = map[string]string{"timer.start": "started restarted finished", "timer.finish": "finished", "timer.pause": "paused", "timer.cancel": "cancelled"}

func (s *search) timerEvents(timer *home.Entity, c command, route Route) {
	data := haconfig.MapOf("entity_id", haconfig.NewText(timer.ID))
	for event := range strings.FieldsSeq(cmp.Or(timerEvents[c.service], "changed started restarted finished paused cancelled")) {
		s.event("timer."+event, haconfig.Value{Node: data}, route)
	}
}

// mayMatch is false only if the data has a text where the filter wants another.
func mayMatch(filter *haconfig.Node, data haconfig.Value) bool {
	for key, wanted := range filter.Fields() {
		given, known := data.Get(key).Literal()
		if known && wanted.Is(haconfig.Text) && data.Node.Get(key).Is(haconfig.Text) && !strings.Contains(wanted.Value, "{") && given != wanted.Value {
			return false
		}
	}
	return true
}

// announce follows the automations that a call sets off by being made.
func (s *search) announce(c call, route Route) {
	index := s.watching()
	if len(index.byKind["event"]) > 0 {
		data := &haconfig.Node{Kind: haconfig.Map, Keys: []string{"domain", "service"}, Items: []*haconfig.Node{haconfig.NewText(c.domain), haconfig.NewText(c.service)}}
		s.event("call_service", haconfig.Value{Node: data}, route)
	}
	switch c.domain {
	case "conversation", "persistent_notification":
		for _, w := range index.byKind[c.domain] {
			s.fire(w, haconfig.Facts{}, worded, route)
		}
	case "mqtt":
		for _, w := range index.byKind[c.domain] {
			wanted := w.Get("topic").String()
			if slices.ContainsFunc(c.texts("topic"), func(topic string) bool {
				return topic == wanted || strings.ContainsAny(topic+wanted, "+#{"+haconfig.Wild)
			}) {
				s.fire(w, haconfig.Facts{}, worded, route)
			}
		}
	}
}
