package server

import (
	"context"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"hearthgate/pkg/edge"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/journal"
)

// admit comes first for every request, and notes how it arrived.
func (s *Server) admit(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		at, err := s.rules.Load().edge.Admit(c.Request())
		ctx := edge.With(c.Request().Context(), at)
		if err != nil {
			return s.turnAway(ctx, http.StatusForbidden, "origin_secret_required",
				"A request that is forwarded, or comes from outside, must carry the origin secret in "+edge.SecretHeader+".")
		}
		c.SetRequest(c.Request().WithContext(ctx))
		return next(c)
	}
}

// failedSignIn keeps a reason for the owner, as clients seldom show theirs.
func (s *Server) failedSignIn(ctx context.Context, code, reason string) {
	s.Journal.Count(journal.Entry{Kind: journal.SignIn, Targets: edge.From(ctx).Client.String(), Outcome: code, Detail: reason})
}

func (s *Server) turnAway(ctx context.Context, status int, code, description string) error {
	s.failedSignIn(ctx, code, description)
	return refuse(status, code, description)
}

func (s *Server) checkHost(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if ctx := c.Request().Context(); edge.From(ctx).Origin == "" {
			return s.refuseHost(ctx, "host", edge.From(ctx).Host)
		}
		return next(c)
	}
}

const maxHost = 253

func (s *Server) refuseHost(ctx context.Context, kind, given string) error {
	description, host := fmt.Sprintf("The %s %s is not allowed.", kind, fault.Quote(given)), edge.HostOf(given)
	if host == "null" || len(host) > maxHost {
		host = ""
	}
	if host != "" {
		cure := " If it is yours, start Hearthgate with --allow-host %s, or add it to HEARTHGATE_ALLOW_HOST."
		if s.link != nil {
			cure = " If it is yours, add %s to the add-on's option allowed_hosts."
		}
		description += fmt.Sprintf(cure, host)
	}
	if at := edge.From(ctx); kind == "host" && at.UntrustedProxy {
		description += fmt.Sprintf(" The proxy at %s is not among the trusted ones, so its X-Forwarded-Host does not count.", at.Client)
	}
	code := kind + "_not_allowed"
	s.Journal.Count(journal.Entry{Kind: journal.SignIn, Tool: host, Targets: edge.From(ctx).Client.String(), Outcome: code, Detail: description})
	return refuse(http.StatusForbidden, code, description)
}

// allowKnownPages serves clients that run in a page of an allowed origin.
func (s *Server) allowKnownPages(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx, origin := c.Request().Context(), c.Request().Header.Get(echo.HeaderOrigin)
		switch {
		case origin == "":
			return next(c)
		case !s.rules.Load().edge.AllowsPage(origin, edge.From(ctx)):
			return s.refuseHost(ctx, "origin", origin)
		}
		c.Response().Header().Set(echo.HeaderVary, echo.HeaderOrigin)
		return crossOrigin(c, origin, next)
	}
}

// allowAnyPage is for what takes no cookie and is open to all anyway.
func allowAnyPage(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error { return crossOrigin(c, "*", next) }
}

func crossOrigin(c echo.Context, origin string, next echo.HandlerFunc) error {
	request, header := c.Request(), c.Response().Header()
	header.Set(echo.HeaderAccessControlAllowOrigin, origin)
	header.Set(echo.HeaderAccessControlExposeHeaders, echo.HeaderWWWAuthenticate)
	if request.Method != http.MethodOptions {
		return next(c)
	}
	header.Set(echo.HeaderAccessControlAllowMethods, "GET, POST")
	header.Set(echo.HeaderAccessControlAllowHeaders, request.Header.Get(echo.HeaderAccessControlRequestHeaders))
	return c.NoContent(http.StatusNoContent)
}
