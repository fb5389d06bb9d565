package doctor

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
)

// ProofHeader is how the consent page says by what the owner can be proved, or "none".
const ProofHeader = "Hearthgate-Proof"

type answer struct {
	*http.Response
	body []byte
	// These are in Hearthgate's own refusals.
	Code, Description string
}

func (v *visit) ask(ctx context.Context, method, address, body string, header ...string) (*answer, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if len(header) == 2 {
		request.Header.Set(header[0], header[1])
	}
	response, err := v.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	a := &answer{Response: response}
	a.body, err = io.ReadAll(io.LimitReader(response.Body, 1<<20))
	var refusal struct {
		Code        string `json:"error"`
		Description string `json:"error_description"`
	}
	_ = json.Unmarshal(a.body, &refusal) // a proxy's answer is not ours
	a.Code, a.Description = refusal.Code, refusal.Description
	return a, err
}

// unexpected says what answered, and picks the likeliest cure.
func (a *answer) unexpected(otherwise control.Notice) error {
	switch {
	case a.Code == "host_not_allowed":
		otherwise = catalogue.Notice("doctor.fix.host")
	case a.Code == "origin_secret_required":
		otherwise = catalogue.Notice("doctor.fix.secret")
	case a.StatusCode >= http.StatusBadGateway:
		otherwise = catalogue.Notice("doctor.fix.gateway")
	}
	return fail(otherwise, "%s %s answered %s. %s %s", a.Request.Method, a.Request.URL.Path, a.Status, a.Description, a.Header.Get("Location"))
}

const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

var metadataIn = regexp.MustCompile(`resource_metadata="([^"]+)"`)

// challenge tries both methods, as some clients probe with GET.
func (v *visit) challenge(ctx context.Context) (string, error) {
	for _, method := range []string{http.MethodPost, http.MethodGet} {
		a, err := v.ask(ctx, method, v.origin+"/mcp", map[string]string{http.MethodPost: ping}[method])
		if err != nil {
			return "", err
		}
		named := metadataIn.FindStringSubmatch(a.Header.Get("WWW-Authenticate"))
		switch {
		case a.StatusCode == http.StatusOK && strings.Contains(string(a.body), `"jsonrpc"`):
			return "", a.unexpected(catalogue.Notice("doctor.fix.open"))
		case a.Code != "unauthorized":
			return "", a.unexpected(catalogue.Notice("doctor.fix.intercepted"))
		case named == nil:
			return "", fail(catalogue.Notice("doctor.fix.header"), "The 401 names no resource_metadata.")
		}
		v.resourceURL = named[1]
	}
	return "401", nil
}

func (v *visit) wrongToken(ctx context.Context) (string, error) {
	a, err := v.ask(ctx, http.MethodPost, v.origin+"/mcp", ping, "Authorization", "Bearer "+WrongToken)
	switch {
	case err != nil:
		return "", err
	case a.Code == "unauthorized":
		return "", fail(catalogue.Notice("doctor.fix.header"), "The token did not arrive.")
	case a.Code != "invalid_token":
		return "", a.unexpected(catalogue.Notice("doctor.fix.intercepted"))
	}
	return "401", nil
}

// requireHere also keeps the walk from being led to another host.
func (v *visit) requireHere(addresses ...string) error {
	for _, address := range addresses {
		if address != v.origin && !strings.HasPrefix(address, v.origin+"/") {
			return fail(catalogue.Notice("doctor.fix.address", v.origin), "Clients are sent to %q.", address)
		}
	}
	return nil
}

func (v *visit) document(ctx context.Context, address string, into any) error {
	if err := v.requireHere(address); err != nil {
		return err
	}
	a, err := v.ask(ctx, http.MethodGet, address, "")
	if err == nil && (a.StatusCode != http.StatusOK || json.Unmarshal(a.body, into) != nil) {
		return a.unexpected(catalogue.Notice("doctor.fix.paths"))
	}
	return err
}

