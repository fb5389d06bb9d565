package hass

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Options says which Core to talk to.
type Options struct {
	Endpoint Endpoint
	Token    string
	// ServerName, if set, is the name that Core's certificate must have, in place of the endpoint's.
	ServerName string
	Timing     Timing // zero for the defaults
}

// Client keeps a connection to Core.
type Client struct {
	endpoint Endpoint
	token    string
	timing   Timing
	http     *http.Client
	conn     atomic.Pointer[Conn]
	hurry    chan struct{}
}

// NewClient makes a client. It connects once Run is called.
func NewClient(options Options) *Client {
	if options.Timing == (Timing{}) {
		options.Timing = defaultTiming
	}
	return &Client{
		endpoint: options.Endpoint,
		token:    options.Token,
		timing:   options.Timing,
		hurry:    make(chan struct{}, 1),
		// No proxy and no redirects: the token goes to the configured address only.
		http: &http.Client{
			Transport:     &http.Transport{IdleConnTimeout: time.Minute, TLSClientConfig: &tls.Config{ServerName: options.ServerName}},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// Follower is told of each connection and each loss.
type Follower interface {
	// Follow uses conn until it closes, and returns why it stopped.
	Follow(ctx context.Context, conn *Conn) error
	// Lost is called after each failed attempt and each ended connection.
	Lost(err error)
}

// Run connects, and reconnects with backoff, until ctx ends.
func (c *Client) Run(ctx context.Context, follower Follower) {
	defer c.http.CloseIdleConnections()
	const shortest = 100 * time.Millisecond
	outage := newBackoff(shortest, 5*time.Second)
	// Core counts each rejected token towards an IP ban, and tells the owner of it.
	rejected := newBackoff(5*time.Second, 30*time.Minute)
	for {
		lasted, err := c.connect(ctx, follower)
		if ctx.Err() != nil {
			return
		}
		follower.Lost(err)
		if lasted > 2*time.Second {
			outage.Reset()
			rejected.Reset()
		}
		pause, hurry := outage.NextBackOff(), c.hurry
		if errors.Is(err, ErrBadToken) {
			pause, hurry = rejected.NextBackOff(), nil
		}
		// The shortest pause holds even for callers in a hurry.
		if !sleep(ctx, shortest, nil) || !sleep(ctx, pause-shortest, hurry) {
			return
		}
	}
}

func (c *Client) connect(ctx context.Context, follower Follower) (lasted time.Duration, err error) {
	conn, err := c.Dial(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	c.conn.Store(conn)
	opened := time.Now()
	err = follower.Follow(ctx, conn)
	return time.Since(opened), err
}

// Hurry cuts the current pause between attempts short, because a caller is waiting.
func (c *Client) Hurry() {
	select {
	case c.hurry <- struct{}{}:
	default:
	}
}

// Write is Conn.Write on the current connection.
func (c *Client) Write(ctx context.Context, command Command, out any) error {
	conn := c.conn.Load()
	if conn == nil {
		return ErrUnreachable
	}
	return conn.Write(ctx, command, out)
}

// Query is Conn.Query on the current connection.
func (c *Client) Query(ctx context.Context, command Command, out any) error {
	conn := c.conn.Load()
	if conn == nil {
		return ErrUnreachable
	}
	return conn.Query(ctx, command, out)
}

// IsAdmin reports whether our user is known to be an administrator.
func (c *Client) IsAdmin(ctx context.Context) bool {
	var user struct {
		Admin bool `json:"is_admin"`
	}
	return c.Query(ctx, Command{"type": "auth/current_user"}, &user) == nil && user.Admin
}

func newBackoff(first, longest time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: first, MaxInterval: longest, Multiplier: 2, RandomizationFactor: 0.2}
}

func sleep(ctx context.Context, pause time.Duration, wake <-chan struct{}) bool {
	select {
	case <-time.After(pause):
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
