package effects

import (
	"slices"
	"strconv"
	"strings"

	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/home"
)

// direction is the way that a command can move an entity. A relay shown as a
// lock or a cover opens when it is switched on, so on and open are one direction.
type direction uint8

const (
	opens direction = 1 << iota
	closes

	still  direction = 0
	either           = opens | closes
)

// command is what reaches one entity.
type command struct {
	service string // in full, or "" for a scene's
	way     direction
	// state is the state asked for, where the way does not say it: an option, or an alarm's mode.
	state     string
	variables *variables
}

func (c command) inverted(invert bool) command {
	if invert && c.way != either && c.way != still {
		c.way ^= either
	}
	return c
}

// levels are the keys of a turn_on that can turn off.
var levels = []string{"brightness", "brightness_pct", "white", "percentage"}

func (c call) command() command {
	cmd := command{service: c.domain + "." + c.service, way: either}
	switch c.service {
	case "stop_cover", "stop_cover_tilt", "stop_valve", "reload":
		cmd.way = still
	case "lock", "turn_off", "close_cover", "close_cover_tilt", "close_valve":
		cmd.way = closes
	case "unlock", "open", "open_cover", "open_valve":
		cmd.way = opens
	case "set_cover_position", "set_cover_tilt_position", "set_valve_position":
		if positions := c.texts("position", "tilt_position"); len(positions) > 0 && !slices.ContainsFunc(positions, mayBeAboveZero) {
			cmd.way = closes
		}
	case "turn_on":
		if !slices.ContainsFunc(c.texts(levels...), mayBeZero) && len(c.texts("brightness_step", "brightness_step_pct")) == 0 {
			cmd.way = opens
		}
	case "select_option":
		if options := c.texts("option"); len(options) == 1 && !strings.Contains(options[0], haconfig.Wild) {
			cmd.state = options[0]
		}
	case "alarm_trigger":
		cmd.way, cmd.state = closes, "triggered"
	}
	if mode, arms := strings.CutPrefix(c.service, "alarm_arm_"); arms {
		cmd.way, cmd.state = closes, "armed_"+mode
	}
	return cmd
}

// mayBeZero allows for Core cutting a level down to a whole number.
func mayBeZero(text string) bool {
	number, err := strconv.ParseFloat(text, 64)
	return err != nil || !(number >= 1)
}

func mayBeAboveZero(text string) bool {
	number, err := strconv.ParseFloat(text, 64)
	return err != nil || number != 0
}

// IsEntrance reports whether a cover is a garage door, a gate or a door. The
// class that its integration gave counts even if the owner shows it as another.
func IsEntrance(e *home.Entity) bool {
	isWayIn := func(class string) bool { return slices.Contains([]string{"garage", "gate", "door"}, class) }
	return e.Domain == "cover" && (isWayIn(e.Class) || isWayIn(string(e.Entry.OriginalDeviceClass)))
}

// Protects is true of a lock, an entrance and an alarm.
func Protects(e *home.Entity) bool {
	return e.Domain == "lock" || e.Domain == "alarm_control_panel" || IsEntrance(e)
}

func (c command) kindOn(e *home.Entity) Kind {
	switch {
	case e.Entry.Platform == "hassio":
		return Barred
	case e.Domain == "alarm_control_panel":
		return c.kindOnAlarm(e)
	case Protects(e) && c.way == closes:
		return Secure
	case e.Domain == "lock" && c.way != still:
		return Unlock
	case IsEntrance(e) && c.way != still:
		return Open
	case (e.Domain == "cover" || e.Domain == "valve") && c.way&opens == 0:
		return Rest
	}
	return Ordinary
}

// vigilance ranks an alarm's states. Arming one that is going off would silence it.
var vigilance = map[string]int{
	"disarmed": 1, "disarming": 1, "armed_custom_bypass": 2, "armed_home": 3, "armed_night": 4,
	"armed_away": 5, "armed_vacation": 5, "arming": 5, home.Unknown: 5, home.Unavailable: 5, "pending": 6, "triggered": 6,
}

func (c command) kindOnAlarm(e *home.Entity) Kind {
	now := home.Unknown
	if state := e.State(); state != nil {
		now = state.Value
	}
	switch {
	case c.state == "triggered":
		return Ordinary
	case !strings.HasPrefix(c.state, "armed"):
		return Disarm
	case vigilance[now] == 0 || vigilance[c.state] < vigilance[now] && vigilance[now] > vigilance["disarmed"]:
		return Lower
	}
	return Secure
}

// outcomes lists the states that the command can leave an entity in, or is nil if there is no telling.
func (c command) outcomes(e *home.Entity) []string {
	byWay := func(opened, closed []string) []string {
		return [...][]string{opens: opened, closes: closed, either: slices.Concat(opened, closed)}[c.way]
	}
	switch e.Domain {
	case "light", "switch", "fan", "input_boolean", "siren", "humidifier", "automation":
		return byWay([]string{"on"}, []string{"off"})
	case "lock":
		return byWay([]string{"unlocked", "unlocking", "open", "opening"}, []string{"locked", "locking"})
	case "cover", "valve":
		if c.way == closes {
			return []string{"closed", "closing"}
		}
	case "alarm_control_panel":
		if vigilance[c.state] != 0 {
			return []string{c.state, "arming"}
		}
	case "select", "input_select":
		if c.state != "" {
			return []string{c.state}
		}
	}
	return nil
}
