package solaredge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"

	"hearthgate/pkg/fault"
)

// A refresh token works once. So it is spent only when the disk has just been seen to work, the new pair is
// stored before it is used, and the old pair is never dropped: if SolarEdge did not get the request, it is still good.

type tokens struct {
	Access  string    `json:"access"`
	Refresh string    `json:"refresh"`
	Expires time.Time `json:"expires"`
	Renewed time.Time `json:"renewed"`
	Lapsed  bool      `json:"lapsed"`
	// AsJSON is how they were last asked for with success.
	AsJSON bool `json:"as_json"`
}

var errLapsed = fault.New(fault.Unavailable, "SolarEdge no longer accepts Hearthgate's sign-in.").WithHint("begin_solaredge_authorization gives the owner a link to renew it.")

var errWrongApp = fault.New(fault.Unavailable, "SolarEdge refuses the app's id or secret.").WithHint("The owner can correct them on Hearthgate's Energy page.")

// setback spaces out renewals that fail, so that an outage cannot use up the calls that a new consent needs.
type setback struct {
	why   error
	pause time.Duration
	until time.Time
}

const shortestPause, longestPause = 5 * time.Minute, 4 * time.Hour

func (c *Client) exchange(ctx context.Context, form url.Values) (tokens, error) {
	form.Set("client_id", c.account.App.ID)
	form.Set("client_secret", c.account.App.Secret)
	var reply struct {
		Access  string  `json:"access_token"`
		Refresh string  `json:"refresh_token"`
		Life    float64 `json:"expires_in"`
		Error   string  `json:"error"`
	}
	// SolarEdge's documents differ on whether it takes a form or JSON.
	for attempt, asJSON := range []bool{c.account.AsJSON, !c.account.AsJSON} {
		status, body, err := c.post(ctx, "/oauth2/token", form, asJSON)
		reply.Error = ""
		_ = json.Unmarshal(body, &reply) // a refusal need not be JSON
		switch {
		case err != nil:
			return tokens{}, err
		case status == http.StatusOK && reply.Access != "":
			return tokens{AsJSON: asJSON, Access: reply.Access, Refresh: reply.Refresh, Renewed: time.Now(), Expires: time.Now().Add(time.Duration(cmp.Or(reply.Life, 7200)) * time.Second)}, nil
		case reply.Error == "invalid_client":
			return tokens{}, errWrongApp
		case reply.Error == "invalid_grant" || status == http.StatusUnauthorized || status == http.StatusBadRequest && attempt > 0:
			return tokens{}, errLapsed
		case status != http.StatusBadRequest && status != http.StatusUnsupportedMediaType:
			return tokens{}, c.refusal(status)
		}
	}
	return tokens{}, errAway
}

// rotate goes through the ledger first, which is the proof that the disk works.
func (c *Client) rotate(ctx context.Context) error {
	if c.account.Lapsed {
		return errLapsed
	}
	if time.Now().Before(c.setback.until) {
		return c.setback.why
	}
	granted, err := c.exchange(ctx, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {c.account.Refresh}})
	switch {
	case errors.Is(err, errLapsed):
		c.account.Lapsed = true // in memory, so that a restart tries once more
		return err
	case fault.Is(err, fault.RateLimited): // the ledger then says how long to wait
		return err
	case err != nil:
		pause := min(max(shortestPause, 2*c.setback.pause), longestPause)
		c.setback = setback{err, pause, time.Now().Add(pause)}
		return err
	}
	c.setback = setback{}
	granted.Refresh = cmp.Or(granted.Refresh, c.account.Refresh)
	c.account.tokens, c.unsaved = granted, true
	c.saveTokens(ctx)
	return nil
}

func (c *Client) saveTokens(ctx context.Context) {
	if !c.unsaved {
		return
	}
	if err := c.save(ctx, c.account); err != nil {
		c.Log.Error("SolarEdge's new tokens are only in memory, and a restart would lose the sign-in.", "cause", err)
		return
	}
	c.unsaved = false
}

// keepFresh lets a token that could not be renewed serve for as long as it lasts.
func (c *Client) keepFresh(ctx context.Context) error {
	c.saveTokens(ctx)
	if time.Until(c.account.Expires) > time.Minute {
		return nil
	}
	if err := c.rotate(ctx); err != nil && time.Now().After(c.account.Expires) {
		return err
	}
	return nil
}

// idleRenewal is well within the 14 days after which an unused refresh token may expire.
const idleRenewal = 5 * day

// Run keeps a sign-in that nobody uses alive. When ctx ends, it waits for a rotation that is under way.
func (c *Client) Run(ctx context.Context) {
	for tried := (time.Time{}); ; {
		c.mu.Lock()
		c.saveTokens(ctx)
		if c.account.Access != "" && time.Since(c.account.Renewed) > idleRenewal && time.Since(tried) > day/2 && ctx.Err() == nil {
			c.account.Lapsed, tried = false, time.Now()
			_ = c.rotate(ctx) // Status shows a lapse, and all else is tried again
			c.publish()
		}
		c.mu.Unlock()
		if ctx.Err() != nil {
			return
		}
		select {
		case <-time.After(5 * time.Minute):
		case <-ctx.Done():
		}
	}
}
