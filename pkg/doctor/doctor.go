// Package doctor walks what a client does to connect, and names the first step that fails. It only reads.
package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
	"hearthgate/pkg/edge"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/redact"
)

// WrongToken is the token that must be refused. The server keeps it out of its journal.
const WrongToken = "hearthgate-doctor"

const stepTimeout = 10 * time.Second

// Step is one step that was tried.
type Step struct {
	Name control.Notice
	// Found is what was seen, in English.
	Found string
	// Fix is set if the step failed, and Note if it passed with a caveat.
	Fix, Note *control.Notice
}

// Doctor checks one address.
type Doctor struct {
	// Token may be blank, which leaves out the steps that need one.
	Token string
	// These replace the real network, if set.
	Lookup func(ctx context.Context, host string) ([]string, error)
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
	TLS    *tls.Config
}

// visit is one walk, with what its steps have learnt.
type visit struct {
	Doctor
	url         *url.URL
	origin      string
	client      *http.Client
	resourceURL string
	issuer      string
	server      serverDocument
	note        *control.Notice
}

type failure struct {
	found string
	fix   control.Notice
}

func (f *failure) Error() string { return f.found }

func fail(fix control.Notice, format string, args ...any) error {
	return &failure{fmt.Sprintf(format, args...), fix}
}

// Check returns the steps up to and including the first that failed. The error is for an address that is none.
func (d Doctor) Check(ctx context.Context, address string) ([]Step, error) {
	v, err := d.newVisit(address)
	if err != nil {
		return nil, err
	}
	defer v.client.CloseIdleConnections()
	var steps []Step
	for _, step := range []struct {
		name    string
		applies bool
		run     func(context.Context) (string, error)
	}{
		{"doctor.dns", net.ParseIP(v.url.Hostname()) == nil, v.resolve},
		{"doctor.connect", true, v.connect},
		{"doctor.tls", v.url.Scheme == "https", v.handshake},
		{"doctor.challenge", true, v.challenge},
		{"doctor.bad_token", true, v.wrongToken},
		{"doctor.resource", true, v.resource},
		{"doctor.issuer", true, v.issuerDocuments},
		{"doctor.home", true, v.health},
		{"doctor.register", true, v.register},
		{"doctor.token", d.Token != "", v.signIn},
		{"doctor.read", d.Token != "", v.read},
	} {
		if !step.applies {
			continue
		}
		stepCtx, cancel := context.WithTimeout(ctx, stepTimeout)
		v.note = nil
		found, err := step.run(stepCtx)
		cancel()
		done := Step{Name: catalogue.Notice(step.name), Found: found, Note: v.note}
		if failed, ok := errors.AsType[*failure](err); ok {
			done.Found, done.Fix = failed.found, &failed.fix
		} else if err != nil {
			done.Found, done.Fix = err.Error(), new(catalogue.Notice("doctor.fix.gateway"))
		}
		done.Found = fault.Shorten(strings.Join(strings.Fields(redact.Text(done.Found)), " "), 400)
		if steps = append(steps, done); err != nil {
			break
		}
	}
	return steps, nil
}

func (d Doctor) newVisit(address string) (*visit, error) {
	// As for the public URL, a bare name means HTTPS. With a port, it is our own.
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		host, _, _ := strings.Cut(address, "/")
		address = map[bool]string{true: "http://", false: "https://"}[strings.Contains(host, ":")] + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the address must look like https://home.example.com/mcp")
	}
	v := &visit{Doctor: d, url: u, origin: edge.OriginOf(u.Scheme, u.Host)}
	if !edge.MeansRoot(u.Path) {
		return nil, fmt.Errorf("the address cannot have a path but /mcp: try %s/mcp", v.origin)
	}
	if v.Lookup == nil {
		v.Lookup = net.DefaultResolver.LookupHost
	}
	if v.Dial == nil {
		v.Dial = new(net.Dialer).DialContext
	}
	v.client = &http.Client{
		Transport:     &http.Transport{DialContext: v.Dial, TLSClientConfig: v.TLS},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return v, nil
}

func (v *visit) hostPort() string {
	return net.JoinHostPort(v.url.Hostname(), cmp.Or(v.url.Port(), map[string]string{"http": "80", "https": "443"}[v.url.Scheme]))
}

func (v *visit) resolve(ctx context.Context) (string, error) {
	addresses, err := v.Lookup(ctx, v.url.Hostname())
	if err != nil {
		return "", fail(catalogue.Notice("doctor.fix.dns", v.url.Hostname()), "%v", err)
	}
	return fault.List(addresses), nil
}

func (v *visit) connect(ctx context.Context) (string, error) {
	conn, err := v.Dial(ctx, "tcp", v.hostPort())
	if err != nil {
		return "", fail(catalogue.Notice("doctor.fix.connect"), "%v", err)
	}
	if v.url.Scheme == "https" && !strings.HasSuffix(v.hostPort(), ":443") {
		v.note = new(catalogue.Notice("doctor.note.port"))
	}
	return v.hostPort(), conn.Close()
}

func (v *visit) handshake(ctx context.Context) (string, error) {
	conn, err := v.Dial(ctx, "tcp", v.hostPort())
	if err != nil {
		return "", err
	}
	defer conn.Close()
	config := cmp.Or(v.TLS, &tls.Config{}).Clone()
	config.ServerName = v.url.Hostname()
	secured := tls.Client(conn, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		return "", fail(catalogue.Notice("doctor.fix.tls", v.url.Hostname()), "%v", err)
	}
	return "until " + secured.ConnectionState().PeerCertificates[0].NotAfter.Format(time.DateOnly), nil
}
