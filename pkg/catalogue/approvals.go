package catalogue

var approvalEntries = table{
	// Each effect completes "… wants to".
	"effect.unlock":      {"unlock {1}", "{1} aufschließen"},
	"effect.open":        {"open {1}", "{1} öffnen"},
	"effect.lower":       {"lower the mode of {1}", "den Modus von {1} herabsetzen"},
	"effect.disarm":      {"disarm {1}", "{1} unscharf schalten"},
	"effect.an_alarm":    {"an alarm", "eine Alarmanlage"},
	"effect.marked":      {"change {1}", "{1} ändern"},
	"effect.service":     {"call {1}", "{1} aufrufen"},
	"effect.service_on":  {"call {1} on {2}", "{1} für {2} aufrufen"},
	"effect.barred":      {"start or stop part of Home Assistant's host with {1}", "mit {1} einen Teil des Hosts von Home Assistant starten oder stoppen"},
	"effect.unguard":     {"turn off {1}, which locks, closes or arms something", "{1} ausschalten, die etwas abschließt, schließt oder scharf schaltet"},
	"effect.anything":    {"run a step that could do anything, unlocking included", "einen Schritt ausführen, der alles tun könnte, auch aufschließen"},
	"effect.anything_to": {"send a command that could do anything to {1}", "einen Befehl senden, der mit {1} alles tun könnte"},
	"effect.perhaps":     {"possibly {1}", "möglicherweise {1}"},
	"effect.through":     {"{1}, through {2}", "{1}, über {2}"},
	"effect.reload":      {"reload the integration {1}", "die Integration {1} neu laden"},
	"effect.transmit":    {"send {2} with {1}, which could work a door or a gate", "{2} mit {1} senden, was eine Tür oder ein Tor bedienen könnte"},
	"effect.saving":      {"{1} (later, by an edit of {2})", "{1} (später, durch eine Änderung an {2})"},
	"effect.unsecure":    {"remove or change a step that locks, closes or arms {1}", "einen Schritt entfernen oder ändern, der {1} abschließt, schließt oder scharf schaltet"},
	"effect.edit":        {"edit or remove {1}", "{1} bearbeiten oder entfernen"},
	"effect.regrant":     {"change whether the client {2} may use {1}", "ändern, ob der Client {2} {1} benutzen darf"},
	"effect.overhear":    {"save a trigger that hears every service call, requests for approval included", "einen Auslöser speichern, der jeden Dienstaufruf mithört, auch Freigabeanfragen"},
	"effect.peek":        {"save a template, trigger or condition that could read what is kept from it", "ein Template, einen Auslöser oder eine Bedingung speichern, die lesen könnten, was ihm verborgen bleibt"},
	"effect.secret":      {"change what {1} does with a code, a password or another secret", "ändern, was {1} mit einem Code, einem Passwort oder einem anderen Geheimnis tut"},
	"effect.javascript":  {"save JavaScript in {1}, which runs with the rights of whoever opens a dashboard", "JavaScript in {1} speichern, das mit den Rechten aller läuft, die ein Dashboard öffnen"},

	// The notification
	"approval.title":   {"Hearthgate needs your approval", "Hearthgate braucht deine Freigabe"},
	"approval.wants":   {"{1} wants to:", "{1} möchte:"},
	"approval.more":    {"… and {1} more. The Approvals page has them all.", "… und {1} weitere. Die Seite Freigaben zeigt alle."},
	"approval.approve": {"Approve", "Freigeben"},
	"approval.deny":    {"Deny", "Ablehnen"},
	"approval.notice":  {"An AI client is waiting for an answer on the Approvals page.", "Ein KI-Client wartet auf der Seite Freigaben auf eine Antwort."},
	"approval.test":    {"This is a test. Requests for approval will reach you here.", "Dies ist ein Test. Freigabeanfragen erreichen dich hier."},

	// The page
	"approvals.none": {
		"Nothing is waiting. When a client wants to unlock a door, open a garage or use an entity that you marked, it shows up here and on your phone.",
		"Nichts wartet. Wenn ein Client eine Tür aufschließen, eine Garage öffnen oder eine von dir markierte Entität benutzen möchte, erscheint das hier und auf deinem Telefon.",
	},
	"approvals.until":       {"Expires {1}.", "Läuft ab: {1}."},
	"approvals.quiet":       {"This client has asked too often, so no phone was notified.", "Dieser Client hat zu oft gefragt, daher wurde kein Telefon benachrichtigt."},
	"approvals.too_late":    {"That request was answered already, or has expired.", "Diese Anfrage wurde schon beantwortet oder ist abgelaufen."},
	"approvals.recent":      {"The last hour", "Die letzte Stunde"},
	"approvals.not_done":    {"it then failed; see Activity", "danach fehlgeschlagen, siehe Aktivität"},
	"approvals.phones":      {"How you are asked", "Wie du gefragt wirst"},
	"approvals.phones.lead": {"Phones to notify", "Diese Telefone benachrichtigen"},
	"approvals.phones.none": {
		"No administrator has a phone with the Home Assistant app, so requests show up as a notification in Home Assistant. A phone counts once its tracker is assigned to the administrator under Settings, People.",
		"Kein Administrator hat ein Telefon mit der Home-Assistant-App, daher erscheinen Anfragen als Benachrichtigung in Home Assistant. Ein Telefon zählt, sobald sein Tracker unter Einstellungen, Personen dem Administrator zugeordnet ist.",
	},
	"approvals.phones.unknown": {
		"Home Assistant does not list its users just now, so no phone can be asked. Hearthgate's own user must be an administrator.",
		"Home Assistant listet seine Benutzer gerade nicht auf, daher kann kein Telefon gefragt werden. Der Benutzer von Hearthgate muss Administrator sein.",
	},
	"approvals.wait": {"Seconds that a client waits for your answer", "Sekunden, die ein Client auf deine Antwort wartet"},
	"approvals.wait.note": {
		"After that it is told to check back. You can answer for 5 minutes either way.",
		"Danach soll er später nachfragen. Antworten kannst du in jedem Fall 5 Minuten lang.",
	},
	"approvals.wait.wrong":  {"Give a whole number from 0 to 20.", "Gib eine ganze Zahl von 0 bis 20 an."},
	"approvals.test":        {"Send a test", "Test senden"},
	"approvals.test.sent":   {"The test was handed to Home Assistant. Check that it arrives.", "Der Test wurde an Home Assistant übergeben. Prüfe, ob er ankommt."},
	"approvals.test.nobody": {"No phone is chosen. Tick one, and save first.", "Kein Telefon ist ausgewählt. Wähle eines aus und speichere zuerst."},
	"approvals.test.failed": {"Home Assistant could not reach {1}.", "Home Assistant konnte {1} nicht erreichen."},
}
