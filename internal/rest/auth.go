package rest

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
)

// authenticate passes on the calls of users and of fellow workers. Anyone may ask whether the worker is healthy.
func authenticate(passwords map[string]string, cluster Cluster, next http.Handler) http.Handler {
	known := make(users, 0, len(passwords))
	for name, password := range passwords {
		known = append(known, fingerprint(name, password))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case known.sent(r), cluster != nil && isFromFellow(cluster, r):
			next.ServeHTTP(w, r)
		case strings.TrimSuffix(r.URL.EscapedPath(), "/") == "/health":
			next.ServeHTTP(&codeOnly{ResponseWriter: w}, r)
		default:
			w.Header().Set("WWW-Authenticate", `Basic realm="binwire", charset="UTF-8"`)
			fail(http.StatusUnauthorized, "User cannot access the resource.").ServeHTTP(w, r)
		}
	})
}

// users are fingerprints, which are all of one length, so that the time of a check tells nothing of names or passwords.
type users [][sha256.Size]byte

func fingerprint(name, password string) [sha256.Size]byte {
	return sha256.Sum256([]byte(name + ":" + password))
}

func (known users) sent(r *http.Request) bool {
	name, password, given := r.BasicAuth()
	offered, matches := fingerprint(name, password), 0
	for _, user := range known {
		matches |= subtle.ConstantTimeCompare(user[:], offered[:])
	}
	return given && matches == 1
}

// codeOnly keeps the cause of bad health, which names brokers and topics, from strangers.
type codeOnly struct {
	http.ResponseWriter
	withheld bool
}

func (w *codeOnly) WriteHeader(code int) {
	status := "unhealthy"
	if code == http.StatusServiceUnavailable {
		status = "starting"
	}
	if w.withheld = code >= http.StatusInternalServerError; !w.withheld {
		w.ResponseWriter.WriteHeader(code)
		return
	}
	reply{code: code, body: map[string]string{"status": status, "message": "Send a user's credentials to see why."}}.write(w.ResponseWriter)
}

func (w *codeOnly) Write(body []byte) (int, error) {
	if w.withheld {
		return len(body), nil
	}
	return w.ResponseWriter.Write(body)
}
