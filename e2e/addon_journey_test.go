//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/e2e/realhome"
	"hearthgate/pkg/fault"
	"hearthgate/pkg/mcpclient"
	"hearthgate/pkg/mcpclient/mcptest"
	"hearthgate/supervisor/supervisortest"
)

func (a *addOn) signInToIngress(tab chromiumTab) {
	tab.t.Helper()
	owner := coreCommand(tab.t, object{"type": "auth/current_user"}).Get("id").Str
	_, err := chromedp.Call(tab.ctx, network.SetCookie, network.SetCookieParams{Name: supervisortest.SessionCookie, Value: owner, URL: a.PagesURL, Path: "/"})
	require.NoError(tab.t, err)
}

// signInAtCore fills in Home Assistant's own page.
func (tab chromiumTab) signInAtCore() {
	tab.t.Helper()
	tab.until(tab.document + `.querySelector("input[name=username]")`)
	for _, field := range [][2]string{{"username", realhome.Username}, {"password", realhome.Password + "\r"}} {
		tab.run(tab.document + `.querySelector("input[name=` + field[0] + `]").focus()`)
		tab.do(chromedp.KeyEvent(field[1]))
	}
}

func startedAddOn(t *testing.T, options object) (*addOn, chromiumTab) {
	t.Helper()
	a := installAddOn(t, options)
	require.NoError(t, a.Start(t.Context()))
	eventually(t, "the pages are up", func() bool {
		return strings.Contains(a.owner.Get(t.Context(), "overview").Text(), "Hearthgate is working")
	})
	tab := openChromium(t)
	a.signInToIngress(tab)
	return a, tab
}

func TestAddOnOwnerConnectsApprovesUndoesAndRevokesByKeyboard(t *testing.T) {
	editor(t)
	coreSave(t, "automation", "motion", rule("Motion light"))
	coreCall(t, "lock.lock", door)
	a, tab := startedAddOn(t, object{"public_url": "https://mcp.example.com"})
	see, keys, enter := tab.see, tab.keys, kb.Enter
	open := func(page, text string) {
		keys("nav a[href="+page+"]", enter)
		see(text)
	}

	tab.do(chromedp.Navigate(a.PagesURL))
	see("Confirm that it is you")
	keys("#sign-in", enter)
	tab.signInAtCore()
	see("Which one?")
	keys(`a[href^="connect?client=ChatGPT"]`, enter)
	see("developer mode")
	tab.inspect("connect-chatgpt")
	keys(`a[href^="connect?client=Claude%20Code"]`, enter)
	see("Create token")
	tab.inspect("connect-token")
	keys("[name=rights]", kb.ArrowDown)
	keys("button.primary", enter)
	see("shown only this once")
	keys("#snippet + button", enter)
	see("Copied")
	tab.inspect("token")
	a.url, a.token = tab.textOf("#address"), tab.textOf("#token")
	assert.Contains(t, tab.textOf("#snippet"), a.token)
	client := mcptest.Connect(t, a.URL, a.token)
	assert.Equal(t, "locked", client.OK("get_state", `{"entity_id":"`+door+`"}`).Get("state").Str)

	open("approvals", "Nothing is waiting")
	keys("[name=wait]", "19")
	unlocked := make(chan string)
	go func() { unlocked <- client.Try("control_lock", unlocking).Get("status").Str }()
	see("unlock Side Door Lock")
	assert.Equal(t, "wait 19 1", tab.run(`[document.activeElement.name, document.activeElement.value, waiting.textContent].join(" ")`), "the page was not reloaded")
	tab.inspect("approvals")
	assert.Equal(t, "locked", stateOf(t, door))
	time.Sleep(time.Second) // a request that has only just appeared cannot be answered
	keys("button[value=approve]", enter)
	assert.Equal(t, "completed", <-unlocked)
	assert.Equal(t, "unlocked", stateOf(t, door))
	see("Nothing is waiting")

	brightness := func() int64 {
		return coreGet(t, "/api/config/automation/config/motion").Get("actions.0.data.brightness").Int()
	}
	before := brightness()
	client.Done("update_automation", `{"automation_id":"motion","patch":[{"path":"actions/0/data/brightness","value":7}],"confirmed":true}`)
	require.EqualValues(t, 7, brightness())
	client.Done("turn_on", `{"entity_id":"Hall Lamp"}`)
	open("activity", "Held for approval")
	tab.inspect("activity")
	keys(`a[href^="change?"]`, enter)
	see("Change 1")
	tab.inspect("change")
	open("activity", "Export as CSV")
	keys("form[action=undo] button", enter)
	see("Undone")
	assert.Equal(t, before, brightness())

	open("rules", "Hidden entities")
	keys("#hidden [data-find]", "hall lam")
	see("light.hall_lamp · Hall")
	tab.inspect("rules")
	keys("#hidden [data-find]", kb.ArrowDown+enter)
	see("Saved")
	client.Fails("get_state", `{"entity_id":"light.hall_lamp"}`, fault.NotFound)
	keys("#trusted [data-find]", "Motion light"+enter)
	see("Trust Motion light")
	tab.inspect("trust")
	open("rules", "Hidden entities")
	keys("form[action=sight] button", enter)
	see("What Claude Code can see")
	keys("[name=q]", "hall"+enter)
	tab.until(`location.search.includes("q=hall")`)
	see("cover.hall_window")
	assert.NotContains(t, tab.textOf("main"), "light.hall_lamp")
	tab.inspect("sight")
	keys(`a[href^="client?"]`, enter)
	see("Calls a minute")
	keys("[data-into=waived]", "side door lock")
	see(door)
	keys("[data-into=waived]", kb.ArrowDown+enter)
	assert.Equal(t, door, tab.run(`document.forms[0].waived.value`))
	tab.inspect("client")

	open("irrigation", "Tick what waters")
	keys(`input[value="`+keyOf(t, "switch.machine_1")+`"]`, " ")
	keys("form[action=zones] button.primary", enter)
	see("Hearthgate is not watering")
	client.OK("run_sprinkler_zone", `{"zone":1,"duration_minutes":5,"confirmed":true}`)
	see("Watering Machine 1 until")
	keys("form[action=stop_watering] button", enter)
	see("Hearthgate is not watering")
	tab.do(chromedp.Navigate(a.PagesURL + "irrigation"))
	see("Stopped")
	tab.inspect("irrigation")

	solarHome(t)
	letHearthgateCatchUp(t)
	open("energy", "2500 W")
	keys("#solaredge summary", enter)
	keys("[name=app_id]", "my-app"+enter)
	tab.until(`document.querySelector("[name=app_secret][aria-invalid]") != null`)
	keys("[name=app_secret]", "my-secret"+enter)
	tab.until(`document.querySelector("#consent") != null`)
	tab.inspect("energy")

	open("diagnostics", "75 %")
	keys("[name=subnet]", "127.9.0.0/16"+enter)
	see("It must be a private IPv4 network")
	tab.inspect("diagnostics")
	keys("form[action^=acknowledge] button", enter)
	tab.until(`document.querySelector("form[action^=acknowledge]") == null`)

	open("overview", "Changes: ")
	tab.inspect("overview")
	open("clients", "last used")
	tab.inspect("clients")
	keys("button[data-sure]", enter)
	see("Press again")
	client.OK("get_home_overview", `{}`)
	keys("button[data-sure]", enter)
	see("No client")
	_, err := mcpclient.Connect(t.Context(), a.url, a.token)
	require.ErrorContains(t, err, "revoked")
}

