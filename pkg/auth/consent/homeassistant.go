package consent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"hearthgate/pkg/edge"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
)

const (
	coreTimeout = 8 * time.Second
	// factsLife keeps a flood of strangers' requests away from Core.
	factsLife = 5 * time.Second
	// maxUncleared is how many failed logins of ours outsiders can leave standing at Core.
	maxUncleared = 2
)

// Why a sign-in with Home Assistant proves nothing.
var (
	ErrNotAdmin = errors.New("the user is no administrator")
	ErrBadCode  = errors.New("the code was not accepted")
	ErrPaused   = errors.New("another bad code could get us banned")
)

// HomeAssistant has the owner sign in on Core's own page, so that its second factor applies.
type HomeAssistant struct {
	// Core is our own connection, which may go through the Supervisor.
	Core   *hass.Client
	Mirror *home.Mirror
	// Direct gives Core's own address, if the manager or the command line has told it.
	Direct func() string
	// Proxied is set if Core goes through the Supervisor, and so is not seen to come from our address.
	Proxied bool

	// uncleared is the failed logins that Core holds against our address, towards an IP ban. A good one clears them.
	uncleared int
	redeeming sync.Mutex

	mu     sync.Mutex
	known  coreFacts
	readAt time.Time
}

type coreFacts struct {
	// internal and external are what the owner has set, or Core has found, for browsers.
	internal, external string
	// login is the way that we reach Core's sign-in. It is nil if we do not.
	login *hass.Login
	pkce  bool
}

func (h *HomeAssistant) facts(ctx context.Context) coreFacts {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.readAt) < factsLife {
		return h.known
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), coreTimeout/2)
	defer cancel()
	var f coreFacts
	if v, err := h.Mirror.View(ctx); err == nil {
		f.internal, f.external = v.Config().InternalURL, v.Config().ExternalURL
	}
	// This also knows Home Assistant Cloud's address.
	var found struct{ Internal, External, Cloud string }
	_ = h.Core.Query(ctx, hass.Command{"type": "network/url"}, &found) // only an administrator may ask
	f.external = cmp.Or(f.external, found.Cloud)

	direct := cmp.Or(h.Direct(), f.internal, found.Internal)
	// Core's certificate names the home's address, and not the one inside the Supervisor's network.
	for _, name := range slices.Compact([]string{"", edge.HostOf(f.external), edge.HostOf(f.internal)}) {
		login, err := hass.NewLogin(direct, name)
		if err == nil {
			f.pkce, err = login.TakesPKCE(ctx)
		}
		if err == nil {
			f.login = login
		}
		if !errors.Is(err, hass.ErrCertificate) {
			break
		}
	}
	h.known, h.readAt = f, time.Now()
	return f
}

// Address is where a browser that has come to us this way finds Home Assistant, or "" if it cannot.
func (h *HomeAssistant) Address(ctx context.Context, at edge.Arrival) string {
	f, ours := h.facts(ctx), edge.HostOf(at.Origin)
	address, notAnAddress := netip.ParseAddr(ours)
	switch {
	case f.login == nil, notAnAddress == nil && !edge.IsPrivate(address): // Core takes no public IP address as a client
		return ""
	case at.Public:
		return f.external
	case f.internal != "":
		return f.internal
	}
	direct, _ := url.Parse(f.login.Address())
	host := direct.Hostname()
	address, notAnAddress = netip.ParseAddr(host)
	// These mean this machine, which the browser knows by the name that it reached us by.
	if host == "localhost" || host == "homeassistant" || host == "host.docker.internal" || notAnAddress == nil && (address.IsLoopback() || supervisorNetwork.Contains(address)) {
		if direct.Scheme == "https" && f.external != "" {
			return f.external // which its certificate names
		}
		return edge.OriginOf(direct.Scheme, net.JoinHostPort(ours, cmp.Or(direct.Port(), map[string]string{"http": "80", "https": "443"}[direct.Scheme])))
	}
	return direct.String()
}

var supervisorNetwork = netip.MustParsePrefix("172.30.32.0/23")

// Trip is one visit to Core's sign-in page.
type Trip struct {
	edge.Arrival
	// Callback is the path, at the arrival's origin, that Core sends its code to.
	Callback, Verifier string
	// OnCore is set for a page that is served on Core's own origin.
	OnCore bool
}

// With our own origin as its client, Core fetches nothing.
func (t Trip) clientID() string { return t.Origin + "/" }

// Link leads to Core's sign-in page, or is "".
func (h *HomeAssistant) Link(ctx context.Context, trip Trip, state string) string {
	address := h.Address(ctx, trip.Arrival)
	if address == "" {
		return ""
	}
	if trip.OnCore {
		address = "/"
	}
	query := url.Values{"response_type": {"code"}, "client_id": {trip.clientID()}, "redirect_uri": {trip.Origin + trip.Callback}, "state": {state}}
	if h.facts(ctx).pkce {
		sum := sha256.Sum256([]byte(trip.Verifier))
		query.Set("code_challenge", base64.RawURLEncoding.EncodeToString(sum[:]))
		query.Set("code_challenge_method", "S256")
	}
	page, _ := url.JoinPath(address, "auth/authorize") // Core has checked its own addresses
	return page + "?" + query.Encode()
}

// User is who has signed in.
type User struct {
	ID, Name string
	Admin    bool `json:"is_admin"`
}

// Admin gives the administrator whom a code is for. It keeps no token of theirs.
func (h *HomeAssistant) Admin(ctx context.Context, trip Trip, code string) (user User, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), coreTimeout)
	defer cancel()
	f := h.facts(ctx)
	if f.login == nil {
		return user, hass.ErrUnreachable
	}
	form := url.Values{"code": {code}, "client_id": {trip.clientID()}}
	if f.pkce {
		form.Set("code_verifier", trip.Verifier)
		form.Set("redirect_uri", trip.Origin+trip.Callback)
	}
	h.redeeming.Lock()
	defer h.redeeming.Unlock()
	if !trip.LAN && h.uncleared >= maxUncleared && !h.clearFailures(ctx) {
		return user, ErrPaused
	}
	session, err := f.login.Redeem(ctx, form)
	if hass.IsRefusal(err) {
		h.uncleared++
		h.clearFailures(ctx)
		return user, ErrBadCode
	}
	if err != nil {
		return user, err
	}
	defer session.End(ctx) //nolint:errcheck // at worst it stays in the user's list of sessions
	conn, err := session.Dial(ctx)
	if err != nil {
		return user, err
	}
	defer conn.Close()
	h.uncleared = 0
	if err = conn.Query(ctx, hass.Command{"type": "auth/current_user"}, &user); err == nil && !user.Admin {
		err = ErrNotAdmin
	}
	return user, err
}

func (h *HomeAssistant) clearFailures(ctx context.Context) bool {
	if h.Proxied {
		return false
	}
	conn, err := h.Core.Dial(ctx)
	if err == nil {
		conn.Close()
		h.uncleared = 0
	}
	return err == nil
}
