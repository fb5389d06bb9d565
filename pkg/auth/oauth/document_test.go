package oauth_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/auth/oauth"
	"hearthgate/pkg/auth/oauth/oauthtest"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/server"
)

func resolvingTo(addresses ...string) func(context.Context, string, string) ([]netip.Addr, error) {
	return func(context.Context, string, string) (found []netip.Addr, err error) {
		for _, address := range addresses {
			found = append(found, netip.MustParseAddr(address))
		}
		return found, nil
	}
}

// publicAddress is only ever handed to a dialer of the test's own.
const publicAddress = "93.184.216.34"

func TestTheFetcherDialsNothingButPublicAddresses(t *testing.T) {
	var dialled []string
	fetch := func(id string, resolved ...string) error {
		_, err := oauth.NewFetcher(oauth.Network{Resolve: resolvingTo(resolved...), Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			dialled = append(dialled, address)
			return nil, errors.New("this dialer connects to nothing")
		}}).Fetch(t.Context(), id)
		return err
	}
	for address := range strings.FieldsSeq(`127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.30.32.2 192.168.1.1 169.254.169.254 100.64.0.1 198.18.0.1 192.0.0.8 224.0.0.251
		240.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1`) {
		assert.ErrorIs(t, fetch("https://client.example/c.json", address), oauth.ErrAddress, address)
		assert.ErrorIs(t, fetch("https://client.example/c.json", publicAddress, address), oauth.ErrAddress, address)
		assert.ErrorIs(t, fetch("https://"+net.JoinHostPort(address, "443")+"/c.json", publicAddress), oauth.ErrAddress, address)
	}
	require.ErrorIs(t, fetch("https://client.example/c.json"), oauth.ErrAddress)
	require.Empty(t, dialled)

	require.Error(t, fetch("https://client.example/c.json", publicAddress))
	assert.Equal(t, []string{publicAddress + ":443"}, dialled, "the address that was checked, and not the name again")
}

// publisher serves documents as example.com, which is the name in httptest's certificate.
type publisher struct {
	document atomic.Value
	fetches  atomic.Int32
}

const documentID = "https://example.com/oauth/client.json"

func newPublisher(t *testing.T, document string) (*publisher, func(*server.Options)) {
	t.Helper()
	p := &publisher{}
	p.document.Store(document)
	site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.fetches.Add(1)
		switch document, _ := p.document.Load().(string); document {
		case "gone":
			http.NotFound(w, r)
		case "moved":
			http.Redirect(w, r, "/elsewhere.json", http.StatusFound)
		default:
			_, _ = io.WriteString(w, document)
		}
	}))
	t.Cleanup(site.Close)
	roots := x509.NewCertPool()
	roots.AddCert(site.Certificate())
	return p, func(o *server.Options) {
		o.Internet = oauth.Network{Resolve: resolvingTo(publicAddress), TLS: &tls.Config{RootCAs: roots}, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, site.Listener.Addr().String())
		}}
	}
}

const document = `{"client_id":"` + documentID + `","client_name":"Example","redirect_uris":["http://127.0.0.1/callback"],
	"grant_types":["authorization_code","urn:ietf:params:oauth:grant-type:jwt-bearer"],
	"token_endpoint_auth_method":"private_key_jwt","token_endpoint_auth_methods_supported":["none","private_key_jwt"]}`

func TestAClientWithADocumentSignsInAndOutlivesIt(t *testing.T) {
	site, internet := newPublisher(t, document)
	var first world
	var c *oauthtest.Client
	var tokens oauthtest.Answer
	dir := t.TempDir()
	sameData := func(o *server.Options) { o.DataDir = dir }
	t.Run("while it is served", func(t *testing.T) {
		first = start(t, internet, sameData)
		c = oauthtest.NewClient(t, first.URL)
		c.ID = documentID
		assert.Contains(t, c.Get(c.Request()).Body, "As published by example.com")
		tokens = c.Exchange(c.Allow(consentPage(c)), "client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer", "client_assertion", "x.y.z")
		assert.Equal(t, "Example", access(c, c.Refresh(tokens)).JSON(oauthtest.Result+".client").Str)
		assert.EqualValues(t, 1, site.fetches.Load())
	})

	site.document.Store("gone")
	c = oauthtest.NewClient(t, start(t, internet, sameData).URL)
	c.ID = documentID
	c.Header.Set("Host", strings.TrimPrefix(first.URL, "http://"))
	assert.Equal(t, http.StatusOK, c.Refresh(tokens).Status)
	assert.EqualValues(t, 1, site.fetches.Load(), "a refresh fetches nothing")
	signIn(t, c)
}

func TestAnUnfitDocumentIsRefusedWithItsReason(t *testing.T) {
	site, internet := newPublisher(t, "")
	c := oauthtest.NewClient(t, start(t, internet).URL)
	c.ID = documentID
	for served, reason := range map[string]string{
		"gone": "answered 404", "moved": "answered 302", "<html>": "not a JSON object",
		strings.Replace(document, "Example", strings.Repeat("x", 11<<10), 1): "at most 10 KiB",
		strings.Replace(document, "client.json", "other.json", 1):            "not its own address",
		strings.Replace(document, `"none",`, "", 1):                          "none",
	} {
		site.document.Store(served)
		answer := c.Get(c.Request())
		assert.Equal(t, http.StatusBadRequest, answer.Status)
		assert.Contains(t, answer.Body, reason)
	}
	fetches := site.fetches.Load()
	for _, id := range []string{"http://example.com/c.json", "https://example.com", "https://example.com/", "https://me@example.com/c", "https://example.com/a/../c", documentID + "#x"} {
		assert.Contains(t, c.Get(c.Request("client_id", id)).Body, "not registered here", id)
	}
	assert.Equal(t, fetches, site.fetches.Load())
	site.document.Store(document)
	assert.Equal(t, http.StatusOK, c.Get(c.Request()).Status, "no failure is remembered")
}

func TestAConsentThatWasNeverUsedLeavesTheListOfClients(t *testing.T) {
	dir := t.TempDir()
	sameData := func(o *server.Options) { o.DataDir = dir }
	t.Run("before", func(t *testing.T) {
		w := start(t, sameData)
		c := w.client()
		c.Allow(consentPage(c), "name", "Abandoned")
		signIn(t, c)
		w.sql(`UPDATE oauth_tokens SET expires_at = expires_at - 181 RETURNING 1`)
	})
	w := start(t, sameData)
	mcptest.Until(t, "it is swept", func() bool { return w.sql(`SELECT revoked_at IS NOT NULL FROM grants WHERE name = 'Abandoned'`) == 1 })
	assert.Equal(t, 1, w.sql(`SELECT count(*) FROM grants WHERE revoked_at IS NOT NULL`))
}
