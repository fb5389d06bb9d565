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
	"hearthgate/e2e/realhome"
	"hearthgate/pkg/auth/oauth/oauthtest"
	"hearthgate/pkg/mcpclient"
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
	textOf := func(selector string) string {
		t.Helper()
		text, err := chromedp.Run(browser, chromedp.Text(chromedp.CSS(selector)))
		require.NoError(t, err)
		return text
	}

	owner := coreCommand(t, object{"type": "auth/current_user"}).Get("id").Str
	_, err := chromedp.Call(browser, network.SetCookie, network.SetCookieParams{Name: supervisortest.SessionCookie, Value: owner, URL: a.PagesURL, Path: "/"})
	require.NoError(t, err)
	do(chromedp.Navigate(a.PagesURL))
	see("Hearthgate is not running")
	photograph(t, browser, "recovery")
	mend()

	see("Confirm that it is you") // by itself, once the manager's next attempt works
	photograph(t, browser, "verify")
	do(chromedp.SendKeys(chromedp.CSS("[name=code]"), pagetest.CodeIn(a.Log())+"\n"))
	see("Create token")
	press("button.primary")
	see("shown only this once")
	press("#snippet + button")
	see("Copied")
	photograph(t, browser, "token")
	a.url, a.token = textOf("#address"), textOf("#token")
	a.serves(t, versionA)
	press("a.primary")
	see("Create token")
	photograph(t, browser, "connect")

	press(`nav a[href=approvals]`)
	see("Nothing is waiting")
	coreCall(t, "lock.lock", door)
	session, err := mcpclient.Connect(t.Context(), a.url, a.token)
	require.NoError(t, err)
	defer session.Close()
	go session.Call(t.Context(), "control_lock", []byte(unlocking)) //nolint:errcheck // the door tells
	see("unlock Side Door Lock")                                    // by itself
	photograph(t, browser, "approvals")
	press("button[value=approve]")
	eventually(t, "the door is unlocked", func() bool { return stateOf(t, door) == "unlocked" })
	for _, page := range [][3]string{
		{"activity", "nav a[href=activity]", "Held for approval"}, {"rules", "nav a[href=rules]", "Hidden entities"},
		{"clients", "nav a[href=clients]", "last used"}, {"client", ".rows a", "Calls a minute"},
	} {
		see("Hearthgate")
		press(page[1])
		see(page[2])
		photograph(t, browser, page[0])
	}

	press(`nav a[href=updates]`)
	see("Install " + versionB)
	photograph(t, browser, "updates")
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
	photograph(t, tab.ctx, "consent-sign-in")
	tab.press("#sign-in")
	tab.do(chromedp.SendKeys(chromedp.CSS("input[name=username]"), realhome.Username))
	tab.do(chromedp.SendKeys(chromedp.CSS("input[name=password]"), realhome.Password+"\r"))
	tab.see("What may this client do?")
	photograph(t, tab.ctx, "consent")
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
