package control

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"hearthgate/pkg/action"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/tool"
)

type remoteInput struct {
	tool.Target
	Action   string   `json:"action" enum:"turn_on,turn_off,send_command"`
	Activity string   `json:"activity,omitempty" max:"120" jsonschema:"For turn_on."`
	Commands []string `json:"command,omitempty" max:"20" jsonschema:"Names of keys, in order."`
	Device   string   `json:"device,omitempty" max:"120"`
	Repeats  int      `json:"num_repeats,omitempty" min:"1" max:"20"`
}

var (
	keyName  = regexp.MustCompile(`^[\pL\pN][\pL\pN _+/.-]*$`)
	rawCode  = regexp.MustCompile(`(?i)^(?:0x)?[0-9a-f ]{6,}$`)
	notInKey = regexp.MustCompile(`[^\pL\pN]`)
	// mediaKey is what any television's remote has.
	mediaKey = regexp.MustCompile(`^(?:key)?(?:power|on|off|toggle|mute|play|pause|menu|home|back|ok|select|enter|exit|info|guide|left|right|next|previous|` +
		`source|input|hdmi|forward|rewind|\d|(?:vol|volume|ch|channel|dpad)(?:up|down|plus|minus)?)+$`)
	// An awning's or a gate's remote has these too.
	sharedKey = regexp.MustCompile(`^(?:key)?(?:up|down|stop)$`)
	screen    = regexp.MustCompile(`\b(?:tv|television|projector|receiver|soundbar|fernseher|beamer)\b`)

	aboutEntrance = regexp.MustCompile(`garage|gate|door|lock|alarm|shutter|barrier|driveway|tor\b|tür|porte|portail|puerta|cancello|poort`)
	// lookalike is the words that only happen to hold one of those.
	lookalike = regexp.MustCompile(`outdoor|indoor|navigat\w*|clock\w*|projector|monitor|ventilator|radiator|selector|evaporator`)
)

// learns is the feature of a remote that sends whatever radio or infrared signals it was taught.
const learns = 1

func controlRemote(ctx context.Context, call *tool.Call, in remoteInput) (tool.Outcome, error) {
	e, err := call.Home.Resolve(in.EntityID, "remote")
	switch {
	case err != nil:
		return tool.Outcome{}, err
	case (len(in.Commands) > 0) != (in.Action == "send_command"), in.Device != "" && len(in.Commands) == 0, in.Activity != "" && in.Action != "turn_on":
		return tool.Outcome{}, fault.Invalid("send_command needs command, and alone takes it and device. Only turn_on takes activity.")
	}
	a := action.On(e, in.Action, action.Data{})
	for key, value := range map[string]string{"activity": in.Activity, "device": in.Device} {
		if value != "" {
			a.Data[key] = value
		}
	}
	for _, command := range in.Commands {
		if utf8.RuneCountInString(command) > 40 || !keyName.MatchString(command) || rawCode.MatchString(command) {
			return tool.Outcome{}, fault.New(fault.Forbidden, "%s is no key's name, and raw codes are not offered.", fault.Quote(command))
		}
		a.Data["command"], a.Traceless = in.Commands, true
	}
	if in.Repeats > 1 && len(in.Commands) > 0 {
		a.Data["num_repeats"] = in.Repeats
	}
	// What a signal does is the receiver's secret, and some receivers are garage doors.
	words := strings.TrimSpace(in.Device + " " + strings.Join(in.Commands, ", ") + in.Activity)
	plain := func(text string) string { return notInKey.ReplaceAllString(strings.ToLower(text), " ") }
	isUnusual := func(command string) bool {
		key := strings.ReplaceAll(plain(command), " ", "")
		return !mediaKey.MatchString(key) && (!sharedKey.MatchString(key) || !screen.MatchString(plain(in.Device)))
	}
	if aboutEntrance.MatchString(lookalike.ReplaceAllString(plain(words), " ")) || e.State().Supports(learns) && slices.ContainsFunc(in.Commands, isUnusual) {
		call.Demand(guard.Transmits(e, words))
	}
	return call.Act(ctx, a)
}
