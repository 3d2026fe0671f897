//go:build peers

package console

import (
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/binwire/binwire/test/stack"
)

var screenshots = flag.String("screenshots", "", "a folder in which to save each page that is reviewed")

//go:embed testdata/eyes.js
var eyes string

const wide, narrow, tall = 1280, 380, 800

// tab is a browser of a test's own, with one tab.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func newTab(t *testing.T) *tab {
	t.Helper()
	// chromedp turns the sandbox off only for root.
	allocator, closeBrowser := chromedp.NewExecAllocator(context.Background(), slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.WSURLReadTimeout(stack.Patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
	})...)
	ctx, closeTab := chromedp.NewContext(allocator)
	var watching sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		closeBrowser()
		watching.Wait()
	})
	p := &tab{t, ctx}
	p.do(chromedp.EmulateViewport(wide, tall))
	command(p, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: eyes})

	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			// The browser logs each call that the API refuses, and the tests check what the page makes of those.
			refusedCall := message.Source == "network" && !strings.Contains(message.URL, "/ui/")
			if err == nil && !refusedCall && message.Type != chromedp.ConsoleDebug {
				t.Errorf("the browser's console says %s, at %s:%d", message, message.URL, message.Line+1)
			}
		}
	})
	return p
}

// visit opens the console of a worker in a new browser.
func visit(t *testing.T, worker *stack.Worker) *tab {
	t.Helper()
	p := newTab(t)
	p.do(chromedp.Navigate(worker.URL + "/ui/"))
	return p
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	stack.Check(p.t, chromedp.Do(p.ctx, steps...))
}

func command[P, R any](p *tab, method cdp.Command[P, R], parameters P) R {
	p.t.Helper()
	return stack.Must(chromedp.Call(p.ctx, method, parameters))(p.t)
}

func evaluate[T any](p *tab, expression string) (T, error) {
	return chromedp.Run(p.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

func quoted(text string) string {
	literal, _ := json.Marshal(text) // a string always encodes
	return string(literal)
}

// await waits until a JavaScript expression is true.
func (p *tab) await(expression string) {
	p.t.Helper()
	stack.Check(p.t, stack.Eventually(func() error {
		holds, err := evaluate[bool](p, "Boolean("+expression+")")
		if err == nil && !holds {
			text, _ := evaluate[string](p, "eyes.text()")
			return fmt.Errorf("%s is false on a page that says: %.3000s", expression, text)
		}
		return err
	}))
}

// see waits until the page shows each of some texts. Any white space on it counts as one space.
func (p *tab) see(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.await("eyes.text().includes(" + quoted(text) + ")")
	}
}

func (p *tab) seeNo(text string) {
	p.t.Helper()
	p.await("!eyes.text().includes(" + quoted(text) + ")")
}

func (p *tab) seeState(state string) {
	p.t.Helper()
	p.await("!document.querySelector('dialog') && document.querySelector('.heading .badge')?.innerText === " + quoted(state))
}

// click clicks, one after another, on the controls with some labels.
func (p *tab) click(labels ...string) {
	p.t.Helper()
	for _, label := range labels {
		var point [2]float64
		stack.Check(p.t, stack.Eventually(func() (err error) {
			point, err = evaluate[[2]float64](p, "eyes.aim("+quoted(label)+")")
			return err
		}))
		p.do(chromedp.MouseClickXY(point[0], point[1]))
	}
}

// fill pastes a text over what a field holds.
func (p *tab) fill(label, text string) {
	p.t.Helper()
	p.click(label)
	p.await("document.activeElement.select() ?? true")
	command(p, input.InsertText, input.InsertTextParams{Text: text})
}

func (p *tab) press(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// review checks the page as it stands in each look, and saves it if that is asked for.
func (p *tab) review(name string) {
	p.t.Helper()
	for _, look := range []struct {
		name, scheme string
		width        int64
	}{{"narrow", "light", narrow}, {"dark", "dark", wide}, {"light", "light", wide}} {
		p.do(chromedp.EmulateViewport(look.width, tall))
		command(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}}})
		p.await("document.documentElement.dataset.theme === " + quoted(look.scheme))
		for _, flaw := range stack.Must(evaluate[[]string](p, "eyes.flaws()"))(p.t) {
			p.t.Errorf("%s, %s: %s", name, look.name, flaw)
		}
		if *screenshots != "" {
			p.await("scrollTo(0, 0) ?? true")
			picture := stack.Must(chromedp.Run(p.ctx, chromedp.FullScreenshot(100)))(p.t)
			stack.Check(p.t, os.MkdirAll(*screenshots, 0o755))
			stack.Check(p.t, os.WriteFile(filepath.Join(*screenshots, name+"-"+look.name+".png"), picture, 0o644))
		}
	}
}
