package media

import (
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard/redact"
)

// A player fetches whatever it is told to, from inside the home. So an id must not lead to a camera, or to anything else on the LAN.

var (
	libraries = strings.Fields("media-source library spotify plex jellyfin apple_music deezer qobuz tidal ytmusic soundcloud radiobrowser tunein")
	// cameraSources are the media sources that hold what cameras see.
	cameraSources = strings.Fields("camera image ai_task frigate nest netatmo reolink ring motioneye unifiprotect")
	// commandTypes have a player obey the id instead of playing it. To an Alexa, custom is a spoken command.
	commandTypes = strings.Fields("custom routine sequence skill send_key send_text lovelace")
	localNames   = strings.Fields("local localhost lan home internal intranet corp arpa box localdomain")
	addressIn    = regexp.MustCompile(`(?i)([a-z][a-z0-9+._-]*):[/\\]+[^\s"']*`)
	barredStart  = regexp.MustCompile(`(?i)^(?:file|data|javascript|intent|http|https|ftp|rtsp|rtmp|smb|x-[\w-]*(?:file|mp3radio)[\w-]*):`)
	bareHost     = regexp.MustCompile(`^(?:\d{1,3}(?:\.\d{1,3}){3}|[\w.-]+\.(?:local|lan))(?:[:/]|$)`)
)

func refuse(why string) error {
	return fault.New(fault.Forbidden, "That media is not offered: %s.", why).WithHint("Use an id from browse_media or search_media, or a public https URL.")
}

func checkContent(id, kind string) error {
	id = strings.TrimSpace(id)
	switch lower := strings.ToLower(id); {
	case slices.Contains(commandTypes, strings.ToLower(strings.TrimSpace(kind))):
		return refuse("that type is a command")
	case strings.HasPrefix(lower, "camera.") || strings.HasPrefix(lower, "image."):
		return refuse("camera images never are")
	case redact.Text(id) != id:
		return refuse("it holds a credential")
	case strings.HasPrefix(id, "{") && strings.Contains(id, `\`), strings.ContainsFunc(id, func(r rune) bool { return r < ' ' }):
		return refuse("it holds escapes")
	case strings.HasPrefix(id, "/") || strings.HasPrefix(id, `\`):
		if clean := cleanPath(id); !strings.HasPrefix(clean, "/local/") && !strings.HasPrefix(clean, "/media/local/") || strings.HasPrefix(id, "//") {
			return refuse("of Home Assistant's paths, only /local/ and /media/local/ are")
		}
	case bareHost.MatchString(lower), barredStart.MatchString(id) && !addressIn.MatchString(id):
		return refuse("an address must start with https://")
	}
	// Some players take an app's settings as JSON, with addresses in it.
	for _, address := range addressIn.FindAllString(id, -1) {
		if err := checkAddress(address); err != nil {
			return err
		}
	}
	return nil
}

func cleanPath(written string) string {
	for range 3 {
		if decoded, err := url.PathUnescape(written); err == nil {
			written = decoded
		}
	}
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(written, `\`, "/")))
}

func checkAddress(address string) error {
	scheme, rest, _ := strings.Cut(strings.ToLower(address), ":")
	source, _, _ := strings.Cut(strings.TrimPrefix(cleanPath(rest), "/"), "/")
	switch {
	case scheme == "media-source" && slices.Contains(cameraSources, source):
		return refuse("camera images never are")
	case slices.Contains(libraries, scheme), scheme == "s": // a Sonos's own music library
		return nil
	case scheme != "https":
		return refuse("an address must start with https://")
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.User != nil || strings.Contains(address, `\`) || !isPublic(parsed.Hostname()) {
		return refuse("its host is not a public one")
	}
	if clean := cleanPath(parsed.EscapedPath()); strings.Contains(clean, "/api/webhook") || strings.Contains(clean, "_proxy") || strings.HasPrefix(clean, "/api/hls") {
		return refuse("it is a camera's or a webhook's address")
	}
	return nil
}

var (
	sharedSpace = netip.MustParsePrefix("100.64.0.0/10")
	topLevel    = regexp.MustCompile(`^[a-z][a-z0-9-]+$`)
)

// isPublic goes by the name alone. One that resolves into the LAN would still need a certificate there.
func isPublic(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		address = address.Unmap()
		return address.IsGlobalUnicast() && !address.IsPrivate() && !sharedSpace.Contains(address)
	}
	labels := strings.Split(strings.TrimSuffix(strings.ToLower(host), "."), ".")
	last := labels[len(labels)-1]
	return len(labels) > 1 && topLevel.MatchString(last) && !slices.Contains(localNames, last)
}
