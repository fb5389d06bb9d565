package history

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hearthgate/pkg/action"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/redact"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type historyInput struct {
	EntityIDs []string `json:"entity_ids" min:"1" max:"10"`
	tool.Window
	Summary   bool   `json:"summary,omitempty" jsonschema:"No rows: only extremes and totals."`
	Attribute string `json:"attribute,omitempty" max:"120" jsonschema:"Such as current_temperature, in place of the state."`
	MaxPoints int    `json:"max_points,omitempty" min:"4" max:"500" default:"48"`
	Minimal   bool   `json:"minimal_response,omitempty" default:"true"`
}

type reading struct {
	Value float64 `json:"value"`
	At    string  `json:"at"`
}

type entityHistory struct {
	EntityID string   `json:"entity_id"`
	Unit     string   `json:"unit,omitempty"`
	Min      *reading `json:"min,omitempty"`
	Max      *reading `json:"max,omitempty"`
	Mean     *float64 `json:"mean,omitempty"`
	// Total is how far a meter has moved.
	Total   *float64       `json:"total,omitempty"`
	Changes int            `json:"changes"`
	TimeIn  *haconfig.Node `json:"time_in_state,omitempty"`
	Rows    [][]any        `json:"rows,omitempty"`
	Note    string         `json:"note,omitempty"`
}

type historyOutput struct {
	tool.Covered
	Columns  []string        `json:"columns,omitempty"`
	Entities []entityHistory `json:"entities"`
}

const (
	// maxRows is how many rows of a time and a short value fit in a result.
	maxRows   = 550
	maxStates = 12
	// wholeAnswer leaves time to answer before a client gives up.
	wholeAnswer = 22 * time.Second
)

func resolveAll(v *home.View, refs []string) (entities []*home.Entity, err error) {
	for _, ref := range refs {
		e, err := edit.FindEntity(v, ref) // a disabled entity has a past too
		if err != nil {
			return nil, err
		}
		if !slices.Contains(entities, e) {
			entities = append(entities, e)
		}
	}
	return entities, nil
}

func getHistory(ctx context.Context, call *tool.Call, in historyInput) (out historyOutput, err error) {
	entities, err := resolveAll(call.Home, in.EntityIDs)
	if err != nil {
		return out, err
	}
	span, err := in.Span(call.Now(), tool.Reach{Usual: 1, Most: 31, Past: true})
	if err != nil {
		return out, err
	}
	if out.Covered = span.Covered(); !in.Summary {
		out.Columns = []string{"time", "value", "attributes"}[:map[bool]int{true: 2, false: 3}[in.Minimal]]
	}
	ctx, cancel := context.WithTimeout(ctx, wholeAnswer)
	defer cancel()
	for _, e := range entities {
		r := recording{call: call, entity: e, attribute: strings.TrimSpace(in.Attribute), whole: !in.Minimal}
		s, err := r.read(ctx, span)
		if err != nil {
			return out, err
		}
		told := r.summarise(s, span)
		if !in.Summary {
			told.show(call, s, min(in.MaxPoints, maxRows/len(entities)), tool.Budget/len(entities)-600)
		}
		out.Entities = append(out.Entities, told)
	}
	return out, nil
}

// recording reads one entity's states, or one attribute of them.
type recording struct {
	call      *tool.Call
	entity    *home.Entity
	attribute string
	whole     bool
	// otherUnit is a unit that some of the values are in, and that cannot be converted.
	otherUnit string
}

type recorded struct {
	State      home.Text       `json:"s"`
	Attributes json.RawMessage `json:"a"`
	Updated    float64         `json:"lu"`
}

const unitKey = "unit_of_measurement"

func (r *recording) read(ctx context.Context, span tool.Span) (series, error) {
	s, needsAttributes, found := series{end: span.End}, r.whole || r.attribute != "", r.attribute == ""
	// In pieces, as a busy sensor's month would be more than one message may hold.
	const piece = 48 * time.Hour
	for start := span.Start; start.Before(span.End); start = start.Add(piece) {
		end := start.Add(piece)
		if end.After(span.End) {
			end = span.End
		}
		rows, err := r.ask(ctx, tool.Span{Start: start, End: end}, needsAttributes)
		if err == nil && !needsAttributes && len(rows) > 0 && unitOf(rows[0]) != r.unit() {
			rows, err = r.ask(ctx, tool.Span{Start: start, End: end}, true) // the unit has changed since, and each row must say its own
		}
		if err != nil {
			return s, err
		}
		for _, row := range rows {
			p, has := r.pointOf(row)
			if found = found || has; p.at.Before(start) {
				p.at = start
			}
			last := len(s.points) - 1
			if p.at.Before(end) && (last < 0 || s.points[last].value != p.value || r.whole && !s.points[last].attributes.Equal(p.attributes)) {
				s.points = append(s.points, p)
			}
		}
	}
	if last := len(s.points) - 1; last >= 0 && !needsAttributes && isFresh(r.entity, span) {
		now := r.entity.State()
		if p, _ := r.pointOf(recorded{State: home.Text(now.Value)}); now.LastChanged().After(s.points[last].at) && p.value != s.points[last].value {
			p.at = now.LastChanged()
			s.points = append(s.points, p)
		}
	}
	if state := r.entity.State(); !found && state != nil && state.JSON(r.attribute) == "" {
		var keys []string
		for key := range state.Attributes() {
			if !r.call.Home.Hides(key) {
				keys = append(keys, key)
			}
		}
		return s, action.UnknownName(r.entity.ID+" has no attribute", r.attribute, keys)
	}
	return s, nil
}

