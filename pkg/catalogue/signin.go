package catalogue

// signInEntries is the text of consent, and of what Connect says about it.
var signInEntries = table{
	"consent.title":      {"Connect an AI client to your home?", "Einen KI-Client mit deinem Zuhause verbinden?"},
	"consent.decide":     {"What may this client do?", "Was darf dieser Client?"},
	"consent.client":     {"Client", "Client"},
	"consent.published":  {"As published by {1}.", "So veröffentlicht von {1}."},
	"consent.unverified": {"It chose this name itself.", "Diesen Namen hat er selbst gewählt."},
	"consent.goes_to":    {"Access goes to", "Zugang geht an"},

	"consent.goes_to.web":       {"Check that this is the client's own site.", "Prüfe, dass dies die Website des Clients ist."},
	"consent.goes_to.this_host": {"A program on the device that you are using.", "Ein Programm auf dem Gerät, das du gerade benutzt."},
	"consent.goes_to.app":       {"An app on the device that you are using.", "Eine App auf dem Gerät, das du gerade benutzt."},
	"consent.goes_to.plain_lan": {"Another machine on your network, without encryption.", "Ein anderer Rechner in deinem Netz, ohne Verschlüsselung."},

	"consent.asks":              {"It asks to", "Er möchte"},
	"consent.scope.read":        {"look", "ansehen"},
	"consent.scope.write":       {"control", "steuern"},
	"consent.scope.diagnostics": {"read diagnostics", "Diagnosen lesen"},
	"consent.scope.none":        {"connect", "sich verbinden"},
	"consent.only_if": {
		"Go on only if you started this yourself, just now. If someone sent you this link, close the page.",
		"Fahre nur fort, wenn du das gerade selbst gestartet hast. Wenn dir jemand diesen Link geschickt hat, schließe die Seite.",
	},
	"consent.sign_in.lead":  {"Sign in as an administrator. You then choose what the client may do.", "Melde dich als Administrator an. Danach wählst du, was der Client darf."},
	"consent.sign_in":       {"Sign in with Home Assistant", "Mit Home Assistant anmelden"},
	"consent.passphrase":    {"Owner's passphrase", "Passphrase des Eigentümers"},
	"consent.passphrase.or": {"Or give the owner's passphrase", "Oder gib die Passphrase des Eigentümers ein"},
	"consent.continue":      {"Continue", "Weiter"},
	"consent.unreachable": {
		"If this browser cannot reach Home Assistant, set a passphrase on Hearthgate's Connect page, and reload.",
		"Wenn dieser Browser Home Assistant nicht erreicht, lege auf der Seite Verbinden von Hearthgate eine Passphrase fest und lade neu.",
	},
	"consent.no_proof": {
		"There is no way to prove the owner: Home Assistant's sign-in cannot be reached from this address, and no passphrase is set. Set one on Hearthgate's Connect page, and reload.",
		"Der Eigentümer kann sich nicht ausweisen: Die Anmeldung von Home Assistant ist von dieser Adresse nicht erreichbar, und es gibt keine Passphrase. Lege auf der Seite Verbinden von Hearthgate eine fest und lade neu.",
	},
	"consent.areas":      {"Only these areas", "Nur diese Bereiche"},
	"consent.areas.note": {"Tick none for the whole home. A client with areas cannot edit.", "Für das ganze Zuhause nichts auswählen. Ein Client mit Bereichen kann nichts bearbeiten."},
	"consent.name":       {"Call it", "Name"},
	"consent.plain":      {"I know {1}, and accept that its access is sent unencrypted.", "Ich kenne {1} und nehme in Kauf, dass sein Zugang unverschlüsselt gesendet wird."},
	"consent.allow":      {"Allow", "Erlauben"},

	"consent.invalid": {"The client's request is not valid. {1}", "Die Anfrage des Clients ist ungültig. {1}"},
	"consent.stale": {
		"This sign-in has expired, was begun in another browser, or its cookie was blocked. Start again from the client.",
		"Diese Anmeldung ist abgelaufen, wurde in einem anderen Browser begonnen, oder ihr Cookie wurde blockiert. Beginne im Client von vorn.",
	},
	"consent.answered": {"This request has been answered. You can close the page.", "Diese Anfrage wurde beantwortet. Du kannst die Seite schließen."},
	"consent.back":     {"Go to {1}, and report this error there", "Zu {1} gehen und dort diesen Fehler melden"},
	"consent.code":     {"One-time code or passphrase", "Einmalcode oder Passphrase"},
	"consent.too_many": {
		"Too many tries have failed. Wait ten minutes, or make a one-time code on Hearthgate's Connect page, and reload.",
		"Zu viele Versuche sind fehlgeschlagen. Warte zehn Minuten, oder erstelle auf der Seite Verbinden von Hearthgate einen Einmalcode und lade neu.",
	},
	"consent.paused": {
		"After two failures, signing in with Home Assistant from outside is paused, so that it does not ban Hearthgate. Make a one-time code on Hearthgate's Connect page, and reload.",
		"Nach zwei Fehlschlägen ruht die Anmeldung mit Home Assistant von außen, damit es Hearthgate nicht sperrt. Erstelle auf der Seite Verbinden von Hearthgate einen Einmalcode und lade neu.",
	},
	"consent.wrong_passphrase": {"That is not the passphrase.", "Das ist nicht die Passphrase."},
	"consent.not_admin":        {"Only an administrator of Home Assistant may connect a client.", "Nur Administratoren von Home Assistant dürfen einen Client verbinden."},
	"consent.bad_code": {
		"Home Assistant did not confirm the sign-in. Try again with your user name and password: a trusted network does not count here.",
		"Home Assistant hat die Anmeldung nicht bestätigt. Versuche es mit Benutzername und Passwort erneut: Ein vertrauenswürdiges Netz zählt hier nicht.",
	},

	// Connect
	"connect.oauth": {"Without a token", "Ohne Token"},
	"connect.oauth.lead": {
		"Many clients need only this address, if it starts with https or is on their own machine. They then open a page where you sign in and choose their rights.",
		"Vielen Clients genügt diese Adresse, wenn sie mit https beginnt oder auf ihrem eigenen Rechner liegt. Sie öffnen dann eine Seite, auf der du dich anmeldest und ihre Rechte wählst.",
	},
	"connect.oauth.no_public": {
		"{1} calls from the internet, and Hearthgate has no address there yet.",
		"{1} verbindet sich aus dem Internet, und dort hat Hearthgate noch keine Adresse.",
	},
	"connect.oauth.needs_passphrase": {
		"At this address you cannot sign in with Home Assistant, as a browser there cannot reach it.",
		"Unter dieser Adresse kannst du dich nicht mit Home Assistant anmelden, da ein Browser es von dort nicht erreicht.",
	},
	"passphrase.set":     {"Set a passphrase first.", "Lege zuerst eine Passphrase fest."},
	"connect.secret_url": {"It cannot send a header: put the secret in its address", "Er kann keinen Header senden: das Geheimnis in die Adresse schreiben"},
	"connect.secret_url.note": {
		"For clients such as Home Assistant's own. It works only on your network.",
		"Für Clients wie den von Home Assistant selbst. Das funktioniert nur in deinem Netz.",
	},
	"connect.secret_url.lan":  {"Choose an address on your network.", "Wähle eine Adresse in deinem Netz."},
	"connect.secret_url.made": {"Give the client this address, and no token.", "Gib dem Client diese Adresse und kein Token."},
	"client.secret_url":       {"Secret address", "Geheime Adresse"},
	"client.secret_url.has":   {"It has one. A new one ends the old.", "Er hat eine. Eine neue beendet die alte."},
	"client.secret_url.new":   {"Make a secret address", "Geheime Adresse erstellen"},
	"client.secret_url.drop":  {"End it", "Beenden"},
	"client.signed_in":        {"It signed in through OAuth, to {1}.", "Er hat sich über OAuth angemeldet, an {1}."},

	"passphrase.title": {"Owner's passphrase", "Passphrase des Eigentümers"},
	"passphrase.lead": {
		"It stands in for signing in with Home Assistant where a browser cannot reach that. It has no second factor, so set one only if you need it.",
		"Sie ersetzt die Anmeldung mit Home Assistant, wo ein Browser es nicht erreicht. Sie hat keinen zweiten Faktor, lege also nur bei Bedarf eine fest.",
	},
	"passphrase.is_set": {"One is set.", "Es ist eine festgelegt."},
	"passphrase.new":    {"New passphrase", "Neue Passphrase"},
	"passphrase.again":  {"The same again", "Noch einmal"},
	"passphrase.short":  {"Use at least 12 characters.", "Verwende mindestens 12 Zeichen."},
	"passphrase.differ": {"The two differ.", "Die beiden unterscheiden sich."},

	"code.title": {"One-time code", "Einmalcode"},
	"code.lead": {
		"It proves you for one sign-in, also when strangers have used up the tries.",
		"Er weist dich für eine Anmeldung aus, auch wenn Fremde die Versuche aufgebraucht haben.",
	},
	"code.make": {"Make a code", "Code erstellen"},
	"code.made": {
		"Reload the page that the client opened, and enter this there. It works once, for 15 minutes.",
		"Lade die Seite neu, die der Client geöffnet hat, und gib dies dort ein. Er gilt einmal, für 15 Minuten.",
	},

	"check.title":        {"Connection check", "Verbindungstest"},
	"check.lead":         {"It does what a client does, and changes nothing.", "Er tut, was ein Client tut, und ändert nichts."},
	"check.ok":           {"Works", "Klappt"},
	"hosts.title":        {"Allowed names", "Erlaubte Namen"},
	"hosts.refused":      {"Hearthgate was called by the name {1}, which is not allowed.", "Hearthgate wurde unter dem Namen {1} aufgerufen, der nicht erlaubt ist."},
	"hosts.refused_page": {"A web page at {1} tried to call Hearthgate.", "Eine Webseite unter {1} hat versucht, Hearthgate aufzurufen."},
	"hosts.only_yours":   {"Allow it only if it is yours. Anyone can cause such an entry.", "Erlaube ihn nur, wenn er dir gehört. Jeder kann so einen Eintrag auslösen."},
	"hosts.other":        {"Another name by which you reach Hearthgate", "Ein weiterer Name, unter dem du Hearthgate erreichst"},
	"hosts.allow":        {"Allow", "Erlauben"},
	"hosts.allowed":      {"Allowed", "Erlaubt"},
	"hosts.wrong":        {"That is not a host name.", "Das ist kein Hostname."},
	"did.allow_host":     {"Name allowed:", "Name erlaubt:"},
	"did.remove_host":    {"Name no longer allowed:", "Name nicht mehr erlaubt:"},
	"check.run":          {"Check", "Prüfen"},
	"check.failures":     {"Recent failed sign-ins", "Zuletzt fehlgeschlagene Anmeldungen"},

	"did.consent":           {"signed in, to", "angemeldet, an"},
	"did.make_consent_code": {"One-time code made", "Einmalcode erstellt"},
	"did.change_passphrase": {"Passphrase changed", "Passphrase geändert"},
	"did.change_secret_url": {"secret address changed", "geheime Adresse geändert"},
}