func (v *visit) resource(ctx context.Context) (string, error) {
	for _, address := range []string{v.resourceURL, v.origin + "/.well-known/oauth-protected-resource"} {
		var document struct {
			Resource string
			Issuers  []string `json:"authorization_servers"`
		}
		if err := v.document(ctx, address, &document); err != nil {
			return "", err
		}
		if document.Resource != v.origin+"/mcp" || len(document.Issuers) == 0 {
			return "", fail(catalogue.Notice("doctor.fix.address", v.origin), "It names %q.", document.Resource)
		}
		v.issuer = document.Issuers[0]
	}
	return v.origin + "/mcp", nil
}

type serverDocument struct {
	Issuer     string
	Authorize  string   `json:"authorization_endpoint"`
	Token      string   `json:"token_endpoint"`
	Register   string   `json:"registration_endpoint"`
	Challenges []string `json:"code_challenge_methods_supported"`
}

func (v *visit) issuerDocuments(ctx context.Context) (string, error) {
	for _, path := range []string{"/.well-known/openid-configuration", "/.well-known/oauth-authorization-server"} {
		v.server = serverDocument{}
		if err := v.document(ctx, v.issuer+path, &v.server); err != nil {
			return "", err
		}
		if v.server.Issuer != v.issuer || !slices.Contains(v.server.Challenges, "S256") {
			return "", fail(catalogue.Notice("doctor.fix.paths"), "%s is of the issuer %q, and not Hearthgate's.", path, v.server.Issuer)
		}
		if err := v.requireHere(v.server.Authorize, v.server.Token, v.server.Register); err != nil {
			return "", err
		}
	}
	if v.url.Scheme == "http" && !slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, v.url.Hostname()) {
		v.note = new(catalogue.Notice("doctor.note.plain"))
	}
	return v.issuer, nil
}

// register leaves nothing behind, since Hearthgate stores nothing before a consent.
func (v *visit) register(ctx context.Context) (string, error) {
	a, err := v.ask(ctx, http.MethodPost, v.server.Register, `{"client_name":"Connection check","redirect_uris":["http://127.0.0.1/callback"]}`)
	if err != nil {
		return "", err
	}
	var registered struct {
		ID string `json:"client_id"`
	}
	if json.Unmarshal(a.body, &registered) != nil || registered.ID == "" {
		return "", a.unexpected(catalogue.Notice("doctor.fix.paths"))
	}
	query := url.Values{
		"response_type": {"code"}, "client_id": {registered.ID}, "resource": {v.origin + "/mcp"},
		"code_challenge": {strings.Repeat("A", 43)}, "code_challenge_method": {"S256"},
	}
	switch a, err = v.ask(ctx, http.MethodGet, v.server.Authorize+"?"+query.Encode(), ""); {
	case err != nil:
		return "", err
	case a.StatusCode != http.StatusOK:
		return "", a.unexpected(catalogue.Notice("doctor.fix.paths"))
	case a.Header.Get(ProofHeader) != "none":
		return "the owner signs in with " + a.Header.Get(ProofHeader), nil
	case v.url.Scheme == "https":
		return "", fail(catalogue.Notice("doctor.fix.proof"), "The owner has no way to sign in at this address.")
	}
	// On a LAN most clients take a token.
	v.note = new(catalogue.Notice("doctor.fix.proof"))
	return "but the owner has no way to sign in at this address", nil
}

func (v *visit) health(ctx context.Context) (string, error) {
	a, err := v.ask(ctx, http.MethodGet, v.origin+"/healthz", "")
	if err != nil {
		return "", err
	}
	var report struct{ Status, Reason string }
	switch _ = json.Unmarshal(a.body, &report); report.Status {
	case "ok":
		return "", nil
	case "":
		return "", a.unexpected(catalogue.Notice("doctor.fix.intercepted"))
	}
	return "", fail(catalogue.Notice("doctor.fix.home"), "%s", report.Reason)
}
