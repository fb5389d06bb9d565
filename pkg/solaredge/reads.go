package solaredge

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

const quarter = 15 * time.Minute

// Point is the value for a period from its start on. SolarEdge has none for some.
type Point struct {
	At    time.Time `json:"timestamp"`
	Value *float64  `json:"value"`
}

// Series has energy in kWh and power in W, whatever it was sent in.
type Series struct {
	Unit   string
	Points []Point
}

func standard(unit string) (name string, factor float64) {
	unit = strings.ToUpper(unit)
	if factor := map[string]float64{"WH": 0.001, "KWH": 1, "MWH": 1e3, "GWH": 1e6}[unit]; factor != 0 {
		return "kWh", factor
	}
	if factor := map[string]float64{"W": 1, "KW": 1e3, "MW": 1e6, "GW": 1e9}[unit]; factor != 0 {
		return "W", factor
	}
	return map[string]string{"PERCENTAGE": "%", "PERCENTAGE_100": "%", "VOLT": "V", "AMPERE": "A", "HERTZ": "Hz"}[unit], 1
}

func scale(factor float64, values ...*float64) {
	for _, value := range values {
		if value != nil {
			*value *= factor
		}
	}
}

// UnmarshalJSON converts the units.
func (s *Series) UnmarshalJSON(text []byte) error {
	var sent struct {
		Unit   string
		Values []Point
	}
	err := json.Unmarshal(text, &sent)
	unit, factor := standard(sent.Unit)
	for _, p := range sent.Values {
		scale(factor, p.Value)
	}
	*s = Series{unit, sent.Values}
	return err
}

func window(from, to time.Time) url.Values {
	return url.Values{"from": {from.Format(time.RFC3339)}, "to": {to.Format(time.RFC3339)}}
}

// LastQuarter is the end of every window that reaches up to now, so that a repeat is served from the cache.
func LastQuarter(now time.Time) time.Time { return now.Truncate(quarter) }

// lifeOf allows for data that arrives late.
func lifeOf(end time.Time) time.Duration {
	if time.Since(end) > 6*time.Hour {
		return day
	}
	return quarter
}

// nextCut is where the longest window from a moment ends. Cuts are at fixed moments, so that overlapping questions share their pieces.
func nextCut(from time.Time, resolution string) time.Time {
	switch year, month, _ := from.Date(); resolution {
	case "QUARTER_HOUR":
		return from.Truncate(12 * time.Hour).Add(12 * time.Hour)
	case "HOUR":
		// On the site's own hours, which need not be UTC's.
		_, offset := from.Zone()
		shift := time.Duration(offset%3600) * time.Second
		return from.Add(shift).Truncate(day).Add(day - shift)
	case "DAY":
		return time.Date(year, month+1, 1, 0, 0, 0, 0, from.Location())
	}
	return from.AddDate(1, 0, 0)
}

// History gives production's "energy" or "power", in as many calls as the API's windows need.
func (c *Client) History(ctx context.Context, what, resolution string, from, to time.Time) (whole Series, err error) {
	for start := from; start.Before(to); start = nextCut(start, resolution) {
		end := slices.MinFunc([]time.Time{nextCut(start, resolution), to}, time.Time.Compare)
		query := window(start, end)
		query.Set("resolution", resolution)
		var piece Series
		if err := c.get(ctx, ForClient, "/"+what, query, lifeOf(end), &piece); err != nil {
			return whole, err
		}
		// Whether a window holds its end is not documented. The first period may begin before the window.
		whole.Unit, whole.Points = piece.Unit, append(whole.Points, slices.DeleteFunc(piece.Points, func(p Point) bool { return !p.At.Before(end) || p.At.Before(start) && start != from })...)
	}
	return whole, nil
}

// Overview is in kWh. The splits are nil for a site with no meter.
type Overview struct {
	Production struct {
		Total, ToSelfConsumption, ToStorage, ToGrid *float64
		Unit                                        string
	}
	Consumption struct {
		Total, FromPv, FromStorage, FromGrid *float64
		Unit                                 string
	}
}

