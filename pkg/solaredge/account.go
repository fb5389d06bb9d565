package solaredge

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/store"
)

// CallbackPath is where, on the clients' port, SolarEdge sends the browser back to.
const CallbackPath = "/solaredge/oauth/callback"

// LinkLife is how long a consent link works.
const LinkLife = 10 * time.Minute

// App is what the owner has registered with SolarEdge.
type App struct {
	ID       string `json:"id"`
	Secret   string `json:"secret"`
	Redirect string `json:"redirect"`
}

type account struct {
	App  App    `json:"app"`
	Site string `json:"site"`
	tokens
}

// State is how the connection stands.
type State string

// The states.
const (
	NotSetUp     State = "not_set_up"
	NotConnected State = "not_connected"
	Connected    State = "connected"
	// Lapsed means that SolarEdge no longer renews the sign-in.
	Lapsed State = "lapsed"
)

// Status holds no secret.
type Status struct {
	State           State
	AppID, Redirect string
	Renewed         time.Time
	BlockedUntil    time.Time
	// Calls is those of the last 31 days.
	Calls int
}

// Status never waits for a call.
func (c *Client) Status() Status { return *c.status.Load() }

func (c *Client) publish() {
	a := c.account
	s := Status{State: Connected, AppID: a.App.ID, Redirect: a.App.Redirect, Renewed: a.Renewed, BlockedUntil: c.ledger.BlockedUntil}
	s.Calls = len(slices.DeleteFunc(c.ledger.all(), func(at int64) bool { return time.Since(time.Unix(at, 0)) > month }))
	switch {
	case a.App.ID == "":
		s.State = NotSetUp
	case a.Access == "":
		s.State = NotConnected
	case a.Lapsed:
		s.State = Lapsed
	}
	c.status.Store(&s)
}

func (c *Client) storedAccount() store.Value[[]byte] {
	return store.Value[[]byte]{DB: c.DB, Key: "solaredge_account"}
}

func (c *Client) loadAccount(ctx context.Context) error {
	sealed, err := c.storedAccount().Load(ctx)
	if err != nil || sealed == nil {
		return err
	}
	plain, err := c.Vault.Open(sealed)
	if err != nil {
		c.Log.Warn("The SolarEdge sign-in cannot be read, as it was stored with another key. Set it up anew on the Energy page.")
		return nil //nolint:nilerr // the rest of the server does without
	}
	return json.Unmarshal(plain, &c.account)
}

func (c *Client) save(ctx context.Context, a account) error {
	plain, _ := json.Marshal(a) // it holds only texts and times
	return c.storedAccount().Save(ctx, c.Vault.Seal(plain))
}

func (c *Client) replace(ctx context.Context, a account) error {
	if err := c.save(ctx, a); err != nil {
		return err
	}
	c.account, c.unsaved, c.setback = a, false, setback{}
	clear(c.cache)
	c.publish()
	return nil
}

// Why the owner's entries are refused.
var (
	ErrRedirect     = errors.New("the redirect address must be https, or http on this machine")
	ErrIncomplete   = errors.New("the app needs its id and its secret")
	ErrNotConnected = fault.New(fault.Unavailable, "SolarEdge is not connected.").WithHint("The owner sets it up on Hearthgate's Energy page. get_solar_summary needs no account.")
	ErrCallback     = fault.Invalid("That is not the answer to a link that is still open.")
)

// SetApp keeps the secret if none is given, and the sign-in if the id is the same.
func (c *Client) SetApp(ctx context.Context, app App) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	next := account{}
	if app.ID == c.account.App.ID {
		next, app.Secret = c.account, cmp.Or(app.Secret, c.account.App.Secret)
	}
	if app.ID == "" || app.Secret == "" {
		return ErrIncomplete
	}
	to, err := url.Parse(app.Redirect)
	if err != nil || to.Host == "" {
		return ErrRedirect
	}
	if address, _ := netip.ParseAddr(to.Hostname()); to.Scheme != "https" && (to.Scheme != "http" || to.Hostname() != "localhost" && !address.IsLoopback()) {
		return ErrRedirect
	}
	next.App, next.Lapsed = app, next.Lapsed && app.Secret == c.account.App.Secret // another secret is worth a try
	return c.replace(ctx, next)
}

// Begin gives a link at which the site's owner consents.
func (c *Client) Begin() (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.account.App.ID == "" {
		return "", ErrNotConnected
	}
	for state, until := range c.pending {
		if time.Now().After(until) || len(c.pending) >= 20 {
			delete(c.pending, state)
		}
	}
	state := rand.Text()
	c.pending[state] = time.Now().Add(LinkLife)
	return cmp.Or(c.Address, "https://connect.solaredge.com") + "/authorize?" + url.Values{
		"response_type": {"code"}, "client_id": {c.account.App.ID}, "redirect_uri": {c.account.App.Redirect},
		"scope": {"SITE_DATA DEVICE_DATA"}, "state": {state}, "access_duration": {"24"},
	}.Encode(), nil
}

var siteID = regexp.MustCompile(`^\d{1,19}$`)

// Finish takes the query that SolarEdge sent the browser back with. SolarEdge may leave the state out, which only the owner can vouch for.
func (c *Client) Finish(ctx context.Context, answer url.Values, byOwner bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.publish()
	isOpen := time.Now().Before(c.pending[answer.Get("state")])
	delete(c.pending, answer.Get("state"))
	site := cmp.Or(answer.Get("site_id"), answer.Get("siteId"))
	if !isOpen && !byOwner || c.account.App.ID == "" || answer.Get("code") == "" || !siteID.MatchString(site) {
		return ErrCallback
	}
	granted, err := c.exchange(ctx, url.Values{"grant_type": {"authorization_code"}, "code": {answer.Get("code")}, "redirect_uri": {c.account.App.Redirect}})
	if err != nil {
		return err
	}
	return c.replace(ctx, account{App: c.account.App, Site: site, tokens: granted})
}

// Forget revokes the sign-in if SolarEdge can be reached, and drops it and the app either way.
func (c *Client) Forget(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if a := c.account; a.Access != "" {
		form := url.Values{"token": {a.Access}, "client_id": {a.App.ID}, "client_secret": {a.App.Secret}}
		if status, _, err := c.post(ctx, "/oauth2/revoke-token", form, false); err != nil || status >= http.StatusBadRequest {
			c.Log.Warn("SolarEdge did not confirm that the sign-in is revoked. It can be revoked in the SolarEdge account.")
		}
	}
	clear(c.pending)
	return c.replace(ctx, account{})
}

func (c *Client) post(ctx context.Context, path string, form url.Values, asJSON bool) (int, []byte, error) {
	body, kind := form.Encode(), "application/x-www-form-urlencoded"
	if asJSON {
		fields := map[string]string{}
		for key := range form {
			fields[key] = form.Get(key)
		}
		encoded, _ := json.Marshal(fields) // it holds only texts
		body, kind = string(encoded), "application/json"
	}
	// Once a refresh token is on its way, the answer must be heard whoever hangs up.
	ctx = context.WithoutCancel(ctx)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.api()+path, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", kind)
	return c.send(ctx, forTokens, request)
}
