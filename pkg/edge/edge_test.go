package edge_test

import (
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/edge"
)

// request takes a peer, a host, and headers as Name=value, between spaces. Nothing is sent.
func request(words string) *http.Request {
	fields := strings.Fields(words)
	r := &http.Request{RemoteAddr: netip.AddrPortFrom(netip.MustParseAddr(fields[0]), 1).String(), Host: fields[1], Header: http.Header{}}
	for _, header := range fields[2:] {
		name, value, _ := strings.Cut(header, "=")
		r.Header.Add(name, value)
	}
	return r
}

func policy(t *testing.T, secret string) *edge.Policy {
	t.Helper()
	p, err := edge.NewPolicy(edge.Config{
		PublicURL: "HTTPS://Home.Example.com:443/mcp", Hosts: []string{"nas"}, TrustedProxies: []string{" 172.30.32.0/23", "::1", ""}, OriginSecret: secret,
	})
	require.NoError(t, err)
	return p
}

func TestWhereARequestCameFromAndTo(t *testing.T) {
	const public = "https://home.example.com"
	for given, want := range map[string]string{
		"192.168.1.9 192.168.1.5:9584":           "http://192.168.1.5:9584 192.168.1.9 true",
		"::ffff:192.168.1.9 Pi.Local:80":         "http://pi.local 192.168.1.9 true",
		"192.168.1.9 home.example.com:9584":      "http://home.example.com:9584 192.168.1.9 true",
		"192.168.1.9 home.example.com":           public + " 192.168.1.9 false",
		"203.0.113.9 192.168.1.5:9584":           "http://192.168.1.5:9584 203.0.113.9 false",
		"172.17.0.1 203.0.113.1:9584":            "http://203.0.113.1:9584 172.17.0.1 false",
		"192.168.1.9 evil.example":               " 192.168.1.9 true",
		`192.168.1.9 nas:80/"x`:                  " 192.168.1.9 true",
		"192.168.1.2 nas X-Real-Ip=10.0.0.1":     "http://nas 192.168.1.2 false",
		"192.168.1.2 home.example.com:443 Via=x": public + " 192.168.1.2 false",

		"192.168.1.2 nas X-Forwarded-Host=home.example.com X-Forwarded-Proto=https X-Forwarded-For=10.0.0.1":   "http://nas 192.168.1.2 false",
		"172.30.33.2 inner X-Forwarded-Host=home.example.com X-Forwarded-For=10.0.0.1,203.0.113.9,172.30.33.4": public + " 203.0.113.9 false",
		"172.30.33.2 nas X-Forwarded-For=10.0.0.1 X-Forwarded-For=203.0.113.9":                                 "http://nas 203.0.113.9 false",
		"172.30.33.2 nas X-Forwarded-Host=evil.example X-Forwarded-For=10.0.0.1":                               " 10.0.0.1 true",
		"::1 nas:8443 X-Forwarded-Proto=https X-Forwarded-For=10.0.0.1":                                        "https://nas:8443 10.0.0.1 true",
		"::1 nas X-Forwarded-For=unknown":                                                                      "http://nas ::1 false",
		"::1 nas X-Forwarded-Proto=http":                                                                       "http://nas ::1 false",
	} {
		at, err := policy(t, "").Admit(request(given))
		require.NoError(t, err)
		assert.Equal(t, want, fmt.Sprint(at.Origin, " ", at.Client, " ", at.LAN), given)
	}
}

func TestTheOriginSecretIsNeededOfAllButDirectPrivatePeers(t *testing.T) {
	p := policy(t, "sesame")
	for given, needed := range map[string]bool{
		"192.168.1.9 nas": false, "127.0.0.1 localhost": false, "fd00::9 nas": false,
		"203.0.113.9 localhost": true, "100.64.0.9 192.168.1.5": true, "2001:db8::9 home.example.com": true,
		"127.0.0.1 localhost X-Forwarded-For=127.0.0.1": true, "172.30.33.2 nas X-Forwarded-For=192.168.1.9": true,
		"192.168.1.9 nas Forwarded=for=x": true, "192.168.1.9 nas Cf-Connecting-Ip=203.0.113.9": true, "192.168.1.9 nas X-Forwarded-For=": true,
	} {
		for _, header := range []string{"", " " + edge.SecretHeader + "=sesam"} {
			_, err := p.Admit(request(given + header))
			assert.Equal(t, needed, err != nil, given+header)
		}
		_, err := p.Admit(request(given + " " + edge.SecretHeader + "=sesame"))
		assert.NoError(t, err, given)
	}
}

func TestAnUnusableProxyIsNamedAndNotTrusted(t *testing.T) {
	for _, proxy := range []string{"nginx", "0.0.0.0/0", "10.0.0.1:80"} {
		p, err := edge.NewPolicy(edge.Config{TrustedProxies: []string{proxy}})
		require.ErrorContains(t, err, proxy)
		at, _ := p.Admit(request("10.0.0.1 localhost X-Forwarded-For=10.0.0.2"))
		assert.True(t, at.UntrustedProxy)
	}
}

func TestOneIPv6NetworkIsOneClient(t *testing.T) {
	limiter := edge.NewLimiter(1, time.Hour)
	var allowed []bool
	for _, address := range []string{"2001:db8::1", "2001:db8::2", "2001:db8:0:1::1", "10.0.0.1", "10.0.0.2", "10.0.0.1"} {
		allowed = append(allowed, limiter.Allow(netip.MustParseAddr(address)))
	}
	assert.Equal(t, []bool{true, false, true, true, true, false}, allowed)
}
