package settings

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"time"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/control"
	"hearthgate/pkg/edge"
	"hearthgate/pkg/settings/frame"
)

const proofCookie = "hearthgate_proof"

var verifyPage = frame.Parse(templates, "verify.html")

type verifyData struct {
	AddOn bool
	Typed string
	// CanSignIn is set if Home Assistant's own sign-in can be reached.
	CanSignIn bool
}

func (p *Pages) isProven(r *http.Request) (bool, error) {
	for _, cookie := range r.CookiesNamed(proofCookie) {
		if proven, err := p.Proofs.Holds(r.Context(), frame.User(r), cookie.Value); proven || err != nil {
			return proven, err
		}
	}
	return false, nil
}

// proven shows the code form in place of next, until this browser has given the second proof.
func (p *Pages) proven(here string, next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch proven, err := p.isProven(r); {
		case err != nil:
			p.fail(w, r, err)
		case proven:
			next(w, r)
		case r.Method == http.MethodPost:
			p.askForCode(w, r, http.StatusForbidden, here, "")
		default:
			p.askForCode(w, r, http.StatusOK, here, "")
		}
	})
}

func (p *Pages) askForCode(w http.ResponseWriter, r *http.Request, status int, here, fault string) {
	if _, err := p.Proofs.Challenge(frame.User(r)); err != nil && (fault == "" || fault == "verify.wrong") {
		fault = "verify.locked"
	}
	field := "code"
	if r.URL.Path == "/sign_in" || r.URL.Path == signedInPath {
		field = "sign_in"
	}
	// Under ingress only the browser knows its origin, and any name does for asking.
	canSignIn := p.HomeAssistant.Address(r.Context(), edge.Arrival{Origin: "http://" + r.Host}) != ""
	p.frame.Render(w, r, status, verifyPage, frame.Page{
		Here: here, Faults: map[string]string{field: fault}, Data: verifyData{p.Manager != nil, r.PostFormValue("code"), canSignIn},
	})
}

// verify takes the code from the form, or from the link that a standalone server prints.
func (p *Pages) verify(w http.ResponseWriter, r *http.Request) {
	next, code := p.tabOr(r, r.FormValue("next")), r.PostFormValue("code")
	if p.Manager == nil {
		code = r.FormValue("code")
	}
	if proven, _ := p.isProven(r); proven { // a failure to look is reported by Redeem
		frame.Go(w, next)
		return
	}
	if code == "" {
		p.askForCode(w, r, http.StatusOK, next, "")
		return
	}

	proof, err := p.Proofs.Redeem(r.Context(), frame.User(r), code)
	switch {
	case errors.Is(err, auth.ErrWrongCode):
		p.askForCode(w, r, http.StatusUnprocessableEntity, next, "verify.wrong")
	case err != nil:
		p.fail(w, r, err)
	default:
		frame.Go(w, p.handOver(w, r, proof, next))
	}
}

func (p *Pages) tabOr(r *http.Request, tab string) string {
	if slices.Contains(p.frame.Tabs, tab) {
		return tab
	}
	return p.firstPage(r.Context())
}

func setCookie(w http.ResponseWriter, r *http.Request, name, value string, life time.Duration, sameSite http.SameSite) {
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // most homes are on plain HTTP, where a Secure cookie is dropped
		Name: name, Value: value, Path: cmp.Or(r.Header.Get(control.PrefixHeader), "/"),
		MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: sameSite, Secure: r.Header.Get("X-Forwarded-Proto") == "https",
	})
}
