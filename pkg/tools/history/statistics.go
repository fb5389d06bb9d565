package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/search"
	"hearthgate/pkg/statistics"
	"hearthgate/pkg/tool"
)

// statistic is what Core says of one.
type statistic struct {
	ID       string    `json:"statistic_id"`
	Name     home.Text `json:"name"`
	Source   string    `json:"source"`
	HasSum   bool      `json:"has_sum"`
	MeanType int       `json:"mean_type"`
	Unit     home.Text `json:"display_unit_of_measurement"`
	Class    string    `json:"unit_class"`
}

// visibleStatistics lists those that the client may see: of its entities, and unless it is limited to some, those from outside.
func visibleStatistics(ctx context.Context, call *tool.Call) (all []statistic, err error) {
	err = call.AskInto(ctx, "recorder/list_statistic_ids", nil, &all)
	all = slices.DeleteFunc(all, func(s statistic) bool {
		if e := call.Home.Entity(s.ID); e != nil {
			return call.Lens.Past(e, e.State(), "0") != "0"
		}
		return call.Grant.Limits.Confined() || call.Home.Narrowed() && !strings.Contains(s.ID, ":")
	})
	for i, s := range all {
		if e := call.Home.Entity(s.ID); e != nil {
			all[i].Name = home.Text(e.Name)
		}
	}
	slices.SortFunc(all, func(a, b statistic) int { return cmp.Compare(a.ID, b.ID) })
	return all, err
}

type listInput struct {
	Query  string  `json:"query,omitempty" max:"120"`
	Source tool.ID `json:"source,omitempty" max:"80"`
	Limit  int     `json:"limit,omitempty" min:"1" max:"500" default:"200"`
	tool.Cursor
}

type statisticList struct {
	Columns    []string  `json:"columns"`
	Statistics tool.Rows `json:"statistics"`
	tool.Page
}

func listStatistics(ctx context.Context, call *tool.Call, in listInput) (out statisticList, err error) {
	all, err := visibleStatistics(ctx, call)
	if err != nil {
		return out, err
	}
	all = slices.DeleteFunc(all, func(s statistic) bool {
		text := search.Key(s.ID + " " + string(s.Name) + " " + s.Class)
		return in.Source != "" && s.Source != string(in.Source) ||
			slices.ContainsFunc(strings.Fields(search.Key(in.Query)), func(word string) bool { return !strings.Contains(text, word) })
	})
	out.Columns = []string{"statistic_id", "name", "unit", "kind"}
	out.Statistics, out.Page, err = tool.Paginate(all, in.Cursor, in.Limit, func(s statistic) string { return s.ID }, func(s statistic) any {
		return []any{s.ID, s.Name, s.Unit, map[bool]string{true: "meter", false: "measurement"}[s.HasSum]}
	})
	if out.Total == 0 {
		out.Note = "None matches. Only sensors with a state_class have statistics."
	}
	return out, err
}

func findStatistic(v *home.View, all []statistic, ref string) (statistic, error) {
	id := strings.ToLower(strings.TrimSpace(ref))
	entity, missing := v.Resolve(ref)
	if missing == nil {
		id = entity.ID
	}
	var ids []string
	for _, s := range all {
		if ids = append(ids, s.ID); s.ID == id || missing != nil && strings.Contains(s.ID, ":") && search.Key(string(s.Name)) == search.Key(ref) {
			return s, nil
		}
	}
	switch {
	case missing == nil:
		return statistic{}, fault.New(fault.NotFound, "%s has no long-term statistics.", id).WithHint("Only sensors with a state_class do. get_history has its last days.")
	case fault.Is(missing, fault.InvalidArgument):
		return statistic{}, missing
	}
	return statistic{}, home.NoSuch("statistic", ref, ids)
}

type statisticsInput struct {
	IDs []string `json:"statistic_ids" min:"1" max:"50"`
	tool.Window
	Period     string   `json:"period,omitempty" enum:"5minute,hour,day,week,month,year" default:"day"`
	Types      []string `json:"types,omitempty" max:"7" jsonschema:"Of change, sum, state, last_reset, mean, min, max. Default: what it has."`
	EnergyUnit string   `json:"energy_unit,omitempty" enum:"Wh,kWh,MWh"`
	Summary    bool     `json:"summary,omitempty" jsonschema:"No rows."`
}

type statisticSeries struct {
	ID   string `json:"statistic_id"`
	Unit string `json:"unit,omitempty"`
	// Total is a meter's change over the window.
	Total   *float64 `json:"total,omitempty"`
	Min     *reading `json:"min,omitempty"`
	Max     *reading `json:"max,omitempty"`
	Mean    *float64 `json:"mean,omitempty"`
	Columns []string `json:"columns,omitempty"`
	Rows    [][]any  `json:"rows,omitempty"`
	Note    string   `json:"note,omitempty"`
}

type statisticsOutput struct {
	tool.Covered
	Statistics []statisticSeries `json:"statistics"`
	Note       string            `json:"note,omitempty"`
}

var (
	meterTypes       = []string{"change", "sum", "state", "last_reset"}
	measurementTypes = []string{"mean", "min", "max"}
)

// maxBuckets is the most that Core is asked for at once. It has to read every one of them.
const maxBuckets = 100_000

