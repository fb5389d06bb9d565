//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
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
	// document is, in JavaScript, the page that is looked at.
	document string
}

func openChromium(t *testing.T) chromiumTab {
	t.Helper()
	// These tests run as root, for whom Chromium has no sandbox.
	ctx, cancel := chromedp.NewExecAllocator(t.Context(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox)...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	ctx, cancel = context.WithTimeout(ctx, 5*time.Minute)
	t.Cleanup(cancel)
	return chromiumTab{t, ctx, "document"}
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
	tab.until(fmt.Sprintf(`%s.body.innerText.includes(%q)`, tab.document, text))
}

// until waits for a loaded page of which some JavaScript is true.
func (tab chromiumTab) until(condition string) {
	tab.t.Helper()
	eventually(tab.t, condition, func() bool {
		// Reading fails while a page is being replaced.
		holds, _ := chromedp.Run(tab.ctx, chromedp.Evaluate[bool](tab.document+`.readyState == "complete" && !!(`+condition+`)`))
		return holds
	})
}

// run gives what some JavaScript ends in, as text.
func (tab chromiumTab) run(script string) string {
	tab.t.Helper()
	result, err := chromedp.Run(tab.ctx, chromedp.Evaluate[string](`(async () => String(await (`+script+`)))()`, chromedp.EvalAwaitPromise))
	require.NoError(tab.t, err, script)
	return result
}

func (tab chromiumTab) textOf(selector string) string {
	tab.t.Helper()
	return tab.run(fmt.Sprintf(`%s.querySelector(%q).textContent`, tab.document, selector))
}

// keys goes to a control with the Tab key alone, and types there. The focus must show.
func (tab chromiumTab) keys(selector, text string) {
	tab.t.Helper()
	for presses := 0; tab.run(fmt.Sprintf(`%s.activeElement.matches(%q)`, tab.document, selector)) != "true"; presses++ {
		require.Less(tab.t, presses, 150, "the keyboard does not reach %s", selector)
		tab.do(chromedp.KeyEvent("\t"))
	}
	assert.NotEqual(tab.t, "none", tab.run(`getComputedStyle(`+tab.document+`.activeElement).outlineStyle`), selector)
	tab.do(chromedp.KeyEvent(text))
}

// inspect checks the page with axe-core, and that it fits, on a phone and a desktop in light and dark. It saves pictures if asked to.
func (tab chromiumTab) inspect(name string) {
	t := tab.t
	t.Helper()
	axe, err := os.ReadFile(filepath.Join(nodeModules(t), "axe-core", "axe.min.js"))
	require.NoError(t, err)
	_, err = chromedp.Run(tab.ctx, chromedp.Evaluate[bool](string(axe)+";true"))
	require.NoError(t, err)
	for _, width := range []int64{390, 1280} {
		for _, scheme := range []string{"dark", "light"} {
			tab.do(chromedp.EmulateViewport(width, 700))
			_, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			})
			require.NoError(t, err)
			view := fmt.Sprintf("%s-%d-%s", name, width, scheme)
			assert.Equal(t, "false", tab.run(`document.documentElement.scrollWidth > innerWidth`), "%s is too wide", view)
			assert.Empty(t, tab.run(`axe.run({preload: false, rules: {"target-size": {enabled: true}}}).then(({passes, violations}) => passes.length ?
				violations.map((v) => v.id + ": " + v.nodes.map((n) => n.html)).join("\n") : "nothing was checked")`), view)
			if dir := os.Getenv("HEARTHGATE_E2E_SCREENSHOTS"); dir != "" {
				picture, err := chromedp.Run(tab.ctx, chromedp.FullScreenshot(100))
				require.NoError(t, err)
				require.NoError(t, os.WriteFile(filepath.Join(dir, view+".png"), picture, 0o600))
			}
		}
	}
}
