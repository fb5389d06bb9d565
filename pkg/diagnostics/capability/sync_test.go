package capability

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyWhatTheHomeOnceHadIsMissed(t *testing.T) {
	baseline := Services{"light.turn_on": "brightness", "light.toggle": "", "vacuum.start": "", "fan.turn_on": "", "lock.open": "code", "backup.create": ""}
	s := state{Domains: []string{"light", "fan", "lock", "hue", "backup", "hassio"}, Accepted: map[string]*string{"fan.turn_on": nil, "hue.scene": new("name*"), "lock.open": new("old")}}
	var told []string
	for _, d := range compare(baseline, s, Services{"light.turn_on": "brightness* color", "hue.scene": "name*", "hue.flash": "", "lock.open": "code"}, time.Now()) {
		told = append(told, d.Service+" "+d.Change+" "+d.Fields())
	}
	assert.Equal(t, []string{"light.toggle removed ", "light.turn_on changed +brightness* +color -brightness", "hue.flash added "}, told)
}

func TestTheOwnersOwnNamesAreNoServicesOfCores(t *testing.T) {
	for name, want := range map[string]bool{"script.bedtime": true, "remember_the_milk.anna_create_task": true, "notify.mobile_app_pixel": true, "script.reload": false, "script.turn_on": false, "notify.send_message": false, "light.turn_on": false} {
		assert.Equal(t, want, IsOwners(name), name)
	}
}