func getStatistics(ctx context.Context, call *tool.Call, in statisticsInput) (out statisticsOutput, err error) {
	for i, name := range in.Types {
		if in.Types[i] = strings.ToLower(strings.TrimSpace(name)); !slices.Contains(slices.Concat(meterTypes, measurementTypes), in.Types[i]) {
			return out, fault.Invalid("types takes %s, and not %s.", fault.List(slices.Concat(meterTypes, measurementTypes)), fault.Quote(name))
		}
	}
	span, err := in.Span(call.Now(), tool.Reach{Usual: 7, Most: 5*366 + 1, Past: true})
	if err != nil {
		return out, err
	}
	if length := statistics.Lengths[in.Period]; length > 0 && int(span.End.Sub(span.Start)/length)*len(in.IDs) > maxBuckets {
		return out, fault.Invalid("That is over %d buckets.", maxBuckets).WithHint("Choose a longer period, a shorter window or fewer statistics.")
	}
	ctx, cancel := context.WithTimeout(ctx, wholeAnswer)
	defer cancel()
	all, err := visibleStatistics(ctx, call)
	if err != nil {
		return out, err
	}
	var chosen []statistic
	var ids []string
	for _, ref := range in.IDs {
		s, err := findStatistic(call.Home, all, ref)
		if err != nil {
			return out, err
		}
		if !slices.Contains(ids, s.ID) {
			chosen, ids = append(chosen, s), append(ids, s.ID)
		}
	}
	found, err := statistics.Within(ctx, call, ids, span, in.Period, in.EnergyUnit)
	if err != nil {
		return out, err
	}

	out.Covered = span.Covered()
	for _, s := range chosen {
		if s.Class == "energy" && in.EnergyUnit != "" {
			s.Unit = home.Text(in.EnergyUnit)
		}
		out.Statistics = append(out.Statistics, in.tell(call.Home, s, found[s.ID], len(chosen)))
		if slices.ContainsFunc(found[s.ID], func(b statistics.Bucket) bool { return b.Partial }) && !in.Summary {
			out.Note = "The window cuts a " + in.Period + ". That row has only the whole hours within the window."
		}
	}
	return out, nil
}

// maxCells is how many values of a table fit in a result, where a time counts as three. maxTable keeps one statistic's rows few enough to read.
const (
	maxCells = 1600
	maxTable = 200
)

func (in statisticsInput) tell(v *home.View, s statistic, buckets []statistics.Bucket, among int) statisticSeries {
	told := statisticSeries{ID: s.ID, Unit: string(s.Unit)}
	if len(buckets) == 0 {
		told.Note = "It has no whole " + map[bool]string{true: "5 minutes in this window. Those are usually kept for 10 days.", false: "hour in this window."}[in.Period == "5minute"]
		return told
	}
	whole := statistics.Merged(buckets)
	if told.Total = roundedOrNil(whole.Change, 4); s.MeanType != circularMean {
		told.Mean = roundedOrNil(whole.Mean, 2)
	}
	for _, b := range slices.Backward(buckets) {
		if b.Min != nil && *b.Min == *whole.Min {
			told.Min = &reading{*rounded(*b.Min, 4), in.name(v, b)}
		}
		if b.Max != nil && *b.Max == *whole.Max {
			told.Max = &reading{*rounded(*b.Max, 4), in.name(v, b)}
		}
	}
	if in.Summary {
		return told
	}

	has := map[bool][]string{true: meterTypes, false: measurementTypes}[s.HasSum]
	types := slices.DeleteFunc(slices.Clone(in.Types), func(name string) bool { return !slices.Contains(has, name) && (name != "mean" || whole.Mean == nil) })
	if len(types) == 0 {
		if types = has[:map[bool]int{true: 2, false: 3}[s.HasSum]]; len(in.Types) > 0 {
			told.Note = "It has only " + fault.List(has) + "."
		}
	}
	told.Columns = append([]string{"start"}, types...)
	limit := max(1, min(maxTable, maxCells/among/(3+len(types)*2)))
	together := (len(buckets) + limit - 1) / limit
	for group := range slices.Chunk(buckets, together) {
		told.Rows = append(told.Rows, rowOf(statistics.Merged(group), v, types))
	}
	if together > 1 {
		told.Note = tool.Sentences(told.Note, fmt.Sprintf("Reduced: each row is %d periods. Changes are added up, and extremes kept.", together))
	}
	return told
}

// name is no more exact than the period, or an extreme would seem to have come at midnight.
func (in statisticsInput) name(v *home.View, b statistics.Bucket) string {
	layout := map[string]string{"day": time.DateOnly, "week": "week of " + time.DateOnly, "month": "2006-01", "year": "2006"}[in.Period]
	return b.At().In(v.Location()).Format(cmp.Or(layout, time.RFC3339))
}

// circularMean is Core's mean_type for an angle, whose means cannot be averaged.
const circularMean = 2

func roundedOrNil(number *float64, decimals int) *float64 {
	if number == nil {
		return nil
	}
	return rounded(*number, decimals)
}

func rowOf(b statistics.Bucket, v *home.View, types []string) []any {
	row := []any{v.Time(b.At())}
	for _, name := range types {
		switch value := (map[string]*float64{"change": b.Change, "sum": b.Sum, "state": b.State, "min": b.Min, "max": b.Max})[name]; {
		case name == "mean":
			row = append(row, roundedOrNil(b.Mean, 2))
		case name == "last_reset" && b.LastReset != nil:
			row = append(row, v.Time(time.UnixMilli(int64(*b.LastReset))))
		default:
			row = append(row, roundedOrNil(value, 4))
		}
	}
	return row
}
