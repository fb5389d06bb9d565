package planning

import (
	"context"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/tool"
)

type forecastInput struct {
	tool.OptionalTarget
	Type  string `json:"forecast_type,omitempty" enum:"daily,hourly,twice_daily" jsonschema:"Default: the first of these that it has."`
	Limit int    `json:"limit,omitempty" min:"1" max:"168" default:"24"`
	tool.Cursor
}

type forecastOutput struct {
	EntityID string            `json:"entity_id"`
	Type     string            `json:"forecast_type"`
	Units    map[string]string `json:"units,omitempty"`
	Columns  []string          `json:"columns"`
	Forecast tool.Rows         `json:"forecast"`
	tool.Page
}

// forecastTypes is in the order of their feature bits.
var forecastTypes = []string{"daily", "hourly", "twice_daily"}

func getForecast(ctx context.Context, call *tool.Call, in forecastInput) (out forecastOutput, err error) {
	e, err := in.Choose(call.Home, "weather", "weather.forecast_home")
	if err == nil {
		err = tool.Available(e)
	}
	if err != nil {
		return out, err
	}
	state := e.State()
	has := slices.DeleteFunc(slices.Clone(forecastTypes), func(name string) bool { return !state.Supports(1 << slices.Index(forecastTypes, name)) })
	switch {
	case len(has) == 0:
		return out, fault.Invalid("%s has no forecast.", e.ID).WithHint("get_state gives the weather now.")
	case in.Type == "":
		in.Type = has[0]
	case !slices.Contains(has, in.Type):
		return out, fault.Invalid("%s has no %s forecast. It has: %s.", e.ID, in.Type, fault.List(has))
	}
	event, err := call.Listen(ctx, "weather/subscribe_forecast", tool.Arguments{"entity_id": e.ID, "forecast_type": in.Type}, func(*haconfig.Node) bool { return true })
	if err != nil {
		return out, err
	}

	periods := call.Lens.Tree(haconfig.NewList(event.Get("forecast").List()...)).Items
	out = forecastOutput{EntityID: e.ID, Type: in.Type, Columns: []string{"datetime"}, Units: map[string]string{}}
	for _, period := range periods {
		for key, value := range period.Fields() {
			if !value.Is(haconfig.Null) && !slices.Contains(out.Columns, key) {
				out.Columns = append(out.Columns, key)
			}
		}
	}
	for _, measure := range []string{"temperature", "precipitation", "wind_speed", "pressure"} {
		isOfIt := func(column string) bool {
			return strings.HasPrefix(column, measure[:4]) && column != "wind_bearing" && !strings.HasSuffix(column, "probability")
		}
		if unit := state.Text(measure + "_unit"); unit != "" && slices.ContainsFunc(out.Columns, isOfIt) {
			out.Units[measure] = unit
		}
	}
	out.Forecast, out.Page, err = tool.Paginate(periods, in.Cursor, in.Limit, func(n *haconfig.Node) string { return n.Get("datetime").String() }, func(n *haconfig.Node) any {
		row := make([]any, len(out.Columns))
		for i, column := range out.Columns {
			row[i] = n.Get(column)
		}
		row[0] = inHomeTime(call, n.Get("datetime").String())
		return row
	})
	if len(periods) == 0 {
		out.Note = "Its integration has no forecast just now."
	}
	return out, err
}

// inHomeTime leaves a day as it is.
func inHomeTime(call *tool.Call, text string) string {
	moment, err := tool.ParseMoment("", text, call.Now())
	if err != nil || moment.IsDay {
		return text
	}
	return moment.Format(time.RFC3339)
}
