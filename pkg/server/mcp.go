package server

import (
	"context"
	"net/http"
	"runtime/debug"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"hearthgate/pkg/buildinfo"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/tool"
)

// mcpHandler serves every client from one stateless SDK server. What differs
// between clients is the grant, which each request carries.
func (s *Server) mcpHandler() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "hearthgate", Title: "Hearthgate", Version: buildinfo.Version}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Prompts: &mcp.PromptCapabilities{}},
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	addPrompts(server)
	declared := map[*tool.Tool]*mcp.Tool{}
	for _, t := range s.Runner.Registry().Tools() {
		declared[t] = declare(t)
		server.AddTool(declared[t], func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			result := s.Runner.Run(ctx, grantOf(ctx), t, request.Params.Arguments)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text}}, IsError: result.IsError}, nil
		})
	}
	server.AddReceivingMiddleware(s.recoverPanics, s.suggestTools, s.listForGrant(declared))

	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless:                  true,
		JSONResponse:               true,
		DisableLocalhostProtection: true, // checkHost does it, and lets a proxy on this host through
		MaxRequestBodyBytes:        maxBody,
	})
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		// The SDK insists that clients accept event streams, though it answers in JSON.
		request.Header.Set("Accept", "application/json, text/event-stream")
		handler.ServeHTTP(w, request)
	})
}

func declare(t *tool.Tool) *mcp.Tool {
	return &mcp.Tool{
		Name:        t.Name,
		Description: t.Doc,
		InputSchema: t.Schema,
		// All four hints are sent, because two of them mean true when absent.
		Annotations: &mcp.ToolAnnotations{
			Title:           t.Title,
			ReadOnlyHint:    !t.Risk.Writes(),
			DestructiveHint: new(t.Risk == tool.Destructive),
			IdempotentHint:  t.Idempotent,
			OpenWorldHint:   new(false),
		},
	}
}

// recoverPanics is needed here because the SDK runs handlers on goroutines of its own, out of echo's reach.
func (s *Server) recoverPanics(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				s.log.Error("A request panicked.", "method", method, "cause", cause, "stack", string(debug.Stack()))
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "Hearthgate failed unexpectedly."}
			}
		}()
		return next(ctx, method, request)
	}
}

// suggestTools keeps an unknown tool a protocol error, as MCP asks, but says what was probably meant.
func (s *Server) suggestTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil {
			if _, err := s.Runner.Registry().Lookup(call.Params.Name); err != nil {
				s.Runner.Unknown(grantOf(ctx))
				unknown := fault.From(err)
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: tool.Sentences(unknown.Message, unknown.Hint)}
			}
		}
		return next(ctx, method, request)
	}
}

func (s *Server) listForGrant(declared map[*tool.Tool]*mcp.Tool) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, request)
			if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
				list.Tools = list.Tools[:0]
				for _, t := range s.Runner.Listing(ctx, grantOf(ctx)) {
					list.Tools = append(list.Tools, declared[t])
				}
			}
			return result, err
		}
	}
}
