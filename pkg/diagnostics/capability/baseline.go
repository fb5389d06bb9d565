// Package capability compares Core's services with a baseline. It only reports: it calls none, and makes no tool of one.
package capability

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	"hearthgate/pkg/home"
)

// Services gives each service's fields in order, with a space between them and a * after a required one.
type Services map[string]string

// Baseline is the services that a release was reviewed against.
type Baseline struct {
	Core     string   `json:"core"`
	Services Services `json:"services"`
}

//go:embed baseline.json
var shipped []byte

// Shipped is this release's.
func Shipped() (b Baseline, err error) {
	err = json.Unmarshal(shipped, &b)
	return b, err
}

// IsOwners is true of a service that only names something of the owner's, such as a script or a phone.
func IsOwners(name string) bool {
	domain, service, _ := strings.Cut(name, ".")
	fixed, isNamed := map[string]string{
		"script": "turn_on turn_off toggle", "notify": "send_message persistent_notification", "tts": "speak clear_cache",
		"rest_command": "", "shell_command": "", "python_script": "", "pyscript": "", "esphome": "", "remember_the_milk": "",
	}[domain]
	return isNamed && service != "reload" && !slices.Contains(strings.Fields(fixed), service)
}

// Of lists a home's services, without the owner's own.
func Of(v *home.View) Services {
	all := Services{}
	for _, domain := range v.ServiceDomains() {
		for _, service := range v.Services(domain) {
			var fields []string
			for _, field := range v.Service(domain, service).Fields {
				fields = append(fields, field.Name+map[bool]string{true: "*"}[field.Required])
			}
			if name := domain + "." + service; !IsOwners(name) {
				all[name] = strings.Join(fields, " ")
			}
		}
	}
	return all
}

func domainOf(name string) string {
	domain, _, _ := strings.Cut(name, ".")
	return domain
}
