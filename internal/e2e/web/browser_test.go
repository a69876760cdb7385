package web

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"netx/internal/netxtest"
)

func TestMain(m *testing.M) { netxtest.Main(m) }

// hostile is text that would run, or break the page, if it were taken as HTML.
const hostile = `"><img src=x onerror=alert(1)><script>alert(2)</script>`

// browser is one person's Chromium. A script's error, a breach of the content security policy or an alert fails the test.
type browser struct {
	t    testing.TB
	ctx  context.Context
	base string
}

func newBrowser(t testing.TB, s *netxtest.Server) *browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs Chromium")
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.StartTimeout(time.Minute), chromedp.Flag("no-sandbox", true), chromedp.Flag("disable-gpu", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var watchers sync.WaitGroup
	t.Cleanup(func() { closeTab(); stop(); watchers.Wait() })
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(1440, 900)); err != nil {
		t.Fatal(err)
	}
	messages, dialogs := chromedp.Console(ctx), chromedp.Events(ctx, page.JavascriptDialogOpening)
	watchers.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.Exception != nil || strings.Contains(m.Text, "Content Security Policy") {
				t.Errorf("the page said: %s", m.Text)
			}
		}
	})
	watchers.Go(func() {
		for d, err := range dialogs {
			if err != nil {
				return
			}
			if d.Type != page.DialogTypeConfirm {
				t.Errorf("the page ran %s(%s)", d.Type, d.Message)
			}
			_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
		}
	})
	return &browser{t, ctx, s.URL}
}

// signedIn is a browser that has followed `netx user link` with these arguments.
func signedIn(t testing.TB, n *netxtest.Install, s *netxtest.Server, args ...string) *browser {
	t.Helper()
	b := newBrowser(t, s)
	b.open(strings.TrimSpace(n.Run(append([]string{"user", "link"}, args...)...)))
	b.press("link")
	return b
}

func act[T any](b *browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	out, err := chromedp.Run(ctx, action)
	if err != nil {
		text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
		b.t.Fatalf("%v, at %.2000s", err, text)
	}
	return out
}

// navigate takes a step that loads a page, and returns the page's status.
func (b *browser) navigate(step chromedp.Action[chromedp.Void]) int {
	b.t.Helper()
	return act(b, func(ctx context.Context, _ *chromedp.Target) (int, error) {
		response, err := chromedp.RunResponse(ctx, step)
		if err != nil {
			return 0, err
		}
		return int(response.Status), nil
	})
}

// open loads a path of the console, or any URL.
func (b *browser) open(address string) int {
	b.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = b.base + address
	}
	return b.navigate(chromedp.Navigate(address))
}

// follow clicks what leads to another page.
func (b *browser) follow(selector string) int {
	b.t.Helper()
	return b.navigate(chromedp.Click(chromedp.CSS(selector)))
}

// press sends the first form that has this action.
func (b *browser) press(action string) int {
	b.t.Helper()
	return b.follow(`button[name=action][value="` + action + `"]`)
}

func (b *browser) click(selector string) {
	b.t.Helper()
	act(b, chromedp.Click(chromedp.CSS(selector)))
}

// fill takes pairs of a selector and a value.
func (b *browser) fill(pairs ...string) {
	b.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		b.eval(`document.querySelector(` + quoted(pairs[i]) + `).value = ` + quoted(pairs[i+1]))
	}
}

func (b *browser) upload(selector, path string) {
	b.t.Helper()
	act(b, chromedp.SetUploadFiles(chromedp.CSS(selector), []string{path}))
}

func quoted(text string) string {
	out, _ := json.Marshal(text)
	return string(out)
}

// eval gives a JavaScript expression's value as text.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	return act(b, chromedp.Evaluate[string](`(async () => String(await (`+expression+`)))()`, chromedp.EvalAwaitPromise))
}

// text is what the person reads in every element that matches.
func (b *browser) text(selector string) string {
	b.t.Helper()
	return b.eval(`[...document.querySelectorAll(` + quoted(selector) + `)].map(e => e.innerText ?? e.textContent).join("\n")`)
}

// export gives the file that the page's export link leads to.
func (b *browser) export() string {
	b.t.Helper()
	return b.eval(`fetch(document.querySelector('#export').href).then(r => r.text())`)
}

func (b *browser) location() string { b.t.Helper(); return b.eval("location.href") }

// want fails unless the text under selector holds every part. A part that starts with ! must be absent.
func (b *browser) want(selector string, parts ...string) {
	b.t.Helper()
	netxtest.WantText(b.t, b.text(selector), parts...)
}

// shot checks that the page fits its window and that every control has a name, and saves its picture if asked to.
func (b *browser) shot(name string) {
	b.t.Helper()
	if b.eval(`document.documentElement.scrollWidth > innerWidth`) == "true" {
		b.t.Errorf("%s is wider than its window", name)
	}
	if nameless := b.eval(`[...document.querySelectorAll('input:not([type=hidden], [hidden]), select, textarea, button, a')]
		.filter(e => !(e.labels?.length || e.ariaLabel || e.textContent.trim())).map(e => e.outerHTML)`); nameless != "" {
		b.t.Errorf("%s has controls that a screen reader can't name: %s", name, nameless)
	}
	if dir := os.Getenv("NETX_TEST_SHOTS"); dir != "" {
		if err := os.WriteFile(filepath.Join(dir, name+".png"), act(b, chromedp.FullScreenshot(100)), 0o644); err != nil {
			b.t.Fatal(err)
		}
	}
}
