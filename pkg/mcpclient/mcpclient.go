// Package mcpclient connects to a Hearthgate as any MCP client would.
package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"hearthgate/pkg/buildinfo"
	"hearthgate/pkg/edge"
)

// Client is a connection to one server.
type Client struct {
	*mcp.ClientSession
	transport *bearer
}

// Connect opens a session. The address may lack its scheme or its /mcp. The caller must Close the client.
func Connect(ctx context.Context, address, token string) (*Client, error) {
	return ConnectOver(ctx, http.DefaultTransport, address, token)
}

// ConnectOver is Connect, with the caller's way to the network.
func ConnectOver(ctx context.Context, network http.RoundTripper, address, token string) (*Client, error) {
	endpoint, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	transport := &bearer{network: network, token: token}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "hearthgate", Version: buildinfo.Version}, nil).Connect(ctx, &mcp.StreamableClientTransport{
		Endpoint:             endpoint,
		DisableStandaloneSSE: true,
		MaxRetries:           -1,
		// Following a redirect would hand the token to whoever it points at.
		HTTPClient: &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}, nil)
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", endpoint, transport.explain(err))
	}
	return &Client{session, transport}, nil
}

func parseAddress(address string) (string, error) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", errors.New("the server's URL must look like http://127.0.0.1:9584/mcp")
	}
	if parsed.Path = strings.TrimRight(parsed.Path, "/"); edge.MeansRoot(parsed.Path) {
		parsed.Path = "/mcp"
	}
	return parsed.String(), nil
}

// Call runs a tool and returns its text. failed is true if the tool reported an error.
func (c *Client) Call(ctx context.Context, name string, arguments json.RawMessage) (text string, failed bool, err error) {
	result, err := c.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return "", false, c.transport.explain(err)
	}
	for _, content := range result.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			text += part.Text
		}
	}
	return text, result.IsError, nil
}

// bearer adds the token, and keeps the plain reason for a failure, which the SDK drops or buries.
type bearer struct {
	network http.RoundTripper
	token   string
	failure atomic.Pointer[error]
}

func (b *bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+b.token)
	response, err := b.network.RoundTrip(request)
	if err == nil && (response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden) {
		defer response.Body.Close()
		var body struct {
			Description string `json:"error_description"`
		}
		_ = json.NewDecoder(io.LimitReader(response.Body, 4096)).Decode(&body) // a proxy's refusal has no such body
		response, err = nil, errors.New(strings.TrimSuffix(response.Status+": "+body.Description, ": "))
	}
	b.failure.Store(&err)
	return response, err
}

func (b *bearer) explain(err error) error {
	if failure := b.failure.Load(); failure != nil && *failure != nil {
		return *failure
	}
	if said, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return said
	}
	return err
}
