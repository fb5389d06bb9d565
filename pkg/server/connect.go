package server

import (
	_ "embed"
	"fmt"
	"html/template"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
)

// Snippet is what to paste into one client.
type Snippet struct {
	Client string
	Where  string
	Text   string
}

// Snippets gives the set-up of the common clients for an MCP address and a token.
func Snippets(address, token string) []Snippet {
	header := fmt.Sprintf(`"headers":{"Authorization":"Bearer %s"}`, token)
	return []Snippet{
		{"Claude Code", "a terminal", fmt.Sprintf(`claude mcp add --transport http hearthgate %s --header "Authorization: Bearer %s"`, address, token)},
		{"Codex", "~/.codex/config.toml", fmt.Sprintf("[mcp_servers.hearthgate]\nurl = %q\nhttp_headers = { Authorization = \"Bearer %s\" }", address, token)},
		{"Cursor", "~/.cursor/mcp.json", fmt.Sprintf(`{"mcpServers":{"hearthgate":{"url":%q,%s}}}`, address, header)},
		{"VS Code", ".vscode/mcp.json", fmt.Sprintf(`{"servers":{"hearthgate":{"type":"http","url":%q,%s}}}`, address, header)},
		{"Gemini CLI", "~/.gemini/settings.json", fmt.Sprintf(`{"mcpServers":{"hearthgate":{"httpUrl":%q,%s}}}`, address, header)},
		{"Claude Desktop", "claude_desktop_config.json", fmt.Sprintf(
			`{"mcpServers":{"hearthgate":{"command":"npx","args":["-y","mcp-remote",%q,"--allow-http","--header","Authorization:${AUTH}"],"env":{"AUTH":"Bearer %s"}}}}`,
			address, token)},
	}
}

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
		address := "http://" + request.Host + MCPPath
		if s.public != "" && hostOf(s.public) == hostOf(request.Host) {
			address = s.public + MCPPath
		}
		var page strings.Builder
		if err := connectPage.Execute(&page, map[string]any{"Address": address, "Snippets": Snippets(address, "TOKEN")}); err != nil {
			return err
		}
		c.Response().Header().Set(echo.HeaderContentSecurityPolicy, "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
		return c.HTML(http.StatusOK, page.String())
	}
}
