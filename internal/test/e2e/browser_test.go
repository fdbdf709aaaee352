//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"interlock/internal/test/testkit"
)

// browser is a tab of headless Chromium, which can resolve no name but localhost.
type browser struct {
	*testing.T
	tab context.Context
}

func startBrowser(t *testing.T) browser {
	limited, stop := context.WithTimeout(t.Context(), 5*time.Minute) // So that a missing element fails rather than hangs.
	process, kill := chromedp.NewExecAllocator(limited, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WindowSize(1180, 760),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"))...)
	tab, closeTab := chromedp.NewContext(process)
	t.Cleanup(func() {
		closeTab()
		kill()
		stop()
	})
	if err := chromedp.Do(tab); err != nil {
		t.Fatalf("Chromium must be on the PATH: %v", err)
	}
	return browser{t, tab}
}

// load takes steps of which the last leads to a page, and requires its status.
func (b browser) load(status int64, steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	response, err := chromedp.RunResponse(b.tab, steps...)
	testkit.Must(b, err)
	if response.Status != status {
		b.Fatalf("%s answered %d: %s", response.URL, response.Status, b.text())
	}
}

func (b browser) open(url string) { b.load(http.StatusOK, chromedp.Navigate(url)) }

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func (b browser) follow(selector string) { b.load(http.StatusOK, click(selector)) }

// text is empty while a page is loading.
func (b browser) text() string {
	text, _ := chromedp.Run(b.tab, chromedp.Evaluate[string]("document.body.innerText"))
	return strings.Join(strings.Fields(text), " ")
}

func (b browser) count(selector string) int {
	n, err := chromedp.Run(b.tab, chromedp.Evaluate[int](fmt.Sprintf("document.querySelectorAll(%q).length", selector)))
	testkit.Must(b, err)
	return n
}

// box is an element's place in the window, once it has been scrolled to.
type box struct{ Left, Right, Top, Bottom float64 }

func (b browser) box(selector string) box {
	found, err := chromedp.Run(b.tab, chromedp.Evaluate[box](fmt.Sprintf(
		`(e => { e.scrollIntoView({block: "nearest"}); return e.getBoundingClientRect().toJSON() })(document.querySelector(%q))`, selector)))
	testkit.Must(b, err)
	return found
}

// clickTwice clicks an element, and then the same spot on the page that follows, as a slow double click does.
func (b browser) clickTwice(status int64, selector string) {
	b.Helper()
	at := b.box(selector)
	press := chromedp.MouseClickXY((at.Left+at.Right)/2, (at.Top+at.Bottom)/2)
	b.load(status, press)
	testkit.Must(b, chromedp.Do(b.tab, press))
}

// fill replaces what is in the box with a label.
func fill(label, text string) chromedp.Action[chromedp.Void] {
	return chromedp.SetValue(chromedp.CSS(fmt.Sprintf("[aria-label=%q]", label)), text)
}

func (b browser) want(fragments ...string) {
	b.Helper()
	for _, fragment := range fragments {
		if text := b.text(); !strings.Contains(text, fragment) {
			b.Errorf("no %q in: %s", fragment, text)
		}
	}
}

// shoot saves the page in the folder that SCREENSHOTS names, if it is set.
func (b browser) shoot(name string) {
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		png, err := chromedp.Run(b.tab, chromedp.FullScreenshot(100))
		testkit.Must(b, cmp.Or(err, os.WriteFile(filepath.Join(dir, name+".png"), png, 0o600)))
	}
}
