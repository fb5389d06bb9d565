// Package oauthtest plays an OAuth client, and the owner's browser. It shares no code with the server.
package oauthtest

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// Callback is the redirect URI of a client that names none.
const Callback = "http://127.0.0.1:7777/callback"

// Answer is one response. No redirect has been followed.
type Answer struct {
	Status int
	Header http.Header
	Body   string
	// URL is what was asked for, and Location where the answer leads, in full.
	URL, Location *url.URL
}

// JSON reads the body.
func (a Answer) JSON(path string) gjson.Result { return gjson.Get(a.Body, path) }

// Find gives the pattern's first group in a page, unescaped, or "".
func (a Answer) Find(pattern string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(a.Body); match != nil {
		return html.UnescapeString(match[1])
	}
	return ""
}

// Agent makes requests, and keeps cookies.
type Agent struct {
	// Header is added to each request. Its Host replaces the URL's.
	Header http.Header
	HTTP   *http.Client

	t testing.TB
}

// NewAgent makes an agent.
func NewAgent(t testing.TB) *Agent {
	jar, _ := cookiejar.New(nil) // it has no way to fail
	return &Agent{t: t, Header: http.Header{}, HTTP: &http.Client{
		Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Do makes a request. Further headers are names and values in turn.
func (a *Agent) Do(method, address, contentType, body string, headers ...string) Answer {
	a.t.Helper()
	request, err := http.NewRequestWithContext(a.t.Context(), method, address, strings.NewReader(body))
	require.NoError(a.t, err)
	request.Header = a.Header.Clone()
	for i, pairs := 0, append(headers, "Content-Type", contentType); i < len(pairs); i += 2 {
		request.Header.Set(pairs[i], pairs[i+1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := a.HTTP.Do(request)
	require.NoError(a.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(a.t, err)
	location, _ := response.Location() // most answers have none
	return Answer{response.StatusCode, response.Header, string(text), request.URL, location}
}

// Get opens an address.
func (a *Agent) Get(address string) Answer {
	a.t.Helper()
	return a.Do(http.MethodGet, address, "", "")
}

// Post sends a form.
func (a *Agent) Post(address string, form url.Values, headers ...string) Answer {
	a.t.Helper()
	return a.Do(http.MethodPost, address, "application/x-www-form-urlencoded", form.Encode(), headers...)
}

// With is a form with some fields, names and values in turn, replaced. A blank value removes one.
func With(form url.Values, fields ...string) url.Values {
	form = maps.Clone(form)
	for pair := range slices.Chunk(fields, 2) {
		if form.Set(pair[0], pair[1]); pair[1] == "" {
			form.Del(pair[0])
		}
	}
	return form
}

// FormOf gives the address and the hidden fields of a page's one form.
func FormOf(page Answer) (action string, form url.Values) {
	form = url.Values{}
	for _, field := range regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`).FindAllStringSubmatch(page.Body, -1) {
		form.Set(field[1], html.UnescapeString(field[2]))
	}
	return page.URL.ResolveReference(&url.URL{Path: page.Find(`<form method="post" action="(\w+)"`)}).String(), form
}

// Submit fills in a page's form.
func (a *Agent) Submit(page Answer, fields ...string) Answer {
	a.t.Helper()
	action, form := FormOf(page)
	return a.Post(action, With(form, fields...))
}

// Follow opens where an answer leads.
func (a *Agent) Follow(answer Answer) Answer {
	a.t.Helper()
	require.NotNil(a.t, answer.Location, "%d %s", answer.Status, answer.Body)
	return a.Get(answer.Location.String())
}

// Allow answers the consent page as it stands, but for some fields, and gives where the browser is sent.
func (a *Agent) Allow(page Answer, fields ...string) *url.URL {
	a.t.Helper()
	chosen := []string{"answer", "allow", "rights", page.Find(`name="rights" value="(\w+)" checked`), "name", page.Find(`name="name" value="([^"]*)"`)}
	answer := a.Submit(page, append(chosen, fields...)...)
	require.Equal(a.t, http.StatusSeeOther, answer.Status, answer.Body)
	return answer.Location
}

// Client is an OAuth client of the server at Root.
type Client struct {
	*Agent
	Root, ID, Secret, Redirect, Verifier string
}

// NewClient makes a client that has no id yet.
func NewClient(t testing.TB, root string) *Client {
	return &Client{Agent: NewAgent(t), Root: root, Redirect: Callback, Verifier: rand.Text() + rand.Text()}
}

// Register sends metadata, or if that is blank, the least that will do.
func (c *Client) Register(metadata string) Answer {
	c.t.Helper()
	answer := c.Do(http.MethodPost, c.Root+"/oauth/register", "application/json", cmp.Or(metadata, `{"client_name":"Test Client","redirect_uris":["`+c.Redirect+`"]}`))
	c.ID, c.Secret = answer.JSON("client_id").Str, answer.JSON("client_secret").Str
	return answer
}

// Request is the address at which the owner is asked, with some parameters replaced.
func (c *Client) Request(parameters ...string) string {
	sum := sha256.Sum256([]byte(c.Verifier))
	return c.Root + "/oauth/authorize?" + With(url.Values{
		"response_type": {"code"}, "client_id": {c.ID}, "redirect_uri": {c.Redirect}, "scope": {"mcp:read mcp:write"}, "state": {"s"},
		"code_challenge": {base64.RawURLEncoding.EncodeToString(sum[:])}, "code_challenge_method": {"S256"},
	}, parameters...).Encode()
}

func (c *Client) token(form url.Values, fields ...string) Answer {
	c.t.Helper()
	return c.Post(c.Root+"/oauth/token", With(With(form, "client_id", c.ID, "client_secret", c.Secret), fields...))
}

// Exchange spends the code that the browser was sent back with.
func (c *Client) Exchange(callback *url.URL, fields ...string) Answer {
	c.t.Helper()
	return c.token(url.Values{"grant_type": {"authorization_code"}, "code": {callback.Query().Get("code")}, "redirect_uri": {c.Redirect}, "code_verifier": {c.Verifier}}, fields...)
}

// Refresh spends the refresh token of an earlier answer.
func (c *Client) Refresh(tokens Answer, fields ...string) Answer {
	c.t.Helper()
	return c.token(url.Values{"grant_type": {"refresh_token"}, "refresh_token": {tokens.JSON("refresh_token").Str}}, fields...)
}

// Call runs a tool with a bearer token. Its result is at the path Result.
func (c *Client) Call(token, tool, arguments string) Answer {
	c.t.Helper()
	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + `}}`
	return c.Do(http.MethodPost, c.Root+"/mcp", "application/json", body, "Authorization", "Bearer "+token)
}

// Result is where a tool's own JSON is in Call's answer.
const Result = "result.content.0.text.@fromstr"
