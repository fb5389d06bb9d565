package addon

import (
	"context"
	"embed"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"slices"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/relay"
	"hearthgate/pkg/settings/frame"
)

//go:embed recovery.html
var templates embed.FS

var recoveryPage = frame.Parse(templates, "recovery.html")

// ingress admits the owner to the server's pages, or to the recovery page when there is no server.
type ingress struct {
	*manager
	peer  netip.Addr
	frame frame.Frame
}

func (m *manager) serveIngress(ctx context.Context, listener net.Listener, peer netip.Addr, formKey []byte) {
	server := &http.Server{
		Handler:           ingress{m, peer, frame.Frame{Key: formKey}},
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(m.log.Handler(), slog.LevelWarn),
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		m.log.Error("The pages are no longer served.", "cause", err)
	}
}

func (in ingress) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Other add-ons share our network, and could send any header.
	if peer, err := netip.ParseAddrPort(r.RemoteAddr); err != nil || peer.Addr().Unmap() != in.peer {
		http.Error(w, "Only Home Assistant may open this page.", http.StatusForbidden)
		return
	}
	r.Header.Del(control.UserHeader)
	user, status, refusal := in.admit(r)
	if user == "" {
		in.frame.Problem(w, r, status, catalogue.Notice(refusal))
		return
	}
	r.Header.Set(control.UserHeader, user)

	recovery := in.frame.Wrap(http.HandlerFunc(in.recovery))
	pages := in.keeper.State().Pages
	if pages == nil || r.URL.Path == "/recover" {
		recovery.ServeHTTP(w, r)
		return
	}
	relay.Whole(&httputil.ReverseProxy{
		Transport: pages,
		Rewrite: func(out *httputil.ProxyRequest) {
			out.Out.URL.Scheme, out.Out.URL.Host = "http", "server"
			out.Out.Header.Set(control.UserHeader, user)
			out.Out.Header.Set(control.PrefixHeader, r.Header.Get("X-Ingress-Path"))
			out.Out.Header.Set("X-Forwarded-Proto", r.Header.Get("X-Forwarded-Proto"))
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { in.recovery(w, r) },
	}).ServeHTTP(w, r)
}

// admit asks Core each time, as Home Assistant lets any signed-in user through to an add-on's page.
func (in ingress) admit(r *http.Request) (user string, status int, refusal string) {
	ids := r.Header.Values("X-Remote-User-Id")
	if len(ids) != 1 {
		return "", http.StatusForbidden, "frame.not_admin"
	}
	ctx, cancel := context.WithTimeout(r.Context(), 10*time.Second)
	defer cancel()
	users, err := hass.Users(ctx, in.core)
	switch {
	case err != nil:
		in.core.Hurry()
		return "", http.StatusServiceUnavailable, "frame.cannot_check"
	case !slices.ContainsFunc(users, func(u hass.User) bool { return u.ID == ids[0] && u.IsAdmin() }):
		return "", http.StatusForbidden, "frame.not_admin"
	}
	return ids[0], http.StatusOK, ""
}

func (in ingress) recovery(w http.ResponseWriter, r *http.Request) {
	updates := in.Status().Updates
	switch {
	case r.URL.Path == "/status":
		frame.WriteStatus(w, frame.Fingerprint(updates), updates.Percent)
	case r.URL.Path != "/recover":
		here := "./"
		if r.URL.Path == "/updates" {
			here = "updates"
		}
		in.frame.Render(w, r, http.StatusOK, recoveryPage, frame.Page{Here: here, Watch: frame.Fingerprint(updates), Data: updates})
	case r.Method == http.MethodPost && r.PostFormValue("op") == string(control.RollBack):
		if err := in.installer.Ask(control.RollBack); err != nil {
			in.frame.Problem(w, r, http.StatusConflict, control.NoticeOf(err))
			return
		}
		frame.Go(w, "./")
	case r.Method == http.MethodPost:
		in.keeper.Retry()
		fallthrough
	default:
		frame.Go(w, "./")
	}
}
