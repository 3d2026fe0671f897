package rest

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A call answers one method on one path.
type call func(*http.Request) (reply, error)

type methods map[string]call

// A router finds the calls for a path. Unlike http.ServeMux it neither cleans a path nor redirects,
// so that a connector may be named "..", or "/".
type router []route

// A route's segments are literal, or a {variable}.
type route struct {
	segments []string
	calls    methods
}

var errNoSuchPath = failure{http.StatusNotFound, "HTTP 404 Not Found"}

func (routes router) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	segments := strings.Split(strings.TrimSuffix(sentPath(r.URL), "/"), "/")
	for i, segment := range segments {
		segments[i], _ = url.PathUnescape(segment) // the server has refused a bad escape
	}
	for _, route := range routes {
		if !slices.EqualFunc(route.segments, segments, func(want, have string) bool { return want == have || isVariable(want) && have != "" }) {
			continue
		}
		for i, segment := range route.segments {
			if isVariable(segment) {
				r.SetPathValue(strings.Trim(segment, "{}"), segments[i])
			}
		}
		// A browser takes even %2E%2E for a step in the path, so it needs another place for such a name.
		if r.PathValue("name") == "-" && r.URL.Query().Has("connector") {
			r.SetPathValue("name", r.URL.Query().Get("connector"))
		}
		route.calls.ServeHTTP(w, r)
		return
	}
	errNoSuchPath.ServeHTTP(w, r)
}

// sentPath is the path as the client wrote it. EscapedPath would turn %2F into a slash if the path also held a raw é.
func sentPath(u *url.URL) string {
	if u.RawPath != "" {
		return u.RawPath
	}
	return u.EscapedPath()
}

func isVariable(segment string) bool { return strings.HasPrefix(segment, "{") }

func (calls methods) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer := calls[r.Method]
	if r.Method == http.MethodHead {
		answer = calls[http.MethodGet]
	}
	if answer == nil {
		w.Header().Set("Allow", calls.allowed())
		if r.Method != http.MethodOptions {
			failure{http.StatusMethodNotAllowed, "HTTP 405 Method Not Allowed"}.ServeHTTP(w, r)
		}
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), callTimeout)
	defer cancel()
	result, err := answer(r.WithContext(ctx))
	if err != nil {
		explain(err, r.PathValue("name")).ServeHTTP(w, r)
		return
	}
	result.write(w)
}

func (calls methods) allowed() string {
	allowed := append(slices.Sorted(maps.Keys(calls)), http.MethodOptions)
	if calls[http.MethodGet] != nil {
		allowed = append(allowed, http.MethodHead)
	}
	return strings.Join(allowed, ", ")
}
