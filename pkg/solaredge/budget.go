package solaredge

import (
	"context"
	"slices"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/store"
)

// Purpose is what a call is for. Each has a share of its own, so that no client can starve the bridge or the sign-in.
type Purpose string

// The purposes.
const (
	ForClient Purpose = "c"
	ForBridge Purpose = "b"
	forTokens Purpose = "t"
)

// The free plan has 2,000 calls a month and 10 a minute. Its month starts on a day that we
// are not told, so ours is any 31 days.
const (
	day   = 24 * time.Hour
	month = 31 * day

	// MonthlyCalls is all the shares together.
	MonthlyCalls = 1980
	perMinute    = 9
	// BridgeCallsADay is the bridge's share.
	BridgeCallsADay = 36
)

type limit struct {
	calls  int
	within time.Duration
}

var shares = map[Purpose][]limit{
	ForClient: {{80, day}, {420, month}},
	ForBridge: {{BridgeCallsADay, day}, {BridgeCallsADay * 31, month}},
	forTokens: {{24, day}, {444, month}},
}

// ledger has the times of the last month's calls, in seconds.
type ledger struct {
	Calls        map[Purpose][]int64 `json:"calls"`
	BlockedUntil time.Time           `json:"blocked_until"`
}

func (c *Client) storedLedger() store.Value[ledger] {
	return store.Value[ledger]{DB: c.DB, Key: "solaredge_calls"}
}

// freeAt is when a limit next allows a call. Calls that seem to lie ahead, as after the clock was set back, count too.
func (l limit) freeAt(calls []int64) time.Time {
	if len(calls) < l.calls {
		return time.Time{}
	}
	return time.Unix(slices.Sorted(slices.Values(calls))[len(calls)-l.calls]+1, 0).Add(l.within)
}

func (l ledger) all() []int64 {
	return slices.Concat(l.Calls[ForClient], l.Calls[ForBridge], l.Calls[forTokens])
}

func (l ledger) allows(purpose Purpose, now time.Time) error {
	if now.Before(l.BlockedUntil) {
		return errBlocked(l.BlockedUntil)
	}
	free := limit{perMinute, time.Minute}.freeAt(l.all())
	for _, share := range shares[purpose] {
		free = slices.MaxFunc([]time.Time{free, share.freeAt(l.Calls[purpose])}, time.Time.Compare)
	}
	if now.Before(free) {
		return fault.New(fault.RateLimited, "Hearthgate's budget for SolarEdge's free plan is used up for %s.", free.Sub(now).Round(time.Second)).
			WithHint("What was fetched so far is kept, so the same call then goes on from there. get_solar_summary needs no call.")
	}
	return nil
}

func errBlocked(until time.Time) error {
	return fault.New(fault.RateLimited, "SolarEdge takes no calls for %s.", max(time.Second, time.Until(until).Round(time.Second))).WithHint("get_solar_summary needs no call.")
}

func (l *ledger) add(purpose Purpose, now time.Time) {
	if l.Calls == nil {
		l.Calls = map[Purpose][]int64{}
	}
	l.Calls[purpose] = append(slices.DeleteFunc(l.Calls[purpose], func(at int64) bool { return at < now.Add(-month).Unix() }), now.Unix())
}

// spend refuses a call that it cannot count.
func (c *Client) spend(ctx context.Context, purpose Purpose) error {
	if err := c.ledger.allows(purpose, time.Now()); err != nil {
		return err
	}
	c.ledger.add(purpose, time.Now())
	if err := c.storedLedger().Save(ctx, c.ledger); err != nil {
		return fault.New(fault.Unavailable, "Hearthgate cannot count its calls to SolarEdge, so it makes none.").WithHint("The owner should check for a full disk.").WithCause(err)
	}
	return nil
}
