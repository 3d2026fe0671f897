// Package console serves the web console: static pages that do everything through the REST API.
//
// The files in site are plain ES modules and CSS, served as they are written. js/core talks to the API and
// builds the DOM, js/ui holds the shared parts of pages, and each other folder is one page. All URLs are
// relative, so the console works behind a proxy that adds a prefix. Text reaches the page only as text nodes,
// and the Content-Security-Policy has the browser refuse every other way.
//
// The package holds no state, and its handler is safe for concurrent use.
package console

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"
)

// Path is where the console is served.
const Path = "/ui/"

// policy allows the console's own files and API, and no markup made from strings.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

//go:embed site
var site embed.FS

// Beside serves the console at [Path], and passes all other requests to api.
func Beside(api http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, inside := strings.CutPrefix(r.URL.Path, Path)
		switch {
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			api.ServeHTTP(w, r)
		case r.URL.Path+"/" == Path:
			// http.Redirect would make the address absolute, and so drop a proxy's prefix.
			w.Header().Set("Location", strings.TrimPrefix(Path, "/"))
			w.WriteHeader(http.StatusFound)
		case inside:
			serveFile(w, r, cmp.Or(name, "index.html"))
		default:
			api.ServeHTTP(w, r)
		}
	})
}

func serveFile(w http.ResponseWriter, r *http.Request, name string) {
	content, err := site.ReadFile("site/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	header := w.Header()
	header.Set("Content-Type", mediaType(name))
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Frame-Options", "DENY")
	header.Set("Referrer-Policy", "same-origin")
	// The browser asks each time, so that it never mixes the modules of two versions.
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

// mediaType does not ask package mime, whose answers depend on the machine. A browser runs no module of another type.
func mediaType(name string) string {
	switch path.Ext(name) {
	case ".js":
		return "text/javascript; charset=utf-8"
	case ".css":
		return "text/css; charset=utf-8"
	case ".svg":
		return "image/svg+xml"
	default:
		return "text/html; charset=utf-8"
	}
}
