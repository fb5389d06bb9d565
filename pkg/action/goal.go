package action

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"hearthgate/pkg/home"
)

// Progress is how far an entity has come since an action was sent.
type Progress int

// The stages, least first.
const (
	Unseen Progress = iota
	Moving          // on its way, for something that takes longer than a call should wait
	Reached
)

// Goal is what one entity should look like after an action.
type Goal struct {
	Entity *home.Entity
	action Action
	before *home.State
	// members holds a group to its word: it reads "on" as soon as one of them is.
	members []Goal
	// Missed lists the members of a group or a scene that are unavailable, which Core skips unsaid.
	Missed []string
}

// Goals notes each entity's state. Call it before the action is sent.
func (a Action) Goals(v *home.View) []Goal {
	if a.ShowsIn != nil {
		return []Goal{{Entity: a.ShowsIn, action: Action{Domain: a.Domain, Service: a.Service}, before: a.ShowsIn.State()}}
	}
	goals := make([]Goal, len(a.Entities))
	for i, e := range a.Entities {
		goals[i] = Goal{Entity: e, action: a, before: e.State()}
		goals[i].addMembers(v)
	}
	return goals
}

func (g *Goal) addMembers(v *home.View) {
	// Members may differ in what data they can take, so only the service is held against them.
	service := g.action.Service
	if g.dimsToOff() {
		service = "turn_off"
	}
	plain := slices.Contains([]string{"turn_on", "turn_off", "lock", "unlock", "open_cover", "close_cover"}, service)
	for _, member := range v.AllMembers(g.Entity) {
		switch state := member.State(); {
		case state == nil || state.Value == home.Unavailable:
			g.Missed = append(g.Missed, member.ID)
		case plain && member.Domain == g.Entity.Domain:
			g.members = append(g.members, Goal{Entity: member, action: On(member, service, nil), before: state})
		}
	}
}

// Observable is false if the action leaves no trace to wait for.
func (g Goal) Observable() bool {
	return !g.action.Traceless && g.action.Name() != "vacuum.locate"
}

// Attributes lists the attributes that the action's data should show up in.
func (g Goal) Attributes() []string {
	var keys []string
	for name := range g.action.Data {
		if key := fields[g.action.Domain][name].shownIn; key != "" && key != ownState {
			keys = append(keys, key)
		}
	}
	return keys
}

// Progress compares the entity's state now with the goal.
func (g Goal) Progress() Progress {
	least := g.ownProgress()
	for _, member := range g.members {
		least = min(least, member.ownProgress())
	}
	return least
}

func (g Goal) ownProgress() Progress {
	now := g.Entity.State()
	switch {
	case now.Value == home.Unavailable:
		return Unseen
	case g.reached(now):
		return Reached
	case (g.Entity.Domain == "cover" || g.Entity.Domain == "valve") && g.coverMoves(now), g.Entity.Domain == "alarm_control_panel" && now.Value == "arming" && now != g.before:
		return Moving
	}
	return Unseen
}

func (g Goal) coverMoves(now *home.State) bool {
	differs := func(key string) bool { return now.JSON(key) != g.before.JSON(key) }
	set := now != g.before && (now.Value == "opening" || now.Value == "closing")
	stopping := g.action.Service == "stop_cover" || g.action.Service == "stop_valve"
	return !stopping && (set || differs("current_position") || differs("current_tilt_position"))
}

func (g Goal) reached(now *home.State) bool {
	if g.dimsToOff() {
		return now.Value == "off"
	}
	verdict, decided := g.serviceReached(now)
	if decided && !verdict {
		return false
	}
	if g.action.Service == "toggle" || decided && g.Entity.Domain == "vacuum" {
		return verdict // a toggle's data counts only on the way up, and a vacuum does not show its rooms
	}
	for name, value := range g.action.Data {
		if f := fields[g.action.Domain][name]; !f.passive {
			if !g.shows(now, f, value) {
				return false
			}
			decided = true
		}
	}
	return decided || now != g.before
}

func (g Goal) dimsToOff() bool {
	data := g.action.Data
	return g.action.Service != "toggle" && (data["brightness"] == 0.0 || data["brightness_pct"] == 0.0 || data["percentage"] == 0.0)
}

