package rest

import (
	"net/http"
	"strings"
)

type api struct{ Options }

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
		"/connectors":               {get: a.list, post: a.forward(a.create)},
		c:                           {get: a.info, destroy: a.forward(a.remove)},
		c + "/config":               {get: a.config, put: a.forward(a.put), patch: a.forward(a.patch)},
		c + "/status":               {get: a.status},
		c + "/status/current":       {get: a.forward(a.currentStatus)},
		c + "/difference":           {post: a.forward(a.difference)},
		c + "/pause":                {put: a.forward(a.pause)},
		c + "/resume":               {put: a.forward(a.resume)},
		c + "/stop":                 {put: a.forward(a.stop)},
		c + "/restart":              {post: a.forward(a.restart)},
		c + "/signals":              {post: a.forward(a.signal)},
		c + "/signal":               {post: a.forward(a.signal)},
		c + "/handback":             {get: a.forward(a.checkHandBack), post: a.forward(a.handBack)},
		c + "/savepoint":            {get: a.savepoint, put: a.forward(a.restore)},
		c + "/converters":           {post: a.keptConverters},
		c + "/verify":               {post: a.forward(a.startVerification), get: a.forward(a.verification), destroy: a.forward(a.cancelVerification)},
		c + "/verify/differences":   {get: a.forward(a.differences)},
		c + "/flink-ddl":            {post: a.flinkSQL},
		c + "/tasks":                {get: a.tasks},
		c + "/tasks/{task}/status":  {get: a.taskStatus},
		c + "/tasks/{task}/restart": {post: a.forward(a.restartTask)},
		c + "/topics":               {get: a.topics},
		c + "/tables":               {get: a.atOwner(showTables)},
		c + "/tail":                 {get: a.atOwner(showTail)},
		c + "/ddl":                  {get: a.atOwner(showDDL)},
		c + "/position":             {get: a.atOwner(showPosition)},
		c + "/log":                  {get: a.atOwner(showLog)},
		c + "/topics/reset":         {put: a.forward(a.resetTopics)},
		c + "/offsets":              {get: a.offsets, patch: a.forward(a.alterOffsets), destroy: a.forward(a.resetOffsets)},

		"/connector-files":                            {post: readConnectorFile},
		"/doctor/findings":                            {post: a.findings},
		"/doctor/tables":                              {post: a.serverTables},
		"/doctor/preview":                             {post: a.preview},
		"/connector-plugins":                          {get: plugins},
		"/connector-plugins/{plugin}/config":          {get: pluginOptions},
		"/connector-plugins/{plugin}/config/validate": {put: a.validate},
		"/savepoints/summary":                         {post: summarizeSavepoint},
		"/admin/loggers":                              {get: a.loggers},
		"/admin/loggers/{logger}":                     {get: a.logger, put: a.forward(a.setLogLevel)},
	} {
		routes = append(routes, route{strings.Split(path, "/"), calls})
	}
	return routes
}
