package haconfig

import (
	"regexp"
	"slices"
	"strings"
)

// Reference is one place where a config names something in the home.
type Reference struct {
	// Kind is entity, service, device, area, floor or label.
	Kind string
	Name string
	Path string
	// Sure is set where the key says what the name is. Elsewhere it only has the shape of an entity id, or is how a template names a place.
	Sure bool
	// Off is set within a step, a trigger or a condition that is disabled.
	Off bool
}

var (
	entityID    = regexp.MustCompile(`^[a-z0-9_]+\.[a-z0-9_]+$`)
	entityKeys  = []string{"entity_id", "entity_ids", "entity", "entities", "scene", "snapshot_entities", "camera_image", "badges"}
	serviceKeys = []string{"action", "service", "service_template", "perform_action"}
	// wordKeys hold dotted words that are no entity's id, such as the trigger light.turned_on.
	wordKeys  = []string{"trigger", "platform", "condition", "event", "event_type", "topic"}
	proseKeys = []string{"alias", "description", "note"}
	placeKeys = map[string]string{"area_id": "area", "floor_id": "floor", "label_id": "label", "device_id": "device"}
)

// References lists what a config of any kind names, at any depth.
func References(config *Node) (found []Reference) {
	var visit func(n *Node, key, path string, off bool)
	visit = func(n *Node, key, path string, off bool) {
		off = off || isDisabled(n)
		if n.Is(Text) {
			for _, r := range referencesIn(key, n.Value) {
				r.Path, r.Off = path, off
				found = append(found, r)
			}
		}
		for i, item := range n.Items {
			itemKey, itemPath := key, Join(path, n.Step(i))
			if n.Is(Map) {
				if itemKey = n.Keys[i]; entityID.MatchString(itemKey) {
					found = append(found, Reference{"entity", itemKey, itemPath, key == "entities", off})
				}
				if itemKey == "area" && n.Get("type") != nil { // an area card
					itemKey = "area_id"
				}
			}
			visit(item, itemKey, itemPath, off)
		}
	}
	if config != nil {
		visit(config, "", "", false)
	}
	return found
}

func referencesIn(key, text string) (found []Reference) {
	lower := strings.ToLower(strings.TrimSpace(text))
	switch kind := placeKeys[key]; {
	case slices.Contains(proseKeys, key):
	case isTemplate(text) || strings.Contains(text, "[[["):
		for _, span := range idSpans(text) {
			if span.isUsed(text) {
				found = append(found, Reference{Kind: "entity", Name: strings.ToLower(text[span.start:span.end])})
			}
		}
		for _, place := range placeInTemplate.FindAllStringSubmatch(text, -1) {
			found = append(found, Reference{Kind: place[1], Name: place[2]})
		}
	case slices.Contains(wordKeys, key), lower == "", lower == "none":
	case slices.Contains(serviceKeys, key):
		if entityID.MatchString(lower) {
			found = append(found, Reference{Kind: "service", Name: lower, Sure: true})
		}
	case kind != "":
		// An integration's own ids for its devices go by the same key.
		if kind != "device" || registryID.MatchString(text) {
			found = append(found, Reference{Kind: kind, Name: text, Sure: true})
		}
	default:
		sure := slices.Contains(entityKeys, key) || strings.HasSuffix(key, "_entity_id")
		for piece := range strings.SplitSeq(lower, ",") {
			// Custom cards fill these in for each row.
			if piece = strings.TrimSpace(piece); piece == "this.entity_id" || piece == "config.entity" {
				continue
			}
			if entityID.MatchString(piece) || sure && registryID.MatchString(piece) {
				found = append(found, Reference{Kind: "entity", Name: piece, Sure: sure})
			}
		}
	}
	return found
}

var placeInTemplate = regexp.MustCompile(`\b(area|floor|label|device)_entities\(\s*['"]([^'"]+)`)

type span struct{ start, end int }

var dottedWords = regexp.MustCompile(`\w+(?:\.\w+)+`)

