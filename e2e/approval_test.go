//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hearthgate/e2e/realhome"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient"
	"hearthgate/pkg/mcpclient/mcptest"
)

const unlocking = `{"entity_id":"lock.side_door","action":"unlock","confirmed":true}`

// request asks to unlock the locked door, and returns what tells that request's status.
func request(t *testing.T, client *mcptest.Client) (status func() string) {
	t.Helper()
	coreCall(t, "lock.lock", door)
	id := client.Try("control_lock", unlocking).Get("error.approval_id").Str
	require.NotEmpty(t, id)
	return func() string { return client.OK("get_approval", `{"approval_id":"`+id+`"}`).Get("status").Str }
}

// anotherPerson adds a user with a person and a phone.
func anotherPerson(t *testing.T, name, phoneName string, admin bool) (userID string, p *phone) {
	t.Helper()
	token, err := core.TokenOfNewUser(t.Context(), name)
	require.NoError(t, err)
	userID = coreCommand(t, object{"type": "config/auth/list"}).Get(`#(name=="` + name + `").id`).Str
	if admin {
		coreCommand(t, object{"type": "config/auth/update", "user_id": userID, "group_ids": []string{"system-admin"}})
	}
	person := coreCommand(t, object{"type": "person/create", "name": name, "user_id": userID}).Get("id").Str
	t.Cleanup(func() {
		coreCommand(t, object{"type": "person/delete", "person_id": person})
		coreCommand(t, object{"type": "config/auth/delete", "user_id": userID})
	})
	return userID, registerPhone(t, &realhome.Home{URL: core.URL, Token: token}, phoneName)
}

func TestACallThatIsApprovedWhileItWaitsReturnsItsResult(t *testing.T) {
	owner := registerPhone(t, core, "Zoë's Phone")
	submit(t, "phones", "wait", "20")
	t.Cleanup(func() { submit(t, "phones", "wait", "0") })
	coreCall(t, "lock.lock", door)
	session, err := mcpclient.Connect(t.Context(), gate.url, tokenWith(t, false, "compact"))
	require.NoError(t, err)
	defer session.Close()
	results := make(chan string, 2)
	for range cap(results) {
		go func() {
			text, _, err := session.Call(t.Context(), "control_lock", []byte(unlocking))
			results <- fmt.Sprint(text, err)
		}()
	}
	commands, push := misbehave(t, door, nil), receive(t, owner.pushes)
	assert.Equal(t, t.Name()+" wants to:\n• unlock Side Door Lock (lock.side_door)", push.Get("message").Str)
	assert.Equal(t, `[true,true]`, push.Get("data.actions.#.authenticationRequired").Raw)
	eventually(t, "both calls wait", func() bool {
		return strings.Count(gate.owner.Get(t.Context(), "activity.csv?kind=refusal").HTML, t.Name()+",control_lock") == 2
	})

	owner.press(t, push.Get(approveButton).Str)
	for range cap(results) {
		assert.Equal(t, "unlocked", gjson.Get(receive(t, results), "entities.0.state").Str)
	}
	assert.EqualValues(t, 1, commands())
	assert.Empty(t, owner.pushes)
}

func TestTheRightNonceByAnyOtherWayApprovesNothing(t *testing.T) {
	installRoutes(t)
	owner := registerPhone(t, core, "Owner's Phone")
	_, child := anotherPerson(t, "child", "Child's Phone", false)
	partnerID, partner := anotherPerson(t, "partner", "李的手机", true)
	client := newClient(t)
	status := request(t, client)
	push, partnersPush := receive(t, owner.pushes), receive(t, partner.pushes)
	nonce := push.Get(approveButton).Str

	client.Done("run_script", `{"entity_id":"script.answers","variables":{"nonce":"`+nonce+`"}}`)
	coreCall(t, "script.answers", "", object{"nonce": nonce})
	coreCommand(t, object{"type": "fire_event", "event_type": "mobile_app_notification_action", "event_data": object{"action": nonce}})
	child.press(t, nonce)
	partner.press(t, nonce)
	for _, change := range []object{{"is_active": false}, {"is_active": true, "group_ids": []string{"system-users"}}} {
		change["type"], change["user_id"] = "config/auth/update", partnerID
		coreCommand(t, change)
		partner.press(t, partnersPush.Get(approveButton).Str)
	}
	client.OK("get_approval", `{"approval_id":"`+client.Try("control_lock", unlocking).Get("error.approval_id").Str+`","wait_seconds":1}`)
	assert.Equal(t, []string{"pending", "locked"}, []string{status(), stateOf(t, door)})
	assert.Empty(t, child.pushes)
	assert.NotContains(t, gate.log()+gate.owner.Get(t.Context(), "approvals").HTML+gate.owner.Get(t.Context(), "activity").HTML, nonce)

	owner.press(t, push.Get(denyButton).Str)
	eventually(t, "it is denied", func() bool { return status() == "denied" })
	owner.press(t, nonce)
	client.Fails("control_lock", unlocking, fault.Forbidden, "denied")
	client.Fails("get_approval", `{"approval_id":"`+nonce+`"}`, fault.NotFound)
	assert.Equal(t, "locked", stateOf(t, door))
}

