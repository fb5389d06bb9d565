//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
)

func TestABackupUsesTheOwnersSettingsAndDeletesNone(t *testing.T) {
	client := connect(t)
	inCore := func() gjson.Result { return coreCommand(t, object{"type": "backup/info"}).Get("backups") }
	configure := func(agents []string, password, copies any) {
		coreCommand(t, object{
			"type": "backup/config/update", "retention": object{"copies": copies}, "create_backup": object{"agent_ids": agents, "password": password, "include_database": false},
		})
	}
	t.Cleanup(func() {
		configure([]string{}, nil, nil)
		for _, id := range inCore().Get("#.backup_id").Array() {
			coreCommand(t, object{"type": "backup/delete", "backup_id": id.Str})
		}
	})
	assert.Contains(t, client.OK("get_backup_status", `{}`).Get("problems.0").Str, "No automatic backup")
	client.Fails("get_backup_status", `{"all":true}`, fault.InvalidArgument)
	client.Fails("create_home_assistant_backup", `{}`, fault.ConfirmationRequired, `"encrypted":false`)
	assert.Empty(t, inCore().Array())

	configure([]string{"backup.local"}, "planted-secret", 1)
	coreCall(t, "backup.create_automatic", "")
	preview := client.Try("create_home_assistant_backup", `{}`)
	made := client.Done("create_home_assistant_backup", `{"confirmed":true}`)
	assert.Len(t, inCore().Array(), 2)
	assert.True(t, inCore().Get(`#(name==`+made.Get("backup.name").Raw+`).agents.backup\.local.protected`).Bool())
	status := client.OK("get_backup_status", `{}`)
	assert.Equal(t, made.Get("backup").Raw, status.Get("latest.0").Raw)
	assert.NotContains(t, preview.Raw+made.Raw+status.Raw+gate.log()+gate.owner.Get(t.Context(), "activity").HTML, "planted-secret")

	configure([]string{}, nil, nil)
	assert.False(t, client.Done("create_home_assistant_backup", `{"confirmed":true}`).Get("backup.encrypted").Bool())
	for range 3 {
		client.Done("create_home_assistant_backup", `{"confirmed":true}`)
	}
	client.Fails("create_home_assistant_backup", `{"confirmed":true}`, fault.Conflict, "deletes none")
	assert.Len(t, inCore().Array(), 6)
}

func TestRepairsAreInWordsAndUpdatesArePending(t *testing.T) {
	client := connect(t)
	ignore := func(ignored bool) {
		coreCommand(t, object{"type": "repairs/ignore_issue", "domain": "homeassistant", "issue_id": "test_integration_not_found", "ignore": ignored})
	}
	ignore(true)
	t.Cleanup(func() { ignore(false) })
	issues := coreCommand(t, object{"type": "repairs/list_issues"}).Get("issues")
	listed := client.OK("list_repairs", `{}`)
	assert.EqualValues(t, len(issues.Array())-1, listed.Get("total").Int())
	assert.Equal(t, "The Acme YAML configuration is being removed", listed.Get("repairs.0.title").Str)
	assert.Equal(t, "critical", listed.Get("repairs.0.severity").Str)
	assert.Equal(t, "Integration acme not found", client.OK("list_repairs", `{"include_ignored":true}`).Get("repairs.#(ignored==true).title").Str)
	client.Fails("list_repairs", `{"cursor":"x"}`, fault.InvalidArgument)

	pending := coreGet(t, "/api/states").Get(`#(entity_id%"update.*")#|#(state=="on")#`)
	updates := client.OK("list_updates", `{}`).Get("updates")
	assert.NotEmpty(t, pending.Array())
	assert.ElementsMatch(t, mcptest.Texts(pending.Get("#.[entity_id,attributes.latest_version]")), mcptest.Texts(updates.Get("#.[entity_id,latest]")))
	client.Fails("list_updates", `{"install":true}`, fault.InvalidArgument)
}

func TestAnIntegrationIsReloadedOnlyOnceApproved(t *testing.T) {
	integrate(t, "local_todo", object{"todo_list_name": "Chores"})
	client := newClient(t)
	loadedAt := func() string { return coreGet(t, "/api/states/todo.chores").Get("last_changed").Str }
	before := loadedAt()
	client.Fails("reload_integration", `{"identifier":"local_tood"}`, fault.NotFound, "local_todo")
	client.Fails("reload_integration", `{"identifier":"switch_as_x"}`, fault.InvalidArgument, "entry_id")
	client.Fails("reload_integration", `{"identifier":"todo.chores"}`, fault.ApprovalRequired, "reload the integration Chores")
	assert.Equal(t, before, loadedAt())
	assert.Equal(t, "loaded", approved(t, client, "reload_integration", `{"identifier":"local_todo"}`).Get("state").Str)
	assert.NotEqual(t, before, loadedAt())
}

func TestATemplateIsRenderedUnlessItCouldReadWhatIsKept(t *testing.T) {
	client := connect(t)
	render := func(template string) string { return `{"template":` + quoted(template) + `}` }
	for _, template := range []string{
		"{{ states('light.hall_lamp') }} at {{ state_attr('climate.nest', 'min_temp') }}",
		"Off: {{ states | selectattr('state', 'eq', 'unavailable') | map(attribute='entity_id') | join(' ') }}",
		"{% for s in states.person %}{{ s.name }} is {{ s.state }}{% endfor %}", "Lights: {{ states.light | list | count }}",
	} {
		inCore, err := core.Render(t.Context(), template, nil)
		assert.NoError(t, err)
		assert.Equal(t, inCore, client.OK("render_template", render(template)).Get("result").Str)
	}
	assert.JSONEq(t, `{"result":[1,{"a":null}]}`, client.OK("render_template", render("{{ [1, {'a': none}] }}")).Raw)
	assert.Contains(t, client.OK("render_template", render("x{{ nothing }}")).Get("warnings.0").Str, "nothing")
	client.Fails("render_template", render("{{ 1 +"), fault.InvalidArgument)
	client.Fails("render_template", render("{{ 1 / 0 }}"), fault.InvalidArgument, "division")
	client.Fails("render_template", render("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"), fault.InvalidArgument, "time")
	for _, template := range []string{
		"{{ states('input_text.safe_code') | reverse }}", "{{ states | map(attribute='state') | list }}", "{{ states.camera.demo_camera | string | reverse }}",
		"{{ state_attr('zone.home', 'latitude') * 2 }}", "{{ distance(0, 0) }}",
	} {
		client.Fails("render_template", render(template), fault.Forbidden)
	}
	addRule(t, "hide", "light.oben_flur")
	client.Fails("render_template", render("{{ 1 }}"), fault.Forbidden, "sees them all")
}
