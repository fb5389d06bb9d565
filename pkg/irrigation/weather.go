package irrigation

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"hearthgate/pkg/action"
	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
)

// Weather is how the day's forecast changes a scheduled run.
type Weather struct {
	// Key is the weather entity's.
	Key string `json:"key"`
	Thresholds
}

// Thresholds are metric in any home.
type Thresholds struct {
	RainMM  float64 `json:"skip_rain_mm"`
	FrostC  float64 `json:"skip_below_c"`
	HotC    float64 `json:"hot_above_c"`
	HotPct  int     `json:"hot_pct"`
	CoolC   float64 `json:"cool_below_c"`
	CoolPct int     `json:"cool_pct"`
}

// UsualThresholds is what a plan starts with.
var UsualThresholds = Thresholds{RainMM: 5, FrostC: 2, HotC: 30, HotPct: 125, CoolC: 15, CoolPct: 75}

func (w *Weather) longest() int {
	if w == nil {
		return 100
	}
	return max(100, w.HotPct, w.CoolPct)
}

func (w *Weather) check() error {
	if w != nil && w.CoolC > w.HotC {
		return fault.Invalid("cool_below_c (%v) is above hot_above_c (%v).", w.CoolC, w.HotC)
	}
	return nil
}

// Scale rounds halves up, and leaves at least a second.
func Scale(seconds, percent int) int { return max(1, (seconds*percent+50)/100) }

// Forecast is one day's, in metric. What it does not say is nil.
type Forecast struct {
	High, Low, Rain *float64
}

// Verdict is what becomes of a scheduled run.
type Verdict struct {
	// Percent is 0 for a skip.
	Percent int            `json:"percent"`
	Reason  control.Notice `json:"reason"`
}

// Judge applies the thresholds.
func (t Thresholds) Judge(f Forecast) Verdict {
	because := func(percent int, key string, value *float64) Verdict {
		return Verdict{percent, catalogue.Notice(key, strconv.FormatFloat(*value, 'f', 1, 64))}
	}
	switch {
	case f.Rain != nil && *f.Rain >= t.RainMM:
		return because(0, "decision.rain", f.Rain)
	case f.Low != nil && *f.Low < t.FrostC:
		return because(0, "decision.frost", f.Low)
	case f.High != nil && *f.High > t.HotC:
		return because(t.HotPct, "decision.hot", f.High)
	case f.High != nil && *f.High < t.CoolC:
		return because(t.CoolPct, "decision.cool", f.High)
	case f == Forecast{}:
		return Verdict{100, catalogue.Notice("decision.no_forecast")}
	}
	return Verdict{100, catalogue.Notice("decision.usual")}
}

// HasForecast is true of a weather entity that forecasts days, half days or hours.
func HasForecast(e *home.Entity) bool { return forecastType(e) != "" }

func forecastType(e *home.Entity) string {
	for bit, name := range []string{"daily", "hourly", "twice_daily"} {
		if e != nil && e.State().Supports(1<<bit) {
			return name
		}
	}
	return ""
}

// Forecasts gives the coming days' by their dates.
func (e *Engine) Forecasts(ctx context.Context, v *home.View, w *Weather) (map[string]Forecast, error) {
	entity := v.ByKey(w.Key)
	if !HasForecast(entity) || entity.State().Value == home.Unavailable {
		return nil, fault.New(fault.Unavailable, "The weather entity is gone, or has no forecast just now.")
	}
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	raw, err := e.Core.First(ctx, hass.Command{"type": "weather/subscribe_forecast", "entity_id": entity.ID, "forecast_type": forecastType(entity)}, func(json.RawMessage) bool { return true })
	if err != nil {
		return nil, err
	}
	var event struct {
		Forecast []struct {
			Datetime                            string
			Temperature, Templow, Precipitation *float64
		}
	}
	if err := json.Unmarshal(raw, &event); err != nil {
		return nil, fmt.Errorf("read the forecast: %w", err)
	}
	days := map[string]Forecast{}
	for _, period := range event.Forecast {
		date, _, _ := strings.Cut(period.Datetime, "T")
		// Some give a day as its midnight in UTC, which in the west is the evening before.
		if at, err := time.Parse(time.RFC3339, period.Datetime); err == nil && (forecastType(entity) != "daily" || !at.Equal(at.Truncate(24*time.Hour))) {
			date = at.In(v.Location()).Format(time.DateOnly)
		}
		day := days[date]
		for _, value := range []*float64{period.Temperature, period.Templow} {
			if value != nil {
				celsius := *value
				if converted, can := action.ConvertTemperature(celsius, entity.State().Text("temperature_unit"), action.Celsius); can {
					celsius = converted
				}
				day.High, day.Low = new(max(celsius, valueOr(day.High, celsius))), new(min(celsius, valueOr(day.Low, celsius)))
			}
		}
		if period.Precipitation != nil {
			day.Rain = new(valueOr(day.Rain, 0) + *period.Precipitation*map[bool]float64{true: 25.4, false: 1}[entity.State().Text("precipitation_unit") == "in"])
		}
		days[date] = day
	}
	return days, nil
}

func valueOr(value *float64, otherwise float64) float64 {
	if value == nil {
		return otherwise
	}
	return *value
}

// RainSensor is the controller's own, or nil.
func (z Zone) RainSensor(v *home.View) *home.Entity {
	return z.Part(v, "binary_sensor", func(unique string) bool {
		return strings.HasSuffix(strings.ReplaceAll(unique, "_", ""), "rainsensor")
	})
}
