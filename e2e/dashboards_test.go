//go:build e2e

package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient/mcptest"
)

const tile = `{"type":"tile","entity":"light.hall_lamp"}`

func panelOf(t *testing.T, path string) string {
	t.Helper()
	return coreCommand(t, object{"type": "lovelace/dashboards/list"}).Get(`#(url_path=="` + path + `").[id,title,icon,require_admin,show_in_sidebar]`).Raw
}

func TestADashboardIsCreatedChangedDeletedAndRestored(t *testing.T) {
	client := editor(t)
	const config = `{"views":[{"title":"Hall","cards":[` + tile + `]}],"kiosk":{"zeta":1.0,"alpha":null}}`
	create := func(path, icon, dashboard string) string {
		return `{"url_path":"` + path + `","title":"Mine","icon":"` + icon + `","dashboard":` + dashboard + `}`
	}
	client.Fails("create_dashboard", create("mine", "", config), fault.InvalidArgument, "hyphen")
	client.Fails("create_dashboard", create("my-board", "no icon", config), fault.InvalidArgument, "Nothing was changed")
	client.Fails("create_dashboard", create("my-board", "", `{"views":[{"cards":[{"entity":"light.hall_lamp"}]}]}`), fault.InvalidArgument, "views/0/cards/0 needs a type")
	client.Fails("create_dashboard", create("my-board", "", `{"cards":[]}`), fault.InvalidArgument, "needs views")
	made := client.Done("create_dashboard", create("my-board", "mdi:home", config))
	client.Fails("create_dashboard", create("my-board", "", config), fault.Conflict, "update_dashboard")
	assert.Equal(t, config, dashboardAt(t, "my-board").Raw)
	assert.Subset(t, mcptest.Texts(client.OK("list_dashboards", `{}`).Get("dashboards.#.url_path")), []string{"lovelace", "my-board", "fixed-board"})
	client.Fails("list_dashboards", `{"cursor":"x"}`, fault.InvalidArgument)
	client.Fails("get_dashboard", `{"url_path":"my-bored"}`, fault.NotFound, "my-board")

	panel := panelOf(t, "my-board")
	changed := client.Done("update_dashboard", `{"url_path":"Mine","title":"Ours","patch":[{"op":"add","path":"views/0/cards/0","value":"type: markdown\ncontent: Hello"}]}`)
	assert.Equal(t, `[{"type":"markdown","content":"Hello"},`+tile+`]`, dashboardAt(t, "my-board").Get("views.0.cards").Raw)
	assert.Contains(t, panelOf(t, "my-board"), "Ours")
	client.Done("undo_change", undoing(changed))

	client.Fails("delete_dashboard", `{"url_path":"my-board"}`, fault.ConfirmationRequired)
	deleted := client.Done("delete_dashboard", `{"url_path":"my-board","confirmed":true}`)
	assert.Empty(t, panelOf(t, "my-board"))
	client.Done("undo_change", undoing(deleted))
	assert.Equal(t, []string{config, panel}, []string{dashboardAt(t, "my-board").Raw, panelOf(t, "my-board")})
	client.Done("undo_change", undoing(made))
	assert.Empty(t, panelOf(t, "my-board"))
}

func TestTheGeneratedDashboardIsTakenOverOnlyOnPurpose(t *testing.T) {
	client := editor(t)
	assert.Contains(t, client.OK("get_dashboard", `{}`).Get("note").Str, "generates")
	const save = `{"url_path":"lovelace","dashboard":{"views":[{"cards":[` + tile + `]}]}`
	client.Fails("update_dashboard", save+`}`, fault.InvalidArgument, "generates")
	saved := client.Done("update_dashboard", save+`,"allow_removal":true}`)
	assert.Equal(t, tile, coreCommand(t, object{"type": "lovelace/config"}).Get("views.0.cards.0").Raw)
	client.Done("undo_change", undoing(saved))
	assert.ErrorContains(t, core.Command(t.Context(), object{"type": "lovelace/config"}, nil), "config_not_found")
}

