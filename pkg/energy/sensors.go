package energy

import (
	"context"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/home"
)

// SensorPrefix starts the id of each of the bridge's sensors.
const SensorPrefix = "sensor.hearthgate_solar_"

// IsBridged is true of the id of one of those.
func IsBridged(id string) bool { return strings.HasPrefix(id, SensorPrefix) }

const (
	publishEvery = time.Minute
	levelKey     = "battery_state_of_energy_pct"
)

// sensor is one number, or nil. Nothing else of a provider's is ever published.
type sensor struct {
	key, unit, class, stateClass string
	value                        *float64
}

func sensorsOf(s Sample, counters map[string]float64) (all []sensor) {
	for i, name := range powerNames {
		all = append(all, sensor{name + "_power_w", "W", "power", "measurement", s.powers()[i]})
		if kWh, has := counters[name]; has {
			all = append(all, sensor{name + "_energy_kwh", "kWh", "energy", "total_increasing", &kWh})
		}
	}
	return append(all, sensor{levelKey, "%", "battery", "measurement", s.Level})
}

func (s sensor) state() string {
	if s.value == nil {
		return home.Unavailable
	}
	scale := map[string]float64{"W": 1, "%": 10, "kWh": 1000}[s.unit]
	return strconv.FormatFloat(math.Round(*s.value*scale)/scale, 'f', -1, 64)
}

// IsFresh reports whether a provider's sample still says how things are.
func IsFresh(s Sample, provider string) bool {
	return time.Since(s.At) < map[bool]time.Duration{true: pollEvery + time.Hour, false: publishEvery}[provider == FromSolarEdge]
}

// publish sends what differs from what Core has. Core forgets these states when it restarts.
func (b *Bridge) publish(ctx context.Context, v *home.View) error {
	b.publishing.Lock()
	defer b.publishing.Unlock()
	provider := b.Settings().Provider
	sample := b.sampleOf(provider)
	if provider == "" || b.withdrawn || time.Since(b.shownAt) < publishEvery && v.Entity(SensorPrefix+levelKey) != nil {
		return nil
	}
	// Core counts a refused request towards a ban.
	if b.shownAt = time.Now(); !b.Core.IsAdmin(ctx) {
		return fault.New(fault.Forbidden, "Only an administrator can publish sensors, and Hearthgate's user is none.")
	}
	observed := sample.At
	if !IsFresh(sample, provider) {
		sample = Sample{}
	}
	counters := map[bool]map[string]float64{true: b.progress.Cloud.KWh}[provider == FromSolarEdge]
	for _, s := range sensorsOf(sample, counters) {
		if shown := v.Entity(SensorPrefix + s.key); shown != nil && shown.State() != nil && shown.State().Value == s.state() {
			continue
		}
		words := strings.Split(s.key, "_")
		attributes := map[string]any{
			"friendly_name": "Solar " + strings.Join(words[:len(words)-1], " "), "unit_of_measurement": s.unit, "device_class": s.class, "state_class": s.stateClass,
			"schema_version": SchemaVersion, "provider": provider,
		}
		if s.value != nil {
			attributes["observed_at"] = observed.UTC().Format(time.RFC3339)
		}
		if err := b.Core.REST(ctx, http.MethodPost, "/states/"+SensorPrefix+s.key, map[string]any{"state": s.state(), "attributes": attributes}, nil); err != nil {
			return err
		}
	}
	return nil
}

// eachPublished does its best for each sensor that Core has, within a time that a shutdown can spare.
func (b *Bridge) eachPublished(ctx context.Context, do func(context.Context, *home.Entity) error) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if b.Mirror.Stale() != nil {
		return
	}
	if v, err := b.Mirror.View(ctx); err == nil {
		for e := range v.Entities("sensor") {
			if IsBridged(e.ID) && !e.Registered() && do(ctx, e) != nil {
				return
			}
		}
	}
}

func (b *Bridge) removeSensors(ctx context.Context) {
	b.publishing.Lock()
	defer b.publishing.Unlock()
	b.shownAt = time.Time{}
	b.eachPublished(ctx, func(ctx context.Context, e *home.Entity) error {
		return b.Core.REST(ctx, http.MethodDelete, "/states/"+e.ID, nil, nil)
	})
}

// Withdraw marks the sensors unavailable for good, so that their last values do not pass for the present.
func (b *Bridge) Withdraw(ctx context.Context) {
	b.publishing.Lock()
	defer b.publishing.Unlock()
	if b.withdrawn = true; b.Settings().Provider == "" {
		return
	}
	b.eachPublished(ctx, func(ctx context.Context, e *home.Entity) error {
		attributes := map[string]string{}
		for _, key := range []string{"friendly_name", "unit_of_measurement", "device_class", "state_class"} {
			attributes[key] = e.State().Text(key)
		}
		return b.Core.REST(ctx, http.MethodPost, "/states/"+e.ID, map[string]any{"state": home.Unavailable, "attributes": attributes}, nil)
	})
}