func TestAddOnPagesFollowHomeAssistantsThemeAndSignInFromInsideItsFrame(t *testing.T) {
	a, tab := startedAddOn(t, nil)
	tab.do(chromedp.Navigate(strings.TrimSuffix(a.PagesURL, supervisortest.IngressPrefix+"/") + "/profile/general"))
	tab.signInAtCore()
	tab.until(`document.querySelector("home-assistant")?.hass?.themes`)
	framed := tab
	framed.document = `document.querySelector("body > iframe").contentDocument`
	for _, theme := range []string{"light", "dark"} {
		tab.run(`document.querySelector("home-assistant").dispatchEvent(new CustomEvent("settheme", {detail: {dark: "` + theme + `" == "dark"}}))`)
		tab.run(`(document.querySelector("body > iframe")?.remove(), document.body.prepend(Object.assign(document.createElement("iframe"), {src: "` + a.PagesURL + `", width: 800, height: 600})))`)
		framed.see("Confirm that it is you")
		assert.Equal(t, theme, framed.run(framed.document+".documentElement.dataset.theme"))
	}
	panel := tab.run("location.pathname")
	framed.run(framed.document + `.getElementById("sign-in").click()`)
	tab.signInAtCore()
	tab.until(`location.pathname == "` + panel + `"`)
	tab.do(chromedp.Navigate(a.PagesURL + "updates"))
	tab.see("cannot be undone")
	tab.keys("[name=sure]", " \t"+kb.Enter)
	tab.see("All is cleaned up")
	tab.inspect("uninstalled")
}

// It is here as it needs Chromium.
func TestAddOnAsideStandalonePagesKeepTheirProofFromOtherPorts(t *testing.T) {
	h := startOwn(t, t.TempDir())
	cookies := make(chan string, 10)
	program := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { cookies <- r.Header.Get("Cookie") }))
	defer program.Close()
	tab := openChromium(t)
	tab.do(chromedp.Navigate(h.owner.Root + "connect?client=Codex"))
	tab.see("Confirm that it is you")
	tab.press("#sign-in")
	tab.signInAtCore()
	tab.see("Which one?")
	tab.do(chromedp.Navigate(program.URL + "/callback"))
	assert.NotContains(t, <-cookies, "hearthgate_proof")

	tab.do(chromedp.Navigate(h.owner.Root + "connect?client=Codex"))
	tab.see("Create token")
	tab.press("button.primary")
	tab.see("shown only this once")
	tab.run("location.reload()")
	tab.see("Which one?")
	assert.Equal(t, 1, strings.Count(h.owner.Get(t.Context(), "clients").HTML, "<strong>Codex"))

	tab.press("nav a[href=overview]")
	tab.see("Hearthgate is working")
	h.stop()
	tab.see("is not answering")
}
