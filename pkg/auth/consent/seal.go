package consent

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"hearthgate/pkg/edge"
)

// life is how long the owner has for each of the two steps.
const life = 15 * time.Minute

// cookieName has the prefix, where a browser takes it, that keeps a neighbouring host from planting the cookie.
func cookieName(r *http.Request) (name string, secure bool) {
	if strings.HasPrefix(edge.From(r.Context()).Origin, "https:") {
		return "__Host-hearthgate_browser", true
	}
	return "hearthgate_browser", false
}

// browserOf tells one browser at one of our addresses from every other. It is "" without the cookie.
func browserOf(r *http.Request) string {
	name, _ := cookieName(r)
	if cookie, err := r.Cookie(name); err == nil && cookie.Value != "" {
		return cookie.Value + " " + edge.From(r.Context()).Origin
	}
	return ""
}

func (p *Pages) sign(parts ...string) string {
	mac := hmac.New(sha256.New, p.Key)
	fmt.Fprintf(mac, "consent %q", parts)
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// seal gives a request's query in a form that only this browser can bring back, and only for a while.
func (p *Pages) seal(w http.ResponseWriter, r *http.Request, rawQuery string) string {
	if browserOf(r) == "" {
		name, secure := cookieName(r)
		// Lax, as it must come along on the way back from Home Assistant.
		cookie := &http.Cookie{Name: name, Value: rand.Text(), Path: "/", HttpOnly: true, Secure: secure, SameSite: http.SameSiteLaxMode} //nolint:gosec // a LAN has no TLS
		http.SetCookie(w, cookie)
		r.Header.Set("Cookie", name+"="+cookie.Value)
	}
	body := strconv.FormatInt(time.Now().Add(life).UnixNano(), 36) + "." + base64.RawURLEncoding.EncodeToString([]byte(rawQuery))
	return p.sign("state", browserOf(r), body) + "." + body
}

func (p *Pages) unseal(r *http.Request, state string) (rawQuery string, ok bool) {
	signature, body, _ := strings.Cut(state, ".")
	expiry, encoded, _ := strings.Cut(body, ".")
	until, _ := strconv.ParseInt(expiry, 36, 64) // the signature covers both
	query, _ := base64.RawURLEncoding.DecodeString(encoded)
	return string(query), browserOf(r) != "" && hmac.Equal([]byte(signature), []byte(p.sign("state", browserOf(r), body))) && time.Now().UnixNano() < until
}

// tripOf ties Home Assistant's code to the one state, with nothing stored.
func (p *Pages) tripOf(r *http.Request, state string) Trip {
	return Trip{Arrival: edge.From(r.Context()), Callback: CallbackPath, Verifier: p.sign("verifier", state)}
}