func TestTheOwnerNarrowsThePhones(t *testing.T) {
	chosen, other := registerPhone(t, core, "Chosen"), registerPhone(t, core, "Other")
	submit(t, "phones", "wait", "0", "offered", other.device, "phone", chosen.device)
	t.Cleanup(func() { submit(t, "phones", "wait", "0", "offered", other.device, "phone", other.device) })
	submit(t, "test_phones")
	assert.Contains(t, receive(t, chosen.pushes).Get("message").Str, "test")
	status := request(t, newClient(t))
	chosen.press(t, receive(t, chosen.pushes).Get(approveButton).Str)
	eventually(t, "it is approved", func() bool { return status() == "approved" })
	assert.Empty(t, other.pushes)
}

func TestWithNoPhoneANoticeLeadsToThePage(t *testing.T) {
	status := request(t, newClient(t))
	eventually(t, "the notice is up", func() bool { return notification(t, "hearthgate_approvals") != "" })
	assert.Regexp(t, `\((/app/\w+|http://\S+/approvals)\)`, notification(t, "hearthgate_approvals"))
	assert.NotContains(t, notification(t, "hearthgate_approvals"), "Door", "every user can read it")

	page := gate.owner.Get(t.Context(), "")
	assert.Contains(t, page.Text(), "unlock Side Door Lock")
	assert.Equal(t, http.StatusOK, gate.owner.Post(t.Context(), "approvals", "id", page.Find(`name="id" value="(\w+)"`), "answer", "approve").Status)
	assert.Equal(t, []string{"approved", "unlocked"}, []string{status(), stateOf(t, door)})
	eventually(t, "the notice is gone", func() bool { return notification(t, "hearthgate_approvals") == "" })
}

func TestATrustedScriptRunsUnaskedUntilItChanges(t *testing.T) {
	installRoutes(t)
	client := newClient(t)
	submit(t, "trust", "name", "script.plain", "shown", gate.owner.Post(t.Context(), "trust", "name", "script.plain").Find(`name="shown" value="(\w+)"`))
	key := registryEntry(t, "script.plain").Get("id").Str
	t.Cleanup(func() { submit(t, "rules", "op", "distrust", "name", key) })
	coreCall(t, "lock.lock", door)
	client.Done("run_script", `{"entity_id":"script.plain"}`)
	assert.Equal(t, "unlocked", stateOf(t, door))

	coreCall(t, "lock.lock", door)
	changed := object{"sequence": []object{{"delay": 0}, {"action": "lock.unlock", "entity_id": door}}}
	require.NoError(t, core.Post(t.Context(), "/api/config/script/config/plain", changed, nil))
	coreCall(t, "script.reload", "")
	client.Fails("run_script", `{"entity_id":"script.plain"}`, fault.ApprovalRequired)
	assert.Equal(t, "locked", stateOf(t, door))
}

func TestAnAutomationCountsAsSoonAsItIsEdited(t *testing.T) {
	installRoutes(t)
	client := newClient(t)
	const lamp = `{"entity_id":"light.hall_lamp"}`
	client.Done("turn_off", lamp)
	edited := object{"triggers": object{"trigger": "state", "entity_id": "light.hall_lamp"}, "actions": object{"action": "lock.unlock", "entity_id": door}}
	require.NoError(t, core.Post(t.Context(), "/api/config/automation/config/relock", edited, nil))
	coreCall(t, "automation.reload", "")
	client.Fails("turn_on", lamp, fault.ApprovalRequired, door)
}
