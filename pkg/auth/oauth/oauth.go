// Package oauth is the authorization server: the code flow with PKCE, on fosite.
//
// Nothing that a stranger can do stores anything. A registered client's id holds
// its own metadata, and a request waits in the browser and not here, so there is
// no table to flood and no owner to crowd out. Rows begin with the owner's consent.
//
// Each of our addresses is an issuer of its own, and a token is good only at the
// address that issued it. Handlers take that address from edge.From.
package oauth

import (
	"context"
	"crypto/subtle"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/ory/fosite"
	"github.com/ory/fosite/compose"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/edge"
	"hearthgate/pkg/grant"
)

// The routes.
const (
	AuthorizePath = "/oauth/authorize"
	TokenPath     = "/oauth/token" //nolint:gosec // a path
	RegisterPath  = "/oauth/register"
	RevokePath    = "/oauth/revoke"
	ResourcePath  = "/.well-known/oauth-protected-resource"
	ServerPath    = "/.well-known/oauth-authorization-server"
	OpenIDPath    = "/.well-known/openid-configuration"
)

const (
	codeLife    = 3 * time.Minute
	accessLife  = time.Hour
	refreshLife = 90 * 24 * time.Hour
	// grace lets a client's parallel processes each use the same refresh token.
	grace = 2 * time.Minute
)

var scopes = []string{string(grant.Read), string(grant.Write), string(grant.Diagnostics)}

// Options is what a Server works with.
type Options struct {
	DB        *sql.DB
	Documents *Fetcher
	// Failed is told of each sign-in that is refused, with a reason that is safe to keep.
	Failed func(ctx context.Context, code, reason string)
}

// Server is the authorization server.
type Server struct {
	Options
	provider fosite.OAuth2Provider
	store    *store
	// exchanging makes checking a code or a token, and spending it, one step.
	exchanging sync.Mutex
}

// New makes a server on a migrated database.
func New(options Options) *Server {
	config := &fosite.Config{
		AuthorizeCodeLifespan: codeLife, AccessTokenLifespan: accessLife, RefreshTokenLifespan: refreshLife,
		EnforcePKCE: true, ScopeStrategy: fosite.ExactScopeStrategy, AudienceMatchingStrategy: fosite.ExactAudienceMatchingStrategy,
		RefreshTokenScopes:  []string{}, // not nil, which would demand offline_access
		ClientSecretsHasher: digestHasher{},
		// Client.redirect has screened it, before the owner was troubled.
		RedirectSecureChecker:  func(context.Context, *url.URL) bool { return true },
		OmitRedirectScopeParam: true,
	}
	s := &Server{Options: options, store: &store{options.DB}}
	s.provider = compose.Compose(config, s.store, &compose.CommonStrategy{CoreStrategy: opaque{}},
		compose.OAuth2AuthorizeExplicitFactory, compose.OAuth2RefreshTokenGrantFactory, compose.OAuth2TokenRevocationFactory, compose.OAuth2PKCEFactory)
	return s
}

// digestHasher stands in for bcrypt, which would only be slow: our client secrets are random.
type digestHasher struct{}

func (digestHasher) Hash(_ context.Context, secret []byte) ([]byte, error) {
	return auth.Digest(string(secret))[:secretDigestSize], nil
}

func (h digestHasher) Compare(ctx context.Context, hash, secret []byte) error {
	if given, _ := h.Hash(ctx, secret); subtle.ConstantTimeCompare(hash, given) != 1 {
		return errors.New("wrong secret")
	}
	return nil
}

var errInvalidTarget = &fosite.RFC6749Error{ErrorField: "invalid_target", DescriptionField: "The resource is not this server.", CodeField: http.StatusBadRequest}

// checkResource takes the ways that people type our address, and none for our own.
func checkResource(form url.Values, at edge.Arrival) error {
	for _, resource := range form["resource"] {
		if resource != "" && !isOurs(resource, at) {
			return errInvalidTarget.WithHintf("At this address it is %s.", at.Resource())
		}
	}
	return nil
}

func isOurs(resource string, at edge.Arrival) bool {
	u, err := url.Parse(resource)
	if err != nil || u.User != nil || u.RawQuery != "" || u.Fragment != "" || edge.OriginOf(u.Scheme, u.Host) != at.Origin {
		return false
	}
	return u.Path == "" || u.Path == "/" || u.Path == "/mcp" || u.Path == "/mcp/"
}

// failed reports an error, and gives it in OAuth's terms.
func (s *Server) failed(ctx context.Context, err error) *fosite.RFC6749Error {
	refusal := fosite.ErrorToRFC6749Error(err)
	if refusal.CodeField >= http.StatusInternalServerError {
		refusal = fosite.ErrServerError.WithHint("Hearthgate could not use its database.")
	}
	s.Failed(ctx, refusal.ErrorField, Reason(refusal))
	return refusal
}

// Reason is the telling part of an error: fosite's descriptions only list what its code can mean.
func Reason(refusal *fosite.RFC6749Error) string {
	if refusal.HintField != "" && refusal.ErrorField != errInvalidTarget.ErrorField {
		return refusal.HintField
	}
	return refusal.GetDescription()
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may be gone
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, err error) {
	refusal := s.failed(r.Context(), err)
	if refusal.CodeField == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Basic realm="Hearthgate"`)
	}
	writeJSON(w, refusal.CodeField, map[string]string{"error": refusal.ErrorField, "error_description": Reason(refusal)})
}
