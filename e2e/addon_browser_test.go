//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/addon/channel"
	"hearthgate/addon/channel/feedtest"
	"hearthgate/pkg/auth/oauth/oauthtest"
	"hearthgate/pkg/settings/pagetest"
	"hearthgate/supervisor/supervisortest"
)

func TestAddOnPagesInABrowser(t *testing.T) {
	feed := feedtest.New(t)
	feed.Release(channel.Manifest{Version: versionB, Notes: "Dimming is faster.\nSearch knows more scripts."}, binaryB(t))
	a := installAddOn(t, object{"update_feed": feed.Feed, "update_key": feed.Key, "auto_update": false})
	mend := a.spoilDatabase(t)
	require.NoError(t, a.Start(t.Context()))
	eventually(t, "the recovery page is up", func() bool { return strings.Contains(a.owner.Get(t.Context(), "").Text(), "Try again") })

	tab := openChromium(t)
	browser, do, see, press := tab.ctx, tab.do, tab.see, tab.press
	var polls, faults atomic.Int32
	require.NoError(t, chromedp.Listen(browser, func(event any) {
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			if strings.Contains(event.Request.URL, "/status") {
				polls.Add(1)
			}
		case *runtime.EventExceptionThrown:
			faults.Add(1)
		case *log.EventEntryAdded:
			if event.Entry.Source == log.EntrySourceSecurity {
				faults.Add(1)
			}
		}
	}))

	a.signInToIngress(tab)
	do(chromedp.Navigate(a.PagesURL))
	see("Hearthgate is not running")
	tab.inspect("recovery")
	mend()

	see("Confirm that it is you") // by itself, once the manager's next attempt works
	tab.inspect("verify")
	do(chromedp.SendKeys(chromedp.CSS("[name=code]"), pagetest.CodeIn(a.Log())+"\n"))
	see("Which one?")
	tab.inspect("connect")
	press(`a[href^="connect?client=ChatGPT"]`)
	see("no address there yet")
	tab.inspect("connect-no-public-url")
	press(`a[href^="connect?client=n8n"]`)
	see("Create token")
	press("button.primary")
	see("MCP Client Tool")
	press("#token + button")
	see("Copied")
	tab.inspect("token-with-steps")
	a.url, a.token = tab.textOf("#address"), tab.textOf("#token")
	a.serves(t, versionA)

	assert.Equal(t, http.StatusForbidden, oauthtest.NewAgent(t).Do(http.MethodPost, a.url, "", "", "Host", "nas.example.com").Status)
	do(chromedp.Navigate(a.PagesURL + "connect"))
	press("form[action=check] button")
	see("A client can register")
	tab.inspect("check")
	press("button[name=allow]")
	see("Saved")
	assert.Equal(t, http.StatusUnauthorized, oauthtest.NewAgent(t).Do(http.MethodPost, a.url, "", "", "Host", "nas.example.com").Status)
	assert.Equal(t, []any{"nas.example.com"}, a.Supervisor.Options()["allowed_hosts"])
	press("details:last-of-type summary")
	press("form[action=code] button")
	see("It works once")
	tab.inspect("code")
	_, err := chromedp.Call(browser, network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: network.Headers{"Accept-Language": "de"}})
	require.NoError(t, err)
	for _, page := range []string{"overview", "connect?client=Codex", "approvals", "activity", "rules", "irrigation", "energy", "diagnostics", "clients"} {
		do(chromedp.Navigate(a.PagesURL + page))
		see("Übersicht")
		tab.inspect("german-" + strings.TrimSuffix(page, "?client=Codex"))
	}
	press(".rows a")
	see("Grillfühler")
	tab.inspect("german-client")
	_, err = chromedp.Call(browser, network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: network.Headers{}})
	require.NoError(t, err)
	do(chromedp.Navigate(a.PagesURL + "nowhere"))
	see("no such page")
	tab.inspect("problem")

	press(`nav a[href=updates]`)
	see("Install " + versionB)
	tab.inspect("updates")
	_, release := holdAt(feed, feedtest.Binary)
	press("button[value=install]")
	see("Installing " + versionB)
	release()
	see("Roll back to " + versionA)
	a.serves(t, versionB)

	_, err = chromedp.Call(browser, network.DeleteCookies, network.DeleteCookiesParams{Name: supervisortest.SessionCookie, URL: a.PagesURL})
	require.NoError(t, err)
	see("Your sign-in has expired")
	before := polls.Load()
	time.Sleep(4 * time.Second) // more than two rounds of polling
	assert.Equal(t, before, polls.Load())
	assert.Zero(t, faults.Load(), "script errors and breaches of the content security policy")
}

func TestAddOnConsentInABrowserOutlastsAnUpdate(t *testing.T) {
	a, feed := runningAddOn(t)
	callbacks := make(chan *url.URL, 1)
	program := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/callback" {
			callbacks <- r.URL
		}
	}))
	defer program.Close()
	c := oauthtest.NewClient(t, strings.TrimSuffix(a.url, "/mcp"))
	c.Redirect = program.URL + "/callback"
	require.Equal(t, http.StatusCreated, c.Register("").Status)

	tab := openChromium(t)
	tab.do(chromedp.Navigate(c.Request()))
	tab.see("Test Client")
	tab.inspect("consent-sign-in")
	tab.press("#sign-in")
	tab.signInAtCore()
	tab.see("What may this client do?")
	tab.inspect("consent")
	tab.press("input[value=read]")
	tab.press("button[value=allow]")
	eventually(t, "the client is called back", func() bool { return len(callbacks) > 0 })
	tokens := c.Exchange(<-callbacks)
	assert.Equal(t, "mcp:read", tokens.JSON("scope").Str)

	feed.Release(channel.Manifest{Version: versionB}, binaryB(t))
	a.offersB(t)
	coreCall(t, "update.install", updateEntity)
	a.serves(t, versionB)
	for _, tokens := range []oauthtest.Answer{tokens, c.Refresh(tokens)} {
		assert.Equal(t, versionB, c.Call(tokens.JSON("access_token").Str, "get_access", `{}`).JSON(oauthtest.Result+".version").Str)
	}
}
