package settings_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/grant"
	"hearthgate/pkg/mcpclient"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/pkg/settings/pagetest"
	"hearthgate/pkg/simhome"
)

const unlock = `{"entity_id":"lock.front_door","action":"unlock","confirmed":true}`

func TestNothingIsShownApprovedOrLoosenedWithoutTheSecondProof(t *testing.T) {
	rig, _ := start(t)
	id := rig.Try("control_lock", unlock).Get("error.approval_id").Str
	stranger := pagetest.New(rig.PagesURL + "/")
	for _, page := range []string{"clients", "client", "approvals", "activity", "rules"} {
		assert.Contains(t, stranger.Get(t.Context(), page).Text(), "Confirm that it is you", page)
	}
	for _, page := range []string{"client", "revoke", "revoke_all", "approvals", "phones", "test_phones", "rules", "trust", "passphrase", "code", "check", "secret_url"} {
		assert.Equal(t, http.StatusForbidden, stranger.Post(t.Context(), page, "id", id, "answer", "approve").Status, page)
	}
	assert.Equal(t, 1, rig.Server.Desk.Waiting())
}

func TestARequestIsApprovedOnThePageOnce(t *testing.T) {
	rig, browser := signedIn(t)
	before := browser.Get(t.Context(), "status?page=approvals").HTML
	poll := `{"approval_id":"` + rig.Try("control_lock", unlock).Get("error.approval_id").Str + `"}`
	assert.NotEqual(t, before, browser.Get(t.Context(), "status?page=approvals").HTML)
	page := browser.Get(t.Context(), "")
	assert.Contains(t, page.Text(), "test wants to:")
	assert.Contains(t, page.Text(), "unlock Front Door (lock.front_door)")

	id := page.Find(`name="id" value="(\w+)"`)
	assert.Equal(t, http.StatusOK, browser.Post(t.Context(), "approvals", "id", id, "answer", "approve").Status)
	assert.Equal(t, "completed", rig.OK("get_approval", poll).Get("result.status").Str)
	assert.Equal(t, http.StatusConflict, browser.Post(t.Context(), "approvals", "id", id, "answer", "approve").Status)
	assert.Len(t, rig.Home.Calls(), 1)
	for _, outcome := range []string{"Held for approval", "Approved", "Done"} {
		assert.Contains(t, browser.Get(t.Context(), "activity").Text(), outcome)
	}
	assert.NotContains(t, browser.Get(t.Context(), "activity?kind=write").Text(), "Held for approval")
	assert.Equal(t, "21", browser.Post(t.Context(), "phones", "wait", "21").Find(`value="(\w+)" aria-invalid`))
}

func TestAClientsRightsChangeFromItsNextCall(t *testing.T) {
	rig, browser := signedIn(t)
	client, id := rig.Limited(grant.Limits{Waived: []string{"gone"}})
	save := func(fields ...string) pagetest.Page {
		return browser.Post(t.Context(), "client", append([]string{"id", id, "name", "Tablet", "rights", "write", "sees", "some", "family", "control"}, fields...)...)
	}
	for phrase, fields := range map[string][]string{
		"Choose at least one area": {}, "and also parts of it": {"sees", "all", "area", "hall"}, "Did you mean: light.hall": {"entities", "hall ligt"},
		"whole number": {"area", "hall", "rate_limit", "-1"}, "one line of at most": {"area", "hall", "name", " "},
	} {
		page := save(fields...)
		assert.Equal(t, http.StatusUnprocessableEntity, page.Status)
		assert.Contains(t, page.Text(), phrase)
	}
	assert.Equal(t, "hall ligt", save("entities", "hall ligt").Find(`aria-invalid="true">([^<]+)</textarea>`))
	client.OK("get_state", `{"entity_id":"light.office"}`)

	assert.Contains(t, save("area", "hall", "entities", " Coffee Maker \r\n\r\n", "waived", "gone\r\nFront Door", "rate_limit", "90").Text(), "limited")
	client.Done("control_lock", unlock)
	client.Fails("turn_on", `{"entity_id":"light.office"}`, fault.NotFound)
	g, err := rig.Server.Tokens.Grant(t.Context(), id)
	require.NoError(t, err)
	assert.Equal(t, grant.Limits{
		NoEditing: true, Families: []string{"control"}, Areas: []string{"hall"}, Entities: []string{"id-switch.coffee_maker"}, Waived: []string{"gone", "id-lock.front_door"}, RateLimit: new(90),
	}, g.Limits)
	assert.Equal(t, "gone\nlock.front_door\n", browser.Get(t.Context(), "client?id="+id).Find(`name="waived"[^>]*>([^<]+)`))
	rig.Fails("control_lock", unlock, fault.ApprovalRequired)

	assert.Equal(t, http.StatusUnprocessableEntity, browser.Post(t.Context(), "revoke_all").Status)
	assert.Contains(t, browser.Post(t.Context(), "revoke_all", "sure", "on").Text(), "No client is connected")
	_, err = mcpclient.Connect(t.Context(), rig.URL, rig.Token)
	require.ErrorContains(t, err, "revoked")
	assert.Equal(t, http.StatusNotFound, save("area", "hall").Status)
}

