package oauth

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ory/fosite"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/fault"
)

var (
	grantTypes  = []string{"authorization_code", "refresh_token"}
	authMethods = []string{"none", "client_secret_post", "client_secret_basic"}

	errMetadata = &fosite.RFC6749Error{ErrorField: "invalid_client_metadata", CodeField: http.StatusBadRequest}
	errRedirect = &fosite.RFC6749Error{ErrorField: "invalid_redirect_uri", CodeField: http.StatusBadRequest}
)

// metadata is what we read of a registration, or of a metadata document. Grant types that we lack are ignored.
type metadata struct {
	ID          string   `json:"client_id"`
	Name        string   `json:"client_name"`
	Redirects   []string `json:"redirect_uris"`
	AuthMethod  string   `json:"token_endpoint_auth_method"`
	AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	Scope       string   `json:"scope"`
}

// Register is RFC 7591's endpoint. It stores nothing.
func (s *Server) Register(w http.ResponseWriter, r *http.Request) {
	var asked metadata
	err := json.NewDecoder(r.Body).Decode(&asked)
	// RFC 7591's default would hand a secret to a client that may not send it.
	method := cmp.Or(asked.AuthMethod, "none")
	unfit := slices.IndexFunc(asked.Redirects, func(redirect string) bool { return kindOf(redirect) == "" })
	switch {
	case err != nil:
		err = errMetadata.WithHint("The body must be one JSON object of client metadata, of at most 16 KiB.")
	case len(asked.Redirects) == 0 || len(asked.Redirects) > maxRedirects:
		err = errRedirect.WithHintf("Give 1 to %d redirect_uris.", maxRedirects)
	case unfit >= 0:
		err = errRedirect.WithHintf("%s cannot be a redirect URI. Use https, an app's own scheme, or http on this machine or the LAN, with no fragment.",
			fault.Quote(asked.Redirects[unfit]))
	case !slices.Contains(authMethods, method):
		err = errMetadata.WithHintf("token_endpoint_auth_method must be one of: %s.", strings.Join(authMethods, ", "))
	}
	if err != nil {
		s.refuse(w, r, err)
		return
	}

	c := &Client{Name: fault.Shorten(asked.Name, 60), Redirects: asked.Redirects, Salt: rand.Text()[:8]}
	answer := map[string]any{
		"client_id_issued_at": time.Now().Unix(), "client_name": c.Name, "redirect_uris": c.Redirects, "token_endpoint_auth_method": method,
		"grant_types": grantTypes, "response_types": []string{"code"}, "scope": cmp.Or(asked.Scope, strings.Join(scopes, " ")),
	}
	if method != "none" {
		secret := auth.NewSecret(auth.ClientPrefix)
		c.SecretDigest, _ = digestHasher{}.Hash(r.Context(), []byte(secret))
		answer["client_secret"], answer["client_secret_expires_at"] = secret, 0
	}
	if c.ID = c.encodeID(); len(c.ID) > maxClientID {
		s.refuse(w, r, errRedirect.WithHint("The redirect_uris are too long."))
		return
	}
	answer["client_id"] = c.ID
	writeJSON(w, http.StatusCreated, answer)
}
