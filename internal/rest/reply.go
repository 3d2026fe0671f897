package rest

import (
	"encoding/json"
	"io"
	"net/http"
)

// reply is a status code and, unless it is nil, a body that is a document or is sent as JSON.
type reply struct {
	code     int
	body     any
	location string
}

// document is a body of another type than JSON.
type document struct {
	media string
	write func(io.Writer) error
}

func ok(body any) reply {
	return reply{code: http.StatusOK, body: body}
}

// listOf makes a list that is [] in JSON when it is empty, and not null.
func listOf[T any](items []T) []T {
	return append([]T{}, items...)
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (r reply) write(w http.ResponseWriter) {
	if r.location != "" {
		w.Header().Set("Location", r.location)
	}
	if r.body == nil {
		w.WriteHeader(r.code)
		return
	}
	body, is := r.body.(document)
	if !is {
		body = document{"application/json", r.writeJSON}
	}
	w.Header().Set("Content-Type", body.media)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(r.code)
	// This fails only when the client is gone, and then there is nobody to tell.
	_ = body.write(w)
}

func (r reply) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r.body)
}
