package rest

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/binwire/binwire/internal/config"
)

// guard keeps web pages away from next. A page on another site can send requests that change
// things, though it cannot read the replies. A page whose own name is made to resolve to loopback
// can do both, and only the Host header gives it away.
func guard(settings config.REST, next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	origins.SetDenyHandler(failure{http.StatusForbidden, "Cross-site requests from a browser are refused; use a client such as curl"})
	next = origins.Handler(next)
	if !config.IsLoopback(settings.Host) {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		// Browsers always send a host, and some health checks send none.
		if host != "" && !config.IsLoopback(host) && !strings.EqualFold(host, settings.AdvertisedHost) {
			fail(http.StatusForbidden, "This worker listens on loopback and does not answer to the host %q; "+
				"use localhost, or name the host in rest.advertised.host.name", host).ServeHTTP(w, r)
			return
		}
		next.ServeHTTP(w, r)
	})
}
