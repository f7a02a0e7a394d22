package tests

import (
	"context"
	"fmt"
	"net/url"
	"os/exec"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// A tab is a page of a Chromium that can resolve no name, and so reach nothing but the test's servers.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// closeChromium ends the browser, if a test has started it.
var closeChromium = func() {}

// chromium is shared by all tests, because starting one costs more than most of them do.
var chromium = sync.OnceValues(func() (context.Context, error) {
	// The window's own toolbar is made of web pages, which cost more than the console's.
	const unwanted = "site-per-process,Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup," +
		"PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton,SpareRendererForSitePerProcess,RenderDocument"
	allocator, cancel := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"), chromedp.NoSandbox, chromedp.WindowSize(1200, 800),
		chromedp.WSURLReadTimeout(2*rig.Patience),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-features", unwanted),
		chromedp.Flag("disable-gpu", true),
		chromedp.Flag("disable-software-rasterizer", true),
	)...)
	closeChromium = cancel
	browser, _ := chromedp.NewContext(allocator) // it ends with the allocator
	return browser, chromedp.Do(browser)
})

// newBrowser opens a window with cookies and storage of its own.
func newBrowser(t *testing.T) tab {
	storetest.SkipIfShort(t)
	_, err := exec.LookPath("chromium")
	storetest.Require(t, err == nil, "chromium")
	browser, err := chromium()
	if err != nil {
		t.Fatal(err)
	}
	return tab{t, browser}.another(chromedp.WithNewBrowserContext())
}

func (b tab) another(options ...chromedp.ContextOption) tab {
	ctx, cancel := chromedp.NewContext(b.ctx, options...)
	b.t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		b.t.Fatal(err)
	}
	err := chromedp.Listen(ctx, func(event any) {
		if _, asksToStay := event.(*page.EventJavascriptDialogOpening); asksToStay {
			go func() {
				_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
			}()
		}
	})
	if err != nil {
		b.t.Fatal(err)
	}
	return tab{b.t, ctx}
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, rig.Patience)
	defer cancel()
	_, err := chromedp.Call(ctx, page.BringToFront, cdp.Empty{})
	if err == nil {
		err = chromedp.Do(ctx, actions...)
	}
	if err != nil {
		b.t.Fatalf("%v, on a page that says:\n%s", err, b.value("document.body.innerText"))
	}
}

// value evaluates JavaScript as text; empty if it throws or the page is changing.
func (b tab) value(expression string) string {
	ctx, cancel := context.WithTimeout(b.ctx, rig.Patience)
	defer cancel()
	text, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+expression+")"))
	return text
}

// see waits until the element that a selector finds holds some text.
func (b tab) see(selector, text string) {
	b.t.Helper()
	rig.Eventually(b.t, fmt.Sprintf("%q in %s", text, selector), func() bool {
		return b.value(
			fmt.Sprintf("document.readyState == 'complete' && document.querySelector(%q).textContent.includes(%q)",
				selector, text),
		) == "true"
	})
}

func (b tab) open(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.see(selector, "")
	b.value(`sessionStorage.removeItem("click")`) // a test is quicker than any double click
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// clickTwice clicks one place again once the page has some text, as a slow double click does.
func (b tab) clickTwice(selector, between string) {
	b.t.Helper()
	b.see(selector, "")
	var x, y float64
	_, _ = fmt.Sscan(
		b.value(
			fmt.Sprintf(
				"(r => `${r.x + r.width/2} ${r.y + r.height/2}`)(document.querySelector(%q).getBoundingClientRect())",
				selector,
			),
		), &x, &y,
	)
	b.do(chromedp.MouseClickXY(x, y))
	b.see("main", between)
	b.do(chromedp.MouseClickXY(x, y))
}

// holds waits until a JavaScript expression is true.
func (b tab) holds(expression string) {
	b.t.Helper()
	rig.Eventually(b.t, expression, func() bool {
		return b.value("document.readyState == 'complete' && !!("+expression+")") == "true"
	})
}

// showNewer waits until the page says that it has changed, and asks for what is new.
func (b tab) showNewer() {
	b.t.Helper()
	b.click("#newer p:not([hidden]) button")
	b.see("#newer p[hidden]", "")
}

// choose picks an option of a list.
func (b tab) choose(selector, value string) {
	b.t.Helper()
	b.see(selector, "")
	b.value(fmt.Sprintf(
		`(e => { e.value = %q; e.dispatchEvent(new Event("change", {bubbles: true})) })(document.querySelector(%q))`,
		value, selector))
}

// pick chooses a file or a folder in a field.
func (b tab) pick(selector, path string) {
	b.t.Helper()
	b.see(selector, "")
	b.do(chromedp.SetUploadFiles(chromedp.CSS(selector), []string{path}))
}

// drop drags a file or a folder from the desktop to the page.
func (b tab) drop(path string) {
	b.t.Helper()
	b.see("#drop", "")
	for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		_, err := chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{
			Type: kind, X: 300, Y: 200,
			Data: &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1},
		})
		if err != nil {
			b.t.Fatal(err)
		}
	}
}

func (b tab) signIn(c rig.Caller, path string) {
	b.t.Helper()
	b.open(c.URL + "/login?next=" + url.QueryEscape(path))
	b.typeAtEnd("#token", c.Token+"\r")
	b.see("#who", "")
}

// retype replaces some text in a field.
func (b tab) retype(selector, old, text string) {
	b.t.Helper()
	b.see(selector, "")
	b.value(
		fmt.Sprintf(
			"(e => { e.focus(); const at = e.value.indexOf(%q); e.setSelectionRange(at, at + %d) })(document.querySelector(%q))",
			old, len(old), selector,
		),
	)
	b.do(chromedp.KeyEvent(text))
}

// typeAtEnd types into a field, after what it holds.
func (b tab) typeAtEnd(selector, text string) {
	b.t.Helper()
	b.see(selector, "")
	b.value(
		fmt.Sprintf(
			"(e => { e.focus(); e.setSelectionRange(e.value.length, e.value.length) })(document.querySelector(%q))",
			selector,
		),
	)
	b.do(chromedp.KeyEvent(text))
}
