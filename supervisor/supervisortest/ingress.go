package supervisortest

import (
	"net"
	"net/http"
	"net/http/httputil"
	"strings"

	"hearthgate/pkg/relay"
)

const (
	// IngressPrefix is where a browser sees the add-on's pages.
	IngressPrefix = "/api/hassio_ingress/Zm9yLXRlc3Rz"
	// IngressPeer is the address that ingress comes from, in place of the Supervisor's own.
	IngressPeer = "127.0.0.2"
	// SessionCookie holds, in place of a session, the id of the user who is signed in.
	SessionCookie = "ingress_session"
)

// Ingress passes a browser on to the add-on's ingress address. Like the real one, it lets any signed-in user through.
// All else goes to Core, whose origin the pages share.
func (s *Supervisor) Ingress(address string) http.Handler {
	core := &httputil.ReverseProxy{Rewrite: func(out *httputil.ProxyRequest) {
		out.Out.URL.Scheme, out.Out.URL.Host = "http", strings.TrimPrefix(s.coreURL, "http://")
	}}
	dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(IngressPeer)}}
	transport := &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path, prefixed := strings.CutPrefix(r.URL.Path, IngressPrefix+"/")
		session, err := r.Cookie(SessionCookie)
		switch {
		case !prefixed:
			core.ServeHTTP(w, r)
		case err != nil:
			http.Error(w, "401: Unauthorized", http.StatusUnauthorized)
		default:
			relay.Whole(&httputil.ReverseProxy{
				Transport: transport,
				Rewrite: func(out *httputil.ProxyRequest) {
					out.SetXForwarded()
					out.Out.URL.Scheme, out.Out.URL.Host, out.Out.URL.Path = "http", address, "/"+path
					out.Out.Header.Set("X-Ingress-Path", IngressPrefix)
					out.Out.Header.Set("X-Remote-User-Id", session.Value)
				},
				ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
					http.Error(w, "502: Bad Gateway", http.StatusBadGateway)
				},
			}).ServeHTTP(w, r)
		}
	})
}
