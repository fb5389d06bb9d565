package edge

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const maxClients = 4096

// Limiter gives each client an allowance of its own, so that one's flood shuts out no other.
type Limiter struct {
	every time.Duration
	burst int

	mu      sync.Mutex
	clients map[netip.Prefix]*rate.Limiter
}

// NewLimiter allows burst at once, and then one each interval.
func NewLimiter(burst int, every time.Duration) *Limiter {
	return &Limiter{every: every, burst: burst, clients: map[netip.Prefix]*rate.Limiter{}}
}

// Allow takes one from a client's allowance.
func (l *Limiter) Allow(client netip.Addr) bool { return l.of(client).Allow() }

// Refund gives one back, for where only failures are to count.
func (l *Limiter) Refund(client netip.Addr) { l.of(client).AllowN(time.Now(), -1) }

func (l *Limiter) of(client netip.Addr) *rate.Limiter {
	// Whoever has one IPv6 address has its whole network.
	key, _ := client.Prefix(min(client.BitLen(), 64))
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.clients[key] == nil {
		if len(l.clients) >= maxClients {
			maps.DeleteFunc(l.clients, func(netip.Prefix, *rate.Limiter) bool { return len(l.clients) > maxClients/2 })
		}
		l.clients[key] = rate.NewLimiter(rate.Every(l.every), l.burst)
	}
	return l.clients[key]
}
