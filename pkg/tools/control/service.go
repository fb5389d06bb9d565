package control

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/guard/effects"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

const (
	maxServiceTargets = 5
	maxServiceData    = 16 << 10
)

type serviceInput struct {
	Domain  tool.ID `json:"domain"`
	Service tool.ID `json:"service"`
	Target  *struct {
		Entities []string `json:"entity_id" min:"1" max:"5"`
	} `json:"target,omitempty" jsonschema:"For an area, floor or label, use control_entities."`
	Data tool.Object `json:"data,omitempty"`
}

func callService(ctx context.Context, call *tool.Call, in serviceInput) (tool.Outcome, error) {
	domain := string(in.Domain)
	service := strings.TrimPrefix(string(in.Service), domain+".")
	if reason := call.Rules.Exclusion(domain, service); reason != "" {
		return tool.Outcome{}, excluded(call.Home, domain, service, reason)
	}
	data, err := serviceData(in.Data)
	if err != nil {
		return tool.Outcome{}, err
	}
	// A service that the owner added may be an integration's, for entities of any domain or for none.
	var domains []string
	if effects.ActsOnOwnDomain(domain, service) {
		domains = []string{domain}
	}
	var entities []*home.Entity
	if in.Target != nil {
		entities, err = serviceTargets(call.Home, domains, in.Target.Entities)
	} else if domains != nil {
		err = fault.Invalid("target is required.").WithHint("Blank does not mean everything.")
	}
	if err != nil {
		return tool.Outcome{}, err
	}
	return call.Act(ctx, action.Action{Domain: domain, Service: service, Entities: entities, Data: data})
}

func excluded(v *home.View, domain, service, reason string) error {
	refusal := fault.New(fault.Forbidden, "call_service does not call %s. %s", fault.Quote(domain+"."+service), reason)
	if allowed := guard.Allowlist()[domain]; len(allowed) > 0 {
		return refusal.WithHint("For %s it calls: %s.", domain, fault.List(allowed))
	}
	if len(v.Services(domain)) == 0 {
		return refusal.WithHint("Home Assistant has no such domain either. list_services shows what is allowed.")
	}
	return refusal.WithHint("list_services shows what is allowed.")
}

func serviceTargets(v *home.View, domains []string, refs []string) ([]*home.Entity, error) {
	var entities []*home.Entity
	for _, ref := range refs {
		// Core takes ids joined by commas, but a name may hold a comma too.
		pieces := strings.Split(ref, ",")
		if slices.ContainsFunc(pieces, func(piece string) bool { return !strings.Contains(piece, ".") }) {
			pieces = []string{ref}
		}
		for _, piece := range pieces {
			e, err := v.Resolve(piece, domains...)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(entities, e) {
				entities = append(entities, e)
			}
		}
	}
	if len(entities) > maxServiceTargets {
		return nil, fault.Invalid("target takes at most %d entities, and has %d.", maxServiceTargets, len(entities)).WithHint("Use control_entities.")
	}
	return entities, nil
}

// serviceData decodes the data, so that what is sent is what was checked and not the client's own text.
func serviceData(object tool.Object) (action.Data, error) {
	data := action.Data{}
	if len(object) == 0 {
		return data, nil
	}
	if len(object) > maxServiceData {
		return nil, fault.Invalid("data takes at most %d bytes, and has %d.", maxServiceData, len(object))
	}
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.UseNumber()
	if err := decoder.Decode(&data); err != nil {
		return nil, fmt.Errorf("decode checked data: %w", err)
	}
	// An empty value is how a text helper is cleared. Any other blank means unused.
	maps.DeleteFunc(data, func(key string, value any) bool {
		text, isText := value.(string)
		list, isList := value.([]any)
		return value == nil || isList && len(list) == 0 || isText && key != "value" && strings.TrimSpace(text) == ""
	})
	if key := targetKeyIn(map[string]any(data)); key != "" {
		return nil, fault.Invalid("data must not hold %s.", key).WithHint("Name entities in target, or use control_entities.")
	}
	return data, nil
}

// targetKeyIn finds a key by which Core would widen the target past what was checked.
func targetKeyIn(value any) string {
	var children []any
	switch container := value.(type) {
	case map[string]any:
		for _, key := range []string{"entity_id", "device_id", "area_id", "floor_id", "label_id", "exclude"} {
			if _, found := container[key]; found {
				return key
			}
		}
		children = slices.Collect(maps.Values(container))
	case []any:
		children = container
	}
	for _, child := range children {
		if key := targetKeyIn(child); key != "" {
			return key
		}
	}
	return ""
}
