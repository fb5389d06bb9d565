package doctor_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/doctor"
	"hearthgate/pkg/edge"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/relay"
	"hearthgate/pkg/server"
	"hearthgate/pkg/server/servertest"
	"hearthgate/pkg/simhome"
)

// site is a server behind a TLS proxy for example.com, which a test may spoil.
type site struct {
	doctor.Doctor
	*servertest.Rig
	rewrite func(*httputil.ProxyRequest)
	answer  func(http.ResponseWriter, *http.Request) (answered bool)
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{rewrite: func(*httputil.ProxyRequest) {}, answer: func(http.ResponseWriter, *http.Request) bool { return false }}
	s.Rig = servertest.Start(t, simhome.New(0), servertest.Setup{Options: func(o *server.Options) { o.PublicURL, o.OriginSecret = "example.com", "sesame" }})
	require.NoError(t, s.Server.Passphrase.Set(t.Context(), "long enough to do"))
	s.OK("get_home_overview", `{}`)
	target, err := url.Parse(s.URL)
	require.NoError(t, err)
	quiet := log.New(io.Discard, "", 0)
	forward := relay.Whole(&httputil.ReverseProxy{ErrorLog: quiet, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.SetXForwarded()
		r.Out.Host = r.In.Host
		r.Out.Header.Set(edge.SecretHeader, "sesame")
		s.rewrite(r)
	}})
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.answer(w, r) {
			forward.ServeHTTP(w, r)
		}
	}))
	proxy.Config.ErrorLog = quiet
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	roots := x509.NewCertPool()
	roots.AddCert(proxy.Certificate())
	s.Doctor = doctor.Doctor{
		Token: s.Rig.Token, TLS: &tls.Config{RootCAs: roots},
		Lookup: func(context.Context, string) ([]string, error) { return []string{"127.0.0.1"}, nil },
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, proxy.Listener.Addr().String())
		},
	}
	return s
}

func TestASoundSitePassesEveryStepAndNothingChanges(t *testing.T) {
	s := newSite(t)
	steps, err := s.Check(t.Context(), " example.com/mcp/ ")
	require.NoError(t, err)
	require.Len(t, steps, 11)
	for _, step := range steps {
		assert.Nil(t, step.Fix, step)
		assert.Nil(t, step.Note, step)
	}
	assert.Regexp(t, `Hearthgate \d.*, commit \w+; \d\d tools`, steps[9].Found)
	assert.Empty(t, s.Home.Calls())
	failures, err := s.Server.Journal.FailedSignIns(t.Context())
	require.NoError(t, err)
	assert.Empty(t, failures)

	for _, address := range []string{"", "ftp://example.com", "https://example.com/hearthgate/mcp"} {
		_, err = s.Check(t.Context(), address)
		assert.Error(t, err, address)
	}
}

func TestEachFaultIsNamedWithItsFix(t *testing.T) {
	answering := func(prefix string, status int) func(*site) {
		return func(s *site) {
			s.answer = func(w http.ResponseWriter, r *http.Request) bool {
				if strings.HasPrefix(r.URL.Path, prefix) {
					w.WriteHeader(status)
				}
				return strings.HasPrefix(r.URL.Path, prefix)
			}
		}
	}
	sending := func(header, value string) func(*site) {
		return func(s *site) {
			s.rewrite = func(r *httputil.ProxyRequest) {
				if r.Out.Header.Set(header, value); header == "Host" {
					r.Out.Host = value
				}
			}
		}
	}
	for want, spoil := range map[string]func(*site){
		"dns dns": func(s *site) {
			s.Lookup = func(context.Context, string) ([]string, error) { return nil, errors.New("no such host") }
		},
		"connect connect": func(s *site) {
			s.Dial = func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("refused") }
		},
		"tls tls":               func(s *site) { s.TLS.RootCAs = x509.NewCertPool() },
		"challenge gateway":     answering("/", http.StatusBadGateway),
		"challenge intercepted": answering("/", http.StatusForbidden),
		"challenge secret":      sending(edge.SecretHeader, ""),
		"challenge host":        sending("Host", "upstream"),
		"challenge open":        func(s *site) { sending("Authorization", "Bearer "+s.Rig.Token)(s) },
		"bad_token header":      sending("Authorization", ""),
		"resource address":      sending("Host", "127.0.0.1:9584"),
		"resource paths":        answering("/.well-known/", http.StatusNotFound),
		"issuer paths":          answering("/.well-known/openid", http.StatusNotFound),
		"register paths":        answering("/oauth/", http.StatusNotFound),
		"register proof":        func(s *site) { require.NoError(t, s.Server.Passphrase.Clear(t.Context())) },
		"token token":           func(s *site) { s.Doctor.Token = "hg_wrong" },
		"home home": func(s *site) {
			s.Home.Close()
			mcptest.Until(t, "the home is stale", func() bool { return s.OK("get_home_overview", `{}`).Get("stale").Exists() })
		},
	} {
		s := newSite(t)
		spoil(s)
		steps, err := s.Check(t.Context(), "https://example.com")
		require.NoError(t, err)
		last := steps[len(steps)-1]
		require.NotNil(t, last.Fix, want)
		assert.Equal(t, want, strings.NewReplacer("doctor.fix.", "", "doctor.", "").Replace(last.Name.Key+" "+last.Fix.Key), last.Found)
	}
}
