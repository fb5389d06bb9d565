package catalogue

var overviewEntries = table{
	"overview.working":      {"Hearthgate is working", "Hearthgate läuft"},
	"overview.working.note": {"Connected to {1}, with {2} entities.", "Verbunden mit {1}, mit {2} Entitäten."},
	"overview.away":         {"Home Assistant is not answering", "Home Assistant antwortet nicht"},
	"overview.away.note": {
		"Since {1}. Clients get the last known state, and can change nothing. Hearthgate reconnects by itself.",
		"Seit {1}. Clients erhalten den letzten bekannten Stand und können nichts ändern. Hearthgate verbindet sich von selbst wieder.",
	},
	"overview.rejected": {"Home Assistant rejects Hearthgate's token", "Home Assistant lehnt das Token von Hearthgate ab"},
	"overview.rejected.note": {
		"Create a long-lived access token in your Home Assistant profile, save it in the token file, and restart Hearthgate. The add-on needs only a restart.",
		"Erstelle in deinem Home-Assistant-Profil ein langlebiges Zugriffstoken, speichere es in der Token-Datei und starte Hearthgate neu. Das Add-on braucht nur einen Neustart.",
	},
	"overview.never": {
		"Hearthgate has not reached it since it started, so clients get nothing. Check its address.",
		"Hearthgate hat es seit dem Start nicht erreicht, daher erhalten Clients nichts. Prüfe seine Adresse.",
	},
	"overview.attention": {"Needs your attention", "Braucht deine Aufmerksamkeit"},
	"overview.open":      {"Open", "Öffnen"},
	"overview.addresses": {"Addresses for clients", "Adressen für Clients"},
	"overview.lan":       {"At home", "Zu Hause"},
	"overview.public":    {"From the internet", "Aus dem Internet"},
	"overview.clients":   {"Clients", "Clients"},
	"overview.chart":     {"The last 24 hours", "Die letzten 24 Stunden"},
	"overview.chart.none": {
		"No client has called. Ask one: “Which lights are on?”",
		"Kein Client hat etwas aufgerufen. Frage einen: „Welche Lichter sind an?“",
	},
	"overview.chart.bar":  {"{1}: reads {2}, changes {3}, refused or held {4}", "{1}: Lesezugriffe {2}, Änderungen {3}, abgewiesen oder angehalten {4}"},
	"attention.waiting":   {"Requests that wait for your approval: {1}", "Anfragen, die auf deine Freigabe warten: {1}"},
	"attention.no_client": {"No client is connected yet.", "Noch ist kein Client verbunden."},
	"attention.sign_ins":  {"Some tries to connect have failed in the last day.", "In den letzten 24 Stunden sind Verbindungsversuche fehlgeschlagen."},
	"attention.trust":     {"{1} has changed since you trusted it, and needs approval again.", "{1} wurde geändert, seit du ihm vertraut hast, und braucht wieder eine Freigabe."},
	"attention.update":    {"Version {1} is ready to install.", "Version {1} kann installiert werden."},
}
