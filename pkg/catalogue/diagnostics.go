package catalogue

var diagnosticsEntries = table{
	"nav.diagnostics":    {"Diagnostics", "Diagnose"},
	"family.diagnostics": {"Diagnostics", "Diagnose"},
	"family.lan":         {"Local network", "Lokales Netzwerk"},

	"host.title":  {"This machine", "Dieser Rechner"},
	"host.disk":   {"Disk in use", "Speicherplatz belegt"},
	"host.memory": {"Memory in use", "Arbeitsspeicher belegt"},
	"host.no_collector": {
		"Reboots, disk and memory are known only while “hearthgate collect” runs on this machine, and it has given no recent figures.",
		"Neustarts, Speicherplatz und Arbeitsspeicher sind nur bekannt, solange „hearthgate collect“ auf diesem Rechner läuft. Es hat keine aktuellen Werte geliefert.",
	},
	"host.no_supervisor": {
		"The Supervisor has given no recent figures. If that lasts, update the add-on in Home Assistant.",
		"Der Supervisor hat keine aktuellen Werte geliefert. Bleibt das so, aktualisiere das Add-on in Home Assistant.",
	},

	"events.title": {"The last 8 days", "Die letzten 8 Tage"},
	"events.none":  {"Nothing has gone wrong that Hearthgate noticed. Outages and restarts will appear here.", "Hearthgate hat keine Störung bemerkt. Ausfälle und Neustarts erscheinen hier."},

	"event.core_down":        {"Home Assistant was away.", "Home Assistant war nicht erreichbar."},
	"event.server_down":      {"Hearthgate was away.", "Hearthgate war nicht erreichbar."},
	"event.host_reboot":      {"The machine was rebooted, or lost power.", "Der Rechner wurde neu gestartet oder war ohne Strom."},
	"event.oom_kill":         {"A process was killed for lack of memory.", "Ein Prozess wurde aus Speichermangel beendet."},
	"event.disk_pressure":    {"The disk is nearly full.", "Der Datenträger ist fast voll."},
	"event.memory_pressure":  {"Memory is nearly used up.", "Der Arbeitsspeicher ist fast erschöpft."},
	"event.internet_down":    {"The machine had no internet.", "Der Rechner hatte kein Internet."},
	"event.public_mcp_down":  {"Hearthgate's public address failed, as tried from the home.", "Hearthgates öffentliche Adresse war aus dem Heimnetz nicht erreichbar."},
	"event.local_mcp_down":   {"Hearthgate's local address failed.", "Hearthgates lokale Adresse war nicht erreichbar."},
	"event.public_core_down": {"Home Assistant's public address failed, as tried from the home.", "Die öffentliche Adresse von Home Assistant war aus dem Heimnetz nicht erreichbar."},
	"event.baseline_moved":   {"The baseline of services was changed.", "Der Vergleichsstand der Dienste wurde geändert."},
	"event.ongoing":          {"It still lasts.", "Das dauert noch an."},
	"event.vague":            {"It may have begun later, as Hearthgate was not watching.", "Es kann später begonnen haben, da Hearthgate nicht zusah."},
	"event.inferred":         {"This cause is inferred.", "Diese Ursache ist erschlossen."},

	"cause.unknown":         {"Nothing shows why.", "Nichts zeigt, warum."},
	"cause.clean_restart":   {"It was stopped in order.", "Es wurde ordentlich beendet."},
	"cause.update":          {"It changed its version.", "Es hat die Version gewechselt."},
	"cause.process_crash":   {"It crashed, was killed or lost power.", "Es ist abgestürzt, wurde abgebrochen oder war ohne Strom."},
	"cause.oom_kill":        {"It ran out of memory.", "Ihm ging der Arbeitsspeicher aus."},
	"cause.host_reboot":     {"The machine rebooted meanwhile.", "Der Rechner startete währenddessen neu."},
	"cause.connection_lost": {"It kept running, and only the connection was lost.", "Es lief weiter, nur die Verbindung fehlte."},
	"cause.stalled":         {"It stopped answering on an open connection.", "Es antwortete bei offener Verbindung nicht mehr."},
	"cause.token_refused":   {"It refused Hearthgate's token.", "Es wies Hearthgates Token ab."},

	"drift.title": {"Home Assistant's services", "Dienste von Home Assistant"},
	"drift.note": {
		"They are compared with those of Home Assistant {1}, and with what you have acknowledged. No new service becomes a tool, also if you acknowledge it.",
		"Sie werden mit denen von Home Assistant {1} und mit dem verglichen, was du bestätigt hast. Kein neuer Dienst wird zum Werkzeug, auch nicht durch Bestätigen.",
	},
	"drift.moved":       {"A version of Hearthgate changed that baseline on {1}.", "Eine Version von Hearthgate hat diesen Stand am {1} geändert."},
	"drift.none":        {"Nothing differs.", "Nichts weicht ab."},
	"drift.count":       {"Differences: {1}", "Abweichungen: {1}"},
	"drift.added":       {"Added", "Neu"},
	"drift.removed":     {"Removed", "Entfernt"},
	"drift.changed":     {"Changed", "Geändert"},
	"drift.acknowledge": {"Acknowledge these", "Diese bestätigen"},
	"drift.again":       {"The services changed again, so nothing was acknowledged. Look at the list once more.", "Die Dienste haben sich erneut geändert, daher wurde nichts bestätigt. Sieh dir die Liste noch einmal an."},

	"lan.subnet": {"Your network", "Dein Netzwerk"},
	"lan.note": {
		"With a network named here, clients can ask which devices answer on ten common ports. Hearthgate only connects, sends nothing, and tells no addresses. Leave it blank to keep this off.",
		"Ist hier ein Netzwerk genannt, können Clients fragen, welche Geräte auf zehn üblichen Ports antworten. Hearthgate verbindet sich nur, sendet nichts und nennt keine Adressen. Lass das Feld leer, damit das aus bleibt.",
	},
	"lan.wrong": {"It must be a private IPv4 network such as 192.168.1.0/24.", "Es muss ein privates IPv4-Netz wie 192.168.1.0/24 sein."},

	"did.acknowledge_drift": {"Changed services acknowledged", "Geänderte Dienste bestätigt"},
	"did.change_lan":        {"The network for the LAN tools changed", "Netzwerk der LAN-Werkzeuge geändert"},
}
