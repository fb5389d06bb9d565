package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"hearthgate/pkg/fault"
)

// hostPolicy stops DNS rebinding and cross-site requests. Both need a name that
// an outsider can register, so addresses, localhost and .local need no listing.
type hostPolicy struct{ listed []string }

func newHostPolicy(names []string) (policy hostPolicy, err error) {
	for _, name := range names {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		host := hostOf(name)
		if host == "" || strings.Contains(host, "*") {
			err = errors.Join(err, fmt.Errorf("%q is not a host name: give one whole name, such as home.example.com", name))
			continue
		}
		policy.listed = append(policy.listed, host)
	}
	return policy, err
}

// hostOf takes the bare name from a URL or a host and port. It is "" if there is none.
func hostOf(address string) string {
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

func (s *Server) checkHosts(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		hosts, host := s.rules.Load().hosts, hostOf(c.Request().Host)
		if !hosts.allowsHost(host) {
			return s.refuseHost("host", c.Request().Host)
		}
		if origin := c.Request().Header.Get(echo.HeaderOrigin); origin != "" && !hosts.allowsOrigin(hostOf(origin), host) {
			return s.refuseHost("origin", origin)
		}
		return next(c)
	}
}

func (s *Server) refuseHost(kind, given string) error {
	description := fmt.Sprintf("The %s %s is not allowed.", kind, fault.Quote(given))
	if host := hostOf(given); host != "" && host != "null" {
		cure := " If it is yours, start Hearthgate with --allow-host %s, or add it to HEARTHGATE_ALLOW_HOST."
		if s.link != nil {
			cure = " If it is yours, add %s to the add-on's option allowed_hosts."
		}
		description += fmt.Sprintf(cure, fault.Shorten(host, 253))
	}
	return refuse(http.StatusForbidden, kind+"_not_allowed", description)
}

// allowCrossOrigin serves clients that run in a page, whose origin checkHosts has accepted.
func allowCrossOrigin(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request, header := c.Request(), c.Response().Header()
		origin := request.Header.Get(echo.HeaderOrigin)
		if origin == "" {
			return next(c)
		}
		header.Set(echo.HeaderAccessControlAllowOrigin, origin)
		header.Set(echo.HeaderAccessControlExposeHeaders, echo.HeaderWWWAuthenticate)
		header.Set(echo.HeaderVary, echo.HeaderOrigin)
		if request.Method != http.MethodOptions {
			return next(c)
		}
		header.Set(echo.HeaderAccessControlAllowMethods, "GET, POST")
		header.Set(echo.HeaderAccessControlAllowHeaders, request.Header.Get(echo.HeaderAccessControlRequestHeaders))
		return c.NoContent(http.StatusNoContent)
	}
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
	if err != nil || hostOf(address) == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", errors.New("the public URL must look like https://home.example.com")
	}
	if path := strings.TrimRight(parsed.Path, "/"); path != "" && path != MCPPath || parsed.RawQuery != "" {
		return "", fmt.Errorf("the public URL cannot have a path or a query: Hearthgate needs a host of its own, such as %s://%s", parsed.Scheme, parsed.Host)
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host), nil
}
