//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/addon/channel"
	"hearthgate/addon/channel/feedtest"
	"hearthgate/pkg/mcpclient"
	"hearthgate/pkg/settings/pagetest"
	"hearthgate/supervisor/supervisortest"
)

// photograph checks that the page fits a phone and a desktop, and saves pictures of it if asked to.
func photograph(t *testing.T, browser context.Context, name string) {
	t.Helper()
	for width, scheme := range map[int64]string{390: "dark", 1280: "light"} {
		require.NoError(t, chromedp.Do(browser, chromedp.EmulateViewport(width, 700)))
		_, err := chromedp.Call(browser, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		require.NoError(t, err)
		overflows, err := chromedp.Run(browser, chromedp.Evaluate[bool](`document.documentElement.scrollWidth > innerWidth`))
		require.NoError(t, err)
		assert.False(t, overflows, "%s at %d px", name, width)
		if dir := os.Getenv("HEARTHGATE_E2E_SCREENSHOTS"); dir != "" {
			picture, err := chromedp.Run(browser, chromedp.FullScreenshot(100))
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%d.png", name, width)), picture, 0o600))
		}
	}
}

func TestAddOnPagesInABrowser(t *testing.T) {
	feed := feedtest.New(t)
	feed.Release(channel.Manifest{Version: versionB, Notes: "Dimming is faster.\nSearch knows more scripts."}, binaryB(t))
	a := installAddOn(t, object{"update_feed": feed.Feed, "update_key": feed.Key, "auto_update": false})
	mend := a.spoilDatabase(t)
	require.NoError(t, a.Start(t.Context()))
	eventually(t, "the recovery page is up", func() bool { return strings.Contains(a.owner.Get(t.Context(), "").Text(), "Try again") })

	// These tests run as root, for whom Chromium has no sandbox.
	allocator, cancel := chromedp.NewExecAllocator(t.Context(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox)...)
	defer cancel()
	browser, cancel := chromedp.NewContext(allocator)
	defer cancel()
	browser, cancel = context.WithTimeout(browser, 3*time.Minute)
	defer cancel()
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
	do := func(action chromedp.Action[chromedp.Void]) {
		t.Helper()
		require.NoError(t, chromedp.Do(browser, action))
	}
	textOf := func(selector string) string {
		t.Helper()
		text, err := chromedp.Run(browser, chromedp.Text(chromedp.CSS(selector)))
		require.NoError(t, err)
		return text
	}
	see := func(text string) {
		t.Helper()
		eventually(t, "the page says "+text, func() bool {
			// Reading fails while a page is being replaced.
			shown, _ := chromedp.Run(browser, chromedp.Evaluate[string](`document.readyState == "complete" ? document.body.innerText : ""`))
			return strings.Contains(shown, text)
		})
	}
	press := func(selector string) { t.Helper(); do(chromedp.Click(chromedp.CSS(selector))) }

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
