package rest

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/connector/kafkasink"
	"github.com/binwire/binwire/internal/savepoint"
	"github.com/binwire/binwire/internal/worker"
)

func (a *api) savepoint(r *http.Request) (reply, error) {
	saved, err := a.Worker.Savepoint(r.Context(), r.PathValue("name"), a.Version)
	if errors.Is(err, kafkasink.ErrNoState) {
		return reply{}, failure{http.StatusBadRequest, err.Error()}
	} else if err != nil {
		return reply{}, err
	}
	file, err := saved.Encode()
	return ok(json.RawMessage(file)), err
}

func (a *api) restore(r *http.Request) (reply, error) {
	saved, err := readSavepoint(r)
	if err != nil {
		return reply{}, err
	}
	name := r.PathValue("name")
	switch err := a.Worker.Restore(r.Context(), name, saved); {
	case errors.Is(err, worker.ErrNotStopped):
		return reply{}, fail(http.StatusBadRequest, "A savepoint is restored only into a STOPPED connector; first stop %s", name)
	case errors.Is(err, connector.ErrOtherHistory):
		return reply{}, failure{http.StatusBadRequest, err.Error()}
	case err != nil:
		return reply{}, err
	}
	return ok(struct {
		message
		Savepoint savepoint.Summary `json:"savepoint"`
	}{message{"The savepoint has been restored; resume the connector to go on from it"}, saved.Summary()}), nil
}

func summarizeSavepoint(r *http.Request) (reply, error) {
	saved, err := readSavepoint(r)
	if err != nil {
		return reply{}, err
	}
	return ok(saved.Summary()), nil
}

func readSavepoint(r *http.Request) (savepoint.Savepoint, error) {
	if err := requireJSON(r); err != nil {
		return savepoint.Savepoint{}, err
	}
	saved, _, err := savepoint.Read(r.Body)
	code := http.StatusBadRequest
	_, overlong := errors.AsType[*http.MaxBytesError](err)
	switch {
	case err == nil:
		return saved, nil
	case overlong, errors.Is(err, savepoint.ErrTooLarge):
		code, err = http.StatusRequestEntityTooLarge, savepoint.ErrTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		code = http.StatusRequestTimeout
	}
	return saved, fail(code, "The savepoint is refused: %v", err)
}
