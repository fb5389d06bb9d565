package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// keyList knows a key by whole words of it, or, for short words, only as the whole key: an error_code is no secret.
type keyList struct{ words, keys []string }

var (
	credentials = keyList{
		words: []string{
			"token", "password", "passwd", "passphrase", "secret", "credential", "credentials", "cookie", "authorization",
			"apikey", "api_key", "private_key", "encryption_key", "network_key", "psk", "webhook_id", "cloudhook_url", "stream_source",
			"entity_picture", "pin_code", "access_code", "user_code", "usercode", "lock_code", "lock_codes", "alarm_code", "default_code", "passcode",
		},
		keys: []string{"code", "codes", "pin"},
	}
	positions = keyList{words: []string{"latitude", "longitude"}, keys: []string{"gps", "lat", "lon", "lng", "coordinates"}}
)

func (l keyList) has(key string) bool {
	return slices.Contains(l.keys, key) || slices.ContainsFunc(l.words, func(word string) bool {
		return strings.Contains(key, word) && strings.Contains("_"+key+"_", "_"+word+"_")
	})
}

// IsCredential reports whether a key names a token, a password, a code or the like.
func IsCredential(key string) bool { return credentials.has(snakeCase(key)) }

// snakeCase makes "accessToken" and "Access token" into "access_token".
func snakeCase(key string) string {
	var snake strings.Builder
	previous := '_'
	for _, r := range key {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			snake.WriteByte('_')
		}
		if r == ' ' || r == '-' {
			r = '_'
		}
		snake.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return snake.String()
}

// Four decimals place a house. Colours, the other pairs of decimals, have three.
var position = regexp.MustCompile(`-?\b\d{1,2}\.\d{4,}, ?-?\d{1,3}\.\d{4,}`)

// Lens is how one client sees values.
type Lens struct {
	// Home is the client's view. The ids of the entities that it leaves out are dropped or masked.
	Home        *home.View
	Coordinates bool
	// Conceals, if set, knows the password helpers by their ids.
	Conceals func(id string) bool
}

// State is an entity's state as the client may see it.
func (l Lens) State(e *home.Entity, state *home.State) string { return l.Past(e, state, state.Value) }

// Past is State for a value that the entity had earlier. state may be nil.
func (l Lens) Past(e *home.Entity, state *home.State, value string) string {
	isText := e.Domain == "input_text" || e.Domain == "text"
	switch {
	case value == home.Unavailable || value == home.Unknown:
		return value
	// With no state to go by, a text may well be a password.
	case isText && (state.Text("mode") == "password" || state == nil || e.Abandoned()), !l.Coordinates && e.Domain == "sensor" && isPositionSensor(e):
		return Mask
	case isText:
		// The client can write here, and would learn from the masking which ids exist.
		return l.withoutPositions(value)
	}
	return l.Message(l.withoutPositions(value))
}

func isPositionSensor(e *home.Entity) bool {
	return strings.Contains(e.ID, "itude") && positions.has(strings.TrimPrefix(e.ID, "sensor."))
}

func (l Lens) withoutPositions(text string) string {
	if l.Coordinates || !strings.Contains(text, ",") {
		return text
	}
	return position.ReplaceAllLiteralString(text, Mask)
}

// Message masks the ids of hidden entities in a text that comes from Core.
func (l Lens) Message(text string) string {
	if !l.Home.Narrowed() {
		return text
	}
	for name := range haconfig.Mentions(text) {
		if l.Home.Hides(name) {
			text = regexp.MustCompile(`(?i)\b`+regexp.QuoteMeta(name)+`\b`).ReplaceAllLiteralString(text, Mask)
		}
	}
	return text
}

// Prose masks a text that people wrote.
func (l Lens) Prose(text string) string { return Text(l.Message(l.withoutPositions(text))) }

// Rendered masks the values of password helpers, in a text that a template may have put them in.
func (l Lens) Rendered(text string) string {
	for e := range l.Home.Entities("input_text", "text") {
		if state := e.State(); e.Concealed(state) && len(state.Value) > 2 {
			text = strings.ReplaceAll(text, state.Value, Mask)
		}
	}
	return text
}

// MasksKey reports whether the value under a key is masked.
func (l Lens) MasksKey(key string) bool {
	key = snakeCase(key)
	return credentials.has(key) || !l.Coordinates && positions.has(key)
}

// Attribute is an attribute's JSON text as the client may see it, or "" if it is not to be shown at all.
func (l Lens) Attribute(key, value string) string {
	switch {
	case l.Home.Hides(key):
		return ""
	case l.MasksKey(key):
		return `"` + Mask + `"`
	case !strings.ContainsAny(value, `{["`), !strings.ContainsAny(value, "{.") && !l.Home.Narrowed():
		return value
	}
	tree, err := haconfig.Parse([]byte(value))
	if err != nil {
		return `"` + Mask + `"`
	}
	if tree = l.Tree(tree); tree == nil {
		return ""
	}
	return string(tree.JSON())
}

// Tree is a copy of a value as the client may see it. It is nil if the value only names a hidden entity.
func (l Lens) Tree(n *haconfig.Node) *haconfig.Node {
	switch {
	case n.Is(haconfig.Text) && l.Home.Hides(n.Value):
		return nil
	case n.Is(haconfig.Text):
		return haconfig.NewText(l.Message(l.withoutPositions(n.Value)))
	case n.Is(haconfig.List) && len(n.Items) == 2 && l.withoutPositions(n.Items[0].Value+","+n.Items[1].Value) == Mask:
		return haconfig.NewText(Mask)
	case !n.Is(haconfig.List) && !n.Is(haconfig.Map):
		return n
	}
	shown := &haconfig.Node{Kind: n.Kind}
	for i, item := range n.Items {
		switch {
		case n.Is(haconfig.List) && l.Home.Hides(item.Get("entity_id", "entity").String()): // a row about it
			continue
		case n.Is(haconfig.Map) && l.Home.Hides(n.Keys[i]):
			continue
		case n.Is(haconfig.Map) && l.MasksKey(n.Keys[i]):
			item = haconfig.NewText(Mask)
		default:
			if item = l.Tree(item); item == nil {
				continue
			}
		}
		if shown.Items = append(shown.Items, item); n.Is(haconfig.Map) {
			shown.Keys = append(shown.Keys, n.Keys[i])
		}
	}
	return shown
}