func TestRulesHoldFromTheNextCall(t *testing.T) {
	rig, browser := signedIn(t)
	rule := func(op, name string, more ...string) pagetest.Page {
		return browser.Post(t.Context(), "rules", append([]string{"op", op, "name", name}, more...)...)
	}
	rule("switches", "", "read_only", "on")
	rig.Fails("turn_on", `{"entity_id":"light.hall"}`, fault.Forbidden, "read-only")
	assert.True(t, rig.OK("get_access", `{}`).Get("read_only").Bool())
	rule("switches", "")

	assert.Equal(t, "Desk Lmap", rule("hide", "Desk Lmap").Find(`value="([^"]+)" aria-invalid`))
	key := rule("hide", "desk lamp").Find(`value="([^"]+)" aria-label="Remove: light.office"`)
	rig.Fails("get_state", `{"entity_id":"light.office"}`, fault.NotFound)
	rule("unhide", key)
	rule("mark", "light.office")
	rig.Fails("turn_on", `{"entity_id":"light.office"}`, fault.ApprovalRequired)

	assert.Contains(t, rule("add_service", "homeassistant.restart", "grade", "sensitive").Text(), "is never offered")
	assert.Contains(t, rule("add_service", "cover.fly", "grade", "ordinary").Text(), "has no action")
	blind := `{"domain":"cover","service":"close_cover","target":{"entity_id":"cover.living_room_blind"}}`
	rig.Fails("call_service", blind, fault.Forbidden)
	rule("add_service", " Cover.close_cover", "grade", "sensitive")
	rig.Fails("call_service", blind, fault.ApprovalRequired, "cover.close_cover")
	assert.Empty(t, rig.Home.Calls())
	rule("add_service", "cover.close_cover", "grade", "ordinary")
	rig.Fails("call_service", `{"domain":"cover","service":"close_cover"}`, fault.InvalidArgument, "target is required")
	rig.Done("call_service", blind)
}

func TestTrustIsGivenToJustWhatWasShown(t *testing.T) {
	rig, browser := signedIn(t)
	review := browser.Post(t.Context(), "trust", "op", "trust", "name", "Welcome Home")
	assert.Contains(t, review.Text(), "unlock Front Door")
	rig.Fails("run_script", `{"entity_id":"Welcome Home"}`, fault.ApprovalRequired)
	accept := func() pagetest.Page {
		return browser.Post(t.Context(), "trust", "name", "script.welcome_home", "shown", review.Find(`name="shown" value="(\w+)"`))
	}
	accept()
	rig.Done("run_script", `{"entity_id":"Welcome Home"}`)

	rig.Home.Put(simhome.Entity{ID: "script.welcome_home", Name: "<b>", State: "off", Config: `{"sequence":[{"action":"cover.open_cover","entity_id":"all"}]}`})
	mcptest.Until(t, "the page shows the change", func() bool { return browser.Get(t.Context(), "rules").Find(`(&lt;b&gt;)`) != "" })
	assert.Contains(t, browser.Get(t.Context(), "rules").Text(), "It has changed")
	assert.Contains(t, accept().Text(), "open Garage Door")
	rig.Fails("run_script", `{"entity_id":"script.welcome_home"}`, fault.ApprovalRequired)
}

func TestEveryPageRendersInGerman(t *testing.T) {
	rig, browser := signedIn(t)
	_, id := rig.Limited(grant.Limits{})
	rig.Fails("control_lock", unlock, fault.ApprovalRequired)
	browser.Language = "de"
	for page, phrase := range map[string]string{
		"clients": "Widerrufen", "client?id=" + id: "Skripte", "approvals": "Front Door (lock.front_door) aufschließen", "activity": "angehalten", "rules": "Nur lesen",
	} {
		assert.Contains(t, browser.Get(t.Context(), page).Text(), phrase)
	}
}
