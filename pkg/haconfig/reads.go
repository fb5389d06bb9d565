package haconfig

import (
	"regexp"
	"slices"
	"strings"
)

// Read is one way in which a template gets at states. Whatever is not plainly less counts as the whole of any entity.
type Read struct {
	// Of is an entity id, a domain, or blank for any entity.
	Of string
	// Members says that it is also of a group's members.
	Members bool
	// With none of these set, it learns only ids, names, times, and which entities are on, off or away.
	State, Whole bool
	Attributes   []string
}

const (
	quoted   = `(?:'[^'\\]*'|"[^"\\]*")`
	plainArg = `(?:` + quoted + `|[\w.]+|\[[^\]()]*\]|[\w.]+\([^()]*\))`
)

var (
	reader = regexp.MustCompile(`\b(?:states|state_attr|is_state|is_state_attr|state_translated|state_attr_translated|has_value|expand|closest|distance)\b`)
	// arguments has the first two of a call, where each is one plain term.
	arguments  = regexp.MustCompile(`^\s*\(\s*(` + plainArg + `)\s*(?:,\s*(` + plainArg + `)\s*)?[,)]`)
	dotted     = regexp.MustCompile(`^(?:\.\w+)*`)
	pipeStage  = regexp.MustCompile(`^\s*\|\s*(\w+)\s*(?:\(([^()]*)\))?`)
	fieldNamed = regexp.MustCompile(`^\s*(?:attribute\s*=\s*)?['"]([\w.]+)['"]\s*(?:,(.*))?$`)
	loopHead   = regexp.MustCompile(`\bfor\s+(\w+)\s+in\s+$`)
	loopTail   = regexp.MustCompile(`^\s*(?:-?%\}|if\s)`)
	// commonTest compares with states that no password is.
	commonTest = regexp.MustCompile(`^\s*(?:['"](?:eq|ne|==|!=|in|equalto)['"]\s*,)?[\s\[\],]*(?:['"](?:on|off|unavailable|unknown|home|not_home|open|closed)['"][\s\[\],]*)+$`)
	prose      = regexp.MustCompile(`^[\w\s.,:;!?-]*(?:$|\{[{%])`)
	pipedID    = regexp.MustCompile(`[{(,]\s*['"]([a-z0-9_]+\.[a-z0-9_]+)['"]\s*\|\s*$`)
	plainID    = regexp.MustCompile(`^['"]([a-z0-9_]+\.[a-z0-9_]+)['"]$`)
	twoPoints  = regexp.MustCompile(`^\((?:\d+, ){3}\d+\)`)
	rebinds    = regexp.MustCompile(`\b(?:trigger|this)\b[^.]`)
	// A function's name can be put together from pieces and handed to one of these.
	byName = regexp.MustCompile(`\b(?:map|select|reject)\s*\(\s*(?:[^'"\s)a]|a[^t]|` + quoted + `\s*[^\s,)]|['"][^'"]*\\)|\b(?:select|reject)attr\s*\([^,()]*,\s*(?:[^'"\s]|` + quoted + `\s*[^\s,)]|['"][^'"]*\\)|\{%-?\s*(?:import|from|include)\b`)
)

// Reads lists what a template can learn of the home's states, by its text.
func Reads(template string) (reads []Read) {
	if byName.MatchString(template) {
		return []Read{{Whole: true}}
	}
	for _, at := range reader.FindAllStringIndex(template, -1) {
		before, name, after := template[:at[0]], template[at[0]:at[1]], template[at[1]:]
		// A text in the code can hold closing braces, so only a plain word between others is taken for prose.
		if isInCode(before) || strings.Contains(before, "{") && !prose.MatchString(after) {
			reads = append(reads, readAt(template, before, name, after)...)
		}
	}
	return reads
}

