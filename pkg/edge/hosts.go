package edge

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// hostPolicy stops DNS rebinding and cross-site requests. Both need a name that
// an outsider can register, so addresses, localhost and .local need no listing.
type hostPolicy struct{ listed []string }

func newHostPolicy(names []string) (policy hostPolicy, err error) {
	for _, name := range names {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		host := HostOf(name)
		if host == "" || strings.Contains(host, "*") {
			err = errors.Join(err, fmt.Errorf("%q is not a host name: give one whole name, such as home.example.com", name))
			continue
		}
		policy.listed = append(policy.listed, host)
	}
	return policy, err
}

// HostOf takes the bare name from a URL or a host and port. It is "" if there is none.
func HostOf(address string) string {
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.User != nil {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
}

func (p hostPolicy) allowsName(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || strings.HasSuffix(host, ".local") || slices.Contains(p.listed, host)
}

func (p hostPolicy) allowsHost(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || p.allowsName(host)
}

// allowsOrigin is stricter: anyone can serve a page from a public address.
func (p hostPolicy) allowsOrigin(origin, host string) bool {
	if address, err := netip.ParseAddr(origin); err == nil {
		if address.IsLoopback() || address.IsPrivate() || address.IsLinkLocalUnicast() {
			return true
		}
	}
	return origin == host || p.allowsName(origin)
}

// parsePublicURL returns the scheme and host alone, or "" for a blank.
func parsePublicURL(address string) (string, error) {
	if address = strings.TrimSpace(address); address == "" {
		return "", nil
	}
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || HostOf(address) == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", errors.New("the public URL must look like https://home.example.com")
	}
	if !MeansRoot(parsed.Path) || parsed.RawQuery != "" {
		return "", fmt.Errorf("the public URL cannot have a path or a query: Hearthgate needs a host of its own, such as %s://%s", parsed.Scheme, parsed.Host)
	}
	return OriginOf(parsed.Scheme, parsed.Host), nil
}

// MeansRoot is true of the paths that people type after a Hearthgate's host, out of habit.
func MeansRoot(path string) bool {
	return slices.Contains([]string{"", "/mcp", "/api", "/api/mcp"}, strings.ToLower(strings.TrimRight(path, "/")))
}

// OriginOf spells an origin as clients do, which compare issuers as text.
func OriginOf(scheme, host string) string {
	return scheme + "://" + strings.TrimSuffix(strings.ToLower(host), map[string]string{"http": ":80", "https": ":443"}[scheme])
}
