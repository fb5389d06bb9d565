package oauth

import (
	"fmt"
	"net/http"

	"hearthgate/pkg/edge"
	"hearthgate/pkg/grant"
)

// KeysPath serves no keys. OpenID's document must name such a place, and some clients insist.
const KeysPath = "/.well-known/jwks.json"

// Challenge is the WWW-Authenticate header of a 401. Clients ask for the scopes that it names.
func Challenge(at edge.Arrival) string {
	return fmt.Sprintf(`Bearer realm="Hearthgate", resource_metadata="%s%s/mcp", scope="%s %s"`, at.Origin, ResourcePath, grant.Read, grant.Write)
}

// ResourceDocument is RFC 9728's.
func ResourceDocument(w http.ResponseWriter, r *http.Request) {
	at := edge.From(r.Context())
	writeJSON(w, http.StatusOK, map[string]any{
		"resource": at.Resource(), "resource_name": "Hearthgate", "authorization_servers": []string{at.Origin},
		"scopes_supported": scopes, "bearer_methods_supported": []string{"header"},
	})
}

func serverDocument(issuer string) map[string]any {
	return map[string]any{
		"issuer":                 issuer,
		"authorization_endpoint": issuer + AuthorizePath, "token_endpoint": issuer + TokenPath,
		"registration_endpoint": issuer + RegisterPath, "revocation_endpoint": issuer + RevokePath,
		"scopes_supported": append(scopes[:len(scopes):len(scopes)], "offline_access"), "grant_types_supported": grantTypes,
		"response_types_supported": []string{"code"}, "response_modes_supported": []string{"query"}, "code_challenge_methods_supported": []string{"S256"},
		"token_endpoint_auth_methods_supported": authMethods, "revocation_endpoint_auth_methods_supported": authMethods,
		"client_id_metadata_document_supported": true, "authorization_response_iss_parameter_supported": true,
	}
}

// ServerDocument is RFC 8414's.
func ServerDocument(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, http.StatusOK, serverDocument(edge.From(r.Context()).Origin))
}

// OpenIDDocument is for clients that look only there. No ID token is ever issued.
func OpenIDDocument(w http.ResponseWriter, r *http.Request) {
	issuer := edge.From(r.Context()).Origin
	document := serverDocument(issuer)
	document["jwks_uri"], document["subject_types_supported"], document["id_token_signing_alg_values_supported"] = issuer+KeysPath, []string{"public"}, []string{"RS256"}
	writeJSON(w, http.StatusOK, document)
}

// Keys serves KeysPath.
func Keys(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, map[string][]any{"keys": {}})
}
