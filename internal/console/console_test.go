package console

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"testing"
)

func ask(method, target string, header http.Header) *httptest.ResponseRecorder {
	request, recorder := httptest.NewRequest(method, target, nil), httptest.NewRecorder()
	request.Header = header
	Beside(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })).ServeHTTP(recorder, request)
	return recorder
}

func TestWhoAnswers(t *testing.T) {
	for call, want := range map[string]int{
		"GET /ui/": 200, "HEAD /ui/": 200, "GET /ui/js/main.js": 200, "GET /ui": 302,
		"GET /ui/js": 404, "GET /ui/js/": 404, "GET /ui/nothing": 404, "GET /ui/../console.go": 404,
		"GET /": 418, "GET /uix": 418, "GET /connectors/ui/": 418, "POST /ui/": 418,
	} {
		method, target, _ := strings.Cut(call, " ")
		if have := ask(method, target, nil).Code; have != want {
			t.Errorf("%s: %d, want %d", call, have, want)
		}
	}
	if to := ask("GET", "/ui", nil).Header().Get("Location"); to != "ui/" {
		t.Errorf("the redirect to %q would lose a proxy's prefix", to)
	}
}

func TestHeaders(t *testing.T) {
	for target, media := range map[string]string{
		"/ui/": "text/html", "/ui/js/main.js": "text/javascript", "/ui/css/base.css": "text/css", "/ui/icon.svg": "image/svg+xml",
	} {
		header := ask("GET", target, nil).Header()
		for name, want := range map[string]string{
			"Content-Type": media, "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY", "Cache-Control": "no-cache",
			"Content-Security-Policy": "default-src 'none'",
		} {
			if have := header.Get(name); !strings.HasPrefix(have, want) || strings.Contains(have, "unsafe") {
				t.Errorf("%s has %s: %s", target, name, have)
			}
		}
		known := http.Header{"If-None-Match": {header.Get("ETag")}}
		if same, other := ask("GET", target, known).Code, ask("GET", "/ui/js/core/dom.js", known).Code; same != 304 || other != 200 {
			t.Errorf("the ETag of %s gives %d for it, and %d for another file", target, same, other)
		}
	}
}

var reference = regexp.MustCompile(`(?m)^import .* from '(.+)';$|<(?:link|script|img) [^>]*(?:href|src)="([^"]+)"`)

// An absolute or outside address names no embedded file, so this also shows that there is none.
func TestThePageReachesEveryFileAndNoOther(t *testing.T) {
	reached := map[string]bool{}
	var follow func(name string)
	follow = func(name string) {
		if reached[name] {
			return
		}
		reached[name] = true
		content, err := site.ReadFile(name)
		if err != nil {
			t.Error(err)
		}
		for _, match := range reference.FindAllStringSubmatch(string(content), -1) {
			target := match[1] + match[2]
			if !path.IsAbs(target) {
				target = path.Join(path.Dir(name), target)
			}
			follow(target)
		}
	}
	follow("site/index.html")
	if err := fs.WalkDir(site, "site", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !reached[name] {
			t.Errorf("nothing refers to %s", name)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
}
