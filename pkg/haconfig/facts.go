package haconfig

import (
	"regexp"
	"slices"
	"strings"
)

// Facts is what is known of why an automation runs. The zero value knows nothing, and rules out nothing.
type Facts struct {
	// Trigger is the id of the trigger that fired.
	Trigger string
	// EntityID has just changed to State. Both are blank if that is not known.
	EntityID, State string
	// Wary also leaves out both sides of a branch that turns on that change in a way that cannot be read.
	Wary bool
}

// Truth is the value of a condition.
type Truth uint8

// The truths.
const (
	Maybe Truth = iota
	True
	False
)

func truthOf(holds bool) Truth { return map[bool]Truth{true: True, false: False}[holds] }

// all is the truth of a list of conditions. live says whether the entity can be taken to be in State still.
func (f Facts) all(conditions *Node, live bool) Truth {
	truth := True
	for _, c := range conditions.List() {
		switch f.one(c, live) {
		case False:
			return False
		case Maybe:
			truth = Maybe
		case True:
		}
	}
	if f == (Facts{}) {
		return Maybe
	}
	return truth
}

func (f Facts) one(c *Node, live bool) Truth {
	if c.Is(Text) {
		return f.template(c.Value, live)
	}
	switch kind, states := c.Get("condition").String(), c.Get("state").Strings(); {
	case c.Get("enabled") != nil:
	case kind == "trigger" && f.Trigger != "":
		return truthOf(slices.Contains(c.Get("id").Strings(), f.Trigger))
	case kind == "template":
		return f.template(c.Get("value_template").String(), live)
	case kind == "and":
		return f.all(c.Get("conditions"), live)
	case kind == "state" && live && f.State != "" && slices.Equal(c.Get("entity_id").Strings(), []string{f.EntityID}) &&
		c.Get("attribute", "for") == nil && !strings.Contains(strings.Join(states, " "), "input_"): // which Core reads as that helper's state
		return truthOf(slices.Contains(states, f.State))
	}
	return Maybe
}

// stateTest matches the usual ways to compare one state with one text. Its groups are: not, the entity, the operator, the text.
var stateTest = regexp.MustCompile(`^\{\{ ?(not )?(?:(?:is_state|states)\( ?'([\w.]+)' ?|trigger\.to_state\.state)(?:\)? ?([=!])= ?|, ?)'([^'\\]*)' ?\)? ?\}\}$`)

// Template is the truth of a template trigger or condition, at the moment of the change.
func (f Facts) Template(text string) Truth { return f.template(text, true) }

func (f Facts) template(text string, live bool) Truth {
	match := stateTest.FindStringSubmatch(strings.ReplaceAll(strings.TrimSpace(text), `"`, "'"))
	if match == nil || f.State == "" || match[2] != "" && (match[2] != f.EntityID || !live) {
		return Maybe
	}
	return truthOf((match[4] == f.State) != (match[3] == "!") != (match[1] != ""))
}

// doubts reports whether a Wary walk is to leave out a branch of unknown truth.
func (f Facts) doubts(conditions *Node) bool {
	text := string(conditions.JSON())
	return f.Wary && (strings.Contains(text, f.EntityID) || strings.Contains(text, "trigger"))
}
