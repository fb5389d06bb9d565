package server

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"hearthgate/pkg/auth/oauth"
	"hearthgate/pkg/edge"
)

const (
	maxOpenBody  = 16 << 10
	maxOpenQuery = 8 << 10
	sweepEvery   = 10 * time.Minute
)

// signInRoutes adds what anyone may call.
func (s *Server) signInRoutes(e *echo.Echo) {
	open := func(method string, handler http.HandlerFunc, paths ...string) {
		bounded := s.bounded()
		for _, path := range paths {
			e.Match([]string{method, http.MethodOptions}, path, echo.WrapHandler(handler), s.checkHost, allowAnyPage, bounded)
		}
	}
	// The further paths are those that clients are known to try, whatever the documents say.
	open(http.MethodGet, oauth.ResourceDocument, oauth.ResourcePath+MCPPath, oauth.ResourcePath)
	open(http.MethodGet, oauth.ServerDocument, oauth.ServerPath, oauth.ServerPath+MCPPath)
	open(http.MethodGet, oauth.OpenIDDocument, oauth.OpenIDPath, "/token"+oauth.OpenIDPath)
	open(http.MethodGet, oauth.Keys, oauth.KeysPath)
	open(http.MethodPost, s.oauth.Register, oauth.RegisterPath, "/register")
	open(http.MethodPost, s.oauth.Token, oauth.TokenPath, "/token")
	open(http.MethodPost, s.oauth.Revoke, oauth.RevokePath)
	e.GET("/authorize", func(c echo.Context) error {
		return c.Redirect(http.StatusFound, oauth.AuthorizePath+"?"+c.QueryString())
	})
	for route, handler := range s.consent.Routes() {
		e.Add(route[0], route[1], echo.WrapHandler(handler), s.checkHost, s.bounded())
	}
}

// bounded gives a route an allowance of its own for each client, so that a flood of one route leaves the others open.
func (s *Server) bounded() echo.MiddlewareFunc {
	limiter := edge.NewLimiter(60, 200*time.Millisecond)
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			request := c.Request()
			switch {
			case !limiter.Allow(edge.From(request.Context()).Client):
				c.Response().Header().Set(echo.HeaderRetryAfter, "1")
				return s.turnAway(request.Context(), http.StatusTooManyRequests, "rate_limited", "Too many requests to "+c.Path()+". Try again in a second.")
			case request.ContentLength > maxOpenBody || len(request.URL.RawQuery) > maxOpenQuery:
				return refuse(http.StatusRequestEntityTooLarge, "invalid_request", "The request is too large.")
			}
			request.Body = http.MaxBytesReader(c.Response(), request.Body, maxOpenBody)
			return next(c)
		}
	}
}

func (s *Server) sweepUntil(ctx context.Context) {
	for ctx.Err() == nil {
		if err := s.oauth.Sweep(context.WithoutCancel(ctx)); err != nil {
			s.log.Warn("Expired tokens could not be deleted.", "cause", err)
		}
		select {
		case <-time.After(sweepEvery):
		case <-ctx.Done():
		}
	}
}
