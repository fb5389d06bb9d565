package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"hearthgate/e2e/realhome"
)

// bench is one home, and what runs against it.
type bench struct {
	core        *realhome.Home
	dir, binary string
}

// question is a tool call, and a pattern that a right answer matches.
type question struct{ tool, arguments, right string }

// server is one contender. One that is part of Core has no command.
type server struct {
	name, url, token        string
	command                 func() *exec.Cmd
	state, search, overview question
	// light has TO for on or off.
	light question
	// fullToken, if set, lists more tools than the default.
	fullToken string
}

const (
	lamp   = "light.lamp_7"
	target = `{"entity_id":"` + lamp + `"}`
	query  = `{"query":"aquarium lamp"}`
)

// servers has Hearthgate first.
func (b bench) servers(ctx context.Context) ([]server, error) {
	var states []struct{}
	if err := b.core.Get(ctx, "/api/states", &states); err != nil {
		return nil, err
	}
	ours, err := b.hearthgate(ctx, len(states))
	if err != nil {
		return nil, err
	}
	return []server{ours, {
		name: "ha-mcp", url: "http://127.0.0.1:8086/mcp",
		command: func() *exec.Cmd {
			command := exec.CommandContext(ctx, *peerProgram)
			command.Dir, command.Env = b.dir, []string{
				"HOME=" + b.dir, "HOMEASSISTANT_URL=" + b.core.URL, "HOMEASSISTANT_TOKEN=" + b.core.Token,
				"MCP_HOST=127.0.0.1", "MCP_PORT=8086", "MCP_SECRET_PATH=/mcp", "HA_MCP_DISABLE_UPDATE_CHECK=1",
			}
			return command
		},
		state:    question{"ha_get_state", target, lamp + `","state":"on"`},
		search:   question{"ha_search", query, lamp + `"`},
		overview: question{"ha_get_overview", `{}`, fmt.Sprintf(`"total_entities":%d,`, len(states))},
		light:    question{"ha_call_service", `{"domain":"light","service":"turn_TO","entity_id":"` + lamp + `"}`, `"verified_state":"TO"`},
	}, {
		name: "Core's own", url: b.core.URL + "/api/mcp", token: b.core.Token,
		state:    question{"homeassistant__GetLiveContext", `{"name":"Aquarium Lamp"}`, `Aquarium Lamp.*state: 'on'`},
		search:   question{"search__search", query, lamp + `"`},
		overview: question{"homeassistant__GetLiveContext", `{}`, `Aquarium Plug`},
		light:    question{"homeassistant__call_action", `{"action":"light.turn_TO","target":` + target + `}`, `^\{`},
	}}, b.core.Flow(ctx, "mcp_server", realhome.Object{})
}

// hearthgate has its defaults, but for a rate limit that the benchmark does not reach.
func (b bench) hearthgate(ctx context.Context, entities int) (server, error) {
	data := filepath.Join(b.dir, "data")
	tokenFile, err := b.core.WriteToken(b.dir)
	var tokens []string
	for _, listing := range []string{"compact", "full"} {
		var token []byte
		if err == nil {
			token, err = exec.CommandContext(ctx, b.binary, "token", "create", "--data", data, "--name", listing, "--tools", listing).Output()
		}
		tokens = append(tokens, strings.TrimSpace(string(token)))
	}
	return server{
		name: "Hearthgate", url: "http://127.0.0.1:9584/mcp", token: tokens[0], fullToken: tokens[1],
		command: func() *exec.Cmd {
			return exec.CommandContext(ctx, b.binary, "serve", "--ha-url", b.core.URL, "--ha-token-file", tokenFile, "--data", data, "--rate-limit", "1000000")
		},
		state:    question{"get_state", target, `^\{"entity_id":"` + lamp + `".*"state":"on"`},
		search:   question{"search_entities", query, `^\{"entities":\[\{"entity_id":"` + lamp + `"`},
		overview: question{"get_home_overview", `{}`, fmt.Sprintf(`^\{"name".*"entities":%d,`, entities)},
		light:    question{"turn_TO", target, `"completed".*"state":"TO"`},
	}, err
}
