// Package edge decides who a request is from, and which of our addresses it came to.
//
// Anyone can send any header. So forwarded headers count only from a trusted proxy,
// a host counts only if it is allowed, and a mere sign of forwarding, from anyone,
// only ever takes rights away.
package edge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// SecretHeader carries the origin secret.
const SecretHeader = "X-Origin-Shared-Secret" //nolint:gosec // the header's name

// Config is the owner's addresses and proxies.
type Config struct {
	PublicURL      string
	Hosts          []string
	TrustedProxies []string
	OriginSecret   string
}

// Policy is a Config that is ready for use.
type Policy struct {
	// PublicURL is a scheme and a host, or "".
	PublicURL string

	hosts   hostPolicy
	proxies []netip.Prefix
	secret  string
}

// NewPolicy leaves out what is unusable, which is then the error.
func NewPolicy(config Config) (*Policy, error) {
	p := &Policy{secret: strings.TrimSpace(config.OriginSecret)}
	var urlErr, hostErr, proxyErr error
	p.PublicURL, urlErr = parsePublicURL(config.PublicURL)
	p.hosts, hostErr = newHostPolicy(append(slices.Clone(config.Hosts), p.PublicURL))
	for _, proxy := range config.TrustedProxies {
		proxy = strings.TrimSpace(proxy)
		prefix, err := netip.ParsePrefix(proxy)
		if address, addressErr := netip.ParseAddr(proxy); addressErr == nil {
			prefix, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		switch {
		case proxy == "":
		case err != nil || prefix.Bits() == 0:
			proxyErr = errors.Join(proxyErr, fmt.Errorf("%q is not a proxy's address: give one such as 192.168.1.2, or a network such as 172.30.32.0/23", proxy))
		default:
			p.proxies = append(p.proxies, prefix)
		}
	}
	return p, errors.Join(urlErr, hostErr, proxyErr)
}

// Arrival is how one request reached us.
type Arrival struct {
	// Origin is the address that the client used, and so the issuer. It is "" if that host is not allowed.
	Origin string
	// Host is that address as it was given, for saying what was refused.
	Host string
	// Client is the peer, or whom a trusted proxy names.
	Client netip.Addr
	// Public is set if Origin is the public URL.
	Public bool
	// LAN is set only if nothing suggests that the request came from outside.
	LAN bool
	// UntrustedProxy is set if it was forwarded by a peer that is not listed.
	UntrustedProxy bool
}

// ErrSecret means that the origin secret is needed, and is missing or wrong.
var ErrSecret = errors.New("the origin secret is missing or wrong")

var (
	forwardingHeaders = []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip", "Cf-Connecting-Ip", "Via"}
	hostAndPort       = regexp.MustCompile(`^([\w.-]+|\[[0-9a-fA-F:.]+\])(:\d{1,5})?$`)
)

// IsPrivate is true of an address that cannot be reached from the internet.
func IsPrivate(address netip.Addr) bool {
	return address.IsLoopback() || address.IsPrivate() || address.IsLinkLocalUnicast()
}

func (p *Policy) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(p.proxies, func(proxy netip.Prefix) bool { return proxy.Contains(address) })
}

// Admit describes a request. Its one error is ErrSecret.
func (p *Policy) Admit(r *http.Request) (Arrival, error) {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // the zero address is neither private nor trusted
	a := Arrival{Host: r.Host, Client: peer.Addr().Unmap().WithZone("")}
	forwarded := slices.ContainsFunc(forwardingHeaders, func(name string) bool { return r.Header[name] != nil })
	a.UntrustedProxy = forwarded && !p.trusts(a.Client)
	needsSecret, scheme, named := p.secret != "" && (forwarded || !IsPrivate(a.Client)), "http", false
	if forwarded && !a.UntrustedProxy {
		a.Client, named = p.clientBehind(a.Client, listIn(r, "X-Forwarded-For"))
		a.Host = cmp.Or(last(listIn(r, "X-Forwarded-Host")), a.Host)
		if last(listIn(r, "X-Forwarded-Proto")) == "https" {
			scheme = "https"
		}
	}

	host := HostOf(a.Host)
	if hostAndPort.MatchString(a.Host) && p.hosts.allowsHost(host) {
		a.Origin = OriginOf(scheme, a.Host)
		// The same name may lead to the proxy, and on our own port to us.
		samePort := OriginOf("https", a.Host) == p.PublicURL || a.Origin == p.PublicURL || strings.EqualFold(strings.TrimSuffix(a.Host, "."), host)
		if a.Public = host == HostOf(p.PublicURL) && (samePort || forwarded); a.Public {
			a.Origin = p.PublicURL
		}
	}
	address, notAnAddress := netip.ParseAddr(host)
	a.LAN = IsPrivate(a.Client) && !a.Public && (!forwarded || named) && (notAnAddress != nil || IsPrivate(address))

	given, wanted := sha256.Sum256([]byte(r.Header.Get(SecretHeader))), sha256.Sum256([]byte(p.secret))
	if needsSecret && subtle.ConstantTimeCompare(given[:], wanted[:]) != 1 {
		return a, ErrSecret
	}
	return a, nil
}

// clientBehind takes the last hop that is no trusted proxy. What stands before that is the client's own claim.
func (p *Policy) clientBehind(proxy netip.Addr, hops []string) (client netip.Addr, named bool) {
	client = proxy
	for _, hop := range slices.Backward(hops) {
		address, err := netip.ParseAddr(hop)
		if withPort, portErr := netip.ParseAddrPort(hop); portErr == nil {
			address, err = withPort.Addr(), nil
		}
		if err != nil {
			return client, false
		}
		if client = address.Unmap().WithZone(""); !p.trusts(client) {
			break
		}
	}
	return client, len(hops) > 0
}

func listIn(r *http.Request, header string) (items []string) {
	for item := range strings.SplitSeq(strings.Join(r.Header[header], ","), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func last(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return items[len(items)-1]
}

// AllowsHost takes a host with or without a port.
func (p *Policy) AllowsHost(host string) bool { return p.hosts.allowsHost(HostOf(host)) }

// AllowsPage reports whether a page from origin may call us at the arrival's address.
func (p *Policy) AllowsPage(origin string, a Arrival) bool {
	return p.hosts.allowsOrigin(HostOf(origin), HostOf(a.Host))
}

// Resource is the MCP address that goes with the arrival, to which its tokens are bound.
func (a Arrival) Resource() string { return a.Origin + "/mcp" }

type arrivalKey struct{}

// With puts the arrival in a context.
func With(ctx context.Context, a Arrival) context.Context {
	return context.WithValue(ctx, arrivalKey{}, a)
}

// From is the inverse of With.
func From(ctx context.Context) Arrival {
	a, _ := ctx.Value(arrivalKey{}).(Arrival)
	return a
}