func readAt(template, before, name, after string) []Read {
	given := arguments.FindStringSubmatch(after)
	isCall := given != nil && !strings.HasSuffix(strings.TrimSpace(before), "|") && !strings.HasSuffix(strings.TrimSpace(before), " is")
	var read Read
	if isCall {
		if id := plainID.FindStringSubmatch(given[1]); id != nil {
			read.Of = id[1]
		} else if (given[1] == "trigger.entity_id" || given[1] == "this.entity_id") && !rebinds.MatchString(template) {
			return nil // the config names that entity, and is judged for it
		}
	}
	if piped := pipedID.FindStringSubmatch(before); piped != nil {
		read.Of = piped[1]
	}
	switch {
	case name == "distance" && isCall && twoPoints.MatchString(after):
		return nil
	case name == "has_value":
	case name == "states" && !isCall && !strings.HasPrefix(strings.TrimSpace(after), "(") && !strings.ContainsAny(lastSign(before), `'"|`):
		path := strings.Split(dotted.FindString(after), ".")[1:]
		if read.Of = strings.Join(path[:min(2, len(path))], "."); len(path) > 1 {
			read.field(strings.Join(path[2:], "."), "")
		} else {
			read.through(template, before, after[len(dotted.FindString(after)):])
		}
	case name == "expand" && isCall && given[2] == "":
		read.Members = true
		read.through(template, before, after[len(given[0]):])
	case name == "is_state" && isCall:
		read.State = !commonTest.MatchString(given[2])
	case name == "is_state":
		test, _, _ := strings.Cut(strings.TrimLeft(after, `'"(, `+"\n")+")", ")")
		read.State = !commonTest.MatchString(`'` + strings.TrimLeft(test, `'"`))
	case name == "states" || name == "state_translated":
		read.State = true
	case strings.Contains(name, "attr") && isCall && fieldNamed.MatchString(given[2]):
		read.Attributes = []string{strings.Trim(given[2], `'"`)}
	default:
		read = Read{Whole: true}
	}
	return []Read{read}
}

func lastSign(text string) string {
	text = strings.TrimSpace(text)
	return text[max(0, len(text)-1):]
}

// field notes the use of one field of a state, or with none of all. test is what it is compared with, if anything.
func (r *Read) field(path, test string) {
	switch first, rest, _ := strings.Cut(path, "."); {
	case slices.Contains([]string{"entity_id", "name", "domain", "object_id", "last_changed", "last_updated", "last_reported"}, first):
	case first == "state":
		r.State = r.State || !commonTest.MatchString(test)
	case first == "attributes" && rest != "" && !slices.Contains([]string{"get", "items", "values", "copy"}, strings.Split(rest, ".")[0]):
		r.Attributes = append(r.Attributes, strings.Split(rest, ".")[0])
	default:
		r.Whole = true
	}
}

// through follows many states through the filters after them, until they are counted, reduced to one field, or looped over.
func (r *Read) through(template, before, after string) {
	for stage := pipeStage.FindStringSubmatch(after); stage != nil; stage = pipeStage.FindStringSubmatch(after) {
		named := fieldNamed.FindStringSubmatch(stage[2])
		switch after = after[len(stage[0]):]; {
		case stage[1] == "count" || stage[1] == "length":
			return
		case stage[1] == "list":
		case named != nil && (stage[1] == "selectattr" || stage[1] == "rejectattr" || stage[1] == "sort"):
			r.field(named[1], named[2])
		case named != nil && stage[1] == "map" && strings.Contains(stage[2], "attribute"):
			r.field(named[1], "")
			return
		default:
			r.Whole = true
			return
		}
	}
	loop := loopHead.FindStringSubmatchIndex(before)
	if loop == nil || !loopTail.MatchString(after) || strings.Contains(template, "item") && strings.Contains(template, "loop") {
		r.Whole = true
		return
	}
	for _, use := range regexp.MustCompile(`(?:^|[^.\w])(`+before[loop[2]:loop[3]]+`)\b`).FindAllStringSubmatchIndex(template, -1) {
		if use[2] != loop[2] {
			r.field(strings.TrimPrefix(dotted.FindString(template[use[3]:]), "."), "")
		}
	}
}

var (
	triggerWord  = regexp.MustCompile(`\b(?:trigger|wait)\b`)
	stateInReach = regexp.MustCompile(`^(?:\.trigger)?\.(?:to_state|from_state|event\.data\.(?:new|old)_state)\b`)
	aroundStates = regexp.MustCompile(`^(?:\.trigger)?(?:\.event(?:\.data)?)?(?:\.get|\.items|\.values)?$`)
)

// ReadOfTrigger is what a template can learn of the entities that set its run off. used is false if nothing.
func ReadOfTrigger(template string) (read Read, used bool) {
	for _, at := range triggerWord.FindAllStringIndex(template, -1) {
		path := dotted.FindString(template[at[1]:])
		switch state := stateInReach.FindString(path); {
		case !isInCode(template[:at[0]]) || strings.HasSuffix(template[:at[0]], "."):
		case state != "":
			read.field(strings.TrimPrefix(path[len(state):], "."), "")
			used = true
		case aroundStates.MatchString(path) && !strings.HasPrefix(template[at[1]+len(path):], " is "):
			read.Whole, used = true, true
		}
	}
	return read, used
}
