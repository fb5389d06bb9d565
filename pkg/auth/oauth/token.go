package oauth

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/ory/fosite"

	"hearthgate/pkg/edge"
)

// readForm reads the body before the lock is taken, so that a slow sender holds up nobody.
func readForm(r *http.Request) error {
	if err := r.ParseForm(); err != nil || len(r.PostForm) == 0 {
		return fosite.ErrInvalidRequest.WithHint("The body must be a form (application/x-www-form-urlencoded) of at most 16 KiB.")
	}
	// A client with a metadata document may add an assertion unasked. PKCE is what protects it here.
	r.PostForm.Del("client_assertion")
	r.PostForm.Del("client_assertion_type")
	return nil
}

// Token is the token endpoint.
func (s *Server) Token(w http.ResponseWriter, r *http.Request) {
	answer, err := s.exchange(r)
	if err != nil {
		s.refuse(w, r, err)
		return
	}
	answer.SetTokenType("Bearer") // some clients copy it into the header, and some proxies mind its case
	w.Header().Set("Pragma", "no-cache")
	writeJSON(w, http.StatusOK, answer.ToMap())
}

func (s *Server) exchange(r *http.Request) (fosite.AccessResponder, error) {
	ctx := context.WithoutCancel(r.Context())
	if err := readForm(r); err != nil {
		return nil, err
	}
	if !slices.Contains(grantTypes, r.PostForm.Get("grant_type")) {
		return nil, fosite.ErrUnsupportedGrantType.WithHint("The grant_type must be authorization_code or refresh_token.")
	}
	if err := checkResource(r.PostForm, edge.From(ctx)); err != nil {
		return nil, err
	}
	s.exchanging.Lock()
	defer s.exchanging.Unlock()
	request, err := s.provider.NewAccessRequest(ctx, r, &fosite.DefaultSession{})
	switch {
	case errors.Is(err, fosite.ErrInactiveToken):
		return nil, fosite.ErrInvalidGrant.WithHint("This refresh token was used before, so someone may hold a copy. The client's access has been ended.")
	case errors.Is(err, fosite.ErrInvalidGrant) && errors.Is(err, fosite.ErrNotFound):
		return nil, fosite.ErrInvalidGrant.WithHint("The code or token is unknown, expired, revoked, or from another of this Hearthgate's addresses. Sign in again.")
	case errors.Is(err, fosite.ErrInvalidClient):
		return nil, fosite.ErrInvalidClient.WithHint("The client is not registered here, or its secret is wrong.")
	case err != nil:
		return nil, err
	}
	return s.provider.NewAccessResponse(ctx, request)
}

// Revoke is RFC 7009's endpoint. Any token of a grant ends the whole grant.
func (s *Server) Revoke(w http.ResponseWriter, r *http.Request) {
	err := readForm(r)
	if err == nil {
		s.exchanging.Lock()
		err = s.provider.NewRevocationRequest(context.WithoutCancel(r.Context()), r)
		s.exchanging.Unlock()
	}
	// Another client's token is answered as an unknown one is.
	if err != nil && !errors.Is(err, fosite.ErrUnauthorizedClient) {
		s.refuse(w, r, err)
	}
}

// Sweep deletes what has expired. Call it now and then.
func (s *Server) Sweep(ctx context.Context) error {
	s.exchanging.Lock()
	defer s.exchanging.Unlock()
	return s.store.sweep(ctx)
}
