package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"hearthgate/pkg/auth"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/journal"
)

type grantKey struct{}

// grantOf panics for a request that skipped authenticate, which would be a fault in the routes.
func grantOf(ctx context.Context) *grant.Grant {
	return ctx.Value(grantKey{}).(*grant.Grant) //nolint:forcetypeassert // see above
}

func peerOf(request *http.Request) string {
	host, _, _ := net.SplitHostPort(request.RemoteAddr)
	return host
}

// authenticate answers 401 to every method, since some clients probe with GET.
func (s *Server) authenticate(next echo.HandlerFunc) echo.HandlerFunc {
	const challenge = `Bearer realm="Hearthgate"`
	return func(c echo.Context) error {
		request := c.Request()
		scheme, token, _ := strings.Cut(request.Header.Get(echo.HeaderAuthorization), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			c.Response().Header().Set(echo.HeaderWWWAuthenticate, challenge)
			return refuse(http.StatusUnauthorized, "unauthorized",
				"Send the header 'Authorization: Bearer TOKEN'. Open this address in a browser to see how to get a token.")
		}
		g, err := s.Tokens.Verify(request.Context(), strings.TrimSpace(token))
		if refused, ok := errors.AsType[auth.Refusal](err); ok {
			s.Journal.Count(journal.Entry{Kind: journal.SignIn, Targets: peerOf(request), Outcome: "invalid_token", Detail: refused.Error()})
			c.Response().Header().Set(echo.HeaderWWWAuthenticate, fmt.Sprintf(`%s, error="invalid_token", error_description=%q`, challenge, refused))
			return refuse(http.StatusUnauthorized, "invalid_token", refused.Error())
		}
		if err != nil {
			return err
		}
		c.SetRequest(request.WithContext(context.WithValue(request.Context(), grantKey{}, g)))
		return next(c)
	}
}
