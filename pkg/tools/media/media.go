// Package media holds the tools for media players, speech and Cast.
package media

import (
	"context"
	"slices"

	"hearthgate/pkg/action"
	"hearthgate/pkg/edit"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/tool"
)

const player = "media_player"

// Family declares the tools.
func Family(editor *edit.Editor) tool.Family {
	players := []string{player}
	return tool.Family{Name: "media", Title: "Media and speech", Tools: []*tool.Tool{
		tool.New(tool.Spec{
			Name: "control_media_player", Title: "Control a media player", Risk: tool.Write, Everyday: true, Needs: players,
			Doc: "Plays, pauses or skips on a speaker or TV, or sets its volume, source or group.",
		}, control),
		tool.New(tool.Spec{
			Name: "play_media", Title: "Play something", Risk: tool.Write, Needs: players,
			Doc: "Plays music, radio or video: an item from browse_media or search_media, or a public https URL.",
		}, play),
		tool.New(tool.Spec{
			Name: "browse_media", Title: "Browse media", Risk: tool.Read, Needs: players,
			Doc: "Lists what a player can play: playlists, favourites and folders.",
		}, browse),
		tool.New(tool.Spec{
			Name: "search_media", Title: "Search media", Risk: tool.Read, Needs: players,
			Doc: "Searches a player's library for a song, artist or show.",
		}, searchMedia),
		tool.New(tool.Spec{
			Name: "speak_text", Title: "Say something", Risk: tool.Write, Needs: []string{"tts"},
			Doc: "Reads a message aloud on a speaker, to announce something.",
		}, speak),
		tool.New(tool.Spec{
			Name: "show_dashboard_on_cast", Title: "Cast a dashboard", Risk: tool.Write, WholeHome: true, Needs: []string{"cast.show_lovelace_view"},
			Doc: "Shows a dashboard's view on a Chromecast or Nest Hub.",
		}, caster{editor}.show),
	}}
}

type controlInput struct {
	tool.Target
	Action  string   `json:"action" enum:"turn_on,turn_off,media_play,media_pause,media_stop,media_next_track,media_previous_track,media_seek,volume_set,volume_up,volume_down,volume_mute,select_source,repeat_set,shuffle_set,join,unjoin"`
	Volume  *float64 `json:"volume_level,omitempty" min:"0" max:"1"`
	Muted   *bool    `json:"is_volume_muted,omitempty"`
	Source  *string  `json:"source,omitempty" max:"255"`
	Seek    *float64 `json:"seek_position,omitempty" min:"0" max:"86400"`
	Repeat  *string  `json:"repeat,omitempty" enum:"off,all,one"`
	Shuffle *bool    `json:"shuffle,omitempty"`
	Members []string `json:"group_members,omitempty" max:"8"`
}

// takes names the one argument of each action that has one.
var takes = map[string]string{
	"volume_set": "volume_level", "volume_mute": "is_volume_muted", "select_source": "source", "media_seek": "seek_position",
	"repeat_set": "repeat", "shuffle_set": "shuffle", "join": "group_members",
}

func control(ctx context.Context, call *tool.Call, in controlInput) (tool.Outcome, error) {
	e, err := call.Home.Resolve(in.EntityID, player)
	if err != nil {
		return tool.Outcome{}, err
	}
	data := action.Data{}
	action.Put(data, "volume_level", in.Volume)
	action.Put(data, "is_volume_muted", in.Muted)
	action.Put(data, "source", in.Source)
	action.Put(data, "seek_position", in.Seek)
	action.Put(data, "repeat", in.Repeat)
	action.Put(data, "shuffle", in.Shuffle)
	var members []string
	for _, ref := range in.Members {
		member, err := call.Home.Resolve(ref, player)
		if err == nil {
			err = tool.Available(member)
		}
		if err != nil {
			return tool.Outcome{}, err
		}
		if member != e && !slices.Contains(members, member.ID) {
			members = append(members, member.ID)
			data["group_members"] = members
		}
	}
	if in.Action == "volume_mute" && in.Muted == nil {
		data["is_volume_muted"] = true
	}
	for key, value := range data {
		switch {
		case key == takes[in.Action]:
		case value == false || value == 0.0 || value == "off": // how some clients spell "unused"
			delete(data, key)
		default:
			return tool.Outcome{}, fault.Invalid("%s takes no %s.", in.Action, key).WithHint("Make one call for each action.")
		}
	}
	if key := takes[in.Action]; key != "" && data[key] == nil {
		return tool.Outcome{}, fault.Invalid("%s needs %s.", in.Action, key)
	}
	return call.Act(ctx, action.On(e, in.Action, data))
}

type playInput struct {
	tool.Target
	ID      string `json:"media_content_id" max:"2000"`
	Type    string `json:"media_content_type" max:"120" jsonschema:"Such as music or playlist."`
	Enqueue string `json:"enqueue,omitempty" enum:"add,next,play,replace"`
}

func play(ctx context.Context, call *tool.Call, in playInput) (tool.Outcome, error) {
	e, err := call.Home.Resolve(in.EntityID, player)
	if err == nil {
		err = checkContent(in.ID, in.Type)
	}
	if err != nil {
		return tool.Outcome{}, err
	}
	a := action.On(e, "play_media", action.Data{"media": map[string]string{"media_content_id": in.ID, "media_content_type": in.Type}})
	if in.Enqueue != "" {
		a.Data["enqueue"], a.Traceless = in.Enqueue, in.Enqueue == "add" || in.Enqueue == "next"
	}
	return call.Act(ctx, a)
}

type speakInput struct {
	Message  string `json:"message" max:"1000"`
	Player   string `json:"media_player_entity_id" max:"255"`
	Voice    string `json:"tts_entity_id,omitempty" max:"255"`
	Language string `json:"language,omitempty" max:"20"`
	Cache    bool   `json:"cache,omitempty" default:"true"`
}

const playsMedia = 512

func speak(ctx context.Context, call *tool.Call, in speakInput) (tool.Outcome, error) {
	speaker, err := call.Home.Resolve(in.Player, player)
	if err == nil {
		err = tool.Available(speaker)
	}
	if err != nil {
		return tool.Outcome{}, err
	}
	if !speaker.State().Supports(playsMedia) {
		return tool.Outcome{}, fault.Invalid("%s cannot play speech.", speaker.ID)
	}
	usual := "tts.google_translate_en_com"
	if call.Home.Entity("tts.home_assistant_cloud") != nil && call.Home.Entity(usual) == nil {
		usual = "tts.home_assistant_cloud"
	}
	voice, err := tool.OptionalTarget{EntityID: in.Voice}.Choose(call.Home, "tts", usual)
	if err != nil {
		return tool.Outcome{}, err
	}
	a := action.On(voice, "speak", action.Data{"media_player_entity_id": speaker.ID, "message": in.Message, "cache": in.Cache})
	if a.ShowsIn = speaker; in.Language != "" {
		a.Data["language"] = in.Language
	}
	return call.Act(ctx, a)
}
