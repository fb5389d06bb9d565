package settings

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"hearthgate/pkg/auth/consent"
	"hearthgate/pkg/control"
	"hearthgate/pkg/edge"
	"hearthgate/pkg/settings/frame"
)

// The second proof by Home Assistant's own sign-in. Nothing is stored until it
// succeeds: the trip lives in a cookie, and its state is that cookie's signature.

const (
	signedInPath = "/signed_in"
	tripCookie   = "hearthgate_sign_in"
	tripLife     = 15 * time.Minute
)

var (
	signedInPage = frame.Parse(templates, "signed_in.html")
	// panelPath cannot lead off Home Assistant's origin.
	panelPath = regexp.MustCompile(`^(/[\w-]+){1,4}$`)
)

func (p *Pages) sign(parts ...string) string {
	mac := hmac.New(sha256.New, p.FormKey)
	fmt.Fprintf(mac, "pages %q", parts)
	return hex.EncodeToString(mac.Sum(nil))
}

func (p *Pages) tripOf(r *http.Request, carried url.Values) (trip consent.Trip, state string) {
	state = p.sign("state", frame.User(r), carried.Encode())
	return consent.Trip{
		Arrival: edge.Arrival{Origin: carried.Get("origin")}, Callback: strings.TrimSuffix(r.Header.Get(control.PrefixHeader), "/") + signedInPath,
		Verifier: p.sign("verifier", state), OnCore: p.Manager != nil,
	}, state
}

// originOf takes the browser's word under ingress, as proxies in front of Home Assistant hide it.
// A false one gains nothing: anyone can link to Core's sign-in with any origin.
func (p *Pages) originOf(r *http.Request) string {
	given, err := url.Parse(r.FormValue("origin"))
	if err != nil || given.Scheme != "http" && given.Scheme != "https" || given.Host == "" || p.Manager == nil && given.Host != r.Host {
		return ""
	}
	return edge.OriginOf(given.Scheme, given.Host)
}

func (p *Pages) leaveToSignIn(w http.ResponseWriter, r *http.Request) {
	next := p.tabOr(r, r.FormValue("next"))
	carried := url.Values{"nonce": {rand.Text()}, "origin": {p.originOf(r)}, "next": {next}}
	if panel := r.FormValue("panel"); panelPath.MatchString(panel) {
		carried.Set("panel", panel)
	}
	trip, state := p.tripOf(r, carried)
	link := p.HomeAssistant.Link(r.Context(), trip, state)
	if link == "" || trip.Origin == "" {
		p.askForCode(w, r, http.StatusOK, next, "verify.use_code")
		return
	}
	setCookie(w, r, tripCookie, carried.Encode(), tripLife, http.SameSiteLaxMode) // it must come along on the way back
	frame.Go(w, link)
}

func (p *Pages) returnSignedIn(w http.ResponseWriter, r *http.Request) {
	var carried url.Values
	if cookie, err := r.Cookie(tripCookie); err == nil {
		carried, _ = url.ParseQuery(cookie.Value) // the state covers it
	}
	next := p.tabOr(r, carried.Get("next"))
	trip, state := p.tripOf(r, carried)
	if proven, _ := p.isProven(r); proven { // as after going back
		frame.Go(w, next)
		return
	}
	if !carried.Has("nonce") || !hmac.Equal([]byte(state), []byte(r.FormValue("state"))) || r.FormValue("code") == "" {
		p.askForCode(w, r, http.StatusForbidden, next, "verify.stale")
		return
	}
	setCookie(w, r, tripCookie, "", -time.Second, http.SameSiteLaxMode) // a reload must not spend the code again
	if fault := p.checkSignIn(r, trip); fault != "" {
		p.askForCode(w, r, http.StatusForbidden, next, fault)
		return
	}
	proof, err := p.Proofs.Issue(r.Context(), frame.User(r))
	if err != nil {
		p.fail(w, r, err)
		return
	}
	onward := p.handOver(w, r, proof, next)
	// A redirect would still count as coming from Home Assistant's site, and go without the cookie.
	p.frame.Render(w, r, http.StatusOK, signedInPage, frame.Page{Here: next, Data: cmp.Or(carried.Get("panel"), onward)})
}

func (p *Pages) checkSignIn(r *http.Request, trip consent.Trip) (fault string) {
	if !p.badCodes.Allow() {
		return "verify.use_code"
	}
	user, err := p.HomeAssistant.Admin(r.Context(), trip, r.FormValue("code"))
	if errors.Is(err, consent.ErrBadCode) {
		return "consent.bad_code"
	}
	p.badCodes.AllowN(time.Now(), -1)
	switch {
	case errors.Is(err, consent.ErrNotAdmin):
		return "consent.not_admin"
	case err != nil:
		p.Log.Warn("A sign-in with Home Assistant could not be checked.", "cause", err)
		return "verify.use_code"
	case p.Manager != nil && user.ID != frame.User(r):
		return "verify.other_user"
	}
	return ""
}
