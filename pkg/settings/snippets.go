package settings

import "fmt"

// Snippet is what to paste into one client.
type Snippet struct {
	Client string
	File   string // where it goes; blank for a command
	Text   string
}

// Snippets gives the set-up of the common clients for an MCP address and a token.
func Snippets(address, token string) []Snippet {
	header := fmt.Sprintf(`"headers":{"Authorization":"Bearer %s"}`, token)
	return []Snippet{
		{"Claude Code", "", fmt.Sprintf(`claude mcp add --transport http hearthgate %s --header "Authorization: Bearer %s"`, address, token)},
		{"Codex", "~/.codex/config.toml", fmt.Sprintf("[mcp_servers.hearthgate]\nurl = %q\nhttp_headers = { Authorization = \"Bearer %s\" }", address, token)},
		{"Cursor", "~/.cursor/mcp.json", fmt.Sprintf(`{"mcpServers":{"hearthgate":{"url":%q,%s}}}`, address, header)},
		{"VS Code", ".vscode/mcp.json", fmt.Sprintf(`{"servers":{"hearthgate":{"type":"http","url":%q,%s}}}`, address, header)},
		{"Gemini CLI", "~/.gemini/settings.json", fmt.Sprintf(`{"mcpServers":{"hearthgate":{"httpUrl":%q,%s}}}`, address, header)},
		{"Claude Desktop", "claude_desktop_config.json", fmt.Sprintf(
			`{"mcpServers":{"hearthgate":{"command":"npx","args":["-y","mcp-remote",%q,"--allow-http","--header","Authorization:${AUTH}"],"env":{"AUTH":"Bearer %s"}}}}`,
			address, token)},
	}
}
