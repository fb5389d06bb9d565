package catalogue

// generalEntries is the text of the frame, of Connect and of the add-on's life.
var generalEntries = table{
	// The frame
	"nav.overview":  {"Overview", "Übersicht"},
	"nav.connect":   {"Connect", "Verbinden"},
	"nav.clients":   {"Clients", "Clients"},
	"nav.approvals": {"Approvals", "Freigaben"},
	"nav.activity":  {"Activity", "Aktivität"},
	"nav.rules":     {"Rules", "Regeln"},
	"nav.updates":   {"Updates", "Updates"},
	"frame.expired": {
		"Your sign-in has expired. Reload this page to carry on.",
		"Deine Anmeldung ist abgelaufen. Lade diese Seite neu, um fortzufahren.",
	},
	"frame.save":     {"Save", "Speichern"},
	"frame.away":     {"Hearthgate or Home Assistant is not answering, so this page is out of date.", "Hearthgate oder Home Assistant antwortet nicht, daher ist diese Seite nicht aktuell."},
	"frame.saved":    {"Saved", "Gespeichert"},
	"frame.skip":     {"Skip to the content", "Zum Inhalt springen"},
	"frame.no_match": {"Nothing matches. Try a part of its name.", "Nichts gefunden. Versuche einen Teil des Namens."},
	"frame.cancel":   {"Cancel", "Abbrechen"},
	"frame.no_home": {
		"Hearthgate has not loaded your home from Home Assistant. The Overview says why.",
		"Hearthgate hat dein Zuhause nicht aus Home Assistant geladen. Die Übersicht nennt den Grund.",
	},
	"frame.copy":      {"Copy", "Kopieren"},
	"frame.copied":    {"Copied", "Kopiert"},
	"frame.problem":   {"That did not work", "Das hat nicht geklappt"},
	"frame.back":      {"Back to Hearthgate", "Zurück zu Hearthgate"},
	"frame.not_found": {"There is no such page.", "Diese Seite gibt es nicht."},
	"frame.stale_form": {
		"This form is out of date, so nothing was changed. Reload the page and try again.",
		"Dieses Formular ist veraltet, daher wurde nichts geändert. Lade die Seite neu und versuche es noch einmal.",
	},
	"frame.internal": {
		"Hearthgate failed unexpectedly. Its log has the cause.",
		"In Hearthgate ist ein unerwarteter Fehler aufgetreten. Die Ursache steht im Protokoll.",
	},
	"frame.storage": {
		"Hearthgate cannot use its database. Check for a full disk; the log has the cause.",
		"Hearthgate kann seine Datenbank nicht nutzen. Prüfe, ob der Speicher voll ist; die Ursache steht im Protokoll.",
	},
	"frame.not_admin": {
		"Only an active administrator of Home Assistant may open this page.",
		"Nur aktive Administratoren von Home Assistant dürfen diese Seite öffnen.",
	},
	"frame.cannot_check": {
		"Home Assistant cannot be asked who you are just now. Try again shortly.",
		"Home Assistant kann gerade nicht bestätigen, wer du bist. Versuche es gleich noch einmal.",
	},

	// The second proof
	"verify.title": {"Confirm that it is you", "Bestätige, dass du es bist"},
	"verify.lead": {
		"These pages hand out the keys to your home, so they ask once in each browser every 30 days.",
		"Diese Seiten vergeben die Schlüssel zu deinem Zuhause, daher fragen sie in jedem Browser alle 30 Tage einmal nach.",
	},
	"verify.or_code":    {"Or enter a code", "Oder gib einen Code ein"},
	"verify.continue":   {"Continue", "Weiter"},
	"verify.stale":      {"That sign-in is out of date, or was begun in another browser. Try again.", "Diese Anmeldung ist veraltet oder wurde in einem anderen Browser begonnen. Versuche es erneut."},
	"verify.other_user": {"Sign in as the user with whom you opened this page.", "Melde dich als der Benutzer an, mit dem du diese Seite geöffnet hast."},
	"verify.use_code":   {"Signing in does not work from here just now. Use the code.", "Die Anmeldung geht von hier aus gerade nicht. Verwende den Code."},
	"verify.addon": {
		"Hearthgate has written a code to its log. In Home Assistant, open Settings, then this add-on (app), then Log.",
		"Hearthgate hat einen Code in sein Protokoll geschrieben. Öffne in Home Assistant die Einstellungen, dann dieses Add-on (App), dann Protokoll.",
	},
	"verify.standalone": {
		"Hearthgate has written a code to its log, in the terminal where it runs.",
		"Hearthgate hat einen Code in sein Protokoll geschrieben, im Terminal, in dem es läuft.",
	},
	"verify.code":   {"Code", "Code"},
	"verify.submit": {"Confirm", "Bestätigen"},
	"verify.wrong": {
		"That is not the code. Use the newest one in the log.",
		"Das ist nicht der Code. Verwende den neuesten im Protokoll.",
	},
	"verify.locked": {
		"Too many wrong codes. Reload in a minute for a new one.",
		"Zu viele falsche Codes. Lade die Seite in einer Minute neu, um einen neuen zu erhalten.",
	},

	// Connect
	"connect.title": {"Connect a client", "Einen Client verbinden"},
	"connect.lead": {
		"It gets a token: a key of its own, which you can take back at any time.",
		"Er bekommt ein Token: einen eigenen Schlüssel, den du jederzeit widerrufen kannst.",
	},
	"connect.client":           {"Client", "Client"},
	"connect.pick":             {"Which one?", "Welchen?"},
	"connect.more":             {"More options", "Weitere Optionen"},
	"connect.then":             {"Once the client has loaded it, ask: “Which lights are on?”", "Sobald der Client es geladen hat, frage: „Welche Lichter sind an?“"},
	"connect.other":            {"Another client", "Anderer Client"},
	"connect.rights":           {"What it may do", "Was er darf"},
	"connect.rights.read":      {"Look only", "Nur ansehen"},
	"connect.rights.read.note": {"Reads states, and changes nothing.", "Liest Zustände und ändert nichts."},
	"connect.rights.write":     {"Control devices", "Geräte steuern"},
	"connect.rights.write.note": {
		"Also switches, dims and sets. Unlocking and opening entrances wait for your approval.",
		"Schaltet, dimmt und stellt auch ein. Aufschließen und das Öffnen von Zugängen warten auf deine Freigabe.",
	},
	"connect.rights.edit": {"Control and edit", "Steuern und bearbeiten"},
	"connect.rights.edit.note": {
		"May also change automations, scripts, scenes, helpers, dashboards, names and areas. You can undo an edit on the Activity page.",
		"Darf auch Automationen, Skripte, Szenen, Helfer, Dashboards, Namen und Bereiche ändern. Auf der Seite Aktivität kannst du das rückgängig machen.",
	},
	"connect.name":       {"Name (optional)", "Name (optional)"},
	"connect.name.wrong": {"A name is one line of at most 80 characters.", "Ein Name ist eine Zeile mit höchstens 80 Zeichen."},
	"connect.choose":     {"Choose one of these.", "Wähle eine dieser Möglichkeiten."},
	"connect.address":    {"Address", "Adresse"},
	"connect.full":       {"List every tool, not only the everyday ones", "Alle Werkzeuge auflisten, nicht nur die alltäglichen"},
	"connect.create":     {"Create token", "Token erstellen"},
	"connect.no_address": {
		"Clients cannot reach Hearthgate, because its port is not published. Set one under Network on the add-on's Configuration tab.",
		"Clients können Hearthgate nicht erreichen, weil sein Port nicht freigegeben ist. Lege einen unter Netzwerk im Tab Konfiguration des Add-ons fest.",
	},
	"connect.read_only": {
		"Read-only is on, so no client can change anything.",
		"Nur-Lesen ist eingeschaltet, daher kann kein Client etwas ändern.",
	},
	"connect.ignored": {"An option is being ignored: {1}", "Eine Option wird ignoriert: {1}"},
	"connect.made":    {"Token for {1}", "Token für {1}"},
	"connect.once": {
		"It is shown only this once. Treat it like a key to your home.",
		"Es wird nur dieses eine Mal angezeigt. Behandle es wie einen Schlüssel zu deinem Zuhause.",
	},
	"connect.run":   {"Run this in a terminal:", "Führe dies in einem Terminal aus:"},
	"connect.paste": {"Add this to {1}:", "Füge dies in {1} ein:"},
	"connect.manual": {
		"Choose streamable HTTP, enter the address, and send the token as a bearer token.",
		"Wähle Streamable HTTP, gib die Adresse ein und sende das Token als Bearer-Token.",
	},
	"connect.token": {"Token", "Token"},
	"connect.done":  {"Done", "Fertig"},

	// Updates
	"updates.title":   {"Updates", "Updates"},
	"updates.running": {"Running", "Läuft"},
	"updates.bundled": {"came with the add-on", "mit dem Add-on geliefert"},
	"updates.latest":  {"Latest", "Neueste"},
	"updates.checked": {"checked {1}", "geprüft {1}"},
	"updates.notes":   {"Release notes", "Versionshinweise"},
	"updates.no_feed": {
		"No update feed is set, so the build that came with the add-on runs. It changes when you update the add-on.",
		"Es ist kein Update-Feed eingestellt, daher läuft der Build, der mit dem Add-on geliefert wurde. Er ändert sich, wenn du das Add-on aktualisierst.",
	},
	"updates.no_feed.installed": {
		"No update feed is set, so there will be no newer builds.",
		"Es ist kein Update-Feed eingestellt, daher gibt es keine neueren Builds.",
	},
	"updates.checking":    {"Checking…", "Wird geprüft …"},
	"updates.installing":  {"Installing {1}. Clients stay connected.", "{1} wird installiert. Clients bleiben verbunden."},
	"updates.install":     {"Install {1}", "{1} installieren"},
	"updates.check":       {"Check now", "Jetzt prüfen"},
	"updates.roll_back":   {"Roll back to {1}", "Auf {1} zurücksetzen"},
	"updates.channel":     {"Channel", "Kanal"},
	"updates.stable":      {"Stable", "Stabil"},
	"updates.stable.note": {"Tested releases.", "Getestete Versionen."},
	"updates.dev":         {"Dev", "Dev"},
	"updates.dev.note":    {"Early builds, which may have faults.", "Frühe Builds, die Fehler haben können."},
	"updates.auto":        {"Install updates automatically", "Updates automatisch installieren"},
	"updates.auto.note": {
		"Checks every six hours. A build that does not start is rolled back.",
		"Prüft alle sechs Stunden. Ein Build, der nicht startet, wird zurückgesetzt.",
	},
	"uninstall.title": {"Clean up and uninstall", "Aufräumen und deinstallieren"},
	"uninstall.lead": {
		"Revokes every token, removes the update entity and notifications that Hearthgate made in Home Assistant, then uninstalls the add-on with its data.",
		"Widerruft alle Tokens, entfernt die Update-Entität und die Benachrichtigungen, die Hearthgate in Home Assistant angelegt hat, und deinstalliert dann das Add-on samt Daten.",
	},
	"uninstall.sure": {"I understand that this cannot be undone", "Mir ist klar, dass sich das nicht rückgängig machen lässt"},
	"uninstall.tick": {"Tick this to go ahead.", "Setze hier ein Häkchen, um fortzufahren."},
	"uninstall.done": {
		"All is cleaned up, and the add-on is being uninstalled. You can close this page.",
		"Alles ist aufgeräumt, und das Add-on wird deinstalliert. Du kannst diese Seite schließen.",
	},

	// Recovery
	"recovery.starting": {"Hearthgate is starting", "Hearthgate startet"},
	"recovery.wait":     {"This page reloads when it is ready.", "Diese Seite lädt neu, sobald es bereit ist."},
	"recovery.retry":    {"Try again", "Erneut versuchen"},

	// Failures
	"failure.down": {"Hearthgate is not running", "Hearthgate läuft nicht"},
	"failure.down.advice": {
		"It keeps trying. Put the cause right, or try again or roll back on its page. The add-on's log has more.",
		"Es versucht es weiter. Behebe die Ursache, oder wähle auf seiner Seite „Erneut versuchen“ oder „Zurücksetzen“. Mehr steht im Protokoll des Add-ons.",
	},
	"failure.start": {
		"A build of Hearthgate failed, and was rolled back",
		"Ein Build von Hearthgate ist fehlgeschlagen und wurde zurückgesetzt",
	},
	"failure.start.advice": {
		"An earlier build is serving. The one that failed is not tried again unasked.",
		"Ein früherer Build läuft. Der fehlgeschlagene wird nicht ungefragt erneut versucht.",
	},
	"failure.package": {"Hearthgate could not get its update", "Hearthgate konnte sein Update nicht beziehen"},
	"failure.package.advice": {
		"Nothing was changed. Check the update options and the free disk space, then try again on the Updates page.",
		"Es wurde nichts geändert. Prüfe die Update-Optionen und den freien Speicherplatz und versuche es dann auf der Seite Updates erneut.",
	},

	// Causes and warnings
	"start.failed":  {"Version {1} did not start: {2}", "Version {1} ist nicht gestartet: {2}"},
	"start.crashed": {"Version {1} crashed: {2}", "Version {1} ist abgestürzt: {2}"},
	"start.differs": {
		"Version {1} was installed, but the server says that it is {2}.",
		"Version {1} wurde installiert, aber der Server meldet sich als {2}.",
	},
	"supervisor.failed": {
		"The Supervisor did not say how this add-on is set up: {1}",
		"Der Supervisor hat die Einstellungen dieses Add-ons nicht geliefert: {1}",
	},
	"core.too_old": {
		"Hearthgate needs Home Assistant {1} or later, and this is {2}. Update Home Assistant.",
		"Hearthgate braucht Home Assistant {1} oder neuer, installiert ist {2}. Aktualisiere Home Assistant.",
	},
	"core.unreadable": {
		"Home Assistant's version is given as \"{1}\", which cannot be read as a version.",
		"Die Version von Home Assistant wird als „{1}“ angegeben, was sich nicht als Version lesen lässt.",
	},
	"held.core": {
		"Version {1} is held back: it needs Home Assistant {2}, and this is {3}.",
		"Version {1} wird zurückgehalten: Sie braucht Home Assistant {2}, installiert ist {3}.",
	},
	"held.manager": {
		"Version {1} is held back: update the add-on itself first.",
		"Version {1} wird zurückgehalten: Aktualisiere zuerst das Add-on selbst.",
	},
	"held.too_old": {
		"Version {1} is ignored: this add-on runs {2} or later.",
		"Version {1} wird ignoriert: Dieses Add-on führt {2} oder neuer aus.",
	},
	"build.missing": {
		"The file of version {1} is missing or damaged, as it is after a restore.",
		"Die Datei der Version {1} fehlt oder ist beschädigt, etwa nach einer Wiederherstellung.",
	},
	"check.failed":   {"The check for updates failed: {1}", "Die Suche nach Updates ist fehlgeschlagen: {1}"},
	"install.failed": {"Version {1} was not installed: {2}", "Version {1} wurde nicht installiert: {2}"},
	"install.rejected": {
		"Version {1} was rolled back here, and is installed again only if you press Install.",
		"Version {1} wurde hier zurückgesetzt und wird nur erneut installiert, wenn du auf Installieren drückst.",
	},
	"install.under_way": {"An install is already under way.", "Es läuft bereits eine Installation."},
	"override.in_force": {
		"The option version_override decides what runs. Clear it to install or roll back.",
		"Die Option version_override bestimmt, was läuft. Leere sie, um zu installieren oder zurückzusetzen.",
	},
	"override.unreadable": {
		"version_override is ignored: \"{1}\" is neither a version such as 1.2.3 nor a URL.",
		"version_override wird ignoriert: „{1}“ ist weder eine Version wie 1.2.3 noch eine URL.",
	},
	"override.too_old": {
		"version_override is ignored: {1} is older than {2}, the oldest that this add-on runs.",
		"version_override wird ignoriert: {1} ist älter als {2}, die älteste Version, die dieses Add-on ausführt.",
	},
	"override.failed": {
		"The build that version_override names could not be had: {1}",
		"Der Build, den version_override nennt, ließ sich nicht beziehen: {1}",
	},
	"override.rejected": {
		"Version {1}, which version_override names, failed here. To try it again, clear the option, restart, and set it anew.",
		"Version {1}, die version_override nennt, ist hier fehlgeschlagen. Für einen neuen Versuch leere die Option, starte neu und setze sie erneut.",
	},

	// In Home Assistant
	"welcome.title":     {"Hearthgate is ready", "Hearthgate ist bereit"},
	"welcome.message":   {"[Connect an AI client]({1}) to your home.", "[Verbinde einen KI-Client]({1}) mit deinem Zuhause."},
	"notification.open": {"[Open Hearthgate]({1})", "[Hearthgate öffnen]({1})"},
}
