package catalogue

// guideEntries is the steps for each client. Their menus keep their English names.
var guideEntries = table{
	"guide.chatgpt.1": {"In ChatGPT, open Settings, then Apps, and turn on developer mode.", "Öffne in ChatGPT die Einstellungen, dann Apps, und schalte den Entwicklermodus ein."},
	"guide.chatgpt.2": {
		"Create an app with the address above. For authentication choose OAuth, and leave the client id blank.",
		"Erstelle eine App mit der Adresse oben. Wähle als Authentifizierung OAuth und lass die Client-ID leer.",
	},
	"guide.claude.1": {"In Claude, open Settings, then Connectors, and add a custom connector.", "Öffne in Claude die Einstellungen, dann Konnektoren, und füge einen eigenen Konnektor hinzu."},
	"guide.claude.2": {
		"Paste the address above, leave the advanced settings blank, and press Connect.",
		"Füge die Adresse oben ein, lass die erweiterten Einstellungen leer und drücke Verbinden.",
	},
	"guide.consent": {
		"A page of Hearthgate opens. Sign in there, and choose what the client may do.",
		"Eine Seite von Hearthgate öffnet sich. Melde dich dort an und wähle, was der Client darf.",
	},
	"guide.menus": {"Its menus may be named a little differently by now.", "Seine Menüs können inzwischen etwas anders heißen."},
	"guide.open_webui": {
		"In Open WebUI's admin settings, under External Tools, add a server of type MCP with the address below.",
		"Füge in den Admin-Einstellungen von Open WebUI unter External Tools einen Server vom Typ MCP mit der Adresse unten hinzu.",
	},
	"guide.n8n": {
		"In n8n, add an MCP Client Tool node with the address below, and the transport HTTP Streamable.",
		"Füge in n8n einen Knoten MCP Client Tool mit der Adresse unten und dem Transport HTTP Streamable hinzu.",
	},
	"guide.bearer": {"For authentication choose Bearer, and paste the token.", "Wähle als Authentifizierung Bearer und füge das Token ein."},
	"guide.home_assistant.1": {
		"In Home Assistant, open Settings, then Devices & services, and add the integration Model Context Protocol.",
		"Öffne in Home Assistant die Einstellungen, dann Geräte & Dienste, und füge die Integration Model Context Protocol hinzu.",
	},
	"guide.home_assistant.2": {"Give it the address below. It needs no token.", "Gib ihr die Adresse unten. Sie braucht kein Token."},
	"guide.public.addon": {
		"Give it one, with the Cloudflared or the NGINX add-on. This add-on's Documentation tab has the steps, under “Reach it from the internet”.",
		"Richte eine ein, mit dem Add-on Cloudflared oder NGINX. Die Schritte stehen im Tab Dokumentation dieses Add-ons unter „Reach it from the internet“.",
	},
	"guide.public.alone": {
		"Put an HTTPS proxy in front of Hearthgate, and start it with --public-url. docs/running.md has the steps.",
		"Setze einen HTTPS-Proxy vor Hearthgate und starte es mit --public-url. Die Schritte stehen in docs/running.md.",
	},
	"guide.public.return":  {"Come back here for the rest.", "Komm für den Rest hierher zurück."},
	"guide.public.desktop": {"Claude Desktop can do without, while you are at home.", "Claude Desktop kommt ohne aus, solange du zu Hause bist."},
}
