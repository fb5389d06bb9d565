//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type chromiumTab struct {
	t   *testing.T
	ctx context.Context
}

func openChromium(t *testing.T) chromiumTab {
	t.Helper()
	// These tests run as root, for whom Chromium has no sandbox.
	ctx, cancel := chromedp.NewExecAllocator(t.Context(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox)...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	ctx, cancel = context.WithTimeout(ctx, 3*time.Minute)
	t.Cleanup(cancel)
	return chromiumTab{t, ctx}
}

func (tab chromiumTab) do(action chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	require.NoError(tab.t, chromedp.Do(tab.ctx, action))
}

func (tab chromiumTab) press(selector string) {
	tab.t.Helper()
	tab.do(chromedp.Click(chromedp.CSS(selector)))
}

func (tab chromiumTab) see(text string) {
	tab.t.Helper()
	eventually(tab.t, "the page says "+text, func() bool {
		// Reading fails while a page is being replaced.
		shown, _ := chromedp.Run(tab.ctx, chromedp.Evaluate[string](`document.readyState == "complete" ? document.body.innerText : ""`))
		return strings.Contains(shown, text)
	})
}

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
