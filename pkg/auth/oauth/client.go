package oauth

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/ory/fosite"

	"hearthgate/pkg/edge"
)

const (
	idPrefix         = "hgc_"
	maxClientID      = 2000
	maxRedirects     = 10
	secretDigestSize = 16
)

// Client is what a client says of itself. The short keys are those in a registered client's id.
type Client struct {
	ID        string   `json:"-"`
	Name      string   `json:"n,omitempty"`
	Redirects []string `json:"r"`
	// SecretDigest is empty for a public client.
	SecretDigest []byte `json:"s,omitempty"`
	// Salt tells apart two that registered alike.
	Salt string `json:"u,omitempty"`
}

// The id is not signed. Anyone may register, so one who makes an id up gains nothing.
func (c *Client) encodeID() string {
	text, _ := json.Marshal(c) // it holds nothing that could fail
	return idPrefix + base64.RawURLEncoding.EncodeToString(text)
}

func decodeID(id string) (*Client, error) {
	c := &Client{ID: id}
	encoded, isOurs := strings.CutPrefix(id, idPrefix)
	text, err := base64.RawURLEncoding.DecodeString(encoded)
	if !isOurs || err != nil || len(id) > maxClientID || json.Unmarshal(text, c) != nil || len(c.Redirects) == 0 {
		return nil, fosite.ErrInvalidClient.WithHint("This client is not registered here. Remove the connection in the client, and add it again.")
	}
	return c, nil
}

// Publisher is the host that vouches for a client with a metadata document, or "".
func (c *Client) Publisher() string {
	if !isDocumentID(c.ID) {
		return ""
	}
	return edge.HostOf(c.ID)
}

// RedirectKind says where a redirect URI leads.
type RedirectKind string

// The kinds.
const (
	Web      RedirectKind = "web"
	ThisHost RedirectKind = "this_host"
	App      RedirectKind = "app"
	// PlainLAN is unencrypted and leaves the browser's machine. It needs the owner's express leave.
	PlainLAN RedirectKind = "plain_lan"
)

// browserSchemes would have the browser run or open something itself.
var browserSchemes = strings.Fields("about blob chrome data file filesystem ftp intent javascript vbscript view-source ws wss")

// opensAPage finds an app's address that hands a web address to a browser.
var opensAPage = regexp.MustCompile(`(?i)^([^:]*https?|googlechromes?|microsoft-edge|firefox|opera|brave):|https?(:|%3a)`).MatchString

// kindOf is "" for a redirect URI that is never allowed.
func kindOf(redirect string) RedirectKind {
	u, err := url.Parse(redirect)
	switch {
	case err != nil, u.Scheme == "", u.User != nil, strings.Contains(redirect, "#"), slices.Contains(browserSchemes, u.Scheme),
		strings.ContainsFunc(redirect, func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' }):
		return ""
	case u.Scheme != "http" && u.Scheme != "https":
		if opensAPage(redirect) {
			return ""
		}
		return App
	case u.Hostname() == "":
		return ""
	case isLoopback(u):
		return ThisHost
	case u.Scheme == "https":
		return Web
	}
	host := strings.ToLower(u.Hostname())
	address, notAnAddress := netip.ParseAddr(host)
	_, isNumber := strings.CutPrefix(strings.TrimLeft(host, "0123456789"), "x") // which a browser reads as an address
	localName := !strings.Contains(host, ".") && !isNumber && strings.Trim(host, "0123456789") != "" ||
		slices.ContainsFunc([]string{".local", ".lan", ".home", ".internal", ".home.arpa", ".localhost"}, func(end string) bool { return strings.HasSuffix(host, end) })
	if notAnAddress == nil && edge.IsPrivate(address) || notAnAddress != nil && localName {
		return PlainLAN
	}
	return ""
}

func isLoopback(u *url.URL) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname())
}

// redirect matches a presented URI exactly, but for the port on this host, which a native app takes as it finds it.
func (c *Client) redirect(presented string) (string, error) {
	if presented == "" && len(c.Redirects) == 1 {
		presented = c.Redirects[0]
	}
	portless := func(redirect string) string {
		u, err := url.Parse(redirect)
		if err != nil || u.Scheme != "http" || !isLoopback(u) {
			return redirect
		}
		u.Host = u.Hostname()
		if u.Path == "" {
			u.Path = "/"
		}
		return u.String()
	}
	if kindOf(presented) == "" || !slices.ContainsFunc(c.Redirects, func(known string) bool { return portless(known) == portless(presented) }) {
		return "", fosite.ErrInvalidRequest.WithHint("The redirect_uri is not one that this client registered.")
	}
	return presented, nil
}

type clientKey struct{}

// GetClient fetches nothing. A request for a code brings its client along, and a
// client with a metadata document has no secret, so its id is all that a token needs.
func (s *store) GetClient(ctx context.Context, id string) (fosite.Client, error) {
	c, brought := ctx.Value(clientKey{}).(*Client)
	if !brought {
		var err error
		if isDocumentID(id) {
			c = &Client{ID: id}
		} else if c, err = decodeID(id); err != nil {
			return nil, err
		}
	}
	return &fosite.DefaultResponseModeClient{
		DefaultClient: &fosite.DefaultClient{
			ID: c.ID, Secret: c.SecretDigest, Public: len(c.SecretDigest) == 0, RedirectURIs: c.Redirects,
			GrantTypes: grantTypes, ResponseTypes: []string{"code"}, Scopes: scopes, Audience: []string{edge.From(ctx).Resource()},
		},
		ResponseModes: []fosite.ResponseModeType{fosite.ResponseModeQuery},
	}, nil
}
