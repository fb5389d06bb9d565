package hass

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Login is Core's own sign-in, which the Supervisor's proxy does not carry.
type Login struct{ options Options }

// NewLogin takes Core's direct address. serverName, if not blank, is the name that its certificate has.
func NewLogin(address, serverName string) (*Login, error) {
	endpoint, err := ParseEndpoint(address)
	return &Login{Options{Endpoint: endpoint, ServerName: serverName}}, err
}

// Address is where it is.
func (l *Login) Address() string { return l.options.Endpoint.String() }

// Post sends url.Values as a form, and anything else as JSON, to a path under /auth.
func (l *Login) Post(ctx context.Context, path string, body, out any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	text, contentType := string(encoded), "application/json"
	if form, isForm := body.(url.Values); isForm {
		text, contentType = form.Encode(), "application/x-www-form-urlencoded"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, l.Address()+"/auth"+path, strings.NewReader(text))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", contentType)
	return l.send(request, out)
}

func (l *Login) send(request *http.Request, out any) error {
	request.Close = true
	status, answer, err := NewClient(l.options).roundTrip(request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return because(ErrCertificate, err)
	}
	switch {
	case err != nil:
		return err
	case status != http.StatusOK:
		return fmt.Errorf("%s: %w", request.URL.Path, restRefusal(status, answer).coded())
	case out == nil:
		return nil
	}
	return json.Unmarshal(answer, out)
}

// TakesPKCE asks, as older Cores refuse a challenge and newer ones a verifier without one. It fails if Core has no sign-in there.
func (l *Login) TakesPKCE(ctx context.Context) (bool, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, l.Address()+"/.well-known/oauth-authorization-server", nil)
	if err != nil {
		return false, err
	}
	var document struct {
		Methods []string `json:"code_challenge_methods_supported"`
	}
	err = l.send(request, &document)
	return slices.Contains(document.Methods, "S256"), err
}

// Session is a user's sign-in. The caller must End it.
type Session struct {
	login   *Login
	Access  string `json:"access_token"`
	Refresh string `json:"refresh_token"`
}

// Redeem exchanges a code, given with its client_id. Core counts a refusal as a failed login of ours.
func (l *Login) Redeem(ctx context.Context, form url.Values) (*Session, error) {
	form.Set("grant_type", "authorization_code")
	session := &Session{login: l}
	return session, l.Post(ctx, "/token", form, session)
}

// Dial connects as the session's user.
func (s *Session) Dial(ctx context.Context) (*Conn, error) {
	options := s.login.options
	options.Token = s.Access
	return NewClient(options).Dial(ctx)
}

// End needs the refresh token: given the access token, Core says yes and revokes nothing.
func (s *Session) End(ctx context.Context) error {
	return s.login.Post(ctx, "/revoke", url.Values{"token": {s.Refresh}}, nil)
}