// Overview gives a window's totals.
func (c *Client) Overview(ctx context.Context, from, to time.Time) (o Overview, err error) {
	err = c.get(ctx, ForClient, "/overview", window(from, to), lifeOf(to), &o)
	_, made := standard(o.Production.Unit)
	_, used := standard(o.Consumption.Unit)
	scale(made, o.Production.Total, o.Production.ToSelfConsumption, o.Production.ToStorage, o.Production.ToGrid)
	scale(used, o.Consumption.Total, o.Consumption.FromPv, o.Consumption.FromStorage, o.Consumption.FromGrid)
	return o, err
}

// Metrics is one device's series, by their names.
type Metrics map[string]Series

var metricNames = strings.Fields(`power energy consumedAcPower consumedAcEnergy voltage current frequency productionEnergy productionPower consumptionEnergy consumptionPower
	importEnergy importPower exportEnergy exportPower chargePower dischargePower chargeEnergy dischargeEnergy remainingEnergy stateOfEnergy acGridChargingEnergy`)

// Telemetry gives quarter hours of the "inverters", "meters" or "storage", for up to 12 hours. Their serial numbers only decide their order.
func (c *Client) Telemetry(ctx context.Context, purpose Purpose, kind string, from, to time.Time) (devices []Metrics, err error) {
	var reply struct {
		Inverters, Meters, Storage map[string]map[string]json.RawMessage
	}
	query := window(from, to)
	query.Set("resolution", "QUARTER_HOUR")
	err = c.get(ctx, purpose, "/"+kind+"/telemetry", query, quarter, &reply)
	bySerial := map[string]map[string]map[string]json.RawMessage{"inverters": reply.Inverters, "meters": reply.Meters, "storage": reply.Storage}[kind]
	for _, serial := range slices.Sorted(maps.Keys(bySerial)) {
		metrics := Metrics{}
		for _, name := range metricNames {
			var s Series
			if json.Unmarshal(bySerial[serial][name], &s) == nil && len(s.Points) > 0 {
				metrics[name] = s
			}
		}
		devices = append(devices, metrics)
	}
	return devices, err
}

// Word is a short text from which anything like a serial number has been taken.
type Word string

var serialLike = regexp.MustCompile(`(?i)\b[0-9a-f]{8,}(-[0-9a-f]{2})?\b|\S+@\S+`)

// UnmarshalText masks it.
func (w *Word) UnmarshalText(text []byte) error {
	letters := []rune(strings.Join(strings.Fields(serialLike.ReplaceAllString(string(text), "…")), " "))
	*w = Word(letters[:min(len(letters), 80)])
	return nil
}

// Device leaves out the name, which owners fill with anything.
type Device struct {
	Type     Word  `json:"type"`
	Model    Word  `json:"model,omitempty"`
	Firmware Word  `json:"firmwareVersion,omitempty"`
	Active   *bool `json:"active,omitempty"`
}

// list is a reply that is a list, or that holds one.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(text []byte) error {
	var fields map[string]json.RawMessage
	if json.Unmarshal(text, &fields) == nil {
		for _, value := range fields {
			if len(value) > 0 && value[0] == '[' {
				text = value
			}
		}
	}
	return json.Unmarshal(text, (*[]T)(l))
}

// Devices lists the inverters, batteries and meters.
func (c *Client) Devices(ctx context.Context) ([]Device, error) {
	var devices list[Device]
	err := c.get(ctx, ForClient, "/devices", url.Values{"types": {"INVERTER", "BATTERY", "METER"}}, day, &devices)
	return devices, err
}

// Alert leaves out its component's name, as Device does.
type Alert struct {
	Type, Category, Status    Word
	Impact                    int
	FirstTrigger, LastTrigger Word
	Component                 struct{ Type Word }
}

// Alerts lists the open ones.
func (c *Client) Alerts(ctx context.Context) ([]Alert, error) {
	var alerts list[Alert]
	err := c.get(ctx, ForClient, "/alerts", nil, quarter, &alerts)
	return alerts, err
}

// Power is the bridge's History: quarter hours for up to 12 hours, in one call.
func (c *Client) Power(ctx context.Context, from, to time.Time) (s Series, err error) {
	query := window(from, to)
	query.Set("resolution", "QUARTER_HOUR")
	err = c.get(ctx, ForBridge, "/power", query, quarter, &s)
	return s, err
}
