package effects

import (
	"slices"
	"strings"

	"hearthgate/pkg/haconfig"
	fold "hearthgate/pkg/search"
)

// appCommands are messages that the Companion app obeys instead of showing, as it does all that start with command_.
var appCommands = []string{
	"clear_badge", "clear_notification", "delete_alert", "remove_channel", "request_location_update",
	"request_location_updates", "tts", "update_complications", "update_widgets",
}

// CommandsPhone reports whether the Companion app would obey a message.
func CommandsPhone(message string) bool {
	word := fold.Key(message)
	return strings.HasPrefix(word, "command_") || slices.Contains(appCommands, word)
}

// quietExtras are the options of a notification that only say how it is shown.
var quietExtras = strings.Fields("tag group channel importance priority ttl push color sticky persistent timeout subtitle subject notification_icon")

// onlyTells is true of a notification that can neither command the phone nor carry buttons, links or pictures.
func (c call) onlyTells() bool {
	for _, data := range c.data {
		extras, known := data.Get("data").Maps()
		if !known || slices.ContainsFunc(extras, func(v haconfig.Value) bool { return len(v.Node.Without(quietExtras...).Keys) > 0 }) {
			return false
		}
	}
	return !slices.ContainsFunc(c.texts("message"), func(message string) bool {
		start, _, open := strings.Cut(fold.Key(message), haconfig.Wild)
		// No command has a space in it.
		return CommandsPhone(start) || open && !strings.Contains(strings.TrimSpace(message), " ")
	})
}
