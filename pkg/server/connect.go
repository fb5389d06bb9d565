package server

import (
	_ "embed"
	"html/template"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"hearthgate/pkg/edge"
	"hearthgate/pkg/settings"
)

//go:embed connect.html
var connectHTML string

var connectPage = template.Must(template.New("connect").Parse(connectHTML))

// greetBrowser shows a person who opens the MCP address how to use it. No MCP client asks for HTML.
func (s *Server) greetBrowser(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		accept := request.Header.Get(echo.HeaderAccept)
		if request.Method != http.MethodGet || !strings.Contains(accept, echo.MIMETextHTML) || strings.Contains(accept, "text/event-stream") {
			return next(c)
		}
		address := edge.From(request.Context()).Resource()
		var page strings.Builder
		if err := connectPage.Execute(&page, map[string]any{"Address": address, "AddOn": s.link != nil, "Snippets": settings.Snippets(address, "TOKEN")}); err != nil {
			return err
		}
		c.Response().Header().Set(echo.HeaderContentSecurityPolicy, "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
		return c.HTML(http.StatusOK, page.String())
	}
}
