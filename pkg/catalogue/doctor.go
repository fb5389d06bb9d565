package catalogue

// doctorEntries names each step of the connection check, and says how to mend it.
var doctorEntries = table{
	"doctor.dns":       {"The name resolves", "Der Name wird aufgelöst"},
	"doctor.connect":   {"The port is open", "Der Port ist offen"},
	"doctor.tls":       {"The certificate is trusted", "Dem Zertifikat wird vertraut"},
	"doctor.challenge": {"A call with no token is asked to sign in", "Ein Aufruf ohne Token wird zur Anmeldung aufgefordert"},
	"doctor.bad_token": {"A wrong token is refused", "Ein falsches Token wird abgewiesen"},
	"doctor.resource":  {"The resource's document names this address", "Das Dokument der Ressource nennt diese Adresse"},
	"doctor.issuer":    {"The sign-in's documents name their issuer", "Die Dokumente der Anmeldung nennen ihren Aussteller"},
	"doctor.register":  {"A client can register and begin to sign in", "Ein Client kann sich registrieren und die Anmeldung beginnen"},
	"doctor.home":      {"Home Assistant is reachable", "Home Assistant ist erreichbar"},
	"doctor.token":     {"The token is accepted", "Das Token wird angenommen"},
	"doctor.read":      {"The home can be read", "Das Zuhause lässt sich lesen"},

	"doctor.fix.dns": {
		"Check the spelling, and add a DNS record for {1}. A new record can take some minutes.",
		"Prüfe die Schreibweise und lege einen DNS-Eintrag für {1} an. Ein neuer Eintrag kann einige Minuten brauchen.",
	},
	"doctor.fix.connect": {
		"Start Hearthgate, or the proxy in front of it, and open or forward that port. Some routers cannot reach their own public address from inside.",
		"Starte Hearthgate oder den Proxy davor und öffne den Port oder leite ihn weiter. Manche Router erreichen ihre eigene öffentliche Adresse von innen nicht.",
	},
	"doctor.fix.tls": {
		"Give the proxy a certificate for {1} from a public authority. Hearthgate's own port speaks only http.",
		"Gib dem Proxy ein Zertifikat für {1} von einer öffentlichen Stelle. Der Port von Hearthgate selbst spricht nur http.",
	},
	"doctor.fix.host": {
		"Set this address as the public URL, or add its host to the allowed hosts. A proxy must pass the Host header on.",
		"Trage diese Adresse als öffentliche URL ein oder füge ihren Host den erlaubten Hosts hinzu. Ein Proxy muss den Host-Header weitergeben.",
	},
	"doctor.fix.secret": {
		"Have the proxy send the origin secret, in the header X-Origin-Shared-Secret.",
		"Lass den Proxy das Origin-Geheimnis im Header X-Origin-Shared-Secret senden.",
	},
	"doctor.fix.gateway": {"Point the proxy at Hearthgate's port, over http, and check that Hearthgate runs.", "Richte den Proxy auf den Port von Hearthgate, über http, und prüfe, dass Hearthgate läuft."},
	"doctor.fix.intercepted": {
		"Something other than Hearthgate answered. Send all of this host to Hearthgate, and turn off any sign-in page, bot check or country block in front of it.",
		"Etwas anderes als Hearthgate hat geantwortet. Leite diesen Host ganz an Hearthgate und schalte Anmeldeseiten, Bot-Prüfungen und Ländersperren davor ab.",
	},
	"doctor.fix.open": {
		"Anyone can get in. Remove whatever adds a token in front of Hearthgate.",
		"Jeder kommt herein. Entferne, was vor Hearthgate ein Token hinzufügt.",
	},
	"doctor.fix.header": {"Have the proxy pass the Authorization and WWW-Authenticate headers on unchanged.", "Lass den Proxy die Header Authorization und WWW-Authenticate unverändert weitergeben."},
	"doctor.fix.address": {
		"Set the public URL to {1}, and have the proxy pass the Host header on. If it sends X-Forwarded-Host instead, add it to the trusted proxies.",
		"Setze die öffentliche URL auf {1} und lass den Proxy den Host-Header weitergeben. Sendet er stattdessen X-Forwarded-Host, nimm ihn in die vertrauten Proxys auf.",
	},
	"doctor.fix.paths": {"Have the proxy pass /.well-known/ and /oauth/ to Hearthgate too.", "Lass den Proxy auch /.well-known/ und /oauth/ an Hearthgate weitergeben."},
	"doctor.fix.proof": {
		"Set a passphrase on the Connect page, or give Home Assistant an address for the internet under Settings, System, Network. Tokens work as it is.",
		"Lege auf der Seite Verbinden eine Passphrase fest oder gib Home Assistant unter Einstellungen, System, Netzwerk eine Internetadresse. Tokens funktionieren auch so.",
	},
	"doctor.fix.home":  {"Hearthgate's log has more. It keeps trying by itself.", "Mehr steht im Protokoll von Hearthgate. Es versucht es von selbst weiter."},
	"doctor.fix.token": {"Make a new token on the Connect page, or with 'hearthgate token create'.", "Erstelle ein neues Token auf der Seite Verbinden oder mit 'hearthgate token create'."},
	"doctor.fix.read":  {"Check this client's rights on the Clients page.", "Prüfe die Rechte dieses Clients auf der Seite Clients."},

	"doctor.note.plain": {
		"Over plain http, Claude Code, Gemini CLI and mcp-remote refuse to sign in. Give them a token.",
		"Über reines http verweigern Claude Code, Gemini CLI und mcp-remote die Anmeldung. Gib ihnen ein Token.",
	},
	"doctor.note.port": {"ChatGPT and Claude on the web may reach only port 443.", "ChatGPT und Claude im Web erreichen unter Umständen nur Port 443."},
}
