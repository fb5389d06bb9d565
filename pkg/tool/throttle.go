package tool

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
)

// A client may get a code wrong codeTries times, and then once each codeEvery.
const (
	codeTries = 5
	codeEvery = 10 * time.Minute
)

// throttle keeps each grant's allowance of calls, and of tries at a code.
type throttle struct {
	perMinute atomic.Int64

	mu           sync.Mutex
	calls, codes map[string]*rate.Limiter
}

// SetRateLimit sets the calls a minute of each grant that has no limit of its own. 0 is no limit.
func (r *Runner) SetRateLimit(perMinute int) { r.throttle.perMinute.Store(int64(perMinute)) }

func (t *throttle) limitFor(g *grant.Grant) int {
	if g.Limits.RateLimit != nil {
		return *g.Limits.RateLimit
	}
	return int(t.perMinute.Load())
}

func (t *throttle) limiter(in *map[string]*rate.Limiter, g *grant.Grant, limit rate.Limit, burst int) *rate.Limiter {
	t.mu.Lock()
	defer t.mu.Unlock()
	if *in == nil {
		*in = map[string]*rate.Limiter{}
	}
	if known := (*in)[g.ID]; known == nil || known.Burst() != burst {
		(*in)[g.ID] = rate.NewLimiter(limit, burst)
	}
	return (*in)[g.ID]
}

func (t *throttle) admit(g *grant.Grant) error {
	perMinute := t.limitFor(g)
	if perMinute <= 0 || t.limiter(&t.calls, g, rate.Limit(perMinute)/60, perMinute).Allow() {
		return nil
	}
	return fault.New(fault.RateLimited, "This client may make %d calls a minute, and has made more. Nothing was done.", perMinute).
		WithHint("If you are repeating a call, stop. Otherwise wait %.0f s.", math.Ceil(60/float64(perMinute)))
}

// tryCode keeps a client from finding an alarm's code by trying each. right gives the try back.
func (t *throttle) tryCode(g *grant.Grant) (right func(), err error) {
	tries := t.limiter(&t.codes, g, rate.Every(codeEvery), codeTries)
	if !tries.Allow() {
		return nil, fault.New(fault.RateLimited, "Too many calls with a code have failed. Nothing was sent.").
			WithHint("Ask the user for the code, and try again in %.0f minutes.", codeEvery.Minutes())
	}
	return func() { tries.AllowN(time.Now(), -1) }, nil
}