func (r *recording) ask(ctx context.Context, span tool.Span, withAttributes bool) ([]recorded, error) {
	var answer map[string][]recorded
	// Core leaves out a change at the very start, and counts it as the state before only from an instant later.
	err := r.call.AskInto(ctx, "history/history_during_period", tool.Arguments{
		"start_time": tool.Wire(span.Start.Add(time.Microsecond)), "end_time": tool.Wire(span.End), "entity_ids": []string{r.entity.ID},
		"minimal_response": !withAttributes, "significant_changes_only": !withAttributes,
	}, &answer)
	return answer[r.entity.ID], err
}

func unitOf(row recorded) string {
	var attributes struct {
		Unit home.Text `json:"unit_of_measurement"`
	}
	_ = json.Unmarshal(row.Attributes, &attributes) // a row may have none
	return string(attributes.Unit)
}

func (r *recording) unit() string {
	switch {
	case r.attribute == "":
		return r.entity.State().Text(unitKey)
	case strings.Contains(r.attribute, "temp") && slices.Contains([]string{"climate", "water_heater", "weather"}, r.entity.Domain):
		return r.call.Home.TemperatureUnit(r.entity)
	}
	return r.entity.State().Text(r.attribute + "_unit")
}

// pointOf reports whether the row has the attribute that is wanted.
func (r *recording) pointOf(row recorded) (p point, has bool) {
	lens := r.call.Lens
	p = point{at: tool.FromSeconds(row.Updated), value: lens.Past(r.entity, r.entity.State(), string(row.State))}
	unit := unitOf(row)
	if r.whole || r.attribute != "" {
		attributes, _ := haconfig.Parse(row.Attributes) // a row may have none
		if r.whole {
			p.attributes = lens.Tree(attributes.Without("friendly_name", "supported_features", "icon", unitKey))
		}
		if r.attribute != "" {
			value := lens.Tree(attributes.Only(r.attribute)).Get(r.attribute)
			switch has, unit = value != nil, attributes.Get("temperature_unit").String(); {
			case value == nil || value.Is(haconfig.Null):
				p.value = home.Unknown
			case len(value.Items) > 0:
				p.value = string(value.JSON())
			default:
				p.value = value.Value
			}
		}
	}
	p.value = fault.Shorten(redact.Text(p.value), 255)
	if p.number = numberIn(p.value); p.isNumber() && unit != "" && r.unit() != "" && unit != r.unit() {
		if converted, can := action.ConvertTemperature(p.number, unit, r.unit()); can {
			p.number = *rounded(converted, 2)
			p.value = strconv.FormatFloat(p.number, 'f', -1, 64)
		} else if r.attribute == "" {
			r.otherUnit = unit
		}
	}
	return p, has
}

func (r *recording) summarise(s series, span tool.Span) entityHistory {
	v, class := r.call.Home, r.entity.State().Text("state_class")
	told := entityHistory{EntityID: r.entity.ID, Unit: fault.Shorten(r.unit(), 40), Changes: max(0, len(s.points)-1)}
	longTerm := map[bool]string{true: "get_long_term_statistics may go further back."}[class != ""]
	if len(s.points) == 0 {
		told.Note = tool.Sentences("Nothing is recorded for this window. Home Assistant usually keeps 10 days, and can be told to leave an entity out.", longTerm)
		return told
	}
	if first := s.points[0].at; first.Sub(span.Start) > time.Minute {
		told.Note = tool.Sentences("Nothing is recorded before "+v.Time(first)+".", longTerm)
	}
	numeric := s.isNumeric()
	if numeric {
		lowest, highest := s.extremes(0, len(s.points))
		told.Min, told.Max = &reading{s.points[lowest].number, v.Time(s.points[lowest].at)}, &reading{s.points[highest].number, v.Time(s.points[highest].at)}
		if told.Mean = rounded(s.mean(), 2); strings.HasPrefix(class, "total") && r.attribute == "" {
			told.Mean, told.Total = nil, rounded(s.growth(class == "total_increasing" || r.entity.State().JSON("last_reset") != ""), 4)
		}
	}
	if r.otherUnit != "" {
		told.Min, told.Max, told.Mean, told.Total = nil, nil, nil, nil
		told.Note = tool.Sentences(told.Note, "Earlier values are in "+fault.Shorten(r.otherUnit, 40)+", so there are no totals.", longTerm)
	}
	stays := s.stays(func(p point) bool { return !numeric || !p.isNumber() })
	for _, stay := range stays[:min(len(stays), maxStates)] {
		told.TimeIn = told.TimeIn.With(fault.Shorten(stay.value, 40), haconfig.NewText(spelled(stay.length)))
	}
	if len(stays) > maxStates {
		told.Note = tool.Sentences(told.Note, fmt.Sprintf("time_in_state has the longest %d of %d states.", maxStates, len(stays)))
	}
	return told
}

// spelled is a length of time to the second, such as 2h5m.
func spelled(length time.Duration) string {
	text := length.Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// show adds as many rows as fit in both a count and a number of characters.
func (h *entityHistory) show(call *tool.Call, s series, limit, characters int) {
	numeric := s.isNumeric()
	for ; ; limit = limit * 2 / 3 {
		h.Rows = nil
		for _, p := range s.reduced(limit) {
			row := []any{call.Home.Time(p.at), p.value}
			if numeric && p.isNumber() {
				row[1] = p.number
			}
			if p.attributes != nil && limit >= 4 {
				row = append(row, p.attributes)
			}
			h.Rows = append(h.Rows, row)
		}
		if text, _ := json.Marshal(h); len(text) <= characters || limit < 4 {
			break
		}
	}
	if len(h.Rows) < len(s.points) {
		h.Note = tool.Sentences(h.Note, fmt.Sprintf("Reduced from %d rows across the whole window, keeping extremes and rare states. The totals are of all rows.", len(s.points)))
	}
}
