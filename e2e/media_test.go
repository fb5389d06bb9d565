//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/fault"
)

func TestControlMediaPlayer(t *testing.T) {
	client := connect(t)
	for _, c := range [][4]string{
		{"walkman", `"turn_off"`, "state", "off"}, {"walkman", `"turn_on"`, "state", "playing"},
		{"walkman", `"media_pause","volume_level":0,"shuffle":false`, "state", "paused"}, {"walkman", `"media_play"`, "state", "playing"},
		{"walkman", `"volume_set","volume_level":0.4`, "attributes.volume_level", "0.4"}, {"walkman", `"volume_up"`, "attributes.volume_level", "0.5"},
		{"walkman", `"volume_down"`, "attributes.volume_level", "0.4"}, {"walkman", `"volume_mute"`, "attributes.is_volume_muted", "true"},
		{"walkman", `"media_next_track"`, "attributes.media_track", "2"}, {"walkman", `"media_previous_track"`, "attributes.media_track", "1"},
		{"walkman", `"repeat_set","repeat":"one"`, "attributes.repeat", "one"}, {"walkman", `"shuffle_set","shuffle":true`, "attributes.shuffle", "true"},
		{"walkman", `"join","group_members":["media_player.kitchen"]`, "attributes.group_members", `["media_player.walkman","media_player.kitchen"]`},
		{"walkman", `"unjoin"`, "attributes.group_members", `[]`},
		{"lounge_room", `"turn_on"`, "state", "playing"}, {"lounge_room", `"select_source","source":"YouTube"`, "attributes.source", "youtube"},
		{"living_room", `"media_stop"`, "state", "off"},
	} {
		client.Done("control_media_player", `{"entity_id":"media_player.`+c[0]+`","action":`+c[1]+`}`)
		assert.Equal(t, c[3], coreGet(t, "/api/states/media_player."+c[0]).Get(c[2]).String(), c[1])
	}
	client.Fails("control_media_player", `{"entity_id":"media_player.walkman","action":"media_seek","seek_position":3}`, fault.InvalidArgument, "does not support")
	client.Fails("control_media_player", `{"entity_id":"media_player.walkman","action":"volume_set"}`, fault.InvalidArgument, "volume_level")
	client.Fails("control_media_player", `{"entity_id":"media_player.walkman","action":"media_play","volume_level":0.2}`, fault.InvalidArgument, "takes no")
	client.Fails("control_media_player", `{"entity_id":"media_player.walkman","action":"join","group_members":["media_player.kitchn"]}`, fault.NotFound)
}

func TestMediaIsBrowsedSearchedAndPlayed(t *testing.T) {
	writeFile(t, "media/carol.mp3", "")
	client := connect(t)
	root := client.OK("browse_media", `{"entity_id":"media_player.browse"}`)
	assert.NotContains(t, root.Get("items").Raw, "camera")
	folder := client.OK("browse_media", `{"entity_id":"media_player.browse","media_content_id":"media-source://media_source","media_content_type":"app"}`)
	assert.Equal(t, `["carol.mp3","audio/mpeg","media-source://media_source/local/carol.mp3","play"]`, folder.Get("items.0").Raw)
	client.Fails("browse_media", `{"entity_id":"media_player.browse","media_content_id":"media-source://camera"}`, fault.Forbidden)

	inCore := coreCommand(t, object{"type": "media_player/search_media", "entity_id": "media_player.search", "search_query": "carol"}).Get("result.#.title")
	assert.NotEmpty(t, inCore.Array())
	assert.Equal(t, inCore.Raw, client.OK("search_media", `{"entity_id":"media_player.search","search_query":"carol"}`).Get("items.#.0").Raw)
	assert.Equal(t, "false", client.OK("search_media", `{"entity_id":"media_player.walkman","search_query":"carol"}`).Get("supported").Raw)
	client.Fails("search_media", `{"entity_id":"light.hall_lamp","search_query":"carol"}`, fault.InvalidArgument)

	play := func(id string) string {
		return `{"entity_id":"Screen","media_content_type":"music","media_content_id":"` + id + `"}`
	}
	client.Done("play_media", play(folder.Get("items.0.2").Str))
	client.Fails("play_media", play("media-source://camera/camera.demo_camera"), fault.Forbidden, "camera")
	assert.Equal(t, folder.Get("items.0.2").Str, attributeOf(t, "media_player.screen", "media_content_id").Str)

	client.Done("speak_text", `{"message":"Dinner is ready","media_player_entity_id":"Screen"}`)
	assert.Regexp(t, `^media-source://tts/tts.demo_tts\?message=Dinner.is.ready`, attributeOf(t, "media_player.screen", "media_content_id").Str)
	client.Fails("speak_text", `{"message":"x","media_player_entity_id":"media_player.walkman"}`, fault.InvalidArgument, "cannot play")
}

func TestADashboardIsCastOnlyIfItCanBeShown(t *testing.T) {
	client := connect(t)
	coreDashboard(t, "cast-board", `{"views":[{"title":"First"},{"title":"Doors","path":"doors"}]}`)
	cast := func(player, view string) string {
		return `{"entity_id":"` + player + `","dashboard_path":"cast-board","view_path":"` + view + `"}`
	}
	client.Fails("show_dashboard_on_cast", cast("Screen", "doors"), fault.Unavailable, "https")
	coreCommand(t, object{"type": "config/core/update", "external_url": "https://home.example.com"})
	t.Cleanup(func() { coreCommand(t, object{"type": "config/core/update", "external_url": nil}) })
	client.Fails("show_dashboard_on_cast", cast("Screen", "dors"), fault.NotFound, "doors")
	client.Fails("show_dashboard_on_cast", cast("media_player.walkman", "doors"), fault.InvalidArgument, "Cast")
	client.Done("show_dashboard_on_cast", cast("Screen", "Doors"))
	assert.JSONEq(t, `{"dashboard_path":"cast-board","view_path":"doors"}`, attributeOf(t, "media_player.screen", "last_call").Raw)
}
