package haconfig

import (
	"encoding/hex"
	"slices"
	"strings"
)

// A list that a template draws from the home has one item in its place, such as
// "area:" and the area's name in hex. No id looks like that.

// Set reads such an item. kind is domain, area, floor, label or device.
func Set(item string) (kind, name string, ok bool) {
	kind, encoded, _ := strings.Cut(item, ":")
	decoded, err := hex.DecodeString(encoded)
	return kind, string(decoded), err == nil && encoded != "" && slices.Contains([]string{"domain", "area", "floor", "label", "device"}, kind)
}

func setOf(kind string, names []string) []string {
	var items []string
	for _, name := range names {
		if strings.Contains(name, Wild) {
			return anything
		}
		if name != "" {
			items = append(items, kind+":"+hex.EncodeToString([]byte(name)))
		}
	}
	return listOf(items)
}

func areLists(texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return text != "" && (text[0] != ',' || text[len(text)-1] != ',') })
}

// function bounds a call such as area_entities('hall').
func (r *renderer) function(name string, arguments [][]string) []string {
	kind, listsEntities := strings.CutSuffix(name, "_entities")
	switch {
	case slices.Contains(r.local, name):
	case name == "iif" && len(arguments) == 3:
		return either(r.expression(arguments[1]), r.expression(arguments[2]))
	case listsEntities && len(arguments) == 1 && slices.Contains([]string{"area", "floor", "label", "device"}, kind):
		return setOf(kind, r.expression(arguments[0]))
	}
	return anything
}

// filtered bounds a value and the chain of filters after it.
func (r *renderer) filtered(value []string, filters [][]string) []string {
	texts := r.operand(value)
	// These are states and not ids until they are mapped, and no target before that.
	if domain, isStates := strings.CutPrefix(strings.Join(value, " "), "states."); isStates && !strings.ContainsAny(domain, ". ") && !r.scope.binds("states") {
		texts = setOf("domain", []string{domain})
	}
	for i, filter := range filters {
		if len(filter) == 0 {
			return anything
		}
		inner, called := inside(filter[1:], "(")
		arguments := cut(inner, ",")
		switch name := filter[0]; {
		case !called && len(filter) > 1:
			return anything
		case name == "iif" && len(arguments) == 2:
			texts = either(r.expression(arguments[0]), r.expression(arguments[1]))
		case (name == "default" || name == "d") && called:
			if i == 0 && len(value) == 1 && !slices.Contains(r.local, value[0]) && r.scope.isUnset(value[0]) {
				texts = nil
			}
			texts = either(texts, r.expression(arguments[0]))
		case name == "lower" && !areLists(texts):
			texts = slices.Clone(texts)
			for i := range texts {
				texts[i] = strings.ToLower(texts[i])
			}
		case areLists(texts) && slices.Contains([]string{"select", "reject", "selectattr", "rejectattr", "list", "unique", "sort"}, name),
			areLists(texts) && strings.ReplaceAll(strings.Join(filter, ""), `"`, "'") == "map(attribute='entity_id')" && strings.HasPrefix(value[0], "states."):
		default:
			texts = anything
		}
	}
	return texts
}
