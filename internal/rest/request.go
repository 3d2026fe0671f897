package rest

import (
	"errors"
	"mime"
	"net/http"
	"os"
	"strings"

	"github.com/binwire/binwire/internal/config"
)

// flag reads a query's boolean, which Connect takes as false unless it is true.
func flag(r *http.Request, key string) bool {
	return strings.EqualFold(r.URL.Query().Get(key), "true")
}

func requireJSON(r *http.Request) error {
	if header := r.Header.Get("Content-Type"); header != "" {
		if media, _, _ := mime.ParseMediaType(header); media != "application/json" {
			return fail(http.StatusUnsupportedMediaType, "HTTP 415 Unsupported Media Type; send Content-Type: application/json")
		}
	}
	return nil
}

// readBody decodes a request's JSON.
func readBody[T any](r *http.Request, decode func(text []byte) (T, error)) (decoded T, err error) {
	if err := requireJSON(r); err != nil {
		return decoded, err
	}
	text, err := config.ReadText(r.Body)
	if err == nil {
		decoded, err = decode(text)
	}
	code := http.StatusBadRequest
	switch {
	case err == nil:
		return decoded, nil
	case errors.Is(err, config.ErrTooLarge):
		code = http.StatusRequestEntityTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		code = http.StatusRequestTimeout
	}
	return decoded, fail(code, "Cannot read the request's body: %v", err)
}

// decodeJSON is the decoder for a body that needs no checks of its own.
func decodeJSON[T any](text []byte) (decoded T, err error) {
	err = config.DecodeJSON(text, &decoded)
	return decoded, err
}

// schemeOf is the one by which the caller has reached us.
func schemeOf(r *http.Request) string {
	if r.TLS != nil {
		return "https"
	}
	return "http"
}
