package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/auth/oauth"
	"hearthgate/pkg/doctor"
	"hearthgate/pkg/edge"
	"hearthgate/pkg/grant"
)

type grantKey struct{}

// grantOf panics for a request that skipped authenticate, which would be a fault in the routes.
func grantOf(ctx context.Context) *grant.Grant {
	return ctx.Value(grantKey{}).(*grant.Grant) //nolint:forcetypeassert // see above
}

// authenticate answers 401 to every method, since some clients probe with GET.
func (s *Server) authenticate(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request, ctx := c.Request(), c.Request().Context()
		at := edge.From(ctx)
		scheme, token, _ := strings.Cut(request.Header.Get(echo.HeaderAuthorization), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			c.Response().Header().Set(echo.HeaderWWWAuthenticate, oauth.Challenge(at))
			return refuse(http.StatusUnauthorized, "unauthorized",
				"Sign in with OAuth, or send the header 'Authorization: Bearer TOKEN'. Open this address in a browser to see how to get a token.")
		}
		g, err := s.Tokens.VerifyBearer(ctx, strings.TrimSpace(token), at.Resource())
		refused, isRefusal := errors.AsType[auth.Refusal](err)
		if !isRefusal {
			return proceed(c, g, err, next)
		}
		// An access token runs out every hour, and its client then renews it.
		if token != doctor.WrongToken && (refused != auth.ErrExpired || !strings.HasPrefix(token, auth.AccessPrefix)) {
			s.failedSignIn(ctx, "invalid_token", refused.Error())
		}
		c.Response().Header().Set(echo.HeaderWWWAuthenticate, fmt.Sprintf(`%s, error="invalid_token", error_description=%q`, oauth.Challenge(at), refused))
		return refuse(http.StatusUnauthorized, "invalid_token", refused.Error())
	}
}

// authenticateByPath never answers 401, which would send the client off to sign in.
func (s *Server) authenticateByPath(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx := c.Request().Context()
		if !edge.From(ctx).LAN {
			return s.turnAway(ctx, http.StatusForbidden, "lan_only", "A secret address works only on the LAN, and through no proxy but a trusted one.")
		}
		g, err := s.Tokens.VerifySecretURL(ctx, c.Param("secret"))
		if _, isRefusal := errors.AsType[auth.Refusal](err); isRefusal {
			return s.turnAway(ctx, http.StatusNotFound, "not_found", "This is no secret address that is in force. MCP is at "+MCPPath+".")
		}
		return proceed(c, g, err, next)
	}
}

func proceed(c echo.Context, g *grant.Grant, err error, next echo.HandlerFunc) error {
	if err != nil {
		return err
	}
	c.SetRequest(c.Request().WithContext(context.WithValue(c.Request().Context(), grantKey{}, g)))
	return next(c)
}
