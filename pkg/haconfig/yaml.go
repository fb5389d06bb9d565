package haconfig

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxYAMLNodes stops aliases that each repeat the last from filling the memory.
const maxYAMLNodes = 200_000

// ParseYAML reads one document of YAML or JSON, as Home Assistant's own editor does: on, off and 19:30:00 are text.
func ParseYAML(text string) (*Node, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	if json.Valid([]byte(text)) {
		return Parse([]byte(text))
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty")
	} else if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	var more any
	if err := decoder.Decode(&more); more != nil || err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.New("it holds more than one document")
	}
	return new(yamlReader).read(document.Content[0], 0)
}

type yamlReader struct{ nodes int }

func (r *yamlReader) read(source *yaml.Node, depth int) (*Node, error) {
	if r.nodes++; r.nodes > maxYAMLNodes || depth > maxDepth {
		return nil, errors.New("it is too large or too deep once its aliases are filled in")
	}
	if tag := source.ShortTag(); !strings.HasPrefix(tag, "!!") && tag != "" {
		return nil, fmt.Errorf("line %d: %.20s works only in files that the owner writes", source.Line, tag)
	}
	switch source.Kind {
	case yaml.AliasNode:
		return r.read(source.Alias, depth+1)
	case yaml.MappingNode:
		return r.mapping(source, depth)
	case yaml.SequenceNode:
		list := NewList()
		for _, item := range source.Content {
			n, err := r.read(item, depth+1)
			if err != nil {
				return nil, err
			}
			list.Items = append(list.Items, n)
		}
		return list, nil
	default:
		return yamlScalar(source), nil
	}
}

func (r *yamlReader) mapping(source *yaml.Node, depth int) (*Node, error) {
	n, positions, own := &Node{Kind: Map}, map[string]int{}, map[string]bool{}
	put := func(key string, value *Node, replace bool) {
		if i, known := positions[key]; !known {
			positions[key], n.Keys, n.Items = len(n.Keys), append(n.Keys, key), append(n.Items, value)
		} else if replace {
			n.Items[i] = value
		}
	}
	for i := 0; i < len(source.Content); i += 2 {
		key := source.Content[i]
		if key.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("line %d: a key must be text; a template that starts with {{ needs quotes", key.Line)
		}
		value, err := r.read(source.Content[i+1], depth+1)
		switch {
		case err != nil:
			return nil, err
		case key.ShortTag() == "!!merge":
			for _, merged := range value.List() {
				for name, item := range merged.Fields() {
					put(name, item, false)
				}
			}
		case own[key.Value]:
			return nil, fmt.Errorf("line %d: the key %.40q is there twice", key.Line, key.Value)
		default:
			own[key.Value] = true
			put(key.Value, value, true)
		}
	}
	return n, nil
}

// decimal leaves out leading zeros: 0123 is far more often a code than an octal number.
var decimal = regexp.MustCompile(`^[-+]?(?:0|[1-9]\d*)?(?:\.\d*)?(?:[eE][-+]?\d+)?$`)

func yamlScalar(source *yaml.Node) *Node {
	switch source.ShortTag() {
	case "!!null":
		return &Node{}
	case "!!bool":
		return NewBool(strings.EqualFold(source.Value, "true"))
	case "!!int", "!!float":
		number, err := strconv.ParseFloat(source.Value, 64)
		switch {
		case err != nil || math.IsInf(number, 0) || !decimal.MatchString(source.Value):
		case json.Valid([]byte(source.Value)):
			return &Node{Kind: Number, Value: source.Value}
		default:
			return &Node{Kind: Number, Value: strconv.FormatFloat(number, 'f', -1, 64)}
		}
	}
	return NewText(source.Value)
}
