configuration:
  channel:
    name: Kanal
    description: Stable enthält getestete Versionen. Dev enthält frühe Builds, die Fehler haben können.
  auto_update:
    name: Automatisch aktualisieren
    description: Prüft alle sechs Stunden und setzt einen Build zurück, der nicht startet. Ausgeschaltet bleibt die installierte Version.
  version_override:
    name: Feste Version
    description: Eine Version wie 1.2.3 oder die URL eines signierten Manifests. Sie ersetzt den Kanal und schaltet Installieren ab.
  update_feed:
    name: Update-Feed
    description: Woher Builds kommen, falls nicht aus den Veröffentlichungen des Projekts.
  update_key:
    name: Update-Schlüssel
    description: Der öffentliche minisign-Schlüssel, mit dem Builds signiert sein müssen, falls nicht der des Projekts.
  public_url:
    name: Öffentliche URL
    description: Die Adresse eines HTTPS-Proxys vor Hearthgate, ohne Pfad.
  allowed_hosts:
    name: Erlaubte Hosts
    description: Weitere Hostnamen, die Clients verwenden dürfen. IP-Adressen, .local-Namen und die Namen von Home Assistant gehen immer.
  trusted_proxies:
    name: Vertraute Proxys
    description: Adressen oder Netze, deren X-Forwarded-Header gelten. Für einen Proxy, der ein anderes Add-on ist, 172.30.32.0/23.
  origin_secret:
    name: Origin-Geheimnis
    description: Wenn gesetzt, muss jede weitergeleitete Anfrage und jede von außen es im Header X-Origin-Shared-Secret tragen.
  read_only:
    name: Nur lesen
    description: Kein Client kann etwas ändern, egal was sein Token erlaubt.
  rate_limit:
    name: Aufruflimit
    description: Aufrufe pro Minute, die jeder Client machen darf. Das stoppt einen, der in einer Schleife hängt. Leer gilt 300, und 0 heißt unbegrenzt.
  log_level:
    name: Protokollstufe
    description: Info protokolliert jede Änderung durch einen Client. Debug auch das Lesen.
network:
  9584/tcp: Der Port, mit dem sich KI-Clients verbinden.
