// Package pagetest uses the settings pages as a browser without scripts would.
package pagetest

import (
	"context"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
)

// Browser keeps cookies and the last form token.
type Browser struct {
	// Root is where the pages are, ending in a slash.
	Root      string
	Language  string
	FormToken string

	client *http.Client
}

// Page is an answer, after any redirect.
type Page struct {
	Status int
	Header http.Header
	HTML   string
}

// Find gives the pattern's first group, unescaped, or "".
func (p Page) Find(pattern string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(p.HTML); match != nil {
		return html.UnescapeString(match[1])
	}
	return ""
}

// Text is the page with its entities decoded.
func (p Page) Text() string { return html.UnescapeString(p.HTML) }

// New makes a browser that starts with some cookies.
func New(root string, cookies ...*http.Cookie) *Browser {
	jar, _ := cookiejar.New(nil) // it has no way to fail
	if address, err := url.Parse(root); err == nil {
		jar.SetCookies(address, cookies)
	}
	return &Browser{Root: root, client: &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}}
}

// Get opens a page. If there is no answer, its status is 0 and its HTML is the error.
func (b *Browser) Get(ctx context.Context, page string) Page {
	return b.do(ctx, http.MethodGet, page, nil)
}

// Post sends a form, given as names and values in turn, with the last form token seen.
func (b *Browser) Post(ctx context.Context, page string, fields ...string) Page {
	form := url.Values{}
	for i := 0; i+1 < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return b.PostForm(ctx, page, form)
}

// PostForm is Post for a form with several values of one name.
func (b *Browser) PostForm(ctx context.Context, page string, form url.Values) Page {
	if b.FormToken == "" {
		b.Get(ctx, "connect")
	}
	if !form.Has("form_token") {
		form.Set("form_token", b.FormToken)
	}
	return b.do(ctx, http.MethodPost, page, form)
}

func (b *Browser) do(ctx context.Context, method, path string, form url.Values) Page {
	request, err := http.NewRequestWithContext(ctx, method, b.Root+path, strings.NewReader(form.Encode()))
	if err != nil {
		return Page{HTML: err.Error()}
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Accept-Language", b.Language)
	response, err := b.client.Do(request)
	if err != nil {
		return Page{HTML: err.Error()}
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // a cut page fails whatever is expected of it
	page := Page{response.StatusCode, response.Header, string(body)}
	if token := page.Find(`name="form_token" value="(\w+)"`); token != "" {
		b.FormToken = token
	}
	return page
}

// CodeIn finds the newest one-time code in a log, or "".
func CodeIn(log string) string {
	codes := regexp.MustCompile(`Code for the settings page: ([A-Z2-7-]+)`).FindAllStringSubmatch(log, -1)
	if codes == nil {
		return ""
	}
	return codes[len(codes)-1][1]
}

// CreateToken fills in the Connect page, and returns the address and the token that it shows.
func (b *Browser) CreateToken(ctx context.Context, fields ...string) (address, token string, err error) {
	offered := b.Get(ctx, "connect?client=other").Find(`<select name="address"><option>([^<]+)`)
	made := b.Post(ctx, "connect", append([]string{"client", "Claude Code", "rights", "write", "address", offered}, fields...)...)
	if token = made.Find(`id="token">([^<]+)`); token == "" {
		return "", "", fmt.Errorf("the page gave no token: %d %s", made.Status, made.HTML)
	}
	return made.Find(`id="address">([^<]+)`), token, nil
}
