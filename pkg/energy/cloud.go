package energy

import (
	"context"
	"slices"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/solaredge"
)

// cloud is how far SolarEdge has been followed.
type cloud struct {
	NextPoll time.Time `json:"next_poll"`
	// Through is the end of the last quarter hour that was counted.
	Through time.Time `json:"through"`
	// KWh counts each flow since the bridge was first turned on.
	KWh map[string]float64 `json:"kwh"`
	// Latest is that quarter hour. The detector may be ahead of it, from the dashboard.
	Latest Sample `json:"latest"`
}

const (
	quarter = 15 * time.Minute
	// pollEvery spreads the bridge's share over the day, at three calls a poll.
	pollEvery = 24*time.Hour*3/solaredge.BridgeCallsADay + time.Minute
	// longestPoll is the API's window for quarter hours. An outage is made up by that much a poll.
	longestPoll = 12 * time.Hour
	// cloudLag is how long a quarter hour may be waited for before it counts as missing.
	cloudLag = 6 * time.Hour
)

func (b *Bridge) pollCloud(ctx context.Context) error {
	c, now := &b.progress.Cloud, time.Now()
	if now.Before(c.NextPoll) || b.SolarEdge.Status().State != solaredge.Connected {
		return nil
	}
	// The last quarter hour may still be filling.
	to, isFirst := solaredge.LastQuarter(now).Add(-quarter), c.Through.IsZero()
	from := slices.MaxFunc([]time.Time{c.Through, to.Add(-map[bool]time.Duration{true: longestPoll, false: 4 * longestPoll}[isFirst])}, time.Time.Compare)
	if to = slices.MinFunc([]time.Time{to, from.Add(longestPoll)}, time.Time.Compare); !to.After(from) {
		return nil
	}
	c.NextPoll = now.Add(pollEvery / 2) // after a failure, which also costs calls
	samples, err := b.quarters(ctx, from, to)
	if err != nil {
		return err
	}
	if c.NextPoll = now.Add(pollEvery); c.KWh == nil {
		c.KWh = map[string]float64{}
	}
	for len(samples) > 0 && now.Sub(samples[len(samples)-1].At) < cloudLag && endsUnfinished(samples) {
		samples = samples[:len(samples)-1]
	}
	for _, s := range samples {
		for i, power := range s.powers() {
			if power != nil {
				c.KWh[powerNames[i]] += *power / 1000 * quarter.Hours()
			}
		}
		c.Through = s.At.Add(quarter)
		if err := b.take(ctx, s, reconstructed, isFirst); err != nil {
			return err
		}
		if c.Latest = s; b.progress.Detector.Last.At.Equal(s.At) {
			c.Latest = b.progress.Detector.Last // as filtered
		}
	}
	return b.save(ctx)
}

// endsUnfinished is true if the last sample lacks a flow that an earlier one has. Production alone is also missing at night.
func endsUnfinished(samples []Sample) bool {
	last := samples[len(samples)-1]
	for i, power := range last.powers() {
		if power == nil && powerNames[i] != "production" && powerNames[i] != "consumption" && slices.ContainsFunc(samples, func(s Sample) bool { return s.powers()[i] != nil }) {
			return true
		}
	}
	return last.Production == nil && last.Export == nil
}

// telemetry takes a refusal to mean that the site has no such device.
func (b *Bridge) telemetry(ctx context.Context, kind string, from, to time.Time) ([]solaredge.Metrics, error) {
	devices, err := b.SolarEdge.Telemetry(ctx, solaredge.ForBridge, kind, from, to)
	if fault.Is(err, fault.Forbidden) || fault.Is(err, fault.NotFound) {
		return nil, nil
	}
	return devices, err
}

// quarters gives each quarter hour's means.
func (b *Bridge) quarters(ctx context.Context, from, to time.Time) (samples []Sample, err error) {
	production, err := b.SolarEdge.Power(ctx, from, to)
	if err != nil {
		return nil, err
	}
	meters, err := b.telemetry(ctx, "meters", from, to)
	if err != nil {
		return nil, err
	}
	batteries, err := b.telemetry(ctx, "storage", from, to)
	for at := from; at.Before(to) && err == nil; at = at.Add(quarter) {
		s := Sample{
			At: at, Production: total(at, "power", solaredge.Metrics{"power": production}), Consumption: total(at, "consumptionPower", meters...),
			Import: total(at, "importPower", meters...), Export: total(at, "exportPower", meters...),
			Charge: total(at, "chargePower", batteries...), Discharge: total(at, "dischargePower", batteries...),
		}
		if levels := total(at, "stateOfEnergy", batteries...); levels != nil && *levels <= 100*float64(len(batteries)) {
			s.Level = new(*levels / float64(len(batteries)))
		}
		samples = append(samples, s.withConsumption(true, len(batteries) > 0))
	}
	return samples, err
}

// total adds a metric up over the devices that have it. It is nil if one of those has no sound value.
func total(at time.Time, metric string, devices ...solaredge.Metrics) (sum *float64) {
	for _, device := range devices {
		points := device[metric].Points
		if len(points) == 0 {
			continue
		}
		i := slices.IndexFunc(points, func(p solaredge.Point) bool { return p.At.Equal(at) })
		if i < 0 || points[i].Value == nil || *points[i].Value < 0 {
			return nil
		}
		sum = new(orZero(sum) + *points[i].Value)
	}
	return sum
}
