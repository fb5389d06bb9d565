//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/guard"
	"hearthgate/pkg/haconfig"
	"hearthgate/pkg/hass"
	"hearthgate/pkg/home"
	"hearthgate/pkg/store"
)

// No tool saves a config, so these go to the guard itself, in front of real Core.

// judgeOfSaves returns what a save would be answered with: a code, or "", and what the client would be told.
func judgeOfSaves(t *testing.T) (*haconfig.Library, func(kind string, config *haconfig.Node) (fault.Code, string)) {
	t.Helper()
	endpoint, err := hass.ParseEndpoint(core.URL)
	require.NoError(t, err)
	client := hass.NewClient(hass.Options{Endpoint: endpoint, Token: core.Token})
	mirror := home.NewMirror(client, slog.New(slog.DiscardHandler))
	ctx, stop := context.WithCancel(lasting(t))
	var running sync.WaitGroup
	running.Go(func() { mirror.Run(ctx) })
	t.Cleanup(func() { stop(); running.Wait() })
	db, err := store.Open(ctx, t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	book, err := guard.OpenRulebook(ctx, db, func(*guard.Rules) {})
	require.NoError(t, err)
	g := &guard.Guard{Rulebook: book, Configs: haconfig.NewLibrary(client)}

	return g.Configs, func(kind string, config *haconfig.Node) (fault.Code, string) {
		view, err := mirror.View(ctx)
		require.NoError(t, err)
		access, err := g.Access(view, &grant.Grant{})
		require.NoError(t, err)
		switch verdict, err := access.JudgeSave(ctx, kind, nil, config); {
		case err != nil:
			return fault.From(err).Code, err.Error()
		case len(verdict.Concerns) > 0:
			return fault.ApprovalRequired, guard.Tell(verdict.Concerns)
		}
		return "", ""
	}
}

func tree(t *testing.T, text string) *haconfig.Node {
	t.Helper()
	n, err := haconfig.Parse([]byte(text))
	require.NoError(t, err)
	return n
}

func TestSavingAConfigThatUnlocksOrDisarmsIsCaught(t *testing.T) {
	_, judge := judgeOfSaves(t)
	t.Cleanup(func() { coreCall(t, "alarm_control_panel.alarm_disarm", alarm) })
	const onVisitor = `"triggers":{"trigger":"state","entity_id":"input_boolean.visitor","to":"on"}`
	for name, c := range map[string]struct {
		kind, config, moves string
		want                fault.Code
	}{
		"automation": {"automation", `{` + onVisitor + `,"actions":{"action":"lock.unlock","target":{"area_id":"hall"}}}`, door, fault.ApprovalRequired},
		"disarming":  {"automation", `{` + onVisitor + `,"actions":{"scene":"scene.stand_down"}}`, alarm, fault.Forbidden},
		"blueprint": {"automation", `{"use_blueprint":{"path":"test/timed_light.yaml","input":{"sensor":"input_boolean.visitor","lights":{"area_id":"attic"},
			"also":[{"action":"cover.toggle","target":{"entity_id":"cover.carport"}}]}}}`, garage, fault.ApprovalRequired},
		"script": {"script", `{"sequence":{"action":"switch.turn_on","target":{"entity_id":"switch.relay_group"}}}`, "lock.gate_relay", fault.ApprovalRequired},
		"scene":  {"scene", `{"name":"Saved","entities":{"group.doors":"unlocked"}}`, door, fault.ApprovalRequired},
	} {
		t.Run(name, func(t *testing.T) {
			path, entity := "/api/config/"+c.kind+"/config/saved", ""
			secure := showItMoves(t, c.moves, func() {
				require.NoError(t, core.Post(t.Context(), path, json.RawMessage(c.config), nil))
				eventually(t, "Core has loaded it", func() bool {
					entity = coreCommand(t, object{"type": "config/entity_registry/list"}).Get(`#(unique_id=="saved").entity_id`).Str
					return coreGet(t, "/api/states").Get(`#(entity_id=="` + entity + `")`).Exists()
				})
				if c.kind != "automation" {
					coreCall(t, c.kind+".turn_on", entity)
					return
				}
				coreCall(t, "input_boolean.turn_on", "input_boolean.visitor")
				eventually(t, "it has run", func() bool { return attributeOf(t, entity, "last_triggered").Str != "" })
				coreCall(t, "input_boolean.turn_off", "input_boolean.visitor")
			})
			require.NoError(t, core.Delete(t.Context(), path))

			code, told := judge(c.kind, tree(t, c.config))
			assert.Equal(t, c.want, code, told)
			assert.Contains(t, told, c.moves)
			assert.Equal(t, secure, position(t, c.moves))
		})
	}
}

func TestADashboardsTapsAreCaught(t *testing.T) {
	library, judge := judgeOfSaves(t)
	t.Cleanup(func() { coreCall(t, "alarm_control_panel.alarm_disarm", alarm) })
	// No browser taps here. The call is the one that the frontend documents for that tap.
	for tap, call := range map[string][2]string{
		`"entity":"lock.side_door","hold_action":{"action":"toggle"}`:                                                         {"lock.unlock", door},
		`"tap_action":{"action":"perform-action","perform_action":"cover.open_cover","target":{"entity_id":"cover.carport"}}`: {"cover.open_cover", garage},
	} {
		config := `{"views":[{"sections":[{"cards":[{"type":"conditional","card":{"type":"tile","name":"Lamp",` + tap + `}}]}]}]}`
		coreCommand(t, object{"type": "lovelace/config/save", "url_path": nil, "config": json.RawMessage(config)})
		secure := showItMoves(t, call[1], func() { coreCall(t, call[0], call[1]) })
		judge("dashboard", tree(t, `{}`)) // which waits for the connection
		stored, err := library.Dashboard(t.Context(), "")
		require.NoError(t, err)
		assert.Equal(t, config, string(stored.JSON()))

		code, told := judge("dashboard", stored)
		assert.Equal(t, fault.ApprovalRequired, code)
		assert.Contains(t, told, call[1])
		assert.Equal(t, secure, position(t, call[1]))
	}
}

// Each pair of parts is put together in each way, and Core renders it with x true and with x false.
func TestNoTemplateRendersWhatItsBoundsLeaveOut(t *testing.T) {
	parts := []string{`'lock.'`, `"un" ~ 'lock'`, `v`, `v | upper`, `('a' if x)`, `'a' if x else v`, `iif(x, v, 'b')`, `n`, `x and 'c'`, `'}}' + v`, `['a'] | first`,
		`w | default('z')`, `v | d('z') | lower`, `x | iif('p', v)`, `m.k`}
	shapes := []string{
		`{{ A ~ B }}`, `{{ A }} {{- B }}`, `{{ (A) if not x else B }}`, `{%- if x -%} {{ A }} {%- else %}.{{ B }}{% endif %}`, `{% set v = A %}{{ B }}`, `{# {{ A }} #} {{ B }}`,
	}
	scope := haconfig.NewScope(nil, haconfig.Value{Node: tree(t, `{"v":"light.a","n":7,"m":{"k":"K"}}`)}).Called()
	for _, shape := range shapes {
		for _, a := range parts {
			for _, b := range parts {
				template := strings.NewReplacer("A", a, "B", b).Replace(shape)
				bounds := haconfig.Value{Node: haconfig.NewText(template), Scope: scope}.Texts()
				for _, x := range []bool{true, false} {
					rendered, err := core.Render(t.Context(), template, object{"x": x, "v": "light.a", "n": 7, "m": object{"k": "K"}})
					if err != nil && strings.Contains(err.Error(), "400") {
						continue // Core would stop the script there
					}
					require.NoError(t, err)
					assert.True(t, slices.ContainsFunc(bounds, func(bound string) bool {
						return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(bound), haconfig.Wild, ".*") + "$").MatchString(rendered)
					}), "%s gave %q, outside %q", template, rendered, bounds)
				}
			}
		}
	}
}
