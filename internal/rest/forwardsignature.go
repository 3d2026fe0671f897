package rest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	// signatureHeader marks a forwarded call. It holds the time in seconds, a space, and the signature in hex.
	signatureHeader = "X-Binwire-Signature"
	// signatureLife is how far two workers' clocks may differ, and how long an overheard call could be repeated.
	signatureLife = 5 * time.Minute
)

// signedText is all that decides what a call does.
func signedText(r *http.Request, body []byte, seconds int64) []byte {
	return fmt.Appendf(nil, "%d %s %s %x", seconds, r.Method, r.URL.RequestURI(), sha256.Sum256(body))
}

// sign reports whether the group has a key yet.
func sign(cluster Cluster, r *http.Request, body []byte, recipient string) bool {
	now := time.Now().Unix()
	signature := cluster.Sign(recipient, signedText(r, body, now))
	r.Header.Set(signatureHeader, fmt.Sprintf("%d %x", now, signature))
	return signature != nil
}

// isFromFellow reports whether another worker of the cluster has forwarded a call.
func isFromFellow(cluster Cluster, r *http.Request) bool {
	stamp, digits, _ := strings.Cut(r.Header.Get(signatureHeader), " ")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > signatureLife {
		return false
	}
	signature, err := hex.DecodeString(digits)
	if err != nil {
		return false
	}
	body, err := holdBody(r)
	return err == nil && cluster.Verify(signedText(r, body, seconds), signature)
}
