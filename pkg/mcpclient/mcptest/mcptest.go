// Package mcptest calls tools in tests, and holds every result to the rules that all results share.
package mcptest

import (
	"encoding/json"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient"
)

// Client is an MCP session that fails its test on any surprise.
type Client struct {
	t       testing.TB
	session *mcpclient.Client
	// OnSuccess, if set, is told of each tool that succeeds, and OnRefusal of each that does not.
	OnSuccess, OnRefusal func(tool string)
}

// Connect opens a session that lasts as long as the test.
func Connect(t testing.TB, address, token string) *Client {
	t.Helper()
	session, err := mcpclient.Connect(t.Context(), address, token)
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return &Client{t: t, session: session}
}

// Try calls a tool, which may fail.
func (c *Client) Try(tool, arguments string) gjson.Result {
	c.t.Helper()
	text, failed, err := c.session.Call(c.t.Context(), tool, json.RawMessage(arguments))
	require.NoError(c.t, err)
	require.True(c.t, gjson.Valid(text), "not JSON: %s", text)
	require.LessOrEqual(c.t, utf8.RuneCountInString(text), 30_000)
	result := gjson.Parse(text)
	require.True(c.t, result.IsObject(), text)
	require.Equal(c.t, failed, result.Get("error.code").Exists(), text)
	if report := map[bool]func(string){false: c.OnSuccess, true: c.OnRefusal}[failed]; report != nil {
		report(tool)
	}
	return result
}

// OK calls a tool that must succeed.
func (c *Client) OK(tool, arguments string) gjson.Result {
	c.t.Helper()
	result := c.Try(tool, arguments)
	require.False(c.t, result.Get("error").Exists(), "%s %s: %s", tool, arguments, result.Raw)
	return result
}

// Done calls a tool that writes, whose effect must be observed.
func (c *Client) Done(tool, arguments string) gjson.Result {
	c.t.Helper()
	result := c.OK(tool, arguments)
	require.Equal(c.t, "completed", result.Get("status").Str, "%s %s: %s", tool, arguments, result.Raw)
	return result
}

// Fails calls a tool that must fail with code, and mention each of the phrases.
func (c *Client) Fails(tool, arguments string, code fault.Code, phrases ...string) {
	c.t.Helper()
	failure := c.Try(tool, arguments)
	require.Equal(c.t, string(code), failure.Get("error.code").Str, "%s %s: %s", tool, fault.Shorten(arguments, 300), failure.Raw)
	for _, phrase := range phrases {
		require.Contains(c.t, failure.Get("error.message").Str+" "+failure.Get("error.hint").Str, phrase)
	}
}

// Listed returns the result of tools/list.
func (c *Client) Listed() gjson.Result {
	c.t.Helper()
	list, err := c.session.ListTools(c.t.Context(), nil)
	require.NoError(c.t, err)
	encoded, err := json.Marshal(list.Tools)
	require.NoError(c.t, err)
	return gjson.ParseBytes(encoded)
}

// Instructions is what the server told the client about itself.
func (c *Client) Instructions() string { return c.session.InitializeResult().Instructions }

// Prompts gives the text of each prompt by its name, with one value for every argument.
func (c *Client) Prompts(value string) map[string]string {
	c.t.Helper()
	list, err := c.session.ListPrompts(c.t.Context(), nil)
	require.NoError(c.t, err)
	texts := map[string]string{}
	for _, prompt := range list.Prompts {
		got, err := c.session.GetPrompt(c.t.Context(), &mcp.GetPromptParams{Name: prompt.Name, Arguments: map[string]string{prompt.Arguments[0].Name: value}})
		require.NoError(c.t, err)
		content, isText := got.Messages[0].Content.(*mcp.TextContent)
		require.True(c.t, isText)
		texts[prompt.Name] = content.Text
	}
	return texts
}

// Texts gives a JSON list as texts.
func Texts(list gjson.Result) []string {
	texts := []string{}
	for _, item := range list.Array() {
		texts = append(texts, item.String())
	}
	return texts
}

// IDs gives the ids of a result's entities.
func IDs(result gjson.Result) []string { return Texts(result.Get("entities.#.entity_id")) }

// Until polls in the test's own goroutine, so that check may fail the test.
func Until(t testing.TB, what string, check func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !check(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}