func TestALargeDashboardIsEditedByPartsAndNeverEmptiedByAccident(t *testing.T) {
	client := editor(t)
	var views []string
	for i := range 12 {
		views = append(views, fmt.Sprintf(`{"title":"View %d","cards":[%s]}`, i, strings.Repeat(tile+",", 79)+tile))
	}
	views[7] = `{"title":"Deep","sections":[{"type":"grid","cards":[{"type":"vertical-stack","cards":[` + tile +
		`,{"type":"conditional","conditions":[],"card":{"type":"tile","entity":"light.oben_flur"}}]}]}]}`
	config := `{"views":[` + strings.Join(views, ",") + `]}`
	coreDashboard(t, "big-board", config)

	read := client.OK("get_dashboard", `{"url_path":"big-board"}`)
	assert.Equal(t, []any{int64(12), "views/0: View 0 (+80)", false}, []any{read.Get("total").Int(), read.Get("outline.0").Str, read.Get("config").Exists()})
	assert.Contains(t, mcptest.Texts(client.OK("get_dashboard", `{"url_path":"big-board","path":"views/7","outline":true}`).Get("outline")),
		"views/7/sections/0/cards/0/cards/1/card: tile light.oben_flur")

	for _, loss := range []string{
		`"dashboard":{"views":[]}`, `"dashboard":{}`, `"dashboard":{"views":[` + views[0] + `]}`, `"patch":[{"path":"views","value":"[]"}]`,
		`"dashboard":{"views":[` + strings.Repeat(`{},`, 11) + `{}]}`, `"patch":[{"path":"views/3/cards","value":[` + tile + `]}]`,
		`"patch":[{"path":"views/7","value":{"title":"New","cards":[{"type":"map"},{"type":"map"}]}}]`,
	} {
		client.Fails("update_dashboard", `{"url_path":"big-board","confirmed":true,`+loss+`}`, fault.InvalidArgument, "allow_removal")
	}
	assert.Equal(t, config, dashboardAt(t, "big-board").Raw)

	path := client.OK("find_references", `{"entity_id":"light.oben_flur"}`).Get(`references.#(url_path=="big-board").paths.0`).Raw
	assert.Equal(t, `"views/7/sections/0/cards/0/cards/1/card/entity"`, path)
	patched := client.Done("update_dashboard", `{"url_path":"big-board","expected_hash":`+read.Get("hash").Raw+`,"patch":[{"path":`+path+`,"value":"light.corner"}]}`)
	assert.Equal(t, strings.Replace(config, "light.oben_flur", "light.corner", 1), dashboardAt(t, "big-board").Raw)
	assert.Less(t, len(patched.Raw), 300)

	client.Done("update_dashboard", `{"url_path":"big-board","patch":[{"op":"remove","path":"views/11"}]}`)
	emptied := client.Done("update_dashboard", `{"url_path":"big-board","dashboard":{"views":[]},"allow_removal":true}`)
	assert.Equal(t, `{"views":[]}`, dashboardAt(t, "big-board").Raw)
	client.Done("undo_change", undoing(emptied))
	assert.Len(t, dashboardAt(t, "big-board").Get("views").Array(), 11)
}

func TestACustomCardIsEditedOnlyOnceListedAndApproved(t *testing.T) {
	client := editor(t)
	const head, original = "data:text/javascript;base64,", "const NAME = 'my-card';\ncustomElements.define(NAME, class extends HTMLElement {});\n"
	id := coreCommand(t, object{"type": "lovelace/resources/create", "res_type": "module", "url": head + base64.StdEncoding.EncodeToString([]byte(original))}).Get("id").Str
	t.Cleanup(func() { coreCommand(t, object{"type": "lovelace/resources/delete", "resource_id": id}) })
	inCore := func() string {
		source, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(coreCommand(t, object{"type": "lovelace/resources"}).Get("0.url").Str, head))
		return string(source)
	}
	key := `"resource_key":"` + id + `"`
	update := func(from, source string) string {
		return fmt.Sprintf(`{%s,"source":%s,"expected_sha256":"%x"}`, key, quoted(source), sha256.Sum256([]byte(from)))
	}
	assert.NotContains(t, client.Listed().Raw, "custom_card")
	client.Fails("discover_custom_card_resources", `{}`, fault.Forbidden, "Rules page")
	client.Fails("read_custom_card_resource", `{`+key+`}`, fault.Forbidden)
	client.Fails("validate_custom_card_resource", `{`+key+`,"source":"1"}`, fault.Forbidden)

	submit(t, "cards", "list", id)
	t.Cleanup(func() { submit(t, "cards", "unlist", id) })
	assert.Contains(t, client.Listed().Raw, "update_custom_card_resource")
	assert.Equal(t, `["my-card"]`, client.OK("discover_custom_card_resources", `{}`).Get("resources.0.elements").Raw)
	assert.Equal(t, original, client.OK("read_custom_card_resource", `{`+key+`}`).Get("source").Str)
	assert.Contains(t, client.OK("validate_custom_card_resource", `{`+key+`,"source":"let a = 1;\nlet = = 2"}`).Get("problem").Str, "line 2")
	client.Fails("update_custom_card_resource", update(original, "// customElements.define('my-card', X)"), fault.InvalidArgument, "no longer defines my-card")

	changed := original + "console.info('grüße');"
	client.Fails("update_custom_card_resource", update(changed, changed), fault.Conflict)
	client.Fails("update_custom_card_resource", update(original, changed), fault.ApprovalRequired, "JavaScript")
	assert.Equal(t, original, inCore())
	saved := approved(t, client, "update_custom_card_resource", update(original, changed), "console.info")
	assert.Equal(t, changed, inCore())

	client.Fails("undo_change", undoing(saved), fault.ApprovalRequired)
	client.Fails("restore_custom_card_resource", `{`+key+`,"backup_id":"`+strings.Repeat("f", 32)+`","expected_sha256":`+saved.Get("sha256").Raw+`}`, fault.NotFound)
	approved(t, client, "restore_custom_card_resource", `{`+key+`,"backup_id":`+saved.Get("backup_id").Raw+`,"expected_sha256":`+saved.Get("sha256").Raw+`}`)
	assert.Equal(t, original, inCore())
}
