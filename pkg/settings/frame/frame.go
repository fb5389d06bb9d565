// Package frame is what the settings pages and the manager's recovery page share:
// the layout, the headers, and the defence against forged forms.
//
// Under ingress a page runs on Home Assistant's own origin, beneath a prefix that
// we are not told in advance. So every address is relative, all pages are at one
// level, and nothing inline or from outside may run.
package frame

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"html/template"
	"io/fs"
	"net/http"
	"strings"
	"sync"

	"hearthgate/pkg/catalogue"
	"hearthgate/pkg/control"
)

//go:embed layout.html problem.html app.css app.js
var files embed.FS

var problemPage = Parse(files, "problem.html")

// Parse puts a page's templates, which define "title" and "content", in the layout. It does so at the page's first use.
func Parse(source fs.FS, names ...string) func() *template.Template {
	return sync.OnceValue(func() *template.Template {
		return template.Must(template.Must(template.ParseFS(files, "layout.html")).ParseFS(source, names...))
	})
}

// Frame renders pages.
type Frame struct {
	// Key signs forms.
	Key []byte
	// Tabs names the pages in the navigation.
	Tabs []string
	// Waiting, if set, counts the requests that wait for the owner.
	Waiting func() int
	// Public is for pages on the clients' port. Nothing may frame those, and their forms end at a client's own address.
	Public bool
}

// Page is what a template is given.
type Page struct {
	catalogue.Language
	Tabs []string
	// Here is the address that shows this page afresh.
	Here      string
	FormToken string
	// Watch, if set, has the page renew its part with the id "live", or else reload, when the status no longer has this fingerprint.
	Watch   string
	Waiting int
	// Saved is set on the page that follows a form that was accepted.
	Saved bool
	// Faults holds, by field, the catalogue key of what is wrong with it.
	Faults map[string]string
	Data   any
}

// Heading is a failure's heading.
func (p Page) Heading(failure *control.Failure) string {
	heading, _ := p.Explain(failure)
	return heading
}

// Advice is what to do about a failure.
func (p Page) Advice(failure *control.Failure) string {
	_, advice := p.Explain(failure)
	return advice
}

// User is who the request is from. Only a listener that has checked this may pass the header on.
func User(r *http.Request) string { return r.Header.Get(control.UserHeader) }

// LanguageOf is the language that the browser asks for.
func LanguageOf(r *http.Request) catalogue.Language {
	return catalogue.Match(r.Header.Get("Accept-Language"))
}

func (f Frame) formToken(r *http.Request) string {
	mac := hmac.New(sha256.New, f.Key)
	mac.Write([]byte(User(r)))
	return hex.EncodeToString(mac.Sum(nil))
}

// Render writes a page.
func (f Frame) Render(w http.ResponseWriter, r *http.Request, status int, templates func() *template.Template, page Page) {
	page.Language, page.Tabs, page.FormToken = LanguageOf(r), f.Tabs, f.formToken(r)
	if page.Saved = r.URL.Query().Has("saved"); f.Waiting != nil {
		page.Waiting = f.Waiting()
	}
	var html bytes.Buffer
	if err := templates().Execute(&html, page); err != nil {
		panic(err) // a fault in a template; the server logs it
	}
	if harden(w.Header()); f.Public {
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; script-src 'self'; base-uri 'none'; frame-ancestors 'none'")
		w.Header().Set("Referrer-Policy", "same-origin") // without which a post's Origin is null
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // the browser may be gone
}

// Problem writes a page that says only what went wrong.
func (f Frame) Problem(w http.ResponseWriter, r *http.Request, status int, notice control.Notice) {
	f.Render(w, r, status, problemPage, Page{Data: notice})
}

func harden(header http.Header) {
	header.Set("Content-Security-Policy",
		"default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'self'")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
}

// Go sends the browser to another page. http.Redirect would make the address absolute, and lose the prefix.
func Go(w http.ResponseWriter, page string) {
	w.Header().Set("Location", page)
	w.WriteHeader(http.StatusSeeOther)
}

// ServeAsset serves app.css or app.js, under any prefix.
func ServeAsset(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, files, map[bool]string{true: "app.css", false: "app.js"}[strings.HasSuffix(r.URL.Path, ".css")])
}

// Wrap serves the frame's own files, and lets through to pages only forms that we gave to this user.
func (f Frame) Wrap(pages http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		harden(w.Header())
		r.Body = http.MaxBytesReader(w, r.Body, 64<<10)
		reads := r.Method == http.MethodGet || r.Method == http.MethodHead
		switch path := r.URL.Path; {
		case reads && (path == "/app.css" || path == "/app.js"):
			ServeAsset(w, r)
		case !reads && !hmac.Equal([]byte(r.PostFormValue("form_token")), []byte(f.formToken(r))):
			f.Problem(w, r, http.StatusForbidden, catalogue.Notice("frame.stale_form"))
		default:
			pages.ServeHTTP(w, r)
		}
	})
}

// Fingerprint changes when a page that shows the updates would, progress aside.
func Fingerprint(updates control.Updates) string {
	updates.Percent = 0
	encoded, _ := json.Marshal(updates)
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:8])
}

// WriteStatus answers a page that is watching.
func WriteStatus(w http.ResponseWriter, fingerprint string, percent int) {
	WriteJSON(w, map[string]any{"fingerprint": fingerprint, "percent": percent})
}

// WriteJSON answers a page's script.
func WriteJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the browser may be gone
}
