package rest

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

type api struct{ Options }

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

func (a *api) routes() http.Handler {
	const (
		c                              = "/connectors/{name}"
		get, put, post, patch, destroy = http.MethodGet, http.MethodPut, http.MethodPost, http.MethodPatch, http.MethodDelete
	)
	var routes router
	for path, calls := range map[string]methods{
		"":                          {get: a.root},
		"/health":                   {get: a.health},
		"/metrics":                  {get: a.metrics},
		"/overview":                 {get: a.overview},
		"/connectors":               {get: a.list, post: a.Forward(a.create)},
		c:                           {get: a.info, destroy: a.Forward(a.remove)},
		c + "/config":               {get: a.config, put: a.Forward(a.put), patch: a.Forward(a.patch)},
		c + "/status":               {get: a.status},
		c + "/status/current":       {get: a.Forward(a.currentStatus)},
		c + "/difference":           {post: a.Forward(a.difference)},
		c + "/pause":                {put: a.Forward(a.pause)},
		c + "/resume":               {put: a.Forward(a.resume)},
		c + "/stop":                 {put: a.Forward(a.stop)},
		c + "/restart":              {post: a.Forward(a.restart)},
		c + "/signals":              {post: a.Forward(a.signal)},
		c + "/signal":               {post: a.Forward(a.signal)},
		c + "/handback":             {get: a.Forward(a.checkHandBack), post: a.Forward(a.handBack)},
		c + "/savepoint":            {get: a.savepoint, put: a.Forward(a.restore)},
		c + "/converters":           {post: a.keptConverters},
		c + "/verify":               {post: a.Forward(a.startVerification), get: a.Forward(a.verification), destroy: a.Forward(a.cancelVerification)},
		c + "/verify/differences":   {get: a.Forward(a.differences)},
		c + "/flink-ddl":            {post: a.flinkSQL},
		c + "/tasks":                {get: a.tasks},
		c + "/tasks/{task}/status":  {get: a.taskStatus},
		c + "/tasks/{task}/restart": {post: a.Forward(a.restartTask)},
		c + "/topics":               {get: a.topics},
		c + "/tables":               {get: a.atOwner(showTables)},
		c + "/tail":                 {get: a.atOwner(showTail)},
		c + "/ddl":                  {get: a.atOwner(showDDL)},
		c + "/position":             {get: a.atOwner(showPosition)},
		c + "/log":                  {get: a.atOwner(showLog)},
		c + "/topics/reset":         {put: a.Forward(a.resetTopics)},
		c + "/offsets":              {get: a.offsets, patch: a.Forward(a.alterOffsets), destroy: a.Forward(a.resetOffsets)},

		"/connector-files":                            {post: readConnectorFile},
		"/doctor/findings":                            {post: a.findings},
		"/doctor/tables":                              {post: a.serverTables},
		"/doctor/preview":                             {post: a.preview},
		"/connector-plugins":                          {get: plugins},
		"/connector-plugins/{plugin}/config":          {get: pluginOptions},
		"/connector-plugins/{plugin}/config/validate": {put: a.validate},
		"/savepoints/summary":                         {post: summarizeSavepoint},
		"/admin/loggers":                              {get: a.loggers},
		"/admin/loggers/{logger}":                     {get: a.logger, put: a.Forward(a.setLogLevel)},
	} {
		routes = append(routes, route{strings.Split(path, "/"), calls})
	}
	return routes
}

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
