package rest

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rs/cors"

	"github.com/binwire/binwire/internal/config"
)

// guard lets through to next only what a listener is to serve. The checks run from the last to the first.
func guard(options Options, listener config.Listener, next http.Handler) http.Handler {
	settings := options.Settings
	if settings.AdminApart {
		next = splitAdmin(listener.Admin, next)
	}
	if len(settings.Users) > 0 {
		next = authenticate(settings.Users, options.Cluster, next)
	}
	next = refuseOtherSites(settings, next)
	if config.IsLoopback(listener.Host) && !settings.Authenticates(listener) {
		next = refuseOtherHosts(settings.AdvertisedHost, next)
	}
	return withHeaders(settings.Headers, next)
}

// splitAdmin serves either /admin or all the rest.
func splitAdmin(admin bool, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// As the routes do, this decodes a segment only after cleaning, so that an escaped slash is part of a name.
		first, _, _ := strings.Cut(strings.TrimPrefix(path.Clean(r.URL.EscapedPath()), "/"), "/")
		if first, _ = url.PathUnescape(first); (first == "admin") != admin {
			errNoSuchPath.ServeHTTP(w, r)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// refuseOtherSites keeps away the pages of sites that are not allowed. Such a page cannot read a reply,
// but it can send requests that change things, even with the password that the browser remembers.
func refuseOtherSites(settings config.REST, next http.Handler) http.Handler {
	methods := settings.Methods
	if len(methods) == 0 {
		methods = []string{http.MethodGet, http.MethodPost, http.MethodHead}
	}
	sharing := cors.New(cors.Options{AllowedOrigins: settings.Origins, AllowedMethods: methods, AllowedHeaders: []string{"*"}})
	shared, protection := sharing.Handler(next), http.NewCrossOriginProtection()
	isAllowed := func(r *http.Request) bool {
		// The library takes no origins to mean any. OPTIONS is how a browser asks, and changes nothing.
		return len(settings.Origins) > 0 && r.Header.Get("Origin") != "" && sharing.OriginAllowed(r) &&
			(r.Method == http.MethodOptions || slices.Contains(methods, r.Method))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Mode") == "navigate"
		switch {
		case isAllowed(r):
			shared.ServeHTTP(w, r)
		// The check passes all reads, so it is asked about a write with the same headers.
		case followsLink, protection.Check(&http.Request{Method: http.MethodPost, URL: r.URL, Host: r.Host, Header: r.Header}) == nil:
			next.ServeHTTP(w, r)
		default:
			fail(http.StatusForbidden, "Cross-site requests from a browser are refused; use a client such as curl, "+
				"or name the site and method in access.control.allow.origin and access.control.allow.methods").ServeHTTP(w, r)
		}
	})
}

// refuseOtherHosts keeps away a page whose own name is made to resolve to loopback. To the browser that
// is no other site, and only the Host header gives it away.
func refuseOtherHosts(advertised string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		// Browsers always send a host, and some health checks send none.
		if host != "" && !config.IsLoopback(host) && !strings.EqualFold(host, advertised) {
			fail(http.StatusForbidden, "This worker listens on loopback and does not answer to the host %q; "+
				"use localhost, or name the host in rest.advertised.host.name", host).ServeHTTP(w, r)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func withHeaders(rules []config.HeaderRule, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, rule := range rules {
			if rule.Dated {
				rule.Value = time.Now().Add(time.Duration(rule.Milliseconds) * time.Millisecond).UTC().Format(http.TimeFormat)
			}
			if rule.Replaces {
				w.Header().Del(rule.Name)
			}
			w.Header().Add(rule.Name, rule.Value)
		}
		next.ServeHTTP(w, r)
	})
}
