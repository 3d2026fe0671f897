//go:build peers

package console

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/chromedp"

	"github.com/binwire/binwire/test/stack"
)

const lostWorker = "The console has lost the worker."

func TestALostWorker(t *testing.T) {
	t.Parallel()
	makeItems(t, "lost")
	p, worker := openConnector(t, "lost", nil)
	awaitRecords(t, 3, "lost.lost.item")
	p.click("Live tail")
	p.see("Waiting for changes")

	stack.Check(t, worker.Stop())
	p.see(lostWorker, "Offline", "What you see is from")
	p.review("lost")
	stack.Check(t, worker.Start())
	p.seeNo("Offline")
	p.seeState("Running")
	// The tail has no past, so only a change made after it has opened again appears.
	stack.Check(t, stack.Eventually(func() error {
		exec(t, "UPDATE lost.item SET stock = stock + 1 WHERE id = 1")
		_, err := evaluate[string](p, "document.querySelector('ins').innerText")
		return err
	}))

	stack.Check(t, worker.Freeze())
	p.see(lostWorker)
	stack.Check(t, worker.Thaw())
	p.seeNo(lostWorker)
}

func TestBehindAProxyWithAPrefix(t *testing.T) {
	t.Parallel()
	makeItems(t, "proxied")
	worker := startWorker(t)
	stack.Check(t, worker.Register("a/b", db.Connector("proxied", "proxied")))
	var logCalls atomic.Int64
	forward := httputil.NewSingleHostReverseProxy(stack.Must(url.Parse(worker.URL))(t))
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { http.Error(w, markup, http.StatusBadGateway) }
	proxy := httptest.NewServer(http.StripPrefix("/ops/cdc", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/log") {
			logCalls.Add(1)
		}
		forward.ServeHTTP(w, r)
	})))
	t.Cleanup(proxy.Close)

	p := newTab(t)
	p.do(chromedp.Navigate(proxy.URL + "/ops/cdc/ui"))
	p.click("a/b", "Pause")
	p.seeState("Paused")

	// A hidden tab asks only for what its title needs.
	p.click("Log")
	p.see("streaming")
	window := command(p, browser.GetWindowForTarget, browser.GetWindowForTargetParams{}).WindowID
	setWindow := func(state browser.WindowState) {
		command(p, browser.SetWindowBounds, browser.SetWindowBoundsParams{WindowID: window, Bounds: &browser.Bounds{WindowState: state}})
	}
	setWindow(browser.WindowStateMinimized)
	p.await("document.hidden")
	worker.Kill()
	before := logCalls.Load()
	p.await("document.title.startsWith('(offline) ')")
	const longerThanAPoll = 3 * time.Second
	if time.Sleep(longerThanAPoll); logCalls.Load() > before+1 {
		t.Errorf("a hidden tab has asked for the log %d times", logCalls.Load()-before)
	}
	setWindow(browser.WindowStateNormal)
	p.see(lostWorker, "HTTP 502")
}

func TestAuthentication(t *testing.T) {
	t.Parallel()
	makeItems(t, "guarded")
	worker := startWorker(t, "rest.auth.username=ann", "rest.auth.password=open")
	for _, path := range []string{"/ui/", "/ui/js/main.js"} {
		if refusal, is := errors.AsType[*stack.HTTPError](worker.Call(http.MethodGet, path, nil, nil)); !is || refusal.Code != http.StatusUnauthorized {
			t.Errorf("a stranger who asks for %s gets %v", path, refusal)
		}
	}
	if address := "console=" + worker.URL + "/ui/"; !strings.Contains(worker.Log(), address) {
		t.Errorf("the log lacks %s", address)
	}

	ann := stack.API{URL: "http://ann:open@" + worker.Addr()}
	stack.Check(t, ann.Register("guarded", db.Connector("guarded", "guarded")))
	p := newTab(t)
	p.do(chromedp.Navigate(ann.URL + "/ui/"))
	p.click("guarded", "Pause")
	p.seeState("Paused")

	// The person dismisses the browser's question for the new password.
	stack.Check(t, worker.Stop())
	questions := chromedp.Events(p.ctx, fetch.AuthRequired)
	requests := chromedp.Events(p.ctx, fetch.RequestPaused)
	go func() {
		for question, err := range questions {
			if err == nil {
				_, _ = chromedp.Call(p.ctx, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{
					RequestID: question.RequestID, AuthChallengeResponse: &fetch.AuthChallengeResponse{Response: "CancelAuth"},
				})
			}
		}
	}()
	go func() {
		for request, err := range requests {
			if err == nil {
				// This fails if the page has given up the request meanwhile.
				_, _ = chromedp.Call(p.ctx, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: request.RequestID})
			}
		}
	}()
	command(p, fetch.Enable, fetch.EnableParams{HandleAuthRequests: new(true)})
	stack.Check(t, worker.AddProperties("rest.auth.password=changed"))
	stack.Check(t, worker.Start())
	p.see("You are signed out.")
	p.review("signed-out")
}
