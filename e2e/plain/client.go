// Package plain is an MCP client that adds as little as it can, so that what is measured is the server.
package plain

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const revision = "2025-11-25"

// Client keeps one connection, and is for one goroutine.
type Client struct {
	// Took is the last request's time, up to the answer's last byte.
	Took time.Duration

	url    string
	header http.Header
	http   http.Transport
	lastID int
}

// New makes a client. A server that keeps sessions then needs Initialize.
func New(url, token string) *Client {
	c := &Client{url: url, header: http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {revision},
	}}
	if token != "" {
		c.header.Set("Authorization", "Bearer "+token)
	}
	return c
}

// Close drops the connection.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Initialize does the handshake.
func (c *Client) Initialize(ctx context.Context) error {
	_, err := c.Request(ctx, "initialize", `{"protocolVersion":"`+revision+`","capabilities":{},"clientInfo":{"name":"plain","version":"1"}}`)
	if err == nil {
		_, err = c.post(ctx, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	return err
}

// Call gives a tool's text, also if that tells of a failure.
func (c *Client) Call(ctx context.Context, tool, arguments string) (string, error) {
	result, err := c.Request(ctx, "tools/call", `{"name":"`+tool+`","arguments":`+arguments+`}`)
	return result.Get("content.0.text").Str, err
}

// Request gives a method's result.
func (c *Client) Request(ctx context.Context, method, params string) (gjson.Result, error) {
	c.lastID++
	answer, err := c.post(ctx, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, c.lastID, method, params))
	if err != nil {
		return gjson.Result{}, err
	}
	for line := range bytes.Lines(answer) { // an event stream has other lines too
		message := gjson.ParseBytes(bytes.TrimPrefix(line, []byte("data:")))
		if result := message.Get("result"); result.Exists() && message.Get("id").Int() == int64(c.lastID) {
			return result, nil
		}
	}
	return gjson.Result{}, &Refusal{http.StatusOK, string(answer)}
}

// Refusal is an answer that has no result.
type Refusal struct {
	Status int
	Body   string
}

func (r *Refusal) Error() string { return fmt.Sprintf("%d: %.500s", r.Status, r.Body) }

func (c *Client) post(ctx context.Context, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header, request.GetBody = c.header, nil // without GetBody, nothing is sent again
	began := time.Now()
	response, err := c.http.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	c.Took = time.Since(began)
	if session := response.Header.Get("Mcp-Session-Id"); session != "" {
		c.header.Set("Mcp-Session-Id", session)
	}
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = &Refusal{response.StatusCode, string(answer)}
	}
	return answer, err
}