// idSpans finds what could be an entity id: two words with a dot, or the two after "states".
func idSpans(text string) (spans []span) {
	for _, at := range dottedWords.FindAllStringIndex(text, -1) {
		words, start := strings.Split(text[at[0]:at[1]], "."), at[0]
		if i := slices.Index(words, "states"); i >= 0 && len(words) > i+2 {
			start += len(strings.Join(words[:i+1], ".")) + 1
			words = words[i+1 : i+3]
		}
		if len(words) == 2 {
			spans = append(spans, span{start, start + len(words[0]) + 1 + len(words[1])})
		}
	}
	return spans
}

// isUsed is false, in a template, of a variable's field and of an id that is yet to be completed.
func (s span) isUsed(text string) bool {
	before, after := text[:s.start], text[s.end:]
	if text[s.end-1] == '_' || strings.HasPrefix(after, "{{") {
		return false
	}
	if !isInCode(before) || strings.HasSuffix(before, "states.") {
		return true
	}
	code := before[max(strings.LastIndex(before, "{{"), strings.LastIndex(before, "{%")):]
	return strings.ContainsAny(closedQuotes.ReplaceAllString(code, ""), `'"`) // it is within a text
}

var closedQuotes = regexp.MustCompile(`^(?:[^'"]|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")*`)

// isInCode reports whether what follows this start of a template is within its braces.
func isInCode(before string) bool {
	return max(strings.LastIndex(before, "{{"), strings.LastIndex(before, "{%")) > max(strings.LastIndex(before, "}}"), strings.LastIndex(before, "%}"))
}

// Rename replaces an entity id wherever a config has it. Services and kinds of trigger keep their names.
func Rename(config *Node, from, to string) *Node {
	inText := func(text string) string {
		for _, s := range slices.Backward(idSpans(text)) {
			if strings.EqualFold(text[s.start:s.end], from) && s.isUsed(text) {
				text = text[:s.start] + to + text[s.end:]
			}
		}
		return text
	}
	var rename func(n *Node, key string) *Node
	rename = func(n *Node, key string) *Node {
		if n.Is(Text) && (isTemplate(n.Value) || !slices.Contains(serviceKeys, key) && !slices.Contains(wordKeys, key)) {
			return NewText(inText(n.Value))
		}
		renamed := &Node{Kind: n.Kind, Value: n.Value}
		for i, item := range n.Items {
			if n.Is(Map) {
				key, renamed.Keys = n.Keys[i], append(renamed.Keys, inText(n.Keys[i]))
			}
			renamed.Items = append(renamed.Items, rename(item, key))
		}
		return renamed
	}
	return rename(config, "")
}

// Terms is an automation or a script without its commands: what is left decides when those run.
func Terms(config *Node) *Node {
	if kind, _ := kindOf(config); kind == SceneStep || kind == CallStep && config.Get(serviceKeys...).Is(Text) || kind == DeviceStep && config.Get("trigger", "platform") == nil {
		return &Node{}
	}
	terms := &Node{Kind: config.Kind, Value: config.Value, Keys: config.Keys}
	for _, item := range config.Items {
		terms.Items = append(terms.Items, Terms(item))
	}
	return terms
}

// EarlyReads lists each variable that reads one which is set after it, as pairs of their names.
func EarlyReads(config *Node) (pairs [][2]string) {
	for n := range config.All() {
		for _, variables := range []*Node{n.Get("variables"), n.Get("trigger_variables")} {
			for i := 0; variables.Is(Map) && i < len(variables.Keys); i++ {
				for _, name := range namesRead(variables.Items[i]) {
					pair := [2]string{variables.Keys[i], name}
					if slices.Contains(variables.Keys[i+1:], name) && !slices.Contains(pairs, pair) {
						pairs = append(pairs, pair)
					}
				}
			}
		}
	}
	return pairs
}

var (
	codeBlock = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
	notAName  = regexp.MustCompile(`'[^']*'|"[^"]*"|[.|]\s*\w+`)
)

func namesRead(value *Node) (names []string) {
	for n := range value.All() {
		for _, code := range codeBlock.FindAllString(n.Value, -1) {
			names = append(names, word.FindAllString(notAName.ReplaceAllString(code, " "), -1)...)
		}
	}
	return names
}

// Templates lists the texts of a config that Core would render.
func Templates(config *Node) (templates []string) {
	for n := range config.All() {
		for _, text := range append([]string{n.Value}, n.Keys...) {
			if isTemplate(text) {
				templates = append(templates, text)
			}
		}
	}
	return templates
}
