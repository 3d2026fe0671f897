package rest

import (
	"net/http"

	"github.com/binwire/binwire/internal/worker"
)

type offsetList struct {
	Offsets []worker.Offset `json:"offsets"`
}

type message struct {
	Message string `json:"message"`
}

func (a *api) offsets(r *http.Request) (reply, error) {
	offsets, err := a.Worker.Offsets(r.Context(), r.PathValue("name"))
	return ok(offsetList{listOf(offsets)}), err
}

func (a *api) alterOffsets(r *http.Request) (reply, error) {
	list, err := readBody(r, decodeJSON[offsetList])
	if err != nil {
		return reply{}, err
	}
	if len(list.Offsets) == 0 {
		return reply{}, fail(http.StatusBadRequest, "Partitions / offsets need to be provided for an alter offsets request")
	}
	err = a.Worker.AlterOffsets(r.Context(), r.PathValue("name"), list.Offsets)
	return ok(message{"The offsets for this connector have been altered successfully"}), err
}

func (a *api) resetOffsets(r *http.Request) (reply, error) {
	err := a.Worker.ResetOffsets(r.Context(), r.PathValue("name"))
	return ok(message{"The offsets for this connector have been reset successfully"}), err
}
