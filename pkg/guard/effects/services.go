package effects

import (
	"regexp"
	"slices"
	"strings"
)

// barred gives the reason for each service that is never offered, by any route.
var barred = ByService(map[string]string{
	"shell_command rest_command python_script pyscript command_line debug_console": "It runs arbitrary commands.",
	"hassio marketplace update.install homeassistant.restart homeassistant.stop":   "It administers Home Assistant or its host.",
	"recorder.purge recorder.purge_entities recorder.disable":                      "It erases or stops the home's history.",
	"recorder.get_history recorder.get_statistics logbook.get_action_calls":        "It reads around a client's limits.",
	"camera.snapshot camera.record image.snapshot":                                 "Camera images are never offered.",
	"file downloader": "It reads or writes files.",
})

// ByService spreads a table whose keys each list services, or whole domains, between spaces.
func ByService(grouped map[string]string) func(domain, service string) string {
	values := map[string]string{}
	for names, value := range grouped {
		for name := range strings.FieldsSeq(names) {
			values[name] = value
		}
	}
	return func(domain, service string) string {
		if value, listed := values[domain+"."+service]; listed {
			return value
		}
		return values[domain]
	}
}

// WhyBarred says why a service is never offered, or is "".
func WhyBarred(domain, service string) string {
	switch {
	case strings.Contains(service, "disarm") && domain != "script" && domain != "notify":
		return "It disarms an alarm."
	case !slices.Contains(entityDomains, domain) && domain != "notify" && aboutCredentials(service):
		return "It reads or sets a credential."
	}
	return barred(domain, service)
}

var aboutCredentials = regexp.MustCompile(`usercode|credential|password|passphrase|(^|_)(set|get|clear|remove|add|delete)_(lock_|user_|access_)?(code|codes|pin)($|_)`).MatchString

func hasWord(name string, words ...string) bool {
	return slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool { return slices.Contains(words, word) })
}

// entityDomains have services that act only on entities of their own domain.
var entityDomains = strings.Fields(`alarm_control_panel alert assist_satellite automation button calendar camera climate counter cover
	date datetime fan humidifier input_boolean input_button input_datetime input_number input_select input_text lawn_mower light lock
	media_player number remote scene schedule script select siren switch text time timer todo update vacuum valve water_heater`)

// ActsOnOwnDomain reports whether a service needs a target, and only of entities of its own domain.
func ActsOnOwnDomain(domain, service string) bool {
	if domain == "script" || domain == "scene" {
		return slices.Contains([]string{"turn_on", "turn_off", "toggle", "delete"}, service)
	}
	return slices.Contains(entityDomains, domain)
}

// passiveDomains have services that may name an entity, and change none.
var passiveDomains = strings.Fields(`ai_task frontend homeassistant logbook logger mobile_app notify persistent_notification recorder system_log tts weather`)

// takesWords is true of a service that hands a sentence to an assistant, which may do anything with it.
func takesWords(domain, service string) bool {
	return domain == "conversation" && service == "process" || service == "send_text_command"
}
