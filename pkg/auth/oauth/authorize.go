package oauth

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/ory/fosite"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/edge"
	"hearthgate/pkg/grant"
)

// Request is a valid request for a code, which the owner has yet to answer.
type Request struct {
	Client   *Client
	Redirect string
	Kind     RedirectKind
	// Scopes is those asked for that we know. The owner decides what is given.
	Scopes []grant.Scope

	issuer, state string
	checked       fosite.AuthorizeRequester
}

// Refusal is why a request for a code is not valid.
type Refusal struct {
	Reason string
	// Location is Redirect with the error. Both are "" if the client or its redirect is in doubt.
	Redirect, Location string
}

var isChallenge = regexp.MustCompile(`^[\w-]{43}$`).MatchString

// ParseRequest checks all that can be checked before the owner is troubled.
func (s *Server) ParseRequest(ctx context.Context, query url.Values) (*Request, *Refusal) {
	r := &Request{issuer: edge.From(ctx).Origin, state: query.Get("state")}
	var err error
	if r.Client, err = s.client(ctx, query.Get("client_id")); err == nil {
		r.Redirect, err = r.Client.redirect(query.Get("redirect_uri"))
	}
	if err != nil {
		return nil, &Refusal{Reason: Reason(s.failed(ctx, err))}
	}
	r.Kind = kindOf(r.Redirect)
	for scope := range strings.FieldsSeq(strings.ReplaceAll(query.Get("scope"), ",", " ")) {
		if slices.Contains(scopes, scope) && !slices.Contains(r.Scopes, grant.Scope(scope)) {
			r.Scopes = append(r.Scopes, grant.Scope(scope))
		}
	}
	if err := s.check(ctx, r, query); err != nil {
		refusal := s.failed(ctx, err)
		return nil, &Refusal{Reason(refusal), r.Redirect, r.location(url.Values{"error": {refusal.ErrorField}, "error_description": {Reason(refusal)}})}
	}
	return r, nil
}

func (s *Server) check(ctx context.Context, r *Request, query url.Values) (err error) {
	// fosite is shown only what we have looked at. It wants a long state, which clients with PKCE may leave out.
	form := url.Values{"state": {"kept by the request"}}
	for _, key := range []string{"client_id", "redirect_uri", "response_type", "response_mode", "code_challenge", "code_challenge_method"} {
		if form.Set(key, query.Get(key)); len(query[key]) > 1 {
			return fosite.ErrInvalidRequest.WithHintf("%s is given twice.", key)
		}
	}
	// It would match only some loopback ports, so it is given the URI that we matched.
	matched := *r.Client
	matched.Redirects = []string{r.Redirect}
	r.checked, err = s.provider.NewAuthorizeRequest(context.WithValue(ctx, clientKey{}, &matched), &http.Request{Method: http.MethodGet, Form: form})
	switch {
	case err != nil:
		return err
	case query.Get("code_challenge_method") != "S256" || !isChallenge(query.Get("code_challenge")):
		return fosite.ErrInvalidRequest.WithHint("PKCE is required: send a code_challenge with the code_challenge_method S256.")
	}
	return checkResource(query, edge.From(ctx))
}

// location names the issuer in every answer, errors too.
func (r *Request) location(answer url.Values) string {
	if answer.Set("iss", r.issuer); r.state != "" {
		answer.Set("state", r.state)
	}
	if strings.Contains(r.Redirect, "?") {
		return r.Redirect + "&" + answer.Encode()
	}
	return r.Redirect + "?" + answer.Encode()
}

// Deny gives where to send the browser.
func (r *Request) Deny() string {
	return r.location(url.Values{"error": {"access_denied"}, "error_description": {"The owner did not allow it."}})
}

// Approve stores the grant with a code for it, and gives where to send the browser. Call it once.
func (s *Server) Approve(ctx context.Context, r *Request, g grant.Grant) (location, grantID string, err error) {
	if ctx, err = s.store.BeginTX(context.WithoutCancel(ctx)); err != nil {
		return "", "", err
	}
	defer s.store.Rollback(ctx) //nolint:errcheck // it does nothing after Commit
	if grantID, err = auth.InsertGrant(ctx, txIn(ctx), g); err != nil {
		return "", "", err
	}
	var document []byte
	if isDocumentID(r.Client.ID) {
		document, _ = json.Marshal(r.Client) // it holds nothing that could fail
	}
	err = s.store.exec(ctx, `INSERT INTO oauth_consents (grant_id, client_id, redirect_uri, document) VALUES (?, ?, ?, ?)`, grantID, r.Client.ID, r.Redirect, string(document))
	if err != nil {
		return "", "", err
	}
	r.checked.SetID(grantID)
	r.checked.GrantAudience(edge.Arrival{Origin: r.issuer}.Resource())
	answer, err := s.provider.NewAuthorizeResponse(ctx, r.checked, &fosite.DefaultSession{})
	if err != nil {
		return "", "", err
	}
	return r.location(url.Values{"code": {answer.GetCode()}}), grantID, s.store.Commit(ctx)
}
