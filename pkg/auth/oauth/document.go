package oauth

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ory/fosite"

	"hearthgate/pkg/edge"
	"hearthgate/pkg/fault"
)

const (
	fetchTimeout = 5 * time.Second
	maxDocument  = 10 << 10
	maxFetches   = 8
	// documentLife covers one sign-in, whose every step reads the document.
	documentLife = 10 * time.Minute
	maxCached    = 64
)

// ErrAddress means that a document's host is not on the public internet.
var ErrAddress = errors.New("its host is not a public address")

// reserved lists what netip does not: networks that are not public, or that can stand for one that is not.
var reserved = func() (prefixes []netip.Prefix) {
	for network := range strings.FieldsSeq(`0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15 198.51.100.0/24
		203.0.113.0/24 240.0.0.0/4 2001::/23 2001:db8::/32 2002::/16`) {
		prefixes = append(prefixes, netip.MustParsePrefix(network))
	}
	return prefixes
}()

var globalIPv6 = netip.MustParsePrefix("2000::/3")

func isPublic(address netip.Addr) bool {
	address = address.Unmap()
	return address.IsGlobalUnicast() && !edge.IsPrivate(address) && (address.Is4() || globalIPv6.Contains(address)) &&
		!slices.ContainsFunc(reserved, func(network netip.Prefix) bool { return network.Contains(address) })
}

// Network is how a Fetcher reaches the internet. The zero value is the real one.
type Network struct {
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	TLS     *tls.Config
}

// Fetcher reads client ID metadata documents. A stranger chooses the address, and
// the Supervisor is next door, so it dials only what it has itself found to be public.
type Fetcher struct {
	network Network
	client  *http.Client
	slots   chan struct{}

	mu     sync.Mutex
	cached map[string]fetched
}

type fetched struct {
	client *Client
	at     time.Time
}

// NewFetcher makes a fetcher.
func NewFetcher(network Network) *Fetcher {
	if network.Resolve == nil {
		network.Resolve = net.DefaultResolver.LookupNetIP
	}
	if network.Dial == nil {
		network.Dial = new(net.Dialer).DialContext
	}
	f := &Fetcher{network: network, slots: make(chan struct{}, maxFetches), cached: map[string]fetched{}}
	f.client = &http.Client{
		Transport:     &http.Transport{DialContext: f.dial, TLSClientConfig: network.TLS, DisableKeepAlives: true, MaxResponseHeaderBytes: 32 << 10},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return f
}

func (f *Fetcher) dial(ctx context.Context, network, hostPort string) (conn net.Conn, err error) {
	host, port, _ := net.SplitHostPort(hostPort)
	literal, notLiteral := netip.ParseAddr(host)
	addresses := []netip.Addr{literal}
	if notLiteral != nil {
		// A name that does not exist reads like a private one, so that this is no way to map the LAN.
		if addresses, err = f.network.Resolve(ctx, "ip", host); err != nil {
			return nil, ErrAddress
		}
	}
	if len(addresses) == 0 || slices.ContainsFunc(addresses, func(address netip.Addr) bool { return !isPublic(address) }) {
		return nil, ErrAddress
	}
	// A home's own devices can have public IPv6 addresses, and its IPv6 is more often broken.
	slices.SortStableFunc(addresses, func(a, b netip.Addr) int { return a.Unmap().BitLen() - b.Unmap().BitLen() })
	for _, address := range addresses {
		if conn, err = f.network.Dial(ctx, network, net.JoinHostPort(address.Unmap().String(), port)); err == nil {
			break
		}
	}
	return conn, err
}

func isDocumentID(id string) bool {
	u, err := url.Parse(id)
	return err == nil && len(id) <= maxClientID && u.Scheme == "https" && u.Hostname() != "" && u.User == nil && !strings.Contains(id, "#") &&
		len(u.Path) > 1 && path.Clean(u.Path) == strings.TrimSuffix(u.Path, "/") && !strings.ContainsFunc(u.Host, func(r rune) bool { return r > '~' })
}

// Fetch gives the client that a document describes. A failure is not remembered.
func (f *Fetcher) Fetch(ctx context.Context, id string) (*Client, error) {
	f.mu.Lock()
	known := f.cached[id]
	f.mu.Unlock()
	if time.Since(known.at) < documentLife {
		return known.client, nil
	}

	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	select {
	case f.slots <- struct{}{}:
		defer func() { <-f.slots }()
	case <-ctx.Done():
		return nil, errors.New("too many are being read")
	}
	c, err := f.read(ctx, id)
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.cached) >= maxCached {
		clear(f.cached)
	}
	f.cached[id] = fetched{c, time.Now()}
	return c, nil
}

func (f *Fetcher) read(ctx context.Context, id string) (*Client, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil {
		return nil, errors.New("its address is not valid")
	}
	request.Header = http.Header{"Accept": {"application/json"}, "User-Agent": {"Hearthgate"}}
	response, err := f.client.Do(request)
	if errors.Is(err, ErrAddress) {
		return nil, ErrAddress
	}
	if err != nil {
		return nil, errors.New("its host did not answer over HTTPS")
	}
	defer response.Body.Close()
	var document metadata
	switch err := json.NewDecoder(io.LimitReader(response.Body, maxDocument)).Decode(&document); {
	case response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("its host answered %d", response.StatusCode)
	case err != nil:
		return nil, errors.New("it is not a JSON object of at most 10 KiB")
	case document.ID != id:
		return nil, errors.New("its client_id is not its own address")
	case len(document.Redirects) == 0:
		return nil, errors.New("it lists no redirect_uris")
	case document.AuthMethod != "" && document.AuthMethod != "none" && !slices.Contains(document.AuthMethods, "none"):
		return nil, errors.New("it does not allow the token_endpoint_auth_method none")
	}
	return &Client{ID: id, Name: fault.Shorten(document.Name, 60), Redirects: document.Redirects}, nil
}

// client finds a client of either kind. If a document cannot be read, the copy from the last consent serves.
func (s *Server) client(ctx context.Context, id string) (*Client, error) {
	if !isDocumentID(id) {
		return decodeID(id)
	}
	c, fetchErr := s.Documents.Fetch(ctx, id)
	if fetchErr == nil {
		return c, nil
	}
	var kept string
	c = &Client{ID: id}
	err := s.DB.QueryRowContext(ctx, `SELECT document FROM oauth_consents WHERE client_id = ? ORDER BY rowid DESC LIMIT 1`, id).Scan(&kept)
	if err != nil || json.Unmarshal([]byte(kept), c) != nil {
		return nil, fosite.ErrInvalidClient.WithHintf("The client's metadata document at %s cannot be used: %v.", fault.Shorten(edge.HostOf(id), 80), fetchErr)
	}
	return c, nil
}