// endStates lists the states that each service leads to.
var endStates = map[string][]string{
	"lock.lock":                          {"locked"},
	"lock.unlock":                        {"unlocked"},
	"lock.open":                          {"open", "unlocked"},
	"cover.close_cover":                  {"closed"},
	"cover.stop_cover":                   {"open", "closed"},
	"valve.close_valve":                  {"closed"},
	"valve.stop_valve":                   {"open", "closed"},
	"vacuum.clean_area":                  {"cleaning"},
	"dreame_vacuum.vacuum_clean_segment": {"cleaning"},
	"xiaomi_miio.vacuum_clean_segment":   {"cleaning"},
	"sharkiq.clean_room":                 {"cleaning"},
	"media_player.turn_off":              {"off", "standby"},
	"media_player.media_play":            {"playing"},
	"media_player.media_pause":           {"paused"},
	"media_player.media_stop":            {"idle", "off", "on", "standby"},
	"vacuum.start":                       {"cleaning"},
	"vacuum.clean_spot":                  {"cleaning"},
	"vacuum.pause":                       {"paused"},
	"vacuum.stop":                        {"idle", "docked", "paused"},
	"vacuum.return_to_base":              {"returning", "docked"},
	"lawn_mower.start_mowing":            {"mowing"},
	"lawn_mower.pause":                   {"paused"},
	"lawn_mower.dock":                    {"returning", "docked"},
	"timer.start":                        {"active"},
	"timer.pause":                        {"paused"},
	"timer.cancel":                       {"idle"},
	"timer.finish":                       {"idle"},
}

// serviceReached judges the state by the service alone, if that decides anything.
func (g Goal) serviceReached(now *home.State) (reached, decided bool) {
	if states, listed := endStates[g.action.Name()]; listed {
		return slices.Contains(states, now.Value), true
	}
	if mode, arms := strings.CutPrefix(g.action.Name(), "alarm_control_panel.alarm_arm_"); arms {
		return now.Value == "armed_"+mode, true
	}
	if g.action.Domain == "scene" {
		return false, false // its state is when it was last used
	}
	if g.action.Name() == "nest.set_fan_timer" {
		return now.Text("fan_mode") == "on", true
	}
	tilt, _ := now.Number("current_tilt_position")
	switch g.action.Service {
	case "turn_on":
		return !slices.Contains([]string{"off", "standby", home.Unknown}, now.Value), true
	case "turn_off":
		return now.Value == "off", true
	case "toggle":
		return now.Value != g.before.Value, true
	case "open_cover", "open_valve":
		position, positioned := now.Number("current_position")
		return now.Value == "open" && (!positioned || position == 100), true
	case "open_cover_tilt":
		open, stated := now.Number("open_tilt_position")
		return stated && tilt == open || !stated && tilt == 100, now.JSON("current_tilt_position") != ""
	case "close_cover_tilt":
		return tilt == 0 || slices.Contains(now.Texts("closed_tilt_positions"), text(tilt)), now.JSON("current_tilt_position") != ""
	case "reset":
		return now.Value == cmp.Or(now.Text("initial"), "0"), true
	case "stop_cover_tilt":
		return true, true
	}
	return false, false
}

// shows reports whether the state has taken one value of the data.
func (g Goal) shows(now *home.State, f field, value any) bool {
	if f.shownIn == "" {
		return now != g.before
	}
	read := func(s *home.State) string {
		if f.shownIn == ownState {
			return s.Value
		}
		return s.Text(f.shownIn)
	}
	shown, moved := read(now), read(now) != read(g.before)

	switch wanted := value.(type) {
	case float64:
		if f.scale != nil {
			wanted = f.scale(wanted)
		}
		number, err := strconv.ParseFloat(shown, 64)
		if err != nil {
			// A light with no white channel shows a colour temperature as a colour.
			return f.shownIn == "color_temp_kelvin" && now.JSON("rgb_color") != g.before.JSON("rgb_color")
		}
		// Being near counts only after a move: it may have been near all along.
		return math.Abs(number-wanted) < 1e-6 || moved && math.Abs(number-wanted) <= f.slack
	case string:
		// Core rewrites dates and times in its own form.
		return shown == wanted || shown == wanted+":00" || moved && len(f.limits) == 0
	case []float64:
		// Colours pass through the device's colour space, and come back close but not equal.
		return moved || sameTint(wanted, now.Texts(f.shownIn))
	default:
		return shown == text(wanted)
	}
}

// sameTint compares two colours apart from their brightness, which Core keeps separately.
func sameTint(wanted []float64, shown []string) bool {
	if len(shown) != len(wanted) {
		return false
	}
	got := make([]float64, len(shown))
	for i := range shown {
		got[i], _ = strconv.ParseFloat(shown[i], 64)
	}
	if len(wanted) == 2 { // hue and saturation, or x and y
		return slices.Equal(got, wanted)
	}
	for i := range got {
		if math.Abs(got[i]/max(slices.Max(got), 1)-wanted[i]/max(slices.Max(wanted), 1)) > 0.02 {
			return false
		}
	}
	return true
}
