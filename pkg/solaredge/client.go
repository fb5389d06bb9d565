// Package solaredge is a client of SolarEdge's Monitoring API v2.
//
// Replies are decoded into types that have no field for an address or a serial
// number, so neither can get further. Every call is put on a stored ledger before it is made.
package solaredge

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/store"
)

// Options is what a Client works with.
type Options struct {
	DB    *sql.DB
	Vault *store.Vault
	Log   *slog.Logger
	// Address, if set, stands in for both of SolarEdge's hosts.
	Address string
}

// Client talks to SolarEdge for one site, one call at a time.
type Client struct {
	Options
	http   *http.Client
	status atomic.Pointer[Status]

	mu      sync.Mutex
	account account
	// unsaved is set while the newest tokens are only in memory.
	unsaved bool
	setback setback
	ledger  ledger
	pending map[string]time.Time // states of consent links, with their expiry
	cache   map[string]cached
}

type cached struct {
	body  []byte
	until time.Time
}

const (
	callTimeout = 20 * time.Second
	maxReply    = 4 << 20
	maxCached   = 96
	// maxRetryWait is the longest Retry-After that a call sits out.
	maxRetryWait = 5 * time.Second
)

// New loads the account and the ledger.
func New(ctx context.Context, options Options) (c *Client, err error) {
	c = &Client{Options: options, pending: map[string]time.Time{}, cache: map[string]cached{}}
	// A redirect could carry the secret elsewhere.
	c.http = &http.Client{Timeout: callTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	if c.ledger, err = c.storedLedger().Load(ctx); err == nil {
		err = c.loadAccount(ctx)
	}
	c.publish()
	return c, err
}

func (c *Client) api() string {
	return cmp.Or(c.Address, "https://monitoringapi.solaredge.com") + "/v2"
}

var errAway = fault.New(fault.Unavailable, "SolarEdge did not answer.").WithHint("Try again later.")

// send makes one request that is on the ledger.
func (c *Client) send(ctx context.Context, purpose Purpose, request *http.Request) (status int, body []byte, err error) {
	if err := c.spend(ctx, purpose); err != nil {
		return 0, nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return 0, nil, errAway // its own text holds the site's id
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxReply)); err != nil {
		return 0, nil, errAway
	}
	if response.StatusCode == http.StatusTooManyRequests {
		seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
		if err != nil || seconds < 0 {
			seconds = 60
		}
		c.ledger.BlockedUntil = time.Now().Add(time.Duration(min(seconds, int(month.Seconds()))) * time.Second)
		_ = c.storedLedger().Save(ctx, c.ledger) // it also holds in memory
	}
	return response.StatusCode, body, nil
}

// get reads a path under the site. life is how long its answer is good for.
func (c *Client) get(ctx context.Context, purpose Purpose, path string, query url.Values, life time.Duration, into any) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.publish()
	if c.account.Access == "" {
		return ErrNotConnected
	}
	address := c.api() + "/sites/" + c.account.Site + path + "?" + query.Encode()
	if known := c.cache[address]; time.Now().Before(known.until) {
		return json.Unmarshal(known.body, into)
	}
	body, err := c.fetch(ctx, purpose, address)
	if err != nil {
		return err
	}
	if json.Unmarshal(body, into) != nil {
		return fault.New(fault.Failed, "SolarEdge's answer is not in the form that it documents.")
	}
	for key, old := range c.cache {
		if len(c.cache) >= maxCached || time.Now().After(old.until) {
			delete(c.cache, key)
		}
	}
	c.cache[address] = cached{body, time.Now().Add(life)}
	return nil
}

func (c *Client) fetch(ctx context.Context, purpose Purpose, address string) ([]byte, error) {
	// Renewing the token would be for nothing.
	if err := c.ledger.allows(purpose, time.Now()); err != nil {
		return nil, err
	}
	if err := c.keepFresh(ctx); err != nil {
		return nil, err
	}
	for renewed, waited := false, false; ; {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+c.account.Access)
		request.Header.Set("Accept", "application/json")
		status, body, err := c.send(ctx, purpose, request)
		switch wait := time.Until(c.ledger.BlockedUntil); {
		case err != nil || status == http.StatusOK:
			return body, err
		case status == http.StatusUnauthorized && !renewed:
			if renewed, err = true, c.rotate(ctx); err != nil {
				return nil, err
			}
		case status == http.StatusTooManyRequests && !waited && wait <= maxRetryWait:
			waited = true
			time.Sleep(wait)
		default:
			return nil, c.refusal(status)
		}
	}
}

// refusal gives the status alone, as SolarEdge's own text can name the site.
func (c *Client) refusal(status int) error {
	switch status {
	case http.StatusTooManyRequests:
		return errBlocked(c.ledger.BlockedUntil)
	case http.StatusUnauthorized:
		return errLapsed
	case http.StatusForbidden:
		return fault.New(fault.Forbidden, "SolarEdge refuses this (403): the app's plan or its consent does not cover it.")
	case http.StatusNotFound:
		return fault.New(fault.NotFound, "SolarEdge does not know the site (404).").WithHint("The owner can connect it anew on Hearthgate's Energy page.")
	case http.StatusBadRequest:
		return fault.New(fault.Failed, "SolarEdge refuses this window (400).").WithHint("Try a shorter one, or a coarser resolution.")
	}
	return fault.New(fault.Unavailable, "SolarEdge answered with the status %d.", status).WithHint("Try again later.")
}
