package rest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/binwire/binwire/internal/verify"
	"github.com/binwire/binwire/internal/worker"
)

// Verifier is what the calls about verifications need of a [worker.Worker].
type Verifier interface {
	StartVerification(ctx context.Context, name string, request verify.Request) (*verify.Verification, error)
	Verification(ctx context.Context, name, id string) (*verify.Verification, error)
	CancelVerification(ctx context.Context, name, id string) error
}

func (a *api) startVerification(r *http.Request) (reply, error) {
	request, err := readBody(r, decodeVerifyRequest)
	if err != nil {
		return reply{}, err
	}
	v, err := a.Worker.StartVerification(r.Context(), r.PathValue("name"), request)
	if err != nil {
		return reply{}, explainVerification(err)
	}
	return reply{code: http.StatusAccepted, body: v.Report()}, nil
}

// decodeVerifyRequest refuses an unknown field, since a misspelt list of tables would have them all repaired.
func decodeVerifyRequest(text []byte) (request verify.Request, err error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return request, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&request); err == nil && len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		err = errors.New("text follows its end")
	}
	if err != nil {
		err = fmt.Errorf(`%w; write it as {"tables":["db.table"],"repair":false}`, err)
	}
	return request, err
}

func (a *api) verification(r *http.Request) (reply, error) {
	v, err := a.Worker.Verification(r.Context(), r.PathValue("name"), r.URL.Query().Get("id"))
	if err != nil {
		return reply{}, explainVerification(err)
	}
	return ok(v.Report()), nil
}

func (a *api) differences(r *http.Request) (reply, error) {
	number, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("page"), "0"))
	if err != nil || number < 0 {
		return reply{}, fail(http.StatusBadRequest, "page takes a number from 0 on")
	}
	v, err := a.Worker.Verification(r.Context(), r.PathValue("name"), r.URL.Query().Get("id"))
	if err != nil {
		return reply{}, explainVerification(err)
	}
	page, err := v.Differences(number)
	return ok(page), explainVerification(err)
}

func (a *api) cancelVerification(r *http.Request) (reply, error) {
	return reply{code: http.StatusNoContent}, explainVerification(a.Worker.CancelVerification(r.Context(), r.PathValue("name"), r.URL.Query().Get("id")))
}

func explainVerification(err error) error {
	switch {
	case errors.Is(err, worker.ErrVerifying), errors.Is(err, verify.ErrUnfinished):
		return failure{http.StatusConflict, err.Error()}
	case errors.Is(err, worker.ErrNoVerification):
		return failure{http.StatusNotFound, err.Error()}
	}
	return err
}
