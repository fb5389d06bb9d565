package solar

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"hearthgate/pkg/energy"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
	"hearthgate/pkg/tool"
)

type statistic struct {
	ID     string    `json:"statistic_id"`
	Name   home.Text `json:"name"`
	Unit   home.Text `json:"display_unit_of_measurement"`
	Class  string    `json:"unit_class"`
	HasSum bool      `json:"has_sum"`
}

func (s statistic) name(call *tool.Call) string {
	if e := call.Home.Entity(s.ID); e != nil {
		return e.Name
	}
	return string(s.Name)
}

// unit is that of energy.Totals.
func (s statistic) unit() string {
	return map[bool]string{true: "kWh", false: string(s.Unit)}[s.Class == "energy"]
}

// describe gives all that the client sees, and asks nothing for no ids.
func describe(ctx context.Context, call *tool.Call, ids []string) (map[string]statistic, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return allStatistics(ctx, call)
}

func allStatistics(ctx context.Context, call *tool.Call) (map[string]statistic, error) {
	var all []statistic
	err := call.AskInto(ctx, "recorder/list_statistic_ids", nil, &all)
	byID := map[string]statistic{}
	for _, s := range all {
		if !call.Home.Hides(s.ID) {
			byID[s.ID] = s
		}
	}
	return byID, err
}

type modulesInput struct {
	Days      int      `json:"days,omitempty" min:"2" max:"90" default:"14"`
	Threshold float64  `json:"underperformance_threshold_pct,omitempty" min:"1" max:"80" default:"15"`
	IDs       []string `json:"statistic_ids,omitempty" max:"100" jsonschema:"One string's. Default: those named like 1.2.3."`
	tool.Cursor
}

type modulesOutput struct {
	Weak    int                `json:"underperforming"`
	Medians map[string]float64 `json:"string_median_kwh,omitempty"`
	tool.Covered
	Columns []string  `json:"columns,omitempty"`
	Modules tool.Rows `json:"modules"`
	tool.Page
}

type module struct {
	id, name, group string
	// kWh is nil with no data, and off with no median to go by.
	kWh, off *float64
}

// position is how SolarEdge numbers a module: inverter, string and place.
var position = regexp.MustCompile(`(?:^|[^\d.])(\d{1,3}\.\d{1,3})\.\d{1,3}(?:$|[^\d.])`)

func findModules(ctx context.Context, call *tool.Call, given []string) (modules []module, err error) {
	all, err := allStatistics(ctx, call)
	if err != nil {
		return nil, err
	}
	isMeter := func(s statistic) bool { return s.HasSum && s.Class == "energy" }
	for _, s := range all {
		if parts := position.FindStringSubmatch(s.name(call)); parts != nil && isMeter(s) && len(given) == 0 {
			modules = append(modules, module{id: s.ID, name: s.name(call), group: parts[1]})
		}
	}
	// Microinverters are each a source of the dashboard.
	if len(given)+len(modules) == 0 {
		sources, err := sourcesOf(ctx, call)
		if given = sources.IDs[energy.Solar]; err != nil || len(given) < 4 {
			return nil, err
		}
	}
	for _, id := range given {
		s := all[strings.ToLower(strings.TrimSpace(id))]
		if !isMeter(s) {
			return nil, fault.New(fault.NotFound, "%s is no energy meter with statistics.", fault.Quote(id)).WithHint("list_statistics finds them.")
		}
		if !slices.ContainsFunc(modules, func(m module) bool { return m.id == s.ID }) {
			modules = append(modules, module{id: s.ID, name: cmp.Or(s.name(call), s.ID), group: "all"})
		}
	}
	return modules, nil
}

func compareModules(ctx context.Context, call *tool.Call, in modulesInput) (out modulesOutput, err error) {
	ctx, cancel := context.WithTimeout(ctx, wholeAnswer)
	defer cancel()
	span := lastDays(call, in.Days, false)
	modules, err := findModules(ctx, call, in.IDs)
	if out.Covered, out.Modules = span.Covered(), tool.Rows("[]"); err != nil || len(modules) == 0 {
		out.Note = "No statistics of single modules were found. If list_statistics has some, pass one string's as statistic_ids."
		return out, err
	}
	var ids []string
	for _, m := range modules {
		ids = append(ids, m.id)
	}
	totals, err := energy.Totals(ctx, call, ids, span)
	if err != nil {
		return out, err
	}
	producing := map[string][]float64{}
	for _, m := range modules {
		if totals[m.id] > 0 {
			producing[m.group] = append(producing[m.group], totals[m.id])
		}
	}
	out.Medians = map[string]float64{}
	for i, m := range modules {
		peers := slices.Sorted(slices.Values(producing[m.group]))
		total, hasData := totals[m.id]
		if modules[i].kWh = kWh(total, hasData); len(peers) > 1 && hasData {
			median := (peers[len(peers)/2] + peers[(len(peers)-1)/2]) / 2
			out.Medians[m.group], modules[i].off = round(median, 3), new(round((total/median-1)*100, 1))
		}
	}
	status := func(m module) string {
		switch {
		case m.kWh == nil:
			return "no_data"
		case m.off == nil:
			return "no_peers"
		case *m.off <= -in.Threshold:
			return "underperforming"
		}
		return "ok"
	}
	slices.SortFunc(modules, func(a, b module) int {
		return cmp.Or(cmp.Compare(*cmp.Or(a.off, new(-101.0)), *cmp.Or(b.off, new(-101.0))), cmp.Compare(a.id, b.id))
	})
	out.Weak = len(slices.DeleteFunc(slices.Clone(modules), func(m module) bool { return status(m) != "underperforming" }))
	out.Columns = []string{"name", "string", "kwh", "vs_median_pct", "status"}
	out.Modules, out.Page, err = tool.Paginate(modules, in.Cursor, 50, func(m module) string { return m.id }, func(m module) any {
		return []any{fault.Shorten(m.name, 60), m.group, m.kWh, m.off, status(m)}
	})
	if out.Weak > 0 {
		out.Note = "Shade or another direction shows as a fault does."
	}
	return out, err
}
